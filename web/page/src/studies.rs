//! What the Analysis and Trips tabs have asked for. The code shows their facts too.

use liftlab::protocol::{Analysis, Answer, Command, Fact, Findings, Job, NestReport, Reply, Side};
use yew::prelude::*;

use crate::questions::{use_answer, use_dated_reply};
use crate::state::{Same, Topic};
use crate::store::{Kept, use_kept};

pub const ANALYSES: [Analysis; 4] =
    [Analysis::Liveness, Analysis::Frontiers, Analysis::Constants, Analysis::Recurrences];

/// One analysis of the step that is shown.
#[derive(Clone, PartialEq)]
pub struct Study {
    /// An index into [`ANALYSES`].
    pub choice: Kept<usize>,
    pub analysis: Analysis,
    /// `None` stands for the fixed point.
    pub round: Option<usize>,
    pub go_to_round: Callback<Option<usize>>,
    /// For a moment it may be about the last round, but never about other code.
    pub reply: Option<Same<Reply>>,
}

#[hook]
pub fn use_study(topic: &Topic, is_wanted: bool) -> Study {
    let choice = use_kept::<usize>("analysis");
    let analysis = ANALYSES[*choice % ANALYSES.len()];
    let (round, go_to_round) = use_choice_for((topic.clone(), analysis));
    let dated = use_dated_reply(is_wanted.then_some(Command::Analyze { analysis, round }), topic.clone());
    let reply = dated.filter(|(of, _)| of == topic).map(|(_, reply)| reply);
    Study { choice, analysis, round, go_to_round, reply }
}

impl Study {
    pub fn findings(&self) -> Option<&Findings> {
        if let Reply::Findings(findings) = self.reply.as_deref()? { Some(findings) } else { None }
    }
}

/// The loops of the step that is shown, or of a transform that was refused there.
#[derive(Clone, PartialEq)]
pub struct NestStudy {
    pub refused: Option<String>,
    pub reply: Option<Same<Reply>>,
    /// The picture.
    pub answer: Option<Same<Answer>>,
    pub choose_view: Callback<Option<usize>>,
}

#[hook]
pub fn use_nests(topic: &Topic, refused: Option<String>, is_wanted: bool) -> NestStudy {
    let occasion = (topic.clone(), refused.clone());
    let dated = use_dated_reply(is_wanted.then(|| Command::Nests { refused: refused.clone() }), occasion.clone());
    let reply = dated.filter(|(of, _)| *of == occasion).map(|(_, reply)| reply);
    let (view, choose_view) = use_choice_for(occasion);
    let answer = use_answer(report_in(&reply).map(|report| Job::Trips { nests: report.nests.clone(), view }), 0, false);
    NestStudy { refused, reply, answer, choose_view }
}

fn report_in(reply: &Option<Same<Reply>>) -> Option<&NestReport> {
    if let Reply::Nests(report) = reply.as_deref()? { Some(report) } else { None }
}

impl NestStudy {
    pub fn report(&self) -> Option<&NestReport> {
        report_in(&self.reply)
    }

    pub fn culprits(&self, side: Side) -> &[Fact] {
        self.report().map_or(&[], |report| &report.culprits[side as usize])
    }
}

/// A number that the user has chosen, which lapses when its occasion changes.
#[hook]
pub fn use_choice_for<T: Clone + PartialEq + 'static>(occasion: T) -> (Option<usize>, Callback<Option<usize>>) {
    let chosen = use_state(|| None::<(T, usize)>);
    let number = chosen.as_ref().filter(|(of, _)| *of == occasion).map(|&(_, number)| number);
    let setter = chosen.setter();
    (number, Callback::from(move |number: Option<usize>| setter.set(number.map(|number| (occasion.clone(), number)))))
}
