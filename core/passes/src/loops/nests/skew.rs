//! Loop skewing: shifts each run of an inner loop by a multiple of the outer counter.
//!
//! ```text
//! for (i = 0; i < n; i++)              for (i = 0; i < n; i++)
//!     for (j = 0; j < m; j++)     →        for (k = i; k < m + i; k++)
//!         body(i, j);                          body(i, k - i);
//! ```
//!
//! No trips change places, so it is always legal. But the distance `(1, -1)` becomes `(1, 0)`, after which the nest can be
//! tiled or interchanged.

use super::band::{Transform, innermost_pairs, pair};
use super::schedule::{NewLoop, Schedule, counter, index};
use crate::loops::LOOP;
use crate::options::FORCE;
use crate::{Context, OptionKind, OptionSpec, Refusal};

const FACTOR: OptionSpec = OptionSpec {
    name: "factor",
    kind: OptionKind::Number { least: 1, default: 1 },
    help: "How far each outer trip shifts the inner loop",
};
pub const OPTIONS: &[OptionSpec] = &[FACTOR, LOOP, FORCE];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let factor = super::small_option(cx, "factor")?;
    let skew = Transform {
        not_done: "not skewed",
        name: "the skew",
        choose: innermost_pairs,
        depth: pair,
        reverses: |_| false,
        schedule: &|examiner, band| {
            let inner = NewLoop { suffix: "skewed", ..NewLoop::new(1, index(1).plus(&index(0).times(factor))) };
            let old_indices = vec![counter(0), counter(1).minus(&counter(0).times(factor))];
            let schedule =
                Schedule::new(examiner, band, vec![NewLoop::new(0, index(0)), inner], old_indices, Vec::new())?;
            Ok(Schedule { reorders: false, ..schedule })
        },
        remark: &|headers| format!("shifted {} by {factor} for each trip of {}", headers[1], headers[0]),
    };
    skew.run(cx)
}
