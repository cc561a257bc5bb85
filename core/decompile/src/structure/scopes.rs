//! Declares each variable in the innermost scope that holds all its mentions, and at its first assignment if it can.

use cranelift_entity::SecondaryMap;

use crate::syntax::{Expr, Statement, StatementKind, Storage, VariableId, Variables, numbers};

/// The function's own scope. The others are numbered in the order in which they open.
const OUTERMOST: usize = 0;

#[derive(Default)]
struct Scope {
    parent: usize,
    depth: usize,
    /// Whether it is that of a `for` itself, which can declare only what its start assigns.
    is_head: bool,
    /// A jump can leave such a scope and come back into the middle of it, which would lose its variables.
    holds_label: bool,
    /// What is declared in it, the last first.
    variables: Vec<VariableId>,
}

#[derive(Clone, Copy)]
struct Mentions {
    scope: usize,
    /// The first statement, by its number, with its scope, and whether it only assigns the variable.
    first: usize,
    first_scope: usize,
    is_assigned_first: bool,
}

#[derive(Default)]
struct Declarer {
    scopes: Vec<Scope>,
    mentions: SecondaryMap<VariableId, Option<Mentions>>,
    /// In order of their first mentions.
    mentioned: Vec<VariableId>,
    /// The statements and the scopes so far. Both walks count them alike.
    statements: usize,
    opened: usize,
}

pub(super) fn declare(body: &mut Vec<Statement>, variables: &Variables) {
    let mut declarer = Declarer::default();
    declarer.scopes.push(Scope::default());
    declarer.survey(body, OUTERMOST);
    let mut at_the_top = Vec::new();
    for variable in std::mem::take(&mut declarer.mentioned).into_iter().rev() {
        match declarer.home(variable, variables[variable].storage) {
            _ if variables[variable].is_parameter => {}
            Some(scope) => declarer.scopes[scope].variables.push(variable),
            None => at_the_top.push(variable),
        }
    }
    declarer.statements = 0;
    declarer.insert(body, OUTERMOST);
    let declaration = |variable: VariableId| {
        // To read an `alloca` that was never stored is harmless, and to read such a variable is not.
        let zero = (variables[variable].storage == Storage::Plain).then(|| numbers::literal(0));
        Statement::bare(StatementKind::Declare(variable, zero))
    };
    body.splice(0..0, at_the_top.into_iter().rev().map(declaration));
}

impl Declarer {
    fn open(&mut self, parent: usize, is_head: bool) -> usize {
        let depth = self.scopes[parent].depth + 1;
        self.scopes.push(Scope { parent, depth, is_head, ..Scope::default() });
        self.scopes.len() - 1
    }

    fn survey(&mut self, list: &[Statement], scope: usize) {
        for statement in list {
            self.statements += 1;
            match &statement.kind {
                StatementKind::Loop(the_loop) => {
                    let head = self.open(scope, true);
                    self.survey(&the_loop.start, head);
                    the_loop.test.iter().for_each(|test| self.note(test, head, false));
                    self.survey(&the_loop.steps, head);
                    let body = self.open(head, false);
                    self.survey(&the_loop.body, body);
                }
                StatementKind::Assign { target, value } => {
                    self.note(value, scope, false);
                    self.note(target, scope, target.as_variable().is_some());
                }
                StatementKind::Label(_) => {
                    let mut holder = scope;
                    while !std::mem::replace(&mut self.scopes[holder].holds_label, true) {
                        holder = self.scopes[holder].parent;
                    }
                }
                _ => {
                    statement.expressions().for_each(|expression| self.note(expression, scope, false));
                    for inner in statement.lists() {
                        let arm = self.open(scope, false);
                        self.survey(inner, arm);
                    }
                }
            }
        }
    }

    fn note(&mut self, expression: &Expr, scope: usize, is_assigned: bool) {
        expression.each_variable(&mut |variable| {
            let Some(known) = &mut self.mentions[variable] else {
                self.mentions[variable] = Some(Mentions {
                    scope,
                    first: self.statements,
                    first_scope: scope,
                    is_assigned_first: is_assigned,
                });
                return self.mentioned.push(variable);
            };
            let mut other = scope;
            while known.scope != other {
                if self.scopes[known.scope].depth > self.scopes[other].depth {
                    known.scope = self.scopes[known.scope].parent;
                } else {
                    other = self.scopes[other].parent;
                }
            }
        });
    }

    /// `None` for the very top of the function.
    fn home(&self, variable: VariableId, storage: Storage) -> Option<usize> {
        let mentions = self.mentions[variable]?;
        let scope = &self.scopes[mentions.scope];
        let is_initialized = mentions.is_assigned_first && mentions.first_scope == mentions.scope;
        match storage {
            Storage::Addressed(_) => None,
            Storage::Register if is_initialized && mentions.scope == OUTERMOST => Some(OUTERMOST),
            _ if scope.holds_label => None,
            _ if is_initialized => Some(mentions.scope),
            // It may keep its value from one trip of a loop to the next.
            Storage::Plain => None,
            Storage::Register if scope.is_head => Some(scope.parent).filter(|&parent| !self.scopes[parent].holds_label),
            Storage::Register => Some(mentions.scope),
        }
    }

    fn next_scope(&mut self) -> usize {
        self.opened += 1;
        self.opened
    }

    fn insert(&mut self, list: &mut Vec<Statement>, scope: usize) {
        for mut statement in std::mem::take(list) {
            self.statements += 1;
            if let StatementKind::Loop(the_loop) = &mut statement.kind {
                let head = self.next_scope();
                self.insert(&mut the_loop.start, head);
                self.statements += the_loop.steps.len();
            }
            for inner in statement.bodies_mut() {
                let inner_scope = self.next_scope();
                self.insert(inner, inner_scope);
            }
            let is_due = |variable: &mut VariableId| {
                self.mentions[*variable].is_some_and(|mentions| mentions.first <= self.statements)
            };
            while let Some(variable) = self.scopes[scope].variables.pop_if(is_due) {
                match statement.as_definition() {
                    Some((assigned, value)) if assigned == variable && !value.mentions(variable) => {
                        statement.kind = StatementKind::Declare(variable, Some(value.clone()));
                    }
                    _ => list.push(Statement::bare(StatementKind::Declare(variable, None))),
                }
            }
            list.push(statement);
        }
    }
}
