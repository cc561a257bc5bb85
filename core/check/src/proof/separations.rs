//! Lemmas that two places do not meet.
//!
//! A test before a vector loop keeps many pairs of lanes apart, and each load and each comparison of memories asks about
//! those pairs again. So each such condition is proved once for a segment, and is then replaced by `true` in later goals.

use liftlab_ir::OrderedSet;
use liftlab_solver::{Substitution, Term};

use crate::prover::Prover;
use crate::symbolic::World;

#[derive(Default)]
pub(super) struct Separations {
    /// The conditions that have come up, and how many of them have been tried.
    conditions: OrderedSet<Term>,
    tried: usize,
    /// Each proved condition and its opposite, with their values.
    known: Vec<(Term, Term)>,
}

impl Separations {
    /// Takes the conditions that have come up since the last time.
    pub fn collect(&mut self, world: &mut World) {
        self.conditions.extend(world.separations.drain(..));
    }

    /// A goal that is the same wherever the premises hold. Those of each call must include those of the calls before it.
    pub fn simplify(&mut self, world: &mut World, prover: &mut Prover, premises: &[Term], goal: Term) -> Term {
        self.collect(world);
        while let Some(&condition) = self.conditions.get_index(self.tried) {
            self.tried += 1;
            if world.as_bool(condition).is_none() && prover.proves_in_outline(world, premises, condition) {
                self.known.extend([(condition, world.yes), (world.not(condition), world.no)]);
            }
        }
        if self.known.is_empty() { goal } else { Substitution::new(&self.known).apply(&mut world.terms, goal) }
    }
}
