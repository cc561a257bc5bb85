//! Chaining copies of a loop's body, and folding what the chain decides.

use liftlab_ir::{Block, Editor, Op, OrderedSet, Value};

use super::plan::{Plan, Shape};
pub(super) use crate::loops::region::Region;
use crate::rewrite::{
    Copy, CopyOptions, clone_blocks, detach_from_successors, erase_dead_block, erase_if_dead, jump_to,
    merge_into_predecessor,
};

/// A loop whose body is several copies of an old one. Copy 0 is the old body itself.
pub(super) struct Chain {
    pub region: Region,
    pub copies: Vec<Copy>,
    /// The blocks of all copies.
    blocks: OrderedSet<Block>,
}

impl Chain {
    pub fn copy_body(edit: &mut Editor, region: &Region, count: u32) -> Chain {
        let carried = region.carried(edit);
        let mut chain = Chain { region: region.clone(), copies: vec![Copy::default()], blocks: region.blocks.clone() };
        let mut after = region.last_block(edit);
        for number in 1..count {
            edit.label(format!("clone the body of {}, copy {number}", edit.show(region.header)));
            let entering = Copy(carried.iter().map(|&(phi, next)| (phi.into(), chain.last().value(next))).collect());
            let copy = clone_blocks(
                edit,
                &region.blocks,
                entering,
                &CopyOptions { suffix: &number.to_string(), number, after },
            );
            chain.blocks.extend(region.blocks.iter().map(|&block| copy.block(block)));
            after = chain.blocks[chain.blocks.len() - 1];
            chain.copies.push(copy);
        }
        edit.label("chain the copies");
        for (index, copy) in chain.copies.iter().enumerate() {
            let (latch, next) = (copy.block(region.latch), &chain.copies[(index + 1) % chain.copies.len()]);
            edit.replace_successor(latch, copy.block(region.header), next.block(region.header));
            edit.retain_attachments(edit.terminator(latch), |kind| {
                kind != "llvm.loop" || index + 1 == chain.copies.len()
            });
        }
        for (phi, next) in carried {
            edit.set_incoming(phi, region.latch, chain.last().value(next));
        }
        edit.replace_phi_predecessor(region.header, region.latch, chain.latch());
        chain
    }

    pub fn last(&self) -> &Copy {
        self.copies.last().expect("a chain has a copy")
    }

    pub fn latch(&self) -> Block {
        self.last().block(self.region.latch)
    }

    pub fn fold_decided_exits(&self, edit: &mut Editor, plan: &Plan) {
        let Some((exiting, _)) = plan.counted else { return };
        edit.label("drop the exit tests that the trip count decides");
        // From the last copy back, since phis lose their last entries most cheaply.
        for number in (0..plan.copies).rev() {
            if let Some(leaves) = plan.takes_exit(edit, number) {
                self.decide(edit, self.copies[number as usize].block(exiting), leaves);
            }
        }
        if plan.shape == Shape::Full && exiting != plan.latch {
            self.cut_off_after(edit, self.last().block(exiting));
        }
    }

    /// Replaces the test at the end of a block with a jump that leaves the loop, or stays in it.
    pub fn decide(&self, edit: &mut Editor, exiting: Block, leaves: bool) {
        let (condition, yes, no) = edit.conditional_branch(exiting).expect("a counted exit is a conditional branch");
        jump_to(edit, exiting, if self.blocks.contains(&yes) == leaves { no } else { yes });
        self.erase_if_dead(edit, condition);
    }

    pub fn erase_if_dead(&self, edit: &mut Editor, value: Value) {
        // The header's phis stay, since a certificate and a remainder speak of them.
        erase_if_dead(edit, value, |module, inst| {
            module.op(inst) != Op::Phi && self.blocks.contains(&module.block_of(inst))
        });
    }

    /// Erases the blocks of the last copy that only `exiting` led to.
    fn cut_off_after(&self, edit: &mut Editor, exiting: Block) {
        let mut reached = OrderedSet::from_iter([self.region.header]);
        let mut next = 0;
        while let Some(&block) = reached.get_index(next) {
            next += 1;
            reached.extend(edit.successors(block).filter(|target| block != exiting && self.blocks.contains(target)));
        }
        let dead: Vec<Block> = self.blocks.difference(&reached).copied().collect();
        for &block in &dead {
            detach_from_successors(edit, block);
        }
        for block in dead {
            erase_dead_block(edit, block);
        }
    }

    /// Merges blocks that follow one another. If no back edge is left, also folds the counters into constants.
    pub fn tidy(&self, edit: &mut Editor) {
        edit.label("merge the copies");
        let blocks: Vec<Block> = self.blocks.iter().copied().filter(|&block| edit.is_live(block)).collect();
        let is_loop = edit.predecessors(self.region.header).any(|from| self.blocks.contains(&from));
        if !is_loop {
            if edit.is_live(self.latch()) {
                edit.retain_attachments(edit.terminator(self.latch()), |kind| kind != "llvm.loop");
            }
            for inst in blocks.iter().flat_map(|&block| edit.insts(block)).collect::<Vec<_>>() {
                let only_entry =
                    (edit.op(inst) == Op::Phi && edit.operands(inst).len() == 2).then(|| edit.operands(inst)[0]);
                if let Some(value) = only_entry.or_else(|| edit.fold_inst(inst)) {
                    edit.replace(inst, value);
                }
            }
        }
        for block in blocks.into_iter().filter(|&block| block != self.region.header) {
            merge_into_predecessor(edit, block);
        }
    }
}
