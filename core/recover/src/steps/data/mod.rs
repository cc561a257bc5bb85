//! Turns guest addresses into offsets from globals, so that the module means the same wherever it is linked.

mod exports;
pub(super) mod ifuncs;
mod joints;
mod literals;
mod objects;
mod purposes;
mod reach;
mod threads;

use crate::claims;
use crate::plan::{Recoverable, Recovery, remark, remark_at};
use crate::rules::ASSUMING_OBJECTS;
use crate::shapes::{guest_address, with_constant};
use joints::Stray;
use liftlab_certificate::{Assumption, Location, Symbol, name_of};
use liftlab_ir::{BinaryOp, CastOp, Editor, Global, Inst, Module, Op, Set, Use, Value};
use liftlab_lift::Instruction;
use liftlab_lift::state::Hook;
use liftlab_load::{Binary, Container, Reference, SectionKind};
use liftlab_machine::micro::truncate;
use liftlab_passes::{Context, Outcome, Remark};
use objects::Objects;
use threads::ThreadPointer;

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    let hook = recovery.lifted.hooks.get(&Hook::Address).copied();
    // For each function, the instructions that make its addresses.
    let calls_in = |function: Recoverable| hook.map_or(Vec::new(), |hook| calls_of(cx.edit, function.global, hook));
    let addresses: Vec<Vec<Inst>> = recovery.functions().map(calls_in).collect();
    let mut objects = Objects::new(recovery, joints::find(cx.edit, recovery, &addresses));
    let mut with_thread_locals = Vec::new();
    for (function, mut calls) in recovery.functions().zip(addresses) {
        let mut remarks = Vec::new();
        let mut thread_pointer = None;
        if function.summary.reads.contains(recovery.binary.guest.abi.thread_pointer) {
            cx.edit.label(format!("find the thread-local variables in @{}", function.code.symbol.name));
            thread_pointer = threads::replace_pointer(recovery.binary, cx.edit, &mut objects, function.global);
            with_thread_locals.extend(thread_pointer.map(|_| function.global));
            calls.retain(|&call| cx.edit.is_live(call));
        }
        if !calls.is_empty() {
            cx.edit.label(format!("resolve the addresses in @{}", function.code.symbol.name));
            ASSUMING_OBJECTS.rewrite_after(cx.edit, |edit| {
                for call in calls {
                    remarks.extend(resolve(recovery, edit, &mut objects, function, thread_pointer, call));
                }
            });
        }
        if thread_pointer.is_some() {
            threads::drop_unused_pointers(cx.edit, function.global);
        }
        remarks.dedup();
        remarks.into_iter().for_each(|remark| cx.say(remark));
    }
    cx.edit.label("define the data");
    super::exceptions::name_types(cx.edit, recovery, |edit, address| objects.containing(edit, Reference::to(address)));
    exports::place_functions(cx.edit, recovery);
    let left_out = if recovery.lifted.is_whole { exports::define(cx.edit, recovery, &mut objects) } else { None };
    let incomplete = objects.initialize(cx.edit);
    if let Some(first) = recovery.functions().next() {
        for problem in left_out.into_iter().chain(incomplete) {
            cx.say(remark(Outcome::Declined, first.code, &problem));
        }
        if recovery.binary.container == Container::Executable && recovery.guesses() {
            let message = "the file has no relocations, so a number is an address just if it falls in the file's data or begins a function";
            cx.say(remark(Outcome::Assumed, first.code, message));
        }
    }
    // A program at fixed addresses may keep one as a number.
    let is_movable = matches!(recovery.binary.container, Container::Relocatable | Container::PositionIndependent);
    let address_marker = hook.filter(|_| is_movable).map(|hook| name_of(cx.edit, hook));
    if let Some(hook) = hook
        && !recovery.used_at_state_ir(cx.edit).contains(&hook)
    {
        cx.edit.erase_global(hook);
    }
    claims::refinement_through(cx, recovery, |module, interface| {
        interface.address_marker = address_marker;
        for (global, start) in objects.placed() {
            let data = module.global(global);
            let size = if data.as_function().is_some() { 0 } else { module.types.alloc_size(data.ty) };
            let parts = objects.joined_sections.get(&start).cloned().unwrap_or_default();
            interface.symbols.push(Symbol { name: name_of(module, global), address: start, size, parts });
            if module.global(global).initializer().is_some() {
                interface.variables.push((name_of(module, global), Location::Address(start)));
            }
        }
        claims::add_segments_of_symbols(recovery, interface);
    });
    super::volatile::mark_shared(cx, recovery, &objects.placed());
    for function in with_thread_locals {
        claims::waive(cx, function, "the function's thread-local variables have moved");
    }
    cx.premises(&[Assumption::AddressStaysInSymbol]);
}

fn calls_of(module: &Module, function: Global, callee: Global) -> Vec<Inst> {
    let calls_it = |&inst: &Inst| matches!(module.op(inst), Op::Call(_)) && module.operands(inst)[0] == callee.into();
    module.body(function).filter(calls_it).collect()
}

/// A sum that wraps as the guest's addresses do.
fn offset(binary: &Binary, address: u64, by: i64) -> u64 {
    truncate(address.wrapping_add_signed(by), binary.guest.isa.bits)
}

/// The constant that an instruction adds.
fn added_by(module: &Module, inst: Inst) -> Option<i64> {
    let (_, added) = with_constant(module, inst.into(), BinaryOp::Add)?;
    Some(added)
}

/// Makes a global's address plus a constant, in the place of an instruction.
fn symbolic(edit: &mut Editor, old: Inst, global: Global, offset: u64) -> Value {
    let word = edit.type_of(old);
    let mut build = edit.before(old);
    let base = build.derived_from(old).cast(CastOp::PtrToInt, global.into(), word);
    build.binary_with(BinaryOp::Add, base, offset as i64)
}

/// An instruction may make only the upper part of an address. A relocation says what the whole stands for. Without
/// one, that is whatever lies where each use completes it to.
fn resolve(
    recovery: &Recovery,
    edit: &mut Editor,
    objects: &mut Objects,
    function: Recoverable,
    thread_pointer: Option<ThreadPointer>,
    call: Inst,
) -> Vec<Remark> {
    let binary = recovery.binary;
    let number = edit.operands(call)[1];
    let value = edit.as_int(number).and_then(|number| number.to_u64()).expect("an address is a constant");
    let at = guest_address(edit, call).expect("lifted code has its addresses");
    if recovery.summaries.numbers.in_code.contains(&(at, value)) {
        edit.replace(call, number);
        return Vec::new();
    }
    literals::fold_loads(binary, edit, call, value);
    if let Some(pointer) = thread_pointer.filter(|_| !binary.threads.imports.is_empty()) {
        threads::fold_imports(binary, edit, objects, pointer, call, value);
    }
    let relocated = if binary.global_pointer == Some(value) { None } else { reference_of(binary, at, value) };
    let first_completed = edit.users(call).find_map(|user| added_by(edit, user)).map(|it| offset(binary, value, it));
    let mut remarks = Vec::new();
    for usage in edit.uses(call).collect::<Vec<Use>>() {
        let rest = if binary.guest.isa.holds_whole_addresses { None } else { added_by(edit, usage.user) };
        let target = offset(binary, value, rest.unwrap_or(0));
        let whole_address = if rest.is_some() { usage.user } else { call };
        if let Some(&stray) = objects.joints.strays.get(&whole_address) {
            let found = match stray {
                Stray::From(section) => objects.data(edit, binary.sections[section].address),
                Stray::Unclear => None,
            };
            let (global, start) = found.unwrap_or_else(|| (objects.unknown(edit, value), value));
            if found.is_none() {
                let name = edit.show(global);
                let message =
                    format!("{target:#x} may stand for an array that it does not lie in, so {name} is only declared");
                remarks.push(remark_at(Outcome::Declined, function.code, at, &message));
            }
            let address = symbolic(edit, call, global, value.wrapping_sub(start));
            edit.set_use(usage, address);
            continue;
        }
        if fold_got_loads(binary, edit, objects, whole_address, target) {
            edit.set_use(usage, number);
            continue;
        }
        // No program means to hand out the address of a slot, and making the table for it would bring in all others.
        if binary.is_got_slot(relocated.map_or(target, |reference| reference.target)) && is_left_over(edit, usage.user)
        {
            edit.set_use(usage, number);
            continue;
        }
        // A use that completes the address passes it on to its own uses.
        let final_uses: Vec<Use> = if rest.is_some() { edit.uses(usage.user).collect() } else { vec![usage] };
        let seems_number = |&usage: &Use| purposes::is_number(binary, edit, usage);
        if recovery.guesses() && !final_uses.is_empty() && final_uses.iter().all(seems_number) {
            edit.set_use(usage, number);
            continue;
        }
        let mut strings = final_uses.iter().map(|&it| purposes::string(binary, edit, it, target));
        if let Some(Some(bytes)) = strings.next()
            && strings.all(|other| other.is_some())
        {
            let (global, start) = objects.string(edit, bytes);
            let address = symbolic(edit, call, global, value.wrapping_sub(start));
            edit.set_use(usage, address);
            continue;
        }
        let mut completed = Some(target);
        if relocated.is_none() && rest.is_none() {
            completed = complete_page(binary, edit, usage, value, first_completed);
        }
        let mut reference = relocated.unwrap_or(Reference::to(completed.unwrap_or(target)));
        let means_end = |usage: &Use| joints::means_end(binary, edit, usage.user, target);
        if !recovery.guesses() && !final_uses.is_empty() && final_uses.iter().all(means_end) {
            reference.symbol = target - 1;
        }
        if completed.is_some()
            && let Some((global, start)) = objects.containing(edit, reference)
        {
            let address = symbolic(edit, call, global, value.wrapping_sub(start));
            edit.set_use(usage, address);
            continue;
        }
        edit.set_use(usage, number);
        // A label is only ever compared with the cases of a `switch`, which are numbers too.
        let is_label = (binary.container == Container::Relocatable && binary.is_code(reference.target))
            || function.code.block_index(reference.target).is_some_and(|index| index > 0);
        if !is_label
            && matches!(binary.container, Container::Relocatable | Container::PositionIndependent)
            && !is_left_over(edit, usage.user)
        {
            let global = objects.unknown(edit, value);
            let address = symbolic(edit, call, global, 0);
            edit.set_use(usage, address);
            let message = format!("nothing is known to lie at {target:#x}, so {} is only declared", edit.show(global));
            remarks.push(remark_at(Outcome::Declined, function.code, at, &message));
        } else if !is_label {
            let message = format!("the address {target:#x} stays a number, so the code only works where it was linked");
            remarks.push(remark_at(Outcome::Declined, function.code, at, &message));
        }
    }
    edit.erase(call);
    remarks
}

/// Whether all that becomes of a value there is to be passed on or returned, as whatever is left in a register may be.
fn is_left_over(module: &Module, user: Inst) -> bool {
    let mut pending = vec![user];
    let mut seen = Set::default();
    while let Some(inst) = pending.pop() {
        match module.op(inst) {
            Op::Call(_) | Op::InsertValue | Op::Ret => {}
            op if matches!(op, Op::Phi | Op::Select) || added_by(module, inst).is_some() => {
                pending.extend(module.users(inst).filter(|&user| seen.insert(user)));
            }
            _ => return false,
        }
    }
    true
}

/// What an address stands for at a use that adds no constant to it. A page may be merged with others or indexed
/// before its offset is added. If it is stored instead, nothing tells which section it leads to. One that is left in a
/// register may be passed on or returned just in case, and then stands for what it is completed to `elsewhere`.
fn complete_page(binary: &Binary, module: &Module, first: Use, address: u64, elsewhere: Option<u64>) -> Option<u64> {
    const PAGE: u64 = 4096;
    if binary.guest.isa.holds_whole_addresses || !address.is_multiple_of(PAGE) || !binary.symbols_at(address).is_empty()
    {
        return Some(address);
    }
    let mut pending = vec![first.user];
    let mut seen = Set::default();
    let mut targets = Vec::new();
    while let Some(inst) = pending.pop() {
        match (added_by(module, inst), module.op(inst)) {
            (Some(rest), _) => targets.push(offset(binary, address, rest)),
            (_, Op::Cast(CastOp::IntToPtr)) => targets.push(address),
            (_, Op::Phi | Op::Select | Op::Binary(BinaryOp::Add)) => {
                pending.extend(module.users(inst).filter(|&user| seen.insert(user)));
            }
            (_, Op::Call(_) | Op::InsertValue | Op::Ret) => {}
            _ => return None,
        }
    }
    let target = targets.first().copied().or(elsewhere)?;
    let share_section = targets.iter().all(|&other| binary.section_index(other) == binary.section_index(target));
    if share_section { Some(target) } else { None }
}

/// The relocation of the instruction at `at`. Of two, it is the one that comes nearer to the address in question.
fn reference_of(binary: &Binary, at: u64, address: u64) -> Option<Reference> {
    let end = if binary.guest.isa.holds_whole_addresses { Instruction::decode(binary, at).end() } else { at + 1 };
    binary.references.range(at..end).map(|(_, reference)| *reference).min_by_key(|found| found.target.abs_diff(address))
}

/// If `address` is a slot of the global offset table and is only loaded from, replaces the loads by what it holds.
fn fold_got_loads(binary: &Binary, edit: &mut Editor, objects: &mut Objects, address: Inst, slot: u64) -> bool {
    if !binary.section_at(slot).is_some_and(|section| section.kind == SectionKind::Got) {
        return false;
    }
    let Some(pointer) = binary.data_relocations.get(&slot) else { return false };
    let loads: Vec<Inst> = edit.users(address).flat_map(|cast| edit.users(cast)).collect();
    let loads_word = |&load: &Inst| matches!(edit.op(load), Op::Load(_)) && edit.type_of(load) == edit.type_of(address);
    if !edit.users(address).all(|cast| edit.op(cast) == Op::Cast(CastOp::IntToPtr)) || !loads.iter().all(loads_word) {
        return false;
    }
    let Some((global, start)) = objects.containing(edit, pointer.to) else { return false };
    for load in loads {
        let value = symbolic(edit, load, global, pointer.to.target.wrapping_sub(start));
        edit.replace(load, value);
    }
    true
}
