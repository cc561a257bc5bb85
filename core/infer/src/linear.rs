//! A value as a sum of multiples of others: `%p = %a + 4·%i`, or `%first = %n - %left_over`.
//!
//! Short sums are tried first, since they are the least likely to fit by chance. A value that moves with the loop may
//! have one term more: a multiple of a counter that moves with it, which leaves a rest that stands still.

use liftlab_certificate::Term;
use liftlab_ir::{BinaryOp, CastOp, Int};

use crate::samples::{Column, Kind, Samples, wrap};

/// Each two of the values are tried together, so no more than this many are.
const MAX_VALUES: usize = 32;
/// A larger factor is taken for chance. The rows of an array are seldom longer.
const MAX_FACTOR: i64 = 1 << 16;
/// A pointer that is further than this from another is taken to be in another allocation.
const MAX_OFFSET: u64 = 1 << 16;

/// An integer that a sum may use.
struct Part {
    term: Term,
    column: Column,
    /// What it gains on each trip, if that is always the same.
    step: Option<i64>,
}

/// An integer term over `values` that has the goal's value at each meeting. `steps` are the goal's, if they are known.
pub(crate) fn explain(samples: &Samples, goal: &Column, steps: Option<&Column>, values: &[Term]) -> Option<Term> {
    if goal.kind == Kind::Other {
        return None;
    }
    let parts = parts(samples, values, goal.width);
    if let Some(term) = with_one(goal, &parts) {
        return Some(term);
    }
    let steps = steps.filter(|steps| steps.known().any(|step| step != 0));
    match steps {
        Some(steps) => with_counter(samples, goal, steps, &parts).or_else(|| with_two(goal, &parts)),
        None => with_two(goal, &parts),
    }
}

/// The same for a pointer, as one of the values moved by some bytes.
pub(crate) fn explain_pointer(samples: &Samples, goal: &Column, steps: Option<&Column>, values: &[Term]) -> Option<Term> {
    let mut bases = Vec::new();
    for base in values {
        let Some(column) = samples.column(base).filter(|column| column.kind == Kind::Pointer) else { continue };
        if goal.is_refined_by(&column) {
            return Some(base.clone());
        }
        bases.push((base, goal.minus(&column)));
    }
    // A constant distance is the plainest.
    bases.sort_by_key(|(_, offset)| offset.constant().is_none());
    for (base, offset) in bases {
        if offset.known().all(|bytes| bytes.unsigned_abs() < MAX_OFFSET) {
            let steps = steps.zip(samples.steps(base)).map(|(own, of_base)| own.minus(&of_base));
            if let Some(offset) = explain(samples, &offset, steps.as_ref(), values) {
                return Some(base.clone().binary(BinaryOp::Add, offset));
            }
        }
    }
    None
}

/// The values as integers of one width. Those that have it already come first.
fn parts(samples: &Samples, values: &[Term], width: u32) -> Vec<Part> {
    let mut same = Vec::new();
    let mut resized = Vec::new();
    for value in values.iter().rev() {
        let Some(column) = samples.column(value) else { continue };
        match column.kind {
            Kind::Pointer if column.width == width => same.push(value.clone().cast(CastOp::PtrToInt, width)),
            Kind::Integer if column.width == width => same.push(value.clone()),
            Kind::Integer if column.width > width => resized.push(value.clone().cast(CastOp::Trunc, width)),
            Kind::Integer if column.width > 1 => {
                resized.extend([CastOp::ZExt, CastOp::SExt].map(|op| value.clone().cast(op, width)));
            }
            _ => {}
        }
    }
    // The last values are the nearest, and are kept. Of two that were always equal, the earlier has the plainer meaning.
    let mut parts: Vec<Part> = Vec::new();
    for mut terms in [same, resized] {
        terms.truncate(MAX_VALUES);
        for term in terms.into_iter().rev() {
            let Some(column) = samples.column(&term) else { continue };
            if column.constant().is_none() && parts.iter().all(|part| part.column != column) {
                let step = samples.steps(&term).and_then(|steps| steps.constant());
                parts.push(Part { term, column, step });
            }
        }
    }
    parts
}

/// A constant, or a constant and a multiple of one part.
fn with_one(goal: &Column, parts: &[Part]) -> Option<Term> {
    if let Some(constant) = goal.constant() {
        return Some(int(goal.width, constant));
    }
    let mut found = Vec::new();
    for part in parts {
        let Some(&[gain, of_part]) = differences([goal, &part.column]).iter().find(|row| row[1] != 0) else { continue };
        found.extend(sum(goal, &[(gain / of_part, part)]).map(|term| ((gain / of_part).abs(), term)));
    }
    // A value itself is plainer than any sum.
    let plainest = found.into_iter().min_by_key(|(factor, term)| (*factor, matches!(term, Term::Binary(..))));
    plainest.map(|(_, term)| term)
}

/// Cramer's rule gives the two factors, from two meetings at which the parts have moved in different directions.
fn with_two(goal: &Column, parts: &[Part]) -> Option<Term> {
    for (index, second) in parts.iter().enumerate() {
        for first in &parts[..index] {
            let rows = differences([goal, &first.column, &second.column]);
            let Some(&[y, a, b]) = rows.iter().find(|row| row[1] != 0 || row[2] != 0) else { continue };
            let Some(&[z, c, d]) = rows.iter().find(|row| a * row[2] != b * row[1]) else { continue };
            let determinant = a * d - b * c;
            let factors = [(y * d - b * z) / determinant, (a * z - y * c) / determinant];
            if let Some(term) = sum(goal, &[(factors[0], first), (factors[1], second)]) {
                return Some(term);
            }
        }
    }
    None
}

/// The goal's step may be a constant multiple of a counter's. Or else it may be a value, if the counter goes by one.
fn with_counter(samples: &Samples, goal: &Column, steps: &Column, parts: &[Part]) -> Option<Term> {
    for counter in parts {
        let Some(step) = counter.step.filter(|&step| step != 0) else { continue };
        let moving = match steps.constant() {
            Some(own) if own.checked_rem(step) == Some(0) => multiple(own / step, &counter.term, goal.width),
            None if step == 1 || step == -1 => {
                let Some(stride) = with_one(steps, parts) else { continue };
                multiple(step, &stride.binary(BinaryOp::Mul, counter.term.clone()), goal.width)
            }
            _ => continue,
        };
        let rest = goal.minus(&samples.column(&moving)?);
        if let Some(rest) = with_one(&rest, parts).or_else(|| with_two(&rest, parts)) {
            return Some(rest.binary(BinaryOp::Add, moving));
        }
    }
    None
}

/// How far some columns are from their first row, in each row in which all are known. Rows that are so far off that
/// products of them could overflow are left out.
fn differences<const N: usize>(columns: [&Column; N]) -> Vec<[i128; N]> {
    let row = |at: usize| columns.map(|column| column.values[at]);
    let mut rows = (0..columns[0].values.len()).map(row).filter(|row| row.iter().all(Option::is_some));
    let Some(first) = rows.next() else { return Vec::new() };
    let mut found = Vec::new();
    for row in rows {
        let difference: [i128; N] = std::array::from_fn(|at| {
            wrap(row[at].unwrap_or(0).wrapping_sub(first[at].unwrap_or(0)), columns[at].width).into()
        });
        if difference.iter().all(|value| value.abs() < 1 << 48) {
            found.push(difference);
        }
    }
    found
}

/// The multiples and a constant, if the same constant makes up the goal at each meeting.
fn sum(goal: &Column, multiples: &[(i128, &Part)]) -> Option<Term> {
    let mut rest = goal.clone();
    let mut terms = Vec::new();
    for &(factor, part) in multiples {
        let factor = i64::try_from(factor).ok().filter(|factor| (1..=MAX_FACTOR as u64).contains(&factor.unsigned_abs()))?;
        rest = rest.combine(&part.column, |rest, value| Some(rest.wrapping_sub(factor.wrapping_mul(value))));
        terms.push(multiple(factor, &part.term, goal.width));
    }
    if rest.known().count() < goal.known().count() {
        return None;
    }
    let constant = rest.constant()?;
    if constant != 0 {
        terms.push(int(goal.width, constant));
    }
    terms.into_iter().reduce(|total, term| total.binary(BinaryOp::Add, term))
}

fn multiple(factor: i64, term: &Term, width: u32) -> Term {
    if factor == 1 { term.clone() } else { term.clone().binary(BinaryOp::Mul, int(width, factor)) }
}

pub(crate) fn int(width: u32, value: i64) -> Term {
    Term::Int(Int::signed(width, value))
}
