//! What the analyses know of a function, for a person or a program to read.

mod dependences;
mod facts;
pub(crate) mod nests;
pub(crate) mod scratch;

pub use self::dependences::{Dependence, Dependences, Distance, LoopSummary, SkippedLoop};
pub(crate) use self::facts::findings;
