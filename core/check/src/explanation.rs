//! How a proof went, for a person to read. Nothing depends on it. Blocks and values have the names of certificates.

use liftlab_certificate::Fact;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Explanation {
    /// No simulation was run to its end.
    #[default]
    Nothing,
    /// The two functions differ only in phis that copy and in blocks that pass control on.
    Shape,
    /// No run is longer than a bound, and up to that both sides were written out.
    Unrolling,
    /// The simulation that is the proof, or else the first that was tried.
    Simulation(Vec<CutReport>),
    /// What was proved of some loops whose trips run in another order.
    Reordering(Vec<String>),
    /// How each stage went, up to the first that was not proved.
    Stages(Vec<Explanation>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutReport {
    pub source: String,
    pub target: String,
    /// The trips that the source makes for each of the target's.
    pub source_trips: u32,
    /// If the two sides never stopped here together, no candidate was tested.
    pub is_reached: bool,
    /// The invariant.
    pub kept: Vec<Fact>,
    /// The source's allocas whose contents are refined by the target's.
    pub same_allocas: Vec<String>,
    pub dropped: Vec<(Dropped, Reason)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dropped {
    Fact(Fact),
    /// That the contents of this alloca are refined by the target's.
    Alloca(String),
    /// That the target's count register refines the source's.
    CountRegister,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It names a value that the function does not have, or has an operator that is not known.
    Unresolved,
    /// It names a value that is not yet defined at the cut.
    Unavailable,
    /// It was not proved for the first arrival, from the function's entry.
    NotFromEntry,
    /// It was not proved for an arrival from the cut at this block of the target.
    NotFromCut(String),
}
