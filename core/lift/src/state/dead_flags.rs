//! Finds the micro-ops that only compute flags which are overwritten before anything can read them.
//!
//! That is most of what arithmetic does on a guest with flags. Wherever control leaves the function, or runs an
//! instruction without a meaning, every flag counts as read.

use crate::flow::{Block, Function, Target};
use crate::guest::Registers;
use crate::micro::{Op, Temp, TempKind};

/// The flags that may be read after each block.
pub(super) fn live_after_blocks(function: &Function, flags: Registers) -> Vec<Registers> {
    let leaves = |block: &Block| {
        let stays = matches!(function.targets.get(&block.last().address), None | Some(Target::Block(_)));
        !stays || block.successors.is_empty() || function.side_exits(block).next().is_some()
    };
    let mut after: Vec<Registers> =
        function.blocks.iter().map(|block| if leaves(block) { flags } else { Registers::NONE }).collect();
    if flags.is_empty() {
        return after;
    }
    let effects: Vec<(Registers, Registers)> = function.blocks.iter().map(|block| effect(block, flags)).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in function.blocks.iter().enumerate().rev() {
            for next in block.successors.iter().filter_map(|&address| function.block_index(address)) {
                let (read, written) = effects[next];
                let live = after[index] | read | (after[next] - written);
                changed |= std::mem::replace(&mut after[index], live) != live;
            }
        }
    }
    after
}

/// The flags that a block may read before it writes them, and those that it surely writes.
fn effect(block: &Block, flags: Registers) -> (Registers, Registers) {
    let (mut read, mut written) = (Registers::NONE, Registers::NONE);
    let mut may_have_left = false;
    for op in block.instructions.iter().flat_map(|instruction| &instruction.ops) {
        read |= reads(op, flags) - written;
        may_have_left |= matches!(op, Op::JumpIf { .. });
        if !may_have_left {
            written |= op.result().into_iter().filter_map(Temp::as_register).collect::<Registers>() & flags;
        }
    }
    (read, written)
}

fn reads(op: &Op, flags: Registers) -> Registers {
    match op {
        Op::Call { .. } | Op::SystemCall | Op::Unsupported => flags,
        _ => op.operands().into_iter().filter_map(Temp::as_register).collect::<Registers>() & flags,
    }
}

/// For each micro-op of a block in order, whether state IR needs it.
pub(super) fn needed_ops(block: &Block, flags: Registers, live_after: Registers) -> Vec<bool> {
    let (mut needed, mut live, mut used_locals) = (Vec::new(), live_after, Vec::new());
    for instruction in block.instructions.iter().rev() {
        used_locals.clear();
        for op in instruction.ops.iter().rev() {
            let is_pure = !flags.is_empty() && !op.has_effect() && !matches!(op, Op::Load { .. });
            let is_dead = match op.result().map(|to| to.kind) {
                Some(TempKind::Global(flag)) if flags.contains(flag) => {
                    let is_dead = !live.contains(flag);
                    live.remove(flag);
                    is_dead
                }
                Some(local @ TempKind::Local(_)) => !used_locals.contains(&local),
                _ => false,
            };
            needed.push(!(is_pure && is_dead));
            if !(is_pure && is_dead) {
                used_locals.extend(op.operands().into_iter().map(|operand| operand.kind));
                live |= reads(op, flags);
            }
            if matches!(op, Op::JumpIf { .. }) {
                live |= live_after;
            }
        }
    }
    needed.reverse();
    needed
}
