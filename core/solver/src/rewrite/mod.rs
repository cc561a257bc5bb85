//! The constructors of terms. Each rewrites towards a normal form, so that computations which differ only in their
//! spelling become the same [`Term`].

mod arithmetic;
mod bitwise;
mod compare;
mod derived;
mod slices;

pub(crate) use arithmetic::Linear;

use crate::term::{Node, Op};
use crate::{Term, Terms};

/// How far a rewrite follows operands of operands. This bounds the stack, whatever the depth of the term.
const MAX_NESTING: u32 = 24;

/// An associative operation with more operands than this is not flattened into its user, so that building a chain
/// costs linear time.
const MAX_FLATTENED: usize = 64;

impl Terms {
    /// Runs a rewrite that may recurse, unless too many are under way.
    fn descend(&mut self, rewrite: impl FnOnce(&mut Self) -> Option<Term>) -> Option<Term> {
        if self.nesting == MAX_NESTING {
            return None;
        }
        self.nesting += 1;
        let result = rewrite(self);
        self.nesting -= 1;
        result
    }

    /// The operation of `term`, applied to other operands.
    pub(crate) fn rebuild(&mut self, term: Term, x: &[Term]) -> Term {
        let Node { op, width, .. } = self.node(term).clone();
        match op {
            Op::Const(_) | Op::Var(_) => term,
            Op::Apply(function) => self.apply(function, x),
            Op::Sum { constant, coefficients } => self.weighted_sum(constant, x.iter().copied().zip(coefficients)),
            Op::Product => self.fold(x, Self::mul),
            Op::Udiv => self.udiv(x[0], x[1]),
            Op::Urem => self.urem(x[0], x[1]),
            Op::And | Op::Or | Op::Xor => self.bitwise(op, x),
            Op::Shl => self.shl(x[0], x[1]),
            Op::Lshr => self.lshr(x[0], x[1]),
            Op::Ashr => self.ashr(x[0], x[1]),
            Op::Extract { low } => self.extract(x[0], low, width),
            Op::Concat => self.fold(x, Self::concat),
            Op::Sext => self.sext(x[0], width),
            Op::Ite => self.ite(x[0], x[1], x[2]),
            Op::Eq => self.eq(x[0], x[1]),
            Op::Ult => self.ult(x[0], x[1]),
            Op::Slt => self.slt(x[0], x[1]),
        }
    }

    fn fold(&mut self, operands: &[Term], combine: fn(&mut Self, Term, Term) -> Term) -> Term {
        operands[1..].iter().fold(operands[0], |left, &right| combine(self, left, right))
    }

    fn is_zero(&self, term: Term) -> bool {
        self.as_constant(term).is_some_and(|value| value.is_zero())
    }

    fn is_known_non_negative(&self, term: Term) -> bool {
        !self.possible_ones(term).is_negative()
    }
}
