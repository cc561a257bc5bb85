//! Passes that give loops their canonical form, and those that transform loops in that form.

pub mod bogus;
mod count;
pub mod extract;
pub mod float_iv;
pub(crate) mod form;
pub mod hardware;
pub mod indvars;
pub(crate) mod invariance;
pub mod irreducible;
pub mod lcssa;
pub mod licm;
pub mod nests;
pub mod peel;
pub mod pipeline;
pub mod reduce;
mod region;
pub mod rotate;
pub mod simplify;
pub mod survey;
pub mod unroll;
pub mod unswitch;
pub mod vectorize;

use liftlab_analysis::{Loop, LoopForest, LoopId, cycle_headers};
use liftlab_ir::{Block, DomTree, Module, OrderedSet};

use crate::{Context, OptionKind, OptionSpec, Refusal};

pub const LOOP: OptionSpec =
    OptionSpec { name: "loop", kind: OptionKind::Loop, help: "Only the loop with this header" };

/// The passes that give a loop the form that the transforms work on.
pub(crate) const ROTATED: &[&str] = &["fix-irreducible", "mem2reg", "loop-simplify", "lcssa", "loop-rotate"];

/// The loops that a pass works on, inner ones first: all, or the one in focus with those inside it.
pub(crate) fn inside_out(forest: &LoopForest, focus: Option<Block>) -> Vec<LoopId> {
    let chosen = |id| focus.is_none_or(|header| forest.ancestry(Some(id)).any(|outer| forest[outer].header == header));
    let mut ids: Vec<LoopId> = forest.ids().filter(|&id| chosen(id)).collect();
    ids.sort_by_key(|&id| std::cmp::Reverse(forest[id].depth));
    ids
}

/// One loop, with what was known of its function before any loop was changed.
#[derive(Clone, Copy)]
pub(crate) struct LoopInFunction<'a> {
    id: LoopId,
    the_loop: &'a Loop,
    forest: &'a LoopForest,
    dominators: &'a DomTree,
    /// One entry of each cycle that is no loop.
    irreducible: &'a OrderedSet<Block>,
}

impl LoopInFunction<'_> {
    fn header(&self) -> Option<Block> {
        Some(self.the_loop.header)
    }

    /// Whether a block of the loop runs exactly once on each trip that goes round.
    fn runs_once_a_trip(&self, block: Block, latch: Block) -> bool {
        self.forest.loop_of(block) == Some(self.id)
            && self.dominators.dominates(block, latch)
            && !self.holds_irreducible_cycle()
    }

    fn holds_irreducible_cycle(&self) -> bool {
        self.irreducible.iter().any(|&entry| self.the_loop.contains(entry))
    }
}

/// One entry of each cycle that is no loop.
fn irreducible_entries(module: &Module, dominators: &DomTree, forest: &LoopForest) -> OrderedSet<Block> {
    let mut entries = cycle_headers(module, dominators);
    entries.retain(|&entry| forest.with_header(entry).is_none());
    entries
}

/// Every loop, each before those inside it.
fn outside_in(forest: &LoopForest) -> Vec<LoopId> {
    forest.ids().collect()
}

fn outermost(forest: &LoopForest) -> Vec<LoopId> {
    forest.ids().filter(|&id| forest[id].depth == 1).collect()
}

fn innermost(forest: &LoopForest) -> Vec<LoopId> {
    forest.ids().filter(|&id| forest[id].children.is_empty()).collect()
}

/// Transforms the loop in focus, or else those that `choose` picks, and makes a remark of what `transform` says.
///
/// The analyses are computed once, so `transform` must leave them true of the loops that are still to come.
fn transform_each(
    cx: &mut Context,
    not_done: &str,
    choose: impl FnOnce(&LoopForest) -> Vec<LoopId>,
    mut transform: impl FnMut(&mut Context, &LoopInFunction) -> Result<String, Refusal>,
) {
    let dominators = &DomTree::new(cx.edit, cx.function);
    let forest = &LoopForest::new(cx.edit, dominators);
    let irreducible = irreducible_entries(cx.edit, dominators, forest);
    let opening = format!("{not_done}: ");
    let chosen = cx.focus.map_or_else(|| choose(forest), |header| Vec::from_iter(forest.with_header(header)));
    if cx.focus.is_none() {
        let reason = Refusal::new("this cycle has more than one way in, so it is irreducible").after(&opening);
        irreducible.iter().for_each(|&entry| cx.declined(Some(entry), reason.clone()));
    }
    for id in chosen {
        let site = LoopInFunction { id, the_loop: &forest[id], forest, dominators, irreducible: &irreducible };
        // The header may move to another function, or go.
        let header = cx.edit.show(site.the_loop.header);
        let outcome = transform(cx, &site);
        cx.report(header, outcome.map_err(|refusal| refusal.after(&opening)));
    }
}
