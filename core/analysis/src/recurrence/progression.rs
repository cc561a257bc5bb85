//! Values to which each trip of one loop adds the same amount.
//!
//! In `for (i = 2; …; i++)`, the product `i * m` starts at `2·m` and has the step `m`. All of this wraps as the value
//! does, so it needs no promise, with one exception: the extension of a counter goes on in step only until the counter
//! wraps. A progression lists the extensions that it has looked through.

use liftlab_ir::{BinaryOp, CastOp, Flags, Int, Module, Op, Value};

use super::definition::definition;
use super::induction::{Induction, LOOK_THROUGH, spelt_out};
use super::{Expr, ExprKind};
use crate::Loop;

#[derive(Clone, Debug, PartialEq)]
pub struct Progression {
    /// The value, unless it is poison, in terms of the header's phis and of values from outside the loop.
    pub now: Expr,
    /// These two have only values from outside the loop.
    pub start: Expr,
    pub step: Expr,
    pub extensions: Vec<Extension>,
}

/// A narrow counter that is extended.
#[derive(Clone, Debug, PartialEq)]
pub struct Extension {
    pub narrow: Expr,
    pub step: Int,
    pub is_signed: bool,
    /// If not, a flag makes it poison from the trip on which it would.
    pub may_wrap: bool,
}

/// Answers questions about one loop.
pub struct Progressions<'a>(Induction<'a>);

impl<'a> Progressions<'a> {
    /// `None` unless the loop has a preheader and one latch.
    pub fn of(module: &'a Module, the_loop: &'a Loop) -> Option<Self> {
        Induction::of(module, the_loop).map(Progressions)
    }

    /// A value in terms of the header's phis and of values from outside the loop, as far as it is arithmetic on them.
    pub fn expr(&self, value: Value) -> Option<Expr> {
        self.0.expr(value)
    }

    pub fn is_invariant(&self, expr: &Expr) -> bool {
        self.0.is_invariant(expr)
    }

    /// An expression on the first trip.
    pub fn on_entry(&self, expr: &Expr) -> Expr {
        self.0.on_entry(expr)
    }

    /// The same as a number, if the sums that lead up to the loop make it one.
    pub fn constant_on_entry(&self, expr: &Expr) -> Option<Int> {
        spelt_out(self.0.module, &self.on_entry(expr)).as_constant().cloned()
    }

    /// Whether a value is a phi of the header whose increment is poison where it would wrap.
    pub fn cannot_wrap(&self, phi: Value, signed: bool) -> bool {
        self.0.incoming(phi, self.0.latch).is_some_and(|next| self.0.is_increment_without_wrap(next, signed))
    }

    /// An invariant value is a progression too, with a step of zero.
    pub fn progression(&self, value: Value) -> Option<Progression> {
        let now = self.open(value, &mut { LOOK_THROUGH })?;
        let mut extensions = Vec::new();
        let step = self.step(&now, &mut extensions)?;
        Some(Progression { start: self.on_entry(&now), now, step, extensions })
    }

    /// The recursion is as deep as the expression, which [`LOOK_THROUGH`] bounds.
    fn step(&self, expr: &Expr, extensions: &mut Vec<Extension>) -> Option<Expr> {
        let zero = Expr::constant(Int::zero(expr.width()));
        if self.is_invariant(expr) {
            return Some(zero);
        }
        match expr.kind() {
            &ExprKind::Value(phi) => {
                let step = self.expr(self.0.incoming(phi, self.0.latch)?)?.minus(expr);
                if self.is_invariant(&step) { Some(step) } else { None }
            }
            ExprKind::Sum(_, terms) => {
                let mut total = zero;
                for (factor, term) in terms {
                    total = total.plus(&self.step(term, extensions)?.times(factor));
                }
                Some(total)
            }
            ExprKind::Binary(op @ (BinaryOp::Mul | BinaryOp::Shl), varying, factor) if self.is_invariant(factor) => {
                Some(self.step(varying, extensions)?.binary(*op, factor))
            }
            ExprKind::Binary(BinaryOp::Mul, factor, varying) if self.is_invariant(factor) => {
                Some(self.step(varying, extensions)?.binary(BinaryOp::Mul, factor))
            }
            ExprKind::Cast(CastOp::Trunc, wide) => Some(self.step(wide, extensions)?.resize(expr.width(), false)),
            ExprKind::Cast(op, narrow) => {
                let step = self.step(narrow, extensions)?.as_constant()?.clone();
                let is_signed = *op == CastOp::SExt;
                let may_wrap = !matches!(*narrow.kind(), ExprKind::Value(phi) if self.cannot_wrap(phi, is_signed));
                extensions.push(Extension { narrow: narrow.clone(), step: step.clone(), is_signed, may_wrap });
                Some(Expr::constant(step.resize_signed(expr.width())))
            }
            _ => None,
        }
    }

    fn can_open(&self, value: Value, budget: u32) -> bool {
        budget > 0 && self.0.the_loop.defines(self.0.module, value) && !self.0.is_header_phi(value)
    }

    /// Like [`Self::expr`], but it takes extensions as far inwards as flags allow: `sext(i + 1)` is `sext(i) + 1`.
    fn open(&self, value: Value, budget: &mut u32) -> Option<Expr> {
        let module = self.0.module;
        let closed = Expr::value(module, value)?;
        if !self.can_open(value, *budget) {
            return Some(closed);
        }
        *budget -= 1;
        let width = closed.width();
        let opened = match module.as_operation(value) {
            Some((Op::Phi, _, &[only, _])) => self.open(only, budget),
            Some((Op::Cast(op @ (CastOp::SExt | CastOp::ZExt)), flags, &[narrow])) => {
                self.extend(narrow, width, op == CastOp::SExt || flags.contains(Flags::NNEG), budget)
            }
            // This is how machine code extends the lower half of a register.
            Some((Op::Binary(BinaryOp::And), _, &[whole, mask]))
                if module.as_int(mask).and_then(Int::to_u64) == Some(u32::MAX.into()) =>
            {
                self.open(whole, budget).map(|whole| whole.resize(32, false).resize(width, false))
            }
            Some((Op::Gep(_), ..)) => definition(module, value, &mut |index| self.extend(index, width, true, budget)),
            _ => definition(module, value, &mut |operand| self.open(operand, budget)),
        };
        Some(opened.unwrap_or(closed))
    }

    fn extend(&self, value: Value, width: u32, signed: bool, budget: &mut u32) -> Option<Expr> {
        let module = self.0.module;
        let is_narrow = module.width_of(value).is_some_and(|own| own < width);
        if is_narrow
            && self.can_open(value, *budget)
            && let Some((op, flags, operands)) = module.as_operation(value)
        {
            *budget -= 1;
            let is_exact = flags.contains(if signed { Flags::NSW } else { Flags::NUW });
            match (op, operands) {
                (Op::Cast(CastOp::ZExt), &[inner]) => return self.extend(inner, width, false, budget),
                (Op::Cast(CastOp::SExt), &[inner]) if signed => return self.extend(inner, width, true, budget),
                (Op::Binary(op), &[a, b])
                    if is_exact
                        && (matches!(op, BinaryOp::Add | BinaryOp::Sub) || a.is_constant() || b.is_constant())
                        && (op != BinaryOp::Shl || b.is_constant()) =>
                {
                    let a = self.extend(a, width, signed, budget)?;
                    return Some(a.binary(op, &self.extend(b, width, signed, budget)?));
                }
                _ => {}
            }
        }
        Some(self.open(value, budget)?.resize(width, signed))
    }
}
