//! Cloning a region of blocks.

use liftlab_ir::{Block, Editor, Flags, Inst, Map, Module, Op, OrderedSet, Position, Type, Value};

use super::leave_alias_scopes;
use crate::Refusal;

/// What stands for each value and block of a region in one copy of it. The empty one is the region itself.
#[derive(Clone, Default)]
pub struct Copy(pub Map<Value, Value>);

impl Copy {
    pub fn value(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    pub fn inst(&self, inst: Inst) -> Inst {
        self.value(inst.into()).as_inst().expect("the copy of an instruction is one")
    }

    pub fn block(&self, block: Block) -> Block {
        self.value(block.into()).as_block().expect("the copy of a block is a block")
    }
}

pub struct CopyOptions<'a> {
    /// Added to each name, after a dot.
    pub suffix: &'a str,
    /// Which copy this is, for provenance.
    pub number: u32,
    /// The new blocks go after this one.
    pub after: Block,
}

/// Clones blocks. Instructions that `copy` already maps are left out, and their uses get what it maps them to.
///
/// Edges that leave the region are cloned too, and the phis at their ends get entries for them. Values must not be
/// used outside the region other than by those phis. Nothing leads to the new blocks yet.
pub fn clone_blocks(edit: &mut Editor, blocks: &OrderedSet<Block>, mut copy: Copy, options: &CopyOptions) -> Copy {
    let mut last = options.after;
    for &block in blocks {
        last = edit.add_block_after(last, &edit.derived_name(block, options.suffix));
        copy.0.insert(block.into(), last.into());
    }
    let mut clones = Vec::new();
    for &block in blocks {
        let originals: Vec<Inst> = edit.insts(block).filter(|&inst| !copy.0.contains_key(&inst.into())).collect();
        for original in originals {
            let (position, name) = (Position::End(copy.block(block)), edit.derived_name(original, options.suffix));
            let clone = edit.clone_inst(original, position, &name, options.number, |operand| copy.value(operand));
            copy.0.insert(original.into(), clone.into());
            clones.push((original, clone));
        }
    }
    for (original, clone) in clones {
        // Operands that were cloned after their users can be filled in only now.
        for index in 0..edit.operands(original).len() {
            edit.set_operand(clone, index, copy.value(edit.operands(original)[index]));
        }
    }
    for &block in blocks {
        let exits: Vec<Block> = edit.successors(block).filter(|target| !blocks.contains(target)).collect();
        for phi in exits.into_iter().flat_map(|exit| edit.phis(exit)).collect::<Vec<_>>() {
            let value = edit.incoming_from(phi, block).expect("a phi has an entry for each edge");
            edit.add_incoming(phi, copy.value(value), copy.block(block));
        }
    }
    copy
}

/// Refuses instructions whose copies would not be valid IR.
pub fn can_clone(module: &Module, insts: impl IntoIterator<Item = Inst>) -> Result<(), Refusal> {
    Refusal::if_any(module, insts, |inst| match module.op(inst) {
        Op::IndirectBr | Op::CallBr(_) => Some("an indirect branch, whose targets cannot be copied"),
        _ if module.type_of(inst) == Type::TOKEN => Some("a token, which no phi can merge with its copy"),
        _ if module.flags(inst).contains(Flags::MUSTTAIL) => Some("a `musttail` call"),
        _ => None,
    })
}

/// Refuses instructions whose copies would be valid, but could mean something else.
pub fn may_clone(module: &Module, insts: impl IntoIterator<Item = Inst>) -> Result<(), Refusal> {
    Refusal::if_any(module, insts, |inst| match module.as_call(inst)? {
        call if call.is_intrinsic("loop.decrement") || call.is_intrinsic("set.loop.iterations") => {
            Some("the count of a hardware loop")
        }
        call if call.has_attribute("noduplicate") => Some("a call that is marked `noduplicate`"),
        call if call.has_attribute("convergent") => Some("a `convergent` call, which must keep its conditions"),
        _ => None,
    })
}

/// A scope that is declared inside a loop holds for one trip only, so it would say too much of two copies.
pub fn drop_alias_scopes(edit: &mut Editor, blocks: &OrderedSet<Block>) {
    let insts: Vec<Inst> = blocks.iter().flat_map(|&block| edit.insts(block)).collect();
    let declares_scope =
        |&inst: &Inst| edit.as_call(inst).is_some_and(|call| call.is_intrinsic("experimental.noalias.scope.decl"));
    if insts.iter().any(declares_scope) {
        edit.label("forget what holds for one trip only");
        for inst in insts {
            leave_alias_scopes(edit, inst);
        }
    }
}
