//! The variables whose types say that something else may read or write them: `volatile`, `_Atomic`, C++'s
//! `std::atomic` and Rust's `AtomicU32` and its kin.

use std::collections::{BTreeMap, BTreeSet};

use super::entries::{Entries, Entry, Offset};

/// So many entries are visited for one variable or function, which also ends a circle in a damaged file.
const MOST_ENTRIES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    /// It is volatile, or has a member that is. That says nothing of other accesses.
    Volatile,
    /// It is or holds an atomic, which may order other accesses. Or it points at something shared.
    Ordered,
}

#[derive(Debug, Default)]
pub(super) struct Shared {
    /// The static variables, by their addresses and by the names under which other files know them.
    pub by_address: BTreeMap<u64, Sharing>,
    pub by_name: BTreeMap<String, Sharing>,
    /// The entries of the functions with a parameter or a local variable that points at something shared.
    pub functions: BTreeSet<u64>,
}

pub(super) fn add(entries: &Entries, found: &mut Shared) {
    if !entries.values().any(|entry| own_sharing(entry).is_some()) {
        return;
    }
    for entry in entries.values() {
        let mut search = Search { entries, entries_left: MOST_ENTRIES };
        if entry.tag == gimli::DW_TAG_variable
            && let Some(sharing) = search.of_type(search.declaration(entry).ty, true)
        {
            found.by_address.extend(entry.static_address.map(|address| (address, sharing)));
            if entry.is_external {
                found.by_name.extend(entry.linkage_name.clone().or(entry.name.clone()).map(|name| (name, sharing)));
            }
        } else if entry.tag == gimli::DW_TAG_subprogram
            && let Some(address) = entry.address
            && search.has_shared_pointer(entry)
        {
            found.functions.insert(address);
        }
    }
}

fn own_sharing(ty: &Entry) -> Option<Sharing> {
    const ATOMIC_RECORDS: [&str; 4] = ["atomic<", "atomic_flag", "__atomic_base<", "Atomic"];
    let is_record = matches!(ty.tag, gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type);
    let has_atomic_name = |name: &str| ATOMIC_RECORDS.iter().any(|start| name.starts_with(start));
    if ty.tag == gimli::DW_TAG_atomic_type || (is_record && ty.name.as_deref().is_some_and(has_atomic_name)) {
        Some(Sharing::Ordered)
    } else if ty.tag == gimli::DW_TAG_volatile_type {
        Some(Sharing::Volatile)
    } else {
        None
    }
}

struct Search<'a> {
    entries: &'a Entries,
    entries_left: usize,
}

impl<'a> Search<'a> {
    fn visit(&mut self, offset: Offset) -> Option<&'a Entry> {
        self.entries_left = self.entries_left.checked_sub(1)?;
        self.entries.get(&offset)
    }

    /// The entry that has a variable's type.
    fn declaration(&self, variable: &'a Entry) -> &'a Entry {
        let origin = variable.origin.and_then(|origin| self.entries.get(&origin));
        if variable.ty.is_some() { variable } else { origin.unwrap_or(variable) }
    }

    /// A volatile variable in the frame is not shared. Those of inlined functions lie in nested scopes.
    fn has_shared_pointer(&mut self, scope: &Entry) -> bool {
        scope.children.iter().any(|&child| match self.visit(child) {
            Some(variable) if matches!(variable.tag, gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter) => {
                self.of_type(self.declaration(variable).ty, true) == Some(Sharing::Ordered)
            }
            Some(inner) => self.has_shared_pointer(inner),
            None => false,
        })
    }

    /// Only one pointer is followed, since nearly all types of a program lead to each other.
    fn of_type(&mut self, ty: Option<Offset>, follows_pointer: bool) -> Option<Sharing> {
        let entry = self.visit(ty?)?;
        let inner = match entry.tag {
            gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type | gimli::DW_TAG_rvalue_reference_type
                if follows_pointer =>
            {
                self.of_type(entry.ty, false).and(Some(Sharing::Ordered))
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                entry.children.iter().map(|&member| self.of_type(Some(member), follows_pointer)).max().flatten()
            }
            gimli::DW_TAG_typedef
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_array_type
            | gimli::DW_TAG_member
            | gimli::DW_TAG_inheritance => self.of_type(entry.ty, follows_pointer),
            _ => None,
        };
        inner.max(own_sharing(entry))
    }
}
