//! When a copy of a callee can stand for a call of it.

use liftlab_ir::{Flags, Global, Inst, Module, Op};

use crate::rewrite::{Pruned, can_clone, may_clone, speaks_of_frame};
use crate::{Context, Refusal};

/// Ways of passing an argument that belong to one very call or signature.
const RIGID: &[&str] = &["inalloca", "preallocated", "swifterror", "swiftasync", "swiftself", "nest"];

pub(super) fn about(module: &Module, callee: Global, words: &str) -> Refusal {
    Refusal::new(format!("`{}` {words}", module.show(callee)))
}

/// Makes "it holds …" speak of the callee.
pub(super) fn inside(module: &Module, callee: Global, refusal: Refusal) -> Refusal {
    refusal.after(&format!("`{}` is left, as ", module.show(callee)))
}

/// The function that is called, if valid IR can be made of a copy.
pub(super) fn callee_of(module: &Module, inst: Inst) -> Result<Global, Refusal> {
    let call = module.as_call(inst).expect("it is a call");
    let Some(named) = call.callee.as_global() else {
        return Err(Refusal::new("a call through a pointer has no known callee; `fold-const-loads` may find it"));
    };
    let refuse = |words| Err(about(module, named, words));
    let Some(callee) = call.function() else { return refuse("is no function of the type that it is called with") };
    let is_rigid = |index| RIGID.iter().any(|name| call.argument_attribute(index, name).is_some());
    match module.types.signature(call.site.signature) {
        _ if !module.has_body(callee) => refuse("has no body in this module"),
        Some((_, _, true)) => refuse("takes any number of arguments, which only a real call can pass"),
        _ if module.flags(inst).contains(Flags::MUSTTAIL) => {
            refuse("is called with `musttail`, which must stay as it is")
        }
        _ if !call.site.bundles.is_empty() || matches!(module.op(inst), Op::CallBr(_)) => {
            refuse("is called with an operand bundle, which may mean anything")
        }
        _ if (0..call.arguments.len()).any(is_rigid) => refuse("has an argument that is passed in a special way"),
        _ if call.has_attribute("naked")
            || call.has_attribute("presplitcoroutine")
            || module.function(callee).prologue.is_some() =>
        {
            refuse("has a prologue of its own")
        }
        _ => Ok(callee),
    }
}

/// Requires that what is left of the callee means the same when it is copied, unless the pass is forced.
pub(super) fn check_copy(cx: &mut Context, call: Inst, callee: Global, pruned: &Pruned) -> Result<(), Refusal> {
    can_clone(cx.edit, pruned.insts.iter().copied()).map_err(|refusal| inside(cx.edit, callee, refusal))?;
    let legality = may_copy(cx.edit, call, callee, pruned);
    cx.unless_forced(None, legality)
}

fn may_copy(module: &Module, call: Inst, callee: Global, pruned: &Pruned) -> Result<(), Refusal> {
    let call = module.as_call(call).expect("it is a call");
    if module.global(callee).linkage.is_interposable() {
        return Err(about(module, callee, "is weak, so the linker may pick another body"));
    }
    if call.has_attribute("noduplicate") {
        return Err(about(module, callee, "is marked `noduplicate`"));
    }
    // A convergent call is made under the conditions that those inside it need, and a copy adds none.
    let keeps_conditions = |inst| {
        call.has_attribute("convergent")
            && module
                .as_call(inst)
                .is_some_and(|inner| inner.has_attribute("convergent") && !inner.has_attribute("noduplicate"))
    };
    let insts = pruned.insts.iter().copied();
    let of_frame =
        |inst| speaks_of_frame(&module.as_call(inst)?).then_some("an intrinsic that speaks of its own frame");
    may_clone(module, insts.clone().filter(|&inst| !keeps_conditions(inst)))
        .and_then(|()| Refusal::if_any(module, insts, of_frame))
        .map_err(|refusal| inside(module, callee, refusal))
}
