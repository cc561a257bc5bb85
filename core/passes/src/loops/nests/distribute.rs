//! Loop distribution: gives the parts of a loop's body loops of their own. That makes an imperfect nest perfect, and frees
//! a part that can be vectorized from one that cannot.
//!
//! ```text
//! for (i = 1; i < n; i++) {                 for (i = 1; i < n; i++) x[i] += x[i - 1];
//!     x[i] += x[i - 1];               →     for (i = 1; i < n; i++) y[i] = 3 * x[i];
//!     y[i] = 3 * x[i];
//! }
//! ```
//!
//! A *statement* is a store, or a result of the loop, with all that it needs. Statements that depend on each other in a
//! cycle stay together, and the others are put in an order that keeps every dependence.

use liftlab_analysis::nest::{Dependence, Examiner, Nest};
use liftlab_analysis::{LoopId, strong_components};
use liftlab_ir::{Block, Editor, Inst, Module, Op, OrderedSet, Set, Value};

use super::certify::{Rewritten, Stages};
use super::slices::Control;
use super::{
    Loops, Plan, carry_out, keep_order, must_run_once, pairs, report, require_copyable, require_plain_trips, words,
};
use crate::culprits::mention;
use crate::loops::form;
use crate::rewrite::{Copy, CopyOptions, clone_blocks, drop_alias_scopes};
use crate::{Context, Refusal};

/// The new loops in their order, each with the instructions that it keeps.
struct Parts {
    control: Control,
    slices: Vec<OrderedSet<Inst>>,
}

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let (mut stages, mut settled) = (Stages::default(), Set::<Block>::default());
    loop {
        let (loops, mut plans) = (Loops::of(cx), Vec::<Plan<Parts>>::new());
        for id in loops.chosen(cx, |_, forest| forest.ids().collect()) {
            let header = loops.forest[id].header;
            if !plans.iter().any(|plan| plan.nest.blocks.contains(&header)) && settled.insert(header) {
                let outcome = plan(cx.edit, &loops, id, cx.options.flag("force"));
                // Once something has been split, its parts need not each say that they are whole.
                let is_whole = outcome.as_ref().is_err_and(|refusal| refusal.message == ONE_STATEMENT);
                if !is_whole || !stages.has_begun {
                    plans.extend(report(cx, header, "not distributed", outcome));
                }
            }
        }
        let headers: Vec<Value> = plans.iter().map(|plan| plan.nest.loops[0].header.into()).collect();
        let rewritten = carry_out(cx, &mut stages, plans, split);
        if rewritten.is_empty() {
            break;
        }
        for (copy, _) in
            rewritten.iter().flat_map(|it| &it.originals).filter(|(_, original)| headers.contains(original))
        {
            settled.extend(copy.as_block());
        }
    }
    stages.finish(cx);
    Ok(())
}

const ONE_STATEMENT: &str = "it has fewer than two stores or results";

fn plan(module: &Editor, loops: &Loops, id: LoopId, is_forced: bool) -> Result<Plan<Parts>, Refusal> {
    let the_loop = &loops.forest[id];
    let has_effect = |&inst: &Inst| module.has_side_effects(inst) && !module.op(inst).is_terminator();
    if the_loop.insts(module).filter(has_effect).count()
        + the_loop.exits(module).iter().flat_map(|&exit| module.phis(exit)).count()
        < 2
    {
        return Err(Refusal::new(ONE_STATEMENT));
    }
    let nest = loops.read_loop(module, id)?;
    require_copyable(module, &nest)?;
    let control = Control::new(module, &nest);
    let mut statements: Vec<Vec<Inst>> = nest.insts(module).filter(has_effect).map(|inst| vec![inst]).collect();
    // A result that only counts, such as the last `i`, needs no loop of its own.
    let is_work = |inst: &Inst| must_run_once(module, *inst);
    let (results, counts): (Vec<Inst>, Vec<Inst>) =
        module.phis(nest.exit).partition(|&phi| control.slice(module, &nest, &[phi]).iter().any(is_work));
    statements.extend(results.into_iter().map(|phi| vec![phi]));
    if statements.len() < 2 {
        return Err(Refusal::new(ONE_STATEMENT));
    }
    statements[0].extend(counts);
    form::require_room(module, statements.len() as u64, statements.len() as u128 * u128::from(the_loop.size(module)))?;

    let mut examiner = Examiner::new(module, &nest);
    let mut slices: Vec<OrderedSet<Inst>> =
        statements.iter().map(|roots| control.slice(module, &nest, roots)).collect();
    let mut legality = require_plain_trips(module, &mut examiner);
    if !is_forced {
        legality.clone()?;
        slices = components(module, &examiner, &slices)?;
    }
    legality = legality.and_then(|()| require_order(module, &mut examiner, &slices));
    let (remark, tests) = (format!("split into {} loops", slices.len()), examiner.tests);
    Ok(Plan { remark, ..Plan::new(module, is_forced, nest, (legality, tests), Parts { control, slices })? })
}

/// The slices that hold an instruction.
fn holders(slices: &[OrderedSet<Inst>], inst: Inst) -> Vec<usize> {
    (0..slices.len()).filter(|&number| slices[number].contains(&inst)).collect()
}

/// What two slices share and may not compute twice. A load may be repeated, if what it reads stays the same.
fn shared_work(module: &Module, nest: &Nest, slices: &[OrderedSet<Inst>]) -> Vec<Inst> {
    let is_shared = |&inst: &Inst| {
        must_run_once(module, inst) && !matches!(module.op(inst), Op::Load(_)) && holders(slices, inst).len() > 1
    };
    nest.insts(module).filter(is_shared).collect()
}

/// Joins the statements that are in a cycle, and sorts the rest. Dependences that a test can rule out do not count.
fn components(
    module: &Module,
    examiner: &Examiner,
    slices: &[OrderedSet<Inst>],
) -> Result<Vec<OrderedSet<Inst>>, Refusal> {
    let nest = examiner.nest;
    let mut edges = vec![OrderedSet::default(); slices.len()];
    let mut tie = None;
    for inst in shared_work(module, nest, slices) {
        for holder in holders(slices, inst) {
            edges[holder].extend(holders(slices, inst));
        }
        tie = Some(Refusal::new(format!("several need {}", mention(module, inst))).blaming(module, inst));
    }
    for pair in pairs(examiner)? {
        let levels = examiner.common_levels(pair);
        let is_in_one = pair
            .map(|access| holders(slices, nest.accesses[access].inst))
            .concat()
            .windows(2)
            .all(|two| two[0] == two[1]);
        for from in pair.into_iter().filter(|_| !is_in_one) {
            let Err(dependence) = examiner.clone().keep_order(pair, &levels, &|dependence| dependence.from == from)
            else {
                continue;
            };
            let [earlier, later] =
                [dependence.from, dependence.to].map(|access| holders(slices, nest.accesses[access].inst));
            if earlier.iter().any(|first| later.iter().any(|second| first > second)) {
                let mut backwards = words::dependence(module, nest, &dependence);
                backwards.message += &words::doubt(module, &dependence);
                tie = Some(backwards);
            }
            earlier.into_iter().for_each(|holder| edges[holder].extend(&later));
        }
    }
    let components = strong_components(&edges);
    if let ([_], Some(tie)) = (&components[..], tie) {
        return Err(tie.after("its statements depend on each other in a cycle: "));
    }
    Ok(components.iter().map(|members| members.iter().flat_map(|&number| &slices[number]).copied().collect()).collect())
}

fn require_order(module: &Module, examiner: &mut Examiner, slices: &[OrderedSet<Inst>]) -> Result<(), Refusal> {
    let nest = examiner.nest;
    if let Some(&inst) = shared_work(module, nest, slices).first() {
        return Err(Refusal::new(format!(
            "{} would be computed twice, and may give two results",
            mention(module, inst)
        ))
        .blaming(module, inst));
    }
    let holders = |access: usize| holders(slices, nest.accesses[access].inst);
    let is_reversed = |&Dependence { from, to, .. }: &Dependence| {
        holders(from).last() > holders(to).first() && !holders(to).is_empty()
    };
    let levels = examiner.clone();
    keep_order(module, examiner, "the split", |pair| Some(levels.common_levels(pair)), is_reversed)
}

/// The loop itself becomes the first part, and a copy of it each of the others.
fn split(edit: &mut Editor, nest: &Nest, Parts { control, slices }: &Parts) -> Rewritten {
    let (the_loop, mut rewritten) = (&nest.loops[0], Rewritten::default());
    drop_alias_scopes(edit, &nest.blocks);
    let results: Vec<(Inst, Value)> = edit.phis(nest.exit).map(|phi| (phi, edit.operands(phi)[0])).collect();
    let run = std::iter::successors(Some(the_loop.latch), |&block| edit.next_block(block));
    let mut last = run.take_while(|block| nest.blocks.contains(block)).last().unwrap_or(the_loop.latch);
    let mut copies = vec![Copy::default()];
    for number in 1..slices.len() as u32 {
        edit.label(format!("copy the loop {}, for part {}", edit.show(the_loop.header), number + 1));
        let suffix = format!("part{}", number + 1);
        let copy =
            clone_blocks(edit, &nest.blocks, Copy::default(), &CopyOptions { suffix: &suffix, number, after: last });
        last = copy.block(nest.blocks[nest.blocks.len() - 1]);
        for &block in &nest.blocks {
            let originals = edit.insts(block).map(Value::Inst).chain([block.into()]);
            rewritten.originals.extend(originals.map(|original| (copy.value(original), original)));
        }
        copies.push(copy);
    }

    edit.label("run the parts one after another");
    for pair in copies.windows(2) {
        let (exiting, header) = (pair[0].block(the_loop.exiting), pair[1].block(the_loop.header));
        let (between, test) = (edit.add_block_before(header, "next.part"), edit.terminator(exiting));
        edit.at_end(between).derived_from(test).br(header);
        edit.replace_successor(exiting, nest.exit, between);
        edit.replace_phi_predecessor(header, the_loop.entering, between);
    }
    for (phi, value) in results {
        // Any part will do for a value from before the loop.
        let part = value.as_inst().and_then(|inst| holders(slices, inst).first().copied()).unwrap_or(0);
        edit.set_operands(phi, &[copies[part].value(value), copies[copies.len() - 1].block(the_loop.exiting).into()]);
    }
    edit.label("keep in each what its part needs");
    // The copies are found through the originals, so those go last.
    for (copy, slice) in copies.iter().zip(slices).rev() {
        control.prune(edit, nest, copy, slice);
    }
    rewritten
}
