//! What a hint is made of: expressions, facts about them, and commands that place facts and rules in a function.
//!
//! The reader makes these from JSON, the writer and the walk from the IR. Two that are equal mean the same.

mod commands;
mod of_ir;
mod wording;

use std::sync::Arc;

use liftlab_ir::{BinaryOp, CastOp, Flags, FloatKind, FloatOp, FloatPredicate, Int, IntPredicate};

pub(crate) use self::commands::{Field, Outline, Place, Position, Range, Rule};

pub(crate) type Name = Arc<str>;

/// One of the two functions. `scope as usize` indexes a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    Source,
    Target,
}

impl Scope {
    pub const BOTH: [Scope; 2] = [Scope::Source, Scope::Target];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tag {
    /// One of the program's.
    Physical,
    /// The same, as it was before the latest phis.
    Previous,
    /// One that exists only in the proof.
    Ghost,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register {
    pub tag: Tag,
    pub name: Name,
}

impl Register {
    pub fn new(tag: Tag, name: &str) -> Self {
        Self { tag, name: name.into() }
    }

    pub fn previous(&self) -> Self {
        let tag = if self.tag == Tag::Physical { Tag::Previous } else { self.tag };
        Self { tag, name: self.name.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    Pointer,
    /// Without its `%`.
    Named(Name),
    Array(u64, Arc<Type>),
    Struct(Arc<[Type]>),
    /// The result, the parameters, and whether there may be more.
    Function(Arc<Type>, Arc<[Type]>, bool),
    /// One that Crellvm cannot spell, as text.
    Other(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Int(Int),
    /// The bits of a `float` or a `double`.
    Float(Int),
    Undef(Type),
    Zero(Type),
    /// With the type of its contents.
    Global(Name, Type),
    Operation(Arc<Operation>),
    /// One that Crellvm cannot spell, as text.
    Other(Name),
}

/// An operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    Register(Register),
    Constant(Constant),
}

impl Atom {
    pub fn int(value: Int) -> Atom {
        Atom::Constant(Constant::Int(value))
    }

    pub fn as_int(&self) -> Option<&Int> {
        if let Atom::Constant(Constant::Int(value)) = self { Some(value) } else { None }
    }

    pub fn as_register(&self) -> Option<&Register> {
        if let Atom::Register(register) = self { Some(register) } else { None }
    }

    pub fn previous(&self) -> Atom {
        match self {
            Atom::Register(register) => Atom::Register(register.previous()),
            constant => constant.clone(),
        }
    }

    pub fn expr(&self) -> Expr {
        Expr::Atom(self.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Binary(BinaryOp),
    Float(FloatOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Cast(CastOp),
    Select,
    /// What memory holds now, whatever the alignment.
    Load,
    Gep {
        element: Type,
        in_bounds: bool,
    },
    /// With the indices.
    Extract(Vec<u64>),
    Insert(Vec<u64>),
    /// One that Crellvm cannot spell, by its keyword.
    Other(&'static str),
}

/// Stands for the flags of an operation whose JSON gives none, as Crellvm's own does not. The walk guesses them.
pub(crate) const UNSTATED: Flags = Flags::from_bits_retain(1 << 31);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub code: Code,
    /// All but `inbounds`, which Crellvm knows, and which is a part of the code.
    pub flags: Flags,
    pub operands: Vec<(Type, Atom)>,
    pub result: Type,
}

impl Operation {
    /// One of two operands, without flags.
    pub fn of_two(code: Code, ty: Type, a: Atom, b: Atom) -> Self {
        let result = if matches!(code, Code::ICmp(_) | Code::FCmp(_)) { Type::Int(1) } else { ty.clone() };
        Self { code, flags: Flags::empty(), operands: vec![(ty.clone(), a), (ty, b)], result }
    }

    pub fn load(ty: Type, pointer: Atom) -> Self {
        Self { code: Code::Load, flags: Flags::empty(), operands: vec![(Type::Pointer, pointer)], result: ty }
    }

    pub fn operand(&self, index: usize) -> &Atom {
        &self.operands[index].1
    }

    pub fn expr(&self) -> Expr {
        Expr::Operation(Arc::new(self.clone()))
    }

    /// Whether the other is this one but for flags that it lacks, and so refines it.
    pub fn weakens_to(&self, other: &Operation) -> bool {
        self.code == other.code
            && self.operands == other.operands
            && self.result == other.result
            && self.flags.contains(other.flags)
    }

    /// Whether two runs on the same operands may differ: in the bits of a NaN, or by what a fast-math flag allows.
    pub fn makes_a_choice(&self) -> bool {
        matches!(self.code, Code::Float(_) | Code::Cast(CastOp::FpTrunc | CastOp::FpExt))
            || self.flags.intersects(Flags::FAST - Flags::POISONING)
    }

    /// The same with its operands exchanged, if that can be said.
    pub fn swapped(&self) -> Option<Operation> {
        let code = match self.code {
            Code::Binary(op) if op.is_commutative() => Code::Binary(op),
            Code::ICmp(predicate) => Code::ICmp(predicate.swapped()),
            Code::FCmp(predicate) => Code::FCmp(predicate.swapped()),
            _ => return None,
        };
        Some(Operation { code, operands: self.operands.iter().rev().cloned().collect(), ..self.clone() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Atom(Atom),
    Operation(Arc<Operation>),
    /// Short for the instruction that defines a register. The walk spells it out before it starts.
    Definition(Name, Scope),
}

impl Expr {
    pub fn as_atom(&self) -> Option<&Atom> {
        if let Expr::Atom(atom) = self { Some(atom) } else { None }
    }

    pub fn as_register(&self) -> Option<&Register> {
        self.as_atom()?.as_register()
    }

    pub fn as_operation(&self) -> Option<&Operation> {
        if let Expr::Operation(operation) = self { Some(operation) } else { None }
    }

    pub fn registers(&self) -> impl Iterator<Item = &Register> {
        let operands = self.as_operation().map_or(&[][..], |operation| &operation.operands);
        self.as_register().into_iter().chain(operands.iter().filter_map(|(_, atom)| atom.as_register()))
    }

    pub fn map(&self, change: impl Fn(&Atom) -> Atom) -> Expr {
        match self {
            Expr::Atom(atom) => Expr::Atom(change(atom)),
            Expr::Operation(operation) => {
                let mut changed = Operation::clone(operation);
                for (_, atom) in &mut changed.operands {
                    *atom = change(atom);
                }
                Expr::Operation(Arc::new(changed))
            }
            Expr::Definition(..) => self.clone(),
        }
    }

    pub fn replacing(&self, old: &Atom, new: &Atom) -> Expr {
        self.map(|atom| if atom == old { new.clone() } else { atom.clone() })
    }

    pub fn weakens_to(&self, other: &Expr) -> bool {
        match (self, other) {
            (Expr::Operation(own), Expr::Operation(other)) => own.weakens_to(other),
            _ => self == other,
        }
    }

    pub fn loaded_pointer(&self) -> Option<&Atom> {
        match self {
            Expr::Operation(operation) if operation.code == Code::Load => Some(operation.operand(0)),
            _ => None,
        }
    }

    pub fn makes_a_choice(&self) -> bool {
        self.as_operation().is_some_and(Operation::makes_a_choice)
    }
}

/// Something that holds at a point.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    /// `a ≥ b`: on that side, `b` may take the place of `a`.
    Lessdef(Scope, Expr, Expr),
    /// Crellvm's `undef ≥ x`, which only mentions a register. It is no premise, since poison does not refine `undef`.
    Defined(Scope, Type, Register),
    /// The two point into different allocations. Crellvm's `Noalias` is read as this too.
    Diffblock(Scope, Atom, Atom),
    /// No other register, and no memory, points into its allocation.
    Unique(Scope, Register),
    /// The other side has no counterpart of its allocation.
    Private(Scope, Register),
    /// Its value in the target need not refine that in the source.
    Maydiff(Register),
}

impl Fact {
    pub fn scope(&self) -> Option<Scope> {
        match *self {
            Fact::Lessdef(scope, ..) | Fact::Defined(scope, ..) | Fact::Diffblock(scope, ..) => Some(scope),
            Fact::Unique(scope, _) | Fact::Private(scope, _) => Some(scope),
            Fact::Maydiff(_) => None,
        }
    }

    /// Whether it has a register of which the test holds.
    pub fn mentions(&self, mut test: impl FnMut(&Register) -> bool) -> bool {
        match self {
            Fact::Lessdef(_, a, b) => a.registers().chain(b.registers()).any(test),
            Fact::Diffblock(_, a, b) => a.as_register().into_iter().chain(b.as_register()).any(test),
            Fact::Defined(_, _, register) | Fact::Unique(_, register) | Fact::Private(_, register) => test(register),
            Fact::Maydiff(register) => test(register),
        }
    }
}
