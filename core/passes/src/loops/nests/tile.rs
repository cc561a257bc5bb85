//! Loop tiling: cuts a nest's trips into boxes, and finishes one box before the next, while its data is in the cache.
//!
//! ```text
//! for (i = 0; i < n; i++)              for (ii = 0; ii < n; ii += 32)
//!     for (j = 0; j < m; j++)     →        for (jj = 0; jj < m; jj += 32)
//!         body(i, j);                          for (i = ii; i < min(ii + 32, n); i++)
//!                                                  for (j = jj; j < min(jj + 32, m); j++)
//!                                                      body(i, j);
//! ```
//!
//! It is legal if no dependence goes backwards in any of the loops. One loop alone is *strip-mined*, which keeps its order.

use liftlab_analysis::nest::{Examiner, MAX_DEPTH, Polynomial, Variable};
use liftlab_analysis::{LoopForest, LoopId};
use liftlab_ir::Module;

use super::band::{Band, Transform, perfect_child};
use super::schedule::{NewLoop, Schedule, counter, index, needed, project};
use super::words;
use crate::loops::{LOOP, outermost};
use crate::options::FORCE;
use crate::{Context, OptionKind, OptionSpec, Refusal};

const SIZE: OptionSpec = OptionSpec {
    name: "size",
    kind: OptionKind::Number { least: 2, default: 32 },
    help: "How many trips of each loop a tile has",
};
pub const OPTIONS: &[OptionSpec] = &[SIZE, LOOP, FORCE];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let size = super::small_option(cx, "size")?;
    let tile = Transform {
        not_done: "not tiled",
        name: "tiling",
        choose: whole_nests,
        depth: |module, forest, id| Ok(perfect_loops(module, forest, id).len()),
        reverses: |distance| distance.iter().any(|entry| entry.low < 0),
        schedule: &|examiner, band| schedule(examiner, band, size),
        remark: &|headers| match headers.len() {
            1 => format!("cut into strips of {size} trips"),
            depth => {
                format!("cut {} into tiles of {}", words::listed(headers), vec![size.to_string(); depth].join(" by "))
            }
        },
    };
    tile.run(cx)
}

/// A loop, and those that are perfectly nested in it.
fn perfect_loops(module: &Module, forest: &LoopForest, id: LoopId) -> Vec<LoopId> {
    std::iter::successors(Some(id), |&outer| perfect_child(module, forest, outer).ok()).collect()
}

/// The outermost perfect nests, and the innermost loops that are in none.
fn whole_nests(module: &Module, forest: &LoopForest) -> Vec<LoopId> {
    let (mut pending, mut found) = (outermost(forest), Vec::new());
    pending.reverse();
    while let Some(id) = pending.pop() {
        if forest[id].children.is_empty() || perfect_child(module, forest, id).is_ok() {
            found.push(id);
        } else {
            pending.extend(forest[id].children.iter().rev());
        }
    }
    found
}

fn schedule(examiner: &Examiner, band: &Band, size: i128) -> Result<Schedule, Refusal> {
    let (nest, depth) = (examiner.nest, band.depth);
    if (0..nest.loops.len()).any(|number| nest.ancestry(Some(number)).len() + depth > MAX_DEPTH) {
        return Err(words::too_deep());
    }
    let mut owns = Vec::new();
    let mut constraints = band.domain.clone();
    for number in (0..depth).rev() {
        let own;
        (own, constraints) = project(&constraints, Variable::Index(number));
        owns.push(own);
    }
    let (mut loops, mut context) = (Vec::new(), Vec::new());
    for (number, own) in owns.into_iter().rev().enumerate() {
        let corner = Variable::Counter(number);
        let mut tiles = NewLoop { suffix: "tile", step: size, ..NewLoop::new(number, index(number)) };
        let loosened = own.iter().map(|constraint| for_some_trip_of_the_tiles(constraint, number, size)).collect();
        tiles.bound_by(&needed(examiner, loosened, &context, corner), corner)?;
        // Any one lower bound will do, since the loops inside skip what is not in the domain.
        tiles.starts.truncate(1);
        context.extend(tiles.constraints(number));
        loops.push(tiles);
    }
    loops.extend((0..depth).map(|number| NewLoop::new(number, index(number))));
    let points: Vec<Polynomial> = (depth..2 * depth).map(counter).collect();
    let in_tile = |(number, point): (usize, &Polynomial)| {
        [point.minus(&counter(number)), counter(number).offset(size - 1).minus(point)]
    };
    let in_tiles = points.iter().enumerate().flat_map(in_tile).collect();
    Ok(Schedule { reorders: depth > 1, ..Schedule::new(examiner, band, loops, points, in_tiles)? })
}

/// A constraint on one index as one on its tiles. Each outer index is put where in its own tile that allows the most.
fn for_some_trip_of_the_tiles(constraint: &Polynomial, own: usize, size: i128) -> Polynomial {
    constraint.substitute(|variable| match variable {
        Variable::Index(number) if number != own && constraint.slope(variable) > 0 => {
            Some(counter(number).offset(size - 1))
        }
        Variable::Index(number) => Some(counter(number)),
        _ => None,
    })
}
