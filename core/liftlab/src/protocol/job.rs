//! Work that needs no trace, so that another thread or worker can do it, and can be stopped at no loss.

use serde::{Deserialize, Serialize};

use super::{
    Attempt, Claim, Content, Exploration, ExploreOptions, Judgement, Nests, Problem, RunInput, RunReport, Runs,
    Subject, TaskMark, Trips,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", ts(optional_fields = nullable))]
#[non_exhaustive]
pub enum Job {
    /// Judges what steps claim.
    Judge(Vec<Claim>),
    /// Judges a user's own files, each with its name, as `liftlab check` does.
    Check { source: (String, Content), target: Option<(String, Content)>, hint: Option<(String, Content)> },
    /// Runs a function to its end, or for so many steps.
    Run { subject: Subject, input: RunInput, steps: Option<u64> },
    /// Runs a function on both sides of a step, and compares all that they do.
    Compare { before: Option<Subject>, after: Subject, input: RunInput },
    /// Draws the first trips of some loops, in one of the views that there are or else in the one that shows most.
    Trips { nests: Nests, view: Option<usize> },
    /// Finds an input for each path. The subject's segments take the place of those among the options.
    Explore { subject: Subject, options: ExploreOptions },
    /// Marks the tasks of a lab.
    Mark(Attempt),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Answer {
    Judgements(Vec<Judgement>),
    Run(Box<RunReport>),
    Runs(Box<Runs>),
    Trips(Box<Trips>),
    Paths(Exploration),
    Marks(Vec<TaskMark>),
    Problem(Problem),
}
