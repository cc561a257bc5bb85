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
mod plan;
mod remainder;

use liftlab_analysis::{Loop, LoopForest, cycle_headers};
use liftlab_ir::{DomTree, limits};

use self::copies::Chain;
use self::plan::{Plan, Shape};
use crate::{Context, OptionKind, OptionSpec, Refusal};

pub const OPTIONS: &[OptionSpec] = &[
    OptionSpec {
        name: "full",
        kind: OptionKind::Flag,
        help: "Remove the loop, whose trips must have a constant bound",
    },
    OptionSpec { name: "count", kind: OptionKind::Number { least: 1, default: 4 }, help: "How many copies to chain" },
    OptionSpec {
        name: "remainder",
        kind: OptionKind::Choice(&["auto", "none", "epilog", "prolog"]),
        help: "Where left-over trips run; with `none`, the copies keep their tests",
    },
    OptionSpec { name: "unroll-remainder", kind: OptionKind::Flag, help: "Write out the left-over trips too" },
    super::LOOP,
];

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    cx.certifies_replacements = false;
    let dominators = DomTree::new(cx.edit, cx.function);
    let forest = LoopForest::new(cx.edit, &dominators);
    let is_chosen =
        |the_loop: &&Loop| cx.focus.map_or(the_loop.children.is_empty(), |header| header == the_loop.header);
    let loops: Vec<&Loop> = forest.ids().map(|id| &forest[id]).filter(is_chosen).collect();
    for entry in cycle_headers(cx.edit, &dominators) {
        if forest.with_header(entry).is_none() && cx.focus.is_none() {
            cx.declined(
                Some(entry),
                Refusal::new("not unrolled: this cycle has more than one way in, so it is irreducible"),
            );
        }
    }
    for the_loop in loops {
        let room = limits::STEP_INSTRUCTIONS.saturating_sub(cx.edit.made_in_step());
        match Plan::choose(cx.edit, &dominators, the_loop, cx.options, room) {
            Ok(plan) => {
                cx.applied(Some(the_loop.header), plan.describe(cx.edit));
                unroll(cx, &forest, &plan);
            }
            Err(refusal) => cx.declined(
                Some(the_loop.header),
                Refusal { message: format!("not unrolled: {}", refusal.message), ..refusal },
            ),
        }
    }
    Ok(())
}

fn unroll(cx: &mut Context, forest: &LoopForest, plan: &Plan) {
    let source = cx.certificate.is_some().then(|| certify::Source::new(cx.edit, forest, plan));
    crate::rewrite::drop_alias_scopes(cx.edit, &plan.the_loop.blocks);
    let remainder = match plan.shape {
        Shape::Epilog => Some(remainder::split_off_epilog(cx.edit, plan)),
        Shape::Prolog => Some(remainder::split_off_prolog(cx.edit, plan)),
        Shape::Full | Shape::Partial => None,
    };
    let chain = Chain::copy_body(cx.edit, &plan.region(), plan.copies);
    chain.fold_decided_exits(cx.edit, plan);
    if let Some(remainder) = &remainder {
        remainder.connect(cx.edit, plan, &chain);
    }
    chain.tidy(cx.edit);
    if let Some(source) = source {
        cx.certify(|module, certificate| source.certify(module, plan, &chain, remainder.as_ref(), certificate));
    }
}
