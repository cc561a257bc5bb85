//! Doing a job. Nothing here may reach the lifter or the passes, which the page's checker is built without.

use crate::lab::Marker;
use crate::protocol::{Answer, Claim, Content, ExploreOptions, Job};
use crate::running::{comparing, experiment};
use crate::{Error, Input, check, explore, trips};

/// Answers each [`Job`]. It may remember verdicts, which makes it quicker and changes no answer.
#[derive(Default)]
pub struct Workshop {
    marker: Marker,
}

impl Workshop {
    pub fn perform(&mut self, job: &Job) -> Answer {
        self.try_to_perform(job).unwrap_or_else(|error| Answer::Problem(error.into()))
    }

    /// The same, with both in their JSON form.
    pub fn perform_json(&mut self, job: &str) -> String {
        let answer = match serde_json::from_str(job) {
            Ok(job) => self.perform(&job),
            Err(error) => Answer::Problem(Error::request(format!("this is no job: {error}")).into()),
        };
        serde_json::to_string(&answer).expect("an answer has a JSON form")
    }

    fn try_to_perform(&mut self, job: &Job) -> Result<Answer, Error> {
        match job {
            Job::Judge(claims) => Ok(Answer::Judgements(claims.iter().flat_map(Claim::judge).collect())),
            Job::Check { source, target, hint } => {
                let open = |(name, content): &(String, Content)| Input::new(name, content.as_bytes());
                let (target, hint) = (target.as_ref().map(open).transpose()?, hint.as_ref().map(open).transpose()?);
                check(&open(source)?, target.as_ref(), hint.as_ref()).map(Answer::Judgements).map_err(Error::placed)
            }
            Job::Run { subject, input, steps } => Ok(Answer::Run(Box::new(experiment::run(subject, input, *steps)?))),
            Job::Compare { before, after, input } => {
                Ok(Answer::Runs(Box::new(comparing::compare(before.as_ref(), after, input)?)))
            }
            Job::Trips { nests, view } => Ok(Answer::Trips(Box::new(trips::draw(nests, *view)?))),
            Job::Explore { subject, options } => {
                let options = ExploreOptions { segments: subject.segments.clone(), ..options.clone() };
                explore(&subject.module, &subject.function, &options).map(Answer::Paths)
            }
            Job::Mark(attempt) => Ok(Answer::Marks(self.marker.mark(attempt))),
        }
    }
}
