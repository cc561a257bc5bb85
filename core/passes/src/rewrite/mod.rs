//! Edits that several passes need, each written once. They keep the IR valid unless they say otherwise.

mod clone;
mod constants;
mod dead;
mod edges;
mod expand;
mod intrinsics;
mod outline;
mod promises;
mod propagate;
mod prune;
mod speculate;
mod ssa;

pub use clone::{Copy, CopyOptions, can_clone, clone_blocks, drop_alias_scopes, may_clone};
pub use constants::{Address, Trust};
pub use dead::{
    drop_lifetime_markers, erase_dead_block, erase_if_dead, erase_orphans, erase_unreachable_blocks, is_dead,
};
pub use edges::{
    can_split_edges, entries_for, jump_to, merge_chains, merge_into_predecessor, replace_with_jump, split_off_phis,
    split_predecessors, target_for,
};
pub use expand::{Expander, as_term};
pub use intrinsics::intrinsic;
pub use outline::{can_outline, may_outline, outline, speaks_of_frame};
pub use promises::{forget_memory_promises, update_attributes, update_call_attributes};
pub use propagate::{Branches, Known, propagate};
pub use prune::{Body, Pruned};
pub use speculate::prepare_to_speculate;
pub use ssa::{only_value_of_phi, repair_ssa, value_on_entry};
