//! Conditional constant propagation in rounds, for a person to follow. It edits nothing.
//!
//! Each round goes through all the blocks that are reached so far, from the entry on. It ends with what `propagate` finds,
//! which is quicker but visits the values in an order that is hard to see.

use liftlab_ir::{Block, DomTree, Editor, Global, Inst, Map, Op, Set, Value};

use super::constants::{Trust, evaluate};
use super::target_for;

/// What is known of a value. A round can only move it down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constancy {
    Unseen,
    Constant(Value),
    Varying,
}

impl Constancy {
    fn meet(self, other: Constancy) -> Constancy {
        match (self, other) {
            (Constancy::Unseen, known) | (known, Constancy::Unseen) => known,
            _ if self == other => self,
            _ => Constancy::Varying,
        }
    }
}

pub struct ConstantRounds {
    order: Vec<Block>,
    values: Map<Inst, Constancy>,
    reached: Set<Block>,
    taken: Set<(Block, Block)>,
    is_settled: bool,
}

impl ConstantRounds {
    pub fn new(edit: &Editor, function: Global) -> Self {
        ConstantRounds {
            order: DomTree::new(edit, function).reverse_postorder().to_vec(),
            values: Map::default(),
            reached: Set::from_iter([edit.entry(function)]),
            taken: Set::default(),
            is_settled: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.reached.contains(&block)
    }

    pub fn of(&self, value: Value) -> Constancy {
        match value.as_inst() {
            Some(inst) => self.values.get(&inst).copied().unwrap_or(Constancy::Unseen),
            None if value.is_constant() => Constancy::Constant(value),
            None => Constancy::Varying,
        }
    }

    /// The editor only makes the constants that are found.
    pub fn next_round(&mut self, edit: &mut Editor) {
        self.is_settled = true;
        for block in self.order.clone() {
            if !self.is_reached(block) {
                continue;
            }
            for inst in edit.insts(block).collect::<Vec<_>>() {
                let old = self.of(inst.into());
                let new = old.meet(self.evaluate(edit, inst));
                self.is_settled &= new == old;
                self.values.insert(inst, new);
            }
            self.leave(edit, block);
        }
    }

    fn evaluate(&self, edit: &mut Editor, inst: Inst) -> Constancy {
        if edit.op(inst) == Op::Phi {
            let block = edit.block_of(inst);
            let arriving = edit.incoming(inst).filter(|&(_, from)| self.taken.contains(&(from, block)));
            return arriving.fold(Constancy::Unseen, |known, (value, _)| known.meet(self.of(value)));
        }
        if edit.op(inst).is_terminator() {
            return Constancy::Varying;
        }
        let operands: Vec<Value> = edit.operands(inst).iter().map(|&operand| self.as_known(operand)).collect();
        evaluate(edit, inst, &operands, Trust::Constants).map_or(Constancy::Varying, Constancy::Constant)
    }

    fn as_known(&self, value: Value) -> Value {
        if let Constancy::Constant(constant) = self.of(value) { constant } else { value }
    }

    fn leave(&mut self, edit: &Editor, block: Block) {
        let terminator = edit.terminator(block);
        let condition = edit.operands(terminator).first();
        let only_way = condition.and_then(|&condition| target_for(edit, terminator, self.as_known(condition)));
        for successor in edit.successors(block).filter(|&successor| only_way.is_none_or(|way| way == successor)) {
            self.reached.insert(successor);
            self.is_settled &= !self.taken.insert((block, successor));
        }
    }
}
