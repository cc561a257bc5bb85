//! Which bits of a term can be one. This gives its alignment and an upper bound for the price of one mask.

use crate::term::{Node, Op};
use crate::{BitVec, Terms};

/// The mask of `node`, from those of its operands.
pub(crate) fn possible_ones(terms: &Terms, node: &Node) -> BitVec {
    let width = node.width;
    let mask = |index: usize| terms.possible_ones(node.operands[index]);
    let masks = node.operands.iter().map(|&operand| terms.possible_ones(operand));
    let divisor = || terms.as_constant(node.operands[1]).filter(|divisor| !divisor.is_zero());
    match &node.op {
        Op::Const(value) => value.clone(),
        Op::Sum { constant, coefficients } => masks
            .zip(coefficients)
            .fold(constant.clone(), |sum, (mask, factor)| of_sum(&sum, &of_multiple(mask, factor))),
        Op::Product => masks.fold(BitVec::one(width), |product, mask| of_product(&product, mask)),
        Op::Udiv => divisor().map_or(BitVec::ones(width), |divisor| at_most(&mask(0).udiv(divisor))),
        Op::Urem => match divisor() {
            Some(divisor) => at_most(mask(0).min(&divisor.sub(&BitVec::one(width)))),
            None => at_most(mask(0)),
        },
        Op::And => masks.fold(BitVec::ones(width), |all, mask| all.and(mask)),
        Op::Or | Op::Xor => masks.fold(BitVec::zero(width), |any, mask| any.or(mask)),
        Op::Shl => BitVec::ones(width).shl(mask(0).trailing_zeros()),
        Op::Lshr => at_most(mask(0)),
        Op::Extract { low } => mask(0).extract(*low, width),
        Op::Concat => masks.skip(1).fold(mask(0).clone(), |high, low| high.concat(low)),
        Op::Sext => mask(0).sext(width),
        Op::Ite => mask(1).or(mask(2)),
        Op::Var(_) | Op::Apply(_) | Op::Ashr | Op::Eq | Op::Ult | Op::Slt => BitVec::ones(width),
    }
}

fn at_most(bound: &BitVec) -> BitVec {
    BitVec::low_mask(bound.width(), bound.significant_bits())
}

/// The bits from `low` up to, but without, `high`.
fn between(width: u32, low: u32, high: u32) -> BitVec {
    BitVec::low_mask(width, high).and(&BitVec::ones(width).shl(low))
}

fn of_sum(a: &BitVec, b: &BitVec) -> BitVec {
    let either = a.or(b);
    if a.and(b).is_zero() {
        return either;
    }
    between(a.width(), either.trailing_zeros(), either.significant_bits() + 1)
}

fn of_multiple(mask: &BitVec, factor: &BitVec) -> BitVec {
    factor.exact_log2().map_or_else(|| of_product(mask, factor), |distance| mask.shl(distance))
}

fn of_product(a: &BitVec, b: &BitVec) -> BitVec {
    between(a.width(), a.trailing_zeros() + b.trailing_zeros(), a.significant_bits() + b.significant_bits())
}
