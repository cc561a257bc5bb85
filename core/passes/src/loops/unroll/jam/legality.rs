//! Whether the trips of a nest may be interleaved. These are the tests that `force` skips.

use liftlab_analysis::Loop;
use liftlab_analysis::nest::{Dependence, Examiner, Variable};
use liftlab_ir::Module;

use super::sections::Sections;
use crate::Refusal;
use crate::loops::invariance::invariant_computation;
use crate::loops::nests::{keep_order, require_plain_trips};

/// The nest may begin further out than the loop that is unrolled. Each loop around that then holds only the next.
pub(super) fn check(
    module: &Module,
    examiner: &mut Examiner,
    outer: &Loop,
    sections: &Sections,
    copies: u32,
) -> Result<(), Refusal> {
    let nest = examiner.nest;
    let own = nest.loop_of(outer.header).expect("the nest holds the loop");
    inner_trips_are_alike(module, examiner, (outer, own), sections)?;
    require_plain_trips(module, examiner)?;

    let block = |access: usize| nest.accesses[access].block;
    let section = |access: usize| sections.all.iter().position(|section| section.blocks.contains(&block(access)));
    // Down to the outer loop, and the inner one if both accesses are in the same.
    let levels = |[a, b]: [usize; 2]| {
        let [one, other] = [a, b].map(|access| nest.ancestry(nest.loop_of(block(access))));
        let shared = one.into_iter().zip(other).take(own + 2).take_while(|(one, other)| one == other);
        let levels: Vec<_> = shared.map(|(number, _)| [nest.trip(number), nest.trip(number)]).collect();
        (levels.len() > own).then_some(levels)
    };
    // A later copy overtakes an earlier one in an earlier section, and in the earlier trips of an inner loop.
    let is_reversed = |Dependence { from, to, distance, .. }: &Dependence| {
        let is_one_run = distance[..own].iter().all(|around| around.low == 0);
        let can_be_copies = is_one_run && (1..i128::from(copies)).contains(&distance[own].low);
        can_be_copies && (section(*to) < section(*from) || distance.get(own + 1).is_some_and(|inner| inner.low < 0))
    };
    keep_order(module, examiner, "jamming", levels, is_reversed)
}

/// Each inner loop must be entered, and end, in the same way on every outer trip.
fn inner_trips_are_alike(
    module: &Module,
    examiner: &Examiner,
    (outer, own): (&Loop, usize),
    sections: &Sections,
) -> Result<(), Refusal> {
    let nest = examiner.nest;
    for (number, inner) in nest.loops.iter().enumerate().filter(|(_, inner)| inner.parent == Some(own)) {
        if nest.span(number).mentions(|variable| variable == Variable::Index(own) || variable.is_local()) {
            let (name, trips) = (module.show(inner.header), nest.show(module, &nest.span(number).offset(1)));
            let reason = format!("the trip count of `{name}`, `{trips}`, may differ from one outer trip to the next");
            return Err(Refusal::new(reason).blaming(module, module.terminator(inner.latch)));
        }
    }
    for guard in sections.forks.iter().map(|&fork| module.terminator(fork)) {
        let computation = invariant_computation(module, outer, module.operands(guard)[0]);
        if computation.is_none_or(|insts| insts.iter().any(|&inst| module.op(inst) == liftlab_ir::Op::Freeze)) {
            return Err(
                Refusal::new("the inner loop may run on some outer trips and not on others").blaming(module, guard)
            );
        }
    }
    Ok(())
}
