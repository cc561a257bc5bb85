//! A run of the first few trips of each loop, with the trip in which each access was made.

use liftlab_analysis::{LoopForest, LoopId, counter_of, tile_size};
use liftlab_ir::{BinaryOp, DomTree, Editor, Global, Inst, IntPredicate, Map, Module, Op, Position, Type, Value};

use crate::protocol::Specimen;
use crate::running::accesses::{Probes, element_bytes};
use crate::running::{depth, experiment, input_with};
use crate::{Error, passes};

/// How many trips of each loop are drawn: few enough for a number in each point, and for one loop two vectors of four.
const TRIPS_OF_A_NEST: usize = 6;
const TRIPS_OF_A_LOOP: usize = 8;
/// With tiles, one is drawn whole and so many trips of the next.
const PAST_A_TILE: usize = 4;
const MOST_TRIPS: usize = 36;
/// Up to this many trips, the side after can afford to run twice as far.
const FEW_TRIPS: usize = 12;
/// If the first trips show too little, the arguments allow so many, and so many more are drawn.
const WIDER: [(usize, usize); 2] = [(24, 4), (40, 12)];
/// Later accesses are not looked at.
const MOST_EVENTS: usize = 1_500_000;

pub(super) struct Window {
    pub trips: usize,
    /// What the arguments that bound the loops are.
    bound: usize,
}

impl Window {
    /// The smallest, which reads best, comes first.
    pub fn all(sides: &[Specimen]) -> Result<Vec<Window>, Error> {
        let mut trips = 0;
        for side in sides {
            let (module, function) = read(side)?;
            let forest = LoopForest::new(&module, &DomTree::new(&module, function));
            let tile = forest.ids().filter_map(|id| tile_size(&module, &forest, id)).max();
            let plain = if depth(&module, function) > 1 { TRIPS_OF_A_NEST } else { TRIPS_OF_A_LOOP };
            let tiled = tile.map_or(0, |size| size.min(MOST_TRIPS as u64) as usize + PAST_A_TILE);
            trips = trips.max(plain).max(tiled);
        }
        trips = trips.min(MOST_TRIPS);
        let mut windows = vec![Window { trips, bound: trips }];
        if trips <= FEW_TRIPS {
            windows.extend(WIDER.map(|(bound, more)| Window { trips: trips + more, bound }));
        }
        Ok(windows)
    }
}

fn read(side: &Specimen) -> Result<(Module, Global), Error> {
    let module = crate::input::read_ir(&side.subject.module).map_err(Error::input)?.module;
    let function = passes::require_function(&module, &side.subject.function)?;
    Ok((module, function))
}

pub(super) struct Level {
    pub header: String,
    /// That of its counter, or else of its header.
    pub name: String,
    /// Whether its coordinate is a counter that goes up or down by one. If not, its trips are numbered from 0.
    pub has_counter: bool,
    pub is_over_tiles: bool,
    pub counts_down: bool,
    pub is_innermost: bool,
    /// Those around it and then itself, as indices into the recording's levels.
    pub chain: Vec<usize>,
}

/// A load or a store.
pub(super) struct Site {
    pub family: Option<usize>,
    /// `None` if it is in no loop.
    pub level: Option<usize>,
    /// Of each lane.
    pub bytes: u32,
    /// For a store, its value as it is printed.
    pub stored: Option<String>,
}

impl Site {
    pub fn is_write(&self) -> bool {
        self.stored.is_some()
    }
}

/// The access of one scalar, or of one lane of a vector.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub site: usize,
    pub array: usize,
    pub offset: u32,
    /// Where its coordinates begin among all.
    first_coordinate: usize,
}

pub(super) struct Recording {
    pub levels: Vec<Level>,
    /// In the order of the text.
    pub sites: Vec<Site>,
    /// In the order of the run.
    pub events: Vec<Event>,
    pub arrays: Vec<String>,
    coordinates: Vec<i32>,
}

impl Recording {
    /// The side after must run all the trips that the side `before` did, wherever it has put them.
    pub fn of(side: &Specimen, window: &Window, before: Option<&Recording>) -> Result<Recording, Error> {
        let (module, function) = read(side)?;
        let input = input_with(&module, function, window.bound);
        let dominators = DomTree::new(&module, function);
        let forest = LoopForest::new(&module, &dominators);
        let ids: Vec<LoopId> = forest.ids().collect();
        let index_of: Map<LoopId, usize> = ids.iter().copied().zip(0..).collect();

        let (mut sites, mut site_of) = (Vec::new(), Map::default());
        for (inst, &family) in module.body(function).zip(&side.families) {
            let Some(bytes) = element_bytes(&module, inst) else { continue };
            let level = forest.loop_of(module.block_of(inst)).map(|id| index_of[&id]);
            let stored = matches!(module.op(inst), Op::Store(_)).then(|| module.show(module.operands(inst)[0]));
            site_of.insert(inst, sites.len());
            sites.push(Site { family, level, bytes: bytes as u32, stored });
        }

        let shapes: Vec<_> =
            ids.iter().map(|&id| (counter_of(&module, &forest[id]), tile_size(&module, &forest, id))).collect();
        let (mut editor, mut levels, mut meters) = (Editor::new(module), Vec::new(), Vec::new());
        for (&id, (counter, tile)) in ids.iter().zip(shapes) {
            let counts_down = counter.is_some_and(|(_, step)| step < 0);
            let name = counter.map_or(editor.show(forest[id].header), |(phi, _)| editor.show(phi));
            let counter = counter.filter(|&(phi, step)| step.abs() == 1 && editor.types.is_int(editor.type_of(phi)));
            // A loop that has been turned round comes to the old first trips last.
            let is_turned = before.is_some_and(|before| before.turns_into(counts_down, forest[id].depth));
            // After a skew and an interchange, they are spread over twice as many.
            let trips = if before.is_some() && window.trips <= FEW_TRIPS { 2 * window.trips } else { window.trips };
            let most = if is_turned { i32::MAX as u64 } else { (trips as u64).div_ceil(tile.unwrap_or(1)) };
            let trip = cut_short(&mut editor, &forest, &dominators, id, most as i64);
            meters.push(Value::from(counter.map_or(trip, |(phi, _)| phi)));
            let mut chain: Vec<usize> = forest.ancestry(Some(id)).map(|id| index_of[&id]).collect();
            chain.reverse();
            levels.push(Level {
                header: editor.show(forest[id].header),
                name,
                has_counter: counter.is_some(),
                is_over_tiles: tile.is_some(),
                counts_down,
                is_innermost: forest[id].children.is_empty(),
                chain,
            });
        }

        let around = |site: usize| sites[site].level.map_or(&[][..], |level| &levels[level].chain);
        let mut probes = Probes::default();
        for inst in editor.body(function) {
            if let Some(&site) = site_of.get(&inst) {
                probes.insert(inst, around(site).iter().map(|&level| meters[level]).collect());
            }
        }
        let (accesses, arrays) = experiment::probe(&editor, &side.subject, &input, probes)?;
        let (mut events, mut first_coordinate) = (Vec::new(), 0);
        for &access in &accesses.all {
            let made = accesses.site(access);
            let Some(&site) = site_of.get(&made.inst).filter(|_| events.len() < MOST_EVENTS) else { continue };
            for start in (0..made.bytes).step_by(sites[site].bytes.max(1) as usize) {
                events.push(Event { site, array: made.array, offset: access.offset + start as u32, first_coordinate });
            }
            first_coordinate += around(site).len();
        }
        Ok(Recording { levels, sites, events, arrays, coordinates: accesses.readings })
    }

    /// Whether a loop at this depth ran the other way than a new one does.
    fn turns_into(&self, counts_down: bool, depth: u32) -> bool {
        self.levels.iter().any(|level| level.chain.len() == depth as usize && level.counts_down != counts_down)
    }

    /// -1 if a loop's coordinate falls from trip to trip, and otherwise 1.
    pub fn direction(&self, level: usize) -> i32 {
        if self.levels[level].has_counter && self.levels[level].counts_down { -1 } else { 1 }
    }

    /// The loops around an event, the outermost first.
    pub fn chain(&self, event: Event) -> &[usize] {
        self.sites[event.site].level.map_or(&[], |level| &self.levels[level].chain)
    }

    /// For each of those, its counter or its trip.
    pub fn coordinates(&self, event: Event) -> &[i32] {
        &self.coordinates[event.first_coordinate..][..self.chain(event).len()]
    }

    /// Those of the loops over tiles, or else those of the others.
    pub fn coordinates_of(&self, event: Event, over_tiles: bool) -> Vec<i32> {
        let all = self.chain(event).iter().zip(self.coordinates(event));
        all.filter(|&(&level, _)| self.levels[level].is_over_tiles == over_tiles).map(|(_, &value)| value).collect()
    }
}

/// Makes a loop leave after `most` trips, if it has a test that every trip passes. Gives a new phi that counts them.
fn cut_short(edit: &mut Editor, forest: &LoopForest, dominators: &DomTree, id: LoopId, most: i64) -> Inst {
    let the_loop = &forest[id];
    let position = Position::start(edit, the_loop.header);
    let trip = edit.at(position).phi(Type::I32, &[]);
    let zero = edit.int(Type::I32, 0);
    for from in edit.predecessors(the_loop.header).collect::<Vec<_>>() {
        let end = edit.terminator(from);
        let value = match edit.incoming_from(trip, from) {
            Some(known) => known,
            None if the_loop.contains(from) => edit.before(end).binary_with(BinaryOp::Add, trip.into(), 1),
            None => zero,
        };
        edit.add_incoming(trip, value, from);
    }

    let Some(latch) = the_loop.latch(edit) else { return trip };
    for &block in the_loop.blocks.iter().filter(|&&block| dominators.dominates(block, latch)) {
        let Some((condition, yes, no)) = edit.conditional_branch(block) else { continue };
        if the_loop.contains(yes) == the_loop.contains(no) {
            continue;
        }
        // A test at the bottom comes after the body, which has then run once more than the trips that are over.
        let last = if block == latch { most - 1 } else { most };
        let (branch, leaves) = (edit.terminator(block), edit.bool(!the_loop.contains(yes)));
        let mut build = edit.before(branch);
        let is_over = build.icmp_with(IntPredicate::Sge, trip.into(), last);
        let condition = build.select(is_over, leaves, condition);
        edit.set_operand(branch, 0, condition);
        break;
    }
    trip
}
