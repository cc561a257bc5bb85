//! The host of one run: it makes the choices, and plays the functions that are only declared.

use fastrand::Rng;
use liftlab_exec::{Answer, Byte, Choice, ChoiceKind, Datum, ExternalCall, Host, Memory, Owner, Pointer};
use liftlab_ir::meaning::Scalar as Kind;
use liftlab_ir::{Int, ModRef, Module, Type};

use super::generate::number;
use super::input::{Input, Item, assemble};
use super::surroundings::{Rights, Surroundings};
use crate::symbolic::leaves;

/// Memory is compared at no more calls than this, since each keeps a copy of it.
pub(super) const SNAPSHOTS: usize = 8;
/// A run with more calls or choices than this is not written down, and shows nothing.
const MAX_CALLS: usize = 10_000;
/// A callee reads no further than this from each pointer.
const READ_BYTES: u64 = 256;

#[derive(Clone, Copy)]
pub(super) enum Choices {
    /// The bits of this number, from the lowest, one choice after the other.
    Scripted(u64),
    Seeded,
    /// Each is poison, which stands for all that it could be.
    Open,
}

pub(super) struct SeenCall {
    pub callee: String,
    pub arguments: Vec<(Datum, Type)>,
    pub rights: Rights,
    /// How many calls came before it, observable or not.
    pub replies_before: usize,
    /// As the callee found it, if it may read it.
    pub memory: Option<Memory>,
}

/// What one call of a function without a body did, whether or not it is observable.
pub(super) struct Reply {
    pub callee: String,
    pub result: (Datum, Type),
    pub fills: Vec<Fill>,
}

/// Bytes that a callee has set to one value.
pub(super) struct Fill {
    pub start: Start,
    pub count: u64,
    pub byte: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Start {
    /// The start of the input's region with this index.
    Region(usize),
    /// Where the callee's argument with this index points.
    Argument(usize),
}

/// All that the host has seen and done.
#[derive(Default)]
pub(super) struct Record {
    /// The observable calls.
    pub calls: Vec<SeenCall>,
    pub replies: Vec<Reply>,
    pub choices: Vec<(ChoiceKind, Int)>,
    /// How many choices were asked for, and how many bits they have together.
    pub asked: u64,
    pub chosen_bits: u32,
}

pub(super) struct Stage<'a> {
    pub module: &'a Module,
    pub surroundings: &'a Surroundings<'a>,
    pub input: &'a Input,
    pub starts: &'a [Pointer],
    pub choices: Choices,
    pub random: Rng,
    pub record: Record,
}

impl Host for Stage<'_> {
    fn choose(&mut self, Choice { width, kind, .. }: Choice) -> Option<Int> {
        let record = &mut self.record;
        // No list of choices covers these: an uninitialized byte may be read as poison, and a NaN may have a payload.
        let is_countless = matches!(kind, ChoiceKind::Uninitialized | ChoiceKind::NaN);
        let used = if is_countless { u32::MAX } else { record.chosen_bits };
        record.asked += 1;
        record.chosen_bits = used.saturating_add(width);
        let chosen = match self.choices {
            Choices::Scripted(script) => Int::new(width, script.checked_shr(used).unwrap_or(0)),
            Choices::Seeded if record.choices.len() < MAX_CALLS => {
                number(&mut self.random, Kind::Int(width), true, &Default::default())
            }
            Choices::Seeded => Int::zero(width),
            Choices::Open => return None,
        };
        if record.choices.len() < MAX_CALLS {
            record.choices.push((kind, chosen.clone()));
        }
        Some(chosen)
    }

    fn call(&mut self, call: &ExternalCall, memory: &mut Memory) -> Answer {
        self.answer(call, memory).unwrap_or(Answer::Unknown)
    }
}

impl Stage<'_> {
    fn answer(&mut self, call: &ExternalCall, memory: &mut Memory) -> Option<Answer> {
        let (module, callee) = (self.module, self.module.show(call.function));
        let site = module.as_call(call.inst?)?;
        let ty = module.type_of(call.inst?);
        let leaves = leaves(module, ty).ok()?;
        let (is_quiet, rights) = (self.surroundings.is_quiet(&callee), self.surroundings.rights_of(&callee));
        let is_excluded = self.surroundings.terms.interface.excluded.contains(&callee);
        let is_too_late = self.record.calls.len().max(self.record.replies.len() / 16) >= MAX_CALLS;
        if is_excluded || site.function().is_none() || is_too_late {
            return None;
        }
        if is_quiet && call.arguments.iter().any(Datum::has_poison) {
            return None;
        }

        // The two sides' observable calls match by their number, and the others by what they are given.
        let key: Vec<u8> = match is_quiet {
            true => self.all_that_is_given(call, &rights, memory)?,
            false => (self.record.calls.len() as u32).to_le_bytes().into(),
        };
        let seed = key.iter().fold(self.input.seed, |seed, &byte| Rng::with_seed(seed).u64(..) ^ u64::from(byte));
        let mut random = Rng::with_seed(seed);
        let spare = self.input.spare_buffer().filter(|_| !self.surroundings.terms.is_narrowed);
        let made_up = leaves.iter().map(|leaf| match random.u8(..16) {
            0 if !is_quiet && self.input.seed % 2 == 1 => Item::Poison,
            roll @ 5..
                if leaf.is_pointer
                    && let Some(region) = spare =>
            {
                Item::Within(region, [0, 0, 1, 4][usize::from(roll % 4)])
            }
            _ if leaf.is_pointer => Item::Bits(Int::zero(leaf.width())),
            roll => Item::Bits(number(&mut random, leaf.kind, roll < 10, &Default::default())),
        });
        let given = self.input.results.get(&self.record.calls.len()).filter(|_| !is_quiet).cloned();
        let mut result = assemble(module, ty, self.starts, &mut given.unwrap_or_else(|| made_up.collect()).into_iter());
        let is_pointer = module.types.is_ptr(ty);
        if let Some(index) = self.surroundings.returned_by(&callee) {
            if module.type_of(*site.arguments.get(index)?) != ty
                || (is_pointer && !self.surroundings.lets_pointers_return)
            {
                return None;
            }
            result = call.arguments[index].clone();
        } else if is_pointer && !is_quiet && self.surroundings.lets_pointers_return && self.input.seed % 8 == 6 {
            let first = site.arguments.iter().position(|&argument| module.type_of(argument) == ty);
            result = first.map_or(result, |index| call.arguments[index].clone());
        }

        if !is_quiet {
            let types = site.arguments.iter().map(|&argument| module.type_of(argument));
            let arguments = call.arguments.iter().cloned().zip(types).collect();
            let is_compared = self.record.calls.len() < SNAPSHOTS && rights.others.contains(ModRef::READ);
            self.record.calls.push(SeenCall {
                callee: callee.clone(),
                arguments,
                rights: rights.clone(),
                replies_before: self.record.replies.len(),
                memory: is_compared.then(|| memory.clone()),
            });
        }
        let fills = self.overwrite(call, &rights, memory, random.u8(1..));
        self.record.replies.push(Reply { callee, result: (result.clone(), ty), fills });
        Some(if site.has_attribute("noreturn") { Answer::Diverge } else { Answer::Return(result) })
    }

    /// The callee's name, its numbers and what it reads. `None` if the other side may rightly have other bytes there.
    fn all_that_is_given(&self, call: &ExternalCall, rights: &Rights, memory: &Memory) -> Option<Vec<u8>> {
        let mut key: Vec<u8> = self.module.show(call.function).into_bytes();
        key.extend(call.arguments.iter().filter_map(Datum::as_bits).flat_map(Int::to_le_bytes));
        if !self.input.callees.read {
            return Some(key);
        }
        let pointer_bytes = self.module.layout().pointer_bits(0).div_ceil(8) as usize;
        for (_, pointer) in self.within_reach(call, rights, ModRef::READ) {
            let mut values = Vec::new();
            for byte in memory.read(pointer, room(memory, pointer).min(READ_BYTES)).unwrap_or_default() {
                let Byte::Value(value) = byte else { return None };
                values.push(value);
            }
            let is_own_address = |word: &[u8]| {
                let mut word = word.to_vec();
                if self.module.layout().is_big_endian() {
                    word.reverse();
                }
                memory.has_chosen(Int::from_le_bytes(64, &word).low_u64())
            };
            if values.windows(pointer_bytes).any(is_own_address) {
                return None;
            }
            key.extend(values);
        }
        Some(key)
    }

    fn overwrite(&self, call: &ExternalCall, rights: &Rights, memory: &mut Memory, byte: u8) -> Vec<Fill> {
        let mut fills = Vec::new();
        for (start, pointer) in self.within_reach(call, rights, ModRef::WRITE) {
            let is_writable = memory.extent(pointer).is_some_and(|all| all.is_writable && all.owner != Owner::Library);
            let count = room(memory, pointer).min(self.input.callees.written_bytes);
            if is_writable
                && count > 0
                && !self.input.callees.spared.contains(&start)
                && memory.write(pointer, &vec![Byte::Value(byte); count as usize]).is_ok()
            {
                fills.push(Fill { start, count, byte });
            }
        }
        fills
    }

    /// Where a callee may begin to read, or to write.
    fn within_reach(&self, call: &ExternalCall, rights: &Rights, access: ModRef) -> Vec<(Start, Pointer)> {
        let mut places = Vec::new();
        if rights.others.contains(access) {
            for (index, region) in self.input.regions.iter().enumerate() {
                let global = region.global.as_ref().map(|name| self.module.find_global(name));
                let is_hidden = global.is_some_and(|it| it.is_none_or(|it| self.module.global(it).linkage.is_local()));
                if !is_hidden {
                    places.push((Start::Region(index), self.starts[index]));
                }
            }
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            if let Some(pointer) = argument.as_pointer().filter(|_| rights.through(index).contains(access)) {
                places.push((Start::Argument(index), pointer));
            }
        }
        places
    }
}

/// How many bytes there are from a pointer to the end of its allocation.
fn room(memory: &Memory, pointer: Pointer) -> u64 {
    let Some(extent) = memory.extent(pointer) else { return 0 };
    extent.size.saturating_sub(pointer.address.wrapping_sub(extent.start.address))
}
