//! Induction variables: values that change by a constant on each trip of a loop.

use std::cell::Cell;

use liftlab_ir::{BinaryOp, Block, CastOp, Flags, Inst, Int, Module, Op, Value};

use crate::{Expr, ExprKind, Loop};

/// How many instructions one expression may look through. This bounds both recursion and the expression's size.
const LOOK_THROUGH: u32 = 48;

/// How many loops around a loop are searched for what its bound and its start have in common.
const OUTER_LOOPS: usize = 4;

/// A loop with a preheader and one latch, seen as the values of its header's phis on some trip.
pub(crate) struct Induction<'a> {
    pub module: &'a Module,
    pub the_loop: &'a Loop,
    pub preheader: Block,
    pub latch: Block,
}

impl<'a> Induction<'a> {
    pub fn of(module: &'a Module, the_loop: &'a Loop) -> Option<Self> {
        Some(Induction { module, the_loop, preheader: the_loop.preheader(module)?, latch: the_loop.latch(module)? })
    }

    pub fn as_header_phi(&self, value: Value) -> Option<Inst> {
        let is_header_phi =
            |&inst: &Inst| self.module.op(inst) == Op::Phi && self.module.block_of(inst) == self.the_loop.header;
        value.as_inst().filter(is_header_phi)
    }

    /// A value in terms of the header's phis and of values from outside the loop, as far as it is arithmetic on them.
    pub fn expr(&self, value: Value) -> Option<Expr> {
        let opens = |value| self.the_loop.defines(self.module, value) && self.as_header_phi(value).is_none();
        Reading { module: self.module, opens: &opens, arithmetic_only: false, budget: Cell::new(LOOK_THROUGH) }
            .read(value)
    }

    /// An expression on the first trip.
    pub fn on_entry(&self, expr: &Expr) -> Expr {
        expr.substitute(&|value| {
            Expr::value(self.module, self.module.incoming_from(self.as_header_phi(value)?, self.preheader)?)
        })
    }

    /// An expression with the sums behind its values spelt out, so that `(p + 4 × n) - p` becomes `4 × n`.
    pub fn spelt_out(&self, expr: &Expr) -> Expr {
        let reading =
            Reading { module: self.module, opens: &|_| true, arithmetic_only: true, budget: Cell::new(LOOK_THROUGH) };
        expr.substitute(&|value| reading.read(value))
    }

    /// A sum, less the phis of outer loops that move in step: `end - row` stays what it was before their loop.
    pub fn settled(&self, expr: &Expr) -> Expr {
        let (module, mut expr) = (self.module, self.spelt_out(expr));
        let home = |term: &Expr| match *term.kind() {
            ExprKind::Value(Value::Inst(phi)) if module.op(phi) == Op::Phi => Some(module.block_of(phi)),
            _ => None,
        };
        let before_loop = |expr: &Expr, header| {
            let phis = expr.as_sum().1.into_iter().filter(|(_, term)| home(term) == Some(header));
            let part = phis.map(|(factor, term)| term.times(&factor)).reduce(|a, b| a.plus(&b))?;
            let over = |from| {
                self.spelt_out(
                    &part.substitute(&|phi| Expr::value(module, module.incoming_from(phi.as_inst()?, from)?)),
                )
            };
            let edges: Vec<Expr> = module.predecessors(header).take(3).map(over).collect();
            let is_kept = |next: &Expr| next.minus(&part).as_constant().is_some_and(Int::is_zero);
            match &edges[..] {
                [first, next] | [next, first] if is_kept(next) => Some(expr.minus(&part).plus(first)),
                _ => None,
            }
        };
        for _ in 0..OUTER_LOOPS {
            let terms = expr.as_sum().1;
            let Some(earlier) = terms.iter().find_map(|(_, term)| before_loop(&expr, home(term)?)) else { break };
            expr = earlier;
        }
        expr
    }

    pub fn is_invariant(&self, expr: &Expr) -> bool {
        !expr.any_value(&|value| self.the_loop.defines(self.module, value))
    }

    /// What each trip adds to an expression, if that is a constant.
    pub fn step(&self, expr: &Expr) -> Option<Int> {
        if expr.any_value(&|value| self.the_loop.defines(self.module, value) && self.as_header_phi(value).is_none()) {
            return None;
        }
        let is_opaque = Cell::new(false);
        let next = expr.substitute(&|value| {
            let next = self.expr(self.module.incoming_from(self.as_header_phi(value)?, self.latch)?);
            is_opaque.set(is_opaque.get() || next.is_none());
            next
        });
        next.minus(expr).as_constant().filter(|_| !is_opaque.get()).cloned()
    }

    /// Whether `value` is a phi's own increment, and is poison where it would wrap.
    pub fn is_increment_without_wrap(&self, value: Value, signed: bool) -> bool {
        let module = self.module;
        let Some((op, flags, &[base, by])) = module.as_operation(value) else { return false };
        let feeds_back =
            self.as_header_phi(base).is_some_and(|phi| module.incoming_from(phi, self.latch) == Some(value));
        let Some(by) = module.as_int(by).filter(|_| feeds_back) else { return false };
        match op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) if signed => flags.contains(Flags::NSW) && !by.is_signed_min(),
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) => flags.contains(Flags::NUW) && !by.is_negative(),
            Op::Gep(_) => !signed && flags.intersects(Flags::INBOUNDS | Flags::NUSW),
            _ => false,
        }
    }
}

/// Turns instructions into an expression.
struct Reading<'a> {
    module: &'a Module,
    /// Whether to look at how a value is computed.
    opens: &'a dyn Fn(Value) -> bool,
    /// Whether to leave a value closed unless it is a sum.
    arithmetic_only: bool,
    budget: Cell<u32>,
}

impl Reading<'_> {
    fn read(&self, value: Value) -> Option<Expr> {
        let closed = Expr::value(self.module, value)?;
        if value.is_constant() || !(self.opens)(value) || self.budget.get() == 0 {
            return Some(closed);
        }
        self.budget.set(self.budget.get() - 1);
        let is_sum = |expr: &Expr| matches!(expr.kind(), ExprKind::Sum(..) | ExprKind::Value(_));
        let opened = value.as_inst().and_then(|inst| self.open(inst, closed.width()));
        Some(opened.filter(|expr| !self.arithmetic_only || is_sum(expr)).unwrap_or(closed))
    }

    fn open(&self, inst: Inst, width: u32) -> Option<Expr> {
        let module = self.module;
        Some(match (module.op(inst), module.operands(inst)) {
            (Op::Binary(BinaryOp::Or), &[a, b]) if module.flags(inst).contains(Flags::DISJOINT) => {
                self.read(a)?.plus(&self.read(b)?)
            }
            (Op::Binary(op), &[a, b]) if module.is_speculatable(inst) => self.read(a)?.binary(op, &self.read(b)?),
            (Op::Cast(CastOp::SExt), &[a]) => self.read(a)?.resize(width, true),
            (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::BitCast), &[a]) => {
                self.read(a)?.resize(width, false)
            }
            (Op::ICmp(predicate), &[a, b]) => self.read(a)?.compare(predicate, &self.read(b)?),
            (Op::Select, &[condition, yes, no]) => self.read(condition)?.select(&self.read(yes)?, &self.read(no)?),
            (Op::Gep(source), [base, indices @ ..]) => {
                let space = module.types.address_space(module.type_of(inst))?;
                let (constant, scaled) =
                    module.gep_offset(source, indices).filter(|_| module.layout().index_bits(space) == width)?;
                scaled.into_iter().try_fold(self.read(*base)?.offset(constant), |sum, (index, stride)| {
                    Some(sum.plus(&self.read(index)?.resize(width, true).times(&Int::new(width, stride))))
                })?
            }
            // A phi with one entry is that value.
            (Op::Phi, &[only, _]) if !self.arithmetic_only => self.read(only)?,
            _ => return None,
        })
    }
}
