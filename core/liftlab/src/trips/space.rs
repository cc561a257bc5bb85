//! The points of one view, the arrows between them, and the order in which each side takes them.

use std::collections::{BTreeMap, BTreeSet};

use liftlab_ir::{Map, OrderedMap, OrderedSet};

use super::matching::Counterpart;
use super::recording::Recording;
use super::views::{Position, View, axis_name, loop_name};
use crate::picture::label;

/// A view of single accesses has a row for each of so many.
const MOST_ROWS: usize = 10;
/// With fewer trips along a loop, no pattern shows.
const ENOUGH_TRIPS: usize = 4;
/// With more points, there is no room for their numbers.
pub(super) const MOST_NUMBERED: usize = 99;
/// A close-up has so many trips on each side of the edge of a tile.
const AROUND_AN_EDGE: i32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Flow,
    Anti,
    Output,
}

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
    /// What turns a difference of rows, and one of columns, into trips: -1 for a loop that counts down.
    pub directions: [i32; 2],
    pub arrows: Vec<Arrow>,
    /// Before, and after if there is such a side.
    pub layouts: Vec<Layout>,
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
        let (held, mut members) = window(run, view, held_levels.len(), trips);
        let (mut columns, mut directions) = (axis_name(run, view.columns()), [1, run.direction(view.columns())]);
        let is_by_trips = count_trips_if_unlike(run, view, &mut members);
        if is_by_trips {
            (columns, directions) = ("trip".to_owned(), [1, 1]);
        }
        let mut positions = OrderedSet::default();
        let members: Vec<Member> =
            members.into_iter().map(|(time, at)| Member { time, point: positions.insert_full(at).0 }).collect();
        let mut positions: Vec<Position> = positions.into_iter().collect();

        let (name, header) = (loop_name(run, view.columns()), &run.levels[view.columns()].header);
        let (title, rows, row_names) = match view {
            View::Pair { outer, .. } => {
                directions[0] = run.direction(*outer);
                (format!("Trips of {} and {name} ({header})", loop_name(run, *outer)), axis_name(run, *outer), None)
            }
            View::Accesses(_) => {
                let counter = Some(&*name).filter(|_| run.levels[view.columns()].has_counter && !is_by_trips);
                let names = name_rows(run, &members, &mut positions, counter);
                (format!("Accesses along {name} ({header})"), String::new(), Some(names))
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
        Space {
            title,
            row_names,
            held: held.collect(),
            directions,
            arrows: arrows(run, &members, counterparts),
            layouts,
        }
    }

    /// How much it shows of the step: the greater the more.
    pub fn interest(&self) -> [bool; 6] {
        let (first, last) = (&self.layouts[0], &self.layouts[self.layouts.len() - 1]);
        let is_reordered = !last.order.is_sorted() || first.positions != last.positions || first.tiles != last.tiles;
        let is_grid = self.row_names.is_none();
        let turns: Map<usize, usize> = last.order.iter().copied().zip(0..).collect();
        // An arrow may be reversed by a loop further in, and then seems to lead forwards.
        let leads_back = |arrow: &Arrow| arrow.is_reversed && turns.get(&arrow.to) < turns.get(&arrow.from);
        let has_numbered_arrows = !self.arrows.is_empty() && first.positions.len() <= MOST_NUMBERED;
        let has_arrows = !self.arrows.is_empty();
        [
            self.has_reversed(),
            self.arrows.iter().any(leads_back),
            is_reordered,
            is_grid,
            has_arrows,
            has_numbered_arrows,
        ]
    }

    pub fn has_reversed(&self) -> bool {
        self.arrows.iter().any(|arrow| arrow.is_reversed)
    }

    pub fn has_enough_trips(&self) -> bool {
        let (rows, columns): (BTreeSet<i32>, BTreeSet<i32>) = self.layouts[0].positions.iter().copied().unzip();
        columns.len() >= ENOUGH_TRIPS && (rows.len() >= ENOUGH_TRIPS || self.row_names.is_some())
    }

    /// The far corner of the first tile, where arrows go from tile to tile.
    pub fn corner(&self) -> Option<Position> {
        let tiled = self.layouts.iter().find(|layout| layout.tiles.len() > 1)?;
        Some(self.layouts[0].positions[*tiled.tiles[0].last()?])
    }

    /// The points round that corner, if all are too many to be numbered.
    pub fn close_up(&self) -> Option<Space> {
        let all = &self.layouts[0].positions;
        let corner = self.corner().filter(|_| all.len() > MOST_NUMBERED && self.row_names.is_none())?;
        let is_near = |at: i32, edge: i32, direction: i32| {
            (1 - AROUND_AN_EDGE..=AROUND_AN_EDGE).contains(&at.wrapping_sub(edge).wrapping_mul(direction))
        };
        let is_kept = |&point: &usize| {
            is_near(all[point].0, corner.0, self.directions[0]) && is_near(all[point].1, corner.1, self.directions[1])
        };
        let kept: OrderedSet<usize> = (0..all.len()).filter(is_kept).collect();
        let renumbered = |points: &Vec<usize>| Vec::from_iter(points.iter().filter_map(|it| kept.get_index_of(it)));
        let layout = |whole: &Layout| Layout {
            positions: kept.iter().map(|&point| whole.positions[point]).collect(),
            order: renumbered(&whole.order),
            tiles: whole.tiles.iter().map(renumbered).filter(|tile| !tile.is_empty()).collect(),
            axes: whole.axes.clone(),
        };
        let arrow = |whole: &Arrow| {
            Some(Arrow { from: kept.get_index_of(&whole.from)?, to: kept.get_index_of(&whole.to)?, ..*whole })
        };
        Some(Space {
            title: self.title.replacen("Trips", "Where tiles meet: trips", 1),
            row_names: None,
            held: self.held.clone(),
            directions: self.directions,
            arrows: self.arrows.iter().filter_map(arrow).collect(),
            layouts: self.layouts.iter().map(layout).collect(),
        })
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
        if rows.len() > MOST_ROWS && rows.keys().any(|&site| run.sites[site as usize].is_write()) {
            rows.retain(|&site, _| run.sites[site as usize].is_write());
        }
    }
    let first_of_row = |(row, columns): (i32, BTreeSet<i32>)| columns.into_iter().take(trips).map(move |it| (row, it));
    let kept: BTreeSet<Position> = rows.into_iter().take(most_rows).flat_map(first_of_row).collect();
    members.retain(|(_, position)| kept.contains(position));
    (outer, members)
}

/// Loops side by side whose counters start apart, or run against each other, have only their trips in common. Says whether
/// it has made those the columns.
fn count_trips_if_unlike(run: &Recording, view: &View, members: &mut [(usize, Position)]) -> bool {
    let loop_of = |time: usize| view.loop_around(run, run.events[time]).expect("each member is in the view");
    let mut starts: Map<usize, (i32, i32)> = Map::default();
    for &(time, (_, column)) in &*members {
        starts.entry(loop_of(time)).or_insert((column, run.direction(loop_of(time))));
    }
    if starts.values().min() == starts.values().max() {
        return false;
    }
    for (time, (_, column)) in members {
        let (first, direction) = starts[&loop_of(*time)];
        *column = column.wrapping_sub(first).wrapping_mul(direction);
    }
    true
}

/// Numbers the rows from 0 in the order in which they first run, and says what each does. `counter` is the columns'.
fn name_rows(run: &Recording, members: &[Member], positions: &mut [Position], counter: Option<&str>) -> Vec<String> {
    // For each site, its array, and how far ahead of the counter the elements are that it accesses.
    let mut rows: OrderedMap<usize, (usize, BTreeSet<i64>)> = OrderedMap::default();
    for member in members {
        let event = run.events[member.time];
        let element = i64::from(event.offset / run.sites[event.site].bytes.max(1));
        let (_, leads) = rows.entry(event.site).or_insert((event.array, BTreeSet::new()));
        leads.insert(element - i64::from(positions[member.point].1));
    }
    for position in positions {
        position.0 = rows.get_index_of(&(position.0 as usize)).expect("each point has a member") as i32;
    }
    let mut names: Vec<String> = Vec::new();
    for (site, (array, leads)) in rows {
        let subscript = match (counter, &Vec::from_iter(leads)[..]) {
            (Some(counter), [0]) => format!("[{counter}]"),
            (Some(counter), [lead @ -9..=9]) => format!("[{counter}{lead:+}]"),
            _ => String::new(),
        };
        let verb = if run.sites[site].is_write() { "store" } else { "load" };
        let name = format!("{verb} {}{subscript}", label(&run.arrays[array], 7));
        let earlier = names.iter().filter(|other| other.split(" #").next() == Some(&name)).count();
        names.push(if earlier == 0 { name } else { format!("{name} #{}", earlier + 1) });
    }
    names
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
        let doubt = (counterpart.rivals, !run.sites[run.events[member.time].site].is_write());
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
        let is_write = run.sites[event.site].is_write();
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
