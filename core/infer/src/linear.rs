//! A value as a sum of multiples of others: `%p = %a + 4·%i`, or `%first = %n - %left_over`.
//!
//! Short sums are tried first, since they are the least likely to fit by chance. A value that moves with the loop may
//! have one term more: a multiple of a counter that moves with it, which leaves a rest that stands still.

use liftlab_certificate::Term;
use liftlab_ir::{BinaryOp, CastOp};

use crate::recording::{Number, bits};
use crate::samples::{Column, Kind, Samples, wrap};

/// Each two of the values are tried together, so no more than this many are.
const MAX_VALUES: usize = 32;
/// A larger factor is taken for chance. The rows of an array are seldom longer.
const MAX_FACTOR: u128 = 1 << 16;
/// A pointer that is further than this from another is taken to be in another allocation.
const MAX_OFFSET: u128 = 1 << 16;

/// An integer that a sum may use.
struct Part {
    term: Term,
    column: Column,
    /// What it gains on each trip, if that is always the same.
    step: Option<Number>,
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
    with_two(goal, &parts).or_else(|| with_counter(samples, goal, steps?, &parts))
}

/// The same for a pointer, as one of the values moved by some bytes.
pub(crate) fn explain_pointer(
    samples: &Samples,
    goal: &Column,
    steps: Option<&Column>,
    values: &[Term],
) -> Option<Term> {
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
    // Of two that were always equal, such as `%n` and `zext(trunc(%n))`, the later is what the loop was built on.
    let mut parts: Vec<Part> = Vec::new();
    for mut terms in [same, resized] {
        terms.truncate(MAX_VALUES);
        for term in terms {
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
        let mut tries = Vec::new();
        match steps.constant() {
            Some(own) if own.checked_rem(step) == Some(0) => {
                tries.push(multiple(own / step, &counter.term, goal.width))
            }
            None if step == 1 || step == -1 => {
                let Some(stride) = with_one(steps, parts) else { continue };
                // The counter may start at a value, and that times the stride is no part of its own.
                let starts = parts.iter().filter(|start| start.step == Some(0));
                let from_start = starts.map(|start| counter.term.clone().binary(BinaryOp::Sub, start.term.clone()));
                for trips in [counter.term.clone()].into_iter().chain(from_start) {
                    tries.push(stride.clone().binary(BinaryOp::Mul, multiple(step, &trips, goal.width)));
                }
            }
            _ => {}
        }
        for (number, moving) in tries.into_iter().enumerate() {
            let rest = goal.minus(&samples.column(&moving)?);
            let rest = if number == 0 {
                with_one(&rest, parts).or_else(|| with_two(&rest, parts))
            } else {
                with_one(&rest, parts)
            };
            if let Some(rest) = rest {
                return Some(if rest == int(goal.width, 0) { moving } else { rest.binary(BinaryOp::Add, moving) });
            }
        }
    }
    None
}

/// How far some columns are from their first row, in each row in which all are known. Rows that are so far off that
/// products of them could overflow are left out.
fn differences<const N: usize>(columns: [&Column; N]) -> Vec<[Number; N]> {
    let row = |at: usize| columns.map(|column| column.values[at]);
    let mut rows = (0..columns[0].values.len()).map(row).filter(|row| row.iter().all(Option::is_some));
    let Some(first) = rows.next() else { return Vec::new() };
    let mut found = Vec::new();
    for row in rows {
        let difference: [Number; N] = std::array::from_fn(|at| {
            wrap(row[at].unwrap_or(0).wrapping_sub(first[at].unwrap_or(0)), columns[at].width)
        });
        if difference.iter().all(|value| value.unsigned_abs() < 1 << 48) {
            found.push(difference);
        }
    }
    found
}

/// The multiples and a constant, if the same constant makes up the goal at each meeting.
fn sum(goal: &Column, multiples: &[(Number, &Part)]) -> Option<Term> {
    let mut rest = goal.clone();
    for &(factor, part) in multiples {
        if !(1..=MAX_FACTOR).contains(&factor.unsigned_abs()) {
            return None;
        }
        rest = rest.combine(&part.column, |rest, value| Some(rest.wrapping_sub(factor.wrapping_mul(value))));
    }
    if rest.known().count() < goal.known().count() {
        return None;
    }
    let constant = rest.constant()?;
    // What is added comes before what is taken away.
    let (added, taken): (Vec<_>, Vec<_>) = multiples.iter().partition(|(factor, _)| *factor > 0);
    let terms = added.into_iter().map(|&(factor, part)| multiple(factor, &part.term, goal.width));
    let mut total = terms.reduce(|total, term| total.binary(BinaryOp::Add, term));
    if constant != 0 {
        total = Some(plus(total, constant.signum(), int(goal.width, constant.wrapping_abs()), goal.width));
    }
    for &(factor, part) in taken {
        total = Some(plus(total, -1, multiple(-factor, &part.term, goal.width), goal.width));
    }
    total
}

/// Adds a term or takes it away, as the sign says. No total so far is zero.
fn plus(total: Option<Term>, sign: Number, term: Term, width: u32) -> Term {
    match total {
        None if sign > 0 => term,
        Some(total) if sign > 0 => total.binary(BinaryOp::Add, term),
        _ => total.unwrap_or(int(width, 0)).binary(BinaryOp::Sub, term),
    }
}

fn multiple(factor: Number, term: &Term, width: u32) -> Term {
    if factor == 1 { term.clone() } else { term.clone().binary(BinaryOp::Mul, int(width, factor)) }
}

pub(crate) fn int(width: u32, value: Number) -> Term {
    Term::Int(bits(width, value))
}
