//! RISC-V: RV32 and RV64 with the extensions I, M, A, F, D, C, Zba and Zbb.
//!
//! `table` lists the instructions as the manual does. `compressed` expands 16-bit forms into them, `syntax` prints
//! them, and `integer` and `float` say what they do.

mod compressed;
mod float;
mod hart;
mod integer;
mod millicode;
mod relocations;
mod syntax;
mod table;
mod word;

use hart::Hart;
use liftlab_machine::{
    Abi, Bank, Decoded, ElfRules, EntryPointer, FileFormat, Guest, InstructionSet, Keeping, ObjectRules, PastedRules,
    Platform, Quirks, Records, Register, Registers, State, System, SystemCalls, ThreadLocals, ThreadRules, Varargs,
};
use table::Row;
use word::Word;

#[rustfmt::skip]
const X_NAMES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
    "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
];
#[rustfmt::skip]
const F_NAMES: [&str; 32] = [
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
    "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

const fn x(number: u32) -> Register {
    Register(number as u16)
}

const fn f(number: u32) -> Register {
    Register(32 + number as u16)
}

const RA: u32 = 1;
const SP: u32 = 2;
const T0: u32 = 5;
/// The reservation that `lr` makes and `sc` consumes, the accrued float exceptions and the rounding mode.
const RESERVED_ADDRESS: Register = Register(64);
const RESERVED_VALUE: Register = Register(65);
const FFLAGS: Register = Register(66);
const FRM: Register = Register(67);

const fn banks(xlen: u16) -> [Bank; 3] {
    [
        Bank { bits: xlen, names: &X_NAMES },
        Bank { bits: 64, names: &F_NAMES },
        Bank { bits: xlen, names: &["reserved_address", "reserved_value", "fflags", "frm"] },
    ]
}

/// LP64D and ILP32D.
const ABI: Abi = Abi {
    stack_pointer: x(SP),
    frame_pointer: x(8),
    link_register: Some(x(RA)),
    thread_pointer: x(4),
    global_pointer: Some((x(3), "__global_pointer$")),
    entry_address: None,
    integer_arguments: &[x(10), x(11), x(12), x(13), x(14), x(15), x(16), x(17)],
    float_arguments: &[f(10), f(11), f(12), f(13), f(14), f(15), f(16), f(17)],
    floats_take_integer_places: false,
    result_address: None,
    integer_results: &[x(10), x(11)],
    float_results: &[f(10), f(11)],
    preserved: Registers::ranges(&[(3, 4), (8, 9), (18, 27), (f(8).0, f(9).0), (f(18).0, f(27).0)]),
    float_registers: Registers::ranges(&[(f(0).0, f(31).0)]),
    single_upper_half: u32::MAX,
    flags: Registers::NONE,
    upper_halves: Registers::NONE,
    most_results: 2,
    extends_ints: true,
    unmodelled: Registers::ranges(&[(FFLAGS.0, FRM.0)]),
    stack_arguments: 0,
    stack_alignment: 16,
    varargs: Varargs::Contiguous,
    keeping: Keeping {
        has_musttail: true,
        entry_pointer: EntryPointer::CallFrameAddress,
        spares_floats: true,
        copy_to_nest: None,
        both_kinds: None,
        float_results: &["f10", "f11"],
        vector_results: None,
    },
    records: Records::Flattened,
    dwarf_register,
    quirks: Quirks::NONE,
};

fn dwarf_register(number: u16) -> Option<Register> {
    match number {
        1..32 => Some(x(number as _)),
        32..64 => Some(f((number - 32) as _)),
        _ => None,
    }
}

/// The bit of an ELF file's flags that says that doubles are passed in float registers.
const DOUBLE_FLOAT_ABI: u32 = 0b100;

const SYSTEM: System = System {
    calls: SystemCalls {
        inputs: &[x(17), x(10), x(11), x(12), x(13), x(14), x(15)],
        result: x(10),
        other_results: &[],
        assembly: "ecall",
        constraints: "={x10},{x17},{x10},{x11},{x12},{x13},{x14},{x15},~{memory}",
    },
    numbers: crate::linux::NUMBERS,
    thread_locals: ThreadLocals::AtOffset(0),
};

pub(crate) static RISCV64: Guest =
    guest::<64>("riscv64", "riscv64-unknown-linux-gnu", "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128");
pub(crate) static RISCV32: Guest = guest::<32>("riscv32", "riscv32-unknown-linux-gnu", "e-m:e-p:32:32-i64:64-n32-S128");

const fn guest<const XLEN: u16>(name: &'static str, triple: &'static str, data_layout: &'static str) -> Guest {
    Guest {
        name,
        platform: Platform::Linux,
        triple,
        data_layout,
        isa: InstructionSet {
            bits: XLEN,
            big_endian: false,
            state: State { banks: const { &banks(XLEN) } },
            alignment: 2,
            holds_whole_addresses: false,
            has_delay_slots: false,
            mode_bits: 0,
            decode: decode::<XLEN>,
            refine: None,
            routine: Some(millicode::meaning::<XLEN>),
            disassemble: disassemble::<XLEN>,
            mnemonics: || table::rows(XLEN).map(|row| row.mnemonic).collect(),
            identify: None,
        },
        abi: ABI,
        objects: ObjectRules {
            format: FileFormat::Elf(ElfRules {
                machine: object::elf::EM_RISCV.0,
                other_variant: |_| None,
                has_hard_float: |flags, _| flags & DOUBLE_FLOAT_ABI != 0,
                resolved: Some(object::elf::R_RISCV_IRELATIVE),
                implicit: None,
                relocate_length: relocations::relocate_length,
            }),
            objdump_formats: if XLEN == 64 { &["elf64-littleriscv"] } else { &["elf32-littleriscv"] },
            threads: ThreadRules { restate: relocations::restate_thread_local, module_bias: 0x800 },
            address_fields: None,
            pasted: PastedRules::plain(relocations::awaits_linker),
            pointer: if XLEN == 64 { object::elf::R_RISCV_64 } else { object::elf::R_RISCV_32 },
            loads_addresses_from_got: false,
            markers: &[],
            got_entry: relocations::got_entry,
            relocate: relocations::apply,
        },
        system: SYSTEM,
    }
}

/// The size of the instruction that the bytes begin with, and its row and 32-bit form if it has them.
fn fetch(bytes: &[u8], xlen: u16) -> (u8, Option<(&'static Row, Word)>) {
    let (size, word) = match *bytes {
        [low, high, ..] if low & 3 != 3 => (2, compressed::expand(u16::from_le_bytes([low, high]), xlen)),
        [a, b, c, d, ..] => (4, Some(Word(u32::from_le_bytes([a, b, c, d])))),
        _ => (bytes.len() as u8, None),
    };
    (size, word.and_then(|word| Some((table::find(word, xlen)?, word))))
}

fn decode<const XLEN: u16>(bytes: &[u8], address: u64, _: u16) -> Decoded {
    let (size, instruction) = fetch(bytes, XLEN);
    let ops = instruction.map(|(row, word)| {
        let mut hart = Hart::new(XLEN, word, address, size.into());
        (row.meaning)(&mut hart);
        hart.ops.finish()
    });
    Decoded { size, ops }
}

fn disassemble<const XLEN: u16>(bytes: &[u8], address: u64) -> Option<String> {
    fetch(bytes, XLEN).1.map(|(row, word)| syntax::text(row, word, address, XLEN))
}
