//! Setting a lab's tasks, and what can be wrong with one.

use super::{PartId, Trace};
use crate::protocol::{Goal, Lab, Task};
use crate::{Error, passes};

/// What a goal calls an edit by hand, in the place of a pass.
pub(super) const EDIT: &str = "edit";

impl Trace {
    /// Makes the trace a lab that starts at the current step, or with `None` an ordinary trace again.
    pub fn set_lab(&mut self, lab: Option<Lab>) -> Result<(), Error> {
        let start = self.resolve(self.place);
        if let Some(fault) = lab.iter().flat_map(|lab| self.faults_of(lab, start)).next() {
            return Err(Error::request(fault));
        }
        self.steps.iter_mut().for_each(|step| step.is_given = false);
        for id in Vec::from_iter(self.ancestry(start)) {
            self.steps[id.step].is_given = lab.is_some();
        }
        self.lab = lab;
        Ok(())
    }

    /// What is wrong with each task that a lab should not have. A stored lab is opened in spite of these.
    pub(crate) fn faults_of(&mut self, lab: &Lab, start: PartId) -> Vec<String> {
        let fault = |(task, number)| self.validate(task, start).err().map(|why| format!("task {number}: {why}"));
        lab.tasks.iter().zip(1usize..).filter_map(fault).collect()
    }

    fn validate(&mut self, task: &Task, start: PartId) -> Result<(), Error> {
        if task.goals.is_empty() {
            return Err(Error::request("it has no goal, so there is nothing to check"));
        }
        for goal in &task.goals {
            let fault = match goal {
                Goal::Uses { pass } if pass != EDIT && self.passes.parse(pass)?.len() != 1 => {
                    "name one pass for each goal"
                }
                Goal::Runs { count, .. } if !Goal::COUNTS.contains(&&**count) => "that cannot be counted",
                Goal::Contains { text } | Goal::Lacks { text } if text.trim().is_empty() => {
                    "a goal has no text to look for"
                }
                Goal::Answer { accepted } if accepted.iter().all(|text| text.trim().is_empty()) => {
                    "no answer is accepted"
                }
                _ => continue,
            };
            return Err(Error::request(fault));
        }
        if needs_a_step(task) {
            passes::require_function(self.module_at(start)?, &task.function)?;
        }
        Ok(())
    }
}

/// Whether a task is about its function, and not only about a typed answer.
pub(super) fn needs_a_step(task: &Task) -> bool {
    task.goals.iter().any(|goal| !matches!(goal, Goal::Answer { .. }))
}
