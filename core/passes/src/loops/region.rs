//! A loop as blocks to copy, and the ways into it once there are two.

use liftlab_analysis::Loop;
use liftlab_ir::{Block, Editor, Inst, Module, OrderedSet, Value};

use crate::rewrite::Copy;

/// A loop with one latch.
#[derive(Clone)]
pub(super) struct Region {
    pub header: Block,
    pub latch: Block,
    pub blocks: OrderedSet<Block>,
}

impl Region {
    pub fn new(the_loop: &Loop, latch: Block) -> Region {
        Region { header: the_loop.header, latch, blocks: the_loop.blocks.clone() }
    }

    /// The block of the region that comes last in the text, or at least last in a run with the latch.
    pub fn last_block(&self, module: &Module) -> Block {
        let run = std::iter::successors(Some(self.latch), |&block| module.next_block(block));
        run.take_while(|block| self.blocks.contains(block)).last().unwrap_or(self.latch)
    }

    /// Each phi of the header, with what the back edge brings it.
    pub fn carried(&self, module: &Module) -> Vec<(Inst, Value)> {
        module.phis(self.header).filter_map(|phi| Some((phi, module.incoming_from(phi, self.latch)?))).collect()
    }

    /// Where the test at the end of `exiting`, a block of the region, goes to leave it or to stay.
    pub fn successor(&self, module: &Module, exiting: Block, leaving: bool) -> Block {
        module
            .successors(exiting)
            .find(|block| self.blocks.contains(block) != leaving)
            .expect("a counted exit goes both ways")
    }

    /// The same loop in a copy.
    pub fn in_copy(&self, copy: &Copy) -> Region {
        let blocks = self.blocks.iter().map(|&block| copy.block(block)).collect();
        Region { header: copy.block(self.header), latch: copy.block(self.latch), blocks }
    }
}

/// Makes `join` the way into a loop. Each phi of its header gets one in `join`, so far only for the old preheader.
pub(super) fn enter_through(edit: &mut Editor, preheader: Block, join: Block, header: Block) {
    for phi in edit.phis(header).collect::<Vec<_>>() {
        let (ty, name) = (edit.type_of(phi), edit.derived_name(phi, "start"));
        let first = edit.incoming_from(phi, preheader).expect("a phi has an entry for each edge");
        let start = edit.at_end(join).derived_from(phi).named(name).phi(ty, &[(first, preheader)]);
        edit.set_incoming(phi, preheader, start.into());
    }
    edit.replace_phi_predecessor(header, preheader, join);
    edit.at_end(join).br(header);
}

/// Ends the preheader with a choice between two loops.
pub(super) fn branch_from_preheader(edit: &mut Editor, preheader: Block, condition: Value, yes: Block, no: Block) {
    let jump = edit.terminator(preheader);
    edit.before(jump).derived_from(jump).cond_br(condition, yes, no);
    edit.erase(jump);
}
