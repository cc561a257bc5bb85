//! Turns branches into `&&`, `||` and `?:`, and a shared `return` into early ones.

use liftlab_ir::Map;

use crate::graph::{BOOL, BlockId, Graph, Kind, Node, NodeId, Shape};
use crate::limits::EXPRESSION;
use crate::names::{is_meaningful, stem};

/// The size of an expression that is returned in several places.
const RETURNED: usize = 6;

/// Says whether anything changed.
pub(super) fn join_conditions(graph: &mut Graph) -> bool {
    let shape = graph.shape();
    let mut has_changed = false;
    // Later blocks first, so that a chain of conditions is rolled up from its end.
    for &block in shape.order.iter().rev() {
        if !graph[block].successors.is_empty() {
            while short_circuit(graph, block).is_some() {
                has_changed = true;
            }
            has_changed |= choose_value(graph, &shape, block).is_some();
        }
    }
    has_changed
}

fn is_private_to(graph: &Graph, block: BlockId, owner: BlockId) -> bool {
    graph[block].predecessors == [owner] && graph[block].phis.is_empty()
}

/// A branch to a second one, which does nothing else and shares a target with it.
fn short_circuit(graph: &mut Graph, block: BlockId) -> Option<()> {
    let (first, if_true, if_false) = graph.branch(block)?;
    let is_second = |&(second, shared): &(BlockId, BlockId)| {
        let is_bare = is_private_to(graph, second, block) && graph[second].body.is_empty();
        if !is_bare || graph.branch(second).is_none() || !graph[second].successors.contains(&shared) {
            return false;
        }
        let edges = [graph[shared].edge_from(block), graph[shared].edge_from(second)];
        graph[shared].phis.iter().all(|&phi| graph[phi].operands[edges[0]] == graph[phi].operands[edges[1]])
    };
    let (second, shared) = [(if_true, if_false), (if_false, if_true)].into_iter().find(is_second)?;
    let (condition, second_if_true, _) = graph.branch(second)?;
    if graph.size_as_operand(first) + graph.size_as_operand(condition) > 2 * EXPRESSION {
        return None;
    }
    // What the second condition would have to be, to lead where the first does by itself.
    let short_cut = graph.integer(1, (second_if_true == shared).into());
    let arms = if second == if_true { [condition, short_cut] } else { [short_cut, condition] };
    let joined = Node::new(Kind::Select, BOOL, &[first, arms[0], arms[1]]);
    let joined = graph.nodes.push(Node { is_inlined: true, source: graph[graph[second].exit].source, ..joined });
    let exit = graph[block].exit;
    graph[exit].operands = vec![joined];
    graph.forget_predecessor(shared, block);
    graph[second].predecessors.clear();
    graph.move_successors(second, block);
    Some(())
}

/// A branch whose arms only compute the value of one phi. One that assigns a variable of the source stays an `if`.
fn choose_value(graph: &mut Graph, shape: &Shape, block: BlockId) -> Option<()> {
    let (condition, if_true, if_false) = graph.branch(block)?;
    // The block from which each side arrives, and where.
    let arrival = |side: BlockId| match graph.jump_target(side) {
        Some(join) if is_private_to(graph, side, block) => (side, join),
        _ => (block, side),
    };
    let (arms, join) = match (arrival(if_true), arrival(if_false)) {
        ((yes, join), (no, other)) if join == other => ([yes, no], join),
        _ => return None,
    };
    if shape.is_header(join) {
        return None;
    }
    let edges = arms.map(|arm| graph[join].edge_from(arm));
    let values = |phi: NodeId| edges.map(|edge| graph[phi].operands[edge]);
    let mut differing = graph[join].phis.iter().copied().filter(|&phi| values(phi)[0] != values(phi)[1]);
    let (Some(phi), None) = (differing.next(), differing.next()) else { return None };
    let values = values(phi);
    let is_temporary = matches!(stem(graph.name(phi)), "" | "cond" | "merged") && !has_variable(graph, phi);
    let is_bare = |side: usize| arms[side] == block || graph[arms[side]].body.iter().all(|&root| root == values[side]);
    let size = |side: usize| match arms[side] != block && !graph[arms[side]].body.is_empty() {
        true => graph.size(values[side]),
        false => graph.size_as_operand(values[side]),
    };
    let is_small = graph.size_as_operand(condition) + size(0) + size(1) <= EXPRESSION;
    if !(is_temporary || graph[phi].sort == BOOL) || !is_bare(0) || !is_bare(1) || !is_small {
        return None;
    }

    let Node { sort, source, lane, .. } = graph[phi];
    let choice =
        graph.nodes.push(Node { source, lane, ..Node::new(Kind::Select, sort, &[condition, values[0], values[1]]) });
    graph[block].body.push(choice);
    graph[phi].operands[edges[0]] = choice;
    graph.forget_predecessor(join, arms[1]);
    let edge = graph[join].edge_from(arms[0]);
    graph[join].predecessors[edge] = block;
    for arm in arms.into_iter().filter(|&arm| arm != block) {
        for root in std::mem::take(&mut graph[arm].body) {
            graph[root].is_inlined = true;
        }
        graph[arm].predecessors.clear();
        graph[arm].successors.clear();
    }
    graph.make_jump(block, join);
    Some(())
}

fn has_variable(graph: &Graph, node: NodeId) -> bool {
    graph[node].source.is_some_and(|inst| graph.module.origin(inst).variable.is_some())
}

/// Gives each way to a shared `return` its own, unless it returns a variable that the source has.
pub(super) fn return_early(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    for block in graph.shape().order {
        if graph[block].predecessors.len() < 2 || !is_shared_return(graph, block) {
            continue;
        }
        for (edge, predecessor) in std::mem::take(&mut graph[block].predecessors).into_iter().enumerate() {
            let values: Map<NodeId, NodeId> =
                graph[block].phis.iter().map(|&phi| (phi, graph[phi].operands[edge])).collect();
            let exit = copy(graph, graph[block].exit, &values);
            let own = graph.add_block(exit, graph[block].source);
            graph[own].predecessors.push(predecessor);
            graph.redirect(predecessor, block, own);
        }
        has_changed = true;
    }
    has_changed
}

fn is_shared_return(graph: &Graph, block: BlockId) -> bool {
    let exit = graph[block].exit;
    if graph[exit].kind != Kind::Return || !graph[block].body.is_empty() || graph.size(exit) > RETURNED {
        return false;
    }
    let mut is_wanted = false;
    let mut has_effect = false;
    graph.walk(exit, &mut |node, _| {
        has_effect |= graph[node].is_inlined && graph[node].has_effect();
        is_wanted |= matches!(graph[node].kind, Kind::Local { .. }) && graph.name(node) == "retval";
    });
    let is_result = |&phi: &NodeId| {
        let is_named = is_meaningful(graph.name(phi)) || has_variable(graph, phi);
        !is_named || graph[phi].operands.iter().any(|&value| matches!(graph[value].kind, Kind::Constant(_)))
    };
    !has_effect && (is_wanted || graph[block].phis.iter().any(is_result))
}

/// A node's expression, with other values for some variables.
fn copy(graph: &mut Graph, node: NodeId, values: &Map<NodeId, NodeId>) -> Node {
    let mut made = graph[node].clone();
    for operand in &mut made.operands {
        if let Some(&value) = values.get(operand) {
            *operand = value;
        } else if graph[*operand].is_inlined && !graph[*operand].operands.is_empty() {
            let inner = copy(graph, *operand, values);
            *operand = graph.nodes.push(inner);
        }
    }
    made
}
