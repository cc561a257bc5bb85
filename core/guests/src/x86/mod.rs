//! x86-64: the integer instructions, SSE2, and the commonest of what came later.
//!
//! `iced-x86` decodes and prints. `table` gives each mnemonic its meaning, which the other files spell out against the
//! operands and registers of `cpu`.

mod bits;
mod control;
mod cpu;
mod flags;
mod float;
mod integer;
mod packed;
mod pasted;
mod platforms;
mod relocations;
mod retpolines;
mod table;

use cpu::Cpu;
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, MemorySizeOptions};
use liftlab_machine::{
    Abi, Bank, Decoded, ElfRules, EntryPointer, FileFormat, Guest, InstructionSet, Keeping, ObjectRules, Platform,
    Quirks, Records, Register, Registers, State, System, SystemCall, SystemCalls, ThreadLocals, ThreadRules, Varargs,
};
pub(crate) use platforms::{APPLE, WINDOWS};

#[rustfmt::skip]
const GENERAL_NAMES: [&str; 16] =
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];
#[rustfmt::skip]
const VECTOR_NAMES: [&str; 32] = [
    "xmm0", "xmm0.high", "xmm1", "xmm1.high", "xmm2", "xmm2.high", "xmm3", "xmm3.high",
    "xmm4", "xmm4.high", "xmm5", "xmm5.high", "xmm6", "xmm6.high", "xmm7", "xmm7.high",
    "xmm8", "xmm8.high", "xmm9", "xmm9.high", "xmm10", "xmm10.high", "xmm11", "xmm11.high",
    "xmm12", "xmm12.high", "xmm13", "xmm13.high", "xmm14", "xmm14.high", "xmm15", "xmm15.high",
];

/// The registers of 64 bits come first, so each lies at eight times its number.
const BANKS: [Bank; 4] = [
    Bank { bits: 64, names: &GENERAL_NAMES },
    Bank { bits: 64, names: &VECTOR_NAMES },
    Bank { bits: 64, names: &["fs_base", "float_modes"] },
    Bank { bits: 8, names: &["cf", "pf", "zf", "sf", "of", "df"] },
];

const RAX: Register = Register(0);
const RCX: Register = Register(1);
const RDX: Register = Register(2);
const RBX: Register = Register(3);
const RSP: Register = Register(4);
const RBP: Register = Register(5);
const RSI: Register = Register(6);
const RDI: Register = Register(7);
const FS_BASE: Register = Register(48);
/// How the control words of x87 and of SSE differ from those that a program starts with. Nothing writes it.
const FLOAT_MODES: Register = Register(49);
const CF: Register = Register(50);
const PF: Register = Register(51);
const ZF: Register = Register(52);
const SF: Register = Register(53);
const OF: Register = Register(54);
const DF: Register = Register(55);

const fn r(number: u16) -> Register {
    Register(number)
}

/// The lower half of a vector register. The upper half is the next field.
const fn xmm(number: u16) -> Register {
    Register(16 + 2 * number)
}

const SYSTEM_V: Abi = Abi {
    stack_pointer: RSP,
    frame_pointer: RBP,
    link_register: None,
    thread_pointer: FS_BASE,
    global_pointer: None,
    entry_address: None,
    integer_arguments: &[RDI, RSI, RDX, RCX, r(8), r(9)],
    float_arguments: &[xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)],
    floats_take_integer_places: false,
    result_address: None,
    integer_results: &[RAX, RDX],
    float_results: &[xmm(0), xmm(1)],
    preserved: Registers::ranges(&[(RBX.0, RBX.0), (RBP.0, RBP.0), (12, 15), (FS_BASE.0, FS_BASE.0)]),
    float_registers: Registers::every_other(xmm(0), 16),
    single_upper_half: 0,
    flags: Registers::ranges(&[(CF.0, OF.0)]),
    upper_halves: Registers::every_other(Register(xmm(0).0 + 1), 16),
    most_results: 4,
    extends_ints: false,
    unmodelled: Registers::ranges(&[(FLOAT_MODES.0, FLOAT_MODES.0)]),
    stack_arguments: 8,
    stack_alignment: 16,
    varargs: Varargs::SaveAreas { list_bytes: 24, stack_field: 8 },
    keeping: Keeping {
        has_musttail: true,
        entry_pointer: EntryPointer::AddressOfReturnAddress,
        spares_floats: false,
        copy_to_nest: None,
        both_kinds: None,
        float_results: &[],
        vector_results: None,
    },
    records: Records::ByClassOfWord,
    dwarf_register,
    quirks: Quirks {
        calls_outlined_code: true,
        pairs_singles: true,
        float_count: Some(RAX),
        red_zone: 128,
        always_clear: Some(DF),
        ..Quirks::NONE
    },
};

fn dwarf_register(number: u16) -> Option<Register> {
    match number {
        0..=7 => Some([RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP][usize::from(number)]),
        8..=15 => Some(r(number as _)),
        17..=32 => Some(xmm((number - 17) as _)),
        _ => None,
    }
}

const SYSTEM: System = System {
    calls: SystemCalls {
        inputs: &[RAX, RDI, RSI, RDX, r(10), r(8), r(9)],
        result: RAX,
        other_results: &[],
        assembly: "syscall",
        constraints: "={ax},{ax},{di},{si},{dx},{r10},{r8},{r9},~{rcx},~{r11},~{memory}",
    },
    numbers: &[
        (SystemCall::Read, &[0]),
        (SystemCall::Write, &[1]),
        (SystemCall::WriteVector, &[20]),
        (SystemCall::Exit, &[60, 231]),
        (SystemCall::Break, &[12]),
        (SystemCall::Map, &[9]),
        (SystemCall::Unmap, &[11]),
        (SystemCall::ControlProcessor, &[158]),
        (SystemCall::Signal, &[234]),
        (SystemCall::Harmless, &[10, 28, 13, 14, 218, 273, 39, 186]),
        (SystemCall::Optional, &[334, 302, 97, 89, 267, 318, 5, 262, 332, 16, 8, 25, 63, 99, 228]),
    ],
    thread_locals: ThreadLocals::BelowPointer,
};

pub(crate) static X86_64: Guest = Guest {
    name: "x86-64",
    platform: Platform::Linux,
    triple: "x86_64-unknown-linux-gnu",
    data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    isa: InstructionSet {
        bits: 64,
        big_endian: false,
        state: State { banks: &BANKS },
        alignment: 1,
        holds_whole_addresses: true,
        has_delay_slots: false,
        mode_bits: 0,
        decode,
        refine: None,
        routine: Some(retpolines::meaning),
        disassemble,
        mnemonics: table::mnemonics,
        identify: Some(identify),
    },
    abi: SYSTEM_V,
    objects: ObjectRules {
        format: FileFormat::Elf(ElfRules {
            machine: object::elf::EM_X86_64.0,
            other_variant: |_| None,
            has_hard_float: |_, _| true,
            resolved: Some(object::elf::R_X86_64_IRELATIVE),
            implicit: None,
            relocate_length: |_, _, _| {},
        }),
        objdump_formats: &["elf64-x86-64"],
        threads: ThreadRules { restate: relocations::restate_thread_local, module_bias: 0 },
        address_fields: Some(relocations::address_fields),
        pasted: pasted::RULES,
        pointer: object::elf::R_X86_64_64,
        loads_addresses_from_got: false,
        markers: &[],
        got_entry: |fixup| relocations::uses_got(fixup.kind).then_some(fixup.symbol),
        relocate: relocations::apply,
    },
    system: SYSTEM,
};

fn decode(bytes: &[u8], address: u64, relocated: u16) -> Decoded {
    let mut decoder = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE);
    let instruction = decoder.decode();
    let size = instruction.len().clamp(1, bytes.len()) as u8;
    if instruction.is_invalid() {
        return Decoded { size, ops: None };
    }
    let mut cpu = Cpu::new(&instruction);
    if relocated != 0 {
        cpu.note_relocations(decoder.get_constant_offsets(&instruction), relocated);
    }
    match table::meaning(instruction.mnemonic()).filter(|_| cpu.has_known_operands()) {
        Some(meaning) => meaning(&mut cpu),
        None => cpu.unsupported(),
    }
    Decoded { size, ops: Some(cpu.ops.finish()) }
}

/// In Intel's syntax, with the address that an operand relative to `rip` comes to.
fn disassemble(bytes: &[u8], address: u64) -> Option<String> {
    let instruction: Instruction = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE).decode();
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    options.set_memory_size_options(MemorySizeOptions::Always);
    formatter.format(&instruction, &mut text);
    (!instruction.is_invalid()).then_some(text)
}

/// `cpuid`, for a processor with SSE2 and no more.
fn identify(code: &[u8], read: &mut dyn FnMut(Register) -> u64) -> Option<Vec<(Register, u64)>> {
    const FPU_CX8_CMOV_MMX_FXSR_SSE_SSE2: u64 = 0x0780_8101;
    if !code.starts_with(&[0x0f, 0xa2]) {
        return None;
    }
    let values = match read(RAX) as u32 {
        // The highest leaf, and the maker: "AuthenticAMD".
        0 => [1, 0x6874_7541, 0x444d_4163, 0x6974_6e65],
        1 => [0xf00, 0, 0, FPU_CX8_CMOV_MMX_FXSR_SSE_SSE2],
        _ => [0; 4],
    };
    Some([RAX, RBX, RCX, RDX].into_iter().zip(values).collect())
}
