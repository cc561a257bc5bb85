//! Splitting edges, deciding branches and merging blocks.

use liftlab_ir::{Block, DomTree, Editor, Global, Inst, Module, Op, OrderedSet, Position, Use, Value};

/// For each phi of `target`: the operand that names `block`, and the value that goes with it.
pub fn entries_for(module: &Module, block: Block, target: Block) -> Vec<(Use, Value)> {
    let entries = module.uses(block).filter(|at| module.op(at.user) == Op::Phi && module.block_of(at.user) == target);
    entries.map(|at| (at, module.operands(at.user)[at.index as usize - 1])).collect()
}

/// Each phi of `target`, with the value that it takes from `block`.
pub fn values_from<C: FromIterator<(Inst, Value)>>(module: &Module, block: Block, target: Block) -> C {
    entries_for(module, block, target).into_iter().map(|(at, value)| (at.user, value)).collect()
}

/// Makes the phis of a block's successors forget it, before it is erased.
pub fn detach_from_successors(edit: &mut Editor, block: Block) {
    for successor in edit.successors(block).collect::<Vec<_>>() {
        edit.remove_phi_edge(successor, block);
    }
}

/// Replaces the phis of a block that has one way in with what they take from there.
pub fn fold_single_entry_phis(edit: &mut Editor, block: Block) {
    for phi in edit.phis(block).collect::<Vec<_>>() {
        edit.replace(phi, edit.operands(phi)[0]);
    }
}

/// Whether a block can be put on the edges from `predecessors` to `block`.
pub fn can_split_edges(module: &Module, block: Block, predecessors: &OrderedSet<Block>) -> bool {
    let is_indirect = |&from: &Block| matches!(module.op(module.terminator(from)), Op::IndirectBr | Op::CallBr(_));
    !module.is_pad(block) && !predecessors.iter().any(is_indirect)
}

/// Leads the edges from `predecessors` to `block` through `middle`, a new and empty block. It gets a phi wherever they
/// bring different values, or one that `needs_phi` picks.
pub fn split_predecessors(
    edit: &mut Editor,
    block: Block,
    predecessors: &OrderedSet<Block>,
    middle: Block,
    needs_phi: impl Fn(&Module, Value) -> bool,
) {
    for phi in edit.phis(block).collect::<Vec<_>>() {
        let moved: Vec<(Value, Block)> = edit.incoming(phi).filter(|entry| predecessors.contains(&entry.1)).collect();
        let (first, ty, name) = (moved[0].0, edit.type_of(phi), edit.derived_name(phi, "in"));
        let merged = match moved.iter().any(|entry| entry.0 != first) || needs_phi(edit, first) {
            true => edit.at_end(middle).derived_from(phi).named(name).phi(ty, &moved).into(),
            false => first,
        };
        // The new entry takes the place of the first one that it stands for.
        let mut entry = Some([merged, middle.into()]);
        let kept = |(value, from): (Value, Block)| {
            if predecessors.contains(&from) { entry.take() } else { Some([value, from.into()]) }
        };
        let operands: Vec<Value> = edit.incoming(phi).filter_map(kept).flatten().collect();
        edit.set_operands(phi, &operands);
    }
    for &predecessor in predecessors {
        edit.replace_successor(predecessor, block, middle);
    }
    let neighbour = edit.terminator(predecessors[0]);
    edit.at_end(middle).derived_from(neighbour).br(block);
}

/// Moves a block's phis, with the edges into it, to a new block before it. That one is left without a terminator.
pub fn split_off_phis(edit: &mut Editor, block: Block, suffix: &str) -> Block {
    let head = edit.add_block_before(block, &edit.derived_name(block, suffix));
    for predecessor in edit.predecessors(block).collect::<OrderedSet<_>>() {
        edit.replace_successor(predecessor, block, head);
    }
    for phi in edit.phis(block).collect::<Vec<_>>() {
        edit.move_inst(phi, Position::End(head));
    }
    head
}

/// Where a conditional branch or a switch goes for a condition, if that is a number.
pub fn target_for(module: &Module, terminator: Inst, condition: Value) -> Option<Block> {
    let (number, mut targets) = (module.as_int(condition)?, module.successors(module.block_of(terminator)));
    match module.op(terminator) {
        Op::Switch => module.cases(terminator).find(|case| case.0 == condition).map(|case| case.1).or(targets.next()),
        Op::CondBr => targets.nth(number.is_zero().into()),
        _ => None,
    }
}

/// Ends a block with a jump to one of its successors, and drops the entries of phis for its other edges.
pub fn jump_to(edit: &mut Editor, block: Block, target: Block) {
    let terminator = edit.terminator(block);
    drop_other_edges(edit, block, target);
    edit.set_operands(terminator, &[target.into()]);
    edit.set_op(terminator, Op::Br);
    edit.retain_attachments(terminator, |kind| kind == "llvm.loop");
}

/// The same for a terminator that may have a result, as an `invoke` does. Its users are the caller's to mend.
pub fn replace_with_jump(edit: &mut Editor, terminator: Inst, target: Block) {
    drop_other_edges(edit, edit.block_of(terminator), target);
    edit.before(terminator).derived_from(terminator).br(target);
    edit.erase(terminator);
}

fn drop_other_edges(edit: &mut Editor, block: Block, target: Block) {
    let mut others: Vec<Block> = edit.successors(block).collect();
    others.remove(others.iter().position(|&other| other == target).expect("the target is a successor"));
    for other in others {
        edit.remove_phi_edge(other, block);
    }
}

/// Appends each block that `may_go` to its predecessor, where it can be. From the entry on, none is moved twice.
pub fn merge_chains(edit: &mut Editor, function: Global, may_go: impl Fn(Block) -> bool) {
    for &block in DomTree::new(edit, function).reverse_postorder().iter().filter(|&&block| may_go(block)) {
        merge_into_predecessor(edit, block);
    }
}

/// Appends a block to its predecessor, if that is the only one and leads nowhere else. Returns the predecessor.
pub fn merge_into_predecessor(edit: &mut Editor, block: Block) -> Option<Block> {
    let predecessor = edit.single_predecessor(block).filter(|&from| from != block && !edit.is_address_taken(block))?;
    let jump = Some(edit.terminator(predecessor)).filter(|&jump| edit.op(jump) == Op::Br)?;
    for phi in edit.phis(block).collect::<Vec<Inst>>() {
        // In a cycle that nothing reaches, a phi can be its own only entry.
        let only = Some(edit.operands(phi)[0]).filter(|&value| value != phi.into());
        let value = only.unwrap_or_else(|| edit.poison(edit.type_of(phi)));
        edit.replace(phi, value);
    }
    edit.erase(jump);
    let first = edit.insts(block).next().expect("a block has a terminator");
    edit.move_tail(first, predecessor);
    edit.erase_block(block);
    Some(predecessor)
}
