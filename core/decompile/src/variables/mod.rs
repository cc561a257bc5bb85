//! What is known of a simplified graph's values: which share a variable, what type that has, and which are surely used.

mod coalesce;
mod observed;
mod typing;

pub(crate) use self::coalesce::Webs;
pub(crate) use self::observed::{Returning, observed};
pub(crate) use self::typing::{Shared, Typing};

use cranelift_entity::SecondaryMap;

use crate::graph::NodeId;

/// Disjoint sets of nodes, each known by one of them.
#[derive(Default)]
struct Partition {
    parents: SecondaryMap<NodeId, Option<NodeId>>,
    sizes: SecondaryMap<NodeId, u32>,
}

impl Partition {
    /// The smaller set always joins the larger, so this takes few steps.
    fn find(&self, mut node: NodeId) -> NodeId {
        while let Some(parent) = self.parents[node] {
            node = parent;
        }
        node
    }

    /// Gives the node that the joined set is known by.
    fn join(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (a, b) = (self.find(a), self.find(b));
        let (larger, smaller) = if self.sizes[a] >= self.sizes[b] { (a, b) } else { (b, a) };
        if a != b {
            self.parents[smaller] = Some(larger);
            self.sizes[larger] += self.sizes[smaller] + 1;
        }
        larger
    }
}
