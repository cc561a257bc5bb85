//! Choosing a function. One of a large binary is lifted then, and those steps stay only if the user builds on them.

use std::ops::Range;

use super::Workspace;
use crate::lifter::lifted_names;
use crate::protocol::Place;
use crate::trace::lift_from_bytes;
use crate::{Error, LiftOptions, lifting};

impl Workspace {
    pub(super) fn choose(&mut self, function: Option<String>) -> Result<(), Error> {
        if let Some(name) = &function
            && !self.trace.viewer().functions().contains(name)
        {
            self.fetch(name)?;
        }
        self.function = function;
        if self.is_about_others(self.place().step) {
            self.go_to_a_listed_step()?;
        }
        Ok(())
    }

    /// A function of a binary that this branch has not lifted is found on another, or else lifted on a new one.
    fn fetch(&mut self, name: &str) -> Result<(), Error> {
        let Some(binary) = self.trace.lifter.binary() else {
            return Err(Error::no_function(name, self.trace.viewer().functions().iter().map(String::as_str)));
        };
        lifting::find_function(binary, name)?;
        let lifts_it = |&step: &usize| {
            let code = self.trace.lifter.code(&self.trace.history, step).unwrap_or_default();
            code.iter().any(|function| function.symbol.name == name)
        };
        if let Some(step) = self.trace.history.step(0).children.iter().copied().find(lifts_it) {
            self.trace.go_to(Place::after(self.trace.history.onward(step).last().unwrap_or(step)))?;
            if let Some(look) = self.unused_look().filter(|look| look.start != step) {
                let place = self.trace.place();
                self.forget_from(look.start);
                self.trace.go_to(place)?;
            }
            return Ok(());
        }
        let Some(look) = self.unused_look() else { return self.look_at(vec![name.to_owned()]) };

        let (earlier, place) = (lifted_names(&self.trace.history, look.start).to_vec(), self.trace.place());
        self.forget_from(look.start);
        let outcome = self.look_at(vec![name.to_owned()]);
        if outcome.is_err() {
            // A command that fails changes nothing, and lifting the same again gives the same steps.
            self.look_at(earlier)?;
            self.trace.go_to(place)?;
        }
        outcome
    }

    fn look_at(&mut self, functions: Vec<String>) -> Result<(), Error> {
        let first = self.trace.history.steps().len();
        lift_from_bytes(&mut self.trace, &LiftOptions { functions, ..LiftOptions::default() })?;
        self.look = Some(first..self.trace.history.steps().len());
        Ok(())
    }

    /// The last look, unless a step has been made since, or a note, a lab or a comparison needs it.
    fn unused_look(&self) -> Option<Range<usize>> {
        let (look, steps) = (self.look.clone()?, self.trace.history.steps());
        let is_annotated = steps[look.clone()].iter().any(|step| step.note.is_some() || step.is_given);
        let is_compared = self.trace.base.is_some_and(|base| look.contains(&base.step));
        if look.end != steps.len() || is_annotated || is_compared {
            return None;
        }
        Some(look)
    }

    /// Later steps get the same numbers, so all that is kept by number goes too.
    fn forget_from(&mut self, first: usize) {
        self.trace.history.truncate(first);
        self.trace.lifter.truncate(first);
        self.shown.clear();
        self.look = None;
        self.guessed = None;
        self.following = None;
    }
}
