//! Follows the stack pointer through a function: the extent of its frame, what it saves there, and its calls.
//!
//! What each register holds is a solved dataflow problem by now, so the walk visits each micro-op once.

mod calls;
mod frame;
mod growth;
mod incoming;
mod indexing;
mod outgoing;
mod variables;

pub(crate) use frame::{Frame, Variadic};
pub(crate) use growth::{Growth, MARGIN};
pub(super) use indexing::Overreach;

use super::preserved::Exits;
use super::refusal::{Reason, Refusal};
use super::stack_words::{Access, Accesses};
use super::{CallSite, Summaries, Summary, effects};
use liftlab_lift::flow::values::{self, CallEffect, Value, Values};
use liftlab_lift::flow::{FallThrough, Function, Instruction, Target};
use liftlab_machine::micro::{self, Op, Temp};
use liftlab_machine::{Abi, Guest, Platform, Registers};
use std::collections::{BTreeMap, BTreeSet};

/// Far above any real frame, and small enough for sums of offsets not to overflow.
const LARGEST_FRAME: i64 = 1 << 30;
/// Past this size, immediates do not reach all of a frame. Compilers then keep base addresses of their own, which may
/// point anywhere near it and say nothing about its objects.
const LARGE_FRAME: u64 = 2000;
/// In bytes. Each word of them becomes a parameter.
pub(crate) const MOST_STACK_ARGUMENTS: i64 = 4096;
/// Where arguments begin right above the frame, any that is larger than four doubles is passed by its address.
const LARGEST_ARGUMENT: u64 = 32;
/// Unoptimized code saves its frame pointer, its return address, and hardly anything else.
const MOST_UNOPTIMIZED_SAVES: usize = 4;

struct Walk<'a> {
    all: &'a Summaries<'a>,
    function: &'a Function,
    guest: &'a Guest,
    abi: &'a Abi,
    summary: Summary,
    exits: Exits,
    /// Slots stored since the last call or unconditional jump.
    just_stored: BTreeSet<i64>,
    reloads: bool,
    names_floats: bool,
    /// Where the frame pointer points once it is set, and the lowest that the stack pointer gets.
    frame_pointer: Option<i64>,
    lowest_pointer: i64,
    /// Where the last micro-op found the stack pointer.
    last_pointer: i64,
    /// Whether the stack pointer is anywhere not constant.
    grows: bool,
    accesses: Accesses,
    /// An array there may be reached only through an index, so all of it counts as used.
    red_zone: i64,
    /// Stores of an argument register to the place where a variadic function would keep it: its index, and the store.
    spilled_arguments: Vec<(usize, u64)>,
    /// Addresses of stack arguments that go out of sight: the offset, and the instruction.
    leaks: BTreeSet<(i64, u64)>,
    /// Addresses above the frame that only serve to reach its top.
    bases: BTreeSet<i64>,
    /// The slots in which an address of the stack is stored, each with that address.
    pointers: BTreeMap<i64, i64>,
    /// A call that is passed the stack pointer of the entry, which is the end of the frame or an argument's address.
    passes_top: Option<u64>,
    /// The registers that have been given that address, and not been read since. Also a call that finds it in an argument.
    fresh_tops: Registers,
    means_top: Option<u64>,
    /// The offsets inside the frame whose addresses are put in a register or indexed.
    taken_locals: BTreeSet<i64>,
    /// Where a copy has begun since the last call that is too large to be passed word by word.
    large_copy: Option<i64>,
    /// Where the global pointer's own register is kept over calls.
    global_pointer_slot: Option<i64>,
    /// The offsets above the frame whose addresses are put in a register or indexed.
    taken: BTreeSet<i64>,
    /// The first access at an index from an address above the frame.
    indexes_above: Option<u64>,
    indexing: indexing::Indexing,
    /// The offsets above the frame at which a word begins within a wider access.
    straddled: BTreeSet<i64>,
    /// An address above the frame is used whose offset is not known.
    loses_argument: bool,
}

pub(super) fn walk(all: &Summaries, function: &Function) -> Result<(Summary, Accesses), Refusal> {
    let guest = all.binary.guest;
    let calls = |address| {
        let callee = function.callee_at(address);
        CallEffect { clobbered: all.clobbers(callee), popped: all.popped_by(callee) }
    };
    // A recovered function pops nothing, which only the callers that are recovered with it can be told.
    let may_pop = guest.abi.quirks.callees_may_pop && all.private.contains(&function.symbol.address);
    let is_leaf = !function.instructions().any(Instruction::calls);
    let mut walk = Walk {
        all,
        function,
        guest,
        abi: &guest.abi,
        summary: Summary::default(),
        exits: Exits::new(guest, may_pop),
        just_stored: BTreeSet::new(),
        reloads: false,
        names_floats: all.names_floats(function.symbol.address),
        frame_pointer: None,
        lowest_pointer: 0,
        last_pointer: i64::MAX,
        grows: false,
        accesses: Vec::with_capacity(function.blocks.len()),
        red_zone: if is_leaf { guest.abi.quirks.red_zone as i64 } else { 0 },
        spilled_arguments: Vec::new(),
        leaks: BTreeSet::new(),
        bases: BTreeSet::new(),
        pointers: BTreeMap::new(),
        passes_top: None,
        fresh_tops: Registers::NONE,
        means_top: None,
        taken_locals: BTreeSet::new(),
        large_copy: None,
        global_pointer_slot: None,
        taken: BTreeSet::new(),
        indexes_above: None,
        indexing: Default::default(),
        straddled: BTreeSet::new(),
        loses_argument: false,
    };
    for (block, mut values) in function.blocks.iter().zip(values::analyse(all.binary, function, &calls)) {
        walk.accesses.push(Vec::new());
        let mut tracker = growth::Tracker::default();
        for instruction in &block.instructions {
            let mut outcome = Ok(());
            let mut follows_scratch = false;
            let before = values.register(guest.abi.stack_pointer);
            values.run(all.binary, instruction, &calls, |op, values| {
                if walk.frame_pointer.is_some() && tracker.has_interest_in(op) {
                    tracker.visit(guest, instruction, op, values);
                }
                // Of several such micro-ops in a row, the later ones see the same stack pointer as the first.
                let is_idle = follows_scratch && is_scratch(op);
                follows_scratch = is_scratch(op);
                if outcome.is_ok()
                    && !is_idle
                    && let Err(reason) = walk.visit(instruction, op, values)
                {
                    outcome = Err(reason);
                }
            });
            let after = values.register(guest.abi.stack_pointer);
            let is_plain = matches!((before, after), (Value::Stack(_), Value::Stack(_)));
            if outcome.is_ok() && !is_plain && walk.moves_stack_pointer(instruction) {
                outcome = match walk.frame_pointer {
                    Some(_) => tracker.settle(guest, instruction, [before, after], &mut walk.summary.frame.growth),
                    None => Err(Reason::LostStackPointer),
                };
            }
            outcome.map_err(|reason| reason.at(instruction.address))?;
        }
        // Where paths join, the offset is forgotten. A loop could so take the stack pointer past its margin.
        if matches!(values.register(guest.abi.stack_pointer), Value::Allocated(offset) if offset != 0) {
            return Err(Reason::VariableFrame.at(block.last().address));
        }
        if guest.isa.holds_whole_addresses
            && let Some(next) = function.block_index(block.last().end())
            && function.blocks[next].successor_indices().any(|successor| successor == next)
        {
            walk.note_repeated_store(&function.blocks[next].instructions[0], values);
        }
        if block.fall_through == FallThrough::Never && block.successors[..] != [block.last().end()] {
            walk.just_stored.clear();
        }
    }
    walk.finish()
}

/// Whether a micro-op only works out a flag or a temporary, in a way that says nothing about the frame.
fn is_scratch(op: &Op) -> bool {
    match *op {
        Op::Binary { op: micro::Binary::And, .. } => false,
        Op::Unary { to, .. } | Op::Binary { to, .. } | Op::Compare { to, .. } => {
            to.bits == 1 || to.as_register().is_none()
        }
        _ => false,
    }
}

impl Walk<'_> {
    fn visit(&mut self, instruction: &Instruction, op: &Op, values: &Values) -> Result<(), Reason> {
        let stack_pointer = match values.register(self.abi.stack_pointer) {
            Value::Stack(offset) => offset,
            _ if self.frame_pointer.is_none() => return Err(Reason::LostStackPointer),
            _ => return self.visit_below_frame(instruction, op, values),
        };
        if stack_pointer != self.last_pointer {
            self.reach(stack_pointer.saturating_sub(self.red_zone), 0)?;
            self.lowest_pointer = self.lowest_pointer.min(stack_pointer);
            self.last_pointer = stack_pointer;
        }
        if self.frame_pointer.is_none()
            && let Value::Stack(offset) = values.register(self.abi.frame_pointer)
        {
            self.frame_pointer = Some(offset);
        }
        if matches!(op, Op::Start { .. }) {
            return Ok(());
        }
        if let Some((_, alignment)) = values.realignment(op) {
            self.summary.frame.alignment = self.summary.frame.alignment.max(alignment as u64);
        }
        self.visit_at(instruction, op, values, stack_pointer)
    }

    /// While the stack pointer is not constant, the frame is reached through the frame pointer.
    fn visit_below_frame(&mut self, instruction: &Instruction, op: &Op, values: &Values) -> Result<(), Reason> {
        self.grows = true;
        let growth = &mut self.summary.frame.growth;
        let target = self.function.targets.get(&instruction.address);
        match *op {
            Op::Store { from, address } if let Value::Allocated(offset @ 0..MARGIN) = values.get(address) => {
                growth.stored_end = growth.stored_end.max(offset + i64::from(from.bits / 8));
            }
            Op::Binary { a, .. } if a.as_register() == Some(self.abi.stack_pointer) => {
                let made = values.evaluate(self.all.binary, instruction, op);
                if matches!(made, Value::Allocated(offset) if offset.abs() > MARGIN / 2) {
                    return Err(Reason::VariableFrame);
                }
                // The room begins above the arguments, which a loop may fill.
                if let Value::Allocated(offset) = made
                    && self.abi.has_home_area()
                {
                    growth.stored_end = growth.stored_end.max(offset);
                }
            }
            Op::Return { .. } => return Err(Reason::VariableFrame),
            Op::Jump { .. } if matches!(target, Some(Target::Function(_) | Target::Pointer)) => {
                return Err(Reason::VariableFrame);
            }
            _ => {}
        }
        self.visit_at(instruction, op, values, self.lowest_pointer)
    }

    fn visit_at(
        &mut self,
        instruction: &Instruction,
        op: &Op,
        values: &Values,
        stack_pointer: i64,
    ) -> Result<(), Reason> {
        let pushed = self.guest.pushed_by_call();
        self.note_taken(instruction, op, values);
        self.note_variable_address(instruction, op, values);
        match *op {
            Op::Load { address, .. } if matches!(values.get(address), Value::Stack(at) if (0..pushed).contains(&at)) => {
                let is_return = matches!(instruction.ops.last(), Some(Op::Return { .. }));
                return if is_return { Ok(()) } else { Err(Reason::UsesReturnAddress) };
            }
            Op::Load { to, address } | Op::Atomic { to, address, .. } | Op::CompareExchange { to, address, .. } => {
                if let Value::Stack(offset) = values.get(address) {
                    self.reach(offset, to.bits / 8)?;
                    self.summary.frame.loaded.insert(offset);
                    if !self.moves_stack_pointer(instruction) {
                        self.note_words(offset, to.bits, Access::Load);
                    }
                    self.reloads |= self.just_stored.contains(&offset) && !self.summary.frame.private.contains(&offset);
                }
            }
            Op::Store { from, address } => self.store(instruction, from, values.get(address), values)?,
            Op::Call { .. } => self.call(instruction, stack_pointer, false, values)?,
            Op::SystemCall if self.guest.platform != Platform::Linux => {
                return Err(Reason::ForeignSystemCall);
            }
            Op::SystemCall if self.abi.has_home_area() => {
                let fifth = stack_pointer + self.abi.stack_arguments;
                if self.just_stored.contains(&fifth) && !self.summary.frame.private.contains(&fifth) {
                    return Err(Reason::SystemCallOnStack);
                }
            }
            Op::Return { target } => self.exits.add(values.get(target), stack_pointer, values)?,
            Op::Jump { .. } => {
                if let Some(Target::Function(_) | Target::Pointer) = self.function.targets.get(&instruction.address) {
                    self.call(instruction, stack_pointer, true, values)?;
                    let link = self.abi.link_register.map_or(values.top_of_stack(), |link| values.register(link));
                    let callee = self.function.callee_at(instruction.address);
                    self.exits.add(link, stack_pointer + pushed + self.all.popped_by(callee), values)?;
                    self.exits.changed |= self.all.clobbers(callee);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether it is a push or a pop.
    fn moves_stack_pointer(&self, instruction: &Instruction) -> bool {
        instruction.ops.iter().any(|op| effects::writes(self.guest, op).contains(self.abi.stack_pointer))
    }

    fn note(&mut self, access: Access) {
        if self.all.is_exact() {
            self.accesses.last_mut().expect("each block has a list").push(access);
        }
    }

    fn note_words(&mut self, offset: i64, bits: u16, access: fn(i64) -> Access) {
        let word = self.guest.word_bytes() as i64;
        for slot in (offset & -word..offset + i64::from(bits / 8)).step_by(word as usize) {
            self.note(access(slot));
        }
    }

    /// Widens the frame to hold an access.
    fn reach(&mut self, offset: i64, bytes: u16) -> Result<(), Reason> {
        if !(-LARGEST_FRAME..MOST_STACK_ARGUMENTS).contains(&offset) {
            return Err(Reason::FrameTooLarge(offset));
        }
        // Slots become values and arguments word by word, so where a part of a word lies has to be known.
        if self.all.binary.is_byte_order_open && bytes != 0 && u64::from(bytes) != self.guest.word_bytes() {
            return Err(Reason::UnknownByteOrder);
        }
        let word = self.guest.word_bytes() as i64;
        let second_word = (offset & -word) + word;
        if second_word < offset + i64::from(bytes) {
            self.straddled.extend((second_word.max(0)..offset + i64::from(bytes)).step_by(word as usize));
        }
        let frame = &mut self.summary.frame;
        frame.size = frame.size.max((-offset).max(0) as u64);
        frame.incoming = frame.incoming.max((offset + i64::from(bytes)).max(0) as u64);
        Ok(())
    }

    fn store(&mut self, instruction: &Instruction, from: Temp, address: Value, values: &Values) -> Result<(), Reason> {
        self.note_leak(instruction, values.get(from), values);
        let Value::Stack(offset) = address else {
            self.indexing.stores_elsewhere = true;
            self.summary.fills_result |= self.is_through_result_address(instruction, values);
            return Ok(());
        };
        self.reach(offset, from.bits / 8)?;
        self.note_words(offset, from.bits, Access::Store);
        let is_push = self.moves_stack_pointer(instruction);
        self.just_stored.insert(offset);
        if let Value::Stack(target) = values.get(from) {
            self.pointers.insert(offset, target);
        }
        let guest = self.guest;
        let frame = &mut self.summary.frame;
        let is_return_address = guest.pushed_by_call() != 0 && instruction.calls();
        let is_no_argument =
            matches!(values.get(from), Value::Entry(register) if !self.abi.arguments().contains(register));
        if !is_return_address && !is_no_argument {
            frame.stored.extend((offset..offset + i64::from(from.bits / 8)).step_by(guest.word_bytes() as usize));
            // The last bytes of a struct may be copied by a store that reaches over into another word.
            let last_word = (offset + i64::from(from.bits / 8) - 1) & -(guest.word_bytes() as i64);
            if last_word > offset {
                frame.stored.insert(last_word);
            }
            if is_push && guest.pushed_by_call() != 0 {
                frame.pushed.insert(offset);
            }
        }
        if let Value::Const(constant) | Value::Spilled(constant) = values.get(from)
            && Some(constant) == self.all.binary.global_pointer
        {
            frame.private.insert(offset);
            frame.stored.remove(&offset);
            let is_own_register = from.as_register() == self.abi.global_pointer.map(|(register, _)| register);
            if is_own_register {
                self.global_pointer_slot.get_or_insert(offset);
            }
        }
        // A narrow store reads its register in an earlier micro-op.
        for source in instruction.ops.iter().flat_map(|op| effects::reads(guest, op).iter()) {
            if let Value::Entry(register) = values.register(source)
                && self.abi.arguments().contains(register)
            {
                frame.homed.insert(register);
            }
        }

        let Value::Entry(register) = values.get(from) else { return Ok(()) };
        if self.abi.saved().contains(register) && from.as_register() == Some(register) {
            frame.saves.insert((instruction.address, register));
            frame.private.insert(offset);
        }
        if let Some(index) = self.abi.integer_arguments.iter().position(|&argument| argument == register)
            && offset == self.home_of(index)
        {
            self.spilled_arguments.push((index, values.at));
        }
        Ok(())
    }

    /// Whether a store makes its address from the one that the caller gave for the result.
    fn is_through_result_address(&self, instruction: &Instruction, values: &Values) -> bool {
        let Some(given) = self.abi.result_address else { return false };
        let makes_address = |op: &Op| match *op {
            Op::Store { address: base, .. } | Op::Binary { op: micro::Binary::Add, a: base, .. } => {
                values.get(base) == Value::Entry(given)
            }
            _ => false,
        };
        instruction.ops.iter().any(makes_address)
    }

    fn finish(mut self) -> Result<(Summary, Accesses), Refusal> {
        self.summary.writes = self.exits.changed;
        self.summary.popped = self.exits.popped.unwrap_or(0);
        self.note_copying_loops();
        if self.grows {
            // Not every path has made room, so arguments may be pushed just below the frame.
            self.summary.frame.size += MARGIN as u64;
            let word = self.guest.word_bytes() as i64;
            for site in self.summary.sites.values_mut() {
                if let Some(offset) = site.below_frame {
                    let bytes = self.summary.frame.growth.stored_end - offset - self.abi.stack_arguments;
                    site.stack_words = ((bytes.max(0) + word - 1) / word) as usize;
                }
            }
        }
        self.leaks.retain(|(offset, _)| !self.bases.contains(offset));
        let frame = &mut self.summary.frame;
        let is_large = frame.size > LARGE_FRAME;
        // Optimized code reloads too once it runs out of registers, but by then it has saved many.
        // A leaf may do without a frame pointer even then, and shows itself by storing its arguments.
        let is_plain_leaf = self.summary.sites.is_empty() && frame.saves.is_empty() && !frame.homed.is_empty();
        let is_plain = self.frame_pointer.is_some() || (is_plain_leaf && self.abi.quirks.leaves_omit_frame_pointer);
        frame.is_unoptimized = is_plain && self.reloads && !is_large && frame.saves.len() <= MOST_UNOPTIMIZED_SAVES;
        frame.is_surely_unoptimized = frame.is_unoptimized && !self.indexing.uses_argument;
        // Where it is declared how far the arguments reach, they and the frame are one array, however that is indexed.
        let declared_end = self.all.declared_end(self.function.symbol.address, &self.summary);
        let named = match self.first_spilled() {
            _ if declared_end.is_some() => None,
            Some(first) => Some(first),
            None => self.leaked_argument(is_large)?,
        };
        let variadic = named.map(|named| Variadic { start: self.home_of(named), named });

        if let Some(variadic) = variadic.filter(|_| self.all.is_exact()) {
            self.check_parting(variadic.start)?;
        }
        if self.all.is_exact() && declared_end.is_none() {
            self.check_room_at_top(variadic)?;
            self.check_indexing(variadic)?;
            // The top of the frame is the end of an array, or a first argument on the stack. One array then holds both.
            let hands_out_top = self.passes_top.is_some() || self.leaks.iter().any(|&(offset, _)| offset == 0);
            let near_top = -(LARGEST_ARGUMENT as i64)..0;
            let counts_from_top = self.taken.contains(&0) && self.indexing.bases.range(near_top).next().is_some();
            let indexes_top = (self.indexing.passes_top.is_some() || counts_from_top)
                && self.abi.stack_arguments == 0
                && !self.has_saves_below(0);
            if variadic.is_none() && (hands_out_top || indexes_top) {
                self.summary.frame.take_in_case(LARGEST_ARGUMENT);
            }
            if variadic.is_none() && !is_large {
                self.check_walk_from_top(hands_out_top)?;
            }
            self.note_overreach(variadic);
        }
        let scalars = self.scalar_variables();
        self.summary.frame.names = self.variable_names();
        let frame = &mut self.summary.frame;
        frame.scalars = scalars;
        frame.variadic = variadic;
        frame.incoming = frame.incoming.max(declared_end.unwrap_or(0));
        if let Some(Variadic { start, named }) = variadic {
            frame.spills.extend(self.spilled_arguments.iter().filter(|spill| spill.0 >= named).map(|spill| spill.1));
            frame.incoming = start.max(0) as u64;
        } else if self.abi.has_home_area() && !self.taken.is_empty() {
            frame.incoming = frame.incoming.max(self.abi.stack_arguments as u64);
        }
        let pushed = self.guest.pushed_by_call() as u64;
        frame.alignment = frame.alignment.max(self.abi.stack_alignment);
        // The stack pointer was aligned before the call pushed anything, and so is the bottom of the frame.
        frame.size = (frame.size + pushed).next_multiple_of(frame.alignment) - pushed;
        frame.incoming = frame.incoming.next_multiple_of(self.guest.word_bytes());
        Ok((self.summary, self.accesses))
    }
}
