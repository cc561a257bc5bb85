//! Decides which values get a variable, and which are written out where they are used.
//!
//! A value with one use moves into it, if that is in its block and nothing on the way could tell. It does not move into
//! a loop or a branch, so the C shows where the work is done. What costs a machine nothing is repeated at each use: a
//! cast, a subscript, a counter plus a constant.

use cranelift_entity::SecondaryMap;
use liftlab_analysis::{AliasAnalysis, Location};
use liftlab_ir::{CastOp, Map};

use crate::graph::{BOOL, BlockId, Graph, Kind, NodeId, Shape, Sort};
use crate::limits::EXPRESSION;
use crate::names::is_meaningful;

/// The size of what may be repeated, and of an index in it.
const REPEATED: usize = 20;
const REPEATED_INDEX: usize = 9;
/// A larger condition keeps its name, if it has one that says something.
const NAMED_CONDITION: usize = 10;
/// The operations between a counter's step and a test of it, as in `text[i + 1] != 0`.
const TEST_DEPTH: usize = 5;
/// The stores that a load is moved past at most. Each is a question about aliasing.
const PASSED_STORES: usize = 16;

#[derive(Clone, Default)]
struct Uses {
    count: usize,
    home: Option<BlockId>,
    by_phi: bool,
    in_other_block: bool,
    in_other_loop: bool,
    /// Whether anything but a load, a store or another address uses it.
    as_value: bool,
    /// Where it is used. A phi uses it at the end of a predecessor.
    places: Vec<BlockId>,
}

/// What evaluating an expression involves.
#[derive(Default)]
struct Involves {
    loads: Vec<NodeId>,
    has_effect: bool,
    may_trap: bool,
}

impl Involves {
    fn add(&mut self, graph: &Graph, node: NodeId) {
        self.has_effect |= graph[node].has_effect();
        self.may_trap |= graph[node].is_division();
        if let Kind::Load { .. } = graph[node].kind {
            self.loads.push(node);
        }
    }

    fn below(graph: &Graph, root: NodeId) -> Self {
        let mut involves = Involves::default();
        graph.walk(root, &mut |node, _| {
            if graph[node].is_inlined {
                involves.add(graph, node);
            }
        });
        involves
    }

    fn of(graph: &Graph, root: NodeId) -> Self {
        let mut involves = Involves::below(graph, root);
        involves.add(graph, root);
        involves
    }

    fn is_pure(&self) -> bool {
        self.loads.is_empty() && !self.has_effect
    }

    /// Whether it matters if a call comes before or after it. No call can reach a plain local.
    fn minds_calls(&self, graph: &Graph) -> bool {
        self.has_effect || self.may_trap || self.loads.iter().any(|&load| graph.plain_local(load).is_none())
    }
}

struct Inliner<'g, 'm> {
    graph: &'g mut Graph<'m>,
    uses: SecondaryMap<NodeId, Uses>,
    /// The header phis that gain a constant on each trip, and the steps of the loops that test a step last.
    is_counter: SecondaryMap<NodeId, bool>,
    is_tested_last: SecondaryMap<NodeId, bool>,
    aliases: AliasAnalysis,
    /// Of the block at hand: where its roots stand, those with an effect, and the last that minds calls.
    positions: Map<NodeId, usize>,
    effects: Vec<(usize, NodeId)>,
    last_minding: usize,
}

/// With `repeats`, cheap values are inlined at all their uses.
pub(super) fn inline(graph: &mut Graph, repeats: bool) {
    let shape = graph.shape();
    let mut inliner = Inliner {
        uses: count_uses(graph, &shape),
        graph,
        is_counter: SecondaryMap::new(),
        is_tested_last: SecondaryMap::new(),
        aliases: AliasAnalysis::default(),
        positions: Map::default(),
        effects: Vec::new(),
        last_minding: 0,
    };
    for header in shape.headers() {
        inliner.find_counters(&shape, header);
    }
    for &block in &shape.order {
        inliner.inline_in(block, repeats);
    }
}

fn count_uses(graph: &Graph, shape: &Shape) -> SecondaryMap<NodeId, Uses> {
    let mut uses: SecondaryMap<NodeId, Uses> = SecondaryMap::with_capacity(graph.nodes.len());
    for &block in &shape.order {
        for &node in &graph[block].body {
            uses[node].home = Some(block);
        }
    }
    for &block in &shape.order {
        for &phi in &graph[block].phis {
            for (&operand, &from) in graph[phi].operands.iter().zip(&graph[block].predecessors) {
                uses[operand].places.push(from);
            }
        }
        for root in graph[block].phis.iter().copied().chain(graph[block].roots()) {
            graph.walk(root, &mut |operand, user| {
                let entry = &mut uses[operand];
                entry.places.extend((graph[user].kind != Kind::Phi).then_some(block));
                let is_stored = graph[user].operands.get(1) == Some(&operand);
                entry.count += 1;
                entry.by_phi |= graph[root].kind == Kind::Phi;
                entry.in_other_block |= entry.home != Some(block);
                entry.in_other_loop |= entry.home.is_some_and(|home| shape.loop_of(home) != shape.loop_of(block));
                entry.as_value |= is_stored || !(graph[user].is_access() || graph[user].is_address());
            });
        }
    }
    uses
}

impl Inliner<'_, '_> {
    fn find_counters(&mut self, shape: &Shape, header: BlockId) {
        let graph = &*self.graph;
        let Some((_, back_edge)) = graph.loop_edges(shape, header) else { return };
        for &phi in &graph[header].phis {
            self.is_counter[phi] = graph.step_of(phi, back_edge).is_some();
        }
        let latch = graph[header].predecessors[back_edge];
        let Some((condition, ..)) = graph.branch(latch) else { return };
        let counters = graph[header].phis.iter().filter(|&&phi| self.is_counter[phi]);
        let steps: Vec<NodeId> =
            counters.map(|&phi| graph[phi].operands[back_edge]).filter(|&step| !graph[step].is_inlined).collect();
        let mut tested = vec![condition];
        // The operands of the test, and theirs as far as a load's index.
        for _ in 0..TEST_DEPTH {
            let computed = tested.iter().filter(|&&node| graph[node].kind != Kind::Phi);
            let operands = computed.flat_map(|&node| graph[node].operands.iter().copied().take(3));
            tested = operands.chain(tested.iter().copied().filter(|node| steps.contains(node))).collect();
        }
        if tested.iter().any(|node| steps.contains(node)) {
            for step in steps {
                self.is_tested_last[step] = true;
                self.put_last(step, latch);
            }
        }
    }

    /// The step of a `do` loop goes after the last use of the old value, so that one variable can hold both.
    fn put_last(&mut self, step: NodeId, latch: BlockId) {
        let graph = &mut *self.graph;
        let uses = &mut self.uses[step];
        let Some(home) = uses.home else { return };
        if home != latch && uses.places.iter().any(|&place| place != latch) {
            return;
        }
        graph[home].body.retain(|&node| node != step);
        let uses_step = |&node: &NodeId| {
            let mut is_used = false;
            graph.walk(node, &mut |operand, _| is_used |= operand == step);
            is_used
        };
        let position = graph[latch].body.iter().position(uses_step).unwrap_or(graph[latch].body.len());
        graph[latch].body.insert(position, step);
        uses.home = Some(latch);
    }

    fn inline_in(&mut self, block: BlockId, repeats: bool) {
        self.positions.clear();
        self.effects.clear();
        self.last_minding = 0;
        let roots: Vec<NodeId> = self.graph[block].roots().collect();
        for (position, root) in (1..).zip(roots) {
            if repeats && self.is_cheap(root) && self.repeat(root) {
                continue;
            }
            self.absorb_operands(root);
            let involves = Involves::of(self.graph, root);
            if involves.has_effect {
                self.effects.push((position, root));
            }
            if involves.minds_calls(self.graph) {
                self.last_minding = position;
            }
            self.positions.insert(root, position);
        }
        let nodes = &self.graph.nodes;
        self.graph.blocks[block].body.retain(|&node| !nodes[node].is_inlined);
    }

    fn is_cheap(&self, node: NodeId) -> bool {
        let graph = &*self.graph;
        let uses = &self.uses[node];
        let is_counter = |node: NodeId| {
            let is_widened = graph[node].is_inlined && matches!(graph[node].kind, Kind::Cast(_));
            self.is_counter[if is_widened { graph[node].operands[0] } else { node }]
        };
        if graph.as_step(node).is_some_and(|(base, _)| is_counter(base)) {
            return !self.is_tested_last[node];
        }
        // What a phi takes may share the phi's variable.
        if uses.by_phi {
            return false;
        }
        let is_constant_offset = graph[node].operands.get(1).is_none_or(|&index| graph.as_integer(index).is_some());
        let is_shared = uses.count > 1 || uses.in_other_block;
        match graph[node].kind {
            Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt) | Kind::Freeze => is_shared,
            Kind::Member(_) => true,
            _ if !graph[node].is_address() || !is_shared => false,
            _ if is_constant_offset => !uses.as_value || !uses.in_other_loop,
            _ => !uses.as_value && !uses.in_other_loop,
        }
    }

    /// Inlines a pure node at all its uses, with those operands that are too small to deserve a variable.
    fn repeat(&mut self, node: NodeId) -> bool {
        if self.graph[node].is_address() {
            for operand in self.candidates(node) {
                let is_small = self.graph.size(operand) <= REPEATED_INDEX || self.graph[operand].is_address();
                let involves = Involves::of(self.graph, operand);
                if is_small && involves.is_pure() && !involves.may_trap && self.fits(node, operand) {
                    self.graph[operand].is_inlined = true;
                }
            }
        }
        if self.graph.size(node) > REPEATED {
            return false;
        }
        let graph = &mut *self.graph;
        graph[node].is_inlined = true;
        // Its variables are now read wherever it is used, so none may move to just one of those places.
        graph.walk(node, &mut |operand, _| self.uses[operand].count += 1);
        true
    }

    /// The variables in a root's expression that nothing else reads, and that are computed earlier in its block.
    fn candidates(&self, root: NodeId) -> Vec<NodeId> {
        let mut found = Vec::new();
        self.graph.walk(root, &mut |operand, _| {
            if !self.graph[operand].is_inlined && self.uses[operand].count == 1 && self.positions.contains_key(&operand)
            {
                found.push(operand);
            }
        });
        found
    }

    fn fits(&self, root: NodeId, operand: NodeId) -> bool {
        let copies = if matches!(self.graph[root].kind, Kind::Extreme(_)) { 2 } else { 1 };
        self.graph.size(root) + copies * self.graph.size(operand) <= EXPRESSION
    }

    fn absorb_operands(&mut self, root: NodeId) {
        // A call with very many arguments has no room, and need not be measured for each of them.
        if self.graph[root].operands.len() >= EXPRESSION {
            return;
        }
        // Nothing may be evaluated beside an effect that is inlined already, and no effect beside anything.
        let mut before = Involves::below(self.graph, root);
        // The object that a returned struct goes to is evaluated beside the call.
        before.has_effect |= self
            .graph
            .call(root)
            .is_some_and(|call| !call.arguments.is_empty() && call.argument_attribute(0, "sret").is_some());
        for operand in self.candidates(root) {
            let graph = &*self.graph;
            let involves = Involves::of(graph, operand);
            let position = self.positions[&operand];
            let may_move = if involves.has_effect {
                position == self.last_minding && !before.minds_calls(graph) && self.is_evaluated_once(root, operand)
            } else {
                let is_lane = graph[root].lane.is_some() && graph[root].has_effect();
                let is_beside_effect = before.has_effect && involves.minds_calls(graph);
                // A vector is read whole before any of it is written, which the C shows.
                let reads_for_lane = is_lane && !involves.is_pure();
                !reads_for_lane && !is_beside_effect && self.stays_the_same(&involves.loads, position)
            };
            let is_named = graph[operand].sort == BOOL && is_meaningful(graph.name(operand));
            let deserves_variable = is_named && graph.size(operand) > NAMED_CONDITION;
            let is_record = matches!(graph[operand].sort, Sort::Record(_));
            if may_move && !deserves_variable && !is_record && self.fits(root, operand) {
                self.graph[operand].is_inlined = true;
            }
        }
    }

    /// Whether C evaluates an operand of a root exactly once.
    fn is_evaluated_once(&self, root: NodeId, operand: NodeId) -> bool {
        let node = &self.graph[root];
        match node.kind {
            Kind::Select => node.operands[0] == operand,
            Kind::Extreme(_) | Kind::Cast(CastOp::FpToSi | CastOp::FpToUi) => false,
            _ => node.operands.contains(&operand),
        }
    }

    /// Whether loads give the same now as they did at a position.
    fn stays_the_same(&self, loads: &[NodeId], position: usize) -> bool {
        let passed = self.effects.iter().rev().take_while(|effect| effect.0 > position);
        let mut passed = passed.enumerate();
        loads.is_empty()
            || passed.all(|(count, &(_, root))| {
                count < PASSED_STORES && loads.iter().all(|&load| !self.may_change(root, load))
            })
    }

    fn may_change(&self, root: NodeId, load: NodeId) -> bool {
        let graph = &*self.graph;
        let module = graph.module;
        if let Some(local) = graph.plain_local(load) {
            return graph[root].has_effect() && graph.plain_local(root) == Some(local);
        }
        if !matches!(graph[root].kind, Kind::Store { .. }) || Involves::below(graph, root).has_effect {
            return true;
        }
        match (graph[root].source, graph[load].source.and_then(|inst| Location::of(module, inst))) {
            (Some(store), Some(location)) => self.aliases.may_write(module, store, location),
            _ => true,
        }
    }
}

/// Writes the end of a tile into its loop's test, so that a tiled nest is a nest of bare `for` lines.
pub(super) fn inline_bounds(graph: &mut Graph) {
    let shape = graph.shape();
    let uses = count_uses(graph, &shape);
    for header in shape.headers() {
        let (Some((entry_edge, _)), Some((test, ..))) = (graph.loop_edges(&shape, header), graph.branch(header)) else {
            continue;
        };
        let (Kind::Compare(_), true) = (graph[test].kind, graph[test].is_inlined) else { continue };
        let preheader = graph[header].predecessors[entry_edge];
        let bound = graph[test].operands[1];
        let is_end = matches!(graph[bound].kind, Kind::Extreme(_)) || graph.name(bound).contains(".end");
        let involves = Involves::of(graph, bound);
        let is_alone = uses[bound].count == 1 && uses[bound].home == Some(preheader);
        if is_end && is_alone && involves.is_pure() && !involves.may_trap && graph.name(bound).contains('.') {
            graph[bound].is_inlined = true;
            graph[preheader].body.retain(|&node| node != bound);
        }
    }
}
