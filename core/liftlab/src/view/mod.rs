//! What front ends show: listings of each stage, and two of them side by side.

mod align;
mod colour;
mod comparison;
mod listing;
pub(crate) mod stages;

pub(crate) use comparison::{Comparison, Thread};
pub(crate) use listing::{Language, Listing};
