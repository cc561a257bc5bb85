//! What a run costs: its misses in a cache, and its cycles by a simple model.

use liftlab_exec::{Cache, Geometry, Machine};
use liftlab_ir::{Global, Inst, Map, Module};
use serde::Serialize;

use super::accesses::Accesses;
use crate::Error;
use crate::protocol::Fact;

/// About what a processor waits for its last cache. Main memory is several times as far.
const MISS_CYCLES: u64 = 40;

/// Bytes and ways. They are small, as the sample inputs are, and the first is the usual one.
const CHOICES: [(u64, u64); 8] =
    [(1024, 32), (512, 16), (256, 8), (2048, 64), (4096, 8), (6144, 6), (12_288, 6), (32_768, 8)];
const CHOSEN_LINE: u64 = 32;
/// A cache in which one side misses so many times as often as the other shows the difference well enough.
const CLEAR_RATIO: f64 = 2.0;
/// A smaller difference is not worth leaving the usual cache for.
const FAINT_RATIO: f64 = 1.2;
/// Past so many accesses, trying each cache would keep the user waiting.
const MOST_FOR_A_CHOICE: usize = 2_000_000;

/// What a run has done. Phis are no instructions, and a vector's load is one load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    pub instructions: u64,
    pub branches: u64,
    pub loads: u64,
    pub stores: u64,
    pub calls: u64,
    /// The lines that were fetched.
    pub misses: u64,
    /// One for each instruction, and 40 more for each miss.
    pub cycles: u64,
    /// As `BYTES,WAYS,LINE`.
    pub cache: String,
}

impl Counts {
    pub(super) fn of(machine: &Machine, geometry: Geometry, misses: u64) -> Counts {
        let (instructions, tally) = (machine.steps(), machine.tally());
        Counts {
            instructions,
            branches: tally.branches,
            loads: tally.loads,
            stores: tally.stores,
            calls: tally.calls,
            misses,
            cycles: instructions + MISS_CYCLES * misses,
            cache: geometry.to_string(),
        }
    }

    /// All but the instructions, each with its name.
    pub fn by_kind(&self) -> [(&'static str, u64); 6] {
        let Counts { branches, loads, stores, calls, misses, cycles, .. } = *self;
        [
            ("branches", branches),
            ("loads", loads),
            ("stores", stores),
            ("calls", calls),
            ("misses", misses),
            ("cycles", cycles),
        ]
    }
}

/// `None` for an empty text.
pub(super) fn read_cache(text: &str) -> Result<Option<Geometry>, Error> {
    if text.trim().is_empty() { Ok(None) } else { require_cache(text).map(Some) }
}

pub(super) fn require_cache(text: &str) -> Result<Geometry, Error> {
    Geometry::read(text).map_err(|why| Error::request(format!("`{text}` is no cache: {why}")))
}

fn choice(index: usize) -> Geometry {
    Geometry::new(CHOICES[index].0, CHOICES[index].1, CHOSEN_LINE).expect("each choice is a cache")
}

pub(super) fn usual_cache() -> Geometry {
    choice(0)
}

/// The first cache in which two runs clearly differ, for better or worse, or else the one in which they differ most.
pub(super) fn telling_cache(sides: [&Accesses; 2]) -> Geometry {
    let (mut best, mut best_ratio) = (usual_cache(), FAINT_RATIO);
    if sides.iter().any(|side| side.all.len() > MOST_FOR_A_CHOICE) {
        return best;
    }
    for geometry in (0..CHOICES.len()).map(choice) {
        let [one, other] = sides.map(|side| misses(side, geometry).sum::<u64>().max(1) as f64);
        let ratio = one.max(other) / one.min(other);
        if ratio >= CLEAR_RATIO {
            return geometry;
        }
        if ratio > best_ratio {
            (best, best_ratio) = (geometry, ratio);
        }
    }
    best
}

/// For each access, how many lines it has to fetch.
pub(super) fn misses(accesses: &Accesses, geometry: Geometry) -> impl Iterator<Item = u64> {
    let mut cache = Cache::new(geometry);
    accesses.all.iter().map(move |&access| cache.access(accesses.address(access), accesses.site(access).bytes))
}

pub(super) fn model(geometry: Geometry, was_chosen: bool) -> String {
    let origin = if was_chosen { " It is chosen to show a difference, if there is one." } else { "" };
    format!(
        "The cache has {}, and evicts the line used longest ago.{origin} An instruction takes one cycle, and a miss {MISS_CYCLES} more.",
        geometry.describe()
    )
}

/// The misses in all, and a fact for each of the function's own accesses that has been made.
pub(super) fn misses_of(
    module: &Module,
    function: Global,
    accesses: &Accesses,
    geometry: Geometry,
) -> (u64, Vec<Fact>) {
    let mut counts: Map<Inst, u64> = Map::default();
    let mut total = 0;
    for (&access, missed) in accesses.all.iter().zip(misses(accesses, geometry)) {
        *counts.entry(accesses.site(access).inst).or_default() += missed;
        total += missed;
    }
    let mut facts = Vec::new();
    for (position, inst) in module.body(function).enumerate() {
        let Some(&count) = counts.get(&inst) else { continue };
        facts.push(Fact {
            block: module.show(module.block_of(inst)),
            instruction: Some(position),
            subject: module.op(inst).keyword().to_owned(),
            text: if count == 1 { "1 miss".to_owned() } else { format!("{count} misses") },
            // The one that has most of the misses is the one to mend.
            is_marked: 2 * count > total,
        });
    }
    (total, facts)
}
