//! One file to a subcommand, each with its `Arguments` and its `run`.

pub mod analyze;
pub mod check;
pub mod completions;
pub mod explore;
pub mod lab;
pub mod lift;
pub mod opt;
pub mod passes;
pub mod run;
pub mod trace;
