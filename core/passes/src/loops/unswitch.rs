//! Loop unswitching: makes a test that no trip changes once, before the loop, and gives each outcome a loop of its own.
//!
//! ```text
//! for (i = 0; i < n; i++)            if (mode) for (i = 0; i < n; i++) f(i);
//!     if (mode) f(i);          →     else      for (i = 0; i < n; i++) g(i);
//!     else      g(i);
//! ```
//!
//! It is legal if the body may be copied. The old loop might never have come to the test, and to branch on poison is
//! undefined, so a condition that may be poison is frozen. One step takes one test of each loop.

use liftlab_analysis::{Loop, LoopForest, LoopId, is_never_poison};
use liftlab_certificate::{Unrolled, name_of};
use liftlab_ir::{Block, Editor, Inst, Map, Module, Op, OrderedSet, Position, Set, Value};

use super::invariance::invariant_computation;
use super::region::Region;
use super::{LoopInFunction, form, inside_out, transform_each};
use crate::context::counted;
use crate::rewrite::{
    Copy, CopyOptions, Lineage, can_clone, clone_blocks, erase_unreachable_blocks, jump_to, leave_alias_scopes,
    may_clone, prepare_to_speculate, target_for,
};
use crate::{Context, Refusal};

/// What the loops of one function share.
struct Progress {
    lineage: Option<Lineage>,
    /// The loops around those that were unswitched. What is known of their blocks is out of date.
    changed_inside: Set<LoopId>,
    /// The headers of those that were.
    headers: Vec<String>,
}

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    let lineage = cx.certificate.is_some().then(|| Lineage::new(cx.edit, cx.function));
    let mut progress = Progress { lineage, changed_inside: Set::default(), headers: Vec::new() };
    let every_loop = |forest: &LoopForest| inside_out(forest, None);
    transform_each(cx, "not unswitched", every_loop, |cx, site| unswitch(cx, site, &mut progress));
    if progress.headers.is_empty() {
        return Ok(());
    }
    cx.edit.label("delete the ways that each version never takes");
    erase_unreachable_blocks(cx.edit, cx.function);
    cx.certify(|module, certificate| {
        progress.lineage.iter().for_each(|lineage| lineage.certify(module, certificate));
        // A version that always leaves is no loop, and the source passes its header once.
        certificate.unrolled.extend(progress.headers.into_iter().map(|header| Unrolled { header, trips: 1 }));
    });
    Ok(())
}

fn unswitch(cx: &mut Context, site: &LoopInFunction, progress: &mut Progress) -> Result<String, Refusal> {
    let the_loop = site.the_loop;
    if progress.changed_inside.contains(&site.id) {
        return Err(Refusal::new("this step has unswitched a loop inside it; take another step"));
    }
    let (preheader, latch) = form::preheader_and_latch(cx.edit, the_loop)?;
    let (test, computation) = invariant_test(cx.edit, the_loop)?;
    let outcomes: OrderedSet<Block> = cx.edit.successors(cx.edit.block_of(test)).collect();
    can_clone(cx.edit, the_loop.insts(cx.edit))?;
    form::require_closed(cx.edit, the_loop)?;
    let added = outcomes.len() as u64 - 1;
    form::require_room(cx.edit, added, u128::from(added) * u128::from(the_loop.size(cx.edit)))?;
    cx.unless_forced(site.header(), may_clone(cx.edit, the_loop.insts(cx.edit)))?;

    let edit = &mut *cx.edit;
    let condition = edit.operands(test)[0];
    let remark = format!("unswitched on `{}`, into {}", edit.show(condition), counted(outcomes.len(), "version"));
    edit.label(format!("compute {} before the loop", edit.show(condition)));
    for inst in computation {
        prepare_to_speculate(edit, inst);
        leave_alias_scopes(edit, inst);
        edit.move_inst(inst, Position::Before(edit.terminator(preheader)));
    }
    let region = Region::new(the_loop, latch);
    let versions = copy_loop(edit, &region, outcomes.len());
    for version in &versions {
        progress.lineage.iter_mut().for_each(|lineage| lineage.note_copy(edit, &region.blocks, version));
    }
    progress.headers.push(name_of(edit, region.header));
    choose_version(edit, preheader, region.header, test, &outcomes, &versions);
    decide_tests(edit, &region, test, &outcomes, &versions);
    progress.changed_inside.extend(site.forest.ancestry(the_loop.parent));
    Ok(remark)
}

/// The first branch or switch that goes the same way on every trip, with the instructions that its condition needs.
fn invariant_test(module: &Module, the_loop: &Loop) -> Result<(Inst, OrderedSet<Inst>), Refusal> {
    for &block in &the_loop.blocks {
        let test = module.terminator(block);
        let has_choice = module.successors(block).any(|target| Some(target) != module.successors(block).next());
        if has_choice
            && matches!(module.op(test), Op::CondBr | Op::Switch)
            && !module.operands(test)[0].is_constant()
            && let Some(computation) = invariant_computation(module, the_loop, module.operands(test)[0])
        {
            return Ok((test, computation));
        }
    }
    Err(Refusal::new(
        "no branch in it is known to go the same way on every trip; if one tests memory, run `licm` first",
    ))
}

/// The first version is the loop itself.
fn copy_loop(edit: &mut Editor, region: &Region, count: usize) -> Vec<Copy> {
    let (mut versions, mut after) = (vec![Copy::default()], region.last_block(edit));
    for number in 1..count as u32 {
        edit.label(format!("clone {}, version {number}", edit.show(region.header)));
        let options = CopyOptions { suffix: &format!("us{number}"), number, after };
        let copy = clone_blocks(edit, &region.blocks, Copy::default(), &options);
        after = copy.block(region.blocks[region.blocks.len() - 1]);
        versions.push(copy);
    }
    versions
}

/// Ends the preheader with a copy of the test, which leads to a new preheader for each version.
fn choose_version(
    edit: &mut Editor,
    preheader: Block,
    header: Block,
    test: Inst,
    outcomes: &OrderedSet<Block>,
    versions: &[Copy],
) {
    edit.label("choose a version before the loop");
    let mut ways: Map<Value, Value> = Map::default();
    for (&outcome, version) in outcomes.iter().zip(versions) {
        let header = version.block(header);
        let own = edit.add_block_before(header, &edit.derived_name(header, "preheader"));
        edit.at_end(own).derived_from(test).br(header);
        edit.replace_phi_predecessor(header, preheader, own);
        ways.insert(outcome.into(), own.into());
    }
    let (jump, condition) = (edit.terminator(preheader), edit.operands(test)[0]);
    if !is_never_poison(edit, condition) {
        let name = edit.derived_name(condition, "frozen");
        ways.insert(condition, edit.before(jump).derived_from(test).named(name).freeze(condition));
    }
    let choice = edit.clone_inst(test, Position::Before(jump), "", 0, |old| ways.get(&old).copied().unwrap_or(old));
    edit.set_attachments(choice, &[]);
    edit.erase(jump);
}

/// In each version, the test becomes a jump. So does every other branch on the same truth value.
fn decide_tests(edit: &mut Editor, region: &Region, test: Inst, outcomes: &OrderedSet<Block>, versions: &[Copy]) {
    edit.label("decide the test in each version");
    let (condition, home) = (edit.operands(test)[0], edit.block_of(test));
    let is_alike = |&user: &Inst| edit.op(user) == Op::CondBr && region.blocks.contains(&edit.block_of(user));
    let others: Vec<Inst> = match edit.op(test) {
        Op::CondBr => edit.users(condition).filter(|&user| user != test).filter(is_alike).collect(),
        _ => Vec::new(),
    };
    for (number, (&outcome, version)) in outcomes.iter().zip(versions).enumerate() {
        jump_to(edit, version.block(home), version.block(outcome));
        // The first outcome of a branch is the one for true.
        let truth = edit.bool(number == 0);
        for other in others.iter().map(|&other| version.inst(other)) {
            let target = target_for(edit, other, truth).expect("a branch goes somewhere");
            jump_to(edit, edit.block_of(other), target);
        }
    }
}
