//! Expressions, with the brackets that C needs and those that a careful person adds.

use liftlab_ir::Token;

use super::{Printer, literals};
use crate::syntax::{CType, Expr, Form, Integer, Operator, numbers};

/// How tightly the forms that are no binary operator bind.
const CONDITIONAL: u8 = 1;
const PREFIX: u8 = 12;
const POSTFIX: u8 = 13;

/// The column after which an initializer goes on in the next line.
const WIDTH: usize = 100;

pub(super) fn spelling(operator: Operator) -> (&'static str, u8) {
    match operator {
        Operator::Multiply => ("*", 11),
        Operator::Divide => ("/", 11),
        Operator::Remainder => ("%", 11),
        Operator::Add => ("+", 10),
        Operator::Subtract => ("-", 10),
        Operator::ShiftLeft => ("<<", 9),
        Operator::ShiftRight => (">>", 9),
        Operator::Less => ("<", 8),
        Operator::AtMost => ("<=", 8),
        Operator::Greater => (">", 8),
        Operator::AtLeast => (">=", 8),
        Operator::Equal => ("==", 7),
        Operator::Unequal => ("!=", 7),
        Operator::BitAnd => ("&", 6),
        Operator::BitXor => ("^", 5),
        Operator::BitOr => ("|", 4),
        Operator::And => ("&&", 3),
        Operator::Or => ("||", 2),
    }
}

fn is_negative(x: &Expr) -> bool {
    match (&x.form, &x.ty) {
        (Form::Integer(value), _) => *value < 0,
        (Form::Float(bits), CType::Float(kind)) => bits >> (kind.bits() - 1) != 0,
        _ => x.form == Form::Prefix("-"),
    }
}

fn binding(x: &Expr) -> u8 {
    match x.form {
        Form::Binary(operator) => spelling(operator).1,
        Form::Conditional => CONDITIONAL,
        Form::Decay => binding(&x.parts[0]),
        Form::Prefix(_) | Form::Cast | Form::Dereference | Form::Address => PREFIX,
        _ if is_negative(x) => PREFIX,
        _ => POSTFIX,
    }
}

/// What is tested, if `!= 0` or `== 0` goes without saying: it is a pointer, some bits, or an answer.
fn as_truth(x: &Expr) -> Option<(&Expr, bool)> {
    let operator = x.operator().filter(|operator| matches!(operator, Operator::Equal | Operator::Unequal))?;
    let [tested, zero] = &x.parts[..] else { return None };
    let is_flag = tested.operator() == Some(Operator::BitAnd) || tested.ty == CType::Bool;
    let goes_without_saying = zero.form == Form::Null || (zero.as_literal() == Some(0) && is_flag);
    let is_bracketed_twice = operator == Operator::Equal && tested.operator().is_some();
    (goes_without_saying && !is_bracketed_twice).then_some((tested, operator == Operator::Unequal))
}

impl Printer<'_, '_> {
    pub(super) fn expression(&mut self, x: &Expr) {
        self.operand(x, 0);
    }

    /// An expression of which only the truth matters.
    pub(super) fn condition(&mut self, x: &Expr, least: u8) {
        match as_truth(x) {
            Some((tested, true)) => self.operand(tested, if least == 0 { 0 } else { PREFIX }),
            Some((tested, false)) => {
                self.text("!");
                self.operand(tested, PREFIX);
            }
            None => self.operand(x, least),
        }
    }

    /// The right side of an operator.
    pub(super) fn operand_of(&mut self, operator: Operator, x: &Expr, least: u8) {
        match x.form {
            Form::Integer(value) if operator.is_bitwise() => self.integer(value, x.integer(), true),
            _ if operator.is_logical() => self.condition(x, least),
            _ => self.operand(x, least),
        }
    }

    /// With brackets, unless it binds at least so tightly.
    pub(super) fn operand(&mut self, x: &Expr, least: u8) {
        if binding(x) < least {
            self.text("(");
            self.bare(x);
            self.text(")");
        } else {
            self.bare(x);
        }
    }

    fn bare(&mut self, x: &Expr) {
        let parts = &x.parts[..];
        match &x.form {
            Form::Integer(value) => self.integer(*value, x.integer(), false),
            Form::Float(bits) => self.float(*bits, &x.ty),
            Form::Null => self.token(Token::Literal, "0"),
            Form::String(bytes) => self.token(Token::String, &literals::quoted(bytes)),
            Form::Variable(variable) => self.variable(*variable, Token::Use),
            Form::Global(global) => self.global(*global, Token::Use((*global).into())),
            Form::Prefix(sign) => self.prefixed(sign, &parts[0]),
            Form::Dereference => self.prefixed("*", &parts[0]),
            Form::Address => self.prefixed("&", &parts[0]),
            Form::Decay => self.bare(&parts[0]),
            Form::Binary(operator) => self.binary(*operator, x),
            Form::Conditional => {
                self.condition(&parts[0], CONDITIONAL + 1);
                self.text(" ? ");
                self.operand(&parts[1], CONDITIONAL + 1);
                self.text(" : ");
                self.operand(&parts[2], CONDITIONAL);
            }
            Form::Cast => {
                self.in_brackets(&x.ty);
                self.operand(&parts[0], PREFIX);
            }
            Form::Reinterpret => self.reinterpreted(&parts[0], &x.ty),
            Form::Index => self.subscript(&parts[0], &parts[1]),
            Form::Member(ty, index) => {
                let is_pointed_to = parts[0].form == Form::Dereference;
                self.operand(if is_pointed_to { &parts[0].parts[0] } else { &parts[0] }, POSTFIX);
                self.text(if is_pointed_to { "->" } else { "." });
                self.field(*ty, *index);
            }
            Form::Call => {
                self.operand(&parts[0], POSTFIX);
                self.arguments(&parts[1..]);
            }
            Form::Helper { name, .. } => {
                self.needs.helpers.insert(name.clone());
                self.token(Token::Keyword, name);
                self.arguments(parts);
            }
            Form::List => self.list(parts),
            Form::Compound => {
                self.in_brackets(&x.ty);
                self.list(parts);
            }
        }
    }

    fn in_brackets(&mut self, ty: &CType) {
        self.text("(");
        self.type_name(ty);
        self.text(")");
    }

    fn prefixed(&mut self, sign: &str, x: &Expr) {
        self.text(sign);
        // Two minus signs in a row are another operator.
        self.operand(x, if sign == "-" && is_negative(x) { POSTFIX } else { PREFIX });
    }

    fn binary(&mut self, operator: Operator, x: &Expr) {
        let (left, right) = (&x.parts[0], &x.parts[1]);
        if let (Some(_), Some(distance @ -0x7fff_ffff..0)) = (x.ty.pointee(), right.as_literal()) {
            self.operand(left, spelling(operator).1);
            self.text(" - ");
            return self.expression(&numbers::literal(-distance));
        }
        let (sign, own) = spelling(operator);
        // Few people know where the shifts, the bit operators and the two equalities stand, or `&&` beside `||`.
        let least = |side: &Expr, usual: u8| match (operator, side.operator()) {
            (Operator::Or, Some(Operator::And)) => PREFIX,
            (Operator::And | Operator::Or, _) => own,
            (Operator::ShiftLeft | Operator::ShiftRight, _) => PREFIX,
            (_, Some(inner)) if operator.is_bitwise() && inner != operator => PREFIX,
            (_, Some(inner)) if operator.is_comparison() && inner.is_comparison() => PREFIX,
            _ => usual,
        };
        self.operand_of(operator, left, least(left, own));
        self.text(&format!(" {sign} "));
        self.operand_of(operator, right, least(right, own + 1));
    }

    /// `p[0][j]` reads better than `(*p)[j]`.
    fn subscript(&mut self, pointer: &Expr, index: &Expr) {
        match &pointer.parts[..] {
            [array] if pointer.form == Form::Decay && array.form == Form::Dereference => {
                self.subscript(&array.parts[0], &numbers::literal(0))
            }
            _ => self.operand(pointer, POSTFIX),
        }
        self.text("[");
        self.expression(index);
        self.text("]");
    }

    fn arguments(&mut self, arguments: &[Expr]) {
        self.text("(");
        self.separated(arguments, Self::expression);
        self.text(")");
    }

    fn list(&mut self, members: &[Expr]) {
        self.text("{");
        for (index, member) in members.iter().enumerate() {
            if self.line.text.len() > WIDTH && self.depth == 0 {
                self.text(if index > 0 { "," } else { "" });
                self.end_line();
                self.text(super::INDENT);
            } else if index > 0 {
                self.text(", ");
            }
            self.expression(member);
        }
        self.text("}");
    }

    fn float(&mut self, bits: u128, ty: &CType) {
        let &CType::Float(kind) = ty else { unreachable!("a float has a float's type") };
        match literals::float(bits, kind) {
            Some((is_negative, text)) => {
                self.token(Token::Literal, &format!("{}{text}", if is_negative { "-" } else { "" }))
            }
            None => {
                let width = Integer::new(kind.bits().next_power_of_two(), false);
                self.reinterpreted(&numbers::cast(numbers::constant(bits, width), width), ty);
            }
        }
    }

    fn reinterpreted(&mut self, x: &Expr, ty: &CType) {
        self.text("(");
        self.keyword("union");
        self.text("{ ");
        self.declaration(x.ty.bare(), &mut |printer| printer.text("from"));
        self.text("; ");
        self.declaration(ty, &mut |printer| printer.text("to"));
        self.text("; }){");
        self.expression(x);
        self.text("}.to");
    }
}
