//! Which loop of the source each loop of the target stands for.
//!
//! The target's loops are taken in turn, outer and earlier ones first. Each gets the partner under which its trips
//! compute most of the values that the source's do. That needs no names, and finds rotated, unrolled and
//! vector loops, their remainders and their versions alike.

use std::ops::Range;

use liftlab_analysis::LoopId;
use liftlab_certificate::{Pair, Unrolled};
use liftlab_ir::{Block, Map, OrderedMap};

use crate::recording::{Recording, Time, Trip};
use crate::runs::Run;
use crate::side::Sides;

/// The counts by which compilers unroll and vectorize.
const RATIOS: [usize; 12] = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64];
const MAX_PEELED: usize = 2;
/// A partner is judged by so many trips of each run, and by so many values of each trip.
const TRIPS_JUDGED: usize = 8;
const VALUES_JUDGED: usize = 48;
/// It must also fit this many trips of each run.
const TRIPS_REPLAYED: usize = 400;
/// The trips that the search may go through for all loops together, which take some tenths of a second.
const SEARCH_TRIPS: usize = 2_000_000;
/// No compiler writes out more trips than this.
const MAX_WRITTEN_OUT: usize = 300;

#[derive(Clone, Copy)]
pub(crate) struct Partner {
    pub source_loop: LoopId,
    /// Where the source is when the target is at its header. If the target is rotated, that is past the first test.
    pub block: Block,
    /// The source's trips for each of the target's.
    pub ratio: usize,
    /// The source's trips before the target's loop begins.
    pub peeled: usize,
}

/// The target is at a header, and the source at its partner.
#[derive(Clone)]
pub(crate) struct Meeting {
    pub run: usize,
    /// From now until they meet here again, or leave their loops.
    pub source: Range<Time>,
    pub target: Range<Time>,
    pub meets_again: bool,
    /// Whether the target has just entered its loop.
    is_first: bool,
    target_loop: LoopId,
    /// The positions, among all trips of the source's loop, of those that this trip of the target stands for.
    source_trips: Range<usize>,
}

pub(crate) struct Alignment<'a> {
    sides: &'a Sides<'a>,
    runs: &'a [Run],
    partners: OrderedMap<LoopId, Partner>,
    /// For each run, the trips of all the target's loops in the order in which they start.
    target_trips: Vec<Vec<(LoopId, Trip)>>,
    /// For each run, when the source computes each value. Only 32 bits count, since the target may be wider.
    source_work: Vec<Map<i32, Vec<Time>>>,
    meetings: Vec<Meeting>,
    /// What is left of [`SEARCH_TRIPS`].
    fuel: usize,
}

impl<'a> Alignment<'a> {
    pub fn find(sides: &'a Sides<'a>, runs: &'a [Run]) -> Self {
        let mut alignment = Alignment {
            sides,
            runs,
            partners: OrderedMap::default(),
            target_trips: runs.iter().map(|run| all_trips(sides, &run.target)).collect(),
            source_work: runs.iter().map(|run| times_of_values(&run.source)).collect(),
            meetings: Vec::new(),
            fuel: SEARCH_TRIPS,
        };
        for id in sides.target.loops_in_order() {
            if runs.iter().any(|run| !run.target.trips(id).is_empty()) {
                alignment.choose_partner(id);
            }
        }
        for run in 0..runs.len() {
            let (meetings, _) = alignment.replay(run, usize::MAX);
            alignment.meetings.extend(meetings);
        }
        alignment
    }

    pub fn partners(&self) -> impl Iterator<Item = (LoopId, Partner)> {
        self.partners.iter().map(|(&id, &partner)| (id, partner))
    }

    pub fn meetings(&self, id: LoopId) -> Vec<Meeting> {
        self.meetings.iter().filter(|meeting| meeting.target_loop == id).cloned().collect()
    }

    fn choose_partner(&mut self, id: LoopId) {
        if let Some(partner) = self.namesake_in_step(id) {
            self.partners.insert(id, partner);
            return;
        }
        let source = &self.sides.source;
        let mut best: Option<(usize, Partner)> = None;
        // An inner loop wins a tie, and then an earlier one.
        let mut loops: Vec<LoopId> = source.loops_in_order().collect();
        loops.sort_by_key(|&source_loop| std::cmp::Reverse(source.loops[source_loop].depth));
        for source_loop in loops {
            if self.fuel == 0 {
                best = None;
                break;
            }
            if let Some((score, partner)) = self.best_in(source_loop, id)
                && best.is_none_or(|(to_beat, _)| score > to_beat)
            {
                best = Some((score, partner));
            }
        }
        self.partners.shift_remove(&id);
        self.partners.extend(best.map(|(_, partner)| (id, partner)));
    }

    /// Most loops of a pair have not changed their shape.
    fn namesake_in_step(&self, id: LoopId) -> Option<Partner> {
        let Sides { source, target } = self.sides;
        let header = target.loops[id].header;
        // Numbers are given out anew by each tool that prints the function.
        if target.module.name_text(header).is_empty() {
            return None;
        }
        let block = source.value_named(&target.name(header))?.as_block()?;
        let mut whole = self.runs.iter().filter(|run| run.source.is_complete && run.target.is_complete).peekable();
        whole.peek()?;
        if !whole.all(|run| run.source.visits(block).len() == run.target.visits(header).len()) {
            return None;
        }
        Some(Partner { source_loop: source.loops.loop_of(block)?, block, ratio: 1, peeled: 0 })
    }

    /// The best score that a loop of the source can have, and the partner to take for that.
    fn best_in(&mut self, source_loop: LoopId, id: LoopId) -> Option<(usize, Partner)> {
        let mut points = self.points_of(source_loop);
        // A test that a rotated loop makes before its header is one visit too many.
        let visits = |block: &Block| self.runs.iter().map(|run| run.source.visits(*block).len()).sum::<usize>();
        points.retain(|block| visits(block) > 0);
        points.sort_by_key(visits);

        let mut scored = Vec::new();
        for peeled in 0..=MAX_PEELED {
            for ratio in RATIOS {
                for &block in &points {
                    let partner = Partner { source_loop, block, ratio, peeled };
                    self.partners.insert(id, partner);
                    scored.extend(self.score(id).map(|score| (score, partner)));
                }
            }
        }
        // A few values agree by chance, so the plainest partner that comes within a tenth of the best is taken.
        let best = scored.iter().map(|&(score, _)| score).max()?;
        scored.into_iter().find(|&(score, _)| 10 * score >= 9 * best).map(|(_, partner)| (best, partner))
    }

    /// A loop's header, and each block that all its trips come to just after a test.
    fn points_of(&self, id: LoopId) -> Vec<Block> {
        let source = &self.sides.source;
        let the_loop = &source.loops[id];
        let mut points = vec![the_loop.header];
        let latches = the_loop.latches(source.module);
        for pair in source.dominators_of(latches[0]).windows(2) {
            let (before, block) = (pair[0], pair[1]);
            if source.loops.loop_of(block) == Some(id)
                && the_loop.contains(before)
                && the_loop.is_exiting(source.module, before)
                && latches.iter().all(|&latch| source.dominators.dominates(block, latch))
            {
                points.push(block);
            }
        }
        points
    }

    /// How many of a loop's values the source computes in the same trip. `None` if the trips do not add up.
    fn score(&mut self, id: LoopId) -> Option<usize> {
        let mut score = 0;
        for (number, run) in self.runs.iter().enumerate().filter(|(_, run)| !run.target.trips(id).is_empty()) {
            let (meetings, fits) = self.replay(number, TRIPS_REPLAYED);
            self.fuel = self.fuel.saturating_sub(1 + meetings.len());
            if !fits {
                return None;
            }
            for meeting in meetings.iter().filter(|meeting| meeting.target_loop == id).take(TRIPS_JUDGED) {
                // Any ratio fits the first trip, and some loops seldom make a second.
                let weight = if meeting.is_first { 1 } else { TRIPS_JUDGED };
                let work = &run.target.work;
                let first = work.partition_point(|&(time, _)| time <= meeting.target.start);
                let in_trip = work[first..].iter().take_while(|&&(time, _)| time <= meeting.target.end);
                for &(_, value) in in_trip.take(VALUES_JUDGED) {
                    let Some(times) = self.source_work[number].get(&(value as i32)) else { continue };
                    let next = times.get(times.partition_point(|&time| time <= meeting.source.start));
                    score += weight * usize::from(next.is_some_and(|&time| time <= meeting.source.end));
                }
            }
        }
        Some(score)
    }

    /// Gives each trip of the target the next trips of its partner, for at most `limit` trips of any one loop. Says
    /// whether the source had them all.
    fn replay(&self, run: usize, limit: usize) -> (Vec<Meeting>, bool) {
        let source = &self.runs[run].source;
        let mut meetings: Vec<Meeting> = Vec::new();
        // For each loop of the source, its first trip that is not spoken for.
        let mut free = Map::<LoopId, usize>::default();
        // For each loop of the target, its last meeting, and how many it has had.
        let mut last = Map::<LoopId, (usize, usize)>::default();
        for &(target_loop, trip) in &self.target_trips[run] {
            let Some(partner) = self.partners.get(&target_loop) else { continue };
            let trips = source.trips(partner.source_loop);
            let now = meetings.last().map_or(0, |meeting| meeting.source.start);
            let (before, count) = last.get(&target_loop).copied().unwrap_or((0, 0));
            if count == limit {
                break;
            }
            let position = if trip.number > 0 {
                further(trips, meetings[before].source_trips.start, partner.ratio)
            } else {
                first_free(source, partner, free.get(&partner.source_loop).copied().unwrap_or(0), now)
            };
            let start = position.and_then(|position| source.arrival(partner.block, trips[position]));
            let (Some(position), Some(start)) = (position, start.filter(|&start| start > now)) else {
                // A source that was cut short says nothing against a partner that has used up its trips.
                let left = trips.len().saturating_sub(free.get(&partner.source_loop).copied().unwrap_or(0));
                return (meetings, !source.is_complete && left <= 1);
            };
            if trip.number > 0 {
                meetings[before].meets_again = true;
                meetings[before].source.end = start;
            }
            let count_of_trips =
                (0..partner.ratio).take_while(|&step| further(trips, position, step).is_some()).count();
            let source_trips = position..position + count_of_trips;
            free.insert(partner.source_loop, source_trips.end);
            last.insert(target_loop, (meetings.len(), count + 1));
            meetings.push(Meeting {
                run,
                source: start..trips[source_trips.end - 1].end,
                target: trip.start..trip.end,
                meets_again: false,
                is_first: trip.number == 0,
                target_loop,
                source_trips,
            });
        }
        (meetings, true)
    }

    /// The source's loops that make trips which no loop of the target stands for. The target has them written out.
    pub fn unrolled(&self) -> Vec<Unrolled> {
        let source = &self.sides.source;
        let mut found = Vec::new();
        for id in source.loops.ids() {
            let most = (0..self.runs.len()).map(|run| self.most_written_out(id, run)).max().unwrap_or(0);
            if (1..=MAX_WRITTEN_OUT).contains(&most) {
                // One more is for the test that ends the loop.
                found.push(Unrolled { header: source.name(source.loops[id].header), trips: most as u32 + 1 });
            }
        }
        found
    }

    /// The most such trips in a row.
    fn most_written_out(&self, id: LoopId, run: usize) -> usize {
        let Run { source, target } = &self.runs[run];
        let trips = source.trips(id);
        let point = self.partners.values().find(|partner| partner.source_loop == id).map(|partner| partner.block);
        let mut is_taken = vec![false; trips.len()];
        let mut last_meeting = 0;
        for meeting in self.meetings.iter().filter(|meeting| meeting.run == run) {
            last_meeting = meeting.source.start;
            if self.partners[&meeting.target_loop].source_loop == id {
                is_taken[meeting.source_trips.clone()].fill(true);
            }
        }
        let known_until = if source.is_complete && target.is_complete { source.length } else { last_meeting };
        let mut most = 0;
        let mut in_a_row = 0;
        for (&trip, is_taken) in trips.iter().zip(is_taken).filter(|(trip, _)| trip.start <= known_until) {
            if trip.number == 0 || is_taken {
                in_a_row = 0;
            }
            if !is_taken && point.is_none_or(|block| source.arrival(block, trip).is_some()) {
                in_a_row += 1;
                most = most.max(in_a_row);
            }
        }
        most
    }

    /// A loop that no run has reached may be a copy that is named after its original: `%body.us` for `%body`.
    pub fn unseen_pairs(&self) -> Vec<Pair> {
        let Sides { source, target } = self.sides;
        let mut pairs = Vec::new();
        for id in target.loops.ids().filter(|id| !self.partners.contains_key(id)) {
            let name = target.name(target.loops[id].header);
            let points = source.loops.ids().flat_map(|id| self.points_of(id)).map(|block| source.name(block));
            let original = points.filter(|point| name.starts_with(point)).max_by_key(String::len);
            pairs.extend(original.map(|original| Pair::new(original, name, Vec::new())));
        }
        pairs
    }
}

/// The position of the trip so many after another, unless the loop is left before that.
fn further(trips: &[Trip], position: usize, count: usize) -> Option<usize> {
    let later = trips.get(position + count)?;
    if later.number == trips[position].number + count { Some(position + count) } else { None }
}

/// The trip at which the source is met when the target enters a loop.
fn first_free(source: &Recording, partner: &Partner, free: usize, now: Time) -> Option<usize> {
    let trips = source.trips(partner.source_loop);
    let first = free.max(trips.partition_point(|trip| trip.end <= now));
    let position =
        (first..trips.len()).find(|&at| source.arrival(partner.block, trips[at]).is_some_and(|time| time > now))?;
    if trips[position].number == 0 { further(trips, position, partner.peeled) } else { Some(position) }
}

fn all_trips(sides: &Sides, target: &Recording) -> Vec<(LoopId, Trip)> {
    let mut all = Vec::new();
    for id in sides.target.loops.ids() {
        all.extend(target.trips(id).iter().map(|&trip| (id, trip)));
    }
    all.sort_by_key(|(_, trip)| trip.start);
    all
}

fn times_of_values(recording: &Recording) -> Map<i32, Vec<Time>> {
    let mut times = Map::<i32, Vec<Time>>::default();
    for &(time, value) in &recording.work {
        times.entry(value as i32).or_default().push(time);
    }
    times
}
