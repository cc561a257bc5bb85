//! Machine code does not say which accesses were `volatile`. These are the kinds that show it, and that an
//! optimizer would otherwise break.

mod devices;
mod shared;
mod waiting;

use liftlab_analysis::LoopForest;
use liftlab_ir::{Flags, Global, Inst, Map};
use liftlab_passes::Context;

use crate::claims;
use crate::plan::Recovery;

/// Marks the accesses at absolute addresses outside the file. It must come before anything erases an unused load.
pub(super) fn mark_devices(cx: &mut Context, recovery: &Recovery, function: Global) {
    let accesses = devices::accesses(cx.edit, recovery.binary, function);
    mark(cx, function, accesses);
}

/// Marks the loads that a loop waits on. It must come before anything merges loads.
pub(super) fn mark_waits(cx: &mut Context, recovery: &Recovery, function: Global, loops: &LoopForest) {
    let waits = waiting::find(cx.edit, loops);
    let mut accesses = waits.loads;
    // What was waited for may announce other data.
    if waits.spins && !recovery.guesses() {
        accesses.extend(shared::all_accesses(cx.edit, function));
    }
    mark(cx, function, accesses);
}

/// Marks what fences, atomic operations and debug information show to be shared. The globals have to be known.
pub(super) fn mark_shared(cx: &mut Context, recovery: &Recovery, placed: &[(Global, u64)]) {
    if recovery.guesses() {
        return;
    }
    let starts: Map<Global, u64> = placed.iter().copied().collect();
    for function in recovery.functions() {
        let accesses = shared::accesses(cx.edit, recovery.binary, function, &starts);
        mark(cx, function.global, accesses);
    }
}

fn mark(cx: &mut Context, function: Global, accesses: Vec<Inst>) {
    if !accesses.is_empty() {
        claims::waive(cx, function, "an access became volatile, which is an effect that it did not have");
    }
    for access in accesses {
        cx.edit.set_flags(access, cx.edit.flags(access) | Flags::VOLATILE);
    }
}
