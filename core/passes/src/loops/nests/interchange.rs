//! Loop interchange: swaps a loop and the one inside it, so that the inner one walks along rows, say.
//!
//! ```text
//! for (i = 0; i < n; i++)               for (j = 0; j < n; j++)
//!     for (j = 0; j <= i; j++)     →        for (i = j; i < n; i++)
//!         body(i, j);                           body(i, j);
//! ```
//!
//! It is legal unless a dependence goes forwards in the outer loop and backwards in the inner: `(+, -)`.

use super::band::{Transform, innermost_pairs, pair};
use super::schedule::{NewLoop, Schedule, counter, index};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let interchange = Transform {
        not_done: "not interchanged",
        name: "the interchange",
        choose: innermost_pairs,
        depth: pair,
        reverses: |distance| distance[1].low < 0,
        schedule: &|examiner, band| {
            let loops = vec![NewLoop::new(1, index(1)), NewLoop::new(0, index(0))];
            Schedule::new(examiner, band, loops, vec![counter(1), counter(0)], Vec::new())
        },
        remark: &|headers| format!("moved {} inside {}", headers[0], headers[1]),
    };
    interchange.run(cx)
}
