//! Loop fusion: joins neighbouring loops of equal trips, so that one uses what another made while that is in the cache.
//!
//! ```text
//! for (i = 0; i < n; i++) first(i);      →      for (i = 0; i < n; i++) {
//! for (i = 0; i < n; i++) second(i);                first(i);
//!                                                   second(i);
//!                                               }
//! ```
//!
//! It is legal unless a trip of the second loop depends on a later trip of the first. Outer loops are fused first, which
//! makes the loops inside them neighbours.

use liftlab_analysis::LoopId;
use liftlab_analysis::nest::{CountedLoop, Examiner, Nest};
use liftlab_ir::{Block, Editor, Flags, Inst, Map, Module, Op, OrderedSet, Position, Set, Use, Value};

use super::certify::{Rewritten, Stages};
use super::fallback::is_outside;
use super::{Loops, Plan, carry_out, must_run_once, report, require_plain_trips, words};
use crate::culprits::mention;
use crate::loops::form;
use crate::rewrite::{merge_into_predecessor, repair_ssa};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let (mut stages, mut settled) = (Stages::default(), Set::<Block>::default());
    loop {
        let (loops, mut plans) = (Loops::of(cx), Vec::<Plan<()>>::new());
        for id in loops.chosen(cx, |_, forest| forest.ids().collect()) {
            let header = loops.forest[id].header;
            if plans.iter().any(|plan| plan.nest.blocks.contains(&header)) || !settled.insert(header) {
                continue;
            }
            let Some(plan) = longest_run(cx, &loops, id) else { continue };
            // A fall-back gives other names to the values that leave these loops, of which a later plan would not know.
            let is_open =
                plan.nest.insts(cx.edit).any(|inst| cx.edit.uses(inst).any(|at| is_outside(cx.edit, &plan.nest, at)));
            plans.push(plan);
            if is_open {
                break;
            }
        }
        if carry_out(cx, &mut stages, plans, |edit, nest, ()| fuse(edit, nest)).is_empty() {
            break;
        }
    }
    if cx.remarks.is_empty() {
        cx.found_nothing("not fused: no loop follows another, with only arithmetic between the two");
    }
    stages.finish(cx);
    Ok(())
}

/// A loop with the test that skips it, if it is to be taken with one.
#[derive(Clone, Copy)]
struct Frame {
    id: LoopId,
    entry: Block,
    exit: Block,
    /// Whether the entry's test must be true for the loop to run.
    guard: Option<bool>,
}

/// The blocks that follow one without a choice, up to the first that has another way in.
fn straight_from(module: &Module, first: Block) -> impl Iterator<Item = Block> {
    let goes_on = move |&block: &Block| {
        let is_passed = block == first || module.single_predecessor(block).is_some();
        let next =
            module.successors(block).next().filter(|_| is_passed && module.op(module.terminator(block)) == Op::Br);
        next.filter(|&next| next != first)
    };
    std::iter::successors(Some(first), goes_on)
}

/// The loop by itself, and then with its guard if it has one.
fn frames(module: &Module, loops: &Loops, id: LoopId) -> Vec<Frame> {
    let the_loop = &loops.forest[id];
    let (Some(preheader), exits) = (the_loop.preheader(module), the_loop.exits(module)) else { return Vec::new() };
    let Some(&exit) = exits.first().filter(|_| exits.len() == 1) else { return Vec::new() };
    let guarded = || {
        let fork = module.single_predecessor(preheader)?;
        let (_, yes, no) = module.conditional_branch(fork).filter(|_| loops.forest.loop_of(fork) == the_loop.parent)?;
        let join = straight_from(module, exit).last().filter(|&join| module.predecessors(join).count() == 2)?;
        let skips = straight_from(module, if yes == preheader { no } else { yes }).any(|block| block == join);
        (skips && loops.forest.with_header(join).is_none()).then_some(Frame {
            id,
            entry: fork,
            exit: join,
            guard: Some(yes == preheader),
        })
    };
    [Frame { id, entry: preheader, exit, guard: None }].into_iter().chain(guarded()).collect()
}

/// The frame that follows one directly, and is like it in having a guard or none.
fn neighbour(module: &Module, loops: &Loops, frame: Frame) -> Option<Frame> {
    let end = straight_from(module, frame.exit).last()?;
    let beyond = module.successors(end).flat_map(|block| straight_from(module, block).last());
    let mut candidates = [end]
        .into_iter()
        .chain(beyond)
        .filter_map(|block| loops.forest.with_header(block))
        .flat_map(|id| frames(module, loops, id));
    candidates.find(|next| {
        let is_sibling = next.id != frame.id && loops.forest[next.id].parent == loops.forest[frame.id].parent;
        is_sibling
            && next.guard.is_some() == frame.guard.is_some()
            && straight_from(module, frame.exit).any(|block| block == next.entry)
    })
}

/// Takes as many of the loops that follow one as can be fused with it, and says why the next cannot.
fn longest_run(cx: &mut Context, loops: &Loops, id: LoopId) -> Option<Plan<()>> {
    let header = loops.forest[id].header;
    let first = frames(cx.edit, loops, id).into_iter().find(|&frame| neighbour(cx.edit, loops, frame).is_some())?;
    let (mut run, mut best) = (vec![first], None);
    while let Some(next) = neighbour(cx.edit, loops, run[run.len() - 1]) {
        run.push(next);
        match plan(cx.edit, loops, &run, cx.options.flag("force")) {
            Ok(plan) => best = Some(plan),
            Err(refusal) => {
                let not_done = format!("not fused with `{}`", cx.edit.show(loops.forest[next.id].header));
                report::<()>(cx, header, &not_done, Err(refusal));
                break;
            }
        }
    }
    report(cx, header, "", Ok(best?))
}

fn outermost(nest: &Nest) -> Vec<usize> {
    (0..nest.loops.len()).filter(|&number| nest.loops[number].parent.is_none()).collect()
}

fn plan(module: &Module, loops: &Loops, run: &[Frame], is_forced: bool) -> Result<Plan<()>, Refusal> {
    for frame in run {
        form::require_closed(module, &loops.forest[frame.id])?;
        form::require_plain_exits(module, &loops.forest[frame.id])?;
    }
    let nest = loops.read(module, run[0].entry, run[run.len() - 1].exit)?;
    let members = outermost(&nest);
    require_alike(module, &nest, &members)?;
    let hoisted = inputs(module, &nest, &members)?;

    let mut examiner = Examiner::new(module, &nest);
    let legality = legality(module, &mut examiner, run, &members);
    let others = members[1..].iter().map(|&number| format!("`{}`", module.show(nest.loops[number].header)));
    let (remark, tests) = (format!("fused with {}", words::listed(others.collect())), examiner.tests);
    Ok(Plan { hoisted, remark, ..Plan::new(module, is_forced, nest, (legality, tests), ())? })
}

/// All must test at the top, or all at the bottom. Between them there may only be arithmetic.
fn require_alike(module: &Module, nest: &Nest, members: &[usize]) -> Result<(), Refusal> {
    let tests_last = nest.loops[members[0]].tests_last();
    for the_loop in members.iter().map(|&number| &nest.loops[number]) {
        let test = module.terminator(the_loop.exiting);
        if the_loop.tests_last() != tests_last || (!tests_last && the_loop.exiting != the_loop.header) {
            return Err(Refusal::new(
                "the loops are tested in different places; `loop-rotate` moves each test to the bottom",
            )
            .blaming(module, test));
        }
        let is_left_with = |inst: Inst| module.users(inst).any(|user| module.block_of(user) == the_loop.exit);
        let is_work = |&inst: &Inst| {
            module.op(inst) != Op::Phi && inst != test && (must_run_once(module, inst) || is_left_with(inst))
        };
        if let Some(inst) = module.insts(the_loop.header).find(is_work).filter(|_| !tests_last) {
            let reason =
                format!("{} comes before a loop's test, and so runs once more than the rest", mention(module, inst));
            return Err(Refusal::new(reason).blaming(module, inst));
        }
    }
    let between =
        nest.blocks.iter().filter(|&&block| nest.loop_of(block).is_none()).flat_map(|&block| module.insts(block));
    match between.into_iter().find(|&inst| !module.memory_access(inst).is_empty() || !module.always_continues(inst)) {
        Some(inst) => {
            Err(Refusal::new(format!("{} lies between the two", mention(module, inst))).blaming(module, inst))
        }
        None => Ok(()),
    }
}

/// What the later loops use of the code between the loops. It has to be computed before the first.
fn inputs(module: &Module, nest: &Nest, members: &[usize]) -> Result<Vec<Inst>, Refusal> {
    let mut found = OrderedSet::default();
    for &number in &members[1..] {
        let is_own = |inst: Inst| nest.is_in_loop(module.block_of(inst), number);
        let leaving = module.phis(nest.loops[number].exit);
        for user in nest.insts(module).filter(|&inst| is_own(inst)).chain(leaving) {
            let operands = module.operands(user).iter().filter(|&&operand| nest.defines(module, operand));
            found.extend(operands.filter_map(|operand| operand.as_inst()).filter(|&inst| !is_own(inst)));
        }
    }
    match found.iter().find(|&inst| !nest.invariant.contains(inst)) {
        Some(&late) => {
            let reason =
                format!("the later loop needs `{}`, which is known only after the earlier one", module.show(late));
            Err(Refusal::new(reason).blaming(module, late))
        }
        None => Ok(found.into_iter().collect()),
    }
}

fn legality(module: &Module, examiner: &mut Examiner, run: &[Frame], members: &[usize]) -> Result<(), Refusal> {
    let nest = examiner.nest;
    require_plain_trips(module, examiner)?;
    let guard = |frame: &Frame| {
        let comparison = nest.comparisons.get(&frame.entry).filter(|comparison| comparison.needs.is_empty())?;
        let comparison = if frame.guard? { comparison.clone() } else { comparison.negated() };
        Some((comparison.polynomial, comparison.relation))
    };
    let condition = |frame: &Frame| (module.operands(module.terminator(frame.entry))[0], frame.guard);
    for (frame, &number) in run.iter().zip(members).skip(1) {
        let is_guarded_alike = frame.guard.is_none()
            || condition(frame) == condition(&run[0])
            || guard(frame).is_some_and(|own| Some(own) == guard(&run[0]));
        let (first, own) = (&nest.loops[members[0]], &nest.loops[number]);
        let excess = nest.span(members[0]).minus(&nest.span(number));
        let has_equal_trips =
            first.divisor == own.divisor && examiner.knows(&excess, &[]) && examiner.knows(&excess.times(-1), &[]);
        if !is_guarded_alike || !has_equal_trips {
            let [one, other] = [members[0], number].map(|number| {
                let (span, divisor) = (nest.span(number).offset(first.tests_last().into()), nest.loops[number].divisor);
                if divisor == 1 {
                    nest.show(module, &span)
                } else {
                    format!("({}) / {divisor}", nest.show(module, &span))
                }
            });
            let reason = match has_equal_trips {
                true => "one may be skipped where the other is not".to_owned(),
                false => format!("they make `{one}` and `{other}` trips, which may differ"),
            };
            return Err(Refusal::new(reason).blaming(module, module.terminator(own.exiting)));
        }
    }
    let member = |access: usize| nest.ancestry(nest.loop_of(nest.accesses[access].block)).first().copied();
    let levels = |[a, b]: [usize; 2]| {
        Some(vec![[nest.trip(member(a)?), nest.trip(member(b)?)]]).filter(|_| member(a) != member(b))
    };
    // A dependence that seems to lead from the second loop to the first goes to an earlier trip.
    super::pairs(examiner)?.into_iter().try_for_each(|pair| {
        let Some(levels) = levels(pair) else { return Ok(()) };
        examiner.keep_order(pair, &levels, &|dependence| dependence.from != pair[0]).map_err(|backwards| {
            let distance = backwards.distance.iter().map(|entry| entry.times(-1)).collect();
            let dependence = liftlab_analysis::nest::Dependence { from: pair[0], to: pair[1], distance, ..backwards };
            words::reversed(module, nest, &dependence, "the fused loop")
        })
    })
}

fn fuse(edit: &mut Editor, nest: &Nest) -> Rewritten {
    let members = outermost(nest);
    let first = &nest.loops[members[0]];
    let mut latch = first.latch;
    for next in members[1..].iter().map(|&number| &nest.loops[number]) {
        edit.label(format!("move the body of {} into {}", edit.show(next.header), edit.show(first.header)));
        absorb(edit, nest, (first, latch), next);
        latch = next.latch;
    }
    edit.label("tidy the fused loop");
    let mut previous = first.latch;
    for &number in &members[1..] {
        for &block in nest.blocks.iter().filter(|&&block| nest.is_in_loop(block, number)) {
            let function = edit.function_of(block).expect("the block is in a function");
            edit.move_block(block, function, edit.next_block(previous));
            previous = block;
        }
    }
    super::sweep(edit, nest.insts(edit).collect());
    for next in members[1..].iter().map(|&number| &nest.loops[number]) {
        for block in [next.header, next.stay, next.entering, next.exit] {
            if edit.is_live(block) && nest.blocks.contains(&block) && edit.phis(block).next().is_none() {
                merge_into_predecessor(edit, block);
            }
        }
    }
    Rewritten::default()
}

/// Makes the body of `next` follow `latch`, which so far goes back to the header of `first`.
fn absorb(edit: &mut Editor, nest: &Nest, (first, latch): (&CountedLoop, Block), next: &CountedLoop) {
    let results: Vec<(Inst, Value)> = edit.phis(next.exit).map(|phi| (phi, edit.operands(phi)[0])).collect();
    let blocks = |module: &Module, value: Value| value.as_inst().map(|inst| module.block_of(inst));
    let is_own = |block: Block| {
        nest.ancestry(nest.loop_of(block)).first().is_some_and(|&it| nest.loops[it].header == next.header)
    };
    let results: Vec<(Inst, Value)> =
        results.into_iter().filter(|&(_, value)| blocks(edit, value).is_some_and(is_own)).collect();
    edit.replace_phi_predecessor(next.exit, next.exiting, next.entering);
    let old_jump = edit.terminator(latch);
    let (own_jump, own_test) = (edit.terminator(next.latch), edit.terminator(next.exiting));
    if !next.tests_last() {
        edit.before(own_test).derived_from(own_test).br(next.stay);
        edit.erase(own_test);
    }
    // The first loop's last branch moves to the end of the second's body.
    edit.erase(own_jump);
    edit.move_tail(old_jump, next.latch);
    edit.at_end(latch).derived_from(old_jump).br(next.header);
    edit.replace_successor(next.entering, next.header, next.exit);
    for phi in edit.phis(next.header).collect::<Vec<_>>() {
        edit.move_inst(phi, Position::after_phis(edit, first.header));
    }
    edit.replace_phi_predecessor(first.header, next.entering, first.entering);

    let exiting = if first.tests_last() { next.latch } else { first.exiting };
    for (phi, value) in results {
        let (position, ty, name) =
            (Position::after_phis(edit, first.exit), edit.type_of(phi), edit.derived_name(phi, "fused"));
        let result = edit.at(position).derived_from(phi).named(&name).phi(ty, &[(value, exiting)]);
        edit.set_operands(phi, &[result.into(), next.entering.into()]);
        // Where the first loop's guard skips it, so does the second's, and nothing looks at the value.
        let definitions = Map::from_iter([(nest.entry, edit.poison(ty)), (first.exit, result.into())]);
        repair_ssa(edit, result, &definitions, &[Use { user: phi, index: 0 }], &name);
    }
    for counter in &next.counters {
        let own = recipe(edit, first.entering, counter.phi);
        if let Some(twin) =
            first.counters.iter().find(|twin| own.is_some() && recipe(edit, first.entering, twin.phi) == own)
        {
            edit.replace(counter.phi, twin.phi.into());
        }
    }
}

/// A counter's start, and the one instruction that steps it. Two that agree in these are equal, and poison on the same trips.
fn recipe(module: &Module, entering: Block, phi: Inst) -> Option<(Value, Op, Flags, Vec<Value>)> {
    let step = module.incoming(phi).find(|&(_, from)| from != entering)?.0.as_inst()?;
    let (&stepped, amounts) = module.operands(step).split_first()?;
    let start = module.incoming_from(phi, entering)?;
    (stepped == phi.into()).then(|| (start, module.op(step), module.flags(step), amounts.to_vec()))
}
