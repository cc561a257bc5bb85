//! Integer arithmetic and comparisons.

use super::{Abnormal, poison_if};
use crate::{BinaryOp, Flags, Int, IntPredicate};

#[inline(always)]
pub fn binary(op: BinaryOp, flags: Flags, a: &Int, b: &Int) -> Result<Int, Abnormal> {
    let wrapping = |overflows: fn(&Int, &Int, bool) -> bool| {
        poison_if(flags.contains(Flags::NUW) && overflows(a, b, false))?;
        poison_if(flags.contains(Flags::NSW) && overflows(a, b, true))
    };
    match op {
        BinaryOp::Add => wrapping(Int::add_overflows).map(|()| a.add(b)),
        BinaryOp::Sub => wrapping(Int::sub_overflows).map(|()| a.sub(b)),
        BinaryOp::Mul => wrapping(Int::mul_overflows).map(|()| a.mul(b)),
        BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem => divide(op, flags, a, b),
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => shift(op, flags, a, b),
        BinaryOp::And => Ok(a.and(b)),
        BinaryOp::Or => poison_if(flags.contains(Flags::DISJOINT) && !a.and(b).is_zero()).map(|()| a.or(b)),
        BinaryOp::Xor => Ok(a.xor(b)),
    }
}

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

#[inline]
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
