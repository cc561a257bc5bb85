//! Bounds and low bits of counters. Compilers use them to add flags, to widen counters and to drop tests.

use liftlab_certificate::{Fact, Term};
use liftlab_ir::IntPredicate::{self, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use liftlab_ir::{BinaryOp, Block, CastOp, Inst, Op, OrderedSet, Value};

use crate::equalities::own_phis;
use crate::linear::{explain, int};
use crate::recording::Number;
use crate::samples::{Column, Kind, Samples, Which};
use crate::side::Variable;

/// A counter that starts at a constant starts near zero.
const MAX_START: u128 = 16;
/// No loop is unrolled or vectorized by more than two to this power.
const MAX_LOW_BITS: u32 = 6;

pub(crate) fn find(samples: &Samples) -> Vec<Fact> {
    let mut facts = Vec::new();
    for phi in own_phis(samples) {
        facts.extend(of_phi(samples, phi));
    }
    // Both sides often make the same test, which is to be proved only once.
    let mut seen = Vec::new();
    for which in [Which::Target, Which::Source] {
        for (test, block) in exit_tests(samples, which) {
            facts.extend(of_exit(samples, which, test, block, &mut seen).unwrap_or_default());
        }
    }
    facts.retain(|fact| samples.supports(fact));
    facts
}

fn of_phi(samples: &Samples, phi: Inst) -> Vec<Fact> {
    let own = samples.sides.target.term(Variable::Value(phi.into()));
    let column = samples.of(Which::Target, Variable::Value(phi.into()));
    let width = column.width;
    if column.kind == Kind::Other || width == 1 {
        return Vec::new();
    }
    let is_carried = samples.sides.target.module.block_of(phi) == samples.header;
    let step = samples.steps(&own).and_then(|steps| steps.constant());
    let mut facts = Vec::new();
    if !is_carried || step.is_some() {
        // A value equals itself unless it is poison.
        facts.push(Fact::Holds(own.clone().compare(Eq, own.clone())));
    }
    if column.kind == Kind::Pointer {
        return facts;
    }
    let mut conditions = vec![own.clone().compare(Sge, int(width, 0))];
    if let Some(least) = column.known().min().filter(|&least| least != 0 && least.unsigned_abs() <= MAX_START)
        && is_carried
        && step.is_some_and(|step| step > 0)
    {
        conditions.push(own.clone().compare(Sge, int(width, least)));
    }
    let bits = low_bits_in_common(&column);
    match step {
        Some(step) if is_carried => conditions.extend(low_bits(&own, &column, bits.min(step.trailing_zeros()))),
        // Such a phi has few values, so some bits may be the same by chance.
        _ if !is_carried => conditions.extend((1..=bits).filter_map(|count| low_bits(&own, &column, count))),
        _ => {}
    }
    facts.extend(conditions.into_iter().map(Fact::HoldsUnlessPoison));
    facts
}

fn low_bits_in_common(column: &Column) -> u32 {
    let Some(first) = column.known().next() else { return 0 };
    let differences = column.known().fold(0, |bits, value| bits | (value ^ first));
    differences.trailing_zeros().min(MAX_LOW_BITS).min(column.width - 1)
}

/// That the lowest bits of a term are what they were at the first meeting.
fn low_bits(term: &Term, column: &Column, count: u32) -> Option<Term> {
    if count == 0 {
        return None;
    }
    let mask = (1 << count) - 1;
    let bits = column.known().next()? & mask;
    Some(term.clone().binary(BinaryOp::And, int(column.width, mask)).compare(Eq, int(column.width, bits)))
}

/// The comparisons that decide whether a loop is left, each with the block that branches on it. Those that have been
/// made on the way to the meeting are known to the checker.
fn exit_tests(samples: &Samples, which: Which) -> Vec<(Inst, Block)> {
    let side = samples.side(which);
    let module = side.module;
    let the_loop = samples.the_loop(which);
    let mut tests = Vec::new();
    for &block in the_loop.blocks.iter().filter(|&&block| the_loop.is_exiting(module, block)) {
        let Some((condition, ..)) = module.conditional_branch(block) else { continue };
        let mut conditions = OrderedSet::from_iter([condition]);
        let mut next = 0;
        while let Some(&condition) = conditions.get_index(next) {
            next += 1;
            let Some(inst) = condition.as_inst().filter(|_| !side.is_available(condition, samples.point(which))) else {
                continue;
            };
            match module.op(inst) {
                Op::ICmp(_) => tests.push((inst, block)),
                Op::Binary(_) | Op::Select | Op::Freeze => conditions.extend(module.operands(inst)),
                _ => {}
            }
        }
    }
    tests
}

/// What a test says of the counter: `i < n` at the top of a loop that goes round while `i + 1 != n`.
fn of_exit(
    samples: &Samples,
    which: Which,
    test: Inst,
    block: Block,
    seen: &mut Vec<[Column; 2]>,
) -> Option<Vec<Fact>> {
    let module = samples.side(which).module;
    let (Op::ICmp(predicate), &[left, right]) = (module.op(test), module.operands(test)) else { return None };
    // A test at the end of a trip speaks of the trip before.
    let the_loop = samples.the_loop(which);
    let is_at_end = module.successors(block).any(|next| next == the_loop.header);
    let left = operand(samples, which, left, is_at_end)?;
    let right = operand(samples, which, right, is_at_end)?;
    let columns = [samples.column(&left)?, samples.column(&right)?];
    if seen.contains(&columns) {
        return None;
    }
    let width = columns[0].width;
    seen.push(columns);

    let mut facts = Vec::new();
    for family in families(predicate) {
        let each = family.iter().map(|&order| Fact::HoldsUnlessPoison(left.clone().compare(order, right.clone())));
        facts.extend(each.into_iter().find(|fact| samples.supports(fact)));
    }
    // A bound that has wrapped to zero is above nothing, but the last value that the counter takes still is.
    if let Some(step) = samples.steps(&left)?.constant().filter(|&step| step > 1 && is_at_end) {
        let last = right.clone().binary(BinaryOp::Sub, int(width, step));
        facts.push(Fact::HoldsUnlessPoison(left.clone().compare(Ule, last)));
    }
    // A counter that is to hit its bound is a whole number of steps from it.
    let distance = right.clone().binary(BinaryOp::Sub, left.clone());
    if let Some(step) = samples.steps(&distance)?.constant().filter(|step| step.unsigned_abs() > 1) {
        let distance = if step < 0 { distance } else { left.binary(BinaryOp::Sub, right) };
        let left_over = distance.binary(BinaryOp::URem, int(width, step.wrapping_abs()));
        facts.push(Fact::HoldsUnlessPoison(left_over.compare(Eq, int(width, 0))));
    }
    Some(facts)
}

/// The orders to try, the strictest first. Equality says nothing of signs, so then both kinds are.
fn families(predicate: IntPredicate) -> Vec<[IntPredicate; 4]> {
    let signed = [Slt, Sgt, Sle, Sge];
    let unsigned = [Ult, Ugt, Ule, Uge];
    if signed.contains(&predicate) {
        vec![signed]
    } else if unsigned.contains(&predicate) {
        vec![unsigned]
    } else {
        vec![signed, unsigned]
    }
}

/// An operand of a test as an integer over what is known at the meeting: for this trip, or for the one before.
fn operand(samples: &Samples, which: Which, value: Value, is_of_trip_before: bool) -> Option<Term> {
    let side = samples.side(which);
    let module = side.module;
    let the_loop = samples.the_loop(which);
    let point = samples.point(which);
    let as_integer = |value: Value| {
        let term = side.term(Variable::Value(value));
        let column = samples.column(&term)?;
        match column.kind {
            Kind::Integer => Some(term),
            Kind::Pointer => Some(term.cast(CastOp::PtrToInt, column.width)),
            Kind::Other => None,
        }
    };
    if !the_loop.defines(module, value) {
        return as_integer(value);
    }
    let is_next_of = |&phi: &Inst| module.incoming(phi).any(|(next, from)| next == value && the_loop.contains(from));
    if is_of_trip_before && let Some(phi) = module.phis(the_loop.header).find(is_next_of) {
        return as_integer(phi.into());
    }

    let term = if side.is_available(value, point) {
        as_integer(value)?
    } else {
        let goal = samples.next_result(which, value.as_inst()?, module.type_of(value));
        let mut known = Vec::new();
        for which in
            [Which::Source, Which::Target].into_iter().filter(|&other| other == which || other == Which::Target)
        {
            let side = samples.side(which);
            known.extend(side.needed(samples.point(which)).into_iter().map(|value| side.term(Variable::Value(value))));
        }
        explain(samples, &goal, None, &known)?
    };
    if !is_of_trip_before {
        return Some(term);
    }
    let steps = samples.steps(&term)?;
    let trips = if which == Which::Source { samples.partner.ratio as Number } else { 1 };
    Some(term.binary(BinaryOp::Sub, int(steps.width, steps.constant()? / trips)))
}
