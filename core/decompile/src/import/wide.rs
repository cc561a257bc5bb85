//! Integers of more than 128 bits, which compilers make of long rows of bit-fields.
//!
//! The parts of one are *words* of 64 bits, the lowest first. The last has zeros above the integer's own bits.

use liftlab_ir::{BinaryOp, CastOp, Int, IntPredicate, Op, Type, Value};

use super::Importer;
use crate::graph::{NodeId, mask};
use crate::refusal::{Reason, Result};

pub(super) const WORD: u32 = 64;

impl Importer<'_, '_> {
    pub(super) fn wide_width(&self, ty: Type) -> Option<u32> {
        self.module.types.int_width(ty).filter(|&width| width > 128)
    }

    /// The first type among some that is so wide.
    pub(super) fn first_wide(&self, ty: Type, operands: &[Value]) -> Option<Type> {
        let types = operands.iter().map(|&operand| self.module.type_of(operand));
        types.chain([ty]).find(|&ty| self.wide_width(ty).is_some())
    }

    pub(super) fn wide_constant(&mut self, value: &Int) -> Vec<NodeId> {
        let starts = (0..value.width()).step_by(WORD as usize);
        starts.map(|start| self.number(WORD, value.lshr(start).low_u64().into())).collect()
    }

    pub(super) fn wide_operation(&mut self, op: Op, ty: Type, operands: &[Value], wide: Type) -> Result<Vec<NodeId>> {
        use BinaryOp::*;
        self.layout(wide)?;
        self.layout(ty)?;
        let (from, to) = (self.width(self.module.type_of(operands[0])), self.width(ty));
        let amount = operands.get(1).and_then(|&second| self.module.as_int(second)?.to_u64());
        let amount = amount.map(|amount| amount.min(from.into()) as i64);
        let (lowest, is_signed) = match (op, amount) {
            (Op::Cast(cast @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), _) => (0, cast == CastOp::SExt),
            (Op::Binary(Shl), Some(amount)) => (-amount, false),
            (Op::Binary(shift @ (LShr | AShr)), Some(amount)) => (amount, shift == AShr),
            (Op::Binary(And | Or | Xor | Add | Sub) | Op::ICmp(_), _) => {
                (0, matches!(op, Op::ICmp(test) if test.is_signed()))
            }
            (Op::Binary(Shl | LShr | AShr), None) => {
                return Err(Reason::Feature("a shift of more than 128 bits by an amount that varies"));
            }
            _ => return Err(self.dialect.no_type(wide)),
        };
        let a = self.words(operands[0], is_signed)?;
        let words = match op {
            Op::ICmp(predicate) => {
                let b = self.words(operands[1], is_signed)?;
                return Ok(vec![self.compare_words(predicate, &a, &b)]);
            }
            Op::Binary(op) if !op.is_shift() => {
                let b = self.words(operands[1], false)?;
                self.combine_words(op, &a, &b)
            }
            _ => (0..to.div_ceil(WORD))
                .map(|index| self.word_at(&a, lowest + i64::from(index * WORD), is_signed))
                .collect(),
        };
        Ok(self.cut_to(words, to))
    }

    /// The words of an integer of any width, of which the last is extended with or without its sign.
    fn words(&mut self, value: Value, is_signed: bool) -> Result<Vec<NodeId>> {
        let width = self.width(self.module.type_of(value));
        let mut words = self.parts_of(value)?;
        if width <= 128 {
            let whole = words[0];
            let word = |start: u32| {
                let lowered = self.shifted(BinaryOp::LShr, width, whole, start);
                self.resize(lowered, width, WORD, false)
            };
            words = (0..width).step_by(WORD as usize).map(word).collect();
        }
        if let Some(last) = words.last_mut().filter(|_| is_signed) {
            let unused = width.next_multiple_of(WORD) - width;
            let raised = self.shifted(BinaryOp::Shl, WORD, *last, unused);
            *last = self.shifted(BinaryOp::AShr, WORD, raised, unused);
        }
        Ok(words)
    }

    /// The parts of an integer of a width.
    fn cut_to(&mut self, mut words: Vec<NodeId>, width: u32) -> Vec<NodeId> {
        if width <= 128 {
            let mut whole = self.resize(words[0], WORD, width, false);
            if let Some(&high) = words.get(1) {
                let high = self.resize(high, WORD, width, false);
                let raised = self.shifted(BinaryOp::Shl, width, high, WORD);
                whole = self.binary(BinaryOp::Or, width, raised, whole);
            }
            return vec![whole];
        }
        if let Some(last) = words.last_mut().filter(|_| !width.is_multiple_of(WORD)) {
            *last = self.with_constant(BinaryOp::And, WORD, *last, mask(width % WORD) as i128);
        }
        words
    }

    /// The 64 bits from a position on. Below the integer are zeros, and above it zeros or its sign.
    fn word_at(&mut self, words: &[NodeId], position: i64, is_signed: bool) -> NodeId {
        let (index, offset) = (position.div_euclid(WORD.into()), position.rem_euclid(WORD.into()) as u32);
        let mut word = |index: i64| match usize::try_from(index).map(|index| words.get(index)) {
            Ok(Some(&word)) => word,
            Ok(None) if is_signed => self.shifted(BinaryOp::AShr, WORD, words[words.len() - 1], WORD - 1),
            _ => self.number(WORD, 0),
        };
        let (low, high) = (word(index), word(index + 1));
        if offset == 0 {
            return low;
        }
        let lowered = self.shifted(BinaryOp::LShr, WORD, low, offset);
        let raised = self.shifted(BinaryOp::Shl, WORD, high, WORD - offset);
        self.binary(BinaryOp::Or, WORD, raised, lowered)
    }

    fn combine_words(&mut self, op: BinaryOp, a: &[NodeId], b: &[NodeId]) -> Vec<NodeId> {
        let mut words = Vec::new();
        for index in 0..a.len() {
            let mut word = self.binary(op, WORD, a[index], b[index]);
            // A sum has carried if it is less than a term. A difference has borrowed if more was taken than there was.
            if index > 0 && matches!(op, BinaryOp::Add | BinaryOp::Sub) {
                let (less, more) = if op == BinaryOp::Add { (&words[..], a) } else { (a, b) };
                let carries = self.compare_words(IntPredicate::Ult, &less[..index], &more[..index]);
                let carry = self.resize(carries, 1, WORD, false);
                word = self.binary(op, WORD, word, carry);
            }
            words.push(word);
        }
        words
    }

    /// The highest words that differ decide, and only the last has a sign.
    fn compare_words(&mut self, predicate: IntPredicate, a: &[NodeId], b: &[NodeId]) -> NodeId {
        let mut holds = self.compare(predicate.with_sign(false), WORD, a[0], b[0]);
        for index in 1..a.len() {
            let own = if index + 1 == a.len() { predicate } else { predicate.with_sign(false) };
            let differ = self.compare(IntPredicate::Ne, WORD, a[index], b[index]);
            let holds_here = self.compare(own, WORD, a[index], b[index]);
            holds = self.select(differ, holds_here, holds);
        }
        holds
    }
}
