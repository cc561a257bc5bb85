//! Which values may come from bytes of an alloca that nothing has written.
//!
//! As in a simulation, bytes that a callee or an earlier trip may have written are taken to read as one value.

use liftlab_ir::{Inst, Map, ModRef, Op, OrderedSet, Set, Value};

use crate::symbolic::{FunctionInModule, Openness, Program, base, escapes, is_plain_transfer};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Storage {
    Private(Inst),
    /// All the allocas that escape.
    Shared,
}

pub(super) fn values(program: &Program) -> OrderedSet<Value> {
    let Program { module, function, ref flow, .. } = *program;
    let allocas = module.body(function).filter(|&inst| matches!(module.op(inst), Op::Alloca { .. }));
    let (shared, private): (Set<Inst>, Set<Inst>) = allocas.partition(|&alloca| escapes(module, alloca));
    let storage = |pointer: Value| match base(module, pointer)? {
        alloca if private.contains(&alloca) => Some(Storage::Private(alloca)),
        _ => (!shared.is_empty()).then_some(Storage::Shared),
    };

    // Where each is first written so. A write in a loop may come before all of that loop.
    let mut first_writes: Map<Storage, _> = Map::default();
    let place = |inst: Inst| (flow.position(module.block_of(inst)), program.slot(inst));
    let insts = || flow.order.iter().flat_map(|&block| module.insts(block));
    for inst in insts().filter(|&inst| module.memory_access(inst).contains(ModRef::WRITE)) {
        let outermost = flow.headers_around(module.block_of(inst)).next();
        let written = match module.as_call(inst) {
            Some(call) if is_plain_transfer(module, &call) => storage(call.arguments[0]),
            Some(call) => call.intrinsic().is_none().then_some(Storage::Shared),
            None => outermost.and(module.accessed_pointer(inst)).and_then(storage),
        };
        if let Some(written) = written {
            first_writes
                .entry(written)
                .or_insert(outermost.map_or(place(inst), |header| (flow.position(header), None)));
        }
    }
    let comes_first = |&inst: &Inst| {
        let read = module.accessed_pointer(inst).filter(|_| matches!(module.op(inst), Op::Load(_))).and_then(storage);
        read.is_some_and(|read| first_writes.get(&read).is_none_or(|&write| place(inst) < write))
    };
    Openness::of(FunctionInModule { module, function }, insts().filter(comes_first).map(Value::Inst)).values
}
