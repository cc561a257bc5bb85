//! What a step takes for granted of a program.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A hint holds one as its sentence, so a sentence that has been released stays as it is.
///
/// To the checker, each is leave to rely on a condition of its own making, which it words itself. No verdict of
/// `conditional` quotes a hint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Assumption {
    CodeIsConstant,
    AbiIsKept,
    SecondResultShows,
    VectorsShow,
    FloatsShow,
    SavedSlotsArePrivate,
    VariablesLieApart,
    SinglesAreBoxed,
    CountedLoopsEnd,
    IndexStaysInTable,
    AddressStaysInSymbol,
    SumStaysInObject,
    FrameIsOwn,
    CalleesAreRight,
    MarksAreHarmless,
    /// Of the global with this name.
    UnusedElsewhere(String),
    PaddingIsUnread(String),
    /// A sentence of a hint that someone else wrote.
    Other(String),
}

const SENTENCES: &[(Assumption, &str)] = &[
    (Assumption::CodeIsConstant, "The code does not modify itself."),
    (Assumption::AbiIsKept, "Exported, imported and indirectly called functions keep to the ABI."),
    (
        Assumption::SecondResultShows,
        "An exported function returns a second register only if it writes it for no other purpose, treats it as one \
         of a pair, or gets it from a callee, or if a caller in the same file reads it.",
    ),
    (
        Assumption::VectorsShow,
        "A vector is passed or returned only if it was computed or loaded as one, or is used as one.",
    ),
    (
        Assumption::FloatsShow,
        "A function passes no float to one that is unknown, unless it or a function near it touches a float.",
    ),
    (Assumption::SavedSlotsArePrivate, "No pointer reaches a saved register or another function's stack arguments."),
    (
        Assumption::VariablesLieApart,
        "In unoptimized code, an argument's slot, a counter or base below every address that is taken, and the index \
         of a local array are no part of an object that is passed or indexed.",
    ),
    (Assumption::SinglesAreBoxed, "A float argument or result that is read as a single was passed as one."),
    (Assumption::CountedLoopsEnd, "A loop whose only exit waits for a 32-bit counter to equal a register does end."),
    (Assumption::IndexStaysInTable, "An index stays within its table."),
    (Assumption::AddressStaysInSymbol, "An address stays within the section or the symbol that it was made from."),
    (Assumption::SumStaysInObject, "An address plus a number points into the same object as the address."),
    (Assumption::FrameIsOwn, "A function's frame is reached only through addresses that the function has made."),
    (Assumption::CalleesAreRight, "The other functions that the step changes are right too."),
    (Assumption::MarksAreHarmless, "The attributes `\"thunk\"` and `nobuiltin` only keep LLVM from changing calls."),
];

impl Assumption {
    /// Whether a generated run may break it unnoticed. Such a run has buffers of its own, and runs the callees too.
    pub fn bears_on_runs(&self) -> bool {
        !matches!(self, Assumption::FrameIsOwn | Assumption::CalleesAreRight | Assumption::MarksAreHarmless)
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Assumption::UnusedElsewhere(global) => write!(f, "no other module uses `{global}`"),
            Assumption::PaddingIsUnread(global) => write!(f, "the padding of `{global}` is never read"),
            Assumption::Other(sentence) => f.write_str(sentence),
            _ => {
                let row = SENTENCES.iter().find(|(assumption, _)| assumption == self);
                f.write_str(row.expect("each other assumption has a row").1)
            }
        }
    }
}

impl From<Assumption> for String {
    fn from(assumption: Assumption) -> String {
        assumption.to_string()
    }
}

impl From<String> for Assumption {
    fn from(sentence: String) -> Assumption {
        let global = sentence.split('`').nth(1).unwrap_or_default();
        let of_global = [Assumption::UnusedElsewhere(global.into()), Assumption::PaddingIsUnread(global.into())];
        let mut known = SENTENCES.iter().map(|(assumption, _)| assumption).chain(&of_global);
        match known.find(|assumption| assumption.to_string() == sentence) {
            Some(assumption) => assumption.clone(),
            None => Assumption::Other(sentence),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_read_as_what_it_says_and_written_as_it_was() {
        let cases = [
            ("An index stays within its table.", Assumption::IndexStaysInTable),
            ("no other module uses `@cpu`", Assumption::UnusedElsewhere("@cpu".into())),
            ("the padding of `@cpu` is never read", Assumption::PaddingIsUnread("@cpu".into())),
            ("`@f` is never called", Assumption::Other("`@f` is never called".into())),
        ];
        for (sentence, assumption) in cases {
            assert_eq!(Assumption::from(sentence.to_owned()), assumption);
            assert_eq!(String::from(assumption), sentence);
        }
    }
}
