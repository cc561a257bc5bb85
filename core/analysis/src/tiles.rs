//! Telling the loops over tiles from the loops that do the work, in tiled code of anyone's making.
//!
//! ```text
//! for (ii = 0; ii < n; ii += 8)                    over tiles: it takes long steps,
//!     for (i = ii; i < min(ii + 8, n); i++)        and a loop inside it both starts and ends by its counter
//! ```

use liftlab_ir::{Inst, Module, Op, OrderedSet, Type, TypeData, Value};

use crate::{Loop, LoopForest, LoopId, Progressions};

/// A bound is a few sums and minima away from the counters that it comes from.
const LOOK_THROUGH: usize = 32;

/// The first phi of a loop's header to which each trip adds a constant, with that. One that an exit tests goes first.
pub fn counter_of(module: &Module, the_loop: &Loop) -> Option<(Inst, i64)> {
    let progressions = Progressions::of(module, the_loop)?;
    let mut counters = Vec::new();
    for phi in module.phis(the_loop.header) {
        let step = progressions.progression(phi.into()).and_then(|found| found.step.as_constant()?.to_i64());
        if let Some(step) = step.filter(|&step| step != 0) {
            counters.push((phi, step));
        }
    }
    let is_tested = |&&(phi, _): &&(Inst, i64)| exit_tests(module, the_loop).any(|test| comes_from(module, test, phi));
    counters.iter().find(is_tested).or(counters.first()).copied()
}

/// How many trips a tile has, if this loop goes from tile to tile.
pub fn tile_size(module: &Module, forest: &LoopForest, id: LoopId) -> Option<u64> {
    let (counter, step) = counter_of(module, &forest[id]).filter(|&(_, step)| step > 1)?;
    let mut pending = forest[id].children.clone();
    while let Some(inner) = pending.pop() {
        let the_loop = &forest[inner];
        let start =
            counter_of(module, the_loop).and_then(|(phi, _)| module.incoming_from(phi, the_loop.preheader(module)?));
        let starts_by_it = start.is_some_and(|start| comes_from(module, start, counter));
        if starts_by_it && exit_tests(module, the_loop).any(|test| comes_from(module, test, counter)) {
            return Some(step.unsigned_abs());
        }
        pending.extend(&the_loop.children);
    }
    None
}

/// A type if it is an array, then that of its elements if they are arrays, and so on.
pub fn array_levels(module: &Module, ty: Type) -> impl Iterator<Item = Type> {
    let inwards = std::iter::successors(Some(ty), |&ty| module.types.member(ty, 0));
    inwards.take_while(|&ty| matches!(module.types[ty], TypeData::Array { .. }))
}

pub fn exit_tests<'a>(module: &'a Module, the_loop: &'a Loop) -> impl Iterator<Item = Value> + 'a {
    let exiting = the_loop.blocks.iter().filter(|&&block| the_loop.is_exiting(module, block));
    exiting.filter_map(|&block| Some(module.conditional_branch(block)?.0))
}

/// Whether a value is computed from another, and not only by way of a counter.
pub fn comes_from(module: &Module, value: Value, source: impl Into<Value>) -> bool {
    let (mut seen, source) = (OrderedSet::from_iter([value]), source.into());
    for next in 0..LOOK_THROUGH {
        let Some(&value) = seen.get_index(next) else { break };
        if value == source {
            return true;
        }
        let Some(inst) = value.as_inst() else { continue };
        // A phi that one of its own users feeds goes round a loop. Any other only chooses, as `?:` does.
        let goes_round =
            module.op(inst) == Op::Phi && module.users(inst).any(|user| module.operands(inst).contains(&user.into()));
        if !goes_round {
            seen.extend(
                module.operands(inst).iter().filter(|operand| operand.as_inst().is_some() || **operand == source),
            );
        }
    }
    false
}
