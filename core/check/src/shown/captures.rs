//! A target keeps its `captures` promises if its text shows so.
//!
//! That the source makes the same promise is not enough: where that stores poison, the target might store the pointer.

use liftlab_ir::{
    Arg, AttributeValue, CastOp, ConstData, Flags, Global, Inst, IntPredicate, ModRef, Module, Op, OrderedSet, Use,
    Value,
};

use crate::context::refers_to;
use crate::symbolic::{FunctionInModule, Result, Unmodelled, is_plain_transfer};

bitflags::bitflags! {
    /// What others can learn of a pointer, or do with it.
    #[derive(Clone, Copy, PartialEq)]
    struct Capture: u8 {
        const IS_NULL = 1;
        const ADDRESS = 2 | Self::IS_NULL.bits();
        const READING = 4;
        const PROVENANCE = 8 | Self::READING.bits();
    }
}

/// What `captures(…)` allows: in any way, and through the result.
fn allowed(attribute: Option<&AttributeValue>) -> (Capture, Capture) {
    let Some(AttributeValue::Text(text)) = attribute else { return (Capture::all(), Capture::all()) };
    let parts = |list: &str| -> Capture {
        let part = |word| match word {
            "address_is_null" => Capture::IS_NULL,
            "address" => Capture::ADDRESS,
            "read_provenance" => Capture::READING,
            "provenance" => Capture::PROVENANCE,
            _ => Capture::empty(),
        };
        list.split([' ', ',']).map(part).collect()
    };
    match text.split_once("ret:") {
        Some((anyhow, by_result)) => (parts(anyhow), parts(by_result)),
        None => (parts(text), parts(text)),
    }
}

/// How the target keeps its promises.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeping {
    Plainly,
    /// It branches on an address, as a vector loop does to choose between its versions. That gives nothing away if each
    /// version does *exactly* what the source does, which makes the same promise. Where the source has poison or a choice,
    /// the versions could differ, so a proof must then make no use of either.
    IfExact,
}

/// For each argument of the target.
pub(crate) fn are_kept([source, target]: [FunctionInModule; 2]) -> Result<Keeping> {
    let module = target.module;
    let mut keeping = Keeping::Plainly;
    for (&old, &new) in source.module.args(source.function).iter().zip(module.args(target.function)) {
        let is_the_sources = promise_of(source.module, old) == promise_of(module, new);
        for (at, excess) in breaches(module, new) {
            // Whether a copy is written through is up to its user, for whom the source's poison would be no better.
            if is_the_sources && excess == Capture::PROVENANCE - Capture::READING {
                continue;
            }
            if !is_the_sources || !only_steers(module, at.user) {
                let culprit = module.show_inst(at.user);
                return Err(Unmodelled(format!("`{culprit}` may keep `{}`, against its `captures`", module.show(new))));
            }
            keeping = Keeping::IfExact;
        }
    }
    Ok(keeping)
}

pub(super) fn is_plainly_kept(module: &Module, arg: Arg) -> bool {
    breaches(module, arg).is_empty()
}

fn promise_of(module: &Module, arg: Arg) -> Option<&AttributeValue> {
    module.attribute(module.arg_attributes(arg), "captures")
}

/// The uses that capture more of an argument than it allows, with what that is.
fn breaches(module: &Module, arg: Arg) -> Vec<(Use, Capture)> {
    let Some(promise) = promise_of(module, arg) else { return Vec::new() };
    let (anyhow, by_result) = allowed(Some(promise));
    let mut found = Vec::new();
    for at in uses_of_copies(module, &[arg.into()]) {
        let limit = if module.op(at.user) == Op::Ret { by_result } else { anyhow };
        let mut captured = effect(module, at).0;
        // Which offset makes a pointer null tells all of its address.
        if captured.contains(Capture::IS_NULL) && module.operands(at.user)[at.index as usize] != arg.into() {
            captured |= Capture::ADDRESS;
        }
        if !limit.contains(captured) {
            found.push((at, captured - limit));
        }
    }
    found
}

/// Whether an instruction and all that is computed from it are numbers and comparisons, which end in branches.
fn only_steers(module: &Module, first: Inst) -> bool {
    let mut insts = OrderedSet::from_iter([first]);
    let mut next = 0;
    while let Some(&inst) = insts.get_index(next) {
        next += 1;
        match module.op(inst) {
            Op::CondBr => {}
            Op::Call(_) if module.as_call(inst).is_some_and(|call| call.is_intrinsic("assume")) => {}
            Op::ICmp(_) | Op::Binary(_) | Op::Select | Op::Freeze | Op::Cast(_) if module.width_of(inst).is_some() => {
                insts.extend(module.users(inst));
            }
            _ => return false,
        }
    }
    true
}

/// Each use of some pointers, and of whatever may be one of them again.
pub(super) fn uses_of_copies(module: &Module, pointers: &[Value]) -> Vec<Use> {
    let mut copies: OrderedSet<Value> = pointers.iter().copied().collect();
    let mut uses = Vec::new();
    let mut next = 0;
    while let Some(&pointer) = copies.get_index(next) {
        next += 1;
        for at in module.uses(pointer) {
            uses.push(at);
            if effect(module, at).1 {
                copies.insert(at.user.into());
            }
        }
    }
    uses
}

pub(super) fn lets_provenance_out(module: &Module, at: Use) -> bool {
    effect(module, at).0.intersects(Capture::PROVENANCE)
}

/// Whether nothing in the module learns where a global is.
pub(crate) fn is_only_accessed(module: &Module, global: Global) -> bool {
    let mentions = |value: Value| value.is_constant() && refers_to(module, value, global);
    if module.globals().iter().any(|&other| module.global(other).constants().any(mentions)) {
        return false;
    }
    let mut copies = Vec::new();
    for user in module.functions().flat_map(|function| module.body(function)) {
        for (index, &operand) in module.operands(user).iter().enumerate().filter(|(_, operand)| mentions(**operand)) {
            let is_within = match module.as_operation(operand) {
                Some((Op::Gep(_), _, [base, indices @ ..])) => {
                    *base == global.into() && !indices.iter().copied().any(mentions)
                }
                _ => operand == global.into(),
            };
            let (captured, is_copied) = effect(module, Use { user, index: index as u32 });
            if !is_within || !captured.is_empty() {
                return false;
            }
            if is_copied {
                copies.push(user.into());
            }
        }
    }
    uses_of_copies(module, &copies).into_iter().all(|at| effect(module, at).0.is_empty())
}

/// What a use of a pointer captures, and whether its result may be the pointer again.
fn effect(module: &Module, at: Use) -> (Capture, bool) {
    let index = at.index as usize;
    let operands = module.operands(at.user);
    let is_address = match module.op(at.user) {
        Op::Store(_) => index == 1,
        Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => index == 0,
        _ => false,
    };
    if is_address {
        let is_volatile = module.flags(at.user).contains(Flags::VOLATILE);
        return (if is_volatile { Capture::ADDRESS } else { Capture::empty() }, false);
    }
    match (module.op(at.user), module.as_call(at.user)) {
        (Op::Gep(_) | Op::Phi | Op::Select | Op::Freeze | Op::Cast(CastOp::BitCast), _) => (Capture::empty(), true),
        (Op::ICmp(IntPredicate::Eq | IntPredicate::Ne), _)
            if module.as_constant(operands[1 - index]) == Some(&ConstData::Zero) =>
        {
            (Capture::IS_NULL, false)
        }
        (Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr), _) => (Capture::ADDRESS, false),
        (_, Some(call)) if call.is_intrinsic("ssa.copy") => (Capture::empty(), true),
        (_, Some(call)) if index == 0 || call.is_intrinsic("assume") || is_plain_transfer(module, &call) => {
            (Capture::empty(), false)
        }
        (_, Some(call)) if index <= call.arguments.len() => {
            if call.argument_attribute(index - 1, "byval").is_some() {
                return (Capture::empty(), false);
            }
            let (mut anyhow, by_result) = allowed(call.argument_attribute(index - 1, "captures"));
            // A callee that neither writes nor throws can hand a pointer on only in its result.
            let only_reads = !call.memory_effects().overall().contains(ModRef::WRITE) && call.site.bundles.is_empty();
            if only_reads && call.has_attribute("nounwind") {
                anyhow.remove(Capture::PROVENANCE);
            }
            if module.types.is_ptr(module.type_of(at.user)) {
                (anyhow, !by_result.is_empty())
            } else {
                (anyhow | by_result, false)
            }
        }
        _ => (Capture::all(), false),
    }
}
