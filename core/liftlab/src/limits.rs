//! The limits on traces, links, drawings and labs. `docs/limits.md` lists them for users.

/// Bytes that a link may unpack to.
pub const LINK_BYTES: usize = 64 << 20;
/// Bytes of all the modules that a compiler's log stands for, each of which a trace keeps.
pub const LOG_BYTES: usize = 64 << 20;
/// Steps of one trace, over all its branches, with each prerequisite counted.
pub const TRACE_PARTS: usize = 10_000;
/// Nodes of a graph that is laid out. A larger one can still be exported as DOT.
pub const DRAWN_NODES: usize = 2_000;
/// Instructions of a function whose facts are listed. Its live sets may grow with the square of that.
pub const ANALYZED_INSTRUCTIONS: usize = 20_000;
/// Instructions that a run in the page executes.
pub const EXPERIMENT_FUEL: u64 = 10_000_000;
/// Steps of a student's that count towards a lab, and the instructions that those of one submission may make.
pub const LAB_STEPS: usize = 300;
pub const LAB_INSTRUCTIONS: usize = 200_000;
/// Steps without a proof that are checked to mark one piece of work.
pub const LAB_UNPROVED: usize = 30;
/// Bytes of all the texts that replaying a trace goes through.
pub const REPLAY_BYTES: u64 = 1 << 30;

/// The micro-ops of a lift that keeps no history. All of Python has a third of them, and takes about 1 GB.
pub const UNTRACED_MICRO_OPS: u64 = 12_000_000;
