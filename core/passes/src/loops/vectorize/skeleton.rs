//! The vector loop's blocks and phis. The old loop stays as it is, as the epilog and as the fall-back.
//!
//! ```text
//!  enough trips, and the tests pass? ──┐
//!      ↓                               │
//!  vector loop                         │
//!      ↓                               ↓
//!  trips left over? ─────────────→ old loop
//!      ↓                               ↓
//!    exit  ←───────────────────────────┘
//! ```
//!
//! If the trip count is only a minimum, the old loop always makes the last trip, and so decides when to end.

use liftlab_analysis::{Expr, is_never_poison};
use liftlab_ir::{BinaryOp, Block, Editor, Flags, Inst, Int, IntPredicate, Map, Position, Type, Value};

use super::carried::Carried;
use super::guards::Guards;
use super::lanes::Lanes;
use super::plan::Plan;
use super::reduction::{Operation, Reduction};
use super::widen::{pure_intrinsic, widen_body};
use crate::loops::count;
use crate::loops::region::{branch_from_preheader, enter_through};
use crate::rewrite::{Expander, erase_unused, values_from};

pub(super) struct VectorLoop {
    pub header: Block,
    /// A phi that counts down the trips of the old loop that it is still to make.
    pub to_go: Inst,
    /// How many are then left for the old loop, if the count is exact.
    pub left_over: Value,
    /// Its phi for each of the old header's.
    pub phis: Map<Inst, Inst>,
    /// What stands for the old loop's values. Some of these have been erased.
    pub vectors: Map<Value, Value>,
    pub scalars: Map<Value, Vec<Value>>,
    pub has_taken_address: bool,
}

/// What the old preheader computes.
struct Entry {
    vector_trips: Value,
    left_over: Value,
    may_enter: Value,
    /// Of the counters.
    steps: Map<Inst, Value>,
    has_taken_address: bool,
}

pub(super) fn build(edit: &mut Editor, plan: &Plan, guards: &Guards) -> VectorLoop {
    let (old_header, old_preheader) = (plan.body.the_loop.header, plan.body.preheader);
    let entry = Entry::compute(edit, plan, guards);

    edit.label(format!("make a vector loop of {}", edit.show(old_header)));
    let [preheader, header, done, resume] = ["vector.preheader", "vector.body", "vector.exit", "scalar.preheader"]
        .map(|name| edit.add_block_before(old_header, name));
    let ty = edit.type_of(entry.vector_trips);
    let to_go = edit.at_end(header).named("to.go").phi(ty, &[(entry.vector_trips, preheader)]);
    let mut lanes = Lanes::new(edit, plan.width, plan.body.the_loop, preheader, header);
    let phis = add_phis(&mut lanes, plan, preheader);
    for (&phi, _) in plan.carried.iter().filter(|(phi, _)| entry.steps.contains_key(*phi)) {
        spread_counter(&mut lanes, phi, phis[&phi].into(), entry.steps[&phi]);
    }
    widen_body(&mut lanes, plan, &phis);
    let mut handed_on = close_loop(&mut lanes, plan, &entry, &phis, to_go, done);

    lanes.edit.label("go on to the old loop, or past it");
    lanes.block = done;
    for (&phi, carried) in &plan.carried {
        if let Carried::Reduction(reduction) = carried {
            handed_on.insert(phi, combine_lanes(&mut lanes, phi, reduction, handed_on[&phi]));
        }
    }
    leave(&mut lanes, plan, &entry, &handed_on, resume);
    let Lanes { vectors, scalars, .. } = lanes;
    edit.at_end(preheader).br(header);
    enter_through(edit, old_preheader, resume, old_header);
    for (start, phi) in edit.phis(resume).zip(edit.phis(old_header)).collect::<Vec<_>>() {
        edit.add_incoming(start, handed_on[&phi], done);
    }
    branch_from_preheader(edit, old_preheader, entry.may_enter, preheader, resume);

    edit.label("erase the lanes that nothing needs");
    let blocks =
        std::iter::successors(Some(preheader), |&block| edit.next_block(block)).take_while(|&block| block != resume);
    erase_unused(edit, &blocks.flat_map(|block| edit.insts(block)).collect::<Vec<_>>());
    VectorLoop {
        header,
        to_go,
        left_over: entry.left_over,
        phis,
        vectors,
        scalars,
        has_taken_address: entry.has_taken_address,
    }
}

impl Entry {
    fn compute(edit: &mut Editor, plan: &Plan, guards: &Guards) -> Entry {
        edit.label(format!(
            "count the trips of {}, and test what only a run can tell",
            edit.show(plan.body.the_loop.header)
        ));
        let position = Position::Before(edit.terminator(plan.body.preheader));
        let mut expander = Expander::new(position);
        let back_edges = count::defined(edit, plan.body.the_loop, plan.count.back_edges.clone(), &mut expander);
        // If the number of trips wraps to zero, the old loop makes them all.
        let trips = back_edges.offset(plan.count.is_exact.into());
        let all = expander.expand(edit, &trips, "trips");
        let left_over = expander.expand(edit, &trips.modulo(&Int::new(trips.width(), plan.width.into())), "left.over");
        let vector_trips = edit.at(position).named("vector.trips").sub(all, left_over);
        let mut may_enter = edit.at(position).named("enough").icmp_with(IntPredicate::Ne, vector_trips, 0);

        let counted = Expr::value(edit, vector_trips).expect("a count is an integer");
        for test in &guards.tests {
            let mut passes = expander.expand(edit, &test.passes(&test.first_room, &counted), "safe");
            if test.is_speculative {
                passes = frozen(edit, position, passes);
            }
            let is_true = |value| edit.as_int(value).is_some_and(Int::is_one);
            if is_true(may_enter) {
                may_enter = passes;
            } else if !is_true(passes) {
                may_enter = edit.at(position).named("use.vectors").and(may_enter, passes);
            }
        }
        let mut steps = Map::default();
        for (&phi, carried) in &plan.carried {
            if let Carried::Counter(step) = carried {
                // The first lane adds the step zero times, which must not make it poison.
                let step = expander.expand(edit, step, &edit.derived_name(phi, "step"));
                steps.insert(phi, frozen(edit, position, step));
            }
        }
        Entry { vector_trips, left_over, may_enter, steps, has_taken_address: expander.has_taken_address }
    }
}

fn frozen(edit: &mut Editor, position: Position, value: Value) -> Value {
    let name = edit.derived_name(value, "frozen");
    if is_never_poison(edit, value) { value } else { edit.at(position).named(name).freeze(value) }
}

/// A reduction gets a vector, whose first lane starts as the old phi does. The other phis stay scalars.
fn add_phis(lanes: &mut Lanes, plan: &Plan, preheader: Block) -> Map<Inst, Inst> {
    let mut phis = Map::default();
    for (&phi, carried) in &plan.carried {
        let mut start = lanes.edit.incoming_from(phi, plan.body.preheader).expect("a phi has an entry for each edge");
        let mut suffix = "first";
        if let Carried::Reduction(reduction) = carried {
            let identity = reduction.operation.identity(lanes.edit, lanes.edit.type_of(phi));
            let (first, others) = (start, lanes.vector(identity));
            start = if first == identity {
                others
            } else {
                lanes.in_preheader(|lanes| lanes.insert(phi.into(), others, first, 0))
            };
            suffix = "vec";
        }
        let ty = lanes.edit.type_of(start);
        phis.insert(phi, lanes.build(phi, suffix).phi(ty, &[(start, preheader)]));
        if let Carried::Reduction(_) = carried {
            lanes.vectors.insert(phi.into(), phis[&phi].into());
        }
    }
    phis
}

/// `first` plus so many steps. For a pointer, the step is in bytes.
fn advanced(lanes: &mut Lanes, phi: Inst, suffix: &str, [first, step]: [Value; 2], times: u32) -> Value {
    let distance = match times {
        0 => return first,
        1 => step,
        _ => lanes.in_preheader(|lanes| {
            lanes.build(phi, &format!("by{times}")).binary_with(BinaryOp::Mul, step, times.into())
        }),
    };
    match lanes.edit.width_of(phi) {
        Some(_) => lanes.build(phi, suffix).add(first, distance),
        None => lanes.build(phi, suffix).gep(Type::I8, first, &[distance]),
    }
}

fn spread_counter(lanes: &mut Lanes, phi: Inst, first: Value, step: Value) {
    let scalars =
        (0..lanes.width).map(|lane| advanced(lanes, phi, &format!("lane{lane}"), [first, step], lane)).collect();
    lanes.scalars.insert(phi.into(), scalars);
    if let Some(step) = lanes.edit.as_int(step).cloned().filter(|_| lanes.edit.width_of(phi).is_some()) {
        let offset = |lane: u32| lanes.edit.make_int(step.mul(&Int::new(step.width(), lane.into())));
        let offsets: Vec<Value> = (0..lanes.width).map(offset).collect();
        let (firsts, offsets) = (lanes.splat(phi.into(), first), lanes.constant(&offsets));
        let vector = lanes.build(phi, "vec").add(firsts, offsets);
        lanes.vectors.insert(phi.into(), vector);
    }
}

/// Ends the body with the back edge. Gives what that brings each phi, by the old header's.
fn close_loop(
    lanes: &mut Lanes,
    plan: &Plan,
    entry: &Entry,
    phis: &Map<Inst, Inst>,
    to_go: Inst,
    done: Block,
) -> Map<Inst, Value> {
    let mut handed_on = Map::default();
    for (&phi, carried) in &plan.carried {
        let next = match carried {
            Carried::Counter(_) => advanced(lanes, phi, "next", [phis[&phi].into(), entry.steps[&phi]], plan.width),
            Carried::Reduction(_) => lanes.vector(plan.body.next(lanes.edit, phi)),
            &Carried::Previous(next) => lanes.scalar(next.into(), plan.width - 1),
        };
        lanes.edit.add_incoming(phis[&phi], next, lanes.block);
        handed_on.insert(phi, next);
    }
    let (header, old_test) = (lanes.edit.block_of(to_go), lanes.edit.terminator(plan.body.latch));
    let mut build = lanes.edit.at_end(lanes.block);
    let next =
        build.derived_from(old_test).named("to.go.next").binary_with(BinaryOp::Sub, to_go.into(), plan.width.into());
    let more = build.named("to.go.more").icmp_with(IntPredicate::Ne, next, 0);
    build.cond_br(more, header, done);
    lanes.edit.add_incoming(to_go, next, lanes.block);
    handed_on
}

fn combine_lanes(lanes: &mut Lanes, phi: Inst, reduction: &Reduction, vector: Value) -> Value {
    let (ty, vector_type) = (lanes.edit.type_of(phi), lanes.edit.type_of(vector));
    let Operation::Float(op) = reduction.operation else {
        let name = format!(
            "llvm.vector.reduce.{}.v{}{}",
            reduction.operation.keyword(),
            lanes.width,
            lanes.edit.show_type(ty)
        );
        let callee = pure_intrinsic(lanes.edit, &name, ty, &[vector_type]);
        return lanes.build(phi, "all").call(callee, &[vector]).into();
    };
    let flags = if reduction.strict_member(lanes.edit).is_none() { Flags::REASSOC } else { Flags::empty() };
    let mut total = lanes.extract(phi.into(), vector, 0);
    for lane in 1..lanes.width {
        let part = lanes.extract(phi.into(), vector, lane);
        total = lanes.build(phi, &format!("upto{lane}")).with_flags(flags).float(op, total, part);
    }
    total
}

/// Ends the block after the vector loop. If no trip is left over, the exit gets the values of the last lane.
fn leave(lanes: &mut Lanes, plan: &Plan, entry: &Entry, handed_on: &Map<Inst, Value>, resume: Block) {
    if !plan.count.is_exact {
        lanes.edit.at_end(lanes.block).br(resume);
        return;
    }
    for (exit_phi, value) in values_from::<Vec<_>>(lanes.edit, plan.body.latch, plan.exit) {
        let phi = plan.carried.keys().find(|&&phi| plan.body.next(lanes.edit, phi) == value);
        let last = match phi {
            Some(phi) => handed_on[phi],
            None => lanes.scalar(value, plan.width - 1),
        };
        lanes.edit.add_incoming(exit_phi, last, lanes.block);
    }
    let mut build = lanes.edit.at_end(lanes.block);
    let has_left_over = build.named("any.left.over").icmp_with(IntPredicate::Ne, entry.left_over, 0);
    build.cond_br(has_left_over, resume, plan.exit);
}
