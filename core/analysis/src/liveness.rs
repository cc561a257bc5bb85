//! Which values are still to be read: those that are *live*.
//!
//! ```text
//! out(b) = in(s) for each successor s, and what the phis of s take from b
//! in(b)  = what b reads, and out(b), both less what b defines
//! ```
//!
//! A phi reads its operand at the end of the block that the operand comes from, and is defined at the top of its own.

use std::collections::BTreeSet;

use liftlab_ir::{Block, DomTree, Global, Inst, Module, Op, OrderedSet, Value};

use crate::dataflow::{Flow, Problem, Solver};

/// Positions among the function's values, so that a set lists them in the order of the text.
type Live = BTreeSet<usize>;

/// The sets as far as the rounds have got. They begin empty, and only grow.
pub struct Liveness<'a> {
    sets: Sets<'a>,
    solver: Solver<Sets<'a>>,
}

struct Sets<'a> {
    module: &'a Module,
    /// Those that are reached, in reverse postorder.
    blocks: OrderedSet<Block>,
    values: OrderedSet<Value>,
    at_start: Vec<Live>,
    at_end: Vec<Live>,
}

impl<'a> Liveness<'a> {
    pub fn new(module: &'a Module, function: Global, dominators: &DomTree) -> Self {
        let blocks: OrderedSet<Block> = dominators.reverse_postorder().iter().copied().collect();
        let values = module.locals(function).filter(|value| value.as_block().is_none()).collect();
        let empty = vec![Live::new(); blocks.len()];
        let mut solver = Solver::new(blocks.len());
        for node in 0..blocks.len() {
            solver.send(node, &Live::new());
        }
        Liveness { sets: Sets { module, blocks, values, at_start: empty.clone(), at_end: empty }, solver }
    }

    pub fn is_settled(&self) -> bool {
        self.solver.is_settled()
    }

    pub fn next_round(&mut self) {
        self.solver.sweep(&mut self.sets);
    }

    pub fn live_in(&self, block: Block) -> Vec<Value> {
        self.listed(&self.sets.at_start, block)
    }

    pub fn live_out(&self, block: Block) -> Vec<Value> {
        self.listed(&self.sets.at_end, block)
    }

    fn listed(&self, sets: &[Live], block: Block) -> Vec<Value> {
        let Some(node) = self.sets.blocks.get_index_of(&block) else { return Vec::new() };
        sets[node].iter().map(|&position| self.sets.values[position]).collect()
    }
}

impl Problem for Sets<'_> {
    type Fact = Live;
    const FLOW: Flow = Flow::Backward;

    fn join(known: &mut Live, arriving: &Live) -> bool {
        let before = known.len();
        known.extend(arriving);
        known.len() > before
    }

    fn transfer(&mut self, node: usize, mut live: Live, solver: &mut Solver<Self>) {
        let (module, block) = (self.module, self.blocks[node]);
        let position = |value: Value| self.values.get_index_of(&value);
        for phi in module.successors(block).flat_map(|successor| module.phis(successor)) {
            live.extend(module.incoming_from(phi, block).and_then(position));
        }
        self.at_end[node] = live.clone();

        let insts: Vec<Inst> = module.insts(block).collect();
        for &inst in insts.iter().rev() {
            if let Some(defined) = position(inst.into()) {
                live.remove(&defined);
            }
            if module.op(inst) != Op::Phi {
                live.extend(module.operands(inst).iter().filter_map(|&operand| position(operand)));
            }
        }
        for predecessor in module.predecessors(block).filter_map(|other| self.blocks.get_index_of(&other)) {
            solver.send(predecessor, &live);
        }
        self.at_start[node] = live;
    }
}
