//! Edits that several passes need, each written once. They keep the IR valid unless they say otherwise.

mod clone;
mod dead;
mod edges;
mod expand;
mod intrinsics;
mod outline;
mod promises;
mod speculate;
mod ssa;

pub use clone::{Copy, CopyOptions, can_clone, clone_blocks, drop_alias_scopes, may_clone};
pub use dead::{
    drop_lifetime_markers, erase_dead_block, erase_if_dead, erase_orphans, erase_unreachable_blocks, is_dead,
};
pub use edges::{can_split_edges, jump_to, merge_into_predecessor, split_off_phis, split_predecessors};
pub use expand::{Expander, as_term};
pub use intrinsics::intrinsic;
pub use outline::{can_outline, may_outline, outline};
pub use promises::{forget_memory_promises, update_attributes, update_call_attributes};
pub use speculate::prepare_to_speculate;
pub use ssa::{only_value_of_phi, repair_ssa, value_on_entry};
