//! What the shape of a term says about the values that it can have.

use rustc_hash::FxHashMap;

use crate::term::Op;
use crate::{BitVec, Term, Terms};

/// The numbers from `low` to `high` that are a multiple of `2^stride` past `low`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progression {
    pub low: u64,
    pub high: u64,
    pub stride: u32,
}

impl Terms {
    /// A progression with every value of a term of at most 64 bits.
    pub fn progression(&self, term: Term) -> Progression {
        let of_sum = || {
            let Op::Sum { constant, coefficients } = self.op(term) else { return None };
            let mut sum = Progression { low: number(constant), high: number(constant), stride: u64::BITS - 1 };
            for (&operand, factor) in self.operands(term).iter().zip(coefficients) {
                let (part, factor) = (self.progression_of_bits(operand), number(factor));
                sum.low = sum.low.checked_add(part.low.checked_mul(factor)?)?;
                sum.high = sum.high.checked_add(part.high.checked_mul(factor)?)?;
                sum.stride = sum.stride.min(part.stride + factor.trailing_zeros());
            }
            (sum.high <= number(&BitVec::ones(self.width(term)))).then_some(sum)
        };
        of_sum().unwrap_or_else(|| self.progression_of_bits(term))
    }

    fn progression_of_bits(&self, term: Term) -> Progression {
        let (mut low, mut position) = (0, self.width(term));
        let parts = if *self.op(term) == Op::Concat { self.operands(term) } else { std::slice::from_ref(&term) };
        for &part in parts {
            position -= self.width(part);
            low |= self.as_constant(part).map_or(0, |bits| number(bits) << position);
        }
        let high = number(self.possible_ones(term));
        Progression { low, high, stride: (high - low).trailing_zeros().min(u64::BITS - 1) }
    }

    /// No fewer than the values that a term can have.
    pub fn count_values(&self, root: Term) -> u32 {
        let mut counts: FxHashMap<Term, u32> = FxHashMap::default();
        for term in self.cone(&[root]) {
            let each = self.operands(term).iter().map(|operand| counts[operand]);
            let count = match self.op(term) {
                Op::Var(_) | Op::Apply(_) => u32::MAX,
                Op::Ite => each.skip(1).fold(0, u32::saturating_add),
                _ => each.fold(1, u32::saturating_mul),
            };
            counts.insert(term, count.min(2u32.saturating_pow(self.possible_ones(term).count_ones())));
        }
        counts[&root]
    }
}

fn number(bits: &BitVec) -> u64 {
    bits.to_u128().and_then(|number| number.try_into().ok()).expect("the term has at most 64 bits")
}
