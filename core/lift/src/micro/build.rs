//! Writes micro-ops in the style of expressions.

use super::{Atomic, Binary, Condition, Float, Op, Temp, TempKind, Unary, sign_extend};

/// Collects the micro-ops of one instruction. Each method that computes something returns a fresh local temporary.
#[derive(Debug)]
pub struct Builder {
    ops: Vec<Op>,
    locals: u16,
}

impl Builder {
    pub fn new(address: u64) -> Builder {
        let mut ops = Vec::with_capacity(6);
        ops.push(Op::Start { address });
        Builder { ops, locals: 0 }
    }

    pub fn finish(self) -> Vec<Op> {
        self.ops
    }

    pub fn push(&mut self, op: Op) {
        self.ops.push(op);
    }

    fn define(&mut self, bits: u8, op: impl FnOnce(Temp) -> Op) -> Temp {
        let to = Temp { kind: TempKind::Local(self.locals), bits };
        self.locals += 1;
        self.ops.push(op(to));
        to
    }

    pub fn mov(&mut self, to: Temp, from: Temp) {
        debug_assert_eq!(to.bits, from.bits);
        self.push(Op::Unary { op: Unary::Mov, to, a: from });
    }

    pub fn address(&mut self, bits: u8, value: u64) -> Temp {
        self.define(bits, |to| Op::Address { to, value: super::truncate(value, bits) })
    }

    pub fn unary(&mut self, op: Unary, a: Temp) -> Temp {
        self.define(a.bits, |to| Op::Unary { op, to, a })
    }

    /// The low `bits` of `a`, or `a` with zeros above it.
    pub fn zext(&mut self, a: Temp, bits: u8) -> Temp {
        match a.as_constant() {
            Some(value) => Temp::constant(bits, value),
            None => self.resize(Unary::ZExt, a, bits),
        }
    }

    /// The low `bits` of `a`, or `a` with copies of its sign above it.
    pub fn sext(&mut self, a: Temp, bits: u8) -> Temp {
        match a.as_constant() {
            Some(value) if bits <= 64 => Temp::constant(bits, sign_extend(value, a.bits) as u64),
            _ => self.resize(Unary::SExt, a, bits),
        }
    }

    pub fn trunc(&mut self, a: Temp, bits: u8) -> Temp {
        debug_assert!(bits <= a.bits);
        self.zext(a, bits)
    }

    fn resize(&mut self, extension: Unary, a: Temp, bits: u8) -> Temp {
        if bits == a.bits {
            return a;
        }
        let op = if bits < a.bits { Unary::Trunc } else { extension };
        self.define(bits, |to| Op::Unary { op, to, a })
    }

    pub fn binary(&mut self, op: Binary, a: Temp, b: Temp) -> Temp {
        debug_assert_eq!(a.bits, b.bits);
        match (op, a.as_constant(), b.as_constant()) {
            (Binary::Add, Some(0), _) => b,
            (Binary::Add, _, Some(0)) => a,
            _ => self.define(a.bits, |to| Op::Binary { op, to, a, b }),
        }
    }

    /// An operation whose second operand is a constant.
    pub fn binary_with(&mut self, op: Binary, a: Temp, b: i64) -> Temp {
        self.binary(op, a, a.like(b))
    }

    pub fn compare(&mut self, condition: Condition, a: Temp, b: Temp) -> Temp {
        debug_assert_eq!(a.bits, b.bits);
        self.define(1, |to| Op::Compare { condition, to, a, b })
    }

    pub fn equals(&mut self, a: Temp, b: i64) -> Temp {
        self.compare(Condition::Eq, a, a.like(b))
    }

    pub fn select(&mut self, condition: Temp, a: Temp, b: Temp) -> Temp {
        debug_assert_eq!(a.bits, b.bits);
        self.define(a.bits, |to| Op::Select { to, condition, a, b })
    }

    pub fn float(&mut self, op: Float, bits: u8, operands: &[Temp]) -> Temp {
        self.define(bits, |to| Op::Float { op, to, operands: operands.into() })
    }

    pub fn load_state(&mut self, bits: u8, offset: i32) -> Temp {
        self.define(bits, |to| Op::LoadState { to, offset })
    }

    pub fn store_state(&mut self, from: Temp, offset: i32) {
        self.push(Op::StoreState { from, offset });
    }

    pub fn load(&mut self, bits: u8, address: Temp) -> Temp {
        self.define(bits, |to| Op::Load { to, address })
    }

    pub fn store(&mut self, from: Temp, address: Temp) {
        self.push(Op::Store { from, address });
    }

    pub fn atomic(&mut self, op: Atomic, address: Temp, operand: Temp) -> Temp {
        self.define(operand.bits, |to| Op::Atomic { op, to, address, operand })
    }

    pub fn compare_exchange(&mut self, address: Temp, expected: Temp, new: Temp) -> Temp {
        self.define(new.bits, |to| Op::CompareExchange { to, address, expected, new })
    }
}
