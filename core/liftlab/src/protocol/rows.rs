//! A window of two listings, side by side.

use serde::{Deserialize, Serialize};

/// Consecutive rows of a comparison.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Rows {
    pub first: usize,
    pub rows: Vec<Row>,
}

/// Two lines that face each other. A line that faces nothing has `None` opposite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Row {
    pub before: Option<Line>,
    pub after: Option<Line>,
}

impl Row {
    pub fn side(&self, side: Side) -> Option<&Line> {
        match side {
            Side::Before => self.before.as_ref(),
            Side::After => self.after.as_ref(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Line {
    /// Its number on its own side, from 1.
    pub number: usize,
    pub spans: Vec<Span>,
    pub mark: Mark,
    /// Whether it came from, or became, the line that is being followed.
    pub followed: bool,
    /// Which copy it is, if this step made it by copying.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<String>,
    /// The block that it is in, or is the label of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    /// The instructions that it shows, by their places in their function, from 0. None while a step's edits are played.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_label: bool,
    /// If it is the label of a loop's header in the result, the function that has that loop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loop_of: Option<String>,
}

/// What a step did to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mark {
    Same,
    Added,
    Removed,
    Changed,
    Moved,
}

/// A run of text in one style.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Span {
    pub text: String,
    pub style: Style,
    /// Whether the facing line lacks it, or in a dump whether it is a byte that is followed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub differs: bool,
    /// Whether it only serves an argument that a lifted function passes through.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_dimmed: bool,
}

/// The role of a token, for syntax colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Style {
    Plain,
    Opcode,
    Keyword,
    Type,
    /// An SSA value, a register or a temporary.
    Value,
    Global,
    Label,
    Literal,
    /// Comments, metadata, addresses and raw bytes.
    Aside,
}
