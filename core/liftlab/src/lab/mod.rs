//! Grading what students hand in.

mod marking;

use liftlab_ir::limits;

pub(crate) use self::marking::Marker;
use crate::protocol::{Lab, TaskMark};
use crate::{Document, Error, Input, Passes, Trace};

/// Grades submissions against a teacher's lab.
///
/// Of a submission it takes only the commands and the typed answers. It runs those commands on the lab's own input,
/// and holds the results against the lab's own tasks.
pub struct Grader {
    document: Document,
    lab: Lab,
    passes: Passes,
    marker: Marker,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grade {
    /// As the student typed it.
    pub name: String,
    /// One for each task.
    pub marks: Vec<TaskMark>,
}

impl Grader {
    pub fn new(document: Document, passes: Passes) -> Result<Self, Error> {
        let lab = document.lab.clone().ok_or_else(|| Error::input("this trace has no tasks, so it is no lab"))?;
        Ok(Grader { document, lab, passes, marker: Marker::default() })
    }

    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    pub fn grade(&mut self, submission: &Document) -> Result<Grade, Error> {
        match &submission.lab {
            None => return Err(Error::input("it is a trace, but of no lab")),
            Some(other) if other.title != self.lab.title => {
                return Err(Error::input(format!("it is of the lab `{}`", other.title)));
            }
            Some(_) => {}
        }
        if submission.steps.len() > self.document.steps.len() + limits::LAB_STEPS {
            return Err(Error::limit(format!("it is past the limit of {} steps for a lab", limits::LAB_STEPS)));
        }
        let (given, mut records) = (&self.document.steps, submission.steps.clone());
        records[0].command = given[0].command.clone();
        let input = Input::new(&self.document.input.name, self.document.input.content.as_bytes())?;
        let (mut trace, made) = Trace::afresh(input, self.passes.clone(), &records, limits::LAB_INSTRUCTIONS)?;

        // A step is the teacher's if the lab has the same command at the same place.
        let mut twins = vec![Some(0)];
        trace.give(0);
        for (record, step) in records.iter().zip(&made).skip(1) {
            let from = record.from.and_then(|from| Some((twins[from.step]?, from.part)));
            let is_twin = |other: &crate::format::StepRecord| {
                other.is_given
                    && other.command == record.command
                    && other.from.map(|from| (from.step, from.part)) == from
            };
            twins.push(given.iter().position(is_twin).filter(|_| from.is_some()));
            step.filter(|_| twins[twins.len() - 1].is_some()).into_iter().for_each(|step| trace.give(step));
        }
        (trace.lab, trace.work) = (Some(self.lab.clone()), submission.work.clone());
        Ok(Grade {
            name: submission.work.name.clone(),
            marks: self.marker.mark(&trace.attempt(given.iter().skip(1).filter(|step| step.is_given).count() + 1)?),
        })
    }
}
