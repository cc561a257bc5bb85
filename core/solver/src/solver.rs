//! Queries: the order in which the procedures are tried, and what they may spend.

use std::fmt;

use crate::blast::Blaster;
use crate::equalities::Reduced;
use crate::{BitVec, Model, Term, Terms, integer};

/// So many steps of a walk over terms, with what is done at each, take about as long as a conflict does.
const VISITS_PER_CONFLICT: u64 = 768;
/// And so does making this many terms.
const NEW_TERMS_PER_CONFLICT: u64 = 16;

/// What queries may still spend. It counts steps, so an answer does not depend on the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Conflicts of the SAT solver; other work is charged at about the same rate. Each query subtracts what it used.
    pub conflicts: u64,
    /// The size that the circuit may reach. This bounds memory, and is not used up.
    pub gates: u64,
    /// What work that could not be stopped in time has cost beyond the conflicts. A lender pays for it.
    pub overdraft: u64,
}

impl Budget {
    /// So many conflicts, and half a million gates.
    pub fn new(conflicts: u64) -> Self {
        Self { conflicts, gates: 500_000, overdraft: 0 }
    }

    /// Pays for work that has been done.
    pub fn charge(&mut self, conflicts: u64) {
        self.overdraft += conflicts.saturating_sub(self.conflicts);
        self.conflicts = self.conflicts.saturating_sub(conflicts);
    }

    pub(crate) fn spend(&mut self, conflicts: u64) -> Result<(), Exhausted> {
        self.charge(conflicts);
        if self.conflicts == 0 { Err(Exhausted::Conflicts) } else { Ok(()) }
    }

    /// Lets `work` spend `conflicts` of this budget.
    pub fn lend<T>(&mut self, conflicts: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        let lent = conflicts.min(self.conflicts);
        let mut share = Self { conflicts: lent, overdraft: 0, ..*self };
        let result = work(&mut share);
        self.charge(lent.saturating_sub(share.conflicts) + share.overdraft);
        result
    }
}

/// The part of a [`Budget`] that did not suffice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhausted {
    Conflicts,
    Gates,
}

impl fmt::Display for Exhausted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Conflicts => "the solver used up its budget of conflicts",
            Self::Gates => "the circuit needs more gates than the solver's budget allows",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Answer {
    /// Every condition was evaluated under this model, and is true.
    Sat(Model),
    Unsat,
    Unknown(Exhausted),
}

/// Decides conditions over one [`Terms`]. It keeps circuits and learnt clauses for later queries, but no assertions.
#[derive(Default)]
pub struct Solver {
    blaster: Blaster,
    /// The visits of terms that have been paid for.
    paid_visits: u64,
}

impl Solver {
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops the circuits and clauses of earlier queries.
    pub fn forget(&mut self) {
        self.blaster = Blaster::default();
    }

    /// Whether these one-bit terms can all be true at once.
    pub fn check(&mut self, terms: &mut Terms, conditions: &[Term], budget: &mut Budget) -> Answer {
        assert!(conditions.iter().all(|&condition| terms.width(condition) == 1), "a condition has one bit");
        let (count, reduced) = (terms.count(), Reduced::new(terms, conditions));
        budget.charge((terms.count() - count) as u64 / NEW_TERMS_PER_CONFLICT);
        self.pay_for_visits(terms, budget);
        if reduced.conditions.iter().any(|&condition| terms.as_bool(condition) == Some(false)) {
            return Answer::Unsat;
        }
        let mut answer = budget
            .lend(budget.conflicts / 2, |share| integer::decide(terms, &reduced.conditions, share))
            .unwrap_or_else(|| self.blaster.decide(terms, &reduced.conditions, budget));
        if let Answer::Sat(model) = &mut answer {
            reduced.complete(terms, model);
            assert!(model.satisfies(terms, conditions), "substituting equalities keeps the models of a query");
        }
        self.pay_for_visits(terms, budget);
        answer
    }

    /// This includes the walks between queries, such as a caller's evaluations under a model.
    fn pay_for_visits(&mut self, terms: &Terms, budget: &mut Budget) {
        let due = terms.visits().saturating_sub(self.paid_visits) / VISITS_PER_CONFLICT;
        self.paid_visits += due * VISITS_PER_CONFLICT;
        budget.charge(due);
    }

    /// Looks for a counterexample: `Unsat` means that the conclusion follows from the premises.
    pub fn refute(&mut self, terms: &mut Terms, premises: &[Term], conclusion: Term, budget: &mut Budget) -> Answer {
        let fails = terms.not(conclusion);
        self.check(terms, &[premises, &[fails]].concat(), budget)
    }

    /// Turns a model of the conditions into one that is easier to read: each of the `chosen` terms, the first before
    /// the others, gets as few significant bits as the budget can find, and rather no sign.
    pub fn shrink(
        &mut self,
        terms: &mut Terms,
        conditions: &[Term],
        mut model: Model,
        chosen: &[Term],
        budget: &mut Budget,
    ) -> Model {
        let mut conditions = conditions.to_vec();
        for &term in chosen {
            for limit in limits(terms, term) {
                conditions.push(limit);
                if model.satisfies(terms, &[limit]) {
                    break;
                }
                let answer = budget.lend(budget.conflicts / 8, |share| self.check(terms, &conditions, share));
                if let Answer::Sat(smaller) = answer {
                    model = smaller;
                    break;
                }
                conditions.pop();
            }
        }
        model
    }
}

/// Ever weaker conditions which say that a term is near zero.
fn limits(terms: &mut Terms, term: Term) -> Vec<Term> {
    let width = terms.width(term);
    let inverted = terms.not(term);
    let mut limits = Vec::new();
    for bits in [0, 1, 2, 3, 4, 6, 8, 12, 16, 32].into_iter().take_while(|&bits| bits < width) {
        let bound = terms.constant(BitVec::power_of_two(width, bits));
        limits.push(terms.ult(term, bound));
        if bits > 0 {
            limits.push(terms.ult(inverted, bound));
        }
    }
    limits
}
