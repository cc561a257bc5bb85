//! Follows the stack pointer through a function: the extent of its frame, what it saves there, and whether it visibly
//! breaks the calling convention.

use super::{Refusal, Site, Summaries, Summary, effects};
use crate::flow::values::{self, Value, Values};
use crate::flow::{FallThrough, Function, Instruction, Target};
use crate::guest::{Abi, Platform, Register, Registers, Varargs};
use crate::imports;
use crate::load::{Binary, Container};
use crate::micro::{Op, Temp};
use std::collections::{BTreeMap, BTreeSet};

const LARGEST_FRAME: i64 = 1 << 30;
/// Past this size, immediates do not reach all of a frame. Compilers then keep base addresses of their own, which may
/// point anywhere near it and say nothing about its objects.
const LARGE_FRAME: u64 = 2000;
/// In such a function, an address this far above the frame is a base, not an argument's.
const FARTHEST_ARGUMENT: i64 = 128;
const MOST_STACK_ARGUMENTS: i64 = 4096;

/// Offsets count from the stack pointer on entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// The bytes below that pointer which the function uses, and those above it.
    pub size: u64,
    pub incoming: u64,
    /// That of its lowest byte: the ABI's, or more if the function realigns its stack.
    pub alignment: u64,
    /// Slots that belong to no variable: saved registers, and the stack arguments of known callees.
    pub private: BTreeSet<i64>,
    /// It keeps a frame pointer, and reloads what it has just stored: every variable has a slot.
    pub is_unoptimized: bool,
    /// Where the unnamed arguments of a variadic function begin, and how many integer ones are named.
    pub variadic: Option<(i64, usize)>,
    /// The instructions that save a register, which is no use of it, with that register.
    pub saves: BTreeSet<(u64, Register)>,
    /// The instructions that put unnamed arguments where `va_arg` finds them.
    pub spills: BTreeSet<u64>,
    pub(super) stored: BTreeSet<i64>,
    pub(super) loaded: BTreeSet<i64>,
    /// What is pushed, and is no saved register, is meant for a callee even if it is popped afterwards.
    pub(super) pushed: BTreeSet<i64>,
    /// The arguments that are stored to the frame as they came.
    pub homed: Registers,
}

struct Walk<'a> {
    all: &'a Summaries<'a>,
    function: &'a Function,
    abi: &'a Abi,
    summary: Summary,
    /// Slots stored since the last call or unconditional jump.
    just_stored: BTreeSet<i64>,
    reloads: bool,
    has_frame_pointer: bool,
    /// An array there may be reached only through an index, so all of it counts as used.
    red_zone: i64,
    /// Stores of an argument register to the place where a variadic function would keep it: its index, and the store.
    spilled_arguments: Vec<(usize, u64)>,
    /// Addresses of stack arguments that go out of sight: the offset, and the instruction.
    leaks: BTreeSet<(i64, u64)>,
    /// The slots in which an address of the stack is stored, each with that address.
    pointers: BTreeMap<i64, i64>,
    /// A call that is passed the stack pointer of the entry, which is the end of the frame or an argument's address.
    passes_top: Option<u64>,
    /// Whether an address inside the frame is put in a register or indexed.
    takes_local: bool,
    /// The offsets above the frame whose addresses are put in a register or indexed.
    taken: BTreeSet<i64>,
}

pub(super) fn walk(all: &Summaries, function: &Function) -> Result<Summary, Refusal> {
    check_code(all, function)?;
    let clobbers = |address| all.clobbers(function.callee_at(address));
    let is_leaf = !function.instructions().any(Instruction::calls);
    let mut walk = Walk {
        all,
        function,
        abi: &all.binary.guest.abi,
        summary: Summary::default(),
        just_stored: BTreeSet::new(),
        reloads: false,
        has_frame_pointer: false,
        red_zone: if is_leaf { all.binary.guest.abi.quirks.red_zone as i64 } else { 0 },
        spilled_arguments: Vec::new(),
        leaks: BTreeSet::new(),
        pointers: BTreeMap::new(),
        passes_top: None,
        takes_local: false,
        taken: BTreeSet::new(),
    };
    for (block, mut values) in function.blocks.iter().zip(values::analyse(all.binary, function, &clobbers)) {
        for instruction in &block.instructions {
            let mut outcome = Ok(());
            values.run(all.binary, instruction, &clobbers, |op, values| {
                if outcome.is_ok() {
                    outcome = walk.visit(instruction, op, values);
                }
            });
            outcome.map_err(|reason| Refusal { address: instruction.address, reason })?;
        }
        if block.fall_through == FallThrough::Never && block.successors != [block.last().end()] {
            walk.just_stored.clear();
        }
    }
    walk.finish()
}

/// What rules recovery out whatever the registers hold.
fn check_code(all: &Summaries, function: &Function) -> Result<(), Refusal> {
    let binary = all.binary;
    let refuse = |address, reason: &str| Err(Refusal { address, reason: reason.to_owned() });
    const UNRELOCATED: &str = "its target looks like a relocation that was never applied (open the object file itself)";
    let is_pasted = matches!(binary.container, Container::Raw | Container::Listing);
    let has_handlers = binary.container == Container::Relocatable && has_exception_handlers(binary);
    for instruction in function.instructions() {
        let address = instruction.address;
        let callee = function.callee_at(address);
        let calls_next = |to| binary.guest.has_whole_addresses() && to == instruction.end();
        let calls_itself = |to| (address.saturating_sub(4)..=address).contains(&to) || calls_next(to);
        if let Some(problem) = &instruction.problem {
            return refuse(address, problem);
        } else if function.targets.get(&address) == Some(&Target::Unknown) {
            return refuse(address, "the targets of the jump are not known");
        } else if callee.and_then(|to| binary.import_at(to)).is_some_and(|to| imports::returns_twice(&to.name)) {
            return refuse(address, "it calls a function that returns twice");
        } else if has_handlers && instruction.calls() {
            return refuse(
                address,
                "the call may unwind to one of the file's exception handlers, which are not lifted",
            );
        } else if is_pasted && (callee.is_some_and(calls_itself) || jumps_to_itself(function, instruction)) {
            return refuse(address, UNRELOCATED);
        }
    }
    match function.blocks.iter().find(|block| function.side_exits(block).next().is_some()) {
        Some(block) => refuse(block.last().address, "it branches or runs into another function"),
        None => Ok(()),
    }
}

fn has_exception_handlers(binary: &Binary) -> bool {
    let is_personality = |name: &str| name.starts_with("__CxxFrameHandler") || name == "__C_specific_handler";
    binary.sections.iter().any(|section| section.name.contains("gcc_except_tab"))
        || (binary.guest.platform == Platform::Windows
            && binary.symbols.iter().any(|symbol| is_personality(&symbol.name)))
}

fn jumps_to_itself(function: &Function, instruction: &Instruction) -> bool {
    let address = instruction.address;
    let repeats = instruction.branch_targets().any(|to| to == instruction.end());
    (function.targets.get(&address) == Some(&Target::Block(address)) && !repeats)
        || instruction.branch_targets().any(|to| to == address)
}

impl Walk<'_> {
    fn visit(&mut self, instruction: &Instruction, op: &Op, values: &Values) -> Result<(), String> {
        let Value::Stack(stack_pointer) = values.register(self.abi.stack_pointer) else {
            return Err("the stack pointer has moved by an amount that is not constant".into());
        };
        self.reach(stack_pointer.saturating_sub(self.red_zone), 0)?;
        self.has_frame_pointer |= matches!(values.register(self.abi.frame_pointer), Value::Stack(_));
        if let Some((_, alignment)) = values.realignment(op) {
            self.summary.frame.alignment = self.summary.frame.alignment.max(alignment as u64);
        }
        let pushed = self.all.binary.guest.pushed_by_call();
        self.note_taken(instruction, op, values);
        match *op {
            Op::Load { address, .. } if matches!(values.get(address), Value::Stack(at) if (0..pushed).contains(&at)) => {
                if !matches!(instruction.ops.last(), Some(Op::Return { .. })) {
                    return Err("it uses its return address".into());
                }
            }
            Op::Load { to, address } | Op::Atomic { to, address, .. } | Op::CompareExchange { to, address, .. } => {
                if let Value::Stack(offset) = values.get(address) {
                    self.reach(offset, to.bits / 8)?;
                    self.summary.frame.loaded.insert(offset);
                    self.reloads |= self.just_stored.contains(&offset) && !self.summary.frame.private.contains(&offset);
                }
            }
            Op::Store { from, address } => self.store(instruction, from, values.get(address), values)?,
            Op::Call { .. } => self.call(instruction, stack_pointer, false, values)?,
            Op::SystemCall if self.all.binary.guest.platform != Platform::Linux => {
                return Err("it makes a system call, and only those of Linux are known".into());
            }
            Op::SystemCall if self.abi.has_home_area() => {
                let fifth = stack_pointer + self.abi.stack_arguments;
                if self.just_stored.contains(&fifth) && !self.summary.frame.private.contains(&fifth) {
                    return Err("it passes arguments to the system on the stack".into());
                }
            }
            Op::Return { target } => self.leave(values.get(target), pushed, values)?,
            Op::Jump { .. } => {
                if let Some(Target::Function(_) | Target::Pointer) = self.function.targets.get(&instruction.address) {
                    self.call(instruction, stack_pointer, true, values)?;
                    let link = self.abi.link_register.map_or(values.top_of_stack(), |link| values.register(link));
                    self.leave(link, 0, values)?;
                    self.summary.writes |= self.all.clobbers(self.function.callee_at(instruction.address));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn note_taken(&mut self, instruction: &Instruction, op: &Op, values: &Values) {
        let is_general = |to: Register| to != self.abi.stack_pointer && to != self.abi.frame_pointer;
        let offset = match *op {
            Op::Load { address, .. } | Op::Store { address, .. }
                if let Value::InStack(offset) = values.get(address) =>
            {
                self.note_leak(instruction, Value::Stack(offset), values);
                offset
            }
            _ if op.result().and_then(Temp::as_register).is_some_and(is_general)
                && let Value::Stack(offset) = values.evaluate(self.all.binary, instruction, op) =>
            {
                offset
            }
            _ => return,
        };
        self.takes_local |= offset < 0;
        self.taken.extend((offset >= 0).then_some(offset));
    }

    /// Widens the frame to hold an access.
    fn reach(&mut self, offset: i64, bytes: u8) -> Result<(), String> {
        if !(-LARGEST_FRAME..MOST_STACK_ARGUMENTS).contains(&offset) {
            return Err(format!("it reaches {offset} bytes from its stack pointer, which is past the limit"));
        }
        let frame = &mut self.summary.frame;
        frame.size = frame.size.max((-offset).max(0) as u64);
        frame.incoming = frame.incoming.max((offset + i64::from(bytes)).max(0) as u64);
        Ok(())
    }

    fn store(&mut self, instruction: &Instruction, from: Temp, address: Value, values: &Values) -> Result<(), String> {
        self.note_leak(instruction, values.get(from), values);
        let Value::Stack(offset) = address else { return Ok(()) };
        self.reach(offset, from.bits / 8)?;
        self.just_stored.insert(offset);
        if let Value::Stack(target) = values.get(from) {
            self.pointers.insert(offset, target);
        }
        let guest = self.all.binary.guest;
        let frame = &mut self.summary.frame;
        let is_return_address = guest.pushed_by_call() != 0 && instruction.calls();
        let is_no_argument =
            matches!(values.get(from), Value::Entry(register) if !self.abi.arguments().contains(register));
        if !is_return_address && !is_no_argument {
            frame.stored.extend((offset..offset + i64::from(from.bits / 8)).step_by(guest.word_bytes() as usize));
            let is_push = instruction.ops.iter().any(|op| effects::writes(guest, op).contains(self.abi.stack_pointer));
            frame.pushed.extend((is_push && guest.pushed_by_call() != 0).then_some(offset));
        }
        if let Value::Const(constant) | Value::Spilled(constant) = values.get(from)
            && Some(constant) == self.all.binary.global_pointer
        {
            frame.private.insert(offset);
        }
        // A narrow store reads its register in an earlier micro-op.
        let sources = instruction.ops.iter().flat_map(|op| effects::reads(guest, op).iter());
        let unchanged =
            |source| if let Value::Entry(register) = values.register(source) { Some(register) } else { None };
        frame.homed |= sources.filter_map(unchanged).collect::<Registers>() & self.abi.arguments();

        let Value::Entry(register) = values.get(from) else { return Ok(()) };
        if self.abi.saved().contains(register) && from.as_register() == Some(register) {
            frame.saves.insert((instruction.address, register));
            frame.private.insert(offset);
        }
        let arguments = self.abi.integer_arguments;
        let index = arguments.iter().position(|&argument| argument == register);
        let is_in_place = |index: &usize| offset == self.home_of(*index);
        self.spilled_arguments.extend(index.filter(is_in_place).map(|index| (index, values.at)));
        Ok(())
    }

    /// Where the integer argument with this index lies if those in registers are put just below those on the stack.
    fn home_of(&self, index: usize) -> i64 {
        let before_stack = self.abi.integer_arguments.len() as i64 - index as i64;
        self.abi.stack_arguments - before_stack * self.all.binary.guest.word_bytes() as i64
    }

    /// The entry's stack pointer itself is also the end of the frame, and what a frame pointer holds.
    fn note_leak(&mut self, instruction: &Instruction, value: Value, values: &Values) {
        let is_frame_pointer = value == values.register(self.abi.frame_pointer);
        let fills_registers =
            self.abi.integer_arguments.last().is_some_and(|&last| self.summary.frame.homed.contains(last));
        if let Value::Stack(offset @ 0..) = value
            && offset >= self.abi.stack_arguments
            && (offset > 0 || !is_frame_pointer || fills_registers)
        {
            self.leaks.insert((offset, instruction.address));
        }
    }

    fn call(&mut self, instruction: &Instruction, pointer: i64, is_tail: bool, values: &Values) -> Result<(), String> {
        self.just_stored.clear();
        let callee = self.function.callee_at(instruction.address);
        let word = self.all.binary.guest.word_bytes();
        for offset in (0..self.all.callee(callee).map_or(0, |callee| callee.frame.incoming)).step_by(word as usize) {
            self.reach(pointer + offset as i64, word as u8)?;
            self.summary.frame.private.insert(pointer + offset as i64);
        }
        let arguments: Vec<Value> =
            self.abi.integer_arguments.iter().map(|&register| values.register(register)).collect();
        for &argument in arguments.iter().filter(|&&argument| argument != Value::Stack(0)) {
            self.note_leak(instruction, argument, values);
        }
        if arguments.contains(&Value::Stack(0)) && self.abi.stack_arguments == 0 {
            self.passes_top = Some(instruction.address);
        }
        let is_bottom =
            |&register: &Register| values.register(register) == Value::Stack(pointer + self.abi.stack_arguments);
        let at_bottom = self.abi.integer_arguments.iter().copied().filter(is_bottom).collect();
        let constant = |value| if let Value::Const(constant) = value { Some(constant) } else { None };
        let constants = arguments.into_iter().map(constant).collect();
        let may_pass_floats = self.all.near_floats.contains(&self.function.symbol.address);
        let site = Site { callee, is_tail, may_pass_floats, stack_pointer: pointer, constants, ..Site::default() };
        let result_address = self.abi.result_address.map(|register| values.register(register));
        let holds_frame_address = matches!(result_address, Some(Value::Stack(_)));
        let may_hold_address = result_address.is_some_and(|value| value != Value::Computed);
        let target = instruction.ops.last().and_then(|exit| exit.operands().first().map(|&target| values.get(target)));
        let spilled_callee = if let Some(Value::Spilled(address)) = target { Some(address) } else { None };
        let site = Site { spilled_callee, may_hold_address, holds_frame_address, at_bottom, ..site };
        self.summary.sites.insert(instruction.address, site);
        Ok(())
    }

    fn leave(&mut self, return_address: Value, popped: i64, values: &Values) -> Result<(), String> {
        if values.register(self.abi.stack_pointer) != Value::Stack(popped) {
            return Err("it leaves with the stack pointer moved".into());
        }
        if return_address != self.abi.link_register.map_or(Value::ReturnAddress, Value::Entry) {
            return Err("it does not return to where it was called from".into());
        }
        let state = &self.all.binary.guest.state;
        let is_changed = |&register: &_| values.register(register) != Value::Entry(register);
        let mut changed: Registers = state.registers().filter(is_changed).collect();
        changed.remove(self.abi.stack_pointer);
        if let Some(register) = (changed & self.abi.preserved).iter().next() {
            return Err(format!("it does not restore {}", state.name(register)));
        }
        self.summary.writes |= changed;
        Ok(())
    }

    /// The index of the first unnamed argument, if the function puts the last of its registers next to the stack's
    /// arguments. A home area serves other ends too, so there an address must be taken of them.
    fn first_spilled(&self) -> Option<usize> {
        let count = self.abi.integer_arguments.len();
        let is_spilled = |index: &usize| self.spilled_arguments.iter().any(|(spilled, _)| spilled == index);
        let first =
            (0..count).rev().take_while(is_spilled).last().filter(|_| self.abi.varargs == Varargs::Contiguous)?;
        if !self.abi.has_home_area() {
            return Some(first);
        }
        let lowest = *self.taken.range(self.home_of(first)..).next()?;
        let is_exact = self.summary.frame.is_unoptimized;
        Some(if is_exact { (first..count).rfind(|&index| self.home_of(index) <= lowest)? } else { first })
    }

    /// Whether or not the function is variadic, `va_start` gives the address of an argument on the stack.
    fn leaked_argument(&self, is_large: bool) -> Result<Option<usize>, Refusal> {
        let (abi, frame, word) = (self.abi, &self.summary.frame, self.all.binary.guest.word_bytes());
        let fills = |registers: &[Register]| registers.last().is_some_and(|&last| frame.homed.contains(last));
        let refusal = |address| Refusal { address, reason: "it takes an address in its caller's frame".into() };
        // No array ends where registers are saved, or in a frame of which no other address is taken.
        let saves_at_top = [1, 2].into_iter().any(|words| frame.private.contains(&(-words * word as i64)));
        match self.passes_top {
            Some(_) if saves_at_top || !self.takes_local => return Ok(Some(abi.integer_arguments.len())),
            Some(address) if fills(abi.integer_arguments) && self.leaks.is_empty() => return Err(refusal(address)),
            _ => {}
        }
        let Some(&(offset, address)) = self.leaks.first().filter(|leak| !is_large || leak.0 < FARTHEST_ARGUMENT) else {
            return Ok(None);
        };
        // gcc begins a `va_list` of AAPCS64 with that address twice, and the end of the floats' save area.
        let slots = || self.pointers.iter().filter(|(_, target)| **target == offset).map(|(slot, _)| *slot);
        let begins_list =
            |slot: i64| self.pointers.get(&(slot + 8)) == Some(&offset) && self.pointers.contains_key(&(slot + 16));
        let has_list = abi.varargs != Varargs::Contiguous && slots().any(begins_list);
        let is_in_list =
            slots().any(|slot| self.pointers.contains_key(&(slot + 8)) && frame.stored.contains(&(slot + 24)));
        let (past_first, incoming) = ((offset - abi.stack_arguments) as u64, frame.incoming.next_multiple_of(word));
        let has_stack_arguments = frame.incoming > abi.stack_arguments as u64
            || has_list
            || fills(abi.integer_arguments)
            || (abi.varargs != Varargs::Contiguous && fills(abi.float_arguments));
        let is_argument = past_first.is_multiple_of(word) && (past_first == 0 || offset as u64 <= incoming);
        if is_argument && (has_stack_arguments || abi.stack_arguments > 0) {
            Ok(Some(abi.integer_arguments.len() + (past_first / word) as usize))
        } else if self.leaks.iter().all(|leak| leak.0 == 0) && !is_in_list && slots().next().is_some() && !saves_at_top
        {
            // It keeps the end of the array that lies at the top of its frame.
            Ok(None)
        } else {
            Err(refusal(address))
        }
    }

    fn finish(mut self) -> Result<Summary, Refusal> {
        let frame = &mut self.summary.frame;
        let is_large = frame.size > LARGE_FRAME;
        // Optimized code reloads too once it runs out of registers, but by then it has saved many.
        // A leaf may do without a frame pointer even then, and shows itself by storing its arguments.
        let is_plain_leaf = self.summary.sites.is_empty() && frame.saves.is_empty() && !frame.homed.is_empty();
        let is_plain = self.has_frame_pointer || (is_plain_leaf && self.abi.quirks.leaves_omit_frame_pointer);
        frame.is_unoptimized = is_plain && self.reloads && !is_large && frame.saves.len() <= 4;
        let named = self.first_spilled().map_or_else(|| self.leaked_argument(is_large), |first| Ok(Some(first)))?;
        let variadic = named.map(|named| (self.home_of(named), named));

        let frame = &mut self.summary.frame;
        frame.variadic = variadic;
        if let Some((start, named)) = variadic {
            frame.spills.extend(self.spilled_arguments.iter().filter(|spill| spill.0 >= named).map(|spill| spill.1));
            frame.incoming = start.max(0) as u64;
        } else if self.abi.has_home_area() && !self.taken.is_empty() {
            frame.incoming = frame.incoming.max(self.abi.stack_arguments as u64);
        }
        let pushed = self.all.binary.guest.pushed_by_call() as u64;
        frame.alignment = frame.alignment.max(self.abi.stack_alignment);
        frame.size = (frame.size + pushed).next_multiple_of(frame.alignment) - pushed;
        frame.incoming = frame.incoming.next_multiple_of(self.all.binary.guest.word_bytes());
        Ok(self.summary)
    }
}
