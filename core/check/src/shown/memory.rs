//! Which memory a function's text may read and write.

use liftlab_ir::{
    Arg, AttributeValue, Call, CastOp, ConstData, GlobalKind, Inst, MemoryEffects, ModRef, Module, Op, OrderedSet, Use,
    Value,
};

use super::captures;
use crate::FunctionInModule;
use crate::symbolic::promise::initialized_ranges;
use crate::symbolic::{is_plain_transfer, is_repeatable};

/// Whether it does no more than the text inside `memory(…)` allows.
pub(crate) fn keeps_to(FunctionInModule { module, function }: FunctionInModule, text: &str) -> bool {
    if MemoryEffects::parse(text).is_none() {
        return false;
    }
    // Any pointer may be to `errno`.
    let allowed = MemoryEffects {
        arguments: access_to(text, "argmem"),
        inaccessible: access_to(text, "inaccessiblemem"),
        other: access_to(text, "") & access_to(text, "errnomem"),
    };
    module.body(function).all(|inst| {
        let access = module.memory_access(inst);
        match (module.as_call(inst), module.accessed_pointer(inst)) {
            _ if access.is_empty() => true,
            (Some(call), _) if is_marker(&call) => true,
            (Some(call), _) if call.site.bundles.is_empty() => call_keeps_to(module, &call, text, allowed),
            (None, Some(pointer)) if module.is_simple_access(inst) => {
                allowed_at(module, pointer, allowed).contains(access)
            }
            _ => allowed == MemoryEffects::ANY && !text.contains("target_mem"),
        }
    })
}

/// These are said to write memory only so that they stay in their places.
fn is_marker(call: &Call) -> bool {
    call.is_intrinsic("assume") || call.is_intrinsic("experimental.noalias.scope.decl")
}

/// What the text inside `memory(…)` says of one place. `MemoryEffects` counts `errno` and the state of the target machine
/// to their neighbours, and would so read a promise that tells them apart as a weaker one.
fn access_to(text: &str, place: &str) -> ModRef {
    let mut access = ModRef::empty();
    for entry in text.split(',') {
        let (named, word) = entry.split_once(':').unwrap_or((place, entry));
        if named.trim() == place {
            access = MemoryEffects::parse(word).map_or(ModRef::all(), MemoryEffects::overall);
        }
    }
    access
}

fn call_keeps_to(module: &Module, call: &Call, text: &str, allowed: MemoryEffects) -> bool {
    let declared = call.function().map(|callee| module.function(callee).attributes.function);
    let by_call = |place: &str| {
        let mut access = ModRef::all();
        for set in declared.into_iter().chain([call.site.attributes.function]) {
            if let Some(AttributeValue::Text(own)) = module.attribute(set, "memory") {
                access &= access_to(own, place);
            }
        }
        access
    };
    let hidden = ["inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
    // What the callee takes for other memory may be an argument's here.
    if !(allowed.other & allowed.arguments).contains(by_call(""))
        || hidden.iter().any(|place| !access_to(text, place).contains(by_call(place)))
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
            Value::Inst(inst) if is_fresh(module, inst) => allowed.other,
            Value::Global(global) => match module.global(global).kind {
                GlobalKind::Variable { constant: true, .. } => allowed.other | ModRef::READ,
                _ => allowed.other,
            },
            _ => allowed.arguments & allowed.other,
        };
    }
    access
}

/// Whether a call gives memory that no other pointer reaches.
fn is_fresh(module: &Module, inst: Inst) -> bool {
    module.as_call(inst).is_some_and(|call| call.result_attribute("noalias").is_some())
}

/// Whether all that it returns is `null`, or fresh memory to which it keeps no other pointer.
pub(super) fn returns_fresh(FunctionInModule { module, function }: FunctionInModule) -> bool {
    let is_unshared = |start: Value| {
        let is_kept = |at: Use| module.op(at.user) != Op::Ret && captures::lets_provenance_out(module, at);
        start.as_inst().is_some_and(|inst| is_fresh(module, inst))
            && !captures::uses_of_copies(module, &[start]).into_iter().any(is_kept)
    };
    let returns = module.body(function).filter(|&inst| module.op(inst) == Op::Ret);
    let mut all = returns.flat_map(|inst| module.operands(inst)).flat_map(|&result| starts(module, result));
    all.all(|start| module.as_constant(start) == Some(&ConstData::Zero) || is_unshared(start))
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

/// Whether every way from the entry writes all that an argument `initializes`, before it can read any of that or stop.
pub(super) fn initializes_first(FunctionInModule { module, function }: FunctionInModule, arg: Arg) -> bool {
    /// The ways are followed one by one, and a loop has no end of them.
    const BLOCKS: usize = 64;
    let mut promised = initialized_ranges(module, function);
    promised.retain(|range| range.0 == module.arg_index(arg));
    let mut pending = vec![(module.entry(function), Vec::new())];
    for _ in 0..BLOCKS {
        let Some((block, mut written)) = pending.pop() else { return true };
        let mut last = module.terminator(block);
        for inst in module.insts(block) {
            if !goes_on_unread(module, inst, arg) {
                last = inst;
                break;
            }
            written.extend(written_range(module, inst, arg));
        }
        written.sort_unstable();
        if promised.iter().all(|&(_, start, end)| covers(&written, start, end)) {
            continue;
        }
        if !matches!(module.op(last), Op::Br | Op::CondBr | Op::Switch | Op::Unreachable) {
            return false;
        }
        pending.extend(module.successors(block).map(|next| (next, written.clone())));
    }
    false
}

/// Whether an instruction is sure to be followed by the next, and reads nothing through an argument.
fn goes_on_unread(module: &Module, inst: Inst, arg: Arg) -> bool {
    let is_elsewhere = |start: &Value| match *start {
        Value::Inst(inst) => matches!(module.op(inst), Op::Alloca { .. }),
        start => matches!(start, Value::Arg(_) | Value::Global(_)) && start != arg.into(),
    };
    let reads_elsewhere = |pointer: Value| starts(module, pointer).iter().all(is_elsewhere);
    match (module.op(inst), module.as_call(inst)) {
        (Op::Call(_), Some(call)) if is_plain_transfer(module, &call) => {
            call.is_intrinsic("memset") || reads_elsewhere(call.arguments[1])
        }
        (Op::Call(_), Some(call)) => is_marker(&call) || call.is_intrinsic("lifetime") || is_repeatable(module, inst),
        (Op::Load(_), _) => module.is_simple_access(inst) && reads_elsewhere(module.operands(inst)[0]),
        (op, _) => module.is_simple_access(inst) || op == Op::Phi || is_repeatable(module, inst),
    }
}

/// The ranges are in the order of their starts.
fn covers(ranges: &[(i64, i64)], start: i64, end: i64) -> bool {
    let mut covered = start;
    for &(first, past) in ranges {
        if first <= covered {
            covered = covered.max(past);
        }
    }
    covered >= end
}

/// The offsets from an argument at which a store, a `memset` or a copy starts and ends.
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
        (_, Some(call)) if is_plain_transfer(module, &call) => {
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
