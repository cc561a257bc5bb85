//! Text as editors and shells save it. A library of encodings would add the tables of all others to the page.

use std::borrow::Cow;

/// UTF-8, or what a byte-order mark says, and whether some of it could not be read and was replaced.
///
/// Marks at the ends are dropped: a second byte-order mark, a zero-width space, and the Ctrl-Z that ends a file on Windows.
pub fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    fn unmarked(text: &str) -> &str {
        text.trim_start_matches(['\u{feff}', '\u{200b}']).trim_end_matches('\x1a')
    }
    match decode(bytes) {
        (Cow::Borrowed(text), is_malformed) => (unmarked(text).into(), is_malformed),
        (Cow::Owned(text), is_malformed) => (unmarked(&text).to_owned().into(), is_malformed),
    }
}

fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (units, is_big_endian) = match bytes {
        [0xff, 0xfe, rest @ ..] => (rest, false),
        [0xfe, 0xff, rest @ ..] => (rest, true),
        _ => {
            return str::from_utf8(bytes)
                .map_or_else(|_| (String::from_utf8_lossy(bytes), true), |text| (text.into(), false));
        }
    };
    let (pairs, odd) = units.as_chunks();
    let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) => (text.into(), !odd.is_empty()),
        Err(_) => (String::from_utf16_lossy(&units).into(), true),
    }
}
