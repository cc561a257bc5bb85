//! The rewrites that the steps of recovery rely on to see through each other's conversions.
//!
//! Unlike `instcombine`, they turn masks and pairs of shifts *into* casts, keep addresses as plain sums, and add no
//! flags, which is the form that the steps match.

use super::twins::in_order;
use liftlab_ir::{BinaryOp, Builder, CastOp, Editor, Global, Inst, Int, IntPredicate, Module, Op, Type, Value};

/// The widths that parts of registers have.
pub(super) const PARTS: [u32; 3] = [8, 16, 32];

pub(super) fn run(edit: &mut Editor, function: Global) {
    let mut pending = in_order(edit, function);
    pending.reverse();
    while let Some(inst) = pending.pop() {
        if !edit.is_live(inst) || !edit.is_used(inst) {
            continue;
        }
        let before = edit.previous_inst(inst);
        let Some(simpler) = edit.fold_inst(inst).or_else(|| rewrite(edit, inst)) else { continue };
        pending.extend(edit.users(inst));
        let made = std::iter::successors(edit.previous_inst(inst), |&next| edit.previous_inst(next));
        pending.extend(made.take_while(|&new| Some(new) != before));
        let name = edit.name_text(inst).to_owned();
        edit.replace(inst, simpler);
        if !name.is_empty() && simpler.as_inst().is_some_and(|new| edit.name_text(new).is_empty()) {
            edit.set_name(simpler, &name);
        }
    }
    super::apply(edit, function, &["dce"]);
}

pub(super) fn constant(module: &Module, value: Value) -> Option<i64> {
    module.as_int(value)?.to_i64()
}

/// The operand of this kind of cast.
pub(super) fn cast_of(module: &Module, value: Value, op: CastOp) -> Option<Value> {
    module.as_operation(value).filter(|(found, ..)| *found == Op::Cast(op)).map(|(_, _, operands)| operands[0])
}

/// What an extension extends, and whether it is signed.
pub(super) fn extension(module: &Module, value: Value) -> Option<(Value, bool)> {
    let signed = cast_of(module, value, CastOp::SExt).map(|narrow| (narrow, true));
    signed.or_else(|| Some((cast_of(module, value, CastOp::ZExt)?, false)))
}

/// The operands of this operation, if the second is a constant.
pub(super) fn with_constant(module: &Module, value: Value, op: BinaryOp) -> Option<(Value, i64)> {
    match module.as_operation(value)? {
        (found, _, &[a, b]) if found == Op::Binary(op) => Some((a, constant(module, b)?)),
        _ => None,
    }
}

pub(super) fn fits(number: &Int, width: u32, signed: bool) -> bool {
    let narrow = number.resize(width);
    *number == if signed { narrow.resize_signed(number.width()) } else { narrow.resize(number.width()) }
}

fn rewrite(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (op, ty, operands) = (edit.op(inst), edit.type_of(inst), edit.operands(inst).to_vec());
    if op == Op::Phi {
        let mut others = edit.incoming(inst).map(|(value, _)| value).filter(|&value| value != inst.into());
        let first = others.next()?;
        return others.all(|value| value == first).then_some(first);
    }
    let mut build = edit.before(inst);
    let build = build.derived_from(inst);
    match (op, &operands[..]) {
        (Op::Cast(cast), &[value]) => cast_of_cast(build, cast, value, ty),
        (Op::Binary(op), &[a, b]) if op.is_commutative() && build.edit.as_int(a).is_some() => {
            Some(build.binary(op, b, a))
        }
        (Op::Binary(op), &[a, b]) => (constant(build.edit, b).and_then(|b| by_constant(build, op, a, b)))
            .or_else(|| logic_of_extensions(build, op, a, b)),
        (Op::ICmp(predicate), &[a, b]) => compare_extensions(build, predicate, a, b),
        _ => None,
    }
}

fn cast_of_cast(build: &mut Builder, outer: CastOp, value: Value, to: Type) -> Option<Value> {
    use CastOp::*;
    let (inner, _, &[source, ..]) = build.edit.as_operation(value)? else { return None };
    match (outer, inner) {
        (Trunc, Op::Cast(Trunc | ZExt)) | (ZExt | SExt, Op::Cast(ZExt)) => Some(build.resize(source, to, false)),
        (Trunc | SExt, Op::Cast(SExt)) => Some(build.resize(source, to, true)),
        (BitCast, Op::Cast(BitCast)) | (IntToPtr, Op::Cast(PtrToInt)) | (PtrToInt, Op::Cast(IntToPtr)) => {
            (build.edit.type_of(source) == to).then_some(source)
        }
        (Trunc, Op::Binary(BinaryOp::Or)) => {
            let (_, mask) = with_constant(build.edit, value, BinaryOp::Or)?;
            (mask.trailing_zeros() >= build.edit.types.int_width(to)?).then(|| build.resize(source, to, false))
        }
        _ => None,
    }
}

fn by_constant(build: &mut Builder, op: BinaryOp, a: Value, b: i64) -> Option<Value> {
    use BinaryOp::*;
    let (ty, width) = (build.edit.type_of(a), build.edit.width_of(a).filter(|&width| width <= 64)?);
    let is_count = (0..width.into()).contains(&b);
    match (op, b) {
        (Add | Or | Xor | Shl | LShr | AShr, 0) | (And, -1) => Some(a),
        (Sub, _) => Some(build.binary_with(Add, a, b.wrapping_neg())),
        (Add, _) => {
            with_constant(build.edit, a, Add).map(|(x, first)| build.binary_with(Add, x, first.wrapping_add(b)))
        }
        (And, _) => {
            let part = PARTS.into_iter().find(|&part| part < width && b == (1 << part) - 1)?;
            let low = low_part(build, a, part);
            Some(build.resize(low, ty, false))
        }
        (LShr | AShr, _) if is_count => {
            pair_of_shifts(build, op, a, b as u32).or_else(|| shift_of_extension(build, op, a, b as u32))
        }
        _ => None,
    }
}

fn low_part(build: &mut Builder, value: Value, width: u32) -> Value {
    let part = build.edit.int_type(width);
    build.resize(value, part, false)
}

/// `(x << 32) >> 30` is the low half of `x`, extended and shifted left by two.
fn pair_of_shifts(build: &mut Builder, right: BinaryOp, shifted: Value, count: u32) -> Option<Value> {
    let (value, left) = with_constant(build.edit, shifted, BinaryOp::Shl)?;
    let (ty, width) = (build.edit.type_of(value), build.edit.width_of(value)?);
    let part = PARTS.into_iter().find(|&part| part < width && i64::from(width - part) == left)?;
    let low = low_part(build, value, part);
    let extended = build.resize(low, ty, right == BinaryOp::AShr);
    let net = left - i64::from(count);
    Some(if net >= 0 {
        build.binary_with(BinaryOp::Shl, extended, net)
    } else {
        build.binary_with(right, extended, -net)
    })
}

fn shift_of_extension(build: &mut Builder, op: BinaryOp, extended: Value, count: u32) -> Option<Value> {
    let (narrow, signed) = extension(build.edit, extended)?;
    let (ty, width) = (build.edit.type_of(extended), build.edit.width_of(narrow)?);
    if count >= width || width < 32 || (signed && op == BinaryOp::LShr) {
        return None;
    }
    let shifted = build.binary_with(if signed { op } else { BinaryOp::LShr }, narrow, count.into());
    Some(build.resize(shifted, ty, signed))
}

/// Two values in the narrower type that both were extended from in the same way. One may be a constant that fits.
fn unextended(build: &mut Builder, a: Value, b: Value) -> Option<(Value, Value, bool)> {
    let (narrow, signed) = extension(build.edit, a).or_else(|| extension(build.edit, b))?;
    let (ty, width) = (build.edit.type_of(narrow), build.edit.width_of(narrow)?);
    let is_narrow = |value| match extension(build.edit, value) {
        Some((source, how)) => how == signed && build.edit.type_of(source) == ty,
        None => build.edit.as_int(value).is_some_and(|number| fits(number, width, signed)),
    };
    if !is_narrow(a) || !is_narrow(b) {
        return None;
    }
    let [a, b] =
        [a, b].map(|value| extension(build.edit, value).map_or_else(|| build.resize(value, ty, false), |e| e.0));
    Some((a, b, signed))
}

fn logic_of_extensions(build: &mut Builder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let ty = build.edit.type_of(a);
    let is_logic = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
    let (a, b, signed) = is_logic.then(|| unextended(build, a, b))??;
    let narrow = build.binary(op, a, b);
    Some(build.resize(narrow, ty, signed))
}

fn compare_extensions(build: &mut Builder, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    let (a, b, signed) = unextended(build, a, b)?;
    Some(build.icmp(if signed { predicate } else { predicate.with_sign(false) }, a, b))
}
