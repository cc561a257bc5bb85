//! Analyses of the IR. They read and never edit. This crate is internal: use `liftlab`.

mod affine;
mod alias;
mod dependence;
mod expr;
mod induction;
mod known_bits;
mod loops;
mod trip_count;

pub use alias::{AliasAnalysis, Aliasing, Location};
pub use dependence::{Dependence, Dependences, Direction, Reference};
pub use expr::{Expr, ExprKind};
pub use known_bits::{KnownBits, is_never_poison, known_bits, sign_bits};
pub use loops::{Loop, LoopForest, LoopId, cycle_headers};
pub use trip_count::{TripCount, Uncounted};
