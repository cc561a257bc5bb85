//! Questions about the shape of lifted code, which the rules and the passes ask.

use liftlab_ir::{BinaryOp, CastOp, Editor, Global, InputLocation, Inst, Int, Module, Op, Table, Value};

/// The guest instruction behind an instruction.
pub(crate) fn guest_address(module: &Module, inst: Inst) -> Option<u64> {
    if let InputLocation::Guest(address) = module.origin(inst).place { Some(address) } else { None }
}

/// Whether anyone may look at the IR between the steps. If not, names are wasted, since the last step replaces them.
pub(crate) fn is_shown(edit: &Editor) -> bool {
    edit.is_journalling()
}

/// The reachable instructions of a function, each after those that it uses, phis aside.
pub(crate) fn in_order(module: &Module, function: Global) -> Vec<Inst> {
    let mut postorder = Vec::with_capacity(64);
    let mut seen = Table::of_blocks(module, function);
    // Each block on the way from the entry, with its successors that are yet to be followed.
    let mut path = Vec::with_capacity(64);
    let entry = module.entry(function);
    seen.insert(entry);
    path.push((entry, module.successors(entry)));
    while let Some((block, successors)) = path.last_mut() {
        match successors.rfind(|&next| seen.insert(next)) {
            Some(next) => path.push((next, module.successors(next))),
            None => {
                postorder.push(*block);
                path.pop();
            }
        }
    }
    let mut order = Vec::with_capacity(12 * postorder.len());
    for block in postorder.into_iter().rev() {
        module.insts(block).for_each(|inst| order.push(inst));
    }
    order
}

#[inline]
pub(crate) fn constant(module: &Module, value: Value) -> Option<i64> {
    module.as_int(value)?.to_i64()
}

/// The operand of this kind of cast.
#[inline]
pub(crate) fn cast_of(module: &Module, value: Value, op: CastOp) -> Option<Value> {
    if let Value::Inst(inst) = value {
        let is_it = matches!(module.op(inst), Op::Cast(found) if found == op);
        return if is_it { module.operands(inst).first().copied() } else { None };
    }
    match module.as_operation(value)? {
        (Op::Cast(found), _, &[source]) if found == op => Some(source),
        _ => None,
    }
}

/// What an extension extends, and whether it is signed.
#[inline]
pub(crate) fn extension(module: &Module, value: Value) -> Option<(Value, bool)> {
    match module.as_operation(value)? {
        (Op::Cast(op @ (CastOp::SExt | CastOp::ZExt)), _, &[narrow]) => Some((narrow, op == CastOp::SExt)),
        _ => None,
    }
}

/// The operands of this operation, if the second is a constant.
#[inline]
pub(crate) fn with_constant(module: &Module, value: Value, op: BinaryOp) -> Option<(Value, i64)> {
    match module.as_operation(value)? {
        (Op::Binary(found), _, &[a, b]) if found == op => Some((a, constant(module, b)?)),
        _ => None,
    }
}

/// A value as something plus a constant, which may be zero.
pub(crate) fn base_and_offset(module: &Module, value: Value) -> (Value, i64) {
    with_constant(module, value, BinaryOp::Add).unwrap_or((value, 0))
}

/// The register and its new low part, if the value is a register after a write to a part.
pub(crate) fn as_insertion(module: &Module, value: Value) -> Option<(Value, Value)> {
    let (Op::Binary(BinaryOp::Or), _, &[kept, new]) = module.as_operation(value)? else { return None };
    let (old, mask) = with_constant(module, kept, BinaryOp::And)?;
    let part = cast_of(module, new, CastOp::ZExt)?;
    let above_part = (-1i64).checked_shl(module.width_of(part)?)?;
    if mask == above_part { Some((old, part)) } else { None }
}

/// Whether a number is an extension of its low bits.
pub(crate) fn fits(number: &Int, width: u32, signed: bool) -> bool {
    let narrow = number.resize(width);
    *number == if signed { narrow.resize_signed(number.width()) } else { narrow.resize(number.width()) }
}

pub(crate) fn is_vector(module: &Module, value: Value) -> bool {
    module.types.lanes(module.type_of(value)).is_some()
}

/// What an address counts from, and the sum of the constants that are added to that. An index is passed over.
pub(crate) fn object_of(module: &Module, mut address: Value) -> (Value, i64) {
    /// An address seldom takes half as many operations.
    const LONGEST_CHAIN: usize = 16;
    let is_address = |value| cast_of(module, base_and_offset(module, value).0, CastOp::PtrToInt).is_some();
    let mut offset = 0i64;
    for _ in 0..LONGEST_CHAIN {
        address = match module.as_operation(address) {
            Some((Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt), _, &[source])) => source,
            Some((Op::Binary(BinaryOp::Add), _, &[_, base])) if is_address(base) => base,
            Some((Op::Binary(BinaryOp::Add) | Op::Gep(_), _, &[base, added])) => {
                offset = offset.wrapping_add(constant(module, added).unwrap_or(0));
                base
            }
            _ => break,
        };
    }
    (address, offset)
}

pub(crate) fn is_in_frame(module: &Module, pointer: Value) -> bool {
    object_of(module, pointer).0.as_inst().is_some_and(|object| matches!(module.op(object), Op::Alloca { .. }))
}
