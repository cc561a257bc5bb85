//! Integers of any width, in C's widths.
//!
//! One whose width C lacks is kept in the next wider type, with zeros above it. Each function here takes the IR's width.

use liftlab_ir::{BinaryOp, CastOp, Flags, IntPredicate, Type};

use super::Importer;
use crate::dialect::container;
use crate::graph::{BOOL, Kind, NodeId, Sort, mask};
use crate::refusal::{Reason, Result};

fn is_odd(width: u32) -> bool {
    container(width) != width
}

impl Importer<'_, '_> {
    /// The bits of a scalar type.
    pub(super) fn width(&self, ty: Type) -> u32 {
        self.module.types.bit_size(ty).unwrap_or(0) as u32
    }

    pub(super) fn number(&mut self, width: u32, value: i128) -> NodeId {
        self.graph.integer(container(width), (value as u128 & mask(width)) as i128)
    }

    pub(super) fn select(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        self.emit(Kind::Select, self.graph[a].sort, &[condition, a, b])
    }

    pub(super) fn either(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let yes = self.number(1, 1);
        self.select(a, yes, b)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, width: u32, a: NodeId, b: NodeId) -> NodeId {
        self.flagged(op, width, a, b, Flags::empty())
    }

    pub(super) fn with_constant(&mut self, op: BinaryOp, width: u32, a: NodeId, constant: i128) -> NodeId {
        let b = self.number(width, constant);
        self.binary(op, width, a, b)
    }

    pub(super) fn flagged(&mut self, op: BinaryOp, width: u32, a: NodeId, b: NodeId, flags: Flags) -> NodeId {
        use BinaryOp::*;
        let whole = container(width);
        if width == 1 {
            return self.logical(op, a, b);
        }
        if is_odd(width) {
            let a = if matches!(op, SDiv | SRem | AShr) { self.sign_filled(a, width) } else { a };
            let b = if matches!(op, SDiv | SRem) { self.sign_filled(b, width) } else { b };
            let result = self.binary(op, whole, a, b);
            return if matches!(op, And | Or | Xor | LShr | UDiv | URem) { result } else { self.masked(result, width) };
        }
        // C cannot shift a negative number to the left, but it can multiply one.
        if let (Shl, Some(amount @ 0..=16)) = (op, self.graph.as_integer(b))
            && flags.contains(Flags::NSW)
            && width >= 32
        {
            let factor = self.number(width, 1 << amount);
            return self.emit_with(Kind::Binary(Mul), Sort::Int(width), &[a, factor], flags);
        }
        self.emit_with(Kind::Binary(op), Sort::Int(width), &[a, b], flags)
    }

    fn logical(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        use BinaryOp::*;
        let no = self.number(1, 0);
        match op {
            And | Mul => self.select(a, b, no),
            Or => self.either(a, b),
            Xor | Add | Sub if self.graph.as_integer(b) == Some(-1) => self.emit(Kind::Not, BOOL, &[a]),
            Xor | Add | Sub => self.compare(IntPredicate::Ne, 1, a, b),
            // The only divisor is 1, and the only amount 0.
            URem | SRem => no,
            UDiv | SDiv | Shl | LShr | AShr => a,
        }
    }

    fn masked(&mut self, x: NodeId, width: u32) -> NodeId {
        match is_odd(width) {
            true => self.with_constant(BinaryOp::And, container(width), x, mask(width) as i128),
            false => x,
        }
    }

    /// The same number with copies of its sign above it.
    fn sign_filled(&mut self, x: NodeId, width: u32) -> NodeId {
        if !is_odd(width) {
            return x;
        }
        let whole = container(width);
        let raised = self.with_constant(BinaryOp::Shl, whole, x, (whole - width).into());
        self.with_constant(BinaryOp::AShr, whole, raised, (whole - width).into())
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, width: u32, a: NodeId, b: NodeId) -> NodeId {
        if !predicate.is_signed() {
            return self.emit(Kind::Compare(predicate), BOOL, &[a, b]);
        }
        if width == 1 {
            // With a sign, `true` is -1.
            return self.compare(predicate.with_sign(false), 1, b, a);
        }
        let operands = [self.sign_filled(a, width), self.sign_filled(b, width)];
        self.emit(Kind::Compare(predicate), BOOL, &operands)
    }

    pub(super) fn compare_with(&mut self, predicate: IntPredicate, width: u32, a: NodeId, constant: i128) -> NodeId {
        let b = self.number(width, constant);
        self.compare(predicate, width, a, b)
    }

    /// Compares integers or pointers. C's pointers have no sign.
    pub(super) fn compare_any(&mut self, predicate: IntPredicate, ty: Type, a: NodeId, b: NodeId) -> NodeId {
        let width = self.width(ty);
        if self.module.types.is_ptr(ty) && predicate.is_signed() {
            let [a, b] = [a, b].map(|pointer| self.emit(Kind::Cast(CastOp::PtrToInt), Sort::Int(width), &[pointer]));
            return self.compare(predicate, width, a, b);
        }
        self.compare(predicate, width, a, b)
    }

    pub(super) fn resize(&mut self, x: NodeId, from: u32, to: u32, is_signed: bool) -> NodeId {
        if from == to {
            return x;
        }
        if to == 1 {
            let lowest = self.with_constant(BinaryOp::And, from, x, 1);
            return self.compare_with(IntPredicate::Ne, from, lowest, 0);
        }
        if from == 1 && is_signed {
            let bit = self.resize(x, 1, to, false);
            let zero = self.number(to, 0);
            return self.flagged(BinaryOp::Sub, to, zero, bit, Flags::NSW);
        }
        let op = match (to < from, is_signed) {
            (true, _) => CastOp::Trunc,
            (false, true) => CastOp::SExt,
            (false, false) => CastOp::ZExt,
        };
        let x = if op == CastOp::SExt { self.sign_filled(x, from) } else { x };
        let resized = self.change_width(op, x, container(to), Flags::empty());
        if op == CastOp::ZExt { resized } else { self.masked(resized, to) }
    }

    fn change_width(&mut self, op: CastOp, x: NodeId, width: u32, flags: Flags) -> NodeId {
        if self.graph[x].width() == width {
            return x;
        }
        match self.graph.folded_cast(op, x, width) {
            Some(constant) => constant,
            None => self.emit_with(Kind::Cast(op), Sort::Int(width), &[x], flags),
        }
    }

    pub(super) fn cast(&mut self, op: CastOp, flags: Flags, x: NodeId, from: Type, to: Type) -> Result<NodeId> {
        use CastOp::*;
        let sort = self.dialect.sort(to)?;
        let (old, new) = (self.width(from), self.width(to));
        let is_plain = |width: u32| width > 1 && !is_odd(width);
        Ok(match op {
            Trunc | ZExt | SExt if is_plain(old) && is_plain(new) => self.change_width(op, x, new, flags),
            Trunc | ZExt | SExt => self.resize(x, old, new, op == SExt),
            FpTrunc | FpExt => self.emit(Kind::Cast(op), sort, &[x]),
            FpToSi | FpToUi => self.float_to_integer(op, x, new),
            SiToFp | UiToFp => {
                let whole = self.resize(x, old, container(old).max(8), op == SiToFp);
                self.emit_with(Kind::Cast(op), sort, &[whole], flags)
            }
            PtrToInt | PtrToAddr => {
                let address = self.emit(Kind::Cast(PtrToInt), Sort::Int(old), &[x]);
                self.resize(address, old, new, false)
            }
            IntToPtr => {
                let address = self.resize(x, old, new, false);
                self.emit(Kind::Cast(op), sort, &[address])
            }
            BitCast | AddrSpaceCast => return Err(Reason::Instruction(op.keyword())),
        })
    }

    pub(super) fn float_to_integer(&mut self, op: CastOp, x: NodeId, width: u32) -> NodeId {
        let whole = container(width).max(8);
        let converted = self.emit(Kind::Cast(op), Sort::Int(whole), &[x]);
        self.resize(converted, whole, width, false)
    }
}
