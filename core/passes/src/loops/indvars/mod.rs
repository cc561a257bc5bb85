//! Simplifies induction variables: computes what they are after their loop without running it, and makes narrow ones as
//! wide as their uses.
//!
//! ```text
//! for (int i = 0; i < n; i++)            for (long i = 0; i < n; i++)
//!     a[(long)i] = 0, k += 3;      →         a[i] = 0;
//! return k;                              return k + 3 * max(n, 0);
//! ```
//!
//! A closed form needs an exact trip count, and a wider counter needs the narrow one not to wrap. The control-flow graph
//! stays as it is.

mod closed_forms;
mod widen;

use liftlab_analysis::LoopForest;

use super::count::CountedArguments;
use super::{LoopInFunction, form, inside_out, transform_each};
use crate::context::counted;
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let mut repeated = CountedArguments::default();
    let every_loop = |forest: &LoopForest| inside_out(forest, None);
    transform_each(cx, "not simplified", every_loop, |cx, site| simplify(cx, site, &mut repeated));
    repeated.freeze(cx);
    Ok(())
}

fn simplify(cx: &mut Context, site: &LoopInFunction, repeated: &mut CountedArguments) -> Result<String, Refusal> {
    let (preheader, latch) = form::preheader_and_latch(cx.edit, site.the_loop)?;
    let mut done = Vec::new();
    let closed = closed_forms::replace_exit_values(cx, site, [preheader, latch], repeated);
    if closed > 0 {
        done.push(format!("gave {} at its exits a closed form", counted(closed, "value")));
    }
    done.extend(widen::widen_counters(cx, site, [preheader, latch], repeated));
    if done.is_empty() {
        let reason = "no counter leaves it by an exit with an exact count, and none that cannot wrap is extended in it";
        return Err(Refusal::new(reason));
    }
    Ok(done.join(", and "))
}
