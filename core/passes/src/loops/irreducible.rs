//! Makes each cycle a loop, with one entry, by node splitting.
//!
//! ```text
//!     if (c) goto odd;                   if (c) { g(); if (!more) goto end; }
//! even: f();                   →     even: f();
//! odd:  g();                               g();
//!     if (more) goto even;               if (more) goto even;
//! ```
//!
//! One entry becomes the header. Whoever comes in at another runs through copies of the cycle's blocks, until they lead to
//! the header or out. No flag and no dispatch is added, so the cycle's counters stay plain to see. It is legal if the blocks
//! may be copied. Cycles inside cycles can make the copies grow exponentially, so their number is bounded.

use liftlab_analysis::{LoopForest, strong_components};
use liftlab_ir::{Block, DomTree, Editor, Inst, Map, Module, Op, OrderedSet, Use, Value};

use super::irreducible_entries;
use crate::context::counted;
use crate::rewrite::{
    Copy, CopyOptions, Lineage, can_clone, clone_blocks, drop_lifetime_markers, erase_unreachable_blocks, may_clone,
    repair_ssa,
};
use crate::{Context, Refusal};

/// The copies may have this many times the instructions of their function.
const GROWTH: usize = 8;
/// Of a cycle's entries, only so many are tried as its header, since each costs a search of the cycle.
const TRIED_ENTRIES: usize = 16;

/// Blocks that all lead to one another.
struct Cycle {
    header: Block,
    /// With the copies that were made of them for cycles inside it.
    blocks: OrderedSet<Block>,
    /// The index of the cycle around it.
    parent: Option<usize>,
}

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let dominators = DomTree::new(cx.edit, cx.function);
    let forest = LoopForest::new(cx.edit, &dominators);
    if irreducible_entries(cx.edit, &dominators, &forest).is_empty() {
        cx.found_nothing("every cycle already has one entry");
        return Ok(());
    }
    cx.certifies_replacements = false;
    let within = match cx.focus.and_then(|header| forest.with_header(header)) {
        Some(id) => forest[id].blocks.clone(),
        None => dominators.reverse_postorder().iter().copied().collect(),
    };
    let mut lineage = Lineage::new(cx.edit, cx.function);
    cx.edit.label("delete blocks that nothing reaches");
    erase_unreachable_blocks(cx.edit, cx.function);
    let mut room = GROWTH * cx.edit.body(cx.function).count();
    let mut cycles = nested_cycles(cx.edit, within);
    // Inner cycles come first, so that what is copied for an outer one holds only loops.
    while let Some(cycle) = cycles.pop() {
        let (inside, copied) = blocks_to_copy(cx.edit, &cycle);
        if copied.is_empty() {
            continue;
        }
        let opening = format!("the cycle through `{}` keeps its entries: ", cx.edit.show(cycle.header));
        room = room_after(cx.edit, &copied, room).map_err(|refusal| refusal.after(&opening))?;
        let copy = split(cx.edit, cycle.header, &inside, &copied, &mut lineage);
        let mut around = cycle.parent;
        while let Some(index) = around {
            cycles[index].blocks.extend(copied.iter().map(|&block| copy.block(block)));
            around = cycles[index].parent;
        }
        cx.applied(Some(cycle.header), format!("made it a loop, by copying {}", counted(copied.len(), "block")));
    }
    cx.certify(|module, certificate| lineage.certify(module, certificate));
    Ok(())
}

/// Every cycle among some blocks, each before those that are left of it without its header.
fn nested_cycles(module: &Module, blocks: OrderedSet<Block>) -> Vec<Cycle> {
    let mut cycles = Vec::new();
    let mut pending = vec![(blocks, None)];
    while let Some((blocks, parent)) = pending.pop() {
        let edges_from = |&block: &Block| module.successors(block).filter_map(|to| blocks.get_index_of(&to)).collect();
        let edges: Vec<OrderedSet<usize>> = blocks.iter().map(edges_from).collect();
        for component in strong_components(&edges).into_iter().filter(|component| component.len() > 1) {
            let blocks: OrderedSet<Block> = component.into_iter().map(|index| blocks[index]).collect();
            let header = entries(module, &blocks)
                .take(TRIED_ENTRIES)
                .min_by_key(|&header| size(module, &before_header(module, &blocks, header)))
                .expect("a cycle that is reached has an entry");
            pending.push((blocks.iter().copied().filter(|&block| block != header).collect(), Some(cycles.len())));
            cycles.push(Cycle { header, blocks, parent });
        }
    }
    cycles
}

fn entries(module: &Module, cycle: &OrderedSet<Block>) -> impl Iterator<Item = Block> {
    cycle.iter().copied().filter(move |&block| module.predecessors(block).any(|from| !cycle.contains(&from)))
}

fn size(module: &Module, blocks: &OrderedSet<Block>) -> usize {
    blocks.iter().map(|&block| module.insts(block).count()).sum()
}

/// Some blocks, and all that they lead to through blocks that pass a test.
fn reached(module: &Module, mut blocks: OrderedSet<Block>, may_pass: impl Fn(&Block) -> bool) -> OrderedSet<Block> {
    let mut next = 0;
    while let Some(&block) = blocks.get_index(next) {
        next += 1;
        blocks.extend(module.successors(block).filter(&may_pass));
    }
    blocks
}

/// The blocks of a cycle that can run before its header has.
fn before_header(module: &Module, cycle: &OrderedSet<Block>, header: Block) -> OrderedSet<Block> {
    let side_entries = entries(module, cycle).filter(|&entry| entry != header).collect();
    reached(module, side_entries, |block| *block != header && cycle.contains(block))
}

/// The blocks that are on a cycle by now, and those of them that must be copied.
fn blocks_to_copy(module: &Module, cycle: &Cycle) -> (OrderedSet<Block>, OrderedSet<Block>) {
    let inside = reached(module, OrderedSet::from_iter([cycle.header]), |block| cycle.blocks.contains(block));
    let copied = before_header(module, &inside, cycle.header);
    (inside, copied)
}

/// How many instructions may still be made once these blocks are copied, if they may be.
fn room_after(module: &Module, copied: &OrderedSet<Block>, room: usize) -> Result<usize, Refusal> {
    let insts = copied.iter().flat_map(|&block| module.insts(block));
    can_clone(module, insts.clone())?;
    may_clone(module, insts)?;
    let predecessors = copied.iter().flat_map(|&block| module.predecessors(block));
    Refusal::if_any(module, predecessors.map(|from| module.terminator(from)), |branch| match module.op(branch) {
        Op::IndirectBr | Op::CallBr(_) => Some("the target of an indirect branch, which cannot be led to a copy"),
        _ => None,
    })?;
    let reason = format!("the copies would have more than {GROWTH} times the instructions of the function");
    room.checked_sub(size(module, copied)).ok_or_else(|| Refusal::new(reason))
}

/// Leads the edges that enter the cycle at the `copied` blocks to copies of those.
fn split(
    edit: &mut Editor,
    header: Block,
    cycle: &OrderedSet<Block>,
    copied: &OrderedSet<Block>,
    lineage: &mut Lineage,
) -> Copy {
    edit.label(format!("copy what runs before {}", edit.show(header)));
    for inst in copied.iter().flat_map(|&block| edit.insts(block)).collect::<Vec<_>>() {
        drop_lifetime_markers(edit, inst);
    }
    let from_outside = |&block: &Block| {
        let outside = edit.predecessors(block).filter(|from| !cycle.contains(from));
        outside.map(|from| (from, block)).collect::<Vec<_>>()
    };
    let entering: Vec<(Block, Block)> = copied.iter().flat_map(from_outside).collect();
    let options = CopyOptions { suffix: "first", number: 1, after: entering[0].0 };
    let copy = clone_blocks(edit, copied, Copy::default(), &options);
    lineage.note_copy(edit, copied, &copy);
    for (from, entry) in entering {
        edit.replace_successor(from, entry, copy.block(entry));
    }
    for block in copied.iter().flat_map(|&block| [block, copy.block(block)]) {
        let predecessors: OrderedSet<Block> = edit.predecessors(block).collect();
        for phi in edit.phis(block).collect::<Vec<_>>() {
            edit.retain_incoming(phi, |_, from| predecessors.contains(&from));
        }
    }
    edit.label("merge each value with its copy");
    for inst in copied.iter().flat_map(|&block| edit.insts(block)).collect::<Vec<_>>() {
        for phi in merge_with_copy(edit, inst, copy.inst(inst)) {
            lineage.note(edit, inst.into(), phi.into());
        }
    }
    copy
}

/// Gives each use of an instruction or of its copy whichever of them ran last, and returns the new phis.
fn merge_with_copy(edit: &mut Editor, original: Inst, copy: Inst) -> Vec<Inst> {
    let mut definitions: Map<Block, Value> = Map::default();
    let mut uses: Vec<Use> = Vec::new();
    for inst in [original, copy] {
        let home = edit.block_of(inst);
        definitions.insert(home, inst.into());
        uses.extend(edit.uses(inst).filter(|&at| edit.block_of_use(at) != home));
    }
    let name = edit.derived_name(original, "merged");
    repair_ssa(edit, original, &definitions, &uses, &name)
}
