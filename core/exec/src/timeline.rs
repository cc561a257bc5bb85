//! Stepping back, by running again from an earlier copy of the machine.

use liftlab_ir::limits;

use crate::{Datum, Machine, NoHost, Result};

/// The least number of steps between copies.
const FIRST_SPACING: u64 = 1 << 16;
/// Copies beyond this many, or beyond [`limits::RUN_BYTES`] together, are thinned out.
const MOST_COPIES: usize = 32;

/// A run that can move to any step. It has no host, so it is the same every time.
pub struct Timeline<'m> {
    current: Machine<'m>,
    outcome: Option<Result<Datum>>,
    /// In order of their steps. The first is the start.
    copies: Vec<Machine<'m>>,
    spacing: u64,
}

impl<'m> Timeline<'m> {
    /// Takes a machine on which a run has been started.
    pub fn new(machine: Machine<'m>) -> Self {
        let mut timeline =
            Timeline { copies: vec![machine.clone()], current: machine, outcome: None, spacing: FIRST_SPACING };
        timeline.advance(0);
        timeline
    }

    /// The machine at the current step.
    pub fn machine(&self) -> &Machine<'m> {
        &self.current
    }

    /// How the run ended, if the current step is its last.
    pub fn outcome(&self) -> Option<&Result<Datum>> {
        self.outcome.as_ref()
    }

    pub fn step_forward(&mut self) {
        self.seek(self.current.steps() + 1);
    }

    pub fn step_back(&mut self) {
        self.seek(self.current.steps().saturating_sub(1));
    }

    /// Moves to where [`Machine::steps`] is `step`, or as near to it as the run goes.
    pub fn seek(&mut self, step: u64) {
        let copy = self.copies.iter().rfind(|copy| copy.steps() <= step).unwrap_or(&self.copies[0]);
        if step < self.current.steps() || copy.steps() > self.current.steps() {
            (self.current, self.outcome) = (copy.clone(), None);
            self.advance(0);
        }
        while self.outcome.is_none() && self.current.steps() < step {
            let next_copy = self.copies[self.copies.len() - 1].steps() + self.spacing;
            self.advance(step.min(next_copy) - self.current.steps());
            if self.outcome.is_none() && self.current.steps() == next_copy {
                self.keep_copy();
            }
        }
    }

    fn advance(&mut self, steps: u64) {
        self.outcome = self.current.advance(steps, &mut NoHost).transpose();
    }

    fn keep_copy(&mut self) {
        self.copies.push(self.current.clone());
        let bytes: u64 = self.copies.iter().map(|copy| copy.memory().used()).sum();
        if self.copies.len() > MOST_COPIES || bytes > limits::RUN_BYTES {
            self.copies = std::mem::take(&mut self.copies).into_iter().step_by(2).collect();
            self.spacing *= 2;
        }
    }
}
