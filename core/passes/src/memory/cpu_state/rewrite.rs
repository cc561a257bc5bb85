//! Replacing each access of the struct with accesses of variables.

use liftlab_analysis::is_never_poison;
use liftlab_cpu_state::StateMap;
use liftlab_ir::{Align, Builder, CastOp, Editor, Global, Inst, Map, Op, Position, Type, Value};

use super::layout::InMemory;
use super::pointers::{Access, Offsets};
use crate::rewrite::add_support_function;

const SETTLED: &str = "only what can be mapped is left to map";

pub(super) struct Rewriter<'a> {
    pub map: StateMap,
    state: Global,
    in_memory: &'a InMemory,
    /// The functions that load or store a type at one of several offsets.
    dispatchers: Map<(Offsets, Type, bool), Global>,
}

impl<'a> Rewriter<'a> {
    pub fn new(map: StateMap, state: Global, in_memory: &'a InMemory) -> Self {
        Rewriter { map, state, in_memory, dispatchers: Map::default() }
    }

    pub fn rewrite(&mut self, edit: &mut Editor, access: &Access) {
        let (Some(size), inst) = (access.size, access.inst) else { return };
        let sides = || [access.written, access.read].into_iter().flatten();
        let has_variables = |offsets: Offsets| {
            offsets
                .first_and_last(size, self.in_memory.size)
                .is_some_and(|(first, last)| !self.in_memory.variable_parts(&(first..last + size)).is_empty())
        };
        if !sides().all(has_variables) {
            return;
        }
        if matches!(edit.op(inst), Op::Call(_)) {
            return self.block(edit, access, size);
        }
        let (offsets, ty) = (sides().next().expect("an access has a side"), super::accessed_type(edit, inst));
        let pointer = edit.accessed_pointer(inst).expect("it is a load or a store");
        let mut build = edit.before(inst);
        build.derived_from(inst);
        // Poison in a part of a field would spread to all of it.
        let stored = access.written.map(|_| build.edit.operands(inst)[0]);
        let stored = stored.map(|value| if is_never_poison(build.edit, value) { value } else { build.freeze(value) });
        let loaded = match offsets.constant() {
            Some(offset) => self.scalar(&mut build, offset as u64, ty, stored),
            None => {
                let dispatcher = self.dispatcher(build.edit, offsets, ty, stored.is_some());
                let word = build.edit.type_of(build.edit.args(dispatcher)[0]);
                let [address, start] =
                    [pointer, self.state.into()].map(|pointer| build.cast(CastOp::PtrToInt, pointer, word));
                let offset = build.named("offset").sub(address, start);
                let call = build.call(dispatcher, &Vec::from_iter([offset].into_iter().chain(stored)));
                stored.is_none().then_some(call.into())
            }
        };
        replace(edit, inst, loaded);
    }

    /// Stores a value, or else loads one.
    fn scalar(&mut self, build: &mut Builder, offset: u64, ty: Type, stored: Option<Value>) -> Option<Value> {
        let size = build.edit.types.store_size(ty);
        if self.in_memory.touches(&(offset..offset + size)) {
            let pointer = advance(build, self.state.into(), offset);
            let Some(value) = stored else { return Some(build.load(ty, pointer, Align::ONE)) };
            build.store(value, pointer, Align::ONE);
            return None;
        }
        let (bytes, is_int) = (build.edit.int_type(8 * size as u32), build.edit.types.is_int(ty));
        let convert = |build: &mut Builder, value, to| {
            if is_int { build.resize(value, to, false) } else { build.cast(CastOp::BitCast, value, to) }
        };
        let Some(value) = stored else {
            let number = self.map.load(build, offset as i64, size).expect(SETTLED);
            return Some(convert(build, number, ty));
        };
        let number = convert(build, value, bytes);
        self.map.store(build, offset as i64, number).expect(SETTLED);
        None
    }

    /// `memcpy`, `memmove` or `memset`. The call itself stays if it also covers bytes that are still in memory.
    fn block(&mut self, edit: &mut Editor, access: &Access, size: u64) {
        let call = edit.as_call(access.inst).expect("it is a call");
        let (is_fill, to, from) = (call.is_intrinsic("memset"), call.arguments[0], call.arguments[1]);
        let [written, read] =
            [access.written, access.read].map(|side| side.map(|offsets| offsets.constant().expect(SETTLED)));
        let start = written.or(read).expect("an access has a side") as u64;
        let mut build = edit.at(Position::after(edit, access.inst));
        build.derived_from(access.inst);
        for part in self.in_memory.variable_parts(&(start..start + size)) {
            let (at, length, skipped) = (part.start as i64, part.end - part.start, part.start - start);
            let other = |build: &mut Builder, pointer| advance(build, pointer, skipped);
            let done = match (written, read) {
                (Some(_), Some(source)) => self.map.copy(&mut build, at, source, length),
                (Some(_), None) if is_fill => self.map.fill(&mut build, at, from, length),
                (Some(_), None) => {
                    let source = other(&mut build, from);
                    self.map.copy_in(&mut build, at, source, length)
                }
                (None, _) => {
                    let target = other(&mut build, to);
                    self.map.copy_out(&mut build, target, at, length)
                }
            };
            done.expect(SETTLED);
        }
        if !self.in_memory.touches(&(start..start + size)) {
            edit.erase(access.inst);
        }
    }

    /// A function that switches over the offsets: `T (offset)`, or `void (offset, T)` if it stores.
    fn dispatcher(&mut self, edit: &mut Editor, offsets: Offsets, ty: Type, stores: bool) -> Global {
        if let Some(&known) = self.dispatchers.get(&(offsets, ty, stores)) {
            return known;
        }
        let word = edit.int_type(edit.layout().pointer_bits(0));
        let signature =
            if stores { edit.function_type(Type::VOID, &[word, ty]) } else { edit.function_type(ty, &[word]) };
        let name = format!("{}.{}", edit.name_text(self.state), if stores { "store" } else { "load" });
        let function = add_support_function(edit, &name, signature, &["offset", "value"]);
        let (entry, args) = (edit.add_block(function, None, "entry"), edit.args(function).to_vec());
        let mut cases = Vec::new();
        for offset in offsets.inside(edit.types.store_size(ty), self.in_memory.size) {
            let block = edit.add_block(function, None, &format!("at.{offset:#x}"));
            let mut build = edit.at_end(block);
            let loaded = self.scalar(&mut build, offset, ty, args.get(1).map(|&value| value.into()));
            build.ret(loaded);
            cases.push((edit.int(word, offset as i64), block));
        }
        let outside = edit.add_block(function, None, "outside");
        edit.at_end(outside).unreachable();
        edit.at_end(entry).switch(args[0].into(), outside, &cases);
        *self.dispatchers.entry((offsets, ty, stores)).or_insert(function)
    }
}

fn advance(build: &mut Builder, pointer: Value, bytes: u64) -> Value {
    let offset = build.edit.int(Type::I64, bytes as i64);
    if bytes == 0 { pointer } else { build.gep(Type::I8, pointer, &[offset]) }
}

/// What stands for a load takes over its name.
fn replace(edit: &mut Editor, access: Inst, loaded: Option<Value>) {
    let Some(value) = loaded else { return edit.erase(access) };
    let name = edit.name_text(access).to_owned();
    edit.replace(access, value);
    if value.as_inst().is_some() && !name.is_empty() {
        edit.set_name(value, &name);
    }
}
