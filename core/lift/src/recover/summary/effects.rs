//! The registers that a micro-op names.

use crate::flow::{Function, Instruction};
use crate::guest::{Guest, Register, Registers};
use crate::imports;
use crate::load::Binary;
use crate::micro::{Op, Temp, TempKind};

pub(super) fn register(temp: Temp) -> Option<Register> {
    if let TempKind::Global(register) = temp.kind { Some(register) } else { None }
}

/// Without what a call or a return reads, which depends on the functions involved.
pub(super) fn reads(guest: &Guest, op: &Op) -> Registers {
    let operands: Registers = op.operands().into_iter().filter_map(register).collect();
    match *op {
        Op::LoadState { to, offset } => guest.state.overlapping(offset, to.bits).map(|(field, _)| field).collect(),
        Op::StoreState { from, offset } => {
            let partly = guest.state.overlapping(offset, from.bits).filter(|(_, is_covered)| !is_covered);
            operands | partly.map(|(field, _)| field).collect()
        }
        Op::SystemCall => Registers::of(guest.abi.system_calls.inputs),
        _ => operands,
    }
}

pub(super) fn writes(guest: &Guest, op: &Op) -> Registers {
    match *op {
        Op::StoreState { from, offset } => guest.state.overlapping(offset, from.bits).map(|(field, _)| field).collect(),
        Op::SystemCall => guest.abi.system_calls.results().collect(),
        _ => op.result().and_then(register).into_iter().collect(),
    }
}

/// Compilers pop into any free register just to move the stack pointer, so that says nothing about the register.
pub(super) fn pops(guest: &Guest, instruction: &Instruction) -> bool {
    let moves_stack = |op| writes(guest, op).contains(guest.abi.stack_pointer);
    guest.pushed_by_call() != 0 && instruction.ops.iter().any(moves_stack)
}

pub(super) fn uses_floats(binary: &Binary, function: &Function) -> bool {
    let guest = binary.guest;
    let touches = |op: &Op| !((reads(guest, op) | writes(guest, op)) & guest.abi.float_registers).is_empty();
    let prototypes = function.callees().filter_map(|callee| imports::prototype(&binary.import_at(callee)?.name));
    binary.hard_float
        && (function.instructions().flat_map(|instruction| &instruction.ops).any(touches)
            || prototypes.flat_map(|(result, parameters)| [result, parameters]).any(|kinds| kinds.contains(['f', 'd'])))
}
