//! Extraction, concatenation and extension.
//!
//! Truncation is pushed towards the leaves, so that it does not matter at which width a value was computed. Higher
//! slices stay as they are, and name the term that they came from: that is how bytes are joined to the whole again.

use crate::term::{Node, Op, Operands};
use crate::{Term, Terms};

impl Terms {
    /// The `width` bits of `a` from bit `low` upwards.
    pub fn extract(&mut self, a: Term, low: u32, width: u32) -> Term {
        assert!(width > 0 && low + width <= self.width(a), "a slice lies within its operand");
        if width == self.width(a) {
            return a;
        } else if let Some(value) = self.as_constant(a) {
            return self.constant(value.extract(low, width));
        } else if let Some(&known) = self.extractions.get(&(a, low, width)) {
            return known;
        }
        let pushed = self.descend(|terms| {
            let slice = terms.push_extract(a, low, width)?;
            terms.extractions.insert((a, low, width), slice);
            Some(slice)
        });
        pushed.unwrap_or_else(|| self.intern(Op::Extract { low }, width, &[a]))
    }

    /// The low `width` bits.
    pub fn trunc(&mut self, a: Term, width: u32) -> Term {
        self.extract(a, 0, width)
    }

    fn push_extract(&mut self, a: Term, low: u32, width: u32) -> Option<Term> {
        let Node { op, operands, .. } = self.node(a).clone();
        Some(match op {
            Op::Extract { low: inner } => self.extract(operands[0], inner + low, width),
            Op::Concat => self.extract_from_parts(&operands, low, width),
            Op::Sext => {
                let inner_width = self.width(operands[0]);
                let low = low.min(inner_width - 1);
                let inside = self.extract(operands[0], low, width.min(inner_width - low));
                self.sext(inside, width)
            }
            _ if low > 0 => return None,
            Op::Sum { constant, coefficients } => {
                let narrow = self.trunc_each(&operands, width);
                let coefficients = coefficients.iter().map(|coefficient| coefficient.resize(width));
                self.weighted_sum(constant.resize(width), narrow.into_iter().zip(coefficients))
            }
            Op::Product | Op::And | Op::Or | Op::Xor => {
                let narrow = self.trunc_each(&operands, width);
                self.rebuild(a, &narrow)
            }
            Op::Ite => {
                let arms = self.trunc_each(&operands[1..], width);
                self.ite(operands[0], arms[0], arms[1])
            }
            _ => return None,
        })
    }

    fn trunc_each(&mut self, operands: &[Term], width: u32) -> Operands {
        operands.iter().map(|&operand| self.trunc(operand, width)).collect()
    }

    fn extract_from_parts(&mut self, parts: &[Term], low: u32, width: u32) -> Term {
        let mut pieces = Operands::new();
        let mut start = 0;
        for &part in parts.iter().rev() {
            let end = start + self.width(part);
            let (from, to) = (low.max(start), (low + width).min(end));
            if from < to {
                pieces.push(self.extract(part, from - start, to - from));
            }
            start = end;
        }
        pieces.reverse();
        self.fold(&pieces, Self::concat)
    }

    /// The bits of `high` above those of `low`.
    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        if let Some(whole) = self.fuse(high, low) {
            return whole;
        }
        let mut parts = self.parts(high);
        for mut part in self.parts(low) {
            while let Some(fused) = parts.last().and_then(|&above| self.fuse(above, part)) {
                parts.pop();
                part = fused;
            }
            parts.push(part);
        }
        match parts[..] {
            [only] => only,
            _ => self.intern(Op::Concat, self.width(high) + self.width(low), &parts),
        }
    }

    fn parts(&self, term: Term) -> Operands {
        match self.op(term) {
            Op::Concat if self.operands(term).len() <= super::MAX_FLATTENED => self.operands(term).into(),
            _ => Operands::from_slice(&[term]),
        }
    }

    /// One term for two neighbouring parts, if there is one.
    fn fuse(&mut self, high: Term, low: Term) -> Option<Term> {
        let low_width = self.width(low);
        let width = self.width(high) + low_width;
        match *self.op(high) {
            Op::Const(ref value) => Some(self.constant(value.concat(self.as_constant(low)?))),
            Op::Extract { low: seam } => {
                let (whole, start) = (self.operands(high)[0], seam.checked_sub(low_width)?);
                (self.extract(whole, start, low_width) == low).then(|| self.extract(whole, start, width))
            }
            Op::Sext => {
                let inner = self.operands(high)[0];
                let repeats_sign = self.width(inner) == 1 && self.extract(low, low_width - 1, 1) == inner;
                let fused = if repeats_sign { low } else { self.descend(|terms| terms.fuse(inner, low))? };
                Some(self.sext(fused, width))
            }
            _ => None,
        }
    }

    /// Extends with zeros to `width` bits in all.
    pub fn zext(&mut self, a: Term, width: u32) -> Term {
        assert!(width >= self.width(a), "an extension does not narrow");
        if width == self.width(a) {
            return a;
        }
        let zeros = self.int(width - self.width(a), 0);
        self.concat(zeros, a)
    }

    /// Extends with the sign to `width` bits in all.
    pub fn sext(&mut self, a: Term, width: u32) -> Term {
        assert!(width >= self.width(a), "an extension does not narrow");
        match self.op(a) {
            _ if width == self.width(a) || self.is_known_non_negative(a) => self.zext(a, width),
            Op::Const(value) => self.constant(value.sext(width)),
            Op::Sext => self.intern(Op::Sext, width, &[self.operands(a)[0]]),
            _ => self.intern(Op::Sext, width, &[a]),
        }
    }

    /// The operand of a zero extension.
    pub(crate) fn as_zext(&self, term: Term) -> Option<Term> {
        match (self.op(term), self.operands(term)) {
            (Op::Concat, &[high, low]) if self.is_zero(high) => Some(low),
            _ => None,
        }
    }

    pub(super) fn as_sext(&self, term: Term) -> Option<Term> {
        (*self.op(term) == Op::Sext).then(|| self.operands(term)[0])
    }
}
