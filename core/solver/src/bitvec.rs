//! Concrete bit-vectors, with the meaning that SMT-LIB gives their operations.

use std::fmt;

use num_bigint::{BigInt, BigUint};

/// A value of one bit or more. Arithmetic wraps, and both operands must have the same width.
///
/// Values of one width are ordered as unsigned numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BitVec {
    width: u32,
    digits: Digits,
}

/// `Narrow` exactly when the width is at most 128. Bits beyond the width are zero.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Digits {
    Narrow(u128),
    Wide(BigUint),
}

impl BitVec {
    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: u128) -> Self {
        assert!(width > 0, "a bit-vector has at least one bit");
        let digits = match width {
            ..=128 => Digits::Narrow(value & (u128::MAX >> (128 - width))),
            _ => Digits::Wide(value.into()),
        };
        Self { width, digits }
    }

    /// `value` in two's complement.
    pub(crate) fn from_signed(width: u32, value: i128) -> Self {
        let magnitude = Self::new(width, value.unsigned_abs());
        if value < 0 { magnitude.neg() } else { magnitude }
    }

    /// The low `width` bits of a little-endian number.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        Self::from_big(width, BigUint::from_bytes_le(bytes))
    }

    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    pub fn one(width: u32) -> Self {
        Self::new(width, 1)
    }

    pub fn ones(width: u32) -> Self {
        Self::one(width).neg()
    }

    /// Two to the power `exponent`, which wraps to zero from the width on.
    pub fn power_of_two(width: u32, exponent: u32) -> Self {
        Self::one(width).shl(exponent)
    }

    /// The value whose `count` low bits are set.
    pub(crate) fn low_mask(width: u32, count: u32) -> Self {
        Self::ones(width).shl(count).not()
    }

    pub(crate) fn from_bits(bits: impl ExactSizeIterator<Item = bool>) -> Self {
        let width = bits.len() as u32;
        let mut bytes = vec![0u8; bits.len().div_ceil(8)];
        for (index, bit) in bits.enumerate() {
            bytes[index / 8] |= u8::from(bit) << (index % 8);
        }
        Self::from_le_bytes(width, &bytes)
    }

    fn from_big(width: u32, value: BigUint) -> Self {
        if width <= 128 {
            let low = value.iter_u64_digits().take(2).rev().fold(0, |high, digit| high << 64 | u128::from(digit));
            return Self::new(width, low);
        }
        Self { width, digits: Digits::Wide(value & ((BigUint::from(1u8) << width) - 1u8)) }
    }

    fn to_big(&self) -> BigUint {
        match &self.digits {
            Digits::Narrow(value) => (*value).into(),
            Digits::Wide(value) => value.clone(),
        }
    }

    pub(crate) fn to_unsigned(&self) -> BigInt {
        self.to_big().into()
    }

    pub(crate) fn to_signed(&self) -> BigInt {
        if self.is_negative() { -self.neg().to_unsigned() } else { self.to_unsigned() }
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.digits {
            Digits::Narrow(value) => Some(*value),
            Digits::Wide(value) => value.try_into().ok(),
        }
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        self.to_signed().try_into().ok()
    }

    /// As many bytes as hold the width, least significant first.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = self.to_big().to_bytes_le();
        bytes.resize(self.width.div_ceil(8) as usize, 0);
        bytes
    }

    /// The value as a shift distance: the width stands for everything beyond it.
    pub(crate) fn distance(&self) -> u32 {
        self.to_u128().map_or(self.width, |value| value.min(self.width.into()) as u32)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub(crate) fn bit(&self, index: u32) -> bool {
        match &self.digits {
            Digits::Narrow(value) => value.unbounded_shr(index) & 1 == 1,
            Digits::Wide(value) => value.bit(index.into()),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.significant_bits() == 0
    }

    pub fn is_one(&self) -> bool {
        self.significant_bits() == 1
    }

    pub(crate) fn is_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    pub(crate) fn count_ones(&self) -> u32 {
        match &self.digits {
            Digits::Narrow(value) => value.count_ones(),
            Digits::Wide(value) => value.count_ones() as u32,
        }
    }

    /// The width less the leading zeros.
    pub(crate) fn significant_bits(&self) -> u32 {
        match &self.digits {
            Digits::Narrow(value) => 128 - value.leading_zeros(),
            Digits::Wide(value) => value.bits() as u32,
        }
    }

    /// The width, for zero.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.digits {
            Digits::Narrow(value) => value.trailing_zeros().min(self.width),
            Digits::Wide(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// The exponent, if this is a power of two.
    pub(crate) fn exact_log2(&self) -> Option<u32> {
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }

    fn combine(
        &self,
        other: &Self,
        narrow: impl Fn(u128, u128) -> u128,
        wide: impl Fn(&BigUint, &BigUint) -> BigUint,
    ) -> Self {
        assert_eq!(self.width, other.width, "operands have the same width");
        match (&self.digits, &other.digits) {
            (Digits::Narrow(a), Digits::Narrow(b)) => Self::new(self.width, narrow(*a, *b)),
            (Digits::Wide(a), Digits::Wide(b)) => Self::from_big(self.width, wide(a, b)),
            _ => unreachable!("the width decides the representation"),
        }
    }

    pub fn add(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_sub, |a, b| (BigUint::from(1u8) << self.width) + a - b)
    }

    pub fn neg(&self) -> Self {
        Self::zero(self.width).sub(self)
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_mul, |a, b| a * b)
    }

    /// All ones for a zero divisor.
    pub fn udiv(&self, other: &Self) -> Self {
        if other.is_zero() { Self::ones(self.width) } else { self.combine(other, |a, b| a / b, |a, b| a / b) }
    }

    /// The dividend for a zero divisor.
    pub fn urem(&self, other: &Self) -> Self {
        if other.is_zero() { self.clone() } else { self.combine(other, |a, b| a % b, |a, b| a % b) }
    }

    /// The inverse of an odd value under multiplication. Each of Newton's steps doubles the bits that are right.
    pub(crate) fn inverse(&self) -> Option<Self> {
        let two = Self::new(self.width, 2);
        let step = |guess: Self, _| guess.mul(&two.sub(&self.mul(&guess)));
        self.bit(0).then(|| (0..=self.width.ilog2()).fold(Self::one(self.width), step))
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn not(&self) -> Self {
        self.xor(&Self::ones(self.width))
    }

    pub fn shl(&self, distance: u32) -> Self {
        match &self.digits {
            Digits::Narrow(value) => Self::new(self.width, value.unbounded_shl(distance)),
            Digits::Wide(value) => Self::from_big(self.width, value << distance.min(self.width)),
        }
    }

    pub fn lshr(&self, distance: u32) -> Self {
        match &self.digits {
            Digits::Narrow(value) => Self::new(self.width, value.unbounded_shr(distance)),
            Digits::Wide(value) => Self::from_big(self.width, value >> distance),
        }
    }

    pub fn ashr(&self, distance: u32) -> Self {
        if self.is_negative() { self.not().lshr(distance).not() } else { self.lshr(distance) }
    }

    /// Less than, as signed numbers.
    pub fn slt(&self, other: &Self) -> bool {
        if self.is_negative() == other.is_negative() { self < other } else { self.is_negative() }
    }

    /// Truncates, or extends with zeros.
    pub fn resize(&self, width: u32) -> Self {
        match &self.digits {
            Digits::Narrow(value) => Self::new(width, *value),
            Digits::Wide(value) => Self::from_big(width, value.clone()),
        }
    }

    pub fn sext(&self, width: u32) -> Self {
        if self.is_negative() { self.not().resize(width).not() } else { self.resize(width) }
    }

    /// The `width` bits from bit `low` upwards.
    pub fn extract(&self, low: u32, width: u32) -> Self {
        self.lshr(low).resize(width)
    }

    /// This value above `low`.
    pub fn concat(&self, low: &Self) -> Self {
        let width = self.width + low.width;
        self.resize(width).shl(low.width).or(&low.resize(width))
    }
}

impl From<bool> for BitVec {
    fn from(value: bool) -> Self {
        Self::new(1, value.into())
    }
}

/// As LLVM prints constants: `true` or `false` for one bit, otherwise signed decimal.
impl fmt::Display for BitVec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.width == 1 { self.bit(0).fmt(f) } else { self.to_signed().fmt(f) }
    }
}

impl fmt::Debug for BitVec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "i{} {self}", self.width)
    }
}
