//! Where allocations are put. Addresses depend only on the program, and keep clear of where executables are loaded.

use std::ops::Range;

use liftlab_ir::Map;

use crate::{Result, Stop};

/// Unused bytes after each allocation, so that a pointer just past one never equals a pointer into the next.
const GAP: u64 = 1;

/// The part of a range of addresses that has not been handed out.
#[derive(Clone)]
pub(super) struct Region {
    pub start: u64,
    pub free: Range<u64>,
}

impl Region {
    fn new(range: Range<u64>) -> Region {
        Region { start: range.start, free: range }
    }

    #[inline]
    pub fn take(&mut self, size: u64, align: u64) -> Result<u64> {
        let base = (self.free.start + align - 1) & !(align - 1);
        let end = base.saturating_add(size).saturating_add(GAP);
        if end > self.free.end {
            return Err(Stop::limit("the program is past the limit of what its pointers can address"));
        }
        self.free.start = end;
        Ok(base)
    }

    pub fn contains(&self, address: u64) -> bool {
        (self.start..self.free.end).contains(&address)
    }
}

#[derive(Clone)]
pub(super) struct Addresses {
    pub statics: Region,
    pub heap: Region,
    pub stack: Region,
    /// Freed heap addresses, by their size class. Narrow pointers would run out without them.
    recycled: Map<u64, Vec<u64>>,
}

impl Addresses {
    pub fn new(pointer_bits: u32) -> Addresses {
        let sixteenth = 1 << (pointer_bits.clamp(4, 47) - 4);
        let region = |from: u64, to: u64| Region::new(from * sixteenth..to * sixteenth);
        Addresses { statics: region(2, 4), heap: region(4, 12), stack: region(12, 15), recycled: Map::default() }
    }

    pub fn take_from_heap(&mut self, size: u64, align: u64) -> Result<u64> {
        let class = size_class(size);
        let recycled = self.recycled.get_mut(&class).and_then(|list| list.pop_if(|base| base.is_multiple_of(align)));
        recycled.map_or_else(|| self.heap.take(class, align), Ok)
    }

    pub fn return_to_heap(&mut self, base: u64, size: u64) {
        self.recycled.entry(size_class(size)).or_default().push(base);
    }
}

fn size_class(size: u64) -> u64 {
    size.max(8).next_power_of_two()
}
