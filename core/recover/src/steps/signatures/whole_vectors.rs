//! State IR keeps a vector register in two halves. Most functions only hand such a register on, in case a callee wants
//! it, and would join and split it at every call. So one whose halves nothing tells apart is kept in one piece, and
//! needs no variable at all unless a call returns something in it.

use liftlab_ir::{Inst, Module, Value};
use liftlab_machine::arguments::{Kind, registers};
use liftlab_machine::{Register, Registers};

use super::Boundary;
use crate::plan::Recovery;

/// Each register stands here as its lower half.
#[derive(Default)]
pub(super) struct WholeVectors {
    /// Those that have one alloca for both halves.
    pub changing: Registers,
    /// Those that keep the value that they have on entry.
    pub unchanging: Registers,
    /// The parameters that come in such registers.
    pub parameters: Vec<(Register, Value)>,
}

impl WholeVectors {
    pub fn find(recovery: &Recovery, module: &Module, body: &[Inst], boundary: &Boundary) -> WholeVectors {
        let whole = never_apart(recovery, module, body, boundary);
        let mut returned = Registers::NONE;
        for call in boundary.calls.values() {
            returned |= registers(&call.results) - call.untouched;
        }
        WholeVectors { changing: whole & returned, unchanging: whole - returned, parameters: Vec::new() }
    }
}

fn never_apart(recovery: &Recovery, module: &Module, body: &[Inst], boundary: &Boundary) -> Registers {
    let mut vectors = Registers::NONE;
    let mut halves = Registers::NONE;
    for signature in boundary.signatures() {
        halves |= signature.beside;
        for slot in signature.parameters.iter().chain(&signature.results) {
            let own: Registers = slot.registers().collect();
            let splits = |some: Registers| own.intersects(some) && !(own - some).is_empty();
            if slot.kind == Kind::Vector && !splits(signature.idle) && !splits(signature.untouched) {
                vectors |= slot.register().into();
            } else {
                halves |= own;
            }
        }
    }
    if vectors.is_empty() {
        return vectors;
    }
    for &inst in body {
        // In state IR, a register's global is the last operand of each access.
        if let Some(Value::Global(variable)) = module.operands(inst).last() {
            halves |= recovery.lifted.registers.get(variable).copied().into();
        }
    }
    vectors - halves - recovery.binary.guest.abi.lower_halves(halves)
}
