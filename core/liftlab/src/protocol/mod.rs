//! What a front end says to a session, and what it hears back.
//!
//! Everything here is plain data with a JSON form. Entities appear under their printed names, and rows under their
//! place in the view, so a front end needs no knowledge of the compiler.

mod analysis;
mod claim;
mod command;
mod details;
mod drawing;
mod functions;
mod job;
mod lab;
mod outline;
mod passes;
mod paths;
mod rows;
mod run;
mod sharing;
mod source;
mod verdict;

use serde::{Deserialize, Serialize};

#[cfg(feature = "transforms")]
pub(crate) use analysis::Specimen;
pub use analysis::{Analysis, Fact, Findings, NestReport, Nests, Picture, Trips};
pub use claim::Claim;
pub use command::Command;
#[cfg(feature = "transforms")]
pub(crate) use command::{Change, Opening, Query, Request};
pub use details::{
    CpuAccess, CpuField, CpuView, HintRow, HintRowKind, HintSheet, Invariant, LoopReport, Mentions, Offer, ProofView,
};
pub use drawing::{Drawing, Edge, EdgeKind, GraphKind, LoopBox, Node, Rect};
pub use functions::FunctionEntry;
pub use job::{Answer, Job};
pub use lab::{Attempt, Goal, Lab, Task, TaskMark, Work};
#[cfg(feature = "transforms")]
pub(crate) use lab::{Candidate, Trial};
pub use outline::{
    Branch, Comparison, Followed, Layout, Loading, Notation, Outcome, Outline, PartEntry, Place, Play, Remark,
    StepEntry, Tally,
};
pub use passes::{OptionInfo, OptionKind, PassInfo};
pub use paths::{Bound, Exploration, ExploreOptions, Fork, OtherSide, Path, PathEnding, Segment, Unwinding};
pub use rows::{Line, Mark, Row, Rows, Side, Span, Style};
pub use run::{
    Agreement, Aspect, Buffer, Difference, Fill, Moment, RunInput, RunReport, Runs, Script, Subject, Subjects,
};
pub use sharing::{Chapter, Link, Selection, Steps, Tab};
pub use source::{Extent, LoopKeyword, Mistake, SourceText};
pub use verdict::{Counterexample, Judgement, Verdict};

/// An input as it was pasted, or as it was read from a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    Text(String),
    Bytes(
        #[serde(with = "base64_text")]
        #[cfg_attr(feature = "typescript", ts(type = "string"))]
        Vec<u8>,
    ),
}

impl Content {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Content::Text(text) => text.as_bytes(),
            Content::Bytes(bytes) => bytes,
        }
    }
}

/// The files that a session can write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Export {
    /// The input, as it was opened.
    Input,
    /// What the step that is shown produced.
    Text,
    /// That step's IR as one C file.
    C,
    /// A zip of source, target and hint for the step that is shown.
    StepHints,
    /// A zip of source, target and hint for every step of the branch that is shown.
    AllHints,
    /// The trace file.
    Trace(Selection),
    /// A graph as it is drawn.
    Svg(GraphKind),
    /// A graph with all its instructions, for Graphviz.
    Dot(GraphKind),
}

/// The answer to a [`Command`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reply {
    Outline(Box<Outline>),
    Functions(Vec<FunctionEntry>),
    /// In C. `None` if there is nothing to guess at the step that is shown, or if a guess would give the same signature.
    Prototype(Option<String>),
    Rows(Rows),
    /// `None` if the span is no value.
    Mentions(Option<Mentions>),
    Row(Option<usize>),
    Text(String),
    Loop(LoopReport),
    Graph(Drawing),
    Findings(Findings),
    Nests(Box<NestReport>),
    Cpu(CpuView),
    /// `None` if the step has no certificate for the function.
    Proof(Option<ProofView>),
    Subjects(Subjects),
    Subject(Subject),
    Judgement(Box<Judgement>),
    Passes(Vec<PassInfo>),
    /// `None` past the last.
    Claim(Option<Claim>),
    File(File),
    Link(Link),
    Story(Vec<Chapter>),
    Attempt(Attempt),
    Done,
    /// The pipeline was understood and changed nothing. The remarks say why.
    Declined(Vec<Remark>),
    /// The text of [`Command::Retype`] was not taken, and the trace is still that of the last one that was.
    Mistakes(Vec<Mistake>),
    Problem(Problem),
    /// The input is machine code or a trace of some, and this session was built without the lifter. Nothing has changed.
    NeedsLifter,
}

/// A file to save.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct File {
    pub name: String,
    #[serde(with = "base64_text")]
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub bytes: Vec<u8>,
}

/// Why a command was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Problem {
    pub message: String,
    /// Where in the input, if the input is text and the fault has a place.
    pub position: Option<Position>,
    /// The text that `position` refers to, if the input came as bytes.
    pub text: Option<String>,
    /// If the input may be code whose guest could not be told, those that [`Command::Lift`] can name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guests: Vec<String>,
}

/// A place in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The most bytes that an input may have. A front end can test a file's size before it reads the file.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

mod base64_text {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
