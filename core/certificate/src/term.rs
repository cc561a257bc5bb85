//! The expressions in which a certificate states its facts.

use liftlab_ir::{BinaryOp, CastOp, Int, IntPredicate, Module, Numbering, Printer, Value};
use serde::{Deserialize, Serialize};

/// No integer that is read has more bits than this, or more digits.
pub const MAX_WIDTH: u32 = 1024;

/// An expression over both sides. Operations are LLVM's of the same name, without flags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Json", into = "Json")]
pub enum Term {
    /// An argument or instruction of the source: `%i`.
    Source(String),
    Target(String),
    Int(Int),
    /// Any other constant that one of the functions uses, with its type, as LLVM writes it: `ptr @table`.
    Constant(String),
    /// What a source alloca that does not escape holds, read as the type: `("%i.addr", "i32")`.
    Stored(String, String),
    /// The same from so many bytes into it: `("%point", 4)`.
    StoredAt(String, u32),
    /// What the source's memory holds at a pointer.
    Loaded(Box<Term>),
    /// The lanes of a vector, combined as by the `llvm.vector.reduce` of this name: `add`, `smax`.
    Reduce(String, Box<Term>),
    /// One lane of a vector, counted from 0.
    Lane(Box<Term>, u32),
    /// The target's count register of hardware loops, as an `i64`.
    CountRegister,
    Binary(BinaryOp, Box<Term>, Box<Term>),
    Compare(IntPredicate, Box<Term>, Box<Term>),
    /// `trunc`, `zext`, `sext` or `ptrtoint`, to an integer of this width, or `sitofp` to the IEEE float of this width.
    Cast(CastOp, Box<Term>, u32),
    Select(Box<Term>, Box<Term>, Box<Term>),
    /// A hint has an operator of this name, which is none of LLVM's. A fact with it is dropped.
    Unknown(String),
}

/// The name by which hints know a value or block, with its sigil.
pub fn name_of(module: &Module, value: impl Into<Value>) -> String {
    Printer::new(module, Numbering::Named).value(value.into())
}

impl Term {
    pub fn source(module: &Module, value: impl Into<Value>) -> Term {
        Term::operand(module, value.into(), Term::Source)
    }

    pub fn target(module: &Module, value: impl Into<Value>) -> Term {
        Term::operand(module, value.into(), Term::Target)
    }

    fn operand(module: &Module, value: Value, local: fn(String) -> Term) -> Term {
        match module.as_int(value) {
            Some(int) => Term::int(int),
            None if value.is_constant() => {
                Term::Constant(format!("{} {}", module.show_type(module.type_of(value)), name_of(module, value)))
            }
            None => local(name_of(module, value)),
        }
    }

    pub fn int(value: &Int) -> Term {
        Term::Int(value.clone())
    }

    /// A constant as LLVM writes it: `i32 -1`, `i1 true`, `ptr @table`.
    pub fn constant(text: String) -> Term {
        match parse_int(&text) {
            Some(int) => Term::Int(int),
            None => Term::Constant(text),
        }
    }

    pub fn binary(self, op: BinaryOp, other: Term) -> Term {
        Term::Binary(op, Box::new(self), Box::new(other))
    }

    pub fn compare(self, predicate: IntPredicate, other: Term) -> Term {
        Term::Compare(predicate, Box::new(self), Box::new(other))
    }

    pub fn cast(self, op: CastOp, width: u32) -> Term {
        Term::Cast(op, Box::new(self), width)
    }
}

pub(crate) fn spell_int(int: &Int) -> String {
    if int.width() == 1 { int.is_one().to_string() } else { int.to_string() }
}

fn parse_int(text: &str) -> Option<Int> {
    let (width, digits) = text.strip_prefix('i')?.split_once(' ')?;
    let width: u32 = width.parse().ok()?;
    if !(1..=MAX_WIDTH).contains(&width) || digits.len() > MAX_WIDTH as usize {
        return None;
    }
    match digits {
        "true" => Some(Int::one(width)),
        "false" => Some(Int::zero(width)),
        _ => Int::parse(width, digits, 10),
    }
}

/// A term as a hint writes it, with LLVM's words for operators and constants. This form is kept for good.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Json {
    Source(String),
    Target(String),
    Constant(String),
    Stored(String, String),
    StoredAt(String, u32),
    Loaded(Box<Term>),
    Reduce(String, Box<Term>),
    Lane(Box<Term>, u32),
    CountRegister,
    Binary(String, Box<Term>, Box<Term>),
    Compare(String, Box<Term>, Box<Term>),
    Cast(String, Box<Term>, u32),
    Select(Box<Term>, Box<Term>, Box<Term>),
}

impl From<Json> for Term {
    fn from(json: Json) -> Term {
        match json {
            Json::Source(name) => Term::Source(name),
            Json::Target(name) => Term::Target(name),
            Json::Constant(text) => Term::constant(text),
            Json::Stored(name, ty) => Term::Stored(name, ty),
            Json::StoredAt(name, offset) => Term::StoredAt(name, offset),
            Json::Loaded(pointer) => Term::Loaded(pointer),
            Json::Reduce(word, vector) => Term::Reduce(word, vector),
            Json::Lane(vector, index) => Term::Lane(vector, index),
            Json::CountRegister => Term::CountRegister,
            Json::Binary(word, a, b) => match BinaryOp::from_keyword(&word) {
                Some(op) => Term::Binary(op, a, b),
                None => Term::Unknown(word),
            },
            Json::Compare(word, a, b) => match IntPredicate::from_keyword(&word) {
                Some(predicate) => Term::Compare(predicate, a, b),
                None => Term::Unknown(word),
            },
            Json::Cast(word, inner, width) => match CastOp::from_keyword(&word) {
                Some(op) => Term::Cast(op, inner, width),
                None => Term::Unknown(word),
            },
            Json::Select(condition, yes, no) => Term::Select(condition, yes, no),
        }
    }
}

impl From<Term> for Json {
    fn from(term: Term) -> Json {
        match term {
            Term::Source(name) => Json::Source(name),
            Term::Target(name) => Json::Target(name),
            Term::Int(int) => Json::Constant(format!("i{} {}", int.width(), spell_int(&int))),
            Term::Constant(text) | Term::Unknown(text) => Json::Constant(text),
            Term::Stored(name, ty) => Json::Stored(name, ty),
            Term::StoredAt(name, offset) => Json::StoredAt(name, offset),
            Term::Loaded(pointer) => Json::Loaded(pointer),
            Term::Reduce(word, vector) => Json::Reduce(word, vector),
            Term::Lane(vector, index) => Json::Lane(vector, index),
            Term::CountRegister => Json::CountRegister,
            Term::Binary(op, a, b) => Json::Binary(op.keyword().to_owned(), a, b),
            Term::Compare(predicate, a, b) => Json::Compare(predicate.keyword().to_owned(), a, b),
            Term::Cast(op, inner, width) => Json::Cast(op.keyword().to_owned(), inner, width),
            Term::Select(condition, yes, no) => Json::Select(condition, yes, no),
        }
    }
}
