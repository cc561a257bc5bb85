//! Integers of any width, with wrapping arithmetic. Up to 64 bits they are one machine word.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};

/// A string of bits, which each operation reads as signed or unsigned. Both operands must have the same width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// Bits above the width are zero.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Narrow { width: u32, bits: u64 },
    Wide { width: u32, bits: Box<BigUint> },
}

/// Defines a binary operation by what it does to two words, and to two wide values.
macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident: $narrow:expr, $wide:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(&self, other: &Int) -> Int {
            match (&self.0, &other.0) {
                (&Repr::Narrow { width, bits: a }, &Repr::Narrow { bits: b, .. }) => Int::narrow(width, $narrow(a, b)),
                _ => self.wide_binary(other, $wide),
            }
        }
    )*};
}

impl Int {
    #[inline]
    fn narrow(width: u32, bits: u64) -> Int {
        Int(Repr::Narrow { width, bits: bits & (u64::MAX >> (64 - width)) })
    }

    #[cold]
    fn from_big(width: u32, value: &BigInt) -> Int {
        let bits = (value & ((BigInt::from(1) << width) - 1u8)).into_parts().1;
        match width {
            ..=64 => Int::narrow(width, bits.iter_u64_digits().next().unwrap_or(0)),
            _ => Int(Repr::Wide { width, bits: Box::new(bits) }),
        }
    }

    #[cold]
    fn unsigned_big(&self) -> BigInt {
        match &self.0 {
            Repr::Narrow { bits, .. } => BigInt::from(*bits),
            Repr::Wide { bits, .. } => BigInt::from((**bits).clone()),
        }
    }

    #[cold]
    fn signed_big(&self) -> BigInt {
        if self.is_negative() { self.unsigned_big() - (BigInt::from(1) << self.width()) } else { self.unsigned_big() }
    }

    #[cold]
    fn wide_binary(&self, other: &Int, operation: fn(BigInt, BigInt) -> BigInt) -> Int {
        Int::from_big(self.width(), &operation(self.unsigned_big(), other.unsigned_big()))
    }

    /// `value`, truncated or zero-extended.
    #[inline]
    pub fn new(width: u32, value: u64) -> Int {
        if width <= 64 { Int::narrow(width, value) } else { Int(Repr::Wide { width, bits: Box::new(value.into()) }) }
    }

    /// `value`, truncated or sign-extended.
    #[inline]
    pub fn signed(width: u32, value: i64) -> Int {
        if width <= 64 { Int::narrow(width, value as u64) } else { Int::from_big(width, &value.into()) }
    }

    pub fn from_u128(width: u32, value: u128) -> Int {
        if width <= 64 { Int::narrow(width, value as u64) } else { Int::from_big(width, &value.into()) }
    }

    #[inline]
    pub fn from_bool(value: bool) -> Int {
        Int::narrow(1, value.into())
    }

    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Int {
        Int::from_big(width, &BigInt::from_bytes_le(Sign::Plus, bytes))
    }

    /// Reads digits with an optional minus sign, modulo the width.
    pub fn parse(width: u32, digits: &str, radix: u32) -> Option<Int> {
        match i64::from_str_radix(digits, radix) {
            Ok(value) => Some(Int::signed(width, value)),
            Err(_) => Some(Int::from_big(width, &BigInt::parse_bytes(digits.as_bytes(), radix)?)),
        }
    }

    #[inline]
    pub fn zero(width: u32) -> Int {
        Int::new(width, 0)
    }

    pub fn one(width: u32) -> Int {
        Int::new(width, 1)
    }

    #[inline]
    pub fn all_ones(width: u32) -> Int {
        Int::signed(width, -1)
    }

    pub fn signed_min(width: u32) -> Int {
        Int::one(width).shl(width - 1)
    }

    pub fn signed_max(width: u32) -> Int {
        Int::signed_min(width).not()
    }

    /// The value whose lowest `count` bits are set.
    #[inline]
    pub fn low_mask(width: u32, count: u32) -> Int {
        match count {
            ..=64 => Int::new(width, u64::MAX.checked_shr(64 - count).unwrap_or(0)),
            _ => Int::all_ones(width).shl(count).not(),
        }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Narrow { width, .. } | Repr::Wide { width, .. }) = self.0;
        width
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.0 {
            Repr::Narrow { bits, .. } => *bits,
            Repr::Wide { bits, .. } => bits.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// The lowest 128 bits.
    pub fn low_u128(&self) -> u128 {
        u128::from(self.lshr(64).low_u64()) << 64 | u128::from(self.low_u64())
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Narrow { bits, .. } => Some(*bits),
            Repr::Wide { bits, .. } => u64::try_from(&**bits).ok(),
        }
    }

    /// The signed value, if it fits.
    #[inline(always)]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Narrow { width, bits } => Some(sign_extend(width, bits)),
            Repr::Wide { .. } => i64::try_from(self.signed_big()).ok(),
        }
    }

    /// As many bytes as the width needs.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = self.unsigned_big().to_bytes_le().1;
        bytes.resize(self.width().div_ceil(8) as usize, 0);
        bytes
    }

    /// The unsigned value in decimal. `Display` gives the signed one.
    pub fn to_unsigned_string(&self) -> String {
        self.unsigned_big().to_string()
    }

    #[inline(always)]
    pub fn bit(&self, index: u32) -> bool {
        match &self.0 {
            Repr::Narrow { bits, .. } => bits.checked_shr(index).unwrap_or(0) & 1 == 1,
            Repr::Wide { bits, .. } => bits.bit(index.into()),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.to_i64() == Some(-1)
    }

    #[inline(always)]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width() - 1)
    }

    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width() - 1
    }

    /// `k`, if the unsigned value is 2 to the `k`.
    pub fn exact_log2(&self) -> Option<u32> {
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }

    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Repr::Narrow { bits, .. } => bits.count_ones(),
            Repr::Wide { bits, .. } => bits.count_ones() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Narrow { width, bits } => bits.leading_zeros() - (64 - width),
            Repr::Wide { width, bits } => width - bits.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Narrow { width, bits } => bits.trailing_zeros().min(*width),
            Repr::Wide { width, bits } => bits.trailing_zeros().map_or(*width, |zeros| zeros as u32),
        }
    }

    binary! {
        add: u64::wrapping_add, |a, b| a + b;
        sub: u64::wrapping_sub, |a, b| a - b;
        mul: u64::wrapping_mul, |a, b| a * b;
        /// The divisor must not be zero.
        udiv: |a, b| a / b, |a, b| a / b;
        /// The divisor must not be zero.
        urem: |a, b| a % b, |a, b| a % b;
        and: |a, b| a & b, |a, b| a & b;
        or: |a, b| a | b, |a, b| a | b;
        xor: |a, b| a ^ b, |a, b| a ^ b;
    }

    /// Rounds towards zero. The divisor must not be zero.
    pub fn sdiv(&self, other: &Int) -> Int {
        let quotient = self.abs().udiv(&other.abs());
        if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() }
    }

    /// Has the sign of the dividend. The divisor must not be zero.
    pub fn srem(&self, other: &Int) -> Int {
        let remainder = self.abs().urem(&other.abs());
        if self.is_negative() { remainder.neg() } else { remainder }
    }

    #[inline(always)]
    pub fn not(&self) -> Int {
        match self.0 {
            Repr::Narrow { width, bits } => Int::narrow(width, !bits),
            Repr::Wide { width, .. } => Int::from_big(width, &!self.unsigned_big()),
        }
    }

    #[inline]
    pub fn neg(&self) -> Int {
        Int::zero(self.width()).sub(self)
    }

    pub fn abs(&self) -> Int {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// The `x` with `self * x == 1`, which exists for odd values.
    pub fn inverse(&self) -> Option<Int> {
        if !self.bit(0) {
            return None;
        }
        // Newton's iteration doubles the number of correct bits each time.
        let mut inverse = self.clone();
        while !self.mul(&inverse).is_one() {
            inverse = inverse.mul(&Int::new(self.width(), 2).sub(&self.mul(&inverse)));
        }
        Some(inverse)
    }

    /// Shifts by any amount; bits that leave are lost.
    #[inline(always)]
    pub fn shl(&self, amount: u32) -> Int {
        match self.0 {
            Repr::Narrow { width, bits } => Int::narrow(width, bits.checked_shl(amount).unwrap_or(0)),
            Repr::Wide { width, .. } => Int::from_big(width, &(self.unsigned_big() << amount.min(width))),
        }
    }

    #[inline(always)]
    pub fn lshr(&self, amount: u32) -> Int {
        match self.0 {
            Repr::Narrow { width, bits } => Int::narrow(width, bits.checked_shr(amount).unwrap_or(0)),
            Repr::Wide { width, .. } => Int::from_big(width, &(self.unsigned_big() >> amount)),
        }
    }

    #[inline(always)]
    pub fn ashr(&self, amount: u32) -> Int {
        match self.0 {
            Repr::Narrow { width, bits } => Int::narrow(width, (sign_extend(width, bits) >> amount.min(63)) as u64),
            Repr::Wide { width, .. } => Int::from_big(width, &(self.signed_big() >> amount)),
        }
    }

    /// Truncates or zero-extends.
    #[inline(always)]
    pub fn resize(&self, width: u32) -> Int {
        match self.0 {
            Repr::Narrow { bits, .. } => Int::new(width, bits),
            Repr::Wide { .. } => Int::from_big(width, &self.unsigned_big()),
        }
    }

    /// Truncates or sign-extends.
    #[inline(always)]
    pub fn resize_signed(&self, width: u32) -> Int {
        match self.0 {
            Repr::Narrow { width: old, bits } => Int::signed(width, sign_extend(old, bits)),
            Repr::Wide { .. } => Int::from_big(width, &self.signed_big()),
        }
    }

    #[inline(always)]
    pub fn cmp_unsigned(&self, other: &Int) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Narrow { bits: a, .. }, Repr::Narrow { bits: b, .. }) => a.cmp(b),
            _ => self.unsigned_big().cmp(&other.unsigned_big()),
        }
    }

    #[inline(always)]
    pub fn cmp_signed(&self, other: &Int) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
    }

    #[inline(always)]
    pub fn add_overflows(&self, other: &Int, signed: bool) -> bool {
        let sum = self.add(other);
        if signed { sum.xor(self).and(&sum.xor(other)).is_negative() } else { sum.cmp_unsigned(self).is_lt() }
    }

    #[inline(always)]
    pub fn sub_overflows(&self, other: &Int, signed: bool) -> bool {
        if signed {
            self.xor(other).and(&self.xor(&self.sub(other))).is_negative()
        } else {
            self.cmp_unsigned(other).is_lt()
        }
    }

    #[inline(always)]
    pub fn mul_overflows(&self, other: &Int, signed: bool) -> bool {
        let product = self.mul(other);
        match (&self.0, &other.0, signed) {
            (&Repr::Narrow { width, bits: a }, &Repr::Narrow { bits: b, .. }, true) => {
                sign_extend(width, a).checked_mul(sign_extend(width, b)) != product.to_i64()
            }
            (Repr::Narrow { bits: a, .. }, Repr::Narrow { bits: b, .. }, false) => {
                a.checked_mul(*b) != product.to_u64()
            }
            (.., true) => self.signed_big() * other.signed_big() != product.signed_big(),
            (.., false) => self.unsigned_big() * other.unsigned_big() != product.unsigned_big(),
        }
    }
}

#[inline]
fn sign_extend(width: u32, bits: u64) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(value) => value.fmt(f),
            None => self.signed_big().fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {self}", self.width())
    }
}
