//! Variables of the target that stand for fields of one struct of the source.
//!
//! Both sides get the same struct, and each variable becomes its field. The target reads and writes a whole field where
//! the source may touch a part of it, so the source is made to do that too, to no effect.

use std::ops::Range;

use liftlab_certificate::{Assumption, Location};
use liftlab_ir::{Align, Global, GlobalData, Inst, IntPredicate, Linkage, Map, Module, Op, Type, TypeData, Value};

use super::bounds::undefined_unless;
use super::image::Contents;
use super::side::{Side, moved_type};
use super::{Condition, Terms, misfit};
use crate::context::refers_to;
use crate::symbolic::{Result, refuse};

struct Field {
    variable: Global,
    bytes: Range<i64>,
}

pub(super) fn join(sides: &mut [Side; 2], terms: &mut Terms) -> Result<()> {
    let interface = terms.interface;
    let Some((_, Location::Global(name, _))) = interface.variables.first() else { return Ok(()) };
    let (old, new) = (sides[0].edit.module(), sides[1].edit.module());
    let Some(whole) = old.find_global(name) else { return misfit(name) };
    let (size, align) = (old.types.alloc_size(old.global(whole).ty), old.global(whole).align);
    let Some(fields) = fields(old, whole, new, &interface.variables) else { return misfit(name) };
    if !keeps_apart(new, new.find_global(name), &fields) || is_in_an_initializer(old, whole) {
        return refuse(format!("the target may reach a field of {name} both there and as a variable"));
    }
    let variables = fields.iter().map(|field| (new.show(field.variable), field.bytes.start as u64)).collect();
    terms.assume(&[Assumption::UnusedElsewhere(name.clone())], Condition::Fields { whole: name.clone(), variables })?;

    touch_whole_fields(&mut sides[0], whole, &fields);
    for (side, fields) in sides.iter_mut().zip([&[][..], &fields]) {
        let (start, body, edit) = (side.start(), side.body(), &mut side.edit);
        let bytes = edit.make_type(TypeData::Array { element: Type::I8, length: size });
        let data = GlobalData { linkage: Linkage::External, align, ..GlobalData::variable(bytes, None, false) };
        let shared = Value::from(edit.add_global(&format!("all of {name}"), data));
        let mut pointers: Map<Global, Value> = edit.find_global(name).map(|own| (own, shared)).into_iter().collect();
        for field in fields {
            let offset = edit.int(side.word, field.bytes.start);
            pointers.insert(field.variable, edit.before(start).gep(Type::I8, shared, &[offset]));
        }
        side.replace_globals(&body, start, &pointers);
    }
    Ok(())
}

/// `None` unless they are integers that lie apart within the struct, and begin with its bytes.
fn fields(old: &Module, whole: Global, new: &Module, stated: &[(String, Location)]) -> Option<Vec<Field>> {
    let no_symbols = Map::default();
    let first_bytes = |module: &Module, global: Global| {
        let data = module.global(global);
        let is_plain =
            data.constant_contents().is_none() && data.qualifiers.iter().all(|&it| module.text(it) == "dso_local");
        Contents::new(module, &no_symbols).all_bytes(data.initializer().filter(|_| is_plain)?)
    };
    let all = first_bytes(old, whole)?;
    let mut fields = Vec::new();
    for (name, place) in stated {
        let Location::Global(within, offset) = place else { return None };
        let variable =
            new.find_global(name).filter(|_| *within == old.show(whole) && old.find_global(name).is_none())?;
        let own = first_bytes(new, variable).filter(|_| new.types.is_int(new.global(variable).ty))?;
        if all.get(usize::try_from(*offset).ok()?..)?.get(..own.len())? != own {
            return None;
        }
        fields.push(Field { variable, bytes: *offset as i64..*offset as i64 + own.len() as i64 });
    }
    fields.sort_by_key(|field| field.bytes.start);
    if fields.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start) { Some(fields) } else { None }
}

fn is_in_an_initializer(module: &Module, global: Global) -> bool {
    let mut constants = module.globals().iter().flat_map(|&other| module.global(other).constants());
    constants.any(|constant| refers_to(module, constant, global))
}

/// The global that a pointer is made from by `getelementptr`, and its offset if that is constant.
fn origin(module: &Module, mut pointer: Value) -> Option<(Global, Option<i64>)> {
    let mut total = Some(0i64);
    // Only in a block that cannot be reached can one be made from itself, and no real chain is this long.
    for _ in 0..64 {
        let Some((Op::Gep(source), _, operands)) = module.as_operation(pointer) else { break };
        let step = module.gep_offset(source, &operands[1..]).filter(|(_, scaled)| scaled.is_empty());
        total = total.zip(step).and_then(|(total, (step, _))| total.checked_add(step));
        pointer = operands[0];
    }
    Some((pointer.as_global()?, total))
}

/// The bytes that an access takes from a constant offset on.
fn accessed_bytes(module: &Module, access: Inst, start: i64) -> Range<i64> {
    start..start.saturating_add_unsigned(module.types.store_size(moved_type(module, access)))
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Whether the target's module only loads and stores each variable, and only other bytes of what is left of the struct.
fn keeps_apart(module: &Module, rest: Option<Global>, fields: &[Field]) -> bool {
    let watched: Vec<Global> = fields.iter().map(|field| field.variable).chain(rest).collect();
    let is_right = |inst: Inst, index: usize, operand: Value| {
        let Some((global, offset)) = origin(module, operand).filter(|found| watched.contains(&found.0)) else {
            return !operand.is_constant() || !watched.iter().any(|&global| refers_to(module, operand, global));
        };
        let Some(offset) = offset else { return false };
        if !matches!(module.op(inst), Op::Load(_) | Op::Store(_)) || index + 1 != module.operands(inst).len() {
            return matches!(module.op(inst), Op::Gep(_)) && origin(module, inst.into()).is_some();
        }
        let bytes = accessed_bytes(module, inst, offset);
        match fields.iter().find(|field| field.variable == global) {
            Some(field) => bytes == (0..field.bytes.end - field.bytes.start),
            None => !fields.iter().any(|field| overlap(&field.bytes, &bytes)),
        }
    };
    let mut insts = module.functions().flat_map(|function| module.body(function));
    insts.all(|inst| module.operands(inst).iter().enumerate().all(|(index, &it)| is_right(inst, index, it)))
        && !watched.iter().any(|&global| is_in_an_initializer(module, global))
}

/// Before a part of a field is accessed, the field is taken to hold no poison, and before a store it is written back.
fn touch_whole_fields(source: &mut Side, whole: Global, fields: &[Field]) {
    for access in source.body() {
        let edit = &mut source.edit;
        let found = edit.accessed_pointer(access).and_then(|pointer| origin(edit, pointer));
        let Some((_, offset)) = found.filter(|found| found.0 == whole && edit.is_simple_access(access)) else {
            continue;
        };
        // An index into an array of whole fields is the usual access at a variable offset.
        let Some(bytes) = offset.map(|offset| accessed_bytes(edit, access, offset)) else { continue };
        let is_store = matches!(edit.op(access), Op::Store(_));
        for field in fields.iter().filter(|field| overlap(&field.bytes, &bytes) && field.bytes != bytes) {
            let (ty, offset) = (
                edit.int_type(8 * (field.bytes.end - field.bytes.start) as u32),
                edit.int(source.word, field.bytes.start),
            );
            let build = &mut edit.before(access);
            let pointer = build.gep(Type::I8, whole.into(), &[offset]);
            let mut defined = vec![build.load(ty, pointer, Align::ONE)];
            if is_store {
                build.store(defined[0], pointer, Align::ONE);
                defined.push(edit.operands(access)[0]);
            }
            for value in defined.into_iter().filter(|&value| edit.width_of(value).is_some()).collect::<Vec<_>>() {
                let is_defined = edit.before(access).icmp(IntPredicate::Eq, value, value);
                undefined_unless(edit, access, is_defined);
            }
        }
    }
}
