//! What a guest's relocations are applied with. Besides patching bytes, it records what each address stands for.

use super::{Binary, DataRelocation, Reference};
use crate::guest::Guest;
use object::elf::{self, RelocationType};
use std::collections::BTreeMap;

/// A relocation whose symbol has been given an address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fixup {
    pub kind: u32,
    pub place: u64,
    pub symbol: u64,
    pub symbol_size: u64,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Unrelocated {
    #[error("its relocation, of type {0}, is not supported")]
    Unknown(u32),
    #[error("it refers to a thread-local variable")]
    ThreadLocal,
    #[error("the dynamic linker copies it from a library")]
    Copied,
    #[error("its relocation's target is out of range")]
    OutOfRange,
    #[error("its relocation lacks the one that it pairs with")]
    Unpaired,
    #[error("its relocation reaches outside the section")]
    Outside,
}

pub(crate) struct Linker<'a> {
    pub guest: &'static Guest,
    binary: &'a mut Binary,
    /// In order of place.
    fixups: &'a [Fixup],
    got: &'a Got,
}

/// The slots of the global offset table, by the address of a symbol and the address near it that the slot holds.
pub(super) type Got = BTreeMap<(u64, u64), u64>;

/// The type of relocation that puts the low twelve bits of an address in an AArch64 instruction, and by how many bits
/// those are scaled. Only ELF has a type for each size of access.
pub(super) fn low_twelve_bits(instruction: u32) -> (RelocationType, u32) {
    let (is_access, is_quadword) = (instruction & 0x3b00_0000 == 0x3900_0000, instruction & 0x0480_0000 == 0x0480_0000);
    let scale = if !is_access {
        0
    } else if is_quadword {
        4
    } else {
        instruction >> 30
    };
    let kinds = [
        elf::R_AARCH64_LDST8_ABS_LO12_NC,
        elf::R_AARCH64_LDST16_ABS_LO12_NC,
        elf::R_AARCH64_LDST32_ABS_LO12_NC,
        elf::R_AARCH64_LDST64_ABS_LO12_NC,
        elf::R_AARCH64_LDST128_ABS_LO12_NC,
    ];
    (kinds[scale as usize], scale)
}

impl Fixup {
    /// One whose symbol is yet to be filled in.
    pub(super) fn new(kind: RelocationType, place: u64, addend: i64) -> Fixup {
        Fixup { kind: kind.0, place, symbol: 0, symbol_size: 0, addend }
    }

    pub fn target(&self) -> u64 {
        self.symbol.wrapping_add_signed(self.addend)
    }

    fn reference(&self) -> Reference {
        let within_symbol = self.symbol_size > 0 && u64::try_from(self.addend).is_ok_and(|at| at <= self.symbol_size);
        Reference { symbol: self.symbol, target: self.target(), within_symbol }
    }
}

/// Applies all relocations. One that cannot be applied spoils only the instruction or the datum at its place.
pub(super) fn apply(binary: &mut Binary, mut fixups: Vec<Fixup>, got: &Got) {
    fixups.sort_by_key(|fixup| fixup.place);
    let guest = binary.guest;
    let mut linker = Linker { guest, binary, fixups: &fixups, got };
    for fixup in &fixups {
        if let Err(why) = (guest.relocate)(&mut linker, fixup) {
            linker.binary.unrelocated.insert(fixup.place, why.to_string());
        }
    }
}

impl Linker<'_> {
    pub fn fixups_at(&self, place: u64) -> &[Fixup] {
        let rest = &self.fixups[self.fixups.partition_point(|fixup| fixup.place < place)..];
        &rest[..rest.partition_point(|fixup| fixup.place == place)]
    }

    pub fn is_code(&self, place: u64) -> bool {
        self.binary.is_code(place)
    }

    pub fn global_pointer(&self) -> Option<u64> {
        self.binary.global_pointer
    }

    pub fn got_start(&self) -> Option<u64> {
        self.got.values().next().copied()
    }

    pub fn import_name(&self, fixup: &Fixup) -> Option<&str> {
        self.binary.import_at(fixup.symbol).map(|import| &*import.name)
    }

    /// Replaces the number at a place.
    pub fn update(&mut self, place: u64, size: usize, change: impl FnOnce(u64) -> u64) -> Result<(), Unrelocated> {
        let old = self.binary.read_number(place, size).ok_or(Unrelocated::Outside)?;
        let index = self.binary.section_index(place).ok_or(Unrelocated::Outside)?;
        let section = &mut self.binary.sections[index];
        let start = (place - section.address) as usize;
        self.guest.write_number(&mut section.bytes[start..start + size], change(old));
        Ok(())
    }

    /// Records that the instruction at the fixup's place makes the address of its target, or the upper part of it.
    pub fn reference(&mut self, fixup: &Fixup) {
        self.binary.references.insert(fixup.place, fixup.reference());
    }

    /// Records that the jump at the fixup's place goes to its symbol.
    pub fn callee(&mut self, fixup: &Fixup) {
        self.binary.stated_callees.insert(fixup.place, fixup.symbol);
    }

    pub fn pointer(&mut self, fixup: &Fixup, size: usize) -> Result<(), Unrelocated> {
        self.update(fixup.place, size, |_| 0)?;
        self.add(fixup, size)
    }

    pub fn add(&mut self, fixup: &Fixup, size: usize) -> Result<(), Unrelocated> {
        self.update(fixup.place, size, |old| old.wrapping_add(fixup.target()))?;
        self.binary.data_relocations.insert(fixup.place, DataRelocation { size, to: fixup.reference(), minus: None });
        Ok(())
    }

    /// Turns the address at a place into its distance from `base`.
    pub fn subtract(&mut self, place: u64, size: usize, base: u64) -> Result<(), Unrelocated> {
        self.update(place, size, |old| old.wrapping_sub(base))?;
        self.binary.data_relocations.get_mut(&place).ok_or(Unrelocated::Unpaired)?.minus = Some(base);
        Ok(())
    }

    /// Fills the symbol's slot in the global offset table, and gives the fixup with that slot as its target.
    pub fn got_slot(&mut self, fixup: &Fixup) -> Result<Fixup, Unrelocated> {
        let entry = (self.guest.got_entry)(fixup).ok_or(Unrelocated::Outside)?;
        let slot = *self.got.get(&(fixup.symbol, entry)).ok_or(Unrelocated::Outside)?;
        let size = self.guest.word_bytes();
        self.pointer(&Fixup { place: slot, addend: entry.wrapping_sub(fixup.symbol) as i64, ..*fixup }, size as usize)?;
        Ok(Fixup { symbol: slot, symbol_size: size, ..*fixup })
    }
}
