//! What goes into a link, a trace file or an exported page.

use serde::{Deserialize, Serialize};

use super::{Remark, Rows};

/// What to share. The default is everything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Selection {
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub steps: Steps,
    /// Whether to leave out the functions and the bytes that the steps and the view do not use.
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub only_used: bool,
    /// The tab to open it on.
    #[cfg_attr(feature = "typescript", ts(optional = nullable))]
    pub tab: Option<Tab>,
}

/// A pane beside the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tab {
    Lab,
    Analysis,
    Trips,
    Run,
    Proof,
    Paths,
    Cpu,
    Source,
    /// It also stands for the tabs of later releases.
    #[serde(other)]
    Graph,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Steps {
    #[default]
    All,
    /// The branch that is shown.
    Branch,
    /// No history: the result of the step that is shown becomes the input.
    Result,
    /// The steps that a lab starts with, and no answers.
    Given,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Link {
    pub url: String,
    /// What it holds, in words.
    pub holds: String,
}

/// One step, whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Chapter {
    pub step: usize,
    pub title: String,
    /// The function that the rows show: the chosen one, unless the step was made on another.
    pub function: Option<String>,
    /// The parts that may have [claims](super::Command::Claim).
    pub claims: Vec<usize>,
    pub note: Option<String>,
    pub remarks: Vec<Remark>,
    /// In one column.
    pub rows: Rows,
    /// How many more there are.
    pub rows_left_out: usize,
}

impl From<Steps> for Selection {
    fn from(steps: Steps) -> Self {
        Selection { steps, ..Selection::default() }
    }
}
