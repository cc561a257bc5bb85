//! Analyses of the IR. They read and never edit. This crate is internal: use `liftlab`.

mod alias;
mod call_graph;
mod components;
pub mod dataflow;
mod dependence;
mod frontiers;
mod known_bits;
mod liveness;
mod loops;
pub mod nest;
mod recurrence;
mod slice;
mod tiles;

pub use alias::{AliasAnalysis, Aliasing, Location};
pub use call_graph::CallGraph;
pub use components::strong_components;
pub use dependence::{Bond, Dependence, DependenceGraph, Dependences, Direction, DirectionVector, Reference};
pub use frontiers::Frontiers;
pub use known_bits::{KnownBits, is_never_poison, known_bits, sign_bits};
pub use liveness::Liveness;
pub use loops::{Loop, LoopForest, LoopId, cycle_headers};
pub use recurrence::{Expr, ExprKind, Interval, LoopNest, TripCount, UNBOUNDED, Uncounted};
pub use recurrence::{Extension, Progression, Progressions};
pub use slice::{Criterion, slice, ways_out};
pub use tiles::{array_levels, comes_from, counter_of, exit_tests, tile_size};
