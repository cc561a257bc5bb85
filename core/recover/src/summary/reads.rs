//! What is read: which registers matter where. This is liveness, a backward dataflow problem over [`Run`]s.

use std::cell::RefCell;

use liftlab_analysis::dataflow::{Flow, Problem, Solver};
use liftlab_ir::Map;
use liftlab_lift::flow::Function;
use liftlab_machine::{Abi, Registers};

use super::effects::{Effects, Run, Save, part};
use super::{CallSite, Summaries, Summary};

/// Each set only grows where paths join.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Live {
    /// Their values can reach an effect or a result.
    pub needed: Registers,
    /// An instruction reads them, for whatever purpose.
    pub read: Registers,
    /// Those of them that the function itself reads, and not just a callee or the system.
    pub read_here: Registers,
    /// Nothing writes them on some way to a return.
    returned: Registers,
}

#[derive(Clone)]
pub(super) struct Liveness {
    pub on_entry: Live,
    /// In the order of the calls' addresses.
    pub after_calls: Vec<Live>,
    /// The registers that some instruction writes in vain, unless the function returns them.
    pub written_in_vain: Registers,
}

/// What a call does, by what is known of its callee so far.
#[derive(PartialEq)]
struct Call {
    is_tail: bool,
    clobbered: Registers,
    passed: Registers,
    surely_passed: Registers,
    /// A second result that the callee has written for no other purpose.
    pointless: Registers,
}

/// All that a function's liveness depends on besides its code.
#[derive(PartialEq)]
struct Question {
    calls: Vec<Call>,
    /// For each store that may only save a register, the registers that it needs.
    stored: Vec<Registers>,
    at_return: Live,
}

/// By function, the last question and its answer. It is asked again whenever a caller or a callee has learnt anything,
/// which often makes no difference to it.
#[derive(Default)]
pub(super) struct Answers(RefCell<Map<u64, (Question, Liveness)>>);

struct Reads<'a> {
    abi: &'a Abi,
    function: &'a Function,
    effects: &'a Effects,
    question: &'a Question,
    found: Liveness,
    /// For each block. More reads make this smaller, so each visit replaces what the one before found.
    written_in_vain: Vec<Registers>,
}

pub(super) fn solve(all: &Summaries, function: &Function, summary: &Summary) -> Liveness {
    let abi = all.abi();
    let mut by_callee = Map::default();
    let describe = |site: &CallSite| {
        let find = || all.passed(function.symbol.address, summary, site);
        let (passed, surely_passed) = match all.uniform_callee(summary, site) {
            Some(callee) => *by_callee.entry(callee).or_insert_with(find),
            None => find(),
        };
        let clobbered = all.clobbers(site.callee.or(site.spilled_callee));
        let seconds = Registers::of(&abi.integer_results[1..]);
        let mut pointless = all.callee(site.callee).map_or(Registers::NONE, |it| it.evidence.pointless & seconds);
        if !pointless.is_empty() {
            pointless = pointless & all.returned_by(site).1.pointless;
        }
        Call { is_tail: site.is_tail, clobbered, passed, surely_passed, pointless }
    };
    let address = function.symbol.address;
    let effects = &all.effects[&address];
    debug_assert!(summary.sites.keys().eq(&effects.sites), "both list every call");
    // Saving a register is no use of it.
    let needed_by = |save: &Save| {
        if summary.frame.saves.contains(&(save.address, save.register)) { Registers::NONE } else { save.sources }
    };
    let question = Question {
        calls: summary.sites.values().map(describe).collect(),
        stored: effects.saves.iter().map(needed_by).collect(),
        at_return: Live {
            needed: all.results(address, summary) - all.passes_through(address, summary),
            read: if all.is_exact() { summary.surely_demanded } else { Registers::NONE },
            read_here: Registers::NONE,
            returned: Registers::ALL,
        },
    };
    let mut answers = all.answers.0.borrow_mut();
    if answers.get(&address).is_none_or(|(last, _)| *last != question) {
        let liveness = answer(abi, function, effects, &question);
        answers.insert(address, (question, liveness));
    }
    answers[&address].1.clone()
}

fn answer(abi: &Abi, function: &Function, effects: &Effects, question: &Question) -> Liveness {
    let after_calls = vec![Live::default(); question.calls.len()];
    let mut reads = Reads {
        abi,
        function,
        effects,
        question,
        found: Liveness { on_entry: Live::default(), after_calls, written_in_vain: Registers::NONE },
        written_in_vain: vec![Registers::NONE; function.blocks.len()],
    };
    // A block that never leads to a return still has effects, so the flow starts from all of them.
    let mut solver = Solver::new(function.blocks.len());
    for block in 0..function.blocks.len() {
        solver.send(block, &Live::default());
    }
    solver.solve(&mut reads);
    for registers in reads.written_in_vain {
        reads.found.written_in_vain |= registers;
    }
    reads.found
}

impl Live {
    fn union(self, other: Live) -> Live {
        Live {
            needed: self.needed | other.needed,
            read: self.read | other.read,
            read_here: self.read_here | other.read_here,
            returned: self.returned | other.returned,
        }
    }

    /// Those of the registers that nothing reads before some return.
    fn only_returned(self, written: Registers) -> Registers {
        (written & self.returned) - self.read
    }
}

impl Problem for Reads<'_> {
    type Fact = Live;
    const FLOW: Flow = Flow::Backward;

    fn join(known: &mut Live, arriving: &Live) -> bool {
        let before = *known;
        *known = before.union(*arriving);
        *known != before
    }

    fn transfer(&mut self, block: usize, after_block: Live, solver: &mut Solver<Self>) {
        let mut live = after_block;
        let mut in_vain = Registers::NONE;
        for run in self.effects.runs_of(block).iter().rev() {
            if run.returns {
                live = self.question.at_return;
            } else if let Some(site) = run.site {
                let call = &self.question.calls[site as usize];
                let after_call = if call.is_tail { self.question.at_return } else { live };
                self.found.after_calls[site as usize] = after_call;
                in_vain |= after_call.only_returned(call.pointless);
                live = self.before_call(call, after_call);
            }
            // An early exit may come before the instruction's writes, or after them.
            let early = Live { returned: Registers::NONE, ..after_block };
            if run.exits_early {
                live = live.union(early);
            }
            in_vain |= live.only_returned(run.unread);
            live = self.before(run, live);
            if run.exits_early {
                live = live.union(early);
            }
        }
        self.written_in_vain[block] = in_vain;
        if block == 0 {
            self.found.on_entry = live;
        }
        for &predecessor in &self.effects.predecessors[block] {
            if !self.effects.has_landings {
                solver.send(predecessor, &live);
                continue;
            }
            let blocks = &self.function.blocks;
            let given = blocks[predecessor].set_by_unwinder(blocks[block].address(), self.abi);
            solver.send(predecessor, &Live { needed: live.needed - given, read: live.read - given, ..live });
        }
    }
}

impl Reads<'_> {
    #[inline]
    fn before(&self, run: &Run, after: Live) -> Live {
        let mut needed = (after.needed - run.writes) | run.needs;
        for output in part(&self.effects.outputs, &run.outputs) {
            if output.written.intersects(after.needed) {
                needed |= output.sources;
            }
        }
        for &sources in part(&self.question.stored, &run.saves) {
            needed |= sources;
        }
        Live {
            needed,
            read: (after.read - run.writes) | run.inputs,
            read_here: (after.read_here - run.writes) | run.own_inputs,
            returned: after.returned - run.writes,
        }
    }

    fn before_call(&self, call: &Call, after: Live) -> Live {
        Live {
            needed: (after.needed - (call.clobbered - self.abi.unmodelled)) | call.passed,
            read: (after.read - call.clobbered) | call.surely_passed,
            read_here: after.read_here - call.clobbered,
            returned: after.returned - call.clobbered - self.abi.arguments(),
        }
    }
}
