//! Images of a memory, as they are given to a programmer or a simulator: Intel HEX, S-records and Verilog hex.

use crate::Unreadable;
use crate::dump::{Dump, code, hex_bytes, is_hex};
use crate::pasted::lines;

/// The shortest record of either kind has a count, an address of two bytes, and a checksum.
const FEWEST_DIGITS: usize = 8;

pub(crate) fn is_intel(line: &str) -> bool {
    line.strip_prefix(':').and_then(|rest| rest.get(..FEWEST_DIGITS)).is_some_and(is_hex)
}

pub(crate) fn is_motorola(line: &str) -> bool {
    line.strip_prefix('S').is_some_and(|rest| rest.len() > FEWEST_DIGITS && is_hex(rest))
}

/// IR may begin with `@0` too, but goes on with `=`.
pub(crate) fn is_verilog(text: &str) -> bool {
    let mut words = code(text).flat_map(str::split_whitespace);
    words.next().and_then(|word| word.strip_prefix('@')).is_some_and(is_hex) && words.next().is_some_and(is_hex)
}

/// The bytes of a record after its mark, without their checksum. The first one counts all but `uncounted` of them, and
/// together they add up to `sum`.
fn checked(text: &str, line: &str, digits: Option<&str>, uncounted: usize, sum: u8) -> Result<Vec<u8>, Unreadable> {
    let fault = |message: &str| Err(Unreadable::at(text, line, message.into()));
    let Some(digits) = digits.filter(|digits| is_hex(digits)) else { return fault("this line is no record") };
    let mut bytes: Vec<u8> = hex_bytes(digits).collect();
    if bytes.first().is_none_or(|&count| digits.len() != 2 * (usize::from(count) + uncounted)) {
        return fault("this record is not as long as it says");
    }
    if bytes.iter().fold(0, |total: u8, &byte| total.wrapping_add(byte)) != sum {
        return fault("this record's checksum is wrong");
    }
    bytes.pop();
    Ok(bytes)
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// `:`, a count, an address of 16 bits, a type and data. Some types set what is added to the addresses after them.
pub(crate) fn read_intel(text: &str, body: &str) -> Result<Dump, Unreadable> {
    let mut dump = Dump::image();
    let mut base = 0;
    for line in lines(body) {
        let record = checked(text, line, line.strip_prefix(':'), 5, 0)?;
        let data = &record[4..];
        match (record[3], data.len()) {
            (0, _) => {
                dump.go_to(base + big_endian(&record[1..3]));
                dump.bytes.extend(data);
            }
            (1, 0) => {}
            (2, 2) => base = big_endian(data) << 4,
            (3, 4) => dump.entry = Some((big_endian(&data[..2]) << 4) + big_endian(&data[2..])),
            (4, 2) => base = big_endian(data) << 16,
            (5, 4) => dump.entry = Some(big_endian(data)),
            _ => return Err(Unreadable::at(text, line, "Intel HEX has no such record".into())),
        }
    }
    Ok(dump)
}

/// `S`, a type, a count, an address whose width the type gives, and data.
pub(crate) fn read_motorola(text: &str, body: &str) -> Result<Dump, Unreadable> {
    let mut dump = Dump::image();
    for line in lines(body) {
        let record = checked(text, line, line.strip_prefix('S').and_then(|rest| rest.get(1..)), 1, 0xff)?;
        let kind = line.as_bytes()[1];
        let address_bytes = match kind {
            b'0' | b'1' | b'5' | b'9' => 2,
            b'2' | b'6' | b'8' => 3,
            b'3' | b'7' => 4,
            _ => usize::MAX,
        };
        let Some((address, data)) = record.get(1..).and_then(|fields| fields.split_at_checked(address_bytes)) else {
            return Err(Unreadable::at(text, line, "there is no such S-record".into()));
        };
        match kind {
            b'1'..=b'3' => {
                dump.go_to(big_endian(address));
                dump.bytes.extend(data);
            }
            // Every file ends with an entry point, which is zero if it has none.
            b'7'..=b'9' => dump.entry = Some(big_endian(address)).filter(|&entry| entry != 0),
            // A title, or the number of records.
            _ => {}
        }
    }
    Ok(dump)
}

/// What `$readmemh` reads: words, and after an `@` the index of the next one.
pub(crate) fn read_verilog(text: &str, body: &str) -> Result<Dump, Unreadable> {
    let words = || code(body).flat_map(str::split_whitespace);
    let word_bytes = words().filter(|word| !word.starts_with('@')).map(str::len).max().unwrap_or(0) as u64 / 2;
    let mut dump = Dump::image();
    for word in words() {
        let Some(index) = word.strip_prefix('@') else {
            dump.push_group(text, word)?;
            continue;
        };
        let address = u64::from_str_radix(index, 16).ok().and_then(|index| index.checked_mul(word_bytes));
        dump.go_to(address.ok_or_else(|| Unreadable::at(text, word, format!("{word:?} is not an address")))?);
    }
    Ok(dump)
}
