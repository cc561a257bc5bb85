//! Small changes to statements that make them read as a person's would.

use crate::syntax::{CType, Expr, Loop, Statement, StatementKind, Variables};

/// The assignments at the start of an arm that are looked at.
const LEADING: usize = 8;

/// Takes out the constants and copies that both arms of an `if` begin by assigning, to be put before it.
pub(super) fn take_common_start(
    test: &Expr,
    then: &mut Vec<Statement>,
    otherwise: &mut Vec<Statement>,
    variables: &Variables,
) -> Vec<Statement> {
    let mut common = Vec::new();
    let mut index = 0;
    while index < then.len().min(LEADING) {
        let found = movable(then, index, test, variables).and_then(|wanted| {
            (0..otherwise.len().min(LEADING)).find(|&other| movable(otherwise, other, test, variables) == Some(wanted))
        });
        match found {
            Some(other) => {
                let mut statement = then.remove(index);
                statement.insts.extend(otherwise.remove(other).insts);
                common.push(statement);
            }
            None => index += 1,
        }
    }
    common
}

/// The target and the value of an assignment that may as well come before the test and all before it in its list.
fn movable<'s>(
    list: &'s [Statement],
    index: usize,
    test: &Expr,
    variables: &Variables,
) -> Option<(&'s Expr, &'s Expr)> {
    let StatementKind::Assign { target, value } = &list[index].kind else { return None };
    let variable = target.as_variable().filter(|&variable| !variables[variable].has_address())?;
    let is_copy = value.as_variable().is_some_and(|source| !variables[source].has_address());
    let is_independent = |earlier: &Statement| match (&earlier.kind, earlier.as_definition()) {
        // The label of the arm itself, which has one way in.
        (StatementKind::Label(_), _) => std::ptr::eq(earlier, &list[0]),
        (_, Some((other, read))) => other != variable && !value.mentions(other) && !read.mentions(variable),
        _ => false,
    };
    let is_simple = value.as_literal().is_some() || is_copy;
    (is_simple && !test.mentions(variable) && list[..index].iter().all(is_independent)).then_some((target, value))
}

pub(super) fn polish(body: &mut Vec<Statement>, variables: &Variables, result: &CType) {
    polish_list(body, variables, result);
    body.pop_if(|last| matches!(last.kind, StatementKind::Return(None)));
}

fn polish_list(list: &mut Vec<Statement>, variables: &Variables, result: &CType) {
    for mut statement in std::mem::take(list) {
        for inner in statement.bodies_mut() {
            polish_list(inner, variables, result);
        }
        match statement.kind {
            StatementKind::If { test, then, otherwise } => push_if(list, test, then, otherwise, statement.insts),
            StatementKind::Loop(ref mut the_loop) => {
                take_start(list, the_loop);
                list.push(statement);
            }
            StatementKind::Return(Some(ref mut value)) => {
                if let Some(assignment) = list.pop_if(|last| is_returned_at_once(last, value, variables, result)) {
                    let StatementKind::Assign { value: assigned, .. } = assignment.kind else {
                        unreachable!("it assigns")
                    };
                    *value = assigned.assigned_to(result);
                    statement.insts.extend(assignment.insts);
                }
                list.push(statement);
            }
            _ => list.push(statement),
        }
    }
}

/// An arm that leaves comes first, and the other then needs no `else`.
fn push_if(
    list: &mut Vec<Statement>,
    test: Expr,
    then: Vec<Statement>,
    otherwise: Vec<Statement>,
    insts: Vec<liftlab_ir::Inst>,
) {
    let leaves = |arm: &[Statement]| arm.last().is_some_and(Statement::is_abrupt);
    if leaves(&then) && (!leaves(&otherwise) || then.len() <= otherwise.len()) {
        list.push(Statement::branch(test, then, Vec::new(), insts));
        list.extend(otherwise);
    } else if leaves(&otherwise) {
        list.push(Statement::branch(test.negated(), otherwise, Vec::new(), insts));
        list.extend(then);
    } else if !then.is_empty() || !otherwise.is_empty() || test.has_effect() {
        list.push(Statement::branch(test, then, otherwise, insts));
    }
}

/// `i = 0; for (; …; i++)` is `for (i = 0; …; i++)`.
fn take_start(list: &mut Vec<Statement>, the_loop: &mut Loop) {
    let is_stepped = |last: &mut Statement| {
        let Some((variable, _)) = last.as_definition() else { return false };
        the_loop.steps.iter().any(|step| step.as_definition().is_some_and(|(stepped, _)| stepped == variable))
    };
    let start = list.pop_if(is_stepped);
    the_loop.start.extend(start);
}

/// `x = e; return x;` is `return e;`, if the variable's type changes nothing.
fn is_returned_at_once(last: &Statement, returned: &Expr, variables: &Variables, result: &CType) -> bool {
    last.as_definition().is_some_and(|(variable, _)| {
        returned.as_variable() == Some(variable) && !variables[variable].has_address() && returned.ty.is_like(result)
    })
}
