//! Bytes written as text: hex in its usual spellings, C arrays, `xxd`, `hexdump`, base64 and records.

use crate::pasted::{inside_fence, lines};
use crate::{MAX_BYTES, Unreadable, escapes, records};
use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};
use std::ops::Range;

const BRACKETS: [char; 2] = ['{', '['];

#[derive(Debug, Default)]
pub struct Dump {
    /// In the order in which their digits were written.
    pub bytes: Vec<u8>,
    /// The size of each group of digits, which may be a number and not a run of bytes.
    pub groups: Vec<usize>,
    /// Each group had a `0x`, and so is a number.
    pub numbers: bool,
    /// Each address that is given, unless the bytes before lead up to it, with the index of the byte that lies there.
    starts: Vec<(u64, usize)>,
    pub entry: Option<u64>,
    /// It is in a form that is made to be loaded into a memory, so a linker is done with it.
    pub is_image: bool,
}

impl Dump {
    pub fn of(bytes: Vec<u8>) -> Dump {
        Dump { bytes, ..Dump::default() }
    }

    pub(crate) fn image() -> Dump {
        Dump { is_image: true, ..Dump::default() }
    }

    /// Says where the next byte lies.
    pub(crate) fn go_to(&mut self, address: u64) {
        let reached = self.starts.last().map(|&(start, index)| start.wrapping_add((self.bytes.len() - index) as u64));
        if reached != Some(address) {
            self.starts.push((address, self.bytes.len()));
        }
    }

    /// The runs of neighbouring bytes, in order of address: the address and the indices of each.
    pub fn runs(&self) -> Vec<(u64, Range<usize>)> {
        let starts = if self.starts.is_empty() { &[(0, 0)] } else { &self.starts[..] };
        let ends = starts.iter().skip(1).map(|&(_, index)| index).chain([self.bytes.len()]);
        let mut runs: Vec<_> = starts.iter().zip(ends).map(|(&(address, start), end)| (address, start..end)).collect();
        runs.retain(|(_, indices)| !indices.is_empty());
        runs.sort_by_key(|&(address, _)| address);
        runs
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

    pub(crate) fn push_group(&mut self, text: &str, digits: &str) -> Result<(), Unreadable> {
        if let Some((at, wrong)) = digits.char_indices().find(|(_, c)| !c.is_ascii_hexdigit()) {
            return Err(Unreadable::at(text, &digits[at..], format!("{wrong:?} is not a hex digit")));
        }
        if digits.len() % 2 == 1 {
            return Err(Unreadable::at(text, digits, "an odd number of hex digits: each byte needs two".into()));
        }
        self.bytes.extend(hex_bytes(digits));
        self.groups.push(digits.len() / 2);
        Ok(())
    }
}

/// The bytes of an even number of hex digits.
pub fn hex_bytes(digits: &str) -> impl DoubleEndedIterator<Item = u8> {
    (0..digits.len() / 2).filter_map(|index| u8::from_str_radix(digits.get(2 * index..2 * index + 2)?, 16).ok())
}

pub(crate) fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Each line begins with an offset.
    Offsets,
    Escapes,
    Base64,
    Array,
    Hex,
    IntelHex,
    SRecords,
    Verilog,
}

fn form_of(text: &str) -> Form {
    let first = lines(text).next().unwrap_or_default();
    let start: Vec<&str> = first.split_whitespace().take(2).collect();
    let is_base64 = |line: &str| line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    // A single letter that is out of place is more likely a slip in hex.
    let is_beyond_hex =
        || lines(text).flat_map(str::chars).filter(|c| !c.is_ascii_hexdigit() && *c != 'x').nth(1).is_some();
    match start[..] {
        _ if records::is_intel(first) => Form::IntelHex,
        _ if records::is_motorola(first) => Form::SRecords,
        _ if records::is_verilog(text) => Form::Verilog,
        [offset, _] if offset.strip_suffix(':').is_some_and(|digits| digits.len() >= 4 && is_hex(digits)) => {
            Form::Offsets
        }
        [offset, byte] if is_hex(offset) && offset.len() >= 6 && byte.len() == 2 && is_offset(offset, text) => {
            Form::Offsets
        }
        [offset, word] if is_hex(offset) && offset.len() == 7 && word.len() == 4 => Form::Offsets,
        _ if text.contains("\\x") => Form::Escapes,
        [_] if lines(text).all(is_base64) && is_beyond_hex() => Form::Base64,
        _ if text.contains(BRACKETS) && !is_commented_hex(text) => Form::Array,
        _ => Form::Hex,
    }
}

/// Whether the digits that `text` begins with are an offset, and not an instruction as in `4889f8 c3`.
fn is_offset(digits: &str, text: &str) -> bool {
    let mut lines = lines(text);
    let has_characters = lines.next().is_some_and(|first| without_comment(first).contains(['|', '>']));
    let second = lines.next().and_then(|line| line.split_whitespace().next());
    let goes_on =
        second.is_some_and(|next| next == "*" || next.len() == digits.len() && next.get(..4) == digits.get(..4));
    digits.starts_with("0000") || digits.len() % 2 == 1 || has_characters || goes_on
}

/// Whether every bracket is in a comment, as in `8b 07 ; mov eax, [rdi]`.
fn is_commented_hex(text: &str) -> bool {
    code(text).flat_map(words).next().is_some_and(is_number) && !code(text).any(|line| line.contains(BRACKETS))
}

/// Whether the text, which may be cut short, is meant as bytes.
pub fn is_dump(text: &str) -> bool {
    let text = inside_fence(text);
    let has_sigils = || lines(text).any(|line| line.contains(['@', '%']));
    let first_word = |line| words(line).next().is_some_and(is_number);
    match form_of(text) {
        Form::Offsets | Form::IntelHex | Form::SRecords | Form::Verilog => true,
        Form::Base64 => text.trim().len() >= 8,
        Form::Escapes => !has_sigils(),
        Form::Array => !has_sigils() && !text.contains("\":") && code(array_body(text)).any(first_word),
        Form::Hex => code(text).flat_map(words).next().is_some_and(is_number),
    }
}

pub fn read(text: &str) -> Result<Dump, Unreadable> {
    let body = inside_fence(text);
    match form_of(body) {
        Form::Offsets => read_offsets(text, body),
        Form::Escapes => escapes::read(text, body).map(Dump::of),
        Form::Base64 => read_base64(text, body),
        Form::Array => read_hex(text, array_body(body), true),
        Form::Hex => read_hex(text, body, false),
        Form::IntelHex => records::read_intel(text, body),
        Form::SRecords => records::read_motorola(text, body),
        Form::Verilog => records::read_verilog(text, body),
    }
}

fn array_body(text: &str) -> &str {
    let start = text.find('{').or_else(|| text.rfind('[')).map_or(0, |open| open + 1);
    text[start..].split(['}', ']']).next().unwrap_or_default()
}

/// The lines, or pieces of lines, that are outside comments.
pub(crate) fn code(text: &str) -> impl Iterator<Item = &str> {
    let outside_blocks = text.split("/*").enumerate().map(|(index, part)| match part.split_once("*/") {
        Some((_, rest)) if index > 0 => rest,
        _ => part,
    });
    outside_blocks.flat_map(lines).map(without_comment)
}

fn without_comment(line: &str) -> &str {
    ["//", "#", ";"].iter().fold(line, |line, comment| line.split(comment).next().unwrap_or(line))
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| c.is_whitespace() || ",:-\"'".contains(c)).filter(|word| !word.is_empty())
}

fn is_number(word: &str) -> bool {
    is_hex(without_prefix(word).unwrap_or(word))
}

fn without_prefix(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

/// In an array, a number without `0x` is decimal.
fn read_hex(text: &str, body: &str, is_array: bool) -> Result<Dump, Unreadable> {
    let mut dump = Dump { numbers: true, ..Dump::default() };
    for word in code(body).flat_map(words) {
        let byte = match without_prefix(word) {
            Some(digit) if digit.len() == 1 => u8::from_str_radix(digit, 16),
            None if is_array => word.parse(),
            digits => {
                dump.numbers &= digits.is_some();
                dump.push_group(text, digits.unwrap_or(word))?;
                continue;
            }
        };
        dump.bytes.push(byte.map_err(|_| Unreadable::at(text, word, format!("{word:?} is not a byte")))?);
        dump.groups.push(1);
    }
    Ok(dump)
}

fn read_base64(text: &str, body: &str) -> Result<Dump, Unreadable> {
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(lines(body).collect::<String>());
    decoded
        .map(Dump::of)
        .map_err(|error| Unreadable::at(text, body.trim_start(), format!("this is neither hex nor base64: {error}")))
}

/// `xxd`, `hexdump` and `hexdump -C`. A line of `*` repeats the one before it up to the next offset.
fn read_offsets(text: &str, body: &str) -> Result<Dump, Unreadable> {
    let mut dump = Dump::default();
    let (mut repeats, mut last_line) = (false, 0..0);
    for (number, line) in lines(body).enumerate() {
        if line == "*" {
            repeats = !last_line.is_empty();
            continue;
        }
        let (label, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let offset = u64::from_str_radix(label.trim_end_matches(':'), 16)
            .map_err(|_| Unreadable::at(text, line, "this line of the dump does not begin with an offset".into()))?;
        if number == 0 {
            dump.go_to(offset);
        }
        let wanted = offset.wrapping_sub(dump.starts[0].0);
        if repeats && wanted > MAX_BYTES as u64 {
            return Err(Unreadable::TooLarge);
        }
        while repeats && (dump.bytes.len() as u64) < wanted {
            dump.bytes.extend_from_within(last_line.clone());
        }
        if Some(dump.bytes.len() as u64) == wanted.checked_add(1) && rest.is_empty() {
            dump.bytes.pop(); // `hexdump` pads its last word.
        } else if dump.bytes.len() as u64 != wanted {
            return Err(Unreadable::at(text, line, format!("bytes are missing or repeated before offset {offset:#x}")));
        }
        let start = dump.bytes.len();
        let characters = read_columns(&mut dump, text, rest, label.ends_with(':'))?;
        let count = dump.bytes.len() - start;
        if characters.len() > count + 2 && holds_offset(characters, label, offset.wrapping_add(count as u64)) {
            return Err(Unreadable::at(text, line, "several lines of the dump have been joined into this one".into()));
        }
        (repeats, last_line) = (false, start..dump.bytes.len());
    }
    dump.groups.clear();
    Ok(dump)
}

/// Whether one of the words is this offset, with as many digits as `label` has.
fn holds_offset(words: &str, label: &str, offset: u64) -> bool {
    let is_it =
        |word: &str| word.len() == label.len() && u64::from_str_radix(word.trim_end_matches(':'), 16) == Ok(offset);
    words.split_whitespace().any(is_it)
}

/// Reads the digits of a line, and returns the characters beside them.
///
/// `xxd` sets those apart by two spaces, and `hexdump -C` by a bar. Plain `hexdump` prints 16-bit numbers.
fn read_columns<'t>(dump: &mut Dump, text: &str, columns: &'t str, is_xxd: bool) -> Result<&'t str, Unreadable> {
    let mut blanks = 0;
    let ends_digits = |c: char| {
        blanks = if c.is_whitespace() { blanks + 1 } else { 0 };
        if is_xxd { blanks == 2 } else { c == '|' || c == '>' }
    };
    let (digits, characters) = columns.trim_start().split_once(ends_digits).unwrap_or((columns, ""));
    let first = dump.bytes.len();
    for group in digits.split_whitespace() {
        let start = dump.bytes.len();
        dump.push_group(text, group)?;
        if !is_xxd {
            dump.bytes[start..].reverse();
        }
    }
    // Only the characters tell the words of `xxd -e` from the bytes of `xxd -g4`.
    let may_be_words = is_xxd && digits.split_whitespace().next().is_some_and(|group| matches!(group.len(), 8 | 16));
    let character = |&byte: &u8| if byte.is_ascii_graphic() { byte } else { b'.' };
    let expected = dump.bytes[first..].iter().filter(|&&byte| byte != b' ').map(character);
    if may_be_words && !characters.is_empty() && !expected.eq(characters.bytes().filter(u8::is_ascii_graphic)) {
        let message = "these characters are not those of the bytes beside them; run xxd without -e";
        return Err(Unreadable::at(text, characters.trim_start(), message.into()));
    }
    Ok(characters)
}
