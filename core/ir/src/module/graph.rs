//! Questions about blocks and the edges between them.

use crate::{Block, Global, Inst, Module, Op, Use, Value};

/// A walk over the instructions of a function.
#[derive(Clone)]
struct Body<'a> {
    module: &'a Module,
    next: Option<Inst>,
    next_block: Option<Block>,
}

impl Iterator for Body<'_> {
    type Item = Inst;

    #[inline(always)]
    fn next(&mut self) -> Option<Inst> {
        loop {
            if let Some(inst) = self.next {
                self.next = self.module.next_inst(inst);
                return Some(inst);
            }
            let block = self.next_block?;
            self.next = self.module.inst_order.first(block);
            self.next_block = self.module.next_block(block);
        }
    }
}

impl Module {
    /// The blocks of a function, in the order of its text.
    #[inline]
    pub fn blocks(&self, function: Global) -> impl Iterator<Item = Block> + Clone {
        self.block_order.items(function)
    }

    #[inline]
    pub fn entry(&self, function: Global) -> Block {
        self.block_order.first(function).expect("the function has a body")
    }

    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_order.next(block)
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.inst_order.items(block)
    }

    /// The instructions of a function, in the order of its text.
    #[inline]
    pub fn body(&self, function: Global) -> impl Iterator<Item = Inst> + Clone {
        Body { module: self, next: None, next_block: self.block_order.first(function) }
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.inst_order.parent(inst).expect("the instruction has not been erased")
    }

    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_order.next(inst)
    }

    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_order.previous(inst)
    }

    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.inst_order.last(block)
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.last_inst(block).expect("a finished block has a terminator")
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).take_while(|&inst| matches!(self.op(inst), Op::Phi))
    }

    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        self.insts(block).find(|&inst| !matches!(self.op(inst), Op::Phi))
    }

    /// Whether only unwinding may reach this block.
    pub fn is_pad(&self, block: Block) -> bool {
        self.first_non_phi(block).is_some_and(|inst| self.op(inst).is_pad())
    }

    /// The target of each edge out of a block. Two edges may have the same target.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let terminator = self.last_inst(block).filter(|&inst| self.op(inst).is_terminator());
        terminator.map_or(&[][..], |inst| self.operands(inst)).iter().filter_map(|operand| operand.as_block())
    }

    /// Each edge into a block, as the operand of the terminator that makes it.
    #[inline]
    pub fn edges_into(&self, block: Block) -> impl Iterator<Item = Use> + Clone {
        self.uses(block).filter(|edge| self.op(edge.user).is_terminator())
    }

    /// The source of each edge into a block. Two edges may have the same source.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.users(block).filter(|&user| self.op(user).is_terminator()).map(|user| self.block_of(user))
    }

    /// The predecessor, if exactly one edge leads here.
    #[inline]
    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        let mut predecessors = self.predecessors(block);
        predecessors.next().filter(|_| predecessors.next().is_none())
    }

    /// The entries of a phi.
    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Value, Block)> + Clone {
        self.operands(phi).chunks_exact(2).filter_map(|entry| Some((entry[0], entry[1].as_block()?)))
    }

    /// What a phi is when control comes from `predecessor`.
    pub fn incoming_from(&self, phi: Inst, predecessor: Block) -> Option<Value> {
        self.incoming(phi).find(|entry| entry.1 == predecessor).map(|entry| entry.0)
    }

    /// The block in which a use reads its value. A phi reads at the end of a predecessor.
    pub fn block_of_use(&self, at: Use) -> Block {
        match (self.op(at.user), self.operands(at.user).get(at.index as usize + 1)) {
            (Op::Phi, Some(&Value::Block(predecessor))) => predecessor,
            _ => self.block_of(at.user),
        }
    }

    /// The condition and the two targets, if the block ends in a conditional branch.
    pub fn conditional_branch(&self, block: Block) -> Option<(Value, Block, Block)> {
        let last = self.last_inst(block)?;
        match (self.op(last), self.operands(last)) {
            (Op::CondBr, &[condition, Value::Block(yes), Value::Block(no)]) => Some((condition, yes, no)),
            _ => None,
        }
    }

    /// The constant and the target of each case of a switch.
    pub fn cases(&self, switch: Inst) -> impl Iterator<Item = (Value, Block)> + Clone {
        self.incoming(switch).skip(1)
    }

    /// Whether some `blockaddress` of the module's text names this block.
    pub fn is_address_taken(&self, block: Block) -> bool {
        self.addressed_blocks.contains(&block)
    }
}
