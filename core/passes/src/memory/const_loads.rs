//! Folds loads from constant globals, through chains of pointers, and removes the calls that do nothing.
//!
//! ```text
//! class = *current; size = class->base->size;      →      size = 8;
//! class->measure(n); class->release(class);               twice(n);
//! ```
//!
//! A load folds if its address is the same in every run, and lies in a global that is `constant` and that the linker
//! cannot replace. Branches stay as they are, for `simplifycfg` to decide.

use liftlab_analysis::{CallGraph, cycle_headers};
use liftlab_ir::{DomTree, Editor, Flags, Global, Inst, Module, Op, Set, Value};

use crate::context::counted;
use crate::culprits::mention;
use crate::rewrite::{
    Address, Branches, Known, Trust, erase_if_dead, erase_unreachable_blocks, propagate, replace_with_jump,
};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let trust = if cx.options.flag("force") { Trust::AllVariables } else { Trust::Constants };
    let known = propagate(cx.edit, cx.function, &[], Branches::Open, trust);
    let insts: Vec<Inst> = cx.edit.body(cx.function).collect();
    let doubt = insts.iter().find_map(|&inst| reads_a_variable(cx.edit, &known, inst));

    let direct = make_calls_direct(cx.edit, &known, &insts);
    let loads = fold_loads(cx.edit, &known, &insts);
    let removed = remove_idle_calls(cx);
    let parts = [
        (loads, "folded", "load", ""),
        (direct, "made", "call", " direct"),
        (removed, "removed", "call", " that did nothing"),
    ];
    let done = parts.into_iter().filter(|part| part.0 > 0);
    let done: Vec<String> =
        done.map(|(count, verb, noun, rest)| format!("{verb} {}{rest}", counted(count, noun))).collect();
    match doubt {
        Some(doubt) if trust == Trust::AllVariables && loads > 0 => cx.forced(None, doubt),
        Some(doubt) => cx.declined(None, doubt.after("not folded: ")),
        None if done.is_empty() => cx.found_nothing("not folded: no load has a constant address in a constant global"),
        None => {}
    }
    if !done.is_empty() {
        cx.applied(None, done.join(", "));
    }
    Ok(())
}

/// Why a load with a constant address may still not be folded.
fn reads_a_variable(module: &Module, known: &Known, inst: Inst) -> Option<Refusal> {
    let pointer = module.accessed_pointer(inst).filter(|_| matches!(module.op(inst), Op::Load(_)))?;
    let global = Address::of(module, known.constant(pointer)?)?.global;
    let data = module.global(global);
    let (load, name) = (mention(module, inst), module.show(global));
    let message =
        format!("{load} reads `{name}`, which is not `constant` or not surely this module's, so it may change");
    (data.initializer().is_some() && data.constant_contents().is_none())
        .then(|| Refusal::new(message).blaming(module, inst))
}

fn make_calls_direct(edit: &mut Editor, known: &Known, insts: &[Inst]) -> usize {
    edit.label("call what the pointers point to");
    let target = |&call: &Inst| {
        let pointer = edit.as_call(call)?.callee.as_inst()?;
        let function = known.constant(pointer.into())?.as_global()?;
        Some((call, pointer, function))
    };
    let calls: Vec<(Inst, Inst, Global)> = insts.iter().filter_map(target).collect();
    calls.iter().for_each(|&(call, _, function)| edit.set_operand(call, 0, function));
    for &(_, pointer, _) in &calls {
        erase_if_dead(edit, pointer.into(), |module, inst| !matches!(module.op(inst), Op::Load(_)));
    }
    calls.len()
}

fn fold_loads(edit: &mut Editor, known: &Known, insts: &[Inst]) -> usize {
    edit.label("replace each load with what the global holds there");
    let loads = insts.iter().copied().filter(|&inst| matches!(edit.op(inst), Op::Load(_)));
    let loads: Vec<(Inst, Value)> = loads.filter_map(|load| Some((load, known.constant(load.into())?))).collect();
    let pointers: Vec<Value> = loads.iter().map(|&(load, _)| edit.operands(load)[0]).collect();
    loads.iter().for_each(|&(load, constant)| edit.replace(load, constant));
    for pointer in pointers {
        erase_if_dead(edit, pointer, |_, _| true);
    }
    loads.len()
}

fn remove_idle_calls(cx: &mut Context) -> usize {
    let mut idle = cx.survey.idle.take().unwrap_or_else(|| idle_functions(cx.edit, cx.survey.call_graph(cx.edit)));
    let is_needless = |&inst: &Inst| calls_idle(cx.edit, &idle, inst) && !cx.edit.is_used(inst);
    let calls: Vec<Inst> = cx.edit.body(cx.function).filter(is_needless).collect();
    let (edit, mut had_invoke) = (&mut *cx.edit, false);
    edit.label("remove the calls that do nothing");
    for &call in &calls {
        cx.survey.relied_on.extend(CallGraph::callee(edit, call));
        let (operands, normal) = (edit.operands(call).to_vec(), edit.successors(edit.block_of(call)).next());
        match normal.filter(|_| edit.op(call).is_terminator()) {
            Some(normal) => replace_with_jump(edit, call, normal),
            None => edit.erase(call),
        }
        had_invoke |= operands.iter().any(|operand| operand.as_block().is_some());
        for operand in operands {
            erase_if_dead(edit, operand, |module, inst| module.op(inst).is_pure());
        }
    }
    if had_invoke {
        erase_unreachable_blocks(edit, cx.function);
    }
    idle.extend(does_nothing(edit, &idle, cx.function).then_some(cx.function));
    cx.survey.idle = Some(idle);
    calls.len()
}

fn idle_functions(module: &Module, graph: &CallGraph) -> Set<Global> {
    let mut idle = Set::default();
    for &function in graph.bottom_up() {
        idle.extend(does_nothing(module, &idle, function).then_some(function));
    }
    idle
}

fn calls_idle(module: &Module, idle: &Set<Global>, inst: Inst) -> bool {
    let is_plain = module.as_call(inst).is_some_and(|call| call.site.bundles.is_empty());
    is_plain
        && !module.flags(inst).contains(Flags::MUSTTAIL)
        && CallGraph::callee(module, inst).is_some_and(|callee| idle.contains(&callee))
}

/// Whether a function surely returns, and has no effect on the way.
fn does_nothing(module: &Module, idle: &Set<Global>, function: Global) -> bool {
    let is_harmless = |inst| {
        matches!(module.op(inst), Op::Br | Op::CondBr | Op::Switch | Op::Ret)
            || !module.has_side_effects(inst)
            || calls_idle(module, idle, inst)
    };
    !module.global(function).linkage.is_interposable()
        && module.function(function).prologue.is_none()
        && module.body(function).all(is_harmless)
        && cycle_headers(module, &DomTree::new(module, function)).is_empty()
}
