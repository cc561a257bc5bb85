//! The operands of all instructions, and the use lists that are threaded through them.
//!
//! An instruction's operands are a run of slots in one pool. Each slot is also a link in the list of uses of its
//! value. Constants and globals have no such list, so edits to different functions never touch the same one.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::survivors::Survivors;
use crate::{Arg, Block, Inst, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub user: Inst,
    pub index: u32,
}

/// An operand's value, and its place in that value's list of uses: before this use, or else last.
pub(crate) type Linked = (Value, Option<Use>);

const NO_SLOT: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    length: u32,
    capacity: u32,
}

#[derive(Clone, Copy)]
struct Link {
    user: Inst,
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy)]
struct Ends {
    first: u32,
    last: u32,
}

impl Default for Ends {
    #[inline]
    fn default() -> Self {
        Self { first: NO_SLOT, last: NO_SLOT }
    }
}

/// Where an instruction's operands are, and where its uses are.
#[derive(Clone, Copy, Default)]
struct InstSlots {
    run: Run,
    uses: Ends,
}

#[derive(Clone, Default)]
pub(crate) struct Operands {
    insts: PrimaryMap<Inst, InstSlots>,
    values: Vec<Value>,
    links: Vec<Link>,
    arg_uses: SecondaryMap<Arg, Ends>,
    block_uses: SecondaryMap<Block, Ends>,
}

impl Operands {
    /// Makes room for more instructions, which have fewer than two operands on average.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.values.reserve(2 * insts);
        self.links.reserve(2 * insts);
    }

    #[inline]
    pub fn add_inst(&mut self) {
        self.insts.push(InstSlots::default());
    }

    /// Gives its operands to an instruction that has none yet.
    #[inline(always)]
    pub fn fill(&mut self, inst: Inst, operands: &[Value]) {
        let (start, length) = (self.values.len() as u32, operands.len() as u32);
        self.insts[inst].run = Run { start, length, capacity: length };
        for (&operand, slot) in operands.iter().zip(start..) {
            let mut previous = NO_SLOT;
            if let Some(ends) = self.ends(operand) {
                previous = std::mem::replace(&mut ends.last, slot);
                if previous == NO_SLOT {
                    ends.first = slot;
                } else {
                    self.links[previous as usize].next = slot;
                }
            }
            self.values.push(operand);
            self.links.push(Link { user: inst, previous, next: NO_SLOT });
        }
    }

    #[inline]
    pub fn of(&self, inst: Inst) -> &[Value] {
        let run = self.insts[inst].run;
        &self.values[run.start as usize..][..run.length as usize]
    }

    #[inline]
    fn first_use(&self, value: Value) -> u32 {
        match value {
            Value::Inst(inst) => self.insts[inst].uses.first,
            Value::Arg(arg) => self.arg_uses[arg].first,
            Value::Block(block) => self.block_uses[block].first,
            Value::Global(_) | Value::Const(_) => NO_SLOT,
        }
    }

    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.first_use(value) != NO_SLOT
    }

    /// The same as the users of [`Self::uses`], without working out which operand each is.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Inst> + Clone {
        let mut slot = self.first_use(value);
        std::iter::from_fn(move || {
            let link = self.links.get(slot as usize)?;
            slot = link.next;
            Some(link.user)
        })
    }

    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        let mut slot = self.first_use(value);
        std::iter::from_fn(move || {
            let found = self.use_at(slot)?;
            slot = self.links[slot as usize].next;
            Some(found)
        })
    }

    /// Changes one operand, and returns what restores it.
    pub fn replace(&mut self, at: Use, new: Linked) -> Linked {
        let slot = self.slot_of(at);
        let old = self.unlink(slot);
        self.link(slot, new);
        old
    }

    /// Changes one operand for good, and gives what it was.
    #[inline]
    pub fn set(&mut self, at: Use, new: Value) -> Value {
        let slot = self.slot_of(at);
        let old = self.values[slot as usize];
        self.cut_out(old, slot);
        self.link_last(slot, new);
        old
    }

    /// Moves all uses of one value to the end of another's list.
    #[inline]
    pub fn replace_all(&mut self, old: Value, new: Value) {
        let Some(ends) = self.ends(old) else { return };
        let Ends { first, last } = std::mem::take(ends);
        if first == NO_SLOT {
            return;
        }
        let mut slot = first;
        while slot != NO_SLOT {
            self.values[slot as usize] = new;
            slot = self.links[slot as usize].next;
        }
        let Some(ends) = self.ends(new) else { return };
        let previous = std::mem::replace(&mut ends.last, last);
        if previous == NO_SLOT {
            ends.first = first;
        } else {
            self.links[previous as usize].next = first;
            self.links[first as usize].previous = previous;
        }
    }

    pub fn push(&mut self, inst: Inst, new: Linked) {
        let Run { length, capacity, .. } = self.insts[inst].run;
        if length == capacity {
            self.relocate(inst, (2 * capacity).max(4));
        }
        self.insts[inst].run.length += 1;
        let slot = self.insts[inst].run.start + length;
        match new {
            (value, None) => self.link_last(slot, value),
            _ => self.link(slot, new),
        }
    }

    pub fn pop(&mut self, inst: Inst) -> Linked {
        self.insts[inst].run.length -= 1;
        self.unlink(self.insts[inst].run.start + self.insts[inst].run.length)
    }

    /// Pops all operands of an instruction, for good.
    #[inline]
    pub fn clear(&mut self, inst: Inst) {
        let run = &mut self.insts[inst].run;
        let (start, length) = (run.start, std::mem::take(&mut run.length));
        for slot in start..start + length {
            self.cut_out(self.values[slot as usize], slot);
        }
    }

    /// Moves an instruction's operands to a new run with this capacity.
    pub fn relocate(&mut self, inst: Inst, capacity: u32) {
        let old = self.insts[inst].run;
        let start = self.values.len() as u32;
        let size = (start + capacity) as usize;
        self.values.resize(size, Value::Inst(inst));
        self.links.resize(size, Link { user: inst, previous: NO_SLOT, next: NO_SLOT });
        for offset in 0..old.length {
            let (from, to) = (old.start + offset, start + offset);
            let (value, Link { previous, next, .. }) = (self.values[from as usize], self.links[from as usize]);
            self.values[to as usize] = value;
            if !value.is_constant() {
                self.join(value, previous, to);
                self.join(value, to, next);
            }
        }
        self.insts[inst].run = Run { start, length: old.length, capacity };
    }

    pub fn slot_count(&self) -> usize {
        self.values.len()
    }

    /// Of the slots from `first` on, keeps only the operands of the survivors. Each list of uses keeps its order.
    pub fn compact(&mut self, survivors: &Survivors, first: usize) {
        let mut new_slots = vec![NO_SLOT; self.values.len() - first];
        let mut count = first as u32;
        let mut old_runs = Vec::with_capacity(survivors.old.len());
        survivors.move_down(&mut self.insts, |&InstSlots { run, .. }| {
            let start = count;
            for new_slot in &mut new_slots[(run.start as usize).saturating_sub(first)..][..run.length as usize] {
                *new_slot = count;
                count += 1;
            }
            old_runs.push(run.start as usize..(run.start + run.length) as usize);
            InstSlots { run: Run { start, length: run.length, capacity: run.length }, uses: Ends::default() }
        });
        let moved = |slot: u32| if slot == NO_SLOT { NO_SLOT } else { new_slots[slot as usize - first] };
        let mut values = Vec::with_capacity(count as usize - first);
        let mut links = Vec::with_capacity(count as usize - first);
        for (&old_user, old_run) in survivors.old.iter().zip(old_runs) {
            let user = survivors.new_handle(old_user);
            for old in old_run {
                let value = match self.values[old] {
                    Value::Inst(inst) => survivors.new_handle(inst).into(),
                    other => other,
                };
                let Link { previous, next, .. } = self.links[old];
                let mut link = Link { user, previous: NO_SLOT, next: NO_SLOT };
                if let Some(ends) = self.ends(value) {
                    link = Link { user, previous: moved(previous), next: moved(next) };
                    let slot = (first + values.len()) as u32;
                    if previous == NO_SLOT {
                        ends.first = slot;
                    }
                    if next == NO_SLOT {
                        ends.last = slot;
                    }
                }
                values.push(value);
                links.push(link);
            }
        }
        self.values.truncate(first);
        self.links.truncate(first);
        self.values.append(&mut values);
        self.links.append(&mut links);
    }

    #[inline]
    fn slot_of(&self, at: Use) -> u32 {
        assert!(at.index < self.insts[at.user].run.length, "the instruction has no such operand");
        self.insts[at.user].run.start + at.index
    }

    #[inline]
    fn use_at(&self, slot: u32) -> Option<Use> {
        let user = self.links.get(slot as usize)?.user;
        Some(Use { user, index: slot - self.insts[user].run.start })
    }

    #[inline]
    fn ends(&mut self, value: Value) -> Option<&mut Ends> {
        match value {
            Value::Inst(inst) => Some(&mut self.insts[inst].uses),
            Value::Arg(arg) => Some(&mut self.arg_uses[arg]),
            Value::Block(block) => Some(&mut self.block_uses[block]),
            Value::Global(_) | Value::Const(_) => None,
        }
    }

    #[inline]
    fn link(&mut self, slot: u32, (value, before): Linked) {
        self.values[slot as usize] = value;
        let Some(&mut Ends { last, .. }) = self.ends(value) else { return };
        let next = before.map_or(NO_SLOT, |before| self.slot_of(before));
        let previous = if next == NO_SLOT { last } else { self.links[next as usize].previous };
        self.join(value, previous, slot);
        self.join(value, slot, next);
    }

    #[inline]
    fn link_last(&mut self, slot: u32, value: Value) {
        self.values[slot as usize] = value;
        let Some(ends) = self.ends(value) else { return };
        let previous = std::mem::replace(&mut ends.last, slot);
        if previous == NO_SLOT {
            ends.first = slot;
        } else {
            self.links[previous as usize].next = slot;
        }
        let link = &mut self.links[slot as usize];
        link.previous = previous;
        link.next = NO_SLOT;
    }

    /// Takes a slot out of its value's list.
    #[inline(always)]
    fn cut_out(&mut self, value: Value, slot: u32) {
        if value.is_constant() {
            return;
        }
        let Link { previous, next, .. } = self.links[slot as usize];
        self.join(value, previous, next);
    }

    #[inline]
    fn unlink(&mut self, slot: u32) -> Linked {
        let (value, Link { previous, next, .. }) = (self.values[slot as usize], self.links[slot as usize]);
        if value.is_constant() {
            return (value, None);
        }
        self.join(value, previous, next);
        (value, self.use_at(next))
    }

    /// Makes two slots neighbours in a value's list. It must be one that has a list.
    #[inline(always)]
    fn join(&mut self, value: Value, left: u32, right: u32) {
        if let Some(link) = self.links.get_mut(left as usize) {
            link.next = right;
        }
        if let Some(link) = self.links.get_mut(right as usize) {
            link.previous = left;
        }
        if (left == NO_SLOT || right == NO_SLOT)
            && let Some(ends) = self.ends(value)
        {
            if left == NO_SLOT {
                ends.first = right;
            }
            if right == NO_SLOT {
                ends.last = left;
            }
        }
    }
}
