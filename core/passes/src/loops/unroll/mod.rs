//! Loop unrolling: chains copies of a loop's body, so that one trip of the new loop does several of the old.
//!
//! ```text
//! for (i = 0; i < n; i++)        for (i = 0; i < n - n % 4; i += 4)
//!     body(i);               →       body(i), body(i + 1), body(i + 2), body(i + 3);
//!                                for (; i < n; i++)      // the epilog
//!                                    body(i);
//! ```
//!
//! Copying is always right, since each copy keeps its exit tests. The gain is in dropping those that the trip count
//! decides. It needs simplified loops in closed SSA form, and leaves no particular form behind.

mod certify;
mod copies;
pub mod jam;
mod plan;
mod remainder;

use liftlab_ir::Editor;

use self::copies::Chain;
use self::plan::{Plan, Shape, Wish};
use self::remainder::Remainder;
use super::count::CountedArguments;
use super::{LOOP, LoopInFunction, innermost, transform_each};
use crate::options::FORCE;
use crate::{Context, OptionKind, OptionSpec, Refusal};

const FULL: OptionSpec = OptionSpec {
    name: "full",
    kind: OptionKind::Flag,
    help: "Remove the loop, whose trips must have a constant bound",
};
const COUNT: OptionSpec =
    OptionSpec { name: "count", kind: OptionKind::Number { least: 1, default: 4 }, help: "How many copies to chain" };
const UNROLL_REMAINDER: OptionSpec =
    OptionSpec { name: "unroll-remainder", kind: OptionKind::Flag, help: "Write out the left-over trips too" };
const REMAINDER: OptionSpec = OptionSpec {
    name: "remainder",
    kind: OptionKind::Choice(&["auto", "none", "epilog", "prolog"]),
    help: "Where left-over trips run; with `none`, the copies keep their tests",
};
pub const OPTIONS: &[OptionSpec] = &[FULL, COUNT, REMAINDER, UNROLL_REMAINDER, LOOP, FORCE];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    let wish = Wish::new(cx.options, cx.options.choice("remainder"));
    let mut counted = CountedArguments::default();
    transform_each(cx, "not unrolled", innermost, |cx, site| unroll(cx, site, &wish, &mut counted));
    counted.freeze(cx);
    Ok(())
}

fn unroll(
    cx: &mut Context,
    site: &LoopInFunction,
    wish: &Wish,
    counted: &mut CountedArguments,
) -> Result<String, Refusal> {
    let plan = Plan::choose(cx.edit, site, wish)?;
    cx.unless_forced(site.header(), plan.legality(cx.edit))?;
    let remark = plan.describe(cx.edit);
    let source = cx.certificate.is_some().then(|| certify::Source::new(cx.edit, site.forest, &plan));
    let (chain, remainder) = chain_copies(cx.edit, &plan, counted);
    chain.tidy(cx.edit);
    if let Some(source) = source {
        cx.certify(|module, certificate| source.certify(module, &plan, &chain, remainder.as_ref(), certificate));
    }
    Ok(remark)
}

fn chain_copies(edit: &mut Editor, plan: &Plan, counted: &mut CountedArguments) -> (Chain, Option<Remainder>) {
    if let Shape::Epilog | Shape::Prolog = plan.shape {
        counted.add(edit, &plan.count().back_edges);
    }
    crate::rewrite::drop_alias_scopes(edit, &plan.the_loop.blocks);
    let remainder = match plan.shape {
        Shape::Epilog => Some(remainder::split_off_epilog(edit, plan)),
        Shape::Prolog => Some(remainder::split_off_prolog(edit, plan)),
        Shape::Full | Shape::Partial => None,
    };
    let chain = Chain::copy_body(edit, &plan.region(), plan.copies);
    chain.fold_decided_exits(edit, plan);
    if let Some(remainder) = &remainder {
        remainder.connect(edit, plan, &chain);
    }
    (chain, remainder)
}
