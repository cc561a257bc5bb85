//! Edits to blocks and edges.

use smallvec::SmallVec;

use super::change::Change;
use crate::{Block, Editor, Global, Inst, Name, Op, OrderedMap, Position, Use, Value};

impl Editor {
    /// Adds an empty block before another one, or else at the end of the function.
    pub fn add_block(&mut self, function: Global, before: Option<Block>, name: &str) -> Block {
        let block = self.module.new_block(Name::Number(0));
        self.perform(Change::BlockSlot(block, Some((function, before))));
        self.module.blocks[block] = self.claim_name(Some(function), name, block.into());
        block
    }

    pub fn add_block_before(&mut self, next: Block, name: &str) -> Block {
        self.add_block(self.owner(next), Some(next), name)
    }

    pub fn add_block_after(&mut self, previous: Block, name: &str) -> Block {
        self.add_block(self.owner(previous), self.next_block(previous), name)
    }

    fn owner(&self, block: Block) -> Global {
        self.function_of(block).expect("the block has not been erased")
    }

    /// Moves a block before another one, or else to the end, even of another function.
    pub fn move_block(&mut self, block: Block, function: Global, before: Option<Block>) {
        let old = (self.owner(block), self.next_block(block));
        if before != Some(block) && old != (function, before) {
            self.perform(Change::BlockSlot(block, Some((function, before))));
        }
        if old.0 != function {
            let insts: Vec<Value> = self.insts(block).map(Value::Inst).collect();
            std::iter::once(block.into()).chain(insts).for_each(|value| self.adopt_name(value));
        }
    }

    /// Erases a block with its instructions. Phis elsewhere that mention it are the caller's to mend.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(inst) = self.last_inst(block) {
            self.erase(inst);
        }
        self.perform(Change::BlockSlot(block, None));
    }

    /// Moves `first` and all that follows it in its block to the end of `to`, whose successors' phis then name `to`.
    pub fn move_tail(&mut self, first: Inst, to: Block) {
        let from = self.block_of(first);
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_inst(inst, Position::End(to));
        }
        let entries: SmallVec<[Use; 8]> = self.uses(from).filter(|at| self.op(at.user) == Op::Phi).collect();
        entries.into_iter().for_each(|entry| self.set_use(entry, to.into()));
    }

    /// Ends a block before `first` with a branch to a new block, which gets the rest.
    pub fn split_block(&mut self, first: Inst, name: &str) -> Block {
        let head = self.block_of(first);
        let tail = self.add_block_after(head, name);
        self.move_tail(first, tail);
        self.at_end(head).derived_from(first).br(tail);
        tail
    }

    /// Points the edges from `block` to `old` at `new`. No phi is changed.
    pub fn replace_successor(&mut self, block: Block, old: Block, new: Block) {
        let terminator = self.terminator(block);
        for index in 0..self.operands(terminator).len() {
            if self.operands(terminator)[index] == old.into() {
                self.set_operand(terminator, index, new);
            }
        }
    }

    /// Makes the phis of `block` name `new` where they named `old`.
    pub fn replace_phi_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let is_entry = |at: &Use| self.op(at.user) == Op::Phi && self.block_of(at.user) == block;
        let entries: SmallVec<[Use; 8]> = self.uses(old).filter(is_entry).collect();
        entries.into_iter().for_each(|entry| self.set_use(entry, new.into()));
    }

    /// Drops from each phi of `block` the entry for one edge from `predecessor`.
    pub fn remove_phi_edge(&mut self, block: Block, predecessor: Block) {
        let mut entries = OrderedMap::default();
        for at in self.uses(predecessor).filter(|at| self.op(at.user) == Op::Phi && self.block_of(at.user) == block) {
            entries.insert(at.user, at.index as usize - 1);
        }
        for (phi, index) in entries {
            // Closing the gap keeps the order that people know, but would cost a large phi its whole length.
            let last = self.operands(phi).len() - 2;
            let moves: SmallVec<[usize; 8]> = if last - index <= 32 {
                (index + 2..last + 2).collect()
            } else {
                [last, last + 1].into_iter().collect()
            };
            moves.into_iter().zip(index..).for_each(|(from, to)| self.set_operand(phi, to, self.operands(phi)[from]));
            (0..2).for_each(|_| self.perform(Change::LastOperand(phi, None)));
        }
    }
}
