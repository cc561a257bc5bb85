//! Holds the meanings against Rust's own integers and floats, and the host's floats against the software ones.

use std::cmp::Ordering;

use super::*;
use crate::{BinaryOp, FloatOp, FloatPredicate, IntPredicate};

const NONE: Flags = Flags::empty();

/// Pairs of bit patterns: corners with each other, and random ones of every magnitude.
fn pairs(width: u32) -> Vec<(u128, u128)> {
    let (mask, mut random) = (u128::MAX >> (128 - width), fastrand::Rng::with_seed(width.into()));
    let corners = [0, 1, 2, u128::from(width) - 1, width.into(), mask >> 1, mask ^ mask >> 1, mask - 1, mask];
    let mut any = || (random.u128(..) & mask) >> random.u32(..width) ^ if random.bool() { mask } else { 0 };
    corners.iter().flat_map(|&a| corners.map(|b| (a, b))).chain((0..300).map(|_| (any(), any()))).collect()
}

macro_rules! integer_tests {
    ($($name:ident: $unsigned:ty, $signed:ty;)*) => {$(
        #[test]
        fn $name() {
            use {BinaryOp::*, Intrinsic::*};
            const WIDTH: u32 = <$unsigned>::BITS;
            let int = |value: $unsigned| Int::from_u128(WIDTH, value as u128);
            for (a, b) in pairs(WIDTH).into_iter().map(|(a, b)| (a as $unsigned, b as $unsigned)) {
                let (x, y, both) = (a as $signed, b as $signed, [int(a), int(b)]);
                let cast = |value: Option<$signed>| value.map(|value| value as $unsigned);
                let amount = (b < WIDTH as $unsigned).then_some(b as u32);
                let operations = [
                    (Add, NONE, Some(a.wrapping_add(b))),
                    (Add, Flags::NUW, a.checked_add(b)),
                    (Add, Flags::NSW, cast(x.checked_add(y))),
                    (Sub, Flags::NUW, a.checked_sub(b)),
                    (Sub, Flags::NSW, cast(x.checked_sub(y))),
                    (Mul, NONE, Some(a.wrapping_mul(b))),
                    (Mul, Flags::NUW, a.checked_mul(b)),
                    (Mul, Flags::NSW, cast(x.checked_mul(y))),
                    (UDiv, Flags::EXACT, a.checked_div(b).filter(|_| a % b == 0)),
                    (SDiv, NONE, cast(x.checked_div(y))),
                    (URem, NONE, a.checked_rem(b)),
                    (SRem, NONE, cast(x.checked_rem(y))),
                    (Shl, Flags::NUW, amount.filter(|&by| by <= a.leading_zeros()).map(|by| a << by)),
                    (Shl, Flags::NSW, amount.filter(|&by| by < a.leading_zeros().max(a.leading_ones())).map(|by| a << by)),
                    (LShr, Flags::EXACT, amount.filter(|&by| by <= a.trailing_zeros()).map(|by| a >> by)),
                    (AShr, NONE, cast(amount.map(|by| x >> by))),
                    (Or, Flags::DISJOINT, (a & b == 0).then_some(a | b)),
                ];
                for (op, flags, expected) in operations {
                    assert_eq!(binary(op, flags, &both[0], &both[1]).ok(), expected.map(int), "{op:?} {flags:?} {a} {b}");
                }
                for &predicate in IntPredicate::ALL {
                    let order = if predicate.is_signed() { x.cmp(&y) } else { a.cmp(&b) };
                    assert_eq!(icmp(predicate, NONE, &both[0], &both[1]), Ok(predicate.accepts(order)));
                }
                let intrinsics = [
                    (SMax, x.max(y) as $unsigned),
                    (UMin, a.min(b)),
                    (SCmp, x.cmp(&y) as $signed as $unsigned),
                    (CtPop, a.count_ones() as $unsigned),
                    (BSwap, a.swap_bytes()),
                    (BitReverse, a.reverse_bits()),
                    (SAddSat, x.saturating_add(y) as $unsigned),
                    (SSubSat, x.saturating_sub(y) as $unsigned),
                    (UAddSat, a.saturating_add(b)),
                    (USubSat, a.saturating_sub(b)),
                ];
                let evaluate = |op: Intrinsic, arguments: &[Int]| op.evaluate(Scalar::Int(WIDTH), Scalar::Int(WIDTH), arguments)?.ok();
                for (op, expected) in intrinsics {
                    assert_eq!(evaluate(op, &both[..op.arity()]), Some(int(expected)), "{op:?} {a} {b}");
                }
                assert_eq!(evaluate(Fshl, &[int(a), int(a), int(b)]), Some(int(a.rotate_left(b as u32))));
                assert_eq!(evaluate(UShlSat, &both), amount.map(|by| int(a.saturating_mul(1 << by))));
                let (product, overflows) = x.overflowing_mul(y);
                assert_eq!(Overflowing::SMul.evaluate(&both[0], &both[1]), (int(product as $unsigned), overflows));
                assert_eq!(Overflowing::USub.evaluate(&both[0], &both[1]), (int(a.wrapping_sub(b)), a < b));
            }
        }
    )*};
}

integer_tests! {
    integers_of_16_bits: u16, i16;
    integers_of_64_bits: u64, i64;
    integers_of_128_bits: u128, i128;
}

macro_rules! float_tests {
    ($($name:ident: $float:ty, $kind:expr;)*) => {$(
        #[test]
        fn $name() {
            let (scalar, mut random) = (Scalar::Float($kind), fastrand::Rng::with_seed(1));
            let bits = |value: $float| Int::new($kind.bits(), if value.is_nan() { <$float>::NAN } else { value }.to_bits().into());
            let corners = [0.0, -0.0, 0.5, -2.5, -0.9, 2147483648.0, -9.3e18, <$float>::MAX, <$float>::INFINITY, <$float>::NAN];
            let mut any = || match random.u8(..3) {
                0 => corners[random.usize(..corners.len())],
                1 => <$float>::from_bits(random.u64(..) as _),
                _ => random.i64(..) as $float / (1u64 << random.u32(..64)) as $float,
            };
            for (a, b) in (0..2000).map(|_| (any(), any())) {
                let (x, y) = (bits(a), bits(b));
                for (&op, expected) in FloatOp::ALL.iter().zip([a + b, a - b, a * b, a / b, a % b]) {
                    assert_eq!(float_binary(op, NONE, $kind, &x, &y), Ok(bits(expected)), "{a} {op:?} {b}");
                }
                assert_eq!(fcmp(FloatPredicate::Ult, NONE, $kind, &x, &y), Ok(a.partial_cmp(&b).is_none_or(Ordering::is_lt)));
                let intrinsics = [
                    (Intrinsic::Sqrt, a.sqrt()),
                    (Intrinsic::Floor, a.floor()),
                    (Intrinsic::Round, a.round()),
                    (Intrinsic::RoundEven, a.round_ties_even()),
                    (Intrinsic::Fma, a.mul_add(b, a)),
                    (Intrinsic::FMulAdd, a * b + a),
                ];
                for (op, expected) in intrinsics {
                    let arguments = [x.clone(), y.clone(), x.clone()];
                    assert_eq!(op.evaluate(scalar, scalar, &arguments[..op.arity()]), Some(Ok(bits(expected))), "{op:?} {a} {b}");
                }
                let whole = a.is_finite().then_some(a as i128);
                let truncated = |op, width| cast(op, NONE, scalar, Scalar::Int(width), &x).ok();
                assert_eq!(truncated(CastOp::FpToSi, 32), whole.and_then(|w| i32::try_from(w).ok()).map(|w| Int::signed(32, w.into())));
                assert_eq!(truncated(CastOp::FpToUi, 64), whole.and_then(|w| u64::try_from(w).ok()).map(|w| Int::new(64, w)));
                assert_eq!(classify($kind, &x).intersects(FloatClass::parse("norm").unwrap()), a.is_normal());
                // Quad precision has enough digits for its root to round to the narrower one.
                let (quad, wide) = (Scalar::Float(FloatKind::Fp128), convert_float($kind, FloatKind::Fp128, &x).0);
                let root = Intrinsic::Sqrt.evaluate(quad, quad, &[wide]).unwrap().unwrap();
                assert_eq!(cast(CastOp::FpTrunc, NONE, quad, scalar, &root), Ok(bits(a.sqrt())), "{a}");
            }
            for (value, _) in pairs(64) {
                let convert = |op| cast(op, NONE, Scalar::Int(64), scalar, &Int::from_u128(64, value));
                assert_eq!(convert(CastOp::UiToFp), Ok(bits(value as u64 as $float)));
                assert_eq!(convert(CastOp::SiToFp), Ok(bits(value as i64 as $float)));
            }
        }
    )*};
}

float_tests! {
    floats: f32, FloatKind::Float;
    doubles: f64, FloatKind::Double;
}

#[test]
fn classes_are_read_by_their_words() {
    assert_eq!(FloatClass::parse("nan inf"), Some(FloatClass::NAN | FloatClass::INFINITE));
    assert_eq!(FloatClass::parse("nzero psub"), Some(FloatClass::NEGATIVE_ZERO | FloatClass::POSITIVE_SUBNORMAL));
    assert_eq!(FloatClass::parse("large"), None);
}
