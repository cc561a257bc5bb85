//! Bytes written as text: hex in its usual spellings, C arrays, escapes, `xxd`, `hexdump` and base64.

use super::{INPUT_BYTES, LoadError};
use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

#[derive(Debug, Default)]
pub(super) struct Dump {
    /// In the order in which their digits were written.
    pub bytes: Vec<u8>,
    /// The size of each group of digits, which may be a number and not a run of bytes.
    pub groups: Vec<usize>,
    /// Each group had a `0x`, and so is a number.
    pub numbers: bool,
    pub address: u64,
}

impl Dump {
    pub fn of(bytes: Vec<u8>) -> Dump {
        Dump { bytes, ..Dump::default() }
    }

    /// The bytes if each group is a little-endian number of at most eight bytes.
    pub fn with_groups_reversed(&self) -> Option<Vec<u8>> {
        let widest = self.groups.iter().max().filter(|widest| (2..=8).contains(*widest));
        let mut bytes = widest.map(|_| self.bytes.clone())?;
        let mut start = 0;
        for size in &self.groups {
            bytes[start..start + size].reverse();
            start += size;
        }
        Some(bytes)
    }

    fn push_group(&mut self, text: &str, digits: &str) -> Result<(), LoadError> {
        if let Some((at, wrong)) = digits.char_indices().find(|(_, c)| !c.is_ascii_hexdigit()) {
            return Err(error_at(text, &digits[at..], format!("{wrong:?} is not a hex digit")));
        }
        if digits.len() % 2 == 1 {
            return Err(error_at(text, digits, "an odd number of hex digits: each byte needs two".into()));
        }
        self.bytes.extend(hex_bytes(digits));
        self.groups.push(digits.len() / 2);
        Ok(())
    }
}

/// The bytes of an even number of hex digits.
pub(super) fn hex_bytes(digits: &str) -> impl DoubleEndedIterator<Item = u8> {
    (0..digits.len() / 2).filter_map(|index| u8::from_str_radix(digits.get(2 * index..2 * index + 2)?, 16).ok())
}

pub(super) fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// An error at the start of `part`, which is a slice of `text`.
pub(super) fn error_at(text: &str, part: &str, message: String) -> LoadError {
    let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    LoadError::Text { line: before.matches('\n').count() + 1, column, message }
}

/// The lines that hold something, without Markdown fences and the shell command that printed the rest.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("```") && !line.starts_with("$ "))
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Each line begins with an offset.
    Offsets,
    Escapes,
    Base64,
    Array,
    Hex,
}

fn form_of(text: &str) -> Form {
    let first = lines(text).next().unwrap_or_default();
    let words: Vec<&str> = first.split_whitespace().take(2).collect();
    let is_base64 = |line: &str| line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    // A single letter that is out of place is more likely a slip in hex.
    let is_beyond_hex =
        || lines(text).flat_map(str::chars).filter(|c| !c.is_ascii_hexdigit() && *c != 'x').nth(1).is_some();
    match words[..] {
        [offset, _] if offset.strip_suffix(':').is_some_and(|digits| digits.len() >= 4 && is_hex(digits)) => {
            Form::Offsets
        }
        [offset, byte] if is_hex(offset) && offset.len() >= 6 && byte.len() == 2 => Form::Offsets,
        [offset, word] if is_hex(offset) && offset.len() == 7 && word.len() == 4 => Form::Offsets,
        _ if text.contains("\\x") => Form::Escapes,
        [_] if lines(text).all(is_base64) && is_beyond_hex() => Form::Base64,
        _ if text.contains(['{', '[']) => Form::Array,
        _ => Form::Hex,
    }
}

/// Whether the text, which may be cut short, is meant as bytes.
pub(super) fn is_dump(text: &str) -> bool {
    let first_word = |line| words(line).next().is_some_and(|word| is_hex(without_prefix(word).unwrap_or(word)));
    match form_of(text) {
        Form::Offsets => true,
        Form::Base64 => text.trim().len() >= 8,
        Form::Escapes => !text.contains(['@', '%']),
        Form::Array => !text.contains(['@', '%']) && array_body(text).lines().any(first_word),
        Form::Hex => lines(text).next().is_some_and(first_word),
    }
}

pub(super) fn read(text: &str) -> Result<Dump, LoadError> {
    match form_of(text) {
        Form::Offsets => read_offsets(text),
        Form::Escapes => read_escapes(text),
        Form::Base64 => read_base64(text),
        Form::Array => read_hex(text, array_body(text), true),
        Form::Hex => read_hex(text, text, false),
    }
}

fn array_body(text: &str) -> &str {
    let start = text.find('{').or_else(|| text.rfind('[')).map_or(0, |open| open + 1);
    text[start..].split(['}', ']']).next().unwrap_or_default()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = ["//", "#", ";"].iter().fold(line, |line, comment| line.split(comment).next().unwrap_or(line));
    code.split(|c: char| c.is_whitespace() || ",:-\"'".contains(c)).filter(|word| !word.is_empty())
}

fn without_prefix(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

/// In an array, a number without `0x` is decimal.
fn read_hex(text: &str, body: &str, is_array: bool) -> Result<Dump, LoadError> {
    let mut dump = Dump { numbers: true, ..Dump::default() };
    let uncommented = body.split("/*").enumerate().map(|(index, part)| match part.split_once("*/") {
        Some((_, rest)) if index > 0 => rest,
        _ => part,
    });
    for word in uncommented.flat_map(lines).flat_map(words) {
        let byte = match without_prefix(word) {
            Some(digit) if digit.len() == 1 => u8::from_str_radix(digit, 16),
            None if is_array => word.parse(),
            digits => {
                dump.numbers &= digits.is_some();
                dump.push_group(text, digits.unwrap_or(word))?;
                continue;
            }
        };
        dump.bytes.push(byte.map_err(|_| error_at(text, word, format!("{word:?} is not a byte")))?);
        dump.groups.push(1);
    }
    Ok(dump)
}

/// String literals as C and Python print them, or bare `\x` escapes.
fn read_escapes(text: &str) -> Result<Dump, LoadError> {
    let quoted = text.find(['"', '\'']).is_some_and(|quote| text.find("\\x") > Some(quote));
    let (mut bytes, mut open, mut rest) = (Vec::new(), None, text);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '\\' if open.is_some() || !quoted => {
                let (byte, size) = escape(rest).ok_or(error_at(text, rest, "`\\x` needs two hex digits".into()))?;
                bytes.push(byte);
                length = size;
            }
            '"' | '\'' if quoted && open.is_none() => open = Some(next),
            _ if open == Some(next) => open = None,
            ' '..='~' if open.is_some() => bytes.push(next as u8),
            _ => {}
        }
        rest = &rest[length..];
    }
    Ok(Dump::of(bytes))
}

/// The byte that an escape stands for, and the escape's length.
fn escape(text: &str) -> Option<(u8, usize)> {
    match *text.as_bytes().get(1)? {
        b'x' => Some((hex_bytes(text.get(2..4).filter(|digits| is_hex(digits))?).next()?, 4)),
        b'n' => Some((b'\n', 2)),
        b'r' => Some((b'\r', 2)),
        b't' => Some((b'\t', 2)),
        b'0' => Some((0, 2)),
        same @ (b'\\' | b'"' | b'\'') => Some((same, 2)),
        _ => None,
    }
}

fn read_base64(text: &str) -> Result<Dump, LoadError> {
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(lines(text).collect::<String>());
    decoded.map(Dump::of).map_err(|error| error_at(text, text, format!("this is neither hex nor base64: {error}")))
}

/// `xxd`, `hexdump` and `hexdump -C`. A line of `*` repeats the one before it up to the next offset.
fn read_offsets(text: &str) -> Result<Dump, LoadError> {
    let mut dump = Dump::default();
    let (mut repeats, mut last_line) = (false, 0..0);
    for (number, line) in lines(text).enumerate() {
        if line == "*" {
            repeats = !last_line.is_empty();
            continue;
        }
        let (label, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let offset = u64::from_str_radix(label.trim_end_matches(':'), 16)
            .map_err(|_| error_at(text, line, "this line of the dump does not begin with an offset".into()))?;
        if number == 0 {
            dump.address = offset;
        }
        let wanted = offset.wrapping_sub(dump.address);
        if repeats && wanted > INPUT_BYTES as u64 {
            return Err(LoadError::TooLarge);
        }
        while repeats && (dump.bytes.len() as u64) < wanted {
            dump.bytes.extend_from_within(last_line.clone());
        }
        if Some(dump.bytes.len() as u64) == wanted.checked_add(1) && rest.is_empty() {
            dump.bytes.pop(); // `hexdump` pads its last word.
        } else if dump.bytes.len() as u64 != wanted {
            return Err(error_at(text, line, format!("bytes are missing or repeated before offset {offset:#x}")));
        }
        let start = dump.bytes.len();
        read_columns(&mut dump, text, rest, label.ends_with(':'))?;
        (repeats, last_line) = (false, start..dump.bytes.len());
    }
    dump.groups.clear();
    Ok(dump)
}

/// `xxd` sets its characters apart by two spaces, and `hexdump -C` by a bar. Plain `hexdump` prints 16-bit numbers.
fn read_columns(dump: &mut Dump, text: &str, columns: &str, is_xxd: bool) -> Result<(), LoadError> {
    let mut blanks = 0;
    let ends_digits = |c: char| {
        blanks = if c.is_whitespace() { blanks + 1 } else { 0 };
        if is_xxd { blanks == 2 } else { c == '|' || c == '>' }
    };
    for group in columns.trim_start().split(ends_digits).next().unwrap_or_default().split_whitespace() {
        let start = dump.bytes.len();
        dump.push_group(text, group)?;
        if !is_xxd {
            dump.bytes[start..].reverse();
        }
    }
    Ok(())
}
