//! A loop with those inside it: how many trips each can make, and the recurrence of a value over all of them.

use liftlab_ir::{BinaryOp, CastOp, DomTree, Flags, Inst, IntPredicate, Map, Module, Op, Value};

use super::definition::{definition, has_no_signed_wrap};
use super::induction::Induction;
use super::{Expr, ExprKind, Interval, Polynomial, Recurrence, TripCount, UNBOUNDED};
use crate::{Loop, LoopForest, LoopId};

/// How many instructions one recurrence may look through. This bounds both recursion and the recurrence's size.
const LOOK_THROUGH: u32 = 160;

/// A loop with those inside it.
pub struct LoopNest<'a> {
    pub(crate) module: &'a Module,
    pub(crate) forest: &'a LoopForest,
    pub(crate) dominators: &'a DomTree,
    pub(crate) outer: LoopId,
    /// The greatest trip number, counting from zero, of the loops that have one.
    last_trips: Map<LoopId, i128>,
}

/// A loop goes on while `counter predicate bound`.
struct LatchTest {
    predicate: IntPredicate,
    counter: Value,
    bound: Value,
}

impl<'a> LoopNest<'a> {
    pub fn new(module: &'a Module, forest: &'a LoopForest, dominators: &'a DomTree, outer: LoopId) -> Self {
        let mut last_trips = Map::default();
        let mut pending = vec![outer];
        while let Some(id) = pending.pop() {
            if let Some(last) = last_trip(module, &forest[id]) {
                last_trips.insert(id, last);
            }
            pending.extend(&forest[id].children);
        }
        LoopNest { module, forest, dominators, outer, last_trips }
    }

    /// The numbers that a trip of a loop can have.
    pub(crate) fn trips(&self, id: LoopId) -> Interval {
        Interval::new(0, self.last_trips.get(&id).copied().unwrap_or(UNBOUNDED))
    }

    pub(crate) fn recurrence(&self, value: Value) -> Option<Recurrence> {
        Finder { nest: self, open_phis: Vec::new(), budget: LOOK_THROUGH }.of_value(value)
    }

    /// A value's recurrence as LLVM writes it, if it has one with a step: `{{%a,+,256}<%outer>,+,4}<%inner>`.
    pub fn show_recurrence(&self, value: Value) -> Option<String> {
        let Recurrence { start, mut steps, .. } = self.recurrence(value)?;
        if steps.is_empty() {
            return None;
        }
        steps.sort_by_key(|&(id, _)| self.forest[id].depth);
        let mut text = start.show(self.module);
        for (id, step) in steps {
            text = format!("{{{text},+,{}}}<{}>", step.show(self.module), self.module.show(self.forest[id].header));
        }
        Some(text)
    }

    /// What no trip number but the first exceeds: `n - 1` for `for (j = 0; j < n; j++)`.
    pub(crate) fn symbolic_last_trip(&self, id: LoopId) -> Option<Polynomial> {
        let the_loop = &self.forest[id];
        let test = latch_test(self.module, the_loop)?;
        // With `!=`, a counter that starts past its bound would go on, unless it then wraps, which an exact one does not.
        // Another exit could let it leave before that.
        let exits = the_loop.blocks.iter().filter(|&&block| the_loop.is_exiting(self.module, block)).count();
        if test.predicate != IntPredicate::Slt && (test.predicate != IntPredicate::Ne || exits != 1) {
            return None;
        }
        // The counter meets its bound after `bound - counter` more trips. If the counter goes up by one, the sum of that
        // and the trips so far does not change.
        let to_come = self.recurrence(test.bound)?.minus(&self.recurrence(test.counter)?);
        let last = to_come.plus(&Recurrence::trips_of(id));
        if last.is_exact && last.steps.is_empty() { Some(last.start) } else { None }
    }

    /// What a recurrence without symbols can come to.
    fn range(&self, recurrence: &Recurrence) -> Option<Interval> {
        let mut range = Interval::only(recurrence.start.as_constant()?);
        for (id, step) in &recurrence.steps {
            range = range.plus(self.trips(*id).times(step.as_constant()?));
        }
        Some(range)
    }
}

fn latch_test(module: &Module, the_loop: &Loop) -> Option<LatchTest> {
    let (condition, yes, no) = module.conditional_branch(the_loop.latch(module)?)?;
    let (Op::ICmp(predicate), _, &[a, b]) = module.as_operation(condition)? else { return None };
    if the_loop.contains(yes) == the_loop.contains(no) {
        return None;
    }
    let predicate = if yes == the_loop.header { predicate } else { predicate.negated() };
    if the_loop.defines(module, a) {
        Some(LatchTest { predicate, counter: a, bound: b })
    } else {
        Some(LatchTest { predicate: predicate.swapped(), counter: b, bound: a })
    }
}

/// A constant that no trip number exceeds.
fn last_trip(module: &Module, the_loop: &Loop) -> Option<i128> {
    let count = TripCount::of_exit(module, the_loop, the_loop.latch(module)?).ok()?;
    if let Some(most) = count.at_most {
        return Some(most.into());
    }
    // A counter that goes up by one while it is less than something stops at the greatest number, if not before. It is
    // `first + trip`, so `trip <= greatest - first`.
    let test = latch_test(module, the_loop)?;
    let induction = Induction::of(module, the_loop)?;
    let counter = induction.expr(test.counter)?;
    let first = induction.on_entry(&counter).as_constant()?.to_i64()?;
    let bits = match test.predicate {
        IntPredicate::Slt => counter.width() - 1,
        IntPredicate::Ult => counter.width(),
        _ => return None,
    };
    if !induction.step(&counter)?.is_one() || first < 0 || bits >= 64 {
        return None;
    }
    let greatest = (1 << bits) - 1;
    Some(greatest - i128::from(first))
}

/// Works out one recurrence, from the definitions of a value and of its operands.
struct Finder<'a> {
    nest: &'a LoopNest<'a>,
    /// The phis whose steps are being worked out. Each stands for itself meanwhile.
    open_phis: Vec<Value>,
    budget: u32,
}

impl Finder<'_> {
    fn of_value(&mut self, value: Value) -> Option<Recurrence> {
        let LoopNest { module, forest, outer, .. } = *self.nest;
        let closed = Expr::value(module, value)?;
        if let Some(constant) = closed.as_constant() {
            return Some(Recurrence::constant(constant.to_i64()?));
        }
        self.budget = self.budget.checked_sub(1)?;
        if self.open_phis.contains(&value) {
            return Some(Recurrence::invariant(Polynomial::symbol(closed)));
        }
        if let Some(mut found) = self.of_definition(value) {
            // It equals the value modulo the width. If it always fits that width, nothing has been taken away.
            found.is_exact |= self.nest.range(&found).is_some_and(|range| range.fits(closed.width()));
            return Some(found);
        }
        // Anything else is a symbol, if the nest leaves it alone.
        let induction = Induction::of(module, &forest[outer])?;
        let expr = induction.expr(value)?;
        if induction.is_invariant(&expr) { Some(Recurrence::invariant(Polynomial::symbol(expr))) } else { None }
    }

    fn of_definition(&mut self, value: Value) -> Option<Recurrence> {
        let module = self.nest.module;
        let (op, flags, _) = module.as_operation(value)?;
        match op {
            Op::Phi => self.of_phi(value.as_inst()?),
            // A pointer that is made from a number need not stay within one allocation.
            Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt) => None,
            _ => {
                let defined = definition(module, value, &mut |operand| Expr::value(module, operand))?;
                Some(self.of_expr(&defined, flags)?.exact_if(has_no_signed_wrap(module, value)))
            }
        }
    }

    /// A part of the definition of an instruction with these flags. It is exact if it would be so without any wrapping.
    fn of_expr(&mut self, expr: &Expr, flags: Flags) -> Option<Recurrence> {
        match expr.kind() {
            ExprKind::Value(value) => self.of_value(*value),
            ExprKind::Sum(constant, terms) => {
                // The least number is its own negative, so `x - least` would read as `x + least`.
                let mut sum = Recurrence::constant(constant.to_i64()?).exact_if(!constant.is_signed_min());
                for (factor, term) in terms {
                    let multiple = self.of_expr(term, flags)?.times(&Recurrence::constant(factor.to_i64()?))?;
                    sum = sum.plus(&multiple).exact_if(!factor.is_signed_min());
                }
                Some(sum)
            }
            ExprKind::Binary(BinaryOp::Mul, a, b) => self.of_expr(a, flags)?.times(&self.of_expr(b, flags)?),
            ExprKind::Cast(op, inner) => {
                let found = self.of_expr(inner, flags)?;
                let is_signed_value = found.is_exact && (*op == CastOp::SExt || flags.contains(Flags::NNEG));
                let fits_unsigned = |range: Interval| range.low >= 0 && range.fits(inner.width() + 1);
                let is_unsigned_value = *op == CastOp::ZExt && self.nest.range(&found).is_some_and(fits_unsigned);
                match op {
                    CastOp::Trunc => Some(found),
                    // An extension shows the bits above the width, so the recurrence must be the very number.
                    _ if is_signed_value || is_unsigned_value => Some(Recurrence { is_exact: true, ..found }),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// A phi of a header in the nest, if it changes by the same amount on every trip.
    fn of_phi(&mut self, phi: Inst) -> Option<Recurrence> {
        let LoopNest { module, forest, outer, .. } = *self.nest;
        let id = forest.with_header(module.block_of(phi))?;
        if !forest[outer].contains(forest[id].header) {
            return None;
        }
        let Induction { preheader, latch, .. } = Induction::of(module, &forest[id])?;
        let first = module.incoming_from(phi, preheader)?;
        let next = module.incoming_from(phi, latch)?;

        self.open_phis.push(phi.into());
        let next = self.of_value(next);
        let itself = self.of_value(phi.into());
        self.open_phis.pop();
        let step = next?.minus(&itself?);
        // If a phi is left in the difference, the step is not the same on every trip.
        let varies = |symbol: &Expr| symbol.any_value(&|value| forest[outer].defines(module, value));
        if step.start.symbols().any(varies) {
            return None;
        }
        Some(self.of_value(first)?.plus(&step.times(&Recurrence::trips_of(id))?))
    }
}
