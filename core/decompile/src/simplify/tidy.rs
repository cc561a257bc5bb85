//! Takes out what says nothing: empty blocks, phis of one value, jumps to the next line, and unused values.

use cranelift_entity::SecondaryMap;

use crate::graph::{BlockId, ENTRY, Graph, Kind, NodeId, Shape};

pub(super) fn tidy(graph: &mut Graph) {
    let shape = graph.shape();
    remove_trivial_phis(graph, &shape);
    for &block in &shape.order {
        while absorb_successor(graph, block) {}
    }
    for &block in shape.order.iter().rev() {
        bypass(graph, &shape, block);
    }
}

fn remove_trivial_phis(graph: &mut Graph, shape: &Shape) {
    let mut replacements: SecondaryMap<NodeId, Option<NodeId>> = SecondaryMap::new();
    let resolved = |replacements: &SecondaryMap<NodeId, Option<NodeId>>, mut node: NodeId| {
        while let Some(next) = replacements[node] {
            node = next;
        }
        node
    };
    for &block in &shape.order {
        let mut phis = std::mem::take(&mut graph[block].phis);
        phis.retain(|&phi| {
            let operands = graph[phi].operands.iter().map(|&operand| resolved(&replacements, operand));
            let mut others = operands.filter(|&operand| operand != phi);
            // An expression in place of a variable could make others too large.
            let only = others.next().filter(|&first| graph.size_as_operand(first) == 1);
            replacements[phi] = only.filter(|&only| others.all(|other| other == only));
            replacements[phi].is_none()
        });
        graph[block].phis = phis;
    }
    for node in graph.nodes.values_mut() {
        for operand in &mut node.operands {
            *operand = resolved(&replacements, *operand);
        }
    }
}

/// Joins a block with the one that it jumps to, if nothing else leads there.
fn absorb_successor(graph: &mut Graph, block: BlockId) -> bool {
    if graph[block].successors.is_empty() {
        return false;
    }
    let Some(next) = graph.jump_target(block) else { return false };
    if next == block || graph[next].predecessors.len() != 1 || !graph[next].phis.is_empty() {
        return false;
    }
    let body = std::mem::take(&mut graph[next].body);
    graph[block].body.extend(body);
    graph[block].exit = graph[next].exit;
    graph[next].predecessors.clear();
    graph.move_successors(next, block);
    true
}

/// Leads past a block that only jumps on. A loop keeps its header, and gains no ways into it.
fn bypass(graph: &mut Graph, shape: &Shape, block: BlockId) {
    let is_empty = graph[block].phis.is_empty() && graph[block].body.is_empty();
    if !is_empty || block == ENTRY || shape.is_header(block) || graph[block].predecessors.is_empty() {
        return;
    }
    let Some(next) = graph.jump_target(block) else { return };
    if next == block || (shape.is_header(next) && graph[block].predecessors.len() > 1) {
        return;
    }
    let edge = graph[next].edge_from(block);
    for predecessor in std::mem::take(&mut graph[block].predecessors) {
        // Two edges between the same blocks could not carry different values.
        if graph[graph[predecessor].exit].kind == Kind::Switch || graph[predecessor].successors.contains(&next) {
            graph[block].predecessors.push(predecessor);
            continue;
        }
        graph.redirect(predecessor, block, next);
        graph[next].predecessors.push(predecessor);
        for &phi in &graph.blocks[next].phis {
            let operands = &mut graph.nodes[phi].operands;
            operands.push(operands[edge]);
        }
    }
    if graph[block].predecessors.is_empty() {
        graph.forget_predecessor(next, block);
    }
}

/// Only for a graph in which no effect has been inlined yet.
pub(super) fn remove_unused(graph: &mut Graph) {
    let order = graph.shape().order;
    let mut pending: Vec<NodeId> = Vec::new();
    for &block in &order {
        pending.extend(graph[block].body.iter().filter(|&&node| graph[node].has_effect()));
        pending.push(graph[block].exit);
    }
    let mut is_used: SecondaryMap<NodeId, bool> = SecondaryMap::new();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_used[node], true) {
            pending.extend(&graph[node].operands);
        }
    }
    for block in order {
        graph[block].phis.retain(|&node| is_used[node]);
        graph[block].body.retain(|&node| is_used[node]);
    }
}
