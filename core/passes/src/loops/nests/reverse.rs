//! Loop reversal: runs a loop from its last trip to its first.
//!
//! ```text
//! for (i = 0; i < n; i++)     →     for (k = n; k > 0; k--)
//!     body(i);                          body(k - 1);
//! ```
//!
//! It is legal if no trip depends on another. The new counter is one above the old, so that no bound can wrap.

use liftlab_analysis::nest::Examiner;

use super::band::{Band, Transform};
use super::schedule::{NewLoop, Schedule, counter, index};
use crate::loops::innermost;
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let reverse = Transform {
        not_done: "not reversed",
        name: "the reversal",
        choose: |_, forest| innermost(forest),
        depth: |_, _, _| Ok(1),
        reverses: |distance| distance[0].high > 0,
        schedule: &schedule,
        remark: &|_| "it now runs from its last trip to its first".to_owned(),
    };
    reverse.run(cx)
}

fn schedule(examiner: &Examiner, band: &Band) -> Result<Schedule, Refusal> {
    let forwards = Schedule::new(examiner, band, vec![NewLoop::new(0, index(0))], vec![counter(0)], Vec::new())?;
    let NewLoop { starts, stops, .. } = forwards.loops[0].clone();
    if stops.len() > 1 {
        return Err(Refusal::new("it has several upper bounds, so its last trip is not known"));
    }
    let backwards =
        NewLoop { suffix: "reversed", starts: stops, stops: starts, step: -1, ..NewLoop::new(0, index(0).offset(1)) };
    Ok(Schedule { loops: vec![backwards], old_indices: vec![counter(0).offset(-1)], ..forwards })
}
