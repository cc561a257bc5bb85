//! What is written, and seemingly for what: a forward dataflow problem over [`Run`]s.
//!
//! Its solution at the returns is [`Evidence`] of the function's results. At a call it says which registers may be
//! meant for the callee, which is all that there is to go by if that is unknown.

use std::collections::BTreeMap;

use super::effects::{Effects, Run, VectorWrite, part};
use super::{CallSite, Evidence, Summaries, Summary, reads, signature};
use liftlab_analysis::dataflow::{Flow, Problem, Solver};
use liftlab_lift::flow::Function;
use liftlab_machine::arguments::registers;
use liftlab_machine::{Abi, Registers};

/// Where paths join, what holds on every path only shrinks, and what holds on some only grows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Facts {
    /// On every path: not left undefined by a call.
    defined: Registers,
    /// On some path: the same.
    possible: Registers,
    /// On some path: written by the function itself, and not changed by a call since.
    own: Registers,
    /// On every path: written, and not read since.
    unread: Registers,
    /// On some path: written, and not left undefined since.
    written: Registers,
    /// On every path: as the last call left it.
    leftover: Registers,
    /// On some path: left over from a call in a loop's last trip.
    carried: Registers,
    /// On every path: written, and not left undefined since.
    always: Registers,
    /// On some path: an upper half that was computed or loaded as a part of a vector.
    packed: Registers,
    /// On some path: as an unknown callee left it.
    forwarded: Registers,
}

impl Facts {
    fn join(self, other: Facts) -> Facts {
        Facts {
            defined: self.defined & other.defined,
            possible: self.possible | other.possible,
            own: self.own | other.own,
            unread: self.unread & other.unread,
            written: self.written | other.written,
            leftover: self.leftover & other.leftover,
            carried: self.carried | other.carried,
            always: self.always & other.always,
            packed: self.packed | other.packed,
            forwarded: self.forwarded | other.forwarded,
        }
    }

    /// A second result does not go round a loop to be an argument unless the first goes with it.
    fn drop_lone_seconds(&mut self, abi: &Abi) {
        for pair in [abi.integer_results, abi.float_results] {
            if let &[first, second, ..] = pair
                && self.carried.contains(second)
                && !self.carried.contains(first)
            {
                self.defined.remove(second);
            }
        }
    }
}

struct Writes<'a> {
    all: &'a Summaries<'a>,
    function: &'a Function,
    effects: &'a Effects,
    /// In the order of their addresses.
    calls: Vec<Call<'a>>,
    /// By block, for those that return or end in a tail call.
    at_exits: BTreeMap<usize, Facts>,
}

/// What a call does, by what is known of its callee so far.
struct Call<'a> {
    site: &'a mut CallSite,
    is_unknown: bool,
    clobbered: Registers,
    /// The registers in which it may return something, and the evidence that it does.
    possible: Registers,
    evidence: Evidence,
}

/// Also notes at each call which registers it is offered.
pub(super) fn solve(all: &Summaries, function: &Function, summary: &mut Summary) -> Evidence {
    let defined = on_entry(all.abi(), summary) | all.abi().result_address.into();
    let mut solver = Solver::new(function.blocks.len());
    let possible = all.possible_on_entry(function.symbol.address, summary);
    solver.send(0, &Facts { defined, possible, ..Facts::default() });
    let effects = &all.effects[&function.symbol.address];
    let mut calls = Vec::with_capacity(summary.sites.len());
    for site in summary.sites.values_mut() {
        let (possible, evidence) = all.returned_by(site);
        let clobbered = all.clobbers(site.callee.or(site.spilled_callee));
        calls.push(Call { is_unknown: all.is_unknown(site), site, clobbered, possible, evidence });
    }
    let mut writes = Writes { all, function, effects, calls, at_exits: BTreeMap::new() };
    solver.solve(&mut writes);

    let Some(end) = writes.at_exits.into_values().reduce(Facts::join) else { return Evidence::default() };
    let liveness = reads::solve(all, function, summary);
    if all.is_exact() {
        // What a function reads only grows, so this evidence against a result's address must come before that is asked.
        for (site, after) in summary.sites.values_mut().zip(&liveness.after_calls) {
            site.read_after = after.read;
        }
    }
    let in_vain = liveness.written_in_vain;
    let Facts { written, always, packed, forwarded, possible, .. } = end;
    let pointless = end.unread | in_vain | effects.paired;
    Evidence { written, pointless, in_vain, always, packed, forwarded, possible }
}

impl Problem for Writes<'_> {
    type Fact = Facts;
    const FLOW: Flow = Flow::Forward;

    fn join(known: &mut Facts, arriving: &Facts) -> bool {
        let before = *known;
        *known = before.join(*arriving);
        *known != before
    }

    fn transfer(&mut self, index: usize, mut facts: Facts, solver: &mut Solver<Self>) {
        let block = &self.function.blocks[index];
        let abi = self.all.abi();
        let runs = self.effects.runs_of(index);
        for (position, run) in runs.iter().enumerate() {
            let before = facts;
            step(abi, self.effects, run, &mut facts);
            if run.returns {
                self.at_exits.insert(index, facts);
            }
            let Some(site) = run.site else { continue };
            let call = &mut self.calls[site as usize];
            call.pass(abi, &mut facts);
            if call.site.is_tail {
                self.at_exits.insert(index, facts);
                facts = before; // What follows a tail call is reached by skipping it.
            }
            // An unknown callee may never return, and then says nothing about the block that happens to follow it.
            if call.is_unknown && position + 1 == runs.len() {
                facts.defined |= call.site.offered;
            }
        }
        for next in block.successor_indices() {
            let goes_back = next <= index;
            let carried = if goes_back { facts.leftover } else { facts.carried };
            let given = block.set_by_unwinder(self.function.blocks[next].address(), abi);
            solver.send(
                next,
                &Facts { carried, defined: facts.defined | given, possible: facts.possible | given, ..facts },
            );
        }
    }
}

/// Unoptimized code takes every argument that it passes on out of its frame again, except a pointer to a struct.
fn on_entry(abi: &Abi, summary: &Summary) -> Registers {
    if summary.frame.is_unoptimized {
        let last_homed = abi.integer_arguments.iter().rposition(|&register| summary.frame.homed.contains(register));
        Registers::of(&abi.integer_arguments[..=last_homed.unwrap_or(0)])
    } else if summary.sites.values().any(|site| site.may_pass_floats) {
        abi.arguments()
    } else {
        Registers::of(abi.integer_arguments)
    }
}

fn step(abi: &Abi, effects: &Effects, run: &Run, facts: &mut Facts) {
    for vector in part(&effects.vector_writes, &run.vector_writes) {
        // C has no logic on two floats, so that on two arguments as they came is on vectors.
        let mixes_arguments = !vector.reads.intersects(facts.written | vector.written_before)
            && (vector.reads & abi.upper_halves).count() > 1;
        if makes_vector(abi, vector, facts.packed) || mixes_arguments {
            facts.packed |= vector.writes & abi.upper_halves;
        } else {
            facts.packed = facts.packed - vector.writes;
        }
    }
    let writes = run.writes;
    // A callee's float result was ignored, not passed back, if an integer one is made after it.
    facts.unread = ((facts.unread - run.inputs - writes) | run.pointless) - (facts.leftover & run.overtaken);
    facts.defined |= writes;
    facts.possible |= writes;
    facts.own |= writes;
    facts.written |= writes;
    facts.always = (facts.always | writes) - run.popped;
    facts.leftover = facts.leftover - writes;
    facts.carried = facts.carried - writes;
    facts.forwarded = facts.forwarded - writes;
}

impl Call<'_> {
    /// Notes what it is offered, and leaves the facts as they are after it.
    fn pass(&mut self, abi: &Abi, facts: &mut Facts) {
        facts.drop_lone_seconds(abi);
        self.site.offered = facts.defined;
        self.site.possible = facts.possible;
        self.site.own = facts.own;
        self.site.written = facts.written;
        self.site.unread = facts.unread;
        self.site.packed = facts.packed;

        let Call { clobbered, possible, evidence, .. } = *self;
        *facts = Facts {
            defined: (facts.defined - clobbered) | possible,
            possible: (facts.possible - clobbered) | possible,
            own: facts.own - clobbered,
            unread: (facts.unread - clobbered - abi.arguments()) | evidence.pointless,
            written: (facts.written - clobbered) | evidence.written,
            leftover: possible,
            carried: Registers::NONE,
            always: (facts.always - clobbered) | evidence.always,
            packed: (facts.packed - clobbered) | evidence.packed,
            forwarded: (facts.forwarded - clobbered) | evidence.forwarded,
        };
    }
}

/// Scalar code also clears upper halves, copies them, and masks them with what it loads.
fn makes_vector(abi: &Abi, vector: &VectorWrite, packed: Registers) -> bool {
    let fills_upper_half = !abi.lower_halves(vector.writes).intersects(vector.writes);
    let copies_whole = vector.loads == 0 && (vector.reads & abi.upper_halves).count() == 1;
    let is_vector_work = vector.has_lanes
        || fills_upper_half
        || (copies_whole && abi.quirks.copies_scalars_alone)
        || vector.reads.intersects(packed)
        || (vector.loads > 1 && !vector.reads.intersects(abi.upper_halves));
    is_vector_work && !vector.clears_upper_half
}

impl Summaries<'_> {
    /// The registers in which a callee may return something, and the evidence that it does.
    pub(super) fn returned_by(&self, site: &CallSite) -> (Registers, Evidence) {
        let abi = self.abi();
        if let Some(summary) = self.callee(site.callee) {
            let doubtful = summary.writes & Registers::of(abi.integer_results) & summary.evidence.written;
            let likely = summary.evidence.results(abi, Registers::NONE);
            if self.is_exact() {
                let address = site.callee.expect("a summarized callee is known");
                let possible = match self.declared_results(address, summary) {
                    Some(declared) => registers(declared),
                    None => self.possible_results(summary.evidence.possible),
                };
                return (possible & summary.writes, summary.evidence.passed_up(likely & possible));
            }
            return (likely | doubtful, summary.evidence.passed_up(likely));
        }
        if let Some((result, _)) = self.prototype(site.callee) {
            let results: Registers =
                signature::result_of(abi, result).iter().filter_map(|slot| slot.register()).collect();
            return (results, Evidence::of_writes(results));
        }
        if let Some((_, results)) = self.declared_callee(site) {
            return (registers(results), Evidence::of_writes(registers(results)));
        }
        let possible = if site.may_pass_floats { abi.results() } else { Registers::of(abi.integer_results) };
        let of_vectors = abi.with_upper_halves(possible) | Registers::of(abi.all_integer_results());
        (if self.is_exact() { of_vectors } else { possible }, Evidence::of_unknown(possible))
    }
}
