//! Follows the source through its loops as one input would go, and notes the branches that took it there.
//!
//! Only branches that decide whether a loop is entered or repeated are followed. Both arms of any other are run.

use liftlab_ir::{Block, Direction, DomTree, Map, Set};
use liftlab_solver::{Model, Term};

use crate::symbolic::{
    Arrival, Choice, Effects, Execution, Guide, History, Program, Result, State, Unmodelled, Way, World,
};

/// A loop that repeats more often than this is not unrolled at all.
const MAX_LAPS: u32 = 20_000;

/// The branches that are followed, each with the headers of the cycles that it may leave.
pub(super) type Forks = Map<Block, Vec<Block>>;

/// One way through the source's loops.
pub(super) struct Case {
    /// Holds for just the inputs that go this way.
    pub conditions: Vec<Term>,
    /// Holds unless one of its branches is undefined.
    pub is_defined: Vec<Term>,
    /// Whether the way goes on past the bound, and if not, whether it has an end that is defined.
    pub is_cut_short: bool,
    pub ends: bool,
    /// The most laps that any loop makes.
    pub laps: u32,
}

struct Scout<'a> {
    forks: &'a Forks,
    model: &'a Model,
    bound: u32,
    outcomes: Map<Term, bool>,
    conditions: Vec<Term>,
    /// For each cycle, the laps since it was entered in which the input could have ended it.
    open_laps: Map<Block, Set<u32>>,
    current_laps: Map<Block, u32>,
    most_laps: u32,
}

/// The branches from which a cycle's header can be reached before their arms meet again.
pub(super) fn forks(world: &mut World, Program { module, function, flow, .. }: &Program) -> Result<Forks> {
    let meetings = DomTree::in_direction(module, *function, Direction::Backward);
    let mut forks = Forks::default();
    for &block in flow.order.iter().filter(|&&block| module.successors(block).count() > 1) {
        let meeting = if meetings.is_reachable(block) { meetings.idom(block) } else { None };
        let mut pending: Vec<Block> = module.successors(block).collect();
        let mut seen = Set::default();
        while let Some(next) = pending.pop() {
            world.spend(1)?;
            if Some(next) == meeting || !seen.insert(next) {
                continue;
            }
            if flow.component(next).is_some() {
                world.spend(flow.order.len() / 16)?;
                let is_outside =
                    |header, to| flow.component(header).is_some_and(|all| !all.contains(&flow.position(to)));
                let is_left = |&header: &Block| module.successors(block).any(|to| is_outside(header, to));
                forks.insert(block, flow.headers_around(block).filter(is_left).collect());
                break;
            }
            pending.extend(module.successors(next));
        }
    }
    Ok(forks)
}

/// The way that the model's input takes, as far as the bound.
pub(super) fn follow(world: &mut World, source: &Program, forks: &Forks, model: &Model, bound: u32) -> Result<Case> {
    let mut scout = Scout {
        forks,
        model,
        bound,
        outcomes: Map::default(),
        conditions: Vec::new(),
        open_laps: Map::default(),
        current_laps: Map::default(),
        most_laps: 0,
    };
    let start = State::new(Effects::initial(world, source));
    let run = Execution::new(world, source, &mut scout, start, true)?.run_from(source.flow.order[0])?;
    if scout.most_laps >= MAX_LAPS {
        return Err(Unmodelled("a loop makes too many trips to be unrolled".to_owned()));
    }
    let of_branches = run.hazards.iter().filter(|hazard| {
        hazard.inst.is_none_or(|inst| {
            source.module.op(inst).is_terminator() && forks.contains_key(&source.module.block_of(inst))
        })
    });
    Ok(Case {
        conditions: scout.conditions,
        is_defined: of_branches.map(|hazard| world.not(hazard.happens)).collect(),
        is_cut_short: run.exits.iter().any(|exit| matches!(exit.way, Way::Overrun(_))),
        ends: run.hazards.iter().all(|hazard| hazard.happens != world.yes),
        laps: scout.most_laps,
    })
}

impl Guide for Scout<'_> {
    fn laps(&self, header: Block) -> u32 {
        let open = self.open_laps.get(&header).map_or(0, |laps| laps.len() as u32);
        if open > self.bound { 0 } else { MAX_LAPS }
    }

    fn stops(&mut self, world: &mut World, Arrival { block, lap, .. }: Arrival) -> Term {
        if lap == 0 {
            self.open_laps.remove(&block);
        }
        self.current_laps.insert(block, lap);
        self.most_laps = self.most_laps.max(lap);
        world.no
    }

    /// A new variable in a condition would make every way a new one.
    fn choose(&mut self, _: &mut World, _: Choice) -> Option<Term> {
        None
    }

    fn decide(&mut self, world: &mut World, block: Block, condition: Term, _: History) -> Result<Term> {
        let Some(left) = self.forks.get(&block) else { return Ok(condition) };
        for header in left {
            self.open_laps.entry(*header).or_default().insert(self.current_laps.get(header).copied().unwrap_or(0));
        }
        if !self.outcomes.contains_key(&condition) {
            world.spend(16 + self.conditions.len())?;
            let holds = self.model.satisfies(world, &[condition]);
            let opposite = world.not(condition);
            self.outcomes.extend([(condition, holds), (opposite, !holds)]);
            self.conditions.push(if holds { condition } else { opposite });
        }
        Ok(world.bool(self.outcomes[&condition]))
    }
}
