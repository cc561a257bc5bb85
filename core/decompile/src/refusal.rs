//! What C cannot say.

use std::fmt;

use crate::limits;

/// Why a function or a variable has no C.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// An instruction, by its keyword.
    Instruction(&'static str),
    Intrinsic(String),
    Type(String),
    Constant(String),
    /// A type that C would pass or return in another way.
    Passing(String),
    /// The signature of a lifted function about which nothing is known.
    Registers,
    /// Anything else, as a noun.
    Feature(&'static str),
    TooManyLanes,
    TooDeep,
}

pub(crate) type Result<T> = std::result::Result<T, Reason>;

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Instruction(keyword) => write!(out, "plain C has no `{keyword}`"),
            Reason::Intrinsic(name) => write!(out, "plain C has no `llvm.{name}`"),
            Reason::Type(name) => write!(out, "plain C has no type `{name}`"),
            Reason::Constant(text) => write!(out, "plain C has no constant `{text}`"),
            Reason::Passing(name) => write!(out, "C would pass `{name}` in another way"),
            Reason::Registers => out.write_str(
                "its prototype is not known. Assume one, as `--guess` and `--prototype` do, or compile with `-g`",
            ),
            Reason::Feature(noun) => write!(out, "plain C cannot say {noun}"),
            Reason::TooManyLanes => {
                write!(out, "a value has more lanes or members than the limit of {}", limits::LANES)
            }
            Reason::TooDeep => write!(out, "its loops are nested deeper than the limit of {}", limits::LOOP_DEPTH),
        }
    }
}
