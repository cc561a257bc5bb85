//! `qsort` and `bsearch`, which pause at each comparison.

use super::{Context, Plain, Reply, Task, call, pointer, void};
use crate::{Pointer, Result, Stop};

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name {
        "qsort" => |c| Sort::start(c, Pointer::NULL),
        "qsort_r" => |c| Sort::start(c, c.pointer(4)?),
        "bsearch" => |c| {
            let (key, base, size, compare) = (c.pointer(0)?, c.pointer(1)?, c.size(3)?, c.pointer(4)?);
            Box::new(Search { key, base, size, compare, low: 0, high: c.size(2)? }).proceed()
        },
        _ => return None,
    })
}

/// A merge sort of the elements' numbers. It is stable, as glibc's is, and moves the elements only at the end.
#[derive(Clone)]
pub(crate) struct Sort {
    base: Pointer,
    size: u64,
    compare: Pointer,
    argument: Pointer,
    /// Sorted runs of `width` elements, and the runs of twice that which they are being merged into.
    runs: Vec<u32>,
    merged: Vec<u32>,
    width: usize,
    /// What is left of the two runs that are being merged.
    left: std::ops::Range<usize>,
    right: std::ops::Range<usize>,
}

impl Sort {
    fn start(c: &mut Context, argument: Pointer) -> Result<Reply> {
        let (base, count, size, compare) = (c.pointer(0)?, c.size(1)?, c.size(2)?, c.pointer(3)?);
        if count < 2 || size == 0 {
            return void();
        }
        if !c.memory.is_dereferenceable(base, count.saturating_mul(size)) || count > u32::MAX.into() {
            return Err(Stop::undefined("the array of `qsort` is out of bounds"));
        }
        let runs = (0..count as u32).collect();
        Box::new(Sort { base, size, compare, argument, runs, merged: Vec::new(), width: 1, left: 0..0, right: 0..0 })
            .proceed(c)
    }

    pub(super) fn resume(mut self: Box<Self>, c: &mut Context, order: i32) -> Result<Reply> {
        let taken = if order <= 0 { self.left.next() } else { self.right.next() };
        self.merged.extend(taken.map(|position| self.runs[position]));
        self.proceed(c)
    }

    fn proceed(mut self: Box<Self>, c: &mut Context) -> Result<Reply> {
        let count = self.runs.len();
        while self.left.is_empty() || self.right.is_empty() {
            self.merged.extend(self.left.by_ref().chain(self.right.by_ref()).map(|position| self.runs[position]));
            if self.merged.len() == count {
                (self.runs, self.width) = (std::mem::take(&mut self.merged), 2 * self.width);
                if self.width >= count {
                    return self.rearrange(c);
                }
            }
            let middle = count.min(self.merged.len() + self.width);
            (self.left, self.right) = (self.merged.len()..middle, middle..count.min(middle + self.width));
        }
        let element = |position: usize| self.base.plus(u64::from(self.runs[position]) * self.size);
        call(self.compare, &[element(self.left.start), element(self.right.start), self.argument], Task::Sort(self))
    }

    fn rearrange(&self, c: &mut Context) -> Result<Reply> {
        let total = self.runs.len() as u64 * self.size;
        let copy = c.memory.allocate_heap(total, 1)?;
        c.memory.copy(copy, self.base, total)?;
        for (&number, position) in self.runs.iter().zip(0..) {
            c.memory.copy(self.base.plus(position * self.size), copy.plus(u64::from(number) * self.size), self.size)?;
        }
        c.memory.free(copy).and_then(|()| void())
    }
}

#[derive(Clone)]
pub(crate) struct Search {
    key: Pointer,
    base: Pointer,
    size: u64,
    compare: Pointer,
    low: u64,
    high: u64,
}

impl Search {
    fn middle(&self) -> (u64, Pointer) {
        let middle = self.low.midpoint(self.high);
        (middle, self.base.plus(middle.wrapping_mul(self.size)))
    }

    pub(super) fn resume(mut self: Box<Self>, order: i32) -> Result<Reply> {
        let (middle, element) = self.middle();
        match order {
            0 => return pointer(element),
            ..0 => self.high = middle,
            _ => self.low = middle + 1,
        }
        self.proceed()
    }

    fn proceed(self: Box<Self>) -> Result<Reply> {
        if self.low == self.high {
            return pointer(Pointer::NULL);
        }
        call(self.compare, &[self.key, self.middle().1], Task::Search(self))
    }
}
