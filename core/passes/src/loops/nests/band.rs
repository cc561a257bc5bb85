//! A *band*: loops that are perfectly nested, so that all their work is in the innermost one, their *body*.
//!
//! What lies between the loops may only count, compute what the body needs, and skip a loop that has no trips. The body
//! may hold branches, and loops of its own.

use liftlab_analysis::nest::{Comparison, Examiner, Nest, Polynomial, Reason, Relation, Variable};
use liftlab_analysis::{Interval, LoopForest, LoopId};
use liftlab_ir::{Block, Inst, Module, Op};

use super::accumulator::Accumulator;
use super::certify::Stages;
use super::schedule::Schedule;
use super::{Loops, Plan, carry_out, keep_order, must_run_once, rebuild, report, require_plain_trips};
use crate::culprits::mention;
use crate::{Context, Refusal};

/// The first `depth` loops of a nest.
pub(super) struct Band {
    pub depth: usize,
    /// Constraints on the indices, which hold just when the body runs.
    pub domain: Vec<Polynomial>,
    pub accumulators: Vec<Accumulator>,
}

/// A transform of bands.
pub(super) struct Transform<'a> {
    /// "not interchanged", and "the interchange".
    pub not_done: &'a str,
    pub name: &'a str,
    /// The outermost loops of the bands to take when there is no `loop=`.
    pub choose: fn(&Module, &LoopForest) -> Vec<LoopId>,
    /// How many loops the band has that starts at one.
    pub depth: fn(&Module, &LoopForest, LoopId) -> Result<usize, Refusal>,
    /// Whether two trips at this distance change places.
    pub reverses: fn(&[Interval]) -> bool,
    pub schedule: &'a dyn Fn(&Examiner, &Band) -> Result<Schedule, Refusal>,
    /// What is said to have been done to the loops with these headers.
    pub remark: &'a dyn Fn(Vec<String>) -> String,
}

impl Transform<'_> {
    pub fn run(&self, cx: &mut Context) -> Result<(), Refusal> {
        let (loops, mut plans) = (Loops::of(cx), Vec::new());
        for id in loops.chosen(cx, self.choose) {
            let outcome = self.plan(cx.edit, &loops, id, cx.options.flag("force"));
            plans.extend(report(cx, loops.forest[id].header, self.not_done, outcome));
        }
        let mut stages = Stages::default();
        carry_out(cx, &mut stages, plans, |edit, nest, (band, schedule)| rebuild::rebuild(edit, nest, band, schedule));
        stages.finish(cx);
        Ok(())
    }

    fn plan(
        &self,
        module: &Module,
        loops: &Loops,
        id: LoopId,
        is_forced: bool,
    ) -> Result<Plan<(Band, Schedule)>, Refusal> {
        let depth = (self.depth)(module, &loops.forest, id)?;
        let nest = loops.read_loop(module, id)?;
        let band = Band::new(module, &nest, depth)?;
        let mut examiner = Examiner::new(module, &nest);
        let mut schedule = (self.schedule)(&examiner, &band)?;
        schedule.choose_width(module, &examiner, &band);
        let legality = self.legality(module, &mut examiner, &band, &schedule);

        let counters = nest.loops[..depth].iter().flat_map(|the_loop| &the_loop.counters);
        let computed =
            schedule.polynomials().into_iter().chain(counters.map(|counter| counter.form.polynomial.clone())).collect();
        let accumulators = band.accumulators.iter().map(|it| it.members.iter().copied().collect()).collect();
        let remark =
            (self.remark)(nest.loops[..depth].iter().map(|it| format!("`{}`", module.show(it.header))).collect());
        let tests = examiner.tests;
        Ok(Plan {
            computed,
            accumulators,
            remark,
            ..Plan::new(module, is_forced, nest, (legality, tests), (band, schedule))?
        })
    }

    fn legality(
        &self,
        module: &Module,
        examiner: &mut Examiner,
        band: &Band,
        schedule: &Schedule,
    ) -> Result<(), Refusal> {
        require_plain_trips(module, examiner)?;
        band.require_domain(module, examiner)?;
        schedule.require_no_wrap(examiner).ok_or_else(|| Refusal::new("the bounds of the new loops may wrap"))?;
        if !schedule.reorders {
            return Ok(());
        }
        if let Some(update) = band.accumulators.iter().find_map(|accumulator| accumulator.ordered_update(module)) {
            let is_float = module.types.is_float(module.type_of(update));
            let why = if is_float {
                "floats are rounded in another way then; `assume<reassoc>` allows that"
            } else {
                "its result depends on that"
            };
            let reason = format!(
                "{} would run the updates of {} in another order, and {why}",
                self.name,
                mention(module, update)
            );
            return Err(Refusal::new(reason).blaming(module, update));
        }
        let levels =
            Vec::from_iter((0..band.depth).map(|number| [0, 1].map(|_| Polynomial::of(Variable::Index(number)))));
        keep_order(
            module,
            examiner,
            self.name,
            |_| Some(levels.clone()),
            |dependence| (self.reverses)(&dependence.distance),
        )
    }
}

/// The one loop inside a loop, if all the work is in that.
pub(super) fn perfect_child(module: &Module, forest: &LoopForest, id: LoopId) -> Result<LoopId, Refusal> {
    let child = match forest[id].children[..] {
        [only] => only,
        [] => return Err(Refusal::new("there is no loop inside it")),
        _ => {
            return Err(Refusal::new(
                "there are several loops inside it; `loop-distribute` or `loop-fusion` may leave one",
            ));
        }
    };
    let between = forest[id].insts(module).filter(|&inst| !forest[child].contains(module.block_of(inst)));
    let is_work = |&inst: &Inst| match module.op(inst) {
        Op::Phi | Op::Br | Op::CondBr => false,
        _ => must_run_once(module, inst) || !module.is_speculatable(inst),
    };
    let work: Vec<Inst> = between.filter(is_work).collect();
    match work.iter().find(|&&inst| module.has_side_effects(inst)).or(work.first()) {
        Some(&inst) => {
            let advice = match module.op(inst) {
                Op::Load(_) => "`licm` may move that out",
                _ => "`loop-distribute` may give that a loop of its own",
            };
            let reason =
                format!("the nest is not perfect, since {} is outside the inner loop; {advice}", mention(module, inst));
            Err(Refusal::new(reason).blaming(module, inst))
        }
        None => Ok(child),
    }
}

/// For each innermost loop, the outer loop of the nearest perfect pair. Without one, a loop that will get a remark.
pub(super) fn innermost_pairs(module: &Module, forest: &LoopForest) -> Vec<LoopId> {
    let pairs: Vec<LoopId> = forest.ids().filter(|&id| perfect_child(module, forest, id).is_ok()).collect();
    let holds = |outer: LoopId, inner: LoopId| outer != inner && forest[outer].contains(forest[inner].header);
    let is_chosen = |&id: &LoopId| {
        let is_alone = forest[id].children.is_empty() && forest[id].parent.is_none();
        let is_around_innermost = forest[id].children.iter().any(|&child| forest[child].children.is_empty());
        let gets_a_remark = (is_alone || is_around_innermost) && !pairs.iter().any(|&pair| holds(pair, id));
        (pairs.contains(&id) || gets_a_remark) && !pairs.iter().any(|&pair| holds(id, pair))
    };
    forest.ids().filter(is_chosen).collect()
}

pub(super) fn pair(module: &Module, forest: &LoopForest, id: LoopId) -> Result<usize, Refusal> {
    perfect_child(module, forest, id).map(|_| 2)
}

impl Band {
    fn new(module: &Module, nest: &Nest, depth: usize) -> Result<Band, Refusal> {
        let inner = &nest.loops[depth - 1];
        let body = if inner.tests_last() { inner.header } else { inner.stay };
        let mut domain = nest.domain(body).to_vec();
        domain.retain(|constraint| !constraint.is_of_symbols());
        let counters = || nest.loops[..depth].iter().flat_map(|the_loop| &the_loop.counters);
        let mut polynomials = domain.iter().chain(counters().map(|counter| &counter.form.polynomial));
        if let Some(unknown) =
            polynomials.find_map(|polynomial| polynomial.variables().into_iter().find(|it| it.is_local()))
        {
            let name = nest.show(module, &Polynomial::of(unknown));
            return Err(Refusal::new(format!(
                "a bound or a counter in it depends on `{name}`, which is no sum of counters"
            )));
        }

        let mut band = Band { depth, domain, accumulators: Vec::new() };
        let is_counter = |phi: Inst| counters().any(|counter| counter.phi == phi);
        for phi in module.phis(nest.loops[0].header).filter(|&phi| !is_counter(phi)) {
            band.accumulators.extend(Accumulator::of(module, nest, phi, depth - 1));
        }
        let is_member = |inst: Inst| band.accumulators.iter().any(|accumulator| accumulator.members.contains(&inst));
        let before_test =
            nest.blocks.iter().take_while(|&&block| block != body).filter(|&&block| nest.is_in_loop(block, depth - 1));
        let is_work = |&inst: &Inst| {
            let may_fail = module.op(inst).is_pure() && !module.is_speculatable(inst);
            must_run_once(module, inst) || may_fail || (is_member(inst) && module.op(inst) != Op::Phi)
        };
        if let Some(inst) = before_test.flat_map(|&block| module.insts(block)).find(is_work) {
            let reason =
                format!("{} comes before the loop's test, and so runs once more than the rest", mention(module, inst));
            return Err(Refusal::new(reason).blaming(module, inst));
        }
        let rebuilt = nest.blocks.iter().filter(|&&block| !band.is_in_body(nest, block) || block == inner.header);
        if let Some(phi) = rebuilt
            .flat_map(|&block| module.phis(block))
            .find(|&phi| !is_counter(phi) && !is_member(phi) && module.is_used(phi))
        {
            let reason = format!(
                "`{}` hands a value from trip to trip, and is neither a counter nor only summed up",
                module.show(phi)
            );
            return Err(Refusal::new(reason).blaming(module, phi));
        }
        for phi in module.phis(nest.exit).filter(|&phi| module.is_used(phi)) {
            if let Some(inst) =
                module.operands(phi)[0].as_inst().filter(|&inst| nest.defines(module, inst.into()) && !is_member(inst))
            {
                let reason = format!(
                    "`{}` is used after the loop; `indvars` computes a counter's last value without it",
                    module.show(inst)
                );
                return Err(Refusal::new(reason).blaming(module, inst));
            }
        }
        Ok(band)
    }

    pub fn is_in_body(&self, nest: &Nest, block: Block) -> bool {
        nest.is_in_loop(block, self.depth - 1)
    }

    /// The new loops have no guards, so the domain must imply those of the old. Their counters must be as the model says.
    fn require_domain(&self, module: &Module, examiner: &mut Examiner) -> Result<(), Refusal> {
        let nest = examiner.nest;
        for &block in nest.blocks.iter().filter(|&&block| !self.is_in_body(nest, block)) {
            let is_exit_test = nest.loops.iter().any(|the_loop| the_loop.exiting == block);
            if module.successors(block).count() > 1
                && !is_exit_test
                && self.require_guard(module, examiner, block).is_none()
            {
                return Err(Refusal::new("a test that is not about its bounds decides whether the inner loop runs")
                    .blaming(module, module.terminator(block)));
            }
        }
        for counter in nest.loops[..self.depth].iter().flat_map(|the_loop| &the_loop.counters) {
            let wraps =
                || Refusal::new(format!("`{}` may start at a value that has wrapped", module.show(counter.phi)));
            examiner.require_all(&counter.form.needs).ok_or_else(wraps)?;
        }
        Ok(())
    }

    fn require_guard(&self, module: &Module, examiner: &mut Examiner, block: Block) -> Option<()> {
        let nest = examiner.nest;
        let (_, yes, no) = module.conditional_branch(block)?;
        let leads_inwards = |to: Block| {
            let straight = std::iter::successors(Some(to), |&block| {
                module.successors(block).next().filter(|_| module.successors(block).count() == 1)
            });
            straight
                .take(nest.blocks.len())
                .any(|block| nest.loop_of(block) > nest.loop_of(to) || self.is_in_body(nest, block))
        };
        let comparison = nest.comparisons.get(&block)?;
        let Comparison { polynomial, relation, needs } = match (leads_inwards(yes), leads_inwards(no)) {
            (true, false) => comparison.clone(),
            (false, true) => comparison.negated(),
            _ => return None,
        };
        examiner.require_all(&needs)?;
        let either = match relation {
            Relation::AtLeastZero => vec![polynomial],
            Relation::NotZero => vec![polynomial.offset(-1), polynomial.times(-1).offset(-1)],
            Relation::Zero => return None,
        };
        if either.iter().any(|constraint| examiner.knows(constraint, &self.domain)) {
            return Some(());
        }
        either.iter().find_map(|constraint| examiner.require(constraint, &self.domain, Reason::Wrapping))
    }
}
