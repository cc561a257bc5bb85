//! Takes out a `goto` that only skips some statements, as the one round a vector loop's remainder does.
//!
//! ```text
//! if (a) { first; if (b) goto end; }          if (a) first;
//! second;                               →     if (!a || !b) second;
//! end:
//! ```
//!
//! Where the conditions cannot be repeated, a flag says what was decided. One that leaves two loops stays.

use cranelift_entity::SecondaryMap;

use crate::graph::BlockId;
use crate::syntax::{CType, Expr, Form, Operator, Statement, StatementKind, Variable, Variables};

/// Past these, a label reads better than a flag: the jumps to it, the statements that they skip, and how deep those are.
const JUMPS: usize = 3;
const SKIPPED: usize = 64;
const DEPTH: usize = 12;

type Counts = SecondaryMap<BlockId, usize>;

pub(super) fn remove_gotos(body: &mut Vec<Statement>, variables: &mut Variables) {
    let mut counts = Counts::new();
    for statement in body.iter() {
        statement.walk(&mut |inner| {
            if let StatementKind::Goto(target) = inner.kind {
                counts[target] += 1;
            }
        });
    }
    remove_in(body, &counts, variables);
}

/// Labels that nothing jumps to go too.
fn remove_in(list: &mut Vec<Statement>, counts: &Counts, variables: &mut Variables) {
    for mut statement in std::mem::take(list) {
        for inner in statement.bodies_mut() {
            remove_in(inner, counts, variables);
        }
        let is_needed = match statement.kind {
            StatementKind::Label(label) => counts[label] > 0 && !skip_to_end(list, label, counts[label], variables),
            _ => true,
        };
        if is_needed {
            list.push(statement);
        }
    }
}

/// The jumps to a label that a flag can replace. `None` if there is a label or too much nesting in the way.
fn reachable_jumps(statement: &Statement, label: BlockId, breakable: usize, depth: usize) -> Option<usize> {
    let breakable = match statement.kind {
        StatementKind::Label(_) => return None,
        StatementKind::Goto(target) => return Some(usize::from(target == label && breakable <= 1)),
        StatementKind::Loop(_) => breakable + 1,
        StatementKind::Switch { .. } => breakable + 2,
        _ => breakable,
    };
    let deeper = depth.checked_sub(1)?;
    statement.lists().into_iter().flatten().map(|inner| reachable_jumps(inner, label, breakable, deeper)).sum()
}

/// Replaces the jumps to a label that would come at the end of a list, and says whether it could.
fn skip_to_end(list: &mut Vec<Statement>, label: BlockId, count: usize, variables: &mut Variables) -> bool {
    let mut start = list.len();
    let mut found = 0;
    while found < count {
        if start == 0 || count > JUMPS || list.len() - start == SKIPPED {
            return false;
        }
        start -= 1;
        let Some(jumps) = reachable_jumps(&list[start], label, 0, DEPTH) else { return false };
        found += jumps;
    }
    // If nothing is skipped here and all jumps are in one arm, the label is at the end of that arm too.
    if let [last @ Statement { kind: StatementKind::If { .. }, .. }] = &mut list[start..] {
        let jumps =
            |arm: &[Statement]| arm.iter().map(|inner| reachable_jumps(inner, label, 0, DEPTH)).sum::<Option<usize>>();
        if let Some(arm) = last.bodies_mut().into_iter().find(|arm| jumps(arm) == Some(count)) {
            return skip_to_end(arm, label, count, variables);
        }
    }
    let mut skipping = list.split_off(start);
    if count == 1
        && let Some(goes_on) = take_simple_jump(&mut skipping[0], label, variables)
    {
        let skipped = skipping.split_off(1);
        skipping.push(Statement::branch(goes_on.0, skipped, Vec::new(), goes_on.1));
    } else {
        let flag = variables.push(Variable::temporary("done", CType::Bool));
        let flag = variables[flag].read(flag);
        // An assignment just before a loop may be its start, and stays beside it.
        let place = list.len() - usize::from(list.last().is_some_and(|last| last.as_definition().is_some()));
        list.insert(place, Statement::assign(flag.clone(), Expr::truth(false), Vec::new()));
        use_flag(&mut skipping, label, &flag, false);
    }
    list.extend(skipping);
    true
}

/// Of `if (a) { …; if (b) goto label; }`, takes out the inner `if`, and gives `!a || !b` with its instructions.
fn take_simple_jump(
    statement: &mut Statement,
    label: BlockId,
    variables: &Variables,
) -> Option<(Expr, Vec<liftlab_ir::Inst>)> {
    let StatementKind::If { test, .. } = &statement.kind else { return None };
    let reads_memory = |part: &Expr| match part.form {
        Form::Variable(variable) => variables[variable].has_address(),
        _ => matches!(part.form, Form::Dereference | Form::Index | Form::Member(..) | Form::Global(_)),
    };
    let mut is_stable = !test.has_effect() && !test.any(&mut |part| reads_memory(part));
    statement
        .walk(&mut |inner| is_stable &= inner.as_definition().is_none_or(|(variable, _)| !test.mentions(variable)));
    let StatementKind::If { test, then, otherwise } = &mut statement.kind else { return None };
    let is_jump =
        |list: &[Statement]| matches!(list, [Statement { kind: StatementKind::Goto(target), .. }] if *target == label);
    for (arm, other_way) in [(then, test.clone().negated()), (otherwise, test.clone())] {
        let goes_on = match arm.last().map(|last| &last.kind) {
            Some(StatementKind::If { test, then, otherwise }) if is_jump(then) && otherwise.is_empty() => {
                test.clone().negated()
            }
            Some(StatementKind::If { test, then, otherwise }) if is_jump(otherwise) && then.is_empty() => test.clone(),
            _ => continue,
        };
        if is_stable {
            return Some((Expr::test(Operator::Or, other_way, goes_on), arm.pop()?.insts));
        }
    }
    None
}

/// Sets the flag in place of each jump, and guards what comes after. Says whether there was a jump.
fn use_flag(list: &mut Vec<Statement>, label: BlockId, flag: &Expr, is_in_loop: bool) -> bool {
    let mut has_jump = false;
    for index in (0..list.len()).rev() {
        let mut jumps_here = matches!(list[index].kind, StatementKind::Goto(target) if target == label);
        if jumps_here {
            list[index] = Statement::assign(flag.clone(), Expr::truth(true), Vec::new());
            if is_in_loop {
                list.insert(index + 1, Statement::bare(StatementKind::Break));
            }
        }
        let is_loop = matches!(list[index].kind, StatementKind::Loop(_));
        for inner in list[index].bodies_mut() {
            jumps_here |= use_flag(inner, label, flag, is_in_loop || is_loop);
        }
        if jumps_here && !is_in_loop && index + 1 < list.len() {
            let rest = list.split_off(index + 1);
            list.push(Statement::branch(flag.clone().negated(), rest, Vec::new(), Vec::new()));
        }
        has_jump |= jumps_here;
    }
    has_jump
}
