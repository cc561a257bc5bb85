//! Why there is no proof.

use liftlab_ir::{Block, Inst, Module};

use crate::symbolic::Unmodelled;
use crate::testing::Input;

pub(crate) enum Failure {
    /// No certificate would help.
    Limit(Unmodelled),
    Gap(Gap),
}

impl From<Unmodelled> for Failure {
    fn from(why: Unmodelled) -> Self {
        Failure::Limit(why)
    }
}

/// The step at which a proof fails. Its blocks and instructions are the target's.
pub(crate) struct Gap {
    pub(super) risk: Risk,
    /// The cut that the step begins at, unless it begins at the entry.
    pub(super) after: Option<Block>,
    /// Whether the solver has left some question open.
    pub(super) is_short_of_budget: bool,
    /// The solver's input for the risk, if the step begins at the entry.
    pub suspect: Option<Box<Input>>,
}

/// What could not be ruled out.
#[derive(Clone, Copy)]
pub(super) enum Risk {
    /// No block of the source is known to match this header.
    UnpairedLoop(Block),
    /// The instruction, or else an argument's attribute, is undefined where the source is not.
    Undefined(Option<Inst>),
    UnmatchedCall(Inst),
    OtherResult,
    Unwinding,
    /// The loop with this header goes on past its bound.
    Overrun(Block),
    /// The target comes to this cut, and the source does not come to its partner with the same effects.
    OutOfStep(Block),
    StrayWrite(Option<Inst>),
    SharedAddress,
}

impl Gap {
    pub(super) fn new(risk: Risk) -> Gap {
        Gap { risk, after: None, is_short_of_budget: false, suspect: None }
    }

    /// Words that can follow "because".
    pub fn describe(&self, target: &Module) -> String {
        let mut words = self.risk.describe(target);
        if let Some(cut) = self.after {
            words = format!("after `{}`, {words}", target.show(cut));
        }
        if self.is_short_of_budget {
            words += ", as far as the solver's budget can tell";
        }
        words
    }
}

impl Risk {
    fn describe(self, module: &Module) -> String {
        match self {
            Risk::UnpairedLoop(header) => format!("nothing says what the loop at `{}` stands for", module.show(header)),
            Risk::Undefined(Some(inst)) => format!("`{}` may be undefined in the target alone", module.show_inst(inst)),
            Risk::Undefined(None) => "an argument's attribute may be undefined in the target alone".to_owned(),
            Risk::UnmatchedCall(call) => format!("`{}` may have no match in the source", module.show_inst(call)),
            Risk::OtherResult => "the target may return with another result or other memory".to_owned(),
            Risk::Unwinding => "the target may unwind where the source does not".to_owned(),
            Risk::Overrun(header) => format!("the loop at `{}` may go on", module.show(header)),
            Risk::OutOfStep(cut) => format!("the two sides may be out of step at `{}`", module.show(cut)),
            Risk::StrayWrite(Some(inst)) => {
                format!("`{}` may write bytes that the source leaves alone", module.show_inst(inst))
            }
            Risk::StrayWrite(None) => "the target may write bytes that the source leaves alone".to_owned(),
            Risk::SharedAddress => "two allocas may share an address in the target alone".to_owned(),
        }
    }
}

impl Failure {
    pub fn is_short_of_budget(&self) -> bool {
        matches!(self, Failure::Gap(gap) if gap.is_short_of_budget)
    }
}
