//! Removing what nothing uses or reaches.

use liftlab_ir::{Block, Editor, Global, Inst, Module, Op, Set, Value};

pub fn is_dead(module: &Module, inst: Inst) -> bool {
    !module.is_used(inst) && !module.has_side_effects(inst)
}

/// Erases a value if it is a dead instruction, then whatever that leaves dead among the instructions that `within` picks.
pub fn erase_if_dead(edit: &mut Editor, value: Value, within: impl Fn(&Module, Inst) -> bool) {
    let mut pending = Vec::from_iter(value.as_inst());
    while let Some(inst) = pending.pop() {
        if edit.is_live(inst) && within(edit, inst) && is_dead(edit, inst) {
            pending.extend(edit.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            edit.erase(inst);
        }
    }
}

/// Erases the blocks that the entry does not lead to, and says how many there were. One whose address is taken stays,
/// with nothing but `unreachable` in it.
pub fn erase_unreachable_blocks(edit: &mut Editor, function: Global) -> usize {
    let (mut reached, mut pending) = (Set::default(), vec![edit.entry(function)]);
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(edit.successors(block));
        }
    }
    let is_emptied =
        |block| edit.is_address_taken(block) && edit.insts(block).all(|inst| edit.op(inst) == Op::Unreachable);
    let dead: Vec<Block> =
        edit.blocks(function).filter(|&block| !reached.contains(&block) && !is_emptied(block)).collect();
    let survivors: liftlab_ir::OrderedSet<Block> =
        dead.iter().flat_map(|&block| edit.successors(block)).filter(|block| reached.contains(block)).collect();
    for phi in survivors.into_iter().flat_map(|block| edit.phis(block)).collect::<Vec<_>>() {
        edit.retain_incoming(phi, |_, from| reached.contains(&from));
    }
    for &block in &dead {
        if edit.is_address_taken(block) {
            edit.insts(block).collect::<Vec<_>>().into_iter().for_each(|inst| edit.erase(inst));
            edit.at_end(block).unreachable();
        } else {
            edit.erase_block(block);
        }
    }
    dead.len()
}
