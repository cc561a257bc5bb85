//! The interpreter of liftlab, with its memory and its C library. This crate is internal: use `liftlab`.
//!
//! A [`Machine`] runs a verified module. Set up its [`Memory`], call a function, and read back what happened:
//!
//! ```
//! use liftlab_exec::{Byte, Datum, Machine, NoHost, StopKind};
//!
//! let module = liftlab_ir::read(
//!     "define i8 @share(ptr %p, i8 %n) {
//!        %whole = load i8, ptr %p
//!        %part = udiv i8 %whole, %n
//!        store i8 %part, ptr %p
//!        ret i8 %whole
//!      }",
//! ).unwrap().module;
//! let share = module.find_global("share").unwrap();
//!
//! let mut machine = Machine::new(&module)?;
//! let buffer = machine.memory_mut().allocate(&[Byte::Value(42), Byte::Poison], 1)?;
//! let result = machine.call(share, &[buffer.into(), Datum::int(8, 6)], &mut NoHost)?;
//! assert_eq!(result, Datum::int(8, 42));
//! assert_eq!(machine.memory().read(buffer, 2)?, [Byte::Value(7), Byte::Poison]);
//! assert_eq!(machine.steps(), 4);
//!
//! let stop = machine.call(share, &[buffer.into(), Datum::int(8, 0)], &mut NoHost).unwrap_err();
//! assert_eq!((stop.kind, stop.reason.as_str()), (StopKind::Undefined, "division by zero"));
//! # Ok::<(), liftlab_exec::Stop>(())
//! ```
//!
//! - A value is a [`Datum`], which may be poison in whole or in part. A byte of memory is a [`Byte`].
//! - A global is memory like any other: write it at [`Machine::address_of`].
//! - What the module leaves open is asked of a [`Host`]: the choices for `freeze`, `undef`, uninitialized bytes and
//!   NaNs, and the results of functions that it only declares. [`Machine::choices`] and [`Machine::calls`] tell what
//!   was asked.
//! - A run that does not return ends in a [`Stop`], which has the reason and the instruction.
//! - A clone of a machine shares its decoded functions. To make many runs, prepare one machine and clone it for each.
//! - [`Machine::start`] and [`Machine::advance`] run a few steps at a time.
//! - After [`Machine::watch`], the host is told of each access to memory, which it may put through a [`Cache`].
//!
//! # Inside
//!
//! Each instruction has one full definition, on [`Datum`]s, in `pure` and `engine::general`. For speed, `code` decodes
//! a function at its first call into short operations on numbered slots, which `engine::fast` runs. Those know only the
//! ordinary case: at any surprise, such as poison or a bad address, the instruction is done again by its definition.

mod builtin;
mod cache;
mod code;
mod constant;
mod contract;
mod datum;
mod engine;
mod host;
mod image;
mod interface;
mod library;
mod machine;
mod memory;
mod program;
mod pure;
mod stop;
mod variadic;
mod watching;
mod word;

pub use cache::{Cache, Geometry};
pub use datum::{Datum, Pointer, Provenance};
pub use host::{Answer, Choice, ChoiceKind, ExternalCall, Host, NoHost, Stream};
pub use library::is_in_library;
pub use machine::{Machine, Parked};
pub use memory::{Byte, Extent, Memory, Owner};
pub use stop::{Stop, StopKind};
pub use watching::{Tally, Touch};

type Result<T> = std::result::Result<T, Stop>;
