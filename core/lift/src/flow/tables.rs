//! The targets of jumps through tables.
//!
//! A table is read up to the next thing that is known to begin, or its first entry that is no instruction of the
//! function. An entry too many only adds a case that the program's own bounds check never lets through.

use super::values::TableEntry;
use super::{Function, Instruction, JumpTable, sweep};
use crate::load::{Binary, FunctionSymbol};
use crate::micro::{sign_extend, truncate};
use std::collections::BTreeSet;

/// `other_tables` are the addresses of the function's tables, at each of which the one before it ends.
pub(super) fn read(
    binary: &Binary,
    function: &FunctionSymbol,
    entry: TableEntry,
    other_tables: &BTreeSet<u64>,
) -> Option<JumpTable> {
    let starts = instruction_starts(binary, function);
    let entry_bytes = u64::from(entry.bits / 8);
    let mut targets = Vec::new();
    let mut address = entry.table;
    while let Some(raw) = binary.read_number(address, entry_bytes as usize) {
        let begins_something = other_tables.contains(&address) || !binary.symbols_at(address).is_empty();
        let extended = if entry.signed { sign_extend(raw, entry.bits) as u64 } else { raw };
        let target = truncate(entry.addend.wrapping_add(extended << entry.shift), binary.guest.bits);
        let is_function_pointer = entry.addend == 0 && binary.function_at(target).is_some();
        if (begins_something && address != entry.table) || is_function_pointer || !starts.contains(&target) {
            break;
        }
        targets.push(target);
        address += entry_bytes;
    }
    (!targets.is_empty()).then_some(JumpTable { address: entry.table, entry_bytes, load: entry.load, targets })
}

/// A compiler may point the entry of an impossible case at the function's very end.
fn instruction_starts(binary: &Binary, function: &FunctionSymbol) -> BTreeSet<u64> {
    let end = function.address + function.size;
    sweep(binary, function.address, end)
        .flat_map(|instruction| instruction.starts().collect::<Vec<_>>())
        .chain([end])
        .collect()
}

/// The labels inside the function whose addresses are stored in data or made by code.
pub(super) fn taken_labels(binary: &Binary, code: &Function) -> Vec<u64> {
    let function = &code.symbol;
    let in_data = binary.data_relocations.values().filter(|word| word.minus.is_none()).map(|word| word.to.target);
    let in_code = binary.references.range(function.address..function.address + function.size).map(|(_, to)| to.target);
    let inside = function.address + 1..function.address + function.size;
    let unrelocated =
        code.instructions().flat_map(Instruction::addresses).filter(|_| binary.guest.has_whole_addresses());
    let labels = in_data.chain(in_code).chain(unrelocated).filter(|target| inside.contains(target));
    labels.collect::<BTreeSet<u64>>().into_iter().collect()
}
