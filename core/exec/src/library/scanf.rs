//! The `scanf` family.

use liftlab_ir::{FloatKind, Int};

use super::characters::is_space;
use super::numbers::{read_float, read_integer};
use super::printf::Format::{self, Direct, Listed};
use super::printf::{integer_bytes, long_double, take_number, take_while};
use super::stdio::EOF;
use super::{Context, Plain, Reply, int};
use crate::variadic::Cursor;
use crate::{Result, Stop};

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name {
        "scanf" => |c| scan(c, None, Direct(0)),
        "vscanf" => |c| scan(c, None, Listed(0)),
        "fscanf" => |c| if c.descriptor(0)? == 0 { scan(c, None, Direct(1)) } else { int(EOF) },
        "vfscanf" => |c| if c.descriptor(0)? == 0 { scan(c, None, Listed(1)) } else { int(EOF) },
        "sscanf" => |c| c.string(0).and_then(|text| scan(c, Some(text), Direct(1))),
        "vsscanf" => |c| c.string(0).and_then(|text| scan(c, Some(text), Listed(1))),
        _ => return None,
    })
}

/// Reads from a string, or else from the standard input.
struct Scanner<'s, 'c> {
    c: &'s mut Context<'c>,
    text: Option<Vec<u8>>,
    position: usize,
    assigned: i64,
}

fn scan(c: &mut Context, text: Option<Vec<u8>>, format: Format) -> Result<Reply> {
    let (format, mut cursor) = format.open(c)?;
    let (mut scanner, mut rest, mut matches) = (Scanner { c, text, position: 0, assigned: 0 }, &format[..], true);
    while matches && let Some(&byte) = rest.split_off_first() {
        matches = match byte {
            b'%' => scanner.conversion(&mut rest, &mut cursor)?,
            _ if is_space(&byte) => scanner.take(usize::MAX, is_space).map(|_| true)?,
            _ => !scanner.take(1, |&found| found == byte)?.is_empty(),
        };
    }
    let ran_out = !matches && scanner.assigned == 0 && scanner.peek(scanner.position)?.is_none();
    if scanner.text.is_none() {
        scanner.c.library.input.drain(..scanner.position);
    }
    int(if ran_out { EOF } else { scanner.assigned })
}

impl Scanner<'_, '_> {
    fn peek(&mut self, position: usize) -> Result<Option<u8>> {
        match &self.text {
            Some(text) => Ok(text.get(position).copied()),
            None => self.c.peek_input(position),
        }
    }

    /// At most this many bytes that pass a test.
    fn take(&mut self, most: usize, test: impl Fn(&u8) -> bool) -> Result<Vec<u8>> {
        let mut taken = Vec::new();
        while taken.len() < most
            && let Some(byte) = self.peek(self.position)?.filter(&test)
        {
            taken.push(byte);
            self.position += 1;
        }
        Ok(taken)
    }

    /// Does the conversion whose `%` has been read, and says whether the input matched.
    fn conversion(&mut self, format: &mut &[u8], cursor: &mut Cursor) -> Result<bool> {
        let assigns = take_while(format, |&byte| byte == b'*').is_empty();
        let width = usize::try_from(take_number(format)).ok().filter(|&width| width > 0);
        let length = take_while(format, |byte| b"hlLqjzt".contains(byte));
        let letter = format.split_off_first().copied().unwrap_or(0);
        if !b"c[n".contains(&letter) {
            self.take(usize::MAX, is_space)?;
        }
        let (start, most) = (self.position, width.unwrap_or(usize::MAX));
        let field = match (letter, length) {
            (b'%', _) => return Ok(!self.take(1, |&byte| byte == b'%')?.is_empty()),
            (b'n', _) => Field::Bits(Int::new(8 * integer_bytes(self.c, length) as u32, start as u64)),
            (b'c', b"") => Field::Bytes(self.take(width.unwrap_or(1), |_| true)?),
            (b's', b"") => Field::Bytes([self.take(most, |byte| !is_space(byte))?, vec![0]].concat()),
            (b'[', b"") => Field::Bytes([self.take(most, read_set(format))?, vec![0]].concat()),
            _ => Field::Bits(self.number(letter, length, most)?),
        };
        let matches = self.position > start || letter == b'n';
        if matches && assigns {
            let place = self.c.next_pointer(cursor)?;
            match field {
                Field::Bits(bits) => self.c.memory.store_bits(place, &bits)?,
                Field::Bytes(bytes) => self.c.memory.write_data(place, &bytes)?,
            }
            self.assigned += i64::from(letter != b'n');
        }
        Ok(matches)
    }

    fn number(&mut self, letter: u8, length: &[u8], most: usize) -> Result<Int> {
        let start = self.position;
        let word = self.take(most, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))?;
        let integer = |base, signed| {
            let (written, used) = read_integer(&word, base);
            (Int::new(8 * integer_bytes(self.c, length) as u32, written.clamped(64, signed).0), used)
        };
        let (bits, used) = match letter.to_ascii_lowercase() {
            b'd' => integer(10, true),
            b'i' => integer(0, true),
            b'u' => integer(10, false),
            b'o' => integer(8, false),
            b'x' => integer(16, false),
            b'a' | b'e' | b'f' | b'g' => {
                let kind = match length {
                    b"" => FloatKind::Float,
                    b"l" => FloatKind::Double,
                    _ => long_double(self.c).0,
                };
                let (bits, used, _) = read_float(&word, kind);
                (bits, used)
            }
            _ => {
                return Err(Stop::unsupported(format!(
                    "`scanf` does not know the conversion `%{}`",
                    letter.escape_ascii()
                )));
            }
        };
        self.position = start + used;
        Ok(bits)
    }
}

enum Field {
    Bits(Int),
    Bytes(Vec<u8>),
}

/// Reads a set such as `^a-z_]`, after its `[`.
fn read_set(format: &mut &[u8]) -> impl Fn(&u8) -> bool + use<> {
    let is_negated = format.first() == Some(&b'^');
    let body = &format[usize::from(is_negated)..];
    let end = body.iter().skip(1).position(|&byte| byte == b']').map_or(body.len(), |end| end + 1);
    let members = body[..end].to_vec();
    *format = body.get(end + 1..).unwrap_or_default();
    move |byte| {
        let in_range = members.windows(3).any(|range| range[1] == b'-' && (range[0]..=range[2]).contains(byte));
        let is_listed = if *byte == b'-' {
            members.first() == Some(byte) || members.last() == Some(byte)
        } else {
            members.contains(byte)
        };
        (in_range || is_listed) != is_negated
    }
}
