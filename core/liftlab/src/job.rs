//! Doing a job. Nothing here may reach the lifter or the passes, which the page's checker is built without.

use crate::protocol::{Answer, Claim, Content, ExploreOptions, Job};
use crate::running::experiment;
use crate::{Error, Input, check, explore};

impl Job {
    pub fn perform(&self) -> Answer {
        self.try_to_perform().unwrap_or_else(|error| Answer::Problem(error.into()))
    }

    fn try_to_perform(&self) -> Result<Answer, Error> {
        match self {
            Job::Judge(claims) => Ok(Answer::Judgements(claims.iter().flat_map(Claim::judge).collect())),
            Job::Check { source, target, hint } => {
                let open = |(name, content): &(String, Content)| Input::new(name, content.as_bytes());
                let (target, hint) = (target.as_ref().map(open).transpose()?, hint.as_ref().map(open).transpose()?);
                check(&open(source)?, target.as_ref(), hint.as_ref()).map(Answer::Judgements).map_err(Error::placed)
            }
            Job::Run { subject, input, steps } => Ok(Answer::Run(Box::new(experiment::run(subject, input, *steps)?))),
            Job::Explore { subject, options } => {
                let options = ExploreOptions { segments: subject.segments.clone(), ..options.clone() };
                explore(&subject.module, &subject.function, &options).map(Answer::Paths)
            }
        }
    }
}
