//! Rearranges a graph until its blocks and roots are C's statements.
//!
//! This is no optimizer. The C must show what a pass did, so nothing is folded or hoisted that a reader would look for.

mod branches;
mod facts;
mod idioms;
mod inline;
mod tidy;
mod unrotate;
mod updates;

use crate::graph::Graph;

/// Each round can join one more level of `?:`, `&&` and `||` inside one another. What is left stays a statement.
const ROUNDS: usize = 6;

pub(crate) fn simplify(graph: &mut Graph) {
    tidy::tidy(graph);
    idioms::recognize(graph);
    tidy::remove_unused(graph);
    unrotate::unrotate(graph);
    tidy::remove_unused(graph);
    updates::copy_addresses(graph);
    inline::inline(graph, true);
    for rearrange in [branches::join_conditions, branches::return_early] {
        for _ in 0..ROUNDS {
            if !rearrange(graph) {
                break;
            }
            tidy::tidy(graph);
            inline::inline(graph, false);
        }
    }
    inline::inline_bounds(graph);
}
