//! Decodes a function: numbers its values, and picks operations for the instructions that compute and access memory.

use liftlab_ir::meaning::Scalar;
use liftlab_ir::{Access, CastOp, Flags, Global, Inst, Map, Module, Op, Type, Value, limits};

use super::{Code, Kind, Micro, Slot, Transfer};
use crate::contract::Contract;
use crate::image::{Image, too_many_words};
use crate::word::{self, Word};
use crate::{Datum, Memory, Result, Tally};

/// An instruction on more words than this is left to its full definition.
const MOST_WORDS: u32 = 256;

pub(super) struct Decoder<'a> {
    pub image: &'a Image<'a>,
    pub module: &'a Module,
    pub memory: &'a Memory,
    pub code: Code,
    /// The slots of constants that are words, by their bits, and of the others.
    numbers: Map<u64, Slot>,
    constants: Map<Value, Slot>,
}

pub(crate) fn decode<'a>(image: &'a Image<'a>, memory: &'a Memory, function: Global) -> Result<Code> {
    let module = image.module;
    let (code, numbers, constants) = Default::default();
    let mut decoder = Decoder { image, module, memory, code, numbers, constants };
    for value in module.locals(function).filter(|value| value.as_block().is_none()) {
        decoder.code.slots.insert(value, decoder.code.frame_size as Slot);
        decoder.code.frame_size += image.words(module.type_of(value))? as usize;
        decoder.check_size()?;
    }
    for block in module.blocks(function) {
        decoder.code.starts.insert(block, decoder.code.ops.len() as u32);
        module
            .insts(block)
            .filter(|&inst| module.op(inst) != Op::Phi)
            .try_for_each(|inst| decoder.instruction(inst))?;
    }
    let mut code = decoder.code;
    code.edges.iter_mut().for_each(|edge| edge.start = code.starts[&edge.block]);
    Ok(code)
}

impl Decoder<'_> {
    fn check_size(&self) -> Result<()> {
        if self.code.frame_size > limits::FRAME_WORDS as usize { Err(too_many_words()) } else { Ok(()) }
    }

    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let (start, to) = (self.code.ops.len(), self.code.slots[&inst.into()]);
        if self.image.is_watched.get() && Tally::default().of(self.module.op(inst)).is_some() {
            self.emit(Kind::Watch, to, 0, 0);
        }
        let own = self.code.ops.len();
        if self.shortcut(inst, to).is_none() {
            self.code.ops.truncate(own);
            let kind = self.call(inst)?.unwrap_or(Kind::General);
            self.emit(kind, to, 0, 0);
        }
        self.code.ops[start].steps = 1;
        self.code.insts.resize(self.code.ops.len(), inst);
        self.check_size()
    }

    /// Emits the operations of an instruction, or gives `None` if there are none for it.
    fn shortcut(&mut self, inst: Inst, to: Slot) -> Option<()> {
        let module = self.module;
        let (ty, flags, operands) = (module.type_of(inst), module.flags(inst), module.operands(inst));
        let words = self.small(ty)?;
        let width = |value: Value| self.lane_width(module.type_of(value));
        let float =
            |value: Value| width(value).and(module.types.float_kind(module.types.scalar(module.type_of(value))));
        let kind = match (module.op(inst), operands) {
            (Op::Binary(op), &[a, _]) => Kind::Binary(op, width(a)?, flags),
            (Op::ICmp(predicate), &[a, _]) => Kind::Compare(predicate, width(a)?, flags),
            (Op::Float(op), &[a, _]) => Kind::Float(op, float(a)?, flags),
            (Op::FCmp(predicate), &[a, _]) => Kind::FloatCompare(predicate, float(a)?, flags),
            (Op::FNeg, &[a]) => Kind::Negate(float(a)?, flags),
            (Op::Freeze, _) => Kind::Freeze,
            (Op::Cast(op), &[a]) => {
                let (from, result) = (width(a)?, width(inst.into())?);
                match (op, float(a), float(inst.into())) {
                    (CastOp::BitCast | CastOp::AddrSpaceCast, ..) => (from == result).then_some(Kind::Copy)?,
                    (_, None, None) => Kind::Resize(op, from, result, flags),
                    (_, source, target) => {
                        Kind::Convert(op, source, target, if source.is_some() { result } else { from }, flags)
                    }
                }
            }
            _ => return self.irregular(inst, to, words),
        };
        let (a, b) = (self.slot(operands[0])?, self.slot(*operands.last()?)?);
        if module.op(inst) == Op::Cast(CastOp::PtrToInt) {
            (0..words).for_each(|lane| self.emit(Kind::Expose, to, a + lane, 0));
        }
        (0..words).for_each(|lane| self.emit(kind, to + lane, a + lane, b + lane));
        Some(())
    }

    /// The instructions that do not do the same to each lane of their operands.
    fn irregular(&mut self, inst: Inst, to: Slot, words: u32) -> Option<()> {
        let module = self.module;
        match (module.op(inst), module.operands(inst)) {
            (Op::Select, &[condition, yes, no]) if !module.flags(inst).intersects(Flags::POISONING) => {
                let is_mask = module.types.lanes(module.type_of(condition)).is_some();
                if is_mask {
                    self.lane_width(module.type_of(inst))?;
                }
                let (first, a, b) = (self.slot(condition)?, self.slot(yes)?, self.slot(no)?);
                let select = |lane| Kind::Select { condition: if is_mask { first + lane } else { first } };
                (0..words).for_each(|lane| self.emit(select(lane), to + lane, a + lane, b + lane));
            }
            (Op::ExtractValue | Op::ExtractElement, [whole, path @ ..]) => {
                let from = self.slot(*whole)? + self.member_slot(module.type_of(*whole), path)?;
                self.copy(to, from, words);
            }
            (Op::InsertValue | Op::InsertElement, [whole, part, path @ ..]) => {
                let (rest, from) = (self.slot(*whole)?, self.slot(*part)?);
                self.copy(to, rest, words);
                self.copy(to + self.member_slot(module.type_of(inst), path)?, from, self.small(module.type_of(*part))?);
            }
            (Op::ShuffleVector, &[a, b, mask]) => self.shuffle(to, a, b, mask)?,
            (Op::Gep(source), [base, indices @ ..]) => self.element_pointer(inst, to, source, *base, indices)?,
            (Op::Alloca { allocated, align }, []) => {
                let (size, align) =
                    (module.types.alloc_size(allocated).try_into().ok()?, align.bytes().try_into().ok()?);
                self.emit(Kind::Alloca { dormant: starts_dormant(module, inst), align, size }, to, 0, 0);
            }
            (Op::Load(access), &[pointer]) => self.load(inst, to, access, pointer)?,
            (Op::Store(access), &[value, pointer]) => {
                let (from, pointer) = (self.slot(value)?, self.slot(pointer)?);
                for (transfer, lane) in self.transfers(module.type_of(value), access)?.zip(0..) {
                    self.emit(Kind::Store(transfer), to, pointer, from + lane);
                }
            }
            _ => self.control(inst, to)?,
        }
        Some(())
    }

    fn shuffle(&mut self, to: Slot, a: Value, b: Value, mask: Value) -> Option<()> {
        let ty = self.module.type_of(a);
        self.lane_width(ty)?;
        let (count, a, b) = (self.small(ty)?, self.slot(a)?, self.slot(b)?);
        for (index, lane) in self.image.definite_constant(self.memory, mask)?.lanes().iter().zip(0..) {
            let from = match index {
                Datum::Bits(index) if index.low_u64() < count.into() => a + index.low_u64() as Slot,
                Datum::Bits(index) => b + index.low_u64() as Slot - count,
                _ => self.append(&[Word::poison(None)]),
            };
            self.copy(to + lane, from, 1);
        }
        Some(())
    }

    fn element_pointer(&mut self, inst: Inst, to: Slot, mut ty: Type, base: Value, indices: &[Value]) -> Option<()> {
        let (module, flags) = (self.module, self.module.flags(inst));
        let (mut from, bits) =
            (self.slot(base).filter(|_| module.type_of(inst) == Type::PTR)?, self.memory.index_bits());
        for (level, &index) in indices.iter().enumerate() {
            let width = module.width_of(index).filter(|&width| width <= bits)? as u8;
            let known = module.as_int(index).map(|index| index.low_u64());
            let is_field = level > 0 && module.types.fields(ty).is_some();
            let offset = if is_field { Some(module.types.member_offset(ty, known?)?) } else { None };
            let stride = if level > 0 { module.types.element_stride(ty) } else { module.types.alloc_size(ty) };
            ty = if level > 0 { module.types.member(ty, known.unwrap_or(0))? } else { ty };
            if offset.or(known) == Some(0) {
                continue;
            }
            let (count, width, stride) = match offset {
                Some(offset) => (self.number(offset), 64, 1),
                None => (self.slot(index)?, width, stride.try_into().ok()?),
            };
            self.emit(Kind::Offset { width, flags, stride }, to, from, count);
            from = to;
        }
        if from != to {
            self.copy(to, from, 1);
        }
        Some(())
    }

    fn load(&mut self, inst: Inst, to: Slot, access: Access, pointer: Value) -> Option<()> {
        let (pointer, contract) = (self.slot(pointer)?, Contract::default().with_metadata(self.module, inst));
        for (transfer, lane) in self.transfers(self.module.type_of(inst), access)?.zip(0..) {
            self.emit(Kind::Load(transfer), to + lane, pointer, 0);
            if contract.restricts_values() {
                self.emit(Kind::Check(self.code.contracts.len() as u32), to, to + lane, 0);
            }
        }
        self.code.contracts.extend(contract.restricts_values().then_some(contract));
        Some(())
    }

    /// How each lane of a value is loaded or stored.
    fn transfers(&self, ty: Type, access: Access) -> Option<impl Iterator<Item = Transfer> + use<>> {
        let bytes = self.lane_width(ty).filter(|width| matches!(width, 8 | 16 | 32 | 64))? / 8;
        let (is_pointer, align) =
            (self.module.types.is_ptr(self.module.types.scalar(ty)), access.align.bytes().try_into().ok()?);
        let lanes = self.small(ty).filter(|_| !is_pointer || self.memory.pointer_bytes() == bytes.into())?;
        Some((0..lanes as u16).map(move |lane| Transfer { bytes, is_pointer, offset: lane * u16::from(bytes), align }))
    }

    /// The slot of a member, counted from that of the whole, if constant indices in range lead to it.
    fn member_slot(&self, mut ty: Type, path: &[Value]) -> Option<Slot> {
        let types = &self.module.types;
        path.iter().try_fold(0, |slot, &index| {
            let index = self.module.as_int(index)?.to_u64().filter(|&index| Some(index) < types.member_count(ty))?;
            let fields = types.fields(ty);
            ty = types.member(ty, index)?;
            let before = match fields {
                Some(fields) => {
                    fields[..index as usize].iter().map(|&field| self.image.words(field).ok()).sum::<Option<_>>()?
                }
                None => index as u32 * self.image.words(ty).ok()?,
            };
            Some(slot + before)
        })
    }

    pub fn emit(&mut self, kind: Kind, to: Slot, a: Slot, b: Slot) {
        self.code.ops.push(Micro { kind, to, a, b, steps: 0 });
    }

    fn copy(&mut self, to: Slot, from: Slot, words: u32) {
        (0..words).for_each(|word| self.emit(Kind::Copy, to + word, from + word, 0));
    }

    /// The words of a type, if they are few enough to get an operation each.
    pub fn small(&self, ty: Type) -> Option<u32> {
        self.image.words(ty).ok().filter(|&words| words <= MOST_WORDS)
    }

    /// The width of a scalar or of a vector's lanes, if that fits a word.
    pub fn lane_width(&self, ty: Type) -> Option<u8> {
        let width = Scalar::of(&self.module.types, self.module.types.scalar(ty))?.width();
        (width <= 64).then_some(width as u8)
    }

    /// The first slot of an operand. A constant with `undef` in it has none, because each use of it chooses anew.
    pub fn slot(&mut self, value: Value) -> Option<Slot> {
        if let Some(&slot) = self.code.slots.get(&value).or_else(|| self.constants.get(&value)) {
            return Some(slot);
        }
        if let Some(int) = self.module.as_int(value).filter(|int| int.width() <= 64) {
            return Some(self.number(int.low_u64()));
        }
        let (ty, mut words) = (self.module.type_of(value), Vec::new());
        self.small(ty)?;
        let datum = self.image.definite_constant(self.memory, value)?;
        word::pack(&self.module.types, ty, &datum, Word::poison(None), &mut words);
        let slot = self.append(&words);
        self.constants.insert(value, slot);
        Some(slot)
    }

    fn number(&mut self, bits: u64) -> Slot {
        let slot = self.numbers.get(&bits).copied().unwrap_or_else(|| self.append(&[Word::new(bits)]));
        self.numbers.insert(bits, slot);
        slot
    }

    /// New slots, which hold these words when the function is entered.
    pub fn append(&mut self, words: &[Word]) -> Slot {
        self.code.constants.extend(words);
        self.code.frame_size += words.len();
        (self.code.frame_size - words.len()) as Slot
    }
}

/// An `alloca` with a `lifetime.start` cannot be used before that.
pub(crate) fn starts_dormant(module: &Module, alloca: Inst) -> bool {
    module.users(alloca).any(|user| module.as_call(user).is_some_and(|call| call.is_intrinsic("lifetime.start")))
}
