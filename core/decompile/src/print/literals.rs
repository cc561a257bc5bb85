//! Numbers and strings.

use liftlab_ir::{FloatKind, Token};

use super::Printer;
use crate::syntax::Integer;

/// A string in quotes. Whatever is not printable ASCII is escaped, and so is what would be read as a trigraph.
pub(super) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => text.push_str("\\n"),
            b'\t' => text.push_str("\\t"),
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b'?' if text.ends_with('?') => text.push_str("\\?"),
            b' '..=b'~' => text.push(byte.into()),
            // With three digits, a digit that follows is not taken for a part of it.
            _ => text.push_str(&format!("\\{byte:03o}")),
        }
    }
    text + "\""
}

/// The sign of a float, and the rest of it as C. `None` for a NaN whose bits C has no word for.
pub(super) fn float(bits: u128, kind: FloatKind) -> Option<(bool, String)> {
    let sign = 1 << (kind.bits() - 1);
    let magnitude = bits & !sign;
    let (suffix, infinity, quiet) = match kind {
        FloatKind::Float => ("f", 0xff << 23, 1 << 22),
        FloatKind::Double => ("", 0x7ff << 52, 1 << 51),
        _ => ("l", 0xffff << 63, 1 << 62),
    };
    let text = match kind {
        _ if magnitude == infinity => format!("__builtin_inf{suffix}()"),
        _ if magnitude == infinity | quiet => format!("__builtin_nan{suffix}(\"\")"),
        _ if magnitude >> 63 >= infinity >> 63 && kind == FloatKind::X86Fp80 => return None,
        _ if magnitude > infinity => return None,
        FloatKind::Float => format!("{:?}f", f32::from_bits(magnitude as u32)),
        FloatKind::Double => format!("{:?}", f64::from_bits(magnitude as u64)),
        // The 64 digits of a `long double` are an integer, which its exponent scales.
        _ => format!("{:#x}p{}L", magnitude as u64, ((magnitude >> 64) as i32).max(1) - 16383 - 63),
    };
    Some((bits & sign != 0, text))
}

impl Printer<'_, '_> {
    /// A suffix is written only where the digits alone would have another type.
    pub(super) fn integer(&mut self, value: i128, ty: Integer, is_mask: bool) {
        if ty.bits == 1 {
            self.needs.has_bool = true;
            return self.token(Token::Literal, if value == 0 { "false" } else { "true" });
        }
        // The least number is the negation of one that its type does not hold.
        if ty.is_signed && value == ty.range().low {
            self.text("(");
            self.integer(value + 1, ty, false);
            return self.text(" - 1)");
        }
        let is_hex = is_mask && value > 255;
        let is_long = self.unit.dialect.is_long_wide;
        let suffix = match (ty.bits, ty.is_signed) {
            (32, true) => "",
            (32, false) => "u",
            (_, true) if value.abs() > i32::MAX.into() && !is_hex => "",
            (_, true) if is_long => "L",
            (_, true) => "LL",
            (_, false) if is_long => "UL",
            (_, false) => "ULL",
        };
        let digits = if is_hex { format!("{value:#x}{suffix}") } else { format!("{value}{suffix}") };
        self.token(Token::Literal, &digits);
    }
}
