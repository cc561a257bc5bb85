//! Removing what nothing uses or reaches.

use liftlab_ir::{Block, Editor, Global, Inst, Module, Op, OrderedSet, Set, Type, Value};

use super::detach_from_successors;

#[inline]
pub fn is_dead(module: &Module, inst: Inst) -> bool {
    !module.is_used(inst) && !module.has_side_effects(inst)
}

/// Erases a value if it is a dead instruction, then whatever that leaves dead among the instructions that `within`
/// picks.
pub fn erase_if_dead(edit: &mut Editor, value: Value, within: impl Fn(&Module, Inst) -> bool) {
    let mut pending = Vec::from_iter(value.as_inst());
    while let Some(inst) = pending.pop() {
        if edit.is_live(inst) && within(edit, inst) && is_dead(edit, inst) {
            pending.extend(edit.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            edit.erase(inst);
        }
    }
}

/// Erases the blocks that the entry does not lead to, and says how many there were.
pub fn erase_unreachable_blocks(edit: &mut Editor, function: Global) -> usize {
    let count = edit.blocks(function).count();
    let (mut reached, mut pending) =
        (Set::with_capacity_and_hasher(count, Default::default()), vec![edit.entry(function)]);
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(edit.successors(block));
        }
    }
    if reached.len() == count {
        return 0;
    }
    let is_emptied =
        |block| edit.is_address_taken(block) && edit.insts(block).all(|inst| edit.op(inst) == Op::Unreachable);
    let dead: Vec<Block> =
        edit.blocks(function).filter(|&block| !reached.contains(&block) && !is_emptied(block)).collect();
    let survivors: OrderedSet<Block> =
        dead.iter().flat_map(|&block| edit.successors(block)).filter(|block| reached.contains(block)).collect();
    for phi in survivors.into_iter().flat_map(|block| edit.phis(block)).collect::<Vec<_>>() {
        edit.retain_incoming(phi, |_, from| reached.contains(&from));
    }
    dead.iter().for_each(|&block| erase_dead_block(edit, block));
    dead.len()
}

/// Erases a block that no phi names any more. If its address is taken it stays, with nothing but `unreachable` in it.
pub fn erase_dead_block(edit: &mut Editor, block: Block) {
    if edit.is_address_taken(block) {
        for inst in edit.insts(block).collect::<Vec<_>>() {
            edit.erase(inst);
        }
        edit.at_end(block).unreachable();
    } else {
        edit.erase_block(block);
    }
}

/// Erases those of some former successors that nothing leads to now, and so on from there. A cycle stays.
pub fn erase_orphans(edit: &mut Editor, mut pending: Vec<Block>) {
    while let Some(block) = pending.pop() {
        let holds_token = |edit: &Editor| edit.insts(block).any(|inst| edit.type_of(inst) == Type::TOKEN);
        if !edit.is_live(block) || edit.predecessors(block).next().is_some() || holds_token(edit) {
            continue;
        }
        let successors: Vec<Block> = edit.successors(block).collect();
        detach_from_successors(edit, block);
        for inst in edit.insts(block).filter(|&inst| edit.is_used(inst)).collect::<Vec<_>>() {
            let poison = edit.poison(edit.type_of(inst));
            for at in edit.uses(inst).collect::<Vec<_>>() {
                edit.set_use(at, poison);
            }
        }
        erase_dead_block(edit, block);
        pending.extend(successors);
    }
}

/// A lifetime marker must name its alloca itself. So before one is led through a phi, its markers go.
pub fn drop_lifetime_markers(edit: &mut Editor, inst: Inst) {
    if let Op::Alloca { .. } = edit.op(inst) {
        let is_marker = |&user: &Inst| edit.as_call(user).is_some_and(|call| call.is_intrinsic("lifetime"));
        for marker in edit.users(inst).filter(is_marker).collect::<Vec<_>>() {
            edit.erase(marker);
        }
    }
}
