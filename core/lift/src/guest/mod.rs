//! Guests. Each is a description: its CPU state, its decoder, its ABI and its relocations.
//!
//! Everything after micro-ops is shared, so a new guest is one folder here and one row of [`GUESTS`].

mod aarch64;
mod abi;
mod encoding;
mod mips;
mod platforms;
mod riscv;
mod state;
mod x86;

pub use abi::{Abi, Quirks, SystemCalls, Varargs};
pub(crate) use platforms::{Platform, VARIANTS};
pub use state::{Bank, Register, Registers, State};

use crate::flow::Function;
use crate::load::Binary;
use crate::load::relocate::{Fixup, Linker, Unrelocated};
use crate::micro::Op;

pub static GUESTS: [&Guest; 5] = [&x86::X86_64, &aarch64::AARCH64, &riscv::RISCV64, &riscv::RISCV32, &mips::MIPS];

/// Machines that liftlab recognizes in a file, in order to name them: ELF's number, and the name.
const OTHER_MACHINES: [(u16, &str); 10] = [
    (2, "SPARC"),
    (3, "32-bit x86"),
    (8, "little-endian or 64-bit MIPS"),
    (20, "PowerPC"),
    (21, "64-bit PowerPC"),
    (22, "s390"),
    (40, "32-bit Arm"),
    (62, "x86-64"),
    (183, "big-endian AArch64"),
    (258, "LoongArch"),
];

pub struct Guest {
    pub name: &'static str,
    pub(crate) platform: Platform,
    pub triple: &'static str,
    pub data_layout: &'static str,
    /// The width of an address.
    pub bits: u8,
    pub big_endian: bool,
    pub state: State,
    pub abi: Abi,
    pub(crate) elf_machine: u16,
    /// Whether a file with these ELF flags passes doubles in float registers.
    pub(crate) has_hard_float: fn(u32) -> bool,
    /// What `objdump` calls the guest's files, after "file format".
    pub(crate) objdump_formats: &'static [&'static str],
    /// Every instruction's address is a multiple of this.
    pub(crate) instruction_alignment: u64,
    /// Decodes the instruction at the start of the bytes, which lie at the address. The last argument has a bit for
    /// each byte at which a relocation puts an address.
    pub(crate) decode: fn(&[u8], u64, u16) -> Decoded,
    /// Adds to the micro-ops of a whole function what no instruction tells by itself.
    pub(crate) refine: fn(&Binary, &mut Function),
    /// Its text in the guest's usual syntax, if it is an instruction.
    pub(crate) disassemble: fn(&[u8], u64) -> Option<String>,
    /// Every mnemonic that the decoder knows.
    pub mnemonics: fn() -> Vec<&'static str>,
    /// What the slot holds that an ELF relocation needs in the global offset table, if it needs one.
    pub(crate) got_entry: fn(&Fixup) -> Option<u64>,
    /// Applies one ELF relocation.
    pub(crate) relocate: fn(&mut Linker, &Fixup) -> Result<(), Unrelocated>,
}

pub(crate) struct Decoded {
    /// At least one, and at most the bytes that were offered.
    pub size: u8,
    /// `None` if the bytes are no instruction.
    pub ops: Option<Vec<Op>>,
}

impl Guest {
    pub fn named(name: &str) -> Option<&'static Guest> {
        GUESTS.into_iter().find(|guest| guest.name == name)
    }

    /// The names of all guests, for a message.
    pub fn names() -> String {
        GUESTS.map(|guest| guest.name).join(", ")
    }

    pub(crate) fn machine_name(elf_machine: u16) -> String {
        match OTHER_MACHINES.iter().find(|(number, _)| *number == elf_machine) {
            Some((_, name)) => (*name).to_owned(),
            None => format!("ELF machine {elf_machine}"),
        }
    }

    /// The size of the return address, if a call pushes it.
    pub(crate) fn pushed_by_call(&self) -> i64 {
        if self.abi.link_register.is_some() { 0 } else { self.word_bytes() as i64 }
    }

    /// Instructions of any length hold whole addresses. Those of a fixed length make them in parts.
    pub(crate) fn has_whole_addresses(&self) -> bool {
        self.instruction_alignment == 1
    }

    pub(crate) fn word_bytes(&self) -> u64 {
        u64::from(self.bits / 8)
    }

    /// The number that up to eight bytes spell in the guest's byte order.
    pub(crate) fn read_number(&self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }

    pub(crate) fn write_number(&self, bytes: &mut [u8], number: u64) {
        bytes.copy_from_slice(&number.to_le_bytes()[..bytes.len()]);
        if self.big_endian {
            bytes.reverse();
        }
    }
}

impl std::fmt::Debug for Guest {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
