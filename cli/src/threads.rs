//! Work on all cores, whose results are taken in order as they come.

use std::collections::BTreeMap;
use std::sync::mpsc;

use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::failure::Failure;

/// That of a main thread, which the limits on nesting are set for.
const STACK_BYTES: usize = 8 << 20;

/// Gives `take` the result for each task, once those of all earlier tasks have been taken.
pub fn map_in_order<T: Sync, R: Send>(
    tasks: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(Failure::new)?;
    let (sender, results) = mpsc::channel();
    let work = &work;
    pool.in_place_scope(|scope| {
        // Sending fails once `take` has failed, which ends the work.
        let send = move |(index, task)| sender.send((index, work(task))).ok();
        scope.spawn(move |_| _ = tasks.iter().enumerate().par_bridge().try_for_each(send));
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&next) {
                take(result)?;
                next += 1;
            }
        }
        Ok(())
    })
}
