//! The limits on IR, on transforming it and on running it. `docs/limits.md` lists them for users.

/// Bytes of one input.
pub const INPUT_BYTES: usize = 64 << 20;
/// Levels of types, constants or metadata inside one another. Code may recurse this deep.
pub const NESTING: usize = 256;
/// Bits of an integer type, as in LLVM.
pub const INTEGER_BITS: u32 = 1 << 23;
/// Digits of a decimal literal, whose conversion takes quadratic time.
pub const LITERAL_DIGITS: usize = 20_000;
/// Instructions that one step may make.
pub const STEP_INSTRUCTIONS: u64 = 1_000_000;
/// Loads and stores of one loop whose dependences are worked out, pair by pair.
pub const LOOP_ACCESSES: usize = 500;
/// Pairs of those that may meet, in a nest whose trips are to be reordered. Each takes some systems of inequalities.
pub const NEST_PAIRS: usize = 2_000;
/// The size of a tile, and the factor of a skew.
pub const SCHEDULE_FACTOR: u64 = 1 << 20;
/// Instructions of a loop that is pipelined. Its dependence graph can have an edge for each pair.
pub const PIPELINED_INSTRUCTIONS: u64 = 2_000;
/// Members of a struct that `map-cpu-state` maps, at any depth. A few named types can stand for billions.
pub const STATE_MEMBERS: u64 = 100_000;
/// Bytes of the facts and rules in one hint, and again of its nops and differences. A whole hint must be a valid input.
pub const HINT_COMMAND_BYTES: usize = 20 << 20;
/// Calls that are in progress at once in the interpreter.
pub const RUN_FRAMES: usize = 10_000;
/// Bytes of a running program's memory. The values in its frames and its kept output may each take as much again.
pub const RUN_BYTES: u64 = 256 << 20;
/// Words of 64 bits in the values of one function in the interpreter. Each lane and member takes at least one.
pub const FRAME_WORDS: u32 = 1 << 22;
/// Instructions that a run executes unless it is given other fuel.
pub const RUN_FUEL: u64 = 10_000_000_000;
/// Aliases of aliases that the interpreter follows.
pub const ALIAS_CHAIN: usize = 8;
/// Instructions of a loop whose dependence graph is drawn.
pub const DRAWN_DEPENDENCES: u64 = 150;
