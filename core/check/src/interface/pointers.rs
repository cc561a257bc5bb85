//! Makes every pointer a mere address, as it is to a machine.
//!
//! A pointer gets its provenance from an argument, a load, a call, a global or an alloca, and all others pass that on.
//! So it is enough to make those anew from their addresses. What the proof then cannot see is whether a pointer leaves
//! its object, and that is the condition.

use liftlab_certificate::Assumption;
use liftlab_ir::{CastOp, Inst, Module, Op, Position, Type, Value};

use super::side::{Side, cast};
use super::{Condition, Terms};
use crate::symbolic::Result;

const LEAVES: [Assumption; 2] = [Assumption::SumStaysInObject, Assumption::AddressStaysInSymbol];

pub(super) fn flatten(sides: &mut [Side; 2], terms: &mut Terms) -> Result<()> {
    sides.iter_mut().for_each(Side::sweep);
    let has_leave = LEAVES.iter().any(|leave| terms.allows(leave));
    let makes_pointers = |side: &Side| side.body().into_iter().any(|it| side.edit.op(it) == Op::Cast(CastOp::IntToPtr));
    if sides.iter().any(|side| side.has_addresses) {
        terms.assume(&LEAVES, Condition::PointersAreAddresses)?;
    }
    if !has_leave || !sides.iter().any(makes_pointers) {
        return Ok(());
    }
    for side in sides {
        if flatten_side(side) {
            terms.rely_on(Condition::PointersAreAddresses);
        }
    }
    Ok(())
}

/// Whether a pointer is used for more than its address.
pub(super) fn uses_provenance(module: &Module, value: Value) -> bool {
    module.type_of(value) == Type::PTR && module.users(value).any(|user| needs_provenance(module, user))
}

fn needs_provenance(module: &Module, user: Inst) -> bool {
    !matches!(module.op(user), Op::Cast(CastOp::PtrToInt) | Op::ICmp(_))
}

/// Returns whether that has lost any provenance which mattered.
fn flatten_side(side: &mut Side) -> bool {
    let (word, start, body) = (side.word, side.start(), side.body());
    let edit = &mut side.edit;
    let mut has_lost = false;
    let mut origins: Vec<(Value, Inst)> = Vec::new();
    if side.keeps_arguments {
        origins.extend(edit.args(side.function).iter().map(|&arg| (arg.into(), start)));
    }
    for &inst in &body {
        let first = usize::from(edit.as_call(inst).is_some());
        for (index, operand) in edit.operands(inst).to_vec().into_iter().enumerate().skip(first) {
            if operand.is_constant() && edit.type_of(operand) == Type::PTR && needs_provenance(edit, inst) {
                has_lost = true;
                let pointer = remade(&mut edit.before(start), operand, word);
                edit.set_operand(inst, index, pointer);
            }
        }
    }
    for &inst in body.iter().filter(|&&inst| edit.type_of(inst) == Type::PTR) {
        if !matches!(edit.op(inst), Op::Gep(_) | Op::Select | Op::Cast(CastOp::IntToPtr) | Op::Phi | Op::Load(_)) {
            origins.extend(edit.next_inst(inst).map(|next| (inst.into(), next)));
        }
    }
    for (pointer, next) in origins {
        if uses_provenance(edit, pointer) {
            has_lost = true;
            let uses: Vec<_> = edit.uses(pointer).collect();
            let new = remade(&mut edit.before(next), pointer, word);
            uses.into_iter().for_each(|at| edit.set_use(at, new));
        }
    }
    for inst in body {
        has_lost |= carry_as_integer(side, inst);
    }
    has_lost
}

fn remade(build: &mut liftlab_ir::Builder, pointer: Value, word: Type) -> Value {
    let address = cast(build, CastOp::PtrToInt, pointer, word);
    cast(build, CastOp::IntToPtr, address, Type::PTR)
}

/// Makes a phi, a load or a store of a pointer one of an integer. Returns whether it was one.
fn carry_as_integer(side: &mut Side, inst: Inst) -> bool {
    let (word, edit) = (side.word, &mut side.edit);
    let (op, mut operands) = (edit.op(inst), edit.operands(inst).to_vec());
    let is_plain = edit.attachments(inst).is_empty();
    let after = match op {
        Op::Store(_) if edit.type_of(operands[0]) == Type::PTR => {
            let address = cast(&mut edit.before(inst), CastOp::PtrToInt, operands[0], word);
            edit.set_operand(inst, 0, address);
            return true;
        }
        Op::Load(_) if edit.type_of(inst) == Type::PTR && is_plain => Position::Before(inst),
        Op::Phi if edit.type_of(inst) == Type::PTR => {
            let mut addresses = liftlab_ir::Map::default();
            for entry in operands.chunks_mut(2) {
                let from = entry[1].as_block().expect("an entry has a block");
                let end = edit.terminator(from);
                let address = || cast(&mut edit.before(end), CastOp::PtrToInt, entry[0], word);
                entry[0] = *addresses.entry(from).or_insert_with(address);
            }
            Position::after_phis(edit, edit.block_of(inst))
        }
        _ => return false,
    };
    let (name, flags) = (edit.name_text(inst).to_owned(), edit.flags(inst));
    let twin = edit.before(inst).with_flags(flags).inst(op, word, &operands);
    let pointer = cast(&mut edit.at(after), CastOp::IntToPtr, twin.into(), Type::PTR);
    edit.replace(inst, pointer);
    edit.set_name(twin, &name);
    true
}
