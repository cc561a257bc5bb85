//! Two `if`s in a row with the same body.

use liftlab_analysis::{AliasAnalysis, Location};
use liftlab_ir::{Block, Inst, Map, ModRef, Module, Op, Use, Value, limits};

use super::twins::Twins;
use super::{Test, join, work_of};
use crate::culprits::mention;
use crate::rewrite::{entries_for, fold_single_entry_phis, values_from};
use crate::{Context, Refusal};

pub(super) fn merge(cx: &mut Context, head: Block) -> Result<bool, Refusal> {
    let Some((first, second, twins)) = find(cx.edit, head) else { return Ok(false) };
    let legality = once_is_enough(cx.edit, first).and_then(|()| can_test_first(cx.edit, first, second));
    cx.unless_forced(None, legality)?;
    cx.edit.label(format!("run {} if either test holds", cx.edit.show(second.target)));
    // Only a run that skips both bodies still goes from the second test straight to the end.
    twins.erase_first(cx.edit);
    fold_single_entry_phis(cx.edit, first.other);
    join(cx.edit, first, second);
    Ok(true)
}

fn find(module: &Module, head: Block) -> Option<(Test, Test, Twins)> {
    let is_triangle = |test: &Test| module.operands(module.terminator(test.target)) == [test.other.into()];
    let first = Test::both_ways(module, head).find(is_triangle)?;
    let second = Test::both_ways(module, first.other).find(is_triangle)?;
    if module.predecessors(second.block).nth(2).is_some() || module.is_address_taken(second.block) {
        return None;
    }
    let twins = Twins::new(module, first.target, second.target)?;
    leave_the_same(module, first, second, &twins).then_some((first, second, twins))
}

/// Whether the variables that the bodies set end up the same after either. Those are phis: one where the first `if`
/// ends, which is to serve only another where the second does.
fn leave_the_same(module: &Module, first: Test, second: Test, twins: &Twins) -> bool {
    let (middle, end) = (second.block, second.other);
    let is_passed_on =
        |at: Use| module.op(at.user) == Op::Phi && module.block_of(at.user) == end && module.block_of_use(at) == middle;
    let after_first: Map<Value, Value> =
        entries_for(module, first.target, middle).into_iter().map(|(at, value)| (at.user.into(), value)).collect();
    let after_second: Map<Inst, Value> = values_from(module, second.target, end);
    module.phis(middle).all(|phi| module.uses(phi).all(is_passed_on))
        && entries_for(module, middle, end).into_iter().all(|(at, skipped)| {
            after_second[&at.user] == twins.counterpart(after_first.get(&skipped).copied().unwrap_or(skipped))
        })
}

/// Requires that running the body again changes nothing.
fn once_is_enough(module: &Module, first: Test) -> Result<(), Refusal> {
    let consequence = "so running the body twice is not like running it once";
    unaffected_by(module, first.target, first.target, |inst| module.is_simple_access(inst), consequence)
}

fn can_test_first(module: &Module, first: Test, second: Test) -> Result<(), Refusal> {
    unaffected_by(module, first.target, second.block, |_| false, "so the second test cannot come before the first body")
}

/// Requires that a block has no effects but those that `is_allowed`, and reads nothing that the body writes.
fn unaffected_by(
    module: &Module,
    body: Block,
    block: Block,
    is_allowed: impl Fn(Inst) -> bool,
    consequence: &str,
) -> Result<(), Refusal> {
    let stores: Vec<Inst> = work_of(module, body).filter(|&inst| matches!(module.op(inst), Op::Store(_))).collect();
    let aliases = AliasAnalysis::default();
    for inst in work_of(module, block) {
        let refuse = |words: String| {
            Refusal::new(format!("{} {words}, {consequence}", mention(module, inst))).blaming(module, inst)
        };
        if module.has_side_effects(inst) && !is_allowed(inst) {
            return Err(refuse("has an effect".to_owned()));
        }
        if module.memory_access(inst) == ModRef::READ {
            let location = Location::of(module, inst).filter(|_| stores.len() <= limits::LOOP_ACCESSES);
            let changes_it =
                |&&store: &&Inst| location.is_none_or(|location| aliases.may_write(module, store, location));
            if let Some(&store) = stores.iter().find(changes_it) {
                return Err(refuse(format!("may read what {} writes", mention(module, store))).blaming(module, store));
            }
        }
    }
    Ok(())
}
