//! The ways in which a run ends without returning.

use std::fmt::{self, Write};

use liftlab_ir::{Inst, Module};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// The program has undefined behaviour.
    Undefined,
    /// The program stopped itself, as with `llvm.trap`, `abort` or a failed assertion.
    Trap,
    /// The program ended with this status.
    Exit(i32),
    /// An exception left the function that was called.
    Unwound,
    /// The host answered that a call never returns.
    Diverged,
    /// The host has asked for a pause. The run can go on, with the call that it was asked about.
    Suspended,
    /// The fuel is used up.
    Fuel,
    /// The program needs more than [`liftlab_ir::limits`] allows.
    Limit,
    /// The interpreter does not know what happens next, as at a call of an unknown function.
    Unsupported,
    /// The interpreter was asked for something that makes no sense, such as a call with the wrong arguments.
    Misuse,
}

/// Why and where a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub kind: StopKind,
    pub reason: String,
    /// The instruction that was running, then the calls that led to it.
    pub backtrace: Vec<Inst>,
    /// If poison is to blame, the instruction that made it, where that is known.
    pub poison_source: Option<Inst>,
}

/// How many callers a description lists.
const SHOWN_CALLERS: usize = 6;

impl Stop {
    #[cold]
    pub(crate) fn new(kind: StopKind, reason: impl Into<String>) -> Stop {
        Stop { kind, reason: reason.into(), backtrace: Vec::new(), poison_source: None }
    }

    pub(crate) fn undefined(reason: impl Into<String>) -> Stop {
        Stop::new(StopKind::Undefined, reason)
    }

    pub(crate) fn trap(reason: impl Into<String>) -> Stop {
        Stop::new(StopKind::Trap, reason)
    }

    pub(crate) fn limit(reason: impl Into<String>) -> Stop {
        Stop::new(StopKind::Limit, reason)
    }

    pub(crate) fn unsupported(reason: impl Into<String>) -> Stop {
        Stop::new(StopKind::Unsupported, reason)
    }

    pub(crate) fn misuse(reason: impl Into<String>) -> Stop {
        Stop::new(StopKind::Misuse, reason)
    }

    pub(crate) fn blaming(self, poison_source: Option<Inst>) -> Stop {
        Stop { poison_source, ..self }
    }

    /// The instruction that was running.
    pub fn inst(&self) -> Option<Inst> {
        self.backtrace.first().copied()
    }

    /// The reason, followed by lines with the instruction and its callers.
    pub fn describe(&self, module: &Module) -> String {
        let mut text = self.to_string();
        let mut line = |label: &str, inst: Inst| {
            let function = module.function_of(inst).map(|function| module.show(function)).unwrap_or_default();
            let block = module.show(module.block_of(inst));
            _ = write!(text, "\n  {label} {function}, block {block}: {}", module.show_inst(inst));
        };
        self.inst().into_iter().for_each(|inst| line("in", inst));
        self.poison_source.into_iter().for_each(|inst| line("the poison was made in", inst));
        self.backtrace.iter().skip(1).take(SHOWN_CALLERS).for_each(|&inst| line("called from", inst));
        if self.backtrace.len() > SHOWN_CALLERS + 1 {
            _ = write!(text, "\n  and {} more", self.backtrace.len() - SHOWN_CALLERS - 1);
        }
        text
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = match self.kind {
            StopKind::Undefined => "undefined behaviour: ",
            StopKind::Trap | StopKind::Unwound => "trap: ",
            StopKind::Fuel => "out of fuel: ",
            StopKind::Unsupported => "a limit of the interpreter: ",
            StopKind::Exit(_) | StopKind::Diverged | StopKind::Suspended | StopKind::Limit | StopKind::Misuse => "",
        };
        write!(f, "{heading}{}", self.reason)
    }
}

impl std::error::Error for Stop {}
