//! What each stage of a check may spend. Together they are to end within about five seconds, which the benchmark
//! `proofs` measures.

/// What some proofs may still spend between them.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// Of the solver.
    pub conflicts: u64,
    /// Of symbolic execution.
    pub steps: usize,
}

impl Allowance {
    pub fn times(self, factor: u32) -> Allowance {
        Allowance {
            conflicts: self.conflicts.saturating_mul(factor.into()),
            steps: self.steps.saturating_mul(factor as usize),
        }
    }

    /// Sets one part in so many of the conflicts aside. The steps only end a run that is too long, and are not shared.
    pub fn take_share(&mut self, parts: u64) -> Allowance {
        let share = Allowance { conflicts: self.conflicts / parts, steps: self.steps };
        self.conflicts -= share.conflicts;
        share
    }

    /// Takes back what is left of a share.
    pub fn give_back(&mut self, share: Allowance) {
        self.conflicts += share.conflicts;
        self.steps = share.steps;
    }
}

/// The proof by simulation, with those of all changed callees.
pub(crate) fn proof(loops: usize) -> Allowance {
    // Each loop brings its own easy questions, and a thousand conflicts of those take about a hundredth of a second.
    Allowance { conflicts: 60_000 + 1_000 * loops.min(40) as u64, steps: 1_500_000 }
}

/// One part in so many of that goes to a proof by names alone, before a certificate is guessed.
pub(crate) const BEFORE_GUESSING: u64 = 4;
/// The proof under an interface and assumptions.
pub(crate) const CONDITIONAL: Allowance = Allowance { conflicts: 60_000, steps: 1_000_000 };
/// The same for a claim that is plain but for its callees or its frame. Circuits and unrolling may still follow that.
pub(crate) const CALLEES_APART: Allowance = Allowance { conflicts: 20_000, steps: 500_000 };
/// The second attempt, with circuits for floats.
pub(crate) const CIRCUITS: Allowance = Allowance { conflicts: 10_000, steps: 200_000 };
/// Unrolling by cases, and then with all cases merged.
pub(crate) const CASES: Allowance = Allowance { conflicts: 20_000, steps: 1_500_000 };
pub(crate) const MERGED: Allowance = Allowance { conflicts: 15_000, steps: 500_000 };
/// Asking whether any choice of the source gives what one run of the target did. Shrinking asks some dozens of times.
pub(crate) const OUTCOMES: Allowance = Allowance { conflicts: 200, steps: 10_000 };
/// The interpreter's steps for all generated runs together, and again for making a counterexample small.
pub(crate) const TESTING: u64 = 20_000_000;

/// All walks and queries of one exploration, and what one walk and one query may take of that.
pub(crate) const EXPLORING: Allowance = Allowance { conflicts: 50_000, steps: 4_000_000 };
pub(crate) const ONE_PATH: Allowance = Allowance { conflicts: 20_000, steps: 1_000_000 };
/// The conflicts for making its inputs easy to read.
pub(crate) const TIDYING: u64 = 16_000;
