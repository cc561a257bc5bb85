//! A module and nothing else: the quick way, for when no step will be looked at again.

use std::collections::BTreeSet;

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
    /// Reads LLVM IR, or compiles C.
    pub fn read(input: &Input, passes: Passes) -> Result<Self, Error> {
        let (module, remarks) = read_module(input)?;
        Ok(Program { editor: Editor::new(module), passes, remarks })
    }

    /// Lifts machine code.
    pub fn lift(input: &Input, options: &LiftOptions, passes: Passes) -> Result<Self, Error> {
        let (binary, mut remarks) = lifting::load(input, options.guest.as_deref(), options.base)?;
        let limit = crate::limits::UNTRACED_MICRO_OPS;
        let (editor, lifting_remarks) = match options.stage {
            Stage::State => {
                let (module, _, remarks) = lifting::state_ir(&binary, &options.functions, limit)?;
                (Editor::new(module), remarks)
            }
            Stage::Recovered => lifting::recovered_ir(&binary, &options.functions, &options.beliefs(), limit)?,
        };
        remarks.extend(lifting_remarks);
        Ok(Program { editor, passes, remarks })
    }

    /// Lifts the functions that are named with all that they call, and gives the name that the first has in the IR.
    pub fn lift_with_callees(
        input: &Input,
        options: &LiftOptions,
        passes: Passes,
    ) -> Result<(Self, Option<String>), Error> {
        let (binary, _) = lifting::load(input, options.guest.as_deref(), options.base)?;
        let named = options.functions.iter().map(|name| lifting::find_function(&binary, name));
        let mut pending = named.collect::<Result<Vec<_>, _>>()?;
        let (first, mut addresses) = (pending.first().map(|symbol| symbol.name.clone()), BTreeSet::new());
        loop {
            while let Some(symbol) = pending.pop() {
                if addresses.insert(symbol.address) {
                    let function = liftlab_lift::Function::discover(&binary, &symbol);
                    pending.extend(function.callees().filter_map(|callee| binary.function_from(callee)));
                }
            }
            let functions = addresses.iter().map(|address| format!("{address:#x}")).collect();
            let program = Program::lift(input, &LiftOptions { functions, ..options.clone() }, passes.clone())?;
            // Only the IR shows which functions are reached through pointers.
            let module = program.module();
            let declared = module.globals().iter().filter(|&&global| !module.has_body(global));
            pending
                .extend(declared.filter_map(|&global| lifting::find_function(&binary, module.name_text(global)).ok()));
            pending.retain(|symbol| !addresses.contains(&symbol.address));
            if pending.is_empty() {
                return Ok((program, first));
            }
        }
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

/// Reads IR, or compiles C.
pub(crate) fn read_module(input: &Input) -> Result<(Module, Vec<Remark>), Error> {
    let parsed = match input.as_c() {
        Some(text) => {
            liftlab_c::compile(input.name(), text, input.setting()).map_err(|mistakes| Error::in_c(&mistakes, text))?
        }
        None => {
            let text = input.text().ok_or_else(|| input.not_a(InputKind::Ir))?;
            crate::input::read_ir(text).map_err(|fault| match input.kind() {
                InputKind::Trace | InputKind::Log => input.not_a(InputKind::Ir),
                InputKind::Binary if lifting::load(input, None, None).is_ok() => input.not_a(InputKind::Ir),
                _ => Error::in_text(&fault, input.name(), text),
            })?
        }
    };
    Ok((parsed.module, parsed.notes.iter().map(|note| Remark::new(INPUT, Outcome::Assumed, note)).collect()))
}
