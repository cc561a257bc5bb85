//! What a person writes in fewer words: `MIN(a, b)`, and `i + 2` for a counter's second step or third lane.

use cranelift_entity::SecondaryMap;
use liftlab_ir::{BinaryOp, Flags, IntPredicate, Map};

use crate::graph::{BlockId, Graph, Kind, NodeId, Shape, Sort, signed};

pub(super) fn recognize(graph: &mut Graph) {
    let shape = graph.shape();
    let mut is_counter: SecondaryMap<NodeId, bool> = SecondaryMap::new();
    for &block in &shape.order {
        join_lanes(graph, &shape, block);
        for &phi in &graph[block].phis {
            is_counter[phi] = shape.is_header(block);
        }
        for node in graph[block].body.clone() {
            find_extreme(graph, node);
            join_steps(graph, node, &is_counter);
        }
    }
}

/// Lanes that count in step, from starts that are a constant apart, stay that far apart. One of them is counted.
fn join_lanes(graph: &mut Graph, shape: &Shape, header: BlockId) {
    let Some((entry_edge, back_edge)) = graph.loop_edges(shape, header) else { return };
    let mut counted: Map<(Sort, i128, Option<NodeId>), (NodeId, i128)> = Map::default();
    let mut derived = Vec::new();
    for phi in std::mem::take(&mut graph[header].phis) {
        let is_lane = graph[phi].lane.is_some() && graph[phi].width() > 1;
        let Some(step) = graph.step_of(phi, back_edge).filter(|_| is_lane) else {
            graph[header].phis.push(phi);
            continue;
        };
        let start = graph[phi].operands[entry_edge];
        let (base, offset) = match (graph.as_integer(start), graph.as_step(start)) {
            (Some(constant), _) => (None, constant),
            (None, Some((base, offset))) => (Some(base), offset),
            (None, None) => (Some(start), 0),
        };
        let (first, first_offset) = *counted.entry((graph[phi].sort, step, base)).or_insert((phi, offset));
        if first == phi {
            graph[header].phis.push(phi);
            continue;
        }
        // The first lane now serves the others, which must not become poison with it.
        graph[first].lane = None;
        for operand in graph[first].operands.clone() {
            if graph.as_step(operand).is_some() {
                graph[operand].flags = Flags::empty();
                graph[operand].lane = None;
            }
        }
        let distance = graph.integer(graph[phi].width(), offset.wrapping_sub(first_offset));
        graph[phi].kind = Kind::Binary(BinaryOp::Add);
        graph[phi].operands = vec![first, distance];
        derived.push(phi);
    }
    graph[header].body.splice(0..0, derived);
}

fn find_extreme(graph: &mut Graph, node: NodeId) {
    let (Kind::Select, Sort::Int(8..)) = (graph[node].kind, graph[node].sort) else { return };
    let [condition, a, b] = graph[node].operands[..] else { return };
    let Kind::Compare(predicate) = graph[condition].kind else { return };
    let [left, right] = graph[condition].operands[..] else { return };
    // `x < 17 ? x : 16` is the lesser of `x` and 16.
    let is_next_to = |constant: NodeId| match (predicate, graph.as_integer(right), graph.as_integer(constant)) {
        (IntPredicate::Slt, Some(bound), Some(value)) => bound.checked_sub(1) == Some(value),
        (IntPredicate::Sgt, Some(bound), Some(value)) => bound.checked_add(1) == Some(value),
        _ => false,
    };
    let winning = match predicate {
        IntPredicate::Eq | IntPredicate::Ne => return,
        _ if left == a && (right == b || is_next_to(b)) => predicate,
        _ if left == b && right == a => predicate.swapped(),
        _ => return,
    };
    graph[node].kind = Kind::Extreme(winning);
    graph[node].operands = vec![a, b];
}

fn join_steps(graph: &mut Graph, node: NodeId, is_counter: &SecondaryMap<NodeId, bool>) {
    let Some((inner, second)) = graph.as_step(node) else { return };
    let Some((counter, first)) = graph.as_step(inner) else { return };
    let is_pointer = graph[node].sort == Sort::Pointer;
    if !is_counter[counter] || (is_pointer && graph[node].kind != graph[inner].kind) {
        return;
    }
    let width = graph[graph[node].operands[1]].width();
    let Some(sum) = first.checked_add(second).filter(|&sum| signed(sum as u128, width) == sum) else { return };
    // If neither step overflows, the two together do not.
    graph[node].flags = graph[node].flags & graph[inner].flags & (Flags::NSW | Flags::INBOUNDS);
    graph[node].operands = vec![counter, graph.integer(width, sum)];
    if !is_pointer {
        graph[node].kind = Kind::Binary(BinaryOp::Add);
    }
}
