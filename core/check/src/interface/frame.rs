//! The relation between a frame's bytes and its slots.
//!
//! ```text
//! %stack = alloca [32 x i8]          ; both sides' frames are at one unknown address
//! store i64 %x, (%stack + 24)        ; bytes 24 to 31 are a slot, and become a variable
//! call @g(%stack + 0)                ; the rest stays memory, and is compared like any other
//! ```
//!
//! If neither side hands out an address of its frame, all bytes are slots. Otherwise the interface says which are, and
//! the verdict repeats that. A byte that has not been written holds the same unknown bits on both sides.

use std::ops::Range;

use liftlab_certificate::{Assumption, Frame};
use liftlab_ir::{Align, BinaryOp, CastOp, Inst, Int, ModRef, Op, Type, Value};

use super::offsets::{Access, Offsets};
use super::side::{Side, bits_type, cast, concat, from_bits, is_bare_access, is_unadorned, slice, to_bits};
use super::{Condition, Terms, misfit, variables};
use crate::symbolic::{Result, refuse};

/// No register is wider, so a longer run of overlapping accesses is rare. It would make a very wide variable.
const MAX_SLOT_BYTES: i64 = 64;

/// One side's frame.
#[derive(Clone, Copy)]
struct Shape {
    size: u64,
    align: Align,
    is_zeroed: bool,
}

/// With `has_stack`, the source has no alloca for its frame, but a stack pointer.
pub(super) fn split(sides: &mut [Side; 2], terms: &mut Terms, has_stack: bool) -> Result<()> {
    let leaves = [Assumption::FrameIsOwn, Assumption::SavedSlotsArePrivate];
    let allocas = [only_array(&sides[0]), only_array(&sides[1])];
    let stated = terms.interface.frames.iter().find(|frame| frame.function == terms.function);
    let uses_stack = sides[0].frame.is_some_and(|address| sides[0].edit.is_live(address));
    let has_leave = leaves.iter().any(|leave| terms.allows(leave));
    let is_wanted = if has_stack { uses_stack } else { allocas[0].is_some() && has_leave };
    if !is_wanted {
        return Ok(());
    }
    let new = allocas[1].map(|alloca| dissolve(&mut sides[1], alloca));
    let mut old = match (allocas[0], stated, new) {
        (Some(alloca), ..) if !has_stack => dissolve(&mut sides[0], alloca),
        (None, Some(frame), Some(new)) => Shape { size: frame.size, align: new.align, is_zeroed: false },
        _ => return misfit("the frame"),
    };
    let new = new.unwrap_or(Shape { size: 0, align: old.align, is_zeroed: true });
    // An alloca that is not initialized may as well hold zeros, and may lie wherever the target's can.
    old.is_zeroed |= new.is_zeroed && !has_stack;
    // Only slots are cut off a frame, and a source at state IR has none yet.
    if (has_stack && new.size != old.size)
        || new.size > old.size
        || new.align < old.align
        || stated.is_some_and(|frame| frame.size != old.size)
    {
        return misfit("the frame");
    }

    let mut accesses = Vec::new();
    let mut escapes = false;
    for (side, shape) in sides.iter_mut().zip([old, new]) {
        side.sweep();
        let root = side.frame_address().as_inst().expect("an unknown is an instruction");
        let offsets = Offsets::from(side, root);
        let own = offsets.accesses(side);
        if own.iter().any(|access| access.start < 0 || access.end as u64 > shape.size) {
            return refuse("an access at a constant offset lies outside the frame");
        }
        escapes |= offsets.escapes(&side.edit);
        accesses.push(own);
        // At a cut nothing would be known of these, and the stack pointer is one.
        for (phi, offset) in offsets.phis(side) {
            let (start, ty) = (side.start(), side.edit.type_of(phi));
            let build = &mut side.edit.before(start);
            let address = build.binary_with(BinaryOp::Add, root.into(), offset);
            let value = from_bits(build, address, ty);
            side.edit.replace(phi, value);
        }
    }
    let slots = if escapes { Some(stated_slots(stated, old.size)) } else { None };
    let is_slot = |bytes: &Range<u64>| match &slots {
        Some(slots) => bytes.is_empty() || slots.iter().any(|slot| slot.start <= bytes.start && bytes.end <= slot.end),
        None => true,
    };
    if !is_slot(&(new.size..old.size)) {
        return refuse("the target's frame lacks bytes that an address may reach");
    }
    let mut runs = overlapping(&accesses.concat());
    runs.retain(|run| is_slot(&(run.start as u64..run.end as u64)) && run.end - run.start <= MAX_SLOT_BYTES);
    for ((side, shape), own) in sides.iter_mut().zip([old, new]).zip(&accesses) {
        promote(side, &runs, own, shape.is_zeroed, stated)?;
        if escapes {
            place(side, Shape { size: new.size, align: old.align, ..shape });
        }
    }
    if old.size > 0 || escapes {
        terms.rely_on(Condition::Frame { size: old.size, slots });
    }
    Ok(())
}

/// The function's alloca, if it has just one, and that is an array in the entry block.
fn only_array(side: &Side) -> Option<Inst> {
    let edit = &side.edit;
    let mut allocas = edit.body(side.function).filter(|&inst| matches!(edit.op(inst), Op::Alloca { .. }));
    let only = allocas.next()?;
    let is_plain = edit.operands(only).is_empty() && edit.flags(only).is_empty() && edit.type_of(only) == Type::PTR;
    let is_marked = |inst: Inst| edit.as_call(inst).is_some_and(|call| call.is_intrinsic("lifetime"));
    let is_first = edit.block_of(only) == edit.entry(side.function);
    if allocas.next().is_none() && is_plain && is_first && !edit.body(side.function).any(is_marked) {
        Some(only)
    } else {
        None
    }
}

/// Puts the frame's address in the place of an alloca, and erases a `memset` that begins by zeroing all of it.
fn dissolve(side: &mut Side, alloca: Inst) -> Shape {
    let Op::Alloca { allocated, align } = side.edit.op(alloca) else { unreachable!("it is an alloca") };
    let (address, edit) = (side.frame_address(), &mut side.edit);
    let size = edit.types.alloc_size(allocated);
    let first = edit.insts(edit.block_of(alloca)).find(|&inst| edit.memory_access(inst) != ModRef::empty());
    let zeroes_it = |inst: &Inst| {
        let Some(call) = edit.as_call(*inst).filter(|call| call.is_intrinsic("memset")) else { return false };
        let numbers: Vec<_> = call.arguments[1..].iter().map(|&it| edit.as_int(it).and_then(Int::to_u64)).collect();
        call.arguments[0] == alloca.into() && numbers == [Some(0), Some(size), Some(0)] && is_unadorned(edit, *inst)
    };
    let fill = first.filter(zeroes_it);
    if let Some(fill) = fill {
        edit.erase(fill);
    }
    let pointer = cast(&mut edit.before(alloca), CastOp::IntToPtr, address, Type::PTR);
    edit.replace(alloca, pointer);
    Shape { size, align, is_zeroed: fill.is_some() }
}

/// In order, with neighbours joined.
fn stated_slots(stated: Option<&Frame>, size: u64) -> Vec<Range<u64>> {
    let slots = stated.iter().flat_map(|frame| &frame.slots);
    let mut ranges: Vec<Range<u64>> = slots.map(|it| it.offset..it.offset.saturating_add(it.size).min(size)).collect();
    ranges.sort_by_key(|range| range.start);
    let mut joined: Vec<Range<u64>> = Vec::new();
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        match joined.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}

/// The runs of bytes in which accesses overlap, in order.
fn overlapping(accesses: &[Access]) -> Vec<Range<i64>> {
    let mut sorted = accesses.to_vec();
    sorted.sort_by_key(|access| access.start);
    let mut runs: Vec<Range<i64>> = Vec::new();
    for access in sorted {
        match runs.last_mut() {
            Some(run) if access.start < run.end => run.end = run.end.max(access.end),
            _ => runs.push(access.start..access.end),
        }
    }
    runs
}

/// Makes a variable of each run.
fn promote(
    side: &mut Side,
    runs: &[Range<i64>],
    accesses: &[Access],
    is_zeroed: bool,
    stated: Option<&Frame>,
) -> Result<()> {
    let start = side.start();
    let mut slots = Vec::new();
    for run in runs {
        let named = stated.iter().flat_map(|frame| &frame.slots).find(|slot| slot.offset == run.start as u64);
        let name = named.map(|slot| slot.name.clone()).filter(|name| !name.is_empty());
        let ty = side.edit.int_type(8 * (run.end - run.start) as u32);
        let slot = variables::declare(side, &name.unwrap_or(format!("slot{}", run.start)), ty);
        let first = if is_zeroed { side.edit.zero(ty) } else { side.unknown(&format!("slot {}", run.start), ty) };
        side.edit.before(start).store(first, slot, Align::ONE);
        slots.push(slot);
    }
    for access in accesses {
        let index = runs.partition_point(|run| run.end <= access.start);
        if let Some(run) = runs.get(index).filter(|run| run.start <= access.start)
            && redirect(side, *access, run, slots[index]).is_none()
        {
            return refuse(format!("`{}` is not modelled in a slot", side.edit.show_inst(access.inst)));
        }
    }
    variables::promote_allocas(side);
    Ok(())
}

/// Makes an access one to a part of a variable.
fn redirect(side: &mut Side, access: Access, run: &Range<i64>, slot: Value) -> Option<()> {
    let (edit, inst) = (&mut side.edit, access.inst);
    let (whole_bits, width) = (8 * (run.end - run.start) as u32, 8 * (access.end - access.start) as u32);
    let as_bits = bits_type(edit, access.ty)?;
    if !is_bare_access(edit, inst) || edit.types.int_width(as_bits) != Some(width) {
        return None;
    }
    side.has_addresses |= access.ty == Type::PTR;
    let low = 8 * (if edit.layout().is_big_endian() { run.end - access.end } else { access.start - run.start }) as u32;
    let (ty, op, stored) = (edit.int_type(whole_bits), edit.op(inst), edit.operands(inst)[0]);
    let build = &mut edit.before(inst);
    let whole = build.load(ty, slot, Align::ONE);
    if let Op::Load(_) = op {
        let bits = slice(build, whole, low, width);
        let value = from_bits(build, bits, access.ty);
        edit.replace(inst, value);
        return Some(());
    }
    let mut merged = to_bits(build, stored)?;
    if low > 0 {
        let below = slice(build, whole, 0, low);
        merged = concat(build, merged, below);
    }
    if low + width < whole_bits {
        let above = slice(build, whole, low + width, whole_bits - low - width);
        merged = concat(build, above, merged);
    }
    build.store(merged, slot, Align::ONE);
    edit.erase(inst);
    Some(())
}

/// Aligns what stays in memory, and zeroes it again.
fn place(side: &mut Side, shape: Shape) {
    let (address, word, start) = (side.frame_address(), side.word, side.start());
    let edit = &mut side.edit;
    let uses: Vec<_> = edit.uses(address).collect();
    let aligned = edit.before(start).binary_with(BinaryOp::And, address, (shape.align.bytes() as i64).wrapping_neg());
    uses.into_iter().for_each(|at| edit.set_use(at, aligned));
    if shape.is_zeroed {
        let signature = edit.function_type(Type::VOID, &[Type::PTR, Type::I8, word, Type::I1]);
        let fill = edit.declare(&format!("llvm.memset.p0.{}", edit.show_type(word)), signature);
        let rest = [edit.zero(Type::I8), edit.int(word, shape.size as i64), edit.bool(false)];
        let build = &mut edit.before(start);
        let pointer = cast(build, CastOp::IntToPtr, aligned, Type::PTR);
        build.call_pointer(signature, fill.into(), &[&[pointer], &rest[..]].concat());
    }
}
