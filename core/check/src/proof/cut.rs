//! A point of each side, and what is taken to hold whenever both are there: the cut's *invariant*.
//!
//! The invariant is the set of candidates that have not been dropped. It has these parts:
//!
//! | Part | Says | Is used by |
//! |---|---|---|
//! | Always | Shared memory is refined by the target's, and a paired alloca is alive in the target if it is in the source | Giving the source the target's |
//! | `deferred` | But for these bytes, of which the first part and `same_allocas` say nothing | Giving the source its own there |
//! | `bindings` | A value or a variable of the source is refined by a term over the target | Substituting that term |
//! | `same_allocas` | All of a private alloca is refined by the target's | Giving the source the target's |
//! | `claims` | Anything else | Assuming it |
//! | `foreseen` | A condition without which the source is bound to be undefined. No arrival has to establish it | Assuming it |
//!
//! What no part speaks of is unknown at the cut.

use liftlab_ir::{Block, Inst, Map, Op, Value};
use liftlab_solver::Term;

use super::Sides;
use super::binding::{Binding, Slot, cell_contents, home, place_of_cell};
use super::claim::{Claim, Expr};
use super::deferred::Deferred;
use super::lanes::LaneOf;
use crate::symbolic::{
    Effects, Execution, Guide, Lanes, Node, Origins, Program, Result, State, Unguided, World, leaves,
};
use crate::{Dropped, Reason};

/// More trips than this are not written out, whatever a certificate says. The budget of steps would end first.
pub(super) const MAX_TRIPS: u32 = 100_000;

/// A point of the source and a cycle header of the target, each just after its phis.
pub(super) struct Cut {
    pub source: Block,
    pub target: Block,
    /// The trips that the source makes while the target goes on to its next cut.
    pub source_trips: u32,
    /// The trips that the source has made when the target first arrives.
    pub entry_trips: Option<Expr>,
    /// Guesses at what the source computes on its `source_trips`.
    pub lanes: Map<Inst, LaneOf>,
    pub deferred: Vec<Deferred>,
    pub bindings: Vec<Binding>,
    pub same_allocas: Vec<Inst>,
    pub claims: Vec<Claim>,
    pub foreseen: Vec<Claim>,
    pub dropped: Vec<(Dropped, Reason)>,
    pub is_reached: bool,
}

/// A state, with what is known of its variables.
pub(super) struct KnownState {
    pub state: State,
    pub assumptions: Vec<Term>,
}

impl Cut {
    pub fn new(source: Block, target: Block) -> Cut {
        Cut {
            source,
            target,
            source_trips: 1,
            entry_trips: None,
            lanes: Map::default(),
            deferred: Vec::new(),
            bindings: Vec::new(),
            same_allocas: Vec::new(),
            claims: Vec::new(),
            foreseen: Vec::new(),
            dropped: Vec::new(),
            is_reached: false,
        }
    }

    /// Any state in which the target can be here.
    pub fn target_state(&self, world: &mut World, sides: &Sides, guide: &mut dyn Guide) -> Result<KnownState> {
        let program = &sides.target;
        let mut effects = unknown_effects(world, program, "target");
        for (local, is_dormant) in program.locals.values().zip(&mut effects.dormant) {
            *is_dormant = if local.is_marked { world.var("dormant", 1) } else { world.no };
        }
        let mut execution = Execution::new(world, program, guide, State::new(effects), false)?;
        execution.restore(self.target, &mut |world, inst, is_needed| {
            if is_needed { in_any_run(world, program, inst).map(Some) } else { Ok(None) }
        })?;
        execution.assume_branches_to(self.target)?;
        Ok(KnownState { state: execution.state, assumptions: execution.run.assumptions })
    }

    /// The source's state with every binding substituted: in `actual`, or else in any state in which it can be here.
    pub fn source_state(
        &self,
        world: &mut World,
        sides: &Sides,
        target: &State,
        actual: Option<&State>,
    ) -> Result<KnownState> {
        let program = &sides.source;
        let mut effects = match actual {
            Some(state) => state.effects.clone(),
            None => unknown_effects(world, program, "source"),
        };
        // On an arrival, the target has been given the source's deferred bytes already.
        let mut theirs = target.effects.clone();
        if actual.is_none() && !self.deferred.is_empty() {
            let any = Effects { shared: world.unknown_memory("deferred", false), ..effects.clone() };
            theirs = self.caught_up(world, sides, target, &any)?;
        }
        self.share_memory(world, sides, &mut effects, &theirs);
        let mut bound = self.substitute(world, sides, &mut effects, target);
        if actual.is_none() {
            self.share_addresses(world, sides, &mut bound, target)?;
        }

        let mut guide = Unguided;
        let mut execution = Execution::new(world, program, &mut guide, State::new(effects), false)?;
        execution.restore(self.source, &mut |world, inst, is_needed| {
            if let Some(value) = bound.remove(&inst) {
                return Ok(Some(value));
            }
            // A `freeze` has made its choice, which a more defined operand does not take back.
            if !is_needed && program.module.op(inst) != Op::Freeze {
                return Ok(None);
            }
            match actual {
                Some(state) => program.value_in(world, state, inst.into()).map(Some),
                None => arbitrary(world, program, inst).map(Some),
            }
        })?;
        execution.assume_branches_to(self.source)?;
        Ok(KnownState { state: execution.state, assumptions: execution.run.assumptions })
    }

    /// The target's effects, with the bytes that the source has wherever a store is deferred.
    pub fn caught_up(&self, world: &mut World, sides: &Sides, target: &State, source: &Effects) -> Result<Effects> {
        let mut effects = target.effects.clone();
        for deferred in &self.deferred {
            deferred.copy(world, sides, target, source, &mut effects)?;
        }
        Ok(effects)
    }

    /// Gives the source the memory that the target's refines.
    fn share_memory(&self, world: &World, sides: &Sides, source: &mut Effects, target: &Effects) {
        source.shared = target.shared;
        for &alloca in &self.same_allocas {
            let index = home(&sides.source, alloca);
            source.private[index] = target.private[index];
        }
        // An alloca without a partner is taken to be alive, which only gives the source less undefined behaviour.
        for (local, is_dormant) in sides.source.locals.values().zip(&mut source.dormant) {
            *is_dormant = match sides.target.locals.values().position(|other| other.pointer == local.pointer) {
                Some(partner) if local.is_marked => target.dormant[partner],
                _ => world.no,
            };
        }
    }

    /// Puts the bindings of variables into the source's effects, and gives those of its instructions.
    fn substitute(&self, world: &mut World, sides: &Sides, effects: &mut Effects, target: &State) -> Map<Inst, Lanes> {
        let mut bound = Map::default();
        for binding in &self.bindings {
            let Some(value) = binding.value(world, sides, target) else { continue };
            match binding.slot {
                Slot::Value(inst) => _ = bound.insert(inst, value),
                Slot::Counter => effects.counter = value[0],
                Slot::Cell(alloca, offset) => {
                    let chunk = cell_contents(world, sides, &binding.candidates[0], &value);
                    let place = place_of_cell(world, &sides.source, (alloca, offset), chunk.marks.len() as u32);
                    let memory = &mut effects.private[home(&sides.source, alloca)];
                    *memory = world.memory(Node::Store { before: *memory, place, chunk });
                }
            }
        }
        bound
    }

    /// A pointer that another stands for has that one's address, unless it is poison, whose bits mean nothing.
    fn share_addresses(
        &self,
        world: &mut World,
        sides: &Sides,
        bound: &mut Map<Inst, Lanes>,
        target: &State,
    ) -> Result<()> {
        for claim in &self.claims {
            let Claim::StandsFor(Expr::Value(_, Value::Inst(old)), new) = claim else { continue };
            if bound.contains_key(old) {
                continue;
            }
            let Some(&[new]) = new.evaluate(world, sides, [target, target]).as_deref() else { continue };
            let mut own = arbitrary(world, &sides.source, *old)?;
            if world.width(own[0].bits) == world.width(new.bits) {
                own[0].bits = new.bits;
                bound.insert(*old, own);
            }
        }
        Ok(())
    }
}

fn unknown_effects(world: &mut World, program: &Program, side: &str) -> Effects {
    let mut effects = Effects::initial(world, program);
    effects.shared = world.unknown_memory("shared", false);
    for (index, memory) in effects.private.iter_mut().enumerate() {
        *memory = world.unknown_memory(&format!("{side} {index}"), true);
    }
    effects.counter.bits = world.var("counter", 64);
    effects.counter.poison = world.var("poison", 1);
    effects
}

/// Any value that an instruction can have in a true run. The source of a simulation makes none, since it takes over the
/// target's values where its own are poison.
pub(super) fn in_any_run(world: &mut World, program: &Program, inst: Inst) -> Result<Lanes> {
    let mut lanes = arbitrary(world, program, inst)?;
    if !program.open.contains(&Value::Inst(inst))
        && let Some(provenance) = super::cursors::provenance(world, program, inst)?
    {
        lanes[0].provenance = provenance;
    }
    Ok(lanes)
}

/// Any value of an instruction's type. One that may depend on `undef` stays open.
fn arbitrary(world: &mut World, program: &Program, inst: Inst) -> Result<Lanes> {
    let module = program.module;
    let lanes = world.arbitrary(module.name_text(inst), &leaves(module, module.type_of(inst))?);
    if program.open.contains(&Value::Inst(inst)) {
        for lane in &lanes {
            world.open_from(lane.bits, Origins::ANY);
            if lane.provenance != world.exposed {
                world.open_from(lane.provenance, Origins::ANY);
            }
        }
    }
    Ok(lanes)
}
