//! Lifts machine code to LLVM IR and transforms it step by step, with undo, proof hints and shareable traces.
//!
//! | To | Use |
//! |---|---|
//! | Transform as fast as possible | [`Program`] |
//! | Run a program or a function | [`Program::run`] |
//! | List the dependences of loops, or what another analysis knows | [`Program::dependences`] and [`Program::analyze`] |
//! | Read IR as C | [`Program::to_c`] |
//! | Undo, branch, and get hints | [`Trace`] |
//! | Prove a step, or refute it | [`check`], [`HintFiles::check`] and [`Trace::check`] |
//! | Step through a compiler's log | [`Trace::of_log`] |
//! | Find an input for each path | [`explore`] and [`Program::explore`] |
//! | Read or write a trace file or a link | [`Document`] |
//! | Grade a lab | [`Grader`] |
//! | Build a front end | [`Session`], [`Workshop`] and [`protocol`] |
//! | Add a pass | [`Passes::register`] and [`extend`], as in `examples/own_pass.rs` |
//!
//! ```
//! use liftlab::{Input, Passes, Trace};
//!
//! let text = "define i32 @f(i32 %x) {\n  %dead = mul i32 %x, %x\n  ret i32 %x\n}\n";
//! let mut trace = Trace::read(&Input::new("f.ll", text)?, Passes::default())?;
//! trace.apply("dce", &[])?;
//! assert!(!trace.text()?.contains("%dead"));
//! assert_eq!(trace.hints()?[0].stem, "001.dce.f");
//!
//! trace.undo();
//! assert!(trace.text()?.contains("%dead"));
//! let link = trace.document()?.to_link("https://example.org/lab/")?;
//! # Ok::<(), liftlab::Error>(())
//! ```
//!
//! The crate does no I/O, and gives the same bytes natively and in WebAssembly.

pub mod protocol;

// rustfmt finds the modules in this macro, and not those in `cfg_select!`.
cfg_if::cfg_if! {
    if #[cfg(feature = "transforms")] {
        mod analyzing;
        mod by_rules;
        mod check;
        mod claim;
        mod decompiling;
        mod error;
        mod evidence;
        mod explaining;
        mod explore;
        mod format;
        mod grader;
        mod graph;
        mod history;
        mod input;
        mod job;
        mod lab;
        mod lifter;
        mod lifting;
        mod limits;
        mod offers;
        mod passes;
        mod picture;
        mod program;
        mod running;
        mod segments;
        mod session;
        mod source;
        mod trace;
        mod trips;
        mod view;
        mod xml;

        pub use self::{
            analyzing::{Dependence, Dependences, Distance, LoopSummary, SkippedLoop},
            check::{Checks, check},
            decompiling::CFile,
            error::{Error, ErrorKind, Mark},
            evidence::HintFiles,
            explore::explore,
            format::Document,
            grader::{Grade, Grader},
            input::{Include, Input, InputKind},
            job::Workshop,
            lifting::{LiftOptions, Stage},
            passes::Passes,
            program::Program,
            running::{Console, Counts, Ending, RunOptions, run_executable},
            segments::segments,
            session::Session,
            trace::Trace,
        };

        /// What a pass of your own is written with. Unlike the rest of this crate, it may change with any release.
        pub mod extend {
            pub use liftlab_ir as ir;
            pub use liftlab_passes::{Context, OptionKind, OptionSpec, Pass, Refusal};
        }
    }
}
