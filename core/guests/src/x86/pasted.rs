//! What pasted code shows by itself: that a linker has yet to fill it in, or that it is for 32-bit x86.

use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind, Register};
use liftlab_machine::PastedRules;

pub(super) const RULES: PastedRules = PastedRules { may_await_linker, variant, ..PastedRules::plain(awaits_linker) };

/// An assembler writes a zero in as few bytes as it can, so four bytes of zeros are room for an address. `mov` and `lea`
/// without a base have no shorter form, and a call of the next instruction is refused elsewhere.
fn awaits_linker(code: &[u8]) -> bool {
    let mut decoder = Decoder::new(64, code, DecoderOptions::NONE);
    let instruction = decoder.decode();
    let fields = decoder.get_constant_offsets(&instruction);
    let is_room = |offset: usize, size: usize| size >= 4 && code[offset..offset + size].iter().all(|&byte| byte == 0);
    let in_displacement = is_room(fields.displacement_offset(), fields.displacement_size());
    let in_immediate = is_room(fields.immediate_offset(), fields.immediate_size());
    match instruction.mnemonic() {
        Mnemonic::Nop | Mnemonic::Call if !instruction.is_call_near_indirect() => false,
        Mnemonic::Lea => in_displacement && instruction.memory_base() != Register::None,
        Mnemonic::Mov => in_displacement || in_immediate && fields.immediate_size() == 8,
        _ => in_displacement || in_immediate,
    }
}

/// Code that is not position-independent has an address where other code has a zero: in `mov $0x0,%edi`, in
/// `movq $0x0,(%rax)` and in `lea 0x0(,%rdi,8),%rax`. An address fills all of a register, and of memory eight bytes.
fn may_await_linker(code: &[u8]) -> u16 {
    let mut decoder = Decoder::new(64, code, DecoderOptions::NONE);
    let instruction = decoder.decode();
    let fields = decoder.get_constant_offsets(&instruction);
    let has_only_index = instruction.memory_base() == Register::None && instruction.memory_displacement64() == 0;
    let is_zero = instruction.immediate32() == 0;
    match (instruction.mnemonic(), instruction.op0_kind(), instruction.op1_kind()) {
        (Mnemonic::Mov, OpKind::Register, OpKind::Immediate32) | (Mnemonic::Mov, _, OpKind::Immediate32to64)
            if is_zero =>
        {
            1 << fields.immediate_offset()
        }
        (Mnemonic::Lea, ..) if has_only_index && instruction.op0_register().is_gpr64() => {
            1 << fields.displacement_offset()
        }
        _ => 0,
    }
}

/// Most 32-bit code also decodes as 64-bit code, with wider addresses and another stack.
fn variant(code: &[u8], text: &str) -> Option<&'static str> {
    const REGISTERS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let theirs = text.split(['<', '#', ';']).next().unwrap_or_default().to_ascii_lowercase();
    let ours = super::disassemble(code, 0).unwrap_or_default();
    let has =
        |text: &str, word: &str| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|it| it == word);
    let is_narrower = |name: &&str| {
        let (narrow, wide) = (format!("e{name}"), format!("r{name}"));
        has(&theirs, &narrow) && !has(&theirs, &wide) && has(&ours, &wide) && !has(&ours, &narrow)
    };
    // These bytes became prefixes.
    let is_short_step = matches!(code, [0x40..=0x4f]) && (theirs.starts_with("inc") || theirs.starts_with("dec"));
    let is_narrow = if text.is_empty() { has_narrow_stack(code) } else { REGISTERS.iter().any(is_narrower) };
    if is_narrow || is_short_step { Some("32-bit x86") } else { None }
}

/// Whether the first function makes its frame with half of the stack pointer, or looks for an argument in the upper half
/// of its return address.
fn has_narrow_stack(code: &[u8]) -> bool {
    let mut pushed = Some(0);
    for instruction in Decoder::new(64, code, DecoderOptions::NONE) {
        let (to, from) = (instruction.op0_register(), instruction.op1_register());
        let is_on_stack = instruction.op_kinds().any(|kind| kind == OpKind::Memory)
            && instruction.memory_base() == Register::RSP
            && instruction.memory_index() == Register::None;
        // With four bytes to each push, the first argument lies here. With eight, it is in the middle of a word.
        let first_argument = pushed.map(|count| 4 * count + 4).filter(|offset| offset % 8 == 4);
        match instruction.mnemonic() {
            Mnemonic::Ret | Mnemonic::INVALID => break,
            Mnemonic::Mov if (to, from) == (Register::EBP, Register::ESP) => return true,
            Mnemonic::Add | Mnemonic::Sub | Mnemonic::And if to == Register::ESP => return true,
            _ if is_on_stack && first_argument == Some(instruction.memory_displacement64()) => return true,
            Mnemonic::Push => pushed = pushed.map(|count| count + 1),
            _ if to == Register::RSP || instruction.is_stack_instruction() => pushed = None,
            _ => {}
        }
    }
    false
}
