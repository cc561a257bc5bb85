//! The ways to look at a run's accesses: which loops are the axes, and what they are called.

use std::collections::BTreeSet;

use liftlab_ir::OrderedMap;

use super::recording::{Event, Recording};
use crate::picture::label;

/// The row and the column.
pub(super) type Position = (i32, i32);

/// Which loops are the axes, as indices into the levels. Those outside them stay at one trip, and those over tiles count
/// for nothing. A point has all that is further in.
pub(super) enum View {
    /// A row for each trip of a loop, and a column for each of the one inside it.
    Pair { outer: usize, inner: usize },
    /// A row for each load and store of some loops that follow one another, and a column for each trip.
    Accesses(Vec<usize>),
}

/// The loops around one, but for those over tiles.
fn outer_levels(run: &Recording, level: usize) -> Vec<usize> {
    let chain = &run.levels[level].chain;
    chain[..chain.len() - 1].iter().copied().filter(|&outer| !run.levels[outer].is_over_tiles).collect()
}

/// What a loop goes by.
pub(super) fn loop_name(run: &Recording, level: usize) -> String {
    let name = &run.levels[level].name;
    if name[1..].parse::<u32>().is_ok() {
        return name.clone();
    }
    // `mem2reg` has numbered the variable's phis.
    let parts = name.split('.').enumerate().filter(|(index, part)| *index == 0 || part.parse::<u32>().is_err());
    label(&parts.map(|(_, part)| part).collect::<Vec<_>>().join("."), 12)
}

/// What its coordinate is.
pub(super) fn axis_name(run: &Recording, level: usize) -> String {
    if run.levels[level].has_counter { loop_name(run, level) } else { "trip".to_owned() }
}

impl View {
    /// Those in which the run has made an access.
    pub fn all(run: &Recording) -> Vec<View> {
        let homes: BTreeSet<usize> = run.events.iter().filter_map(|event| run.sites[event.site].level).collect();
        let entered: BTreeSet<usize> = homes.iter().flat_map(|&home| &run.levels[home].chain).copied().collect();
        let mut views = Vec::new();
        let mut neighbours: OrderedMap<Option<usize>, Vec<usize>> = OrderedMap::default();
        for inner in entered.into_iter().filter(|&level| !run.levels[level].is_over_tiles) {
            let outer = outer_levels(run, inner).pop();
            views.extend(outer.map(|outer| View::Pair { outer, inner }));
            neighbours.entry(outer).or_default().push(inner);
        }
        // Along an outer loop there is something new to see only if several loops inside it make accesses.
        let is_telling = |levels: &Vec<usize>| {
            let is_inside = |&&home: &&usize| run.levels[home].chain.iter().any(|level| levels.contains(level));
            run.levels[levels[0]].is_innermost || homes.iter().filter(is_inside).count() > 1
        };
        // The innermost come first.
        views.extend(neighbours.into_values().rev().filter(is_telling).map(View::Accesses));
        views
    }

    /// The loop of the columns, or the first of them.
    pub fn columns(&self) -> usize {
        match self {
            View::Pair { inner, .. } => *inner,
            View::Accesses(levels) => levels[0],
        }
    }

    pub fn held_levels(&self, run: &Recording) -> Vec<usize> {
        match self {
            View::Pair { outer, .. } => outer_levels(run, *outer),
            View::Accesses(levels) => outer_levels(run, levels[0]),
        }
    }

    /// The loop of the columns that an event is in, if it is in the view.
    pub fn loop_around(&self, run: &Recording, event: Event) -> Option<usize> {
        let levels = match self {
            View::Pair { inner, .. } => std::slice::from_ref(inner),
            View::Accesses(levels) => levels,
        };
        run.chain(event).iter().copied().find(|level| levels.contains(level))
    }

    /// The coordinates of the loops that are held, and the place in the view, if the event is in it.
    pub fn locate(&self, run: &Recording, event: Event, held: usize) -> Option<(Vec<i32>, Position)> {
        self.loop_around(run, event)?;
        let coordinates = run.coordinates_of(event, false);
        let position = match self {
            View::Pair { .. } => (coordinates[held], coordinates[held + 1]),
            View::Accesses(_) => (event.site as i32, coordinates[held]),
        };
        Some((coordinates[..held].to_vec(), position))
    }
}
