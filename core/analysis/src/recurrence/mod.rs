//! How values change from trip to trip, as add-recurrences.
//!
//! In `for (i = 0; …; i++) for (j = 0; …; j++)`, with rows of `n` words, the address `&a[i][j + 1]` starts at `a + 4`.
//! Each trip of the outer loop adds `4·n`, and each of the inner loop adds 4. That is a [`Recurrence`]. Its start and its
//! steps are symbolic: they may hold any value that the loops leave alone.
//!
//! | Module | Job |
//! |---|---|
//! | `expr` | Symbolic integers of a fixed width, whose arithmetic wraps |
//! | `definition` | What an instruction computes, as such an integer. Nothing else here reads arithmetic from the IR |
//! | `induction` | One loop: a value in terms of its header's phis, and what a trip adds to it |
//! | `progression` | One loop: a value as a start and a step, both of which a pass can compute |
//! | `trip_count` | How often one loop goes round |
//! | `polynomial`, `interval` | Sums of products, and ranges, of true integers, whose arithmetic does not wrap |
//! | `nest` | A loop with those inside it, and the recurrence of a value there |

mod definition;
mod expr;
mod induction;
mod interval;
mod nest;
mod polynomial;
mod progression;
mod trip_count;

pub use self::expr::{Expr, ExprKind};
pub use self::interval::{Interval, UNBOUNDED};
pub use self::nest::LoopNest;
pub(crate) use self::polynomial::Polynomial;
pub use self::progression::{Extension, Progression, Progressions};
pub use self::trip_count::{TripCount, Uncounted};
use crate::LoopId;

/// `start`, plus each step times the number of trips that its loop has made.
#[derive(Clone, Debug)]
pub(crate) struct Recurrence {
    pub start: Polynomial,
    /// No step is zero, and no loop has two.
    pub steps: Vec<(LoopId, Polynomial)>,
    /// A recurrence always equals its value modulo the value's width. An exact one equals the signed value itself, which
    /// is what lets it be extended and compared.
    pub is_exact: bool,
}

impl Recurrence {
    fn invariant(start: Polynomial) -> Recurrence {
        Recurrence { start, steps: Vec::new(), is_exact: true }
    }

    fn constant(value: i64) -> Recurrence {
        Recurrence::invariant(Polynomial::constant(value.into()))
    }

    /// The number of trips that a loop has made.
    fn trips_of(id: LoopId) -> Recurrence {
        Recurrence { start: Polynomial::default(), steps: vec![(id, Polynomial::constant(1))], is_exact: true }
    }

    /// What each trip of a loop adds.
    pub fn step_in(&self, id: LoopId) -> Polynomial {
        match self.steps.iter().find(|(own, _)| *own == id) {
            Some((_, step)) => step.clone(),
            None => Polynomial::default(),
        }
    }

    fn plus(mut self, other: &Recurrence) -> Recurrence {
        self.start = self.start.plus(&other.start);
        for (id, step) in &other.steps {
            match self.steps.iter_mut().find(|(own, _)| own == id) {
                Some((_, own_step)) => *own_step = own_step.plus(step),
                None => self.steps.push((*id, step.clone())),
            }
        }
        self.steps.retain(|(_, step)| !step.is_zero());
        self.exact_if(other.is_exact)
    }

    fn minus(self, other: &Recurrence) -> Recurrence {
        let start = other.start.negated();
        let steps = other.steps.iter().map(|(id, step)| (*id, step.negated())).collect();
        self.plus(&Recurrence { start, steps, is_exact: other.is_exact })
    }

    /// `None` if both change, since the steps of their product would then change too, or if the product grows large.
    fn times(&self, other: &Recurrence) -> Option<Recurrence> {
        let (varying, factor) = if other.steps.is_empty() { (self, other) } else { (other, self) };
        if !factor.steps.is_empty() {
            return None;
        }
        let mut steps = Vec::new();
        for (id, step) in &varying.steps {
            steps.push((*id, step.times(&factor.start)?));
        }
        steps.retain(|(_, step)| !step.is_zero());
        Some(Recurrence {
            start: varying.start.times(&factor.start)?,
            steps,
            is_exact: self.is_exact && other.is_exact,
        })
    }

    fn exact_if(mut self, condition: bool) -> Recurrence {
        self.is_exact &= condition;
        self
    }
}
