//! The dependences of a function's nests, for a person to read.

use liftlab_analysis::nest::{Dependence, Examiner, Nest};
use liftlab_analysis::{LoopForest, Progressions};
use liftlab_ir::{Block, DomTree, Global, Inst, Map, Module, OrderedSet};

use super::{Loops, pairs, words};
use crate::Refusal;

/// Two accesses to one place, of which one writes.
pub struct ListedDependence {
    /// "flow", "anti" or "output".
    pub kind: &'static str,
    /// The first runs first.
    pub accesses: [Inst; 2],
    /// The headers of the loops around both, outermost first, and for each a number or else `+`, `-` or `*`.
    pub loops: Vec<String>,
    pub distance: Vec<Result<i128, char>>,
    /// The same as text: `(1, -1)`.
    pub vector: String,
    pub sentence: String,
}

/// Whether a loop's trips could all run at once.
pub struct ListedLoop {
    pub header: Block,
    /// `None` if that is not known.
    pub is_parallel: Option<bool>,
    /// What must hold of the values from before the nest for it to be parallel.
    pub conditions: Vec<String>,
    pub sentence: String,
}

#[derive(Default)]
pub struct Listing {
    /// Each before those inside it.
    pub loops: Vec<ListedLoop>,
    pub dependences: Vec<ListedDependence>,
    /// The header of each loop that is no nest, and why. The loops inside it may be.
    pub skipped: Vec<(String, Refusal)>,
    /// For the header of a loop, what the dependences inside it suppose.
    suppositions: Map<Block, OrderedSet<String>>,
}

/// For a function whose loops are simplified and closed.
pub fn dependences(module: &Module, function: Global) -> Listing {
    let dominators = DomTree::new(module, function);
    let loops = Loops { forest: LoopForest::new(module, &dominators), dominators, irreducible: OrderedSet::default() };
    let (mut listing, mut pending) = (Listing::default(), crate::loops::outermost(&loops.forest));
    pending.reverse();
    while let Some(id) = pending.pop() {
        if let Err(why) = loops.read_loop(module, id).and_then(|nest| add_nest(module, &nest, &mut listing)) {
            listing.skipped.push((module.show(loops.forest[id].header), why));
            pending.extend(loops.forest[id].children.iter().rev());
        }
    }
    listing.loops = loops.forest.ids().map(|id| judge(module, &loops.forest[id], &listing)).collect();
    listing
}

fn judge(module: &Module, the_loop: &liftlab_analysis::Loop, listing: &Listing) -> ListedLoop {
    let name = module.show(the_loop.header);
    let verdict = |is_parallel, sentence: String| ListedLoop {
        header: the_loop.header,
        is_parallel,
        conditions: Vec::new(),
        sentence,
    };
    if let Some((_, why)) = listing.skipped.iter().find(|(header, _)| *header == name) {
        return verdict(None, format!("is not analysed, since {}", why.message));
    }
    // A loop *carries* a dependence between two of its own trips that are in one trip of each loop around it.
    let is_carried = |dependence: &&ListedDependence| {
        let Some(level) = dependence.loops.iter().position(|header| *header == name) else { return false };
        let may_be_zero = |entry: &Result<i128, char>| matches!(entry, Ok(0) | Err('*'));
        dependence.distance[..level].iter().all(may_be_zero) && dependence.distance[level] != Ok(0)
    };
    let mut carried: Vec<&ListedDependence> = listing.dependences.iter().filter(is_carried).collect();
    // The other kinds could be renamed away, so a flow is the best reason.
    carried.sort_by_key(|dependence| dependence.kind != "flow");
    if let Some(sure) = carried.iter().find(|dependence| !dependence.distance.contains(&Err('*'))) {
        // A distance that is no number may depend on the arguments, and so may whether there is any.
        let carries = if sure.distance.iter().all(Result::is_ok) { "carries" } else { "can carry" };
        return verdict(
            Some(false),
            format!("is not parallel: it {carries} the {} dependence {}", sure.kind, sure.vector),
        );
    }
    let progressions = Progressions::of(module, the_loop);
    let is_counter = |phi: Inst| progressions.as_ref().is_some_and(|known| known.progression(phi.into()).is_some());
    if let Some(phi) = module.phis(the_loop.header).find(|&phi| module.is_used(phi) && !is_counter(phi)) {
        return verdict(
            Some(false),
            format!("is not parallel: `{}` hands a value from trip to trip", module.show(phi)),
        );
    }
    if let Some(doubtful) = carried.first() {
        return verdict(None, format!("is not known to be parallel: {}", doubtful.sentence));
    }
    let conditions: Vec<String> = listing.suppositions.get(&the_loop.header).into_iter().flatten().cloned().collect();
    let sentence = match conditions.is_empty() {
        true => "is parallel: no trip depends on another".to_owned(),
        false => format!("is parallel if {}: no trip then depends on another", words::listed(conditions.clone())),
    };
    ListedLoop { conditions, ..verdict(Some(true), sentence) }
}

fn add_nest(module: &Module, nest: &Nest, listing: &mut Listing) -> Result<(), Refusal> {
    let mut examiner = Examiner::new(module, nest);
    Refusal::if_any(module, nest.insts(module), |inst| {
        let is_known = module.is_simple_access(inst) || module.memory_access(inst).is_empty();
        (!is_known).then_some("something other than a plain load or store that uses memory")
    })?;
    examiner.require_counts().map_err(|_| Refusal::new("a counter may wrap past its bound"))?;
    for pair in pairs(&examiner)? {
        let levels = examiner.common_levels(pair);
        let around = nest.ancestry(nest.loop_of(nest.accesses[pair[0]].block));
        let headers: Vec<Block> = around[..levels.len()].iter().map(|&number| nest.loops[number].header).collect();
        let loops: Vec<String> = headers.iter().map(|&header| module.show(header)).collect();
        let (mut own, supposed) = examiner.dependences(pair, &levels);
        for header in headers {
            listing.suppositions.entry(header).or_default().extend(words::conditions(module, nest, &supposed));
        }
        // An access meets itself once from each of its two runs.
        own.dedup();
        listing.dependences.extend(own.iter().map(|dependence| listed(module, nest, dependence, loops.clone())));
    }
    Ok(())
}

fn listed(module: &Module, nest: &Nest, dependence: &Dependence, loops: Vec<String>) -> ListedDependence {
    let accesses = [dependence.from, dependence.to].map(|access| &nest.accesses[access]);
    let kind = match accesses.map(|access| access.is_store) {
        [true, false] => "flow",
        [true, true] => "output",
        [false, _] => "anti",
    };
    let sentence = words::dependence(module, nest, dependence).message + &words::doubt(module, dependence);
    ListedDependence {
        kind,
        accesses: accesses.map(|access| access.inst),
        loops,
        distance: dependence.entries(),
        vector: dependence.to_string(),
        sentence,
    }
}
