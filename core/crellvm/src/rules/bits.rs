//! Which bits of an operand may be set, unless it is poison.

use liftlab_ir::{BinaryOp, CastOp, Int};

use super::matching::Knowledge;
use crate::syntax::{Atom, Code, Type};

/// How many definitions deep to look. Each has at most three operands.
const DEPTH: u32 = 4;

/// The operands whose definitions were used are added to `inspected`.
pub(super) fn possible_bits(atom: &Atom, width: u32, known: &mut dyn Knowledge, inspected: &mut Vec<Atom>) -> Int {
    Bits { known, inspected }.of(atom, width, DEPTH)
}

struct Bits<'a> {
    known: &'a mut dyn Knowledge,
    inspected: &'a mut Vec<Atom>,
}

/// All bits up to the highest that is set, and so those of any number that is no greater.
fn up_to(most: &Int) -> Int {
    Int::low_mask(most.width(), most.width() - most.leading_zeros())
}

impl Bits<'_> {
    fn of(&mut self, atom: &Atom, width: u32, depth: u32) -> Int {
        if let Some(value) = atom.as_int().filter(|value| value.width() == width) {
            return value.clone();
        }
        let count = self.inspected.len();
        match self.of_definition(atom, width, depth) {
            Some(bits) if !bits.is_all_ones() => {
                self.inspected.push(atom.clone());
                bits
            }
            _ => {
                self.inspected.truncate(count);
                Int::all_ones(width)
            }
        }
    }

    fn of_definition(&mut self, atom: &Atom, width: u32, depth: u32) -> Option<Int> {
        let depth = depth.checked_sub(1)?;
        let definition = self.known.definition(atom).filter(|definition| definition.result == Type::Int(width))?;
        let (Type::Int(from), first) = &definition.operands[0] else { return None };
        let op = match definition.code {
            Code::Binary(op) => op,
            Code::Cast(CastOp::ZExt | CastOp::Trunc) => return Some(self.of(first, *from, depth).resize(width)),
            Code::Cast(CastOp::SExt) => return Some(self.of(first, *from, depth).resize_signed(width)),
            Code::Select => {
                let if_true = self.of(definition.operand(1), width, depth);
                return Some(if_true.or(&self.of(definition.operand(2), width, depth)));
            }
            _ => return None,
        };
        let a = self.of(first, width, depth);
        let b = self.of(definition.operand(1), width, depth);
        let amount = definition.operand(1).as_int().and_then(Int::to_u64).filter(|&amount| amount < width.into());
        match op {
            BinaryOp::And => Some(a.and(&b)),
            BinaryOp::Or | BinaryOp::Xor => Some(a.or(&b)),
            BinaryOp::Shl => Some(a.shl(amount? as u32)),
            BinaryOp::LShr => Some(amount.map_or_else(|| up_to(&a), |amount| a.lshr(amount as u32))),
            BinaryOp::AShr => Some(a.ashr(amount? as u32)),
            // An operand is at most the number that has all its possible bits.
            BinaryOp::Add if !a.add_overflows(&b, false) => Some(up_to(&a.add(&b))),
            BinaryOp::Mul if !a.mul_overflows(&b, false) => Some(up_to(&a.mul(&b))),
            BinaryOp::UDiv => Some(up_to(&a)),
            BinaryOp::URem if !b.is_zero() => Some(up_to(&a).and(&up_to(&b.sub(&Int::one(width))))),
            // Without a negative operand, these are the same as the unsigned ones, or no greater.
            BinaryOp::SDiv | BinaryOp::SRem if !a.is_negative() && !b.is_negative() => Some(up_to(&a)),
            _ => None,
        }
    }
}
