//! Which values are surely used.
//!
//! An `add nsw` that overflows gives poison, which does no harm until it is used. In C the overflow itself is undefined.
//! So C may rely on such a promise only if the value is *observed*: on every path, it or something computed from it is
//! branched on, used as an address or a divisor, stored, passed or returned. A value that was computed just in case is
//! not, and is written so that it wraps.

use cranelift_entity::SecondaryMap;
use liftlab_ir::{Call, Global, Map, Set};

use crate::graph::{BlockId, Graph, Kind, NodeId, Shape};

/// The blocks that are searched for the uses of one value. Past that, it counts as not observed.
const SEARCHED: usize = 128;

const RETURNING: &str = "printf fprintf sprintf snprintf puts fputs putchar putc fputc fwrite fflush scanf getchar malloc \
    calloc realloc free memcpy memmove memset memcmp strlen strcmp strncmp strcpy strchr abs labs rand sqrt sin cos exp log pow";

/// Knows which calls cannot end the program, and so keep nothing after them from being observed.
#[derive(Default)]
pub(crate) struct Returning(Map<Global, bool>);

impl Returning {
    pub fn returns(&mut self, graph: &Graph, node: NodeId) -> bool {
        let module = graph.module;
        let (Some(call), Some(inst)) = (graph.call(node), graph[node].source) else {
            return graph[node].kind != Kind::Library("__builtin_trap");
        };
        let is_in_library = |call: &Call| {
            let name =
                call.function().filter(|&callee| !module.has_body(callee)).map(|callee| module.name_text(callee));
            name.is_some_and(|name| RETURNING.split_ascii_whitespace().any(|known| known == name))
        };
        if module.always_continues(inst) || is_in_library(&call) {
            return true;
        }
        let Some(callee) = call.function().filter(|&callee| module.has_body(callee)) else { return false };
        *self.0.entry(callee).or_insert_with(|| {
            module.body(callee).all(|inst| match module.as_call(inst) {
                Some(inner) => {
                    module.always_continues(inst) || is_in_library(&inner) || inner.function() == Some(callee)
                }
                None => true,
            })
        })
    }
}

/// A use that passes poison on, to the program's behaviour or to a variable.
#[derive(Clone, Copy)]
struct Use {
    position: usize,
    /// The successor, if a phi takes it on the way there.
    edge: Option<BlockId>,
    variable: Option<NodeId>,
}

struct Search<'g, 'm> {
    graph: &'g Graph<'m>,
    uses: Map<(NodeId, BlockId), Vec<Use>>,
    /// For each variable, those that it takes poison from.
    sources: SecondaryMap<NodeId, Vec<NodeId>>,
    /// For each block, the positions of the roots that may end the program.
    barriers: SecondaryMap<BlockId, Vec<usize>>,
    is_observed: SecondaryMap<NodeId, bool>,
}

/// For each root and phi. All are taken to be observed, until a path is found on which one is not.
pub(crate) fn observed(graph: &Graph, shape: &Shape, returning: &mut Returning) -> SecondaryMap<NodeId, bool> {
    let mut search = Search {
        graph,
        uses: Map::default(),
        sources: SecondaryMap::new(),
        barriers: SecondaryMap::new(),
        is_observed: SecondaryMap::new(),
    };
    let mut definitions: Map<NodeId, (BlockId, usize)> = Map::default();
    let mut pending = Vec::new();
    for &block in &shape.order {
        for &phi in &graph[block].phis {
            definitions.insert(phi, (block, 0));
            for (&operand, &from) in graph[phi].operands.iter().zip(&graph[block].predecessors) {
                search.note(
                    operand,
                    from,
                    Some(Use { position: usize::MAX, edge: Some(block), variable: Some(phi) }),
                    usize::MAX,
                );
            }
        }
        for (root, position) in graph[block].roots().zip(1..) {
            definitions.insert(root, (block, position));
            search.note_operands(root, block, Some(Use { position, edge: None, variable: Some(root) }), position);
            let mut may_end = !returning.returns(graph, root);
            graph.walk(root, &mut |inner, _| may_end |= graph[inner].is_inlined && !returning.returns(graph, inner));
            if may_end {
                search.barriers[block].push(position);
            }
        }
        pending.extend(graph[block].phis.iter().chain(&graph[block].body));
    }
    for &value in &pending {
        search.is_observed[value] = true;
    }
    while let Some(value) = pending.pop() {
        if search.is_observed[value] && !search.is_used_on_every_path(value, definitions[&value]) {
            search.is_observed[value] = false;
            pending.extend(&search.sources[value]);
        }
    }
    search.is_observed
}

impl Search<'_, '_> {
    /// `fate` is what becomes of poison in the operand, if anything does.
    fn note(&mut self, operand: NodeId, block: BlockId, fate: Option<Use>, position: usize) {
        if self.graph[operand].is_inlined {
            return self.note_operands(operand, block, fate, position);
        }
        let Some(fate) = fate else { return };
        self.uses.entry((operand, block)).or_default().push(fate);
        if let Some(variable) = fate.variable {
            self.sources[variable].push(operand);
        }
    }

    fn note_operands(&mut self, node: NodeId, block: BlockId, fate: Option<Use>, position: usize) {
        let graph = self.graph;
        let seen = Some(Use { position, edge: None, variable: None });
        for (index, &operand) in graph[node].operands.iter().enumerate() {
            match graph[node].kind {
                // An arm may not be evaluated at all.
                Kind::Select if index > 0 => {}
                Kind::Freeze => self.note(operand, block, None, position),
                Kind::Load { .. } | Kind::Store { .. } | Kind::Call | Kind::Library(_) => {
                    self.note(operand, block, seen, position)
                }
                Kind::Branch | Kind::Switch | Kind::Return => self.note(operand, block, seen, position),
                _ => self.note(operand, block, fate, position),
            }
        }
    }

    fn is_used_on_every_path(&self, value: NodeId, (home, position): (BlockId, usize)) -> bool {
        let graph = self.graph;
        let mut visited: Set<BlockId> = Set::default();
        let mut pending = vec![(home, position)];
        while let Some((block, start)) = pending.pop() {
            let barriers = &self.barriers[block];
            let barrier = barriers.get(barriers.partition_point(|&barrier| barrier <= start)).copied();
            let uses = self.uses.get(&(value, block)).map_or(&[][..], Vec::as_slice);
            let counts = |at: &&Use| at.variable.is_none_or(|variable| self.is_observed[variable]);
            if uses.iter().filter(counts).any(|at| at.edge.is_none() && at.position <= barrier.unwrap_or(usize::MAX)) {
                continue;
            }
            if barrier.is_some() || graph[graph[block].exit].kind == Kind::Return {
                return false;
            }
            for &successor in &graph[block].successors {
                if uses.iter().filter(counts).any(|at| at.edge == Some(successor)) {
                    continue;
                }
                if successor == home || visited.len() > SEARCHED {
                    return false;
                }
                if visited.insert(successor) {
                    pending.push((successor, 0));
                }
            }
        }
        true
    }
}
