//! Floating-point arithmetic in every format, rounding to nearest even.

use rustc_apfloat::{Float, FloatConvert, Round, Status, ieee, ppc};

use super::{Abnormal, poison_if};
use crate::{Flags, FloatKind, FloatOp, FloatPredicate, Int};

/// Evaluates `$body` with `$format` as the software type of a kind of float.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        in_format!($kind, $format => $body; Half: ieee::Half, BFloat: ieee::BFloat, Float: ieee::Single,
            Double: ieee::Double, X86Fp80: ieee::X87DoubleExtended, Fp128: ieee::Quad, PpcFp128: ppc::DoubleDouble)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident: $software:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $software;
                $body
            })*
        }
    };
}

pub(super) use in_format;

pub(super) fn decode<F: Float>(bits: &Int) -> F {
    F::from_bits(bits.low_u128())
}

pub(super) fn encode<F: Float>(value: F) -> Int {
    Int::from_u128(F::BITS as u32, if value.is_nan() { F::NAN } else { value }.to_bits())
}

pub fn is_nan(kind: FloatKind, bits: &Int) -> bool {
    in_format!(kind, F => decode::<F>(bits).is_nan())
}

/// Poison if an operand or result is what `nnan` or `ninf` rules out.
#[inline]
pub(super) fn check_promises(flags: Flags, kind: FloatKind, bits: &Int) -> Result<(), Abnormal> {
    poison_if(flags.contains(Flags::NNAN) && is_nan(kind, bits))?;
    poison_if(flags.contains(Flags::NINF) && in_format!(kind, F => decode::<F>(bits).is_infinite()))
}

/// The host's own arithmetic, which IEEE 754 fixes for everything but NaNs.
macro_rules! natively {
    ($float:ty, $op:expr, $a:expr, $b:expr, $nan:literal) => {{
        let (a, b) = (<$float>::from_bits($a.low_u64() as _), <$float>::from_bits($b.low_u64() as _));
        let result = match $op {
            FloatOp::Add => a + b,
            FloatOp::Sub => a - b,
            FloatOp::Mul => a * b,
            FloatOp::Div => a / b,
            FloatOp::Rem => a % b,
        };
        Int::new($a.width(), if result.is_nan() { $nan } else { result.to_bits().into() })
    }};
}

#[inline]
pub fn float_binary(op: FloatOp, flags: Flags, kind: FloatKind, a: &Int, b: &Int) -> Result<Int, Abnormal> {
    let result = match kind {
        FloatKind::Float => natively!(f32, op, a, b, 0x7fc0_0000),
        FloatKind::Double => natively!(f64, op, a, b, 0x7ff8_0000_0000_0000),
        _ => in_format!(kind, F => in_software::<F>(op, decode(a), decode(b))),
    };
    [a, b, &result].into_iter().try_for_each(|bits| check_promises(flags, kind, bits))?;
    Ok(result)
}

fn in_software<F: Float>(op: FloatOp, a: F, b: F) -> Int {
    let result = match op {
        FloatOp::Add => a + b,
        FloatOp::Sub => a - b,
        FloatOp::Mul => a * b,
        FloatOp::Div => a / b,
        FloatOp::Rem => a.c_fmod(b),
    };
    encode(result.value)
}

/// Flips the sign and nothing else, even of a NaN.
pub fn fneg(flags: Flags, kind: FloatKind, a: &Int) -> Result<Int, Abnormal> {
    check_promises(flags, kind, a)?;
    let signs = if kind == FloatKind::PpcFp128 { 1 << 127 | 1 << 63 } else { 1 << (kind.bits() - 1) };
    Ok(a.xor(&Int::from_u128(kind.bits(), signs)))
}

pub fn fcmp(predicate: FloatPredicate, flags: Flags, kind: FloatKind, a: &Int, b: &Int) -> Result<bool, Abnormal> {
    check_promises(flags, kind, a)?;
    check_promises(flags, kind, b)?;
    Ok(predicate.accepts(in_format!(kind, F => decode::<F>(a).partial_cmp(&decode::<F>(b)))))
}

/// A float in another format, and whether it had to be rounded.
pub fn convert_float(from: FloatKind, to: FloatKind, bits: &Int) -> (Int, bool) {
    // Quad precision holds every value of the other formats, but for pairs of doubles that lie far apart.
    let quad = widen(from, bits);
    let mut rounded = false;
    let result = match to {
        FloatKind::Half => narrow::<ieee::Half>(quad, &mut rounded),
        FloatKind::BFloat => narrow::<ieee::BFloat>(quad, &mut rounded),
        FloatKind::Float => narrow::<ieee::Single>(quad, &mut rounded),
        FloatKind::Double => narrow::<ieee::Double>(quad, &mut rounded),
        FloatKind::X86Fp80 => narrow::<ieee::X87DoubleExtended>(quad, &mut rounded),
        FloatKind::Fp128 => encode(quad),
        FloatKind::PpcFp128 => {
            let high = narrow::<ieee::Double>(quad, &mut rounded);
            let rest = (quad - widen(FloatKind::Double, &high)).value;
            let low = if rest.is_finite() { narrow::<ieee::Double>(rest, &mut rounded) } else { Int::zero(64) };
            Int::from_u128(128, low.low_u128() << 64 | high.low_u128())
        }
    };
    (result, rounded)
}

fn widen(kind: FloatKind, bits: &Int) -> ieee::Quad {
    fn exactly<F: FloatConvert<ieee::Quad>>(bits: &Int) -> ieee::Quad {
        decode::<F>(bits).convert(&mut false).value
    }
    match kind {
        FloatKind::Half => exactly::<ieee::Half>(bits),
        FloatKind::BFloat => exactly::<ieee::BFloat>(bits),
        FloatKind::Float => exactly::<ieee::Single>(bits),
        FloatKind::Double => exactly::<ieee::Double>(bits),
        FloatKind::X86Fp80 => exactly::<ieee::X87DoubleExtended>(bits),
        FloatKind::Fp128 => decode(bits),
        FloatKind::PpcFp128 => {
            let (high, low) = (exactly::<ieee::Double>(&bits.resize(64)), exactly::<ieee::Double>(&bits.lshr(64)));
            if low.is_zero() { high } else { (high + low).value }
        }
    }
}

fn narrow<F: Float>(quad: ieee::Quad, rounded: &mut bool) -> Int
where
    ieee::Quad: FloatConvert<F>,
{
    encode::<F>(quad.convert(rounded).value)
}

/// Rounds towards zero; `None` if the result does not fit.
pub(super) fn to_integer(kind: FloatKind, bits: &Int, width: u32, signed: bool) -> Option<Int> {
    let value = Some(widen(kind, bits)).filter(|value| value.is_finite())?;
    // The significand has 113 bits, so scaling a larger value down to 120 loses nothing.
    let excess = if value.is_zero() { 0 } else { (value.ilogb() - 120).max(0) };
    let scaled = value.abs().scalbn(-excess).to_u128_r(128, Round::TowardZero, &mut false);
    debug_assert!(!scaled.status.contains(Status::INVALID_OP));
    let room = width.max(122 + excess as u32) + 1;
    let magnitude = Int::from_u128(room, scaled.value).shl(excess as u32);
    let exact = if value.is_negative() { magnitude.neg() } else { magnitude };
    let result = exact.resize(width);
    (exact == if signed { result.resize_signed(room) } else { result.resize(room) }).then_some(result)
}

pub(super) fn from_integer(kind: FloatKind, value: &Int, signed: bool) -> Int {
    let negative = signed && value.is_negative();
    let magnitude = if negative { value.neg() } else { value.clone() };
    // Bits below the highest 127 only matter as to whether any is set.
    let excess = (magnitude.width() - magnitude.leading_zeros()).saturating_sub(127);
    let top = magnitude.lshr(excess).low_u128() | u128::from(magnitude.trailing_zeros() < excess);
    in_format!(kind, F => {
        let result = F::from_u128(top).value.scalbn(excess as i32);
        encode(if negative { -result } else { result })
    })
}
