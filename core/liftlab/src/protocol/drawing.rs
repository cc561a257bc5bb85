//! A graph that has been laid out. Lengths are pixels, and y grows downwards.

use serde::{Deserialize, Serialize};

use super::{Analysis, Mark};

/// Which graph of the chosen function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GraphKind {
    #[default]
    Flow,
    Dominators,
    /// Of the loop with this header, or else of the first innermost loop.
    Dependences(Option<String>),
    /// The flow, with what an analysis knows of each block after so many rounds, or else in the end.
    Facts(Analysis, Option<usize>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Drawing {
    pub title: String,
    pub width: i32,
    pub height: i32,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Each comes before those inside it.
    pub loops: Vec<LoopBox>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Node {
    /// The block that it is, or is in.
    pub block: String,
    pub label: String,
    pub detail: String,
    pub rect: Rect,
    pub mark: Mark,
    /// Whether it holds a line that is being followed.
    pub followed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    /// The line and its arrowhead, as SVG path data.
    pub path: String,
    pub head: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EdgeKind {
    Plain,
    /// The two ways of a conditional branch.
    True,
    False,
    /// To the next trip of a loop.
    Back,
    /// Dependences that are not through a value.
    Control,
    Memory,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LoopBox {
    pub header: String,
    pub rect: Rect,
}

impl EdgeKind {
    /// As in JSON.
    pub fn word(self) -> &'static str {
        match self {
            EdgeKind::Plain => "plain",
            EdgeKind::True => "true",
            EdgeKind::False => "false",
            EdgeKind::Back => "back",
            EdgeKind::Control => "control",
            EdgeKind::Memory => "memory",
        }
    }
}
