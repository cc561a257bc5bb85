//! What a check finds.

use crate::{Condition, Explanation, Recipe};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The target refines the source, for all inputs and any number of trips.
    Proved,
    /// It does so given these, of which there is at least one.
    Conditional(Vec<Condition>),
    /// It does in each run that ends before its input sends a loop back to its header more often than this.
    Bounded {
        trips: u32,
    },
    /// So many generated runs agree, and they reach so many of the target's changed blocks.
    Tested {
        runs: u32,
        reached: usize,
        changed: usize,
    },
    Refuted(Box<Counterexample>),
    Unknown,
}

/// An input on which the interpreter has seen the two differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// A line for each argument, each buffer and each call that matters.
    pub input: Vec<String>,
    pub recipe: Recipe,
    /// What each side does, as words that can follow "it".
    pub source: String,
    pub target: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub verdict: Verdict,
    /// Why there is no proof, unless there is one or the target is refuted.
    pub obstacle: Option<Obstacle>,
    /// Whether it comes from runs on the terms of the certificate's interface and assumptions.
    pub is_on_terms: bool,
    pub explanation: Explanation,
}

/// Each has words that can follow "because".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// What the certificate says, if anything, does not carry the proof past this point.
    Gap(String),
    /// No certificate would help: something is not modelled, or is too large.
    Limit(String),
}

impl Finding {
    pub(crate) fn new(verdict: Verdict, obstacle: Option<Obstacle>) -> Finding {
        Finding { verdict, obstacle, is_on_terms: false, explanation: Explanation::Nothing }
    }
}

impl Obstacle {
    pub(crate) fn map(self, reword: impl FnOnce(String) -> String) -> Obstacle {
        match self {
            Obstacle::Gap(why) => Obstacle::Gap(reword(why)),
            Obstacle::Limit(why) => Obstacle::Limit(reword(why)),
        }
    }
}
