//! The table of constants, in which equal ones share a handle. It only grows, so undo has nothing to restore in it.

use std::hash::BuildHasher;
use std::ops::Index;

use cranelift_entity::PrimaryMap;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Const, ConstData, Int, Type};

type Entry = (Type, ConstData);

#[derive(Clone, Default)]
pub(crate) struct Constants {
    entries: PrimaryMap<Const, Entry>,
    table: HashTable<Const>,
}

/// Numbers that are close together get places that are close together. State IR has a constant for the address of each
/// guest instruction, and scattering those would miss the cache every time.
#[inline]
fn hash_of_number(ty: Type, number: u64) -> u64 {
    const RUN: u64 = 32;
    /// One place further, and another value in the top bits by which the table tells entries apart, on any host.
    const STEP: u64 = 1 << 59 | 1 << 27 | 1;
    FxBuildHasher.hash_one((ty, number / RUN)).wrapping_add(number % RUN * STEP)
}

#[inline]
fn hash(entry: &Entry) -> u64 {
    match &entry.1 {
        ConstData::Int(int) if let Some(number) = int.to_u64() => hash_of_number(entry.0, number),
        _ => FxBuildHasher.hash_one(entry),
    }
}

impl Constants {
    /// Most constants are small integers that are there already, which this finds without the general comparison.
    #[inline]
    pub fn intern_int(&mut self, ty: Type, int: Int) -> Const {
        if let Some(number) = int.to_u64() {
            let is_it = |&known: &Const| matches!(&self.entries[known], (own, ConstData::Int(it)) if *own == ty && it.to_u64() == Some(number));
            if let Some(&known) = self.table.find(hash_of_number(ty, number), is_it) {
                return known;
            }
        }
        self.intern((ty, ConstData::Int(int)))
    }

    pub fn intern(&mut self, entry: Entry) -> Const {
        let (Constants { entries, table }, wanted) = (self, hash(&entry));
        if let Some(&known) = table.find(wanted, |&known| entries[known] == entry) {
            return known;
        }
        let new = entries.push(entry);
        table.insert_unique(wanted, new, |&known| hash(&entries[known]));
        new
    }

    pub fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
        self.table.reserve(more, |&known| hash(&self.entries[known]));
    }
}

impl Index<Const> for Constants {
    type Output = Entry;

    #[inline]
    fn index(&self, constant: Const) -> &Entry {
        &self.entries[constant]
    }
}
