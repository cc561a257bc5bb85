//! Loop vectorization: does several trips at once, one in each lane of a vector.
//!
//! ```text
//! for (i = 0; i < n; i++)            i = 0;
//!     y[i] += x[i];           →      if (y does not start just after x)
//!                                        for (; i < n - n % 4; i += 4)
//!                                            y[i..i + 4] += x[i..i + 4];
//!                                    for (; i < n; i++)     // the left-over trips, or all
//!                                        y[i] += x[i];
//! ```
//!
//! Each instruction then runs for all lanes before the next one runs for any. That is legal if no access touches what
//! one after it in the body touched a few trips before, and if what one trip hands to the next can be had for all lanes.
//!
//! | Module | Job |
//! |---|---|
//! | `body` | The order of the loop's blocks, and which of them every trip runs |
//! | `carried`, `reduction` | What each phi of the header is: a counter, a reduction, or a value of the trip before |
//! | `accesses` | How each load and store walks through memory |
//! | `guards` | Their dependences, and the tests before the loop for what only a run can tell |
//! | `plan` | All of that, decided before anything is changed |
//! | `skeleton` | The vector loop's blocks and phis, and the ways into the old loop |
//! | `lanes`, `widen` | A value as a vector or as scalars, and each instruction for all lanes |
//! | `certify` | Why it is right |

mod accesses;
mod body;
mod carried;
mod certify;
mod guards;
mod lanes;
mod plan;
mod reduction;
mod skeleton;
mod widen;

use self::plan::Plan;
use super::count::CountedArguments;
use super::{LOOP, LoopInFunction, innermost, transform_each};
use crate::options::FORCE;
use crate::{Context, OptionKind, OptionSpec, Refusal};

const WIDTH: OptionSpec = OptionSpec {
    name: "width",
    kind: OptionKind::Number { least: 2, default: 4 },
    help: "How many lanes a vector has",
};
pub const OPTIONS: &[OptionSpec] = &[WIDTH, LOOP, FORCE];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    let mut counted = CountedArguments::default();
    transform_each(cx, "not vectorized", innermost, |cx, site| vectorize(cx, site, &mut counted));
    counted.freeze(cx);
    Ok(())
}

fn vectorize(cx: &mut Context, site: &LoopInFunction, counted: &mut CountedArguments) -> Result<String, Refusal> {
    let plan = Plan::choose(cx.edit, site, cx.options.number("width"))?;
    cx.unless_forced(site.header(), plan.legality(cx.edit))?;
    let mut guards = guards::needed(cx.edit, &plan);
    if cx.options.flag("force") {
        cx.unless_forced(site.header(), guards.and_then(|guards| guards.require_no_test(&plan)))?;
        guards = Ok(Default::default());
    }
    let guards = guards?;
    let remark = plan.describe(cx.edit) + &guards.describe(&plan);

    counted.add(cx.edit, &plan.count.back_edges);
    guards.tests.iter().for_each(|test| counted.add(cx.edit, &test.first_room));
    // The source may take another value for `undef` on each trip, which the checker cannot match with lanes.
    counted.add_numbers(cx.edit, plan.body.insts.iter().copied());
    let vector_loop = skeleton::build(cx.edit, &plan, &guards);
    cx.uses_more_memory |= vector_loop.has_taken_address;
    if let Some(certificate) = &mut cx.certificate {
        certificate.pairs.push(certify::pair(cx.edit, &plan, &guards, &vector_loop));
    }
    Ok(remark)
}
