//! Equality, order and choice.

use super::Linear;
use crate::term::{Node, Op};
use crate::{BitVec, Term, Terms};

impl Terms {
    /// Equality. Its normal form depends only on `a - b` up to sign, so what both sides share cancels.
    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        if self.common_width(a, b) == 1 {
            let differ = self.xor(a, b);
            return self.not(differ);
        }
        let difference = self.difference(a, b);
        let alignment = |(term, factor): &(Term, BitVec)| {
            self.possible_ones(*term).trailing_zeros() + factor.trailing_zeros() // of their product
        };
        let Some(alignment) = difference.summands.iter().map(alignment).min() else {
            return self.bool(difference.constant.is_zero());
        };
        if !difference.constant.is_zero() && difference.constant.trailing_zeros() < alignment {
            return self.bool(false);
        }
        let (left, right) = self.balance(difference);
        let simpler = self.descend(|terms| match terms.as_constant(right).cloned() {
            Some(value) => terms.eq_constant(left, value),
            None => terms.eq_of_alike(left, right),
        });
        simpler.unwrap_or_else(|| self.intern(Op::Eq, 1, &[left, right]))
    }

    /// Turns `difference == 0` into two sides with positive coefficients, the constant on the right.
    fn balance(&mut self, mut difference: Linear) -> (Term, Term) {
        let width = difference.constant.width();
        let is_subtracted = |coefficient: &BitVec| coefficient.neg() < *coefficient;
        if let [(_, only)] = &difference.summands[..]
            && let Some(inverse) = only.inverse()
        {
            difference.scale(&inverse);
        } else if is_subtracted(&difference.summands[0].1) {
            difference.scale(&BitVec::ones(width));
        }
        let (subtracted, added) = difference.summands.into_iter().partition(|(_, factor)| is_subtracted(factor));
        let mut right = Linear { constant: difference.constant, summands: subtracted };
        right.scale(&BitVec::ones(width));
        (self.sum(Linear { constant: BitVec::zero(width), summands: added }), self.sum(right))
    }

    fn eq_value(&mut self, term: Term, value: BitVec) -> Term {
        let constant = self.constant(value);
        self.eq(term, constant)
    }

    fn eq_constant(&mut self, term: Term, value: BitVec) -> Option<Term> {
        if self.possible_ones(term).and(&value) != value {
            return Some(self.bool(false));
        }
        let Node { op, operands, width } = self.node(term).clone();
        let is_constant = |term| self.as_constant(term).is_some();
        Some(match (op, &operands[..]) {
            (Op::Ite, &[condition, then, otherwise]) if is_constant(then) || is_constant(otherwise) => {
                let (then, otherwise) = (self.eq_value(then, value.clone()), self.eq_value(otherwise, value));
                self.ite(condition, then, otherwise)
            }
            (Op::Xor, &[a, b]) if value.is_zero() => self.eq(a, b),
            (Op::Xor, &[a, b]) => self.eq_value(a, value.xor(self.as_constant(b)?)),
            (Op::Sext, &[inner]) => {
                let narrow = value.resize(self.width(inner));
                if narrow.sext(width) == value { self.eq_value(inner, narrow) } else { self.bool(false) }
            }
            (Op::Concat, parts) if parts.iter().filter(|&&part| !is_constant(part)).count() == 1 => {
                let mut low = width;
                let mut each = Vec::new();
                for &part in parts {
                    low -= self.width(part);
                    each.push(self.eq_value(part, value.extract(low, self.width(part))));
                }
                self.all(&each)
            }
            _ => return None,
        })
    }

    fn eq_of_alike(&mut self, a: Term, b: Term) -> Option<Term> {
        let (a, b) = self.both(a, b, Self::as_zext).or_else(|| self.both(a, b, Self::as_sext))?;
        Some(self.eq(a, b))
    }

    /// The operands of two extensions of one kind from one width.
    fn both(&self, a: Term, b: Term, narrow: fn(&Self, Term) -> Option<Term>) -> Option<(Term, Term)> {
        narrow(self, a).zip(narrow(self, b)).filter(|&(a, b)| self.width(a) == self.width(b))
    }

    pub fn ne(&mut self, a: Term, b: Term) -> Term {
        let equal = self.eq(a, b);
        self.not(equal)
    }

    /// Unsigned less-than. For greater-than, swap the operands.
    pub fn ult(&mut self, a: Term, b: Term) -> Term {
        let width = self.common_width(a, b);
        match (self.as_constant(a), self.as_constant(b)) {
            _ if a == b || self.is_zero(b) => return self.bool(false),
            (Some(low), _) if low >= self.possible_ones(b) => return self.bool(false),
            (_, Some(high)) if self.possible_ones(a) < high => return self.bool(true),
            (Some(low), _) if low.is_zero() => return self.ne(a, b),
            (_, Some(high)) if high.is_ones() => return self.ne(a, b),
            (_, Some(high)) if high.is_one() => return self.eq_value(a, BitVec::zero(width)),
            // Constants go to the right: `k < b` is `!(b < k + 1)`.
            (Some(low), _) => {
                let next = self.constant(low.add(&BitVec::one(width)));
                return self.ule(next, b);
            }
            _ => {}
        }
        if width == 1 {
            let clear = self.not(a);
            return self.and(clear, b);
        }
        let narrow = self.both(a, b, Self::as_zext).or_else(|| self.both(a, b, Self::as_sext));
        let simpler = narrow.and_then(|(a, b)| self.descend(|terms| Some(terms.ult(a, b))));
        simpler.unwrap_or_else(|| self.intern(Op::Ult, 1, &[a, b]))
    }

    /// Signed less-than. For greater-than, swap the operands.
    pub fn slt(&mut self, a: Term, b: Term) -> Term {
        let width = self.common_width(a, b);
        let min = BitVec::power_of_two(width, width - 1);
        match (self.as_constant(a), self.as_constant(b)) {
            _ if a == b => return self.bool(false),
            _ if width == 1 => return self.ult(b, a),
            _ if self.is_known_non_negative(a) && self.is_known_non_negative(b) => return self.ult(a, b),
            (Some(low), Some(high)) => return self.bool(low.slt(high)),
            (_, Some(high)) if *high == min => return self.bool(false),
            (_, Some(high)) if high.is_negative() && self.is_known_non_negative(a) => return self.bool(false),
            (Some(low), _) if *low == min.not() => return self.bool(false),
            (Some(low), _) => {
                let next = self.constant(low.add(&BitVec::one(width)));
                return self.sle(next, b);
            }
            _ => {}
        }
        let simpler = self.both(a, b, Self::as_sext).and_then(|(a, b)| self.descend(|terms| Some(terms.slt(a, b))));
        simpler.unwrap_or_else(|| self.intern(Op::Slt, 1, &[a, b]))
    }

    pub fn ule(&mut self, a: Term, b: Term) -> Term {
        let greater = self.ult(b, a);
        self.not(greater)
    }

    pub fn sle(&mut self, a: Term, b: Term) -> Term {
        let greater = self.slt(b, a);
        self.not(greater)
    }

    /// If-then-else.
    pub fn ite(&mut self, mut condition: Term, mut then: Term, mut otherwise: Term) -> Term {
        assert_eq!(self.width(condition), 1, "a condition has one bit");
        let width = self.common_width(then, otherwise);
        if let Some(positive) = self.as_not(condition) {
            (condition, then, otherwise) = (positive, otherwise, then);
        }
        let (then, otherwise) = (self.assuming(condition, true, then), self.assuming(condition, false, otherwise));
        if let Some(holds) = self.as_bool(condition) {
            return if holds { then } else { otherwise };
        }
        let compared = if *self.op(condition) == Op::Eq { self.operands(condition) } else { &[] };
        if then == otherwise || compared == [then, otherwise] || compared == [otherwise, then] {
            return otherwise;
        }
        match (self.as_bool(then), self.as_bool(otherwise)) {
            (Some(true), _) => self.or(condition, otherwise),
            (_, Some(false)) => self.and(condition, then),
            (_, Some(true)) => self.implies(condition, then),
            (Some(false), _) => {
                let unless = self.not(condition);
                self.and(unless, otherwise)
            }
            _ => self.intern(Op::Ite, width, &[condition, then, otherwise]),
        }
    }

    /// What an arm is, given the value of the condition that selects it.
    fn assuming(&mut self, condition: Term, holds: bool, arm: Term) -> Term {
        match (self.op(arm), self.operands(arm)) {
            _ if arm == condition => self.bool(holds),
            (Op::Ite, &[inner, then, _]) if inner == condition && holds => then,
            (Op::Ite, &[inner, _, otherwise]) if inner == condition => otherwise,
            _ => arm,
        }
    }
}
