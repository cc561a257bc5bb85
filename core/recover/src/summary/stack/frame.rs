//! What the walk finds out about a function's frame.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use liftlab_machine::{Register, Registers};

use super::{Growth, Overreach};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variadic {
    /// The offset at which the unnamed arguments begin.
    pub start: i64,
    /// How many integer arguments are named.
    pub named: usize,
}

/// Offsets count from the stack pointer on entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// The bytes below that pointer which the function uses, and those above it.
    pub size: u64,
    pub incoming: u64,
    /// How many of those above are only taken in case they are arguments, and may as well be the caller's variables.
    pub(in crate::summary) doubtful: u64,
    /// That of its lowest byte: the ABI's, or more if the function realigns its stack.
    pub alignment: u64,
    /// Slots that belong to no variable: saved registers, and the stack arguments of known callees.
    pub private: BTreeSet<i64>,
    /// Those of them that are arguments. A copy of a struct may fill these through a pointer.
    pub outgoing: BTreeSet<i64>,
    /// It keeps a frame pointer, and reloads what it has just stored: every variable has a slot.
    pub is_unoptimized: bool,
    /// It also computes with no argument before it has stored it, as optimized code with a frame pointer would.
    pub is_surely_unoptimized: bool,
    /// The scalar variables that debug information places here, and whose addresses are never taken.
    pub scalars: Vec<Range<i64>>,
    /// The name of each scalar variable that it places here, by its offset.
    pub names: BTreeMap<i64, String>,
    /// A call may return a second time, and the function then counts on finding its variables as it last wrote them.
    pub is_reentered: bool,
    pub growth: Growth,
    pub(in crate::summary) overreach: Option<Overreach>,
    /// Nothing lies between the last local variable and the first argument, so the end of one may be the other.
    pub shares_top: bool,
    pub variadic: Option<Variadic>,
    /// The instructions that save a register, which is no use of it, with that register.
    pub saves: BTreeSet<(u64, Register)>,
    /// The instructions that put unnamed arguments where `va_arg` finds them.
    pub spills: BTreeSet<u64>,
    pub(in crate::summary) stored: BTreeSet<i64>,
    pub(in crate::summary) loaded: BTreeSet<i64>,
    /// What is pushed, and is no saved register, is meant for a callee even if it is popped afterwards.
    pub(in crate::summary) pushed: BTreeSet<i64>,
    /// The arguments that are stored to the frame as they came.
    pub homed: Registers,
}

impl Frame {
    /// Takes the bytes above the frame up to an offset, in case they are arguments.
    pub(in crate::summary) fn take_in_case(&mut self, end: u64) {
        self.doubtful += end.saturating_sub(self.incoming);
        self.incoming = self.incoming.max(end);
    }
}
