//! The meaning of the IR as solver terms.
//!
//! An [`Execution`] runs all paths of a [`Program`] at once, from some [`State`], and merges them where they meet. What
//! it leaves open (where to stop, how often to go round a loop, what `freeze` chooses) is asked of a [`Guide`]. It
//! knows nothing of refinement: two executions are comparable only because they share one [`World`].
//!
//! Every real run is an instance of the symbolic one, for some values of the variables and functions. Where that
//! cannot be kept, the answer is [`Unmodelled`].

mod access;
mod aliasing;
mod annotation;
mod arguments;
mod arithmetic;
mod call;
mod callee;
pub(crate) mod closed;
mod constant;
mod contract;
mod execution;
mod float;
mod flow;
mod ieee;
mod intrinsic;
mod memory;
mod object;
mod openness;
mod operation;
mod program;
pub(crate) mod promise;
mod state;
mod table;
mod undef;
mod value;
pub(crate) mod whole;
mod world;
mod x86;

pub(crate) use self::aliasing::declared_list;
pub(crate) use self::annotation::{Annotation, Annotations, pins, spell_node};
pub(crate) use self::arithmetic::{binary, compare, reduce};
pub(crate) use self::call::{Event, Started};
pub(crate) use self::closed::Ordinary;
pub(crate) use self::execution::{Arrival, Choice, Execution, Exit, Guide, Hazard, History, Run, Unguided, Way, Write};
pub(crate) use self::float::RELAXING;
pub(crate) use self::intrinsic::is_plain_transfer;
pub(crate) use self::memory::{Chunk, Extent, Mark, Memory, Node};
pub(crate) use self::object::Home;
pub(crate) use self::openness::{Openness, base, has_undef, may_be_undef};
pub(crate) use self::operation::is_repeatable;
pub use self::program::FunctionInModule;
pub(crate) use self::program::{Local, Program, by_value_arguments, escapes, header_obstacle};
pub(crate) use self::state::{Effects, State};
pub(crate) use self::table::Table;
pub(crate) use self::undef::Origins;
pub(crate) use self::value::{Lanes, Leaf, Scalar, leaves};
pub(crate) use self::world::World;

/// Why something has no symbolic meaning here, as words that can follow "because".
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Unmodelled(pub String);

pub(crate) type Result<T> = std::result::Result<T, Unmodelled>;

pub(crate) fn refuse(why: impl Into<String>) -> Result<()> {
    Err(Unmodelled(why.into()))
}

fn unmodelled<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Unmodelled(format!("{what} is not modelled")))
}
