//! Which memory a function's text may read and write.

use liftlab_ir::{Arg, Call, CastOp, GlobalKind, Inst, MemoryEffects, ModRef, Module, Op, OrderedSet, Use, Value};

use super::captures;
use crate::FunctionInModule;
use crate::symbolic::is_plain_transfer;
use crate::symbolic::promise::initialized_ranges;

/// Whether it does no more than the text inside `memory(…)` allows.
pub(crate) fn keeps_to(FunctionInModule { module, function }: FunctionInModule, text: &str) -> bool {
    // `MemoryEffects` has no places for `errno` and for the state of the target machine, and counts them to their
    // neighbours. A promise that tells them apart would so be read as a weaker one.
    let Some(mut allowed) = MemoryEffects::parse(text) else { return false };
    if text.contains("errnomem") {
        allowed.other = ModRef::empty();
    }
    if text.contains("target_mem") {
        allowed.inaccessible = ModRef::empty();
    }
    module.body(function).all(|inst| {
        let access = module.memory_access(inst);
        match (module.as_call(inst), module.accessed_pointer(inst)) {
            _ if access.is_empty() => true,
            (Some(call), _) if is_marker(&call) => true,
            (Some(call), _) if call.site.bundles.is_empty() => call_keeps_to(module, &call, allowed),
            (None, Some(pointer)) if module.is_simple_access(inst) => {
                allowed_at(module, pointer, allowed).contains(access)
            }
            _ => allowed == MemoryEffects::ANY,
        }
    })
}

/// These are said to write memory only so that they stay in their places.
fn is_marker(call: &Call) -> bool {
    call.is_intrinsic("assume") || call.is_intrinsic("experimental.noalias.scope.decl")
}

fn call_keeps_to(module: &Module, call: &Call, allowed: MemoryEffects) -> bool {
    let effects = call.memory_effects();
    // What the callee takes for other memory may be an argument's here.
    if !(allowed.other & allowed.arguments).contains(effects.other)
        || !allowed.inaccessible.contains(effects.inaccessible)
    {
        return false;
    }
    let is_pointer = |value: Value| module.types.is_ptr(module.types.scalar(module.type_of(value)));
    let mut pointers = call.arguments.iter().enumerate().filter(|(_, argument)| is_pointer(**argument));
    pointers.all(|(index, &pointer)| allowed_at(module, pointer, allowed).contains(access_by_call(call, index)))
}

/// What a call may do through one of its arguments.
fn access_by_call(call: &Call, index: usize) -> ModRef {
    let has = |name| call.argument_attribute(index, name).is_some();
    if has("byval") {
        return ModRef::READ;
    }
    let mut access = call.memory_effects().arguments;
    if has("readonly") || has("readnone") {
        access.remove(ModRef::WRITE);
    }
    if has("writeonly") || has("readnone") {
        access.remove(ModRef::READ);
    }
    access
}

/// What may be done at a pointer, wherever it comes from.
fn allowed_at(module: &Module, pointer: Value, allowed: MemoryEffects) -> ModRef {
    let mut access = ModRef::all();
    for start in starts(module, pointer) {
        access &= match start {
            Value::Arg(_) => allowed.arguments,
            Value::Inst(inst) if matches!(module.op(inst), Op::Alloca { .. }) => ModRef::all(),
            Value::Global(global) => match module.global(global).kind {
                GlobalKind::Variable { constant: true, .. } => allowed.other | ModRef::READ,
                _ => allowed.other,
            },
            _ => allowed.arguments & allowed.other,
        };
    }
    access
}

/// The values that a pointer is made from by `getelementptr`, `phi` and `select`.
fn starts(module: &Module, pointer: Value) -> Vec<Value> {
    let mut seen = OrderedSet::from_iter([pointer]);
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(&value) = seen.get_index(next) {
        next += 1;
        match module.as_operation(value) {
            Some((Op::Gep(_) | Op::Cast(CastOp::BitCast), _, operands)) => seen.extend(&operands[..1]),
            Some((Op::Select, _, operands)) => seen.extend(&operands[1..]),
            Some((Op::Phi, _, operands)) => seen.extend(operands.iter().step_by(2)),
            _ => found.push(value),
        }
    }
    found
}

/// What may be done through an argument and its copies. Once a copy is out of sight, that is anything.
pub(super) fn access_through(module: &Module, arg: Arg) -> ModRef {
    let mut access = ModRef::empty();
    for at in captures::uses_of_copies(module, &[arg.into()]) {
        access |= access_by_use(module, at);
    }
    access
}

fn access_by_use(module: &Module, at: Use) -> ModRef {
    if module.op(at.user) == Op::Ret {
        return ModRef::empty();
    }
    match module.as_call(at.user) {
        _ if captures::lets_provenance_out(module, at) => ModRef::all(),
        Some(call) if is_marker(&call) => ModRef::empty(),
        Some(call) if at.index > 0 && call.site.bundles.is_empty() => access_by_call(&call, at.index as usize - 1),
        Some(_) => ModRef::all(),
        None => module.memory_access(at.user),
    }
}

/// Whether the first block writes all that an argument `initializes`, before it can read any of that or stop.
pub(super) fn initializes_first(FunctionInModule { module, function }: FunctionInModule, arg: Arg) -> bool {
    let is_elsewhere = |start: &Value| matches!(start, Value::Arg(_) | Value::Global(_)) && *start != arg.into();
    let mut written = Vec::new();
    for inst in module.insts(module.entry(function)) {
        if let Some(range) = written_range(module, inst, arg) {
            written.push(range);
        } else if module.is_simple_access(inst) {
            let is_load = matches!(module.op(inst), Op::Load(_));
            if is_load && !starts(module, module.operands(inst)[0]).iter().all(is_elsewhere) {
                break;
            }
        } else if !module.op(inst).is_pure() {
            break;
        }
    }
    written.sort_unstable();

    let mut promised =
        initialized_ranges(module, function).into_iter().filter(|range| range.0 == module.arg_index(arg));
    promised.all(|(_, start, end)| {
        let mut covered = start;
        for &(first, past) in &written {
            if first <= covered {
                covered = covered.max(past);
            }
        }
        covered >= end
    })
}

/// The offsets from an argument at which a store or a `memset` starts and ends.
fn written_range(module: &Module, inst: Inst, arg: Arg) -> Option<(i64, i64)> {
    let operands = module.operands(inst);
    let (mut pointer, size) = match (module.op(inst), module.as_call(inst)) {
        (Op::Store(_), _) if module.is_simple_access(inst) => {
            let ty = module.type_of(operands[0]);
            // An aggregate may have padding, and a scalable vector has no size.
            if module.types.bit_size(ty).is_none() || module.types.is_scalable(ty) {
                return None;
            }
            (operands[1], i64::try_from(module.types.store_size(ty)).ok()?)
        }
        (_, Some(call)) if call.is_intrinsic("memset") && is_plain_transfer(module, &call) => {
            (call.arguments[0], module.as_int(call.arguments[2])?.to_i64()?)
        }
        _ => return None,
    };
    let mut start = 0i64;
    while let Some((Op::Gep(ty), _, operands)) = module.as_operation(pointer) {
        let (offset, indices) = module.gep_offset(ty, &operands[1..])?;
        if !indices.is_empty() {
            return None;
        }
        start = start.checked_add(offset)?;
        pointer = operands[0];
    }
    if pointer == arg.into() { Some((start, start.checked_add(size)?)) } else { None }
}
