//! A nest's trips as points, with their dependences as arrows and their order as a path, before a step and after it.
//!
//! The picture is of two real runs, so it serves any step, and an edit by hand too:
//!
//! 1. `recording` cuts each loop short after its first few trips, runs both sides, and notes the trip of every access.
//! 2. `matching` finds for each access before the step the same one after it.
//! 3. `views` takes two loops for its axes, and `space` makes points of the trips and arrows of the accesses to one place.
//! 4. `drawing` draws the same points and arrows for both sides, each with its own path.

mod drawing;
mod matching;
mod recording;
mod space;
mod views;

use self::recording::{Recording, Window};
use self::space::Space;
use self::views::View;
use crate::Error;
use crate::protocol::{Nests, Trips};

/// A function with more is drawn in its first ones.
const MOST_VIEWS: usize = 24;

const NOT_DRAWN: &str =
    "The dependence at fault is not in this picture: it takes more trips, other data, or arrays that overlap.";

pub(crate) fn draw(nests: &Nests, wanted: Option<usize>) -> Result<Trips, Error> {
    let merit = |spaces: &[Space]| {
        let shows_the_fault = !nests.is_suspect || spaces.iter().any(Space::has_reversed);
        [!spaces.is_empty(), shows_the_fault, spaces.iter().any(Space::has_enough_trips)]
    };
    let mut spaces = Vec::new();
    for window in Window::all(&nests.sides)? {
        let wider = spaces_in(nests, &window)?;
        if merit(&wider) > merit(&spaces) {
            spaces = wider;
        }
        if merit(&spaces) == [true; 3] {
            break;
        }
    }
    // Of several that show as much, the first.
    let best = (0..spaces.len()).rev().max_by_key(|&index| spaces[index].interest());
    let Some(view) = wanted.filter(|&index| index < spaces.len()).or(best) else {
        return Err(Error::request("no loop of this function loads or stores anything on a sample input"));
    };
    let caveat = match spaces.iter().position(Space::has_reversed) {
        _ if !nests.is_opposed || spaces[view].has_reversed() => None,
        Some(other) => Some(format!("The dependence at fault shows in “{}”.", spaces[other].title)),
        None => Some(NOT_DRAWN.to_owned()),
    };
    let picture = drawing::picture(&spaces[view], nests.is_supposed);
    Ok(Trips { views: spaces.into_iter().map(|space| space.title).collect(), view, picture, caveat })
}

fn spaces_in(nests: &Nests, window: &Window) -> Result<Vec<Space>, Error> {
    let Some((first, others)) = nests.sides.split_first() else { return Err(Error::request("there is no function")) };
    let before = Recording::of(first, window, None)?;
    let after = others.first().map(|second| Recording::of(second, window, Some(&before))).transpose()?;
    let counterparts = after.as_ref().map(|after| matching::counterparts(&before, after));
    let other_side = after.as_ref().zip(counterparts.as_deref());
    let mut spaces = Vec::new();
    for view in View::all(&before).iter().take(MOST_VIEWS) {
        let space = Space::new(&before, view, window.trips, other_side, nests.is_suspect);
        let close_up = space.close_up();
        spaces.push(space);
        spaces.extend(close_up);
    }
    Ok(spaces)
}
