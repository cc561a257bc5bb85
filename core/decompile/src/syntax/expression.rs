//! Expressions, and the ways to build those that are not arithmetic.

use liftlab_ir::{FloatKind, Global, Type};

use super::{CType, Integer, Interval, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        self.opposite().is_some()
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Operator::BitAnd | Operator::BitXor | Operator::BitOr)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Operator::And | Operator::Or)
    }

    pub fn is_commutative(self) -> bool {
        self.is_bitwise() || matches!(self, Operator::Add | Operator::Multiply)
    }

    fn opposite(self) -> Option<Operator> {
        match self {
            Operator::Less => Some(Operator::AtLeast),
            Operator::AtMost => Some(Operator::Greater),
            Operator::Greater => Some(Operator::AtMost),
            Operator::AtLeast => Some(Operator::Less),
            Operator::Equal => Some(Operator::Unequal),
            Operator::Unequal => Some(Operator::Equal),
            _ => None,
        }
    }
}

/// What an expression is. Each variant's comment lists its parts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Integer(i128),
    Float(u128),
    Null,
    String(Vec<u8>),
    Variable(VariableId),
    Global(Global),
    /// `operand`, after `-`, `~` or `!`
    Prefix(&'static str),
    /// `left, right`
    Binary(Operator),
    /// `condition, if true, if false`
    Conditional,
    /// `operand`
    Cast,
    /// `operand`, whose bits are read through a union
    Reinterpret,
    /// `pointer`
    Dereference,
    /// `object`
    Address,
    /// `array`, as a pointer to its first element
    Decay,
    /// `pointer, index`
    Index,
    /// `struct`
    Member(Type, u32),
    /// `callee, argument…`
    Call,
    /// `argument…`, of a macro, a function of the compiler, or one that the file defines for its own use
    Helper {
        name: String,
        has_effect: bool,
    },
    /// `member…`, in an initializer
    List,
    /// `member…`, as a value
    Compound,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub form: Form,
    pub parts: Vec<Expr>,
    pub ty: CType,
    /// The values that it may have, if it is an integer.
    pub range: Interval,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.form == other.form && self.ty == other.ty && self.parts == other.parts
    }
}

impl Expr {
    pub fn new(form: Form, parts: Vec<Expr>, ty: CType) -> Expr {
        let range = ty.integer().map(Integer::range).unwrap_or_default();
        Expr { form, parts, ty, range }
    }

    pub fn ranging(self, range: Interval) -> Expr {
        Expr { range, ..self }
    }

    pub fn null() -> Expr {
        Expr::new(Form::Null, Vec::new(), CType::Void.pointer())
    }

    pub fn truth(holds: bool) -> Expr {
        Expr::new(Form::Integer(holds.into()), Vec::new(), CType::Bool).ranging(Interval::point(holds.into()))
    }

    pub fn double(value: f64) -> Expr {
        Expr::new(Form::Float(value.to_bits().into()), Vec::new(), CType::Float(FloatKind::Double))
    }

    pub fn helper(name: &str, arguments: Vec<Expr>, ty: CType) -> Expr {
        Expr::new(Form::Helper { name: name.to_owned(), has_effect: false }, arguments, ty)
    }

    /// A comparison, `&&` or `||`.
    pub fn test(operator: Operator, left: Expr, right: Expr) -> Expr {
        Expr::new(Form::Binary(operator), vec![left, right], CType::Bool)
    }

    pub fn cast(self, ty: CType) -> Expr {
        Expr::new(Form::Cast, vec![self], ty)
    }

    pub fn integer(&self) -> Integer {
        self.ty.integer().expect("the expression is an integer")
    }

    pub fn as_literal(&self) -> Option<i128> {
        if let Form::Integer(value) = self.form { Some(value) } else { None }
    }

    pub fn as_variable(&self) -> Option<VariableId> {
        if let Form::Variable(variable) = self.form { Some(variable) } else { None }
    }

    pub fn operator(&self) -> Option<Operator> {
        if let Form::Binary(operator) = self.form { Some(operator) } else { None }
    }

    pub fn into_first(mut self) -> Expr {
        self.parts.swap_remove(0)
    }

    pub fn into_pair(mut self) -> (Expr, Expr) {
        let second = self.parts.swap_remove(1);
        (self.into_first(), second)
    }

    /// Whether it or any part of it passes a test.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self) || self.parts.iter().any(|part| part.any(test))
    }

    pub fn mentions(&self, variable: VariableId) -> bool {
        self.any(&mut |part| part.as_variable() == Some(variable))
    }

    pub fn each_variable(&self, visit: &mut dyn FnMut(VariableId)) {
        if let Some(variable) = self.as_variable() {
            visit(variable);
        }
        self.parts.iter().for_each(|part| part.each_variable(visit));
    }

    pub fn has_effect(&self) -> bool {
        self.any(&mut |part| {
            matches!(part.form, Form::Call | Form::Helper { has_effect: true, .. })
                || matches!(part.ty, CType::Volatile(_))
        })
    }

    /// The condition that holds exactly when this one does not.
    pub fn negated(self) -> Expr {
        match self.form {
            Form::Integer(value) => Expr::truth(value == 0),
            Form::Prefix("!") => self.into_first(),
            Form::Binary(operator) if operator.is_logical() => {
                let (left, right) = self.into_pair();
                let dual = if operator == Operator::And { Operator::Or } else { Operator::And };
                Expr::test(dual, left.negated(), right.negated())
            }
            Form::Binary(operator) => {
                // With a NaN, neither `a < b` nor `a >= b` holds.
                let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
                let is_total = is_equality || !matches!(self.parts[0].ty.bare(), CType::Float(_));
                match operator.opposite() {
                    Some(opposite) if is_total => Expr { form: Form::Binary(opposite), ..self },
                    _ => Expr::new(Form::Prefix("!"), vec![self], CType::Bool),
                }
            }
            _ => Expr::new(Form::Prefix("!"), vec![self], CType::Bool),
        }
    }

    /// The object that a pointer points to.
    pub fn dereferenced(self) -> Expr {
        let ty = self.ty.pointee().expect("the expression is a pointer").clone();
        match self.form {
            Form::Address => self.into_first(),
            Form::Binary(Operator::Add) => Expr::new(Form::Index, self.parts, ty),
            Form::Decay => Expr::new(Form::Index, vec![self, super::numbers::literal(0)], ty),
            _ => Expr::new(Form::Dereference, vec![self], ty),
        }
    }

    /// A pointer to an object.
    pub fn address(self) -> Expr {
        let ty = self.ty.clone().pointer();
        match self.form {
            Form::Dereference => self.into_first(),
            _ => Expr::new(Form::Address, vec![self], ty),
        }
    }

    /// A pointer to the first element of an array.
    pub fn decayed(self) -> Expr {
        let CType::Array(element, _) = &self.ty else { unreachable!("the expression is an array") };
        let ty = CType::Pointer(element.clone());
        Expr::new(Form::Decay, vec![self], ty)
    }

    /// A pointer, so many elements on.
    pub fn advanced(self, index: Expr) -> Expr {
        let ty = self.ty.bare().clone();
        Expr::new(Form::Binary(Operator::Add), vec![self, index], ty)
    }

    /// The same address as a pointer to another type.
    pub fn pointing_to(self, pointee: &CType) -> Expr {
        if self.ty.pointee() == Some(pointee) {
            return self;
        }
        let inner = match self.form {
            Form::Cast if self.parts[0].ty.pointee().is_some() => self.into_first(),
            Form::Address if matches!(self.parts[0].ty, CType::Array(..)) => self.into_first().decayed(),
            _ => self,
        };
        if inner.ty.pointee() == Some(pointee) { inner } else { inner.cast(pointee.clone().pointer()) }
    }

    /// What to write where C converts by itself: in an assignment, an argument or a `return`.
    pub fn assigned_to(self, ty: &CType) -> Expr {
        match ty.bare() {
            CType::Int(integer) => super::numbers::assigned(self, *integer),
            CType::Pointer(pointee) => {
                let is_free = **pointee == CType::Void || self.ty.pointee() == Some(&CType::Void);
                let is_array = self.form == Form::Address && matches!(self.parts[0].ty, CType::Array(..));
                match (is_free, is_array) {
                    (true, true) => self.into_first().decayed(),
                    (true, false) => self,
                    (false, _) => self.pointing_to(pointee),
                }
            }
            _ => self,
        }
    }
}
