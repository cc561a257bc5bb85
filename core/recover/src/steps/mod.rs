//! The passes of recovery. Each is written for the IR that the one before it leaves.

mod bounds;
mod by_function;
mod data;
mod exceptions;
mod frame;
mod names;
mod overreach;
mod retype;
mod signalling;
mod signatures;
mod switches;
mod tidy;
mod types;
mod variables;
mod vectors;
mod volatile;
mod widths;

pub use by_function::recover_by_function;

use liftlab_certificate::Assumption;
use liftlab_ir::{Editor, Global};
use liftlab_passes::{Context, Pass};

use crate::plan::{Recoverable, Recovery};
use crate::{claims, rules};

pub type Run = fn(&mut Context, &Recovery);

/// Each is run once, in this order, by [`liftlab_passes::run_informed`].
pub static PASSES: &[Pass<Run>] = &[
    Pass::informed(
        "recover-signatures",
        "Gives each function parameters, results, a stack and registers of its own",
        signatures::run,
    ),
    Pass::informed("recover-registers", "Turns registers into SSA values and flags into comparisons", registers),
    Pass::informed(
        "recover-frame",
        "Turns stack slots into values, and keeps the rest of the frame as one array",
        frame::run,
    ),
    Pass::informed(
        "recover-vectors",
        "Joins the halves of vector registers into vectors, and names their lanes",
        vectors::run,
    ),
    Pass::informed("recover-widths", "Narrows arithmetic on parts of registers to its own width", widths::run),
    Pass::informed("recover-switches", "Turns jumps through tables into switches on their index", switches::run),
    Pass::informed(
        "recover-data",
        "Turns sections and symbols into globals, and addresses into offsets from them",
        data::run,
    ),
    Pass::informed(
        "recover-types",
        "Finds pointers and floats, and turns address arithmetic into getelementptr",
        types::run,
    ),
    Pass::informed(
        "recover-tidy",
        "Runs simplifycfg, instcombine and gvn over what is left of the machine's idioms",
        tidy::run,
    ),
    Pass::informed("recover-names", "Names blocks and values after their roles", names::run),
];

fn registers(cx: &mut Context, recovery: &Recovery) {
    for function in recovery.functions() {
        promote_registers(cx, recovery, function);
    }
    claims::refinement(cx, recovery);
    // A stack that nothing uses any more is erased.
    claims::assume(cx, Assumption::FrameIsOwn);
}

fn promote_registers(cx: &mut Context, recovery: &Recovery, Recoverable { code, global: function, .. }: Recoverable) {
    variables::note_values(cx.edit, recovery.binary, code, function);
    apply(cx.edit, function, &["mem2reg"]);
    variables::note_phis(cx.edit, recovery.binary, code, function);
    volatile::mark_devices(cx, recovery, function);
    signalling::let_win(cx, recovery, function);
    rules::simplify(cx.edit, function);
}

/// Runs other passes as a part of the current step.
fn apply(edit: &mut Editor, function: Global, passes: &[&str]) {
    for name in passes {
        Pass::named(name).expect("recovery names only passes of the table").apply(edit, function);
    }
}
