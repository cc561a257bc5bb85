//! The passes and their table. This crate is internal: use `liftlab`.
//!
//! A pass is a function from a [`Context`] (an editor, one function, options) to edits, remarks and a certificate.
//! [`run`] applies one to a module, with its prerequisites, as steps that can be undone.

mod calls;
mod context;
mod culprits;
mod driver;
mod loops;
mod memory;
mod options;
mod pipeline;
pub mod rewrite;
mod scalar;
mod slice;
mod survey;
mod table;

pub use context::{Context, Outcome, Refusal, Remark};
pub use driver::{PassError, Settings, Step, run};
pub use loops::survey::{Bond, COUNT_TRIPS, LoopDependences};
pub use options::{OptionKind, OptionSpec, Options};
pub use pipeline::{Invocation, parse_pipeline};
pub use scalar::instcombine::{Rule, rules as instcombine_rules};
pub use table::{PASSES, Pass};
