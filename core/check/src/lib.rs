//! Decides whether one function refines another. This crate is internal: use `liftlab`.
//!
//! It shares no code with the passes, and believes nothing that a certificate says.
//!
//! ```
//! use liftlab_check::{FunctionInModule, Verdict, check};
//!
//! let module = liftlab_ir::read(
//!     "define i8 @halve(i8 %x) {
//!        %y = sdiv i8 %x, 2
//!        ret i8 %y
//!      }
//!      define i8 @shift(i8 %x) {
//!        %y = ashr i8 %x, 1
//!        ret i8 %y
//!      }",
//! ).unwrap().module;
//! let subject = |name| FunctionInModule { module: &module, function: module.find_global(name).unwrap() };
//!
//! let Verdict::Refuted(found) = check(subject("halve"), subject("shift"), None).verdict else { panic!() };
//! assert_eq!((found.input.join(""), &*found.source, &*found.target), ("i8 %x = -1".into(), "returns 0", "returns -1"));
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `strategy` | Which of the methods below is tried when, and what verdict follows |
//! | `reshaping` | Steps that only add phis and empty blocks, proved by their shape |
//! | `shown` | Promises that the target has gained, and that its text shows to be true |
//! | `stages` | The forms that a certificate leads the function through |
//! | `interface` | Claims that rest on an interface or on assumptions, restated as plain ones |
//! | `symbolic` | The meaning of the IR as solver terms |
//! | `proof` | Proofs by simulation and by reordering, and bounded unrolling |
//! | `prover` | Asking the solver, within a `budget`, and first with the premises that are in `focus` |
//! | `explanation` | What a proof tried at each cut, and what it kept |
//! | `testing` | Runs in the interpreter, which alone can refute |
//! | `following` | Calls that only one side makes, written out |
//! | `library` | What is known of the C library, written into both sides |
//! | [`explore`] | Concolic execution of one function |
//! | `context` | The globals and callees that a proof relies on |
//! | `exports` | What else other modules can see of two modules |

mod budget;
mod context;
mod explanation;
pub mod explore;
mod exports;
mod focus;
mod following;
mod interface;
mod library;
mod proof;
mod prover;
mod reshaping;
mod shown;
mod stages;
mod strategy;
mod symbolic;
mod testing;
mod verdict;

pub use self::explanation::{CutReport, Dropped, Explanation, Reason};
pub use self::exports::{Change, changed_exports};
pub use self::interface::{Condition, Passing};
pub use self::strategy::{Guesser, check, check_within};
pub use self::symbolic::FunctionInModule;
pub use self::testing::{Buffer, Fill, Recipe, Script, callees_that_read, with_undef_argument};
pub use self::verdict::{Counterexample, Finding, Obstacle, Verdict};
