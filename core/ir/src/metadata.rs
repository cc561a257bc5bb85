//! Metadata other than debug information, which the reader turns into provenance and drops.

use crate::{Attachments, Node, Symbol, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    Text(Symbol),
    Node(Node),
    Value(Value),
}

/// A tuple.
#[derive(Clone, Debug, Default)]
pub struct NodeData {
    /// The number that it was read with and keeps, or `None` if it is written where it is used.
    pub number: Option<u32>,
    pub distinct: bool,
    pub items: Vec<Metadata>,
}

impl Attachments {
    pub const NONE: Attachments = Attachments(0);
}
