//! What an analysis or a run has found, as facts to lay over the code and as pictures.

use serde::{Deserialize, Serialize};

use super::{Remark, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Analysis {
    Liveness,
    Frontiers,
    Constants,
    Recurrences,
}

/// Something that is known of a block or of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Fact {
    pub block: String,
    /// As [`Line::instructions`](super::Line::instructions) has it. `None` if the fact is of the whole block.
    pub instruction: Option<usize>,
    /// The name of the value or the block that it is about, or else `load` or `store`, and what is known of that.
    pub subject: String,
    pub text: String,
    /// Whether it stands out: it is new in this round, or it is a culprit.
    pub is_marked: bool,
}

/// What an analysis knows after so many of its rounds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Findings {
    /// What the analysis computes, and how.
    pub rule: String,
    /// Round 0 is the start, and the last has reached the fixed point. An analysis without rounds has only round 0.
    pub round: usize,
    pub last_round: usize,
    /// In the order of the text.
    pub facts: Vec<Fact>,
    /// Whether variables are still in memory, where the analysis does not see them.
    pub needs_mem2reg: bool,
}

/// A drawing in SVG. In the page, a class such as `soft` on an element takes the place of its `color`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Picture {
    pub title: String,
    /// Its parts, each an `<svg>` element. An element with `data-frame` is hidden while an earlier frame is shown.
    pub panels: Vec<String>,
    pub frames: usize,
    /// All the parts as one file.
    pub file: String,
    /// What it shows, in sentences.
    pub words: Vec<String>,
}

/// A function's loops on the two sides of a step, or of a transform that was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct NestReport {
    /// For [`Job::Trips`](super::Job::Trips).
    pub nests: Nests,
    /// Why the transform was refused, or what it was forced past.
    pub objection: Option<Remark>,
    /// The accesses that the objection names, in the code before the step and after it.
    pub culprits: [Vec<Fact>; 2],
    /// For each side that there is, a sentence on each loop and on each dependence.
    pub sentences: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Nests {
    /// The side before, if there is one, and the side after. Their loops are simplified.
    pub(crate) sides: Vec<Specimen>,
    /// Whether nothing vouches for the new order, so that a dependence may be reversed.
    pub(crate) is_suspect: bool,
    /// Whether a pass has named one that is.
    pub(crate) is_opposed: bool,
    /// Whether the side after is only what a refused transform would give.
    pub(crate) is_supposed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Specimen {
    pub subject: Subject,
    /// A number for each instruction of the function. One that came from another has the same, on either side.
    pub families: Vec<Option<usize>>,
}

/// One of the ways to draw a function's trips.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Trips {
    /// The titles of all, and the index of this one.
    pub views: Vec<String>,
    pub view: usize,
    pub picture: Picture,
    /// Why no arrow is reversed in it, although a pass has objected.
    pub caveat: Option<String>,
}
