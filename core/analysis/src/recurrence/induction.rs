//! One loop, seen as the values of its header's phis on some trip.

use liftlab_ir::{BinaryOp, Block, Flags, Inst, Int, Module, Op, Value};

use super::definition::definition;
use super::{Expr, ExprKind};
use crate::Loop;

/// How many instructions one expression may look through. This bounds both recursion and the expression's size.
pub(super) const LOOK_THROUGH: u32 = 48;

/// How many loops around a loop are searched for what its bound and its start have in common.
const OUTER_LOOPS: usize = 4;

/// A loop with a preheader and one latch.
pub(super) struct Induction<'a> {
    pub module: &'a Module,
    pub the_loop: &'a Loop,
    pub preheader: Block,
    pub latch: Block,
}

impl<'a> Induction<'a> {
    pub fn of(module: &'a Module, the_loop: &'a Loop) -> Option<Self> {
        Some(Induction { module, the_loop, preheader: the_loop.preheader(module)?, latch: the_loop.latch(module)? })
    }

    pub fn is_header_phi(&self, value: Value) -> bool {
        phi_block(self.module, value) == Some(self.the_loop.header)
    }

    /// What a phi of the header is given on an edge. `None` for any other value.
    pub fn incoming(&self, value: Value, from: Block) -> Option<Value> {
        if !self.is_header_phi(value) {
            return None;
        }
        self.module.incoming_from(value.as_inst()?, from)
    }

    /// A value in terms of the header's phis and of values from outside the loop, as far as it is arithmetic on them.
    pub fn expr(&self, value: Value) -> Option<Expr> {
        self.expand(value, &mut { LOOK_THROUGH })
    }

    fn expand(&self, value: Value, budget: &mut u32) -> Option<Expr> {
        let closed = Expr::value(self.module, value)?;
        if !self.the_loop.defines(self.module, value) || self.is_header_phi(value) || *budget == 0 {
            return Some(closed);
        }
        *budget -= 1;
        let opened = match self.module.as_operation(value) {
            // A phi with one entry is that value.
            Some((Op::Phi, _, &[only, _])) => self.expand(only, budget),
            _ => definition(self.module, value, &mut |operand| self.expand(operand, budget)),
        };
        Some(opened.unwrap_or(closed))
    }

    /// An expression on the first trip.
    pub fn on_entry(&self, expr: &Expr) -> Expr {
        expr.substitute(&mut |value| Expr::value(self.module, self.incoming(value, self.preheader)?))
    }

    pub fn is_invariant(&self, expr: &Expr) -> bool {
        !expr.any_value(&|value| self.the_loop.defines(self.module, value))
    }

    /// What each trip adds to an expression, if that is a constant: its value on the next trip, less its value now.
    pub fn step(&self, expr: &Expr) -> Option<Int> {
        // Only the phis of the header say what they will be on the next trip.
        if expr.any_value(&|value| self.the_loop.defines(self.module, value) && !self.is_header_phi(value)) {
            return None;
        }
        let mut is_known = true;
        let next = expr.substitute(&mut |value| {
            let next = self.expr(self.incoming(value, self.latch)?);
            is_known &= next.is_some();
            next
        });
        if !is_known {
            return None;
        }
        next.minus(expr).as_constant().cloned()
    }

    /// Whether `value` is a phi's own increment, and is poison where it would wrap.
    pub fn is_increment_without_wrap(&self, value: Value, signed: bool) -> bool {
        let Some((op, flags, &[base, by])) = self.module.as_operation(value) else { return false };
        let Some(by) = self.module.as_int(by) else { return false };
        if self.incoming(base, self.latch) != Some(value) {
            return false;
        }
        // The step is read as a signed number, so the flag helps only if the constant reads the same way for it.
        match op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) if signed => flags.contains(Flags::NSW) && !by.is_signed_min(),
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) => flags.contains(Flags::NUW) && !by.is_negative(),
            Op::Gep(_) => !signed && flags.intersects(Flags::INBOUNDS | Flags::NUSW),
            _ => false,
        }
    }
}

/// An expression with the sums behind its values spelt out, so that `(p + 4 × n) - p` becomes `4 × n`.
pub(super) fn spelt_out(module: &Module, expr: &Expr) -> Expr {
    let mut budget = LOOK_THROUGH;
    expr.substitute(&mut |value| as_sum(module, value, &mut budget))
}

fn as_sum(module: &Module, value: Value, budget: &mut u32) -> Option<Expr> {
    let closed = Expr::value(module, value)?;
    if value.is_constant() || *budget == 0 {
        return Some(closed);
    }
    *budget -= 1;
    match definition(module, value, &mut |operand| as_sum(module, operand, budget)) {
        Some(opened) if matches!(opened.kind(), ExprKind::Sum(..) | ExprKind::Value(_)) => Some(opened),
        _ => Some(closed),
    }
}

/// A sum, less the phis of outer loops that move in step: `end - row` stays what it was before their loop.
pub(super) fn settled(module: &Module, expr: &Expr) -> Expr {
    let mut expr = spelt_out(module, expr);
    for _ in 0..OUTER_LOOPS {
        let (_, terms) = expr.as_sum();
        let mut headers = terms.iter().filter_map(|(_, term)| home_of(module, term));
        let Some(earlier) = headers.find_map(|header| before_loop(module, &expr, header)) else { break };
        expr = earlier;
    }
    expr
}

/// A sum without the phis of a header, if one of the two edges into that leaves their part of the sum as it was. That
/// part then always has the value that it is given on the other edge.
fn before_loop(module: &Module, expr: &Expr, header: Block) -> Option<Expr> {
    let mut part = Expr::constant(Int::zero(expr.width()));
    for (factor, term) in expr.as_sum().1 {
        if home_of(module, &term) == Some(header) {
            part = part.plus(&term.times(&factor));
        }
    }
    let predecessors: Vec<Block> = module.predecessors(header).take(3).collect();
    let edges: [Block; 2] = predecessors.try_into().ok()?;
    let [first, second] = edges.map(|from| {
        let given = part.substitute(&mut |phi| Expr::value(module, module.incoming_from(phi.as_inst()?, from)?));
        spelt_out(module, &given)
    });
    let keeps_part = |given: &Expr| given.minus(&part).as_constant().is_some_and(Int::is_zero);
    if keeps_part(&second) {
        Some(expr.minus(&part).plus(&first))
    } else if keeps_part(&first) {
        Some(expr.minus(&part).plus(&second))
    } else {
        None
    }
}

/// The block of a term that is a phi.
fn home_of(module: &Module, term: &Expr) -> Option<Block> {
    match *term.kind() {
        ExprKind::Value(value) => phi_block(module, value),
        _ => None,
    }
}

fn phi_block(module: &Module, value: Value) -> Option<Block> {
    let inst: Inst = value.as_inst()?;
    if module.op(inst) == Op::Phi { Some(module.block_of(inst)) } else { None }
}
