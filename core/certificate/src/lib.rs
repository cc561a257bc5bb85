//! What a step claims and why, as data. This crate is internal: use `liftlab`.
//!
//! A pass says why it is right in a [`Certificate`], and the checker tries to make a proof of that. Both speak of values
//! by the names that they have when printed with [`Numbering::Named`].
//!
//! [`Numbering::Named`]: liftlab_ir::Numbering::Named

mod assumption;
mod certificate;
mod interface;
mod reordering;
mod term;
mod wording;

pub use assumption::Assumption;
pub use certificate::{Certificate, Fact, InLanes, Pair, ScopeRange, Unrolled};
pub use interface::{Bound, Convention, Frame, Interface, Location, Segment, Slot, Symbol, Table};
pub use reordering::{Accumulator, CountedLoop, Counter, Formula, Place, Reordering, Row, Stage, Statement, text_of};
pub use term::{MAX_WIDTH, Term, name_of};
