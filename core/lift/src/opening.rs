//! What the loader cannot tell of raw code or a listing, since it takes decoding: the guest, and where functions begin.

use std::collections::BTreeSet;
use std::ops::Range;

use liftlab_load::{Binary, Binding, Container, LoadError, Options, Symbol, SymbolKind};
use liftlab_machine::micro::Op;

use crate::flow::{self, Function};
use crate::start;

/// How much of the code is decoded in order to rank the guests.
const SAMPLE: u64 = 1 << 16;
/// A guest is guessed only if the code returns somewhere, and so many bytes in a hundred decode.
const LEAST_PLAUSIBLE: (bool, u64) = (true, 90);

/// Reads an ELF, Mach-O, COFF or PE file or raw code, as bytes or in any pasted form.
pub fn open(input: &[u8], options: &Options) -> Result<Binary, LoadError> {
    let mut readings = liftlab_load::read(input, options)?;
    if !matches!(readings[0].container, Container::Raw | Container::Listing) {
        let mut binary = readings.swap_remove(0);
        start::find_main(&mut binary);
        return Ok(binary);
    }
    let mut binary = choose(readings, options)?;
    binary.list_functions(&[]);
    if !binary.symbols.iter().any(|symbol| symbol.kind == SymbolKind::Function) {
        find_functions(&mut binary);
    }
    binary.may_be_unlinked = true;
    binary.may_hide_relocations = binary.may_hide_relocations && !shows_its_addresses(&binary);
    Ok(binary)
}

/// Whether pasted code is linked or position-independent, so that no plain zero in it stands for an address. It is if it
/// finds anything by a distance from itself, or lies where an address does not fit in 32 bits.
fn shows_its_addresses(binary: &Binary) -> bool {
    let Range { start, end } = surest_code(binary);
    let mut instructions = flow::sweep(binary, start, start + SAMPLE.min(end - start));
    start > u64::from(u32::MAX) || instructions.any(|instruction| instruction.addresses().next().is_some())
}

/// An image of a memory holds data too, so this is what follows its entry point. Otherwise it is the longest section.
fn surest_code(binary: &Binary) -> Range<u64> {
    /// Start-up code and the functions after it fill at least this much, before any data.
    const AFTER_ENTRY: u64 = 256;
    if let Some(entry) = binary.entry {
        return entry..entry + AFTER_ENTRY.min(binary.code_from(entry).len() as u64);
    }
    let longest = binary.sections.iter().max_by_key(|section| section.size).expect("pasted code has a section");
    longest.address..longest.end()
}

/// Whether the code returns anywhere, and the percentage of its bytes that decode.
fn plausibility(binary: &Binary) -> (bool, u64) {
    let Range { start, end } = surest_code(binary);
    let size = end - start;
    let (mut returns, mut decoded) = (false, 0);
    for instruction in flow::sweep(binary, start, start + size.min(SAMPLE)) {
        returns |= instruction.ops.iter().any(|op| matches!(op, Op::Return { .. }));
        decoded += if instruction.problem.is_none() { u64::from(instruction.size) } else { 0 };
    }
    (returns, 100 * decoded / size.min(SAMPLE))
}

/// The reading that decodes best, and the first among equals.
fn choose(mut readings: Vec<Binary>, options: &Options) -> Result<Binary, LoadError> {
    let scores: Vec<(bool, u64)> = readings.iter().map(plausibility).collect();
    let best = *scores.iter().max().expect("there is a reading");
    let winners: Vec<usize> = (0..scores.len()).filter(|&index| scores[index] == best).collect();
    let others: Vec<&str> = winners[1..].iter().map(|&index| readings[index].guest.name).collect();
    let mut binary = readings.swap_remove(winners[0]);
    if binary.is_guest_open && options.guest.is_none() {
        let code = binary.code_from(surest_code(&binary).start);
        if !binary.is_guest_spelt_out
            && let Some(machine) = (binary.guest.objects.pasted.variant)(code, "")
        {
            return Err(options.unknown_machine(machine));
        }
        if best < LEAST_PLAUSIBLE && !binary.is_guest_spelt_out {
            return Err(LoadError::NoGuestFits { guests: options.machine_names() });
        }
        let alternatives = format!("; they decode as well for {}", others.join(", "));
        let alternatives = if others.is_empty() { "" } else { &alternatives };
        binary.notes.push(format!("the bytes were taken for {} code{alternatives}", binary.guest.name));
    }
    Ok(binary)
}

/// A function begins at the start, at the target of a call, and after the last byte of the one before it.
fn find_functions(binary: &mut Binary) {
    let mut entries = BTreeSet::new();
    for section in &binary.sections {
        let mut address = section.address;
        while address < section.end() {
            let symbol = binary.function_from(address).expect("raw code has only sections of code");
            let function = Function::discover(binary, &symbol);
            let has_meaning = function.instructions().all(|instruction| instruction.problem.is_none());
            let is_first = address == section.address && binary.entry.is_none();
            if is_first || binary.entry == Some(address) || (has_meaning && function.returns()) {
                entries.insert(address);
                entries.extend(function.callees().filter(|&callee| binary.is_code(callee)));
            }
            let end = function.instructions().map(|instruction| instruction.end()).max().unwrap_or(section.end());
            let is_padding = |ops: &[Op]| ops.iter().all(|op| matches!(op, Op::Start { .. } | Op::Trap));
            let next = flow::sweep(binary, end, section.end()).find(|instruction| !is_padding(&instruction.ops));
            address = next.map_or(section.end(), |instruction| instruction.address);
        }
    }
    let (kind, binding) = (SymbolKind::Function, Binding::Global);
    let name = |address| Symbol { name: format!("sub_{address:x}"), address, size: 0, kind, binding };
    binary.symbols.extend(entries.into_iter().filter(|&address| Some(address) != binary.entry).map(name));
    binary.list_functions(&[]);
}
