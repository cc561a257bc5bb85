//! Using a trip count in a transform: computing it before the loop, or saying why there is none.

use liftlab_analysis::{Expr, Loop, Uncounted, is_never_poison};
use liftlab_ir::{Editor, Module};

use crate::Refusal;
use crate::rewrite::Expander;

/// A count that can be branched on. The old loop might have ended before it branched on poison, so it may be frozen.
pub(super) fn defined(edit: &mut Editor, the_loop: &Loop, back_edges: Expr, expander: &mut Expander) -> Expr {
    let surely_tests = the_loop.blocks.len() == 1 && the_loop.insts(edit).all(|inst| edit.always_continues(inst));
    if surely_tests || !back_edges.any_value(&|value| !is_never_poison(edit, value)) {
        return back_edges;
    }
    let count = expander.expand(edit, &back_edges, "back.edges");
    let frozen = edit.at(expander.position).named("back.edges.frozen").freeze(count);
    Expr::value(edit, frozen).expect("a count is an integer")
}

pub(super) fn unknown(module: &Module, why: Uncounted) -> Refusal {
    let (reason, culprit) = match why {
        Uncounted::NotSimplified => ("it has no preheader".to_owned(), None),
        Uncounted::NoTest(branch) => ("its latch does not end in a test that leaves it".to_owned(), Some(branch)),
        Uncounted::NoCounter(test) => (
            format!("`{}` does not compare a counter with a bound that the loop leaves alone", module.show(test)),
            test.as_inst(),
        ),
        Uncounted::Diverges(test) => {
            (format!("the counter in `{}` may never meet its bound", module.show(test)), test.as_inst())
        }
    };
    let refusal = Refusal::new(format!("its trip count is unknown, since {reason}"));
    culprit.into_iter().fold(refusal, |refusal, inst| refusal.blaming(module, inst))
}
