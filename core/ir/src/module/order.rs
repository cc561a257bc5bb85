//! The order of instructions in blocks and of blocks in functions: linked lists, apart from the definitions.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use crate::survivors::Survivors;
use crate::{Block, Inst};

/// A place in a parent's list: before an item, or else at the end.
pub(crate) type Slot<Item, Parent> = (Parent, Option<Item>);

#[derive(Clone)]
struct Links<Item: ReservedValue, Parent: ReservedValue> {
    parent: PackedOption<Parent>,
    previous: PackedOption<Item>,
    next: PackedOption<Item>,
}

impl<Item: ReservedValue, Parent: ReservedValue> Links<Item, Parent> {
    fn none() -> Self {
        Links { parent: None.into(), previous: None.into(), next: None.into() }
    }
}

#[derive(Clone)]
pub(crate) struct Order<Item: EntityRef + ReservedValue, Parent: EntityRef + ReservedValue> {
    links: PrimaryMap<Item, Links<Item, Parent>>,
    first: SecondaryMap<Parent, PackedOption<Item>>,
    last: SecondaryMap<Parent, PackedOption<Item>>,
}

impl<Item: EntityRef + ReservedValue, Parent: EntityRef + ReservedValue> Order<Item, Parent> {
    pub fn new() -> Self {
        Self { links: PrimaryMap::new(), first: SecondaryMap::new(), last: SecondaryMap::new() }
    }

    pub fn reserve(&mut self, items: usize) {
        self.links.reserve(items);
    }

    /// Takes note of an item that has just been made, and is in no list yet.
    #[inline]
    pub fn add(&mut self, item: Item) {
        let next = self.links.push(Links::none());
        debug_assert!(next == item, "every item is added, in order");
    }

    #[inline]
    pub fn parent(&self, item: Item) -> Option<Parent> {
        self.links[item].parent.expand()
    }

    #[inline]
    pub fn next(&self, item: Item) -> Option<Item> {
        self.links[item].next.expand()
    }

    #[inline]
    pub fn previous(&self, item: Item) -> Option<Item> {
        self.links[item].previous.expand()
    }

    #[inline]
    pub fn first(&self, parent: Parent) -> Option<Item> {
        self.first[parent].expand()
    }

    #[inline]
    pub fn last(&self, parent: Parent) -> Option<Item> {
        self.last[parent].expand()
    }

    pub fn items(&self, parent: Parent) -> impl Iterator<Item = Item> + Clone {
        std::iter::successors(self.first(parent), |&item| self.next(item))
    }

    /// Puts an item that is in no list before `next`, or else at the end.
    #[inline(always)]
    pub fn insert(&mut self, item: Item, (parent, next): Slot<Item, Parent>) {
        let behind = match next {
            Some(next) => &mut self.links[next].previous,
            None => &mut self.last[parent],
        };
        let previous = std::mem::replace(behind, item.into());
        match previous.expand() {
            Some(previous) => self.links[previous].next = item.into(),
            None => self.first[parent] = item.into(),
        }
        self.links[item] = Links { parent: parent.into(), previous, next: next.into() };
    }

    /// Takes an item out of its list, if it is in one.
    #[inline]
    pub fn remove(&mut self, item: Item) {
        let Links { parent, previous, next } = std::mem::replace(&mut self.links[item], Links::none());
        if let Some(parent) = parent.expand() {
            self.join(parent, previous.expand(), next.expand());
        }
    }

    /// Puts an item in a slot, or in none, and returns the slot that it was in.
    #[inline]
    pub fn place(&mut self, item: Item, slot: Option<Slot<Item, Parent>>) -> Option<Slot<Item, Parent>> {
        let old = self.parent(item).map(|parent| (parent, self.next(item)));
        if let Some((parent, next)) = old {
            self.join(parent, self.previous(item), next);
        }
        match slot {
            Some(slot) => self.insert(item, slot),
            None => self.links[item] = Links::none(),
        }
        old
    }

    #[inline(always)]
    fn join(&mut self, parent: Parent, left: Option<Item>, right: Option<Item>) {
        match left {
            Some(left) => self.links[left].next = right.into(),
            None => self.first[parent] = right.into(),
        }
        match right {
            Some(right) => self.links[right].previous = left.into(),
            None => self.last[parent] = left.into(),
        }
    }
}

impl Order<Inst, Block> {
    pub fn compact(&mut self, survivors: &Survivors) {
        for &inst in &survivors.old {
            let block = self.parent(inst).expect("a survivor is in a block");
            if self.previous(inst).is_none() {
                self.first[block] = survivors.new_handle(inst).into();
            }
            if self.next(inst).is_none() {
                self.last[block] = survivors.new_handle(inst).into();
            }
        }
        let moved = |inst: PackedOption<Inst>| inst.map(|inst| survivors.new_handle(inst)).into();
        survivors.move_down(&mut self.links, |old| Links {
            parent: old.parent,
            previous: moved(old.previous),
            next: moved(old.next),
        });
    }
}
