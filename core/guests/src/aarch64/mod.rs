//! AArch64, with the atomics of Armv8.1 and the procedure call standard of Linux.
//!
//! `yaxpeax-arm` decodes. `table` gives each opcode its meaning, which `integer`, `memory`, `float` and `vector` spell
//! out against the operands that `cpu` and `lanes` read and write.

mod cpu;
mod defined;
mod float;
mod integer;
mod lanes;
mod memory;
mod permute;
mod platforms;
mod relocations;
mod table;
mod vector;

use cpu::Cpu;
use liftlab_machine::{
    Abi, Bank, Decoded, ElfRules, EntryPointer, FileFormat, Guest, InstructionSet, Keeping, ObjectRules, PastedRules,
    Platform, Quirks, Records, Register, Registers, State, System, SystemCalls, ThreadLocals, ThreadRules, Varargs,
};
pub(crate) use platforms::{APPLE, WINDOWS};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand, ShiftStyle, SizeCode};

#[rustfmt::skip]
const X_NAMES: [&str; 32] = [
    "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
    "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",
];

macro_rules! halves {
    ($($number:literal)*) => { [$(concat!("v", $number), concat!("v", $number, ".high")),*] };
}
const V_NAMES: [&str; 64] =
    halves!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);

/// The registers of 64 bits come first, so each lies at eight times its number.
const BANKS: [Bank; 4] = [
    Bank { bits: 64, names: &X_NAMES },
    Bank { bits: 64, names: &V_NAMES },
    Bank { bits: 64, names: &["tpidr_el0", "reserved_address", "reserved_value", "fpcr"] },
    Bank { bits: 8, names: &["n", "z", "c", "v"] },
];

/// Number 31 is the stack pointer.
const fn x(number: u16) -> Register {
    Register(number)
}

/// The lower half of a vector register. The upper half is the next field.
const fn v(number: u16) -> Register {
    Register(32 + 2 * (number % 32))
}

const LINK: Register = x(30);
const TPIDR: Register = Register(96);
const RESERVED_ADDRESS: Register = Register(97);
const RESERVED_VALUE: Register = Register(98);
const FPCR: Register = Register(99);
const NZCV: [Register; 4] = [Register(100), Register(101), Register(102), Register(103)];

const AAPCS64: Abi = Abi {
    stack_pointer: x(31),
    frame_pointer: x(29),
    link_register: Some(LINK),
    thread_pointer: TPIDR,
    global_pointer: None,
    entry_address: None,
    integer_arguments: &[x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7)],
    float_arguments: &[v(0), v(1), v(2), v(3), v(4), v(5), v(6), v(7)],
    floats_take_integer_places: false,
    result_address: Some(x(8)),
    integer_results: &[x(0), x(1)],
    float_results: &[v(0), v(1), v(2), v(3)],
    preserved: Registers::ranges(&[(19, 29), (TPIDR.0, TPIDR.0)]).union(Registers::every_other(v(8), 8)),
    float_registers: Registers::every_other(v(0), 32),
    single_upper_half: 0,
    flags: Registers::ranges(&[(NZCV[0].0, NZCV[3].0)]),
    upper_halves: Registers::every_other(Register(v(0).0 + 1), 32),
    most_results: 6,
    extends_ints: false,
    unmodelled: Registers::ranges(&[(FPCR.0, FPCR.0)]),
    stack_arguments: 0,
    stack_alignment: 16,
    varargs: Varargs::SaveAreas { list_bytes: 32, stack_field: 0 },
    keeping: Keeping {
        has_musttail: true,
        entry_pointer: EntryPointer::SpOnEntry,
        spares_floats: false,
        // `mov x15, x8` for LLVM 21 and later, and `mov x18, x8` for earlier ones.
        copy_to_nest: Some(0xaa08_03f2_aa08_03ef),
        both_kinds: None,
        float_results: &[],
        vector_results: None,
    },
    records: Records::Homogeneous,
    dwarf_register,
    quirks: Quirks {
        calls_outlined_code: true,
        leaves_omit_frame_pointer: true,
        copies_scalars_alone: true,
        ..Quirks::NONE
    },
};

fn dwarf_register(number: u16) -> Option<Register> {
    match number {
        0..32 => Some(x(number as _)),
        64..96 => Some(v((number - 64) as _)),
        _ => None,
    }
}

const SYSTEM: System = System {
    calls: SystemCalls {
        inputs: &[x(8), x(0), x(1), x(2), x(3), x(4), x(5)],
        result: x(0),
        other_results: &[],
        assembly: "svc #0",
        constraints: "={x0},{x8},{x0},{x1},{x2},{x3},{x4},{x5},~{memory}",
    },
    numbers: crate::linux::NUMBERS,
    thread_locals: ThreadLocals::AfterHeader(16),
};

pub(crate) static AARCH64: Guest = Guest {
    name: "aarch64",
    platform: Platform::Linux,
    triple: "aarch64-unknown-linux-gnu",
    data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
    isa: InstructionSet {
        bits: 64,
        big_endian: false,
        state: State { banks: &BANKS },
        alignment: 4,
        holds_whole_addresses: false,
        has_delay_slots: false,
        mode_bits: 0,
        decode,
        refine: None,
        routine: None,
        disassemble,
        mnemonics: table::mnemonics,
        identify: Some(identify),
    },
    abi: AAPCS64,
    objects: ObjectRules {
        format: FileFormat::Elf(ElfRules {
            machine: object::elf::EM_AARCH64.0,
            other_variant: |_| None,
            has_hard_float: |_, _| true,
            resolved: Some(object::elf::R_AARCH64_IRELATIVE),
            implicit: None,
            relocate_length: |_, _, _| {},
        }),
        objdump_formats: &["elf64-littleaarch64"],
        threads: ThreadRules { restate: relocations::restate_thread_local, module_bias: 0 },
        address_fields: None,
        pasted: PastedRules::plain(relocations::awaits_linker),
        pointer: object::elf::R_AARCH64_ABS64,
        loads_addresses_from_got: false,
        markers: &[],
        got_entry: relocations::got_entry,
        relocate: relocations::apply,
    },
    system: SYSTEM,
};

fn fetch(bytes: &[u8]) -> Option<Instruction> {
    let word = u32::from_le_bytes(*bytes.first_chunk()?);
    let mut instruction = InstDecoder::default().decode(&mut U8Reader::new(bytes)).ok()?;
    // The decoder loses the top bit of the register that `msr` reads.
    if let [Operand::SystemReg(_), Operand::Register(_, number), ..] = &mut instruction.operands {
        *number = word as u16 & 31;
    }
    // The decoder calls `uxtw` a shift, even where the sum has 64 bits.
    if let [
        _,
        Operand::RegisterOrSP(SizeCode::X, _),
        Operand::RegShift(style @ ShiftStyle::LSL, _, SizeCode::W, _),
        _,
    ] = &mut instruction.operands
    {
        *style = ShiftStyle::UXTW;
    }
    (defined::is_defined(word) || table::meaning(&instruction).is_none()).then_some(instruction)
}

fn decode(bytes: &[u8], address: u64, _: u16) -> Decoded {
    let ops = fetch(bytes).map(|instruction| {
        let mut cpu = Cpu::new(instruction, address);
        table::meaning(&instruction).unwrap_or(Cpu::unsupported)(&mut cpu);
        cpu.ops.finish()
    });
    Decoded { size: bytes.len().min(4) as u8, ops }
}

/// With the address that a relative operand comes to.
fn disassemble(bytes: &[u8], address: u64) -> Option<String> {
    let instruction = fetch(bytes)?;
    let mut text = instruction.to_string();
    if instruction.opcode == Opcode::DUP && text.starts_with("mov v") {
        text.replace_range(..3, "dup");
    } else if ["lsr", "asr", "ror"].iter().any(|shift| text.ends_with(shift)) {
        text += " #0";
    }
    Some(match instruction.operands.iter().find(|operand| matches!(operand, Operand::PCOffset(_))) {
        Some(offset) => text.replace(&offset.to_string(), &format!("{:#x}", Cpu::new(instruction, address).target())),
        None => text,
    })
}

/// `mrs xN, dczid_el0`, for a processor that cannot zero a block of the cache at once.
fn identify(code: &[u8], _: &mut dyn FnMut(Register) -> u64) -> Option<Vec<(Register, u64)>> {
    const CANNOT_ZERO_BLOCKS: u64 = 0x14;
    let [low @ 0xe0..=0xfe, 0x00, 0x3b, 0xd5, ..] = *code else { return None };
    Some(vec![(Register((low & 31).into()), CANNOT_ZERO_BLOCKS)])
}
