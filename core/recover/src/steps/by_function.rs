//! The same steps in another order, for when nobody wants to see them.
//!
//! The first four steps look at one function alone, and erase most of what there is. So each function is translated to
//! state IR only when its turn comes, goes through those four, and gives back the room of what they have erased. The
//! later steps carry types and data from one function to another, and take the whole module as usual.

use liftlab_ir::Editor;
use liftlab_lift::ByFunction;
use liftlab_passes::{Settings, Step, run_informed};

use super::signatures::Signatures;
use super::{PASSES, Run, frame, promote_registers, vectors};
use crate::plan::Recovery;

/// Gives the module that running each of the [`PASSES`] on all the state IR would give, and their remarks.
pub fn recover_by_function(mut lifter: ByFunction, recovery: &Recovery) -> (Editor, Vec<Step<Run>>) {
    let (first_four, later) = PASSES.split_first_chunk::<4>().expect("there are more than four");
    let mut steps = first_four.map(|pass| Step::in_turns(lifter.edit(), pass));
    let [signatures_step, registers_step, frame_step, vectors_step] = &mut steps;
    let mut signatures = Signatures::declare(lifter.edit(), recovery);
    for (address, code) in &recovery.lifted.functions {
        let global = recovery.lifted.globals[address];
        let recoverable = recovery.function(*address);
        let mark = lifter.edit().mark();
        lifter.translate(code, recoverable.is_none());
        let edit = lifter.edit();
        if let Some(function) = recoverable {
            signatures_step.take_turn(edit, global, |cx| signatures.pass_registers(cx, function));
            registers_step.take_turn(edit, global, |cx| promote_registers(cx, recovery, function));
            frame_step.take_turn(edit, global, |cx| _ = frame::recover(cx, recovery, function));
            vectors_step.take_turn(edit, global, |cx| vectors::recover(cx.edit, function));
        } else {
            signatures_step.take_turn(edit, global, |cx| signatures.adapt_calls(cx.edit, code));
        }
        edit.compact(global, mark);
    }

    let mut edit = lifter.into_editor();
    let any_function = edit.functions().next().expect("at least one function is lifted");
    signatures_step.take_turn(&mut edit, any_function, |cx| signatures.finish(cx));
    frame_step.take_turn(&mut edit, any_function, |cx| frame::state_premises(cx, recovery));
    let mut steps = Vec::from(steps);
    for &pass in later {
        let step = run_informed(&mut edit, pass, recovery, &Settings::default());
        steps.push(step.expect("only the verifier can fail, and it is not asked for"));
    }
    (edit, steps)
}
