//! What the checker found.

use serde::{Deserialize, Serialize};

use super::RunInput;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The target refines the source for all inputs and any number of trips.
    Proved,
    /// The same, given an interface and assumptions, which `rests_on` lists.
    Conditional,
    /// There is no difference within a stated number of trips.
    Bounded,
    /// A stated number of generated runs agree.
    Tested,
    /// There is an input on which the interpreter has seen them differ.
    Refuted,
    /// The step claims no refinement.
    NotApplicable,
    /// None of these, because of a budget or of something that is not modelled.
    #[serde(other)]
    Unknown,
}

impl Verdict {
    /// As in JSON.
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Proved => "proved",
            Verdict::Conditional => "conditional",
            Verdict::Bounded => "bounded",
            Verdict::Tested => "tested",
            Verdict::Refuted => "refuted",
            Verdict::NotApplicable => "not-applicable",
            Verdict::Unknown => "unknown",
        }
    }
}

/// The verdict on one function, with its reasons in plain words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Judgement {
    /// The function, without its `@`. Empty if the verdict is on a whole step.
    pub name: String,
    /// The pass or stage, or the stem of a hint's files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    pub verdict: Verdict,
    /// A sentence on what the verdict means here.
    pub summary: String,
    /// A sentence on why there is no proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// Whether the proof failed for want of a better hint. The transform may well be right.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hint_falls_short: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    /// A sentence for each thing that the verdict takes for granted. A `conditional` has some, and a `proved` has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<String>,
    /// The proof's cuts, with the invariants that were kept and those that were dropped, in lines to read. They are no
    /// part of the protocol.
    #[serde(skip)]
    pub explanation: Vec<String>,
}

impl Judgement {
    pub fn new(name: &str, verdict: Verdict, summary: &str) -> Self {
        Judgement {
            name: name.to_owned(),
            step: None,
            verdict,
            summary: summary.to_owned(),
            obstacle: None,
            hint_falls_short: false,
            counterexample: None,
            rests_on: Vec::new(),
            explanation: Vec::new(),
        }
    }

    /// A proof that rests on some conditions, each a sentence.
    pub fn conditional(name: &str, rests_on: Vec<String>) -> Self {
        let summary = match rests_on.len() {
            1 => "Proved, given one condition.".to_owned(),
            count => format!("Proved, given {count} conditions."),
        };
        Judgement { rests_on, ..Judgement::new(name, Verdict::Conditional, &summary) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Counterexample {
    /// A line for each argument, buffer and call that matters.
    pub input: Vec<String>,
    /// The same as the page runs it.
    #[serde(default)]
    pub run: RunInput,
    /// What each side does with it: "returns 3".
    pub source: String,
    pub target: String,
}
