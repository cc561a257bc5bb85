//! Outlined code without a name that has a call in its middle, and so is not made a part of its callers.
//!
//! It runs straight to its exit, and saves its return address and nothing else. That passes for a function as long as it
//! shares nothing with its caller that a function could not.

use liftlab_lift::flow::Function;
use liftlab_machine::Registers;
use liftlab_machine::micro::Op;

use super::refusal::Reason;
use super::{Summaries, Summary, effects};

impl Summaries<'_> {
    pub(super) fn may_be_outlined(&self, function: &Function) -> bool {
        self.abi().quirks.calls_outlined_code
            && self.binary.symbols_at(function.symbol.address).is_empty()
            && function.blocks.len() == 1
    }

    pub(super) fn refuse_outlined_code(&mut self) {
        for (&address, function) in &self.code {
            let Some(summary) = self.found.get(&address) else { continue };
            if self.may_be_outlined(function) && self.shares_too_much(address, summary) {
                self.refused.insert(address, Reason::Outlined.at(address));
            }
        }
    }

    fn shares_too_much(&self, address: u64, summary: &Summary) -> bool {
        let abi = self.abi();
        let frame = &summary.frame;
        let saved: Registers = frame.saves.iter().map(|&(_, register)| register).collect();
        if saved.is_empty() || saved != abi.link_register.into() || frame.size > abi.stack_alignment {
            return false;
        }
        let mut left = Registers::NONE;
        for instruction in self.code[&address].blocks[0].instructions.iter().rev().skip(1) {
            if instruction.ops.iter().any(|op| matches!(op, Op::Call { .. } | Op::Jump { .. })) {
                break;
            }
            instruction.ops.iter().for_each(|op| left |= effects::writes(self.binary.guest, op));
        }
        let usual = abi.with_upper_halves(abi.results()) | abi.reserved();
        let leaves_more = !(left - usual - (abi.flags - summary.surely_demanded)).is_empty();
        let takes_preserved = summary.reads.intersects(abi.preserved - abi.reserved());
        leaves_more || takes_preserved || frame.incoming > 0 || frame.variadic.is_some()
    }
}
