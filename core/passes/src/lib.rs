//! The passes and their table. This crate is internal: use `liftlab`.
//!
//! A pass is a function from a [`Context`] (an editor, one function, options) to edits, remarks and a certificate.
//! [`run`] applies one to a module, with its prerequisites, as steps that can be undone.

mod calls;
mod context;
mod culprits;
mod driver;
mod editions;
mod llvm;
mod loops;
mod memory;
mod options;
mod pass;
mod pipeline;
pub mod rewrite;
pub mod rules;
mod scalar;
mod slice;
mod survey;
mod table;

pub use context::{Context, Outcome, Refusal, Remark};
pub use driver::{PassError, Settings, Step, run, run_informed};
pub use loops::nests::listing;
pub use loops::survey::{Bond, COUNT_TRIPS, LoopDependences};
pub use options::{OptionKind, OptionSpec, Options};
pub use pass::Pass;
pub use pipeline::{Invocation, parse_pipeline};
pub use scalar::instcombine::RULES as INSTCOMBINE_RULES;
pub use table::PASSES;
