//! When a call means the same as its callee's body in its place.
//!
//! Writing a call out drops the promises that are not modelled. For the source that is safe, since it only leaves fewer
//! excuses. Each of the target's must be seen to hold.

use liftlab_ir::annotations::{Meaning, Travel, treatment};
use liftlab_ir::{Flags, Global, Inst, Module, Op};

use super::is_in_cycle;
use crate::shown::{conduct, memory};
use crate::symbolic::{
    Annotation, Annotations, FunctionInModule, Result, by_value_arguments, escapes, header_obstacle, refuse,
};

/// They mean something else in another function.
const FRAME_INTRINSICS: &[&str] = &[
    "returnaddress",
    "addressofreturnaddress",
    "frameaddress",
    "sponentry",
    "eh.dwarf.cfa",
    "stacksave",
    "stackrestore",
    "va_start",
];

/// A callee that breaks one of these makes its caller break it too.
const HEREDITARY: &[&str] = &["nounwind", "willreturn", "mustprogress", "nofree", "nosync"];

/// Ways of passing a value that do not change it, and what only says whether the callee is the library's.
const TRANSPARENT: &[&str] = &["signext", "zeroext", "noext", "inreg", "sret", "byval", "align", "nobuiltin"];

/// The error has words that can follow the callee's name.
pub(super) fn can_follow(caller: FunctionInModule, call: Inst, callee: Global, is_target: bool) -> Result<()> {
    let FunctionInModule { module, function } = caller;
    let (site, data) = (module.as_call(call).expect("it is a call").site, module.function(callee));
    if module.global(callee).linkage.is_interposable() {
        return refuse("may be replaced by the linker");
    }
    header_obstacle(FunctionInModule { module, function: callee })
        .or_else(|why| refuse(format!("is one where {}", why.0)))?;
    if let Some(key) = module.clashing_attribute(function, callee) {
        return refuse(format!("and its caller differ in `{key}`"));
    }
    let (at_site, declared) =
        (Annotations::of_instruction(module, call), Annotations::of_attributes(module, &data.attributes));
    let is_transparent = |annotation: &Annotation| {
        let is_fixed = matches!(annotation.meaning, Meaning::Fixed | Meaning::Pinned);
        !is_fixed || TRANSPARENT.contains(&annotation.key.as_str())
    };
    // What speaks of all the callee's code has just been held against the caller.
    let travels = |annotation: &Annotation| {
        let is_of_function = module.function_attributes(callee).iter().any(|own| own.key(module) == annotation.key);
        is_of_function && treatment(&annotation.key).travel != Travel::Stays
    };
    let copies = |annotations: &Annotations| -> Vec<String> {
        annotations.all().filter(|found| found.key == "byval").map(|found| found.words.clone()).collect()
    };
    let is_plain = at_site.all().all(is_transparent)
        && declared.all().all(|annotation| is_transparent(annotation) || travels(annotation))
        && copies(&at_site) == copies(&declared)
        && site.convention == data.convention
        && site.bundles.is_empty()
        && !module.flags(call).contains(Flags::MUSTTAIL)
        && module.types.signature(site.signature).is_some_and(|(_, _, is_variadic)| !is_variadic)
        && data.prologue.is_none();
    if !is_plain {
        return refuse("is called in a way that is not modelled");
    }
    if let Some(inst) = module.body(callee).find(|&inst| needs_own_frame(caller, call, callee, inst, is_target)) {
        return refuse(format!("needs a frame of its own for `{}`", module.show_inst(inst)));
    }
    if !is_target {
        return Ok(());
    }
    let mut promises = at_site.with_meaning(Meaning::Promise).chain(declared.with_meaning(Meaning::Promise));
    match promises.find(|promise| !is_kept(caller, call, callee, &promise.words)) {
        Some(promise) => refuse(format!("promises {}, which is not modelled", promise.words)),
        None => of_target_call(caller, call, callee, !copies(&declared).is_empty()),
    }
}

fn has(module: &Module, function: Global, name: &str) -> bool {
    module.has_attribute(module.function(function).attributes.function, name)
}

fn needs_own_frame(
    FunctionInModule { module, function }: FunctionInModule,
    call: Inst,
    callee: Global,
    inst: Inst,
    is_target: bool,
) -> bool {
    match (module.op(inst), module.as_call(inst)) {
        (Op::Alloca { .. }, _) => {
            let is_fixed = module.operands(inst).iter().all(|count| count.is_constant());
            !is_fixed || module.block_of(inst) != module.entry(callee)
        }
        // LLVM allows a landing pad to be entered for its caller's clauses too, so the source may be taken to do so.
        (Op::LandingPad | Op::Resume, _) if !is_target => {
            let personality = module.function(function).personality;
            personality.is_some() && personality != module.function(callee).personality
        }
        (op, _) if op.is_pad() || op == Op::Resume => {
            let personality = module.function(function).personality;
            !matches!(module.op(call), Op::Call(_)) || personality != module.function(callee).personality
        }
        (_, Some(inner)) => FRAME_INTRINSICS.iter().any(|name| inner.is_intrinsic(name)),
        _ => false,
    }
}

/// What a call promises other than by attributes.
fn of_target_call(
    FunctionInModule { module, function }: FunctionInModule,
    call: Inst,
    callee: Global,
    has_copies: bool,
) -> Result<()> {
    let is_alloca = |inst: &Inst| matches!(module.op(*inst), Op::Alloca { .. });
    let shows_frame = |function| module.body(function).filter(is_alloca).any(|alloca| escapes(module, alloca));
    let has_frame = shows_frame(function) || by_value_arguments(module, function).next().is_some();
    let is_scoped = |inst| ["alias.scope", "noalias"].iter().any(|kind| module.attachment(inst, kind).is_some());
    if module.flags(call).intersects(Flags::FAST)
        || (module.flags(call).contains(Flags::TAIL) && has_frame)
        || module.body(callee).any(is_scoped)
    {
        return refuse("is called with a promise that is not modelled");
    }
    // Written out, it would have the same addresses on every trip.
    match (has_copies || shows_frame(callee)) && is_in_cycle(module, module.block_of(call)) {
        true => refuse("lets an alloca escape, and is called in a loop"),
        false => Ok(()),
    }
}

/// Whether the caller makes the promise too, or the callee's body plainly keeps it.
fn is_kept(FunctionInModule { module, function }: FunctionInModule, call: Inst, callee: Global, promise: &str) -> bool {
    let name = promise.trim_matches('`');
    if HEREDITARY.contains(&name) && has(module, function, name) && matches!(module.op(call), Op::Call(_)) {
        return true;
    }
    let body = FunctionInModule { module, function: callee };
    match name {
        // It says how the callee's own vectors are passed, and none is once it is written out.
        _ if name.starts_with("\"min-legal-vector-width\"") => true,
        _ if let Some(text) = name.strip_prefix("memory(").and_then(|rest| rest.strip_suffix(')')) => {
            memory::keeps_to(body, text)
        }
        _ => conduct::keeps(body, name),
    }
}
