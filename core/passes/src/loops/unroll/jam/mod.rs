//! Unroll-and-jam: unrolls the outer loop of a nest, and fuses the copies of the inner one.
//!
//! ```text
//! for (i = 0; i < n; i++) {         for (i = 0; i + 1 < n; i += 2) {
//!     before(i);                        before(i), before(i + 1);
//!     for (j = 0; j < m; j++)    →      for (j = 0; j < m; j++)
//!         body(i, j);                       body(i, j), body(i + 1, j);
//!     after(i);                         after(i), after(i + 1);
//! }                                 }   // and an epilog
//! ```
//!
//! It is legal if the inner loops make the same trips every time, and nothing that changes places has a dependence,
//! through a value or through memory. It needs simplified, rotated loops in closed SSA form.
//!
//! It goes in stages, each with a proof of its own: the tests that only a run can make, unrolling, fusing, and reusing
//! what the copies share. Only the third changes the order of anything.

mod carried;
mod fuse;
mod legality;
mod sections;
pub mod unproved;

use liftlab_analysis::nest::{Examiner, Nest};
use liftlab_analysis::{LoopForest, LoopId, TripCount};
use liftlab_ir::{Editor, Inst, Module, OrderedSet};

use self::sections::Sections;
use super::copies::Chain;
use super::plan::{Plan, Shape, Wish};
use super::{COUNT, FULL, certify, chain_copies};
use crate::loops::count::CountedArguments;
use crate::loops::nests::certify::{Before, Rewritten, Stages, reorderings};
use crate::loops::nests::{self, Loops, fallback, report, words};
use crate::loops::{LOOP, LoopInFunction, count};
use crate::options::FORCE;
use crate::rewrite::split_predecessors;
use crate::scalar::gvn::reuse_within;
use crate::{Context, OptionSpec, Refusal};

pub const OPTIONS: &[OptionSpec] = &[FULL, COUNT, LOOP, FORCE];

struct Jam {
    id: LoopId,
    sections: Sections,
    /// What the next trip needs before the inner loops.
    early: Vec<Inst>,
}

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let wish = Wish { needs_whole_groups: true, keeps_remainder_loop: true, ..Wish::new(cx.options, "epilog") };
    let (loops, mut plans) = (Loops::of(cx), Vec::new());
    let chosen = loops.chosen(cx, |_, forest| around_innermost(forest));
    // Without a description of a nest there is no proof, but an analysis of the two loops alone may still allow a jam.
    let is_undescribed =
        |&id: &LoopId| loops.forest[id].children.len() == 1 && read_around(cx.edit, &loops, id).is_err();
    if !chosen.is_empty() && chosen.iter().all(is_undescribed) {
        return unproved::run(cx);
    }
    for id in chosen {
        let outcome = plan(cx.edit, &loops, id, &wish, cx.options.flag("force"));
        plans.extend(report(cx, loops.forest[id].header, "not jammed", outcome));
    }
    if plans.is_empty() {
        return Ok(());
    }
    let mut stages = Stages::default();
    fallback::prepare(cx, &mut stages, &mut plans);

    stages.begin(cx);
    let (mut counted, mut chains) = (CountedArguments::default(), Vec::new());
    for plan in &plans {
        nests::loosen_counters(cx.edit, &plan.nest);
        chains.push(unroll(cx, &loops.site(plan.details.id), &plan.details, &wish, &mut counted)?);
    }
    counted.freeze(cx);

    stages.begin(cx);
    let befores = if cx.certificate.is_some() { describe_unrolled(cx, &plans, &chains) } else { Vec::new() };
    for (plan, chain) in plans.iter().zip(&chains) {
        fuse::fuse(cx.edit, &plan.details.sections, chain);
    }
    let in_place = Rewritten::default();
    reorderings(cx, befores.iter().map(|before| (before, &in_place)));

    stages.begin(cx);
    for (plan, chain) in plans.iter().zip(&chains) {
        chain.tidy(cx.edit);
        for inner in plan.details.sections.inner_loops() {
            reuse_within(cx.edit, inner.entry);
        }
    }
    Ok(())
}

/// The loops that hold only innermost ones, and those that are alone, so that they get a remark.
fn around_innermost(forest: &LoopForest) -> Vec<LoopId> {
    let is_innermost = |&id: &LoopId| forest[id].children.is_empty();
    let is_chosen = |&id: &LoopId| {
        if is_innermost(&id) { forest[id].parent.is_none() } else { forest[id].children.iter().all(is_innermost) }
    };
    forest.ids().filter(is_chosen).collect()
}

/// Two cursors may bound an inner loop, of which only a loop further out shows how far apart they are.
fn read_around(module: &Module, loops: &Loops, id: LoopId) -> Result<Nest, Refusal> {
    let is_only_child = |&outer: &LoopId| loops.forest[outer].children.len() == 1;
    let mut further_out = loops.forest.ancestry(loops.forest[id].parent).take_while(is_only_child);
    loops
        .read_loop(module, id)
        .or_else(|why| further_out.find_map(|outer| loops.read_loop(module, outer).ok()).ok_or(why))
}

fn plan(edit: &Editor, loops: &Loops, id: LoopId, wish: &Wish, is_forced: bool) -> Result<nests::Plan<Jam>, Refusal> {
    let site = &loops.site(id);
    let sections = Sections::find(edit, site)?;
    let unrolling = choose_plan(edit, site, wish)?;
    let early = carried::needed_early(edit, site, &sections)?;
    let nest = read_around(edit, loops, id)?;
    let mut examiner = Examiner::new(edit, &nest);
    let legality = legality::check(edit, &mut examiner, site.the_loop, &sections, unrolling.copies);
    let (remark, tests) = (describe(edit, &unrolling, &sections), examiner.tests);
    let mut plan = nests::Plan::new(edit, is_forced, nest, (legality, tests), Jam { id, sections, early })?;
    plan.remark = remark;
    Ok(plan)
}

fn unroll(
    cx: &mut Context,
    site: &LoopInFunction,
    jam: &Jam,
    wish: &Wish,
    counted: &mut CountedArguments,
) -> Result<Chain, Refusal> {
    let plan = choose_plan(cx.edit, site, wish)?;
    let source = cx.certificate.is_some().then(|| certify::Source::new(cx.edit, site.forest, &plan));
    let early: Vec<Inst> =
        jam.early.iter().copied().filter(|&inst| site.the_loop.defines(cx.edit, inst.into())).collect();
    carried::compute_early(cx.edit, &jam.sections, &early);
    let (chain, remainder) = chain_copies(cx.edit, &plan, counted);
    if let Some(remainder) = &remainder {
        // The countdown had no next value when the body was copied, and nothing uses its copies.
        chain.copies[1..].iter().for_each(|copy| cx.edit.erase(copy.inst(remainder.countdown)));
        let preheader = cx.edit.add_block_before(chain.region.header, "unrolled.preheader");
        split_predecessors(
            cx.edit,
            chain.region.header,
            &OrderedSet::from_iter([plan.preheader]),
            preheader,
            |_, _| false,
        );
    }
    if let Some(source) = source {
        cx.certify(|module, certificate| source.certify(module, &plan, &chain, remainder.as_ref(), certificate));
    }
    Ok(chain)
}

/// The source of the reordering is the unrolled nest, but its tests were made for the nest as it was.
fn describe_unrolled(cx: &Context, plans: &[nests::Plan<Jam>], chains: &[Chain]) -> Vec<Before> {
    let (module, loops) = (&*cx.edit, Loops::of(cx));
    let describe = |(plan, chain): (&nests::Plan<Jam>, &Chain)| {
        let (header, mut entry, mut exit) = (chain.region.header, plan.nest.entry, plan.nest.exit);
        if plan.nest.loops[0].header == header {
            entry = module.predecessors(header).find(|&from| from != chain.latch())?;
            exit = module.successors(chain.latch()).find(|&to| to != header)?;
        }
        Some(Before::new(module, &loops.read(module, entry, exit).ok()?, &[], (&plan.nest, &plan.tests)))
    };
    plans.iter().zip(chains).filter_map(describe).collect()
}

/// A plan in which only the last copy tests whether to go on.
fn choose_plan<'a>(edit: &Editor, site: &LoopInFunction<'a>, wish: &Wish) -> Result<Plan<'a>, Refusal> {
    let latch = site.the_loop.latch(edit).expect("a nest with sections has a latch");
    TripCount::of_exit(edit, site.the_loop, latch).map_err(|why| count::unknown(edit, why))?;
    let plan = Plan::choose(edit, site, wish)?;
    if plan.shape == Shape::Full && plan.count().constant_trips().is_none() {
        return Err(Refusal::new("its trip count is not constant, so the copies could not all start; give a `count`"));
    }
    Ok(plan)
}

fn describe(module: &Module, plan: &Plan, sections: &Sections) -> String {
    let how = match plan.shape {
        Shape::Partial => format!("unrolled by {}, which divides its trip count", plan.copies),
        _ => plan.describe(module),
    };
    let inner: Vec<String> = sections.inner_loops().map(|inner| format!("`{}`", module.show(inner.entry))).collect();
    let each = if inner.len() > 1 { " each" } else { "" };
    format!("jammed the copies of {} into one loop{each}, having {how}", words::listed(inner))
}
