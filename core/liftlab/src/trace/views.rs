//! A step as two listings, and what is known about one of their lines.

use liftlab_ir::{self as ir, Inst, Module, StepId};

use super::{PartId, State, Trace};
use crate::format::Action;
use crate::protocol::Place;
use crate::view::{Comparison, Language, Listing, stages};
use crate::{Error, passes};

impl Trace {
    pub(crate) fn language(&self, step: usize) -> Language {
        match self.steps[step].action {
            Action::Load { .. } => Language::Bytes,
            Action::Disassemble { .. } => Language::Instructions,
            Action::Translate => Language::MicroOps,
            _ => Language::Ir,
        }
    }

    pub(crate) fn is_ir(&self, step: usize) -> bool {
        self.language(step) == Language::Ir
    }

    /// The functions of the current step. Those of a binary have their symbols' names at every stage.
    pub(crate) fn functions(&mut self) -> Vec<String> {
        let step = &self.steps[self.place.step];
        match (&step.code, self.binary()) {
            (Some(code), _) => code.iter().map(|function| function.symbol.name.clone()).collect(),
            (None, Some(binary)) => binary.functions.iter().map(|symbol| symbol.name.clone()).collect(),
            (None, None) => {
                let names = |module: &Module| module.functions().map(|f| passes::function_name(module, f)).collect();
                self.module_at(self.resolve(self.place)).map(names).unwrap_or_default()
            }
        }
    }

    /// What a place is compared with. A pass is compared with its last prerequisite, but a recovery as a whole.
    pub(crate) fn before(&self, place: Place) -> Option<PartId> {
        let whole = place.part.is_none() && self.steps[place.step].action == Action::Recover;
        self.previous(if whole { PartId { step: place.step, part: 0 } } else { self.resolve(place) })
    }

    pub(crate) fn compare(
        &mut self,
        place: Place,
        function: Option<&str>,
        result_only: bool,
    ) -> Result<Comparison, Error> {
        let after = self.resolve(place);
        let as_text = matches!(self.part(after).state, State::Recorded { .. });
        let Some(before) = self.before(place).filter(|_| !result_only) else {
            return Ok(Comparison::alone(self.listing(after, function, as_text)?));
        };
        let before = match self.language(before.step) {
            // Cut into instructions, so that each faces its own bytes.
            Language::Bytes => self.stage_listing(after.step, Language::Bytes, function),
            _ => self.listing(before, function, as_text)?,
        };
        Ok(Comparison::new(before, self.listing(after, function, as_text)?))
    }

    /// The step's machine code in one of the languages that come before IR.
    pub(super) fn stage_listing(&self, step: usize, language: Language, function: Option<&str>) -> Listing {
        let (Some(binary), Some(code)) = (self.binary(), &self.steps[step].code) else { return Listing::new(language) };
        let chosen = code.iter().filter(|code| function.is_none_or(|name| code.symbol.name == name));
        stages::code(binary, chosen, language)
    }

    /// A record is compared `as_text` with the record before it, since that is how both number their values.
    fn listing(&mut self, id: PartId, function: Option<&str>, as_text: bool) -> Result<Listing, Error> {
        let language = self.language(id.step);
        match (&self.part(id).state, self.binary()) {
            (_, Some(binary)) if language == Language::Bytes => Ok(stages::bytes(binary, function)),
            (State::Stage, _) => Ok(self.stage_listing(id.step, language, function)),
            _ if as_text || language != Language::Ir => Ok(Listing::of_text(&self.text_at(id)?, language, function)),
            _ => {
                let timeline = self.seek(id)?;
                let module = self.timelines[timeline].editor.module();
                Ok(match function.map(|name| passes::find_function(module, name)) {
                    Some(None) => Listing::new(language),
                    function => Listing::of_module(module, timeline, function.flatten()),
                })
            }
        }
    }

    /// Where an instruction of a timeline came from, a fact to an entry.
    pub(crate) fn describe(&self, timeline: usize, inst: Inst) -> Vec<String> {
        let module: &Module = self.timelines[timeline].editor.module();
        let origin = module.origin(inst);
        let mut facts = Vec::new();
        if let ir::Place::Source { line, column } = origin.place {
            facts.push(format!("source line {line}, column {column}"));
        }
        facts.extend(origin.variable.map(|variable| format!("variable {}", module.text(variable))));
        facts.extend(self.maker(timeline, origin.step).map(|title| format!("made by {title}")));
        if let Some(parent) = origin.parent {
            let relation = if origin.copy > 0 { format!("copy {} of", origin.copy) } else { "from".to_owned() };
            let named = module.name(parent).map(|_| module.show(parent));
            facts.push(format!("{relation} {}", named.as_deref().unwrap_or("an earlier instruction")));
        }
        facts
    }

    fn maker(&self, timeline: usize, step: StepId) -> Option<&str> {
        let mut parts = self.steps.iter().flat_map(|step| &step.parts);
        let part = parts.find(|part| match &part.state {
            State::Edit(edit) => (edit.timeline, edit.made_by) == (timeline, step),
            State::Module { timeline: own } => *own == timeline && step == StepId::INPUT,
            State::Stage | State::Recorded { .. } => false,
        });
        part.map(|part| &*part.title).filter(|&title| title != crate::program::INPUT)
    }
}
