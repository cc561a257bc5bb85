//! Floats. Signs, classes and comparisons are exact; arithmetic is an unknown function, unless it is on constants or
//! on whole numbers, or the world asks for circuits.

use liftlab_ir::meaning::{self, Abnormal, FloatClass, Intrinsic, Scalar as Kind};
use liftlab_ir::{CastOp, Flags, FloatKind, FloatOp, FloatPredicate, Int, Type};
use liftlab_solver::{BitVec, Term};

use super::arithmetic::{outcome, sign_bit};
use super::{Execution, Lanes, Result, Scalar, World, ieee, leaves, spell_node, whole};

/// The flags that allow another result than the exact one.
pub(crate) const RELAXING: Flags = Flags::FAST.difference(Flags::POISONING);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Arithmetic {
    Binary(FloatOp),
    Cast(CastOp),
    Intrinsic(Intrinsic),
}

/// The bits of the fraction, for the formats that are laid out as IEEE 754 says.
pub(super) fn fraction_bits(kind: FloatKind) -> Option<u32> {
    match kind {
        FloatKind::Half => Some(10),
        FloatKind::BFloat => Some(7),
        FloatKind::Float => Some(23),
        FloatKind::Double => Some(52),
        FloatKind::Fp128 => Some(112),
        FloatKind::X86Fp80 | FloatKind::PpcFp128 => None,
    }
}

pub(super) fn is_of_class(world: &mut World, kind: FloatKind, bits: Term, classes: FloatClass) -> Term {
    let Some(fraction) = fraction_bits(kind) else {
        return world.uninterpreted(&format!("is {kind:?} {classes:?}"), &[bits], 1);
    };
    let width = kind.bits() - 1;
    let (is_negative, magnitude) = (world.extract(bits, width, 1), world.trunc(bits, width));
    let (one, infinite) = (BitVec::one(width), BitVec::ones(width).shl(fraction));
    let quiet = infinite.or(&one.shl(fraction - 1));
    // The least magnitude that is subnormal, normal, infinite, a signalling NaN and a quiet one.
    let bounds = [one.clone(), one.shl(fraction), infinite.clone(), infinite.add(&one), quiet];
    let has = |bit: usize| classes.bits() >> bit & 1 == 1;
    let mut found = world.bool(has(1));
    for (rank, bound) in bounds.into_iter().enumerate().rev() {
        let (negative, positive) = if rank == 4 { (has(0), has(0)) } else { (has(5 - rank), has(6 + rank)) };
        let (negative, positive, bound) = (world.bool(negative), world.bool(positive), world.constant(bound));
        let (is_below, belongs) = (world.ult(magnitude, bound), world.ite(is_negative, negative, positive));
        found = world.ite(is_below, belongs, found);
    }
    found
}

/// `chosen` where both are NaNs, and elsewhere `bits`.
pub(super) fn other_nan(world: &mut World, kind: FloatKind, bits: Term, chosen: Term) -> Term {
    let [is_nan, is_allowed] = [bits, chosen].map(|float| is_of_class(world, kind, float, FloatClass::NAN));
    let both = world.and(is_nan, is_allowed);
    world.ite(both, chosen, bits)
}

/// The NaN that an operation makes of these operands: `chosen` if LLVM allows it, and else the usual one.
///
/// It may have either sign. It is quiet and has no payload, or it is one of the operands, perhaps made quiet.
fn computed_nan(world: &mut World, kind: FloatKind, fraction: u32, chosen: Term, operands: &[Term]) -> Term {
    let width = kind.bits() - 1;
    let quiet_bit = BitVec::one(width).shl(fraction - 1);
    let usual = world.constant(BitVec::ones(width).shl(fraction).or(&quiet_bit));
    let (quiet_bit, magnitude) = (world.constant(quiet_bit), world.trunc(chosen, width));
    let mut ways = Vec::new();
    for &operand in operands.iter().filter(|&&operand| world.width(operand) == kind.bits()).collect::<Vec<_>>() {
        let unchanged = world.trunc(operand, width);
        let quieted = world.or(unchanged, quiet_bit);
        let either = [world.eq(magnitude, unchanged), world.eq(magnitude, quieted)];
        let both = [is_of_class(world, kind, operand, FloatClass::NAN), world.any(&either)];
        ways.push(world.all(&both));
    }
    let is_allowed = world.any(&ways);
    let (sign, magnitude) = (world.extract(chosen, width, 1), world.ite(is_allowed, magnitude, usual));
    world.concat(sign, magnitude)
}

/// Whether `nnan` or `ninf` rules out a value.
pub(super) fn breaks_float_promise(world: &mut World, flags: Flags, kind: Kind, bits: Term) -> Term {
    let mut classes = FloatClass::empty();
    classes.set(FloatClass::NAN, flags.contains(Flags::NNAN));
    classes.set(FloatClass::INFINITE, flags.contains(Flags::NINF));
    match kind {
        Kind::Float(kind) if !classes.is_empty() => is_of_class(world, kind, bits, classes),
        _ => world.no,
    }
}

pub(super) fn float_compare(
    world: &mut World,
    predicate: FloatPredicate,
    flags: Flags,
    kind: FloatKind,
    x: [Scalar; 2],
) -> Scalar {
    let (a, b) = (x[0].bits, x[1].bits);
    let bits = if fraction_bits(kind).is_some() {
        let nans = [a, b].map(|bits| is_of_class(world, kind, bits, FloatClass::NAN));
        let (is_unordered, a, b) = (world.any(&nans), rank(world, a), rank(world, b));
        let (unordered, ordered) = (world.bool(predicate as u8 & 8 != 0), order(world, predicate, a, b));
        world.ite(is_unordered, unordered, ordered)
    } else {
        world.uninterpreted(&format!("{predicate:?} {kind:?}"), &[a, b], 1)
    };
    let bits = whole::compare_wholes(world, predicate, kind, [a, b], bits);
    let broken = [a, b].map(|bits| breaks_float_promise(world, flags, Kind::Float(kind), bits));
    outcome(world, bits, &x, &broken)
}

/// The outcome of a comparison of two floats that are ordered as these signed integers are.
pub(super) fn order(world: &mut World, predicate: FloatPredicate, a: Term, b: Term) -> Term {
    let (is_less, is_greater) = (world.slt(a, b), world.slt(b, a));
    let [equal, greater, less] = [1, 2, 4].map(|bit| world.bool(predicate as u8 & bit != 0));
    let not_less = world.ite(is_greater, greater, equal);
    world.ite(is_less, less, not_less)
}

/// A signed integer that is ordered as the float is, with both zeros alike.
fn rank(world: &mut World, bits: Term) -> Term {
    let width = world.width(bits);
    let (is_negative, magnitude) = (world.extract(bits, width - 1, 1), world.trunc(bits, width - 1));
    let magnitude = world.zext(magnitude, width);
    let negated = world.neg(magnitude);
    world.ite(is_negative, negated, magnitude)
}

/// The first operand with the sign of the second: `fneg`, `fabs` and `copysign` are all this.
fn with_sign_of(world: &mut World, kind: FloatKind, magnitude: Term, sign: Term) -> Term {
    let (sign, rest) = (world.extract(sign, kind.bits() - 1, 1), world.trunc(magnitude, kind.bits() - 1));
    world.concat(sign, rest)
}

impl Arithmetic {
    pub(super) fn evaluate(self, from: Kind, to: Kind, operands: &[Int]) -> Option<std::result::Result<Int, Abnormal>> {
        match (self, from, operands) {
            (Self::Binary(op), Kind::Float(kind), [a, b]) => {
                Some(meaning::float_binary(op, Flags::empty(), kind, a, b))
            }
            (Self::Cast(op), _, [a]) => Some(meaning::cast(op, Flags::empty(), from, to, a)),
            (Self::Intrinsic(intrinsic), ..) => intrinsic.evaluate(from, to, operands),
            _ => None,
        }
    }

    /// Whether it has more than one right result even without flags: it may fuse, or return either zero.
    pub fn is_loose(self) -> bool {
        matches!(self, Self::Intrinsic(Intrinsic::FMulAdd | Intrinsic::MinNum | Intrinsic::MaxNum))
    }
}

impl Execution<'_> {
    pub(super) fn negate(&mut self, flags: Flags, kind: FloatKind, value: Scalar) -> Scalar {
        let sign = sign_bit(self.world, kind.bits());
        let opposite = self.world.xor(value.bits, sign);
        let bits = with_sign_of(self.world, kind, value.bits, opposite);
        self.finish_float("fneg", flags, [Kind::Float(kind); 2], &[value], bits)
    }

    pub(super) fn float_arithmetic(
        &mut self,
        op: Arithmetic,
        flags: Flags,
        kinds: [Kind; 2],
        operands: &[Scalar],
    ) -> Scalar {
        let ([from, to], name) = (kinds, format!("{op:?} {kinds:?}"));
        let mut operands = operands.to_vec();
        if let Arithmetic::Binary(FloatOp::Add | FloatOp::Mul) = op {
            operands.sort_by_key(|operand| operand.bits);
        }
        let inputs: Vec<Term> = operands.iter().map(|operand| operand.bits).collect();
        if let (Arithmetic::Intrinsic(Intrinsic::FAbs | Intrinsic::CopySign), Kind::Float(kind)) = (op, from) {
            let sign = inputs.get(1).copied().unwrap_or_else(|| self.world.int(kind.bits(), 0));
            let bits = with_sign_of(self.world, kind, inputs[0], sign);
            return self.finish_float(&name, flags, kinds, &operands, bits);
        }
        let constants: Option<Vec<Int>> = inputs.iter().map(|&input| self.world.as_integer(input)).collect();
        let (mut bits, mut poison) = match constants.and_then(|constants| op.evaluate(from, to, &constants)) {
            Some(Ok(result)) => (self.world.integer(&result), self.world.no),
            Some(Err(_)) => return self.world.poison(to.width()),
            None if self.world.features.has_float_circuits
                && let Some(exact) = ieee::exactly(self.world, op, kinds, &inputs) =>
            {
                exact
            }
            None if matches!(op, Arithmetic::Cast(CastOp::FpToSi | CastOp::FpToUi)) => (
                self.world.uninterpreted(&name, &inputs, to.width()),
                self.world.uninterpreted(&format!("{name} fails"), &inputs, 1),
            ),
            None => match (op, kinds) {
                (Arithmetic::Cast(CastOp::SiToFp), [Kind::Int(..=64), Kind::Float(kind)]) => {
                    (whole::float_from_signed(self.world, kind, inputs[0]), self.world.no)
                }
                (Arithmetic::Cast(CastOp::UiToFp), [Kind::Int(..64), Kind::Float(kind)]) => {
                    let value = self.world.zext(inputs[0], 64);
                    (whole::float_from_signed(self.world, kind, value), self.world.no)
                }
                _ => (self.world.uninterpreted(&name, &inputs, to.width()), self.world.no),
            },
        };
        if flags.contains(Flags::NNEG) {
            let is_negative = self.world.is_negative(inputs[0]);
            poison = self.world.or(poison, is_negative);
        }
        if let (Kind::Float(_), Kind::Float(kind)) = (from, to) {
            bits = match fraction_bits(kind) {
                Some(fraction) if from == to => self.with_computed_nan(kind, fraction, bits, &name, &inputs),
                _ => self.with_some_nan(kind, bits, &name, &inputs),
            };
        }
        if self.world.as_constant(bits).is_none()
            && !self.world.features.has_float_circuits
            && let Some(whole) = whole::whole_result(self.world, op, kinds, &inputs)
        {
            (bits, poison) = (whole::whole_or(self.world, whole, to, bits), self.world.unless(poison, whole.is_exact));
        }
        if op.is_loose() {
            bits = self.choose_result(&name, &inputs, bits);
        }
        let result = self.finish_float(&name, flags, kinds, &operands, bits);
        self.world.poisoned_if(result, poison)
    }

    /// `llvm.fmuladd` may round once or twice. Where the target has none left, the source does as that one has decided.
    pub(super) fn multiply_add(&mut self, flags: Flags, kinds: [Kind; 2], operands: &[Scalar]) -> Scalar {
        let is_constant = operands.iter().all(|operand| self.world.as_constant(operand.bits).is_some());
        match (self.world.features.fuses.filter(|_| !is_constant), operands) {
            (Some(true), _) => self.float_arithmetic(Arithmetic::Intrinsic(Intrinsic::Fma), flags, kinds, operands),
            (Some(false), &[a, b, c]) => {
                // The flags speak of the operands and the result, and not of the product.
                let product = self.float_arithmetic(Arithmetic::Binary(FloatOp::Mul), Flags::empty(), kinds, &[a, b]);
                self.float_arithmetic(Arithmetic::Binary(FloatOp::Add), Flags::empty(), kinds, &[product, c])
            }
            _ => self.float_arithmetic(Arithmetic::Intrinsic(Intrinsic::FMulAdd), flags, kinds, operands),
        }
    }

    /// Which NaN an operation makes is a choice.
    fn with_computed_nan(&mut self, kind: FloatKind, fraction: u32, bits: Term, name: &str, operands: &[Term]) -> Term {
        let is_nan = is_of_class(self.world, kind, bits, FloatClass::NAN);
        if is_nan == self.world.no || self.world.features.is_closed {
            return bits;
        }
        let chosen = self.choose(&format!("NaN of {name}"), operands, kind.bits(), Some(0)).unwrap_or(bits);
        let nan = computed_nan(self.world, kind, fraction, chosen, operands);
        self.world.ite(is_nan, nan, bits)
    }

    /// Where it is not modelled which NaNs can come out, the source can count only on one that the target got.
    fn with_some_nan(&mut self, kind: FloatKind, bits: Term, operation: &str, operands: &[Term]) -> Term {
        if is_of_class(self.world, kind, bits, FloatClass::NAN) == self.world.no {
            return bits;
        }
        let chosen = self.choose_result(&format!("NaN of {operation}"), operands, bits);
        other_nan(self.world, kind, bits, chosen)
    }

    /// Applies the fast-math flags and `!fpmath` to an exact result.
    fn finish_float(
        &mut self,
        name: &str,
        flags: Flags,
        kinds: [Kind; 2],
        operands: &[Scalar],
        mut bits: Term,
    ) -> Scalar {
        let inputs: Vec<Term> = operands.iter().map(|operand| operand.bits).collect();
        let tolerance = self.inst.and_then(|inst| self.module.attachment(inst, "fpmath"));
        if flags.intersects(RELAXING) || tolerance.is_some() {
            let tolerance = tolerance.map(|node| spell_node(self.module, node));
            let purpose = format!("{name} {:?} {tolerance:?}", flags & RELAXING);
            bits = self.choose_result(&purpose, &inputs, bits);
        }
        let mut broken: Vec<Term> =
            inputs.iter().map(|&input| breaks_float_promise(self.world, flags, kinds[0], input)).collect();
        broken.push(breaks_float_promise(self.world, flags, kinds[1], bits));
        outcome(self.world, bits, operands, &broken)
    }

    /// Applies the fast-math flags of a phi, a select or a call to its result.
    pub(super) fn keep_float_promises(&mut self, flags: Flags, ty: Type, mut value: Lanes) -> Result<Lanes> {
        if flags.intersects(Flags::FAST) {
            for (scalar, leaf) in value.iter_mut().zip(leaves(self.module, ty)?) {
                *scalar = self.finish_float("copy", flags, [leaf.kind; 2], &[*scalar], scalar.bits);
            }
        }
        Ok(value)
    }
}
