//! What a step is called, so that no two of a trace are called the same.

use liftlab_input::log::pass_of;

use super::Workspace;
use crate::format::Action;
use crate::protocol::Place;

/// A pass in a log may change all the functions of its module.
const NAMED_FUNCTIONS: usize = 2;

impl Workspace {
    pub(super) fn title(&self, place: Place) -> String {
        match (&self.trace.history.step(place.step).action, place.part) {
            (Action::Recover { .. }, None) => "recover".to_owned(),
            _ => self.trace.history.part(self.trace.history.resolve(place)).title.clone(),
        }
    }

    /// With all that tells it from its namesakes.
    pub(super) fn full_title(&self, place: Place) -> String {
        let whole = Place::after(place.step);
        let of_step = format!("{} {}", self.title(whole), self.detail(place.step)).trim_end().to_owned();
        if self.title(place) == self.title(whole) { of_step } else { format!("{} in {of_step}", self.title(place)) }
    }

    /// Its options or its subject, and its number among the steps that have the same.
    pub(super) fn detail(&self, index: usize) -> String {
        let step = self.trace.history.step(index);
        let on = |name: &String| (Some(name) != self.function.as_ref()).then(|| format!("on @{name}"));
        let mut words = Vec::from_iter(self.number_among_namesakes(index).map(|number| format!("#{number}")));
        match &step.action {
            Action::Load { guest, .. } => words.extend(guest.clone()),
            Action::Disassemble { functions } => words.extend(functions.iter().map(|name| format!("@{name}"))),
            Action::Recover(beliefs) if !beliefs.exact => words.push("guessed".to_owned()),
            Action::Recover(beliefs) if beliefs.prototypes.is_some() => words.push("as declared".to_owned()),
            Action::Edit { by: Some(_), .. } => {
                let changed: Vec<&String> =
                    step.parts[0].remarks.iter().filter_map(|it| it.function.as_ref()).collect();
                if !changed.iter().any(|&name| Some(name) == self.function.as_ref()) {
                    words.extend(changed.into_iter().take(NAMED_FUNCTIONS).filter_map(on));
                }
            }
            Action::Edit { function, .. } => words.extend(function.iter().filter_map(on)),
            Action::Pass { pass, functions, .. } => {
                words.extend(self.trace.passes.notable_options(pass));
                words.extend(functions.iter().filter_map(on));
            }
            _ => {}
        }
        if let Some(from @ Place { part: Some(_), .. }) = step.from {
            words.push(format!("after {}", self.title(from)));
        }
        words.join(", ")
    }

    /// From 1, in the order in which they were made. `None` if it has no namesake.
    fn number_among_namesakes(&self, index: usize) -> Option<usize> {
        let action = &self.trace.history.step(index).action;
        let is_namesake = |&other: &usize| match (action, &self.trace.history.step(other).action) {
            (Action::Edit { function, by, .. }, Action::Edit { function: its, by: its_pass, .. }) => {
                let is_same_pass = by.as_deref().map(pass_of) == its_pass.as_deref().map(pass_of);
                function == its && is_same_pass && self.is_about_others(other) == self.is_about_others(index)
            }
            (Action::Pass { .. }, its) => action == its && self.trace.history.step(other).is_listed(),
            _ => false,
        };
        let earlier = (0..index).filter(is_namesake).count();
        let has_later = || (index + 1..self.trace.history.steps().len()).any(|later| is_namesake(&later));
        (earlier > 0 || has_later()).then_some(earlier + 1)
    }
}
