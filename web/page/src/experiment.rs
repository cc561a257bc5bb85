//! Running the function before and after the step, on the input that the user last gave.

use std::rc::Rc;

use liftlab::protocol::{Answer, Command, Job, Moment, Reply, RunInput, RunReport, Side, Subjects};
use yew::prelude::*;

use crate::questions::{use_answer, use_reply};
use crate::state::{Same, Topic};

#[derive(Clone, PartialEq)]
pub struct Experiment {
    pub reply: Option<Same<Reply>>,
    /// `None` until the user has run the function, or if the input is for other parameters than it has here.
    pub input: Option<Rc<RunInput>>,
    pub before: Option<Same<Answer>>,
    pub after: Option<Same<Answer>>,
    /// The side that is being stepped through, and how far.
    pub pause: UseStateHandle<Option<(Side, u64)>>,
    pub paused: Option<Same<Answer>>,
}

/// `is_wanted` says whether a pane needs the function's text even if there is no input yet.
#[hook]
pub fn use_experiment(topic: &Topic, input: Option<Rc<RunInput>>, is_wanted: bool) -> Experiment {
    let reply = use_reply((is_wanted || input.is_some()).then_some(Command::Subjects), topic.clone());
    let subjects = subjects_in(reply.as_deref());
    let input =
        input.filter(|input| subjects.is_some_and(|subjects| subjects.parameters.len() == input.arguments.len()));
    let pause = use_state_eq(|| None);
    use_effect_with((topic.clone(), input.clone()), {
        let pause = pause.setter();
        move |_| pause.set(None)
    });

    let job = |side, steps| {
        let subject = if side == Side::Before { subjects?.before.clone()? } else { subjects?.after.clone() };
        Some(Job::Run { subject, input: RunInput::clone(input.as_ref()?), steps })
    };
    let before = use_answer(job(Side::Before, None), false);
    let after = use_answer(job(Side::After, None), false);
    let paused = use_answer(pause.and_then(|(side, steps)| job(side, Some(steps))), true);
    Experiment { reply, input, before, after, pause, paused }
}

fn subjects_in(reply: Option<&Reply>) -> Option<&Subjects> {
    if let Reply::Subjects(subjects) = reply? { Some(subjects) } else { None }
}

pub fn report_in(answer: &Option<Same<Answer>>) -> Option<&RunReport> {
    if let Answer::Run(report) = answer.as_deref()? { Some(report) } else { None }
}

impl Experiment {
    pub fn subjects(&self) -> Option<&Subjects> {
        subjects_in(self.reply.as_deref())
    }

    /// The whole run of a side.
    pub fn report(&self, side: Side) -> Option<&RunReport> {
        report_in(if side == Side::Before { &self.before } else { &self.after })
    }

    /// The run of a side as far as it has been stepped.
    pub fn progress(&self, side: Side) -> Option<&RunReport> {
        report_in(&self.paused).filter(|_| self.pause.is_some_and(|pause| pause.0 == side)).or(self.report(side))
    }

    pub fn moment(&self, side: Side) -> Option<&Moment> {
        self.progress(side)?.moment.as_ref()
    }
}
