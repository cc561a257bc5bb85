//! The sections of a linked file that have to stay together, since an address does not say which one it was made from.
//!
//! The end of the last array in `.data` may be the start of `.bss`. And the base of `counts[c - 'a']` may lie in any
//! section, or in none. So all the data that an address may [`reach`] keeps its distances, as one global.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use liftlab_ir::{BinaryOp, CastOp, Inst, Map, Module, Op};
use liftlab_load::{Binary, Container, Section, SectionKind, SymbolKind};

use super::reach::{self, Reach};
use super::{added_by, offset};
use crate::plan::{Recoverable, Recovery};
use crate::shapes::constant;
use crate::steps::bounds::Bounds;

const PAGE: u64 = 4096;

/// What an address stands for, if not for what lies there.
#[derive(Clone, Copy)]
pub(super) enum Stray {
    /// A place outside the global that has the section with this index.
    From(usize),
    /// Such a place, or else the code or the library's variable that lies there. No global can be both.
    Unclear,
}

/// Sections are given by their indices.
#[derive(Default)]
pub(super) struct Joints {
    /// Those that are one global with the next.
    to_next: BTreeSet<usize>,
    /// Those that hold no variables, and are read as a part of such a global all the same.
    read_too: BTreeSet<usize>,
    /// By the instruction that makes the address.
    pub strays: Map<Inst, Stray>,
}

/// `addresses` has for each function the instructions that make one.
pub(super) fn find(module: &Module, recovery: &Recovery, addresses: &[Vec<Inst>]) -> Joints {
    let binary = recovery.binary;
    let mut joints = Joints::default();
    if recovery.guesses() || !matches!(binary.container, Container::Executable | Container::PositionIndependent) {
        return joints;
    }
    for word in binary.data_relocations.values() {
        joints.to_next.extend(ending_at(binary, word.to.target));
    }
    for (function, calls) in recovery.functions().zip(addresses) {
        joints.add_function(module, binary, function, calls);
    }
    joints
}

impl Joints {
    fn add_function(&mut self, module: &Module, binary: &Binary, function: Recoverable, calls: &[Inst]) {
        let bounds = Bounds::new(function.global);
        let is_in_parts = !binary.guest.isa.holds_whole_addresses;
        // For each comparison, one of the addresses that take part in it.
        let mut compared: Map<Inst, (Inst, u64)> = Map::default();
        for &call in calls {
            let value =
                offset(binary, 0, constant(module, module.operands(call)[1]).expect("an address is a constant"));
            let completed =
                module.users(call).filter_map(|user| Some((user, offset(binary, value, added_by(module, user)?))));
            for (inst, address) in completed.chain([(call, value)]) {
                if !module.users(inst).all(|user| module.op(user) == Op::Cast(CastOp::IntToPtr)) {
                    self.to_next.extend(ending_at(binary, address));
                }
                if inst != call && !is_in_parts {
                    continue;
                }
                let completes = |user: Inst| is_in_parts && inst == call && added_by(module, user).is_some();
                let mut reach = reach::find(module, &bounds, inst, completes);
                // Unoptimized code folds nothing into what it keeps in its frame.
                reach.is_spilled &= !function.summary.frame.is_surely_unoptimized;
                let may_be_upper_part = address.is_multiple_of(PAGE) || binary.is_code(address);
                if is_in_parts && inst == call && (may_be_upper_part || binary.global_pointer == Some(address)) {
                    if reach.is_open {
                        self.join_variables(binary, 0..=u64::MAX);
                    }
                    continue;
                }
                self.add_address(module, binary, function, inst, address, &reach);
                // The end of a walk may lie a step past its array.
                for &comparison in &reach.comparisons {
                    let other = *compared.entry(comparison).or_insert((inst, address));
                    if other.1 != address {
                        self.keep_with(binary, inst, address, other.1..=other.1);
                        self.keep_with(binary, other.0, other.1, address..=address);
                    }
                }
            }
        }
    }

    fn add_address(
        &mut self,
        module: &Module,
        binary: &Binary,
        function: Recoverable,
        inst: Inst,
        address: u64,
        reach: &Reach,
    ) {
        let is_table = binary.symbols_at(address).iter().any(|symbol| symbol.kind == SymbolKind::Object);
        if binary.is_code(address) && !is_table {
            // The sum that a `switch` jumped to may be left over in a register.
            let is_switch = |block| module.op(module.terminator(block)) == Op::Switch;
            let is_case =
                || function.code.block_index(address).is_some() && module.blocks(function.global).any(is_switch);
            if reach.is_open_access || (reach.is_open && !is_case()) {
                self.strays.insert(inst, Stray::Unclear);
            }
        } else if reach.is_open
            || (reach.is_spilled && copy_around(binary, address).is_none() && !binary.is_got_slot(address))
        {
            // Nobody indexes a variable of one word, such as `stdout`.
            match copy_around(binary, address) {
                Some(size) if size > binary.guest.word_bytes() => _ = self.strays.insert(inst, Stray::Unclear),
                _ => self.keep_with(binary, inst, address, 0..=u64::MAX),
            }
        } else if let Some((least, most)) = reach.offsets
            && (least, most) != (0, 0)
        {
            let places = address.saturating_add_signed(least)..=address.saturating_add_signed(most);
            let stays_in_copy =
                copy_around(binary, address).is_some() && copy_around(binary, *places.start()).is_some();
            if !stays_in_copy {
                self.keep_with(binary, inst, address, places);
            }
        }
    }

    /// Keeps an address at its distance from the variables among some places.
    fn keep_with(&mut self, binary: &Binary, inst: Inst, address: u64, places: RangeInclusive<u64>) {
        let own = binary.section_meant_by(address);
        let is_in_header = binary.sections.first().is_some_and(|first| address < first.address);
        let is_elsewhere = own.is_some_and(|own| binary.is_thread_block(&binary.sections[own]));
        if is_in_header || is_elsewhere || (own.is_none() && binary.import_at(address).is_some()) {
            return;
        }
        let is_open = places == (0..=u64::MAX);
        let Some(reached) = self.join_variables(binary, places) else { return };
        match own {
            Some(_) if copy_around(binary, address).is_some() && !is_open && binary.copies.contains_key(&address) => {}
            Some(_) if copy_around(binary, address).is_some() => _ = self.strays.insert(inst, Stray::From(reached)),
            Some(own) => {
                self.to_next.extend(own.min(reached)..own.max(reached));
                self.read_too.insert(own);
            }
            None => _ = self.strays.insert(inst, Stray::From(reached)),
        }
    }

    /// Joins the sections that have variables among some places, and gives the first.
    fn join_variables(&mut self, binary: &Binary, places: RangeInclusive<u64>) -> Option<usize> {
        let is_reached = |section: &Section| {
            section.address <= *places.end() && *places.start() < section.end() && holds_variables(binary, section)
        };
        let first = binary.sections.iter().position(is_reached)?;
        self.to_next.extend(first..binary.sections.iter().rposition(is_reached)?);
        Some(first)
    }

    /// The sections that are one global with this one, unless it is alone. What lies between them is left out.
    pub fn run_around<'a>(&self, binary: &'a Binary, index: usize) -> Option<Vec<&'a Section>> {
        let is_part =
            |index: &usize| self.read_too.contains(index) || holds_variables(binary, &binary.sections[*index]);
        let mut first = index;
        while first > 0 && self.to_next.contains(&(first - 1)) {
            first -= 1;
        }
        let mut last = index;
        while self.to_next.contains(&last) {
            last += 1;
        }
        if first == last || !is_part(&index) {
            return None;
        }
        Some((first..=last).filter(is_part).map(|index| &binary.sections[index]).collect())
    }
}

/// The size of the library's variable that has been copied to around an address.
fn copy_around(binary: &Binary, address: u64) -> Option<u64> {
    let (&start, copy) = binary.copies.range(..=address).next_back()?;
    if address - start < copy.size { Some(copy.size) } else { None }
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
    holds_variables(binary, first) && holds_variables(binary, second) && first.kind == second.kind
}

fn holds_variables(binary: &Binary, section: &Section) -> bool {
    const OF_THE_RUNTIME: [&str; 8] =
        [".gcc_except_table", ".got.plt", ".plt", ".pdata", ".idata", "__unwind_info", "__eh_frame", "__la_symbol_ptr"];
    matches!(section.kind, SectionKind::Data | SectionKind::Constant)
        && !section.is_for_the_system()
        && !section.name.ends_with("_array")
        && !OF_THE_RUNTIME.contains(&&*section.name)
        && !binary.is_thread_block(section)
}
