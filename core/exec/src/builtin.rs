//! The intrinsics that can be run, by name.

use liftlab_ir::meaning::{self, Intrinsic, Overflowing};
use liftlab_ir::{BinaryOp, FloatOp};

use crate::library::MathFunction;

#[derive(Clone, Copy)]
pub(crate) enum Builtin {
    Pure(Intrinsic),
    Overflowing(Overflowing),
    Math(MathFunction),
    Vector(VectorOp),
    IsFloatClass,
    Nothing,
    /// Gives its first argument.
    Identity,
    Constant(u64),
    Assume,
    Trap,
    Copy {
        may_overlap: bool,
    },
    Fill,
    Lifetime {
        starts: bool,
    },
    ObjectSize,
    PointerMask,
    LoadRelative,
    StackSave,
    StackRestore,
    /// The stack pointer on entry. No argument lies on a stack here, so it is an address that reaches nothing.
    EntryPointer,
    VaStart,
    VaCopy,
    TypeId,
    SetLoopCount,
    DecrementLoopCount,
    /// The form of hardware loops that keeps its count in a value.
    TestLoopCount,
    DecrementLoopValue,
}

impl Builtin {
    /// The intrinsic with this name after `llvm.`, which may end in type suffixes.
    pub fn named(name: &str, arity: usize) -> Option<Builtin> {
        let stems = std::iter::once(name).chain(name.rmatch_indices('.').map(|(end, _)| &name[..end]));
        stems.into_iter().find_map(|stem| Self::with_stem(stem, arity))
    }

    fn with_stem(stem: &str, arity: usize) -> Option<Builtin> {
        use Builtin::*;
        Some(match stem {
            "donothing" | "sideeffect" | "prefetch" | "dbg" | "va_end" | "fake.use" | "var.annotation" => Nothing,
            "experimental.noalias.scope.decl" | "invariant.end" | "pseudoprobe" | "x86.sse2.pause" => Nothing,
            "expect" | "ssa.copy" | "annotation" | "ptr.annotation" | "threadlocal.address" => Identity,
            "launder.invariant.group" | "strip.invariant.group" | "arithmetic.fence" | "start.loop.iterations" => {
                Identity
            }
            "is.constant" | "invariant.start" => Constant(0),
            // Scalable vectors have their least length, and floats round to the nearest.
            "vscale" | "get.rounding" => Constant(1),
            "is.fpclass" => IsFloatClass,
            "assume" => Assume,
            "trap" | "debugtrap" | "ubsantrap" => Trap,
            "memcpy" => Copy { may_overlap: false },
            "memmove" => Copy { may_overlap: true },
            "memset" => Fill,
            "lifetime.start" => Lifetime { starts: true },
            "lifetime.end" => Lifetime { starts: false },
            "objectsize" => ObjectSize,
            "ptrmask" => PointerMask,
            "load.relative" => LoadRelative,
            "addressofreturnaddress" | "sponentry" | "eh.dwarf.cfa" => EntryPointer,
            "stacksave" => StackSave,
            "stackrestore" => StackRestore,
            "va_start" => VaStart,
            "va_copy" => VaCopy,
            "eh.typeid.for" => TypeId,
            "set.loop.iterations" | "test.set.loop.iterations" => SetLoopCount,
            "loop.decrement" => DecrementLoopCount,
            "test.start.loop.iterations" => TestLoopCount,
            "loop.decrement.reg" => DecrementLoopValue,
            _ => {
                let pure = Intrinsic::from_keyword(stem).filter(|intrinsic| intrinsic.arity() == arity).map(Pure);
                let others = || VectorOp::named(stem).map(Vector).or_else(|| MathFunction::named(stem).map(Math));
                return pure.or_else(|| meaning::Overflowing::from_keyword(stem).map(Overflowing)).or_else(others);
            }
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Reduction {
    Integer(BinaryOp),
    Float(FloatOp),
    Extreme(Intrinsic),
}

#[derive(Clone, Copy)]
pub(crate) enum VectorOp {
    Reduce(Reduction),
    /// With one pointer for consecutive lanes, or one for each lane.
    MaskedLoad,
    MaskedStore,
    Reverse,
    Steps,
    ActiveLanes,
    Extract,
    Insert,
}

impl VectorOp {
    pub fn named(stem: &str) -> Option<VectorOp> {
        if let Some(name) = stem.strip_prefix("vector.reduce.") {
            let extreme = match name {
                "fmax" => Some(Intrinsic::MaxNum),
                "fmin" => Some(Intrinsic::MinNum),
                _ => Intrinsic::from_keyword(name.strip_prefix('f').unwrap_or(name)).filter(|found| found.arity() == 2),
            };
            let integer = BinaryOp::from_keyword(name).filter(|op| op.is_commutative()).map(Reduction::Integer);
            let float = FloatOp::from_keyword(name).map(Reduction::Float);
            return integer.or(float).or(extreme.map(Reduction::Extreme)).map(VectorOp::Reduce);
        }
        Some(match stem {
            "masked.load" | "masked.gather" => VectorOp::MaskedLoad,
            "masked.store" | "masked.scatter" => VectorOp::MaskedStore,
            "vector.reverse" => VectorOp::Reverse,
            "stepvector" => VectorOp::Steps,
            "get.active.lane.mask" => VectorOp::ActiveLanes,
            "vector.extract" => VectorOp::Extract,
            "vector.insert" => VectorOp::Insert,
            _ => return None,
        })
    }
}
