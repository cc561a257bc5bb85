//! Both sides unrolled from their entries, with no invariant. This proves loops of few trips, and finds inputs.
//!
//! | Module | Job |
//! |---|---|
//! | `cases` | One way through the source's loops at a time. Counters are then constants, and copied work is the same term |
//! | `scout` | Finds the way that an input takes, and the condition for taking it |
//! | `pruning` | Keeps a run to what is possible under that condition |
//! | `merged` | All ways at once, for when there are too many |

mod cases;
mod merged;
mod pruning;
mod scout;

use liftlab_certificate::Certificate;
use liftlab_solver::{Answer, Term};

use super::names::Names;
use super::refinement::Method;
use super::segment::{Obligation, Segment};
use super::{Sides, prepare};
use crate::budget::{self, Allowance};
use crate::prover::{Effort, Prover};
use crate::symbolic::{FunctionInModule, Result, Run, Way, World};
use crate::testing::Input;

pub(crate) enum Bounded {
    /// No run is longer than the bound, so there is no difference at all.
    Complete,
    /// There is none among the runs that end before the input makes a loop go round more often than this.
    Within(u32),
    /// They may differ on this input.
    Suspect(Box<Input>),
    /// The budget or the model does not suffice, or the bound would say too little.
    Undecided,
}

pub(crate) fn unroll(subjects: [FunctionInModule; 2], certificate: &Certificate, factor: u32) -> Bounded {
    let attempt = |search: fn(&mut World, &Sides, &Names, &mut Prover) -> Result<Bounded>, allowance: Allowance| {
        let (mut world, sides) = prepare(subjects, allowance.steps)?;
        search(&mut world, &sides, &Names::new(&sides, certificate), &mut Prover::new(allowance.conflicts))
    };
    match attempt(cases::search, budget::CASES.times(factor)) {
        Ok(Bounded::Undecided) | Err(_) => {
            attempt(merged::search, budget::MERGED.times(factor)).unwrap_or(Bounded::Undecided)
        }
        Ok(outcome) => outcome,
    }
}

/// `None` if the two runs of a segment that starts at the entries agree.
fn compare(world: &mut World, sides: &Sides, segment: &Segment, prover: &mut Prover) -> Result<Option<Bounded>> {
    let differ = |world: &mut World, method| {
        let mut obligations = segment.obligations(world, sides, &Default::default(), method)?;
        if method != Method::History {
            obligations.extend(segment.write_obligations(world, sides)?);
        }
        let agree = Obligation::all(world, &obligations);
        Ok(world.not(agree))
    };
    let histories_differ = differ(world, Method::History)?;
    if histories_differ == world.no {
        return Ok(None);
    }
    let differ = differ(world, Method::Assignment)?;
    let model = match prover.find(world, &segment.premises, differ, Effort::Full) {
        Answer::Unsat => return Ok(None),
        Answer::Unknown(_) => return Ok(Some(Bounded::Undecided)),
        Answer::Sat(model) => model,
    };
    Ok(Some(Bounded::Suspect(Box::new(segment.input(world, sides, prover, differ, model)?))))
}

/// When a run is cut short by its bound.
fn overruns(world: &mut World, run: &Run) -> Term {
    let exits = run.exits.iter().filter(|exit| matches!(exit.way, Way::Overrun(_)));
    let each: Vec<Term> = exits.map(|exit| exit.state.is_reached(world)).collect();
    world.any(&each)
}
