//! Tables in which equal things share one handle. They only grow, so undo has nothing to restore in them.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Index;

use cranelift_entity::EntityRef;

use crate::OrderedSet;

#[derive(Clone)]
pub(crate) struct Interner<K, T> {
    items: OrderedSet<T>,
    handle: PhantomData<K>,
}

impl<K, T> Default for Interner<K, T> {
    fn default() -> Self {
        Self { items: OrderedSet::default(), handle: PhantomData }
    }
}

impl<K: EntityRef, T: Hash + Eq> Interner<K, T> {
    pub fn intern(&mut self, item: T) -> K {
        K::new(self.items.insert_full(item).0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &T)> {
        self.items.iter().enumerate().map(|(index, item)| (K::new(index), item))
    }
}

impl<K: EntityRef, T: Hash + Eq + Clone> Interner<K, Box<[T]>> {
    /// A table of lists whose first handle is the empty list.
    pub fn of_lists() -> Self {
        let mut lists = Self::default();
        lists.intern_list(&[]);
        lists
    }

    fn find(&self, list: &[T]) -> Option<K> {
        self.items.get_index_of(list).map(K::new)
    }

    /// Allocates only if the list is new.
    pub fn intern_list(&mut self, list: &[T]) -> K {
        self.find(list).unwrap_or_else(|| self.intern(list.into()))
    }
}

impl<K: EntityRef, T> Index<K> for Interner<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: K) -> &T {
        &self.items[handle.index()]
    }
}
