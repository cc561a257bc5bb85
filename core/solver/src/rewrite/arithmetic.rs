//! Sums and products as polynomials modulo two to the width; division; shifts.

use super::MAX_FLATTENED;
use crate::term::{Op, Operands};
use crate::{BitVec, Term, Terms};

/// A product of sums is multiplied out only if that gives at most this many monomials.
const MAX_EXPANSION: usize = 16;

/// Repeated squaring doubles the number of factors, so it needs a bound of its own.
const MAX_DEGREE: usize = 8;

/// A constant plus multiples of terms.
pub(crate) struct Linear {
    pub constant: BitVec,
    /// Sorted by term. No term is there twice, and no coefficient is zero.
    pub summands: Vec<(Term, BitVec)>,
}

impl Linear {
    pub fn scale(&mut self, factor: &BitVec) {
        self.constant = self.constant.mul(factor);
        self.summands.retain_mut(|(_, coefficient)| {
            *coefficient = coefficient.mul(factor);
            !coefficient.is_zero()
        });
    }
}

impl Terms {
    /// Flattens `constant + Σ coefficient·term`, and collects like terms.
    fn collect(&self, mut constant: BitVec, parts: impl IntoIterator<Item = (Term, BitVec)>) -> Linear {
        let mut summands = Vec::new();
        for (term, factor) in parts {
            assert_eq!(self.width(term), constant.width(), "operands have the same width");
            match self.op(term) {
                Op::Const(value) => constant = constant.add(&value.mul(&factor)),
                Op::Sum { constant: offset, coefficients } if coefficients.len() <= MAX_FLATTENED => {
                    constant = constant.add(&offset.mul(&factor));
                    let scaled = coefficients.iter().map(|coefficient| coefficient.mul(&factor));
                    summands.extend(self.operands(term).iter().copied().zip(scaled));
                }
                _ => summands.push((term, factor)),
            }
        }
        summands.sort_by_key(|&(term, _)| term);
        summands.dedup_by(|next, kept| {
            let alike = next.0 == kept.0;
            if alike {
                kept.1 = kept.1.add(&next.1);
            }
            alike
        });
        summands.retain(|(_, coefficient)| !coefficient.is_zero());
        Linear { constant, summands }
    }

    fn linear(&self, term: Term) -> Linear {
        let width = self.width(term);
        self.collect(BitVec::zero(width), [(term, BitVec::one(width))])
    }

    /// `a - b`, without making a term of it.
    pub(crate) fn difference(&self, a: Term, b: Term) -> Linear {
        let width = self.width(a);
        self.collect(BitVec::zero(width), [(a, BitVec::one(width)), (b, BitVec::ones(width))])
    }

    pub(crate) fn sum(&mut self, Linear { constant, summands }: Linear) -> Term {
        match &summands[..] {
            [] => self.constant(constant),
            [(term, coefficient)] if coefficient.is_one() && constant.is_zero() => *term,
            _ => {
                let width = constant.width();
                let (operands, coefficients): (Operands, Vec<_>) = summands.into_iter().unzip();
                self.intern(Op::Sum { constant, coefficients: coefficients.into() }, width, &operands)
            }
        }
    }

    pub(super) fn weighted_sum(&mut self, constant: BitVec, parts: impl IntoIterator<Item = (Term, BitVec)>) -> Term {
        self.sum(self.collect(constant, parts))
    }

    fn scale(&mut self, term: Term, factor: BitVec) -> Term {
        self.weighted_sum(BitVec::zero(factor.width()), [(term, factor)])
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        self.weighted_sum(BitVec::zero(width), [(a, BitVec::one(width)), (b, BitVec::one(width))])
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        self.sum(self.difference(a, b))
    }

    pub fn neg(&mut self, a: Term) -> Term {
        self.scale(a, BitVec::ones(self.width(a)))
    }

    /// Inverts every bit. For a condition, this is its negation.
    pub fn not(&mut self, a: Term) -> Term {
        let ones = BitVec::ones(self.width(a));
        self.weighted_sum(ones.clone(), [(a, ones)])
    }

    /// The `x` of `~x`.
    pub(crate) fn as_not(&self, term: Term) -> Option<Term> {
        let Op::Sum { constant, coefficients } = self.op(term) else { return None };
        (constant.is_ones() && matches!(&coefficients[..], [only] if only.is_ones())).then(|| self.operands(term)[0])
    }

    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        let width = self.common_width(a, b);
        if width == 1 {
            return self.and(a, b);
        }
        // (x / y)·y = x - x % y, also for a zero divisor. A quotient is younger than its divisor.
        if let (Op::Udiv, &[x, y]) = (self.op(a.max(b)), self.operands(a.max(b)))
            && y == a.min(b)
            && self.as_constant(y).is_none()
        {
            let remainder = self.urem(x, y);
            return self.sub(x, remainder);
        }
        let (left, right) = (self.linear(a), self.linear(b));
        if left.summands.len() * right.summands.len() > MAX_EXPANSION {
            return self.monomial(a, b);
        }
        // (k + Σx)·(l + Σy) = k·b + l·Σx + Σx·Σy
        let mut parts = vec![(b, left.constant)];
        for (x, of_x) in left.summands {
            parts.push((x, of_x.mul(&right.constant)));
            for (y, of_y) in &right.summands {
                parts.push((self.monomial(x, *y), of_x.mul(of_y)));
            }
        }
        self.weighted_sum(BitVec::zero(width), parts)
    }

    fn monomial(&mut self, a: Term, b: Term) -> Term {
        let mut factors = Operands::new();
        for term in [a, b] {
            match self.op(term) {
                Op::Product => factors.extend_from_slice(self.operands(term)),
                _ => factors.push(term),
            }
        }
        if factors.len() > MAX_DEGREE {
            factors = Operands::from_slice(&[a, b]);
        }
        factors.sort_unstable();
        self.intern(Op::Product, self.width(a), &factors)
    }

    /// Unsigned division. As in SMT-LIB, a zero divisor gives all ones.
    pub fn udiv(&mut self, a: Term, b: Term) -> Term {
        let width = self.common_width(a, b);
        if let Some(divisor) = self.as_constant(b) {
            if let Some(dividend) = self.as_constant(a) {
                return self.constant(dividend.udiv(divisor));
            } else if divisor.is_zero() {
                return self.int(width, -1);
            } else if self.possible_ones(a) < divisor {
                return self.int(width, 0);
            } else if let Some(distance) = divisor.exact_log2() {
                return self.lshr_by(a, distance);
            }
        }
        self.intern(Op::Udiv, width, &[a, b])
    }

    /// Unsigned remainder. As in SMT-LIB, a zero divisor gives the dividend.
    pub fn urem(&mut self, a: Term, b: Term) -> Term {
        let width = self.common_width(a, b);
        if let Some(divisor) = self.as_constant(b) {
            if let Some(dividend) = self.as_constant(a) {
                return self.constant(dividend.urem(divisor));
            } else if divisor.is_zero() || self.possible_ones(a) < divisor {
                return a;
            } else if let Some(bits) = divisor.exact_log2() {
                let mask = self.constant(BitVec::low_mask(width, bits));
                return self.and(a, mask);
            }
        }
        if a == b || self.is_zero(a) { self.int(width, 0) } else { self.intern(Op::Urem, width, &[a, b]) }
    }

    /// Shifts left. A distance of the width or more gives zero.
    pub fn shl(&mut self, a: Term, distance: Term) -> Term {
        let width = self.common_width(a, distance);
        match self.as_constant(distance) {
            Some(distance) => self.scale(a, BitVec::power_of_two(width, distance.distance())),
            None if self.is_zero(a) => a,
            None => self.intern(Op::Shl, width, &[a, distance]),
        }
    }

    /// Shifts zeros in from the left. A distance of the width or more gives zero.
    pub fn lshr(&mut self, a: Term, distance: Term) -> Term {
        let width = self.common_width(a, distance);
        match self.as_constant(distance) {
            Some(distance) => self.lshr_by(a, distance.distance()),
            None if self.is_zero(a) => a,
            None => self.intern(Op::Lshr, width, &[a, distance]),
        }
    }

    fn lshr_by(&mut self, a: Term, distance: u32) -> Term {
        let width = self.width(a);
        if distance >= self.possible_ones(a).significant_bits() {
            return self.int(width, 0);
        }
        let kept = self.extract(a, distance, width - distance);
        self.zext(kept, width)
    }

    /// Shifts the sign in from the left. A distance of the width or more leaves only the sign.
    pub fn ashr(&mut self, a: Term, distance: Term) -> Term {
        let width = self.common_width(a, distance);
        if self.is_known_non_negative(a) {
            return self.lshr(a, distance);
        }
        let Some(distance) = self.as_constant(distance).map(|distance| distance.distance().min(width - 1)) else {
            return self.intern(Op::Ashr, width, &[a, distance]);
        };
        let kept = self.extract(a, distance, width - distance);
        self.sext(kept, width)
    }
}
