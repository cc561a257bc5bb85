//! Running one function on an input that a form, a counterexample or a path supplies.

use serde::{Deserialize, Serialize};

use super::{Fact, Picture, Segment, Side};

/// What a function is given. All of it is text that a user can edit.
///
/// A *value* is a number, `true`, `false`, `poison`, `null`, the address of a buffer or a global (`A`, `A+8`,
/// `@table-4`), which an integer can hold too, or the scalars of a vector or an aggregate in braces: `{1, 2}`. A NaN can
/// be given by its bits, as `nan:0xffc00000`, and an argument can be `undef`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct RunInput {
    /// A value for each parameter.
    pub arguments: Vec<String>,
    pub buffers: Vec<Buffer>,
    /// What the calls of functions without a body return, in order. Later calls return zero.
    pub results: Vec<String>,
    /// `BYTES,WAYS,LINE`. If it is empty, a comparison takes a cache in which its two sides differ.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub cache: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub script: Option<Box<Script>>,
    /// For the second of two runs, if it does not follow the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub script_after: Option<Box<Script>>,
}

impl RunInput {
    /// What one side of a comparison is run on.
    pub fn of_side(&self, side: Side) -> RunInput {
        let mut input = self.clone();
        if let Some(script) = input.script_after.take()
            && side == Side::After
        {
            input.script = Some(script);
        }
        input
    }
}

/// What is left open in a run, as a counterexample has had it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Script {
    /// In the place of the input's, since this side makes other calls.
    pub results: Option<Vec<String>>,
    pub fills: Vec<Fill>,
    /// A number for each `undef`, `freeze` of poison, uninitialized read and sign of a NaN, in order. Later ones are zero.
    pub choices: Vec<String>,
}

/// Bytes that a call of a function without a body sets to one value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Fill {
    /// How many such calls came before.
    pub call: usize,
    /// The name of a buffer or a global, or the position of the call's argument, from 1.
    pub at: String,
    pub count: u64,
    pub byte: u8,
}

/// Memory that the caller provides, or what a global variable starts with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Buffer {
    /// A word such as `A`, or a global with its `@`.
    pub name: String,
    /// Runs of one type, with `;` between them: `i32: 1, 2, 3; zeros: 16; ptr: B+4; i8: poison, undef; text: hello`.
    /// `undef` is uninitialized memory. `text:` takes all the rest, and adds a zero.
    ///
    /// `i32: 1, 2, 3, ...` counts on, and `text...: hello` repeats, as far as the function reaches.
    pub contents: String,
    /// How many bytes past an aligned address it starts.
    pub skew: u64,
}

/// A function, and a module that has all that it needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Subject {
    pub module: String,
    pub function: String,
    /// What lifted code expects to find at fixed addresses.
    #[serde(default)]
    pub segments: Vec<Segment>,
}

/// The two sides of a comparison, ready to be run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Subjects {
    /// `None` if there is no IR before the step, or if the function had other parameters there.
    pub before: Option<Subject>,
    pub after: Subject,
    /// Each as it is declared: `i64 %n`.
    pub parameters: Vec<String>,
    /// The indices of those that a lifted function only passes through. Nobody need be asked for them.
    #[serde(default)]
    pub passed_through: Vec<usize>,
    /// An input to start from.
    pub sample: RunInput,
    /// Whether it is lifted code that is not recovered, and so takes its arguments in the CPU's state.
    pub is_state_ir: bool,
}

/// Two runs on one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Runs {
    /// As both were given it: each buffer with `...` is written out, and so is the cache.
    pub input: RunInput,
    /// Those buffers, each with the number of elements that it got.
    pub sizes: Vec<(String, u64)>,
    pub before: Option<RunReport>,
    pub after: RunReport,
    /// `None` if there is only one side.
    pub agreement: Option<Agreement>,
    /// The cache and the model of cycles, in words.
    pub model: String,
    /// The arrays by their misses, and by the time of each access. None, if no array was accessed.
    pub pictures: Vec<Picture>,
}

/// What comes of comparing two runs in full, and not as their reports are cut.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Agreement {
    /// The second does what the first does, and anything where that has poison or uninitialized memory.
    Same,
    Differ(Vec<Difference>),
    /// Nothing can be said, and this sentence says why.
    Open(String),
}

/// Where two runs first differ in one respect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Difference {
    pub aspect: Aspect,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Aspect {
    Result,
    Output,
    Calls,
    Memory,
}

/// What a run did, up to its end or to the step that was asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RunReport {
    /// How it ended, as words that can follow "it": "returns 6". `None` if it was paused.
    pub ending: Option<String>,
    /// If lifted code has returned several registers, all of them. The ending then has only the first.
    #[serde(default)]
    pub all_results: Option<String>,
    /// Whether it returned or exited, and was not stopped.
    pub is_complete: bool,
    /// Whether it was stopped for running too long.
    #[serde(default)]
    pub is_out_of_fuel: bool,
    pub output: String,
    /// The calls of functions without a body.
    pub calls: Vec<String>,
    /// The buffers and globals that differ from how they began, each with what it holds now.
    pub memory: Vec<(String, String)>,
    /// The instructions that it ran, not counting phis.
    pub steps: u64,
    /// Its `branches`, `loads`, `stores` and `calls`, and its `misses` and `cycles`. Empty unless it has returned.
    pub counts: Vec<(String, u64)>,
    /// How often each of the function's accesses has missed the cache.
    pub misses: Vec<Fact>,
    /// How often each block of the function was entered.
    pub blocks: Vec<(String, u64)>,
    /// How often `undef`, `freeze` or uninitialized memory left a choice, for which it took zero or its script's.
    pub choices: u64,
    /// Where it was paused or stopped.
    pub moment: Option<Moment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Moment {
    /// Without its `@`.
    pub function: String,
    pub block: String,
    /// The one that runs next.
    pub instruction: String,
    /// The values that are in scope, in the order of the text.
    pub values: Vec<(String, String)>,
}
