//! A closer look at one thing in the step that is shown: a value, a loop, a guest instruction or the certificate.

use serde::{Deserialize, Serialize};

use super::Remark;

/// Where a value is defined and used, on one side of the comparison.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Mentions {
    /// As it is spelt, without its sigil, since a label is defined without one.
    pub name: String,
    pub definition_row: Option<usize>,
    pub use_rows: Vec<usize>,
    /// The same in words, with line numbers.
    pub summary: String,
}

/// A loop's trip count, and what each transform would do to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LoopReport {
    pub function: String,
    pub header: String,
    /// A sentence on the count, or on why there is none.
    pub trips: String,
    pub offers: Vec<Offer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Offer {
    /// A heading. The offers of one group come together.
    pub group: String,
    pub title: String,
    pub pipeline: String,
    pub is_legal: bool,
    /// What it would do, or why it would not.
    pub remark: Remark,
    /// The pipeline that does it all the same, if one does.
    pub forced: Option<String>,
    /// The pipeline that does it after a promise that pointers do not overlap, if that is all that it lacks, or removes a test.
    pub assuming: Option<String>,
}

/// One guest instruction, and the CPU state as the lifter has mapped it by then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CpuView {
    pub guest: String,
    /// Its place among the function's instructions, from 0.
    pub index: usize,
    pub count: usize,
    /// In hexadecimal.
    pub address: String,
    pub bytes: String,
    pub text: String,
    pub micro_ops: Vec<String>,
    /// The whole struct, in order of offset.
    pub fields: Vec<CpuField>,
    pub accesses: Vec<CpuAccess>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CpuField {
    /// `None` for padding.
    pub name: Option<String>,
    pub offset: u64,
    pub size: u64,
    /// Its global, if this instruction or an earlier one has given it one.
    pub global: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CpuAccess {
    /// An index into the fields.
    pub field: usize,
    pub is_write: bool,
    pub offset: u64,
    pub size: u64,
    /// The bits of the field's value that it covers, in hexadecimal.
    pub mask: String,
    pub shift: u64,
}

/// A step's certificate for one function, in words. None of it is trusted: the checker decides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ProofView {
    pub invariants: Vec<Invariant>,
    /// What it says of no block in particular.
    pub facts: Vec<String>,
    /// If it changes the order of trips: how each loop counts, and which old trip each new one stands for.
    pub order: Vec<String>,
    pub sheet: HintSheet,
    /// The text of the hint's file.
    pub hint: String,
}

/// A hint laid over its two functions, as Crellvm's walk goes through them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HintSheet {
    /// `ACTUAL`, `ADMITTED` or `FAIL`, and the reason for one of the latter.
    pub return_code: String,
    pub description: String,
    /// The values that the two sides need not agree on anywhere.
    pub may_differ: Vec<String>,
    /// There are none if the hint has no argument for the walk.
    pub rows: Vec<HintRow>,
    pub lines_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HintRow {
    pub kind: HintRowKind,
    /// What it says of both sides, such as the name of a rule.
    pub note: String,
    /// What it has in the source, and in the target.
    pub sides: [Vec<String>; 2],
    /// The further facts of an assertion, which the one above it has too.
    pub carried: [Vec<String>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum HintRowKind {
    /// A label.
    Block,
    /// Two instructions that face each other, or all phis. A side without any has a nop.
    Code,
    /// A rule that is applied after the code above, with what it concludes.
    Rule,
    /// What holds from there until the next code.
    Assertion,
    /// Why the walk goes no further.
    Fault,
}

/// What holds each time that the old code is at one block and the new code at another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Invariant {
    pub before: String,
    pub after: String,
    /// How many old trips one new trip stands for.
    pub trips: u32,
    /// `old(%i)` is a value from before the step.
    pub facts: Vec<String>,
}
