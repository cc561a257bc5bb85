//! The `printf` family.

use liftlab_ir::{FloatKind, Int};

use super::decimal::{self, Magnitude};
use super::stdio::check_length;
use super::{Context, Plain, Reply, int, size};
use crate::variadic::Cursor;
use crate::{Pointer, Result, Stop};

/// Where the format is among the arguments, and whether a `va_list` follows it or the arguments themselves.
#[derive(Clone, Copy)]
pub(super) enum Format {
    Direct(usize),
    Listed(usize),
}

use Format::{Direct, Listed};

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name {
        "printf" => |c| to_descriptor(c, 1, Direct(0)),
        "vprintf" => |c| to_descriptor(c, 1, Listed(0)),
        "dprintf" => |c| to_descriptor(c, c.size(0)?, Direct(1)),
        "vdprintf" => |c| to_descriptor(c, c.size(0)?, Listed(1)),
        "fprintf" => |c| to_file(c, Direct(1)),
        "vfprintf" => |c| to_file(c, Listed(1)),
        "sprintf" => |c| to_buffer(c, u64::MAX, Direct(1)),
        "vsprintf" => |c| to_buffer(c, u64::MAX, Listed(1)),
        "snprintf" => |c| to_buffer(c, c.size(1)?, Direct(2)),
        "vsnprintf" => |c| to_buffer(c, c.size(1)?, Listed(2)),
        "asprintf" => |c| to_heap(c, Direct(1)),
        "vasprintf" => |c| to_heap(c, Listed(1)),
        "__asprintf_chk" => |c| to_heap(c, Direct(2)),
        "__vasprintf_chk" => |c| to_heap(c, Listed(2)),
        "__printf_chk" => |c| to_descriptor(c, 1, Direct(1)),
        "__vprintf_chk" => |c| to_descriptor(c, 1, Listed(1)),
        "__fprintf_chk" => |c| to_file(c, Direct(2)),
        "__vfprintf_chk" => |c| to_file(c, Listed(2)),
        "__sprintf_chk" => |c| to_buffer(c, u64::MAX, Direct(3)),
        "__vsprintf_chk" => |c| to_buffer(c, u64::MAX, Listed(3)),
        "__snprintf_chk" => |c| to_buffer(c, c.size(1)?, Direct(4)),
        "__vsnprintf_chk" => |c| to_buffer(c, c.size(1)?, Listed(4)),
        _ => return None,
    })
}

fn to_descriptor(c: &mut Context, descriptor: u64, format: Format) -> Result<Reply> {
    let text = render(c, format)?;
    int(c.print(descriptor, &text)?)
}

fn to_file(c: &mut Context, format: Format) -> Result<Reply> {
    let descriptor = c.descriptor(0)?;
    to_descriptor(c, descriptor, format)
}

fn to_buffer(c: &mut Context, room: u64, format: Format) -> Result<Reply> {
    let text = render(c, format)?;
    if room > 0 {
        c.write_string(c.pointer(0)?, &text[..(text.len() as u64).min(room - 1) as usize])?;
    }
    size(text.len() as u64)
}

fn to_heap(c: &mut Context, format: Format) -> Result<Reply> {
    let text = render(c, format)?;
    let copy = c.new_string(&text)?;
    c.memory.store_pointer(c.pointer(0)?, copy).and_then(|()| size(text.len() as u64))
}

impl Format {
    /// The text of the format, and the arguments for it.
    pub(super) fn open(self, c: &mut Context) -> Result<(Vec<u8>, Cursor)> {
        match self {
            Direct(index) => Ok((c.string(index)?, c.rest(index + 1)?.into())),
            Listed(index) => Ok((c.string(index)?, c.listed(index + 1)?)),
        }
    }
}

/// One conversion, such as `%-8.3f`.
#[derive(Default)]
pub(super) struct Conversion {
    pub left_aligned: bool,
    pub zero_padded: bool,
    pub alternate: bool,
    /// What a number that is not negative begins with.
    pub plus: &'static str,
    pub width: usize,
    pub precision: Option<usize>,
    pub letter: u8,
}

pub(super) fn render(c: &mut Context, format: Format) -> Result<Vec<u8>> {
    let (format, mut cursor) = format.open(c)?;
    let (mut rest, mut out) = (&format[..], Vec::new());
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'%' {
            out.push(byte);
            continue;
        }
        let mut conversion = Conversion::read_options(c, &mut rest, &mut cursor)?;
        let length = take_while(&mut rest, |byte| b"hlLqjzt".contains(byte));
        conversion.letter = rest.split_off_first().copied().unwrap_or(0);
        match conversion.letter {
            b'n' => {
                let place = c.next_pointer(&mut cursor)?;
                c.memory.store_int(place, integer_bytes(c, length), out.len() as u64)?;
            }
            _ => out.extend(conversion.convert(c, length, &mut cursor)?),
        }
        check_length(out.len() as u64)?;
    }
    Ok(out)
}

pub(super) fn take_while<'t>(text: &mut &'t [u8], test: impl Fn(&u8) -> bool) -> &'t [u8] {
    text.split_off(..text.iter().take_while(|byte| test(byte)).count()).unwrap_or_default()
}

pub(super) fn take_number(text: &mut &[u8]) -> u64 {
    let digits = take_while(text, u8::is_ascii_digit).iter();
    digits.fold(0, |number: u64, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()))
}

/// The size of the integer that a length modifier stands for.
pub(super) fn integer_bytes(c: &Context, length: &[u8]) -> u64 {
    match length {
        b"hh" => 1,
        b"h" => 2,
        b"" => 4,
        b"l" => c.long_bytes(),
        b"z" | b"t" => c.memory.pointer_bytes(),
        _ => 8,
    }
}

/// The format of `long double`, and the bytes that it takes as an argument.
pub(super) fn long_double(c: &Context) -> (FloatKind, u64) {
    let triple = c.triple();
    match triple.split('-').next().unwrap_or_default() {
        _ if triple.contains("msvc") => (FloatKind::Double, 8),
        "x86_64" => (FloatKind::X86Fp80, 16),
        "i386" | "i486" | "i586" | "i686" => (FloatKind::X86Fp80, 12),
        "powerpc64" | "powerpc64le" => (FloatKind::PpcFp128, 16),
        "aarch64" | "riscv64" | "riscv32" | "wasm32" | "mips64" if !triple.contains("apple") => (FloatKind::Fp128, 16),
        _ => (FloatKind::Double, 8),
    }
}

impl Conversion {
    /// Reads the flags, the width and the precision.
    fn read_options(c: &mut Context, text: &mut &[u8], cursor: &mut Cursor) -> Result<Conversion> {
        let flags = take_while(text, |byte| b"-+ #0'".contains(byte));
        let mut number = |text: &mut &[u8]| match text.strip_prefix(b"*") {
            Some(rest) => {
                *text = rest;
                c.next_int(cursor, 4).map(|value| i64::from(value as i32))
            }
            None => Ok(take_number(text).min(i64::MAX as u64) as i64),
        };
        let width = number(text)?;
        let precision = if take_while(text, |&byte| byte == b'.').is_empty() { -1 } else { number(text)? };
        check_length(width.unsigned_abs().max(precision.max(0) as u64))?;
        let has = |flag| flags.contains(&flag);
        Ok(Conversion {
            left_aligned: has(b'-') || width < 0,
            zero_padded: has(b'0'),
            alternate: has(b'#'),
            plus: if has(b'+') {
                "+"
            } else if has(b' ') {
                " "
            } else {
                ""
            },
            width: width.unsigned_abs() as usize,
            precision: precision.try_into().ok(),
            letter: 0,
        })
    }

    fn convert(&self, c: &mut Context, length: &[u8], cursor: &mut Cursor) -> Result<Vec<u8>> {
        Ok(match (self.letter, length) {
            (b'%', _) => vec![b'%'],
            (b'c', b"") => self.pad("", &[c.next_int(cursor, 4)? as u8], false),
            (b's', b"") => {
                let (text, most) = (c.next_pointer(cursor)?, self.precision.map_or(u64::MAX, |most| most as u64));
                self.pad("", c.memory.read_until(text, 0, most)?, false)
            }
            (b'p', _) => match c.next_pointer(cursor)? {
                Pointer { address: 0, .. } => self.pad("", b"(nil)", false),
                pointer => self.pad("0x", format!("{:x}", pointer.address).as_bytes(), self.zero_padded),
            },
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b', _) => {
                let bytes = integer_bytes(c, length);
                self.integer(&Int::new(8 * bytes as u32, c.next_int(cursor, bytes.max(4))?))
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', b"L") => {
                let (kind, bytes) = long_double(c);
                let place = c.next_float(cursor, bytes)?;
                self.float(kind, &c.memory.load_bits(place, kind.bits())?)
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A', b"" | b"l") => {
                let place = c.next_float(cursor, 8)?;
                self.float(FloatKind::Double, &c.memory.load_bits(place, 64)?)
            }
            _ => {
                let conversion = [length, &[self.letter]].concat().escape_ascii().to_string();
                return Err(Stop::unsupported(format!("`printf` does not know the conversion `%{conversion}`")));
            }
        })
    }

    pub fn integer(&self, value: &Int) -> Vec<u8> {
        let is_signed = matches!(self.letter, b'd' | b'i');
        let magnitude = if is_signed { value.abs() } else { value.clone() }.low_u64();
        let (digits, prefix) = match self.letter {
            b'x' => (format!("{magnitude:x}"), "0x"),
            b'X' => (format!("{magnitude:X}"), "0X"),
            b'b' => (format!("{magnitude:b}"), "0b"),
            b'o' => (format!("{magnitude:o}"), ""),
            _ => (magnitude.to_string(), ""),
        };
        let digits = digits.trim_start_matches('0');
        let least_zeros = usize::from(self.alternate && self.letter == b'o');
        let zeros = "0".repeat(self.precision.unwrap_or(1).saturating_sub(digits.len()).max(least_zeros));
        let prefix = match is_signed {
            true if value.is_negative() => "-",
            true => self.plus,
            false if self.alternate && magnitude != 0 => prefix,
            false => "",
        };
        self.pad(prefix, (zeros + digits).as_bytes(), self.zero_padded && self.precision.is_none())
    }

    pub fn float(&self, kind: FloatKind, bits: &Int) -> Vec<u8> {
        let mut prefix = if decimal::is_negative(kind, bits) { "-" } else { self.plus }.to_owned();
        let (magnitude, precision) = (Magnitude::of(kind, bits), self.precision.unwrap_or(6));
        let mut text = match (&magnitude, self.letter.to_ascii_lowercase()) {
            (&Err(name), _) => name.to_owned(),
            (Ok(magnitude), b'f') => magnitude.fixed(precision, self.alternate),
            (Ok(magnitude), b'e') => magnitude.scientific(precision, self.alternate),
            (Ok(magnitude), b'g') => magnitude.general(precision, self.alternate),
            (Ok(_), _) => {
                prefix.push_str("0x");
                decimal::hexadecimal(bits.low_u64(), self.precision, self.alternate)
            }
        };
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            text.make_ascii_uppercase();
        }
        self.pad(&prefix, text.as_bytes(), self.zero_padded && magnitude.is_ok())
    }

    fn pad(&self, prefix: &str, body: &[u8], with_zeros: bool) -> Vec<u8> {
        let (prefix, missing) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        match (self.left_aligned, with_zeros) {
            (true, _) => [prefix, body, &vec![b' '; missing]].concat(),
            (false, true) => [prefix, &vec![b'0'; missing], body].concat(),
            (false, false) => [&vec![b' '; missing], prefix, body].concat(),
        }
    }
}
