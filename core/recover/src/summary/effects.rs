//! What each run of instructions does to the registers. It is worked out once, and the analyses then need no micro-ops.
//!
//! A run ends where its block does, or with an instruction that calls, jumps or returns. One that may leave before its
//! last micro-op is a run by itself.

use std::ops::Range;

use super::pairs;
use super::runs::Composer;
use liftlab_lift::flow::{Function, Instruction, Target};
use liftlab_lift::imports;
use liftlab_load::Binary;
use liftlab_machine::micro::{Op, Temp};
use liftlab_machine::{Guest, Register, Registers};
use smallvec::SmallVec;

/// Without what a call or a return does, which depends on the functions involved.
#[derive(Default)]
pub(super) struct Run {
    pub writes: Registers,
    /// The registers that it reads before it writes them, and those of them that it does not just hand to the system.
    pub inputs: Registers,
    pub own_inputs: Registers,
    /// The inputs that reach memory or decide where control goes, besides those of its `saves`.
    pub needs: Registers,
    /// Compilers pop into any free register just to move the stack pointer, so that says nothing about the register.
    /// These were last written so.
    pub popped: Registers,
    /// Last written otherwise, and not read since.
    pub unread: Registers,
    /// The same, but for the last step of a counter or a cursor, which is unread by nature.
    pub pointless: Registers,
    /// The float registers that it leaves as they were until it has made an integer result.
    pub overtaken: Registers,
    /// Its parts of the lists of [`Effects`].
    pub outputs: Range<u32>,
    pub saves: Range<u32>,
    pub vector_writes: Range<u32>,
    /// If it ends in a call or a tail call, the place of that among the `sites`.
    pub site: Option<u32>,
    pub exits_early: bool,
    pub returns: bool,
}

/// Registers that a run writes, with the inputs that their new values are made from.
pub(super) struct Output {
    pub written: Registers,
    pub sources: Registers,
}

/// A store of a register that the function has to preserve. That may only save it, and is then no use of it.
pub(super) struct Save {
    pub address: u64,
    pub register: Register,
    pub sources: Registers,
}

/// An instruction that writes the upper half of a vector register.
pub(super) struct VectorWrite {
    pub reads: Registers,
    pub writes: Registers,
    /// What the earlier instructions of its run have written.
    pub written_before: Registers,
    pub has_lanes: bool,
    pub clears_upper_half: bool,
    pub loads: u8,
}

/// What the dataflow problems need of one function.
#[derive(Default)]
pub(super) struct Effects {
    pub runs: Vec<Run>,
    /// For each block, which of those are its own.
    blocks: Vec<Range<usize>>,
    pub predecessors: Vec<SmallVec<[usize; 2]>>,
    pub outputs: Vec<Output>,
    pub saves: Vec<Save>,
    pub vector_writes: Vec<VectorWrite>,
    /// The addresses of the calls and tail calls, in order.
    pub sites: Vec<u64>,
    pub has_landings: bool,
    /// All that some instruction reads, and writes.
    pub read: Registers,
    pub written: Registers,
    /// The result registers that look like the [`pairs`] of one value.
    pub paired: Registers,
}

impl Effects {
    pub fn of(guest: &Guest, function: &Function) -> Effects {
        let count = function.blocks.len();
        let mut effects = Effects {
            runs: Vec::with_capacity(count + function.targets.len()),
            blocks: Vec::with_capacity(count),
            predecessors: vec![SmallVec::new(); count],
            outputs: Vec::with_capacity(3 * count),
            ..Effects::default()
        };
        let mut composer = Composer::new(guest);
        for (index, block) in function.blocks.iter().enumerate() {
            let first = effects.runs.len();
            composer.add_block(&mut effects, function, block);
            effects.blocks.push(first..effects.runs.len());
            effects.has_landings |= block.landing.is_some();
            for successor in block.successor_indices() {
                effects.predecessors[successor].push(index);
            }
        }
        effects.sort_sites();
        effects.paired = pairs::find(guest, function, &effects);
        effects
    }

    /// The entry's block comes first, wherever it lies.
    fn sort_sites(&mut self) {
        let found = self.sites.clone();
        self.sites.sort_unstable();
        self.sites.dedup();
        for site in self.runs.iter_mut().filter_map(|run| run.site.as_mut()) {
            *site = self.sites.partition_point(|&address| address < found[*site as usize]) as u32;
        }
    }

    #[inline]
    pub fn runs_of(&self, block: usize) -> &[Run] {
        &self.runs[self.blocks[block].clone()]
    }
}

#[inline]
pub(super) fn part<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

/// Whether an instruction that jumps goes to another function.
pub(super) fn leaves(function: &Function, jump: &Instruction) -> bool {
    matches!(function.targets.get(&jump.address), Some(Target::Function(_) | Target::Pointer))
}

#[inline(always)]
pub(super) fn reads(guest: &Guest, op: &Op) -> Registers {
    match op {
        Op::LoadState { .. } | Op::StoreState { .. } | Op::SystemCall => reads_of_state(guest, op),
        _ => op.register_operands(),
    }
}

fn reads_of_state(guest: &Guest, op: &Op) -> Registers {
    match *op {
        Op::LoadState { to, offset } => guest.isa.state.overlapping(offset, to.bits).map(|(field, _)| field).collect(),
        Op::StoreState { from, offset } => {
            let partly = guest.isa.state.overlapping(offset, from.bits).filter(|(_, is_covered)| !is_covered);
            op.register_operands() | partly.map(|(field, _)| field).collect()
        }
        _ => Registers::of(guest.system.calls.inputs),
    }
}

#[inline(always)]
pub(super) fn writes(guest: &Guest, op: &Op) -> Registers {
    match op {
        Op::StoreState { .. } | Op::SystemCall => writes_of_state(guest, op),
        _ => op.result().and_then(Temp::as_register).into(),
    }
}

fn writes_of_state(guest: &Guest, op: &Op) -> Registers {
    match *op {
        Op::StoreState { from, offset } => {
            guest.isa.state.overlapping(offset, from.bits).map(|(field, _)| field).collect()
        }
        _ => guest.system.calls.results().collect(),
    }
}

/// Whether a function touches a float register, or calls an import that does.
pub(super) fn uses_floats(binary: &Binary, function: &Function, effects: Option<&Effects>) -> bool {
    if !binary.hard_float {
        return false;
    }
    let guest = binary.guest;
    let floats = guest.abi.float_registers;
    let mut ops = function.instructions().flat_map(|instruction| &instruction.ops);
    let touches_one = match effects {
        Some(effects) => floats.intersects(effects.read | effects.written),
        None => function.is_partial || ops.any(|op| floats.intersects(reads(guest, op) | writes(guest, op))),
    };
    let mut prototypes =
        function.callees().filter_map(|callee| imports::prototype(binary, &binary.import_at(callee)?.name));
    touches_one || prototypes.any(|(result, parameters)| result.contains(['f', 'd']) || parameters.contains(['f', 'd']))
}
