//! Whether some inequalities have a solution in integers, by Fourier and Motzkin's elimination.
//!
//! An unknown is removed by requiring each of its lower bounds to be at most each of its upper bounds. Each new row is
//! divided by the common divisor of its coefficients, and its constant rounded down, as Pugh does. All that is derived is
//! true, so "no solution" is sure, and anything else means "perhaps". A product counts as an unknown of its own.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::{Polynomial, Variable};
use crate::{Interval, UNBOUNDED};

/// A nest of eight loops has about forty rows for two of its trips. Past this many, further ones are dropped.
const MAX_ROWS: usize = 300;

/// For each list of coefficients, a constant with which their sum is not negative.
#[derive(Default)]
struct System(BTreeMap<Vec<i128>, i128>);

pub(super) fn may_hold(constraints: &[Polynomial]) -> bool {
    range(constraints, &Polynomial::default()).is_some()
}

/// Bounds on a polynomial where all the constraints hold. `None` if they never do.
pub(super) fn range(constraints: &[Polynomial], polynomial: &Polynomial) -> Option<Interval> {
    // Column 0 is a new unknown, which is equal to the polynomial.
    let mut rows: Vec<(i128, Polynomial)> = constraints.iter().map(|constraint| (0, constraint.clone())).collect();
    rows.extend([(-1, polynomial.clone()), (1, polynomial.times(-1))]);
    rows.retain(|(_, row)| !row.is_lost());
    let mut columns: BTreeMap<&[Variable], usize> = BTreeMap::new();
    for (factors, _) in rows.iter().flat_map(|(_, row)| row.terms()).filter(|(factors, _)| !factors.is_empty()) {
        let next = columns.len() + 1;
        columns.entry(factors).or_insert(next);
    }
    let mut system = System::default();
    for (own, row) in &rows {
        let mut coefficients = vec![0; columns.len() + 1];
        coefficients[0] = *own;
        for (factors, coefficient) in row.terms().filter(|(factors, _)| !factors.is_empty()) {
            coefficients[columns[factors]] = coefficient;
        }
        system.add(coefficients, row.constant_term())?;
    }

    let mut left: Vec<usize> = (1..=columns.len()).collect();
    while let Some(position) = (0..left.len()).min_by_key(|&position| system.cost(left[position])) {
        system = system.without(left.swap_remove(position))?;
    }
    let mut range = Interval::new(-UNBOUNDED, UNBOUNDED);
    for (coefficients, constant) in system.0 {
        if coefficients[0] > 0 {
            range.low = range.low.max(-constant);
        } else {
            range.high = range.high.min(constant);
        }
    }
    if range.is_empty() { None } else { Some(range) }
}

impl System {
    /// `None` if the row is false.
    fn add(&mut self, mut coefficients: Vec<i128>, constant: i128) -> Option<()> {
        let divisor = coefficients
            .iter()
            .fold(0, |common: i128, coefficient| if common == 1 { 1 } else { common.gcd(coefficient) });
        if divisor == 0 {
            return if constant < 0 { None } else { Some(()) };
        }
        if divisor > 1 {
            coefficients.iter_mut().for_each(|coefficient| *coefficient /= divisor);
        }
        let constant = constant.div_euclid(divisor);
        if self.0.len() < MAX_ROWS {
            let known = self.0.entry(coefficients).or_insert(constant);
            *known = constant.min(*known);
        }
        Some(())
    }

    /// A row that holds an unknown with the coefficient 1, and whose opposite is there too.
    fn equation_for(&self, column: usize) -> Option<(&Vec<i128>, i128)> {
        let is_equation = |&(row, constant): &(&Vec<i128>, i128)| {
            row[column] == 1
                && self.0.get(&Vec::from_iter(row.iter().map(|coefficient| -coefficient))) == Some(&-constant)
        };
        self.0.iter().map(|(row, &constant)| (row, constant)).find(is_equation)
    }

    /// It is best to solve an equation. Nothing is lost either if all bounds of one side are on the unknown itself, and
    /// not on a multiple of it.
    fn cost(&self, column: usize) -> (bool, bool, usize) {
        let (mut counts, mut has_multiple) = ([0; 2], [false; 2]);
        for row in self.0.keys().filter(|row| row[column] != 0) {
            let side = usize::from(row[column] > 0);
            counts[side] += 1;
            has_multiple[side] |= row[column].abs() > 1;
        }
        (self.equation_for(column).is_none(), has_multiple == [true, true], counts[0] * counts[1])
    }

    fn without(&self, column: usize) -> Option<System> {
        let mut rest = System::default();
        let rows = |sign: i128| {
            self.0.iter().map(|(row, &constant)| (row, constant)).filter(move |(row, _)| row[column].signum() == sign)
        };
        for (row, constant) in rows(0) {
            rest.add(row.clone(), constant)?;
        }
        if let Some(equation) = self.equation_for(column) {
            for row in rows(1).chain(rows(-1)) {
                rest.add_sum((1, row), (-row.0[column], equation))?;
            }
            return Some(rest);
        }
        for lower in rows(1) {
            for upper in rows(-1) {
                rest.add_sum((-upper.0[column], lower), (lower.0[column], upper))?;
            }
        }
        Some(rest)
    }

    /// Adds the sum of multiples of two rows, unless its numbers grow too large.
    fn add_sum(
        &mut self,
        (p, first): (i128, (&Vec<i128>, i128)),
        (q, second): (i128, (&Vec<i128>, i128)),
    ) -> Option<()> {
        let sum = |a: i128, b: i128| a.checked_mul(p)?.checked_add(b.checked_mul(q)?).filter(|&sum| sum > i128::MIN);
        let coefficients: Option<Vec<i128>> = first.0.iter().zip(second.0).map(|(&a, &b)| sum(a, b)).collect();
        match (coefficients, sum(first.1, second.1)) {
            (Some(coefficients), Some(constant)) => self.add(coefficients, constant),
            _ => Some(()),
        }
    }
}
