//! What a value is when its loop is left: each counter in it is then its start, plus its step for each back edge.
//!
//! The invariant says the same of the back edges that were taken so far.

use liftlab_analysis::{Expr, Progression, Progressions, TripCount, is_never_poison};
use liftlab_certificate::{Fact, Term};
use liftlab_ir::{BinaryOp, Block, Editor, Inst, Int, IntPredicate, OrderedMap, Position, Value};

use crate::Context;
use crate::loops::LoopInFunction;
use crate::loops::count::CountedArguments;
use crate::rewrite::{Expander, as_mixed_term, erase_unneeded};

/// An exit with an exact count, and those of its phis that have a closed form.
struct CountedExit {
    block: Block,
    count: TripCount,
    /// Each in terms of the `counters`.
    values: Vec<(Inst, Expr)>,
    counters: OrderedMap<Value, Progression>,
}

/// Says how many values it replaced.
pub(super) fn replace_exit_values(
    cx: &mut Context,
    site: &LoopInFunction,
    [preheader, latch]: [Block; 2],
    repeated: &mut CountedArguments,
) -> usize {
    let exits = site.the_loop.exits(cx.edit);
    let exits: Vec<CountedExit> =
        exits.into_iter().filter_map(|exit| counted_exit(cx.edit, site, exit, latch)).collect();
    let (mut replaced, mut maybe_dead) = (0, Vec::new());
    for mut exit in exits.into_iter().filter(|exit| !exit.values.is_empty()) {
        cx.edit.label(format!("compute the values that leave for {}", cx.edit.show(exit.block)));
        repeated.add(cx.edit, &exit.count.back_edges);
        let mut before_loop = Expander::new(Position::Before(cx.edit.terminator(preheader)));
        for counter in exit.counters.values_mut() {
            repeated.add(cx.edit, &counter.step);
            counter.step = defined_step(cx.edit, &counter.step, &mut before_loop);
        }
        let taken = back_edges_so_far(cx.edit, &exit, [preheader, site.the_loop.header, latch]);
        certify(cx, &exit, taken);

        let mut after_loop = Expander::new(Position::after_phis(cx.edit, exit.block));
        for (phi, now) in &exit.values {
            let last = now.substitute(&mut |counter| Some(after(exit.counters.get(&counter)?, &exit.count.back_edges)));
            let value = after_loop.expand(cx.edit, &last, &cx.edit.derived_name(cx.edit.operands(*phi)[0], "last"));
            maybe_dead.extend(cx.edit.operands(*phi)[0].as_inst());
            cx.edit.replace(*phi, value);
            replaced += 1;
        }
        cx.uses_more_memory |= before_loop.has_taken_address || after_loop.has_taken_address;
    }
    erase_unneeded(cx.edit, maybe_dead);
    replaced
}

fn counted_exit(edit: &Editor, site: &LoopInFunction, block: Block, latch: Block) -> Option<CountedExit> {
    let the_loop = site.the_loop;
    let exiting = edit.single_predecessor(block).filter(|&exiting| site.runs_once_a_trip(exiting, latch))?;
    let count =
        TripCount::of_exit(edit, the_loop, exiting).ok().filter(|count| count.is_exact && count.left.is_some())?;
    let progressions = Progressions::of(edit, the_loop)?;
    let mut exit = CountedExit { block, count, values: Vec::new(), counters: OrderedMap::default() };
    for phi in edit.phis(block).filter(|&phi| edit.width_of(phi).is_some() && edit.is_used(phi)) {
        let Some(now) = progressions.expr(edit.operands(phi)[0]) else { continue };
        let varying = now.values().into_iter().filter(|&value| the_loop.defines(edit, value));
        let counter = |value| progressions.progression(value).filter(|it| it.extensions.is_empty());
        let counters: Option<Vec<_>> = varying.map(|value| Some((value, counter(value)?))).collect();
        if let Some(counters) = counters.filter(|counters| !counters.is_empty()) {
            exit.counters.extend(counters);
            exit.values.push((phi, now));
        }
    }
    Some(exit)
}

/// A loop that is left at once never adds its step, but zero times poison is poison. So the step may have to be frozen.
fn defined_step(edit: &mut Editor, step: &Expr, expander: &mut Expander) -> Expr {
    if step.as_constant().is_some() {
        return step.clone();
    }
    let mut value = expander.expand(edit, step, "step");
    if !is_never_poison(edit, value) {
        value = edit.at(expander.position).named("step.frozen").freeze(value);
    }
    Expr::value(edit, value).expect("a step is an integer")
}

/// A counter after some back edges.
fn after(counter: &Progression, back_edges: &Expr) -> Expr {
    counter.start.plus(&counter.step.binary(BinaryOp::Mul, &back_edges.resize(counter.step.width(), false)))
}

/// The back edges that were taken before this trip.
///
/// A product of two unknowns can be reasoned about only if one of them is a plain variable that counts up. So where a step
/// is no constant, the loop gets such a variable, for its proof alone. `dce` takes it away.
fn back_edges_so_far(edit: &mut Editor, exit: &CountedExit, [preheader, header, latch]: [Block; 3]) -> Expr {
    let unknown_steps = exit.counters.values().filter(|counter| counter.step.as_constant().is_none());
    let Some(width) = unknown_steps.map(|counter| counter.step.width()).max() else { return exit.so_far() };
    let ty = edit.int_type(width.max(exit.count.back_edges.width()));
    let (zero, position) = (edit.zero(ty), Position::after_phis(edit, header));
    let trips = edit.at(position).named("trips").phi(ty, &[(zero, preheader)]);
    let next = edit.before(edit.terminator(latch)).named("trips.next").binary_with(BinaryOp::Add, trips.into(), 1);
    edit.add_incoming(trips, next, latch);
    Expr::value(edit, trips.into()).expect("it is an integer")
}

impl CountedExit {
    fn left(&self) -> &Expr {
        self.count.left.as_ref().expect("a counted exit has a formula")
    }

    fn so_far(&self) -> Expr {
        self.count.back_edges.minus(self.left())
    }
}

fn certify(cx: &mut Context, exit: &CountedExit, taken: Expr) {
    let term = |expr: &Expr| as_mixed_term(cx.edit, expr);
    let mut conditions = exit.count.invariants.clone();
    conditions.push(exit.left().compare(IntPredicate::Ule, &exit.count.back_edges));
    let mut facts: Vec<Fact> = conditions.iter().map(|condition| Fact::HoldsUnlessPoison(term(condition))).collect();
    if taken != exit.so_far() {
        facts.push(Fact::Refines(term(&exit.so_far().resize(taken.width(), false)), term(&taken)));
    }
    for counter in exit.counters.values() {
        // Of a bare phi, the checker would take this in place of the fact that it equals the target's, and not beside it.
        let phi = term(&counter.now).binary(BinaryOp::Add, Term::int(&Int::zero(counter.now.width())));
        facts.push(Fact::Refines(phi, term(&after(counter, &taken))));
    }
    cx.certify(|_, certificate| certificate.anywhere.extend(facts));
}
