//! Source, target and hint for each function that a step changed.

use std::ops::Range;

use liftlab_certificate::Certificate;
use liftlab_ir::{Global, Module};

use super::excerpts;
use crate::history::{Edit, History, PartId};
use crate::protocol::Place;
use crate::{Error, ErrorKind, passes};

/// File systems allow names of 255 bytes, and mangled names can be longer.
const MAX_NAME_CHARACTERS: usize = 100;

/// The three files that let a checker decide one step on one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HintFiles {
    /// `NNN.<pass>.<function>`, which is safe as a file's name. Sorting by it gives the order of the steps.
    pub stem: String,
    /// A module with the function before the step, and what it refers to.
    pub source: String,
    /// The same after the step.
    pub target: String,
    /// In Crellvm's JSON format.
    pub hint: String,
}

impl HintFiles {
    /// The name and the text of each.
    pub fn files(&self) -> [(String, &str); 3] {
        [("src.ll", &self.source), ("tgt.ll", &self.target), ("hint.json", &self.hint)]
            .map(|(ending, text)| (format!("{}.{ending}", self.stem), text.as_str()))
    }
}

/// The hints of the current branch, or of only one place. Those keep the numbers that they have among all.
pub(crate) fn hints(history: &mut History, only: Option<Place>) -> Result<Vec<HintFiles>, Error> {
    let end = match only {
        Some(place) if !history.ancestry(history.resolve(history.tip())).any(|id| id == history.resolve(place)) => {
            place
        }
        _ => history.tip(),
    };
    let parts = history.way_to(history.resolve(end));
    let digits = parts.iter().map(|&id| history.part(id).certificates().len()).sum::<usize>().to_string().len().max(3);

    let (mut hints, mut number) = (Vec::new(), 1);
    for id in parts {
        if only.is_none_or(|place| covers(place, id)) {
            for (files, number) in write_hints(history, id, 0..usize::MAX, Detail::Commands)?.into_iter().zip(number..)
            {
                hints.push(HintFiles { stem: format!("{number:0digits$}.{}", files.stem), ..files });
            }
        }
        number += history.part(id).certificates().len();
    }
    Ok(hints)
}

pub(crate) fn has_hints(history: &History, place: Place) -> bool {
    history.parts_of(place.step).any(|id| covers(place, id) && !history.part(id).certificates().is_empty())
}

/// What a hint has besides its certificate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// The checker reads no more.
    Nothing,
    Commands,
}

/// The files for a range of the part's certificates. The stems still lack their numbers.
pub(super) fn write_hints(
    history: &mut History,
    id: PartId,
    range: Range<usize>,
    detail: Detail,
) -> Result<Vec<HintFiles>, Error> {
    let chosen = range.start..range.end.min(history.part(id).certificates().len());
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let texts = history.within_edit(id, |timeline, Edit { patch, certificates, .. }| {
        let editor = &mut timeline.editor;
        let function_at = |index: usize| certificates[index].0;
        match patch.appended_count() < certificates.len() {
            true => excerpts::at_once(editor, patch, &Vec::from_iter(chosen.clone().map(function_at))),
            false => chosen.clone().map(|index| excerpts::in_turn(editor, patch, index, function_at(index))).collect(),
        }
    })?;
    let timeline = history.seek(id)?.id;
    let write = |(index, texts): (usize, [String; 2])| {
        let (function, certificate) = &history.part(id).certificates()[index];
        hint_files(&history.timeline(timeline).editor, &history.part(id).title, *function, certificate, texts, detail)
    };
    chosen.zip(texts).map(write).collect()
}

fn hint_files(
    module: &Module,
    pass: &str,
    function: Global,
    certificate: &Certificate,
    [source, target]: [String; 2],
    detail: Detail,
) -> Result<HintFiles, Error> {
    let (old, new) = (read_back(&source)?, read_back(&target)?);
    let is_present = |name: &str| old.find_global(name).or_else(|| new.find_global(name)).is_some();
    let interface = certificate.interface.as_ref().map(|whole| whole.restricted_to(is_present).into());
    let certificate = Certificate { interface, ..certificate.clone() };
    let name = liftlab_certificate::name_of(module, function);
    let hint = match detail {
        Detail::Nothing => liftlab_crellvm::write_certificate(&name, pass, &certificate),
        Detail::Commands => liftlab_crellvm::write_hint(&old, &new, &name, pass, &certificate),
    };
    let stem = format!("{}.{}", file_stem(pass), file_stem(&passes::function_name(module, function)));
    Ok(HintFiles { stem, source, target, hint })
}

fn covers(place: Place, id: PartId) -> bool {
    place.step == id.step && place.part.is_none_or(|part| part == id.part)
}

/// A hint speaks of its own two files, as a checker will read them.
pub(super) fn read_back(text: &str) -> Result<Module, Error> {
    let invalid = |fault| Error::new(ErrorKind::Internal, format!("a hint's module is not valid: {fault}"));
    Ok(crate::input::read_ir(text).map_err(invalid)?.module)
}

/// A name as a part of a file's name.
pub(crate) fn file_stem(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "_-.".contains(c) { c } else { '_' };
    name.trim_matches('"').chars().take(MAX_NAME_CHARACTERS).map(safe).collect()
}
