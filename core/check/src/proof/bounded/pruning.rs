//! Keeps a run to one case, by putting constants in the place of what the solver shows to be constant there.

use liftlab_ir::{Block, Inst, Map, Set};
use liftlab_solver::{Evaluation, Model, Term};

use super::scout::Forks;
use crate::prover::{Effort, Prover};
use crate::symbolic::{Arrival, Choice, Effects, Guide, History, Lanes, Result, Scalar, Unmodelled, World};

/// What holds in a case.
pub(super) struct Knowledge<'a> {
    premises: &'a [Term],
    /// One input of the case, which shows what a constant would have to be.
    sample: Evaluation<'a>,
    prover: &'a mut Prover,
    variables: Set<Term>,
    /// Each term that has been asked about, with its constant or else with itself.
    settled: Map<Term, Term>,
}

/// Another guide, with the knowledge of a case.
pub(super) struct Pruning<'a, 'k> {
    pub guide: &'a mut dyn Guide,
    pub knowledge: &'a mut Knowledge<'k>,
    pub forks: &'a Forks,
    /// Each block that is reached in a cycle's second lap or later.
    pub repeated: &'a mut Set<Block>,
}

impl<'a> Knowledge<'a> {
    pub fn new(world: &mut World, premises: &'a [Term], model: &'a Model, prover: &'a mut Prover) -> Self {
        let mut settled = Map::default();
        for &premise in premises {
            settled.extend([(premise, world.yes), (world.not(premise), world.no)]);
        }
        let variables = world.variables(premises).into_iter().collect();
        Knowledge { premises, sample: Evaluation::new(model), prover, variables, settled }
    }

    fn settle(&mut self, world: &mut World, term: Term) -> Term {
        if let Some(&known) = self.settled.get(&term) {
            return known;
        }
        let value = self.sample.eval(world, term);
        let constant = world.constant(value);
        let is_it = world.eq(term, constant);
        let found = if self.prover.proves(world, self.premises, is_it, Effort::Slight) { constant } else { term };
        self.settled.insert(term, found);
        if world.width(term) == 1 {
            self.settled.insert(world.not(term), world.not(found));
        }
        found
    }

    fn speaks_of(&self, world: &World, term: Term) -> bool {
        world.as_constant(term).is_none() && world.variables(&[term]).iter().all(|found| self.variables.contains(found))
    }
}

impl Guide for Pruning<'_, '_> {
    fn laps(&self, header: Block) -> u32 {
        self.guide.laps(header)
    }

    fn stops(&mut self, world: &mut World, arrival: Arrival) -> Term {
        if arrival.lap > 0 {
            self.repeated.insert(arrival.block);
        }
        self.guide.stops(world, arrival)
    }

    fn choose(&mut self, world: &mut World, choice: Choice) -> Option<Term> {
        self.guide.choose(world, choice)
    }

    fn define(&mut self, world: &mut World, inst: Inst, value: &mut Lanes, history: History) {
        self.guide.define(world, inst, value, history);
    }

    fn enter(&mut self, world: &mut World, block: Block, effects: &mut Effects, history: History) {
        self.guide.enter(world, block, effects, history);
    }

    fn decide(&mut self, world: &mut World, block: Block, condition: Term, _: History) -> Result<Term> {
        world.spend(8)?;
        // Without the solver nothing more is pruned, and the run would only grow.
        if self.knowledge.prover.conflicts_left() == 0 {
            return Err(Unmodelled("the solver has used up its budget".to_owned()));
        }
        Ok(if self.forks.contains_key(&block) { self.knowledge.settle(world, condition) } else { condition })
    }

    /// A count may be the low half of a register.
    fn receive(&mut self, world: &mut World, argument: &mut Scalar) {
        let knowledge = &mut *self.knowledge;
        if knowledge.speaks_of(world, argument.poison) {
            argument.poison = knowledge.settle(world, argument.poison);
        }
        if argument.provenance == world.exposed && knowledge.speaks_of(world, argument.bits) {
            argument.bits = knowledge.settle(world, argument.bits);
            if world.width(argument.bits) == 64 && world.as_constant(argument.bits).is_none() {
                let [low, high] = [0, 32].map(|start| world.extract(argument.bits, start, 32));
                let low = knowledge.settle(world, low);
                argument.bits = world.concat(high, low);
            }
        }
    }
}
