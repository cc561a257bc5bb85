//! What front ends show: listings of each stage, and two of them side by side.

mod align;
mod colour;
mod comparison;
mod listing;
pub(crate) mod stages;
mod thread;
mod window;

pub(crate) use comparison::{Comparison, Kinship};
pub(crate) use listing::{Language, Line, Listing};
pub(crate) use thread::{Heritage, Thread};
