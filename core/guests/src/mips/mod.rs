//! MIPS32 release 2, big-endian, with the o32 ABI.
//!
//! `table` lists the instructions as the manual does, `syntax` prints them, and `integer` and `float` say what they
//! do. A branch is decoded together with its delay slot. `context` adds what only a whole function can tell.

mod context;
mod elf;
mod float;
mod integer;
mod processor;
mod relocations;
mod syntax;
mod table;
mod unaligned;

use liftlab_machine::{
    Abi, Bank, BothKinds, Decoded, ElfRules, EntryPointer, FileFormat, Guest, InstructionSet, Keeping, ObjectRules,
    PastedRules, Platform, Quirks, Records, Register, Registers, State, System, SystemCall, SystemCalls, ThreadLocals,
    ThreadRules, Varargs,
};
use processor::{Processor, Word};
use table::Row;

#[rustfmt::skip]
const NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
    "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
];

/// An odd float register is the upper half of the even one before it.
const F_NAMES: [&str; 16] =
    ["f0", "f2", "f4", "f6", "f8", "f10", "f12", "f14", "f16", "f18", "f20", "f22", "f24", "f26", "f28", "f30"];

const STATE: State = State {
    banks: &[
        Bank { bits: 32, names: &NAMES },
        Bank { bits: 64, names: &F_NAMES },
        Bank { bits: 32, names: &["hi", "lo", "user_local", "reserved_address", "reserved_value", "fcsr"] },
        Bank { bits: 8, names: &["fcc0", "fcc1", "fcc2", "fcc3", "fcc4", "fcc5", "fcc6", "fcc7"] },
    ],
};

const fn r(number: u32) -> Register {
    Register(number as u16)
}

const fn f(number: u32) -> Register {
    Register(32 + number as u16 / 2)
}

const fn fcc(number: u32) -> Register {
    Register(54 + number as u16)
}

const RA: u32 = 31;
const HI: Register = Register(48);
const LO: Register = Register(49);
const USER_LOCAL: Register = Register(50);
const RESERVED_ADDRESS: Register = Register(51);
const RESERVED_VALUE: Register = Register(52);
const FCSR: Register = Register(53);

const ABI: Abi = Abi {
    stack_pointer: r(29),
    frame_pointer: r(30),
    link_register: Some(r(RA)),
    thread_pointer: USER_LOCAL,
    global_pointer: Some((r(28), "_gp")),
    entry_address: Some(r(25)),
    integer_arguments: &[r(4), r(5), r(6), r(7)],
    float_arguments: &[f(12), f(14)],
    floats_take_integer_places: true,
    result_address: None,
    integer_results: &[r(2), r(3)],
    float_results: &[f(0), f(2)],
    preserved: Registers::ranges(&[(16, 23), (30, 30), (f(20).0, f(30).0), (USER_LOCAL.0, USER_LOCAL.0)]),
    float_registers: Registers::ranges(&[(f(0).0, f(30).0)]),
    single_upper_half: 0,
    flags: Registers::NONE,
    upper_halves: Registers::NONE,
    most_results: 4,
    extends_ints: true,
    unmodelled: Registers::ranges(&[(FCSR.0, FCSR.0)]),
    stack_arguments: 16,
    stack_alignment: 8,
    varargs: Varargs::Contiguous,
    keeping: Keeping {
        has_musttail: false,
        entry_pointer: EntryPointer::CallFrameAddress,
        spares_floats: true,
        copy_to_nest: None,
        // It has `$f0` to `$f10` first. After `$a3` it has ten more registers, and then the four words of the home area.
        both_kinds: Some(BothKinds { name: "fastcc", floats_before: 6, integers_between: 14 }),
        float_results: &[],
        vector_results: Some(&[r(2), r(3), r(4), r(5)]),
    },
    records: Records::InWords,
    dwarf_register,
    quirks: Quirks::NONE,
};

fn dwarf_register(number: u16) -> Option<Register> {
    match number {
        1..32 => Some(r(number as _)),
        32..64 => Some(f((number - 32) as _)),
        _ => None,
    }
}

const SYSTEM: System = System {
    calls: SystemCalls {
        inputs: &[r(2), r(4), r(5), r(6), r(7)],
        result: r(2),
        other_results: &[r(7), r(3)],
        assembly: "syscall",
        constraints: "={$2},={$7},={$3},{$2},{$4},{$5},{$6},{$7},~{$1},~{$8},~{$9},~{$10},~{$11},~{$12},~{$13},\
                      ~{$14},~{$15},~{$24},~{$25},~{hi},~{lo},~{memory}",
    },
    numbers: &[
        (SystemCall::Read, &[4003]),
        (SystemCall::Write, &[4004]),
        (SystemCall::WriteVector, &[4146]),
        (SystemCall::Exit, &[4001, 4246]),
        (SystemCall::Break, &[4045]),
        (SystemCall::Map, &[4090, 4210]),
        (SystemCall::Unmap, &[4091]),
        (SystemCall::SetThreadPointer, &[4283]),
        (SystemCall::Signal, &[4266]),
        (SystemCall::Harmless, &[4125, 4218, 4194, 4195, 4252, 4309, 4020, 4222]),
        (
            SystemCall::Optional,
            &[4367, 4338, 4076, 4085, 4298, 4353, 4215, 4293, 4366, 4054, 4019, 4140, 4167, 4122, 4116, 4263, 4403],
        ),
    ],
    thread_locals: ThreadLocals::AtOffset(-0x7000),
};

pub(crate) static MIPS: Guest = Guest {
    name: "mips",
    platform: Platform::Linux,
    triple: "mips-unknown-linux-gnu",
    data_layout: "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
    isa: InstructionSet {
        bits: 32,
        big_endian: true,
        state: STATE,
        alignment: 4,
        holds_whole_addresses: false,
        has_delay_slots: true,
        mode_bits: 0,
        decode,
        refine: Some(context::refine),
        routine: None,
        disassemble: |bytes, address| fetch(bytes).map(|(row, word)| syntax::text(row, word, address)),
        mnemonics: table::mnemonics,
        identify: None,
    },
    abi: ABI,
    objects: ObjectRules {
        format: FileFormat::Elf(ElfRules {
            machine: object::elf::EM_MIPS.0,
            other_variant: elf::other_variant,
            has_hard_float: elf::has_hard_float,
            resolved: None,
            implicit: Some(elf::IMPLICIT),
            relocate_length: |_, _, _| {},
        }),
        objdump_formats: &["elf32-tradbigmips", "elf32-bigmips", "elf32-mips"],
        threads: ThreadRules { restate: relocations::restate_thread_local, module_bias: 0x8000 },
        address_fields: None,
        pasted: PastedRules {
            depends_on_byte_order: Some(unaligned::is_part),
            ..PastedRules::plain(relocations::awaits_linker)
        },
        pointer: object::elf::R_MIPS_32,
        loads_addresses_from_got: true,
        // The stubs have one symbol for all, and no call reaches them once imports are bound.
        markers: &["_MIPS_STUBS_"],
        got_entry: relocations::got_entry,
        relocate: relocations::apply,
    },
    system: SYSTEM,
};

fn fetch(bytes: &[u8]) -> Option<(&'static Row, Word)> {
    let word = Word(u32::from_be_bytes(*bytes.first_chunk()?));
    Some((table::find(word)?, word))
}

fn decode(bytes: &[u8], address: u64, _: u16) -> Decoded {
    let Some((row, word)) = fetch(bytes) else { return Decoded { size: bytes.len().min(4) as u8, ops: None } };
    let mut processor = Processor::new(word, address);
    (row.meaning)(&mut processor);
    let size = processor.complete_branch(fetch(&bytes[4..]));
    Decoded { size, ops: Some(processor.ops.finish()) }
}
