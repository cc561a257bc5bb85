//! What a loop promises. The commonest promise is `mustprogress`: it is undefined to repeat for ever while nothing is seen.
//!
//! If such a loop of the target repeats for ever, the source comes to that loop's cut for ever. It does so by going round
//! the loops that the cut is in, and so each of those that it goes round must make the same promise.

use liftlab_ir::annotations::Meaning;
use liftlab_ir::{Block, Set};
use liftlab_solver::Term;

use super::Sides;
use super::cut::Cut;
use crate::symbolic::{Annotations, Hazard, Program, Result, Run, Way, World, refuse};

const ENDS: &str = "!llvm.loop.mustprogress";

/// For each side, the blocks that came with a followed callee which does not promise `mustprogress` as its caller does.
pub(crate) type Exempt<'a> = [&'a Set<Block>; 2];

/// The innermost loop around the source's side of a cut is sure to be gone round.
pub(super) fn is_matched(sides: &Sides, exempt: Exempt, cut: &Cut) -> Result<()> {
    let innermost = sides.source.flow.headers_around(cut.source).last();
    let granted = promises(&sides.source, exempt[0], innermost);
    let made = promises(&sides.target, exempt[1], Some(cut.target));
    let Some(promise) = made.iter().find(|promise| !granted.contains(promise)) else { return Ok(()) };
    let header = sides.target.module.show(cut.target);
    match promise.as_str() {
        ENDS => refuse(format!("only the target promises that the loop at `{header}` ends, which is not modelled")),
        _ => refuse(format!("only the target's loop at `{header}` has `{promise}`, which is not modelled")),
    }
}

/// When the target's run stays in the loop of a cut, which makes a promise, while the source goes round an outer one that
/// does not. `passes` has each header that the source came to, with the path there.
pub(super) fn hazards(
    world: &mut World,
    Sides { source, target }: &Sides,
    exempt: Exempt,
    cut: &Cut,
    run: &Run,
    passes: &[(Block, Vec<Term>)],
) -> Vec<Hazard> {
    let made = promises(target, exempt[1], Some(cut.target));
    if made.is_empty() {
        return Vec::new();
    }
    let stays = |way| matches!(way, Way::Stop(block) if target.flow.is_within(block, cut.target));
    let latch = target.flow.latches(target.module, cut.target).next().map(|latch| target.module.terminator(latch));
    let mut found = Vec::new();
    for (header, path) in passes.iter().filter(|(header, _)| source.flow.is_within(cut.source, *header)) {
        let granted = promises(source, exempt[0], Some(*header));
        if made.iter().all(|promise| granted.contains(promise)) {
            continue;
        }
        for exit in run.exits.iter().filter(|exit| stays(exit.way)) {
            found.push(Hazard { happens: world.all(&[&path[..], &exit.state.path].concat()), inst: latch });
        }
    }
    found
}

/// Whether a loop with one way round is undefined if it repeats for ever while nothing is seen.
pub(super) fn must_end(program: &Program, exempt: &Set<Block>, header: Block) -> bool {
    program.flow.latches(program.module, header).count() == 1
        && promises(program, exempt, Some(header)).iter().any(|promise| promise == ENDS)
}

/// What the function promises of all its loops, and what the latches of one promise.
fn promises(program: &Program, exempt: &Set<Block>, header: Option<Block>) -> Vec<String> {
    let Program { module, flow, .. } = program;
    let mut found = Vec::new();
    let is_own = header.is_none_or(|header| !exempt.contains(&header));
    if program.has_attribute("willreturn") || (program.has_attribute("mustprogress") && is_own) {
        found.push(ENDS.to_owned());
    }
    for latch in header.into_iter().flat_map(|header| flow.latches(module, header)) {
        let annotations = Annotations::of_metadata(module, module.terminator(latch));
        for promise in annotations.with_meaning(Meaning::Promise) {
            found.push(if promise.key == ENDS { ENDS.to_owned() } else { promise.words.clone() });
        }
    }
    found
}
