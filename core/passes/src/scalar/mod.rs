//! Passes that tidy code without regard to its loops' shapes.

pub mod dce;
pub mod mem2reg;
