//! Edits that several passes need, each written once. They keep the IR valid unless they say otherwise.

mod clone;
mod constant_rounds;
mod constants;
mod dead;
mod edges;
mod expand;
mod functions;
mod lineage;
mod outline;
mod promises;
mod propagate;
mod prune;
mod ssa;

pub(crate) use clone::{Copy, CopyOptions, can_clone, clone_blocks, drop_alias_scopes, may_clone};
pub use constant_rounds::{Constancy, ConstantRounds};
pub(crate) use constants::{Address, Trust};
pub(crate) use dead::{drop_lifetime_markers, erase_dead_block, erase_orphans, erase_unneeded, erase_unused, is_dead};
pub use dead::{erase_if_dead, erase_unreachable_blocks};
pub(crate) use edges::{
    can_split_edges, detach_from_successors, entries_for, fold_single_entry_phis, jump_to, merge_chains,
    merge_into_predecessor, replace_with_jump, split_off_phis, split_predecessors, target_for, values_from,
};
pub(crate) use expand::{Expander, as_mixed_term, as_term};
pub(crate) use functions::{add_support_function, intrinsic};
pub(crate) use lineage::Lineage;
pub(crate) use outline::{can_outline, may_outline, outline, speaks_of_frame};
pub(crate) use promises::{
    forget_captures, forget_memory_promises, leave_alias_scopes, prepare_to_speculate, update_attributes,
};
pub(crate) use propagate::{Branches, Known, propagate};
pub(crate) use prune::{Body, Pruned};
pub use ssa::only_value_of_phi;
pub(crate) use ssa::{repair_ssa, value_on_entry, values_on_entry};
