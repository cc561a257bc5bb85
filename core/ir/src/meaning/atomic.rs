//! What `atomicrmw` leaves in memory.

use super::{Intrinsic, Scalar, float_binary};
use crate::{AtomicOp, Flags, FloatOp, Int};

/// The new contents, given the old ones and the operand. `None` if the operation is not one for this type.
pub fn atomic_update(op: AtomicOp, scalar: Scalar, old: &Int, operand: &Int) -> Option<Int> {
    let intrinsic = |intrinsic: Intrinsic| intrinsic.evaluate(scalar, scalar, &[old.clone(), operand.clone()])?.ok();
    let float = |op| match scalar {
        Scalar::Float(kind) => float_binary(op, Flags::empty(), kind, old, operand).ok(),
        Scalar::Int(_) => None,
    };
    let (order, one) = (old.cmp_unsigned(operand), Int::one(old.width()));
    match op {
        AtomicOp::Xchg => Some(operand.clone()),
        AtomicOp::Add => Some(old.add(operand)),
        AtomicOp::Sub => Some(old.sub(operand)),
        AtomicOp::And => Some(old.and(operand)),
        AtomicOp::Nand => Some(old.and(operand).not()),
        AtomicOp::Or => Some(old.or(operand)),
        AtomicOp::Xor => Some(old.xor(operand)),
        AtomicOp::UIncWrap => Some(if order.is_ge() { Int::zero(old.width()) } else { old.add(&one) }),
        AtomicOp::UDecWrap => Some(if old.is_zero() || order.is_gt() { operand.clone() } else { old.sub(&one) }),
        AtomicOp::USubCond => Some(if order.is_ge() { old.sub(operand) } else { old.clone() }),
        AtomicOp::USubSat => intrinsic(Intrinsic::USubSat),
        AtomicOp::Max => intrinsic(Intrinsic::SMax),
        AtomicOp::Min => intrinsic(Intrinsic::SMin),
        AtomicOp::UMax => intrinsic(Intrinsic::UMax),
        AtomicOp::UMin => intrinsic(Intrinsic::UMin),
        AtomicOp::FAdd => float(FloatOp::Add),
        AtomicOp::FSub => float(FloatOp::Sub),
        AtomicOp::FMax => intrinsic(Intrinsic::MaxNum),
        AtomicOp::FMin => intrinsic(Intrinsic::MinNum),
        AtomicOp::FMaximum => intrinsic(Intrinsic::Maximum),
        AtomicOp::FMinimum => intrinsic(Intrinsic::Minimum),
    }
}
