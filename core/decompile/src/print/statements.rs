//! Statements. One that is alone in a body has no braces, unless that could mislead.

use liftlab_ir::Token;

use super::Printer;
use super::expressions::spelling;
use crate::graph::BlockId;
use crate::syntax::{Case, Expr, Form, Integer, Loop, Operator, Statement, StatementKind};

/// Whether a body is one statement that takes one line, or a loop or an `if` without `else` around such a body.
fn needs_no_braces(body: &[Statement], may_nest: bool) -> bool {
    let [only] = body else { return false };
    match &only.kind {
        StatementKind::If { then, otherwise, .. } => may_nest && otherwise.is_empty() && needs_no_braces(then, true),
        StatementKind::Loop(the_loop) => may_nest && !the_loop.is_tested_last && needs_no_braces(&the_loop.body, true),
        StatementKind::Declare(..) | StatementKind::Label(_) | StatementKind::Switch { .. } => false,
        StatementKind::Unreachable { is_implied } => !is_implied,
        _ => true,
    }
}

impl Printer<'_, '_> {
    pub(super) fn statements(&mut self, list: &[Statement]) {
        let outer = self.locals.declared.len();
        self.depth += 1;
        for (index, statement) in list.iter().enumerate() {
            self.statement(statement, list.get(index + 1));
        }
        self.depth -= 1;
        self.close_scope(outer);
    }

    fn statement(&mut self, statement: &Statement, next: Option<&Statement>) {
        match &statement.kind {
            StatementKind::Unreachable { is_implied: true } => return,
            StatementKind::If { .. } => return self.ladder(statement),
            StatementKind::Loop(the_loop) => return self.the_loop(statement, the_loop),
            StatementKind::Switch { value, cases } => self.switch(statement, value, cases),
            StatementKind::Label(block) => {
                self.depth -= 1;
                self.label(*block);
                // A label needs a statement after it, and a declaration is none.
                let is_alone = next.is_none_or(|next| {
                    matches!(next.kind, StatementKind::Declare(..) | StatementKind::Unreachable { .. })
                });
                self.text(if is_alone { ":;" } else { ":" });
                self.depth += 1;
            }
            _ => {
                self.simple(statement);
                self.text(";");
                if let Some(lane) = statement.lane {
                    self.text(" ");
                    self.comment(&format!("lane {lane}"));
                }
            }
        }
        self.end_line();
    }

    fn label(&mut self, block: BlockId) {
        let next = self.locals.labels.len() + 1;
        let number = *self.locals.labels.entry(block).or_insert(next);
        self.text(&format!("label{number}"));
    }

    /// A statement of one line, without its semicolon.
    fn simple(&mut self, statement: &Statement) {
        self.serve(&statement.insts);
        match &statement.kind {
            StatementKind::Assign { target, value } => self.assignment(statement, target, value),
            StatementKind::Declare(variable, value) => {
                self.declare(*variable, false);
                if let Some(value) = value {
                    self.text(" = ");
                    self.expression(value);
                }
            }
            StatementKind::Evaluate(value) => self.expression(value),
            StatementKind::Return(value) => {
                self.control("return");
                if let Some(value) = value {
                    self.text(" ");
                    self.expression(value);
                }
            }
            StatementKind::Break => self.control("break"),
            StatementKind::Continue => self.control("continue"),
            StatementKind::Goto(block) => {
                self.control("goto");
                self.text(" ");
                self.label(*block);
            }
            _ => self.expression(&Expr::helper("__builtin_unreachable", Vec::new(), crate::syntax::CType::Void)),
        }
    }

    fn assignment(&mut self, statement: &Statement, target: &Expr, value: &Expr) {
        let update = statement.as_update().map(|(operator, amount)| match amount.as_literal() {
            Some(distance @ -0x7fff_ffff..0) if target.ty.pointee().is_some() => {
                (Operator::Subtract, crate::syntax::numbers::literal(-distance))
            }
            _ => (operator, amount.clone()),
        });
        let is_by_one = |amount: &Expr| amount.as_literal() == Some(1) && amount.integer() == Integer::INT;
        let is_bracketed =
            target.form == Form::Dereference && update.as_ref().is_some_and(|(_, amount)| is_by_one(amount));
        self.text(if is_bracketed { "(" } else { "" });
        match target.as_variable() {
            Some(variable) => self.variable(variable, Token::Definition),
            None => self.expression(target),
        }
        self.text(if is_bracketed { ")" } else { "" });
        match update {
            Some((Operator::Add, amount)) if is_by_one(&amount) => self.text("++"),
            Some((Operator::Subtract, amount)) if is_by_one(&amount) => self.text("--"),
            Some((operator, amount)) => {
                self.text(&format!(" {}= ", spelling(operator).0));
                self.operand_of(operator, &amount, 0);
            }
            None => {
                self.text(" = ");
                self.expression(value);
            }
        }
    }

    /// Ends the line that heads a body, and writes the body. The line of a closing brace is left open.
    fn body(&mut self, body: &[Statement], has_braces: bool) {
        self.text(if has_braces { " {" } else { "" });
        self.end_line();
        self.statements(body);
        if has_braces {
            self.text("}");
        }
    }

    fn end_body(&mut self, has_braces: bool) {
        if has_braces {
            self.end_line();
        }
    }

    /// An `if` with its `else if`s. All arms have braces, or none.
    fn ladder(&mut self, statement: &Statement) {
        let mut arms = Vec::new();
        let mut rest = std::slice::from_ref(statement);
        while let [only @ Statement { kind: StatementKind::If { test, then, otherwise }, .. }] = rest {
            arms.push((only, test, then));
            rest = otherwise;
        }
        let is_alone = arms.len() == 1 && rest.is_empty();
        let has_braces = !arms.iter().all(|arm| needs_no_braces(arm.2, is_alone))
            || !(rest.is_empty() || needs_no_braces(rest, false));
        for (index, (arm, test, then)) in arms.into_iter().enumerate() {
            if index > 0 {
                self.otherwise(has_braces);
                self.text(" ");
            }
            self.serve(&arm.insts);
            self.tested("if", test);
            self.body(then, has_braces);
        }
        if !rest.is_empty() {
            self.otherwise(has_braces);
            self.body(rest, has_braces);
        }
        self.end_body(has_braces);
    }

    fn otherwise(&mut self, is_after_brace: bool) {
        self.text(if is_after_brace { " " } else { "" });
        self.control("else");
    }

    fn tested(&mut self, word: &str, test: &Expr) {
        self.control(word);
        self.text(" (");
        self.condition(test, 0);
        self.text(")");
    }

    fn the_loop(&mut self, statement: &Statement, the_loop: &Loop) {
        let outer = self.locals.declared.len();
        self.line.header = the_loop.header;
        let has_braces = the_loop.is_tested_last || !needs_no_braces(&the_loop.body, true);
        match &the_loop.test {
            Some(_) if the_loop.is_tested_last => self.control("do"),
            Some(test) if the_loop.steps.is_empty() => {
                self.serve(&statement.insts);
                self.tested("while", test);
            }
            test => {
                self.serve(&statement.insts);
                self.control("for");
                self.text(" (");
                self.separated(&the_loop.start, Self::simple);
                self.text(if test.is_some() { "; " } else { ";" });
                test.iter().for_each(|test| self.condition(test, 0));
                self.text(if the_loop.steps.is_empty() { ";" } else { "; " });
                self.separated(&the_loop.steps, Self::simple);
                self.text(")");
            }
        }
        self.body(&the_loop.body, has_braces);
        if let Some(test) = the_loop.test.as_ref().filter(|_| the_loop.is_tested_last) {
            self.serve(&statement.insts);
            self.text(" ");
            self.tested("while", test);
            self.text(";");
        }
        self.end_body(has_braces);
        self.close_scope(outer);
    }

    fn switch(&mut self, statement: &Statement, value: &Expr, cases: &[Case]) {
        self.serve(&statement.insts);
        self.control("switch");
        self.text(" (");
        self.expression(value);
        self.text(") {");
        for case in cases {
            for label in &case.labels {
                self.end_line();
                self.control(if label.is_some() { "case" } else { "default" });
                if let Some(label) = label {
                    self.text(" ");
                    self.expression(label);
                }
                self.text(":");
            }
            let has_braces = case.body.iter().any(|inner| matches!(inner.kind, StatementKind::Declare(..)));
            self.body(&case.body, has_braces);
            if !has_braces {
                self.reopen_line();
            }
        }
        self.end_line();
        self.text("}");
    }

    fn reopen_line(&mut self) {
        self.line = self.lines.pop().expect("a line has just ended");
    }
}
