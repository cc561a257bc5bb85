//! Certificates, and their form as Crellvm hints. This crate is internal: use `liftlab`.
//!
//! A pass says why it is right in a [`Certificate`]. [`write_hint`] turns that into a hint file, so that no pass knows
//! Crellvm's JSON, and [`read_hint`] gets it back. All speak of values by the names that they have when printed with [`Numbering::Named`].
//!
//! [`Numbering::Named`]: liftlab_ir::Numbering::Named

mod certificate;
mod crellvm;
mod extension;
mod interface;
mod read;

pub use certificate::{Certificate, Fact, Pair, Term, Unrolled, name_of};
pub use crellvm::write_hint;
pub use interface::{Convention, Interface, Location, Segment};
pub use read::{Hint, HintError, read_hint};
