//! What is true at a cut because of what the source is still to do.
//!
//! The test before a vector loop computes the end of an array, `a + 4·n`, and is right only if that does not wrap. Nothing has
//! shown so yet. But if it does wrap, the source is bound to step out of the array before its loop ends.
//!
//! So a condition is *foreseen* if no trip of the source's loop changes it, and no trip without it leaves the loop or does
//! anything that is seen. Without it the source is then undefined on some trip, or repeats for ever, which `mustprogress` makes
//! undefined too. Either excuses the target, so the condition may be assumed at the cut.

use liftlab_ir::Value;

use super::Sides;
use super::claim::{Claim, Side};
use super::cut::Cut;
use super::guides::Schedule;
use super::progress::{self, Exempt};
use crate::prover::{Effort, Prover};
use crate::symbolic::{Execution, Result, Unguided, Way, World};

pub(super) fn is_foreseen(
    world: &mut World,
    prover: &mut Prover,
    sides: &Sides,
    exempt: Exempt,
    cut: &Cut,
    claim: &Claim,
) -> Result<bool> {
    let source = &sides.source;
    let flow = &source.flow;
    let Some(header) = flow.headers_around(cut.source).last() else { return Ok(false) };
    let is_fixed = |side, value: Value| match value {
        Value::Inst(inst) => side == Side::Source && !flow.is_within(source.module.block_of(inst), header),
        _ => side == Side::Source || value.is_constant(),
    };
    if !progress::must_end(source, exempt[0], header) || !claim.exprs().iter().all(|expr| expr.is_made_of(&is_fixed)) {
        return Ok(false);
    }

    // Any state of the source at this point, since the cut's invariant says nothing of later trips that it makes alone.
    let bare = Cut::new(cut.source, cut.target);
    let target = bare.target_state(world, sides, &mut Unguided)?.state;
    let start = bare.source_state(world, sides, &target, None)?;
    let holds = claim.evaluate(world, sides, [&start.state, &target])?;
    let outside = flow.order.iter().copied().filter(|&block| !flow.is_within(block, header));
    let halts = outside.chain([cut.source]).map(|block| (block, Default::default())).collect();
    let mut schedule = Schedule { usual_laps: 1, halts, ..Schedule::default() };
    let run = Execution::new(world, source, &mut schedule, start.state, false)?.run_from(cut.source)?;

    let mut escapes: Vec<_> = run.events.iter().map(|event| event.is_reached).collect();
    escapes.extend(
        run.exits.iter().filter(|exit| exit.way != Way::Stop(cut.source)).map(|exit| exit.state.is_reached(world)),
    );
    let mut premises = [start.assumptions, run.assumptions].concat();
    premises.extend(run.hazards.iter().map(|hazard| world.not(hazard.happens)));
    premises.push(world.any(&escapes));
    Ok(prover.proves(world, &premises, holds, Effort::Full))
}
