//! What is followed from step to step.

use std::ops::Range;
use std::rc::Rc;

use liftlab_ir::{Inst, Set};

use super::listing::{Line, Listing};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Thread {
    /// Everything that serves these guest addresses.
    Guest(Range<u64>),
    /// Everything that serves the C within these bytes.
    Source(Range<usize>),
    /// An instruction of one module, and all that was derived from it.
    Lineage((usize, Inst)),
    /// Just these instructions of one module.
    Members(usize, Rc<Set<Inst>>),
    Nothing,
}

impl Thread {
    pub(crate) fn of(line: &Line) -> Option<Self> {
        if line.addresses.is_empty() {
            line.root.map(Thread::Lineage)
        } else {
            Some(Thread::Guest(line.addresses.clone()))
        }
    }

    pub(crate) fn holds(&self, listing: &Listing, line: &Line) -> bool {
        line.parts_or_self().iter().any(|part| self.holds_part(listing, part))
    }

    fn holds_part(&self, listing: &Listing, line: &Line) -> bool {
        match self {
            Thread::Guest(range) => range.start.max(line.addresses.start) < range.end.min(line.addresses.end),
            Thread::Source(range) => {
                let (start, end) = (line.source.start as usize, line.source.end as usize);
                start < end && range.start <= start && end <= range.end
            }
            Thread::Lineage(root) => line.root == Some(*root),
            Thread::Members(module, insts) => {
                listing.module == Some(*module) && line.inst().is_some_and(|inst| insts.contains(&inst))
            }
            Thread::Nothing => false,
        }
    }
}
