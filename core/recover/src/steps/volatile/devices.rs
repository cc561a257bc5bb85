//! An absolute address outside the file belongs to no variable, so it is a device's register or shared with the system.

use liftlab_ir::{BinaryOp, CastOp, Global, Inst, Int, Module, Op, Value};
use liftlab_load::{Binary, Container};
use smallvec::SmallVec;

use crate::shapes::{base_and_offset, cast_of};

/// A guest makes a constant in up to four instructions, of about three operations each.
const DEPTH: u32 = 12;
/// A smaller number that is added to an index is the offset of a field, and no address.
const LOWEST_ARRAY: u64 = 4096;

pub(super) fn accesses(module: &Module, binary: &Binary, function: Global) -> Vec<Inst> {
    let mut found = Vec::new();
    let mut last_ruled_out = None;
    for inst in module.body(function) {
        let pointer = match module.op(inst) {
            Op::Load(_) => module.operands(inst)[0],
            Op::Store(_) => module.operands(inst)[1],
            _ => continue,
        };
        let Some(address) = as_number(module, pointer) else { continue };
        if !may_count_from_number(module, address, last_ruled_out) {
            last_ruled_out = Some(address);
        } else if module.is_simple_access(inst)
            && start_of(module, address, DEPTH).is_some_and(|start| is_outside(binary, start.low_u64()))
        {
            found.push(inst);
        }
    }
    found
}

fn as_number(module: &Module, pointer: Value) -> Option<Value> {
    cast_of(module, pointer, CastOp::IntToPtr)
}

/// Most addresses are a few constants away from the stack, an argument or a load, which spares the search. One push
/// counts from the address of the one before it, which has been `ruled_out`.
fn may_count_from_number(module: &Module, mut address: Value, ruled_out: Option<Value>) -> bool {
    for _ in 0..DEPTH {
        match module.as_operation(address) {
            _ if Some(address) == ruled_out => return false,
            Some((Op::Binary(BinaryOp::Add | BinaryOp::Sub), _, &[base, Value::Const(_)])) => address = base,
            Some((Op::Cast(CastOp::PtrToInt), ..)) => return false,
            Some((op, ..)) => return matches!(op, Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Phi),
            None => return address.is_constant(),
        }
    }
    false
}

/// In a file that can be moved, what has a place in it is marked as an address, and is no plain number.
fn is_outside(binary: &Binary, address: u64) -> bool {
    let can_move = matches!(binary.container, Container::Relocatable | Container::PositionIndependent);
    // A cursor may start at the end of an array.
    can_move || (binary.section_at(address).is_none() && binary.section_at(address.wrapping_sub(1)).is_none())
}

/// The number that an address is, or from which an index or a cursor counts.
fn start_of(module: &Module, address: Value, depth: u32) -> Option<Int> {
    if let Some(number) = number(module, address, depth) {
        return Some(number);
    }
    let depth = depth.checked_sub(1)?;
    let is_scaled = |value| matches!(module.as_operation(value), Some((Op::Binary(BinaryOp::Shl), ..)));
    let start = match module.as_operation(address)? {
        (Op::Binary(BinaryOp::Add), _, &[a, b]) if is_scaled(a) => number(module, b, depth)?,
        (Op::Binary(BinaryOp::Add), _, &[a, b]) if is_scaled(b) => number(module, a, depth)?,
        (Op::Binary(BinaryOp::Add), _, &[a, b]) => module.as_int(b)?.add(&start_of(module, a, depth)?),
        (Op::Select, _, &[_, yes, no]) => number(module, no, depth).and(number(module, yes, depth))?,
        (Op::Phi, ..) => {
            let mut start = None;
            for (value, _) in module.incoming(address.as_inst()?) {
                if base_and_offset(module, value).0 != address {
                    start = Some(number(module, value, depth)?);
                }
            }
            start?
        }
        _ => return None,
    };
    if start.low_u64() >= LOWEST_ARRAY { Some(start) } else { None }
}

/// A value that is made of constants alone.
fn number(module: &Module, value: Value, depth: u32) -> Option<Int> {
    if let Some(number) = module.as_int(value) {
        return Some(number.clone());
    }
    let inst = value.as_inst()?;
    if !matches!(module.op(inst), Op::Binary(_) | Op::Cast(_)) {
        return None;
    }
    // Halving at each operation on two instructions keeps the search small.
    let is_fork = module.operands(inst).iter().filter(|operand| !operand.is_constant()).count() > 1;
    let depth = if is_fork { depth / 2 } else { depth }.checked_sub(1)?;
    let mut operands: SmallVec<[Int; 2]> = SmallVec::new();
    for &operand in module.operands(inst) {
        operands.push(number(module, operand, depth)?);
    }
    module.evaluate(inst, &operands)?.ok()
}
