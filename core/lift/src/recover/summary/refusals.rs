//! Which callers of a function that stays at state IR have to stay there too.
//!
//! Most functions are refused for something that their callers cannot see, such as an unsupported instruction or an
//! array of variable length. The machine code of such a function is called as an import is, by the ABI.

use super::{Refusal, Site, Summaries, effects, stack};
use crate::flow::{Function, Instruction, Target, Worklist};
use crate::guest::{Guest, Registers};
use crate::micro::Op;
use crate::{Lifted, imports};
use std::collections::{BTreeMap, BTreeSet};

impl Summaries<'_> {
    pub(super) fn refuse_callers_of_state_ir(&mut self, lifted: &Lifted) {
        let mut callers: BTreeMap<u64, Vec<(u64, u64)>> = BTreeMap::new();
        for (&caller, function) in &lifted.functions {
            for (at, callee) in function.targets.keys().filter_map(|&at| Some((at, function.callee_at(at)?))) {
                callers.entry(callee).or_default().push((caller, at));
            }
        }
        let mut pending: Vec<u64> = lifted.functions.keys().copied().filter(|f| self.refused.contains_key(f)).collect();
        let is_callable = |callee: &u64| callers.contains_key(callee) && self.looks_like_import(&self.code[callee]);
        let callable: BTreeSet<u64> = pending.iter().copied().filter(is_callable).collect();
        while let Some(callee) = pending.pop() {
            for (caller, address) in callers.remove(&callee).unwrap_or_default() {
                let Some(summary) = self.found.get(&caller) else { continue };
                if !callable.contains(&callee) || !self.expects_only_results(&summary.sites[&address]) {
                    let name = lifted.functions[&callee].symbol.name.escape_debug();
                    let reason = format!("it calls @{name}, which could not be recovered");
                    self.refuse(caller, Refusal { address, reason });
                    pending.push(caller);
                }
            }
        }
    }

    /// Whether a function keeps to the ABI as far as can be seen, and leaves its callers nothing else to count on.
    fn looks_like_import(&self, function: &Function) -> bool {
        let abi = &self.binary.guest.abi;
        let usual = self.usual_inputs() | abi.unmodelled | abi.quirks.float_count.into_iter().collect();
        !imports::returns_twice(&function.symbol.name)
            && self.clobbers_everything(function)
            && (inputs(self.binary.guest, function) - (usual - abi.link_register.into_iter().collect())).is_empty()
            && stack::keeps_to_abi(self, function)
    }

    /// gcc keeps values in the registers that it knows a callee to spare.
    fn clobbers_everything(&self, function: &Function) -> bool {
        let abi = &self.binary.guest.abi;
        function.targets.values().any(|target| match *target {
            Target::Pointer => true,
            Target::Function(callee) if !self.binary.has_body(callee) => true,
            Target::Function(callee) => self.get(callee).is_some_and(|it| (abi.arguments() - it.writes).is_empty()),
            _ => false,
        })
    }

    /// clang returns values from local functions in more registers than the ABI has for that.
    fn expects_only_results(&self, site: &Site) -> bool {
        let abi = &self.binary.guest.abi;
        let usual = abi.results() | abi.upper_halves | abi.reserved() | abi.unmodelled;
        ((site.live_after & site.read_after & abi.clobbered()) - usual).is_empty()
    }
}

/// The registers that an instruction may read before anything has written them, other than to save them or to return.
fn inputs(guest: &Guest, function: &Function) -> Registers {
    let mut untouched = vec![None; function.blocks.len()];
    untouched[0] = Some(Registers::ALL);
    let (mut found, mut pending) = (Registers::NONE, Worklist::with_entry(function));
    while let Some(index) = pending.pop() {
        let (block, mut left) = (&function.blocks[index], untouched[index].expect("a pending block has been reached"));
        for instruction in &block.instructions {
            let excused = if saves_or_returns(guest, instruction) { guest.abi.saved() } else { Registers::NONE };
            for op in &instruction.ops {
                found |= (effects::reads(guest, op) & left) - excused;
                left = left
                    - if matches!(op, Op::Call { .. }) { guest.abi.clobbered() } else { effects::writes(guest, op) };
            }
        }
        for next in block.successor_indices() {
            let joined = Some(untouched[next].unwrap_or_default() | left);
            if std::mem::replace(&mut untouched[next], joined) != joined {
                pending.insert(next);
            }
        }
    }
    found
}

fn saves_or_returns(guest: &Guest, instruction: &Instruction) -> bool {
    let has = |test: &dyn Fn(&Op) -> bool| instruction.ops.iter().any(test);
    has(&|op| matches!(op, Op::Return { .. }))
        || (has(&|op| matches!(op, Op::Store { .. }))
            && has(&|op| op.register_operands().contains(guest.abi.stack_pointer)))
}
