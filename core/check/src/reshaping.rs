//! Steps that only reroute: they add phis that copy one value, and blocks that only pass control on.
//!
//! With those taken out of private copies, the two functions have the same text, which is a proof whatever their size
//! and whatever they compute. This is trusted, and shares nothing with the passes `lcssa` and `loop-simplify`.

use liftlab_ir::{Block, DomTree, Editor, Global, Inst, Map, Module, Op, OrderedMap, Set, Value};

use crate::symbolic::pins;
use crate::{FunctionInModule, context};

/// Copies pass through about one more loop in each round.
const ROUNDS: usize = 64;

pub(crate) fn differ_only_in_routing(subjects @ [source, target]: [FunctionInModule; 2]) -> bool {
    let work = |FunctionInModule { module, function }: FunctionInModule| {
        module.body(function).filter(|&inst| !matches!(module.op(inst), Op::Phi | Op::Br)).count()
    };
    if work(source) != work(target) {
        return false;
    }
    let [mut old, mut new] = subjects.map(|subject| Editor::new(subject.module.clone()));
    let known: Set<&str> = source.module.blocks(source.function).map(|block| source.module.name_text(block)).collect();
    // A header's phi may copy a phi of its new preheader, which is handed on only as long as the copy is there.
    bypass_new_blocks(&mut new, target.function, &known);
    erase_copies(&mut old, source.function);
    erase_copies(&mut new, target.function);
    bypass_new_blocks(&mut new, target.function, &known);
    text(&mut old, source.function) == text(&mut new, target.function)
}

fn bypass_new_blocks(edit: &mut Editor, function: Global, known: &Set<&str>) {
    // A loop's metadata is on its latches, so it could come to speak of another loop. A new block can also part two
    // loops that had one header, which changes the threads that meet at a pinned instruction.
    let blocks: Vec<Block> = edit.blocks(function).collect();
    let has_pins = edit.body(function).any(|inst| !pins(edit, inst).is_empty());
    if has_pins || blocks.iter().any(|&block| !edit.attachments(edit.terminator(block)).is_empty()) {
        return;
    }
    for &block in &blocks[1..] {
        if !known.contains(edit.name_text(block)) {
            bypass(edit, block);
        }
    }
}

fn erase_copies(edit: &mut Editor, function: Global) {
    for (phi, value) in copied_values(edit, function).unwrap_or_default() {
        if value != phi.into() {
            edit.replace(phi, value);
        }
    }
}

/// For each phi that can run, the one value that reaches it through phis alone, or else the phi itself.
fn copied_values(module: &Module, function: Global) -> Option<OrderedMap<Inst, Value>> {
    let dominators = DomTree::new(module, function);
    let phis: Vec<Inst> = dominators.reverse_postorder().iter().flat_map(|&block| module.phis(block)).collect();
    let mut copied: OrderedMap<Inst, Value> = OrderedMap::default();
    for _ in 0..ROUNDS {
        let mut is_settled = true;
        for &phi in &phis {
            // A phi that has not been met yet is hoped to agree. The last round confirms that it does.
            let mut values = module.incoming(phi).filter_map(|(value, _)| match value.as_inst() {
                Some(other) if module.op(other) == Op::Phi => copied.get(&other).copied(),
                _ => Some(value),
            });
            let only = values.next().filter(|&first| values.all(|value| value == first) && is_plain(module, phi));
            let value = only.unwrap_or(phi.into());
            is_settled &= copied.insert(phi, value) == Some(value);
        }
        if is_settled {
            return Some(copied);
        }
    }
    None
}

/// Fast-math flags would let a phi make poison.
fn is_plain(module: &Module, phi: Inst) -> bool {
    module.flags(phi).is_empty() && module.attachments(phi).is_empty()
}

/// Sends a block's predecessors straight to its successor, if all that the block does is to choose what that receives.
fn bypass(edit: &mut Editor, block: Block) {
    let Some(next) = only_passes_on(edit, block) else { return };
    let predecessors: Vec<Block> = edit.predecessors(block).collect();
    for phi in edit.phis(next).collect::<Vec<_>>() {
        let value = edit.incoming_from(phi, block).expect("a phi has an entry for each edge");
        let entries: Vec<(Value, Block)> = match value.as_inst().filter(|&inst| edit.block_of(inst) == block) {
            Some(chooser) => edit.incoming(chooser).collect(),
            None => predecessors.iter().map(|&from| (value, from)).collect(),
        };
        edit.retain_incoming(phi, |_, from| from != block);
        entries.into_iter().for_each(|(value, from)| edit.add_incoming(phi, value, from));
    }
    edit.replace_uses(block, next.into());
    edit.erase_block(block);
}

/// The successor, if the block can be bypassed.
fn only_passes_on(module: &Module, block: Block) -> Option<Block> {
    let branch = module.first_non_phi(block).filter(|&inst| module.op(inst) == Op::Br)?;
    let next = module.operands(branch)[0].as_block().filter(|&next| next != block)?;
    // A block with two ways to `next` might bring it two values.
    let others: Set<Block> = module.predecessors(next).collect();
    let can_be_moved = |terminator: Inst| {
        matches!(module.op(terminator), Op::Br | Op::CondBr | Op::Switch)
            && !others.contains(&module.block_of(terminator))
    };
    let is_handed_on = |phi: Inst| {
        module.uses(phi).all(|at| {
            module.op(at.user) == Op::Phi
                && module.block_of(at.user) == next
                && module.operands(at.user)[at.index as usize + 1] == block.into()
        })
    };
    let is_free = module.edges_into(block).all(|edge| can_be_moved(edge.user))
        && module.phis(block).all(|phi| is_plain(module, phi) && is_handed_on(phi));
    is_free.then_some(next)
}

/// With the entries of each phi in the order of their blocks.
fn text(edit: &mut Editor, function: Global) -> Vec<String> {
    let places: Map<Block, usize> = edit.blocks(function).zip(0..).collect();
    for phi in edit.body(function).filter(|&inst| edit.op(inst) == Op::Phi).collect::<Vec<_>>() {
        let mut entries: Vec<(Value, Block)> = edit.incoming(phi).collect();
        entries.sort_by_key(|(_, from)| places[from]);
        edit.set_operands(phi, &Vec::from_iter(entries.into_iter().flat_map(|(value, from)| [value, from.into()])));
    }
    context::definition(edit, function)
}
