//! A loop with `llvm.loop.mustprogress` is undefined if it repeats for ever and nothing is seen of it.
//!
//! If such a loop of the target repeats for ever, the source comes to that loop's cut for ever. It does so by going round
//! the loops that the cut is in, and so each of those that it goes round must make the same promise.

use liftlab_ir::{Block, Inst, Metadata};
use liftlab_solver::Term;

use super::Sides;
use super::relation::Cut;
use crate::symbolic::{Hazard, Program, Result, Run, Way, World, refuse};

/// The innermost loop around the source's side of a cut is sure to be gone round.
pub(super) fn is_matched(sides: &Sides, cut: &Cut) -> Result<()> {
    let (source, target) = (&sides.source, &sides.target);
    let innermost = source.flow.headers_around(cut.source).last();
    let is_kept = always_ends(source) || innermost.is_some_and(|header| promise(source, header).is_some());
    match promise(target, cut.target).is_some() && !is_kept {
        true => refuse(format!(
            "only the target promises that the loop at `{}` ends, which is not modelled",
            target.module.show(cut.target)
        )),
        false => Ok(()),
    }
}

/// When the target stays in a loop that promises to end, while the source goes round an outer one that does not.
/// The target has run from `start`, and `passes` has each header that the source came to, with the path there.
pub(super) fn hazards(
    world: &mut World,
    Sides { source, target }: &Sides,
    cuts: &[Cut],
    (start, run): (Block, &Run),
    passes: &[(Block, Vec<Term>)],
) -> Vec<Hazard> {
    let mut found = Vec::new();
    for cut in cuts.iter().filter(|cut| !always_ends(source) && target.flow.is_within(start, cut.target)) {
        let Some(latch) = promise(target, cut.target) else { continue };
        let is_endless = |header| source.flow.is_within(cut.source, header) && promise(source, header).is_none();
        let stays = |way| matches!(way, Way::Stop(block) if target.flow.is_within(block, cut.target));
        for (_, path) in passes.iter().filter(|pass| is_endless(pass.0)) {
            for exit in run.exits.iter().filter(|exit| stays(exit.way)) {
                found.push(Hazard { happens: world.all(&[&path[..], &exit.state.path].concat()), inst: Some(latch) });
            }
        }
    }
    found
}

fn always_ends(program: &Program) -> bool {
    program.has_attribute("mustprogress") || program.has_attribute("willreturn")
}

/// The branch back to a header that has the promise.
fn promise(Program { module, flow, .. }: &Program, header: Block) -> Option<Inst> {
    let is_promise =
        |item: &Metadata| matches!(*item, Metadata::Text(text) if module.text(text) == "llvm.loop.mustprogress");
    let has_promise =
        |item: &Metadata| matches!(*item, Metadata::Node(node) if module.node(node).items.iter().any(is_promise));
    let mut branches = flow.latches(module, header).map(|latch| module.terminator(latch));
    branches.find(|&branch| {
        module.attachment(branch, "llvm.loop").is_some_and(|node| module.node(node).items.iter().any(has_promise))
    })
}
