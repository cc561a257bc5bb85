//! The inner loop, which runs one frame's operations for as long as nothing surprising happens.

use cranelift_entity::SecondaryMap;
use liftlab_ir::meaning::{self, Scalar};
use liftlab_ir::{Block, CastOp, Flags, FloatKind, Int};

use crate::code::{Code, Kind, Micro, Slot, Transfer};
use crate::memory::Status;
use crate::word::{Word, narrow};
use crate::{Memory, Pointer};

pub(super) struct FastPath<'a> {
    pub code: &'a Code,
    pub slots: &'a mut [Word],
    pub memory: &'a mut Memory,
    pub counts: &'a mut SecondaryMap<Block, u64>,
}

impl FastPath<'_> {
    /// Runs from `*pc` until the steps are used up, or up to an operation that it cannot do. It has then taken the step
    /// for that operation's instruction, and gives `true`.
    #[inline(never)]
    pub fn run(mut self, pc: &mut u32, steps: &mut u64) -> bool {
        let (mut at, mut left, ops) = (*pc as usize, *steps, &self.code.ops[..]);
        let is_stuck = loop {
            let op = &ops[at];
            let Some(rest) = left.checked_sub(op.steps.into()) else { break false };
            left = rest;
            match self.execute(op, at) {
                Some(next) => at = next,
                None => break true,
            }
        };
        (*pc, *steps) = (at as u32, left);
        is_stuck
    }

    /// Does one operation, and gives the position of the next.
    #[inline(always)]
    fn execute(&mut self, op: &Micro, at: usize) -> Option<usize> {
        let word = |bits: Int| Word::new(bits.low_u64());
        let result = match op.kind {
            Kind::Copy => self.get(op.a),
            Kind::Freeze => self.get(op.a).unless_poison()?,
            Kind::Binary(binary, width, flags) => {
                word(meaning::binary(binary, flags, &self.get(op.a).int(width)?, &self.get(op.b).int(width)?).ok()?)
            }
            Kind::Compare(predicate, width, flags) => {
                let (a, b) = (self.get(op.a).int(width)?, self.get(op.b).int(width)?);
                Word::new(meaning::icmp(predicate, flags, &a, &b).ok()?.into())
            }
            Kind::Resize(cast, from, to, flags) => {
                let (value, to) = (self.get(op.a).int(from)?, Scalar::Int(narrow(to)));
                word(meaning::cast(cast, flags, Scalar::Int(value.width()), to, &value).ok()?)
            }
            Kind::Float(_, kind, _)
            | Kind::FloatCompare(_, kind, _)
            | Kind::Negate(kind, _)
            | Kind::MultiplyAdd { kind, .. } => Word::new(self.on_floats(op, kind)?),
            Kind::Convert(cast, from, to, width, flags) => {
                let [from, to] = [from, to].map(|kind| kind.map_or(Scalar::Int(width.into()), Scalar::Float));
                Word::new(self.convert(op.a, cast, flags, from, to)?)
            }
            Kind::Intrinsic { table, third } => Word::new(self.intrinsic(table, [op.a, op.b, third])?),
            Kind::Select { condition } => self.get(if self.bits(condition)? != 0 { op.a } else { op.b }),
            Kind::Offset { width, flags, stride } => {
                let (base, index) = (self.pointer(op.a)?, self.get(op.b).int(width)?.to_i64()?);
                self.memory.step(base, index, stride.into(), flags, self.memory.index_bits())?.into()
            }
            Kind::Load(transfer) => self.load(op, transfer)?,
            Kind::Store(transfer) => return self.store(op, transfer).map(|()| at + 1),
            Kind::Alloca { .. } | Kind::Lifetime { .. } | Kind::Expose | Kind::Check(_) => {
                return self.keep_books(op, at).map(|()| at + 1);
            }
            Kind::Jump(edge) => return Some(self.follow(edge)),
            Kind::Branch(yes, no) => {
                return Some(if self.bits(op.a)? != 0 { self.follow(yes) } else { self.follow(no) });
            }
            Kind::Switch(table) => {
                let (value, switch) = (self.bits(op.a)?, &self.code.switches[table as usize]);
                let found = switch.cases.binary_search_by_key(&value, |case| case.0).ok();
                return Some(self.follow(found.map(|index| switch.cases[index].1).or(switch.default)?));
            }
            Kind::Call(_) | Kind::Return | Kind::Watch | Kind::General => return None,
        };
        self.slots[op.to as usize] = result;
        Some(at + 1)
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> Word {
        self.slots[slot as usize]
    }

    #[inline(always)]
    fn bits(&self, slot: Slot) -> Option<u64> {
        self.get(slot).unless_poison().map(|word| word.bits)
    }

    #[inline(always)]
    fn pointer(&self, slot: Slot) -> Option<Pointer> {
        self.get(slot).unless_poison().map(Word::pointer)
    }

    #[inline(always)]
    fn follow(&mut self, edge: u32) -> usize {
        let edge = &self.code.edges[edge as usize];
        for &(to, from) in &edge.moves {
            self.slots[to as usize] = self.get(from);
        }
        self.counts[edge.block] += 1;
        edge.start as usize
    }

    #[inline(always)]
    fn place(&self, op: &Micro, transfer: Transfer) -> Option<Pointer> {
        let pointer = self.pointer(op.a).filter(|pointer| pointer.address as u32 & (transfer.align - 1) == 0)?;
        Some(pointer.plus(transfer.offset.into()))
    }

    #[inline(always)]
    fn load(&self, op: &Micro, transfer: Transfer) -> Option<Word> {
        let from = self.place(op, transfer)?;
        match transfer.bytes {
            4 => self.memory.try_load::<4>(from, transfer.is_pointer),
            8 => self.memory.try_load::<8>(from, transfer.is_pointer),
            1 => self.memory.try_load::<1>(from, transfer.is_pointer),
            _ => self.memory.try_load::<2>(from, transfer.is_pointer),
        }
    }

    #[inline(always)]
    fn store(&mut self, op: &Micro, transfer: Transfer) -> Option<()> {
        let (to, value) = (self.place(op, transfer)?, self.get(op.b).unless_poison()?);
        match transfer.bytes {
            4 => self.memory.try_store::<4>(to, value, transfer.is_pointer),
            8 => self.memory.try_store::<8>(to, value, transfer.is_pointer),
            1 => self.memory.try_store::<1>(to, value, transfer.is_pointer),
            _ => self.memory.try_store::<2>(to, value, transfer.is_pointer),
        }
    }

    /// The operations on allocations, and on promises.
    #[inline(never)]
    fn keep_books(&mut self, op: &Micro, at: usize) -> Option<()> {
        match op.kind {
            Kind::Alloca { dormant, align, size } => {
                let pointer = self.memory.allocate_stack(size.into(), align.into(), Some(self.code.insts[at])).ok()?;
                if dormant {
                    self.memory.set_status(pointer, Status::Dormant);
                }
                self.slots[op.to as usize] = pointer.into();
            }
            Kind::Lifetime { starts } => self.memory.mark_lifetime(self.pointer(op.a)?, starts),
            Kind::Check(index) => {
                let (contract, mut value) = (&self.code.contracts[index as usize], [self.get(op.a)]);
                contract.weaken(&mut value, self.memory, None).is_none().then_some(())?;
                contract.demand(&value, self.memory, None, &String::new).ok()?;
            }
            _ => self.memory.expose(self.pointer(op.a)?.provenance),
        }
        Some(())
    }

    /// Each of the usual formats gets its own copy of the code.
    #[inline(never)]
    fn on_floats(&self, op: &Micro, kind: FloatKind) -> Option<u64> {
        match kind {
            FloatKind::Double => self.in_format(op, FloatKind::Double),
            FloatKind::Float => self.in_format(op, FloatKind::Float),
            _ => None,
        }
    }

    #[inline(always)]
    fn in_format(&self, op: &Micro, kind: FloatKind) -> Option<u64> {
        let (a, b) = (self.get(op.a).int(kind.bits() as u8)?, self.get(op.b).int(kind.bits() as u8)?);
        let result = match op.kind {
            Kind::Float(binary, _, flags) => meaning::float_binary(binary, flags, kind, &a, &b),
            Kind::MultiplyAdd { flags, third, .. } => {
                meaning::multiply_add(flags, kind, [&a, &b, &self.get(third).int(kind.bits() as u8)?])
            }
            Kind::Negate(_, flags) => meaning::fneg(flags, kind, &a),
            Kind::FloatCompare(predicate, _, flags) => {
                return meaning::fcmp(predicate, flags, kind, &a, &b).ok().map(u64::from);
            }
            _ => return None,
        };
        unless_nan(Scalar::Float(kind), result.ok()?)
    }

    #[inline(never)]
    fn convert(&self, slot: Slot, cast: CastOp, flags: Flags, from: Scalar, to: Scalar) -> Option<u64> {
        unless_nan(to, meaning::cast(cast, flags, from, to, &self.get(slot).int(from.width() as u8)?).ok()?)
    }

    #[inline(never)]
    fn intrinsic(&self, table: u32, [a, b, c]: [Slot; 3]) -> Option<u64> {
        let (intrinsic, from, to, flags) = self.code.intrinsics[table as usize];
        let argument = |slot| self.get(slot).int(from.width() as u8);
        let arguments = [argument(a)?, argument(b)?, argument(c)?];
        unless_nan(to, intrinsic.evaluate_with(flags, from, to, &arguments[..intrinsic.arity()])?.ok()?)
    }
}

/// Which NaN a result is, is a choice, and so no ordinary case.
#[inline(always)]
fn unless_nan(scalar: Scalar, bits: Int) -> Option<u64> {
    (!matches!(scalar, Scalar::Float(kind) if meaning::is_nan(kind, &bits))).then(|| bits.low_u64())
}
