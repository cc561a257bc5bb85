//! Leaves the rest to the ordinary scalar passes.

mod defined;
mod divisions;
mod thunks;

use super::apply;
use crate::plan::Recovery;
use crate::shapes::in_order;
use crate::{claims, twins};
use liftlab_analysis::LoopForest;
use liftlab_certificate::Assumption;
use liftlab_ir::{DomTree, Editor, Global, Op, Position, Set, Value, referenced_globals};
use liftlab_passes::Context;

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    for function in recovery.functions() {
        let loops = LoopForest::new(cx.edit, &DomTree::new(cx.edit, function.global));
        super::volatile::mark_waits(cx, recovery, function.global, &loops);
        hoist_casts(cx.edit, function.global, &loops);
        super::exceptions::make_invokes(cx.edit, recovery, function);
        tidy(cx.edit, function.global);
        super::overreach::redirect(cx, recovery, function);
    }
    cx.edit.label("define the ifuncs");
    super::data::ifuncs::define(cx.edit, recovery);
    cx.edit.label("mark the functions whose calls have a guessed type");
    thunks::mark(cx.edit);
    cx.edit.label("drop unused declarations");
    drop_unused_declarations(cx.edit);
    sort_declarations(cx.edit, recovery);
    claims::refinement(cx, recovery);
    claims::assume(cx, Assumption::MarksAreHarmless);
}

fn tidy(edit: &mut Editor, function: Global) {
    apply(edit, function, &["instcombine"]);
    let combined_at = edit.edit_count();
    apply(edit, function, &["simplifycfg"]);
    let simplified_at = edit.edit_count();
    apply(edit, function, &["gvn"]);
    if divisions::restore(edit, function) {
        apply(edit, function, &["dce"]);
    }
    // Each of the two goes on until it finds nothing, so it can only find more once something else has changed.
    let has_combined = edit.edit_count() != combined_at && changes(edit, function, "instcombine");
    let has_simplified = edit.edit_count() != simplified_at && changes(edit, function, "simplifycfg");
    if has_combined || has_simplified {
        apply(edit, function, &["gvn"]);
    }
    apply(edit, function, &["dce"]);
    sink_results(edit, function);
    defined::freeze_arguments(edit, function);
}

fn drop_unused_declarations(edit: &mut Editor) {
    let definitions: Vec<Global> =
        edit.globals().iter().copied().filter(|&global| !is_declaration(edit, global)).collect();
    let used: Set<Global> = referenced_globals(edit, &definitions).into_iter().collect();
    for global in edit.globals().to_vec() {
        if is_declaration(edit, global) && !used.contains(&global) {
            edit.erase_global(global);
        }
    }
}

/// Hooks and intrinsics are declared when they are first needed, which depends on the order of the work.
fn sort_declarations(edit: &mut Editor, recovery: &Recovery) {
    let is_hook = |global: Global| recovery.lifted.hooks.values().any(|&hook| hook == global);
    let is_intrinsic = |global: Global| is_declaration(edit, global) && edit.name_text(global).starts_with("llvm.");
    let mut chosen: Vec<Global> =
        edit.globals().iter().copied().filter(|&it| is_hook(it) || is_intrinsic(it)).collect();
    chosen.sort_by_key(|&global| edit.name_text(global));
    chosen.into_iter().for_each(|global| edit.move_global(global, None));
}

/// Runs a pass, and says whether it found anything to do.
fn changes(edit: &mut Editor, function: Global, pass: &str) -> bool {
    let before = edit.edit_count();
    apply(edit, function, &[pass]);
    edit.edit_count() != before
}

fn is_declaration(edit: &Editor, global: Global) -> bool {
    edit.global(global).as_function().is_some() && !edit.has_body(global)
}

/// A machine takes the part of a register anew at each use. In a loop, that would hide that the part is invariant.
fn hoist_casts(edit: &mut Editor, function: Global, loops: &LoopForest) {
    if loops.ids().next().is_none() {
        return;
    }
    for inst in in_order(edit, function) {
        let (Op::Cast(_), &[source]) = (edit.op(inst), edit.operands(inst)) else { continue };
        let depth = |value: Value| {
            value.as_inst().and_then(|at| loops.loop_of(edit.block_of(at))).map_or(0, |id| loops[id].depth)
        };
        if depth(source) < depth(inst.into()) {
            let position = twins::after_definition(edit, function, source);
            edit.move_inst(inst, position);
        }
    }
}

/// A machine fills a whole register on every trip of a loop, though only the code after it wants the last one.
fn sink_results(edit: &mut Editor, function: Global) {
    let loops = LoopForest::new(edit, &DomTree::new(edit, function));
    if loops.ids().next().is_none() {
        return;
    }
    for inst in in_order(edit, function).into_iter().rev() {
        if !matches!(edit.op(inst), Op::Cast(_) | Op::ExtractElement) || !edit.has_one_use(inst) {
            continue;
        }
        let user = edit.users(inst).next().expect("it has one use");
        let is_in_loop = |inst| loops.loop_of(edit.block_of(inst)).is_some();
        if edit.op(user) != Op::Phi && is_in_loop(inst) && !is_in_loop(user) {
            edit.move_inst(inst, Position::Before(user));
        }
    }
}
