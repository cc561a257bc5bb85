//! Constants that do not lie in the object which they lead to.
//!
//! A compiler folds the constant of `t[i - 1000]` into the address of `t`, and the sum may fall anywhere. And the end of
//! the last array in a section may be just where the loader copies a library's variable to. Nothing then says which
//! object is meant.

use liftlab_lift::Instruction;
use liftlab_lift::flow::values::{Value, Values};
use liftlab_load::{Container, Section, SectionKind};
use liftlab_machine::micro::{Op, Temp, sign_extend};

use super::findings::{Findings, Holding, Origin, Stray, Uses};
use super::tracing::{Holdings, Tracer};

/// As far as an index of 16 bits takes a base. Few structs have a member that far in.
const REACH: u64 = 1 << 16;
/// An instruction has room for 32 bits of an address, so a compiler folds nothing larger into one.
const LARGEST_BASE: u64 = 1 << 32;
/// In bytes. An element of a table seldom has a tenth as many.
const LARGEST_ELEMENT: u64 = 512;

impl Tracer<'_> {
    /// The stray base that a sum or a difference of two words counts from.
    pub fn stray_in_sum(&mut self, operands: [Temp; 2], values: &Values, holdings: &Holdings) -> Option<Stray> {
        let binary = self.all.binary;
        if binary.container != Container::Executable {
            return None;
        }
        let [a, b] = operands;
        let known = |temp: Temp| match values.get(temp) {
            Value::Const(constant) | Value::Spilled(constant) => Some(constant),
            _ => None,
        };
        let (constant, base, other) = match (known(a), known(b)) {
            (Some(constant), None) => (constant, a, b),
            (None, Some(constant)) => (constant, b, a),
            _ => return holdings.get(a).stray.or(holdings.get(b).stray),
        };
        let index = holdings.get(other);
        let has_own_base = index.start.is_some()
            || values.get(other).is_of_stack()
            || self.all.abi().reserved().intersects(other.as_register().into());
        if has_own_base {
            return None;
        }
        let stray = Stray { at: values.at, base: constant, is_unrelocated: self.is_unrelocated(values.at, constant) };
        let size = sign_extend(constant, base.bits).unsigned_abs();
        if size < self.largest_member_offset() {
            return index.stray;
        }
        // It has been made as an address, or loaded from the global offset table.
        if !holdings.get(base).is_no_address() {
            if !self.may_be_indexed(constant) {
                self.found.stray_base.get_or_insert(stray);
            }
            return None;
        }
        if size > LARGEST_BASE {
            return index.stray;
        }
        // So close to the data, a scaled index makes an address of it even if the function only hands that out.
        if index.is_no_address() && constant >= REACH && self.is_near_data(constant) {
            self.found.stray_base.get_or_insert(stray);
        }
        Some(stray)
    }

    /// A small constant is a member's offset only if it is added to something that may be a pointer.
    pub fn note_base_near_zero(&mut self, address: Temp, values: &Values, holding: &Holding) {
        let base = match values.get(address) {
            Value::Indexed(base) => base,
            Value::Computed => 0,
            _ => return,
        };
        if self.all.binary.container == Container::Executable && holding.is_no_address() && holding.may_be_number {
            self.found.stray_base.get_or_insert(Stray { at: values.at, base, is_unrelocated: false });
        }
    }

    /// Whether kept relocations show that a constant which is added here is a number.
    fn is_unrelocated(&self, at: u64, constant: u64) -> bool {
        let binary = self.all.binary;
        let Some(kept) = &binary.kept_relocations else { return false };
        // In its sections, a relocated constant is an address and does not come here.
        if binary.looks_like_address(constant) {
            return true;
        }
        binary.guest.isa.holds_whole_addresses && kept.range(at..Instruction::decode(binary, at).end()).next().is_none()
    }

    /// A program that is linked at a low address has only a few such offsets that are far from its data.
    fn largest_member_offset(&self) -> u64 {
        let lowest = self.all.binary.sections.first().map_or(0, |section| section.address);
        (lowest / 16).clamp(4096, REACH)
    }

    fn is_near_data(&self, number: u64) -> bool {
        let is_near = |section: &Section| {
            number.saturating_add(REACH) >= section.address && number <= section.end().saturating_add(REACH)
        };
        self.all.binary.sections.iter().any(is_near)
    }

    /// Whether an address lies in data, or is a label that a jump counts from, or a page that is yet to be completed.
    fn may_be_indexed(&self, address: u64) -> bool {
        let binary = self.all.binary;
        let symbol = &self.function.symbol;
        let is_page = !binary.guest.isa.holds_whole_addresses && address.is_multiple_of(4096);
        let is_data =
            binary.looks_like_address(address) && !binary.is_got_slot(address) && !self.is_deep_in_constant(address);
        let is_label = address.wrapping_sub(symbol.address) < symbol.size;
        is_data || is_label || is_page || binary.global_pointer == Some(address)
    }

    /// The constants lie just below the variables, and are never one global with them. A base that is further into one
    /// than a member of its first element may so be a variable's. Where addresses come in two parts, gcc has anchors there.
    fn is_deep_in_constant(&self, address: u64) -> bool {
        let binary = self.all.binary;
        binary.guest.isa.holds_whole_addresses
            && binary.section_at(address).is_some_and(|section| section.kind == SectionKind::Constant)
            && binary.owners_of(address).any(|symbol| address - symbol.address > LARGEST_ELEMENT)
    }

    /// Notes the addresses that a micro-op takes after they have been indexed or merged with others.
    pub fn note_varied(&mut self, op: &Op, holdings: &Holdings) {
        for operand in op.operands() {
            let holding = holdings.get(operand);
            if holding.varies {
                self.found.note(&holding, Uses::VARIED);
            }
        }
    }

    /// An address that is compared with a cursor in the section before it is that section's end.
    pub fn note_compared(&mut self, own: &Holding, other: &Holding) {
        let follows_cursor = other.start.is_some() && other.start < own.start;
        if self.has_shared_ends && !follows_cursor {
            self.found.note(own, Uses::VARIED);
        }
    }

    /// Whether the first argument of a call is an object such as `std::cout`, for the C++ library that it is from.
    pub fn is_library_object(&self, callee: Option<u64>, argument: &Holding) -> bool {
        let binary = self.all.binary;
        let import = callee.and_then(|callee| binary.import_at(callee));
        let copy = argument.start.and_then(|start| binary.copies.get(&start));
        self.has_shared_ends
            && !argument.varies
            && import.is_some_and(|import| import.name.starts_with("_Z"))
            && copy.is_some_and(|copy| copy.name.starts_with("_Z"))
    }
}

impl Findings {
    /// An instruction that makes an address which `is_shared`, and does more with it than to read or write there, or to
    /// compare it with a cursor. With that address.
    pub fn unclear_end(&self, is_shared: impl Fn(u64) -> bool) -> Option<(u64, u64)> {
        for &(origin, target) in &self.targets {
            if let Origin::Address { at, .. } | Origin::Constant { at, .. } = origin
                && is_shared(target)
                && !(self.uses_of(origin) - Uses::ADDRESS - Uses::EITHER - Uses::OBSERVED - Uses::READ_UNSEEN)
                    .is_empty()
            {
                return Some((at, target));
            }
        }
        None
    }
}
