//! Gives loops the shape that loop passes expect:
//!
//! - a **preheader**: one block that all entering edges pass, where code can run once before the loop;
//! - one **latch**, and so one back edge;
//! - **dedicated exits**: blocks that only the loop leads to.
//!
//! It only adds blocks on edges, and removes those that nothing reaches. An edge of `indirectbr` or to an exception
//! pad cannot be split, and its loop stays as it is in that respect.

use liftlab_analysis::{LoopForest, LoopId};
use liftlab_ir::{Block, DomTree, Editor, OrderedSet};

use crate::rewrite::{can_split_edges, erase_unreachable_blocks, split_predecessors};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let mut forest = LoopForest::new(cx.edit, &DomTree::new(cx.edit, cx.function));
    let loops = super::inside_out(&forest, cx.focus);
    if !loops.is_empty() {
        cx.edit.label("delete blocks that nothing reaches");
        erase_unreachable_blocks(cx.edit, cx.function);
    }
    for id in loops {
        let header = forest[id].header;
        let added = [
            add_preheader(cx.edit, &mut forest, id).then_some("a preheader"),
            merge_latches(cx.edit, &mut forest, id).then_some("a single latch"),
            dedicate_exits(cx.edit, &mut forest, id).then_some("dedicated exits"),
        ];
        let added: Vec<&str> = added.into_iter().flatten().collect();
        if !added.is_empty() {
            cx.applied(Some(header), format!("added {}", added.join(", ")));
        }
    }
    Ok(())
}

fn add_preheader(edit: &mut Editor, forest: &mut LoopForest, id: LoopId) -> bool {
    let header = forest[id].header;
    let entering: OrderedSet<Block> = edit.predecessors(header).filter(|&block| !forest[id].contains(block)).collect();
    if forest[id].preheader(edit).is_some() || !can_split_edges(edit, header, &entering) {
        return false;
    }
    edit.label(format!("add a preheader to {}", edit.show(header)));
    let preheader = edit.add_block_before(header, &edit.derived_name(header, "preheader"));
    split_predecessors(edit, header, &entering, preheader, |_, _| false);
    forest.add_block(preheader, forest[id].parent);
    true
}

fn merge_latches(edit: &mut Editor, forest: &mut LoopForest, id: LoopId) -> bool {
    let (header, latches) = (forest[id].header, forest[id].latches(edit));
    if forest[id].latch(edit).is_some() || !can_split_edges(edit, header, &latches) {
        return false;
    }
    edit.label(format!("join the back edges of {}", edit.show(header)));
    let latch = edit.add_block_after(latches[latches.len() - 1], &edit.derived_name(header, "latch"));
    split_predecessors(edit, header, &latches, latch, |_, _| false);
    forest.add_block(latch, Some(id));
    true
}

/// A phi that takes a value out of the loop moves into the new exit, so closed SSA form is kept.
pub(super) fn dedicate_exits(edit: &mut Editor, forest: &mut LoopForest, id: LoopId) -> bool {
    let mut changed = false;
    for exit in forest[id].exits(edit) {
        let exiting: OrderedSet<Block> = edit.predecessors(exit).filter(|&block| forest[id].contains(block)).collect();
        if edit.predecessors(exit).all(|block| exiting.contains(&block)) || !can_split_edges(edit, exit, &exiting) {
            continue;
        }
        edit.label(format!("give {} its own way to {}", edit.show(forest[id].header), edit.show(exit)));
        let own_exit = edit.add_block_before(exit, &edit.derived_name(exit, "loopexit"));
        split_predecessors(edit, exit, &exiting, own_exit, |module, value| forest[id].defines(module, value));
        let around_both = forest.ancestry(forest[id].parent).find(|&outer| forest[outer].contains(exit));
        forest.add_block(own_exit, around_both);
        changed = true;
    }
    changed
}
