//! Allocations, and the provenances that name them.
//!
//! The two top bits of a provenance give its class, so that rewriting alone sees that an argument cannot point to a
//! local.

use liftlab_ir::{Global, GlobalKind, Linkage, Map, ModRef, Module, OrderedMap};
use liftlab_solver::Term;

use super::{Memory, Result, World, unmodelled};

pub(super) const PROVENANCE_BITS: u32 = 16;
const NUMBER_BITS: u32 = PROVENANCE_BITS - 2;

/// With more allocations than this, a pointer of unknown provenance is not compared with each of them.
const FEW_OBJECTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// A global, or an allocation of the caller's.
    Outer,
    /// What only one `noalias` argument may reach.
    Restricted,
    Local,
}

/// Where an alloca's contents are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Shared,
    /// In the memory with this index among a state's private ones.
    Private(usize),
}

/// What decides whether an access is valid.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub base: Term,
    pub size: Term,
    /// Whether it lasts as long as the function runs.
    pub is_lasting: Term,
    pub is_readable: Term,
    pub is_writable: Term,
}

pub(super) struct Object {
    pub extent: Extent,
    /// The addresses that it needs besides a size that is known: its alignment, and its least size if it may be larger.
    pub slack: u64,
    pub home: Home,
    /// The name of a global, with its sigil.
    pub name: Option<String>,
    /// Of a constant: `None` until it is first read, then the contents if they are modelled.
    pub contents: Option<Option<Memory>>,
    /// Whether no other allocation can share its addresses.
    pub is_distinct: bool,
}

#[derive(Default)]
pub(super) struct Objects {
    /// By provenance.
    pub known: OrderedMap<Term, Object>,
    pub globals: Map<String, Term>,
    extents: Map<Term, Extent>,
    /// The allocations that the functions mention themselves.
    notable: Vec<Term>,
    pub numbers: u32,
    /// The provenance of each pointer argument, and whether attributes let the function read through it.
    pub arguments: OrderedMap<Term, bool>,
    /// What the function's attributes allow on memory that it does not reach through an argument.
    pub other_access: Option<ModRef>,
}

impl World {
    pub(super) fn new_provenance(&mut self, class: Class) -> Result<Term> {
        self.objects.numbers += 1;
        if self.objects.numbers >> NUMBER_BITS > 0 {
            return unmodelled("so large a number of allocations");
        }
        Ok(self.terms.int(PROVENANCE_BITS, i128::from((class as u32) << NUMBER_BITS | self.objects.numbers)))
    }

    pub(super) fn arbitrary_provenance(&mut self) -> Term {
        self.var("provenance", PROVENANCE_BITS)
    }

    /// The provenance of some allocation that the caller knows.
    pub(super) fn outer_provenance(&mut self, number: impl FnOnce(&mut World, u32) -> Term) -> Term {
        let number = number(self, NUMBER_BITS);
        self.zext(number, PROVENANCE_BITS)
    }

    pub fn is_local(&mut self, provenance: Term) -> Term {
        let class = self.extract(provenance, NUMBER_BITS, 2);
        self.equals(class, Class::Local as i128)
    }

    pub fn is_exposed(&mut self, provenance: Term) -> Term {
        self.terms.eq(provenance, self.exposed)
    }

    /// Whether accesses with these provenances touch the same bytes when their addresses are the same.
    pub fn may_alias(&mut self, a: Term, b: Term) -> Term {
        let either = [self.eq(a, b), self.is_exposed(a), self.is_exposed(b)];
        self.any(&either)
    }

    /// An allocation at an unknown address, which is not null and does not wrap around.
    pub(super) fn allocate(&mut self, class: Class, size: Term, align: u64) -> Result<(Term, &mut Object)> {
        let zeros = align.trailing_zeros().min(self.pointer_bits - 1);
        let high = self.terms.var("base", self.pointer_bits - zeros);
        let base = match zeros {
            0 => high,
            _ => {
                let low = self.int(zeros, 0);
                self.concat(high, low)
            }
        };
        let placed = self.is_placed(base, size);
        self.add_detail(high, placed);
        let extent = Extent { base, size, is_lasting: self.yes, is_readable: self.yes, is_writable: self.yes };
        let object =
            Object { extent, slack: align, home: Home::Shared, name: None, contents: None, is_distinct: false };
        let provenance = self.new_provenance(class)?;
        Ok((provenance, self.objects.known.entry(provenance).or_insert(object)))
    }

    fn is_placed(&mut self, base: Term, size: Term) -> Term {
        let is_null = if self.features.is_null_valid { self.no } else { self.equals(base, 0) };
        let faults = [is_null, self.uadd_overflows(base, size), self.is_negative(size)];
        let faulty = self.any(&faults);
        self.not(faulty)
    }

    /// The provenance of a global. Globals of equal name are the same in all modules.
    pub(super) fn global(&mut self, module: &Module, global: Global) -> Result<Term> {
        let (name, data) = (module.show(global), module.global(global));
        if let Some(&known) = self.objects.globals.get(&name) {
            return Ok(known);
        }
        let is_absolute =
            module.attachment_list(data.attachments).iter().any(|entry| module.text(entry.0) == "absolute_symbol");
        let (size, align, is_constant) = match data.kind {
            _ if data.linkage == Linkage::ExternWeak => return unmodelled(format_args!("the weak symbol {name}")),
            _ if is_absolute => return unmodelled(format_args!("the absolute symbol {name}")),
            GlobalKind::Variable { constant, .. } => {
                (module.types.alloc_size(data.ty), data.align.unwrap_or(module.types.align(data.ty)).bytes(), constant)
            }
            GlobalKind::Function(_) => (0, data.align.map_or(1, |align| align.bytes()), true),
            _ => return unmodelled(format_args!("the alias {name}")),
        };
        // The linker may merge equal constants, or put an alias of another global in the place of a weak one.
        let may_be_merged = (is_constant && data.unnamed_addr.is_some()) || data.linkage.is_interposable();
        let is_distinct = size > 0 && !may_be_merged;
        let least_size = size;
        let mut size = self.size_term(size)?;
        if data.as_function().is_none() && (data.initializer().is_none() || data.linkage.is_interposable()) {
            // The definition that the linker picks may be larger.
            let actual = self.terms.var("size", self.pointer_bits);
            let is_no_smaller = self.ule(size, actual);
            self.add_detail(actual, is_no_smaller);
            size = actual;
        }
        let allowed = self.objects.other_access.unwrap_or(ModRef::all());
        let mut permission = |access| if allowed.contains(access) { self.yes } else { self.var("permitted", 1) };
        let (is_readable, is_writable) = (permission(ModRef::READ), permission(ModRef::WRITE));
        let (is_readable, is_writable) = if is_constant { (self.yes, self.no) } else { (is_readable, is_writable) };
        let (provenance, object) = self.allocate(Class::Outer, size, align)?;
        object.extent = Extent { is_readable, is_writable, ..object.extent };
        object.slack = object.slack.saturating_add(least_size);
        (object.name, object.is_distinct) = (Some(name.clone()), is_distinct);
        self.objects.globals.insert(name, provenance);
        Ok(provenance)
    }

    pub(super) fn size_term(&mut self, size: u64) -> Result<Term> {
        match size >> (self.pointer_bits - 3) {
            0 => Ok(self.terms.int(self.pointer_bits, size.into())),
            _ => unmodelled(format_args!("an allocation of {size} bytes")),
        }
    }

    /// The name of the global with this provenance.
    pub fn global_name(&self, provenance: Term) -> Option<&str> {
        self.objects.known.get(&provenance)?.name.as_deref()
    }

    pub fn known_size(&self, provenance: Term) -> Option<u64> {
        self.as_u64(self.objects.known.get(&provenance)?.extent.size)
    }

    /// The provenance and the extent of each global and alloca so far.
    pub fn known_objects(&self) -> Vec<(Term, Extent)> {
        self.objects.known.iter().map(|(&provenance, object)| (provenance, object.extent)).collect()
    }

    /// Takes the allocations so far as those that the functions mention, and keeps them apart from each other.
    pub(super) fn settle_objects(&mut self) {
        let is_notable = |object: &Object| object.home == Home::Shared && self.as_u64(object.extent.size) != Some(0);
        let notable: Vec<_> = self.objects.known.iter().filter(|(_, object)| is_notable(object)).collect();
        if notable.len() > FEW_OBJECTS {
            return;
        }
        let distinct: Vec<Extent> = notable.iter().filter(|entry| entry.1.is_distinct).map(|e| e.1.extent).collect();
        let room: u128 = notable.iter().map(|entry| self.room_for(entry.1)).sum();
        self.objects.notable = notable.iter().map(|entry| *entry.0).collect();
        // If they could not all be placed, to assume that they are apart would prove anything. In a sixteenth of the
        // addresses, any eight leave a gap for a ninth, so no allocation says anything of where the others are.
        if room > 1 << (self.pointer_bits - 4) {
            return;
        }
        for (index, a) in distinct.iter().enumerate() {
            for b in &distinct[..index] {
                let (end_of_a, end_of_b) = (self.add(a.base, a.size), self.add(b.base, b.size));
                let orders = [self.ule(end_of_a, b.base), self.ule(end_of_b, a.base)];
                let apart = self.any(&orders);
                self.variables(&[a.base]).into_iter().for_each(|variable| self.add_detail(variable, apart));
            }
        }
    }

    fn room_for(&self, object: &Object) -> u128 {
        u128::from(self.as_u64(object.extent.size).unwrap_or(0)) + u128::from(object.slack)
    }

    pub fn extent(&mut self, provenance: Term) -> Extent {
        if let Some(object) = self.objects.known.get(&provenance) {
            return object.extent;
        }
        if let Some(&extent) = self.objects.extents.get(&provenance) {
            return extent;
        }
        if self.features.is_closed {
            let (base, size) = (self.address(0), self.address(0));
            return Extent { base, size, is_lasting: self.yes, is_readable: self.no, is_writable: self.no };
        }
        let mut extent = self.unknown_extent(provenance);
        for known in self.objects.notable.clone() {
            let (is_it, its) = (self.eq(provenance, known), self.objects.known[&known].extent);
            extent = Extent {
                base: self.ite(is_it, its.base, extent.base),
                size: self.ite(is_it, its.size, extent.size),
                is_lasting: self.ite(is_it, its.is_lasting, extent.is_lasting),
                is_readable: self.ite(is_it, its.is_readable, extent.is_readable),
                is_writable: self.ite(is_it, its.is_writable, extent.is_writable),
            };
        }
        self.objects.extents.insert(provenance, extent);
        extent
    }

    /// `null` points to an empty allocation at address zero.
    fn unknown_extent(&mut self, provenance: Term) -> Extent {
        let (width, is_nowhere) = (self.pointer_bits, self.terms.eq(provenance, self.nowhere));
        let zero = self.int(width, 0);
        let [base, size] = ["base", "size"].map(|name| {
            let unknown = self.uninterpreted(name, &[provenance], width);
            self.ite(is_nowhere, zero, unknown)
        });
        let placed = self.is_placed(base, size);
        let placed = self.or(placed, is_nowhere);
        let base = self.summarize(base);
        self.add_detail(base, placed);
        let is_readable = match self.objects.arguments.get(&provenance) {
            Some(true) => self.yes,
            _ if self.objects.other_access.is_none() => self.yes,
            _ => self.uninterpreted("readable", &[provenance], 1),
        };
        let is_writable = self.uninterpreted("writable", &[provenance], 1);
        Extent { base, size, is_lasting: self.no, is_readable, is_writable }
    }
}
