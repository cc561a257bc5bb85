//! Hints in Crellvm's JSON. This crate is internal: use `liftlab`.
//!
//! [`write_hint`] turns a step into a hint file, so that no pass knows the format, and [`read_hint`] gets it back.
//! [`Hint::walk`] checks a step by the hint's rules alone, as Crellvm's validator would.

mod extension;
mod read;
mod rules;
mod syntax;
mod vocabulary;
mod walk;
mod write;

pub use read::{Hint, HintError, read_hint};
pub use walk::{Application, Assertion, Rejection, Sheet, SheetBlock, SheetLine};
pub use write::{with_commands, write_certificate, write_hint};
