//! What stands for each value of the source, and how the target's own counters move together.

use liftlab_certificate::{Fact, Term};
use liftlab_ir::{BinaryOp, CastOp, Inst, IntPredicate, Op, Value};

use crate::linear::{explain, explain_pointer};
use crate::samples::{Column, Kind, REDUCTIONS, Samples, Which};
use crate::side::{Sides, Variable};

/// Of the values that were always equal to one of the source's, the checker is given this many to try in turn.
const MAX_EQUALS: usize = 2;

pub(crate) fn find(samples: &Samples) -> Vec<Fact> {
    let mut facts = Vec::new();
    // Counters of the source that the target has only multiples of.
    let mut lost = Vec::new();
    let target = &samples.sides.target;
    // A loop that was never seen to repeat has phis that are equal to their starts, so those of the header come first.
    let mut everything = target.available(samples.header);
    everything.sort_by_key(|value| value.as_inst().is_none_or(|inst| target.module.block_of(inst) != samples.header));
    let everything = everything.into_iter().map(|value| term(samples, value));
    let needed: Vec<Term> = target.needed(samples.header).into_iter().map(|value| term(samples, value)).collect();
    let columns: Vec<(Term, Column)> =
        everything.filter_map(|term| samples.column(&term).map(|column| (term, column))).collect();

    for variable in carried_by_source(samples) {
        let old = samples.sides.source.term(variable);
        let goal = samples.of(Which::Source, variable);
        let mut counterparts = equals(&old, &goal, &columns);
        if counterparts.is_empty() {
            counterparts.extend(computed(samples, &old, &goal, &needed));
        }
        if counterparts.is_empty() && matches!(variable, Variable::Value(_)) {
            lost.push(old.clone());
        }
        facts.extend(counterparts.iter().map(|new| Fact::Refines(old.clone(), new.clone())));
        facts.extend(counterparts.iter().flat_map(|new| fits_as_before(samples, new)));
    }
    facts.extend(among_phis(samples, lost));
    facts
}

fn term(samples: &Samples, value: Value) -> Term {
    samples.sides.target.term(Variable::Value(value))
}

/// The values that the source cannot compute again, and the variables that the target no longer keeps in memory.
fn carried_by_source(samples: &Samples) -> Vec<Variable> {
    let Sides { source, target } = samples.sides;
    let values = source.needed(samples.partner.block).into_iter().filter(|&value| !source.is_computed(value));
    let is_promoted = |cell: &Variable| {
        let &Variable::Cell(alloca, _) = cell else { return false };
        let namesake = target.value_named(&source.name(alloca)).and_then(Value::as_inst);
        !namesake.is_some_and(|inst| matches!(target.module.op(inst), Op::Alloca { .. }))
    };
    values.map(Variable::Value).chain(source.cells.keys().copied().filter(is_promoted)).collect()
}

/// A namesake is enough. Otherwise the earliest are the likeliest, since later ones may only have agreed on these inputs.
fn equals(old: &Term, goal: &Column, columns: &[(Term, Column)]) -> Vec<Term> {
    let mut found: Vec<Term> =
        columns.iter().filter(|(_, column)| goal.is_refined_by(column)).map(|(term, _)| term.clone()).collect();
    if let Term::Source(name) = old
        && found.contains(&Term::Target(name.clone()))
    {
        return vec![Term::Target(name.clone())];
    }
    found.truncate(MAX_EQUALS);
    found
}

/// A widened or strength-reduced counter, a total that is kept in lanes, or a float that counts in whole numbers.
fn computed(samples: &Samples, old: &Term, goal: &Column, values: &[Term]) -> Option<Term> {
    let steps = samples.steps(old);
    let fits = |term: &Term| samples.column(term).is_some_and(|column| goal.is_refined_by(&column));
    // What one trip leaves to the next is in the last lane.
    let phis = samples.sides.target.module.phis(samples.header);
    if let Some(lane) = phis.filter_map(|phi| lanes(samples, phi).pop()).find(fits) {
        return Some(lane);
    }
    match goal.kind {
        Kind::Pointer => explain_pointer(samples, goal, steps.as_ref(), values),
        Kind::Integer => {
            let is_integer = |term: &&Term| samples.column(term).is_some_and(|column| column.kind == Kind::Integer);
            let integers: Vec<Term> = values.iter().filter(is_integer).cloned().collect();
            let total = || totals(samples, goal.width).into_iter().find(fits);
            total().or_else(|| explain(samples, goal, steps.as_ref(), &integers)).or_else(|| {
                // The distance between two pointers.
                explain(samples, goal, steps.as_ref(), values)
            })
        }
        Kind::Other if goal.width == 32 || goal.width == 64 => {
            let is_integer = |term: &&Term| samples.column(term).is_some_and(|column| column.kind == Kind::Integer);
            values
                .iter()
                .rev()
                .filter(is_integer)
                .map(|value| value.clone().cast(CastOp::SiToFp, goal.width))
                .find(fits)
        }
        Kind::Other => None,
    }
}

/// A counter that has been widened still has only the values that it had.
fn fits_as_before(samples: &Samples, narrow: &Term) -> Vec<Fact> {
    let Term::Cast(CastOp::Trunc, wide, _) = narrow else { return Vec::new() };
    let Some(Column { width, .. }) = samples.column(wide) else { return Vec::new() };
    let fits = |op| Fact::HoldsUnlessPoison(narrow.clone().cast(op, width).compare(IntPredicate::Eq, *wide.clone()));
    [CastOp::SExt, CastOp::ZExt].map(fits).into_iter().filter(|fact| samples.supports(fact)).collect()
}

/// The phis of the target's header, alone and in the groups of two and four that interleaving makes of one.
pub(crate) fn groups_of_phis(samples: &Samples) -> Vec<Vec<Inst>> {
    let module = samples.sides.target.module;
    let is_of_integers = |&phi: &Inst| module.types.is_int(module.types.scalar(module.type_of(phi)));
    let phis: Vec<Inst> = module.phis(samples.header).filter(is_of_integers).collect();
    let mut groups = Vec::new();
    for size in [1, 2, 4] {
        let is_of_one_type = |group: &&[Inst]| group.iter().all(|&phi| module.type_of(phi) == module.type_of(group[0]));
        groups.extend(phis.windows(size).filter(is_of_one_type).map(<[Inst]>::to_vec));
    }
    groups
}

/// Each way to make one total of a group of vectors.
pub(crate) fn totals(samples: &Samples, width: u32) -> Vec<Term> {
    let module = samples.sides.target.module;
    let mut totals = Vec::new();
    for group in groups_of_phis(samples) {
        let ty = module.type_of(group[0]);
        let Some(lane_width) = module.types.int_width(module.types.scalar(ty)) else { continue };
        if module.types.lanes(ty).is_none() {
            continue;
        }
        for operation in REDUCTIONS {
            let each = group.iter().map(|&phi| Term::Reduce(operation.to_owned(), term(samples, phi.into()).into()));
            let Some(total) = each.reduce(|a, b| combined(operation, a, b)) else { continue };
            if lane_width == width {
                totals.push(total);
            } else if lane_width < width {
                totals.push(total.cast(CastOp::ZExt, width));
            }
        }
    }
    totals
}

fn combined(operation: &str, a: Term, b: Term) -> Term {
    if let Some(op) = BinaryOp::from_keyword(operation) {
        return a.binary(op, b);
    }
    let predicate = match operation {
        "smax" => IntPredicate::Sgt,
        "smin" => IntPredicate::Slt,
        "umax" => IntPredicate::Ugt,
        _ => IntPredicate::Ult,
    };
    Term::Select(a.clone().compare(predicate, b.clone()).into(), a.into(), b.into())
}

/// The phis that a loop has to know about, but for those of the loops around it, which know their own.
pub(crate) fn own_phis(samples: &Samples) -> Vec<Inst> {
    let target = &samples.sides.target;
    let is_of_outer_loop = |phi: Inst| {
        let block = target.module.block_of(phi);
        block != samples.header
            && target.loops.with_header(block).is_some_and(|id| target.loops[id].contains(samples.header))
    };
    let insts = target.needed(samples.header).into_iter().filter_map(Value::as_inst);
    insts.filter(|&inst| target.module.op(inst) == Op::Phi && !is_of_outer_loop(inst)).collect()
}

/// Each phi of the target in terms of what comes before it, and of the source's counters that are `lost`.
fn among_phis(samples: &Samples, lost: Vec<Term>) -> Vec<Fact> {
    let target = &samples.sides.target;
    let phis = own_phis(samples);
    let mut values = target.needed(samples.header);
    // Among the header's phis, the widest and those that move least come first, since the others may be multiples of them.
    values.sort_by_cached_key(|&value| {
        let step = samples.steps(&term(samples, value)).and_then(|steps| steps.constant());
        let is_of_header = value.as_inst().is_some_and(|inst| target.module.block_of(inst) == samples.header);
        let width = std::cmp::Reverse(target.module.width_of(value));
        if is_of_header { Some((step.is_none(), width, step.map(i128::unsigned_abs))) } else { None }
    });

    let mut facts = Vec::new();
    let mut earlier = lost;
    for value in values {
        let own = term(samples, value);
        if let Some(phi) = value.as_inst().filter(|inst| phis.contains(inst)) {
            facts.extend(of_phi(samples, phi, &own, &earlier));
            facts.extend(of_lanes(samples, phi, &earlier).unwrap_or_default());
        }
        earlier.push(own);
    }
    facts
}

fn of_phi(samples: &Samples, phi: Inst, own: &Term, earlier: &[Term]) -> Option<Fact> {
    let target = &samples.sides.target;
    if let [only, _] = *target.module.operands(phi)
        && target.is_available(only, samples.header)
    {
        return Some(Fact::Refines(term(samples, only), own.clone()));
    }
    let goal = samples.column(own)?;
    let sum = explain(samples, &goal, samples.steps(own).as_ref(), earlier)?;
    let own = if goal.kind == Kind::Pointer { own.clone().cast(CastOp::PtrToInt, goal.width) } else { own.clone() };
    Some(Fact::Refines(sum, own))
}

/// A vector that counts: each lane follows a scalar counter.
fn of_lanes(samples: &Samples, phi: Inst, earlier: &[Term]) -> Option<Vec<Fact>> {
    let lane_by_lane = lanes(samples, phi).into_iter().map(|lane| {
        let sum = explain(samples, &samples.column(&lane)?, samples.steps(&lane).as_ref(), earlier)?;
        Some(Fact::Holds(lane.compare(IntPredicate::Eq, sum)))
    });
    lane_by_lane.collect()
}

/// None for a scalar.
fn lanes(samples: &Samples, phi: Inst) -> Vec<Term> {
    let module = samples.sides.target.module;
    let count = module.types.lanes(module.type_of(phi)).map_or(0, |(count, _)| count);
    (0..count).map(|index| Term::Lane(term(samples, phi.into()).into(), index)).collect()
}
