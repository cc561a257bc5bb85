//! Leading edges past blocks that do nothing for them.

use liftlab_ir::{Block, Editor, Inst, Module, Op, Use, Value};

use crate::rewrite::entries_for;

/// A block of nothing but phis and a jump is skipped, if the phis after it can tell its predecessors apart.
pub(super) fn skip_empty_block(edit: &mut Editor, block: Block) -> bool {
    let jump = edit.terminator(block);
    let (Op::Br, &[Value::Block(target)]) = (edit.op(jump), edit.operands(jump)) else { return false };
    if target == block || !is_only_phis(edit, block) {
        return false;
    }
    let edges: Vec<Use> = edit.edges_into(block).collect();
    if edges.is_empty() || !edges.iter().all(|&edge| can_bypass(edit, edge, block, target)) {
        return false;
    }
    // The first edge takes over the block's own entries, which keeps large phis from being shifted.
    let entries = entries_for(edit, block, target);
    for (number, &edge) in edges.iter().enumerate() {
        let from = edit.block_of(edge.user);
        for &(at, value) in &entries {
            let value = seen_from(edit, value, block, from);
            if number == 0 {
                edit.set_use(Use { index: at.index - 1, ..at }, value);
                edit.set_use(at, from.into());
            } else {
                edit.add_incoming(at.user, value, from);
            }
        }
        edit.set_use(edge, target.into());
    }
    edit.erase_block(block);
    true
}

/// Where a block only branches on its phi, an edge that brings a constant goes straight to where that leads. This is
/// what `&&` and `||` leave behind.
pub(super) fn thread_known_phi(edit: &mut Editor, block: Block) -> bool {
    let Some((condition, yes, no)) = edit.conditional_branch(block).filter(|_| is_only_phis(edit, block)) else {
        return false;
    };
    let mut changed = false;
    for edge in edit.edges_into(block).collect::<Vec<_>>() {
        let from = edit.block_of(edge.user);
        let Some(holds) = edit.as_int(seen_from(edit, condition, block, from)) else { continue };
        let target = if holds.is_one() { yes } else { no };
        if yes != no && target != block && can_bypass(edit, edge, block, target) {
            for (at, value) in entries_for(edit, block, target) {
                edit.add_incoming(at.user, seen_from(edit, value, block, from), from);
            }
            edit.set_use(edge, target.into());
            edit.remove_phi_edge(block, from);
            changed = true;
        }
    }
    changed
}

/// Whether a block has only phis and a terminator, and its phis are used only on the way out of it.
fn is_only_phis(module: &Module, block: Block) -> bool {
    let is_local = |phi: Inst| module.uses(phi).all(|at| module.block_of_use(at) == block);
    module.first_non_phi(block) == Some(module.terminator(block))
        && !module.is_address_taken(block)
        && module.phis(block).all(is_local)
}

/// What a value at the end of `block` is, if control came from `from`.
fn seen_from(module: &Module, value: Value, block: Block, from: Block) -> Value {
    let own_phi = value.as_inst().filter(|&inst| module.op(inst) == Op::Phi && module.block_of(inst) == block);
    own_phi.and_then(|phi| module.incoming_from(phi, from)).unwrap_or(value)
}

/// An edge cannot go straight to `target` if its source already goes there with other values.
fn can_bypass(module: &Module, edge: Use, block: Block, target: Block) -> bool {
    let from = module.block_of(edge.user);
    let agrees = |(at, value): (Use, Value)| {
        module.incoming_from(at.user, from).is_none_or(|known| known == seen_from(module, value, block, from))
    };
    matches!(module.op(edge.user), Op::Br | Op::CondBr | Op::Switch | Op::Invoke(_))
        && entries_for(module, block, target).into_iter().all(agrees)
}
