//! Calls whose callees have other signatures in the target. Each becomes, on both sides, the same call of an unknown
//! function that takes and returns [pieces](super::pieces).
//!
//! ```text
//! source    call void @g()              →   %r = call {i64} @g(i64 <what @_rdi holds>), and @_rax gets %r
//! target    %p = call ptr @g(ptr %q)    →   %r = call {i64} @g(i64 <the address of %q>), and %p is made from %r
//! ```

use liftlab_certificate::{Assumption, Convention, Interface};
use liftlab_ir::{Attribute, BinaryOp, CastOp, Flags, Inst, Module, Op, OrderedMap, Type, Value};

use super::boundary::{attributes_of, compare_attributes, convention_of};
use super::callees::announce_jump;
use super::pieces::{Piece, Shape, address_or_bits, members_of, pack, struct_of, take_over, unpack};
use super::registers::Registers;
use super::side::{Side, bits_type, from_bits};
use super::{Condition, Terms, misfit};
use crate::symbolic::{Result, refuse};

/// A call on each side.
pub(super) struct Site<'a> {
    calls: [Inst; 2],
    /// Which of the calls of its callee it is.
    number: usize,
    pub shape: Shape<'a>,
}

/// The n-th call of a function in the source faces the n-th in the target.
pub(super) fn find<'a>(sides: &mut [Side; 2], terms: &Terms<'a>, in_registers: bool) -> Result<Vec<Site<'a>>> {
    let interface = terms.interface;
    let [olds, news] = [&sides[0], &sides[1]].map(|side| by_callee(side, interface, in_registers));
    let mut sites = Vec::new();
    for (callee, olds) in olds {
        let is_here = |it: &&Convention| it.function == callee && it.caller.as_ref() == Some(&terms.function);
        let mut conventions: Vec<&Convention> = interface.functions.iter().filter(is_here).collect();
        if conventions.is_empty() {
            conventions.extend(convention_of(interface, &callee).into_iter().cycle().take(olds.len()));
        }
        // A callee at state IR may use any register, so each needs a convention.
        if conventions.is_empty() && !in_registers {
            continue;
        }
        let news = news.get(&callee).map_or(&[][..], Vec::as_slice);
        if conventions.len() != olds.len() || news.len() != olds.len() {
            return misfit(&format!("the calls of {callee}"));
        }
        for (number, convention) in conventions.into_iter().enumerate() {
            let (target, new) = (&mut sides[1].edit, news[number]);
            let arguments: Vec<Type> = target.operands(new)[1..].iter().map(|&it| target.type_of(it)).collect();
            let result = target.type_of(new);
            match Shape::new(target, convention, &arguments, result) {
                Some(shape) if shape.is_in_registers(interface) == in_registers => {
                    sites.push(Site { calls: [olds[number], new], number, shape });
                }
                _ => return misfit(&format!("a call of {callee}")),
            }
        }
    }
    Ok(sites)
}

fn by_callee(side: &Side, interface: &Interface, in_registers: bool) -> OrderedMap<String, Vec<Inst>> {
    let mut found: OrderedMap<String, Vec<Inst>> = OrderedMap::default();
    for inst in side.body() {
        let Some(call) = side.edit.as_call(inst).filter(|call| call.intrinsic().is_none()) else { continue };
        let name = match (call.callee, &interface.indirect_call) {
            (Value::Inst(_) | Value::Arg(_), Some(indirect)) if in_registers => indirect.clone(),
            // Where a call has another type than its callee, only registers say what it means.
            _ if in_registers || call.function().is_some() => side.edit.show(call.callee),
            _ => continue,
        };
        found.entry(name).or_default().push(inst);
    }
    found
}

pub(super) fn adapt(
    sides: &mut [Side; 2],
    terms: &mut Terms,
    site: &Site,
    registers: Option<&mut Registers>,
) -> Result<()> {
    let (interface, convention) = (terms.interface, site.shape.convention);
    compare(sides, site, registers.is_some())?;
    if convention.caller.is_none() && sides.iter().all(|side| has_body(&side.edit, &convention.function)) {
        terms.callees.insert(convention.function.clone());
    } else if let Some(registers) = &registers {
        terms.assume(&[Assumption::AbiIsKept], Condition::Call(site.shape.passing()))?;
        let preserved: Vec<String> = convention.preserved.iter().filter(|it| registers.has(it)).cloned().collect();
        if !preserved.is_empty() {
            let callees = terms.preserving.entry(preserved).or_default();
            callees.extend(Some(convention.function.clone()).filter(|callee| !callees.contains(callee)));
        }
    } else {
        return misfit(&convention.function);
    }
    let [source, target] = sides;
    let [old, new] = site.calls;
    if convention.is_jump || source.edit.flags(old).contains(Flags::MUSTTAIL) {
        announce_jump(&mut source.edit, old);
        terms.rely_on(Condition::Jumps);
    }
    if target.edit.flags(new).contains(Flags::MUSTTAIL) {
        announce_jump(&mut target.edit, new);
    }
    let is_indirect = interface.indirect_call.as_ref() == Some(&convention.function);
    let addresses = if is_indirect { called_addresses([source, target], terms, site.calls) } else { Some([None; 2]) };
    let adapted = addresses.and_then(|[old, new]| {
        match registers {
            Some(registers) => use_registers(source, interface, site, old, registers)?,
            None => use_own_places(source, interface, site)?,
        }
        adapt_target(target, site, new)
    });
    adapted.map_or_else(|| misfit(&format!("a call of {}", convention.function)), Ok)
}

fn has_body(module: &Module, name: &str) -> bool {
    module.find_global(name).is_some_and(|function| module.has_body(function))
}

/// All but the values is dropped from the two calls, so the target's must say no more than the source's.
fn compare([source, target]: &[Side; 2], site: &Site, in_registers: bool) -> Result<()> {
    let (modules, [old, new]) = ([source.edit.module(), target.edit.module()], site.calls);
    let calls = [modules[0].as_call(old), modules[1].as_call(new)].map(|call| call.expect("it is a call"));
    compare_attributes([(modules[0], &calls[0].site.attributes), (modules[1], &calls[1].site.attributes)])?;
    let is_own = calls[1].callee == target.function.into();
    if let (Some(old), Some(new), false) = (calls[0].function(), calls[1].function(), is_own) {
        compare_attributes([attributes_of(modules[0], old), attributes_of(modules[1], new)])?;
    }
    let declared = calls[1].function().map(|callee| modules[1].function(callee).convention);
    let conventions = [0, 1].map(|side| calls[side].site.convention.map(|name| modules[side].text(name)));
    let is_plain = matches!(modules[1].op(new), Op::Call(_))
        && (modules[1].flags(new) - Flags::MUSTTAIL).is_empty()
        && modules[1].attachments(new).is_empty()
        && calls.iter().all(|call| call.site.bundles.is_empty())
        && declared.is_none_or(|declared| declared == calls[1].site.convention)
        && (conventions[0] == conventions[1] || (in_registers && declared.is_some()));
    if is_plain {
        Ok(())
    } else {
        refuse(format!("`{}` is not modelled beside an interface", modules[1].show_inst(new)))
    }
}

/// Where each side's indirect call goes. A guest may clear the lowest bit of that first.
fn called_addresses(
    [source, target]: [&mut Side; 2],
    terms: &mut Terms,
    [old, new]: [Inst; 2],
) -> Option<[Option<Value>; 2]> {
    let wide = source.edit.operands(old).get(1).copied().filter(|&wide| source.edit.width_of(wide).is_some())?;
    let computed = match source.edit.as_operation(wide) {
        Some((Op::Cast(CastOp::ZExt), _, &[narrow])) => narrow,
        _ => wide,
    };
    let is_cleared = matches!(source.edit.as_operation(computed), Some((Op::Binary(BinaryOp::And), _, &[_, mask]))
        if source.edit.as_int(mask).and_then(|mask| mask.to_i64()) == Some(!1));
    let mut address = address_or_bits(target, new, target.edit.operands(new)[0])?;
    if is_cleared {
        terms.rely_on(Condition::EvenAddresses);
        address = target.edit.before(new).binary_with(BinaryOp::And, address, !1);
    }
    Some([Some(source.edit.before(old).resize(wide, source.word, false)), Some(address)])
}

/// Makes the call that both sides share, and gives the pieces of its result.
fn call_unknown(side: &mut Side, before: Inst, site: &Site, arguments: &[Value]) -> Vec<Value> {
    let (edit, callee) = (&mut side.edit, &site.shape.convention.function);
    let result = struct_of(edit, results(site).map(|piece| piece.bits));
    let types: Vec<Type> = arguments.iter().map(|&argument| edit.type_of(argument)).collect();
    let (signature, nothing) = (edit.function_type(result, &types), edit.function_type(Type::VOID, &[]));
    let unknown = edit.declare(&format!("{} (any)", callee.trim_start_matches('@')), nothing);
    let build = &mut edit.before(before);
    let call = build.named(format!("{}.{}", callee.trim_start_matches('@'), site.number)).call_pointer(
        signature,
        unknown.into(),
        arguments,
    );
    // A register holds no poison.
    let mut site = build.edit.as_call(call).expect("it was just made").site.clone();
    site.attributes.result = build.edit.make_attributes(&[Attribute::flag("noundef")]);
    let site = build.edit.make_call_site(site);
    build.edit.set_op(call, Op::Call(site));
    unpack(build, call.into())
}

fn results<'a>(site: &'a Site) -> impl Iterator<Item = &'a Piece<'a>> {
    site.shape.results.iter().flat_map(|member| &member.pieces)
}

fn use_registers(
    source: &mut Side,
    interface: &Interface,
    site: &Site,
    address: Option<Value>,
    registers: &mut Registers,
) -> Option<()> {
    let (call, convention) = (site.calls[0], site.shape.convention);
    if source.edit.is_used(call) || source.edit.operands(call).len() != 1 + address.iter().len() {
        return None;
    }
    if let Some(push) = registers.return_address(source, call).filter(|_| convention.popped > 0) {
        source.edit.erase(push);
    }
    let is_among = |piece: &Piece, names: &[String]| piece.register().is_some_and(|name| names.contains(name));
    let mut arguments = Vec::from_iter(address);
    for member in &site.shape.arguments {
        let first = arguments.len();
        for piece in &member.pieces {
            let ty = source.edit.int_type(piece.bits);
            let is_idle = is_among(piece, &convention.idle);
            arguments.push(if is_idle { source.edit.zero(ty) } else { registers.read(source, call, piece)? });
        }
        Registers::share_poison(source, call, &mut arguments[first..]);
    }
    let values = call_unknown(source, call, site, &arguments);
    registers.come_back(source, call, convention);
    for (piece, bits) in results(site).zip(values) {
        if !is_among(piece, &convention.preserved) {
            registers.write(source, call, piece, bits, interface)?;
        }
    }
    source.edit.erase(call);
    Some(())
}

/// The callee's own proof shows that it reads no more of an argument, and that it extends its result so.
fn use_own_places(source: &mut Side, interface: &Interface, site: &Site) -> Option<()> {
    let (call, shape) = (site.calls[0], &site.shape);
    let (olds, result) = (source.edit.operands(call)[1..].to_vec(), source.edit.type_of(call));
    let types = members_of(&source.edit, result);
    if olds.len() != shape.arguments.len() || types.len() != shape.results.len() {
        return None;
    }
    let mut arguments = Vec::new();
    for (old, member) in olds.into_iter().zip(&shape.arguments) {
        let (bits, ty) = (address_or_bits(source, call, old)?, source.edit.int_type(member.pieces[0].bits));
        arguments.push(source.edit.before(call).resize(bits, ty, false));
    }
    let mut members = Vec::new();
    for ((bits, piece), ty) in call_unknown(source, call, site, &arguments).into_iter().zip(results(site)).zip(types) {
        let whole = bits_type(&mut source.edit, ty)?;
        let build = &mut source.edit.before(call);
        let wide = piece.widen(build, bits, whole, interface);
        members.push(from_bits(build, wide, ty));
    }
    replace_call(source, call, &members);
    Some(())
}

fn adapt_target(target: &mut Side, site: &Site, address: Option<Value>) -> Option<()> {
    let call = site.calls[1];
    let mut arguments = Vec::from_iter(address);
    for (member, value) in site.shape.arguments.iter().zip(target.edit.operands(call)[1..].to_vec()) {
        arguments.extend(member.cut(target, call, value)?);
    }
    let mut pieces = call_unknown(target, call, site, &arguments).into_iter();
    let members: Vec<Value> =
        site.shape.results.iter().map(|member| member.join(target, call, &mut pieces)).collect::<Option<_>>()?;
    replace_call(target, call, &members);
    Some(())
}

fn replace_call(side: &mut Side, call: Inst, members: &[Value]) {
    let ty = side.edit.type_of(call);
    if ty != Type::VOID {
        let result = pack(&mut side.edit.before(call), members, ty);
        take_over(side, call.into(), result);
    }
    side.edit.erase(call);
}
