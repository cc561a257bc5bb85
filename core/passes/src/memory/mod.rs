//! Passes about pointers and what they point to.

pub mod assume;
pub mod const_loads;
pub mod cpu_state;
pub mod lower_gep;
