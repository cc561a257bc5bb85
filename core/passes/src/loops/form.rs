//! What loop transforms require of a loop before they look at what it does. The prerequisites nearly always see to it.

use liftlab_analysis::Loop;
use liftlab_ir::{Block, Editor, Module, limits};

use super::lcssa::escaping_values;
use crate::Refusal;

pub(super) fn preheader_and_latch(module: &Module, the_loop: &Loop) -> Result<(Block, Block), Refusal> {
    let reason = "an indirect branch or an exception keeps it from having a preheader and one latch";
    the_loop.preheader(module).zip(the_loop.latch(module)).ok_or_else(|| Refusal::new(reason))
}

pub(super) fn require_closed(module: &Module, the_loop: &Loop) -> Result<(), Refusal> {
    match escaping_values(module, the_loop).next() {
        Some(inst) => Err(Refusal::new("a value leaves it other than through a phi").blaming(module, inst)),
        None => Ok(()),
    }
}

/// Requires that only the loop leads to its exits, and by ordinary branches.
pub(crate) fn require_plain_exits(module: &Module, the_loop: &Loop) -> Result<(), Refusal> {
    for exit in the_loop.exits(module) {
        let is_shared = module.predecessors(exit).any(|from| !the_loop.contains(from));
        let reason = match () {
            () if module.is_pad(exit) => "an exception can leave it",
            () if is_shared || module.is_address_taken(exit) => "an indirect branch keeps it from having its own exits",
            () => continue,
        };
        let exiting =
            module.predecessors(exit).find(|&from| the_loop.contains(from)).expect("the loop leads to its exit");
        return Err(Refusal::new(reason).blaming(module, module.terminator(exiting)));
    }
    Ok(())
}

/// Requires that the step may still make `size` instructions.
pub(super) fn require_room(edit: &Editor, copies: u64, size: u128) -> Result<(), Refusal> {
    let limit = limits::STEP_INSTRUCTIONS;
    if size > limit.saturating_sub(edit.made_in_step()).into() {
        let reason = format!("{copies} copies need {size} new instructions, past the limit of {limit} for one step");
        return Err(Refusal::new(reason));
    }
    Ok(())
}
