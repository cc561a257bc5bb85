//! Choosing what a shared trace holds.

use liftlab_ir::{Global, Module, Numbering, OrderedSet, Printer, referenced_globals};

use super::{PartId, Trace};
use crate::format::{Action, Document};
use crate::protocol::{Place, Selection, Steps, Work};
use crate::{Error, Input, LiftOptions, Program, Stage, passes};

/// Finding the bytes that matter lifts the binary again and again. It stops when this many bytes have been loaded,
/// within these numbers of tries.
const SEARCH_BYTES: usize = 48 << 20;
const TRIES: (usize, usize) = (16, 300);
const FINEST_BYTES: usize = 16;

impl Trace {
    /// A part of the trace, for a file or a link. `function` is the one that is shown.
    pub fn select(&mut self, selection: Selection, function: Option<&str>) -> Result<Document, Error> {
        let kept: Vec<usize> = match selection.steps {
            Steps::All => (0..self.steps.len()).collect(),
            Steps::Branch => self.branch().collect(),
            Steps::Given => (0..self.steps.len()).filter(|&step| step == 0 || self.steps[step].is_given).collect(),
            Steps::Result => {
                return self.result_alone(function.filter(|_| selection.only_used))?.document_of(&[0], function);
            }
        };
        let mut document = self.document_of(&kept, function)?;
        if selection.steps == Steps::Given {
            document.work = Work::default();
        }
        match function.filter(|_| selection.only_used) {
            Some(function) => self.slimmed(&kept, &document, function),
            None if selection.only_used => Err(Error::request("choose a function first: the whole module is in use")),
            None => Ok(document),
        }
    }

    fn result_alone(&mut self, only: Option<&str>) -> Result<Trace, Error> {
        let module = self.module_at(self.resolve(self.place))?;
        let text = only.map_or_else(|| liftlab_ir::print(module), |function| text_of(module, &[function]));
        let stem = self.input.stem();
        let mut trace = Trace::read(&Input::new(format!("{stem}.ll"), text)?, self.passes.clone())?;
        trace.steps[0].note = self.steps[self.place.step].note.clone();
        Ok(trace)
    }

    /// The same steps on a smaller input. They are made anew, and must show the functions in use as they were.
    fn slimmed(&mut self, kept: &[usize], document: &Document, function: &str) -> Result<Document, Error> {
        let mut used: OrderedSet<&str> = [function].into_iter().collect();
        for record in &document.steps {
            match &record.command {
                Action::Pass { functions, .. } => used.extend(functions.iter().map(String::as_str)),
                Action::Edit { function, .. } => used.extend(function.as_deref()),
                _ => {}
            }
        }
        used.extend(document.lab.iter().flat_map(|lab| &lab.tasks).map(|task| &*task.function));
        let used = Vec::from_iter(used);
        // Recovery learns from a function's callers, so it may take all that was lifted to get the same result.
        for narrows in [true, false] {
            let mut narrowed = document.clone();
            if narrows {
                self.narrow_liftings(kept, &mut narrowed, &used);
            }
            let input = match document.begins_with_bytes() {
                true => self.blanked(&narrowed)?,
                false => {
                    let text = text_of(self.module_at(PartId { step: 0, part: 0 })?, &used);
                    Input::new(self.input.name(), text)?
                }
            };
            let (mut slim, made) = Trace::afresh(input, self.passes.clone(), &narrowed.steps, usize::MAX)?;
            let mut shows_the_same = |(&old, new): (&usize, &Option<usize>)| {
                new.is_some_and(|new| self.text_in_use(old, &used) == slim.text_in_use(new, &used))
            };
            if kept.iter().zip(&made).all(&mut shows_the_same) {
                slim.take_annotations(document);
                let all = Vec::from_iter(0..slim.steps.len());
                slim.go_to(document.view.at).or_else(|_| slim.go_to(Place::after(document.view.at.step)))?;
                return slim.document_of(&all, Some(function));
            }
        }
        Err(Error::request("without the other functions a step would not show the same, so they have to stay"))
    }

    fn text_in_use(&mut self, step: usize, used: &[&str]) -> Option<String> {
        self.module_at(self.resolve(Place::after(step))).ok().map(|module| text_of(module, used))
    }

    /// Lifts only the functions in use, and those that they call.
    fn narrow_liftings(&self, kept: &[usize], document: &mut Document, used: &[&str]) {
        for (&step, record) in kept.iter().zip(&mut document.steps) {
            let (Action::Disassemble { functions }, Some(code)) = (&mut record.command, &self.steps[step].code) else {
                continue;
            };
            let mut needed: OrderedSet<usize> =
                (0..code.len()).filter(|&at| used.contains(&&*code[at].symbol.name)).collect();
            let mut next = 0;
            while let Some(&at) = needed.get_index(next) {
                let index_of = |callee| code.binary_search_by_key(&callee, |other| other.symbol.address).ok();
                needed.extend(code[at].callees().filter_map(index_of));
                next += 1;
            }
            if !needed.is_empty() {
                *functions = needed.iter().map(|&at| code[at].symbol.name.clone()).collect();
            }
        }
    }

    /// The binary with zeros, which cost a link next to nothing, wherever they leave its liftings as they are.
    fn blanked(&self, document: &Document) -> Result<Input, Error> {
        let Action::Load { guest, base } = &document.steps[0].command else { return Ok(self.input.clone()) };
        if self.input.text().is_some() {
            return Ok(self.input.clone());
        }
        let options = LiftOptions {
            guest: guest.clone(),
            base: super::perform::read_base(base.as_deref())?,
            ..LiftOptions::default()
        };
        let liftings = |bytes: &[u8]| -> Result<Vec<String>, Error> {
            let (input, mut texts) = (Input::new(self.input.name(), bytes)?, Vec::new());
            for record in &document.steps {
                let Action::Disassemble { functions } = &record.command else { continue };
                for stage in [Stage::State, Stage::Recovered] {
                    let options = LiftOptions { functions: functions.clone(), stage, ..options.clone() };
                    texts.push(Program::lift(&input, &options, self.passes.clone())?.text());
                }
            }
            Ok(texts)
        };
        let mut bytes = self.input.bytes().to_vec();
        let (expected, mut tries) = (liftings(&bytes)?, (SEARCH_BYTES / bytes.len().max(1)).clamp(TRIES.0, TRIES.1));
        // The range with the most to gain goes first, and one that matters is halved.
        let weigh = |bytes: &[u8], start: usize, end: usize| {
            (bytes[start..end].iter().filter(|&&byte| byte != 0).count(), start, end)
        };
        let mut pending = std::collections::BinaryHeap::from([weigh(&bytes, 0, bytes.len())]);
        while let Some((_, start, end)) = pending.pop().filter(|&(gain, ..)| gain > 0 && tries > 0) {
            tries -= 1;
            let mut trial = bytes.clone();
            trial[start..end].fill(0);
            if liftings(&trial).is_ok_and(|texts| texts == expected) {
                bytes = trial;
            } else if end - start > FINEST_BYTES {
                pending.extend([weigh(&bytes, start, start.midpoint(end)), weigh(&bytes, start.midpoint(end), end)]);
            }
        }
        Input::new(self.input.name(), bytes)
    }
}

/// Those of the functions that the module has, with all that they refer to.
fn text_of(module: &Module, functions: &[&str]) -> String {
    let roots: Vec<Global> = functions.iter().filter_map(|name| passes::find_function(module, name)).collect();
    Printer::new(module, Numbering::Consecutive).excerpt(&referenced_globals(module, &roots)).text
}
