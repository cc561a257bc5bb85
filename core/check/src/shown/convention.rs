//! The convention of a function means nothing if the module has all its calls, and they all use it.

use liftlab_ir::{CallSiteData, Editor, Flags, Global, GlobalKind, Inst, Module, Op};

use crate::exports::is_address_taken;

/// A function's calls, if it is such a function and has the one that `globalopt` gives it.
pub(super) fn calls_made_fast(module: &Module, function: Global) -> Option<Vec<Inst>> {
    let convention = module.function(function).convention?;
    if module.text(convention) != "fastcc"
        || !module.global(function).linkage.is_local()
        || is_address_taken(module, function)
    {
        return None;
    }
    // `musttail` asks for the same convention in the caller and the callee.
    let is_must_tail = |inst| module.flags(inst).contains(Flags::MUSTTAIL);
    if module.body(function).any(is_must_tail) {
        return None;
    }
    let mut calls = Vec::new();
    for inst in module.functions().flat_map(|caller| module.body(caller)) {
        let Some(call) = module.as_call(inst).filter(|call| call.function() == Some(function)) else { continue };
        if call.site.convention != Some(convention) || is_must_tail(inst) {
            return None;
        }
        calls.push(inst);
    }
    Some(calls)
}

/// Gives a function and its calls the convention of C.
pub(super) fn make_plain(edit: &mut Editor, function: Global, calls: &[Inst]) {
    edit.update_global(function, |data| {
        if let GlobalKind::Function(header) = &mut data.kind {
            header.convention = None;
        }
    });
    for &inst in calls {
        let Some(call) = edit.as_call(inst) else { continue };
        let plain = CallSiteData { convention: None, ..call.site.clone() };
        let site = edit.make_call_site(plain);
        match edit.op(inst) {
            Op::Call(_) => edit.set_op(inst, Op::Call(site)),
            Op::Invoke(_) => edit.set_op(inst, Op::Invoke(site)),
            _ => edit.set_op(inst, Op::CallBr(site)),
        }
    }
}
