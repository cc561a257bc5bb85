//! Code without a container. Nothing says which guest it is for, nor whether a group of digits is a number.

use liftlab_input::dump::Dump;

use crate::{Binary, Container, LoadError, Options, Section, checked_end};

/// One reading for each guest, and each way to take the digits.
pub(crate) fn read(dump: Dump, options: &Options) -> Result<Vec<Binary>, LoadError> {
    let runs = dump.runs();
    let lowest = runs.first().map_or(0, |&(address, _)| address);
    let moved = |address: u64| options.base.unwrap_or(lowest).saturating_add(address.wrapping_sub(lowest));
    let mut readings = Vec::new();
    for guest in options.candidates() {
        if runs.iter().any(|(address, run)| checked_end(guest, moved(*address), run.len() as u64).is_none()) {
            continue;
        }
        let as_numbers = dump.with_groups_reversed().filter(|_| !guest.isa.big_endian);
        let as_written = (!dump.numbers || as_numbers.is_none()).then(|| dump.bytes.clone());
        for (bytes, swapped) in [(as_written, false), (as_numbers, true)] {
            let Some(bytes) = bytes else { continue };
            let mut binary = Binary::new(guest, Container::Raw);
            let pieces = runs.iter().map(|(address, run)| (moved(*address), &bytes[run.clone()]));
            binary.sections = Section::of_pieces(pieces)?;
            binary.may_hide_relocations = !dump.is_image;
            binary.entry = dump.entry.map(moved).filter(|&entry| binary.is_code(entry));
            binary.notes.extend(swapped.then(|| "each group of digits was read as a little-endian number".into()));
            readings.push(binary);
        }
    }
    if readings.is_empty() {
        return Err(LoadError::Base("at that base the code does not fit the address space"));
    }
    Ok(readings)
}
