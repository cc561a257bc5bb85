//! The inference rules. The walk trusts them, and the writer searches with them.
//!
//! The general ones, such as transitivity, are code in `walk::general`. The peepholes are rows of [`table`], in the
//! language of [`pattern`], and [`matching`] applies a row to an operation.

mod bits;
pub(crate) mod matching;
pub(crate) mod pattern;
pub(crate) mod table;
#[cfg(test)]
mod tests;
