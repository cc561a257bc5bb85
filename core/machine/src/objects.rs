//! What a guest's object files and executables mean, beyond what their format says.
//!
//! A guest applies relocations by their numbers in ELF. Those of other formats are first restated as these.

use object::elf::RelocationType;
use object::{Architecture, macho, pe};

use crate::{Fixup, Linker, Register, Unrelocated};

#[derive(Clone, Copy)]
pub struct ObjectRules {
    pub format: FileFormat,
    /// What `objdump` calls the guest's files, after "file format".
    pub objdump_formats: &'static [&'static str],
    pub pasted: PastedRules,
    pub threads: ThreadRules,
    /// For the instruction at the start of the bytes, a bit for each byte at which a whole address may begin, given a
    /// test of which numbers look like one.
    pub address_fields: Option<AddressFields>,
    /// The relocation that puts a whole address in a word of data.
    pub pointer: RelocationType,
    /// Whether the global pointer points into the global offset table, from which code loads every address.
    pub loads_addresses_from_got: bool,
    /// Symbols in code that name no function.
    pub markers: &'static [&'static str],
    /// What the slot holds that a relocation needs in the global offset table, if it needs one.
    pub got_entry: fn(&Fixup) -> Option<u64>,
    pub relocate: fn(&mut dyn Linker, &Fixup) -> Result<(), Unrelocated>,
}

type AddressFields = fn(&[u8], &dyn Fn(u64) -> bool) -> u16;

#[derive(Clone, Copy)]
pub struct ThreadRules {
    /// For a relocation about a thread-local variable, what it wants, and the ordinary type that puts that in its place.
    pub restate: fn(u32) -> Option<(ThreadUse, u32)>,
    /// How far into a file's variables the place is from which `__tls_get_addr` counts.
    pub module_bias: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadUse {
    /// The variable's offset from the thread pointer.
    FromPointer,
    /// Its offset as `__tls_get_addr` takes it.
    FromModule,
    /// Two words: a function that returns the first offset, and its argument.
    Descriptor,
    /// The address of a slot in the global offset table.
    Slot(ThreadSlot),
    /// It marks an instruction for a linker that relaxes, or asks for the number of a file.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ThreadSlot {
    /// It holds an offset from the thread pointer.
    Offset,
    /// The argument of `__tls_get_addr` for one variable, and for all of a file.
    Variable,
    Module,
    Descriptor,
}

/// What code shows by itself, when it is pasted without its file.
#[derive(Clone, Copy)]
pub struct PastedRules {
    /// Whether the instruction at the start of the bytes has the zeros that an assembler leaves for a linker to fill in.
    pub awaits_linker: fn(&[u8]) -> bool,
    /// A bit for each byte of it at which zeros begin that may be those, or just as well a number.
    pub may_await_linker: fn(&[u8]) -> u16,
    /// Where a listing shows the same words for either byte order: whether the instruction works otherwise in the other.
    pub depends_on_byte_order: Option<fn(&[u8]) -> bool>,
    /// If the code is for a variant in which the same bits mean something else, its name. It is given an instruction with
    /// a listing's text for it, or the bytes from a function's start with no text.
    pub variant: fn(&[u8], &str) -> Option<&'static str>,
}

impl PastedRules {
    /// For a guest whose code shows all that there is to doubt.
    pub const fn plain(awaits_linker: fn(&[u8]) -> bool) -> PastedRules {
        PastedRules { awaits_linker, may_await_linker: |_| 0, depends_on_byte_order: None, variant: |_, _| None }
    }
}

#[derive(Clone, Copy)]
pub enum FileFormat {
    Elf(ElfRules),
    MachO(MachORules),
    Coff(CoffRules),
}

#[derive(Clone, Copy)]
pub struct ElfRules {
    pub machine: u16,
    /// If a file with these flags is for a variant in which the same bits mean something else, its name.
    pub other_variant: fn(u32) -> Option<&'static str>,
    /// Whether a file with these flags passes doubles in float registers.
    pub has_hard_float: fn(u32, &dyn Image) -> bool,
    /// The relocation that puts in a word what the resolver at its addend returns.
    pub resolved: Option<RelocationType>,
    pub implicit: Option<Implicit>,
    /// Where a linker shortens code, the lengths in debug information are relocated. This applies such a relocation, given
    /// its type, its target and the bytes from its place on.
    pub relocate_length: fn(RelocationType, u64, &mut [u8]),
}

/// For a guest whose relocations do not say everything.
#[derive(Clone, Copy)]
pub struct Implicit {
    /// The type that a relocation has in effect, if its symbol is local.
    pub kind_against_local: fn(u32) -> u32,
    /// Adds the addends that lie in the code. The fixups are in the order of the file.
    pub read_addends: fn(&dyn Image, &mut [Fixup]),
    /// Reads a linked file's global offset table.
    pub implied_fixups: fn(&dyn Image, Loaded) -> Option<Implied>,
}

/// What the global pointer holds, and the relocations that a global offset table implies.
pub type Implied = (u64, Vec<Fixup>);

/// Where a linked file and its dynamic symbols have been put.
pub struct Loaded<'a> {
    pub base: u64,
    /// By their indices in the table. One without an address is `None`.
    pub dynamic_symbols: &'a [Option<u64>],
}

#[derive(Clone, Copy)]
pub struct MachORules {
    pub architecture: Architecture,
    /// The relocations that put a distance from their own place in four bytes, and in eight.
    pub distances: [RelocationType; 2],
    /// The type and the addend in ELF of a relocation in code.
    pub restate: fn(&MachOFixup) -> Result<(RelocationType, i64), Unrelocated>,
}

pub struct MachOFixup {
    pub kind: macho::RelocationType,
    /// What the bytes at its place hold, and what the relocation itself adds.
    pub stored: i64,
    pub addend: i64,
    /// If it is against a section and not a symbol, the address that the file gives to its place.
    pub place_in_file: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct CoffRules {
    pub architecture: Architecture,
    pub restate: RestateCoff,
    /// Whether a record of the exception table has its function's end too, and may only continue another.
    pub has_long_unwind_records: bool,
    /// The register in which Control Flow Guard takes a pointer that it is to check and then call, if it does both.
    pub guard_dispatch: Option<Register>,
}

/// The type and the addend in ELF, from the type in COFF and the four and the eight bytes at the relocation's place.
type RestateCoff = fn(pe::RelocationType, i64, i64) -> Option<(RelocationType, i64)>;

/// What a guest may ask of a file whose sections have been placed.
pub trait Image {
    fn is_relocatable(&self) -> bool;
    fn is_import(&self, address: u64) -> bool;
    /// The address and the bytes of the section with this name.
    fn section(&self, name: &str) -> Option<(u64, &[u8])>;
    fn number_at(&self, address: u64, size: usize) -> Option<u64>;
}
