//! What a machine that is [watched](crate::Machine::watch) has to tell.

use liftlab_ir::{Inst, Op, Value};

use crate::Extent;

/// How many instructions of each kind have begun.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub branches: u64,
    pub loads: u64,
    pub stores: u64,
    pub calls: u64,
}

impl Tally {
    /// `None` if such an instruction is not counted.
    pub(crate) fn of(&mut self, op: Op) -> Option<&mut u64> {
        match op {
            Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr => Some(&mut self.branches),
            Op::Load(_) => Some(&mut self.loads),
            Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => Some(&mut self.stores),
            _ if op.call_site().is_some() => Some(&mut self.calls),
            _ => None,
        }
    }
}

/// An access of some bytes, all of which are in one allocation.
pub struct Touch<'a> {
    pub inst: Inst,
    pub address: u64,
    pub bytes: u64,
    pub is_write: bool,
    pub allocation: Extent,
    /// The lowest word of what an argument or an instruction of the same function was last given.
    pub bits_of: &'a dyn Fn(Value) -> Option<u64>,
}
