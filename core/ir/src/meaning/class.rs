//! The classes of floats, as `llvm.is.fpclass` and `nofpclass` name them.

use rustc_apfloat::{Float, ieee, ppc};

use super::float::{decode, in_format};
use crate::{FloatKind, Int};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FloatClass: u16 {
        const SIGNALLING_NAN = 1 << 0;
        const QUIET_NAN = 1 << 1;
        const NEGATIVE_INFINITE = 1 << 2;
        const NEGATIVE_NORMAL = 1 << 3;
        const NEGATIVE_SUBNORMAL = 1 << 4;
        const NEGATIVE_ZERO = 1 << 5;
        const POSITIVE_ZERO = 1 << 6;
        const POSITIVE_SUBNORMAL = 1 << 7;
        const POSITIVE_NORMAL = 1 << 8;
        const POSITIVE_INFINITE = 1 << 9;

        const NAN = 1 << 0 | 1 << 1;
        const INFINITE = 1 << 2 | 1 << 9;
        const ZERO = 1 << 5 | 1 << 6;
    }
}

impl FloatClass {
    /// Reads the text inside `nofpclass(…)`.
    pub fn parse(text: &str) -> Option<FloatClass> {
        const SINGLE: [&str; 10] = ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
        // A word without its first letter stands for both classes that end in it.
        let class = |word: &str| match word {
            "all" => Some(FloatClass::all().bits()),
            _ => word.parse().ok().or_else(|| {
                let named = SINGLE.iter().zip(0..).filter(|(name, _)| **name == word || name[1..] == *word);
                named.map(|(_, position)| 1 << position).reduce(|a, b| a | b)
            }),
        };
        text.split_whitespace().try_fold(0, |all, word| Some(all | class(word)?)).map(FloatClass::from_bits_truncate)
    }
}

/// The one class that a float is in.
pub fn classify(kind: FloatKind, bits: &Int) -> FloatClass {
    in_format!(kind, F => class_of(decode::<F>(bits)))
}

fn class_of(value: impl Float) -> FloatClass {
    if value.is_nan() {
        return if value.is_signaling() { FloatClass::SIGNALLING_NAN } else { FloatClass::QUIET_NAN };
    }
    let from_zero = [value.is_zero(), value.is_denormal(), value.is_finite()].iter().take_while(|is| !**is).count();
    FloatClass::from_bits_truncate(if value.is_negative() { 1 << (5 - from_zero) } else { 1 << (6 + from_zero) })
}
