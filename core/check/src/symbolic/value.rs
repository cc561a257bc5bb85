//! Symbolic values. A vector or an aggregate is the list of its scalars.

use liftlab_ir::{FloatKind, Int, Module, Type, TypeData, meaning};
use liftlab_solver::{BitVec, Term};
use smallvec::SmallVec;

use super::{Result, World, unmodelled};

const MAX_LEAVES: u64 = 1024;
const MAX_WIDTH: u32 = 4096;

/// An integer, a float or a pointer. Where it is poison, the other two fields mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    pub bits: Term,
    pub poison: Term,
    /// The allocation that a pointer may access. What is no pointer has that of a pointer made from an integer.
    pub provenance: Term,
}

pub(crate) type Lanes = SmallVec<[Scalar; 1]>;

/// One scalar of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Leaf {
    pub kind: meaning::Scalar,
    pub is_pointer: bool,
}

impl Leaf {
    pub fn width(self) -> u32 {
        self.kind.width()
    }

    /// A scalar type, or the element of a vector type.
    pub fn of(module: &Module, ty: Type) -> Result<Leaf> {
        let (types, element) = (&module.types, module.types.scalar(ty));
        let is_modelled = types.address_space(element).unwrap_or(0) == 0
            && !types.is_scalable(ty)
            // A pair of doubles has many spellings of one number, and its arithmetic is the library's.
            && types.float_kind(element) != Some(FloatKind::PpcFp128);
        match meaning::Scalar::of(types, element) {
            Some(kind) if is_modelled && kind.width() <= MAX_WIDTH => {
                Ok(Leaf { kind, is_pointer: types.is_ptr(element) })
            }
            _ => unmodelled(format_args!("the type `{}`", module.show_type(ty))),
        }
    }
}

/// The scalars and vectors that a type is made of, each with its offset in memory.
pub(crate) fn pieces(module: &Module, ty: Type) -> Result<Vec<(Type, u64)>> {
    let (types, mut found, mut pending, mut visited) = (&module.types, Vec::new(), vec![(ty, 0)], 0);
    while let Some((part, offset)) = pending.pop() {
        match types.member_count(part).filter(|_| types.lanes(part).is_none()) {
            Some(count) => {
                visited += count.min(2 * MAX_LEAVES + 1);
                if visited > 2 * MAX_LEAVES {
                    return unmodelled(format_args!("a value as large as `{}`", module.show_type(ty)));
                }
                let member = |index| Some((types.member(part, index)?, offset + types.member_offset(part, index)?));
                pending.extend((0..count).rev().filter_map(member));
            }
            None if types[part] == TypeData::Void => {}
            None => found.push((part, offset)),
        }
    }
    Ok(found)
}

pub(crate) fn lane_count(module: &Module, ty: Type) -> usize {
    module.types.lanes(ty).map_or(1, |(count, _)| count as usize)
}

pub(crate) fn leaves(module: &Module, ty: Type) -> Result<Vec<Leaf>> {
    let mut found = Vec::new();
    for (piece, _) in pieces(module, ty)? {
        if found.len() as u64 + lane_count(module, piece) as u64 > MAX_LEAVES {
            return unmodelled(format_args!("a value as large as `{}`", module.show_type(ty)));
        }
        found.extend(std::iter::repeat_n(Leaf::of(module, piece)?, lane_count(module, piece)));
    }
    Ok(found)
}

impl World {
    pub fn integer(&mut self, value: &Int) -> Term {
        self.constant(BitVec::from_le_bytes(value.width(), &value.to_le_bytes()))
    }

    pub fn as_integer(&self, term: Term) -> Option<Int> {
        self.as_constant(term).map(|value| Int::from_le_bytes(value.width(), &value.to_le_bytes()))
    }

    pub fn as_u64(&self, term: Term) -> Option<u64> {
        self.as_constant(term)?.to_u128()?.try_into().ok()
    }

    /// A number that is not poison.
    pub fn number(&self, bits: Term) -> Scalar {
        Scalar { bits, poison: self.no, provenance: self.exposed }
    }

    pub fn poison(&mut self, width: u32) -> Scalar {
        Scalar { bits: self.int(width, 0), poison: self.yes, provenance: self.exposed }
    }

    pub fn poisoned_if(&mut self, scalar: Scalar, condition: Term) -> Scalar {
        Scalar { poison: self.or(scalar.poison, condition), ..scalar }
    }

    pub fn any_poison(&mut self, scalars: &[Scalar]) -> Term {
        let each: SmallVec<[Term; 4]> = scalars.iter().map(|scalar| scalar.poison).collect();
        self.any(&each)
    }

    /// A value about which nothing is known.
    pub fn arbitrary(&mut self, name: &str, leaves: &[Leaf]) -> Lanes {
        let scalar = |leaf: &Leaf| Scalar {
            bits: self.var(name, leaf.width()),
            poison: self.var("poison", 1),
            provenance: if leaf.is_pointer { self.arbitrary_provenance() } else { self.exposed },
        };
        leaves.iter().map(scalar).collect()
    }

    /// A value of which it is known only that it depends on nothing but `name` and the arguments.
    pub fn determined_by(&mut self, name: &str, arguments: &[Term], leaves: &[Leaf]) -> Lanes {
        let (exposed, provenance_bits) = (self.exposed, self.width(self.exposed));
        let scalar = |(lane, leaf): (usize, &Leaf)| {
            let mut part = |part: &str, width| self.uninterpreted(&format!("{name}.{lane}.{part}"), arguments, width);
            let provenance = if leaf.is_pointer { part("provenance", provenance_bits) } else { exposed };
            Scalar { bits: part("bits", leaf.width()), poison: part("poison", 1), provenance }
        };
        leaves.iter().enumerate().map(scalar).collect()
    }

    pub fn choose_scalar(&mut self, condition: Term, then: Scalar, otherwise: Scalar) -> Scalar {
        if then == otherwise {
            return then;
        }
        Scalar {
            bits: self.ite(condition, then.bits, otherwise.bits),
            poison: self.ite(condition, then.poison, otherwise.poison),
            provenance: self.ite(condition, then.provenance, otherwise.provenance),
        }
    }

    pub fn choose_lanes(&mut self, condition: Term, then: &[Scalar], otherwise: &[Scalar]) -> Lanes {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.choose_scalar(condition, then, otherwise)).collect()
    }

    /// Truncates, or extends with zeros or with the sign.
    pub fn resize(&mut self, bits: Term, width: u32, signed: bool) -> Term {
        match (width < self.width(bits), signed) {
            (true, _) => self.trunc(bits, width),
            (false, true) => self.sext(bits, width),
            (false, false) => self.zext(bits, width),
        }
    }

    pub fn equals(&mut self, term: Term, value: i128) -> Term {
        let value = self.terms.int(self.terms.width(term), value);
        self.eq(term, value)
    }

    pub fn plus(&mut self, term: Term, offset: u64) -> Term {
        let offset = self.terms.int(self.terms.width(term), offset.into());
        self.add(term, offset)
    }

    /// `a` and not `b`.
    pub fn unless(&mut self, a: Term, b: Term) -> Term {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    /// Cuts the bits of some lanes into lanes of another width. A lane is poison if any of its bits is.
    pub fn regroup(&mut self, lanes: &[Scalar], width: u32) -> Lanes {
        let from = self.width(lanes[0].bits);
        // On a big-endian target, the first lane has the highest bits.
        let big_endian = self.big_endian;
        let ranked = |rank: u32| lanes[if big_endian { lanes.len() - 1 - rank as usize } else { rank as usize }];
        let mut result = Lanes::new();
        for start in (0..from * lanes.len() as u32).step_by(width as usize) {
            let (mut bits, mut poison) = (None, self.no);
            for rank in start / from..(start + width).div_ceil(from) {
                let (low, end) = (start.max(rank * from), (start + width).min((rank + 1) * from));
                let piece = self.extract(ranked(rank).bits, low - rank * from, end - low);
                bits = Some(bits.map_or(piece, |below| self.concat(piece, below)));
                poison = self.or(poison, ranked(rank).poison);
            }
            result.extend(bits.map(|bits| Scalar { bits, poison, provenance: self.exposed }));
        }
        if big_endian {
            result.reverse();
        }
        result
    }

    pub fn address(&mut self, address: u64) -> Term {
        self.terms.int(self.pointer_bits, address.into())
    }

    pub fn is_aligned(&mut self, address: Term, align: u64) -> Term {
        match align.trailing_zeros().min(self.width(address)) {
            0 => self.yes,
            zeros => {
                let low = self.trunc(address, zeros);
                self.equals(low, 0)
            }
        }
    }
}
