//! Whether an access at an index stays in the frame.
//!
//! A compiler folds the constant part of an index into the address that it counts from. For `s.a[i - 3]`, in a struct that
//! was passed on the stack, that address may so lie below all arguments, and look like one of a local array.

use std::collections::{BTreeMap, BTreeSet};

use liftlab_lift::flow::Instruction;
use liftlab_lift::flow::values::{Value, Values};
use liftlab_machine::micro::{Op, Unary};
use liftlab_machine::{Register, Varargs};

use super::{Reason, Refusal, Variadic, Walk};

#[derive(Default)]
pub(super) struct Indexing {
    /// The offsets that accesses count from, each with the first such instruction.
    pub bases: BTreeMap<i64, u64>,
    /// Those from which something is stored.
    pub filled: BTreeSet<i64>,
    /// Something is stored through a pointer, which may lead into the frame.
    pub stores_elsewhere: bool,
    /// An index is taken off the address of the frame's top, so an offset from there is no lower bound.
    pub counts_down: bool,
    /// A call that may be passed an address which counts from the top of the frame.
    pub passes_top: Option<u64>,
    /// The first instruction that uses an address which is made from one in the frame, and is not constant.
    varies: Option<u64>,
    /// The first access through a cursor, whose address has no known base.
    pub uses_cursor: Option<u64>,
    /// The first that passes or stores one with an index.
    hands_out: Option<u64>,
    /// It computes with an argument as it came, which unoptimized code would have stored first.
    pub uses_argument: bool,
}

/// An address that is made from one in the frame may lie among the arguments above it.
#[derive(Clone, Copy, Debug)]
pub(in crate::summary) struct Overreach {
    pub address: u64,
    /// An instruction that hands such an address out, where its value alone does not say which object it is in.
    pub unclear: Option<u64>,
}

impl Walk<'_> {
    pub(super) fn note_variable_address(&mut self, instruction: &Instruction, op: &Op, values: &Values) {
        match *op {
            Op::Load { address, .. }
            | Op::Store { address, .. }
            | Op::Atomic { address, .. }
            | Op::CompareExchange { address, .. } => {
                if matches!(values.get(address), Value::InStack(_) | Value::InFrame) {
                    self.indexing.varies.get_or_insert(instruction.address);
                }
                if values.get(address) == Value::InFrame {
                    self.indexing.uses_cursor.get_or_insert(instruction.address);
                }
                if let Op::Store { from, .. } = *op {
                    self.note_handed_out(instruction, values.get(from));
                }
            }
            Op::Binary { .. } | Op::Unary { op: Unary::SExt, .. } if !self.indexing.uses_argument => {
                let is_argument = |value| matches!(value, Value::Entry(it) if self.abi.integer_arguments.contains(&it));
                let only_stores = instruction.ops.iter().any(|op| matches!(op, Op::Store { .. }));
                let mut read = instruction.ops.iter().flat_map(|op| op.register_operands().iter());
                self.indexing.uses_argument = !only_stores && read.any(|it| is_argument(values.register(it)));
            }
            _ => {}
        }
    }

    pub(super) fn note_handed_out(&mut self, instruction: &Instruction, value: Value) {
        if let Value::InStack(_) | Value::InFrame = value {
            self.indexing.varies.get_or_insert(instruction.address);
        }
        if let Value::InStack(..=0) = value {
            self.indexing.hands_out.get_or_insert(instruction.address);
        }
    }

    /// What [`Walk::check_indexing`] lets pass is most likely a local array's, but nothing in the code proves it.
    pub(super) fn note_overreach(&mut self, variadic: Option<Variadic>) {
        let frame = &self.summary.frame;
        // An address that is kept in a slot may get its index after it is loaded again.
        let reloads_address = self.pointers.iter().any(|(slot, &target)| target < 0 && frame.loaded.contains(slot));
        let reloaded = if reloads_address { Some(self.function.symbol.address) } else { None };
        let Some(address) = self.indexing.varies.or(reloaded) else { return };

        let top = variadic.map_or(0, |variadic| variadic.start.min(0));
        let shares_top = self.abi.stack_arguments == 0 && !self.has_saves_below(top);
        // The arguments that are read in place are copied to the top of the frame, and a struct may so be cut in two.
        let has_copies = variadic.is_none() && frame.incoming > self.guest.pushed_by_call() as u64;
        let unclear = if shares_top || has_copies { self.indexing.hands_out } else { None };
        self.summary.frame.shares_top = shares_top;
        self.summary.frame.overreach = Some(Overreach { address, unclear });
    }

    pub(super) fn check_indexing(&self, variadic: Option<Variadic>) -> Result<(), Refusal> {
        let frame = &self.summary.frame;
        let word = self.guest.word_bytes() as i64;
        // Unoptimized code seldom folds, and is left to the test that `note_overreach` asks for.
        if frame.is_unoptimized || (self.indexing.bases.is_empty() && self.indexing.passes_top.is_none()) {
            return Ok(());
        }
        if let Some((_, &address)) = self.indexing.bases.range(0..).next().filter(|_| self.indexing.counts_down) {
            return Err(Reason::TakesCallersAddress.at(address));
        }
        let passed = self.summary.sites.values().flat_map(|site| &site.frame_addresses).map(|&(_, offset)| offset);
        let stored = frame.stored.difference(&frame.private).copied();
        let mut objects: BTreeSet<i64> = passed.chain(stored).chain(self.pointers.values().copied()).collect();
        objects.extend(&self.indexing.filled);
        let may_be_cursor = |offset: &&i64| self.indexing.stores_elsewhere || !self.indexing.bases.contains_key(offset);
        // What is stored and loaded again at a fixed place may be a register that did not fit.
        let is_spill = |offset: &i64| {
            frame.loaded.contains(offset)
                && !self.taken_locals.contains(offset)
                && !self.indexing.bases.contains_key(offset)
        };
        let has_locals = !objects.range(..0).all(is_spill) || self.taken_locals.iter().any(|it| may_be_cursor(&it));

        if let Some(call) = self.indexing.passes_top.filter(|_| !has_locals && variadic.is_none()) {
            return Err(Reason::TakesCallersAddress.at(call));
        }

        // `va_arg` counts from an end of the room in which the last registers are saved.
        let fills = |registers: &[Register]| registers.last().is_some_and(|&last| frame.homed.contains(last));
        let has_save_area = self.abi.varargs != Varargs::Contiguous
            && (fills(self.abi.integer_arguments) || fills(self.abi.float_arguments));
        let has_stack_arguments = variadic.is_some() || frame.incoming > self.abi.stack_arguments as u64;
        let first_argument = variadic.map_or(self.guest.pushed_by_call(), |variadic| variadic.start);
        for (&base, &address) in self.indexing.bases.range(..first_argument) {
            let mut above = (base & -word..0).step_by(word as usize);
            let is_among_saves = above.all(|slot| frame.private.contains(&slot) && !frame.outgoing.contains(&slot));
            let is_in_doubt = has_stack_arguments && !has_save_area && !objects.contains(&base);
            if !has_locals || is_among_saves || is_in_doubt {
                return Err(Reason::TakesCallersAddress.at(address));
            }
        }
        // Of the caller's room for the arguments in registers, only what has been filled is an object.
        let in_home_area =
            self.indexing.bases.range(first_argument..).take_while(|it| *it.0 < self.abi.stack_arguments);
        for (&base, &address) in in_home_area.filter(|_| variadic.is_none()) {
            if !objects.contains(&(base & -word)) {
                return Err(Reason::TakesCallersAddress.at(address));
            }
        }
        // The room of saved registers may end just where a named argument begins.
        let holds = |test: fn(&i64) -> bool| self.pointers.values().any(test);
        let is_shared = self.abi.varargs != Varargs::Contiguous && holds(|&it| it > 0) && holds(|&it| it == 0);
        match self.indexing.bases.get(&0) {
            Some(&address) if is_shared && !frame.homed.is_empty() => Err(Reason::TakesCallersAddress.at(address)),
            _ => Ok(()),
        }
    }
}
