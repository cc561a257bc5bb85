//! Cloning a function for some constant arguments. What they decide is folded on the way, and a block that they rule
//! out is never copied.

use liftlab_ir::{Block, Editor, Flags, Global, Inst, Map, Module, Op, OrderedSet, Position, Set, Type, Value};

use super::{Branches, Known, Trust, erase_if_dead, leave_alias_scopes, only_value_of_phi, propagate};

/// What is left of a function, before anything is copied.
pub struct Pruned {
    function: Global,
    known: Known,
    blocks: Vec<Block>,
    /// The instructions of those blocks that do not fold.
    pub insts: Vec<Inst>,
    pub folded: usize,
    pub dead_blocks: usize,
}

/// The blocks of a copy, of which the first is its entry, and their instructions.
pub struct Body {
    pub blocks: OrderedSet<Block>,
    pub insts: Vec<Inst>,
}

impl Pruned {
    pub fn new(edit: &mut Editor, function: Global, constants: &[Option<Value>]) -> Self {
        let known = propagate(edit, function, constants, Branches::Decided, Trust::Constants);
        let (blocks, dead): (Vec<Block>, Vec<Block>) = edit.blocks(function).partition(|&block| known.is_live(block));
        // A scope of `!noalias` holds for one call, and would say too much of two copies.
        let is_scope =
            |inst| edit.as_call(inst).is_some_and(|call| call.is_intrinsic("experimental.noalias.scope.decl"));
        let live = blocks.iter().flat_map(|&block| edit.insts(block)).filter(|&inst| !is_scope(inst));
        let (folded, insts): (Vec<Inst>, _) = live.partition(|&inst| known.replacement(edit, inst.into()).is_some());
        Pruned { function, known, blocks, insts, folded: folded.len(), dead_blocks: dead.len() }
    }

    /// Makes copy number `number` in a function, before a block or else at the end. Everything keeps its name.
    pub fn copy(&self, edit: &mut Editor, into: (Global, Option<Block>), arguments: &[Value], number: u32) -> Body {
        let parameters = edit.args(self.function).iter().map(|&arg| Value::Arg(arg));
        let mut copies: Map<Value, Value> = parameters.zip(arguments.iter().copied()).collect();
        let mut blocks = Map::default();
        for &block in &self.blocks {
            let name = edit.name_text(block).to_owned();
            blocks.insert(block, edit.add_block(into.0, into.1, &name));
            copies.insert(block.into(), blocks[&block].into());
        }
        // An operand may come later in the text than its user, so all are filled in afterwards.
        let (blank, mut insts) = (edit.poison(Type::I1), Vec::new());
        for &original in &self.insts {
            let (block, name) = (edit.block_of(original), edit.name_text(original).to_owned());
            let position = Position::End(blocks[&block]);
            let copy = match self.known.only_way(block).filter(|_| edit.op(original).is_terminator()) {
                Some(way) => edit.at(position).derived_from(original).br(blocks[&way]),
                None => edit.clone_inst(original, position, &name, number, |_| blank),
            };
            leave_alias_scopes(edit, copy);
            // A `tail` call promises to leave its caller's allocas alone, and those may now be more.
            edit.set_flags(copy, edit.flags(copy) - Flags::TAIL);
            copies.insert(original.into(), copy.into());
            insts.push(copy);
        }
        for (&original, &copy) in self.insts.iter().zip(&insts) {
            let copy_of = |value| copies.get(&value).copied().or_else(|| self.known.constant(value));
            let operands = self.live_operands(edit, original).into_iter().map(copy_of);
            let operands: Vec<Value> = operands.collect::<Option<_>>().expect("what is live uses only what is live");
            edit.set_operands(copy, &operands);
        }
        let blocks = self.blocks.iter().map(|block| blocks[block]).collect();
        tidy(edit, Body { blocks, insts })
    }

    fn live_operands(&self, module: &Module, inst: Inst) -> Vec<Value> {
        let (block, mut seen) = (module.block_of(inst), Set::default());
        match (module.op(inst), self.known.only_way(block)) {
            (op, Some(way)) if op.is_terminator() => vec![way.into()],
            (Op::Phi, _) => {
                // A switch with several cases for this block has one edge to it once it is decided.
                let mut is_left = |from| self.known.only_way(from).is_none() || seen.insert(from);
                let entries =
                    module.incoming(inst).filter(|&(_, from)| self.known.is_taken(from, block) && is_left(from));
                entries.flat_map(|(value, from)| [value, from.into()]).collect()
            }
            _ => module.operands(inst).to_vec(),
        }
    }
}

/// Removes the phis and selects that have no choice left, and what only served folded instructions.
fn tidy(edit: &mut Editor, mut body: Body) -> Body {
    for &inst in &body.insts {
        let only = if edit.op(inst) == Op::Select { edit.fold_inst(inst) } else { only_value_of_phi(edit, inst) };
        if let Some(only) = only {
            edit.replace(inst, only);
        }
    }
    for &inst in body.insts.iter().rev() {
        erase_if_dead(edit, inst.into(), |module, inst| body.blocks.contains(&module.block_of(inst)));
    }
    body.insts.retain(|&inst| edit.is_live(inst));
    body
}
