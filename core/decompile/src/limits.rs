//! The limits of the decompiler. Its code recurses on expressions and statements, which these keep shallow.

/// Loops inside one another. A function with more is refused.
pub const LOOP_DEPTH: usize = 48;
/// Lanes of a vector, or members of a struct or an array in a register. A function with more is refused.
pub const LANES: usize = 256;
/// Words of 64 bits in an integer. A function with more is refused.
pub const WORDS: u64 = 16;
/// Statements inside one another. Past this, branches become `goto`.
pub(crate) const NESTING: usize = 48;
/// Operators and operands of one expression. Past this, a part of it gets a variable.
pub(crate) const EXPRESSION: usize = 64;
