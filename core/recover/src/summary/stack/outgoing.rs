//! Copies to the bottom of a frame, which may be those of a struct that is passed on the stack.

use super::{MARGIN, MOST_STACK_ARGUMENTS, Walk};
use liftlab_lift::flow::values::{CallEffect, Value, Values};
use liftlab_lift::flow::{Instruction, Target};
use liftlab_machine::micro::Op;

impl Walk<'_> {
    /// An instruction that repeats itself tests its count first. `values` are those on the way to its first step.
    pub(super) fn note_repeated_store(&mut self, instruction: &Instruction, mut values: Values) {
        if self.function.targets.get(&instruction.address) != Some(&Target::Block(instruction.address)) {
            return;
        }
        let mut count = None;
        let mut first_store = None;
        let mut copies = false;
        values.run(self.all.binary, instruction, &|_| CallEffect::default(), |op, values| match *op {
            Op::Compare { a, .. } => count = count.or(Some(values.get(a))),
            Op::Load { .. } => copies = true,
            Op::Store { from, address } => first_store = Some((values.get(address), u64::from(from.bits / 8))),
            _ => {}
        });
        let (Some(Value::Const(count) | Value::Spilled(count)), Some((start, step))) = (count, first_store) else {
            return;
        };
        let bytes = count.saturating_mul(step);
        if copies || bytes < MOST_STACK_ARGUMENTS as u64 {
            self.note_copy(start, bytes);
        }
    }

    pub(super) fn note_copy(&mut self, start: Value, bytes: u64) {
        // Below an array of variable length, arguments lie within the margin.
        if let Value::Allocated(offset @ 0..MARGIN) = start
            && self.all.is_exact()
        {
            let growth = &mut self.summary.frame.growth;
            growth.stored_end = growth.stored_end.max(offset.saturating_add_unsigned(bytes).min(MARGIN));
        }
        let Value::Stack(start) = start else { return };
        if bytes < MOST_STACK_ARGUMENTS as u64 {
            let word = self.guest.word_bytes() as usize;
            self.summary.frame.stored.extend((start..start.saturating_add(bytes as i64)).step_by(word));
        } else {
            self.large_copy = Some(start);
        }
    }

    /// On MIPS, gcc copies a struct with a loop. It keeps the global pointer just above the arguments, and without
    /// that nothing says where they end.
    pub(super) fn note_copying_loops(&mut self) {
        if !self.abi.has_home_area() || self.abi.quirks.positional {
            return;
        }
        let Some(pointer) = self.summary.sites.values().map(|site| site.stack_pointer).min() else { return };
        let Some(&first) = self.taken_locals.range(pointer + 1..).next() else { return };
        let bottom = pointer + self.abi.stack_arguments;
        let is_unbounded = match self.global_pointer_slot {
            Some(end) if first < end => {
                self.large_copy = None;
                self.note_copy(Value::Stack(bottom), (end - bottom).max(0) as u64);
                self.large_copy.is_some()
            }
            Some(_) => false,
            None => first == bottom && self.summary.sites.values().all(|site| site.at_bottom.is_empty()),
        };
        self.summary.sites.values_mut().for_each(|site| site.may_pass_block |= is_unbounded);
    }
}
