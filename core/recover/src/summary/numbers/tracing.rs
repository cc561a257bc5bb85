//! Follows constants, parameters and words of data through one function: a forward dataflow problem.

use std::collections::BTreeMap;

use liftlab_analysis::dataflow::{Flow, Problem, Solver};
use liftlab_lift::flow::values::{self, CallEffect, Values};
use liftlab_lift::flow::{Function, Instruction};
use liftlab_load::Binary;
use liftlab_machine::micro::{Op, Temp, TempKind, truncate};

use super::super::{Summaries, Summary};
use super::findings::{Findings, Holding, Origin, Place, Uses};
use super::operations::Roles;

/// A place that is not listed holds an unknown word.
#[derive(Clone, Default)]
pub(super) struct Holdings(BTreeMap<Place, Holding>);

impl Holdings {
    pub fn at(&self, place: Place) -> Holding {
        self.0.get(&place).cloned().unwrap_or_else(Holding::unknown)
    }

    pub fn put(&mut self, place: Place, holding: Holding) {
        if holding == Holding::unknown() {
            self.0.remove(&place);
        } else {
            self.0.insert(place, holding);
        }
    }

    pub fn get(&self, temp: Temp) -> Holding {
        match temp.kind {
            TempKind::Global(register) => self.at(Place::Register(register)),
            TempKind::Local(number) => self.at(Place::Temporary(number)),
            // Zero and -1 are also what a pointer is when it points nowhere.
            _ => match temp.as_constant() {
                Some(value) if value == 0 || value == truncate(u64::MAX, temp.bits) => Holding::default(),
                Some(_) => Holding::number(),
                None => Holding::unknown(),
            },
        }
    }

    pub fn set(&mut self, temp: Temp, holding: Holding) {
        match temp.kind {
            TempKind::Global(register) if temp.bits > 1 => self.put(Place::Register(register), holding),
            TempKind::Local(number) => self.put(Place::Temporary(number), holding),
            _ => {}
        }
    }
}

pub(super) struct Tracer<'a> {
    pub all: &'a Summaries<'a>,
    pub function: &'a Function,
    pub summary: &'a Summary,
    /// What the callees show.
    pub earlier: &'a BTreeMap<u64, Findings>,
    pub found: Findings,
    /// The first result, over all returns.
    pub result: Holding,
    /// Some section ends just where a library's variable begins.
    pub has_shared_ends: bool,
    /// The first instruction of the block that is being run.
    pub block_start: u64,
    values: Vec<Values>,
}

pub(super) fn trace(all: &Summaries, address: u64, earlier: &BTreeMap<u64, Findings>) -> Findings {
    let function = &*all.code[&address];
    let mut tracer = Tracer {
        all,
        function,
        summary: &all.found[&address],
        earlier,
        found: Findings::default(),
        result: Holding::default(),
        has_shared_ends: all.binary.has_shared_ends(),
        block_start: address,
        values: values::analyse(all.binary, function, &|at| call_effect(all, function, at)),
    };
    let mut solver = Solver::new(function.blocks.len());
    solver.send(0, &tracer.on_entry());
    let at_starts = solver.solve(&mut tracer);

    // What a use shows depends on all paths to it, so only a last round over the final facts counts.
    tracer.found = Findings::default();
    tracer.result = Holding::default();
    tracer.on_entry();
    for (block, holdings) in at_starts.into_iter().enumerate() {
        tracer.run_block(block, holdings.expect("discovery keeps only blocks that it reaches"));
    }
    let Tracer { mut found, result, .. } = tracer;
    found.note(&result, result.out_of_sight() | Uses::RETURNED);
    found.hand_out(&result);
    found.conclude();
    found
}

fn call_effect(all: &Summaries, function: &Function, at: u64) -> CallEffect {
    let callee = function.callee_at(at);
    CallEffect { clobbered: all.clobbers(callee), popped: all.popped_by(callee) }
}

/// The instruction as it would be with a relocation at each zero that may be the room for one, if it has any.
pub(super) fn with_zeros_marked(binary: &Binary, instruction: &Instruction) -> Option<Instruction> {
    if !binary.may_hide_relocations {
        return None;
    }
    let mut ops = Vec::new();
    // A call may have become the instructions of a fragment.
    for run in instruction.ops.chunk_by(|_, next| !matches!(next, Op::Start { .. })) {
        let mut marked = None;
        if let Op::Start { address } = run[0]
            && let fields @ 1.. = (binary.guest.objects.pasted.may_await_linker)(binary.code_from(address))
        {
            marked = (binary.guest.isa.decode)(binary.code_from(address), address, fields).ops;
        }
        ops.extend_from_slice(marked.as_deref().unwrap_or(run));
    }
    if ops == instruction.ops { None } else { Some(Instruction { ops, ..instruction.clone() }) }
}

impl Tracer<'_> {
    fn run_block(&mut self, block: usize, mut holdings: Holdings) -> Holdings {
        let (all, function) = (self.all, self.function);
        let mut values = self.values[block].clone();
        self.block_start = function.blocks[block].address();
        for instruction in &function.blocks[block].instructions {
            let marked = with_zeros_marked(all.binary, instruction);
            let instruction = marked.as_ref().unwrap_or(instruction);
            let roles = Roles::of(instruction);
            let mut position = 0;
            values.run(all.binary, instruction, &|at| call_effect(all, function, at), |op, values| {
                self.run(instruction, op, roles.at(position), values, &mut holdings);
                position += 1;
            });
            while holdings.0.last_key_value().is_some_and(|(place, _)| matches!(place, Place::Temporary(_))) {
                holdings.0.pop_last();
            }
        }
        holdings
    }

    /// A value that begins here.
    pub fn begin(&mut self, origin: Origin, uses: Uses) -> Holding {
        *self.found.uses.entry(origin).or_default() |= uses;
        Holding::of(origin)
    }
}

impl Problem for Tracer<'_> {
    type Fact = Holdings;
    const FLOW: Flow = Flow::Forward;

    fn join(known: &mut Holdings, arriving: &Holdings) -> bool {
        let unknown = Holding::unknown();
        let mut has_changed = false;
        for (place, holding) in &mut known.0 {
            has_changed |= holding.join(arriving.0.get(place).unwrap_or(&unknown));
        }
        for (&place, holding) in &arriving.0 {
            if !known.0.contains_key(&place) {
                let mut joined = Holding::unknown();
                has_changed |= joined.join(holding);
                known.put(place, joined);
            }
        }
        has_changed
    }

    fn transfer(&mut self, block: usize, holdings: Holdings, solver: &mut Solver<Self>) {
        let at_end = self.run_block(block, holdings);
        for next in self.function.blocks[block].successor_indices() {
            solver.send(next, &at_end);
        }
    }
}
