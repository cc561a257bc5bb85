//! IEEE 754 arithmetic bit by bit, rounding to nearest even. This is costly to reason about, so a proof asks for it only
//! after it has failed with unknown functions in its place.

use liftlab_ir::meaning::{FloatClass, Scalar as Kind};
use liftlab_ir::{CastOp, FloatKind, FloatOp};
use liftlab_solver::{BitVec, Term};

use super::World;
use super::float::{Arithmetic, fraction_bits};

/// Exponents are signed integers of this width.
const EXPONENT_BITS: u32 = 20;
/// Bits below a sum's last that decide how it is rounded.
const GUARD_BITS: u32 = 3;

#[derive(Clone, Copy)]
struct Format {
    kind: FloatKind,
    fraction: u32,
}

/// `significand × 2^exponent`, or something that is not finite.
#[derive(Clone, Copy)]
struct Number {
    is_negative: Term,
    significand: Term,
    exponent: Term,
    is_infinite: Term,
    is_nan: Term,
}

impl Format {
    fn of(kind: Kind) -> Option<Format> {
        let Kind::Float(kind) = kind else { return None };
        Some(Format { kind, fraction: fraction_bits(kind)? })
    }

    fn bias(self) -> i128 {
        (1 << (self.kind.bits() - self.fraction - 2)) - 1
    }
}

impl World {
    /// The bits of an operation's result and whether it is poison, if there is a circuit for it.
    pub(super) fn exactly(&mut self, op: Arithmetic, [from, to]: [Kind; 2], x: &[Term]) -> Option<(Term, Term)> {
        let bits = match (op, x) {
            (Arithmetic::Binary(op), &[a, b]) => {
                let format = Format::of(from)?;
                let number = self.binary_operation(op, format, [a, b])?;
                let result = self.round(format, number);
                // Any NaN is right. One that is passed on lets `x + -0.0` be `x`.
                let [first, second] = [a, b].map(|bits| self.is_of_class(format.kind, bits, FloatClass::NAN));
                let result = self.ite(second, b, result);
                self.ite(first, a, result)
            }
            (Arithmetic::Cast(CastOp::FpExt | CastOp::FpTrunc), &[a]) => {
                let number = self.unpack(Format::of(from)?, a);
                self.round(Format::of(to)?, number)
            }
            (Arithmetic::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), &[a]) => {
                let is_negative = if op == CastOp::SiToFp { self.is_negative(a) } else { self.no };
                let negated = self.neg(a);
                let (significand, exponent) = (self.ite(is_negative, negated, a), self.int(EXPONENT_BITS, 0));
                let number = Number { is_negative, significand, exponent, is_infinite: self.no, is_nan: self.no };
                self.round(Format::of(to)?, number)
            }
            (Arithmetic::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)), &[a]) => {
                return Some(self.integer_part(Format::of(from)?, a, to.width(), op == CastOp::FpToSi));
            }
            _ => return None,
        };
        Some((bits, self.no))
    }

    fn binary_operation(&mut self, op: FloatOp, format: Format, [a, b]: [Term; 2]) -> Option<Number> {
        let magnitudes = [a, b].map(|bits| self.trunc(bits, format.kind.bits() - 1));
        Some(match op {
            FloatOp::Add | FloatOp::Sub => {
                let sign = super::arithmetic::sign_bit(self, format.kind.bits());
                let b = if op == FloatOp::Sub { self.xor(b, sign) } else { b };
                let is_swapped = self.ult(magnitudes[0], magnitudes[1]);
                let ordered = [self.ite(is_swapped, b, a), self.ite(is_swapped, a, b)];
                let [large, small] = ordered.map(|bits| self.unpack(format, bits));
                self.sum(large, small)
            }
            FloatOp::Mul | FloatOp::Div => {
                let [a, b] = [a, b].map(|bits| self.unpack(format, bits));
                if op == FloatOp::Mul { self.product(a, b) } else { self.quotient(a, b) }
            }
            _ => return None,
        })
    }

    fn unpack(&mut self, format: Format, bits: Term) -> Number {
        let Format { kind, fraction } = format;
        let (field, low) = (self.extract(bits, fraction, kind.bits() - fraction - 1), self.trunc(bits, fraction));
        let is_subnormal = self.equals(field, 0);
        let (hidden, field, one) =
            (self.not(is_subnormal), self.zext(field, EXPONENT_BITS), self.int(EXPONENT_BITS, 1));
        let biased = self.ite(is_subnormal, one, field);
        Number {
            is_negative: self.is_negative(bits),
            significand: self.concat(hidden, low),
            exponent: self.offset(biased, -format.bias() - i128::from(fraction)),
            is_infinite: self.is_of_class(kind, bits, FloatClass::INFINITE),
            is_nan: self.is_of_class(kind, bits, FloatClass::NAN),
        }
    }

    fn offset(&mut self, exponent: Term, by: i128) -> Term {
        let by = self.int(EXPONENT_BITS, by);
        self.add(exponent, by)
    }

    /// So many zeros below a value.
    fn pad(&mut self, value: Term, zeros: u32) -> Term {
        let zeros = self.int(zeros, 0);
        self.concat(value, zeros)
    }

    /// Shifts to the right by an exponent that is not negative, and sets the last bit if any that was set is lost.
    fn shift_sticky(&mut self, value: Term, distance: Term) -> Term {
        let (width, wide) = (self.width(value), self.pad(value, self.width(value)));
        let most = self.int(EXPONENT_BITS, width.into());
        let is_far = self.ult(most, distance);
        let distance = self.ite(is_far, most, distance);
        let distance = self.resize(distance, 2 * width, false);
        let shifted = self.lshr(wide, distance);
        let (kept, lost) = (self.extract(shifted, width, width), self.trunc(shifted, width));
        self.with_sticky(kept, lost)
    }

    fn with_sticky(&mut self, value: Term, rest: Term) -> Term {
        let is_exact = self.equals(rest, 0);
        let (is_inexact, width) = (self.not(is_exact), self.width(value));
        let sticky = self.zext(is_inexact, width);
        self.or(value, sticky)
    }

    /// The same number with the top bit of its significand set, unless that is zero.
    fn normalize(&mut self, number: Number) -> Number {
        let zeros = self.ctlz(number.significand);
        let distance = self.resize(zeros, EXPONENT_BITS, false);
        Number {
            significand: self.shl(number.significand, zeros),
            exponent: self.sub(number.exponent, distance),
            ..number
        }
    }

    /// The first has the greater magnitude.
    fn sum(&mut self, large: Number, small: Number) -> Number {
        let width = self.width(large.significand) + GUARD_BITS + 1;
        let [a, b] = [large, small].map(|number| {
            let padded = self.pad(number.significand, GUARD_BITS);
            self.zext(padded, width)
        });
        let distance = self.sub(large.exponent, small.exponent);
        let (b, subtracts) = (self.shift_sticky(b, distance), self.xor(large.is_negative, small.is_negative));
        let (difference, total) = (self.sub(a, b), self.add(a, b));
        let significand = self.ite(subtracts, difference, total);
        let is_zero = self.equals(significand, 0);
        let (cancels, clashes) = (self.and(subtracts, is_zero), self.and(subtracts, small.is_infinite));
        Number {
            is_negative: self.unless(large.is_negative, cancels),
            significand,
            exponent: self.offset(large.exponent, -i128::from(GUARD_BITS)),
            is_infinite: large.is_infinite,
            is_nan: self.or(large.is_nan, clashes),
        }
    }

    fn product(&mut self, a: Number, b: Number) -> Number {
        let width = 2 * self.width(a.significand);
        let [x, y] = [a, b].map(|number| self.zext(number.significand, width));
        let zeros = [x, y].map(|significand| self.equals(significand, 0));
        let faults = [a.is_nan, b.is_nan, self.and(zeros[0], b.is_infinite), self.and(zeros[1], a.is_infinite)];
        Number {
            is_negative: self.xor(a.is_negative, b.is_negative),
            significand: self.mul(x, y),
            exponent: self.add(a.exponent, b.exponent),
            is_infinite: self.or(a.is_infinite, b.is_infinite),
            is_nan: self.any(&faults),
        }
    }

    fn quotient(&mut self, a: Number, b: Number) -> Number {
        let [a, b] = [a, b].map(|number| self.normalize(number));
        let extra = self.width(a.significand) + GUARD_BITS;
        let dividend = self.pad(a.significand, extra);
        let width = self.width(dividend);
        let (divisor, zero) = (self.zext(b.significand, width), self.int(width, 0));
        let (whole, rest) = (self.udiv(dividend, divisor), self.urem(dividend, divisor));
        let (significand, exponent) = (self.with_sticky(whole, rest), self.sub(a.exponent, b.exponent));
        let zeros = [dividend, divisor].map(|significand| self.equals(significand, 0));
        let faults = [a.is_nan, b.is_nan, self.all(&zeros), self.and(a.is_infinite, b.is_infinite)];
        Number {
            is_negative: self.xor(a.is_negative, b.is_negative),
            significand: self.ite(b.is_infinite, zero, significand),
            exponent: self.offset(exponent, -i128::from(extra)),
            is_infinite: self.or(a.is_infinite, zeros[1]),
            is_nan: self.any(&faults),
        }
    }

    /// The nearest float.
    fn round(&mut self, format: Format, number: Number) -> Term {
        let (kept_bits, magnitude_bits) = (format.fraction + 1, format.kind.bits() - 1);
        let width = self.width(number.significand).max(kept_bits + GUARD_BITS);
        let significand = self.zext(number.significand, width);
        let Number { significand, exponent, .. } = self.normalize(Number { significand, ..number });

        // How far the top bit is above that of the least normal number. Below it, bits are lost.
        let height = self.offset(exponent, i128::from(width) - 2 + format.bias());
        let (is_subnormal, depth, zero) = (self.is_negative(height), self.neg(height), self.int(EXPONENT_BITS, 0));
        let (depth, height) = (self.ite(is_subnormal, depth, zero), self.ite(is_subnormal, zero, height));
        let aligned = self.shift_sticky(significand, depth);
        let (kept, half) =
            (self.extract(aligned, width - kept_bits, kept_bits), self.extract(aligned, width - kept_bits - 1, 1));
        let (rest, is_odd) = (self.trunc(aligned, width - kept_bits - 1), self.trunc(kept, 1));
        let is_tie = self.equals(rest, 0);
        let stays = self.unless(is_tie, is_odd);
        let goes_up = self.unless(half, stays);

        // The hidden bit and a carry from rounding both add to the exponent's field, as they should.
        let field = self.trunc(height, magnitude_bits - format.fraction);
        let (field, kept, goes_up) =
            (self.pad(field, format.fraction), self.zext(kept, magnitude_bits), self.zext(goes_up, magnitude_bits));
        let magnitude = self.add(field, kept);
        let mut magnitude = self.add(magnitude, goes_up);

        let (limit, infinity) =
            (self.int(EXPONENT_BITS, 2 * format.bias()), BitVec::ones(magnitude_bits).shl(format.fraction));
        let exceptions = [
            (self.ule(limit, height), infinity.clone()),
            (self.equals(significand, 0), BitVec::zero(magnitude_bits)),
            (number.is_infinite, infinity),
            (number.is_nan, BitVec::ones(magnitude_bits).shl(format.fraction - 1)),
        ];
        for (applies, bits) in exceptions {
            let bits = self.constant(bits);
            magnitude = self.ite(applies, bits, magnitude);
        }
        self.concat(number.is_negative, magnitude)
    }

    /// Rounds towards zero. Gives the integer, and whether it is out of range.
    fn integer_part(&mut self, format: Format, bits: Term, width: u32, is_signed: bool) -> (Term, Term) {
        let (number, wide) = (self.unpack(format, bits), (format.fraction + width + 2).max(EXPONENT_BITS));
        let (top, limit) =
            (self.offset(number.exponent, format.fraction.into()), self.int(EXPONENT_BITS, width.into()));
        let (significand, distance) = (self.zext(number.significand, wide), self.sext(top, wide));
        // A negative distance shifts everything out.
        let shifted = self.shl(significand, distance);
        let magnitude = self.extract(shifted, format.fraction, width + 2);
        let negated = self.neg(magnitude);
        let value = self.ite(number.is_negative, negated, magnitude);
        let result = self.trunc(value, width);
        let back = self.resize(result, width + 2, is_signed);
        let faults = [number.is_nan, number.is_infinite, self.sle(limit, top), self.ne(back, value)];
        (result, self.any(&faults))
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use liftlab_ir::{Int, meaning};

    use super::*;
    use crate::Subject;

    /// Random bits, often with a fraction that is sparse and an exponent at an edge or near one.
    fn operand(random: &mut Rng, kind: Kind) -> Int {
        let sparse = random.u64(..) << random.u32(..64) >> random.u32(..64);
        let Some(format) = Format::of(kind) else {
            return Int::new(kind.width(), if random.bool() { sparse } else { !sparse });
        };
        let (bias, fraction) = (format.bias() as u64, [sparse, !sparse, 0, random.u64(..)][random.usize(..4)]);
        let field =
            [0, 1, bias, bias + random.u64(..16), 2 * bias, 2 * bias + 1, random.u64(..2 * bias)][random.usize(..7)];
        let sign = u64::from(random.bool()) << (kind.width() - 1);
        Int::new(kind.width(), sign | field << format.fraction | fraction & ((1 << format.fraction) - 1))
    }

    #[test]
    fn circuits_compute_what_the_operations_do() {
        let module = liftlab_ir::read("define void @f() {\n  ret void\n}").unwrap().module;
        let mut world =
            World::new(&[Subject { module: &module, function: module.find_global("f").unwrap() }], 0).unwrap();
        let [half, single, double] = [FloatKind::Half, FloatKind::Float, FloatKind::Double].map(Kind::Float);
        let mut operations = Vec::new();
        for float in [half, single, double] {
            let binary = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div];
            operations.extend(binary.map(|op| (Arithmetic::Binary(op), [float; 2], 2)));
            for int in [1, 8, 64].map(Kind::Int) {
                operations.extend([CastOp::SiToFp, CastOp::UiToFp].map(|op| (Arithmetic::Cast(op), [int, float], 1)));
                operations.extend([CastOp::FpToSi, CastOp::FpToUi].map(|op| (Arithmetic::Cast(op), [float, int], 1)));
            }
        }
        for [narrow, wide] in [[half, single], [single, double]] {
            operations.push((Arithmetic::Cast(CastOp::FpExt), [narrow, wide], 1));
            operations.push((Arithmetic::Cast(CastOp::FpTrunc), [wide, narrow], 1));
        }
        let mut random = Rng::with_seed(1);
        for (op, [from, to], count) in operations {
            for _ in 0..300 * count * count {
                let operands: Vec<Int> = (0..count).map(|_| operand(&mut random, from)).collect();
                let terms: Vec<Term> = operands.iter().map(|operand| world.integer(operand)).collect();
                let (bits, poison) = world.exactly(op, [from, to], &terms).unwrap();
                let found = world.as_integer(bits).filter(|_| poison == world.no);
                let is_nan = |bits: &Int| matches!(to, Kind::Float(kind) if meaning::is_nan(kind, bits));
                let [found, expected] = [found, op.evaluate(from, to, &operands).unwrap().ok()]
                    .map(|result| result.map(|bits| (!is_nan(&bits)).then_some(bits)));
                assert_eq!(found, expected, "{op:?} from {from:?} to {to:?} of {operands:?}");
            }
        }
    }
}
