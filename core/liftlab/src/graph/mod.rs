//! The graphs of a function: made from the IR in `sources`, placed by `layout`, and written out by `export`.

mod export;
mod layers;
mod layout;
mod sources;

use crate::protocol::EdgeKind;

pub(crate) struct Graph {
    pub title: String,
    /// Edges lead from earlier vertices to later ones, but for those that close a cycle.
    pub vertices: Vec<Vertex>,
    pub edges: Vec<(usize, usize, EdgeKind)>,
    /// Each comes before those inside it.
    pub loops: Vec<Cluster>,
}

pub(crate) struct Vertex {
    pub block: String,
    /// The instruction, if it is no whole block.
    pub inst: Option<liftlab_ir::Inst>,
    pub label: String,
    pub detail: String,
    /// How many characters of detail it has room for, at least.
    pub room: usize,
    /// Whether what is known of it has just changed.
    pub is_marked: bool,
    /// All that it holds, for DOT.
    pub lines: Vec<String>,
    /// The innermost loop that it is in.
    pub cluster: Option<usize>,
}

pub(crate) struct Cluster {
    pub header: usize,
    pub parent: Option<usize>,
}
