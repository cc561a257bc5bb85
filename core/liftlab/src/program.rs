//! A module and nothing else: the quick way, for when no step will be looked at again.

use liftlab_ir::{Editor, Module};

use crate::protocol::{Outcome, Remark};
use crate::{Error, Input, InputKind, LiftOptions, Passes, Stage, lifting, passes};

pub(crate) const INPUT: &str = "input";

/// IR that passes can be run on. It keeps no history and builds no certificate; for those, see
/// [`Trace`](crate::Trace).
pub struct Program {
    editor: Editor,
    passes: Passes,
    remarks: Vec<Remark>,
}

impl Program {
    /// Reads LLVM IR.
    pub fn read(input: &Input, passes: Passes) -> Result<Self, Error> {
        let (module, remarks) = read_module(input)?;
        Ok(Program { editor: Editor::new(module), passes, remarks })
    }

    /// Lifts machine code.
    pub fn lift(input: &Input, options: &LiftOptions, passes: Passes) -> Result<Self, Error> {
        let (binary, mut remarks) = lifting::load(input, options.guest.as_deref(), options.base)?;
        let (module, lifted, translation_remarks) = lifting::state_ir(&binary, &options.functions)?;
        remarks.extend(translation_remarks);
        let mut editor = Editor::new(module);
        if options.stage == Stage::Recovered {
            let steps = lifting::recover(&mut editor, &binary, &lifted, false)?;
            remarks.extend(steps.into_iter().flat_map(|step| step.remarks));
        }
        Ok(Program { editor, passes, remarks })
    }

    /// Runs a pipeline such as `mem2reg,loop-unroll<count=4>` on the named functions, or on all if none is named.
    ///
    /// After an error, the passes before the one that failed stay applied.
    pub fn apply(&mut self, pipeline: &str, functions: &[String]) -> Result<(), Error> {
        passes::require_functions(&self.editor, functions)?;
        for invocation in self.passes.parse(pipeline)? {
            let steps = passes::run(&mut self.editor, &invocation, functions, false)?;
            self.remarks.extend(steps.iter().flat_map(passes::remarks_of));
        }
        Ok(())
    }

    /// The IR, as LLVM reads it.
    pub fn text(&self) -> String {
        liftlab_ir::print(&self.editor)
    }

    /// The same text, handed to `take` a piece at a time, so that it is never all in memory.
    pub fn text_in_pieces(&self, take: impl FnMut(&str)) {
        liftlab_ir::Printer::new(&self.editor, liftlab_ir::Numbering::Consecutive).module_in_pieces(take);
    }

    /// What was assumed, done and declined so far, in order.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    pub fn module(&self) -> &Module {
        &self.editor
    }
}

pub(crate) fn read_module(input: &Input) -> Result<(Module, Vec<Remark>), Error> {
    let text = input.text().ok_or_else(|| input.not_a(InputKind::Ir))?;
    let parsed = liftlab_ir::read(text).map_err(|fault| match input.kind() {
        InputKind::Trace => input.not_a(InputKind::Ir),
        InputKind::Binary if lifting::load(input, None, None).is_ok() => input.not_a(InputKind::Ir),
        _ => Error::in_text(&fault, input.name(), text),
    })?;
    Ok((parsed.module, parsed.notes.iter().map(|note| Remark::new(INPUT, Outcome::Assumed, note)).collect()))
}
