//! A simulation relation between a function before a step (the source) and after it (the target).
//!
//! A certificate speaks only of what its pass changed. Elsewhere, loop headers and values of equal name correspond, so
//! certificates for disjoint regions join by union. Nothing in one is trusted: a false fact makes the proof fail.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Assumption, Interface, Reordering, Stage, Term};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Certificate {
    /// Source values that are gone, each with the target value that refines it wherever it was still needed.
    pub replaced: Vec<(String, Term)>,
    pub pairs: Vec<Pair>,
    /// Source loops that have no counterpart, because all their trips were written out.
    pub unrolled: Vec<Unrolled>,
    /// Facts to be tried at every pair that has all their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anywhere: Vec<Fact>,
    /// The addresses that the accesses in each new alias scope of the target keep to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<ScopeRange>,
    /// The only parts in which the two sides differ. With any, the proof is by reordering, and not by simulation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reordered: Vec<Reordering>,
    /// Forms between the source and the target. The other fields then speak of the way from the last to the target.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<Stage>,
    /// Why the step claims no refinement at all, if it does not, as words that can follow "because".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
    /// One for the whole step, which the certificates of its functions share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interface: Option<Arc<Interface>>,
    /// What the step takes for granted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<Assumption>,
}

/// A point of the source and a point of the target, each just after the phis of a block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    pub source: String,
    pub target: String,
    /// What holds whenever both sides are here.
    pub facts: Vec<Fact>,
    /// How many trips the source makes round its loop while the target goes on to its next pair.
    pub source_trips: u32,
    /// How many trips the source has made when the target first gets here, as a term over the target. None, if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry_trips: Option<Term>,
    /// Values of the source that the target computes for all the `source_trips` at once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lanes: Vec<InLanes>,
    /// Where the target's memory may be behind the source's here, since it stores later: a pointer of the target, and a
    /// number of bytes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deferred: Vec<(Term, u32)>,
    /// Conditions that do not change while the source is in this loop, and without which it would never leave it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreseen: Vec<Term>,
}

/// Three pointers of the target. The scopes of the accesses through the first lie from the second up to the third.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopeRange {
    pub pointer: String,
    pub start: String,
    pub end: String,
}

/// On the k-th trip from a pair, counted from 0, the `source` value is lane k of the `target` value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InLanes {
    pub source: String,
    pub target: String,
    /// With this, k counts from that trip, and the entries before it speak of the earlier trips.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_trip: Option<u32>,
    /// With this, the target value is a scalar, and the source's is that plus k times so much.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stride: Option<i64>,
    /// With this, the source's value is a reduction: of the target's lanes up to k, and of the later lanes of another
    /// vector. It has the name of the operation, and that vector.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reduce: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unrolled {
    pub header: String,
    /// The most trips that the source makes through that header before it leaves or meets a pair.
    pub trips: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// The second term equals the first, unless the first is poison or uninitialized.
    Refines(Term, Term),
    /// An `i1` term is true.
    Holds(Term),
    /// An `i1` term is true, or is poison.
    HoldsUnlessPoison(Term),
}

impl Pair {
    /// Points that the two sides pass in step.
    pub fn new(source: String, target: String, facts: Vec<Fact>) -> Self {
        Self {
            source,
            target,
            facts,
            source_trips: 1,
            entry_trips: None,
            lanes: Vec::new(),
            deferred: Vec::new(),
            foreseen: Vec::new(),
        }
    }
}
