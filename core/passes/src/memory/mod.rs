//! Passes about pointers and what they point to.

pub mod assume;
pub mod cpu_state;
