//! A lab, a student's work on it, and the marks. [`Lab`] and [`Work`] are a part of the trace format.

use serde::{Deserialize, Serialize};

use super::{Claim, RunInput, Subject, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Lab {
    pub title: String,
    /// In Markdown.
    pub introduction: String,
    pub tasks: Vec<Task>,
    /// Whether students may change the source. Their work is then marked on their own text.
    #[serde(rename = "editable", skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub is_editable: bool,
}

/// It is done when one step of the student's meets all its goals.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Task {
    /// In Markdown.
    pub text: String,
    /// The function that the goals are about, without its `@`.
    pub function: String,
    pub goals: Vec<Goal>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "goal", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Goal {
    /// The step or one before it ran this pass, with these options among others. `edit` is an edit by hand.
    Uses {
        pass: String,
    },
    /// All of the student's steps up to it have this verdict or a stronger one. For `refuted`, it has itself.
    Verdict {
        verdict: Verdict,
    },
    /// The student's source is the lab's, or has this verdict or a stronger one against it.
    Keeps {
        verdict: Verdict,
    },
    /// On this input the function returns after at most so many `instructions`, `branches`, `loads`, `stores`, `calls`, `misses`
    /// or `cycles`. The last two need an input that names its cache.
    Runs {
        input: RunInput,
        count: String,
        most: u64,
    },
    /// The function's text has these words, or lacks them.
    Contains {
        text: String,
    },
    Lacks {
        text: String,
    },
    /// The student has typed one of these. Case, white space and the punctuation of a list do not matter, and no step
    /// is needed.
    Answer {
        accepted: Vec<String>,
    },
    /// A goal of a later release, which is never met.
    #[serde(other)]
    Unknown,
}

/// What a student types.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Work {
    pub name: String,
    /// By the task's index.
    pub answers: Vec<String>,
}

/// All that it takes to mark a lab's tasks. What a session can decide by itself is decided.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Attempt {
    /// What each of the student's steps claims.
    pub(crate) claims: Vec<Vec<Claim>>,
    pub(crate) trials: Vec<Trial>,
    /// That the student's source refines the lab's, if it was changed and a task asks for that.
    pub(crate) rewrite: Option<Claim>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Trial {
    Decided(TaskMark),
    /// The goals that are left, and the steps that meet the others, latest first.
    Open {
        function: String,
        goals: Vec<Goal>,
        candidates: Vec<Candidate>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Candidate {
    pub step: usize,
    /// Indices into the attempt's claims: its own, and then those of the student's steps before it.
    pub claims: Vec<usize>,
    pub subject: Option<Subject>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TaskMark {
    pub is_done: bool,
    /// The step that does it, or that comes nearest.
    pub step: Option<usize>,
    /// What is missing, in words.
    pub comment: String,
}

impl Goal {
    /// What `Runs` can count.
    pub const COUNTS: [&str; 7] = ["instructions", "branches", "loads", "stores", "calls", "misses", "cycles"];
}
