//! Which value of the target stands for one of the source, on each of the trips that the source makes meanwhile.
//!
//! A proof does not need this to be true. But once the source has taken over the target's value, both go on with the
//! same terms, so that the solver gets many small questions in place of one that is too large.

use liftlab_certificate::InLanes;
use liftlab_ir::{Inst, Map, Op, Value};

use crate::alignment::Meeting;
use crate::equalities::groups_of_phis;
use crate::recording::Number;
use crate::samples::{REDUCTIONS, Samples, Which, reduce};

/// A value that has had fewer different results than this may agree with another by chance.
const MIN_VARIETY: usize = 3;
/// So many whole trips are compared.
const TRIPS_COMPARED: usize = 24;

/// For each of the trips that are compared, some numbers. It is `None` where an instruction was not run.
type Rows = Vec<Option<Vec<Number>>>;

pub(crate) fn find(samples: &Samples) -> Vec<InLanes> {
    let whole: Vec<&Meeting> = samples.meetings.iter().filter(|meeting| meeting.meets_again).collect();
    let stride = whole.len().div_ceil(TRIPS_COMPARED).max(1);
    let meetings: Vec<&Meeting> = whole.into_iter().step_by(stride).collect();
    let mut search = Search { samples, meetings, results: Map::default(), targets: Vec::new() };
    search.targets = search.own_insts(Which::Target);
    for &inst in &search.targets {
        search.results.insert(inst, search.rows(Which::Target, inst));
    }

    let mut found = Vec::new();
    for inst in search.own_insts(Which::Source) {
        let rows = search.rows(Which::Source, inst);
        let mut variety: Vec<Number> = rows.iter().flatten().flatten().copied().collect();
        variety.sort_unstable();
        variety.dedup();
        if variety.len() >= MIN_VARIETY {
            let lanes = search.in_turn(inst, &rows).or_else(|| search.by_stride(inst, &rows));
            found.extend(lanes.or_else(|| search.as_total(inst, &rows)).unwrap_or_default());
        }
    }
    found
}

struct Search<'a> {
    samples: &'a Samples<'a>,
    meetings: Vec<&'a Meeting>,
    targets: Vec<Inst>,
    results: Map<Inst, Rows>,
}

impl Search<'_> {
    /// The instructions that a loop computes once on each trip, in the order in which it does.
    fn own_insts(&self, which: Which) -> Vec<Inst> {
        let side = self.samples.side(which);
        let module = side.module;
        let header = self.samples.the_loop(which).header;
        let is_own = |&&block: &&_| side.loops.loop_of(block) == side.loops.with_header(header);
        let blocks = side.dominators.reverse_postorder().iter().filter(is_own);
        let is_computed = |&inst: &Inst| match module.op(inst) {
            Op::Phi => module.block_of(inst) != header,
            Op::Load(_) => !side.places.contains_key(&module.operands(inst)[0]),
            _ => module.name(inst).is_some(),
        };
        blocks.flat_map(|&block| module.insts(block)).filter(is_computed).collect()
    }

    /// For the target, an instruction's lanes. For the source, its result on each trip, if it has one on all.
    fn rows(&self, which: Which, inst: Inst) -> Rows {
        let times = if which == Which::Source { self.samples.partner.ratio } else { 1 };
        let row = |meeting: &&Meeting| {
            let (recording, span) = self.samples.trip(which, meeting);
            let results = recording.results(inst, &span);
            let is_usable =
                |lanes: &Vec<Number>| if which == Which::Source { lanes.len() == 1 } else { !lanes.is_empty() };
            if results.len() != times || !results.iter().all(|(_, lanes)| is_usable(lanes)) {
                return None;
            }
            Some(results.iter().flat_map(|(_, lanes)| lanes.clone()).collect())
        };
        self.meetings.iter().map(row).collect()
    }

    fn entry(&self, old: Inst, new: Inst, trip: usize) -> InLanes {
        let sides = self.samples.sides;
        let from_trip = if trip > 0 { Some(trip as u32) } else { None };
        InLanes {
            source: sides.source.name(old),
            target: sides.target.name(new),
            from_trip,
            stride: None,
            reduce: None,
        }
    }

    /// The target's instructions whose lanes are of the same type as a value of the source. Those with the same operation
    /// come first: a load is more than the value that was stored, since it may break a promise.
    fn alike(&self, old: Inst) -> Vec<Inst> {
        let (source, target) = (self.samples.sides.source.module, self.samples.sides.target.module);
        let ty = source.show_type(source.type_of(old));
        let has_type = |new: &Inst| target.show_type(target.types.scalar(target.type_of(*new))) == ty;
        let mut found: Vec<Inst> = self.targets.iter().copied().filter(has_type).collect();
        found.sort_by_key(|&new| target.op(new).keyword() != source.op(old).keyword());
        found
    }

    /// Values of the target whose lanes, one after the other, are the source's results.
    fn in_turn(&self, old: Inst, rows: &Rows) -> Option<Vec<InLanes>> {
        let mut found = Vec::new();
        let mut trip = 0;
        let alike = self.alike(old);
        while trip < self.samples.partner.ratio {
            let (new, count) = alike.iter().find_map(|&new| {
                let count = self.results[&new].iter().flatten().next()?.len();
                let agrees = agree(rows, &self.results[&new], |olds, news| olds.get(trip..trip + count) == Some(news));
                if agrees { Some((new, count)) } else { None }
            })?;
            found.push(self.entry(old, new, trip));
            trip += count;
        }
        Some(found)
    }

    /// The target computes an address only for the first lane of each of its one, two or four vectors.
    fn by_stride(&self, old: Inst, rows: &Rows) -> Option<Vec<InLanes>> {
        let &[first, second, ..] = &rows.iter().flatten().next()?[..] else { return None };
        let stride = second.wrapping_sub(first);
        let is_even = |olds: &Vec<Number>| olds.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == stride);
        if !rows.iter().flatten().all(is_even) {
            return None;
        }
        let alike = self.alike(old);
        let for_trip = |trip: usize| {
            let new = alike.iter().find(|new| agree(rows, &self.results[*new], |olds, news| news == [olds[trip]]))?;
            Some(InLanes { stride: Some(stride.try_into().ok()?), ..self.entry(old, *new, trip) })
        };
        let trips = self.samples.partner.ratio;
        let mut counts = [4, 2, 1].into_iter().filter(|&count| trips.is_multiple_of(count));
        counts.find_map(|count| (0..trips).step_by(trips / count).map(for_trip).collect())
    }

    /// The source's running total has the new value of each lane so far, and the old value of the others.
    fn as_total(&self, old: Inst, rows: &Rows) -> Option<Vec<InLanes>> {
        let target = &self.samples.sides.target;
        let width = self.samples.sides.source.module.width_of(old)?;
        let latch = self.samples.the_loop(Which::Target).latch(target.module)?;
        for group in groups_of_phis(self.samples) {
            let next_of = |&phi: &Inst| target.module.incoming_from(phi, latch).and_then(Value::as_inst);
            let Some(nexts) = group.iter().map(next_of).collect::<Option<Vec<Inst>>>() else { continue };
            let lanes = self.lanes_of_totals(&group, &nexts);
            for operation in REDUCTIONS {
                let is_total = |olds: &[Number], both: &[Number]| {
                    let (before, after) = both.split_at(both.len() / 2);
                    let total =
                        |trip: usize| reduce(operation, width, &[&after[..=trip], &before[trip + 1..]].concat());
                    olds.len() == after.len() && olds.iter().enumerate().all(|(trip, &old)| total(trip) == Some(old))
                };
                if self.samples.partner.ratio > 1 && agree(rows, &lanes, is_total) {
                    let share = self.samples.partner.ratio / group.len();
                    let entry = |at: usize| InLanes {
                        reduce: Some((operation.to_owned(), target.name(group[at]))),
                        ..self.entry(old, nexts[at], at * share)
                    };
                    return Some((0..group.len()).map(entry).collect());
                }
            }
        }
        None
    }

    /// The lanes of all the phis, and then those of their next values.
    fn lanes_of_totals(&self, phis: &[Inst], nexts: &[Inst]) -> Rows {
        let row = |(at, meeting): (usize, &&Meeting)| {
            let mut lanes = Vec::new();
            for &phi in phis {
                lanes.extend(self.samples.lanes(Which::Target, phi.into(), meeting)?);
            }
            for next in nexts {
                lanes.extend(self.results.get(next)?[at].as_ref()?);
            }
            Some(lanes)
        };
        self.meetings.iter().enumerate().map(row).collect()
    }
}

/// Whether the target has a row wherever the source has one, and each two pass a test.
fn agree(olds: &Rows, news: &Rows, test: impl Fn(&[Number], &[Number]) -> bool) -> bool {
    olds.iter().zip(news).all(|pair| match pair {
        (None, _) => true,
        (Some(olds), Some(news)) => test(olds, news),
        (Some(_), None) => false,
    })
}
