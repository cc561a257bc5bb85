//! Pairs of runs on the same inputs, until each loop of the target has been seen at work.

use liftlab_exec::Machine;

use crate::inputs::Input;
use crate::recording::Recording;
use crate::side::Sides;

/// The instructions that the source may run on all inputs together, which take about a tenth of a second to record.
const FUEL: usize = 250_000;
/// After a run of more instructions than this, inputs stop growing.
const LONG_RUN: usize = 8_000;
/// The small ones come first, since a deep nest takes long on the others. The largest gives 32 lanes a second trip.
const SIZES: [i64; 12] = [7, 12, 3, 21, 15, 41, 10, 27, 130, 5, 18, 63];
/// With fewer runs, any three numbers that are the same throughout a run seem related.
const MIN_RUNS: usize = SIZES.len();
const MAX_RUNS: usize = 4 * SIZES.len();
/// For the same reason, each loop is to be reached in this many.
const RUNS_PER_LOOP: usize = 6;

pub(crate) struct Run {
    pub source: Recording,
    pub target: Recording,
}

pub(crate) fn make(sides: &Sides) -> Vec<Run> {
    let mut runs = Vec::new();
    let (Ok(source_machine), Ok(target_machine)) =
        (Machine::new(sides.source.module), Machine::new(sides.target.module))
    else {
        return runs;
    };
    let mut fuel = FUEL;
    let mut max_size = i64::MAX;
    for number in 0..MAX_RUNS {
        if fuel == 0 || (number >= MIN_RUNS && shows_each_loop(sides, &runs)) {
            break;
        }
        let is_odd = if number < MIN_RUNS { number % 4 == 3 } else { number % 3 > 0 };
        let input = Input { seed: number as u64, size: SIZES[number % SIZES.len()].min(max_size), is_odd };
        // A negative count may be a huge one, which would take all that is left.
        let share = if is_odd { LONG_RUN.min(fuel) } else { fuel / 2 };
        let Some(source) = Recording::make(&sides.source, &source_machine, input, &[], share) else { break };
        // A target is seldom three times as long as its source, but for a few instructions at the start.
        let share = 3 * source.length + 1000;
        let Some(target) = Recording::make(&sides.target, &target_machine, input, &source.fills, share) else { break };
        fuel = fuel.saturating_sub(source.length.max(target.length));
        if source.length > LONG_RUN && !is_odd {
            max_size = input.size;
        }
        runs.push(Run { source, target });
    }
    runs
}

fn shows_each_loop(sides: &Sides, runs: &[Run]) -> bool {
    let times_reached = |id| runs.iter().filter(|run| !run.target.trips(id).is_empty()).count();
    sides.target.loops.ids().all(|id| times_reached(id) >= RUNS_PER_LOOP)
}
