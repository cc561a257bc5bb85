//! Passes that give loops their canonical form, and those that transform loops in that form.

pub mod lcssa;
pub mod rotate;
pub mod simplify;
pub mod unroll;

use liftlab_analysis::{LoopForest, LoopId};
use liftlab_ir::Block;

use crate::{OptionKind, OptionSpec};

pub const LOOP: OptionSpec =
    OptionSpec { name: "loop", kind: OptionKind::Loop, help: "Only the loop with this header" };

/// The loops that a pass works on, inner ones first: all, or the one in focus with those inside it.
pub(crate) fn inside_out(forest: &LoopForest, focus: Option<Block>) -> Vec<LoopId> {
    let chosen = |id| focus.is_none_or(|header| forest.ancestry(Some(id)).any(|outer| forest[outer].header == header));
    let mut ids: Vec<LoopId> = forest.ids().filter(|&id| chosen(id)).collect();
    ids.sort_by_key(|&id| std::cmp::Reverse(forest[id].depth));
    ids
}
