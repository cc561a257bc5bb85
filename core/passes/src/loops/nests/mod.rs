//! Transforms that change the order of a nest's trips.
//!
//! Each reads its loops as a [`Nest`], and asks an [`Examiner`] whether a dependence would be reversed. Where only a run can
//! tell, the examiner collects tests. The step then has two stages, each with a proof of its own:
//!
//! ```text
//!              fallback: by simulation              the pass: by reordering
//!     nest     →     if (tests) nest else nest      →     if (tests) new nest else nest
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `interchange`, `tile`, `skew`, `reverse` | Each gives a schedule for a perfect nest |
//! | `band`, `accumulator` | Finding a perfect nest, and the sums that run through it |
//! | `schedule`, `rebuild` | From a schedule to the bounds of loops, and from those to IR |
//! | `fusion`, `distribute`, `slices` | Joining loops, and splitting them |
//! | `fallback`, `emit` | The tests before a nest, and polynomials as instructions |
//! | `certify`, `words` | What the checker is told, and what the user is |

mod accumulator;
mod band;
pub(super) mod certify;
pub mod distribute;
mod emit;
pub(super) mod fallback;
pub mod fusion;
pub mod interchange;
pub mod listing;
mod rebuild;
pub mod reverse;
mod schedule;
pub mod skew;
mod slices;
pub mod tile;
pub(super) mod words;

use liftlab_analysis::nest::{Dependence, Examiner, Level, Nest, Polynomial, Tests};
use liftlab_analysis::{LoopForest, LoopId};
use liftlab_ir::{Block, DomTree, Editor, Inst, Module, Op, OrderedSet, limits};

use self::certify::{Before, Rewritten, Stages};
use super::{LoopInFunction, form, irreducible_entries};
use crate::rewrite::{can_clone, may_clone};
use crate::{Context, Refusal};

/// What a pass has decided for one nest, before it edits.
pub(super) struct Plan<T> {
    pub nest: Nest,
    pub tests: Tests,
    /// Polynomials that the new loops compute. Their symbols must be known before the nest, and not be poison.
    pub computed: Vec<Polynomial>,
    /// Other instructions of the nest that must move before it.
    pub hoisted: Vec<Inst>,
    /// The phis and updates of each accumulator.
    pub accumulators: Vec<Vec<Inst>>,
    pub remark: String,
    /// Why it may not be legal, if it is forced.
    pub doubt: Option<Refusal>,
    pub details: T,
}

impl<T> Plan<T> {
    /// `legality` is what the examiner made of the nest, and `tests` what that rests on. `force` drops both.
    pub fn new(
        module: &Module,
        is_forced: bool,
        nest: Nest,
        (legality, mut tests): (Result<(), Refusal>, Tests),
        details: T,
    ) -> Result<Self, Refusal> {
        let mut doubt = None;
        if is_forced {
            let untested =
                || Refusal::new(format!("only a run can tell whether {}", words::tests(module, &nest, &tests)));
            doubt = legality.err().or_else(|| (!tests.is_empty()).then(untested));
            tests = Tests { rows: tests.rows, ..Tests::default() };
        } else {
            legality?;
        }
        if !tests.is_empty() {
            require_copyable(module, &nest)?;
        }
        let (computed, hoisted, accumulators, remark) = Default::default();
        Ok(Plan { nest, tests, computed, hoisted, accumulators, remark, doubt, details })
    }
}

/// A function's loops, as they are before a round of edits.
pub(super) struct Loops {
    pub dominators: DomTree,
    pub forest: LoopForest,
    irreducible: OrderedSet<Block>,
}

impl Loops {
    pub fn of(cx: &Context) -> Loops {
        let dominators = DomTree::new(cx.edit, cx.function);
        let forest = LoopForest::new(cx.edit, &dominators);
        Loops { irreducible: irreducible_entries(cx.edit, &dominators, &forest), dominators, forest }
    }

    pub fn site(&self, id: LoopId) -> LoopInFunction<'_> {
        let Loops { dominators, forest, irreducible } = self;
        LoopInFunction { id, the_loop: &forest[id], forest, dominators, irreducible }
    }

    /// The loop in focus, or else those that `choose` picks. A fall-back is rarely run, and is left as it is.
    pub fn chosen(&self, cx: &Context, choose: impl FnOnce(&Module, &LoopForest) -> Vec<LoopId>) -> Vec<LoopId> {
        match cx.focus {
            Some(header) => Vec::from_iter(self.forest.with_header(header)),
            None => {
                let mut chosen = choose(cx.edit, &self.forest);
                chosen.retain(|&id| !fallback::is_fallback(cx.edit, self.forest[id].header));
                chosen
            }
        }
    }

    pub fn read(&self, module: &Module, entry: Block, exit: Block) -> Result<Nest, Refusal> {
        Nest::new(module, &self.forest, &self.dominators, entry, exit)
            .map_err(|obstacle| words::obstacle(module, obstacle))
    }

    /// A loop, with those inside it.
    pub fn read_loop(&self, module: &Module, id: LoopId) -> Result<Nest, Refusal> {
        let the_loop = &self.forest[id];
        let (preheader, _) = form::preheader_and_latch(module, the_loop)?;
        form::require_plain_exits(module, the_loop)?;
        form::require_closed(module, the_loop)?;
        match the_loop.exits(module).as_slice().iter().copied().collect::<Vec<_>>()[..] {
            [exit] => self.read(module, preheader, exit),
            [] => Err(Refusal::new("it never ends")),
            [_, other, ..] => {
                let early = module.predecessors(other).next().expect("the loop leads to its exit");
                Err(words::obstacle(module, liftlab_analysis::nest::Obstacle::EarlyExit(module.terminator(early))))
            }
        }
    }
}

/// Makes a remark of a plan or a refusal, and gives the plan.
pub(super) fn report<T>(
    cx: &mut Context,
    header: Block,
    not_done: &str,
    outcome: Result<Plan<T>, Refusal>,
) -> Option<Plan<T>> {
    match outcome {
        Ok(mut plan) => {
            if let Some(doubt) = plan.doubt.take() {
                cx.forced(Some(header), doubt);
            }
            cx.applied(Some(header), plan.remark.clone() + &words::proviso(cx.edit, &plan.nest, &plan.tests));
            Some(plan)
        }
        Err(refusal) => {
            cx.declined(Some(header), refusal.after(&format!("{not_done}: ")));
            None
        }
    }
}

/// Puts the tests before some nests that do not overlap, and then rewrites each.
fn carry_out<T>(
    cx: &mut Context,
    stages: &mut Stages,
    mut plans: Vec<Plan<T>>,
    rewrite: impl Fn(&mut Editor, &Nest, &T) -> Rewritten,
) -> Vec<Rewritten> {
    if plans.is_empty() {
        return Vec::new();
    }
    fallback::prepare(cx, stages, &mut plans);
    stages.begin(cx);
    let before = |plan: &Plan<T>| Before::new(cx.edit, &plan.nest, &plan.accumulators, (&plan.nest, &plan.tests));
    let befores: Vec<Before> = if cx.certificate.is_some() { plans.iter().map(before).collect() } else { Vec::new() };
    plans.iter().for_each(|plan| loosen_counters(cx.edit, &plan.nest));
    let rewritten: Vec<Rewritten> = plans.iter().map(|plan| rewrite(cx.edit, &plan.nest, &plan.details)).collect();
    certify::reorderings(cx, befores.iter().zip(&rewritten));
    rewritten
}

/// Erases those of some instructions that nothing needs. All others stay, since a reordering may change only its nest.
fn sweep(edit: &mut Editor, insts: OrderedSet<Inst>) {
    let is_root = |&inst: &Inst| {
        edit.has_side_effects(inst)
            || edit.op(inst).is_terminator()
            || edit.users(inst).any(|user| !insts.contains(&user))
    };
    let (mut needed, mut next): (OrderedSet<Inst>, _) = (insts.iter().copied().filter(is_root).collect(), 0);
    while let Some(&inst) = needed.get_index(next) {
        next += 1;
        needed
            .extend(edit.operands(inst).iter().filter_map(|operand| operand.as_inst()).filter(|it| insts.contains(it)));
    }
    insts.difference(&needed).rev().for_each(|&inst| edit.erase(inst));
}

/// A counter such as `x += k` is described as one that wraps, which the checker holds against a promise such as `nsw`.
pub(super) fn loosen_counters(edit: &mut Editor, nest: &Nest) {
    for the_loop in &nest.loops {
        for counter in the_loop.counters.iter().filter(|counter| counter.step.as_constant().is_none()) {
            if let Some(step) = edit.incoming_from(counter.phi, the_loop.latch).and_then(|next| next.as_inst()) {
                edit.set_flags(step, edit.flags(step) - liftlab_ir::Flags::POISONING);
            }
        }
    }
}

/// The loops must make the trips that the model says, and do nothing that could be seen to happen in another order.
pub(super) fn require_plain_trips(module: &Module, examiner: &mut Examiner) -> Result<(), Refusal> {
    let nest = examiner.nest;
    require_plain_work(module, nest.insts(module))?;
    may_clone(module, nest.insts(module))?;
    examiner.require_counts().map_err(|number| {
        let the_loop = &nest.loops[number];
        let reason =
            format!("the counter of `{}` may start past its bound, or wrap past it", module.show(the_loop.header));
        Refusal::new(reason).blaming(module, module.terminator(the_loop.exiting))
    })
}

/// Nothing may be seen from outside to happen in another order.
pub(super) fn require_plain_work(module: &Module, insts: impl Iterator<Item = Inst>) -> Result<(), Refusal> {
    Refusal::if_any(module, insts, |inst| match module.op(inst) {
        Op::Alloca { .. } => Some("an `alloca`, which each trip makes anew"),
        _ if !module.always_continues(inst) => {
            Some("something that may not return, which later trips must not overtake")
        }
        _ if module.is_simple_access(inst) || module.memory_access(inst).is_empty() => None,
        _ => Some("something other than a plain load or store that uses memory"),
    })
}

fn require_copyable(module: &Module, nest: &Nest) -> Result<(), Refusal> {
    can_clone(module, nest.insts(module))
}

/// The pairs of accesses whose order may matter.
pub(super) fn pairs(examiner: &Examiner) -> Result<Vec<[usize; 2]>, Refusal> {
    let pairs = if examiner.nest.accesses.len() > limits::LOOP_ACCESSES { None } else { Some(examiner.pairs()) };
    pairs.filter(|pairs| pairs.len() <= limits::NEST_PAIRS).ok_or_else(|| {
        let (accesses, pairs) = (limits::LOOP_ACCESSES, limits::NEST_PAIRS);
        Refusal::new(format!(
            "it is past the limit of {accesses} loads and stores, or of {pairs} pairs of them that may meet"
        ))
    })
}

/// Makes sure that `change`, such as "the interchange", reverses no dependence.
pub(super) fn keep_order(
    module: &Module,
    examiner: &mut Examiner,
    change: &str,
    levels: impl Fn([usize; 2]) -> Option<Vec<Level>>,
    is_reversed: impl Fn(&Dependence) -> bool,
) -> Result<(), Refusal> {
    for pair in pairs(examiner)? {
        if let Some(levels) = levels(pair) {
            let outcome = examiner.keep_order(pair, &levels, &is_reversed);
            outcome.map_err(|dependence| words::reversed(module, examiner.nest, &dependence, change))?;
        }
    }
    Ok(())
}

/// Whether each run of an instruction counts. Any other gives the same for the same operands, however often it runs.
fn must_run_once(module: &Module, inst: Inst) -> bool {
    let is_float = module.types.is_float(module.types.scalar(module.type_of(inst)));
    match module.op(inst) {
        Op::Phi | Op::Br | Op::CondBr | Op::Switch => false,
        // A NaN's bits are chosen anew each time.
        Op::Float(_) | Op::Freeze => true,
        Op::Cast(liftlab_ir::CastOp::FpExt | liftlab_ir::CastOp::FpTrunc) => true,
        Op::Call(_) => is_float || !module.is_speculatable(inst),
        op => !op.is_pure() || module.flags(inst).intersects(liftlab_ir::Flags::FAST),
    }
}

/// A size or a factor, which has to fit the constants of new code.
fn small_option(cx: &Context, name: &str) -> Result<i128, Refusal> {
    match cx.options.number(name) {
        number if number <= limits::SCHEDULE_FACTOR => Ok(number.into()),
        _ => Err(Refusal::new(format!("`{name}` is past the limit of {}", limits::SCHEDULE_FACTOR))),
    }
}
