//! Systems of linear constraints over the integers. Each bound remembers what it was derived from.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::BitOr;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::form::{Form, Point, Unknown};

/// What a bound rests on, as sets of bits. With none, it always holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Reasons {
    premises: u128,
    pub splits: u64,
}

impl Reasons {
    /// Premises beyond 128 share their bits, which only makes an explanation longer.
    pub fn premise(index: usize) -> Self {
        Self { premises: 1 << (index % 128), splits: 0 }
    }

    pub fn split(depth: u32) -> Self {
        Self { premises: 0, splits: 1 << depth }
    }

    pub fn has_premise(self, index: usize) -> bool {
        self.premises & Self::premise(index).premises != 0
    }
}

impl BitOr for Reasons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { premises: self.premises | other.premises, splits: self.splits | other.splits }
    }
}

/// The constraints have no solution, for these reasons.
pub(super) struct Contradiction(pub Reasons);

#[derive(Clone)]
pub(super) struct Bound {
    pub value: BigInt,
    pub reasons: Reasons,
}

/// The values that a form may take, both ends included.
#[derive(Clone)]
pub(super) struct Range {
    pub low: Option<Bound>,
    pub high: Option<Bound>,
}

impl Range {
    pub fn new(low: Option<BigInt>, high: Option<BigInt>, reasons: Reasons) -> Self {
        let bound = |value| Bound { value, reasons };
        Self { low: low.map(bound), high: high.map(bound) }
    }

    /// The upper bound less the lower.
    pub fn span(&self) -> Option<BigInt> {
        Some(&self.high.as_ref()?.value - &self.low.as_ref()?.value)
    }

    pub fn is_point(&self) -> bool {
        matches!((&self.low, &self.high), (Some(low), Some(high)) if low.value == high.value)
    }

    /// The lower and upper bound of a multiple by `factor`, not yet multiplied.
    pub fn oriented(&self, factor: &BigInt) -> [Option<&Bound>; 2] {
        let [low, high] = [self.low.as_ref(), self.high.as_ref()];
        if factor.is_negative() { [high, low] } else { [low, high] }
    }

    /// The range of `p·x + q·y`, for `x` in this range and `y` in the other.
    fn combine(&self, p: &BigInt, other: &Self, q: &BigInt) -> Self {
        let (x, y) = (self.oriented(p), other.oriented(q));
        let [low, high] = [0, 1].map(|end| {
            let (x, y) = (x[end]?, y[end]?);
            Some(Bound { value: p * &x.value + q * &y.value, reasons: x.reasons | y.reasons })
        });
        Self { low, high }
    }

    /// The integers whose multiples by `factor` are in the range. This rounding is what the reals do not have.
    pub fn divide(self, factor: &BigInt) -> Self {
        if factor.is_one() {
            return self;
        }
        let [low, high] = self.oriented(factor);
        Self {
            low: low.map(|bound| Bound { value: Integer::div_ceil(&bound.value, factor), ..*bound }),
            high: high.map(|bound| Bound { value: bound.value.div_floor(factor), ..*bound }),
        }
    }

    /// Says whether that has left fewer values.
    pub fn intersect(&mut self, other: Self) -> Result<bool, Contradiction> {
        let low = other.low.filter(|new| self.low.as_ref().is_none_or(|old| new.value > old.value));
        let high = other.high.filter(|new| self.high.as_ref().is_none_or(|old| new.value < old.value));
        let has_changed = low.is_some() || high.is_some();
        self.low = low.or(self.low.take());
        self.high = high.or(self.high.take());
        match (&self.low, &self.high) {
            (Some(low), Some(high)) if low.value > high.value => Err(Contradiction(low.reasons | high.reasons)),
            _ => Ok(has_changed),
        }
    }
}

pub(super) type Row = (Form, Range);

/// How to get from a solution of a system back to one of the system before a step.
pub(super) enum Undo {
    /// The unknown was removed, and these were the rows that held it.
    Choose(Unknown, Vec<Row>),
    /// The unknown came to stand for itself plus this form.
    Subtract(Unknown, Form),
}

impl Undo {
    /// Chooses the value nearest to zero that the rows allow. After an inexact projection they may allow none, and the
    /// point is then no solution.
    pub fn apply(&self, point: &mut Point) {
        match self {
            Self::Choose(unknown, rows) => {
                let mut value = BigInt::zero();
                for (form, range) in rows {
                    let factor = form.coefficient(*unknown).expect("the row holds the unknown");
                    let [low, high] = range.oriented(factor);
                    let rest = form.at(point);
                    let least = low.map(|bound| Integer::div_ceil(&(&bound.value - &rest), factor));
                    let most = high.map(|bound| (&bound.value - &rest).div_floor(factor));
                    value = most.into_iter().fold(least.into_iter().fold(value, Ord::max), Ord::min);
                }
                point.insert(*unknown, value);
            }
            Self::Subtract(unknown, form) => {
                let shift = form.at(point);
                *point.entry(*unknown).or_default() -= shift;
            }
        }
    }
}

/// A range for each of some primitive forms, so that parallel constraints meet in one row.
#[derive(Clone, Default)]
pub(super) struct System {
    pub rows: BTreeMap<Form, Range>,
}

impl System {
    pub fn add(&mut self, mut form: Form, range: Range) -> Result<(), Contradiction> {
        if range.low.is_none() && range.high.is_none() {
            return Ok(());
        }
        let factor = form.make_primitive();
        if factor.is_zero() {
            return Range::new(Some(BigInt::zero()), Some(BigInt::zero()), Reasons::default())
                .intersect(range)
                .map(drop);
        }
        let row = match self.rows.entry(form) {
            Entry::Occupied(row) => row.into_mut(),
            Entry::Vacant(row) => row.insert(Range { low: None, high: None }),
        };
        row.intersect(range.divide(&factor)).map(drop)
    }

    fn take_rows_with(&mut self, unknown: Unknown) -> Vec<Row> {
        self.rows.extract_if(.., |form, _| form.coefficient(unknown).is_some()).collect()
    }

    /// Adds the combination of two rows in which `unknown` cancels.
    fn cancel(&mut self, unknown: Unknown, a: &Row, b: &Row) -> Result<(), Contradiction> {
        let [in_a, in_b] = [a, b].map(|row| row.0.coefficient(unknown).expect("both rows hold the unknown"));
        let minus_in_a = -in_a;
        self.add(a.0.scaled(in_b).plus(&minus_in_a, &b.0), a.1.combine(in_b, &b.1, &minus_in_a))
    }

    /// Removes `unknown` by means of an equation that holds it.
    pub fn substitute(&mut self, unknown: Unknown, equation: &Form) -> Result<Undo, Contradiction> {
        let equation = self.rows.remove_entry(equation).expect("the equation is a row");
        self.take_rows_with(unknown).iter().try_for_each(|row| self.cancel(unknown, row, &equation))?;
        Ok(Undo::Choose(unknown, vec![equation]))
    }

    /// Removes `unknown` as Fourier and Motzkin do: each of its lower bounds is at most each of its upper bounds.
    pub fn project(&mut self, unknown: Unknown) -> Result<Undo, Contradiction> {
        let rows = self.take_rows_with(unknown);
        for (index, a) in rows.iter().enumerate() {
            rows[..index].iter().try_for_each(|b| self.cancel(unknown, a, b))?;
        }
        Ok(Undo::Choose(unknown, rows))
    }

    /// One step of Euclid's algorithm on the coefficients of `equation`. It changes the meaning of the unknown with the
    /// least of them by adding multiples of the others, which maps solutions one to one.
    pub fn shrink_coefficients(&mut self, equation: &Form) -> Result<Undo, Contradiction> {
        let (pivot, least) = equation.0.iter().min_by_key(|entry| entry.1.magnitude()).expect("no row is empty");
        let others = equation.0.iter().filter(|entry| entry.0 != *pivot);
        let shift = Form(others.map(|(unknown, coefficient)| (*unknown, coefficient / least)).collect());
        for (form, range) in self.take_rows_with(*pivot) {
            let factor = -form.coefficient(*pivot).expect("the row holds the pivot");
            self.add(form.plus(&factor, &shift), range)?;
        }
        Ok(Undo::Subtract(*pivot, shift))
    }
}
