//! What MIPS does differently in ELF: addends lie in the code, and the global offset table has no relocations.

use super::relocate::Fixup;
use super::{Binary, Container, LoadError, SectionKind};
use crate::guest::Guest;
use object::elf::{self, RelocationType};
use std::collections::BTreeMap;

pub(super) fn is_mips(guest: &Guest) -> bool {
    guest.elf_machine == elf::EM_MIPS.0
}

/// Refuses the variants in which the same bits mean something else.
pub(super) fn check_flags(flags: u32) -> Result<(), LoadError> {
    let variant = match flags {
        _ if flags >> 28 >= 9 => "MIPS release 6",
        _ if flags & 0x20 != 0 => "MIPS with the n32 ABI",
        _ if flags & 0x200 != 0 => "MIPS with 64-bit float registers",
        _ if flags & 0x0600_0000 != 0 => "MIPS16 or microMIPS",
        _ => return Ok(()),
    };
    Err(LoadError::UnknownMachine(variant.to_owned()))
}

pub(super) fn has_hard_float(binary: &Binary) -> bool {
    const FLOAT_ABI: usize = 7;
    const SOFT: u8 = 3;
    let flags = binary.sections.iter().find(|section| section.name == ".MIPS.abiflags");
    flags.is_none_or(|flags| flags.bytes.get(FLOAT_ABI) != Some(&SOFT))
}

/// Against a local symbol, `R_MIPS_GOT16` asks for a page.
pub(super) fn kind_against_local(kind: u32) -> u32 {
    if kind == elf::R_MIPS_GOT16.0 { elf::R_MIPS_GOT_PAGE.0 } else { kind }
}

/// Takes the fixups in the order of the file, where the high half of an addend comes before its low half.
pub(super) fn read_addends(binary: &Binary, fixups: &mut [Fixup]) {
    let mut low_halves: BTreeMap<u64, i16> = BTreeMap::new();
    for fixup in fixups.iter_mut().rev() {
        let word = binary.read_number(fixup.place, 4).unwrap_or(0) as u32;
        let addend = match RelocationType(fixup.kind) {
            elf::R_MIPS_32 | elf::R_MIPS_REL32 | elf::R_MIPS_GPREL32 => word as i32,
            elf::R_MIPS_26 => (word << 6) as i32 >> 4,
            elf::R_MIPS_PC16 => 4 * i32::from(word as i16),
            elf::R_MIPS_GPREL16 | elf::R_MIPS_LITERAL => (word as i16).into(),
            elf::R_MIPS_LO16 => {
                low_halves.insert(fixup.symbol, word as i16);
                (word as i16).into()
            }
            elf::R_MIPS_HI16 | elf::R_MIPS_GOT_PAGE => {
                ((word << 16) as i32).wrapping_add(low_halves.get(&fixup.symbol).copied().unwrap_or(0).into())
            }
            _ => 0,
        };
        fixup.addend = fixup.addend.wrapping_add(addend.into());
        if binary.container != Container::Relocatable && binary.import_at(fixup.symbol).is_none() {
            *fixup = Fixup { symbol: fixup.target() & 0xffff_ffff, symbol_size: 0, addend: 0, ..*fixup };
        }
    }
}

/// Sets the global pointer of a linked file, and gives the relocations that its global offset table implies. The
/// table begins with addresses that move with the file, and goes on with those of the last dynamic symbols.
pub(super) fn implied_fixups(
    binary: &mut Binary,
    base: u64,
    dynamic_symbol: impl Fn(u64) -> Option<u64>,
) -> Vec<Fixup> {
    const LOCAL_ENTRIES: u64 = 0x7000_000a;
    const FIRST_SYMBOL: u64 = 0x7000_0013;
    const GP_OFFSET: u64 = 0x7ff0;
    let is_table = |section: &&super::Section| section.kind == SectionKind::Got && section.name == ".got";
    let Some(table) = binary.sections.iter().find(is_table) else { return Vec::new() };
    let dynamic = binary.sections.iter().find(|section| section.name == ".dynamic");
    let tag = |wanted: u64| {
        let mut entries = dynamic?.bytes.chunks_exact(8);
        entries.find(|entry| binary.guest.read_number(&entry[..4]) == wanted).map(|e| binary.guest.read_number(&e[4..]))
    };
    let (locals, first_symbol) = (tag(LOCAL_ENTRIES).unwrap_or(u64::MAX), tag(FIRST_SYMBOL).unwrap_or(0));
    let entry = |(bytes, index): (&[u8], u64)| {
        let symbol = match index.checked_sub(locals) {
            None => base.wrapping_add(binary.guest.read_number(bytes)),
            Some(global) => dynamic_symbol(first_symbol + global)?,
        };
        Some(Fixup { kind: elf::R_MIPS_32.0, place: table.address + 4 * index, symbol, symbol_size: 0, addend: 0 })
    };
    let fixups = table.bytes.chunks_exact(4).zip(0..).filter_map(entry).collect();
    binary.global_pointer = binary.global_pointer.or(Some(table.address + GP_OFFSET));
    fixups
}
