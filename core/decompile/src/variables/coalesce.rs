//! Gives a phi and its operands one variable, where no two of them are alive at once.

use cranelift_entity::SecondaryMap;
use liftlab_ir::{Map, OrderedMap};

use super::Partition;
use crate::graph::{BlockId, ENTRY, Graph, NodeId, Shape};
use crate::names::{is_meaningful, stem};

/// The blocks that are visited for each node at most. Past that, values keep their own variables, and are copied.
const WORK_PER_NODE: usize = 64;

/// The sets of values that share a variable.
pub(crate) struct Webs(Partition);

/// A value is alive after `from`, up to `to`. Phis are at 0, a block's roots at 2, 4 and so on, and its edges at the end.
#[derive(Clone, Copy)]
struct Stretch {
    from: usize,
    to: usize,
}

const END: usize = usize::MAX;

type Life = OrderedMap<BlockId, Vec<Stretch>>;

impl Webs {
    pub fn of(&self, node: NodeId) -> NodeId {
        self.0.find(node)
    }

    pub fn new(graph: &Graph, shape: &Shape) -> Self {
        let pairs = pairs(graph, shape);
        let mut lives = lives(graph, shape, &pairs);
        let mut webs = Partition::default();
        for (phi, operand) in pairs {
            let (a, b) = (webs.find(phi), webs.find(operand));
            let (Some(first), Some(second)) = (lives.get(&a), lives.get(&b)) else { continue };
            let (shorter, longer) = if first.len() < second.len() { (a, b) } else { (b, a) };
            if a == b || overlap(&lives[&shorter], &lives[&longer]) {
                continue;
            }
            let mut joined = lives.remove(&longer).unwrap_or_default();
            for (block, stretches) in lives.remove(&shorter).unwrap_or_default() {
                joined.entry(block).or_default().extend(stretches);
            }
            lives.insert(webs.join(a, b), joined);
        }
        Webs(webs)
    }
}

/// Those of back edges come first, since their copies would run most often.
fn pairs(graph: &Graph, shape: &Shape) -> Vec<(NodeId, NodeId)> {
    let mut around = Vec::new();
    let mut forward = Vec::new();
    for &block in &shape.order {
        for &phi in &graph[block].phis {
            for (&operand, &from) in graph[phi].operands.iter().zip(&graph[block].predecessors) {
                if !graph[operand].is_inlined && !are_two_variables(graph, phi, operand) {
                    if shape.dominates(block, from) { &mut around } else { &mut forward }.push((phi, operand));
                }
            }
        }
    }
    around.extend(forward);
    around
}

/// `for (i = start; …)` should not count in `start`.
fn are_two_variables(graph: &Graph, phi: NodeId, operand: NodeId) -> bool {
    let (name, other) = (graph.name(phi), graph.name(operand));
    is_meaningful(name) && is_meaningful(other) && stem(name) != stem(other)
}

fn overlap(shorter: &Life, longer: &Life) -> bool {
    shorter.iter().any(|(block, stretches)| {
        let others = longer.get(block).map_or(&[][..], Vec::as_slice);
        stretches.iter().any(|a| others.iter().any(|b| a.from < b.to && b.from < a.to))
    })
}

fn lives(graph: &Graph, shape: &Shape, pairs: &[(NodeId, NodeId)]) -> Map<NodeId, Life> {
    let mut uses: OrderedMap<NodeId, Vec<(BlockId, usize)>> = OrderedMap::default();
    for &(phi, operand) in pairs {
        uses.extend([(phi, Vec::new()), (operand, Vec::new())]);
    }
    let mut definitions: SecondaryMap<NodeId, (BlockId, usize)> = SecondaryMap::with_default((ENTRY, 0));
    let mut note = |operand: NodeId, block: BlockId, position: usize| {
        graph.variables_in(operand, &mut |variable| {
            if let Some(list) = uses.get_mut(&variable) {
                list.push((block, position));
            }
        });
    };
    for &block in &shape.order {
        for &phi in &graph[block].phis {
            definitions[phi] = (block, 0);
            for (&operand, &from) in graph[phi].operands.iter().zip(&graph[block].predecessors) {
                note(operand, from, END);
            }
        }
        for (root, position) in graph[block].roots().zip((2..).step_by(2)) {
            definitions[root] = (block, position);
            graph[root].operands.iter().for_each(|&operand| note(operand, block, position));
        }
    }
    let mut lives = Map::default();
    let mut work = 0;
    for (value, uses) in uses {
        let life = life(graph, definitions[value], uses);
        work += life.len();
        lives.insert(value, life);
        if work > WORK_PER_NODE * graph.nodes.len() {
            break;
        }
    }
    lives
}

/// From each use back to the definition.
fn life(graph: &Graph, (home, position): (BlockId, usize), mut pending: Vec<(BlockId, usize)>) -> Life {
    let mut life = Life::default();
    life.insert(home, vec![Stretch { from: position, to: position + 1 }]);
    while let Some((block, to)) = pending.pop() {
        match life.get_mut(&block) {
            Some(known) => known[0].to = known[0].to.max(to),
            None => {
                life.insert(block, vec![Stretch { from: 0, to: to.max(1) }]);
                pending.extend(graph[block].predecessors.iter().map(|&predecessor| (predecessor, END)));
            }
        }
    }
    life
}
