//! Floats as text: exact digits in any format, rounded once.

use liftlab_ir::meaning::{self, FloatClass};
use liftlab_ir::{FloatKind, Int};
use num_bigint::BigUint;

/// The magnitude of a finite float: a significand times two to an exponent.
pub(super) struct Magnitude {
    significand: u128,
    exponent: i32,
}

/// Decimal digits, of which `point` stand before the point. That may be negative, or more than there are.
struct Digits {
    digits: Vec<u8>,
    point: i64,
}

pub(super) fn is_negative(kind: FloatKind, bits: &Int) -> bool {
    if kind == FloatKind::PpcFp128 { bits.bit(63) } else { bits.is_negative() }
}

impl Magnitude {
    /// The error is the name of an infinity or a NaN.
    pub fn of(kind: FloatKind, bits: &Int) -> Result<Magnitude, &'static str> {
        match meaning::classify(kind, bits) {
            class if class.intersects(FloatClass::NAN) => return Err("nan"),
            class if class.intersects(FloatClass::INFINITE) => return Err("inf"),
            _ => {}
        }
        let quad = meaning::convert_float(kind, FloatKind::Fp128, bits).0.low_u128();
        let (biased, fraction) = ((quad >> 112) as i32 & 0x7fff, quad & ((1 << 112) - 1));
        let significand = fraction | u128::from(biased != 0) << 112;
        if significand == 0 {
            return Ok(Magnitude { significand, exponent: 0 });
        }
        let zeros = significand.trailing_zeros();
        Ok(Magnitude { significand: significand >> zeros, exponent: biased.max(1) - 16383 - 112 + zeros as i32 })
    }

    fn digits(&self) -> Digits {
        // Halving is multiplying by five and moving the point.
        let places = (-self.exponent).max(0);
        let whole = (BigUint::from(self.significand) << self.exponent.max(0)) * BigUint::from(5u8).pow(places as u32);
        let digits = whole.to_radix_be(10);
        Digits { point: digits.len() as i64 - i64::from(places), digits }
    }

    /// `%f`
    pub fn fixed(&self, precision: usize, keeps_point: bool) -> String {
        let digits = self.digits();
        let kept = digits.point + precision as i64;
        digits.rounded(kept).fixed(precision, keeps_point)
    }

    /// `%e`
    pub fn scientific(&self, precision: usize, keeps_point: bool) -> String {
        let digits = self.digits().rounded(precision as i64 + 1);
        let exponent = digits.point - 1;
        format!("{}e{exponent:+03}", Digits { point: 1, ..digits }.fixed(precision, keeps_point))
    }

    /// `%g`
    pub fn general(&self, precision: usize, keeps_zeros: bool) -> String {
        let precision = precision.max(1) as i64;
        let exponent = self.digits().rounded(precision).point - 1;
        let text = match (-4..precision).contains(&exponent) {
            true => self.fixed((precision - 1 - exponent) as usize, true),
            false => self.scientific(precision as usize - 1, true),
        };
        let (number, suffix) = text.split_at(text.find('e').unwrap_or(text.len()));
        if keeps_zeros { text } else { [number.trim_end_matches('0').trim_end_matches('.'), suffix].concat() }
    }
}

/// `%a` for a finite double, without its sign and its `0x`.
pub(super) fn hexadecimal(bits: u64, precision: Option<usize>, keeps_point: bool) -> String {
    let (biased, fraction) = ((bits >> 52) as i32 & 0x7ff, bits & ((1 << 52) - 1));
    let mut significand = fraction | u64::from(biased != 0) << 52;
    let exponent = if significand == 0 { 0 } else { biased.max(1) - 1023 };
    if let Some(dropped) = precision.filter(|&digits| digits < 13).map(|digits| 52 - 4 * digits) {
        significand += (1 << (dropped - 1)) - 1 + (significand >> dropped & 1);
    }
    let mut digits = format!("{:013x}", significand & ((1 << 52) - 1)).into_bytes();
    digits.resize(
        precision.unwrap_or_else(|| digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)),
        b'0',
    );
    let point = if keeps_point || !digits.is_empty() { "." } else { "" };
    format!("{}{point}{}p{exponent:+}", significand >> 52, String::from_utf8_lossy(&digits))
}

impl Digits {
    /// Keeps the first digits, rounding to the nearest and a tie to even.
    fn rounded(mut self, kept: i64) -> Digits {
        let Ok(kept) = usize::try_from(kept) else { return Digits { digits: Vec::new(), ..self } };
        let Some((&next, rest)) = self.digits.get(kept..).and_then(<[u8]>::split_first) else { return self };
        let is_odd = kept > 0 && self.digits[kept - 1] % 2 == 1;
        let goes_up = next > 5 || next == 5 && (is_odd || rest.iter().any(|&digit| digit != 0));
        self.digits.truncate(kept);
        if goes_up {
            while self.digits.pop_if(|digit| *digit == 9).is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => (self.digits, self.point) = (vec![1], self.point + 1),
            }
        }
        self
    }

    fn fixed(&self, precision: usize, keeps_point: bool) -> String {
        let digit =
            |at: i64| char::from(b'0' + usize::try_from(at).ok().and_then(|at| self.digits.get(at)).unwrap_or(&0));
        let whole = (if self.point > 0 { 0 } else { self.point - 1 }..self.point).map(digit);
        let point = (keeps_point || precision > 0).then_some('.');
        whole.chain(point).chain((self.point..self.point + precision as i64).map(digit)).collect()
    }
}
