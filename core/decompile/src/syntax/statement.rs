//! Statements and variables.

use cranelift_entity::{PrimaryMap, entity_impl};
use liftlab_ir::{self as ir, Inst, Value};

use super::{CType, Expr, Form, Operator};
use crate::graph::BlockId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u32);
entity_impl!(VariableId, "variable");

pub(crate) type Variables = PrimaryMap<VariableId, Variable>;

pub(crate) struct Variable {
    /// What it is called, unless that name is taken.
    pub name: String,
    pub ty: CType,
    pub value: Option<Value>,
    pub storage: Storage,
    pub is_parameter: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    /// It holds values of SSA, so it is always assigned before it is read.
    Register,
    /// It is an `alloca` that nothing points to.
    Plain,
    /// It is an object with an address, which is a multiple of this.
    Addressed(u64),
}

impl Variable {
    pub fn temporary(name: &str, ty: CType) -> Self {
        Variable { name: name.to_owned(), ty, value: None, storage: Storage::Register, is_parameter: false }
    }

    pub fn has_address(&self) -> bool {
        matches!(self.storage, Storage::Addressed(_))
    }

    pub fn read(&self, id: VariableId) -> Expr {
        Expr::new(Form::Variable(id), Vec::new(), self.ty.clone())
    }
}

#[derive(Clone)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    /// The instructions of its first line. The one that it is mainly about comes first.
    pub insts: Vec<Inst>,
    pub lane: Option<u32>,
}

#[derive(Clone)]
pub(crate) enum StatementKind {
    Assign {
        target: Expr,
        value: Expr,
    },
    Declare(VariableId, Option<Expr>),
    Evaluate(Expr),
    Return(Option<Expr>),
    /// After a call that is declared not to return, it goes without saying.
    Unreachable {
        is_implied: bool,
    },
    Break,
    Continue,
    Goto(BlockId),
    Label(BlockId),
    If {
        test: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Loop(Box<Loop>),
    Switch {
        value: Expr,
        cases: Vec<Case>,
    },
}

#[derive(Clone)]
pub(crate) struct Loop {
    pub header: Option<ir::Block>,
    /// At most one statement.
    pub start: Vec<Statement>,
    pub test: Option<Expr>,
    pub is_tested_last: bool,
    pub steps: Vec<Statement>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub(crate) struct Case {
    /// `None` is the default.
    pub labels: Vec<Option<Expr>>,
    pub body: Vec<Statement>,
}

impl Statement {
    pub fn new(kind: StatementKind, insts: Vec<Inst>) -> Self {
        Statement { kind, insts, lane: None }
    }

    pub fn bare(kind: StatementKind) -> Self {
        Statement::new(kind, Vec::new())
    }

    pub fn assign(target: Expr, value: Expr, insts: Vec<Inst>) -> Self {
        let value = value.assigned_to(&target.ty);
        Statement::new(StatementKind::Assign { target, value }, insts)
    }

    /// An `if` whose first arm is not the only empty one.
    pub fn branch(test: Expr, then: Vec<Statement>, otherwise: Vec<Statement>, insts: Vec<Inst>) -> Self {
        if then.is_empty() && !otherwise.is_empty() {
            return Statement::branch(test.negated(), otherwise, then, insts);
        }
        Statement::new(StatementKind::If { test, then, otherwise }, insts)
    }

    /// The variable that it assigns, and the value.
    pub fn as_definition(&self) -> Option<(VariableId, &Expr)> {
        let StatementKind::Assign { target, value } = &self.kind else { return None };
        Some((target.as_variable()?, value))
    }

    /// The operator and the operand, if it can be written as `x += y` or the like.
    pub fn as_update(&self) -> Option<(Operator, &Expr)> {
        let StatementKind::Assign { target, value } = &self.kind else { return None };
        let operator = value.operator()?;
        if operator.is_comparison() || operator.is_logical() || target.has_effect() {
            return None;
        }
        if value.parts[0] == *target {
            return Some((operator, &value.parts[1]));
        }
        let may_swap = operator.is_commutative() && value.ty.integer().is_some();
        (may_swap && value.parts[1] == *target).then(|| (operator, &value.parts[0]))
    }

    /// Its own expressions, without those of the statements inside it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let pair = match &self.kind {
            StatementKind::Assign { target, value } => [Some(target), Some(value)],
            StatementKind::Declare(_, value) | StatementKind::Return(value) => [value.as_ref(), None],
            StatementKind::Evaluate(value) | StatementKind::Switch { value, .. } => [Some(value), None],
            StatementKind::If { test, .. } => [Some(test), None],
            StatementKind::Loop(the_loop) => [the_loop.test.as_ref(), None],
            _ => [None, None],
        };
        pair.into_iter().flatten()
    }

    /// The lists of statements inside it.
    pub fn lists(&self) -> Vec<&Vec<Statement>> {
        match &self.kind {
            StatementKind::If { then, otherwise, .. } => vec![then, otherwise],
            StatementKind::Loop(the_loop) => vec![&the_loop.start, &the_loop.steps, &the_loop.body],
            StatementKind::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        }
    }

    /// The same, but for a loop's start and steps.
    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Statement>> {
        match &mut self.kind {
            StatementKind::If { then, otherwise, .. } => vec![then, otherwise],
            StatementKind::Loop(the_loop) => vec![&mut the_loop.body],
            StatementKind::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => Vec::new(),
        }
    }

    /// Calls `visit` with itself and with each statement inside it, at any depth.
    pub fn walk(&self, visit: &mut dyn FnMut(&Statement)) {
        visit(self);
        for list in self.lists() {
            list.iter().for_each(|inner| inner.walk(visit));
        }
    }

    /// Whether control surely does not go on to the next statement.
    pub fn is_abrupt(&self) -> bool {
        let ends_abruptly = |list: &[Statement]| list.last().is_some_and(Statement::is_abrupt);
        match &self.kind {
            StatementKind::Return(_) | StatementKind::Unreachable { .. } => true,
            StatementKind::Break | StatementKind::Continue | StatementKind::Goto(_) => true,
            StatementKind::If { then, otherwise, .. } => ends_abruptly(otherwise) && ends_abruptly(then),
            _ => false,
        }
    }
}
