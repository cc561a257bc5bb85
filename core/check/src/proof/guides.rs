//! The target runs first and is watched. The source then follows it as closely as it may.
//!
//! Nothing here can make a proof wrong. The source may choose what it likes, may stop where it likes, and takes over a
//! value of the target's only once that is proved to refine its own.

use liftlab_certificate::name_of;
use liftlab_ir::{Block, Inst, Map, Op, Set, Value};
use liftlab_solver::Term;

use super::bounds;
use super::claim::{Expr, Side};
use super::cut::Cut;
use super::lanes::LaneOf;
use super::names::Names;
use super::refinement::{self, Method, Visible};
use super::separations::Separations;
use crate::prover::{Effort, Prover};
use crate::symbolic::{Arrival, Choice, Effects, Guide, History, Lanes, Program, Result, State, World, has_undef};

/// What is chosen, and for which operands. Two choices with one purpose are likely to correspond.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Purpose {
    name: String,
    operands: Vec<Term>,
    width: u32,
}

impl Purpose {
    fn of(choice: &Choice) -> Purpose {
        let (name, operands) = choice.purpose.clone();
        Purpose { name, operands, width: choice.width }
    }

    fn named(name: &str, width: u32) -> Purpose {
        Purpose { name: name.to_owned(), operands: Vec::new(), width }
    }
}

/// Guides the target, whose every choice is arbitrary.
#[derive(Default)]
pub(super) struct Leader {
    pub cuts: Set<Block>,
    pub laps: u32,
    choices: Map<Purpose, Vec<Term>>,
    /// The same, whatever their operands.
    by_name: Map<Purpose, Vec<Term>>,
    /// Those that went into the state at which the run started.
    earlier_choices: Map<Purpose, Vec<Term>>,
    /// The choices that became a lane of an instruction.
    choices_of_lanes: Map<(Inst, usize), Vec<(Purpose, Term)>>,
    values: Map<Inst, Vec<Lanes>>,
    /// The conditions on which it has branched.
    branches: Set<Term>,
    /// For each time that a block was entered.
    effects: Map<Block, Vec<Effects>>,
    /// The condition of each time that a block was entered.
    pub visits: Map<Block, Vec<Vec<Term>>>,
}

impl Leader {
    pub fn new(cuts: Set<Block>, laps: u32) -> Self {
        Leader { cuts, laps, ..Leader::default() }
    }

    pub fn begin_run(&mut self) {
        self.by_name.clear();
        self.earlier_choices = std::mem::take(&mut self.choices);
    }
}

impl Guide for Leader {
    fn laps(&self, _: Block) -> u32 {
        self.laps
    }

    fn stops(&mut self, world: &mut World, arrival: Arrival) -> Term {
        world.bool(self.cuts.contains(&arrival.block))
    }

    fn choose(&mut self, world: &mut World, choice: Choice) -> Option<Term> {
        let bits = world.var("choice", choice.width);
        self.by_name.entry(Purpose::named(&choice.purpose.0, choice.width)).or_default().push(bits);
        self.choices.entry(Purpose::of(&choice)).or_default().push(bits);
        if let Some(lane) = choice.becomes {
            self.choices_of_lanes.entry(lane).or_default().push((Purpose::of(&choice), bits));
        }
        Some(bits)
    }

    fn decide(&mut self, _: &mut World, _: Block, condition: Term, _: History) -> Result<Term> {
        self.branches.insert(condition);
        Ok(condition)
    }

    fn define(&mut self, _: &mut World, inst: Inst, value: &mut Lanes, _: History) {
        self.values.entry(inst).or_default().push(value.clone());
    }

    fn enter(&mut self, _: &mut World, block: Block, effects: &mut Effects, history: History) {
        self.effects.entry(block).or_default().push(effects.clone());
        self.visits.entry(block).or_default().push(history.path.to_vec());
    }
}

/// Where the source stops, and how often it goes round its loops.
#[derive(Default)]
pub(super) struct Schedule {
    /// The laps of any cycle that has no number of its own.
    pub usual_laps: u32,
    pub laps: Map<Block, u32>,
    pub halts: Map<Block, Halt>,
    /// For the block that the run starts at and the headers around it, the trips before it may stop there.
    pub trips_due: Map<Block, u32>,
}

/// A source block that is part of a cut.
#[derive(Default)]
pub(super) struct Halt {
    /// If so, it stops only when one of the meetings says so.
    pub may_pass: bool,
    /// When the target has stopped at a partner of this block, and after how many trips the source is then to stop.
    pub meetings: Vec<(Term, Option<Term>)>,
}

impl Guide for Schedule {
    fn laps(&self, header: Block) -> u32 {
        self.laps.get(&header).copied().unwrap_or(self.usual_laps)
    }

    fn stops(&mut self, world: &mut World, Arrival { block, lap, started_inside }: Arrival) -> Term {
        let Some(halt) = self.halts.get(&block) else { return world.no };
        let trips_due = if started_inside { self.trips_due.get(&block) } else { None };
        if trips_due.is_some_and(|&trips| lap < trips) {
            return world.no;
        }
        if !halt.may_pass {
            return world.yes;
        }
        let mut each = Vec::new();
        for &(has_stopped, entry_trips) in &halt.meetings {
            each.push(match entry_trips {
                // The source has entered the loop in this run, and catches up with the target's first arrival.
                Some(trips) if !started_inside => {
                    let is_due = world.equals(trips, lap.into());
                    world.and(has_stopped, is_due)
                }
                _ => has_stopped,
            });
        }
        world.any(&each)
    }
}

/// Guides the source. The n-th time that it does a thing faces the target's n-th.
pub(super) struct Follower<'a> {
    names: &'a Names<'a>,
    leader: &'a Leader,
    schedule: Schedule,
    /// Where the target started, and in what state.
    pub target_block: Block,
    target_state: &'a State,
    /// With it, the source takes over the target's values.
    pub prover: Option<&'a mut Prover>,
    pub assumptions: &'a [Term],
    /// The bounds of loops, each with a variable that may take its place.
    pub bounds: &'a [(Term, Term)],
    /// Where the run starts, unless at the entry.
    pub cut: Option<&'a Cut>,
    /// What it has proved on the way, and the target will need.
    pub lemmas: Vec<Term>,
    /// The conditions of branches that have been asked about, and whether they hold.
    decided: Map<Term, Option<bool>>,
    pub separations: Separations,
    times_chosen: Map<Purpose, usize>,
    times_defined: Map<Inst, usize>,
    times_entered: Map<Block, usize>,
    /// Each header of a cycle that it has passed, with the path there.
    pub headers_passed: Vec<(Block, Vec<Term>)>,
}

impl<'a> Follower<'a> {
    /// For a run from the entry, in which the source keeps its own values.
    pub fn new(names: &'a Names<'a>, leader: &'a Leader, schedule: Schedule, target_state: &'a State) -> Self {
        Follower {
            names,
            leader,
            schedule,
            target_block: names.sides.target.flow.order[0],
            target_state,
            prover: None,
            assumptions: &[],
            bounds: &[],
            cut: None,
            lemmas: Vec::new(),
            decided: Map::default(),
            separations: Separations::default(),
            times_chosen: Map::default(),
            times_defined: Map::default(),
            times_entered: Map::default(),
            headers_passed: Vec::new(),
        }
    }

    /// What the target has for the value that a source instruction is about to define.
    fn counterpart(&self, world: &mut World, inst: Inst) -> Option<Lanes> {
        let sides = self.names.sides;
        if let Some(cut) = self.cut
            && let Some(lane) = cut.lanes.get(&inst)
        {
            let trip = self.times_defined.get(&inst).copied().unwrap_or(0);
            let mut computed = Vec::new();
            for value in &lane.values {
                computed.extend(self.leader.values.get(value)?.first()?);
            }
            return Some(Lanes::from_elem(lane.on_trip(world, &sides.target, self.target_state, &computed, trip)?, 1));
        }
        let counterpart = self.names.counterparts(inst).first()?;
        if let Expr::Value(side, value) = *counterpart {
            if side == Side::Target
                && let Some(values) = value.as_inst().and_then(|other| self.leader.values.get(&other))
            {
                return values.get(self.times_defined.get(&inst).copied().unwrap_or(0)).cloned();
            }
            // What a namesake in the same block had at the start is from an earlier trip.
            let block_name = |program: &Program, inst| name_of(program.module, program.module.block_of(inst));
            let is_stale = |other: Inst| {
                name_of(sides.target.module, other) == name_of(sides.source.module, inst)
                    && block_name(&sides.target, other) == block_name(&sides.source, inst)
            };
            if has_undef(sides.program(side).module, value)
                || (side == Side::Target && value.as_inst().is_some_and(is_stale))
            {
                return None;
            }
        }
        // The target has not computed it in this run, so it must have had it from the start.
        let is_known = |side, value: Value| match side {
            Side::Source => value.is_constant(),
            Side::Target => sides.target.is_available(value, self.target_block),
        };
        if !counterpart.all_values(&is_known) {
            return None;
        }
        counterpart.evaluate(world, sides, [self.target_state; 2])
    }

    /// What the counterpart of an instruction has chosen for the same purpose. One load may stand for several. Where a
    /// load is gone, its uninitialized bytes are read as those of the value that has taken its place.
    fn choice_of_counterpart(&self, world: &mut World, choice: &Choice) -> Option<Term> {
        let (inst, lane) = choice.becomes?;
        let sides = self.names.sides;
        let time = self.times_defined.get(&inst).copied().unwrap_or(0);
        if let &Expr::Value(Side::Target, Value::Inst(other)) = self.names.counterparts(inst).first()?
            && let Some((purpose, bits)) =
                self.leader.choices_of_lanes.get(&(other, lane)).and_then(|all| all.get(time))
            && *purpose == Purpose::of(choice)
        {
            return Some(*bits);
        }
        let is_load = matches!(sides.source.module.op(inst), Op::Load(_));
        if !is_load
            || !choice.is_free
            || world.features.is_exact
            || self.names.inst(Side::Target, &name_of(sides.source.module, inst)).is_some()
        {
            return None;
        }
        let bits = self.counterpart(world, inst)?.get(lane)?.bits;
        if world.width(bits) == choice.width { Some(bits) } else { None }
    }

    /// Whether a block may leave the loop that the run has started in, on a trip that the target makes without a test.
    fn is_early_exit(&self, block: Block) -> bool {
        let Program { module, flow, .. } = &self.names.sides.source;
        let Some(cut) = self.cut.filter(|cut| cut.source_trips > 1) else { return false };
        let Some(header) = flow.headers_around(cut.source).last() else { return false };
        let trips = self.headers_passed.iter().filter(|(passed, _)| *passed == header).count();
        // A test that comes before the cut in the loop belongs to the trip before.
        let is_before_cut = flow.position(block) < flow.position(cut.source);
        trips + usize::from(!is_before_cut) < cut.source_trips as usize
            && flow.is_within(block, header)
            && module.successors(block).any(|next| !flow.is_within(next, header))
    }

    /// The next of the target's choices for a purpose, or its last if the source makes more.
    fn next_choice(&mut self, purpose: Purpose, made: &[Term]) -> Option<Term> {
        let time = self.times_chosen.entry(purpose).or_default();
        *time += 1;
        made.get(*time - 1).or(made.last()).copied()
    }

    fn take_over(&mut self, world: &mut World, inst: Inst, value: &mut Lanes, theirs: Lanes, history: History) {
        // That an address is not poison says that its counter has not wrapped, which is worth keeping.
        let module = self.names.sides.source.module;
        let is_address = |lane: &LaneOf| lane.stride.is_some() || module.types.is_ptr(module.type_of(inst));
        let mut taken = theirs.clone();
        if self.cut.and_then(|cut| cut.lanes.get(&inst)).is_some_and(is_address)
            && let [own] = value[..]
        {
            taken[0].poison = own.poison;
        }
        let goal = refinement::values(world, value, &taken);
        if !self.proves(world, history, goal) {
            return;
        }
        // The target's address is then still to be proved no more poison. That is easiest now, with few accesses behind.
        let lemma = refinement::values(world, &taken, &theirs);
        if lemma != world.yes && self.proves(world, history, lemma) {
            let is_reached = world.all(history.path);
            self.lemmas.push(world.implies(is_reached, lemma));
        }
        *value = taken;
    }

    fn proves(&mut self, world: &mut World, history: History, goal: Term) -> bool {
        let Some(prover) = self.prover.as_mut() else { return false };
        if goal == world.no {
            return false;
        }
        let mut premises: Vec<Term> = history.hazards.iter().map(|hazard| world.not(hazard.happens)).collect();
        let hazards = premises.len();
        premises.extend(self.assumptions);
        let goal = self.separations.simplify(world, prover, &premises, goal);
        premises.extend(history.path);
        let (others, known) = premises.split_at(hazards);
        let in_focus = prover.proves_in_focus(world, [known, others], goal);
        in_focus.unwrap_or_else(|| prover.proves(world, &premises, goal, Effort::Guess))
    }
}

impl Guide for Follower<'_> {
    fn laps(&self, header: Block) -> u32 {
        self.schedule.laps(header)
    }

    fn stops(&mut self, world: &mut World, arrival: Arrival) -> Term {
        self.schedule.stops(world, arrival)
    }

    fn choose(&mut self, world: &mut World, choice: Choice) -> Option<Term> {
        // Where both sides are unrolled, the n-th run of an instruction need not face the n-th of its counterpart.
        if self.prover.is_some()
            && let Some(bits) = self.choice_of_counterpart(world, &choice)
        {
            // The next choice for this purpose, as in the next copy of a body, faces the one after that.
            let purpose = Purpose::of(&choice);
            let made = self.leader.choices.get(&purpose);
            if let Some(position) = made.and_then(|made| made.iter().position(|&other| other == bits)) {
                let time = self.times_chosen.entry(purpose).or_default();
                *time = (position + 1).max(*time);
            }
            return Some(bits);
        }
        let leader = self.leader;
        let purpose = Purpose::of(&choice);
        if let Some(made) = leader.choices.get(&purpose).or_else(|| leader.earlier_choices.get(&purpose)) {
            return self.next_choice(purpose, made);
        }
        // Any other bits would have to be a possible result of the operation.
        if !choice.is_free {
            return None;
        }
        match choice.becomes {
            // A call whose operands are written in another way may still be the same one.
            None => {
                let by_name = Purpose::named(&purpose.name, choice.width);
                if let Some(made) = leader.by_name.get(&by_name) {
                    return self.next_choice(by_name, made);
                }
            }
            Some((inst, lane)) => {
                if !world.features.is_exact
                    && let Some(value) = self.counterpart(world, inst)
                    && let Some(scalar) = value.get(lane)
                    && world.width(scalar.bits) == choice.width
                {
                    return Some(scalar.bits);
                }
            }
        }
        leader.choices.get(&Purpose::named("undef", choice.width))?.first().copied()
    }

    /// Where the invariant says that the loop goes on, the source's path is the target's, and so are its terms.
    fn decide(&mut self, world: &mut World, block: Block, condition: Term, history: History) -> Result<Term> {
        if self.leader.branches.contains(&condition) || !self.is_early_exit(block) {
            return Ok(condition);
        }
        let Program { module, flow, .. } = &self.names.sides.source;
        let Some((_, first, _)) = module.conditional_branch(block) else { return Ok(condition) };
        // The condition of the first successor is asked about first, and then its opposite.
        if let Some(known) = self.decided.remove(&world.not(condition)) {
            return Ok(known.map_or(condition, |holds| world.bool(!holds)));
        }
        let stays = flow.headers_around(block).last().is_some_and(|header| flow.is_within(first, header));
        let goal = if stays { condition } else { world.not(condition) };
        let is_easy = self
            .prover
            .as_mut()
            .is_some_and(|prover| bounds::proves_for_any_bounds(world, prover, self.bounds, self.assumptions, goal));
        let known = if is_easy || self.proves(world, history, goal) { Some(stays) } else { None };
        self.decided.insert(condition, known);
        Ok(known.map_or(condition, |holds| world.bool(holds)))
    }

    fn define(&mut self, world: &mut World, inst: Inst, value: &mut Lanes, history: History) {
        if self.prover.is_some()
            && let Some(counterpart) = self.counterpart(world, inst)
            && counterpart != *value
            && !plainly_differ(world, value, &counterpart)
        {
            self.take_over(world, inst, value, counterpart, history);
        }
        *self.times_defined.entry(inst).or_default() += 1;
    }

    /// Where paths meet, it takes over the target's memory, so that the two histories are one from there on.
    fn enter(&mut self, world: &mut World, block: Block, effects: &mut Effects, history: History) {
        let sides = self.names.sides;
        if self.prover.is_none() {
            return;
        }
        if sides.source.flow.component(block).is_some() {
            self.headers_passed.push((block, history.path.to_vec()));
        }
        let time = self.times_entered.entry(block).or_default();
        *time += 1;
        if sides.source.module.single_predecessor(block).is_some() {
            return;
        }
        let Some(other) = self.names.block(Side::Target, &name_of(sides.source.module, block)) else { return };
        let Some(theirs) = self.leader.effects.get(&other).and_then(|each| each.get(*time - 1)) else { return };
        if effects.shared == theirs.shared && effects.calls == theirs.calls {
            return;
        }
        let pair = [effects.shared, theirs.shared];
        let Ok(same_memory) = refinement::memories(world, sides, pair, Visible::ToCallee, Method::History) else {
            return;
        };
        let all = [same_memory, world.eq(effects.calls, theirs.calls), world.eq(effects.era, theirs.era)];
        let goal = world.all(&all);
        if self.proves(world, history, goal) {
            effects.shared = theirs.shared;
            effects.calls = theirs.calls;
            effects.era = theirs.era;
        }
    }
}

/// Only a source that is sure to be poison would then be refined, which is not worth a question.
fn plainly_differ(world: &mut World, own: &Lanes, theirs: &Lanes) -> bool {
    refinement::have_one_shape(world, own, theirs)
        && own.iter().zip(theirs).any(|(a, b)| a.poison != world.yes && world.eq(a.bits, b.bits) == world.no)
}
