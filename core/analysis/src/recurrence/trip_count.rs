//! How often a loop goes round before one of its exits is taken.
//!
//! The count is of back edges, since the count of trips, which is one more, may overflow the counter's type.

use std::cmp::Ordering;

use liftlab_ir::{BinaryOp, Block, CastOp, Inst, Int, IntPredicate, Map, Module, Op, Value};

use super::induction::{Induction, settled, spelt_out};
use super::{Expr, ExprKind};
use crate::{Loop, known_bits};

/// How many trips of a loop on constants are tried before giving up.
const SIMULATED_TRIPS: u64 = 4096;
/// How many instructions deep such a trip is followed, which bounds the recursion.
const SIMULATED_DEPTH: u32 = 32;
/// How many blocks before a loop are searched for its guard.
const GUARD_DISTANCE: usize = 8;

/// The count for one exit, supposing that no other is taken first.
#[derive(Clone, Debug)]
pub struct TripCount {
    /// The back edges that are taken in all, in terms of values from outside the loop.
    pub back_edges: Expr,
    /// The back edges that are still to be taken, in terms of the header's phis as well. `None` if the count was found
    /// by running the loop.
    pub left: Option<Expr>,
    /// Whether the exit is surely taken after that many. If not, a counter may wrap past its bound, and the loop goes
    /// round at least that often.
    pub is_exact: bool,
    /// Conditions on the header's phis that hold on every trip, and on which the exactness rests.
    pub invariants: Vec<Expr>,
    /// A constant that the back edges do not exceed.
    pub at_most: Option<u64>,
    /// The exact back edges, where they follow from how outer loops move the counter's start and its bound together.
    /// The `invariants` do not show this.
    pub in_nest: Option<Expr>,
}

/// Why an exit has no count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uncounted {
    /// The loop lacks a preheader, or has several latches.
    NotSimplified,
    /// The block does not end in a conditional branch with one way out.
    NoTest(Inst),
    /// The condition is no comparison of a counter with a bound that the loop leaves alone.
    NoCounter(Value),
    /// The counter moves away from its bound, or may never meet it.
    Diverges(Value),
}

/// The loop goes on while `counter predicate bound`.
struct ExitTest {
    predicate: IntPredicate,
    counter: Expr,
    step: Int,
    bound: Expr,
    /// Whether the counter is a narrower one, extended.
    is_widened: bool,
    /// Whether the test is on poison where the counter would wrap.
    cannot_wrap: bool,
}

impl TripCount {
    /// The count for the exit at the end of `exiting`, a block that every trip passes.
    pub fn of_exit(module: &Module, the_loop: &Loop, exiting: Block) -> Result<TripCount, Uncounted> {
        let induction = Induction::of(module, the_loop).ok_or(Uncounted::NotSimplified)?;
        let (condition, stays_if) = match module.conditional_branch(exiting) {
            Some((condition, yes, no)) if the_loop.contains(yes) != the_loop.contains(no) => {
                (condition, the_loop.contains(yes))
            }
            _ => return Err(Uncounted::NoTest(module.terminator(exiting))),
        };
        let solved = match ExitTest::find(&induction, condition, stays_if) {
            Some(test) => test.solve(&induction).ok_or(Uncounted::Diverges(condition)),
            None => Err(Uncounted::NoCounter(condition)),
        };
        if solved.as_ref().is_ok_and(|count| count.is_exact) {
            return solved;
        }
        match simulate(&induction, condition, stays_if) {
            Some(count) => Ok(count),
            None => solved,
        }
    }

    /// The number of trips, if it is a constant.
    pub fn constant_trips(&self) -> Option<u64> {
        if !self.is_exact {
            return None;
        }
        self.back_edges.as_constant()?.to_u64()?.checked_add(1)
    }

    /// The greatest number known to divide the number of trips.
    pub fn multiple(&self, module: &Module) -> u64 {
        let zeros = if self.is_exact { self.back_edges.offset(1).trailing_zeros(module) } else { 0 };
        self.constant_trips().unwrap_or(1 << zeros.min(32))
    }
}

impl ExitTest {
    fn find(induction: &Induction, mut condition: Value, mut stays_if: bool) -> Option<ExitTest> {
        let module = induction.module;
        if let Some((Op::Binary(BinaryOp::Xor), _, &[inner, mask])) = module.as_operation(condition)
            && module.as_int(mask).is_some_and(Int::is_all_ones)
        {
            (condition, stays_if) = (inner, !stays_if);
        }
        let (Op::ICmp(predicate), _, &[a, b]) = module.as_operation(condition)? else { return None };
        let predicate = if stays_if { predicate } else { predicate.negated() };
        Self::between(induction, predicate, a, b).or_else(|| Self::between(induction, predicate.swapped(), b, a))
    }

    fn between(induction: &Induction, mut predicate: IntPredicate, value: Value, other: Value) -> Option<ExitTest> {
        let mut counter = induction.expr(value)?;
        let mut bound = induction.expr(other)?;
        // Machine code counts down until the borrow: `i - 1 <u i` holds just if `i` is not zero.
        let is_one_less = counter.minus(&bound).as_constant().is_some_and(Int::is_all_ones);
        if predicate == IntPredicate::Ult && is_one_less && induction.step(&counter).is_some() {
            (predicate, counter, bound) = (IntPredicate::Ne, bound.clone(), bound.minus(&bound));
        }
        if predicate.is_equality() && !induction.is_invariant(&bound) {
            (counter, bound) = (counter.minus(&bound), bound.minus(&bound));
        }
        if !induction.is_invariant(&bound) {
            return None;
        }
        match induction.step(&counter) {
            Some(step) if step.is_zero() => None,
            Some(step) => {
                let cannot_wrap = induction.is_increment_without_wrap(value, predicate.is_signed());
                Some(ExitTest { predicate, counter, step, bound, is_widened: false, cannot_wrap })
            }
            None => Self::of_extended(induction, predicate, value, counter, bound),
        }
    }

    /// A test of `value`, which as an expression is `counter`, if that is the extension of a narrower counter.
    fn of_extended(
        induction: &Induction,
        predicate: IntPredicate,
        value: Value,
        counter: Expr,
        bound: Expr,
    ) -> Option<ExitTest> {
        let ExprKind::Cast(op @ (CastOp::ZExt | CastOp::SExt), narrow) = counter.kind() else { return None };
        let signed = *op == CastOp::SExt;
        let step = induction.step(narrow)?;
        if step.is_zero() {
            return None;
        }
        let cannot_wrap = |signed| match induction.module.as_operation(value) {
            Some((Op::Cast(own), _, &[inner])) if own == *op => induction.is_increment_without_wrap(inner, signed),
            _ => false,
        };
        let narrow_bound = bound.resize(narrow.width(), false);
        if narrow_bound.resize(bound.width(), signed) == bound {
            // Both sides are extended alike, so the narrow values compare in the same way.
            let predicate = predicate.with_sign(signed && predicate.is_signed());
            let cannot_wrap = cannot_wrap(predicate.is_signed());
            let counter = narrow.clone();
            return Some(ExitTest { predicate, counter, step, bound: narrow_bound, is_widened: false, cannot_wrap });
        }
        // A counter that wraps falls back from its bound, so an order that the extension keeps still gives a minimum.
        let cannot_wrap = cannot_wrap(signed);
        let has_minimum = if predicate.is_equality() { cannot_wrap } else { predicate.is_signed() || !signed };
        if !has_minimum {
            return None;
        }
        let step = step.resize_signed(counter.width());
        Some(ExitTest { predicate, counter, step, bound, is_widened: true, cannot_wrap })
    }

    fn solve(&self, induction: &Induction) -> Option<TripCount> {
        let mut count = match self.predicate {
            IntPredicate::Ne => self.until_equal(induction)?,
            IntPredicate::Eq => return None,
            _ => self.until_passed(induction)?,
        };
        if let Some(constant) = spelt_out(induction.module, &count.back_edges).as_constant() {
            count.back_edges = Expr::constant(constant.clone());
            count.at_most = constant.to_u64().or(count.at_most);
        }
        if !count.is_exact {
            count.at_most = None;
        }
        Some(count)
    }

    fn is_rising(&self) -> bool {
        !self.step.is_negative()
    }

    /// How far the counter is from the bound, in its direction.
    fn distance(&self, counter: &Expr, bound: &Expr) -> Expr {
        if self.is_rising() { bound.minus(counter) } else { counter.minus(bound) }
    }

    /// Solves `trips × stride = distance`, modulo the width.
    ///
    /// The stride is an odd number times a power of two. The odd part has an inverse, so there is a solution just if the
    /// power of two divides the distance, and the least one is `distance × inverse / power`.
    fn until_equal(&self, induction: &Induction) -> Option<TripCount> {
        let module = induction.module;
        let stride = self.step.abs();
        let zeros = stride.trailing_zeros();
        let power = Int::one(stride.width()).shl(zeros);
        let inverse = stride.lshr(zeros).inverse()?;
        let solution = |distance: &Expr| distance.times(&inverse).divided_by(&power);
        let has_solution = |distance: &Expr| distance.trailing_zeros(module) >= zeros && !self.is_widened;

        let distance = self.distance(&self.counter, &self.bound);
        let at_first = induction.on_entry(&distance);
        let in_full = spelt_out(module, &at_first);
        let is_shorter = in_full.as_sum().1.len() < at_first.as_sum().1.len();
        let mut count = TripCount {
            back_edges: solution(if is_shorter { &in_full } else { &at_first }),
            left: Some(solution(&distance)),
            is_exact: has_solution(&in_full),
            invariants: Vec::new(),
            at_most: None,
            in_nest: None,
        };
        if count.is_exact && zeros > 0 {
            let zero = Expr::constant(Int::zero(stride.width()));
            count.invariants.push(distance.modulo(&power).compare(IntPredicate::Eq, &zero));
        }
        let before_outer_loops = settled(module, &at_first);
        if before_outer_loops != in_full && has_solution(&before_outer_loops) {
            count.in_nest = Some(solution(&before_outer_loops));
        }
        Some(count)
    }

    fn is_strict(&self) -> bool {
        !self.predicate.accepts(Ordering::Equal)
    }

    /// Counts the steps until the counter is no longer on its side of the bound.
    fn until_passed(&self, induction: &Induction) -> Option<TripCount> {
        if self.predicate.accepts(Ordering::Less) != self.is_rising() {
            return None;
        }
        // A counter that passes the test does so for `k` more steps while `k × stride <= distance`, or `<` if the test is
        // strict. One more step makes it fail.
        let stride = self.step.abs();
        let steps = |counter: &Expr, bound: &Expr| {
            self.distance(counter, bound).offset(-i64::from(self.is_strict())).divided_by(&stride).offset(1)
        };
        let zero = Expr::constant(Int::zero(stride.width()));
        let steps_or_none =
            |counter: &Expr, bound: &Expr| counter.compare(self.predicate, bound).select(&steps(counter, bound), &zero);

        // With a stride of one, the formula also gives the right count, zero, for a counter that has only just failed.
        let first = induction.on_entry(&self.counter);
        let before_first = first.minus(&Expr::constant(self.step.clone()));
        let is_guarded = is_guard(induction, self.predicate, &first, &self.bound)
            || (stride.is_one() && is_guard(induction, self.predicate, &before_first, &self.bound));

        // A counter that goes one by one meets a strict bound before it can wrap.
        let mut stops_in_time = stride.is_one() && self.is_strict();
        let mut at_most = None;
        if let Some(farthest) = self.farthest_bound(induction.module)
            && self.stops_before_wrapping(&farthest)
        {
            stops_in_time = true;
            at_most = steps_or_none(&first, &Expr::constant(farthest)).as_constant().and_then(Int::to_u64);
        }
        Some(TripCount {
            back_edges: if is_guarded { steps(&first, &self.bound) } else { steps_or_none(&first, &self.bound) },
            left: Some(steps_or_none(&self.counter, &self.bound)),
            is_exact: self.cannot_wrap || (stops_in_time && !self.is_widened),
            invariants: Vec::new(),
            at_most,
            in_nest: None,
        })
    }

    /// A constant that the bound does not lie beyond.
    fn farthest_bound(&self, module: &Module) -> Option<Int> {
        match self.bound.kind() {
            &ExprKind::Value(value) if self.is_rising() => {
                let greatest = known_bits(module, value)?.zeros.not();
                if greatest.is_negative() { None } else { Some(greatest) }
            }
            _ => self.bound.as_constant().cloned(),
        }
    }

    /// Whether one step from the last value that passes the test stays in range.
    fn stops_before_wrapping(&self, bound: &Int) -> bool {
        let overshoot = self.step.abs().sub(&Int::new(bound.width(), self.is_strict().into()));
        let overflows = if self.is_rising() { Int::add_overflows } else { Int::sub_overflows };
        !self.step.is_signed_min() && !overflows(bound, &overshoot, self.predicate.is_signed())
    }
}

/// Whether a branch just before the loop lets it be reached only if `a predicate b`.
fn is_guard(induction: &Induction, predicate: IntPredicate, a: &Expr, b: &Expr) -> bool {
    let module = induction.module;
    let (a, b) = (spelt_out(module, a), spelt_out(module, b));
    let mut block = induction.preheader;
    for _ in 0..GUARD_DISTANCE {
        let Some(from) = module.single_predecessor(block) else { break };
        if let Some((known, x, y)) = known_on_edge(module, from, block)
            && ((known, &x, &y) == (predicate, &a, &b) || (known.swapped(), &y, &x) == (predicate, &a, &b))
        {
            return true;
        }
        block = from;
    }
    false
}

/// The comparison that holds when an edge is taken.
fn known_on_edge(module: &Module, from: Block, to: Block) -> Option<(IntPredicate, Expr, Expr)> {
    let (condition, yes, _) = module.conditional_branch(from)?;
    let (Op::ICmp(predicate), _, &[a, b]) = module.as_operation(condition)? else { return None };
    let predicate = if yes == to { predicate } else { predicate.negated() };
    Some((predicate, spelt_out(module, &Expr::value(module, a)?), spelt_out(module, &Expr::value(module, b)?)))
}

/// Runs the part of a loop that an exit's condition depends on, if that starts from constants.
fn simulate(induction: &Induction, condition: Value, stays_if: bool) -> Option<TripCount> {
    let module = induction.module;
    let mut known = Map::default();
    let mut from = induction.preheader;
    for back_edges in 0..SIMULATED_TRIPS {
        // All phis take their values at once, and the rest of the last trip is forgotten.
        let mut phis = Map::default();
        for phi in module.phis(induction.the_loop.header) {
            phis.insert(phi, evaluate(module, module.incoming_from(phi, from)?, &mut known, 0));
        }
        known = phis;
        if evaluate(module, condition, &mut known, 0)?.is_one() != stays_if {
            return Some(TripCount {
                back_edges: Expr::constant(Int::new(64, back_edges)),
                left: None,
                is_exact: true,
                invariants: Vec::new(),
                at_most: Some(back_edges),
                in_nest: None,
            });
        }
        from = induction.latch;
    }
    None
}

/// `known` has each instruction that this trip has tried, with its value if it has one.
fn evaluate(module: &Module, value: Value, known: &mut Map<Inst, Option<Int>>, depth: u32) -> Option<Int> {
    let Some(inst) = value.as_inst() else { return module.as_bits(value).cloned() };
    if let Some(result) = known.get(&inst) {
        return result.clone();
    }
    if depth == SIMULATED_DEPTH || !module.op(inst).is_pure() {
        return None;
    }
    let operands: Option<Vec<Int>> =
        module.operands(inst).iter().map(|&operand| evaluate(module, operand, known, depth + 1)).collect();
    let result = operands.and_then(|operands| module.evaluate(inst, &operands)?.ok());
    known.insert(inst, result.clone());
    result
}
