//! Crellvm's walk over a source, a target and a hint, written from its specification. Tests hold every `ACTUAL` hint
//! against it. It shares no code with what writes the hints, and knows the rules that they use.

mod hint;
pub mod rules;
pub mod syntax;
mod walk;

pub use walk::validate;
