//! Gives the store of `a[i] += x` its own copy of the address.
//!
//! The IR computes that address once. If that takes loads, as it does before `mem2reg`, it would need a variable. With a
//! copy, each side is an expression, and the printer writes the two as one.

use cranelift_entity::SecondaryMap;
use liftlab_ir::Set;

use crate::graph::{Graph, Kind, NodeId};

/// How many operations deep an address is copied.
const DEPTH: usize = 6;

pub(super) fn copy_addresses(graph: &mut Graph) {
    let order = graph.shape().order;
    let mut uses: SecondaryMap<NodeId, usize> = SecondaryMap::new();
    for &block in &order {
        for root in graph[block].phis.iter().copied().chain(graph[block].roots()) {
            graph.walk(root, &mut |operand, _| uses[operand] += 1);
        }
    }
    for block in order {
        // What has been computed since the last effect would give the same again. Some of those addresses were loaded from.
        let mut fresh: Set<NodeId> = Set::default();
        let mut loaded: Set<NodeId> = Set::default();
        let mut body = Vec::new();
        for node in std::mem::take(&mut graph[block].body) {
            let address = graph[node].operands.first().copied().filter(|_| graph[node].is_access());
            if let (Kind::Store { .. }, Some(address)) = (graph[node].kind, address)
                && graph[address].is_address()
                && uses[address] == 2
                && fresh.contains(&address)
                && loaded.contains(&address)
            {
                let is_private = |operand: NodeId| fresh.contains(&operand) && uses[operand] == 1;
                graph[node].operands[0] = copy(graph, address, &is_private, &mut body, DEPTH);
            }
            loaded.extend(address);
            fresh.insert(node);
            if graph[node].has_effect() {
                fresh = Set::default();
                loaded = Set::default();
            }
            body.push(node);
        }
        graph[block].body = body;
    }
}

fn copy(
    graph: &mut Graph,
    node: NodeId,
    is_private: &dyn Fn(NodeId) -> bool,
    body: &mut Vec<NodeId>,
    depth: usize,
) -> NodeId {
    let mut made = graph[node].clone();
    for operand in made.operands.iter_mut().filter(|operand| depth > 0 && is_private(**operand)) {
        *operand = copy(graph, *operand, is_private, body, depth - 1);
    }
    body.push(graph.nodes.push(made));
    body[body.len() - 1]
}
