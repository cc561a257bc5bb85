//! What front ends show: listings of each stage, and two of them side by side.

mod align;
mod c_listing;
mod colour;
mod comparison;
mod dimming;
mod listing;
mod origin;
pub(crate) mod stages;
mod thread;
mod viewer;
mod window;

pub(crate) use comparison::{Comparison, Kinship};
pub(crate) use listing::{Language, Line, Listing};
pub(crate) use origin::describe;
pub(crate) use thread::Thread;
pub(crate) use viewer::{Viewer, Viewpoint, before, groups};
