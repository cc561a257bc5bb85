//! A function in the form that is run: short operations on numbered slots.
//!
//! Each argument, instruction and constant operand has its own run of slots in the frame. An instruction becomes one or
//! more operations, such as one for each lane of a vector or each index of a `getelementptr`. None of them changes an
//! operand, so if one meets a surprise, the instruction can be done again from its start.

mod control;
mod decode;

use liftlab_ir::meaning::{Intrinsic, Scalar};
use liftlab_ir::{BinaryOp, Block, CastOp, Flags, FloatKind, FloatOp, FloatPredicate, Inst, IntPredicate, Map, Value};

pub(crate) use self::decode::{decode, starts_dormant};
use crate::contract::Contract;
use crate::interface::Interface;
use crate::memory::FunctionId;
use crate::word::Word;

/// The position of a word in a frame.
pub(crate) type Slot = u32;

#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Micro>,
    /// The instruction that each operation is part of.
    pub insts: Vec<Inst>,
    /// The first slot of each argument and instruction. The arguments come first, in order.
    pub slots: Map<Value, Slot>,
    /// The first operation of each block.
    pub starts: Map<Block, u32>,
    /// The frame ends with these.
    pub constants: Vec<Word>,
    pub frame_size: usize,
    pub edges: Vec<Edge>,
    pub switches: Vec<Switch>,
    pub calls: Vec<CallSite>,
    pub contracts: Vec<Contract>,
    pub intrinsics: Vec<(Intrinsic, Scalar, Scalar, Flags)>,
}

/// An operation, which reads the slots `a` and `b` and writes the slot `to`, as far as its kind needs them.
#[derive(Clone, Copy)]
pub(crate) struct Micro {
    pub kind: Kind,
    pub to: Slot,
    pub a: Slot,
    pub b: Slot,
    /// 1 for the first operation of an instruction, and 0 for the others.
    pub steps: u8,
}

/// A `u8` is a width in bits, unless it has another name. A `u32` without a name indexes a table of the [`Code`].
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Kind {
    Copy,
    Freeze,
    Binary(BinaryOp, u8, Flags),
    Compare(IntPredicate, u8, Flags),
    Resize(CastOp, u8, u8, Flags),
    Float(FloatOp, FloatKind, Flags),
    FloatCompare(FloatPredicate, FloatKind, Flags),
    MultiplyAdd {
        kind: FloatKind,
        flags: Flags,
        third: Slot,
    },
    Negate(FloatKind, Flags),
    /// A cast from or to a float. A side without a kind is an integer of the width.
    Convert(CastOp, Option<FloatKind>, Option<FloatKind>, u8, Flags),
    Intrinsic {
        table: u32,
        third: Slot,
    },
    Select {
        condition: Slot,
    },
    /// Exposes the allocation of `a`.
    Expose,
    /// `a` plus `b` times the stride.
    Offset {
        width: u8,
        flags: Flags,
        stride: u32,
    },
    Alloca {
        dormant: bool,
        align: u32,
        size: u32,
    },
    Lifetime {
        starts: bool,
    },
    /// From `a`.
    Load(Transfer),
    /// `b` to `a`.
    Store(Transfer),
    /// Holds `a` to a contract.
    Check(u32),
    Jump(u32),
    Branch(u32, u32),
    Switch(u32),
    Call(u32),
    /// Returns the value that starts at `a`.
    Return,
    /// Counts the instruction that it is the first operation of, and reports its access to memory.
    Watch,
    /// An instruction that only its full definition runs.
    General,
}

/// A scalar of 1, 2, 4 or 8 bytes, at an offset from a pointer that must be aligned.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub bytes: u8,
    pub is_pointer: bool,
    pub offset: u16,
    pub align: u32,
}

pub(crate) struct Edge {
    pub block: Block,
    pub start: u32,
    /// What the phis do, as copies to a slot from a slot, in order.
    pub moves: Vec<(Slot, Slot)>,
}

pub(crate) struct Switch {
    /// Each value with its edge, in order of value.
    pub cases: Vec<(u64, u32)>,
    pub default: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Slot(Slot),
    /// A constant that must be evaluated at each use, because it has `undef` in it or fails.
    Fresh(Value),
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Direct(FunctionId),
    Indirect(Source),
}

pub(crate) struct CallSite {
    pub callee: Callee,
    pub arguments: Vec<Source>,
    pub interface: Interface,
    /// Whether it is `musttail`, and so takes the place of its caller's frame.
    pub replaces_caller: bool,
    /// Whether it is an `invoke`.
    pub ends_block: bool,
}
