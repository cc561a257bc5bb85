//! What some instructions of a loop need of the rest, and a copy of the loop with nothing else.

use liftlab_analysis::nest::Nest;
use liftlab_ir::{Block, Editor, Inst, Map, Module, Op, OrderedSet, Set};

use crate::rewrite::{Copy, detach_from_successors, merge_into_predecessor};

/// Which branches of a nest decide what.
pub(super) struct Control {
    /// The first block that every way from a block comes to.
    joins: Map<Block, Block>,
    /// The blocks whose branches decide whether a block runs, and how often.
    deciders: Map<Block, Vec<Block>>,
}

impl Control {
    pub fn new(module: &Module, nest: &Nest) -> Control {
        let position = |block: Block| nest.blocks.get_index_of(&block).unwrap_or(nest.blocks.len());
        // Each loop ends, so a back edge leads to its exit in the end.
        let forwards = |block: Block| {
            let target = move |to: Block| {
                nest.loops.iter().find(|it| it.latch == block && it.header == to).map_or(to, |it| it.exit)
            };
            module.successors(block).map(target)
        };
        let mut joins: Map<Block, Block> = Map::default();
        for &block in nest.blocks.iter().rev() {
            let meet = |mut a: Block, mut b: Block| {
                while a != b {
                    if position(a) < position(b) { a = joins[&a] } else { b = joins[&b] }
                }
                a
            };
            let join = forwards(block).reduce(meet).expect("a block of a nest leads on");
            joins.insert(block, join);
        }
        let mut deciders: Map<Block, Vec<Block>> = Map::default();
        for &block in &nest.blocks {
            deciders.entry(block).or_default().extend(nest.loop_of(block).map(|number| nest.loops[number].exiting));
            for mut decided in forwards(block) {
                while decided != joins[&block] {
                    deciders.entry(decided).or_default().push(block);
                    decided = joins[&decided];
                }
            }
        }
        Control { joins, deciders }
    }

    /// Some instructions, with all that they depend on through values and branches.
    pub fn slice(&self, module: &Module, nest: &Nest, roots: &[Inst]) -> OrderedSet<Inst> {
        let mut slice: OrderedSet<Inst> = roots.iter().copied().collect();
        slice.insert(module.terminator(nest.loops[0].exiting));
        let mut next = 0;
        while let Some(&inst) = slice.get_index(next) {
            next += 1;
            let operands = module.operands(inst).iter().filter(|&&operand| nest.defines(module, operand));
            slice.extend(operands.filter_map(|operand| operand.as_inst()));
            let deciders = self.deciders.get(&module.block_of(inst)).into_iter().flatten().copied();
            let incoming =
                (module.op(inst) == Op::Phi).then(|| module.incoming(inst).map(|(_, from)| from)).into_iter().flatten();
            let outer = nest
                .loop_of(module.block_of(inst))
                .and_then(|number| nest.loops[number].parent)
                .map(|number| nest.loops[number].exiting);
            let branches = deciders.chain(incoming).chain(outer).filter(|block| nest.blocks.contains(block));
            slice.extend(branches.map(|block| module.terminator(block)));
        }
        slice
    }

    /// Erases from a copy of the nest all that is not in a slice.
    pub fn prune(&self, edit: &mut Editor, nest: &Nest, copy: &Copy, slice: &OrderedSet<Inst>) {
        let originals: Vec<Inst> = nest.insts(edit).filter(|inst| !slice.contains(inst)).collect();
        let (branches, others): (Vec<Inst>, Vec<Inst>) =
            originals.into_iter().partition(|&inst| edit.op(inst).is_terminator());
        let skipped: Vec<(Inst, Block)> = branches
            .into_iter()
            .filter(|&branch| edit.op(branch) != Op::Br)
            .map(|branch| (branch, edit.block_of(branch)))
            .collect();
        for inst in others.into_iter().rev() {
            edit.erase(copy.inst(inst));
        }
        for (branch, block) in skipped {
            let branch = copy.inst(branch);
            edit.before(branch).derived_from(branch).br(copy.block(self.joins[&block]));
            edit.erase(branch);
        }

        let blocks: OrderedSet<Block> = nest.blocks.iter().map(|&block| copy.block(block)).collect();
        let mut reached = Set::from_iter([blocks[0]]);
        for block in &blocks {
            if reached.contains(block) {
                reached.extend(edit.successors(*block));
            }
        }
        let (live, dead): (Vec<Block>, Vec<Block>) = blocks.iter().partition(|block| reached.contains(*block));
        dead.iter().for_each(|&block| detach_from_successors(edit, block));
        dead.into_iter().for_each(|block| edit.erase_block(block));
        // A phi that is left is one by which a value leaves an inner loop.
        for block in live {
            if edit.phis(block).next().is_none() {
                merge_into_predecessor(edit, block);
            }
        }
    }
}
