//! The meaning of each pure operation on scalars. The constant folder and the interpreter both use it.
//!
//! Operands are never poison here: an operation on poison is poison, which callers see to. A float is the [`Int`] of
//! its bits. Every NaN that arithmetic makes is the one quiet NaN without payload, so results are the same on any host.

mod atomic;
mod class;
mod float;
mod integer;
mod intrinsic;

pub use self::atomic::atomic_update;
pub use self::class::{FloatClass, classify};
pub use self::float::{check_promises, convert_float, fcmp, float_binary, fneg, is_nan, multiply_add, parse_float};
pub use self::integer::{Overflowing, binary, icmp};
pub use self::intrinsic::Intrinsic;
use crate::{CastOp, Flags, FloatKind, Int, Type, TypeData, Types};

/// Why an operation has no ordinary result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abnormal {
    Poison,
    /// Undefined behaviour, with its reason.
    Undefined(&'static str),
}

/// How bits are to be read. A pointer's address is an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    Float(FloatKind),
}

impl Scalar {
    pub fn of(types: &Types, ty: Type) -> Option<Scalar> {
        match types[ty] {
            TypeData::Int(width) => Some(Scalar::Int(width)),
            TypeData::Ptr(space) => Some(Scalar::Int(types.layout().pointer_bits(space))),
            TypeData::Float(kind) => Some(Scalar::Float(kind)),
            _ => None,
        }
    }

    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Scalar::Int(width) => width,
            Scalar::Float(kind) => kind.bits(),
        }
    }
}

#[inline]
fn poison_if(broken: bool) -> Result<(), Abnormal> {
    if broken { Err(Abnormal::Poison) } else { Ok(()) }
}

#[inline(always)]
pub fn cast(op: CastOp, flags: Flags, from: Scalar, to: Scalar, value: &Int) -> Result<Int, Abnormal> {
    poison_if(flags.contains(Flags::NNEG) && value.is_negative())?;
    match (op, from, to) {
        (CastOp::Trunc, ..) => {
            let result = value.resize(to.width());
            poison_if(flags.contains(Flags::NUW) && result.resize(value.width()) != *value)?;
            poison_if(flags.contains(Flags::NSW) && result.resize_signed(value.width()) != *value)?;
            Ok(result)
        }
        (CastOp::SExt, ..) => Ok(value.resize_signed(to.width())),
        (CastOp::FpTrunc | CastOp::FpExt, Scalar::Float(from), Scalar::Float(to)) => {
            float::resize(flags, from, to, value)
        }
        (CastOp::FpToUi | CastOp::FpToSi, Scalar::Float(kind), _) => {
            float::to_integer(kind, value, to.width(), op == CastOp::FpToSi).ok_or(Abnormal::Poison)
        }
        (CastOp::UiToFp | CastOp::SiToFp, _, Scalar::Float(kind)) => {
            Ok(float::from_integer(kind, value, op == CastOp::SiToFp))
        }
        _ => Ok(value.resize(to.width())),
    }
}

#[cfg(test)]
mod tests;
