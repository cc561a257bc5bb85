//! Values as frames hold them: flat runs of words, one for each 64 bits of each scalar.

use liftlab_ir::meaning::Scalar;
use liftlab_ir::{Inst, Int, Type, Types};

use crate::datum::members;
use crate::{Datum, Pointer, Provenance};

/// No provenance has this bit.
const POISON: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Word {
    /// Those above the scalar's width are zero. In poison they tell which instruction made it.
    pub bits: u64,
    /// `POISON`, a pointer's provenance, or zero.
    tag: u64,
}

impl Word {
    #[inline]
    pub const fn new(bits: u64) -> Word {
        Word { bits, tag: 0 }
    }

    pub fn poison(source: Option<Inst>) -> Word {
        Word { bits: source.map_or(0, |inst| u64::from(inst.as_u32()) + 1), tag: POISON }
    }

    #[inline]
    pub fn is_poison(self) -> bool {
        self.tag & POISON != 0
    }

    pub fn poison_source(self) -> Option<Inst> {
        (self.is_poison() && self.bits != 0).then(|| Inst::from_u32((self.bits - 1) as u32))
    }

    #[inline]
    pub fn unless_poison(self) -> Option<Word> {
        (!self.is_poison()).then_some(self)
    }

    /// The value of a scalar of at most 64 bits, unless it is poison.
    #[inline(always)]
    pub fn int(self, width: u8) -> Option<Int> {
        self.unless_poison().map(|word| Int::new(narrow(width), word.bits))
    }

    /// The word must not be poison.
    #[inline]
    pub fn pointer(self) -> Pointer {
        Pointer { address: self.bits, provenance: Provenance(self.tag) }
    }

    /// Keeps the lowest `width` bits.
    pub fn truncated(self, width: u32) -> Word {
        if self.is_poison() || width >= 64 { self } else { Word { bits: self.bits & ((1 << width) - 1), ..self } }
    }
}

impl From<Pointer> for Word {
    #[inline]
    fn from(pointer: Pointer) -> Word {
        Word { bits: pointer.address, tag: pointer.provenance.0 }
    }
}

/// A width from 1 to 64, in a form that lets the compiler see as much and drop the code for wide integers.
#[inline(always)]
pub(crate) fn narrow(width: u8) -> u32 {
    (u32::from(width).wrapping_sub(1) & 63) + 1
}

/// The integer that these words hold, lowest first, unless it is poison.
#[inline]
pub(crate) fn join(width: u32, words: &[Word]) -> Option<Int> {
    words.first()?.unless_poison()?;
    Some(match words {
        [only] => Int::new(width, only.bits),
        _ => Int::from_le_bytes(width, &words.iter().flat_map(|word| word.bits.to_le_bytes()).collect::<Vec<_>>()),
    })
}

/// Appends the words of a datum that fits its type. A type without members takes one word, so that every value has a
/// slot.
pub(crate) fn pack(types: &Types, ty: Type, datum: &Datum, poison: Word, out: &mut Vec<Word>) {
    let Some(scalar) = Scalar::of(types, ty) else {
        if types.member_count(ty).unwrap_or(0) == 0 {
            out.push(Word::default());
        }
        return members(types, ty).enumerate().for_each(|(index, ty)| pack(types, ty, datum.lane(index), poison, out));
    };
    let end = out.len() + scalar.width().div_ceil(64) as usize;
    match datum {
        Datum::Bits(bits) if bits.width() <= 64 => out.push(Word::new(bits.low_u64())),
        Datum::Bits(bits) => {
            let word = |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            out.extend(bits.to_le_bytes().chunks(8).map(word).map(Word::new));
        }
        Datum::Pointer(pointer) => out.push((*pointer).into()),
        _ => out.resize(end, poison),
    }
    out.resize(end, Word::default());
}

/// Takes a value of a type from the front of `words`.
pub(crate) fn unpack(types: &Types, ty: Type, words: &mut &[Word]) -> Datum {
    let Some(scalar) = Scalar::of(types, ty) else {
        let parts: Vec<_> = members(types, ty).map(|member| unpack(types, member, words)).collect();
        if parts.is_empty() {
            words.split_off_first();
        }
        return Datum::Aggregate(parts);
    };
    match words.split_off(..scalar.width().div_ceil(64) as usize).unwrap_or_default() {
        [first, ..] if types.is_ptr(ty) && !first.is_poison() => first.pointer().into(),
        own => join(scalar.width(), own).map_or(Datum::Poison, Datum::Bits),
    }
}
