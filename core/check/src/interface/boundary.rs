//! Entries and returns, where the interface says what the target's arguments and results stand for.
//!
//! Both sides are made to take and to return the same [pieces](super::pieces). The source finds and leaves them in its
//! registers and on its stack, or else in its own arguments and results. It also returns whether it has preserved what its
//! convention says, and the target returns `true` for that. So a caller may rely on it.

use liftlab_certificate::{Assumption, Convention, Interface};
use liftlab_ir::{Attributes, ConstData, Global, Inst, Map, Module, Op, Set, Type, Value};

use super::pieces::{Piece, Shape, address_or_bits, members_of, pack, struct_of, take_over, unpack};
use super::registers::{self, Registers};
use super::side::{Side, bits_type, concat, from_bits, is_unadorned, is_variadic};
use super::{Condition, Terms, calls, misfit};
use crate::context::spell_attributes;
use crate::symbolic::{Result, refuse};

/// What an argument or a result may gain. These say where it travels, or that it is no poison.
const PLACING: &[&str] = &["noundef", "signext", "nest", "sret"];
/// What a function may gain. None of these is a promise.
const HARMLESS: &[&str] = &["noimplicitfloat", "noinline", "null_pointer_is_valid", "\"thunk\""];

/// Each call may leave something over in each register, which takes a few instructions to say.
const MAX_LEFTOVERS: usize = 200_000;

/// Gives the source's registers, if it has any.
pub(super) fn adapt(sides: &mut [Side; 2], terms: &mut Terms) -> Result<Option<Registers>> {
    let interface = terms.interface;
    registers::drop_hooks(&mut sides[0], terms)?;
    let own = convention_of(interface, &terms.function).map(|it| own_shape(&mut sides[1], it)).transpose()?;
    let in_registers = own.as_ref().is_some_and(|own| own.is_in_registers(interface));
    if in_registers {
        unhide(&mut sides[1]);
    }
    let sites = calls::find(sides, terms, in_registers)?;
    let mut registers = None;
    if let Some(own) = own.as_ref().filter(|_| in_registers) {
        let mut named: Vec<(String, u32)> = own.registers().collect();
        for site in &sites {
            named.extend(site.shape.registers());
            let at_risk = own.convention.preserved.iter().filter(|it| !site.shape.convention.preserved.contains(it));
            named.extend(at_risk.map(|name| (name.clone(), 1)));
        }
        let count = interface.unobserved.len() + named.iter().map(|it| &it.0).collect::<Set<_>>().len();
        if count * sites.len() > MAX_LEFTOVERS {
            refuse(format!("the function's calls times its registers are past the limit of {MAX_LEFTOVERS}"))?;
        }
        terms.rely_on(Condition::Entry(own.passing()));
        registers = Some(Registers::new(&mut sides[0], terms, own.convention, &named)?);
        terms.rely_on(Condition::Leftovers);
        read_thread_pointer(&mut sides[1]);
    }
    if let Some(own) = &own {
        match_headers(sides, terms, in_registers)?;
        // The arguments are put in their places before the first call can look there.
        let results = adapt_source(&mut sides[0], terms, own, registers.as_ref());
        if results.and_then(|widths| adapt_target(&mut sides[1], interface, own, &widths)).is_none() {
            return misfit(&terms.function);
        }
    }
    for site in &sites {
        calls::adapt(sides, terms, site, registers.as_mut())?;
    }
    if let Some(registers) = &registers {
        registers.keep_twins(&mut sides[0]);
    }
    Ok(registers)
}

pub(super) fn convention_of<'a>(interface: &'a Interface, function: &str) -> Option<&'a Convention> {
    interface.functions.iter().find(|convention| convention.function == function && convention.caller.is_none())
}

fn own_shape<'a>(target: &mut Side, convention: &'a Convention) -> Result<Shape<'a>> {
    let edit = &mut target.edit;
    let starts_list = |inst| edit.as_call(inst).is_some_and(|call| call.is_intrinsic("va_start"));
    if is_variadic(edit, target.function) && edit.body(target.function).any(starts_list) {
        refuse(format!("{} becomes variadic, which an interface cannot describe", convention.function))?;
    }
    let arguments: Vec<Type> = edit.args(target.function).iter().map(|&arg| edit.type_of(arg)).collect();
    Shape::new(edit, convention, &arguments, target.result).map_or_else(|| misfit(&convention.function), Ok)
}

/// Inline assembly without instructions, whose result is tied to its operand, only hides that from LLVM.
fn unhide(target: &mut Side) {
    for inst in target.body() {
        let edit = &mut target.edit;
        let Some(call) = edit.as_call(inst) else { continue };
        let (Some(&ConstData::Asm { code, constraints, .. }), &[hidden]) =
            (edit.as_constant(call.callee), call.arguments)
        else {
            continue;
        };
        let is_bare = is_unadorned(edit, inst);
        if edit.text(code).is_empty()
            && edit.text(constraints) == "=r,0"
            && edit.type_of(inst) == edit.type_of(hidden)
            && is_bare
        {
            edit.replace(inst, hidden);
        }
    }
}

fn read_thread_pointer(target: &mut Side) {
    for inst in target.body() {
        if target.edit.as_call(inst).is_some_and(|call| call.is_intrinsic("thread.pointer")) {
            let address = target.unknown("thread pointer", target.word);
            let pointer = from_bits(&mut target.edit.before(inst), address, Type::PTR);
            take_over(target, inst.into(), pointer);
            target.edit.erase(inst);
        }
    }
}

/// The attributes of a function or of a call are dropped with its signature. So the target's must promise nothing that
/// the source's do not, and must not have lost how a value travels.
pub(super) fn compare_attributes([old, new]: [(&Module, &Attributes); 2]) -> Result<()> {
    let spell = |(module, attributes): (&Module, &Attributes)| -> Vec<Vec<String>> {
        let sets = [attributes.function, attributes.result].into_iter().chain(attributes.params.iter().copied());
        sets.map(|set| spell_attributes(module, set).collect()).collect()
    };
    let (olds, news) = (spell(old), spell(new));
    for (position, set) in news.iter().enumerate() {
        let (had, allowed) = (olds.get(position).map_or(&[][..], Vec::as_slice), [HARMLESS, PLACING][position.min(1)]);
        for attribute in set {
            let name = attribute.split(' ').next().unwrap_or_default();
            if name == "returns_twice" || !(had.contains(attribute) || allowed.contains(&name)) {
                return refuse(format!("`{name}` is not modelled beside an interface"));
            }
        }
        if let Some(lost) = had.iter().find(|it| !set.contains(it) && !it.starts_with("noundef")) {
            return refuse(format!("the target has lost `{}`", lost.split(' ').next().unwrap_or_default()));
        }
    }
    Ok(())
}

pub(super) fn attributes_of(module: &Module, function: Global) -> (&Module, &Attributes) {
    (module, &module.function(function).attributes)
}

/// Leaves both with the function attributes that they share.
fn match_headers([source, target]: &mut [Side; 2], terms: &mut Terms, in_registers: bool) -> Result<()> {
    compare_attributes([attributes_of(&source.edit, source.function), attributes_of(&target.edit, target.function)])?;
    if !in_registers {
        let [old, new] = [&source, &target].map(|side| side.edit.show_type(side.edit.global(side.function).ty));
        let narrows = target.edit.types.is_int(target.result)
            && target.edit.types.bit_size(target.result) < source.edit.types.bit_size(source.result);
        if narrows && !target.edit.has_attribute(target.edit.function(target.function).attributes.result, "signext") {
            return refuse("the target returns fewer bits than the source, and does not extend them");
        }
        terms.rely_on(Condition::Retyped { function: terms.function.clone(), old, new });
    }
    for side in [source, target] {
        let edit = &mut side.edit;
        let mut kept = edit.attributes(edit.function(side.function).attributes.function).to_vec();
        kept.retain(|attribute| !["", "noimplicitfloat", "noinline"].contains(&attribute.name));
        let function = edit.make_attributes(&kept);
        edit.update_global(side.function, |data| {
            let data = data.as_function_mut().expect("it has a body");
            data.attributes = Attributes { function, ..Attributes::none(data.args.len()) };
            // These only say how LLVM gets the arguments into the registers that the interface names.
            if in_registers {
                (data.convention, data.prologue) = (None, None);
            }
        });
        side.keeps_arguments = false;
    }
    Ok(())
}

fn argument(side: &mut Side, index: usize, at: usize, piece: &Piece) -> Value {
    let ty = side.edit.int_type(piece.bits);
    side.unknown(&format!("argument {index}.{at}"), ty)
}

fn returns(side: &Side) -> Vec<Inst> {
    side.body().into_iter().filter(|&inst| side.edit.op(inst) == Op::Ret).collect()
}

/// Gives the width of each piece that it returns.
fn adapt_source(source: &mut Side, terms: &mut Terms, own: &Shape, registers: Option<&Registers>) -> Option<Vec<u32>> {
    let widths = match registers {
        Some(registers) => use_registers(source, terms.interface, own, registers)?,
        None => use_own_places(source, terms, own)?,
    };
    source.result = struct_of(&mut source.edit, widths.iter().copied().chain([1]));
    Some(widths)
}

fn hand_back(side: &mut Side, ret: Inst, mut pieces: Vec<Value>, has_preserved: Value) {
    pieces.push(has_preserved);
    let widths: Vec<u32> = pieces.iter().filter_map(|&piece| side.edit.width_of(piece)).collect();
    let ty = struct_of(&mut side.edit, widths);
    let whole = pack(&mut side.edit.before(ret), &pieces, ty);
    side.edit.set_operands(ret, &[whole]);
}

fn use_registers(source: &mut Side, interface: &Interface, own: &Shape, registers: &Registers) -> Option<Vec<u32>> {
    if !source.edit.args(source.function).is_empty() || source.result != Type::VOID {
        return None;
    }
    let (start, convention) = (registers.first_instruction, own.convention);
    // An idle register is not given its argument, so the source is shown not to depend on it.
    let mut withheld: Map<&String, Value> = Map::default();
    for (index, member) in own.arguments.iter().enumerate() {
        for (at, piece) in member.pieces.iter().enumerate() {
            let bits = argument(source, index, at, piece);
            match piece.register().filter(|name| convention.idle.contains(name)) {
                Some(name) => _ = withheld.insert(name, bits),
                None => registers.write(source, start, piece, bits, interface)?,
            }
        }
    }
    let promised = registers.promised(source, start, convention);
    for ret in returns(source) {
        let mut values = Vec::new();
        for member in &own.results {
            let first = values.len();
            for piece in &member.pieces {
                let handed_back = piece.register().filter(|name| convention.preserved.contains(name));
                values.push(match handed_back.and_then(|name| withheld.get(name)) {
                    Some(&bits) if source.edit.width_of(bits) == Some(piece.bits) => bits,
                    _ => registers.read(source, ret, piece)?,
                });
            }
            Registers::share_poison(source, ret, &mut values[first..]);
        }
        let has_preserved = registers.are_as(source, ret, &promised);
        hand_back(source, ret, values, has_preserved);
    }
    Some(own.results.iter().flat_map(|member| &member.pieces).map(|piece| piece.bits).collect())
}

/// The bits above a narrower argument may be anything. A narrower result is compared with all that the source returns.
fn use_own_places(source: &mut Side, terms: &mut Terms, own: &Shape) -> Option<Vec<u32>> {
    let (olds, start) = (source.edit.args(source.function).to_vec(), source.start());
    let results = members_of(&source.edit, source.result);
    if olds.len() != own.arguments.len() || results.len() != own.results.len() {
        return None;
    }
    for (index, (old, member)) in olds.into_iter().zip(&own.arguments).enumerate() {
        let (piece, ty) = (&member.pieces[0], source.edit.type_of(old));
        let whole = bits_type(&mut source.edit, ty)?;
        let spare = source.edit.types.int_width(whole)?.checked_sub(piece.bits)?;
        let mut bits = argument(source, index, 0, piece);
        let is_boxed = piece.is_single && terms.interface.single_upper_half != 0;
        if spare > 0 && is_boxed && terms.allows(&Assumption::SinglesAreBoxed) {
            terms.rely_on(Condition::BoxedSingles);
            bits = piece.widen(&mut source.edit.before(start), bits, whole, terms.interface);
        } else if spare > 0 {
            let spare = source.edit.int_type(spare);
            let above = source.unknown(&format!("above argument {index}"), spare);
            bits = concat(&mut source.edit.before(start), above, bits);
        }
        let value = from_bits(&mut source.edit.before(start), bits, ty);
        take_over(source, old.into(), value);
    }
    for ret in returns(source) {
        let result = source.edit.operands(ret).first().copied();
        let members = result.map_or(Vec::new(), |result| unpack(&mut source.edit.before(ret), result));
        let values = members.into_iter().map(|member| address_or_bits(source, ret, member)).collect::<Option<_>>()?;
        let yes = source.edit.bool(true);
        hand_back(source, ret, values, yes);
    }
    let width = |ty| bits_type(&mut source.edit, ty).and_then(|bits| source.edit.types.int_width(bits));
    results.into_iter().map(width).collect()
}

fn adapt_target(target: &mut Side, interface: &Interface, own: &Shape, widths: &[u32]) -> Option<()> {
    let start = target.start();
    for (index, (old, member)) in target.edit.args(target.function).to_vec().into_iter().zip(&own.arguments).enumerate()
    {
        let pieces = member.pieces.iter().enumerate().map(|(at, piece)| argument(target, index, at, piece));
        let mut pieces = Vec::from_iter(pieces).into_iter();
        let value = member.join(target, start, &mut pieces)?;
        take_over(target, old.into(), value);
    }
    let pieces: Vec<&Piece> = own.results.iter().flat_map(|member| &member.pieces).collect();
    if pieces.iter().zip(widths).any(|(piece, &width)| piece.bits > width) {
        return None;
    }
    for ret in returns(target) {
        let result = target.edit.operands(ret).first().copied();
        let members = result.map_or(Vec::new(), |result| unpack(&mut target.edit.before(ret), result));
        let mut values = Vec::new();
        for (member, value) in own.results.iter().zip(members) {
            values.extend(member.cut(target, ret, value)?);
        }
        for ((value, piece), &width) in values.iter_mut().zip(&pieces).zip(widths) {
            let ty = target.edit.int_type(width);
            *value = piece.widen(&mut target.edit.before(ret), *value, ty, interface);
        }
        let yes = target.edit.bool(true);
        hand_back(target, ret, values, yes);
    }
    target.result = struct_of(&mut target.edit, widths.iter().copied().chain([1]));
    Some(())
}
