//! A loop waits on a load if only a change of that memory can change what it does, and it makes no such change itself.
//!
//! ```text
//! loop: %flag = load i32, ptr %p
//!       %clear = icmp eq i32 %flag, 0
//!       br i1 %clear, label %loop, label %exit
//! ```
//!
//! A branch is *steady* if it is decided by such loads and by values from outside the loop. The loop waits on those of
//! a steady branch that leaves it, and on those of a trip that has only steady branches and no effect.

use liftlab_analysis::{AliasAnalysis, Aliasing, Location, Loop, LoopForest};
use liftlab_ir::{Block, Inst, Module, Op, OrderedSet, Set, Value};

/// Far more instructions than any test of a flag takes.
const LARGEST_CONDITION: usize = 64;
const USUAL_CONDITION: usize = 28;

#[derive(Default)]
pub(super) struct Waits {
    pub loads: Vec<Inst>,
    /// Some loop does nothing that could change what it waits on, so only another thread or the like can.
    pub spins: bool,
}

pub(super) fn find(module: &Module, loops: &LoopForest) -> Waits {
    let mut waits = Waits::default();
    for id in loops.ids() {
        let the_loop = &loops[id];
        let mut found = Vec::new();
        for &block in &the_loop.blocks {
            if leaves(module, the_loop, block) {
                found.extend(steady_loads(module, the_loop, block).unwrap_or_default());
            }
        }
        let idle = loads_of_idle_trips(module, the_loop);
        waits.spins |= !idle.is_empty() || (!found.is_empty() && !the_loop.insts(module).any(|it| writes(module, it)));
        waits.loads.extend(found.into_iter().chain(idle).filter(|&load| module.is_simple_access(load)));
    }
    waits
}

fn writes(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::Store(_) | Op::Call(_)) && module.has_side_effects(inst)
}

/// The check before a division leaves too, but only for a trap.
fn leaves(module: &Module, the_loop: &Loop, block: Block) -> bool {
    let traps = |next: Block| {
        let first = module.first_non_phi(next).and_then(|inst| module.as_call(inst));
        first.is_some_and(|call| call.is_intrinsic("trap"))
    };
    module.successors(block).any(|next| !the_loop.contains(next) && !traps(next))
}

/// Nothing, unless the header leads back to itself through blocks without effects and with steady branches.
fn loads_of_idle_trips(module: &Module, the_loop: &Loop) -> Vec<Inst> {
    let mut loads = Vec::new();
    let mut comes_back = false;
    let mut seen = Set::default();
    let mut pending = vec![the_loop.header];
    while let Some(block) = pending.pop() {
        if !the_loop.contains(block) || !seen.insert(block) || module.insts(block).any(|it| writes(module, it)) {
            continue;
        }
        let Some(deciding) = deciding_loads(module, the_loop, block) else { continue };
        loads.extend(deciding);
        comes_back |= module.successors(block).any(|next| next == the_loop.header);
        pending.extend(module.successors(block));
    }
    if comes_back { loads } else { Vec::new() }
}

fn steady_loads(module: &Module, the_loop: &Loop, block: Block) -> Option<Vec<Inst>> {
    let loads = deciding_loads(module, the_loop, block)?;
    let aliases = AliasAnalysis::default();
    for &load in &loads {
        let location = Location::of(module, load)?;
        if the_loop.insts(module).any(|inst| changes(module, &aliases, inst, location)) {
            return None;
        }
    }
    Some(loads)
}

/// Whether an instruction is seen to change a location: it stores there, or gives a callee the address of its object.
fn changes(module: &Module, aliases: &AliasAnalysis, inst: Inst, location: Location) -> bool {
    if let Some(call) = module.as_call(inst) {
        let object = base_of(module, location.pointer);
        return call.arguments.iter().any(|&argument| base_of(module, argument) == object);
    }
    let Some(written) = Location::of(module, inst) else { return false };
    !matches!(module.op(inst), Op::Load(_)) && aliases.alias(module, written, location) == Aliasing::Must
}

fn base_of(module: &Module, mut address: Value) -> Value {
    while let Some((Op::Cast(_) | Op::Gep(_), _, &[base, ..])) = module.as_operation(address) {
        address = base;
    }
    address
}

/// The loads of the loop that decide where a block goes, if nothing else does that differs from trip to trip.
fn deciding_loads(module: &Module, the_loop: &Loop, block: Block) -> Option<Vec<Inst>> {
    let inputs = |inst: Inst| {
        let operands = module.operands(inst).iter().filter_map(|operand| operand.as_inst());
        operands.filter(|&operand| the_loop.contains(module.block_of(operand)))
    };
    let mut slice = OrderedSet::with_capacity_and_hasher(USUAL_CONDITION, Default::default());
    slice.extend(inputs(module.terminator(block)));
    let mut next = 0;
    while let Some(&inst) = slice.get_index(next) {
        let only_computes = matches!(module.op(inst), Op::Phi | Op::Load(_)) || module.is_speculatable(inst);
        if !only_computes || slice.len() > LARGEST_CONDITION {
            return None;
        }
        slice.extend(inputs(inst));
        next += 1;
    }
    // Peel off what depends on nothing that is left. What stays is a cycle, such as a counter.
    let mut left = slice.clone();
    while let Some(index) = left.iter().rposition(|&inst| inputs(inst).all(|input| !left.contains(&input))) {
        left.swap_remove_index(index);
    }
    if !left.is_empty() {
        return None;
    }
    Some(slice.into_iter().filter(|&inst| matches!(module.op(inst), Op::Load(_))).collect())
}
