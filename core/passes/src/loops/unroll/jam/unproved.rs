//! Unroll-and-jam with one inner loop, no tests before the nest, and no certificate. It is for nests whose trips a
//! certificate cannot describe, and for stored steps of the first edition.

use liftlab_analysis::{
    Dependence, Dependences, Direction, DirectionVector, LoopForest, LoopId, LoopNest, Reference, TripCount,
};
use liftlab_ir::{Inst, Module, Op, Set, Value, limits};

use super::sections::Sections;
use super::{carried, choose_plan, describe, fuse};
use crate::culprits::mention;
use crate::loops::count::{self, CountedArguments};
use crate::loops::nests::require_plain_work;
use crate::loops::unroll::chain_copies;
use crate::loops::unroll::plan::Wish;
use crate::loops::{LoopInFunction, transform_each};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    let wish = Wish { needs_whole_groups: true, ..Wish::new(cx.options, "epilog") };
    let mut counted = CountedArguments::default();
    transform_each(cx, "not jammed", around_innermost, |cx, site| {
        if site.the_loop.children.len() > 1 {
            return Err(Refusal::new("there are several loops inside it, and only one can be fused"));
        }
        let sections = Sections::find(cx.edit, site)?;
        let plan = choose_plan(cx.edit, site, &wish)?;
        let early = carried::needed_early(cx.edit, site, &sections)?;
        let legality = plan.legality(cx.edit).and_then(|()| check(cx.edit, site, &sections, plan.copies));
        cx.unless_forced(site.header(), legality)?;
        let remark = describe(cx.edit, &plan, &sections);

        carried::compute_early(cx.edit, &sections, &early);
        let (chain, _) = chain_copies(cx.edit, &plan, &mut counted);
        fuse::fuse(cx.edit, &sections, &chain);
        chain.tidy(cx.edit);
        Ok(remark)
    });
    counted.freeze(cx);
    Ok(())
}

/// The loops right around innermost ones, and those that are alone, so that they get a remark.
fn around_innermost(forest: &LoopForest) -> Vec<LoopId> {
    let is_innermost = |&id: &LoopId| forest[id].children.is_empty();
    let is_alone = |id: LoopId| is_innermost(&id) && forest[id].parent.is_none();
    forest.ids().filter(|&id| is_alone(id) || forest[id].children.iter().any(is_innermost)).collect()
}

fn check(module: &Module, site: &LoopInFunction, sections: &Sections, copies: u32) -> Result<(), Refusal> {
    inner_trips_are_alike(module, site, sections)?;
    require_plain_work(module, site.the_loop.insts(module))?;
    no_dependence_is_reversed(module, site, sections, copies)
}

/// The inner loop must end, and start and end in the same way on every outer trip.
fn inner_trips_are_alike(module: &Module, site: &LoopInFunction, sections: &Sections) -> Result<(), Refusal> {
    if site.holds_irreducible_cycle() {
        return Err(Refusal::new("it holds an irreducible cycle, which may never end"));
    }
    let mut invariant: Set<Inst> = Set::default();
    let varies = |invariant: &Set<Inst>, value: Value| {
        site.the_loop.defines(module, value) && value.as_inst().is_some_and(|inst| !invariant.contains(&inst))
    };
    for inst in site.the_loop.insts(module) {
        let is_pure = module.op(inst).is_pure() || (module.op(inst) != Op::Freeze && module.is_speculatable(inst));
        if is_pure && !module.operands(inst).iter().any(|&operand| varies(&invariant, operand)) {
            invariant.insert(inst);
        }
    }
    for id in sections.all[sections.inner[0].1].blocks.iter().filter_map(|&block| site.forest.with_header(block)) {
        let (inner, name) = (&site.forest[id], module.show(site.forest[id].header));
        let latch = inner.latch(module).unwrap_or(inner.header);
        let count = TripCount::of_exit(module, inner, latch)
            .map_err(|why| count::unknown(module, why).after(&format!("`{name}` may never end: ")))?;
        let back_edges = count.in_nest.as_ref().unwrap_or(&count.back_edges);
        let trips = back_edges.offset(1).show(module);
        let reason = if !count.is_exact && count.in_nest.is_none() {
            format!("the counter of `{name}` may wrap past its bound, so it may never end")
        } else if id == sections.inner[0].0 && back_edges.any_value(&|value| varies(&invariant, value)) {
            format!("the trip count of `{name}`, `{trips}`, may differ from one outer trip to the next")
        } else {
            continue;
        };
        return Err(Refusal::new(reason).blaming(module, module.terminator(latch)));
    }
    let guard = module.terminator(sections.before().last);
    if !sections.forks.is_empty() && varies(&invariant, module.operands(guard)[0]) {
        return Err(Refusal::new("the inner loop may run on some outer trips and not on others").blaming(module, guard));
    }
    Ok(())
}

/// A later trip overtakes an earlier one in an earlier section, and in the earlier trips of the inner loop.
fn no_dependence_is_reversed(
    module: &Module,
    site: &LoopInFunction,
    sections: &Sections,
    copies: u32,
) -> Result<(), Refusal> {
    let nest = LoopNest::new(module, site.forest, site.dominators, site.id);
    let dependences = Dependences::new(&nest);
    let mut accesses: Vec<(usize, Reference)> = Vec::new();
    for (rank, section) in sections.all.iter().enumerate() {
        let insts = section.blocks.iter().flat_map(|&block| module.insts(block));
        accesses.extend(insts.filter_map(|inst| Some((rank, dependences.reference(inst)?))));
    }
    if accesses.len() > limits::LOOP_ACCESSES {
        return Err(Refusal::new(format!("its loads and stores are past the limit of {}", limits::LOOP_ACCESSES)));
    }
    for (first_rank, first) in &accesses {
        for (second_rank, second) in
            accesses.iter().filter(|second| is_store(module, first) || is_store(module, &second.1))
        {
            let direction: DirectionVector = match second_rank.cmp(first_rank) {
                // `(<, *)`
                std::cmp::Ordering::Less => &[],
                // `(<, >)`
                std::cmp::Ordering::Equal if *first_rank == sections.inner[0].1 => {
                    &[(sections.inner[0].0, Direction::Greater)]
                }
                _ => continue,
            };
            if let Some(dependence) = dependences.between(first, second, 1..=u64::from(copies) - 1, direction) {
                return Err(explain(module, first, second, dependence));
            }
        }
    }
    Ok(())
}

fn is_store(module: &Module, access: &Reference) -> bool {
    matches!(module.op(access.inst), Op::Store(_))
}

fn explain(module: &Module, first: &Reference, second: &Reference, dependence: Dependence) -> Refusal {
    let (did, does, later) = match (is_store(module, first), is_store(module, second)) {
        (true, false) => ("writes", "read", "the load"),
        (true, true) => ("writes", "overwritten", "the later store"),
        (false, _) => ("reads", "overwritten", "the store"),
    };
    let (when, why) = match dependence {
        Dependence::Subscripts(Some(1)) => ("one outer trip later".to_owned(), String::new()),
        Dependence::Subscripts(Some(distance)) => (format!("{distance} outer trips later"), String::new()),
        Dependence::Subscripts(None) => ("on a later outer trip".to_owned(), String::new()),
        Dependence::Unknown => {
            ("on a later outer trip".to_owned(), "; their addresses are not known to stay apart".to_owned())
        }
        Dependence::Aliasing(a, b) => {
            let offer = if a.as_arg().or(b.as_arg()).is_some() {
                ", and `assume<noalias>` promises that they do not"
            } else {
                ""
            };
            let why = format!("; `{}` and `{}` may point into the same array{offer}", module.show(a), module.show(b));
            ("on a later outer trip".to_owned(), why)
        }
    };
    let (one, other) = (mention(module, first.inst), mention(module, second.inst));
    let message = format!("what {one} {did} can be {does} {when} by {other}, and jamming would run {later} first{why}");
    Refusal::new(message).blaming(module, first.inst).blaming(module, second.inst)
}
