//! Arrays of variable length and `alloca`: where a function makes room on its stack, and where it gives that back.
//!
//! The room is made by subtracting a size from the stack pointer, or from a copy that then becomes the stack pointer.
//! Recovery puts an `alloca` there. Any other change of the stack pointer by an unknown amount is refused.

use std::collections::BTreeMap;

use liftlab_lift::flow::Instruction;
use liftlab_lift::flow::values::{Value, Values};
use liftlab_machine::micro::{self, Op, Unary};
use liftlab_machine::{Guest, Register, Registers};

use super::{Reason, effects};

/// The bytes on either side of what was asked for. Code pushes arguments below it, or keeps room for them at its start
/// and runs over its end by as much.
pub(crate) const MARGIN: i64 = 256;

#[derive(Clone, Debug)]
pub(crate) struct Allocation {
    /// What the subtraction writes.
    pub register: Register,
    /// Copies of the old stack pointer, from which clang reaches the room as from its end.
    pub ends: Registers,
}

/// Each by the address of a machine instruction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Growth {
    pub allocations: BTreeMap<u64, Allocation>,
    /// Where the stack pointer goes back to the frame: to what offset, unless the instruction goes on to move it.
    pub restorations: BTreeMap<u64, Option<i64>>,
    /// How far above the stack pointer something is stored, which may be an argument.
    pub(super) stored_end: i64,
}

/// What is known within one block.
#[derive(Default)]
pub(super) struct Tracker {
    /// Each set holds copies of one reading of the stack pointer, which have served for nothing else.
    copies: Vec<Registers>,
    /// The last subtraction from the stack pointer, and the registers that hold its result, aligned or not.
    pending: Option<(u64, Allocation)>,
    results: Registers,
}

impl Tracker {
    /// Until it holds something, only a subtraction or a copy can give it anything.
    #[inline]
    pub fn has_interest_in(&self, op: &Op) -> bool {
        matches!(op, Op::Binary { op: micro::Binary::Sub, .. } | Op::Unary { op: Unary::Mov, .. })
            || !self.copies.is_empty()
            || !self.results.is_empty()
    }

    /// Sees one micro-op, with the values just before it.
    pub fn visit(&mut self, guest: &Guest, instruction: &Instruction, op: &Op, values: &Values) {
        let pointer = guest.abi.stack_pointer;
        let read = op.register_operands();
        let written = effects::writes(guest, op);
        if let Op::Binary { op: micro::Binary::Sub, to, a, b } = *op
            && !matches!(values.get(b), Value::Const(_))
            && let Some(from) = a.as_register()
        {
            let copies = self.copies.iter().copied().find(|copies| copies.contains(from));
            let all_written = instruction.ops.iter().flat_map(|op| effects::writes(guest, op).iter());
            let target = to.as_register().or(all_written.into_iter().find(|&it| !guest.abi.flags.contains(it)));
            if let Some(register) = target
                && (from == pointer || copies.is_some())
            {
                let ends = copies.unwrap_or_default() - Some(register).into();
                self.pending = Some((values.at, Allocation { register, ends }));
                self.results = Some(register).into();
                return;
            }
        }
        // The rest of the subtraction's own instruction only moves its result into place.
        if self.pending.as_ref().is_some_and(|(at, _)| *at == values.at) {
            return;
        }
        let is_move = matches!(op, Op::Unary { op: Unary::Mov, .. });
        let keeps_result = match *op {
            Op::Binary { op: micro::Binary::And, b, .. } => {
                let is_small = |mask| (-MARGIN / 2..0).contains(&micro::sign_extend(mask, b.bits));
                matches!(values.get(b), Value::Const(mask) if is_small(mask))
            }
            _ => is_move,
        };
        self.results =
            if keeps_result && read.intersects(self.results) { self.results | written } else { self.results - written };
        self.copies.retain(|copies| is_move || !copies.intersects(read));
        for copies in &mut self.copies {
            *copies = if copies.intersects(read) { *copies | written } else { *copies - written };
        }
        if written.contains(pointer) {
            self.copies.clear();
        } else if is_move && read.contains(pointer) {
            self.copies.push(written);
        }
    }

    /// Sees the stack pointer before and after an instruction that writes it.
    pub fn settle(
        &mut self,
        guest: &Guest,
        instruction: &Instruction,
        [before, after]: [Value; 2],
        growth: &mut Growth,
    ) -> Result<(), Reason> {
        let pointer = guest.abi.stack_pointer;
        let is_relative = instruction.ops.iter().any(|op| op.register_operands().contains(pointer));
        match (before, after) {
            (Value::Stack(_), Value::Stack(_)) => {}
            (_, Value::Stack(offset)) => {
                let writes = instruction.ops.iter().filter(|op| effects::writes(guest, op).contains(pointer)).count();
                for at in instruction.starts() {
                    growth.restorations.insert(at, if writes == 1 { Some(offset) } else { None });
                }
            }
            (_, Value::Allocated(offset)) if is_relative && offset.abs() <= MARGIN / 2 => {}
            (_, Value::Allocated(_)) => return Err(Reason::VariableFrame),
            _ => {
                let Some((at, allocation)) = self.pending.clone().filter(|_| self.results.contains(pointer)) else {
                    return Err(Reason::VariableFrame);
                };
                growth.allocations.insert(at, allocation);
            }
        }
        Ok(())
    }
}
