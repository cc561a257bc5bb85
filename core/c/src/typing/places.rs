//! Expressions that stand for a place in memory: `*p`, `a[i]` and `s.m`, and `&`, which goes the other way.

use super::Typer;
use crate::fault::{Fault, Result};
use crate::sources::Span;
use crate::token::Token;
use crate::tree::{ExprId, ExprKind, Storage};
use crate::types::{BitField, Type};

impl Typer<'_, '_> {
    /// Whether it is what C calls an lvalue.
    pub fn is_place(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        matches!(self.kind(self.whole_of(expr)), Entity(_) | String(_) | Literal(_) | Dereference(_))
    }

    /// The record that an expression is a member of, at any depth, or else the expression itself.
    fn whole_of(&self, mut expr: ExprId) -> ExprId {
        while let &ExprKind::Member(record, _) = self.kind(expr) {
            expr = record;
        }
        expr
    }

    pub fn as_bit_field(&self, expr: ExprId) -> Option<BitField> {
        let &ExprKind::Member(record, index) = self.kind(expr) else { return None };
        self.types.member(self.ty(record), index).bits
    }

    /// The bit-field that a value comes straight from. Its width decides how the value is promoted.
    pub(super) fn bit_field_behind(&self, mut value: ExprId) -> Option<BitField> {
        loop {
            value = match *self.kind(value) {
                ExprKind::Load(inner)
                | ExprKind::Held(inner)
                | ExprKind::Assign(inner, _)
                | ExprKind::Comma(_, inner) => inner,
                ExprKind::Update(update) if !update.gives_old_value => update.place,
                _ => return self.as_bit_field(value),
            };
        }
    }

    pub fn dereference(&mut self, operand: ExprId, span: Span) -> Result<ExprId> {
        let pointer = self.value(operand)?;
        match self.types.pointee(self.ty(pointer)) {
            Some(target) => self.add(ExprKind::Dereference(pointer), target, span),
            None => Err(Fault::new(span, format!("`*` needs a pointer, but is given {}", self.describe(pointer)))),
        }
    }

    pub fn address_of(&mut self, place: ExprId, span: Span) -> Result<ExprId> {
        if !self.is_place(place) {
            return Err(Fault::new(span, "this value is not kept anywhere, so it has no address"));
        }
        if self.as_bit_field(place).is_some() {
            return Err(Fault::new(span, "a bit-field has no address"));
        }
        self.require_no_register(place, span)?;
        let pointer = self.types.pointer_to(self.ty(place));
        self.add(ExprKind::Address(place), pointer, span)
    }

    pub(super) fn require_no_register(&self, place: ExprId, span: Span) -> Result<()> {
        if let &ExprKind::Entity(entity) = self.kind(self.whole_of(place))
            && self.tree.entities[entity].storage == Storage::Register
        {
            return Err(Fault::new(span, "a `register` variable has no address"));
        }
        Ok(())
    }

    /// `first[second]`
    pub fn subscript(&mut self, first: ExprId, second: ExprId, span: Span) -> Result<ExprId> {
        let mut pointer = self.value(first)?;
        let mut index = self.value(second)?;
        if self.types.is_pointer(self.ty(index)) && !self.types.is_pointer(self.ty(pointer)) {
            (pointer, index) = (index, pointer);
        }
        let Some(element) = self.types.pointee(self.ty(pointer)).filter(|&ty| !self.types.is_function(ty)) else {
            let message = format!("`[]` needs an array or a pointer, but this is {}", self.describe(pointer));
            return Err(Fault::new(self.span(pointer), message));
        };
        if !self.types.is_integer(self.ty(index)) {
            let message = format!("an index is an integer, but this is {}", self.describe(index));
            return Err(Fault::new(self.span(index), message));
        }
        let address = self.offset(pointer, index, true, span)?;
        self.add(ExprKind::Dereference(address), element, span)
    }

    /// `operand.name` or `operand->name`
    pub fn member(&mut self, operand: ExprId, operator: Token, name: Token) -> Result<ExprId> {
        let span = self.span(operand).to(name.span);
        let mut record = operand;
        if operator.text == "->" {
            if self.types.record(self.ty(operand)).is_some() {
                let message = format!("`->` needs a pointer, but this is {}", self.describe(operand));
                return Err(Fault::new(operator.span, message).help("did you mean `.`?"));
            }
            let pointer = self.value(operand)?;
            if self.types.is_pointer(self.ty(pointer)) {
                record = self.dereference(pointer, self.span(operand))?;
            }
        }
        let ty = self.ty(record);
        if self.types.record(ty).is_none() {
            let message =
                format!("{} is no struct or union, so it has no member `{}`", self.describe(record), name.text);
            let fault = Fault::new(operator.span.to(name.span), message);
            let leads_to_record = self.types.pointee(ty).is_some_and(|target| self.types.record(target).is_some());
            return Err(if leads_to_record && operator.text == "." { fault.help("did you mean `->`?") } else { fault });
        }
        for index in self.path_to_member(ty, name)? {
            let whole = self.ty(record);
            let member_type = self.types.qualified(self.types.member(whole, index).ty, whole.qualifiers);
            record = self.add(ExprKind::Member(record, index), member_type, span)?;
        }
        Ok(record)
    }

    pub fn path_to_member(&self, record: Type, name: Token) -> Result<Vec<usize>> {
        let describe = || self.types.describe(record.unqualified());
        let Some(layout) = self.types.layout(record) else {
            return Err(Fault::new(name.span, format!("{} has no members that are known here", describe())));
        };
        self.types.path_to_member(record, name.text).ok_or_else(|| {
            if layout.is_doubtful {
                return Fault::consequence();
            }
            let fault = Fault::new(name.span, format!("{} has no member `{}`", describe(), name.text));
            fault.suggesting(name.text, layout.names.keys().copied())
        })
    }
}
