//! The points of one view, the arrows between them, and the order in which each side takes them.

use std::collections::{BTreeMap, BTreeSet};

use liftlab_ir::{Map, OrderedMap, OrderedSet};

use super::matching::Counterpart;
use super::recording::{Event, Recording};
use crate::picture::label;

/// A view of single accesses has a row for each of so many.
const MOST_ROWS: usize = 10;

/// Which loops are the axes, as indices into the levels. Those outside them stay at one trip, and those over tiles count
/// for nothing.
pub(super) enum View {
    /// A row for each trip of a loop, and a column for each of the one inside it. A point has all that is further in.
    Pair { outer: usize, inner: usize },
    /// A row for each load and store of some innermost loops that follow one another, and a column for each trip.
    Accesses(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Flow,
    Anti,
    Output,
}

/// The row and the column.
pub(super) type Position = (i32, i32);

pub(super) struct Arrow {
    /// Indices of points.
    pub from: usize,
    pub to: usize,
    pub kind: Kind,
    pub is_reversed: bool,
}

/// The points as one side has them.
pub(super) struct Layout {
    pub positions: Vec<Position>,
    /// The points in the order in which they are run. One that was not found is missing.
    pub order: Vec<usize>,
    /// The points of each tile.
    pub tiles: Vec<Vec<usize>>,
    /// What the rows and the columns count.
    pub axes: [String; 2],
}

pub(super) struct Space {
    pub title: String,
    /// If the rows are accesses, what each is.
    pub row_names: Option<Vec<String>>,
    /// The trips at which the loops further out are held, in words.
    pub held: Vec<String>,
    pub arrows: Vec<Arrow>,
    /// Before, and after if there is such a side.
    pub layouts: Vec<Layout>,
}

/// The loops around one, but for those over tiles.
fn outer_levels(run: &Recording, level: usize) -> Vec<usize> {
    let chain = &run.levels[level].chain;
    chain[..chain.len() - 1].iter().copied().filter(|&outer| !run.levels[outer].is_over_tiles).collect()
}

fn axis_name(run: &Recording, level: usize) -> String {
    let Some(counter) = &run.levels[level].counter else { return "trip".to_owned() };
    // `mem2reg` has numbered the variable's phis.
    let parts = counter.split('.').enumerate().filter(|(index, part)| *index == 0 || part.parse::<u32>().is_err());
    label(&parts.map(|(_, part)| part).collect::<Vec<_>>().join("."), 12)
}

impl View {
    /// Those in which the run has made an access.
    pub fn all(run: &Recording) -> Vec<View> {
        let entered: BTreeSet<usize> = run.events.iter().flat_map(|&event| run.chain(event)).copied().collect();
        let mut views = Vec::new();
        let mut neighbours: OrderedMap<Option<usize>, Vec<usize>> = OrderedMap::default();
        for inner in entered.into_iter().filter(|&level| !run.levels[level].is_over_tiles) {
            let outer = outer_levels(run, inner).pop();
            views.extend(outer.map(|outer| View::Pair { outer, inner }));
            if run.levels[inner].is_innermost {
                neighbours.entry(outer).or_default().push(inner);
            }
        }
        views.extend(neighbours.into_values().map(View::Accesses));
        views
    }

    /// The loop of the columns, or the first of them.
    fn columns(&self) -> usize {
        match self {
            View::Pair { inner, .. } => *inner,
            View::Accesses(levels) => levels[0],
        }
    }

    fn held_levels(&self, run: &Recording) -> Vec<usize> {
        match self {
            View::Pair { outer, .. } => outer_levels(run, *outer),
            View::Accesses(levels) => outer_levels(run, levels[0]),
        }
    }

    /// The coordinates of the loops that are held, and the place in the view, if the event is in it.
    fn locate(&self, run: &Recording, event: Event, held: usize) -> Option<(Vec<i32>, Position)> {
        let is_inside = match self {
            View::Pair { inner, .. } => run.chain(event).contains(inner),
            View::Accesses(levels) => levels.contains(&run.sites[event.site].level),
        };
        if !is_inside {
            return None;
        }
        let coordinates = run.coordinates_of(event, false);
        let position = match self {
            View::Pair { .. } => (coordinates[held], coordinates[held + 1]),
            View::Accesses(_) => (event.site as i32, coordinates[held]),
        };
        Some((coordinates[..held].to_vec(), position))
    }
}

impl Space {
    /// `after` has the other run, and the counterpart in it of each event.
    pub fn new(
        run: &Recording,
        view: &View,
        trips: usize,
        after: Option<(&Recording, &[Option<Counterpart>])>,
        is_suspect: bool,
    ) -> Space {
        let held_levels = view.held_levels(run);
        let (held, members) = window(run, view, held_levels.len(), trips);
        let mut positions = OrderedSet::default();
        let members: Vec<Member> =
            members.into_iter().map(|(time, at)| Member { time, point: positions.insert_full(at).0 }).collect();
        let mut positions: Vec<Position> = positions.into_iter().collect();

        let columns = axis_name(run, view.columns());
        let header = &run.levels[view.columns()].header;
        let (title, rows, row_names) = match view {
            View::Pair { outer, .. } => {
                let rows = axis_name(run, *outer);
                (format!("Trips of {rows} and {columns} ({header})"), rows, None)
            }
            View::Accesses(_) => {
                let names = name_rows(run, &members, &mut positions);
                (format!("Accesses along {columns} ({header})"), String::new(), Some(names))
            }
        };
        let mut firsts = vec![usize::MAX; positions.len()];
        for member in members.iter().rev() {
            firsts[member.point] = member.time;
        }
        let times: Vec<Option<usize>> = firsts.into_iter().map(Some).collect();
        let mut layouts = vec![Layout::new(run, positions, [rows, columns], &times)];
        if let Some((other, counterparts)) = after {
            let times = times_after(run, &members, layouts[0].positions.len(), counterparts);
            let mut layout = Layout::new(other, layouts[0].positions.clone(), layouts[0].axes.clone(), &times);
            if row_names.is_none() {
                layout.shear(other, &times, held_levels.len());
            }
            layouts.push(layout);
        }
        let counterparts = after.filter(|_| is_suspect).map(|(_, counterparts)| counterparts);
        let held = held_levels.iter().zip(held).map(|(&level, at)| format!("{} = {at}", axis_name(run, level)));
        Space { title, row_names, held: held.collect(), arrows: arrows(run, &members, counterparts), layouts }
    }

    /// How much it shows of the step: the greater the more.
    pub fn interest(&self) -> (bool, bool, bool, bool) {
        let (first, last) = (&self.layouts[0], &self.layouts[self.layouts.len() - 1]);
        let is_reordered = !last.order.is_sorted() || first.positions != last.positions || first.tiles != last.tiles;
        let is_grid = self.row_names.is_none();
        (self.arrows.iter().any(|arrow| arrow.is_reversed), is_reordered, is_grid, !self.arrows.is_empty())
    }
}

/// An event of the view: its index among all, and its point.
struct Member {
    time: usize,
    point: usize,
}

/// The trip of the outer loops that has the most events, and those of its events that are in the first rows and columns.
fn window(run: &Recording, view: &View, held: usize, trips: usize) -> (Vec<i32>, Vec<(usize, Position)>) {
    let mut slices: OrderedMap<Vec<i32>, Vec<(usize, Position)>> = OrderedMap::default();
    for (time, &event) in run.events.iter().enumerate() {
        if let Some((outer, position)) = view.locate(run, event, held) {
            slices.entry(outer).or_default().push((time, position));
        }
    }
    let (outer, mut members) = slices.into_iter().rev().max_by_key(|(_, members)| members.len()).unwrap_or_default();
    let mut rows: BTreeMap<i32, BTreeSet<i32>> = BTreeMap::new();
    for &(_, (row, column)) in &members {
        rows.entry(row).or_default().insert(column);
    }
    let mut most_rows = trips;
    if let View::Accesses(_) = view {
        most_rows = MOST_ROWS;
        if rows.len() > MOST_ROWS && rows.keys().any(|&site| run.sites[site as usize].is_write) {
            rows.retain(|&site, _| run.sites[site as usize].is_write);
        }
    }
    let first_of_row = |(row, columns): (i32, BTreeSet<i32>)| columns.into_iter().take(trips).map(move |it| (row, it));
    let kept: BTreeSet<Position> = rows.into_iter().take(most_rows).flat_map(first_of_row).collect();
    members.retain(|(_, position)| kept.contains(position));
    (outer, members)
}

/// Numbers the rows from 0 in the order in which they first run, and says what each does.
fn name_rows(run: &Recording, members: &[Member], positions: &mut [Position]) -> Vec<String> {
    let mut rows: OrderedMap<i32, String> = OrderedMap::default();
    for member in members {
        let event = run.events[member.time];
        let verb = if run.sites[event.site].is_write { "store" } else { "load" };
        rows.entry(event.site as i32).or_insert_with(|| format!("{verb} {}", label(&run.arrays[event.array], 7)));
    }
    for position in positions {
        position.0 = rows.get_index_of(&position.0).expect("each point has a member") as i32;
    }
    rows.into_values().collect()
}

/// For each point, when the other run makes its surest access.
fn times_after(
    run: &Recording,
    members: &[Member],
    points: usize,
    counterparts: &[Option<Counterpart>],
) -> Vec<Option<usize>> {
    let mut best: Vec<Option<((usize, bool), usize)>> = vec![None; points];
    for member in members {
        let Some(counterpart) = counterparts[member.time] else { continue };
        // A store stays where the work is done, while a load may be moved ahead.
        let doubt = (counterpart.rivals, !run.sites[run.events[member.time].site].is_write);
        if best[member.point].is_none_or(|(least, _)| doubt < least) {
            best[member.point] = Some((doubt, counterpart.time));
        }
    }
    best.into_iter().map(|found| found.map(|(_, time)| time)).collect()
}

impl Layout {
    /// `times` has an event of the run for each point.
    fn new(run: &Recording, positions: Vec<Position>, axes: [String; 2], times: &[Option<usize>]) -> Layout {
        let mut order: Vec<usize> = (0..times.len()).filter(|&point| times[point].is_some()).collect();
        order.sort_by_key(|&point| times[point]);
        let mut tiles: OrderedMap<Vec<i32>, Vec<usize>> = OrderedMap::default();
        for (point, time) in times.iter().enumerate() {
            let tile = time.map(|time| run.coordinates_of(run.events[time], true)).unwrap_or_default();
            if !tile.is_empty() {
                tiles.entry(tile).or_default().push(point);
            }
        }
        Layout { positions, order, tiles: tiles.into_values().collect(), axes }
    }

    /// If the run has kept the rows, and moved each along by another amount, puts the points where it has them.
    fn shear(&mut self, run: &Recording, times: &[Option<usize>], held: usize) {
        let mut shifts: BTreeMap<i32, i32> = BTreeMap::new();
        let mut name = None;
        for (&(row, column), time) in self.positions.iter().zip(times) {
            let Some(event) = time.map(|time| run.events[time]) else { continue };
            let Some(&[new_row, new_column]) = run.coordinates_of(event, false).get(held..held + 2) else { return };
            let shift = new_column.wrapping_sub(column);
            if new_row != row || *shifts.entry(row).or_insert(shift) != shift {
                return;
            }
            let mut levels = run.chain(event).iter().filter(|&&level| !run.levels[level].is_over_tiles);
            name = levels.nth(held + 1).map(|&level| axis_name(run, level));
        }
        if shifts.values().min() == shifts.values().max() || self.positions.iter().any(|it| !shifts.contains_key(&it.0))
        {
            return;
        }
        for (row, column) in &mut self.positions {
            *column = column.wrapping_add(shifts[row]);
        }
        self.axes[1] = name.unwrap_or_default();
    }
}

/// From each store to the loads of what it wrote and to the next store, and from those loads to that store.
fn arrows(run: &Recording, members: &[Member], counterparts: Option<&[Option<Counterpart>]>) -> Vec<Arrow> {
    #[derive(Default)]
    struct Past<'a> {
        store: Option<&'a Member>,
        loads: Vec<&'a Member>,
    }
    let time_after = |member: &Member| Some(counterparts?[member.time]?.time);
    let mut found: OrderedMap<(usize, usize, Kind), bool> = OrderedMap::default();
    let mut add = |from: &Member, to: &Member, kind: Kind| {
        if from.point != to.point {
            let is_reversed = time_after(from).zip(time_after(to)).is_some_and(|(first, second)| second < first);
            *found.entry((from.point, to.point, kind)).or_default() |= is_reversed;
        }
    };
    let mut pasts: Map<(usize, u32), Past> = Map::default();
    for member in members {
        let event = run.events[member.time];
        let past = pasts.entry((event.array, event.offset)).or_default();
        let is_write = run.sites[event.site].is_write;
        if let Some(store) = past.store {
            add(store, member, if is_write { Kind::Output } else { Kind::Flow });
        }
        if is_write {
            for load in past.loads.drain(..) {
                add(load, member, Kind::Anti);
            }
            past.store = Some(member);
        } else {
            past.loads.push(member);
        }
    }
    found.into_iter().map(|((from, to, kind), is_reversed)| Arrow { from, to, kind, is_reversed }).collect()
}
