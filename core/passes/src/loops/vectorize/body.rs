//! The body of an innermost loop, as the straight line that a vector loop makes of it.

use liftlab_analysis::Loop;
use liftlab_ir::{Block, DomTree, Inst, ModRef, Module, Op, OrderedSet, Value};

/// How many instructions deep two values are compared. This bounds the recursion.
const COMPARED_DEPTH: u32 = 6;

pub(super) struct Body<'a> {
    pub the_loop: &'a Loop,
    pub dominators: &'a DomTree,
    pub preheader: Block,
    pub latch: Block,
    /// Each after all that can run before it in one trip.
    pub insts: OrderedSet<Inst>,
}

impl Body<'_> {
    pub fn position(&self, inst: Inst) -> usize {
        self.insts.get_index_of(&inst).expect("it is in the loop")
    }

    pub fn is_conditional(&self, block: Block) -> bool {
        !self.dominators.dominates(block, self.latch)
    }

    pub fn is_header_phi(&self, module: &Module, inst: Inst) -> bool {
        module.op(inst) == Op::Phi && module.block_of(inst) == self.the_loop.header
    }

    /// What a phi of the header is on the next trip.
    pub fn next(&self, module: &Module, phi: Inst) -> Value {
        module.incoming_from(phi, self.latch).expect("a phi has an entry for each edge")
    }

    /// The blocks that one trip can run from `start` on, without entering any of the `avoided`.
    pub fn reached_from(&self, module: &Module, start: Block, avoided: &[Block]) -> OrderedSet<Block> {
        let mut reached = OrderedSet::from_iter([start]);
        for &block in self.the_loop.blocks.iter().filter(|&&block| block != self.latch) {
            if reached.contains(&block) {
                reached.extend(module.successors(block).filter(|target| !avoided.contains(target)));
            }
        }
        reached
    }

    /// Whether every trip runs at least one of some instructions.
    pub fn always_runs_one_of(&self, module: &Module, insts: &[Inst]) -> bool {
        let blocks: Vec<Block> = insts.iter().map(|&inst| module.block_of(inst)).collect();
        let header = self.the_loop.header;
        blocks.contains(&header) || !self.reached_from(module, header, &blocks).contains(&self.latch)
    }

    /// Whether two values are surely equal on a trip that computes both.
    pub fn are_equal(&self, module: &Module, a: Value, b: Value) -> bool {
        self.are_equal_within(module, a, b, COMPARED_DEPTH)
    }

    fn are_equal_within(&self, module: &Module, a: Value, b: Value, depth: u32) -> bool {
        if a == b {
            return true;
        }
        let (Some(a), Some(b)) = (a.as_inst(), b.as_inst()) else { return false };
        let (Some(first), Some(second)) = (self.insts.get_index_of(&a), self.insts.get_index_of(&b)) else {
            return false;
        };
        let form = |inst| (module.op(inst), module.flags(inst), module.type_of(inst), module.operands(inst).len());
        let mut between = self.insts[first.min(second)..first.max(second)].iter();
        let mut operands = module.operands(a).iter().zip(module.operands(b));
        depth > 0
            && form(a) == form(b)
            && (module.op(a).is_pure()
                || (module.is_simple_access(a)
                    && !between.any(|&inst| module.memory_access(inst).contains(ModRef::WRITE))))
            && operands.all(|(&a, &b)| self.are_equal_within(module, a, b, depth - 1))
    }
}
