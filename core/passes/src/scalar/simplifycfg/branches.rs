//! Branches and phis with only one outcome.

use liftlab_ir::{Block, Editor, IntPredicate, Op, Value};

use crate::rewrite::{erase_if_dead, erase_orphans, jump_to, only_value_of_phi, target_for};

pub(super) fn drop_trivial_phis(edit: &mut Editor, block: Block) -> bool {
    let mut changed = false;
    let mut next = edit.insts(block).next();
    while let Some(phi) = next.filter(|&inst| matches!(edit.op(inst), Op::Phi)) {
        next = edit.next_inst(phi);
        if let Some(value) = only_value_of_phi(edit, phi) {
            edit.replace(phi, value);
            changed = true;
        }
    }
    changed
}

/// A branch on a constant, or with one target, becomes a jump.
pub(super) fn decide(edit: &mut Editor, block: Block) -> bool {
    let terminator = edit.terminator(block);
    let (Op::CondBr | Op::Switch, Some(first)) = (edit.op(terminator), edit.successors(block).next()) else {
        return false;
    };
    let condition = edit.operands(terminator)[0];
    let value = condition.as_inst().and_then(|inst| edit.fold_inst(inst)).unwrap_or(condition);
    let target = match target_for(edit, terminator, value) {
        Some(target) => target,
        None if edit.successors(block).all(|other| other == first) => first,
        None => return false,
    };
    let successors = edit.successors(block).collect();
    jump_to(edit, block, target);
    erase_if_dead(edit, condition, |_, _| true);
    erase_orphans(edit, successors);
    true
}

/// Cases that go where the default does are dropped, and a switch with one case becomes a branch.
pub(super) fn prune_switch(edit: &mut Editor, block: Block) -> bool {
    let switch = edit.terminator(block);
    let (Op::Switch, &[_, Value::Block(default), ..]) = (edit.op(switch), edit.operands(switch)) else { return false };
    let needless = edit.cases(switch).filter(|case| case.1 == default).count();
    if needless > 0 {
        edit.retain_incoming(switch, |_, target| target != default);
        edit.retain_attachments(switch, |kind| kind != "prof");
        for phi in edit.phis(default).collect::<Vec<_>>() {
            let mut kept_one = false;
            edit.retain_incoming(phi, |_, from| from != block || !std::mem::replace(&mut kept_one, true));
        }
    }
    let &[value, default, constant, target] = edit.operands(switch) else { return needless > 0 };
    let name = edit.derived_name(value, "matches");
    let matches = edit.before(switch).derived_from(switch).named(name).icmp(IntPredicate::Eq, value, constant);
    edit.set_operands(switch, &[matches, target, default]);
    edit.set_op(switch, Op::CondBr);
    edit.retain_attachments(switch, |kind| kind != "prof");
    true
}
