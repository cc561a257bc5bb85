//! Running both arms of a small `if`, and choosing between their results.

use liftlab_ir::{Block, Editor, Inst, Module, Op, Position, Value};

use crate::rewrite::{erase_if_dead, jump_to, prepare_to_speculate};

/// The most instructions that are run early, and the most selects that are made, for one branch.
const BUDGET: usize = 3;

/// Flattens the triangle or diamond that starts at the end of `head`.
pub(super) fn flatten_if(edit: &mut Editor, head: Block) -> bool {
    let Some((condition, yes, no)) = edit.conditional_branch(head).filter(|branch| branch.1 != branch.2) else {
        return false;
    };
    // Each side reaches the join from an arm, or straight from the head.
    let (join, sides) = match (arm_target(edit, yes), arm_target(edit, no)) {
        (Some(join), Some(other)) if join == other => (join, [yes, no]),
        (Some(join), _) if join == no => (join, [yes, head]),
        (_, Some(join)) if join == yes => (join, [head, no]),
        _ => return false,
    };
    let arms = sides.into_iter().filter(|&side| side != head);
    let early: Vec<Inst> =
        arms.clone().flat_map(|arm| edit.insts(arm)).filter(|&inst| edit.op(inst) != Op::Br).collect();
    let values =
        |edit: &Editor, phi| sides.map(|side| edit.incoming_from(phi, side).expect("a phi has an entry for each edge"));
    let phis: Vec<(Inst, [Value; 2])> = edit.phis(join).map(|phi| (phi, values(edit, phi))).collect();
    if join == head || early.len() > BUDGET || phis.iter().filter(|(_, [a, b])| a != b).count() > BUDGET {
        return false;
    }
    let branch = edit.terminator(head);
    for inst in early {
        prepare_to_speculate(edit, inst);
        edit.move_inst(inst, Position::Before(branch));
    }
    jump_to(edit, head, yes);
    edit.set_operand(branch, 0, join);
    for (phi, [a, b]) in phis {
        let name = edit.derived_name(phi, "select");
        let chosen = if a == b { a } else { edit.before(branch).derived_from(phi).named(name).select(condition, a, b) };
        edit.retain_incoming(phi, |_, from| !sides.contains(&from));
        edit.add_incoming(phi, chosen, head);
    }
    arms.for_each(|arm| edit.erase_block(arm));
    erase_if_dead(edit, condition, |_, _| true);
    true
}

/// Where a block jumps to, if it has one way in and can do no harm when it runs needlessly.
fn arm_target(module: &Module, arm: Block) -> Option<Block> {
    let jump = module.terminator(arm);
    let (Op::Br, &[Value::Block(target)]) = (module.op(jump), module.operands(jump)) else { return None };
    let is_harmless = module.insts(arm).take(BUDGET + 2).all(|inst| inst == jump || module.is_speculatable(inst));
    if is_harmless && module.single_predecessor(arm).is_some() && !module.is_address_taken(arm) {
        Some(target)
    } else {
        None
    }
}
