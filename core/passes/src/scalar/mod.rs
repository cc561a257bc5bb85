//! Passes that tidy code without changing the shape of its loops.

pub mod dce;
pub mod dse;
pub mod flatten;
pub mod gvn;
pub mod instcombine;
pub mod mem2reg;
mod redundant_loads;
pub mod sccp;
pub mod simplifycfg;
pub mod sroa;
mod transfers;
