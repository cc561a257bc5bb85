//! Constants. The address of a global is a [`Value`] of its own, and may stand inside one.

use crate::{Block, Flags, Global, Int, Metadata, Op, Symbol, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstData {
    Int(Int),
    /// The bits of a float.
    Float(Int),
    /// `null`, `zeroinitializer` or the token `none`. A scalar integer or float is never this.
    Zero,
    Undef,
    Poison,
    /// An array of `i8`.
    Bytes(Box<[u8]>),
    /// The members of a struct, array or vector.
    Aggregate(Box<[Value]>),
    /// A vector with this in every lane.
    Splat(Value),
    Expr(Box<ConstExpr>),
    BlockAddress(Global, Block),
    /// `dso_local_equivalent @f` or `no_cfi @f`.
    Wrapped(&'static str, Global),
    /// A pointer signed for Arm's pointer authentication.
    PtrAuth(Box<[Value]>),
    /// Inline assembly, which can only be called. The options are the words between `asm` and the code.
    Asm {
        options: Box<[&'static str]>,
        code: Symbol,
        constraints: Symbol,
    },
    /// Metadata as an argument of an intrinsic.
    Metadata(Metadata),
}

/// An operation on constants whose result only the linker knows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Box<[Value]>,
    /// The offsets from a `getelementptr` that may be accessed.
    pub in_range: Option<(i64, i64)>,
}

impl ConstData {
    /// The constants that this one is directly made of.
    pub fn parts(&self) -> &[Value] {
        match self {
            ConstData::Aggregate(parts) | ConstData::PtrAuth(parts) => parts,
            ConstData::Splat(part) | ConstData::Metadata(Metadata::Value(part)) => std::slice::from_ref(part),
            ConstData::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }
}
