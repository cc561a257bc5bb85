//! A trace of the steps in a compiler's log.

use liftlab_input::log::{self, Dump, Moment, Scope};
use liftlab_ir::{OrderedMap, print};

use super::Trace;
use super::perform::perform_all;
use crate::format::Action;
use crate::{Error, Input, InputKind, Passes, limits};

/// What stands for the pass, where the text changes between one pass's end and the next one's start.
const UNLISTED: &str = "a pass that is not in the log";

impl Trace {
    /// The output of LLVM's `-print-changed`, `-print-after-all` or `-print-before-all`. Its first dump is the input, and
    /// each pass that changed the module is a step. The input's note says what the trace leaves out.
    #[inline(never)]
    pub fn of_log(input: &Input, passes: Passes) -> Result<Self, Error> {
        let text =
            input.text().filter(|_| input.kind() == InputKind::Log).ok_or_else(|| input.not_a(InputKind::Log))?;
        let (dumps, other_modules) = of_one_module(log::dumps(text));
        let first = module_in(input, text, &dumps[0], None)?;
        let (mut current, mut edits, mut bytes) = (first.clone(), Vec::new(), 0);
        for pair in dumps.windows(2).filter(|pair| text[pair[0].body.clone()] != text[pair[1].body.clone()]) {
            let module = module_in(input, text, &pair[1], Some(&current))?;
            if module == current {
                continue;
            }
            bytes += module.len();
            if bytes > limits::LOG_BYTES {
                let limit = limits::LOG_BYTES >> 20;
                return Err(Error::limit(format!("the modules of {} are past the limit of {limit} MiB", input.name())));
            }
            let heading = match (pair[0].moment, pair[1].moment) {
                (_, Moment::After) => pair[1].heading,
                (Moment::Before, _) => pair[0].heading,
                _ => UNLISTED,
            };
            edits.push(Action::Edit { function: None, text: module.clone(), by: Some(heading.to_owned()), hint: None });
            current = module;
        }
        if edits.is_empty() {
            return Err(Error::input(format!("all the dumps in {} are the same, so it has no step", input.name())));
        }
        let mut trace = Trace::read(&Input::new(format!("{}.ll", input.stem()), first)?, passes)?;
        trace.set_note(&gaps(&dumps[0], &other_modules));
        let start = trace.place();
        perform_all(&mut trace, start, edits)?;
        Ok(trace)
    }
}

/// The dumps of the module that has most, and the names of the others. No pass leads from one module to another.
fn of_one_module(mut dumps: Vec<Dump<'_>>) -> (Vec<Dump<'_>>, Vec<&str>) {
    let mut counts: OrderedMap<&str, usize> = OrderedMap::default();
    for dump in &dumps {
        *counts.entry(dump.module).or_default() += 1;
    }
    // Dumps of functions that come before any of a module cannot be filled in, which must be told.
    if counts.contains_key("") {
        return (dumps, Vec::new());
    }
    let chosen = counts.iter().rev().max_by_key(|&(_, count)| count).map(|(&name, _)| name).unwrap_or_default();
    dumps.retain(|dump| dump.module == chosen);
    (dumps, counts.into_keys().filter(|&name| name != chosen).collect())
}

/// Sentences on what a trace that starts at this dump does not have.
fn gaps(first: &Dump, other_modules: &[&str]) -> String {
    let mut sentences = Vec::new();
    if let Some(other) = other_modules.first() {
        sentences.push(format!(
            "The log has {} modules. This is `{}`; for another, such as `{other}`, compile that alone.",
            other_modules.len() + 1,
            first.module
        ));
    }
    if first.moment == Moment::After {
        sentences.push(format!(
            "The log starts after `{}`, so that is not checked; `-print-changed` would show it.",
            first.heading
        ));
    }
    sentences.join(" ")
}

/// The whole module at a dump, as we print it. `earlier` is that at the dump before.
fn module_in(input: &Input, text: &str, dump: &Dump, earlier: Option<&str>) -> Result<String, Error> {
    if dump.scope == Scope::Module {
        let parsed = liftlab_ir::read_part(text, dump.body.clone());
        return Ok(print(&parsed.map_err(|fault| Error::in_text(&fault, input.name(), text))?.module));
    }
    let refusal = |message: &str, help: &str| {
        let fault = liftlab_ir::Diagnostic::new(dump.body.start..dump.body.start, message.to_owned())
            .with_help(help.to_owned());
        Error::in_text(&fault, input.name(), text)
    };
    if dump.scope == Scope::Diff {
        return Err(refusal(
            "this dump is a diff",
            "use `-print-changed` without `=diff`, and add `-print-module-scope`",
        ));
    }
    let earlier = earlier.filter(|_| dump.scope == Scope::Functions);
    let filled = earlier.and_then(|module| log::with_functions(module, &text[dump.body.clone()]));
    // The reader makes a note where it has to guess at what is not declared.
    if let Some(parsed) = filled.and_then(|module| liftlab_ir::read(&module).ok())
        && parsed.notes.is_empty()
    {
        return Ok(print(&parsed.module));
    }
    let part = if dump.scope == Scope::Loop { "a loop" } else { "functions" };
    let message = format!("this dump has only {part}, and the rest cannot be told from earlier dumps");
    let help = "add `-print-module-scope` for opt, `-mllvm -print-module-scope` for clang, or `-Cllvm-args=-print-module-scope` for rustc";
    Err(refusal(&message, help))
}
