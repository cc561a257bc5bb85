//! The dependences of a function's loops, for a person or a program to read.

use liftlab_passes::listing;
use serde::Serialize;

use super::scratch::Scratch;
use crate::{Error, Program};

/// The dependences of a function's loops.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Dependences {
    pub dependences: Vec<Dependence>,
    /// Each before those inside it.
    pub loops: Vec<LoopSummary>,
    /// Loops whose dependences could not be worked out.
    pub skipped: Vec<SkippedLoop>,
}

/// Two accesses to one place, of which one writes. It supposes that no counter wraps, and no index leaves its row.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Dependence {
    /// `flow`, `anti` or `output`.
    pub kind: &'static str,
    /// The access that runs first, and the other.
    pub from: String,
    pub to: String,
    /// The headers of the loops around both, outermost first, and how many trips of each lie between the two.
    pub loops: Vec<String>,
    pub distance: Vec<Distance>,
    pub summary: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Distance {
    Trips(i64),
    /// `+` for some later trip, `-` for some earlier one, and `*` if nothing is known.
    Direction(char),
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LoopSummary {
    #[serde(rename = "loop")]
    pub header: String,
    /// Whether its trips could all run at once, if that is known.
    pub parallel: Option<bool>,
    /// What must hold for that, such as that a bound is within a row's length.
    pub conditions: Vec<String>,
    /// The same with the reason, as words that can follow its name.
    pub summary: String,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkippedLoop {
    #[serde(rename = "loop")]
    pub header: String,
    pub reason: String,
}

impl Program {
    /// Lists a function's dependences, as they are after `mem2reg`.
    pub fn dependences(&self, function: &str) -> Result<Dependences, Error> {
        let mut scratch = Scratch::of_whole(self.module(), function)?;
        scratch.simplify();
        let Scratch { editor, function, .. } = scratch;
        let listing = listing::dependences(&editor, function);
        let distance = |entry: &Result<i128, char>| match *entry {
            Ok(trips) => {
                i64::try_from(trips).map_or(Distance::Direction(if trips > 0 { '+' } else { '-' }), Distance::Trips)
            }
            Err(direction) => Distance::Direction(direction),
        };
        let dependence = |found: listing::ListedDependence| {
            let [from, to] = found.accesses.map(|access| editor.show_inst(access));
            let distance = found.distance.iter().map(distance).collect();
            Dependence { kind: found.kind, from, to, loops: found.loops, distance, summary: found.sentence }
        };
        let summary = |found: listing::ListedLoop| LoopSummary {
            header: editor.show(found.header),
            parallel: found.is_parallel,
            conditions: found.conditions,
            summary: found.sentence,
        };
        Ok(Dependences {
            loops: listing.loops.into_iter().map(summary).collect(),
            dependences: listing.dependences.into_iter().map(dependence).collect(),
            skipped: listing
                .skipped
                .into_iter()
                .map(|(header, why)| SkippedLoop { header, reason: why.message })
                .collect(),
        })
    }
}
