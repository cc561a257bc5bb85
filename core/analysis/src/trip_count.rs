//! How often a loop goes round before one of its exits is taken.
//!
//! The count is of back edges, since the count of trips, which is one more, may overflow the counter's type.

use liftlab_ir::{BinaryOp, Block, CastOp, Inst, Int, IntPredicate, Map, Module, Op, Value};

use crate::induction::Induction;
use crate::{Expr, ExprKind, Loop, known_bits};

/// How many trips of a loop on constants are tried before giving up.
const SIMULATED_TRIPS: u64 = 4096;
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
        let test = ExitTest::find(&induction, condition, stays_if).ok_or(Uncounted::NoCounter(condition));
        let solved = test.and_then(|test| test.solve(&induction).ok_or(Uncounted::Diverges(condition)));
        match solved {
            Ok(count) if count.is_exact => Ok(count),
            _ => simulate(&induction, condition, stays_if).map_or(solved, Ok),
        }
    }

    /// The number of trips, if it is a constant.
    pub fn constant_trips(&self) -> Option<u64> {
        self.back_edges.as_constant().filter(|_| self.is_exact)?.to_u64()?.checked_add(1)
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

    fn between(induction: &Induction, predicate: IntPredicate, value: Value, other: Value) -> Option<ExitTest> {
        let (mut counter, mut bound) = (induction.expr(value)?, induction.expr(other)?);
        if predicate.is_equality() && !induction.is_invariant(&bound) {
            (counter, bound) = (counter.minus(&bound), bound.minus(&bound));
        }
        if !induction.is_invariant(&bound) {
            return None;
        }
        if let Some(step) = induction.step(&counter) {
            let cannot_wrap = induction.is_increment_without_wrap(value, predicate.is_signed());
            return (!step.is_zero()).then_some(ExitTest {
                predicate,
                counter,
                step,
                bound,
                is_widened: false,
                cannot_wrap,
            });
        }
        let ExprKind::Cast(op @ (CastOp::ZExt | CastOp::SExt), narrow) = counter.kind() else { return None };
        let (signed, step) = (*op == CastOp::SExt, induction.step(narrow).filter(|step| !step.is_zero())?);
        let narrow_bound = bound.resize(narrow.width(), false);
        let unextended = induction.module.as_operation(value).filter(|operation| operation.0 == Op::Cast(*op));
        let cannot_wrap =
            |signed| unextended.is_some_and(|cast| induction.is_increment_without_wrap(cast.2[0], signed));
        if narrow_bound.resize(bound.width(), signed) == bound {
            // Both sides are extended alike, so the narrow values compare in the same way.
            let predicate = predicate.with_sign(signed && predicate.is_signed());
            let (counter, cannot_wrap) = (narrow.clone(), cannot_wrap(predicate.is_signed()));
            return Some(ExitTest { predicate, counter, step, bound: narrow_bound, is_widened: false, cannot_wrap });
        }
        let (step, cannot_wrap) = (step.resize_signed(counter.width()), cannot_wrap(signed));
        // A counter that wraps falls back from its bound, so an order that the extension keeps still gives a minimum.
        let has_minimum = if predicate.is_equality() { cannot_wrap } else { predicate.is_signed() || !signed };
        has_minimum.then_some(ExitTest { predicate, counter, step, bound, is_widened: true, cannot_wrap })
    }

    fn solve(&self, induction: &Induction) -> Option<TripCount> {
        let mut count = match self.predicate {
            IntPredicate::Ne => self.until_equal(induction)?,
            IntPredicate::Eq => return None,
            _ => self.until_passed(induction)?,
        };
        let spelt_out = induction.spelt_out(&count.back_edges);
        if spelt_out.as_constant().is_some() {
            count.back_edges = spelt_out;
        }
        let known = count.back_edges.as_constant().and_then(Int::to_u64);
        count.at_most = known.or(count.at_most).filter(|_| count.is_exact);
        Some(count)
    }

    fn is_rising(&self) -> bool {
        !self.step.is_negative()
    }

    /// How far the counter is from the bound, in its direction.
    fn distance(&self, counter: &Expr, bound: &Expr) -> Expr {
        if self.is_rising() { bound.minus(counter) } else { counter.minus(bound) }
    }

    /// Solves `counter + trips × step = bound`, modulo the width.
    fn until_equal(&self, induction: &Induction) -> Option<TripCount> {
        let (stride, width) = (self.step.abs(), self.step.width());
        let zeros = stride.trailing_zeros();
        let (even_part, inverse) = (Int::one(width).shl(zeros), stride.lshr(zeros).inverse()?);
        let solution = |distance: &Expr| match inverse.is_one() {
            true => distance.divided_by(&even_part),
            false => distance.times(&inverse).divided_by(&even_part),
        };
        let distance = self.distance(&self.counter, &self.bound);
        let at_first = induction.on_entry(&distance);
        let spelt_out = induction.spelt_out(&at_first);
        let is_exact = spelt_out.trailing_zeros(induction.module) >= zeros && !self.is_widened;
        let is_shorter = spelt_out.as_sum().1.len() < at_first.as_sum().1.len();
        let is_aligned = distance.modulo(&even_part).compare(IntPredicate::Eq, &Expr::constant(Int::zero(width)));
        let settled = induction.settled(&at_first);
        let is_exact_in_nest =
            settled != spelt_out && settled.trailing_zeros(induction.module) >= zeros && !self.is_widened;
        Some(TripCount {
            in_nest: is_exact_in_nest.then(|| solution(&settled)),
            back_edges: solution(if is_shorter { &spelt_out } else { &at_first }),
            left: Some(solution(&distance)),
            is_exact,
            invariants: Vec::from_iter((is_exact && zeros > 0).then_some(is_aligned)),
            at_most: None,
        })
    }

    /// Counts the steps until the counter is no longer on its side of the bound.
    fn until_passed(&self, induction: &Induction) -> Option<TripCount> {
        use std::cmp::Ordering::{Equal, Less};
        if self.predicate.accepts(Less) != self.is_rising() {
            return None;
        }
        let (stride, is_strict) = (self.step.abs(), !self.predicate.accepts(Equal));
        let steps = |counter: &Expr, bound: &Expr| {
            self.distance(counter, bound).offset(-i64::from(is_strict)).divided_by(&stride).offset(1)
        };
        let zero = Expr::constant(Int::zero(stride.width()));
        let count =
            |counter: &Expr, bound: &Expr| counter.compare(self.predicate, bound).select(&steps(counter, bound), &zero);
        let first = induction.on_entry(&self.counter);
        let before_first = first.minus(&Expr::constant(self.step.clone()));
        let is_guarded = is_guard(induction, self.predicate, &first, &self.bound)
            || (stride.is_one() && is_guard(induction, self.predicate, &before_first, &self.bound));
        let farthest = self.farthest_bound(induction.module).filter(|bound| self.stops_before_wrapping(bound));
        let at_most =
            farthest.as_ref().and_then(|bound| count(&first, &Expr::constant(bound.clone())).as_constant()?.to_u64());
        Some(TripCount {
            back_edges: if is_guarded { steps(&first, &self.bound) } else { count(&first, &self.bound) },
            left: Some(count(&self.counter, &self.bound)),
            is_exact: self.cannot_wrap || (!self.is_widened && (farthest.is_some() || (stride.is_one() && is_strict))),
            invariants: Vec::new(),
            at_most,
            in_nest: None,
        })
    }

    /// A constant that the bound does not lie beyond.
    fn farthest_bound(&self, module: &Module) -> Option<Int> {
        match self.bound.kind() {
            &ExprKind::Value(value) if self.is_rising() => {
                Some(known_bits(module, value)?.zeros.not()).filter(|greatest| !greatest.is_negative())
            }
            _ => self.bound.as_constant().cloned(),
        }
    }

    /// Whether one step from the last value that passes the test stays in range.
    fn stops_before_wrapping(&self, bound: &Int) -> bool {
        let is_strict = !self.predicate.accepts(std::cmp::Ordering::Equal);
        let overshoot = self.step.abs().sub(&Int::new(bound.width(), is_strict.into()));
        let overflows = if self.is_rising() { Int::add_overflows } else { Int::sub_overflows };
        !self.step.is_signed_min() && !overflows(bound, &overshoot, self.predicate.is_signed())
    }
}

/// Whether a branch just before the loop lets it be reached only if `a predicate b`.
fn is_guard(induction: &Induction, predicate: IntPredicate, a: &Expr, b: &Expr) -> bool {
    let module = induction.module;
    let wanted = (predicate, induction.spelt_out(a), induction.spelt_out(b));
    let states_it = |(from, to): (Block, Block)| {
        let (condition, yes, _) = module.conditional_branch(from)?;
        let (Op::ICmp(known), _, &[x, y]) = module.as_operation(condition)? else { return None };
        let known = if yes == to { known } else { known.negated() };
        let (x, y) = (induction.spelt_out(&Expr::value(module, x)?), induction.spelt_out(&Expr::value(module, y)?));
        Some(wanted == (known, x.clone(), y.clone()) || wanted == (known.swapped(), y, x))
    };
    let edge_into = |block: Block| Some((module.single_predecessor(block)?, block));
    let edges = std::iter::successors(edge_into(induction.preheader), |edge| edge_into(edge.0));
    edges.take(GUARD_DISTANCE).any(|edge| states_it(edge) == Some(true))
}

/// Runs the part of a loop that an exit's condition depends on, if that starts from constants.
fn simulate(induction: &Induction, condition: Value, stays_if: bool) -> Option<TripCount> {
    let module = induction.module;
    let phis: Vec<Inst> = module.phis(induction.the_loop.header).collect();
    let mut known = Map::default();
    let mut from = induction.preheader;
    for back_edges in 0..SIMULATED_TRIPS {
        let mut next =
            |phi: &Inst| Some((*phi, Some(evaluate(induction, module.incoming_from(*phi, from)?, &mut known, 0)?)));
        known = phis.iter().filter_map(&mut next).collect();
        if evaluate(induction, condition, &mut known, 0)?.is_one() != stays_if {
            let (at_most, back_edges) = (Some(back_edges), Expr::constant(Int::new(64, back_edges)));
            return Some(TripCount {
                back_edges,
                left: None,
                is_exact: true,
                invariants: Vec::new(),
                at_most,
                in_nest: None,
            });
        }
        from = induction.latch;
    }
    None
}

fn evaluate(induction: &Induction, value: Value, known: &mut Map<Inst, Option<Int>>, depth: u32) -> Option<Int> {
    let module = induction.module;
    let Some(inst) = value.as_inst() else { return module.as_bits(value).cloned() };
    if let Some(result) = known.get(&inst) {
        return result.clone();
    }
    if depth == 32 || !module.op(inst).is_pure() {
        return None;
    }
    let operands: Option<Vec<Int>> =
        module.operands(inst).iter().map(|&operand| evaluate(induction, operand, known, depth + 1)).collect();
    let result = operands.and_then(|operands| module.evaluate(inst, &operands)?.ok());
    known.insert(inst, result.clone());
    result
}
