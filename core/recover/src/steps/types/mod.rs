//! Gives pointers and floats their types, which registers do not have.

mod pointers;

use super::{retype, vectors};
use crate::convert::reinterpret;
use crate::plan::Recovery;
use crate::rules::ASSUMING_OBJECTS;
use crate::shapes::{cast_of, constant, in_order};
use crate::twins;
use liftlab_certificate::Assumption;
use liftlab_ir::{BinaryOp, Builder, CastOp, Editor, Global, Inst, Module, Op, OrderedSet, Type, Value};
use liftlab_machine::Abi;
use liftlab_passes::Context;

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    let abi = &recovery.binary.guest.abi;
    let improve = |edit: &mut Editor, function| {
        vectors::name_lanes(edit, function);
        // Parameters and results that were pointers from the start have been through registers.
        let is_cast = |&inst: &Inst| matches!(edit.op(inst), Op::Cast(CastOp::IntToPtr));
        let casts: Vec<Inst> = edit.body(function).filter(is_cast).collect();
        ASSUMING_OBJECTS.rewrite(edit, casts);
        ASSUMING_OBJECTS.rewrite_after(edit, |edit| {
            retype_floats(edit, abi, function);
            retype_pointers(edit, abi, function);
        });
        ASSUMING_OBJECTS.rewrite_after(edit, |edit| {
            let may_drop = |&inst: &Inst| matches!(edit.op(inst), Op::Store(_) | Op::ICmp(_));
            let users: Vec<Inst> = edit.body(function).filter(may_drop).collect();
            users.into_iter().for_each(|inst| drop_conversions(edit, inst));
        });
    };
    retype::to_fixed_point(cx, recovery, "find the types in", improve, |_| true);
    cx.premises(&[Assumption::SumStaysInObject]);
}

fn retype_pointers(edit: &mut Editor, abi: &Abi, function: Global) {
    let conversion = |build: &mut Builder, value, to| reinterpret(build, abi, value, to);
    let word = edit.int_type(edit.layout().pointer_bits(0));
    for (inst, base) in pointers::find(edit, &in_order(edit, function), word) {
        match (edit.op(inst), base) {
            (Op::Binary(op), Some(base)) => {
                let pointer = edit.operands(inst)[base];
                let mut offset = edit.operands(inst)[1 - base];
                let pointer = twins::convert(edit, inst, pointer, Type::PTR, &conversion);
                let zero = edit.zero(word);
                let mut build = edit.before(inst);
                if op == BinaryOp::Sub {
                    offset = build.derived_from(inst).sub(zero, offset);
                }
                let twin = build.derived_from(inst).gep(Type::I8, pointer, &[offset]);
                twins::take_over(edit, inst, twin, &conversion);
            }
            (Op::Phi | Op::Select | Op::Load(_), _) => twins::retype(edit, inst, Type::PTR, &conversion, &conversion),
            _ => {}
        }
    }
}

#[inline]
fn is_float_cast(module: &Module, inst: Inst) -> bool {
    if !matches!(module.op(inst), Op::Cast(CastOp::BitCast)) {
        return false;
    }
    let is_float = |value: Value| module.types.is_float(module.type_of(value));
    cast_of(module, inst.into(), CastOp::BitCast).is_some_and(|source| is_float(source) || is_float(inst.into()))
}

/// The merges that floats pass through, and the loads that are only used as floats.
fn retype_floats(edit: &mut Editor, abi: &Abi, function: Global) {
    if !edit.body(function).any(|inst| is_float_cast(edit, inst)) {
        return;
    }
    let is_bits = |inst: &Inst| matches!(edit.type_of(*inst), Type::I32 | Type::I64);
    let is_merge = |inst: &Inst| is_bits(inst) && matches!(edit.op(*inst), Op::Phi | Op::Select);
    let neighbours =
        |inst: Inst| edit.operands(inst).iter().filter_map(|operand| operand.as_inst()).chain(edit.users(inst));
    let touches_float = |inst: &Inst| neighbours(*inst).any(|other| is_float_cast(edit, other));
    let mut web: OrderedSet<Inst> = edit.body(function).filter(is_merge).filter(touches_float).collect();
    let mut next = 0;
    while let Some(&inst) = web.get_index(next) {
        web.extend(neighbours(inst).filter(is_merge));
        next += 1;
    }
    let is_float_load = |inst: &Inst| {
        let is_float_use = |user: Inst| is_float_cast(edit, user) || web.contains(&user);
        let stores = |user: Inst| matches!(edit.op(user), Op::Store(_));
        matches!(edit.op(*inst), Op::Load(_))
            && edit.users(*inst).any(is_float_use)
            && edit.users(*inst).all(|user| is_float_use(user) || stores(user))
    };
    let loads: Vec<Inst> = edit.body(function).filter(is_bits).filter(is_float_load).collect();
    let conversion = |build: &mut Builder, value, to| reinterpret(build, abi, value, to);
    for inst in web.into_iter().chain(loads) {
        let float = if edit.type_of(inst) == Type::I32 { Type::FLOAT } else { Type::DOUBLE };
        twins::retype(edit, inst, float, &conversion, &conversion);
    }
}

/// Stores a pointer or a float as what it is, and compares pointers as pointers.
fn drop_conversions(edit: &mut Editor, inst: Inst) {
    let pointer = |edit: &Editor, value: Value| cast_of(edit, value, CastOp::PtrToInt);
    match (edit.op(inst), edit.operands(inst)) {
        (Op::Store(_), &[value, _]) => {
            if let Some(source) = pointer(edit, value).or(cast_of(edit, value, CastOp::BitCast)) {
                edit.set_operand(inst, 0, source);
            }
        }
        (Op::ICmp(_), &[a, b]) if pointer(edit, a).is_some() || constant(edit, a) == Some(0) => {
            let null = edit.zero(Type::PTR);
            let sides =
                [a, b].map(|side| if constant(edit, side) == Some(0) { Some(null) } else { pointer(edit, side) });
            if let [Some(a), Some(b)] = sides {
                edit.set_operands(inst, &[a, b]);
            }
        }
        _ => {}
    }
}
