//! Why a vector loop is right.
//!
//! One of its trips faces as many of the source's as there are lanes. At its header each counter equals the source's, and
//! each reduction does once its lanes are combined. The source has enough trips left, and the tests before the loop hold of
//! what is still to come. Beside that invariant, the certificate says which lane stands for each load on which trip.

use liftlab_analysis::Expr;
use liftlab_certificate::{Fact, InLanes, Pair, Term, name_of};
use liftlab_ir::{Editor, Inst, Int, IntPredicate, Op, Value};

use super::carried::Carried;
use super::guards::Guards;
use super::plan::Plan;
use super::skeleton::VectorLoop;
use crate::rewrite::as_mixed_term;

pub(super) fn pair(edit: &Editor, plan: &Plan, guards: &Guards, vector_loop: &VectorLoop) -> Pair {
    let mut facts = Vec::new();
    for (&phi, carried) in &plan.carried {
        let mut own = Term::target(edit, vector_loop.phis[&phi]);
        if let Carried::Reduction(reduction) = carried {
            own = Term::Reduce(reduction.operation.keyword().to_owned(), own.into());
        }
        facts.push(Fact::Refines(Term::source(edit, phi), own));
    }
    let integer = |value: Value| Expr::value(edit, value).expect("a count is an integer");
    let (to_go, left_over) = (integer(vector_loop.to_go.into()), integer(vector_loop.left_over));
    let left = plan.count.left.as_ref().expect("the plan's count has a formula");
    let number = |value: u32| Expr::constant(Int::new(to_go.width(), value.into()));
    let in_whole_vectors =
        to_go.modulo(&Int::new(to_go.width(), plan.width.into())).compare(IntPredicate::Eq, &number(0));
    for condition in [in_whole_vectors, to_go.compare(IntPredicate::Ne, &number(0))] {
        facts.push(Fact::Holds(as_mixed_term(edit, &condition)));
    }

    let mut conditions = plan.count.invariants.clone();
    if plan.count.is_exact {
        conditions.push(to_go.offset(-1).compare(IntPredicate::Ule, left));
        conditions.push(left.compare(IntPredicate::Eq, &to_go.offset(-1).plus(&left_over)));
    } else {
        conditions.push(to_go.compare(IntPredicate::Ule, left));
    }
    conditions.extend(guards.invariants.iter().cloned());
    conditions.extend(guards.tests.iter().map(|test| test.invariant(&to_go)));
    conditions.retain(|condition| condition.as_constant().is_none());
    facts.extend(conditions.iter().map(|condition| Fact::HoldsUnlessPoison(as_mixed_term(edit, condition))));

    let pair = Pair::new(name_of(edit, plan.body.the_loop.header), name_of(edit, vector_loop.header), facts);
    Pair { source_trips: plan.width, lanes: lanes(edit, plan, vector_loop), ..pair }
}

/// Where the two sides compute one value in different ways: addresses, loads, phis that became selects, and
/// reductions.
fn lanes(edit: &Editor, plan: &Plan, vector_loop: &VectorLoop) -> Vec<InLanes> {
    let mut found = Vec::new();
    let mut note = |source: Value, target: Option<Value>, stride: Option<i64>| {
        if let Some(target) = target.filter(|&target| target.as_inst().is_some() && edit.is_live(target)) {
            found.push(InLanes {
                source: name_of(edit, source),
                target: name_of(edit, target),
                from_trip: None,
                stride,
                reduce: None,
            });
        }
    };
    let first_lane = |value: Value| vector_loop.scalars.get(&value).map(|lanes| lanes[0]);
    for access in plan.accesses.values().filter(|access| access.is_reversed(edit).is_some()) {
        let pointer_of = |inst: Inst| edit.accessed_pointer(inst).expect("it is an access");
        for &inst in access.alternatives.iter().chain([&access.inst]) {
            if pointer_of(inst).as_inst().is_some_and(|pointer| !plan.carried.contains_key(&pointer)) {
                note(pointer_of(inst), first_lane(pointer_of(access.inst)), access.stride());
            }
        }
    }
    for &inst in
        plan.body.insts.iter().filter(|&&inst| !plan.carried.contains_key(&inst) && !plan.is_in_reduction(inst))
    {
        let is_masked_division = !edit.is_speculatable(inst) && edit.op(inst).is_pure();
        if matches!(edit.op(inst), Op::Load(_) | Op::Phi) || is_masked_division {
            note(inst.into(), vector_loop.vectors.get(&inst.into()).copied(), None);
        }
    }
    for (&phi, carried) in &plan.carried {
        if let Carried::Reduction(reduction) = carried {
            let next = plan.body.next(edit, phi);
            let reduce = Some((reduction.operation.keyword().to_owned(), name_of(edit, vector_loop.phis[&phi])));
            found.push(InLanes {
                source: name_of(edit, next),
                target: name_of(edit, vector_loop.vectors[&next]),
                from_trip: None,
                stride: None,
                reduce,
            });
        }
    }
    found
}
