//! Whether the trips of a nest may be interleaved. These are the tests that `force` skips.

use liftlab_analysis::nest::{Dependence, Examiner};
use liftlab_ir::Module;

use super::sections::Sections;
use crate::Refusal;
use crate::loops::nests::{keep_order, require_plain_trips};

pub(super) fn check(module: &Module, examiner: &mut Examiner, sections: &Sections, copies: u32) -> Result<(), Refusal> {
    require_plain_trips(module, examiner)?;
    inner_trips_are_alike(module, examiner, sections)?;

    let nest = examiner.nest;
    let block = |access: usize| nest.accesses[access].block;
    let section = |access: usize| sections.all.iter().position(|section| section.blocks.contains(&block(access)));
    // The outer loop, and the inner one if both accesses are in the same.
    let levels = |[a, b]: [usize; 2]| {
        let [one, other] = [a, b].map(|access| nest.ancestry(nest.loop_of(block(access))));
        let shared = one.into_iter().zip(other).take(2).take_while(|(one, other)| one == other);
        Some(shared.map(|(number, _)| [nest.trip(number), nest.trip(number)]).collect())
    };
    // A later copy overtakes an earlier one in an earlier section, and in the earlier trips of an inner loop.
    let is_reversed = |Dependence { from, to, distance, .. }: &Dependence| {
        let can_be_copies = (1..i128::from(copies)).contains(&distance[0].low);
        can_be_copies && (section(*to) < section(*from) || distance.get(1).is_some_and(|inner| inner.low < 0))
    };
    keep_order(module, examiner, "jamming", levels, is_reversed)
}

/// Each inner loop must be entered, and end, in the same way on every outer trip.
fn inner_trips_are_alike(module: &Module, examiner: &Examiner, sections: &Sections) -> Result<(), Refusal> {
    let nest = examiner.nest;
    for (number, inner) in nest.loops.iter().enumerate().filter(|(_, inner)| inner.parent == Some(0)) {
        if !nest.span(number).is_of_symbols() {
            let (name, trips) = (module.show(inner.header), nest.show(module, &nest.span(number).offset(1)));
            let reason = format!("the trip count of `{name}`, `{trips}`, may differ from one outer trip to the next");
            return Err(Refusal::new(reason).blaming(module, module.terminator(inner.latch)));
        }
    }
    for guard in sections.forks.iter().map(|&fork| module.terminator(fork)) {
        let condition = module.operands(guard)[0];
        if nest.defines(module, condition) && !condition.as_inst().is_some_and(|inst| nest.invariant.contains(&inst)) {
            return Err(
                Refusal::new("the inner loop may run on some outer trips and not on others").blaming(module, guard)
            );
        }
    }
    Ok(())
}
