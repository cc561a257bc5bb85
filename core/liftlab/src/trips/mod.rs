//! A nest's trips as points, with their dependences as arrows and their order as a path, before a step and after it.
//!
//! The picture is of two real runs, so it serves any step, and an edit by hand too:
//!
//! 1. `recording` cuts each loop short after its first few trips, runs both sides, and notes the trip of every access.
//! 2. `matching` finds for each access before the step the same one after it.
//! 3. `space` takes two loops for its axes, and makes points of the trips and arrows of the accesses to one place.
//! 4. `drawing` draws the same points and arrows for both sides, each with its own path.

mod drawing;
mod matching;
mod recording;
mod space;

use self::recording::{Recording, Window};
use self::space::{Space, View};
use crate::Error;
use crate::protocol::{Nests, Trips};

/// A function with more is drawn in its first ones.
const MOST_VIEWS: usize = 24;

pub(crate) fn draw(nests: &Nests, wanted: Option<usize>) -> Result<Trips, Error> {
    let Some((first, others)) = nests.sides.split_first() else { return Err(Error::request("there is no function")) };
    let window = Window::of(&nests.sides)?;
    let before = Recording::of(first, &window, None)?;
    let after = others.first().map(|second| Recording::of(second, &window, Some(&before))).transpose()?;
    let counterparts = after.as_ref().map(|after| matching::counterparts(&before, after));

    let mut views = View::all(&before);
    views.truncate(MOST_VIEWS);
    let other_side = after.as_ref().zip(counterparts.as_deref());
    let space = |view: &View| Space::new(&before, view, window.trips, other_side, nests.is_suspect);
    let spaces: Vec<Space> = views.iter().map(space).collect();
    // Of several that show as much, the first.
    let best = (0..spaces.len()).rev().max_by_key(|&index| spaces[index].interest());
    let Some(view) = wanted.filter(|&index| index < spaces.len()).or(best) else {
        return Err(Error::request("no loop of this function loads or stores anything on a sample input"));
    };
    let picture = drawing::picture(&spaces[view], nests.is_supposed);
    Ok(Trips { views: spaces.into_iter().map(|space| space.title).collect(), view, picture })
}
