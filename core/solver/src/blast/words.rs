//! The textbook circuits for operations on words. A word is a slice of literals, least significant first.

use batsat::Lit;

use crate::BitVec;
use crate::circuit::Circuit;

pub(super) type Word = Vec<Lit>;

pub(super) fn invert(word: &[Lit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

/// Writes `value` with the digits 1 and -1, of which no two are neighbours: 7 is 8 - 1. Returns the place of each
/// digit, and whether it is negative.
pub(super) fn signed_digits(value: &BitVec) -> Vec<(u32, bool)> {
    let mut digits = Vec::new();
    let mut rest = value.clone();
    while !rest.is_zero() {
        let place = rest.trailing_zeros();
        let (negative, unit) = (rest.bit(place + 1), BitVec::power_of_two(value.width(), place));
        rest = if negative { rest.add(&unit) } else { rest.sub(&unit) };
        digits.push((place, negative));
    }
    digits
}

impl Circuit {
    pub(super) fn word(&self, value: &BitVec) -> Word {
        (0..value.width()).map(|index| self.constant(value.bit(index))).collect()
    }

    pub(super) fn zip(&mut self, a: &[Lit], b: &[Lit], gate: impl Fn(&mut Self, Lit, Lit) -> Lit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub(super) fn select(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Word {
        self.zip(then, otherwise, |circuit, a, b| circuit.mux(condition, a, b))
    }

    /// A ripple-carry adder that adds into `sum`, and returns the carry out.
    fn add_into(&mut self, sum: &mut [Lit], addend: &[Lit], mut carry: Lit) -> Lit {
        for (bit, &other) in sum.iter_mut().zip(addend) {
            let half = self.xor(*bit, other);
            (*bit, carry) = (self.xor(half, carry), self.majority([*bit, other, carry]));
        }
        carry
    }

    /// The constant comes last, so that sums which differ only in it share the rest.
    pub(super) fn weighted_sum(&mut self, words: &[&[Lit]], coefficients: &[BitVec], constant: &BitVec) -> Word {
        let mut sum = self.word(&BitVec::zero(constant.width()));
        let mut constant = constant.clone();
        for (&word, coefficient) in words.iter().zip(coefficients) {
            for (place, negative) in signed_digits(coefficient) {
                let addend = if negative { &invert(word) } else { word };
                self.add_into(&mut sum[place as usize..], addend, self.constant(false));
                if negative {
                    constant = constant.add(&BitVec::power_of_two(constant.width(), place)); // -x is ~x + 1
                }
            }
        }
        self.add_into(&mut sum, &self.word(&constant), self.constant(false));
        sum
    }

    pub(super) fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let mut product = vec![self.constant(false); a.len()];
        for (place, &digit) in b.iter().enumerate() {
            let row: Word = a[..a.len() - place].iter().map(|&bit| self.and(bit, digit)).collect();
            self.add_into(&mut product[place..], &row, self.constant(false));
        }
        product
    }

    /// Long division: the quotient and the remainder. A zero divisor always fits, which gives what SMT-LIB asks for.
    pub(super) fn divide(&mut self, dividend: &[Lit], divisor: &[Lit]) -> (Word, Word) {
        let zero = self.constant(false);
        // Below a divisor that cannot be zero, the remainder needs no more bits than the divisor has.
        let mut divisor = divisor.to_vec();
        if divisor.contains(&!zero) {
            while divisor.pop_if(|bit| *bit == zero).is_some() {}
        }
        let mut remainder = vec![zero; divisor.len()];
        divisor.push(zero);
        let complement = invert(&divisor);
        let mut quotient = dividend.to_vec();
        for bit in quotient.iter_mut().rev() {
            remainder.insert(0, *bit);
            let mut reduced = remainder.clone();
            *bit = self.add_into(&mut reduced, &complement, !zero);
            remainder.pop();
            remainder = self.select(*bit, &reduced, &remainder);
        }
        remainder.resize(dividend.len(), zero);
        (quotient, remainder)
    }

    /// A barrel shifter, which moves bits towards the least significant and brings in `fill`.
    pub(super) fn shift_right(&mut self, word: &[Lit], distance: &[Lit], fill: Lit) -> Word {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        let mut word = word.to_vec();
        for (stage, &taken) in distance[..stages].iter().enumerate() {
            let mut shifted = word[1 << stage..].to_vec();
            shifted.resize(word.len(), fill);
            word = self.select(taken, &shifted, &word);
        }
        let beyond = distance[stages..].iter().fold(self.constant(false), |any, &bit| self.or(any, bit));
        self.select(beyond, &vec![fill; word.len()], &word)
    }

    pub(super) fn shift_left(&mut self, word: &[Lit], distance: &[Lit]) -> Word {
        let mirrored: Word = word.iter().rev().copied().collect();
        self.shift_right(&mirrored, distance, self.constant(false)).into_iter().rev().collect()
    }

    pub(super) fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        self.zip(a, b, Self::xor).into_iter().fold(self.constant(true), |all, differs| self.and(all, !differs))
    }

    /// The borrow out of `a - b`.
    pub(super) fn unsigned_less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(self.constant(false), |borrow, (&a, &b)| self.majority([!a, b, borrow]))
    }

    /// The sign bits weigh the other way round.
    pub(super) fn signed_less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let sign = a.len() - 1;
        let borrow = self.unsigned_less(&a[..sign], &b[..sign]);
        self.majority([a[sign], !b[sign], borrow])
    }
}
