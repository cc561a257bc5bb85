//! Everything about a session that is small enough to send whole.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Extent, Lab, SourceText, Tab, Work};

/// A step of a trace, or one of the parts that fold under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Place {
    /// Steps are numbered in the order in which they were made, over all branches.
    pub step: usize,
    /// `None` stands for the step's result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<usize>,
}

impl Place {
    /// The result of a step.
    pub fn after(step: usize) -> Self {
        Place { step, part: None }
    }
}

/// The steps of the current branch, and a description of the one that is shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Outline {
    /// The input's name.
    pub name: String,
    /// The functions that can be chosen, without their `@`.
    pub functions: Vec<String>,
    pub function: Option<String>,
    /// From the input to the tip of the branch. Steps without effect are left out, unless they have lapsed.
    pub steps: Vec<StepEntry>,
    pub place: Place,
    pub can_undo: bool,
    pub can_redo: bool,
    /// Whether the step that is shown is IR, which passes apply to.
    pub can_transform: bool,
    /// Whether the step that is shown has hints.
    pub has_step_hints: bool,
    /// Whether any step of the branch has.
    pub has_hints: bool,
    pub comparison: Comparison,
    pub remarks: Vec<Remark>,
    /// The author's note on the step, in Markdown.
    pub note: Option<String>,
    /// Why the step is shown from its record, if running it today gives something else.
    pub recorded: Option<String>,
    pub followed: Option<Followed>,
    pub play: Play,
    /// Whether the input is machine code.
    pub is_lifted: bool,
    /// How machine code was loaded, if there is a choice in that.
    pub loading: Option<Loading>,
    /// The source code of the input, if it was attached.
    pub source: Option<String>,
    /// `None` if the input is machine code.
    pub text: Option<SourceText>,
    /// How many steps there are, on all branches.
    pub step_count: usize,
    pub lab: Option<Lab>,
    /// The last of the steps that the lab starts with.
    pub lab_start: Place,
    /// Whether a step that was made from here would go round the lab's start, and so not count.
    pub is_off_the_lab: bool,
    pub work: Work,
    /// The layout that the author of a link or a trace file had.
    pub stored_layout: Option<Layout>,
    /// The tab that the author had open.
    pub stored_tab: Option<Tab>,
}

/// What [`Command::Lift`](super::Command::Lift) can change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Loading {
    pub guest: String,
    /// The base that was asked for, and the address of the first section, in hexadecimal.
    pub base: Option<String>,
    pub address: String,
    /// Whether the input itself names no guest, or several.
    pub is_guest_open: bool,
    /// All that there are.
    pub guests: Vec<String>,
    /// What was guessed.
    pub notes: Vec<String>,
}

/// What is known about the line that is being followed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Followed {
    pub facts: Vec<String>,
    /// Its line in the source code that was attached.
    pub source_line: Option<usize>,
    /// Where it is in an input that is C or IR.
    pub extent: Option<Extent>,
    /// The function that has it, if it was pointed at there.
    pub home: Option<String>,
    /// Whether it is an instruction or an argument of the step that is shown.
    pub can_slice: bool,
    /// The pipeline that keeps just its backward slice, if there is one.
    pub slice_step: Option<String>,
    /// The function that this pipeline is for.
    pub function: Option<String>,
    /// How many lines of the result are marked.
    #[serde(default)]
    pub count: usize,
    /// The rows of the first thousand of those.
    #[serde(default)]
    pub rows: Vec<usize>,
}

/// The labelled groups of edits within the step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Play {
    pub groups: usize,
    /// The one that is shown, from 0, and its label.
    pub at: Option<(usize, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Layout {
    #[default]
    SideBySide,
    /// Each row has one line, of either side.
    Unified,
    /// The result by itself.
    Result,
}

/// How IR is written out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Notation {
    C,
    /// As it is. A notation of a later release is read as this.
    #[default]
    #[serde(other)]
    Ir,
}

/// A step in the list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct StepEntry {
    pub step: usize,
    pub title: String,
    /// Its options, or its subject.
    pub detail: String,
    /// Whether it is shown from its record.
    pub recorded: bool,
    /// Why it does not apply to the text as it is now, if it does not. It then changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lapsed: Option<String>,
    /// Prerequisites, or the passes of a recovery.
    pub parts: Vec<PartEntry>,
    /// The parts that may have [claims](super::Command::Claim). A pass's own part, which does not fold, is among them.
    pub claims: Vec<usize>,
    /// The steps that were taken from the same place on other branches.
    pub branches: Vec<Branch>,
    /// For each pass that was run right after it and changed nothing, why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub idle: Vec<Remark>,
}

/// A part that folds under a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PartEntry {
    pub part: usize,
    pub title: String,
}

/// The first step of another branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Branch {
    pub step: usize,
    pub title: String,
    pub detail: String,
}

/// The two sides that are shown. Their lines come in windows, from [`Command::Rows`](super::Command::Rows).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Comparison {
    /// The title of the left side. The input has none, nor has a result that is shown by itself.
    pub before: Option<String>,
    pub after: String,
    pub layout: Layout,
    #[serde(default)]
    pub notation: Notation,
    /// The place on the left, if the user chose it.
    pub base: Option<Place>,
    pub rows: usize,
    /// The row to bring into view: the first that is followed, or else the first that changed.
    pub focus: usize,
    /// `None` if the sides are in different languages, and so are aligned by guest address.
    pub tally: Option<Tally>,
}

/// How many lines a step touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Tally {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub moved: usize,
}

/// What a step did, why it declined, or what it assumed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Remark {
    /// The pass or stage that speaks.
    pub pass: String,
    /// The function that it speaks of, without its `@`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// If it speaks of several, all of them. The message then ends with a colon and the first few.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<String>,
    /// The header of the loop that it speaks of, with its `%`.
    #[serde(rename = "loop", default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    pub outcome: Outcome,
    pub message: String,
    /// The instructions at fault, as they are printed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub culprits: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// Something that was asked for was not done.
    Declined,
    /// Something that this input does not say was guessed.
    Assumed,
    /// What the step takes for granted of any input.
    Premise,
    /// A test of legality failed, and the option `force` skipped it.
    Forced,
    #[serde(other)]
    Applied,
}

impl Remark {
    pub fn new(pass: &str, outcome: Outcome, message: &str) -> Self {
        let (pass, message) = (pass.to_owned(), message.to_owned());
        Remark { pass, function: None, functions: Vec::new(), header: None, outcome, message, culprits: Vec::new() }
    }

    /// Whether it blames a dependence, which [`Command::Nests`](super::Command::Nests) can then show.
    pub fn names_a_dependence(&self) -> bool {
        !self.culprits.is_empty() && self.message.contains(" the distance (")
    }
}

/// `@f, loop %header: message`, with each culprit on a line of its own.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.function, &self.header) {
            (Some(function), Some(header)) => write!(f, "@{function}, loop {header}: ")?,
            (Some(function), None) => write!(f, "@{function}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)?;
        self.culprits.iter().try_for_each(|culprit| write!(f, "\n    {culprit}"))
    }
}
