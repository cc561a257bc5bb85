//! What instructions do, and the flags that they may carry.

use crate::{Align, CallSite, Symbol, Type};

keywords! {
    /// An operation on two integers, or two vectors of them.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    }
}

impl BinaryOp {
    /// These operations are associative as well.
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    /// Whether some operands make the behaviour undefined.
    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }
}

keywords! {
    /// An operation on two floats, or two vectors of them.
    FloatOp { Add = "fadd", Sub = "fsub", Mul = "fmul", Div = "fdiv", Rem = "frem" }
}

keywords! {
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
        BitCast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

keywords! {
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that says the same of the operands in the other order.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// The same comparison, of signed or of unsigned numbers.
    pub fn with_sign(self, signed: bool) -> Self {
        use IntPredicate::*;
        let (unsigned_form, signed_form) = match self {
            Eq | Ne => (self, self),
            Ugt | Sgt => (Ugt, Sgt),
            Uge | Sge => (Uge, Sge),
            Ult | Slt => (Ult, Slt),
            Ule | Sle => (Ule, Sle),
        };
        if signed { signed_form } else { unsigned_form }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether it holds of operands that compare like this.
    #[inline]
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }
}

keywords! {
    /// The variants count up in four bits, which accept: equal (1), greater (2), less (4) and unordered (8).
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    pub fn swapped(self) -> Self {
        let bits = self as usize;
        Self::ALL[bits & 9 | (bits & 2) << 1 | (bits & 4) >> 1]
    }

    /// Whether it holds of operands that compare like this; `None` if either is a NaN.
    pub fn accepts(self, order: Option<std::cmp::Ordering>) -> bool {
        use std::cmp::Ordering::*;
        let bit = match order {
            Some(Equal) => 1,
            Some(Greater) => 2,
            Some(Less) => 4,
            None => 8,
        };
        self as u8 & bit != 0
    }
}

keywords! {
    /// The ordering of an atomic operation.
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    /// What `atomicrmw` does to memory.
    AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat", FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin",
        FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

impl AtomicOp {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

/// How an instruction reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    /// `None` unless it is atomic.
    pub ordering: Option<Ordering>,
    pub scope: Option<Symbol>,
}

impl Access {
    pub fn plain(align: Align) -> Self {
        Self { align, ordering: None, scope: None }
    }
}

/// An operation. Each variant's comment lists its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `a, b`
    Binary(BinaryOp),
    /// `a, b`
    Float(FloatOp),
    /// `a`
    FNeg,
    /// `a, b`
    ICmp(IntPredicate),
    /// `a, b`
    FCmp(FloatPredicate),
    /// `a`
    Cast(CastOp),
    /// `condition, if true, if false`
    Select,
    /// `value, block` for each edge into the block
    Phi,
    /// `a`
    Freeze,
    /// nothing, or `count`
    Alloca { allocated: Type, align: Align },
    /// `pointer`
    Load(Access),
    /// `value, pointer`
    Store(Access),
    /// `pointer, index…`; the first index counts in units of the type
    Gep(Type),
    /// `pointer, value`
    AtomicRmw(AtomicOp, Access),
    /// `pointer, expected, new`; the ordering is the one on failure
    CmpXchg(Access, Ordering),
    /// nothing; the alignment means nothing
    Fence(Access),
    /// `list`
    VaArg,
    /// `vector, index`
    ExtractElement,
    /// `vector, element, index`
    InsertElement,
    /// `a, b, constant mask`
    ShuffleVector,
    /// `aggregate, constant index…`
    ExtractValue,
    /// `aggregate, member, constant index…`
    InsertValue,
    /// `callee, argument…, bundle operand…`
    Call(CallSite),
    /// as for a call, then `normal block, unwind block`
    Invoke(CallSite),
    /// as for a call, then `fall-through block, other block…`
    CallBr(CallSite),
    /// `clause…`; one of array type is a filter, any other a catch
    LandingPad,
    /// `exception`
    Resume,
    /// `parent, handler…`, and the unwind block unless it unwinds to the caller
    CatchSwitch { unwinds_to_caller: bool },
    /// `catchswitch, argument…`
    CatchPad,
    /// `parent, argument…`
    CleanupPad,
    /// `catchpad, block`
    CatchRet,
    /// `cleanuppad`, and the unwind block unless it unwinds to the caller
    CleanupRet,
    /// `block`
    Br,
    /// `condition, block if true, block if false`
    CondBr,
    /// `value, default block`, then `constant, block` for each case
    Switch,
    /// `address, block…`
    IndirectBr,
    /// nothing, or `value`
    Ret,
    /// nothing
    Unreachable,
}

impl Op {
    pub fn keyword(self) -> &'static str {
        match self {
            Op::Binary(op) => op.keyword(),
            Op::Float(op) => op.keyword(),
            Op::Cast(op) => op.keyword(),
            Op::FNeg => "fneg",
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Phi => "phi",
            Op::Freeze => "freeze",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Gep(_) => "getelementptr",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::CmpXchg(..) => "cmpxchg",
            Op::Fence(_) => "fence",
            Op::VaArg => "va_arg",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue => "extractvalue",
            Op::InsertValue => "insertvalue",
            Op::Call(_) => "call",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::LandingPad => "landingpad",
            Op::Resume => "resume",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
            Op::CatchRet => "catchret",
            Op::CleanupRet => "cleanupret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Ret => "ret",
            Op::Unreachable => "unreachable",
        }
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Br | CondBr | Switch | IndirectBr | Ret | Unreachable | Invoke(_) | CallBr(_))
            || matches!(self, Resume | CatchSwitch { .. } | CatchRet | CleanupRet)
    }

    /// Whether this begins a block that only unwinding may reach.
    pub fn is_pad(self) -> bool {
        matches!(self, Op::LandingPad | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad)
    }

    /// Whether the result depends on the operands alone. Such an operation has no effect, though a division can have
    /// undefined behaviour. `freeze` is not one, since each execution chooses anew.
    #[inline]
    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(self, Binary(_) | Float(_) | FNeg | ICmp(_) | FCmp(_) | Cast(_) | Select | Gep(_))
            || matches!(self, ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue)
    }

    #[inline]
    pub fn call_site(self) -> Option<CallSite> {
        match self {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => Some(site),
            _ => None,
        }
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) => Some(access),
            _ => None,
        }
    }

    pub fn allowed_flags(self) -> Flags {
        use {BinaryOp::*, CastOp::*};
        match self {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Cast(ZExt | UiToFp) => Flags::NNEG,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Op::Float(_) | Op::FNeg | Op::FCmp(_) | Op::Cast(FpTrunc | FpExt) | Op::Select | Op::Phi => Flags::FAST,
            Op::Call(_) => Flags::FAST | Flags::TAIL_KINDS,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => Flags::VOLATILE,
            Op::CmpXchg(..) => Flags::WEAK | Flags::VOLATILE,
            Op::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR,
            Op::LandingPad => Flags::CLEANUP,
            _ => Flags::empty(),
        }
    }
}

bitflags::bitflags! {
    /// The one-word options of an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Implies what `NUSW` says, whether or not that is set.
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        const ARCP = 1 << 11;
        const CONTRACT = 1 << 12;
        const AFN = 1 << 13;
        const REASSOC = 1 << 14;
        const VOLATILE = 1 << 15;
        const WEAK = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        const CLEANUP = 1 << 19;
        const TAIL = 1 << 20;
        const MUSTTAIL = 1 << 21;
        const NOTAIL = 1 << 22;

        /// `NNAN` to `REASSOC`.
        const FAST = 0x7f << 8;
        /// `NUW` to `NINF`: the promises whose breach makes the result poison.
        const POISONING = 0x3ff;
        const TAIL_KINDS = 7 << 20;
    }
}

impl Flags {
    /// The words of the flags, in the order in which they are printed.
    pub(crate) const WORDS: &[(Flags, &str)] = &[
        (Flags::INBOUNDS, "inbounds"),
        (Flags::NUSW, "nusw"),
        (Flags::NUW, "nuw"),
        (Flags::NSW, "nsw"),
        (Flags::EXACT, "exact"),
        (Flags::DISJOINT, "disjoint"),
        (Flags::NNEG, "nneg"),
        (Flags::SAMESIGN, "samesign"),
        (Flags::FAST, "fast"),
        (Flags::REASSOC, "reassoc"),
        (Flags::NNAN, "nnan"),
        (Flags::NINF, "ninf"),
        (Flags::NSZ, "nsz"),
        (Flags::ARCP, "arcp"),
        (Flags::CONTRACT, "contract"),
        (Flags::AFN, "afn"),
        (Flags::WEAK, "weak"),
        (Flags::VOLATILE, "volatile"),
        (Flags::INALLOCA, "inalloca"),
        (Flags::SWIFTERROR, "swifterror"),
        (Flags::CLEANUP, "cleanup"),
        (Flags::TAIL, "tail"),
        (Flags::MUSTTAIL, "musttail"),
        (Flags::NOTAIL, "notail"),
    ];

    pub fn from_keyword(word: &str) -> Option<Flags> {
        Self::WORDS.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
    }

    pub fn keywords(mut self) -> impl Iterator<Item = &'static str> {
        std::iter::from_fn(move || {
            let words = if self.is_empty() { &[] } else { Self::WORDS };
            let &(flags, word) = words.iter().find(|entry| self.contains(entry.0))?;
            // `fast` takes its parts with it.
            self.remove(flags);
            Some(word)
        })
    }
}
