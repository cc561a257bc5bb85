//! A value for each block or instruction of one function.
//!
//! Handles count through the whole module, so an array for all of them would cost each function the module's size. But
//! a function's handles come in runs: most were made together at first, and most others by the latest pass. The lowest
//! and the highest get places in an array, and only those in between go to a hash table.

use std::hash::Hash;
use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;

use crate::{Block, Global, Inst, Map, Module};

/// Each end has at most so many places for each key, so that clearing it costs less than hashing would.
const SPARSEST: usize = 3;

/// Every key has a value, which at first is the default.
#[derive(Clone, Debug)]
pub struct Table<Key, Value> {
    ends: Ends,
    near: Vec<Value>,
    far: Map<Key, Value>,
    default: Value,
}

/// The handles that have a place: `low` of them from `first` up, and `high` from `last` down.
#[derive(Clone, Copy, Debug)]
struct Ends {
    first: usize,
    last: usize,
    low: usize,
    high: usize,
    /// How many keys they were chosen for.
    count: usize,
}

impl Ends {
    #[inline(always)]
    fn place(self, index: usize) -> Option<usize> {
        let above_first = index.wrapping_sub(self.first);
        if above_first < self.low {
            return Some(above_first);
        }
        let below_last = self.last.wrapping_sub(index);
        if below_last < self.high { Some(self.low + below_last) } else { None }
    }
}

impl<Value: Clone + Default> Table<Block, Value> {
    pub fn of_blocks(module: &Module, function: Global) -> Self {
        // The entry may have been made long before the rest.
        Self::fitting(module.blocks(function).skip(1))
    }
}

impl<Value: Clone + Default> Table<Inst, Value> {
    /// A table that is fast for these instructions, and right for any.
    pub fn of_insts(insts: &[Inst]) -> Self {
        Self::fitting(insts.iter().copied())
    }
}

impl<Key: EntityRef + Hash, Value: Clone + Default> Table<Key, Value> {
    fn fitting(keys: impl Iterator<Item = Key>) -> Self {
        let (mut first, mut last, mut count) = (usize::MAX, 0, 0);
        for key in keys {
            first = first.min(key.index());
            last = last.max(key.index());
            count += 1;
        }
        let span = (last + 1).saturating_sub(first);
        let low = span.min(SPARSEST * count);
        Table::with_ends(Ends { first, last, low, high: (span - low).min(SPARSEST * count), count })
    }

    fn with_ends(ends: Ends) -> Self {
        Table {
            ends,
            near: vec![Value::default(); ends.low + ends.high],
            far: Map::default(),
            default: Value::default(),
        }
    }

    pub(crate) fn expected_count(&self) -> usize {
        self.ends.count
    }

    /// A new table that is fast for the same keys as this one.
    pub fn of_same_keys<Other: Clone + Default>(&self) -> Table<Key, Other> {
        Table::with_ends(self.ends)
    }

    #[inline(never)]
    fn far_value(&self, key: Key) -> &Value {
        self.far.get(&key).unwrap_or(&self.default)
    }

    #[inline(never)]
    fn far_place(&mut self, key: Key) -> &mut Value {
        if self.far.capacity() == 0 {
            // Where one key lies between the ends, so do many, and growing in steps would cost more than they do.
            self.far.reserve(self.ends.count / 4);
        }
        self.far.entry(key).or_default()
    }
}

impl<Key: EntityRef + Hash> Table<Key, bool> {
    /// Adds a key to the table as a set, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, key: Key) -> bool {
        !std::mem::replace(&mut self[key], true)
    }
}

impl<Key: EntityRef + Hash, Value: Clone + Default> Index<Key> for Table<Key, Value> {
    type Output = Value;

    #[inline]
    fn index(&self, key: Key) -> &Value {
        match self.ends.place(key.index()) {
            Some(place) => &self.near[place],
            None => self.far_value(key),
        }
    }
}

impl<Key: EntityRef + Hash, Value: Clone + Default> IndexMut<Key> for Table<Key, Value> {
    #[inline]
    fn index_mut(&mut self, key: Key) -> &mut Value {
        match self.ends.place(key.index()) {
            Some(place) => &mut self.near[place],
            None => self.far_place(key),
        }
    }
}
