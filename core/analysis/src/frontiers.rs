//! Dominance frontiers. That of a block has the joins that it reaches on a path which it dominates, and does not
//! strictly dominate itself: where what it defines first meets something else.
//!
//! A block's successors are candidates for its frontier, and so is the frontier of each of its children in the dominator
//! tree. Each round takes the candidates one level up that tree.

use std::collections::BTreeSet;

use liftlab_ir::{Block, DomTree, Module, OrderedSet};

use crate::dataflow::{Flow, Problem, Solver};

/// Positions in reverse postorder.
type Blocks = BTreeSet<usize>;

/// The frontiers as far as the rounds have got. They begin empty, and only grow.
pub struct Frontiers<'a> {
    sets: Sets<'a>,
    solver: Solver<Sets<'a>>,
}

struct Sets<'a> {
    dominators: &'a DomTree,
    blocks: OrderedSet<Block>,
    frontiers: Vec<Blocks>,
}

impl<'a> Frontiers<'a> {
    pub fn new(module: &Module, dominators: &'a DomTree) -> Self {
        let blocks: OrderedSet<Block> = dominators.reverse_postorder().iter().copied().collect();
        let mut solver = Solver::new(blocks.len());
        for (node, &block) in blocks.iter().enumerate() {
            let successors = module.successors(block).filter_map(|successor| blocks.get_index_of(&successor));
            solver.send(node, &successors.collect());
        }
        let frontiers = vec![Blocks::new(); blocks.len()];
        Frontiers { sets: Sets { dominators, blocks, frontiers }, solver }
    }

    pub fn is_settled(&self) -> bool {
        self.solver.is_settled()
    }

    pub fn next_round(&mut self) {
        self.solver.sweep(&mut self.sets);
    }

    pub fn of(&self, block: Block) -> Vec<Block> {
        let Some(node) = self.sets.blocks.get_index_of(&block) else { return Vec::new() };
        self.sets.frontiers[node].iter().map(|&join| self.sets.blocks[join]).collect()
    }
}

impl Problem for Sets<'_> {
    type Fact = Blocks;
    /// A parent comes before its children, so what they send it waits for the next round.
    const FLOW: Flow = Flow::Forward;

    fn join(known: &mut Blocks, arriving: &Blocks) -> bool {
        let before = known.len();
        known.extend(arriving);
        known.len() > before
    }

    fn transfer(&mut self, node: usize, mut candidates: Blocks, solver: &mut Solver<Self>) {
        let block = self.blocks[node];
        candidates.retain(|&join| join == node || !self.dominators.dominates(block, self.blocks[join]));
        if let Some(parent) = self.dominators.idom(block).and_then(|parent| self.blocks.get_index_of(&parent)) {
            solver.send(parent, &candidates);
        }
        self.frontiers[node] = candidates;
    }
}
