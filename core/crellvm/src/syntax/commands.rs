//! Where the facts of a hint hold, and where its rules apply.

use liftlab_ir::{Int, OrderedSet};

use super::{Atom, Constant, Expr, Fact, Name, Register, Scope, Type};

/// All that a hint tells the walk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    pub nops: Vec<Position>,
    pub facts: Vec<(Fact, Range)>,
    /// Those at one step are applied in this order.
    pub rules: Vec<(Position, Rule)>,
}

impl Outline {
    /// The names of its rules that Crellvm lacks.
    pub fn own_rules(&self) -> Vec<&str> {
        let rules = self.rules.iter().map(|(_, rule)| rule).filter(|rule| !rule.is_crellvms());
        rules.map(|rule| &*rule.name).collect::<OrderedSet<_>>().into_iter().collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub scope: Scope,
    /// Without its `%`.
    pub block: Name,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// All phis as one step, on the edge from this block. It is empty where the edge does not matter.
    Phis { from: Name },
    /// The index counts neither phis nor nops. The name of the result is only for people.
    Command { index: usize, result: Name },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Range {
    Global,
    /// From just after one position until just before each of some others.
    Bounds(Position, Vec<Position>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    pub name: Name,
    pub fields: Vec<(Name, Field)>,
}

/// The sorts of a rule's fields. Crellvm spells a register or a constant in another way for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Expr(Expr),
    Value(Atom),
    Register(Register),
    Constant(Constant),
    Literal(Int),
    Type(Type),
    Size(u32),
    /// An opcode, a predicate or a kind of float, as in `BopAdd`.
    Word(Name),
}

impl Rule {
    pub fn new<const COUNT: usize>(name: &str, fields: [(&str, Field); COUNT]) -> Rule {
        Rule { name: name.into(), fields: fields.into_iter().map(|(key, field)| (key.into(), field)).collect() }
    }

    /// Ours are named as in `instcombine`, in lower case.
    pub fn is_crellvms(&self) -> bool {
        self.name.starts_with(|first: char| first.is_ascii_uppercase())
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|(name, _)| **name == *key).map(|(_, field)| field)
    }

    pub fn expr(&self, key: &str) -> Option<Expr> {
        Some(match self.field(key)? {
            Field::Expr(expr) => expr.clone(),
            Field::Value(atom) => atom.expr(),
            Field::Register(register) => Expr::Atom(Atom::Register(register.clone())),
            Field::Constant(constant) => Expr::Atom(Atom::Constant(constant.clone())),
            Field::Literal(value) => Expr::Atom(Atom::int(value.clone())),
            Field::Type(_) | Field::Size(_) | Field::Word(_) => return None,
        })
    }

    pub fn atom(&self, key: &str) -> Option<Atom> {
        self.expr(key)?.as_atom().cloned()
    }

    pub fn register(&self, key: &str) -> Option<Register> {
        self.expr(key)?.as_register().cloned()
    }

    /// A type, or a size as the integer of that width.
    pub fn ty(&self, key: &str) -> Option<Type> {
        match self.field(key)? {
            Field::Type(ty) => Some(ty.clone()),
            Field::Size(bits) => Some(Type::Int(*bits)),
            _ => None,
        }
    }

    /// LLVM's keyword for a word: `add` for `BopAdd`.
    pub fn keyword(&self, key: &str, prefix: &str) -> Option<String> {
        let Field::Word(word) = self.field(key)? else { return None };
        Some(word.strip_prefix(prefix)?.to_lowercase())
    }
}

impl Field {
    /// `CondUgt` for the keyword `ugt`.
    pub fn word(prefix: &str, keyword: &str) -> Field {
        Field::Word(format!("{prefix}{}{}", keyword[..1].to_uppercase(), &keyword[1..]).into())
    }
}
