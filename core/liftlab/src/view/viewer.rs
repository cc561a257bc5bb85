//! A step as text, or as two listings side by side.

use liftlab_ir::{Global, Set};

use super::{Comparison, Kinship, Language, Listing, stages};
use crate::format::Action;
use crate::history::{History, PartId, State};
use crate::lifter::Lifter;
use crate::protocol::{Layout, Notation, Place};
use crate::{Error, passes};

/// All that decides which rows there are.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Viewpoint {
    pub place: Place,
    pub function: Option<String>,
    pub layout: Layout,
    pub notation: Notation,
    /// What is on the left, if not what came just before.
    pub base: Option<Place>,
    /// The one group of edits that is shown.
    pub group: Option<usize>,
}

/// A group of edits: its part, its number there, and its label.
type Group<'a> = (PartId, usize, &'a str);

/// Shows the steps of a history, and asks the lifter for those that are machine code.
pub(crate) struct Viewer<'a> {
    pub history: &'a mut History,
    pub lifter: &'a Lifter,
}

impl Viewer<'_> {
    /// The functions of the current step. Those of a binary have their symbols' names at every stage.
    pub fn functions(&mut self) -> Vec<String> {
        let mut names: Vec<String> =
            match (self.lifter.code(self.history, self.history.place().step), self.lifter.binary()) {
                (Some(code), _) => code.iter().map(|function| function.symbol.name.clone()).collect(),
                (None, Some(binary)) => binary.functions.iter().map(|symbol| symbol.name.clone()).collect(),
                (None, None) => Vec::new(),
            };
        if let Ok(module) = self.history.module_after(self.history.place()) {
            let lifted: Set<Global> = names.iter().filter_map(|name| module.find_global(name)).collect();
            let others = module.functions().filter(|function| !lifted.contains(function));
            names.extend(others.map(|function| passes::function_name(module, function)));
        }
        names
    }

    pub fn compare(&mut self, view: &Viewpoint) -> Result<Comparison, Error> {
        let (after, function) = (self.history.resolve(view.place), view.function.as_deref());
        if let Some((id, number, _)) = view.group.and_then(|group| groups(self.history, view.place).nth(group)) {
            let [before, after] =
                [number, number + 1].map(|groups| self.listing_midway(id, groups, function, view.notation));
            return Ok(Comparison::new(Some(before?), after?, view.layout, Kinship::Step));
        }
        let before = view.base.map(|base| self.history.resolve(base)).or(before(self.history, view.place));
        let as_text = matches!(self.history.part(after).state, State::Recorded { .. });
        let before = before.filter(|_| view.layout != Layout::Result).map(|before| match self.language(before.step) {
            // Cut into instructions, so that each faces its own bytes.
            Language::Bytes => Ok(self.stage_listing(after.step, Language::Bytes, function)),
            _ => self.listing(before, function, as_text, view.notation),
        });
        let (before, mut result) = (before.transpose()?, self.listing(after, function, as_text, view.notation)?);
        if result.module.is_some() {
            result.find_loops(self.history.module_at(after)?);
        }
        Ok(Comparison::new(before, result, view.layout, if view.base.is_some() { Kinship::Any } else { Kinship::Step }))
    }

    /// The IR when so many groups of a part's edits are made. It need not be valid.
    fn listing_midway(
        &mut self,
        id: PartId,
        groups: usize,
        function: Option<&str>,
        notation: Notation,
    ) -> Result<Listing, Error> {
        self.history.within_edit(id, |timeline, edit| {
            timeline.editor.seek(&mut edit.patch, groups);
            match notation {
                Notation::Ir => Listing::of_timeline(timeline, function),
                Notation::C if liftlab_ir::verify(&timeline.editor).is_ok() => Listing::of_c(timeline, function),
                Notation::C => Listing::without_c("Halfway through this step the IR is not valid, so it has no C."),
            }
        })
    }

    /// The text that a record of this part holds. Bytes are their own record, so theirs is empty.
    pub fn text_at(&mut self, id: PartId) -> Result<String, Error> {
        match (&self.history.part(id).state, self.language(id.step)) {
            (State::Stage, Language::Bytes) => Ok(String::new()),
            (State::Stage, language) => Ok(self.stage_listing(id.step, language, None).text),
            _ => self.history.text_at(id),
        }
    }

    pub fn language(&self, step: usize) -> Language {
        Language::of(self.history.step(step))
    }

    /// The step's machine code in one of the languages that come before IR.
    fn stage_listing(&self, step: usize, language: Language, function: Option<&str>) -> Listing {
        let (Some(binary), Some(code)) = (self.lifter.binary(), self.lifter.code(self.history, step)) else {
            return Listing::new(language);
        };
        let chosen = code.iter().filter(|code| function.is_none_or(|name| code.symbol.name == name));
        stages::code(binary, chosen, language)
    }

    /// A record is compared `as_text` with the record before it, since that is how both number their values.
    fn listing(
        &mut self,
        id: PartId,
        function: Option<&str>,
        as_text: bool,
        notation: Notation,
    ) -> Result<Listing, Error> {
        let language = self.language(id.step);
        match (&self.history.part(id).state, self.lifter.binary()) {
            (_, Some(binary)) if language == Language::Bytes => Ok(stages::bytes(binary, function)),
            (State::Stage, _) => Ok(self.stage_listing(id.step, language, function)),
            _ if language == Language::Ir && notation == Notation::C => Ok(match self.history.seek(id) {
                Ok(timeline) => {
                    let mut listing = Listing::of_c(timeline, function);
                    listing.number_instructions(&timeline.editor, function);
                    listing
                }
                Err(_) => Listing::without_c("This step's record cannot be read as IR, so it has no C."),
            }),
            _ if as_text || language != Language::Ir => Ok(Listing::of_text(&self.text_at(id)?, language, function)),
            _ => {
                let timeline = self.history.seek(id)?;
                let mut listing = Listing::of_timeline(timeline, function);
                listing.number_instructions(&timeline.editor, function);
                Ok(listing)
            }
        }
    }
}

/// The groups of edits of the part at a place, or of all the parts of a recovery.
pub(crate) fn groups(history: &History, place: Place) -> impl Iterator<Item = Group<'_>> {
    history.shown_parts(place).map(move |part| PartId { step: place.step, part }).flat_map(|id| {
        let mut labels = Vec::new();
        if let State::Edit(edit) = &history.part(id).state {
            labels.extend(edit.patch.labels());
            labels.extend((labels.is_empty() && !edit.patch.is_empty()).then_some(&*history.part(id).title));
        }
        labels.into_iter().enumerate().map(move |(number, label)| (id, number, label))
    })
}

/// What a place is compared with. A pass is compared with its last prerequisite. A whole recovery leaves next to
/// nothing of the state IR, so it faces the instructions.
pub(crate) fn before(history: &History, place: Place) -> Option<PartId> {
    let id = history.resolve(place);
    match history.step(place.step).action {
        Action::Recover { .. } if place.part.is_none() => {
            history.ancestry(id).find(|earlier| Language::of(history.step(earlier.step)) == Language::Instructions)
        }
        _ => history.previous(id),
    }
}
