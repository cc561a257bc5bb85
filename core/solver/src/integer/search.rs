//! The search for a contradiction or a solution of a [`System`], after Pugh's Omega test.
//!
//! Unknowns are eliminated while that loses nothing and stays small. Then the search splits cases on a form with few
//! values, which is mostly how often a sum wrapped. Every step keeps all solutions, so a contradiction is a proof; some
//! steps admit new ones, so the point that is found otherwise is only a candidate.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::One;

use super::form::{Form, Point, Unknown};
use super::intervals;
use super::system::{Contradiction, Range, Reasons, System};

/// Splits nest no deeper than their reasons have bits, which also bounds the stack.
const MAX_DEPTH: u32 = u64::BITS;

/// A form with more values than this is not split.
const MAX_SPAN: u32 = 32;

/// Splitting is preferred to a projection of more rows than this, which makes a row for each pair of them.
const FEW_ROWS: u64 = 4;

/// With more rows than this, it pays to look for unknowns of one value before the cases are split.
const MANY_ROWS: usize = 14;

/// A row counts once for each so many of its unknowns.
const SHORT_ROW: u64 = 3;

enum Step {
    Substitute(Unknown, Form),
    Project(Unknown, Occurrences),
    Shrink(Form),
    Split(Form),
}

#[derive(Clone, Copy, Default)]
struct Occurrences {
    rows: u64,
    /// Whether some lower bound, and some upper bound, is on a proper multiple of the unknown.
    on_multiple: [bool; 2],
}

impl Occurrences {
    /// Whether there is room for an integer between the bounds wherever there is for a real number.
    fn is_exact(self) -> bool {
        self.on_multiple != [true, true]
    }
}

/// A point that is likely to solve the system, or `None` if it takes more `fuel`, which counts the rows made.
pub(super) fn search(mut system: System, depth: u32, fuel: &mut u64) -> Result<Option<Point>, Contradiction> {
    let mut trail = Vec::new();
    // Substitution hides the bounds of what it removes, so they are used first.
    if depth == 0 && system.rows.len() > MANY_ROWS {
        *fuel = fuel.saturating_sub(system.rows.len() as u64);
        intervals::pin(&mut system)?;
    }
    let mut point = loop {
        let Some(step) = choose(&system, depth) else { break Point::new() };
        let rows = system.rows.len() as u64;
        let cost = match step {
            Step::Project(_, occurrences) => rows / 4 + occurrences.rows.pow(2) / 2,
            _ => rows / 2,
        };
        let entries: u64 = system.rows.keys().map(|form| form.0.len() as u64).sum();
        let weight = (entries / rows.max(1) / SHORT_ROW).max(1);
        let Some(left) = fuel.checked_sub(1 + cost * weight) else { return Ok(None) };
        *fuel = left;
        trail.push(match step {
            Step::Substitute(unknown, equation) => system.substitute(unknown, &equation)?,
            Step::Project(unknown, _) => system.project(unknown)?,
            Step::Shrink(equation) => system.shrink_coefficients(&equation)?,
            Step::Split(form) => match split(&system, &form, depth, fuel)? {
                Some(point) => break point,
                None => return Ok(None),
            },
        });
    };
    trail.iter().rev().for_each(|undo| undo.apply(&mut point));
    Ok(Some(point))
}

fn split(system: &System, form: &Form, depth: u32, fuel: &mut u64) -> Result<Option<Point>, Contradiction> {
    let range = &system.rows[form];
    let (low, span) = range.low.as_ref().zip(range.span()).expect("only a bounded form is split");
    let middle: BigInt = &low.value + span / 2;
    let case = Reasons::split(depth);
    let mut reasons = Reasons::default();
    for half in [Range::new(None, Some(middle.clone()), case), Range::new(Some(middle + 1), None, case)] {
        let mut system = system.clone();
        match system.add(form.clone(), half).and_then(|()| search(system, depth + 1, fuel)) {
            Ok(point) => return Ok(point),
            // A contradiction that does not rest on this case holds in the other as well.
            Err(Contradiction(found)) if found.splits & case.splits == 0 => return Err(Contradiction(found)),
            Err(Contradiction(found)) => reasons = reasons | found,
        }
    }
    reasons.splits &= !case.splits;
    Err(Contradiction(reasons))
}

fn choose(system: &System, depth: u32) -> Option<Step> {
    let equations = || system.rows.iter().filter(|(_, range)| range.is_point()).map(|(form, _)| form);
    let solvable = equations().filter_map(|form| Some((form.0.iter().find(|entry| is_unit(&entry.1))?.0, form)));
    if let Some((unknown, equation)) = solvable.min_by_key(|(_, form)| form.0.len()) {
        return Some(Step::Substitute(unknown, equation.clone()));
    }
    let occurrences = occurrences(system);
    let (&unknown, &cheapest) = occurrences.iter().min_by_key(|(_, found)| (!found.is_exact(), found.rows))?;
    if cheapest.is_exact() && cheapest.rows <= FEW_ROWS {
        return Some(Step::Project(unknown, cheapest));
    }
    let is_narrow = |range: &Range| !range.is_point() && range.span().is_some_and(|span| span <= MAX_SPAN.into());
    let narrow = system.rows.iter().filter(|(_, range)| depth < MAX_DEPTH && is_narrow(range));
    let reach = |form: &Form| std::cmp::Reverse(occurrences[&form.0[0].0].rows);
    Some(match (narrow.min_by_key(|(form, range)| (form.0.len(), range.span(), reach(form))), equations().next()) {
        (Some((form, _)), _) => Step::Split(form.clone()),
        (None, Some(equation)) => Step::Shrink(equation.clone()),
        (None, None) => Step::Project(unknown, cheapest),
    })
}

fn is_unit(coefficient: &BigInt) -> bool {
    coefficient.magnitude().is_one()
}

fn occurrences(system: &System) -> BTreeMap<Unknown, Occurrences> {
    let mut all: BTreeMap<Unknown, Occurrences> = BTreeMap::new();
    for (form, range) in &system.rows {
        for (unknown, coefficient) in &form.0 {
            let found = all.entry(*unknown).or_default();
            found.rows += 1;
            for (on_multiple, bound) in found.on_multiple.iter_mut().zip(range.oriented(coefficient)) {
                *on_multiple |= bound.is_some() && !is_unit(coefficient);
            }
        }
    }
    all
}
