//! Linear forms over the integers.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

/// An integer unknown.
pub(super) type Unknown = u32;

/// Values of unknowns. Those that it does not list are zero.
pub(super) type Point = BTreeMap<Unknown, BigInt>;

/// A sum of multiples of unknowns, sorted by unknown, without zero coefficients.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Form(pub Vec<(Unknown, BigInt)>);

impl Form {
    pub fn of(unknown: Unknown) -> Self {
        Self(vec![(unknown, BigInt::one())])
    }

    pub fn coefficient(&self, unknown: Unknown) -> Option<&BigInt> {
        self.0.iter().find(|entry| entry.0 == unknown).map(|entry| &entry.1)
    }

    pub fn at(&self, point: &Point) -> BigInt {
        self.0.iter().filter_map(|(unknown, coefficient)| Some(coefficient * point.get(unknown)?)).sum()
    }

    pub fn scaled(&self, factor: &BigInt) -> Self {
        Self::default().plus(factor, self)
    }

    /// `self + factor·other`
    pub fn plus(mut self, factor: &BigInt, other: &Self) -> Self {
        for (unknown, coefficient) in &other.0 {
            match self.0.binary_search_by_key(unknown, |entry| entry.0) {
                Ok(index) => self.0[index].1 += factor * coefficient,
                Err(index) => self.0.insert(index, (*unknown, factor * coefficient)),
            }
        }
        self.0.retain(|entry| !entry.1.is_zero());
        self
    }

    /// Divides by the factor that leaves the coefficients coprime and the first one positive, and returns that factor.
    /// It is zero for the empty form.
    pub fn make_primitive(&mut self) -> BigInt {
        let Some((_, first)) = self.0.first() else { return BigInt::zero() };
        let mut factor = BigInt::one();
        if !self.0.iter().any(|entry| entry.1.magnitude().is_one()) {
            factor = self.0.iter().fold(BigInt::zero(), |common, entry| gcd(common, entry.1.abs()));
        }
        if first.is_negative() {
            factor = -factor;
        }
        if !factor.is_one() {
            self.0.iter_mut().for_each(|entry| entry.1 /= &factor);
        }
        factor
    }
}

/// Euclid's algorithm, which takes few steps for the powers of two and small numbers that occur here.
fn gcd(mut a: BigInt, mut b: BigInt) -> BigInt {
    while !b.is_zero() {
        (a, b) = (b.clone(), a.mod_floor(&b));
    }
    a
}
