//! Operations that are defined by others, and so need no rules or circuits of their own.

use crate::{BitVec, Term, Terms};

type Binary = fn(&mut Terms, Term, Term) -> Term;

impl Terms {
    pub fn is_negative(&mut self, a: Term) -> Term {
        let zero = self.int(self.width(a), 0);
        self.slt(a, zero)
    }

    fn negate_if(&mut self, condition: Term, a: Term) -> Term {
        let negated = self.neg(a);
        self.ite(condition, negated, a)
    }

    /// The magnitude. That of the least value is the least value.
    pub fn abs(&mut self, a: Term) -> Term {
        let negative = self.is_negative(a);
        self.negate_if(negative, a)
    }

    fn on_magnitudes(&mut self, op: Binary, a: Term, b: Term) -> Term {
        let (a, b) = (self.abs(a), self.abs(b));
        op(self, a, b)
    }

    fn signs_differ(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = (self.is_negative(a), self.is_negative(b));
        self.xor(a, b)
    }

    /// Signed division, rounding to zero. A zero divisor gives 1 for a negative dividend, and otherwise -1.
    pub fn sdiv(&mut self, a: Term, b: Term) -> Term {
        let (negative, quotient) = (self.signs_differ(a, b), self.on_magnitudes(Self::udiv, a, b));
        self.negate_if(negative, quotient)
    }

    /// The remainder with the sign of the dividend. A zero divisor gives the dividend.
    pub fn srem(&mut self, a: Term, b: Term) -> Term {
        let (negative, remainder) = (self.is_negative(a), self.on_magnitudes(Self::urem, a, b));
        self.negate_if(negative, remainder)
    }

    /// Whether a signed sum or difference changes when it is given the one more bit that makes it exact.
    fn needs_another_bit(&mut self, op: Binary, a: Term, b: Term) -> Term {
        let width = self.width(a) + 1;
        let wrapped = op(self, a, b);
        let [a, b, wrapped] = [a, b, wrapped].map(|term| self.sext(term, width));
        let exact = op(self, a, b);
        self.ne(exact, wrapped)
    }

    pub fn uadd_overflows(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = (a.min(b), a.max(b));
        let (a, b) = if self.as_constant(a).is_some() { (b, a) } else { (a, b) };
        let room = self.not(b);
        self.ult(room, a)
    }

    pub fn usub_overflows(&mut self, a: Term, b: Term) -> Term {
        self.ult(a, b)
    }

    pub fn umul_overflows(&mut self, a: Term, b: Term) -> Term {
        let width = self.common_width(a, b);
        if self.possible_ones(a).significant_bits() + self.possible_ones(b).significant_bits() <= width {
            return self.bool(false);
        }
        let [a, b] = [a, b].map(|term| self.zext(term, 2 * width));
        let exact = self.mul(a, b);
        let (high, zero) = (self.extract(exact, width, width), self.int(width, 0));
        self.ne(high, zero)
    }

    pub fn sadd_overflows(&mut self, a: Term, b: Term) -> Term {
        self.needs_another_bit(Self::add, a, b)
    }

    pub fn ssub_overflows(&mut self, a: Term, b: Term) -> Term {
        self.needs_another_bit(Self::sub, a, b)
    }

    pub fn smul_overflows(&mut self, a: Term, b: Term) -> Term {
        let width = self.common_width(a, b);
        let [a, b] = [a, b].map(|term| self.sext(term, 2 * width));
        let exact = self.mul(a, b);
        // Adding half of the narrow range moves the values that fit to those whose high half is zero.
        let half = self.constant(BitVec::power_of_two(2 * width, width - 1));
        let biased = self.add(exact, half);
        let (high, zero) = (self.extract(biased, width, width), self.int(width, 0));
        self.ne(high, zero)
    }

    fn bits(&mut self, a: Term) -> Vec<Term> {
        (0..self.width(a)).map(|index| self.extract(a, index, 1)).collect()
    }

    /// The number of bits that are set.
    pub fn ctpop(&mut self, a: Term) -> Term {
        let width = self.width(a);
        let count_width = width.ilog2() + 1;
        let bits: Vec<Term> = self.bits(a).into_iter().map(|bit| self.zext(bit, count_width)).collect();
        let count = self.fold(&bits, Self::add);
        self.zext(count, width)
    }

    /// The number of leading zeros: the width, for zero.
    pub fn ctlz(&mut self, a: Term) -> Term {
        let mut bits = self.bits(a);
        bits.reverse();
        self.index_of_first(&bits)
    }

    /// The number of trailing zeros: the width, for zero.
    pub fn cttz(&mut self, a: Term) -> Term {
        let bits = self.bits(a);
        self.index_of_first(&bits)
    }

    fn index_of_first(&mut self, bits: &[Term]) -> Term {
        let width = bits.len() as u32;
        let count_width = width.ilog2() + 1;
        let mut first = self.int(count_width, width.into());
        for (index, &bit) in bits.iter().enumerate().rev() {
            let index = self.int(count_width, index as i128);
            first = self.ite(bit, index, first);
        }
        self.zext(first, width)
    }
}
