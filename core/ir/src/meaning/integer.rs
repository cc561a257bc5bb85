//! Integer arithmetic and comparisons.

use super::{Abnormal, poison_if};
use crate::{BinaryOp, Call, Flags, Int, IntPredicate};

#[inline(always)]
pub fn binary(op: BinaryOp, flags: Flags, a: &Int, b: &Int) -> Result<Int, Abnormal> {
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    match op {
        BinaryOp::Add => {
            poison_if(nuw && a.add_overflows(b, false) || nsw && a.add_overflows(b, true)).map(|()| a.add(b))
        }
        BinaryOp::Sub => {
            poison_if(nuw && a.sub_overflows(b, false) || nsw && a.sub_overflows(b, true)).map(|()| a.sub(b))
        }
        BinaryOp::Mul => {
            poison_if(nuw && a.mul_overflows(b, false) || nsw && a.mul_overflows(b, true)).map(|()| a.mul(b))
        }
        BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem => divide(op, flags, a, b),
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => shift(op, flags, a, b),
        BinaryOp::And => Ok(a.and(b)),
        BinaryOp::Or => poison_if(flags.contains(Flags::DISJOINT) && !a.and(b).is_zero()).map(|()| a.or(b)),
        BinaryOp::Xor => Ok(a.xor(b)),
    }
}

#[inline(always)]
fn divide(op: BinaryOp, flags: Flags, a: &Int, b: &Int) -> Result<Int, Abnormal> {
    if b.is_zero() {
        return Err(Abnormal::Undefined("division by zero"));
    }
    if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && b.is_all_ones() && a.is_signed_min() {
        return Err(Abnormal::Undefined("signed division overflows"));
    }
    let result = match op {
        BinaryOp::UDiv => a.udiv(b),
        BinaryOp::SDiv => a.sdiv(b),
        BinaryOp::URem => a.urem(b),
        _ => a.srem(b),
    };
    poison_if(flags.contains(Flags::EXACT) && result.mul(b) != *a).map(|()| result)
}

#[inline(always)]
fn shift(op: BinaryOp, flags: Flags, a: &Int, b: &Int) -> Result<Int, Abnormal> {
    let amount = b.to_u64().filter(|&amount| amount < a.width().into()).ok_or(Abnormal::Poison)? as u32;
    let result = match op {
        BinaryOp::Shl => a.shl(amount),
        BinaryOp::LShr => a.lshr(amount),
        _ => a.ashr(amount),
    };
    poison_if(flags.contains(Flags::NUW) && result.lshr(amount) != *a)?;
    poison_if(flags.contains(Flags::NSW) && result.ashr(amount) != *a)?;
    poison_if(flags.contains(Flags::EXACT) && result.shl(amount) != *a)?;
    Ok(result)
}

#[inline(always)]
pub fn icmp(predicate: IntPredicate, flags: Flags, a: &Int, b: &Int) -> Result<bool, Abnormal> {
    poison_if(flags.contains(Flags::SAMESIGN) && a.is_negative() != b.is_negative())?;
    Ok(predicate.accepts(if predicate.is_signed() { a.cmp_signed(b) } else { a.cmp_unsigned(b) }))
}

keywords! {
    /// An intrinsic that gives a wrapped result, and whether it overflowed.
    Overflowing {
        SAdd = "sadd.with.overflow", UAdd = "uadd.with.overflow", SSub = "ssub.with.overflow",
        USub = "usub.with.overflow", SMul = "smul.with.overflow", UMul = "umul.with.overflow",
    }
}

impl Overflowing {
    /// The one that a call calls, if any.
    pub fn of(call: &Call) -> Option<Overflowing> {
        Self::ALL.iter().copied().find(|op| call.is_intrinsic(op.keyword()) && call.arguments.len() == 2)
    }

    #[inline]
    pub fn evaluate(self, a: &Int, b: &Int) -> (Int, bool) {
        let signed = matches!(self, Self::SAdd | Self::SSub | Self::SMul);
        match self {
            Self::SAdd | Self::UAdd => (a.add(b), a.add_overflows(b, signed)),
            Self::SSub | Self::USub => (a.sub(b), a.sub_overflows(b, signed)),
            Self::SMul | Self::UMul => (a.mul(b), a.mul_overflows(b, signed)),
        }
    }
}
