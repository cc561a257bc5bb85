//! Promises of how a function behaves, which it keeps if each of its instructions does.
//!
//! A call keeps what its callee promises, or else is undefined already. For a promise that something never happens, that
//! may be the function itself: the innermost call to break it would have to do so by another instruction. That it ends, or
//! is not entered twice, cannot be argued so.

use liftlab_ir::{Call, DomTree, Flags, Inst, ModRef, Module, Op, OrderedSet, Set};

use crate::FunctionInModule;
use crate::symbolic::is_plain_transfer;

/// False for any promise that is not named here.
pub(crate) fn keeps(subject: FunctionInModule, promise: &str) -> bool {
    let FunctionInModule { module, function } = subject;
    let mut calls = module.body(function).filter_map(|inst| module.as_call(inst));
    let mut insts = module.body(function);
    match promise {
        "nounwind" => {
            calls.all(|call| call.has_attribute("nounwind")) && insts.all(|inst| !passes_exception_on(module, inst))
        }
        "nofree" => {
            let only_reads = |call: &Call| !call.memory_effects().overall().contains(ModRef::WRITE);
            calls.all(|call| call.has_attribute("nofree") || (only_reads(&call) && call.site.bundles.is_empty()))
                && insts.all(|inst| is_ordinary(module, inst))
        }
        "nosync" => {
            calls.all(|call| call.has_attribute("nosync") || is_plain_transfer(module, &call))
                && insts.all(|inst| is_ordinary(module, inst))
        }
        "nocallback" => calls.all(|call| call.has_attribute("nocallback")),
        "norecurse" => {
            // `nocallback` says nothing of a function of this module.
            let is_outside = |call: &Call| call.function().is_some_and(|callee| !module.has_body(callee));
            !may_be_entered_again(subject, &|call| is_outside(call) && call.has_attribute("nocallback"))
        }
        "willreturn" | "mustprogress" => {
            latches(subject) == 0
                && calls.all(|call| call.has_attribute("willreturn"))
                && insts.all(|inst| is_ordinary(module, inst))
                && !may_be_entered_again(subject, &|call| call.function().is_some())
        }
        "speculatable" => insts.all(|inst| module.op(inst) == Op::Ret || module.is_speculatable(inst)),
        _ => false,
    }
}

fn passes_exception_on(module: &Module, inst: Inst) -> bool {
    let op = module.op(inst);
    op == Op::Resume || (op.is_pad() && op != Op::LandingPad)
}

/// Neither volatile nor atomic.
fn is_ordinary(module: &Module, inst: Inst) -> bool {
    match module.as_call(inst) {
        Some(call) => !is_transfer(&call) || is_plain_transfer(module, &call),
        None => module.memory_access(inst) != ModRef::all() && !module.flags(inst).contains(Flags::VOLATILE),
    }
}

fn is_transfer(call: &Call) -> bool {
    ["memcpy", "memmove", "memset"].iter().any(|name| call.is_intrinsic(name))
}

/// Whether a chain of calls may lead back to the function. `ends_there` judges a call whose body is not known.
fn may_be_entered_again(
    FunctionInModule { module, function }: FunctionInModule,
    ends_there: &dyn Fn(&Call) -> bool,
) -> bool {
    let mut reached = OrderedSet::from_iter([function]);
    let mut next = 0;
    while let Some(&caller) = reached.get_index(next) {
        next += 1;
        for call in module.body(caller).filter_map(|inst| module.as_call(inst)) {
            match call.function() {
                Some(callee) if callee == function => return true,
                Some(callee) if module.has_body(callee) && !module.global(callee).linkage.is_interposable() => {
                    reached.insert(callee);
                }
                _ if ends_there(&call) => {}
                _ => return true,
            }
        }
    }
    false
}

/// How many blocks go back to an earlier one: about as many as there are loops, and none if there is no cycle.
pub(crate) fn latches(FunctionInModule { module, function }: FunctionInModule) -> usize {
    let mut passed = Set::default();
    let mut count = 0;
    for &block in DomTree::new(module, function).reverse_postorder() {
        passed.insert(block);
        count += usize::from(module.successors(block).any(|next| passed.contains(&next)));
    }
    count
}
