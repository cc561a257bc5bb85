//! `std::cin`, `std::cout`, `std::cerr` and `std::clog` of libstdc++, where pointers have 64 bits.
//!
//! The library's headers read and write the fields of a stream directly, so these are where libstdc++ has them.

use liftlab_ir::{FloatKind, Int};

use super::string::Text;
use crate::library::characters::is_space;
use crate::library::numbers::{read_float, read_integer};
use crate::library::printf::{Conversion, long_double};
use crate::library::stdio::check_length;
use crate::library::{Context, Plain, Reply, Routine, Task, call, int, pointer, size, void};
use crate::{Memory, Owner, Pointer, Result, Stop};

/// The offsets of fields in `basic_ios`, which is a virtual base of each stream. The descriptor is our own.
const PRECISION: u64 = 8;
const WIDTH: u64 = 16;
const FLAGS: u64 = 24;
const STATE: u64 = 32;
const DESCRIPTOR: u64 = 64;
const FILL: u64 = 224;
const CTYPE: u64 = 240;
/// In `ctype<char>`, a flag that the table for `widen` is ready, and that table.
const WIDEN: u64 = 56;

const BOOL_ALPHA: u64 = 1;
const DECIMAL: u64 = 1 << 1;
const FIXED: u64 = 1 << 2;
const HEXADECIMAL: u64 = 1 << 3;
const INTERNAL: u64 = 1 << 4;
const LEFT: u64 = 1 << 5;
const OCTAL: u64 = 1 << 6;
const SCIENTIFIC: u64 = 1 << 8;
const SHOW_BASE: u64 = 1 << 9;
const SHOW_POINT: u64 = 1 << 10;
const SHOW_PLUS: u64 = 1 << 11;
const SKIP_SPACES: u64 = 1 << 12;
const UPPER_CASE: u64 = 1 << 14;

const BAD: u64 = 1;
const ENDED: u64 = 2;
const FAILED: u64 = 4;

/// The mangled types of numbers.
const NUMBERS: [&str; 13] = ["b", "s", "t", "i", "j", "l", "m", "x", "y", "f", "d", "e", "PKv"];

pub(super) fn define_variable(memory: &mut Memory, name: &str, stream: Pointer) -> Result<bool> {
    let (descriptor, offset) = match name {
        "_ZSt3cin" => (0, 16),
        "_ZSt4cout" => (1, 8),
        "_ZSt4cerr" | "_ZSt4clog" => (2, 8),
        _ => return Ok(false),
    };
    let base = stream.plus(offset);
    if memory.pointer_bytes() != 8 || !memory.is_dereferenceable(base.plus(CTYPE), 8) {
        return Ok(false);
    }
    let table = memory.allocate_static(24, 0, 8, Owner::Library)?;
    memory.store_int(table, 8, offset)?;
    memory.store_pointer(stream, table.plus(24))?;
    let ctype = memory.allocate_static(576, 0, 8, Owner::Library)?;
    memory.write_data(ctype.plus(WIDEN), &[1].into_iter().chain(0..=255).collect::<Vec<_>>())?;
    memory.store_pointer(base.plus(CTYPE), ctype)?;
    memory.store_int(base.plus(PRECISION), 8, 6)?;
    memory.store_int(base.plus(FLAGS), 4, DECIMAL | SKIP_SPACES)?;
    memory.store_int(base.plus(DESCRIPTOR), 1, descriptor)?;
    memory.write_data(base.plus(FILL), &[b' ', 1]).map(|()| true)
}

pub(super) fn find(name: &str) -> Option<Routine> {
    let number = |start: &str, end: &str| {
        let ty = name.strip_prefix(start)?.strip_suffix(end)?;
        NUMBERS.into_iter().find(|&known| known == ty)
    };
    let written = number("_ZNSolsE", "").or_else(|| number("_ZNSo9_M_insertI", "EERSoT_"));
    let read = number("_ZNSirsER", "").or_else(|| number("_ZNSi10_M_extractI", "EERSiRT_"));
    let numeric = written.map(|ty| Routine::Named(write_number, ty)).or(read.map(|ty| Routine::Named(read_number, ty)));
    numeric.or_else(|| output(name).or_else(|| input(name)).or_else(|| state(name)).map(Routine::Plain))
}

fn output(name: &str) -> Option<Plain> {
    let operand = name.strip_prefix("_ZStlsI").filter(|rest| rest.contains("basic_ostream")).unwrap_or_default();
    Some(match name {
        "_ZNSt8ios_base4InitC1Ev" | "_ZNSt8ios_base4InitD1Ev" | "_ZSt21ios_base_library_initv" => |_| void(),
        "_ZNSt8ios_base15sync_with_stdioEb" => |_| int(1),
        "_ZNSo3putEc" => |c| Stream::of(c)?.write(c, &[c.size(1)? as u8]),
        "_ZNSo5writeEPKcl" => |c| c.counted_bytes(1).and_then(|bytes| Stream::of(c)?.write(c, &bytes)),
        "_ZNSo5flushEv" => |c| pointer(c.pointer(0)?),
        "_ZNSolsEPFRSoS_E" | "_ZNSirsEPFRSiS_E" => |c| call(c.pointer(1)?, &[c.pointer(0)?], Task::Give(c.pointer(0)?)),
        "_ZNSolsEPFRSt8ios_baseS0_E" | "_ZNSirsEPFRSt8ios_baseS0_E" => {
            |c| call(c.pointer(1)?, &[Stream::of(c)?.base], Task::Give(c.pointer(0)?))
        }
        _ if name.starts_with("_ZSt4endlIc") => |c| Stream::of(c)?.write(c, b"\n"),
        _ if name.starts_with("_ZSt5flushIc") => |c| pointer(c.pointer(0)?),
        _ if name.starts_with("_ZSt16__ostream_insertIc") => {
            |c| c.counted_bytes(1).and_then(|bytes| write_padded(c, &bytes, 0))
        }
        _ if operand.ends_with("_PKc") => |c| c.string(1).and_then(|bytes| write_padded(c, &bytes, 0)),
        _ if ["_c", "_a", "_h"].iter().any(|end| operand.ends_with(end)) => |c| write_padded(c, &[c.size(1)? as u8], 0),
        _ if operand.contains("basic_string") => {
            |c| Text::at(c, 1)?.bytes(c).and_then(|bytes| write_padded(c, &bytes, 0))
        }
        _ if operand.ends_with("_Setw") => |c| Stream::of(c)?.set(c, WIDTH, 8, c.int(1)? as u64),
        _ if operand.ends_with("_Setprecision") => |c| Stream::of(c)?.set(c, PRECISION, 8, c.int(1)? as u64),
        _ if operand.contains("_Setfill") => |c| Stream::of(c)?.set(c, FILL, 1, c.size(1)?),
        _ => return None,
    })
}

fn input(name: &str) -> Option<Plain> {
    let operand = name.strip_prefix("_ZStrsIc").filter(|rest| rest.contains("basic_istream")).unwrap_or_default();
    Some(match name {
        "_ZNSi3getEv" => {
            |c| int(Stream::of(c)?.take(c, false, |c| next_bytes(c, 1, |_| true))?.map_or(-1, |bytes| bytes[0].into()))
        }
        "_ZNSi4peekEv" => |c| int(c.peek_input(0)?.map_or(-1, i64::from)),
        "_ZNSi6ignoreEv" | "_ZNSi6ignoreEl" | "_ZNSi6ignoreEli" => |c| {
            let last = c.int(2).ok().and_then(|last| last.try_into().ok());
            c.take_input(0, c.size(1).unwrap_or(1), last).and_then(|_| pointer(c.pointer(0)?))
        },
        _ if name.starts_with("_ZSt7getlineIc") => |c| {
            let last = c.size(2).map_or(b'\n', |last| last as u8);
            let line = Stream::of(c)?.take(c, false, |c| c.take_input(0, u64::MAX, Some(last)))?.unwrap_or_default();
            Text::at(c, 1)?.assign(c, line.strip_suffix(&[last]).unwrap_or(&line)).and_then(|_| pointer(c.pointer(0)?))
        },
        _ if operand.contains("basic_string") => |c| {
            if let Some(word) = Stream::of(c)?.take(c, true, |c| next_bytes(c, usize::MAX, |byte| !is_space(byte)))? {
                Text::at(c, 1)?.assign(c, &word)?;
            }
            pointer(c.pointer(0)?)
        },
        _ if operand.ends_with("_RS3_") => |c| {
            let character = Stream::of(c)?.take(c, true, |c| next_bytes(c, 1, |_| true))?.unwrap_or_default();
            c.memory.write_data(c.pointer(1)?, &character).and_then(|()| pointer(c.pointer(0)?))
        },
        _ => return None,
    })
}

/// The members of `basic_ios`.
fn state(name: &str) -> Option<Plain> {
    fn has(c: &mut Context, bits: u64) -> Result<bool> {
        Ok(c.memory.load_int(c.pointer(0)?.plus(STATE), 4)? & bits != 0)
    }
    Some(match name.split_once("St9basic_iosIcSt11char_traitsIcEE")?.1 {
        "cvbEv" => |c| size((!has(c, BAD | FAILED)?).into()),
        "ntEv" | "4failEv" => |c| size(has(c, BAD | FAILED)?.into()),
        "3eofEv" => |c| size(has(c, ENDED)?.into()),
        "4goodEv" => |c| size((!has(c, BAD | ENDED | FAILED)?).into()),
        "5clearESt12_Ios_Iostate" => {
            |c| c.memory.store_int(c.pointer(0)?.plus(STATE), 4, c.size(1)?).and_then(|()| void())
        }
        "5widenEc" => |c| size(c.size(1)?),
        "3tieEPSo" => |_| pointer(Pointer::NULL),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Stream {
    object: Pointer,
    base: Pointer,
    flags: u64,
    state: u64,
}

impl Stream {
    /// The stream that is the first argument.
    fn of(c: &mut Context) -> Result<Stream> {
        let object = c.pointer(0)?;
        let table = c.memory.load_pointer(object)?;
        if c.memory.extent(table).is_none_or(|extent| extent.owner != Owner::Library) {
            return Err(Stop::unsupported("the only C++ streams are `cin`, `cout`, `cerr` and `clog`"));
        }
        let base = object.plus(c.memory.load_int(table.plus(24u64.wrapping_neg()), 8)?);
        Ok(Stream {
            object,
            base,
            flags: c.memory.load_int(base.plus(FLAGS), 4)?,
            state: c.memory.load_int(base.plus(STATE), 4)?,
        })
    }

    fn has(self, flag: u64) -> bool {
        self.flags & flag != 0
    }

    fn radix(self) -> u32 {
        match self.flags & (DECIMAL | HEXADECIMAL | OCTAL) {
            HEXADECIMAL => 16,
            OCTAL => 8,
            _ => 10,
        }
    }

    fn set(self, c: &mut Context, field: u64, bytes: u64, value: u64) -> Result<Reply> {
        c.memory.store_int(self.base.plus(field), bytes, value).and_then(|()| pointer(self.object))
    }

    fn write(self, c: &mut Context, bytes: &[u8]) -> Result<Reply> {
        let descriptor = c.memory.load_int(self.base.plus(DESCRIPTOR), 1)?;
        c.print(descriptor, if self.state == 0 { bytes } else { &[] }).and_then(|_| pointer(self.object))
    }

    /// Reads a field unless the stream has failed already. It fails if the field is empty.
    fn take(
        self,
        c: &mut Context,
        is_formatted: bool,
        field: impl FnOnce(&mut Context) -> Result<Vec<u8>>,
    ) -> Result<Option<Vec<u8>>> {
        if self.state == 0 && is_formatted && self.has(SKIP_SPACES) {
            next_bytes(c, usize::MAX, is_space)?;
        }
        let bytes = if self.state == 0 { field(c)? } else { Vec::new() };
        let ended = if c.library.input_has_ended && c.library.input.is_empty() { ENDED } else { 0 };
        self.set(c, STATE, 4, self.state | ended | if bytes.is_empty() { FAILED } else { 0 })?;
        Ok(Some(bytes).filter(|bytes| !bytes.is_empty()))
    }
}

/// Takes at most this many bytes of input that pass a test.
fn next_bytes(c: &mut Context, most: usize, test: fn(&u8) -> bool) -> Result<Vec<u8>> {
    let mut count = 0;
    while count < most && c.peek_input(count)?.as_ref().is_some_and(test) {
        count += 1;
    }
    Ok(c.library.input.drain(..count).collect())
}

/// Writes a field of the stream's width, which it uses up. Internal padding goes after the first `prefix` bytes.
fn write_padded(c: &mut Context, bytes: &[u8], prefix: usize) -> Result<Reply> {
    let stream = Stream::of(c)?;
    let missing =
        (c.memory.load_int(stream.base.plus(WIDTH), 8)? as i64).saturating_sub(bytes.len() as i64).max(0) as u64;
    check_length(missing)?;
    let padding = vec![c.memory.load_int(stream.base.plus(FILL), 1)? as u8; missing as usize];
    let (before, after) =
        bytes.split_at(if stream.has(LEFT) { bytes.len() } else { usize::from(stream.has(INTERNAL)) * prefix });
    stream.set(c, WIDTH, 8, 0)?;
    stream.write(c, &[before, &padding, after].concat())
}

fn float_kind(c: &Context, ty: &str) -> Option<FloatKind> {
    match ty {
        "f" => Some(FloatKind::Float),
        "d" => Some(FloatKind::Double),
        "e" => Some(long_double(c).0),
        _ => None,
    }
}

fn write_number(c: &mut Context, ty: &'static str) -> Result<Reply> {
    let (stream, value) = (Stream::of(c)?, c.datum(1)?.to_bits(64).unwrap_or(Int::zero(64)));
    let cased = |letter: u8| if stream.has(UPPER_CASE) { letter.to_ascii_uppercase() } else { letter };
    let plain = Conversion { plus: if stream.has(SHOW_PLUS) { "+" } else { "" }, ..Conversion::default() };
    let text = match (float_kind(c, ty), ty) {
        (Some(kind), _) => {
            let letter = match (stream.has(FIXED), stream.has(SCIENTIFIC)) {
                (true, true) => return Err(Stop::unsupported("`std::hexfloat` is not known")),
                (true, false) => b'f',
                (false, scientific) => cased(if scientific { b'e' } else { b'g' }),
            };
            let precision = u16::try_from(c.memory.load_int(stream.base.plus(PRECISION), 8)?).ok().map(usize::from);
            Conversion { letter, precision, alternate: stream.has(SHOW_POINT), ..plain }.float(kind, &value)
        }
        (_, "b") if stream.has(BOOL_ALPHA) => value.is_one().to_string().into(),
        (_, "PKv") => Conversion { letter: b'x', alternate: true, ..plain }.integer(&value),
        _ => {
            let letter = match stream.radix() {
                16 => cased(b'x'),
                8 => b'o',
                _ if "silx".contains(ty) => b'd',
                _ => b'u',
            };
            Conversion { letter, alternate: stream.has(SHOW_BASE), ..plain }.integer(&value)
        }
    };
    let prefix = if let [b'0', b'x' | b'X', ..] = text[..] { 2 } else { usize::from(b"+-".contains(&text[0])) };
    write_padded(c, &text, prefix)
}

fn read_number(c: &mut Context, ty: &'static str) -> Result<Reply> {
    let (stream, kind) = (Stream::of(c)?, float_kind(c, ty));
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let word = stream.take(c, true, |c| next_bytes(c, usize::MAX, is_part))?;
    let stream = Stream::of(c)?;
    let Some(word) = word.or((stream.state == FAILED).then(Vec::new)) else { return pointer(stream.object) };
    let (bits, used, out_of_range) = kind.map(|kind| read_float(&word, kind)).unwrap_or_else(|| {
        let width = [("b", 8), ("st", 16), ("ij", 32)]
            .into_iter()
            .find(|entry| entry.0.contains(ty))
            .map_or(64, |entry| entry.1);
        let (written, used) = read_integer(&word, stream.radix());
        let (value, overflows) = written.clamped(width, "silx".contains(ty));
        (Int::new(width, value), used, overflows)
    });
    word[used..].iter().rev().for_each(|&byte| c.library.input.push_front(byte));
    c.memory.store_bits(c.pointer(1)?, &bits)?;
    let state = if used < word.len() { stream.state & !ENDED } else { stream.state };
    stream.set(c, STATE, 4, state | if used == 0 || out_of_range { FAILED } else { 0 })
}
