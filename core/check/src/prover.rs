//! Asking the solver, first without what is summarized and then with it.

use liftlab_solver::{Answer, Budget, Solver, Term};

use crate::focus::Focus;
use crate::symbolic::World;

pub(crate) struct Prover {
    solver: Solver,
    budget: Budget,
    focus: Focus,
    /// What guesses that turn out wrong may still cost at their full share.
    patience: u64,
    /// Whether some question has gone unanswered.
    pub has_given_up: bool,
}

/// How much of what is left one question may take.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    /// The proof can go on without an answer.
    Slight,
    /// The same, and the question is a guess, of which there may be hundreds.
    Guess,
    Full,
}

/// Once wrong guesses have cost one part in so many of the budget, each further guess gets only so many conflicts.
const PATIENCE: u64 = 8;
const QUICK_GUESS: u64 = 400;

/// Preparing a query costs about a conflict for each so many of its conditions.
const CONDITIONS_PER_CONFLICT: u64 = 4;

impl Prover {
    pub fn new(conflicts: u64) -> Self {
        Self {
            solver: Solver::new(),
            budget: Budget::new(conflicts),
            focus: Focus::default(),
            patience: conflicts / PATIENCE,
            has_given_up: false,
        }
    }

    pub fn conflicts_left(&self) -> u64 {
        self.budget.conflicts
    }

    pub fn proves(&mut self, world: &mut World, premises: &[Term], goal: Term, effort: Effort) -> bool {
        let fails = world.not(goal);
        self.find(world, premises, fails, effort) == Answer::Unsat
    }

    /// A slight attempt, with all that is `known` and those `others` that seem to matter. `None` if they all do.
    pub fn proves_in_focus(&mut self, world: &mut World, [known, others]: [&[Term]; 2], goal: Term) -> Option<bool> {
        let chosen = self.focus.premises(world, others, goal)?;
        Some(self.proves(world, &[known, &chosen].concat(), goal, Effort::Guess))
    }

    /// A cheap attempt, which never looks into what is summarized.
    pub fn proves_in_outline(&mut self, world: &mut World, premises: &[Term], goal: Term) -> bool {
        let conditions = [premises, &[world.not(goal)]].concat();
        self.budget.conflicts = self.budget.conflicts.saturating_sub(1);
        let share = self.budget.conflicts / 64;
        share > 0 && self.budget.lend(share, |budget| self.solver.check(world, &conditions, budget)) == Answer::Unsat
    }

    /// Looks for a case in which the premises and the condition hold.
    pub fn find(&mut self, world: &mut World, premises: &[Term], condition: Term, effort: Effort) -> Answer {
        if condition == world.no {
            return Answer::Unsat;
        }
        let mut conditions = [premises, &[condition]].concat();
        let setup = 1 + conditions.len() as u64 / CONDITIONS_PER_CONFLICT;
        self.budget.conflicts = self.budget.conflicts.saturating_sub(setup);
        // No one question may use up the budget, since an easy way to the proof may come after it.
        let share = match effort {
            Effort::Slight => self.budget.conflicts / 16,
            Effort::Guess => (self.budget.conflicts / 16).min(self.patience.max(QUICK_GUESS)),
            Effort::Full => self.budget.conflicts - self.budget.conflicts / 3,
        };
        let before = self.budget.conflicts;
        let answer = self.budget.lend(share, |budget| {
            if budget.conflicts == 0 {
                return Answer::Unknown(liftlab_solver::Exhausted::Conflicts);
            }
            // With fewer premises there are more cases, so `Unsat` for the outline is final.
            let outline = self.solver.check(world, &conditions, budget);
            let details = if let Answer::Sat(_) = outline { world.details(&conditions) } else { Vec::new() };
            if details.is_empty() {
                return outline;
            }
            conditions.extend(details);
            self.solver.check(world, &conditions, budget)
        });
        if matches!(effort, Effort::Guess) && answer != Answer::Unsat {
            self.patience = self.patience.saturating_sub(before - self.budget.conflicts);
        }
        self.has_given_up |= matches!(answer, Answer::Unknown(_));
        answer
    }
}
