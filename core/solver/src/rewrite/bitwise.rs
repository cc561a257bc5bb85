//! And, or and exclusive or, flattened and sorted. On one bit they are the Boolean connectives.

use super::MAX_FLATTENED;
use crate::term::Op;
use crate::{BitVec, Term, Terms};

impl Terms {
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.bitwise(Op::And, &[a, b])
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.bitwise(Op::Or, &[a, b])
    }

    pub fn xor(&mut self, a: Term, b: Term) -> Term {
        self.bitwise(Op::Xor, &[a, b])
    }

    /// The conjunction of conditions: true, for none.
    pub fn all(&mut self, conditions: &[Term]) -> Term {
        if conditions.is_empty() { self.bool(true) } else { self.bitwise(Op::And, conditions) }
    }

    /// The disjunction of conditions: false, for none.
    pub fn any(&mut self, conditions: &[Term]) -> Term {
        if conditions.is_empty() { self.bool(false) } else { self.bitwise(Op::Or, conditions) }
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let unless = self.not(premise);
        self.or(unless, conclusion)
    }

    pub(super) fn bitwise(&mut self, op: Op, operands: &[Term]) -> Term {
        let width = self.width(operands[0]);
        // Where no carry can arise or be kept, the operation is an addition, whose normal form is stronger.
        if (op == Op::Xor && width == 1) || (op != Op::And && width > 1 && self.are_disjoint(operands)) {
            return self.weighted_sum(BitVec::zero(width), operands.iter().map(|&term| (term, BitVec::one(width))));
        }
        let (constant, operands) = self.flatten(&op, operands);
        match op {
            Op::And => self.conjunction(constant, operands),
            Op::Or => self.disjunction(constant, operands),
            _ => self.parity(constant, &operands),
        }
    }

    fn are_disjoint(&self, operands: &[Term]) -> bool {
        let add = |seen: BitVec, mask: &BitVec| seen.and(mask).is_zero().then(|| seen.or(mask));
        let none = BitVec::zero(self.width(operands[0]));
        operands.iter().map(|&term| self.possible_ones(term)).try_fold(none, add).is_some()
    }

    /// Opens nested uses of `op`. Returns all constants folded into one, and the other operands sorted.
    fn flatten(&self, op: &Op, operands: &[Term]) -> (BitVec, Vec<Term>) {
        let width = self.width(operands[0]);
        let (mut constant, combine): (_, fn(&BitVec, &BitVec) -> BitVec) = match op {
            Op::And => (BitVec::ones(width), BitVec::and),
            Op::Or => (BitVec::zero(width), BitVec::or),
            _ => (BitVec::zero(width), BitVec::xor),
        };
        let mut flat = Vec::new();
        for &(mut term) in operands {
            self.common_width(term, operands[0]);
            if let (Op::Xor, Some(inverted)) = (op, self.as_not(term)) {
                (term, constant) = (inverted, constant.not());
            }
            let opens = self.op(term) == op && self.operands(term).len() <= MAX_FLATTENED;
            for &operand in if opens { self.operands(term) } else { std::slice::from_ref(&term) } {
                match self.as_constant(operand) {
                    Some(value) => constant = combine(&constant, value),
                    None => flat.push(operand),
                }
            }
        }
        flat.sort_unstable();
        (constant, flat)
    }

    fn conjunction(&mut self, mask: BitVec, mut operands: Vec<Term>) -> Term {
        let width = mask.width();
        if operands.is_empty() {
            return self.constant(mask);
        }
        let possible = operands.iter().fold(BitVec::ones(width), |all, &term| all.and(self.possible_ones(term)));
        if possible.and(&mask).is_zero() || self.has_complements(&operands) {
            return self.int(width, 0);
        }
        self.drop_absorbed(&mut operands, &Op::Or);
        if possible.and(&mask) == possible {
            return self.associative(Op::And, None, operands);
        }
        // A mask of one run of ones selects a field, which arithmetic can reason about.
        let (low, length) = (mask.trailing_zeros(), mask.count_ones());
        if low + length != mask.significant_bits() {
            return self.associative(Op::And, Some(mask), operands);
        }
        let whole = self.associative(Op::And, None, operands);
        let mut field = self.extract(whole, low, length);
        if low > 0 {
            let zeros = self.int(low, 0);
            field = self.concat(field, zeros);
        }
        self.zext(field, width)
    }

    fn disjunction(&mut self, constant: BitVec, mut operands: Vec<Term>) -> Term {
        if self.has_complements(&operands) {
            return self.int(constant.width(), -1);
        }
        operands.retain(|&term| self.possible_ones(term).or(&constant) != constant);
        if operands.is_empty() {
            return self.constant(constant);
        }
        self.drop_absorbed(&mut operands, &Op::And);
        self.associative(Op::Or, (!constant.is_zero()).then_some(constant), operands)
    }

    fn parity(&mut self, constant: BitVec, operands: &[Term]) -> Term {
        let odd: Vec<Term> = operands.chunk_by(Term::eq).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
        let width = constant.width();
        if odd.is_empty() {
            return self.constant(constant);
        }
        // Inverting all bits, or the top one, is arithmetic.
        let coefficient = match constant.trailing_zeros() {
            _ if constant.is_ones() => BitVec::ones(width),
            zeros if zeros >= width - 1 => BitVec::one(width),
            _ => return self.associative(Op::Xor, Some(constant), odd),
        };
        let rest = self.associative(Op::Xor, None, odd);
        self.weighted_sum(constant, [(rest, coefficient)])
    }

    fn has_complements(&self, sorted: &[Term]) -> bool {
        sorted.iter().filter_map(|&term| self.as_not(term)).any(|inverted| sorted.binary_search(&inverted).is_ok())
    }

    /// `a & a` and `a & (a | b)` are `a`, and so are their duals.
    fn drop_absorbed(&self, sorted: &mut Vec<Term>, dual: &Op) {
        sorted.dedup();
        let present = sorted.clone();
        let is_present = |term| present.binary_search(term).is_ok();
        sorted.retain(|&term| self.op(term) != dual || !self.operands(term).iter().any(is_present));
    }

    /// Interns sorted operands, followed by the constant.
    fn associative(&mut self, op: Op, constant: Option<BitVec>, mut operands: Vec<Term>) -> Term {
        operands.extend(constant.map(|value| self.constant(value)));
        match operands[..] {
            [only] => only,
            _ => self.intern(op, self.width(operands[0]), &operands),
        }
    }
}
