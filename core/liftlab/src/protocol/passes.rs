//! The table of passes, as a palette or a manual needs it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PassInfo {
    pub name: String,
    /// One line on what it does.
    pub summary: String,
    /// The passes that it runs first.
    pub prerequisites: Vec<String>,
    pub options: Vec<OptionInfo>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct OptionInfo {
    pub name: String,
    pub summary: String,
    pub kind: OptionKind,
    /// The value that it has when a pipeline gives none.
    pub default: Option<String>,
}

/// What an option takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OptionKind {
    /// Nothing: it is given or not.
    Flag,
    Integer,
    Choice(Vec<String>),
    /// The name of a block, a value or a global.
    Name,
}
