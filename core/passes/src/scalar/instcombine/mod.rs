//! Peephole rewriting: applies small named rules to each instruction until none applies.
//!
//! ```text
//! %a = add i32 %x, 3             %b = add i32 %x, 7
//! %b = add i32 %a, 4      →      %c = shl i32 %b, 3
//! %c = mul i32 %b, 8
//! ```
//!
//! Most rules are patterns, in the table of [`algebra`]. Those about memory, phis and branches are functions, in
//! [`structure`]. Every rule makes the code smaller or brings it closer to one canonical form, so rewriting ends. The
//! control-flow graph stays as it is.

mod algebra;
mod structure;

use liftlab_ir::{DomTree, OrderedMap};

use crate::rules::{Aim, RuleSet};
use crate::{Context, Refusal};

pub static RULES: RuleSet = RuleSet::new(Aim::Smaller, &[structure::RULES, algebra::RULES]);

/// A change can enable a rule further off than its neighbours, so the whole function is swept again this often at most.
const SWEEPS: usize = 8;

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let dominators = DomTree::new(cx.edit, cx.function);
    let mut applied: OrderedMap<&str, usize> = OrderedMap::default();
    RULES.sweep(cx.edit, &dominators, SWEEPS, &mut applied);
    let uses =
        applied.iter().map(|(name, &count)| if count == 1 { (*name).to_owned() } else { format!("{name} ×{count}") });
    if !applied.is_empty() {
        cx.applied(None, format!("applied {}", uses.collect::<Vec<_>>().join(", ")));
    }
    Ok(())
}
