//! Bounds on each unknown, from those on the others in a row.
//!
//! Under `0 <= n <= 1000`, a sum such as `4·n + 8` does not wrap, so its quotient by `2^64` is zero. Finding that early
//! spares the search a case for each quotient.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::form::{Form, Unknown};
use super::system::{Bound, Contradiction, Range, Reasons, System};

/// Each round takes a bound one row further. From an argument to a test of addresses there are about five.
const ROUNDS: usize = 8;

/// Tighter bounds rest on more premises, so they are kept only where they leave so few values that cases can be split.
const FEW_VALUES: u32 = 4;

/// Adds the bounds of each unknown that has few values left.
pub(super) fn pin(system: &mut System) -> Result<(), Contradiction> {
    let mut ranges: BTreeMap<Unknown, Range> = BTreeMap::new();
    for (form, range) in &system.rows {
        for (unknown, _) in &form.0 {
            ranges.entry(*unknown).or_insert(Range { low: None, high: None });
        }
        if let [(only, _)] = form.0[..] {
            ranges.insert(only, range.clone());
        }
    }
    for _ in 0..ROUNDS {
        let mut has_changed = false;
        for (form, range) in system.rows.iter().filter(|(form, _)| form.0.len() > 1) {
            for (unknown, factor) in &form.0 {
                let rest = form.0.iter().filter(|entry| entry.0 != *unknown);
                let [low, high] =
                    [0, 1].map(|end| leftover([&range.low, &range.high][end].as_ref(), rest.clone(), &ranges, 1 - end));
                let own = ranges.get_mut(unknown).expect("each unknown has a range");
                has_changed |= own.intersect(Range { low, high }.divide(factor))?;
            }
        }
        if !has_changed {
            break;
        }
    }
    for (unknown, range) in
        ranges.into_iter().filter(|(_, range)| range.span().is_some_and(|span| span <= FEW_VALUES.into()))
    {
        system.add(Form::of(unknown), range)?;
    }
    Ok(())
}

/// A bound on a sum, less one end of what its other terms can be: 0 for their least, 1 for their greatest.
fn leftover<'a>(
    bound: Option<&Bound>,
    rest: impl Iterator<Item = &'a (Unknown, BigInt)>,
    ranges: &BTreeMap<Unknown, Range>,
    end: usize,
) -> Option<Bound> {
    let (mut value, mut reasons): (BigInt, Reasons) = (bound?.value.clone(), bound?.reasons);
    for (unknown, factor) in rest {
        let other = ranges[unknown].oriented(factor)[end]?;
        value -= factor * &other.value;
        reasons = reasons | other.reasons;
    }
    Some(Bound { value, reasons })
}
