//! What DWARF says of functions: their prototypes, where their variables lie, and their lines in the source.
//!
//! It is evidence, and never needed. So whatever is damaged or compressed is left out, and so are the functions of
//! other languages than C and C++.

mod entries;
mod functions;
mod lines;
mod sharing;
mod types;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use gimli::{Dwarf, RunTimeEndian};
use liftlab_machine::prototype::{Prototype, SourceType};

pub use lines::SourceLine;
pub use sharing::Sharing;

type Bytes<'a> = gimli::EndianSlice<'a, RunTimeEndian>;

/// What an offset into a frame counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameBase {
    /// The stack pointer before the call.
    Call,
    /// A register after the prologue, by its number in DWARF.
    Register(u16),
}

/// A variable that has one place in the frame for all its life.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub ty: SourceType,
    pub base: FrameBase,
    pub offset: i64,
}

/// A stretch of code in which a variable lies in a register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Residence {
    pub name: String,
    /// By its number in DWARF.
    pub register: u16,
    /// Counted from the function's entry.
    pub code: Range<i64>,
}

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub prototype: Option<Prototype>,
    /// Each parameter has a place on entry, so the compiler has not dropped or replaced one.
    pub keeps_parameters: bool,
    pub variables: Vec<Variable>,
    pub residences: Vec<Residence>,
}

#[derive(Debug, Default)]
struct Functions {
    /// By the address of the entry.
    defined: BTreeMap<u64, Definition>,
    /// By the name of the symbol. `None` where two files disagree.
    external: BTreeMap<String, Option<Prototype>>,
    shared: sharing::Shared,
}

/// The sections are read at the first question, since most uses of a file ask none.
#[derive(Debug, Default)]
pub struct DebugInfo {
    sections: BTreeMap<&'static str, Vec<u8>>,
    is_big_endian: bool,
    /// What was added to the addresses of a linked file when it was loaded.
    base: Option<u64>,
    functions: OnceLock<Functions>,
    lines: OnceLock<lines::Table>,
}

impl DebugInfo {
    pub(crate) fn new(sections: BTreeMap<&'static str, Vec<u8>>, is_big_endian: bool, base: Option<u64>) -> DebugInfo {
        DebugInfo { sections, is_big_endian, base, ..DebugInfo::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    pub fn definition(&self, address: u64) -> Option<&Definition> {
        self.functions().defined.get(&self.in_file(address))
    }

    /// The line that the instruction at an address was compiled from.
    pub fn line_at(&self, address: u64) -> Option<SourceLine<'_>> {
        self.lines.get_or_init(|| lines::Table::read(&self.dwarf(), self.base.is_some())).at(self.in_file(address))
    }

    /// The prototype of a function that other files can name.
    pub fn external(&self, name: &str) -> Option<&Prototype> {
        self.functions().external.get(name)?.as_ref()
    }

    /// What the type of the variable that begins at an address says.
    pub fn sharing_at(&self, address: u64) -> Option<Sharing> {
        self.functions().shared.by_address.get(&self.in_file(address)).copied()
    }

    /// The same for a variable that other files can name.
    pub fn sharing_of(&self, name: &str) -> Option<Sharing> {
        self.functions().shared.by_name.get(name).copied()
    }

    /// Whether a function has a parameter or a local variable that points at something volatile or atomic.
    pub fn has_shared_pointer(&self, function: u64) -> bool {
        self.functions().shared.functions.contains(&self.in_file(function))
    }

    fn in_file(&self, address: u64) -> u64 {
        address.wrapping_sub(self.base.unwrap_or(0))
    }

    fn dwarf(&self) -> Dwarf<Bytes<'_>> {
        let order = if self.is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let section = |id: gimli::SectionId| Bytes::new(self.sections.get(id.name()).map_or(&[], Vec::as_slice), order);
        let Ok(dwarf) = Dwarf::load(|id| Ok::<_, std::convert::Infallible>(section(id)));
        dwarf
    }

    fn functions(&self) -> &Functions {
        self.functions.get_or_init(|| {
            let mut found = Functions::default();
            entries::for_each_unit(&self.dwarf(), |unit| {
                functions::add(unit, &mut found);
                sharing::add(unit, &mut found.shared);
            });
            found
        })
    }
}
