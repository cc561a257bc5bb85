//! Floating-point arithmetic in every format, rounding to nearest even.

use num_bigint::BigUint;
use rustc_apfloat::{Float, FloatConvert, Round, Status, ieee, ppc};

use super::{Abnormal, FloatClass, classify, poison_if};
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

/// The value of a `float` or a `double`. IEEE 754 fixes what the host computes with it, for everything but NaNs.
#[inline(always)]
pub(super) fn native(kind: FloatKind, bits: &Int) -> Option<f64> {
    match kind {
        FloatKind::Float => Some(f32::from_bits(bits.low_u64() as u32).into()),
        FloatKind::Double => Some(f64::from_bits(bits.low_u64())),
        _ => None,
    }
}

/// The nearest `float` or `double`.
#[inline(always)]
pub(super) fn from_native(kind: FloatKind, value: f64) -> Option<Int> {
    match kind {
        FloatKind::Float => {
            Some(Int::new(32, if value.is_nan() { 0x7fc0_0000 } else { (value as f32).to_bits().into() }))
        }
        FloatKind::Double => Some(Int::new(64, if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() })),
        _ => None,
    }
}

#[inline(always)]
pub fn is_nan(kind: FloatKind, bits: &Int) -> bool {
    native(kind, bits).map_or_else(|| classify(kind, bits).intersects(FloatClass::NAN), f64::is_nan)
}

/// Poison if an operand or result is what `nnan` or `ninf` rules out.
#[inline(always)]
pub fn check_promises(flags: Flags, kind: FloatKind, bits: &Int) -> Result<(), Abnormal> {
    poison_if(flags.contains(Flags::NNAN) && is_nan(kind, bits))?;
    poison_if(flags.contains(Flags::NINF) && classify(kind, bits).intersects(FloatClass::INFINITE))
}

#[inline(always)]
pub fn float_binary(op: FloatOp, flags: Flags, kind: FloatKind, a: &Int, b: &Int) -> Result<Int, Abnormal> {
    // A double has more than twice the digits of a float, so rounding to it first does not change a float's result.
    let natively = match (op, native(kind, a).zip(native(kind, b))) {
        (FloatOp::Add, Some((a, b))) => from_native(kind, a + b),
        (FloatOp::Sub, Some((a, b))) => from_native(kind, a - b),
        (FloatOp::Mul, Some((a, b))) => from_native(kind, a * b),
        (FloatOp::Div, Some((a, b))) => from_native(kind, a / b),
        (FloatOp::Rem, Some((a, b))) => from_native(kind, libm::fmod(a, b)),
        (_, None) => None,
    };
    let result = natively.unwrap_or_else(|| in_format!(kind, F => in_software::<F>(op, decode(a), decode(b))));
    if flags.intersects(Flags::NNAN | Flags::NINF) {
        [a, b, &result].into_iter().try_for_each(|bits| check_promises(flags, kind, bits))?;
    }
    Ok(result)
}

#[inline(never)]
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

#[inline(always)]
pub fn fcmp(predicate: FloatPredicate, flags: Flags, kind: FloatKind, a: &Int, b: &Int) -> Result<bool, Abnormal> {
    check_promises(flags, kind, a)?;
    check_promises(flags, kind, b)?;
    Ok(predicate.accepts(match native(kind, a).zip(native(kind, b)) {
        Some((a, b)) => a.partial_cmp(&b),
        None => compare_in_software(kind, a, b),
    }))
}

fn compare_in_software(kind: FloatKind, a: &Int, b: &Int) -> Option<std::cmp::Ordering> {
    in_format!(kind, F => decode::<F>(a).partial_cmp(&decode::<F>(b)))
}

/// The square root, correctly rounded.
pub(super) fn sqrt(kind: FloatKind, bits: &Int) -> Int {
    if let Some(root) = native(kind, bits).and_then(|value| from_native(kind, libm::sqrt(value))) {
        return root;
    }
    let value = widen(kind, bits);
    if value.is_zero() || !value.is_finite() || value.is_negative() {
        let root = if value.is_negative() && !value.is_zero() { ieee::Quad::NAN } else { value };
        return convert_float(FloatKind::Fp128, kind, &encode(root)).0;
    }
    // The value is an integer times an even power of two. That integer's root gets 120 bits, and one for any rest.
    let shift = (value.ilogb() - 113) & !1;
    let integer = BigUint::from(value.scalbn(-shift).to_u128(128).value) << 126u32;
    let root = integer.sqrt();
    let digits = u128::try_from(&root).unwrap_or_default() << 1 | u128::from(&root * &root != integer);
    // Rounding to quad precision first is harmless only for formats with less than half its digits.
    match kind {
        FloatKind::X86Fp80 => encode(ieee::X87DoubleExtended::from_u128(digits).value.scalbn(shift / 2 - 64)),
        _ => {
            convert_float(FloatKind::Fp128, kind, &encode(ieee::Quad::from_u128(digits).value.scalbn(shift / 2 - 64))).0
        }
    }
}

/// `fptrunc` and `fpext`.
pub(super) fn resize(flags: Flags, from: FloatKind, to: FloatKind, bits: &Int) -> Result<Int, Abnormal> {
    check_promises(flags, from, bits)?;
    let result =
        native(from, bits).and_then(|value| from_native(to, value)).unwrap_or_else(|| convert_float(from, to, bits).0);
    check_promises(flags, to, &result).map(|()| result)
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
    if let Some(whole) = native(kind, bits).filter(|value| (-9e18..9e18).contains(value)).map(|value| value as i64) {
        let result = Int::signed(width, whole);
        let fits =
            if signed { result.to_i64() == Some(whole) } else { whole >= 0 && result.to_u64() == Some(whole as u64) };
        return fits.then_some(result);
    }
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
    let whole = if signed { value.to_i64() } else { value.to_u64().and_then(|whole| whole.try_into().ok()) };
    if let Some(result) =
        whole.filter(|whole| whole.unsigned_abs() < 1 << 53).and_then(|whole| from_native(kind, whole as f64))
    {
        return result;
    }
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

/// The nearest float to an unsigned literal as C writes it, in lower case, and whether it overflows or underflows.
pub fn parse_float(kind: FloatKind, literal: &str, negative: bool) -> Option<(Int, bool)> {
    in_format!(kind, F => {
        let parsed = match literal {
            "inf" | "infinity" => Status::OK.and(F::INFINITY),
            "nan" => Status::OK.and(F::NAN),
            _ => F::from_str_r(literal, Round::NearestTiesToEven).ok()?,
        };
        let value = if negative { -parsed.value } else { parsed.value };
        Some((Int::from_u128(kind.bits(), value.to_bits()), parsed.status.intersects(Status::OVERFLOW | Status::UNDERFLOW)))
    })
}

/// `llvm.fmuladd` may fuse or not. Not fusing is what a machine without the instruction does.
#[inline(always)]
pub fn multiply_add(flags: Flags, kind: FloatKind, [a, b, c]: [&Int; 3]) -> Result<Int, Abnormal> {
    float_binary(FloatOp::Add, flags, kind, &float_binary(FloatOp::Mul, flags, kind, a, b)?, c)
}
