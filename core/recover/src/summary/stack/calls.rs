//! What the stack and the registers hold at a call or a tail call.

use liftlab_lift::flow::Instruction;
use liftlab_lift::flow::values::{Value, Values};
use liftlab_load::Container;
use liftlab_machine::micro::Temp;
use liftlab_machine::{Platform, Register};
use smallvec::SmallVec;

use super::super::refusal::returns_twice;
use super::{Access, CallSite, Reason, Walk, effects};

impl Walk<'_> {
    pub(super) fn call(
        &mut self,
        instruction: &Instruction,
        pointer: i64,
        is_tail: bool,
        values: &Values,
    ) -> Result<(), Reason> {
        self.just_stored.clear();
        self.note(Access::Call(instruction.address));
        self.summary.frame.is_reentered |=
            returns_twice(self.all.binary, self.function.targets.get(&instruction.address));
        let callee = self.function.callee_at(instruction.address);
        let word = self.guest.word_bytes();
        let below_frame = match values.register(self.abi.stack_pointer) {
            Value::Stack(_) => None,
            Value::Allocated(offset) => Some(offset),
            _ => return Err(Reason::VariableFrame),
        };
        let (passed, doubtful) = self.all.callee(callee).map_or((0, 0), |it| (it.frame.incoming, it.frame.doubtful));
        let sure = passed.saturating_sub(doubtful);
        for offset in (0..if below_frame.is_none() { passed } else { 0 }).step_by(word as usize) {
            if offset >= sure {
                self.summary.frame.take_in_case((pointer + (offset + word) as i64).max(0) as u64);
                continue;
            }
            self.reach(pointer + offset as i64, word as u16)?;
            self.summary.frame.private.insert(pointer + offset as i64);
            self.summary.frame.outgoing.insert(pointer + offset as i64);
        }
        let arguments: SmallVec<[Value; 8]> =
            self.abi.integer_arguments.iter().map(|&register| values.register(register)).collect();
        for &argument in arguments.iter().filter(|&&argument| argument != Value::Stack(0)) {
            self.note_leak(instruction, argument, values);
        }
        for &argument in &arguments {
            self.note_handed_out(instruction, argument);
        }
        if std::mem::take(&mut self.fresh_tops).intersects(self.abi.arguments()) {
            self.means_top = Some(instruction.address);
        }
        if arguments.contains(&Value::InStack(0)) && self.abi.stack_arguments == 0 {
            self.indexing.passes_top = Some(instruction.address);
        }
        if arguments.contains(&Value::Stack(0)) && self.abi.stack_arguments == 0 {
            self.passes_top = Some(instruction.address);
        }
        if callee.is_none() && self.is_thread_descriptor(arguments[0]) {
            return Err(Reason::ForeignThreadLocal);
        }
        let bottom = pointer + self.abi.stack_arguments;
        let may_pass_block = self.large_copy.take() == Some(bottom);
        let import = callee.and_then(|callee| self.all.binary.import_at(callee));
        if import.is_some_and(|import| import.name == "memcpy")
            && let [start, _, Value::Const(bytes), ..] = arguments[..]
        {
            self.note_copy(start, bytes);
        }
        let constant = |value| if let Value::Const(constant) = value { Some(constant) } else { None };
        let points_at_bottom = |&register: &Register| values.register(register) == Value::Stack(bottom);
        let result_address = self.abi.result_address.map(|register| values.register(register));
        let target = instruction.ops.last().and_then(|exit| exit.operands().first().map(|&target| values.get(target)));
        let in_frame = |&register: &Register| match values.register(register) {
            Value::Stack(offset) => Some((register, offset)),
            _ => None,
        };
        let float_count = self.abi.quirks.float_count.map(|register| values.register(register));
        let site = CallSite {
            callee,
            frame_addresses: self.abi.integer_arguments.iter().filter_map(in_frame).collect(),
            counts_floats: is_tail && self.may_count_floats(instruction, float_count),
            spilled_callee: if let Some(Value::Spilled(address)) = target { Some(address) } else { None },
            is_tail,
            may_pass_floats: self.names_floats,
            stack_pointer: pointer,
            below_frame,
            constants: arguments.iter().copied().map(constant).collect(),
            may_hold_address: result_address.is_some_and(|value| value != Value::Computed),
            holds_frame_address: matches!(result_address, Some(Value::Stack(_))),
            holds_own_address: result_address == self.abi.result_address.map(Value::Entry),
            holds_stack_value: result_address.is_some_and(Value::is_of_stack),
            at_bottom: self.abi.integer_arguments.iter().copied().filter(points_at_bottom).collect(),
            may_pass_block,
            ..CallSite::default()
        };
        self.summary.sites.insert(instruction.address, site);
        Ok(())
    }

    /// Apple's code finds a thread-local variable by calling through its descriptor, in a convention of its own.
    fn is_thread_descriptor(&self, value: Value) -> bool {
        let binary = self.all.binary;
        let (Platform::Apple, Value::Const(address) | Value::Spilled(address)) = (self.guest.platform, value) else {
            return false;
        };
        let is_own = binary.section_at(address).is_some_and(|section| section.name == "__thread_vars");
        is_own || (binary.container != Container::Relocatable && binary.import_at(address).is_some())
    }

    /// The count is a small constant, which may be written to the lowest byte of its register alone.
    fn may_count_floats(&self, jump: &Instruction, count: Option<Value>) -> bool {
        let counts = 1..=self.abi.float_arguments.len() as u64;
        match count {
            Some(Value::Const(count)) => counts.contains(&count),
            Some(Value::Computed) => {
                let register = self.abi.quirks.float_count.into();
                let is_count = |temp: Temp| temp.bits == 8 && temp.as_constant().is_some_and(|it| counts.contains(&it));
                let sets_count = |one: &Instruction| {
                    one.ops.iter().any(|op| effects::writes(self.guest, op).intersects(register))
                        && one.ops.iter().any(|op| op.operands().into_iter().any(is_count))
                };
                let block = self.function.blocks.iter().find(|block| block.last().address == jump.address);
                block.is_some_and(|block| block.instructions.iter().any(sets_count))
            }
            _ => false,
        }
    }
}
