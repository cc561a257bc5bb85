//! Which registers matter where: backward dataflow over micro-ops.

use super::{Summaries, Summary, effects};
use crate::flow::{Function, Instruction};
use crate::guest::Registers;
use crate::micro::{Op, Temp, TempKind};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Live {
    /// Their values can reach an effect or a result.
    needed: Registers,
    /// An instruction reads them, for whatever purpose.
    read: Registers,
    /// Nothing writes them on some way to a return.
    returned: Registers,
}

pub(super) struct Liveness {
    pub on_entry: Registers,
    pub read_on_entry: Registers,
    /// By the address of a call: what is needed after it, and what is read.
    pub after_calls: BTreeMap<u64, (Registers, Registers)>,
    unread_until_return: Registers,
}

struct Solver<'a> {
    all: &'a Summaries<'a>,
    summary: &'a Summary,
    results: Registers,
    found: Liveness,
}

pub(super) fn solve(all: &Summaries, function: &Function, summary: &Summary) -> Liveness {
    let none = Registers::NONE;
    let found =
        Liveness { on_entry: none, read_on_entry: none, after_calls: BTreeMap::new(), unread_until_return: none };
    let mut solver = Solver { all, summary, results: all.results(function.symbol.address, summary), found };
    let mut at_start = vec![Live::default(); function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        solver.found.unread_until_return = none;
        for (index, block) in function.blocks.iter().enumerate().rev() {
            let mut live = Live::default();
            for next in block.successors.iter().filter_map(|&address| function.block_index(address)) {
                live.needed |= at_start[next].needed;
                live.read |= at_start[next].read;
                live.returned |= at_start[next].returned;
            }
            let after = live;
            for instruction in block.instructions.iter().rev() {
                solver.step(instruction, &mut live, after);
            }
            changed |= std::mem::replace(&mut at_start[index], live) != live;
        }
    }
    Liveness { on_entry: at_start[0].needed, read_on_entry: at_start[0].read, ..solver.found }
}

/// The registers that some instruction writes in vain, unless the function returns them.
pub(super) fn dead_but_for_return(all: &Summaries, function: &Function, summary: &Summary) -> Registers {
    solve(all, function, summary).unread_until_return
}

impl Solver<'_> {
    /// `after` is what is live after the instruction's block.
    fn step(&mut self, instruction: &Instruction, live: &mut Live, after: Live) {
        let guest = self.all.binary.guest;
        let mut needed_locals: Vec<Temp> = Vec::new();
        for op in instruction.ops.iter().rev() {
            match op {
                Op::Return { .. } => {
                    *live = self.at_return();
                    continue;
                }
                Op::Call { .. } | Op::Jump { .. } => self.call(instruction.address, live),
                Op::JumpIf { .. } => (live.needed, live.read) = (live.needed | after.needed, live.read | after.read),
                _ => {}
            }
            let is_save = matches!(*op, Op::Store { from, .. }
                if from.as_register().is_some_and(|saved| self.summary.frame.saves.contains(&(instruction.address, saved))));
            let (reads, writes) = (effects::reads(guest, op), effects::writes(guest, op));
            let feeds = |to: Temp| matches!(to.kind, TempKind::Block(_)) || needed_locals.contains(&to);
            let is_needed = match op {
                Op::StoreState { .. } => false,
                _ => (op.has_effect() && !is_save) || op.result().is_some_and(feeds),
            } || !((writes - guest.abi.unmodelled) & live.needed).is_empty();

            let unread = (writes & live.returned) - live.read;
            if !unread.is_empty() && !effects::pops(guest, instruction) {
                self.found.unread_until_return |= unread;
            }
            live.returned = live.returned - writes;
            live.read = (live.read - writes) | reads;
            // Instructions change this state behind the micro-ops' back, so a write does not settle it.
            live.needed = live.needed - (writes - guest.abi.unmodelled);
            if is_needed {
                live.needed |= reads;
                needed_locals.extend(op.operands());
            }
        }
    }

    fn at_return(&self) -> Live {
        Live { needed: self.results, read: Registers::NONE, returned: Registers::ALL }
    }

    fn call(&mut self, address: u64, live: &mut Live) {
        let Some(site) = self.summary.sites.get(&address) else { return };
        if site.is_tail {
            *live = self.at_return();
        }
        self.found.after_calls.insert(address, (live.needed, live.read));
        let (_, evidence) = self.all.returned_by(site);
        self.found.unread_until_return |=
            (evidence.pointless & live.returned & self.second_integer_result()) - live.read;

        let clobbered = self.all.clobbers(site.callee.or(site.spilled_callee));
        let (passed, surely_passed) = self.all.passed(self.summary, site);
        live.needed = (live.needed - (clobbered - self.all.binary.guest.abi.unmodelled)) | passed;
        live.read = (live.read - clobbered) | surely_passed;
        live.returned = live.returned - clobbered - self.all.binary.guest.abi.arguments();
    }

    fn second_integer_result(&self) -> Registers {
        self.all.binary.guest.abi.integer_results.iter().skip(1).copied().collect()
    }
}
