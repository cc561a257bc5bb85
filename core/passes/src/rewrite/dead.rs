//! Removing what nothing uses or reaches.

use liftlab_ir::{Block, Editor, Global, Inst, Module, Op, OrderedSet, Table, Type, Value};
use smallvec::{SmallVec, smallvec};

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

/// Erases the instructions that are unused, from the last to the first. Gives the phis, which may be used only by a
/// cycle that is dead as a whole.
pub fn erase_unused(edit: &mut Editor, order: &[Inst]) -> Vec<Inst> {
    let mut phis = Vec::new();
    for &inst in order.iter().rev() {
        if matches!(edit.op(inst), Op::Phi) {
            phis.push(inst);
        } else if is_dead(edit, inst) {
            edit.erase(inst);
        }
    }
    phis
}

/// Erases those of the instructions that lead to no side effect, and then whatever that leaves dead. It finds cycles
/// as `dce` does, but searches forwards, and so costs only what lies near these instructions.
pub fn erase_unneeded(edit: &mut Editor, mut maybe_dead: Vec<Inst>) {
    let needed = Table::of_insts(&maybe_dead);
    let mut search = EffectSearch { seen: needed.of_same_keys(), needed, visited: Vec::with_capacity(32) };
    while let Some(inst) = maybe_dead.pop() {
        if !edit.is_live(inst) {
            continue;
        }
        if !edit.is_used(inst) {
            if !edit.has_side_effects(inst) {
                maybe_dead.extend(edit.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                edit.erase(inst);
            }
            continue;
        }
        if search.is_needed(edit, inst) {
            continue;
        }
        for &(dead, _) in search.visited.iter().rev() {
            maybe_dead.extend(edit.operands(dead).iter().filter_map(|operand| operand.as_inst()));
            edit.erase(dead);
        }
    }
}

/// A value is seldom more steps from a store, a call or a branch.
const SHORT_WAY: usize = 6;

/// A search along uses for a side effect.
struct EffectSearch {
    /// What earlier searches have found to lead to one.
    needed: Table<Inst, bool>,
    /// What the last search has visited, each with the index of the one that it came from.
    visited: Vec<(Inst, usize)>,
    /// The same, but for the start.
    seen: Table<Inst, bool>,
}

impl EffectSearch {
    /// If it is not needed, then neither is anything that was visited.
    fn is_needed(&mut self, module: &Module, start: Inst) -> bool {
        // Mostly a short way along first uses ends in one, which takes no record of the way.
        let mut user = start;
        for _ in 0..SHORT_WAY {
            let Some(next) = module.users(user).next() else { break };
            if self.needed[next] || module.has_side_effects(next) {
                self.needed[next] = true;
                return true;
            }
            user = next;
        }
        for (inst, _) in self.visited.drain(..).skip(1) {
            self.seen[inst] = false;
        }
        self.visited.push((start, 0));
        let mut pending: SmallVec<[usize; 16]> = smallvec![0];
        while let Some(mut index) = pending.pop() {
            let (inst, _) = self.visited[index];
            let is_known = |inst| self.needed[inst] || module.has_side_effects(inst);
            if is_known(inst) || module.users(inst).any(is_known) {
                // So is the whole way back to the start, which is its own parent.
                while self.needed.insert(self.visited[index].0) {
                    index = self.visited[index].1;
                }
                return true;
            }
            for user in module.users(inst) {
                if user != start && self.seen.insert(user) {
                    pending.push(self.visited.len());
                    self.visited.push((user, index));
                }
            }
        }
        false
    }
}

/// Erases the blocks that the entry does not lead to, and says how many there were.
pub fn erase_unreachable_blocks(edit: &mut Editor, function: Global) -> usize {
    let count = edit.blocks(function).count();
    let mut reached = Table::of_blocks(edit, function);
    let mut reached_count = 0;
    let mut pending = vec![edit.entry(function)];
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            reached_count += 1;
            pending.extend(edit.successors(block));
        }
    }
    if reached_count == count {
        return 0;
    }
    let is_emptied =
        |block| edit.is_address_taken(block) && edit.insts(block).all(|inst| edit.op(inst) == Op::Unreachable);
    let dead: Vec<Block> = edit.blocks(function).filter(|&block| !reached[block] && !is_emptied(block)).collect();
    let survivors: OrderedSet<Block> =
        dead.iter().flat_map(|&block| edit.successors(block)).filter(|&block| reached[block]).collect();
    for phi in survivors.into_iter().flat_map(|block| edit.phis(block)).collect::<Vec<_>>() {
        edit.retain_incoming(phi, |_, from| reached[from]);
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
