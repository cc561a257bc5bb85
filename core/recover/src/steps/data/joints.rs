//! The sections of a linked file that have to stay together, since an address does not say which one it was made from.
//!
//! The end of the last array in `.data` may be the start of `.bss`. And where an instruction holds a whole address, the
//! base of `counts[c - 'a']` may lie in the section before that of `counts`.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use liftlab_ir::{BinaryOp, CastOp, Inst, Module, Op};
use liftlab_lift::state::Hook;
use liftlab_load::{Binary, Binding, Container, Section, SectionKind, Symbol};

use super::{added_by, calls_of, offset};
use crate::plan::Recovery;
use crate::shapes::constant;

/// Only alignment leaves a gap within a segment, and none is to more than a page.
const WIDEST_GAP: u64 = 4096;

/// The indices of the sections that are joined to the next.
pub(super) fn find(module: &Module, recovery: &Recovery) -> BTreeSet<usize> {
    let binary = recovery.binary;
    let mut joints = BTreeSet::new();
    if recovery.guesses() || !matches!(binary.container, Container::Executable | Container::PositionIndependent) {
        return joints;
    }
    for word in binary.data_relocations.values() {
        joints.extend(ending_at(binary, word.to.target));
    }
    let Some(&hook) = recovery.lifted.hooks.get(&Hook::Address) else { return joints };
    for call in recovery.functions().flat_map(|function| calls_of(module, function.global, hook)) {
        let value = offset(binary, 0, constant(module, module.operands(call)[1]).expect("an address is a constant"));
        let completed =
            module.users(call).filter_map(|user| Some((user, offset(binary, value, added_by(module, user)?))));
        for (inst, address) in completed.chain([(call, value)]) {
            if !module.users(inst).all(|user| module.op(user) == Op::Cast(CastOp::IntToPtr)) {
                joints.extend(ending_at(binary, address));
            }
            let is_index =
                |user: Inst| module.op(user) == Op::Binary(BinaryOp::Add) && added_by(module, user).is_none();
            if module.users(inst).any(is_index) {
                joints.extend(around_base(binary, address).into_iter().filter(|&index| may_join(binary, index)));
            }
        }
    }
    joints
}

/// The sections that have to be joined to the next, since an index counts from this address. An address at which no
/// variable begins, in a section whose variables have symbols, may also have come from the section before.
fn around_base(binary: &Binary, address: u64) -> Vec<usize> {
    let Some(index) = binary.section_meant_by(address) else { return Vec::new() };
    let section = &binary.sections[index];
    let is_variable = |symbol: &Symbol| symbol.size > 0 && symbol.binding == Binding::Local;
    // The symbols that a stripped file keeps are all global.
    let has_symbols = binary.symbols_in(section.address, section.end()).iter().any(is_variable);
    if has_symbols && binary.symbols_at(address).is_empty() {
        vec![index.saturating_sub(1), index]
    } else if binary.container == Container::Executable {
        vec![index]
    } else {
        Vec::new()
    }
}

/// A library's variable, such as `stdout`, may be copied to just where a section ends, and cannot be joined with it.
/// Whether a use of that address means the end. The summaries have left only accesses at constant offsets, comparisons
/// with a cursor, and calls of the library that the variable is from.
pub(super) fn means_end(binary: &Binary, module: &Module, user: Inst, address: u64) -> bool {
    let compares = matches!(module.op(user), Op::ICmp(_) | Op::Binary(BinaryOp::Sub));
    let steps_back = added_by(module, user).is_some_and(|step| step < 0);
    (compares || steps_back) && binary.is_shared_end(address)
}

/// The section that ends just where the next begins, at this address.
fn ending_at(binary: &Binary, address: u64) -> Option<usize> {
    let before = binary.section_index(address.checked_sub(1)?)?;
    let is_boundary = binary.section_index(address) == Some(before + 1);
    if is_boundary && may_join(binary, before) { Some(before) } else { None }
}

fn may_join(binary: &Binary, index: usize) -> bool {
    let Some([first, second]) = binary.sections.get(index..index + 2) else { return false };
    let holds_variables = |section: &Section| {
        matches!(section.kind, SectionKind::Data | SectionKind::Constant)
            && !section.is_for_the_system()
            && !section.name.ends_with("_array")
            && !binary.is_thread_block(section)
    };
    holds_variables(first)
        && holds_variables(second)
        && first.kind == second.kind
        && second.address - first.end() < WIDEST_GAP
}

/// The sections that are one global with this one, unless it is alone.
pub(super) fn run_around(joints: &BTreeSet<usize>, index: usize) -> Option<RangeInclusive<usize>> {
    let mut first = index;
    while first > 0 && joints.contains(&(first - 1)) {
        first -= 1;
    }
    let mut last = index;
    while joints.contains(&last) {
        last += 1;
    }
    if first < last { Some(first..=last) } else { None }
}
