//! A trace of two texts, or of one that has both `@src` and `@tgt`.

use liftlab_ir::{Editor, Global, Module, Numbering, Printer, print, referenced_globals};

use super::Trace;
use super::perform::perform_all;
use crate::check::{endings_of_pairs, read_hint};
use crate::format::Action;
use crate::program::read_module;
use crate::{Error, Input, Passes, passes};

impl Trace {
    /// A trace whose input is C or IR, with one step that leads to another such text. The step keeps the hint.
    ///
    /// Without a target, the step puts the source's `@tgt` in the place of its `@src`, `@tgt2` in that of `@src2`,
    /// and so on.
    #[inline(never)]
    pub fn of_pair(
        source: &Input,
        target: Option<&Input>,
        hint: Option<&Input>,
        passes: Passes,
    ) -> Result<Self, Error> {
        let (mut trace, after) = match target {
            Some(target) => (Trace::read(source, passes)?, read_module(target)?.0),
            None => {
                let (before, after) = split(source)?;
                let after = read_module(&Input::new(source.name(), after)?)?.0;
                (Trace::read(&Input::new(format!("{}.ll", source.stem()), before)?, passes)?, after)
            }
        };
        let start = trace.place();
        if let Some(hint) = hint {
            let function = read_hint(hint)?.function;
            let sides = [trace.history.module_after(start)?, &after];
            if sides.iter().any(|module| passes::find_function(module, &function).is_none()) {
                return Err(Error::input(format!("{} is about {function}, which not both texts define", hint.name())));
            }
        }
        let hint = hint.and_then(Input::text).map(str::to_owned);
        perform_all(&mut trace, start, vec![Action::Edit { function: None, text: print(&after), by: None, hint }])?;
        Ok(trace)
    }
}

/// The module without its targets, and the module with those under the names of their sources.
fn split(input: &Input) -> Result<(String, String), Error> {
    let mut editor = Editor::new(read_module(input)?.0);
    let (mut sources, mut targets) = (Vec::new(), Vec::new());
    for ending in endings_of_pairs(&editor) {
        for (start, found) in [("src", &mut sources), ("tgt", &mut targets)] {
            let missing = || {
                let advice = "give a target, or define both @src and @tgt in one text";
                Error::input(format!("{} does not define @{start}{ending}; {advice}", input.name()))
            };
            found.push(passes::find_function(&editor, &format!("{start}{ending}")).ok_or_else(missing)?);
        }
    }
    let before = without(&editor, &targets);
    for (&source, &target) in sources.iter().zip(&targets) {
        let name = editor.name_text(source).to_owned();
        editor.set_name(source, &format!("{name}.before"));
        editor.set_name(target, &name);
    }
    Ok((before, without(&editor, &sources)))
}

/// Those that something else refers to stay.
fn without(module: &Module, functions: &[Global]) -> String {
    let others: Vec<Global> = module.globals().iter().copied().filter(|global| !functions.contains(global)).collect();
    Printer::new(module, Numbering::Consecutive).excerpt(&referenced_globals(module, &others)).text
}
