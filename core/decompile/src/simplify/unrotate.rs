//! Moves a loop's test from its end back to its start, if the first trip would pass it, so that the loop is a `for`.
//!
//! ```text
//! if (n > 0) {
//!   i = 0;                         for (i = 0; i < n; i++)
//!   do { body; i++; }       →        body;
//!   while (i != n);
//! }
//! ```
//!
//! The guard goes too, if it says no more than the first test does.

use cranelift_entity::SecondaryMap;
use liftlab_ir::{IntPredicate, Map, OrderedSet};

use super::facts::{Fact, Facts};
use super::tidy::tidy;
use crate::graph::{BOOL, BlockId, Graph, Kind, Node, NodeId, Shape, Sort};

/// The operations between a counter and its test, and the blocks between a loop's exit and its guard's.
const REACH: u32 = 3;

/// A use, outside of a loop, of a value that the loop computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Escape {
    user: NodeId,
    block: BlockId,
    /// For a phi, the edge.
    from: Option<BlockId>,
}

#[derive(Default)]
struct Boundary {
    exits: Vec<(BlockId, BlockId)>,
    escapes: OrderedSet<Escape>,
}

struct Rotated<'a> {
    shape: &'a Shape,
    homes: &'a SecondaryMap<NodeId, Option<BlockId>>,
    header: BlockId,
    /// Indices into the operands of the header's phis.
    entry_edge: usize,
    back_edge: usize,
    latch: BlockId,
    exit: BlockId,
}

pub(super) fn unrotate(graph: &mut Graph) {
    // Loops of one depth share no block, so one look at the graph serves them all.
    for depth in (1..=graph.shape().deepest).rev() {
        let shape = graph.shape();
        let mut homes: SecondaryMap<NodeId, Option<BlockId>> = SecondaryMap::new();
        for &block in &shape.order {
            for &node in graph[block].phis.iter().chain(&graph[block].body) {
                homes[node] = Some(block);
            }
        }
        let boundaries = boundaries(graph, &shape, &homes, depth);
        let mut has_changed = false;
        for header in shape.headers().filter(|&header| shape.depth(header) == depth) {
            if let (Some(rotated), Some(boundary)) =
                (Rotated::find(graph, &shape, &homes, header), boundaries.get(&header))
            {
                has_changed |= rotated.unrotate(graph, boundary).is_some();
            }
        }
        if has_changed {
            tidy(graph);
        }
    }
}

fn boundaries(
    graph: &Graph,
    shape: &Shape,
    homes: &SecondaryMap<NodeId, Option<BlockId>>,
    depth: usize,
) -> Map<BlockId, Boundary> {
    let mut boundaries: Map<BlockId, Boundary> = Map::default();
    let left = |from: BlockId, to: BlockId| shape.loops_left(from, to).find(|&header| shape.depth(header) == depth);
    for &block in &shape.order {
        for &successor in &graph[block].successors {
            if let Some(header) = left(block, successor) {
                boundaries.entry(header).or_default().exits.push((block, successor));
            }
        }
        let mut note = |operand: NodeId, escape: Escape| {
            if let Some(header) = homes[operand].and_then(|home| left(home, block)) {
                boundaries.entry(header).or_default().escapes.insert(escape);
            }
        };
        for &user in &graph[block].phis {
            for (&operand, &from) in graph[user].operands.iter().zip(&graph[block].predecessors) {
                note(operand, Escape { user, block, from: Some(from) });
            }
        }
        for root in graph[block].roots() {
            graph.walk(root, &mut |operand, user| note(operand, Escape { user, block, from: None }));
        }
    }
    boundaries
}

impl<'a> Rotated<'a> {
    fn find(
        graph: &Graph,
        shape: &'a Shape,
        homes: &'a SecondaryMap<NodeId, Option<BlockId>>,
        header: BlockId,
    ) -> Option<Self> {
        let (entry_edge, back_edge) = graph.loop_edges(shape, header)?;
        let latch = graph[header].predecessors[back_edge];
        let (_, if_true, if_false) = graph.branch(latch)?;
        let exit = if if_true == header { if_false } else { if_true };
        (!shape.contains(header, exit)).then_some(Rotated { shape, homes, header, entry_edge, back_edge, latch, exit })
    }

    fn defines(&self, node: NodeId) -> bool {
        self.homes[node].is_some_and(|home| self.shape.contains(self.header, home))
    }

    /// The phi that takes a value at the start of the next trip.
    fn phi_of(&self, graph: &Graph, value: NodeId) -> Option<NodeId> {
        graph[self.header].phis.iter().copied().find(|&phi| graph[phi].operands[self.back_edge] == value)
    }

    /// What an operand of the latch's test is at the start of the next trip, or else of the first. The nodes that this
    /// takes are added to `made`.
    fn restated(
        &self,
        graph: &mut Graph,
        node: NodeId,
        is_first: bool,
        made: &mut Vec<NodeId>,
        reach: u32,
    ) -> Option<NodeId> {
        if !self.defines(node) {
            return Some(node);
        }
        if let Some(phi) = self.phi_of(graph, node) {
            return Some(if is_first { graph[phi].operands[self.entry_edge] } else { phi });
        }
        let mut copy = graph[node].clone();
        if reach == 0 || copy.is_division() || !matches!(copy.kind, Kind::Cast(_) | Kind::Binary(_)) {
            return None;
        }
        for operand in &mut copy.operands {
            *operand = self.restated(graph, *operand, is_first, made, reach - 1)?;
        }
        if let (Kind::Cast(op), Sort::Int(width)) = (copy.kind, copy.sort)
            && let Some(constant) = graph.folded_cast(op, copy.operands[0], width)
        {
            return Some(constant);
        }
        made.push(graph.nodes.push(copy));
        made.last().copied()
    }

    fn restated_test(&self, graph: &mut Graph, test: Fact, is_first: bool, made: &mut Vec<NodeId>) -> Option<Fact> {
        let left = self.restated(graph, test.left, is_first, made, REACH)?;
        let right = self.restated(graph, test.right, is_first, made, REACH)?;
        Some(Fact::new(test.predicate, left, right))
    }

    fn unrotate(&self, graph: &mut Graph, boundary: &Boundary) -> Option<()> {
        let (condition, if_true, _) = graph.branch(self.latch)?;
        let mut last = Fact::of(graph, condition, if_true == self.header)?;
        if !self.defines(last.left) {
            last = last.swapped();
        }
        let mut first = self.restated_test(graph, last, true, &mut Vec::new())?;
        let entry = graph[self.header].predecessors[self.entry_edge];
        let mut facts = Facts::at(graph, self.shape, entry);
        facts.take_edge(entry, self.header);
        if !facts.imply(first) {
            return None;
        }
        first.predicate = self.as_bound(graph, &facts, last, first).unwrap_or(first.predicate);
        let escapes = self.escapes_by_the_latch(graph, boundary)?;

        let mut computed = Vec::new();
        let next = self.restated_test(graph, last, false, &mut computed)?;
        let test = Node::new(Kind::Compare(first.predicate), BOOL, &[next.left, next.right]);
        computed.push(graph.nodes.push(Node { source: graph[condition].source, ..test }));
        let phi_count = graph[self.header].phis.len();
        for escape in escapes {
            self.take_from_header(graph, escape);
        }
        self.move_test(graph, computed);
        self.remove_guard(graph, first, phi_count);
        Some(())
    }

    /// `i != n` is `i < n`, if `i` starts below `n` and cannot step over it.
    fn as_bound(&self, graph: &Graph, facts: &Facts, last: Fact, first: Fact) -> Option<IntPredicate> {
        use IntPredicate::*;
        if last.predicate != Ne || self.defines(last.right) || graph[last.left].sort == Sort::Pointer {
            return None;
        }
        let step = graph.step_of(self.phi_of(graph, last.left)?, self.back_edge)?;
        let distance = || graph.as_integer(first.right)?.checked_sub(graph.as_integer(first.left)?);
        if step != 1 && step != -1 && distance()?.checked_rem(step)? != 0 {
            return None;
        }
        let candidates = if step > 0 { [Slt, Ult] } else { [Sgt, Ugt] };
        candidates.into_iter().find(|&predicate| facts.imply(Fact { predicate, ..first }))
    }

    /// The uses that are reached by the latch's exit. `None` if one can be reached by that and by another.
    fn escapes_by_the_latch(&self, graph: &Graph, boundary: &Boundary) -> Option<Vec<Escape>> {
        let mut found = Vec::new();
        for &escape in &boundary.escapes {
            let place = escape.from.unwrap_or(escape.block);
            let leads_there =
                |&&(_, to): &&(BlockId, BlockId)| graph[to].predecessors.len() == 1 && self.shape.dominates(to, place);
            let way_out = match boundary.exits[..] {
                _ if self.shape.contains(self.header, place) => place,
                [(only, _)] => only,
                _ => boundary.exits.iter().find(leads_there)?.0,
            };
            if way_out == self.latch {
                found.push(escape);
            }
        }
        Some(found)
    }

    /// The loop will be left from its header, where only phis have the values of the last trip.
    fn take_from_header(&self, graph: &mut Graph, escape: Escape) {
        let edge =
            escape.from.and_then(|from| graph[escape.block].predecessors.iter().position(|&other| other == from));
        for index in 0..graph[escape.user].operands.len() {
            let value = graph[escape.user].operands[index];
            if !self.defines(value) || (escape.from.is_some() && edge != Some(index)) {
                continue;
            }
            graph[escape.user].operands[index] = self.phi_of(graph, value).unwrap_or_else(|| {
                let Node { sort, source, lane, .. } = graph[value];
                let mut operands = [value; 2];
                operands[self.entry_edge] = graph.zero(sort);
                let phi = graph.nodes.push(Node { source, lane, ..Node::new(Kind::Phi, sort, &operands) });
                graph[self.header].phis.push(phi);
                phi
            });
        }
    }

    fn move_test(&self, graph: &mut Graph, computed: Vec<NodeId>) {
        let header = self.header;
        let test = *computed.last().expect("the test is computed last");
        let branch =
            Node { source: graph[graph[self.latch].exit].source, ..Node::new(Kind::Branch, Sort::Void, &[test]) };
        graph.make_jump(self.latch, header);
        let edge = graph[self.exit].edge_from(self.latch);
        let body = graph.add_block(branch, graph[header].source);
        graph[body].body = std::mem::replace(&mut graph[header].body, computed);
        let branch = graph[body].exit;
        graph[body].exit = std::mem::replace(&mut graph[header].exit, branch);
        graph.move_successors(header, body);
        graph[body].predecessors = vec![header];
        graph[header].successors = vec![body, self.exit];
        graph[self.exit].predecessors[edge] = header;
    }

    /// The phis from `first_new` on were made for values that escape, and may start at anything.
    fn remove_guard(&self, graph: &mut Graph, first: Fact, first_new: usize) -> Option<()> {
        let entry = graph[self.header].predecessors[self.entry_edge];
        let (guard, inside) = match graph[entry].predecessors[..] {
            _ if graph.branch(entry).is_some() => (entry, self.header),
            [guard] if graph.jump_target(entry).is_some() && graph[entry].phis.is_empty() => (guard, entry),
            _ => return None,
        };
        let is_harmless =
            |&node: &NodeId| !graph[node].has_effect() && !graph[node].is_access() && !graph[node].is_division();
        if guard != entry && !graph[entry].body.iter().all(is_harmless) {
            return None;
        }
        let (condition, if_true, if_false) = graph.branch(guard)?;
        let after = if if_true == inside { if_false } else { if_true };
        // Where the guard fails, the first test must fail too.
        let mut facts = Facts::at(graph, self.shape, guard);
        facts.take(first);
        if !facts.imply(Fact::of(graph, condition, if_true == inside)?) {
            return None;
        }
        let skipping_edge = graph[after].edge_from(guard);
        let mut starts: Vec<(NodeId, NodeId)> = Vec::new();
        for (&phi, value) in graph[after].phis.iter().zip(self.values_on_arrival(graph, after)?) {
            let wanted = graph[phi].operands[skipping_edge];
            match graph[self.header].phis.iter().position(|&other| other == value) {
                Some(index) if index >= first_new && starts.iter().all(|start| start.0 != value) => {
                    starts.push((value, wanted))
                }
                Some(index) if index < first_new && graph[value].operands[self.entry_edge] == wanted => {}
                None if value == wanted => {}
                _ => return None,
            }
        }
        for (phi, start) in starts {
            graph[phi].operands[self.entry_edge] = start;
        }
        graph.forget_predecessor(after, guard);
        graph.make_jump(guard, inside);
        Some(())
    }

    /// What the phis of a block get when the header's exit leads there, with nothing to do on the way.
    fn values_on_arrival(&self, graph: &Graph, target: BlockId) -> Option<Vec<NodeId>> {
        let mut passed: Map<NodeId, NodeId> = Map::default();
        let (mut from, mut block) = (self.header, self.exit);
        for _ in 0..=REACH {
            let edge = graph[block].edge_from(from);
            let incoming = graph[block].phis.iter().map(|&phi| graph[phi].operands[edge]);
            let values: Vec<NodeId> = incoming.map(|value| passed.get(&value).copied().unwrap_or(value)).collect();
            if block == target {
                return Some(values);
            }
            passed.extend(graph[block].phis.iter().copied().zip(values));
            if !graph[block].body.is_empty() || self.shape.is_header(block) {
                return None;
            }
            (from, block) = (block, graph.jump_target(block)?);
        }
        None
    }
}
