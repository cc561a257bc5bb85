//! Code that is called like a function, but is a piece of its caller and keeps to no convention.
//!
//! | Fragment | Known by |
//! |---|---|
//! | What a compiler has outlined to save space | Its name, an unusual link register, or its use of the caller's registers |
//! | A retpoline | Its name, or its shape |
//! | A shared prologue or epilogue | Its name, to which the guest gives a meaning |
//!
//! One that runs straight to its exit has its micro-ops added to the instruction that calls it or jumps to it. Outlined
//! code that is jumped to may do anything, since it simply becomes more blocks.

use liftlab_load::Binary;
use liftlab_machine::Registers;
use liftlab_machine::micro::{Builder, Op, Temp};

use super::values::{CallEffect, Value, Values};
use super::{Function, Instruction, sweep};

/// In instructions. A compiler outlines what repeats, which is seldom a tenth of this.
const LONGEST: usize = 1000;

/// Whether the code at an address belongs to its callers, and is no function of its own.
pub(crate) fn is_fragment(binary: &Binary, address: u64) -> bool {
    is_outlined(binary, address) || ops_of(binary, address, false).is_some()
}

pub fn is_outlined(binary: &Binary, address: u64) -> bool {
    binary.is_code(address) && binary.symbols_at(address).iter().any(|it| it.name.starts_with("OUTLINED_FUNCTION_"))
}

/// The instruction together with the fragment that it calls or jumps to, if `callee` is one.
pub(super) fn absorb(binary: &Binary, instruction: &Instruction, callee: u64) -> Option<Instruction> {
    let (exit, own) = instruction.ops.split_last()?;
    let is_unusual = links_elsewhere(binary, instruction);
    let fragment = match ops_of(binary, callee, is_unusual) {
        None if instruction.calls() => possibly_outlined(binary, callee)?,
        sure => sure?,
    };
    let mut whole = Instruction { ops: [own, &fragment].concat(), ..instruction.clone() };
    if !matches!(exit, Op::Call { .. }) {
        return Some(whole);
    }
    // A fragment that was called ends by coming back, or by a jump that leaves the coming back to another function.
    let comes_back = exit_target(binary, &whole) == Value::Const(instruction.end());
    match whole.ops.pop()? {
        Op::Jump { .. } if comes_back => {}
        Op::Return { .. } if comes_back || binary.guest.pushed_by_call() != 0 => {}
        Op::Jump { target } if !is_unusual => whole.ops.push(Op::Call { target }),
        _ => return None,
    }
    // Where a call pushes, its edge to a landing pad leaves before all of the instruction.
    let has_early_edge = binary.guest.pushed_by_call() != 0 && binary.handlers.at(instruction.address).is_some();
    if has_early_edge && whole.calls() && fragment.iter().any(|op| op.result().is_some()) {
        return None;
    }
    Some(whole)
}

/// A retpoline may also stand in the place of its jump, in the middle of a function.
pub(super) fn replace_retpoline(binary: &Binary, instruction: &mut Instruction) {
    if let Some(ops) = retpoline(binary, instruction) {
        instruction.ops.truncate(1);
        instruction.ops.extend(ops);
    }
}

/// Takes the meaning from each call that links an unusual register, since it has not led to a fragment.
pub(super) fn refuse_unusual_calls(binary: &Binary, function: &mut Function) {
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        if links_elsewhere(binary, instruction) {
            instruction.problem = Some(format!("`{}` is not supported", instruction.text(binary)));
            instruction.ops = vec![Op::Start { address: instruction.address }, Op::Unsupported];
            function.targets.remove(&instruction.address);
        }
    }
}

fn links_elsewhere(binary: &Binary, instruction: &Instruction) -> bool {
    let Some(link) = binary.guest.abi.link_register else { return false };
    matches!(instruction.ops.last(), Some(Op::Call { .. }))
        && !instruction.ops.iter().any(|op| op.result().and_then(Temp::as_register) == Some(link))
}

fn exit_target(binary: &Binary, instruction: &Instruction) -> Value {
    let mut found = Value::Opaque;
    Values::of_any_block(binary).run(binary, instruction, &|_| CallEffect::default(), |op, values| {
        if let Op::Jump { target } | Op::Return { target } = *op {
            found = values.get(target);
        }
    });
    found
}

/// A fragment's micro-ops, of which only the last is a jump or a return.
fn ops_of(binary: &Binary, address: u64, is_surely_one: bool) -> Option<Vec<Op>> {
    let symbols = binary.symbols_at(address);
    if let Some(meaning) = binary.guest.isa.routine
        && let Some(ops) = symbols.iter().find_map(|symbol| meaning(&symbol.name, Builder::new(address)))
    {
        return Some(ops);
    }
    if is_surely_one || is_outlined(binary, address) {
        return straight_code(binary, address, |_| false);
    }
    if binary.guest.pushed_by_call() != 0 && binary.is_code(address) {
        return retpoline(binary, &Instruction::decode(binary, address));
    }
    unnamed_straight_code(binary, address, |_| false).filter(|ops| uses_callers_registers(binary, ops))
}

fn unnamed_straight_code(binary: &Binary, address: u64, rules_out: impl Fn(&Op) -> bool) -> Option<Vec<Op>> {
    // No compiler outlines around delay slots.
    if !binary.symbols_at(address).is_empty() || !binary.is_code(address) || binary.guest.isa.has_delay_slots {
        return None;
    }
    straight_code(binary, address, rules_out)
}

/// Without names, nothing tells a short function from outlined code that leaves its caller something in a scratch
/// register, or reaches into its frame. As a part of its caller it is right either way.
fn possibly_outlined(binary: &Binary, address: u64) -> Option<Vec<Op>> {
    let abi = &binary.guest.abi;
    if !abi.quirks.calls_outlined_code {
        return None;
    }
    let shows_frame = |op: &Op| match op {
        _ if abi.link_register.is_none() => op.register_operands().contains(abi.stack_pointer),
        Op::Store { from, .. } => from.as_register() == abi.link_register,
        _ => op.result().and_then(Temp::as_register) == Some(abi.stack_pointer),
    };
    unnamed_straight_code(binary, address, shows_frame)
}

/// With a link register, a function touches a preserved register only within a frame of its own. The exceptions are
/// `setjmp` and `longjmp`, which save the link register or move the stack pointer to a new place.
fn uses_callers_registers(binary: &Binary, ops: &[Op]) -> bool {
    let abi = &binary.guest.abi;
    let mut touched = Registers::NONE;
    let mut moves = 0;
    for op in ops {
        let written = op.result().and_then(Temp::as_register);
        touched |= op.register_operands() | written.into();
        moves += usize::from(written == Some(abi.stack_pointer));
        if matches!(op, Op::Store { from, .. } if from.as_register() == abi.link_register) {
            return false;
        }
    }
    if moves == 0 { touched.intersects(abi.preserved - abi.reserved()) } else { is_epilogue(binary, ops) }
}

/// It takes down a frame that it has not made.
fn is_epilogue(binary: &Binary, ops: &[Op]) -> bool {
    let code = Instruction { address: 0, size: 0, ops: ops.to_vec(), problem: None };
    let mut values = Values::on_entry(binary);
    values.run(binary, &code, &|_| CallEffect::default(), |_, _| {});
    matches!(values.register(binary.guest.abi.stack_pointer), Value::Stack(1..))
}

/// `rules_out` is not asked of the last instruction, which may pop the return address.
fn straight_code(binary: &Binary, address: u64, rules_out: impl Fn(&Op) -> bool) -> Option<Vec<Op>> {
    let mut ops = Vec::new();
    for instruction in sweep(binary, address, u64::MAX).take(LONGEST) {
        if !instruction.ops.iter().any(Op::is_control) && instruction.ops.iter().any(&rules_out) {
            return None;
        }
        for op in instruction.ops {
            match op {
                Op::Jump { .. } | Op::Return { .. } => {
                    ops.push(op);
                    return Some(ops);
                }
                _ if op.is_control() => return None,
                _ => ops.push(op),
            }
        }
    }
    None
}

/// What a retpoline does, if it begins with this instruction. It calls a `ret`, for which it first puts a register in
/// the place of the return address, or drops that address.
fn retpoline(binary: &Binary, call: &Instruction) -> Option<Vec<Op>> {
    // Only a small loop that catches speculation lies between the two.
    const FURTHEST: u64 = 32;
    let pushed = binary.guest.pushed_by_call();
    let Op::Call { target } = call.ops.last()? else { return None };
    let target = target.as_constant().filter(|&target| target.wrapping_sub(call.end()) <= FURTHEST && pushed != 0)?;
    let change = Instruction::decode(binary, target);
    let ret = Instruction::decode(binary, change.end());
    if change.ops.iter().any(Op::is_control) || !matches!(ret.ops.last(), Some(Op::Return { .. })) {
        return None;
    }
    let stack_pointer = binary.guest.abi.stack_pointer;
    let mut values = Values::on_entry(binary);
    let mut stored = None;
    values.run(binary, &change, &|_| CallEffect::default(), |op, values| {
        if let Op::Store { from, address } = *op
            && values.get(address) == Value::Stack(0)
            && from.as_register().is_some()
        {
            stored = Some(from);
        }
    });
    let moved_to = values.register(stack_pointer);
    let mut written = change.ops.iter().filter_map(Op::result).filter_map(Temp::as_register);
    let pops_only_address = {
        values.run(binary, &ret, &|_| CallEffect::default(), |_, _| {});
        matches!((moved_to, values.register(stack_pointer)), (Value::Stack(a), Value::Stack(b)) if b - a == pushed)
    };
    if !pops_only_address || written.any(|register| register != stack_pointer) {
        return None;
    }
    match (stored, moved_to) {
        (Some(target), Value::Stack(0)) => Some(vec![Op::Jump { target }]),
        (None, Value::Stack(offset)) if offset == pushed => Some(ret.ops),
        _ => None,
    }
}
