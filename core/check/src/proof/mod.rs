//! Proofs that a target refines its source.
//!
//! | Module | Job |
//! |---|---|
//! | `premises` | What must be so of the two headers and bodies before anything is run |
//! | `relation` | Where both sides are cut, and the candidates for what holds there |
//! | `simulation` | Drops candidates until the rest are inductive, and sees whether they suffice |
//! | `bounded` | Both sides unrolled from their entries |
//! | `segment` | One run of each side, and what must be true of the two |
//! | `guides` | How the source follows the target's choices and values |
//! | `refinement` | What it is for a value, a memory or a call to refine another |

mod bounded;
mod claim;
mod guides;
mod premises;
mod prover;
mod refinement;
mod relation;
mod segment;
mod simulation;

use liftlab_hints::Certificate;

pub(crate) use self::bounded::{Bounded, unroll};
use self::claim::Names;
pub(crate) use self::premises::of_signatures;
use self::prover::Prover;
use crate::symbolic::{Program, Result, Subject, World};

/// What the solver may spend on a simulation, in conflicts.
const CONFLICTS: u64 = 60_000;

/// The two functions, ready to be run.
pub(crate) struct Sides<'m> {
    pub source: Program<'m>,
    pub target: Program<'m>,
}

fn prepare<'m>(subjects: [Subject<'m>; 2]) -> Result<(World, Sides<'m>)> {
    premises::of_subjects(subjects)?;
    let mut world = World::new(&subjects)?;
    let [source, target] = Program::pair(&mut world, subjects)?;
    let sides = Sides { source, target };
    premises::of_programs(&world, &sides)?;
    Ok((world, sides))
}

/// Proves refinement for any number of trips. The inner error says which step of the proof fails.
pub(crate) fn simulate(subjects: [Subject; 2], certificate: &Certificate) -> Result<std::result::Result<(), String>> {
    let (mut world, sides) = prepare(subjects)?;
    simulation::prove(&mut world, &sides, &Names::new(&sides, certificate), certificate, &mut Prover::new(CONFLICTS))
}
