//! The queues between stages, and the two functions that use them, all as IR.
//!
//! `@liftlab.queues` is an array of rings of 64-bit words. Every batch leaves them empty, so all loops share them.

use liftlab_ir::{
    Align, BinaryOp, Builder, CastOp, Editor, Global, GlobalData, Inst, Linkage, Module, Position, Type, TypeData,
    Value,
};

use crate::Refusal;
use crate::rewrite::add_support_function;

/// The trips that a stage makes in one turn, and so the words that a queue holds. A power of two.
pub(super) const BATCH: i64 = 16;
const MOST_BITS: u64 = 1024;
const NAMES: [&str; 3] = ["liftlab.queues", "liftlab.produce", "liftlab.consume"];
/// The fields of a queue.
const PRODUCED: i64 = 0;
const CONSUMED: i64 = 1;
const WORDS: i64 = 2;

/// Whether values of a type can be turned into words and back.
pub(super) fn can_travel(module: &Module, ty: Type) -> bool {
    let (types, scalar) = (&module.types, module.types.scalar(ty));
    let is_plain = ty == Type::PTR || types.is_int(scalar) || types.is_float(scalar);
    is_plain && !types.is_scalable(ty) && types.bit_size(ty).is_some_and(|bits| bits <= MOST_BITS)
}

pub(super) struct Queues {
    storage: Global,
    produce: Global,
    consume: Global,
    used: u64,
}

impl Queues {
    pub fn can_add(module: &Module) -> Result<(), Refusal> {
        let found = NAMES.map(|name| module.find_global(name));
        let is_ours = match found {
            [Some(storage), Some(produce), Some(consume)] => {
                let takes = |function, params: &[Type]| {
                    module.types.signature(module.global(function).ty).is_some_and(|signature| signature.1 == params)
                };
                module.global(storage).initializer().is_some()
                    && takes(produce, &[Type::I64, Type::I32])
                    && takes(consume, &[Type::I32])
            }
            _ => found == [None; 3],
        };
        is_ours
            .then_some(())
            .ok_or_else(|| Refusal::new(format!("the module has its own use for one of `@{}`", NAMES.join("`, `@"))))
    }

    pub fn new(edit: &mut Editor) -> Queues {
        if let [Some(storage), Some(produce), Some(consume)] = NAMES.map(|name| edit.find_global(name)) {
            return Queues { storage, produce, consume, used: 0 };
        }
        let data = storage_for(edit, 1);
        let storage = edit.add_global(NAMES[0], data);
        let produce =
            define(edit, NAMES[1], Type::VOID, &[(Type::I64, "value"), (Type::I32, "queue")], |build, args| {
                let slot = next_slot(build, storage, args[1], PRODUCED);
                build.store(args[0], slot, word_align());
                None
            });
        let consume = define(edit, NAMES[2], Type::I64, &[(Type::I32, "queue")], |build, args| {
            let slot = next_slot(build, storage, args[0], CONSUMED);
            Some(build.named("value").load(Type::I64, slot, word_align()))
        });
        Queues { storage, produce, consume, used: 0 }
    }

    /// Sends a value from one place to another, where it is returned. Each 64 bits of it get a queue.
    pub fn send(&mut self, edit: &mut Editor, inst: Inst, from: Position, to: Position) -> Value {
        let (ty, sent, received) =
            (edit.type_of(inst), edit.derived_name(inst, "sent"), edit.derived_name(inst, "received"));
        let bits = edit.types.bit_size(ty).expect("the value can travel");
        let (whole, pieces) = (edit.int_type(bits as u32), bits.div_ceil(64));
        let queues: Vec<Value> =
            (self.used..self.used + pieces).map(|queue| edit.int(Type::I32, queue as i64)).collect();
        self.used += pieces;
        let (there, back) =
            if ty == Type::PTR { (CastOp::PtrToInt, CastOp::IntToPtr) } else { (CastOp::BitCast, CastOp::BitCast) };

        let mut build = edit.at(from);
        let frozen = build.derived_from(inst).named(sent).freeze(inst.into());
        let number = if ty == whole { frozen } else { build.cast(there, frozen, whole) };
        for (&queue, shift) in queues.iter().zip((0..).step_by(64)) {
            let rest = if shift == 0 { number } else { build.binary_with(BinaryOp::LShr, number, shift) };
            let word = build.resize(rest, Type::I64, false);
            build.call(self.produce, &[word, queue]);
        }

        build.move_to(to);
        let mut number = None;
        for (&queue, shift) in queues.iter().zip((0..).step_by(64)) {
            let word = build.call(self.consume, &[queue]);
            let piece = build.resize(word.into(), whole, false);
            number = Some(number.map_or(piece, |low| {
                let high = build.binary_with(BinaryOp::Shl, piece, shift);
                build.or(low, high)
            }));
        }
        let number = number.expect("a value has bits");
        let value = if ty == whole { number } else { build.cast(back, number, ty) };
        edit.set_name(value, &received);
        value
    }

    /// Makes room for the queues that were used.
    pub fn finish(self, edit: &mut Editor) {
        if edit.types.member_count(edit.global(self.storage).ty).is_none_or(|count| count < self.used) {
            let data = storage_for(edit, self.used);
            edit.update_global(self.storage, |old| *old = data);
        }
    }
}

fn word_align() -> Align {
    Align::new(8).expect("8 is a power of two")
}

fn queue_type(edit: &mut Editor) -> Type {
    let words = edit.make_type(TypeData::Array { element: Type::I64, length: BATCH as u64 });
    edit.make_type(TypeData::Struct { fields: [Type::I64, Type::I64, words].into(), packed: false })
}

fn storage_for(edit: &mut Editor, length: u64) -> GlobalData {
    let element = queue_type(edit);
    let ty = edit.make_type(TypeData::Array { element, length });
    let data = GlobalData::variable(ty, Some(edit.zero(ty)), false);
    GlobalData { linkage: Linkage::Internal, align: Some(word_align()), ..data }
}

fn define(
    edit: &mut Editor,
    name: &str,
    result: Type,
    params: &[(Type, &str)],
    body: impl FnOnce(&mut Builder, &[Value]) -> Option<Value>,
) -> Global {
    let (types, names): (Vec<Type>, Vec<&str>) = params.iter().copied().unzip();
    let signature = edit.function_type(result, &types);
    let function = add_support_function(edit, name, signature, &names);
    let (entry, args) =
        (edit.add_block(function, None, "entry"), Vec::from_iter(edit.args(function).iter().map(|&arg| arg.into())));
    let mut build = edit.at_end(entry);
    let value = body(&mut build, &args);
    build.ret(value);
    function
}

/// Counts one more word in a field of a queue, and returns the address of that word.
fn next_slot(build: &mut Builder, storage: Global, queue: Value, field: i64) -> Value {
    let (ty, [field, words]) = (queue_type(build.edit), [field, WORDS].map(|index| build.edit.int(Type::I32, index)));
    let counter = build.named("counter").gep(ty, storage.into(), &[queue, field]);
    let count = build.named("count").load(Type::I64, counter, word_align());
    let next = build.named("next").binary_with(BinaryOp::Add, count, 1);
    build.store(next, counter, word_align());
    let index = build.named("index").binary_with(BinaryOp::And, count, BATCH - 1);
    build.named("slot").gep(ty, storage.into(), &[queue, words, index])
}
