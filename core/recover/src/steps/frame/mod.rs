//! Turns the slots of a frame into values, and keeps what is left of it as one array.

mod addresses;
mod slots;

use super::apply;
use super::signatures::{STACK, VARARGS, describe_frame};
use crate::plan::{Recoverable, Recovery, remark};
use crate::rules::simplify;
use crate::shapes::{guest_address, is_shown};
use crate::{claims, twins};
use addresses::{Access, Addresses};
use liftlab_certificate::{self as certificate, Assumption};
use liftlab_ir::{
    Align, BinaryOp, Builder, CastOp, Editor, Flags, Inst, Int, Module, Op, OrderedSet, Position, Type, TypeData, Use,
    Value,
};
use liftlab_lift::state::intrinsic;
use liftlab_machine::Varargs;
use liftlab_passes::{Context, Outcome};
use slots::Slot;

/// The name by which later steps find what is left of the stack.
pub(super) const FRAME: &str = "frame";

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    let frames = recovery.functions().filter_map(|function| recover(cx, recovery, function)).collect();
    claims::refinement_through(cx, recovery, |_, interface| interface.frames = frames);
    state_premises(cx, recovery);
}

/// Gives the frame as a certificate describes it, if one is wanted.
pub(super) fn recover(cx: &mut Context, recovery: &Recovery, function: Recoverable) -> Option<certificate::Frame> {
    let stack = cx.edit.find_local(function.global, STACK)?.as_inst()?;
    let mut described = cx.certificate.is_some().then(|| describe_frame(recovery, cx.edit, function));
    cx.edit.label(format!("split the frame of @{}", function.code.symbol.name));
    redirect_varargs(cx.edit, recovery.binary.guest.abi.varargs, function, stack);
    let account = split(cx.edit, function, stack, recovery.guesses(), described.as_mut());
    cx.say(remark(Outcome::Applied, function.code, &account));
    described
}

pub(super) fn state_premises(cx: &mut Context, recovery: &Recovery) {
    if recovery.guesses() {
        cx.premises(&[Assumption::SavedSlotsArePrivate, Assumption::VariablesLieApart]);
    } else {
        cx.premises(&[Assumption::SavedSlotsArePrivate]);
    }
}

/// Says what became of the frame, and adds the bytes that are no longer in memory to its description.
fn split(
    edit: &mut Editor,
    function: Recoverable,
    stack: Inst,
    guesses: bool,
    described: Option<&mut certificate::Frame>,
) -> String {
    let mut addresses = Addresses::find(edit, function.global, stack);
    let bases = if guesses { slots::bases(edit, &function.summary.frame, &addresses) } else { Vec::new() };
    if !bases.is_empty() {
        bases.iter().for_each(|slot| give_own_alloca(edit, function, stack, slot));
        apply(edit, function.global, &["mem2reg"]);
        simplify(edit, function.global);
        addresses = Addresses::find(edit, function.global, stack);
    }
    let (values, in_memory) = slots::choose(edit, &function.summary.frame, &addresses, guesses);
    for slot in &values {
        give_own_alloca(edit, function, stack, slot);
    }
    if function.summary.frame.is_reentered {
        make_volatile(edit, &addresses, &in_memory);
    }
    apply(edit, function.global, &["dce", "mem2reg"]);
    let mut account = format!("{} of its stack slots became values", bases.len() + values.len());
    let mut size = 0;
    if edit.is_live(stack) {
        size = shrink(edit, function, stack, &addresses, &in_memory);
        account += &format!("; {size} bytes stay in memory, since an address among them is indexed or passed on");
    }
    if let Some(frame) = described {
        let slot = |slot: &Slot| certificate::Slot {
            offset: slot.start as u64,
            size: (slot.end - slot.start) as u64,
            name: slot_name(function, slot),
        };
        frame.slots = bases.iter().chain(&values).map(slot).collect();
        let rest = frame.size.saturating_sub(size as u64);
        frame.slots.push(certificate::Slot { offset: size as u64, size: rest, name: String::new() });
    }
    simplify(edit, function.global);
    account
}

/// As in C, only what is `volatile` is sure to be as it was last written when `setjmp` returns again.
fn make_volatile(edit: &mut Editor, addresses: &Addresses, in_memory: &[Slot]) {
    let direct = in_memory.iter().flat_map(|slot| &slot.accesses).map(|access| access.inst);
    let mut users: OrderedSet<Inst> = direct.chain(addresses.indexed_by.iter().map(|at| at.user)).collect();
    let mut next = 0;
    while let Some(&user) = users.get_index(next) {
        next += 1;
        match edit.op(user) {
            Op::Load(_) | Op::Store(_) => edit.set_flags(user, edit.flags(user) | Flags::VOLATILE),
            _ => users.extend(edit.users(user)),
        }
    }
}

/// The top of a variadic function's frame is where `va_start` points, and the saves that fill it are LLVM's to make.
fn redirect_varargs(edit: &mut Editor, kind: Varargs, function: Recoverable, stack: Inst) {
    let frame = &function.summary.frame;
    let Some(variadic) = frame.variadic else { return };
    let Some(varargs) = edit.find_local(function.global, VARARGS) else { return };
    let start = variadic.start + frame.size as i64;
    let addresses = Addresses::find(edit, function.global, stack);
    let word = edit.int_type(edit.layout().pointer_bits(0));
    let address_of = |edit: &mut Editor, offset: i64, ty: Type| {
        let mut build = edit.at(twins::after_definition(edit, function.global, varargs));
        let first = build.cast(CastOp::PtrToInt, varargs, word);
        let address = build.binary_with(BinaryOp::Add, first, offset - start);
        build.cast(CastOp::IntToPtr, address, ty)
    };
    // A function that stores no argument register has no area for them.
    let is_top = variadic.start == 0 && !frame.homed.is_empty();
    for at in uses_of_arguments(edit, kind, &addresses, start, is_top) {
        let base = edit.operands(at.user)[at.index as usize];
        if let Some(offset) = addresses.offset_of(base) {
            let address = address_of(edit, offset, edit.type_of(base));
            edit.set_use(at, address);
        }
    }
    for Access { inst, offset, .. } in addresses.accesses.into_iter().filter(|access| access.offset >= start) {
        if guest_address(edit, inst).is_some_and(|address| frame.spills.contains(&address)) {
            edit.erase(inst);
        } else {
            let pointer = address_of(edit, offset, Type::PTR);
            let last = edit.operands(inst).len() - 1;
            edit.set_operand(inst, last, pointer);
        }
    }
}

/// The uses of frame addresses that lead to the arguments from `start` on. Where registers are saved apart, the end of
/// their area may have the same address, if that `is_top` of the frame. A `va_list` holds that one right after the other, and only it is indexed.
fn uses_of_arguments(module: &Module, varargs: Varargs, addresses: &Addresses, start: i64, is_top: bool) -> Vec<Use> {
    let passed = addresses.passed.iter().copied();
    let indexed = addresses.indexed.iter().copied().zip(addresses.indexed_by.iter().copied());
    let ends_at_start = |access: &Access| access.offset + access.size == start;
    let is_stored = |&(offset, at): &(i64, Use)| offset == start && matches!(module.op(at.user), Op::Store(_));
    let has_area = is_top && addresses.accesses.iter().any(ends_at_start) && addresses.passed.iter().any(is_stored);
    let is_plain = varargs == Varargs::Contiguous || !has_area;
    let uses = passed.chain(indexed).filter(|(_, at)| is_plain || module.op(at.user) != Op::Binary(BinaryOp::Add));
    let uses: Vec<Use> = uses.filter(|&(offset, _)| offset >= start).map(|(_, at)| at).collect();
    let stored_at =
        |at: &Use| addresses.accesses.iter().find(|access| access.inst == at.user).map(|access| access.offset);
    let fields: Vec<i64> = uses.iter().filter_map(stored_at).collect();
    let ends_area = |at: &Use| {
        matches!(module.op(at.user), Op::Store(_)) && stored_at(at).is_some_and(|field| fields.contains(&(field - 8)))
    };
    uses.iter().copied().filter(|at| is_plain || !ends_area(at)).collect()
}

fn slot_name(function: Recoverable, slot: &Slot) -> String {
    match function.summary.frame.size as i64 - slot.start {
        below_entry @ 1.. => format!("local{below_entry}"),
        below_entry => format!("incoming{}", -below_entry),
    }
}

fn give_own_alloca(edit: &mut Editor, function: Recoverable, stack: Inst, slot: &Slot) {
    let ty = edit.int_type(8 * (slot.end - slot.start) as u32);
    let zero = edit.zero(ty);
    let below_entry = function.summary.frame.size as i64 - slot.start;
    let name = if is_shown(edit) { slot_name(function, slot) } else { String::new() };
    let mut build = edit.before(stack);
    let alloca = build.named(name).alloca(ty, Align::ONE).into();
    build.store(zero, alloca, Align::ONE);
    if let Some(name) = function.summary.frame.names.get(&-below_entry) {
        let stores = slot.accesses.iter().filter(|access| matches!(edit.op(access.inst), Op::Store(_)));
        for value in stores.map(|store| edit.operands(store.inst)[0]).chain([alloca]).collect::<Vec<Value>>() {
            super::variables::note(edit, value, name);
        }
    }

    for &Access { inst, offset, size } in &slot.accesses {
        if size == slot.end - slot.start {
            let last = edit.operands(inst).len() - 1;
            edit.set_operand(inst, last, alloca);
            continue;
        }
        let bytes_below = if edit.layout().is_big_endian() { slot.end - offset - size } else { offset - slot.start };
        let op = edit.op(inst);
        let stored = edit.operands(inst)[0];
        let part = edit.type_of(inst);
        let mut build = edit.before(inst);
        let whole = build.derived_from(inst).load(ty, alloca, Align::ONE);
        if let Op::Store(_) = op {
            let merged = insert(&mut build, whole, stored, 8 * bytes_below);
            build.store(merged, alloca, Align::ONE);
            edit.erase(inst);
        } else {
            let lowered = build.binary_with(BinaryOp::LShr, whole, 8 * bytes_below);
            let value = build.resize(lowered, part, false);
            edit.replace(inst, value);
        }
    }
}

fn insert(build: &mut Builder, whole: Value, part: Value, shift: i64) -> Value {
    let [whole_bits, part_bits] = [whole, part].map(|value| build.edit.width_of(value).expect("slots hold integers"));
    let others = build.edit.make_int(Int::low_mask(whole_bits, part_bits).shl(shift as u32).not());
    let kept = build.and(whole, others);
    let wide = build.resize(part, build.edit.type_of(whole), false);
    let placed = build.binary_with(BinaryOp::Shl, wide, shift);
    build.or(kept, placed)
}

/// Cuts the saved registers off the top of the array, and zeroes the rest: what the guest finds on its stack is
/// arbitrary, but it is never `undef`. Gives the size that is left.
fn shrink(edit: &mut Editor, function: Recoverable, stack: Inst, addresses: &Addresses, in_memory: &[Slot]) -> i64 {
    let frame = &function.summary.frame;
    let Op::Alloca { align, .. } = edit.op(stack) else { unreachable!("the stack is an alloca") };
    let word = edit.int_type(edit.layout().pointer_bits(0));
    let step = edit.types.store_size(word) as i64;
    let needed = in_memory.iter().map(|slot| slot.end).chain(addresses.escapes()).max().unwrap_or(0);
    let mut size = (frame.size + frame.incoming) as i64;
    while size - step >= needed && frame.private.contains(&(size - step - frame.size as i64)) {
        size -= step;
    }
    let allocated = edit.make_type(TypeData::Array { element: Type::I8, length: size as u64 });
    edit.set_op(stack, Op::Alloca { allocated, align });
    edit.set_name(stack, FRAME);
    let arguments = [stack.into(), edit.zero(Type::I8), edit.int(word, size), edit.bool(false)];
    let position = Position::after(edit, stack);
    intrinsic(&mut edit.at(position), "memset", &[Type::PTR, word], Type::VOID, &arguments);
    size
}
