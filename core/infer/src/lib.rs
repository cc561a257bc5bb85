//! Guesses a certificate for two functions that come without one. This crate is internal: use `liftlab`.
//!
//! Nothing here is trusted. Both functions are run on the same inputs, the trips of their loops are lined up, and
//! whatever was true at each meeting is written down. The checker then proves what it can of that, and drops the rest.
//!
//! ```text
//! source   i = 0  1  2  3  4  5  6  7  8  9
//!              │           │           │  │
//! target   k = 0           4           │  │     %vector: 4 trips of the source's, old(%i) = %k, %k & 3 = 0, %k < %whole
//!                                  j = 8  9     %rest:   1 trip, old(%i) = %j, %j < %n
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `side` | One function, with its loops, its variables and their names |
//! | `inputs` | Arguments, and memory that is filled in as it is read |
//! | `recording` | All that one run did |
//! | `runs` | Enough pairs of runs to see each loop at work |
//! | `counterparts` | Instructions of the two sides that have had the same results |
//! | `alignment` | Which loop of the source each of the target's stands for, and for how many trips |
//! | `samples` | What a term was at each meeting of two loops |
//! | `linear` | A value as a sum of multiples of others |
//! | `equalities` | What stands for each value of the source, and how the target's counters move together |
//! | `ranges` | Bounds and low bits of counters |
//! | `promoted` | Places in memory that the target keeps in a register |
//! | `scopes` | The ranges of addresses that a vector loop has tested |
//! | `lanes` | Which value of the target stands for one of the source on which trip |

mod alignment;
mod counterparts;
mod equalities;
mod inputs;
mod lanes;
mod linear;
mod promoted;
mod ranges;
mod recording;
mod runs;
mod samples;
mod scopes;
mod side;

use liftlab_analysis::LoopId;
use liftlab_certificate::{Certificate, Fact, Pair, Term};
use liftlab_ir::{Global, Int, Map, Module};

use self::alignment::Alignment;
use self::samples::Samples;
use self::side::{Side, Sides};

/// Each loop of the target is tried against each of the source, so functions with more than this get no guess.
const MAX_LOOPS: usize = 100;

/// Both functions must have bodies and the same signature. `None` if there is nothing to say of their loops.
pub fn guess(source: (&Module, Global), target: (&Module, Global)) -> Option<Certificate> {
    let sides = Sides { source: Side::new(source, Term::source), target: Side::new(target, Term::target) };
    let [source_loops, target_loops] = [&sides.source, &sides.target].map(|side| side.loops.ids().count());
    if source_loops == 0 || source_loops.max(target_loops) > MAX_LOOPS {
        return None;
    }
    let runs = runs::make(&sides);
    let alignment = Alignment::find(&sides, &runs);

    let replaced = counterparts::find(&sides, &runs);
    let mut certificate = Certificate { replaced, unrolled: alignment.unrolled(), ..Certificate::default() };
    let mut facts_of_loops = Map::<LoopId, Vec<Fact>>::default();
    for (id, partner) in alignment.partners() {
        let samples = Samples::new(&sides, &runs, id, partner, alignment.meetings(id));
        let mut pair = pair_of(&samples);
        let (ranges, foreseen) = scopes::find(&samples);
        certificate.scopes.extend(ranges);
        pair.foreseen = foreseen;
        // A loop that is the only one for its partner, trip for trip, is served by the counterparts.
        if partner.ratio > 1
            || alignment.partners().any(|(other, its)| other != id && its.source_loop == partner.source_loop)
        {
            pair.lanes = lanes::find(&samples);
        }
        // An inner loop must carry what is known of the counters around it, or that is lost on the way through.
        let around = sides.target.loops[id].parent.and_then(|parent| facts_of_loops.get(&parent));
        for fact in around.into_iter().flatten() {
            if !pair.facts.contains(fact) && samples.supports(fact) {
                pair.facts.push(fact.clone());
            }
        }
        facts_of_loops.insert(id, pair.facts.clone());
        certificate.pairs.push(pair);
    }
    certificate.pairs.extend(alignment.unseen_pairs());
    if certificate == Certificate::default() { None } else { Some(certificate) }
}

fn pair_of(samples: &Samples) -> Pair {
    let Sides { source, target } = samples.sides;
    let mut facts = equalities::find(samples);
    facts.extend(ranges::find(samples));
    facts.extend(promoted::values_in_registers(samples));

    let mut pair = Pair::new(source.name(samples.partner.block), target.name(samples.header), facts);
    pair.source_trips = samples.partner.ratio as u32;
    if samples.partner.peeled > 0 {
        pair.entry_trips = Some(Term::Int(Int::new(32, samples.partner.peeled as u64)));
    }
    pair.deferred = promoted::deferred_stores(samples);
    pair
}
