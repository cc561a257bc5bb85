//! Which steps the user sees. A compiler's log has those of all functions, and only the chosen one's are listed.

use super::Workspace;
use crate::Error;
use crate::format::Action;
use crate::protocol::Place;

impl Workspace {
    /// Whether a step is from a log, and has left the chosen function as it was.
    pub(super) fn is_about_others(&self, index: usize) -> bool {
        let step = self.trace.history.step(index);
        let (Action::Edit { by: Some(_), .. }, Some(chosen)) = (&step.action, &self.function) else { return false };
        step.recorded.is_none() && !step.parts[0].remarks.iter().any(|remark| remark.function.as_ref() == Some(chosen))
    }

    /// Such a step is still listed if the user has a note on it, or needs it to get from one branch to another.
    pub(super) fn is_listed(&self, index: usize) -> bool {
        let history = &self.trace.history;
        let step = history.step(index);
        let has_rivals = step.from.is_some_and(|from| history.step(from.step).children.len() > 1);
        let is_in_use = step.note.is_some() || has_rivals || self.trace.base.is_some_and(|base| base.step == index);
        step.is_listed() && (is_in_use || !self.is_about_others(index))
    }

    pub(super) fn undo_target(&self) -> Option<Place> {
        let history = &self.trace.history;
        let mut target = history.undo_target()?;
        while let Some(from) = history.step(target.step).from.filter(|_| !self.is_listed(target.step)) {
            target = history.settle(from);
        }
        Some(target)
    }

    pub(super) fn redo_target(&self) -> Option<Place> {
        let history = &self.trace.history;
        let mut later = history.onward(history.redo_target()?.step);
        later.find(|&step| !history.step(step).is_idle() && self.is_listed(step)).map(Place::after)
    }

    /// After a function is chosen in a log: goes to the last step that has changed it, or else on to the first.
    pub(super) fn go_to_a_listed_step(&mut self) -> Result<(), Error> {
        let earlier = if self.is_listed(self.place().step) { Some(self.place()) } else { self.undo_target() };
        let target = match earlier {
            Some(Place { step: 0, .. }) => self.redo_target().or(earlier),
            _ => earlier,
        };
        target.map_or(Ok(()), |place| self.trace.go_to(place))
    }
}
