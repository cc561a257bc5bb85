//! The target runs first and is watched. The source then follows it as closely as it may.
//!
//! Nothing here can make a proof wrong. The source may choose what it likes, may stop where it likes, and takes over a
//! value of the target's only once that is proved to refine its own.

use liftlab_certificate::name_of;
use liftlab_ir::{Block, Inst, Map, Set, Value};
use liftlab_solver::Term;

use super::claim::{Expr, Side};
use super::lanes::LaneOf;
use super::names::Names;
use super::refinement::{self, Method, Visible};
use super::separations::Separations;
use crate::prover::{Effort, Prover};
use crate::symbolic::{Arrival, Choice, Effects, Guide, History, Lanes, State, World, has_undef};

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
    values: Map<Inst, Vec<Lanes>>,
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
        Some(bits)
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
    pub lanes: Option<&'a Map<Inst, LaneOf>>,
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
            lanes: None,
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
        if let Some(lane) = self.lanes.and_then(|lanes| lanes.get(&inst)) {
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
            if has_undef(sides.program(side).module, value) {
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

    /// The next of the target's choices for a purpose, or its last if the source makes more.
    fn next_choice(&mut self, purpose: Purpose, made: &[Term]) -> Option<Term> {
        let time = self.times_chosen.entry(purpose).or_default();
        *time += 1;
        made.get(*time - 1).or(made.last()).copied()
    }

    fn proves(&mut self, world: &mut World, history: History, goal: Term) -> bool {
        let Some(prover) = self.prover.as_mut() else { return false };
        if goal == world.no {
            return false;
        }
        let mut premises: Vec<Term> = history.hazards.iter().map(|hazard| world.not(hazard.happens)).collect();
        premises.extend(self.assumptions);
        let goal = self.separations.simplify(world, prover, &premises, goal);
        premises.extend(history.path);
        prover.proves(world, &premises, goal, Effort::Slight)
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
                if let Some(value) = self.counterpart(world, inst)
                    && let Some(scalar) = value.get(lane)
                    && world.width(scalar.bits) == choice.width
                {
                    return Some(scalar.bits);
                }
            }
        }
        leader.choices.get(&Purpose::named("undef", choice.width))?.first().copied()
    }

    fn define(&mut self, world: &mut World, inst: Inst, value: &mut Lanes, history: History) {
        if self.prover.is_some()
            && let Some(mut counterpart) = self.counterpart(world, inst)
            && counterpart != *value
        {
            // That an address is not poison says that its counter has not wrapped, which is worth keeping.
            let module = self.names.sides.source.module;
            let is_address = |lane: &LaneOf| lane.stride.is_some() || module.types.is_ptr(module.type_of(inst));
            if self.lanes.and_then(|lanes| lanes.get(&inst)).is_some_and(is_address)
                && let [own] = value[..]
            {
                counterpart[0].poison = own.poison;
            }
            let goal = refinement::values(world, value, &counterpart);
            if self.proves(world, history, goal) {
                *value = counterpart;
            }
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
