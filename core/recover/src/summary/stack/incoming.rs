//! Whether a function reaches its arguments by address. Then it is recovered as variadic, which is how IR gets there.

use super::{Reason, Refusal, Variadic, Walk};
use liftlab_lift::flow::Instruction;
use liftlab_lift::flow::values::{Value, Values};
use liftlab_machine::micro::{self, Op, Temp};
use liftlab_machine::{Register, Registers, Varargs};

/// In a function with a large frame, an address this far above the frame is a base, not an argument's.
const FARTHEST_ARGUMENT: i64 = 128;

impl Walk<'_> {
    pub(super) fn note_taken(&mut self, instruction: &Instruction, op: &Op, values: &Values) {
        let is_general = |to: Register| to != self.abi.stack_pointer && to != self.abi.frame_pointer;
        if !self.fresh_tops.is_empty() {
            self.fresh_tops = self.fresh_tops - op.register_operands() - op.result().and_then(Temp::as_register).into();
        }
        if let Op::Binary { op: micro::Binary::Sub, a, b, .. } = *op {
            self.indexing.counts_down |= values.get(a) == Value::Stack(0) && b.as_constant().is_none();
        }
        let offset = match *op {
            // clang adds to an address that it knows to be aligned by setting a bit.
            Op::Binary { op: micro::Binary::Or, a, .. } => return self.note_leak(instruction, values.get(a), values),
            Op::Load { address, .. } | Op::Store { address, .. } if values.get(address) == Value::Argument => {
                return self.note_leak(instruction, Value::Argument, values);
            }
            Op::Load { address, .. } | Op::Store { address, .. }
                if let Value::InStack(offset) = values.get(address) =>
            {
                let word = self.guest.word_bytes() as i64;
                self.indexing.bases.entry(offset).or_insert(instruction.address);
                if matches!(op, Op::Store { .. }) {
                    self.indexing.filled.insert(offset);
                }
                if offset >= 0 {
                    self.indexes_above.get_or_insert(instruction.address);
                }
                self.note_leak(instruction, Value::Stack(if offset > 0 { offset & -word } else { offset }), values);
                offset
            }
            Op::Load { address, .. } | Op::Store { address, .. }
                if matches!(values.get(address), Value::Stack(..0)) =>
            {
                return self.note_base(instruction, values);
            }
            _ if op.result().and_then(Temp::as_register).is_some_and(is_general)
                && let Value::Stack(offset) = values.evaluate(self.all.binary, instruction, op) =>
            {
                if offset == 0 {
                    self.fresh_tops |= op.result().and_then(Temp::as_register).into();
                }
                offset
            }
            _ => return,
        };
        let taken = if offset < 0 { &mut self.taken_locals } else { &mut self.taken };
        taken.insert(offset);
    }

    /// An address above the frame from which an instruction reaches into it is a base, and no argument's.
    fn note_base(&mut self, instruction: &Instruction, values: &Values) {
        let mut sources = Registers::NONE;
        let mut stored = Registers::NONE;
        for op in &instruction.ops {
            sources |= op.register_operands();
            if let Op::Store { from, .. } = op {
                stored |= from.as_register().into();
            }
        }
        let held = (sources - stored).iter().map(|register| values.register(register));
        let mut addresses = held.filter(|value| matches!(value, Value::Stack(_)));
        if let (Some(Value::Stack(base @ 1..)), None) = (addresses.next(), addresses.next()) {
            self.bases.insert(base);
        }
    }

    /// The entry's stack pointer itself is also the end of the frame, and what a frame pointer holds.
    pub(super) fn note_leak(&mut self, instruction: &Instruction, value: Value, values: &Values) {
        if !matches!(value, Value::Argument | Value::InStack(_) | Value::Stack(0..)) {
            return;
        }
        // Where in the arguments such an address lies is not known, and it may as well be a local array's.
        if let Value::Argument | Value::InStack(1..) = value
            && value.is_above_frame()
        {
            self.indexes_above.get_or_insert(instruction.address);
            self.leaks.insert((self.abi.stack_arguments, instruction.address));
            self.loses_argument = true;
        }
        // Where saved registers lie at the top, it ends no array, and may begin a `va_list`.
        let may_begin_list = self.all.is_exact() && self.has_saves_below(0);
        let is_frame_pointer = value == values.register(self.abi.frame_pointer) && !may_begin_list;
        let fills_registers =
            self.abi.integer_arguments.last().is_some_and(|&last| self.summary.frame.homed.contains(last));
        if let Value::Stack(offset @ 0..) = value
            && offset >= self.abi.stack_arguments
            && (offset > 0 || !is_frame_pointer || fills_registers)
        {
            self.leaks.insert((offset, instruction.address));
        }
    }

    /// The frame and the arguments that begin at `start` become two objects. That is wrong if an address which is
    /// taken for an argument's is really one of a local array: its end, or its start plus a constant part of an index.
    /// Nor may one access lie in both.
    pub(super) fn check_parting(&self, start: i64) -> Result<(), Refusal> {
        let frame = &self.summary.frame;
        if self.straddled.contains(&start) {
            return Err(Reason::TakesCallersAddress.at(self.function.symbol.address));
        }
        let below = ..start.min(0);
        let is_element = |slot: &i64| !frame.private.contains(slot) && !frame.loaded.contains(slot);
        let has_taken = self.taken_locals.range(below).next().is_some();
        // Unoptimized code folds no constants into addresses, and stores arguments that it never reads.
        let has_array = !frame.is_unoptimized && (has_taken || frame.stored.range(below).any(is_element));
        // A `va_list` shows that arguments are meant.
        let has_list = self.pointers.values().any(|&target| target >= start);
        if let Some(address) = self.indexes_above.filter(|_| has_array && !has_list) {
            return Err(Reason::TakesCallersAddress.at(address));
        }
        let is_apart = start > 0 || self.has_saves_below(start);
        let is_top_in_doubt = has_taken && !self.has_saves_below(0) && self.abi.stack_arguments == 0;
        if let Some(call) = self.means_top.filter(|_| is_top_in_doubt) {
            return Err(Reason::TakesCallersAddress.at(call));
        }
        let is_start_taken = self.taken.contains(&start) || self.taken_locals.contains(&start);
        // A cursor in a local array may start or end there too, unless registers are saved for `va_arg` in between.
        let fills = |registers: &[Register]| registers.last().is_some_and(|&last| frame.homed.contains(last));
        let has_save_area = self.abi.varargs != Varargs::Contiguous
            && (fills(self.abi.integer_arguments) || fills(self.abi.float_arguments));
        let may_end_array = has_array && has_taken && is_start_taken && !is_apart && !has_save_area;
        if let Some(address) = self.indexing.uses_cursor.filter(|_| may_end_array) {
            return Err(Reason::TakesCallersAddress.at(address));
        }
        if self.abi.has_home_area() && !frame.is_unoptimized && has_taken && is_start_taken && !is_apart {
            return Err(Reason::TakesCallersAddress.at(self.function.symbol.address));
        }
        Ok(())
    }

    /// A loop over `va_arg` may become a cursor that runs from the top of the frame to an end past all known arguments.
    /// The columns of a local array end there too, but then a cursor starts in the frame and no `va_list` holds the top.
    pub(super) fn check_walk_from_top(&self, hands_out_top: bool) -> Result<(), Refusal> {
        let past_arguments = self.summary.frame.incoming as i64 + 1;
        let has_far_end = self.taken.range(past_arguments..).any(|offset| !self.bases.contains(offset));
        let has_local_cursor = self.taken_locals.iter().any(|offset| !self.indexing.bases.contains_key(offset));
        let starts_at_top = self.taken.contains(&0) && (hands_out_top || !has_local_cursor);
        if self.abi.stack_arguments == 0 && starts_at_top && has_far_end {
            return Err(Reason::TakesCallersAddress.at(self.function.symbol.address));
        }
        Ok(())
    }

    /// A frame pointer that lies above the saved registers points at the room for unnamed arguments. Unoptimized code may
    /// move those through other slots first, and they are then not seen to arrive.
    pub(super) fn check_room_at_top(&self, variadic: Option<Variadic>) -> Result<(), Refusal> {
        let Some(room @ ..0) = self.frame_pointer else { return Ok(()) };
        let frame = &self.summary.frame;
        let word = self.guest.word_bytes() as i64;
        let is_above_saves = frame.private.contains(&(room - word)) && frame.private.range(room..0).next().is_none();
        // One word of it may be padding.
        let is_filled = (room + word..0).step_by(word as usize).all(|slot| frame.stored.contains(&slot));
        let is_known = variadic.is_some_and(|variadic| variadic.start <= room + word);
        let is_contiguous = self.abi.varargs == Varargs::Contiguous && !self.abi.has_home_area();
        if is_contiguous && is_above_saves && is_filled && frame.stored.contains(&-word) && !is_known {
            return Err(Reason::TakesCallersAddress.at(self.function.symbol.address));
        }
        Ok(())
    }

    /// Whether saved registers end at an offset. A word of padding may lie between, in which clang may put a variable.
    pub(super) fn has_saves_below(&self, end: i64) -> bool {
        let frame = &self.summary.frame;
        let word = self.guest.word_bytes() as i64;
        let is_padding = self.taken_locals.range(end - word..end).next().is_none();
        frame.private.contains(&(end - word)) || (is_padding && frame.private.contains(&(end - 2 * word)))
    }

    /// Where the integer argument with this index lies if those in registers are put just below those on the stack.
    pub(super) fn home_of(&self, index: usize) -> i64 {
        let before_stack = self.abi.integer_arguments.len() as i64 - index as i64;
        self.abi.stack_arguments - before_stack * self.guest.word_bytes() as i64
    }

    /// The index of the first unnamed argument, if the function puts the last of its registers next to the stack's
    /// arguments. A home area serves other ends too, so there an address must be taken of them.
    pub(super) fn first_spilled(&self) -> Option<usize> {
        if self.abi.varargs != Varargs::Contiguous {
            return None;
        }
        let count = self.abi.integer_arguments.len();
        let is_spilled = |index: &usize| self.spilled_arguments.iter().any(|(spilled, _)| spilled == index);
        let first = (0..count).rev().take_while(is_spilled).last()?;
        if !self.abi.has_home_area() {
            return Some(first);
        }
        let lowest_taken = *self.taken.range(self.home_of(first)..).next()?;
        if !self.summary.frame.is_unoptimized {
            return Some(first);
        }
        // Unoptimized code stores the named ones too, and takes the address of the first that is not.
        (first..count).rfind(|&index| self.home_of(index) <= lowest_taken)
    }

    /// The index of the argument on the stack whose address goes out of sight. Whether or not the function is variadic,
    /// `va_start` gives that address.
    pub(super) fn leaked_argument(&self, is_large: bool) -> Result<Option<usize>, Refusal> {
        let abi = self.abi;
        let frame = &self.summary.frame;
        let word = self.guest.word_bytes();
        let fills = |registers: &[Register]| registers.last().is_some_and(|&last| frame.homed.contains(last));
        // No array ends where registers are saved, or in a frame of which no other address is taken.
        let saves_at_top = self.has_saves_below(0);
        if let Some(call) = self.passes_top {
            if saves_at_top || self.taken_locals.is_empty() {
                return Ok(Some(abi.integer_arguments.len()));
            }
            if fills(abi.integer_arguments) && self.leaks.is_empty() {
                return Err(Reason::TakesCallersAddress.at(call));
            }
        }
        let Some(&(offset, address)) = self.leaks.first() else { return Ok(None) };
        if is_large && offset >= FARTHEST_ARGUMENT {
            return Ok(None);
        }

        // An address below that one, which stays in sight, may be of the same argument: its start, where this is its end.
        let lower = self.taken.range(abi.stack_arguments..).find(|taken| !self.bases.contains(taken));
        let offset = match lower {
            _ if !self.all.is_exact() => offset,
            Some(0) if offset > 0 && !saves_at_top && !self.taken_locals.is_empty() => {
                return Err(Reason::TakesCallersAddress.at(address));
            }
            Some(&lower) if lower < offset => lower & -(word as i64),
            _ => offset,
        };

        let holders: Vec<i64> = self.pointers.keys().copied().filter(|slot| self.pointers[slot] == offset).collect();
        // gcc begins a `va_list` of AAPCS64 with that address twice, and the end of the floats' save area.
        let begins_list =
            |slot: &i64| self.pointers.get(&(slot + 8)) == Some(&offset) && self.pointers.contains_key(&(slot + 16));
        let has_save_areas = abi.varargs != Varargs::Contiguous;
        let has_stack_arguments = abi.stack_arguments > 0
            || self.loses_argument
            || frame.incoming > abi.stack_arguments as u64
            || fills(abi.integer_arguments)
            || (has_save_areas && (fills(abi.float_arguments) || holders.iter().any(begins_list)));
        let past_first = (offset - abi.stack_arguments) as u64;
        let is_in_reach = past_first == 0 || offset as u64 <= frame.incoming.next_multiple_of(word);
        if has_stack_arguments && is_in_reach && past_first.is_multiple_of(word) {
            return Ok(Some(abi.integer_arguments.len() + (past_first / word) as usize));
        }

        // Otherwise it may only keep the end of an array that lies at the top of its frame.
        let is_in_list = |slot: &i64| self.pointers.contains_key(&(slot + 8)) && frame.stored.contains(&(slot + 24));
        let leaks_only_top = self.leaks.iter().all(|&(offset, _)| offset == 0);
        if leaks_only_top && !saves_at_top && !holders.is_empty() && !holders.iter().any(is_in_list) {
            return Ok(None);
        }
        Err(Reason::TakesCallersAddress.at(address))
    }
}
