//! The rules of C's expressions. The parser hands in operands, and gets back an expression with its type and its
//! conversions, or the rule that was broken. An operation on constants comes back as a constant.

mod assignment;
mod builtins;
mod calls;
mod constants;
mod operators;
mod places;
mod pointers;

use liftlab_ir::Int;

use crate::fault::{Fault, Findings, Result};
use crate::sources::Span;
use crate::tree::{Expr, ExprId, ExprKind, Tree};
use crate::types::{IntKind, Length, Shape, Type, Types};
use crate::{arithmetic, limits};

pub(crate) use self::assignment::Purpose;

pub(crate) struct Typer<'a, 'b> {
    pub types: Types<'a>,
    pub tree: Tree<'a>,
    pub findings: &'b mut Findings,
    /// How many assignments and calls have been made. If it stays the same over an expression, that has no effect.
    pub effects: usize,
    /// What a `va_list` is an array of.
    pub va_list_tag: Type,
}

impl Typer<'_, '_> {
    pub fn ty(&self, expr: ExprId) -> Type {
        self.tree.exprs[expr].ty
    }

    pub fn span(&self, expr: ExprId) -> Span {
        self.tree.exprs[expr].span
    }

    pub fn kind(&self, expr: ExprId) -> &ExprKind {
        &self.tree.exprs[expr].kind
    }

    /// The type of an expression, for a message.
    pub fn describe(&self, expr: ExprId) -> String {
        self.types.describe(self.ty(expr))
    }

    pub fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> Result<ExprId> {
        let depth = self.depth_of(&kind);
        self.add_with_depth(kind, ty, span, depth)
    }

    pub fn add_with_depth(&mut self, kind: ExprKind, ty: Type, span: Span, depth: u16) -> Result<ExprId> {
        if depth > limits::EXPRESSION_DEPTH {
            return Err(Fault::limit(span, "this expression is nested", limits::EXPRESSION_DEPTH.into(), "operations"));
        }
        Ok(self.tree.exprs.push(Expr { kind, ty, span, depth }))
    }

    fn depth_of(&self, kind: &ExprKind) -> u16 {
        use ExprKind::*;
        let depth = |expr: ExprId| self.tree.exprs[expr].depth;
        let above = |operands: &[ExprId]| operands.iter().map(|&operand| depth(operand) + 1).max().unwrap_or(0);
        match *kind {
            Entity(_) | String(_) | Literal(_) | Number(_) | LabelAddress(_) | Held(_) | Unreachable
            | Statements(_) => 0,
            Convert(first) => depth(first),
            Arithmetic(_, first, second) | Comma(first, second) | Offset { pointer: first, index: second, .. } => {
                depth(first).max(above(&[second]))
            }
            Conditional(condition, yes, no) if matches!(self.kind(no), Conditional(..)) => {
                depth(no).max(above(&[condition, yes]))
            }
            Dereference(a)
            | Member(a, _)
            | Load(a)
            | Address(a)
            | Decay(a)
            | Negate(a)
            | Complement(a)
            | Not(a)
            | Allocate(a)
            | NextArgument(a) => above(&[a]),
            Compare(_, a, b) | Assign(a, b) | Let(a, b) => above(&[a, b]),
            Distance(a, b, c) | Conditional(a, b, c) | Overflows(_, [a, b, c]) => above(&[a, b, c]),
            Update(update) => above(&[update.place, update.operand, update.computed]),
            Logical { ref operands, .. } | Intrinsic(_, ref operands) => above(operands),
            Call { callee, ref arguments } => above(&[callee]).max(above(arguments)),
        }
    }

    pub fn number(&mut self, bits: Int, ty: Type, span: Span) -> ExprId {
        self.tree.exprs.push(Expr { kind: ExprKind::Number(bits), ty, span, depth: 0 })
    }

    /// A constant of an integer type.
    pub fn integer(&mut self, value: i64, ty: Type, span: Span) -> ExprId {
        let width = arithmetic::scalar(&self.types, ty).width();
        self.number(Int::signed(width, value), ty, span)
    }

    pub fn as_number(&self, expr: ExprId) -> Option<&Int> {
        if let ExprKind::Number(bits) = self.kind(expr) { Some(bits) } else { None }
    }

    /// Whether a constant counts as true.
    fn as_truth(&self, expr: ExprId) -> Option<bool> {
        Some(arithmetic::is_true(&self.types, self.ty(expr), self.as_number(expr)?))
    }

    /// An expression as an operand: a place gives what it holds, and an array or a function its address.
    pub fn value(&mut self, expr: ExprId) -> Result<ExprId> {
        let (ty, span) = (self.ty(expr), self.span(expr));
        match *self.types.shape(ty) {
            Shape::Array(element, _) => {
                if let ExprKind::Entity(_) = self.kind(expr) {
                    self.require_no_register(expr, span)?;
                }
                let pointer = self.types.pointer_to(element);
                self.add(ExprKind::Decay(expr), pointer, span)
            }
            Shape::Function(_) => self.address_of(expr, span),
            _ if !self.is_place(expr) && !matches!(self.kind(expr), ExprKind::Member(..)) => Ok(expr),
            _ if !ty.is_void() && !self.types.is_complete(ty) => Err(self.incomplete(ty, span)),
            _ => self.add(ExprKind::Load(expr), ty.unqualified(), span),
        }
    }

    /// The same, and no narrower than an `int`.
    pub fn promoted(&mut self, expr: ExprId) -> Result<ExprId> {
        let value = self.value(expr)?;
        let ty = match self.bit_field_behind(value) {
            Some(bits) if bits.width < 32 || bits.width == 32 && self.types.is_signed(self.ty(value)) => Type::INT,
            Some(bits) if bits.width == 32 => Type::int(IntKind::UnsignedInt),
            _ => self.types.promoted(self.ty(value)),
        };
        self.convert(value, ty)
    }

    /// A value that is tested for being true.
    pub fn condition(&mut self, expr: ExprId) -> Result<ExprId> {
        let value = self.value(expr)?;
        if !self.types.is_scalar(self.ty(value)) {
            let message = format!("a condition is a number or a pointer, but this is {}", self.describe(value));
            return Err(Fault::new(self.span(value), message));
        }
        Ok(value)
    }

    /// Converts a value, which the caller has found to be allowed.
    pub fn convert(&mut self, value: ExprId, to: Type) -> Result<ExprId> {
        if self.ty(value).unqualified() == to.unqualified() {
            return Ok(value);
        }
        self.convert_at(value, to, self.span(value))
    }

    fn convert_at(&mut self, value: ExprId, to: Type, span: Span) -> Result<ExprId> {
        let to = to.unqualified();
        if self.types.is_scalar(to)
            && let Some(bits) = self.as_number(value).cloned().or_else(|| self.offset_from_null(value))
            && let Some(converted) = arithmetic::convert(&self.types, self.ty(value), to, &bits)
        {
            return Ok(self.number(converted, to, span));
        }
        self.add(ExprKind::Convert(value), to, span)
    }

    /// `(to) operand`
    pub fn cast(&mut self, operand: ExprId, to: Type, span: Span) -> Result<ExprId> {
        let value = self.value(operand)?;
        let from = self.ty(value);
        let types = &self.types;
        let mixes_pointer_and_float = [(from, to), (to, from)]
            .iter()
            .any(|&(one, other)| types.is_pointer(one) && types.float_kind(other).is_some());
        if to.is_void() || types.is_scalar(from) && types.is_scalar(to) && !mixes_pointer_and_float {
            return self.convert_at(value, to, span);
        }
        if from.unqualified() == to.unqualified() {
            return Ok(value);
        }
        if types.record(to).is_some_and(|record| record.is_union) {
            return Err(Fault::unsupported(span, "casts to a union").help("write `(union u){.member = value}`"));
        }
        Err(Fault::new(span, format!("{} cannot be cast to {}", types.describe(from), types.describe(to))))
    }

    /// `sizeof`. For an array of variable length, that is a product with the variables that hold its lengths.
    pub fn size_of(&mut self, ty: Type, span: Span) -> Result<ExprId> {
        // As in gcc, so that a `void *` can be moved by bytes.
        if ty.is_void() || self.types.is_function(ty) {
            return Ok(self.integer(1, Type::SIZE, span));
        }
        if !self.types.is_complete(ty) {
            return Err(self.incomplete(ty, span));
        }
        let (count, element) = self.variable_count(ty, span)?;
        let size = self.integer(self.types.size(element).unwrap_or(0) as i64, Type::SIZE, span);
        count.map_or(Ok(size), |count| self.multiply(count, size, span))
    }

    /// Takes off the levels of an array until what is left has a fixed size. Gives how many of those there are, as a
    /// `size_t`, and their type. There is no count if the whole has a fixed size.
    pub fn variable_count(&mut self, mut ty: Type, span: Span) -> Result<(Option<ExprId>, Type)> {
        let mut count = None;
        while self.types.has_variable_size(ty)
            && let Some((element, length)) = self.types.array(ty)
        {
            let factor = match length {
                Length::Variable(holder) => {
                    let place = self.add(ExprKind::Entity(holder), Type::SIZE, span)?;
                    self.value(place)?
                }
                Length::Fixed(length) => self.integer(length as i64, Type::SIZE, span),
                Length::Unknown => return Err(self.incomplete(ty, span)),
            };
            count = Some(count.map_or(Ok(factor), |count| self.multiply(count, factor, span))?);
            ty = element;
        }
        Ok((count, ty))
    }

    pub fn incomplete(&self, ty: Type, span: Span) -> Fault {
        let reason = match self.types.shape(ty) {
            Shape::Void => "has no values",
            Shape::Array(..) => "has no length",
            Shape::Function(_) => "is the type of a function",
            _ => "has not been defined here",
        };
        Fault::new(span, format!("{} {reason}, so its size is not known", self.types.describe(ty)))
    }
}
