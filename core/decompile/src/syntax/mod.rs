//! C as a tree, with the exact type of each expression.

mod expression;
mod interval;
pub(crate) mod numbers;
mod statement;
mod types;

pub(crate) use self::expression::{Expr, Form, Operator};
pub(crate) use self::interval::Interval;
pub(crate) use self::statement::{Case, Loop, Statement, StatementKind, Storage, Variable, VariableId, Variables};
pub(crate) use self::types::{CType, Integer, Signature};
