//! Reading, writing and copying bytes, each of which has a mark that says what it is.
//!
//! A stored pointer is the bytes of its address, marked as a head and a tail, with its provenance kept aside. Whatever
//! looks at those bytes in another way than as the whole pointer exposes the allocation, as `ptrtoint` would.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Allocation, Memory, Status, Use};
use crate::word::Word;
use crate::{Pointer, Provenance, Result, Stop};

pub(super) const DATA: u8 = 0;
pub(super) const POISON: u8 = 1;
pub(super) const UNINITIALIZED: u8 = 2;
const HEAD: u8 = 4;
const TAIL: u8 = 8;
/// The marks of a whole pointer begin like this.
const POINTER: [u8; 8] = [HEAD, TAIL, TAIL, TAIL, TAIL, TAIL, TAIL, TAIL];

/// A byte of memory. The bytes of a stored pointer are those of its address; [`Memory::load`] gives its provenance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Byte {
    Value(u8),
    Poison,
    Uninitialized,
}

impl Byte {
    fn split(self) -> (u8, u8) {
        match self {
            Byte::Value(value) => (value, DATA),
            Byte::Poison => (0, POISON),
            Byte::Uninitialized => (0, UNINITIALIZED),
        }
    }
}

impl Allocation {
    #[inline]
    pub(super) fn set_pointer(&mut self, offset: usize, size: usize, provenance: Provenance) {
        if self.pointers.is_empty() {
            self.pointers.resize(self.bytes.len() / size, Provenance::EXPOSED);
        }
        self.pointers[offset / size] = provenance;
        self.marks[offset..offset + size].copy_from_slice(&POINTER[..size]);
    }

    /// The provenance of the pointer that starts at an offset, if a whole one does.
    #[inline]
    pub(super) fn pointer_at(&self, offset: usize, size: usize) -> Option<Provenance> {
        (self.marks.get(offset..offset + size)? == &POINTER[..size]).then(|| self.pointers[offset / size])
    }
}

impl Memory {
    /// Looks at memory without changing anything.
    pub fn read(&self, from: Pointer, size: u64) -> Result<Vec<Byte>> {
        let (index, range) = self.locate(from, size, Use::Inspect)?;
        let allocation = &self.allocations[index];
        let byte = |offset: usize| match allocation.marks[offset] {
            POISON => Byte::Poison,
            UNINITIALIZED => Byte::Uninitialized,
            _ => Byte::Value(allocation.bytes[offset]),
        };
        Ok(range.map(byte).collect())
    }

    /// Changes memory, even a constant. This also defines a variable that the module only declares: the rest of it is
    /// zero.
    pub fn write(&mut self, to: Pointer, contents: &[Byte]) -> Result<()> {
        let (index, range) = self.locate(to, contents.len() as u64, Use::Inspect)?;
        let allocation = &mut self.allocations[index];
        for (offset, byte) in range.zip(contents) {
            (allocation.bytes[offset], allocation.marks[offset]) = byte.split();
        }
        self.define(to);
        Ok(())
    }

    pub(super) fn define(&mut self, variable: Pointer) {
        if self.status(variable) == Status::Declared {
            self.set_status(variable, Status::Writable);
        }
    }

    pub(crate) fn fill(&mut self, to: Pointer, size: u64, byte: Byte) -> Result<()> {
        if size > 0 {
            let (index, range) = self.locate(to, size, Use::Write)?;
            let (allocation, (value, mark)) = (&mut self.allocations[index], byte.split());
            allocation.bytes[range.clone()].fill(value);
            allocation.marks[range].fill(mark);
        }
        Ok(())
    }

    pub fn write_data(&mut self, to: Pointer, data: &[u8]) -> Result<()> {
        if !data.is_empty() {
            let (index, range) = self.locate(to, data.len() as u64, Use::Write)?;
            self.allocations[index].bytes[range.clone()].copy_from_slice(data);
            self.allocations[index].marks[range].fill(DATA);
        }
        Ok(())
    }

    /// Bytes for the C library, which cannot work with poison and takes uninitialized bytes for zero.
    pub fn read_data(&mut self, from: Pointer, size: u64) -> Result<&[u8]> {
        if size == 0 {
            return Ok(&[]);
        }
        let (index, range) = self.locate(from, size, Use::Read)?;
        let seen = self.allocations[index].marks[range.clone()].iter().fold(DATA, |seen, mark| seen | mark);
        if seen & POISON != 0 {
            return Err(Stop::undefined("the C library reads poison from memory"));
        }
        if seen != DATA {
            self.expose_stored(index, range.clone());
            self.guesses += u64::from(seen & UNINITIALIZED != 0);
            let Allocation { bytes, marks, .. } = &mut self.allocations[index];
            range.clone().filter(|&offset| marks[offset] == UNINITIALIZED).for_each(|offset| bytes[offset] = 0);
        }
        Ok(&self.allocations[index].bytes[range])
    }

    /// The bytes before the first `end`, or the first `most` bytes if those have none.
    pub(crate) fn read_until(&mut self, from: Pointer, end: u8, most: u64) -> Result<&[u8]> {
        if most == 0 {
            return Ok(&[]);
        }
        let (index, first) = self.locate(from, 1, Use::Read)?;
        let allocation = &self.allocations[index];
        let rest = allocation.bytes[first.start..].iter().zip(&allocation.marks[first.start..]);
        let rest = rest.map(|(&byte, &mark)| if mark == UNINITIALIZED { 0 } else { byte });
        let length = rest.take(most.try_into().unwrap_or(usize::MAX)).take_while(|&byte| byte != end).count();
        Ok(&self.read_data(from, most.min(length as u64 + 1))?[..length])
    }

    /// Copies bytes with all that they are. The ranges may overlap.
    pub(crate) fn copy(&mut self, to: Pointer, from: Pointer, size: u64) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        let (source, range) = self.locate(from, size, Use::Read)?;
        let (target, place) = self.locate(to, size, Use::Write)?;
        let (whole, fragments) = self.pointers_within(source, range.clone());
        if !self.poison_sources.is_empty() && self.allocations[source].marks[range.clone()].contains(&POISON) {
            self.poison_sources.clear();
        }
        if let Ok([source, target]) = self.allocations.get_disjoint_mut([source, target]) {
            target.bytes[place.clone()].copy_from_slice(&source.bytes[range.clone()]);
            target.marks[place.clone()].copy_from_slice(&source.marks[range]);
        } else {
            self.allocations[source].bytes.copy_within(range.clone(), place.start);
            self.allocations[source].marks.copy_within(range, place.start);
        }
        let target = &mut self.allocations[target];
        for (offset, provenance) in whole {
            target.set_pointer(place.start + offset, self.pointer_bytes, provenance);
        }
        fragments.into_iter().for_each(|offset| target.marks[place.start + offset] = DATA);
        Ok(())
    }

    /// The whole pointers in a range, and the bytes of others, which this exposes. Offsets count from its start.
    fn pointers_within(
        &mut self,
        index: usize,
        range: Range<usize>,
    ) -> (SmallVec<[(usize, Provenance); 4]>, Vec<usize>) {
        let (mut whole, mut fragments) = (SmallVec::new(), Vec::new());
        let mut offset = if self.allocations[index].pointers.is_empty() { range.end } else { range.start };
        while offset < range.end {
            let allocation = &self.allocations[index];
            if allocation.marks[offset] & (HEAD | TAIL) != 0 {
                let fits = offset + self.pointer_bytes <= range.end;
                if let Some(provenance) = allocation.pointer_at(offset, self.pointer_bytes).filter(|_| fits) {
                    whole.push((offset - range.start, provenance));
                    offset += self.pointer_bytes;
                    continue;
                }
                fragments.push(offset - range.start);
                self.expose_stored(index, offset..offset + 1);
            }
            offset += 1;
        }
        (whole, fragments)
    }

    /// Exposes the allocation of each stored pointer that has a byte in a range.
    pub(super) fn expose_stored(&mut self, index: usize, range: Range<usize>) {
        let size = self.pointer_bytes;
        for offset in range.clone() {
            let Allocation { marks, pointers, .. } = &self.allocations[index];
            // A tail that follows a byte of the same pointer has nothing new to expose.
            let continues = offset > range.start && marks[offset - 1] & (HEAD | TAIL) != 0;
            if marks[offset] == HEAD || marks[offset] == TAIL && !continues {
                let head = (offset.saturating_sub(size - 1)..=offset).rfind(|&at| marks[at] == HEAD).unwrap_or(offset);
                self.expose(pointers.get(head / size).copied().unwrap_or_default());
            }
        }
    }

    /// A load in the ordinary case. `None` leaves every other case to [`Memory::load_choosing`].
    #[inline(always)]
    pub(crate) fn try_load<const N: usize>(&self, from: Pointer, is_pointer: bool) -> Option<Word> {
        let allocation = &self.allocations[self.find(from)?];
        let offset = usize::try_from(from.address.wrapping_sub(allocation.base)).ok()?;
        let bytes = allocation.bytes.get(offset..)?.first_chunk::<N>()?;
        let marks = allocation.marks.get(offset..)?.first_chunk::<N>()?;
        if !matches!(allocation.status, Status::Writable | Status::Constant) {
            return None;
        }
        let provenance = match *marks == [DATA; N] {
            true => Provenance::EXPOSED,
            false if is_pointer && marks[..] == POINTER[..N] => allocation.pointers[offset / N],
            false => return None,
        };
        let mut padded = [0; 8];
        padded[..N].copy_from_slice(bytes);
        Some(Pointer { address: self.in_byte_order::<N>(u64::from_le_bytes(padded)), provenance }.into())
    }

    /// A store in the ordinary case. `None` leaves every other case to [`Memory::store_checked`].
    #[inline(always)]
    pub(crate) fn try_store<const N: usize>(&mut self, to: Pointer, value: Word, is_pointer: bool) -> Option<()> {
        let (index, bytes) = (self.find(to)?, self.in_byte_order::<N>(value.bits).to_le_bytes());
        let allocation = Some(&mut self.allocations[index]).filter(|found| found.status == Status::Writable)?;
        let offset = usize::try_from(to.address.wrapping_sub(allocation.base)).ok()?;
        allocation.bytes.get_mut(offset..)?.first_chunk_mut::<N>()?.copy_from_slice(&bytes[..N]);
        match value.pointer().provenance {
            provenance if is_pointer && provenance != Provenance::EXPOSED => {
                allocation.set_pointer(offset, N, provenance)
            }
            _ => *allocation.marks.get_mut(offset..)?.first_chunk_mut()? = [DATA; N],
        }
        Some(())
    }

    #[inline(always)]
    fn in_byte_order<const N: usize>(&self, bits: u64) -> u64 {
        if self.big_endian { bits.swap_bytes() >> (64 - 8 * N) } else { bits }
    }
}
