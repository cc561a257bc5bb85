//! One run of each side from related states, and what must be true of the two.

use liftlab_ir::{Block, Map, Set};
use liftlab_solver::{Answer, Model, Term};

use super::failure::Risk;
use super::refinement::{self, Method, Visible};
use super::separations::Separations;
use super::{Sides, footprint};
use crate::prover::{Effort, Prover};
use crate::symbolic::{Exit, Result, Run, Way, World};
use crate::testing::{Input, plainness, tidiness};

pub(super) struct Segment {
    pub source: Run,
    pub target: Run,
    /// What may be assumed, including that the source is defined.
    pub premises: Vec<Term>,
    /// How many of those, from the first, say what is known at the start.
    pub known: usize,
    /// Terms that claims are first tried without, each with the variable to take its place.
    pub bounds: Vec<(Term, Term)>,
    /// Whether the premises cover what the source does next.
    pub has_looked_ahead: bool,
    /// The lemmas that hold under them.
    pub separations: Separations,
}

pub(super) struct Obligation {
    pub holds: Term,
    /// What could happen if it does not.
    pub risk: Risk,
}

impl Obligation {
    pub fn all(world: &mut World, obligations: &[Obligation]) -> Term {
        let each: Vec<Term> = obligations.iter().map(|obligation| obligation.holds).collect();
        world.all(&each)
    }
}

impl Segment {
    pub fn new(world: &mut World, source: Run, target: Run, mut premises: Vec<Term>) -> Segment {
        let known = premises.len();
        premises.extend(source.assumptions.iter().chain(&target.assumptions));
        premises.extend(source.hazards.iter().map(|hazard| world.not(hazard.happens)));
        let separations = Separations::default();
        Segment { source, target, premises, known, bounds: Vec::new(), has_looked_ahead: false, separations }
    }

    /// A cheap attempt at a goal, on a path.
    pub fn proves_in_focus(&self, world: &mut World, prover: &mut Prover, path: &[Term], goal: Term) -> bool {
        let (known, others) = self.premises.split_at(self.known);
        prover.proves_in_focus(world, [&[known, path].concat(), others], goal) == Some(true)
    }

    /// The target is defined, makes only the source's calls, and leaves as the source does. `partners` has the source's
    /// block for each at which the target may stop.
    pub fn obligations(
        &self,
        world: &mut World,
        sides: &Sides,
        partners: &Map<Block, Block>,
        method: Method,
    ) -> Result<Vec<Obligation>> {
        let mut all = Vec::new();
        let excused: Set<Term> = self.source.hazards.iter().map(|hazard| hazard.happens).collect();
        for hazard in self.target.hazards.iter().filter(|hazard| !excused.contains(&hazard.happens)) {
            all.push(Obligation { holds: world.not(hazard.happens), risk: Risk::Undefined(hazard.inst) });
        }
        for event in &self.target.events {
            let holds = refinement::event(world, sides, &self.source.events, event, method)?;
            all.push(Obligation { holds, risk: Risk::UnmatchedCall(event.inst) });
        }
        for exit in &self.target.exits {
            let (way, risk) = match exit.way {
                Way::Return => (Some(Way::Return), Risk::OtherResult),
                Way::Unwind => (Some(Way::Unwind), Risk::Unwinding),
                Way::Overrun(header) => (None, Risk::Overrun(header)),
                Way::Stop(block) => (partners.get(&block).copied().map(Way::Stop), Risk::OutOfStep(block)),
            };
            all.push(Obligation { holds: self.is_met(world, sides, exit, way, method)?, risk });
        }
        all.push(Obligation { holds: footprint::lifetimes(world, sides, self)?, risk: Risk::SharedAddress });
        Ok(all)
    }

    /// What must hold besides, unless each obligation was met write by write: the writes are then the same.
    pub fn write_obligations(&self, world: &mut World, sides: &Sides) -> Result<Vec<Obligation>> {
        footprint::writes(world, sides, self)
    }

    /// An input for which a condition holds at the entry: that of its model, or one that is simpler to read.
    pub fn input(
        &self,
        world: &mut World,
        sides: &Sides,
        prover: &mut Prover,
        holds: Term,
        mut model: Model,
    ) -> Result<Input> {
        let mut wanted = holds;
        for wish in [tidiness(world, &sides.source), plainness(world, &sides.source)] {
            wanted = world.and(wanted, wish);
            let Answer::Sat(simpler) = prover.find(world, &self.premises, wanted, Effort::Slight) else { break };
            model = simpler;
        }
        Input::from_model(world, &sides.source, &self.source.events, &model)
    }

    /// If the target takes an exit, the source leaves in the given way, with the same result and effects.
    fn is_met(
        &self,
        world: &mut World,
        sides: &Sides,
        target: &Exit,
        way: Option<Way>,
        method: Method,
    ) -> Result<Term> {
        let is_taken = target.state.is_reached(world);
        let mut options = vec![world.not(is_taken)];
        for source in self.source.exits.iter().filter(|source| Some(source.way) == way) {
            let visible = if let Way::Stop(_) = source.way { Visible::ToCallee } else { Visible::ToCaller };
            let effects =
                refinement::effects(world, sides, [&source.state.effects, &target.state.effects], visible, method)?;
            let all =
                [source.state.is_reached(world), refinement::values(world, &source.value, &target.value), effects];
            options.push(world.all(&all));
        }
        Ok(world.any(&options))
    }
}
