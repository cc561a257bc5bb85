//! Tidies the control-flow graph: decides constant branches, merges and skips blocks, and turns small `if`s into
//! `select`s, until nothing changes.
//!
//! ```text
//! if (1) a(); else b();              →      a();
//! if (c) r = x + 1; else r = y;             r = select(c, x + 1, y);
//! ```
//!
//! Only a `select` runs something where it did not run before, so its arms must be unable to fail or to have an effect.
//!
//! The header of a loop stays its header, so that the loop can be recognized before and after.

mod branches;
mod forwarding;
mod latches;
mod selects;

use liftlab_analysis::cycle_headers;
use liftlab_ir::{Block, DomTree, Editor, Global};

use self::latches::Latches;
use crate::context::counted;
use crate::rewrite::{erase_unreachable_blocks, merge_into_predecessor};
use crate::{Context, Refusal};

struct Simplification {
    label: &'static str,
    /// Changes the graph at a block, and says whether it did.
    apply: fn(&mut Editor, Block) -> bool,
    at_headers: bool,
}

/// The last is the only one that runs an instruction where it did not run before.
const SIMPLIFICATIONS: &[Simplification] = &[
    Simplification { label: "drop phis of one value", apply: branches::drop_trivial_phis, at_headers: true },
    Simplification { label: "decide constant branches", apply: branches::decide, at_headers: true },
    Simplification { label: "drop needless cases", apply: branches::prune_switch, at_headers: true },
    Simplification {
        label: "merge blocks",
        apply: |edit, block| merge_into_predecessor(edit, block).is_some(),
        at_headers: true,
    },
    Simplification {
        label: "jump past branches on known phis",
        apply: forwarding::thread_known_phi,
        at_headers: false,
    },
    Simplification { label: "turn small ifs into selects", apply: selects::flatten_if, at_headers: true },
];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let before = cx.edit.blocks(cx.function).count();
    simplify(cx.edit, cx.function, SIMPLIFICATIONS);
    let after = cx.edit.blocks(cx.function).count();
    cx.applied(None, format!("{} became {after}", counted(before, "block")));
    Ok(())
}

/// Clears away empty blocks and needless edges for another pass, and leaves every `if` an `if`.
pub(crate) fn straighten(edit: &mut Editor, function: Global) {
    simplify(edit, function, &SIMPLIFICATIONS[..SIMPLIFICATIONS.len() - 1]);
}

fn simplify(edit: &mut Editor, function: Global, simplifications: &[Simplification]) {
    let latches = Latches::of(edit, function);
    loop {
        edit.label("delete blocks that nothing reaches");
        let dominators = DomTree::new(edit, function);
        if dominators.reverse_postorder().len() < edit.blocks(function).count() {
            erase_unreachable_blocks(edit, function);
        }
        if !sweep(edit, &dominators, simplifications) {
            break;
        }
    }
    edit.label("keep what is said of a loop from coming to speak of another");
    latches.drop_stray_properties(edit, function);
}

fn sweep(edit: &mut Editor, dominators: &DomTree, simplifications: &[Simplification]) -> bool {
    let mut is_header = dominators.block_table();
    for header in cycle_headers(edit, dominators) {
        is_header[header] = true;
    }
    let mut changed = false;
    for &block in dominators.reverse_postorder() {
        // A block that has just lost its last way in is left for the next round to erase.
        let is_gone = |edit: &Editor| {
            !edit.is_live(block) || (dominators.idom(block).is_some() && is_cut_off(edit, block, dominators))
        };
        if is_gone(edit) {
            continue;
        }
        for simplification in simplifications.iter().filter(|entry| entry.at_headers || !is_header[block]) {
            edit.label(simplification.label);
            if (simplification.apply)(edit, block) {
                changed = true;
                if is_gone(edit) {
                    break;
                }
            }
        }
    }
    // From the end backwards, so that each edge is moved once, to where it finally leads.
    edit.label("skip empty blocks");
    for &block in dominators.reverse_postorder().iter().rev().filter(|&&block| !is_header[block]) {
        changed |= edit.is_live(block) && forwarding::skip_empty_block(edit, block);
    }
    changed
}

/// Whether all that still leads to a block is itself, or what it dominates.
fn is_cut_off(edit: &Editor, block: Block, dominators: &DomTree) -> bool {
    edit.predecessors(block).all(|from| dominators.dominates(block, from))
}
