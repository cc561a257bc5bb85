//! A trace as it is stored: the input, the commands, and the text that each of them produced.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::text_patch::{Misfit, TextPatch};
use super::{Lapse, link};
use crate::limits;
use crate::protocol::{Content, Lab, Layout, Notation, Place, Remark, Tab, Work};
use crate::{Error, Input, InputKind};

const FORMAT: &str = "liftlab-trace";
const VERSION: u32 = 1;

/// The contents of a trace file or a link. Showing its steps runs no pass; to go on from them, see
/// [`Trace::replay`](crate::Trace::replay).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    format: String,
    version: u32,
    pub(crate) input: StoredInput,
    pub(crate) steps: Vec<StepRecord>,
    pub(crate) view: View,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lab: Option<Lab>,
    #[serde(default, skip_serializing_if = "is_blank")]
    pub(crate) work: Work,
    /// The text that the lab starts with, if the input is a changed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) given_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredInput {
    pub name: String,
    #[serde(flatten)]
    pub content: Content,
    /// The source code that it was compiled from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(rename = "c", default, skip_serializing_if = "super::StoredSetting::is_empty")]
    pub setting: super::StoredSetting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepRecord {
    /// What the command was given: an earlier place, or for the first step the input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Place>,
    pub command: Action,
    /// Never empty. The last part's text is the step's result.
    pub parts: Vec<PartRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether a lab starts with it.
    #[serde(rename = "given", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_given: bool,
    /// Why it changes nothing, if it was made on an earlier text.
    #[serde(rename = "lapsed", default, skip_serializing_if = "Option::is_none")]
    pub lapse: Option<Lapse>,
}

fn is_blank(work: &Work) -> bool {
    *work == Work::default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PartRecord {
    pub title: String,
    /// Over the text of the part before.
    pub patch: TextPatch,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
}

/// What a step does, with nothing left to a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub(crate) enum Action {
    /// Reads the input as IR, or compiles it.
    Read,
    /// Loads the input as a binary. `base` is hexadecimal, since JSON's numbers are not trusted with 64 bits.
    Load {
        guest: Option<String>,
        base: Option<String>,
    },
    /// No functions means all of them, here and in `Pass`.
    Disassemble {
        functions: Vec<String>,
    },
    Translate,
    MapState,
    Recover(super::Beliefs),
    Pass {
        pass: String,
        functions: Vec<String>,
        /// Which edition of the pass is meant, unless it is the first.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        edition: Option<u32>,
    },
    /// Puts a text in the place of one function, or of the whole module.
    Edit {
        function: Option<String>,
        text: String,
        /// If a compiler made the text, the heading in its log: `SROAPass on f`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<String>,
        /// The text of a hint that came with it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hint: Option<String>,
    },
    /// A command of a later release. It is kept as it is, and its record is shown.
    #[serde(untagged)]
    Unknown(serde_json::Value),
}

impl Action {
    pub fn recovers(&self) -> bool {
        matches!(self, Action::Recover { .. })
    }
}

/// What the author was looking at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct View {
    pub at: Place,
    /// What that was being compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<Place>,
    pub function: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<StoredLayout>,
    /// `None` for IR.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notation: Option<Notation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<Tab>,
}

/// A [`Layout`] that may be one of a later release.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredLayout {
    Unified,
    Result,
    #[serde(other)]
    SideBySide,
}

impl From<Layout> for StoredLayout {
    fn from(layout: Layout) -> Self {
        match layout {
            Layout::SideBySide => StoredLayout::SideBySide,
            Layout::Unified => StoredLayout::Unified,
            Layout::Result => StoredLayout::Result,
        }
    }
}

impl From<StoredLayout> for Layout {
    fn from(layout: StoredLayout) -> Self {
        match layout {
            StoredLayout::SideBySide => Layout::SideBySide,
            StoredLayout::Unified => Layout::Unified,
            StoredLayout::Result => Layout::Result,
        }
    }
}

/// What every version of the format begins with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Document {
    pub(crate) fn begins_with_bytes(&self) -> bool {
        self.steps.first().is_some_and(|step| matches!(step.command, Action::Load { .. }))
    }

    pub(crate) fn new(input: StoredInput, steps: Vec<StepRecord>, view: View) -> Self {
        Document {
            format: FORMAT.to_owned(),
            version: VERSION,
            input,
            steps,
            view,
            lab: None,
            work: Work::default(),
            given_text: None,
        }
    }

    /// What it holds, in words.
    pub(crate) fn contents(&self) -> String {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let mut has_child = vec![false; self.steps.len()];
        self.steps.iter().filter_map(|step| step.from).for_each(|from| has_child[from.step] = true);
        let (tips, notes) = (
            has_child.iter().filter(|&&has| !has).count(),
            self.steps.iter().filter(|step| step.note.is_some()).count(),
        );
        let mut parts = vec![format!("{} ({})", self.input.name, counted(self.input.content.as_bytes().len(), "byte"))];
        parts.extend(self.input.source.as_ref().map(|_| "its source".to_owned()));
        let branches = if tips > 1 { format!(" on {tips} branches") } else { String::new() };
        parts.extend((self.steps.len() > 1).then(|| format!("{}{branches}", counted(self.steps.len() - 1, "step"))));
        parts.extend((notes > 0).then(|| counted(notes, "note")));
        parts.extend(self.lab.as_ref().map(|lab| format!("a lab of {}", counted(lab.tasks.len(), "task"))));
        parts.extend((!is_blank(&self.work)).then(|| "your name and answers".to_owned()));
        parts.join(", ")
    }

    /// Whether `text` is meant as a trace file, whole or not.
    pub(crate) fn is_file(text: &str) -> bool {
        text.trim_start().starts_with('{') && text.contains(FORMAT)
    }

    /// Reads a trace file, or a file that holds a link.
    pub fn read(input: &Input) -> Result<Self, Error> {
        match (input.kind(), input.text()) {
            (InputKind::Trace, Some(text)) if Document::is_file(text) => Document::from_json(text.as_bytes()),
            (InputKind::Trace, Some(text)) => Document::from_link(text),
            (_, Some(letter)) if letter.contains(link::MARKER) => Document::from_link(letter),
            _ => Err(input.not_a(InputKind::Trace)),
        }
    }

    /// Reads a link, also one that has been through mail.
    pub fn from_link(link: &str) -> Result<Self, Error> {
        Document::from_json(&link::unpack(link)?)
    }

    /// The text of the trace file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a document has a JSON form") + "\n"
    }

    /// A link that opens the trace on the playground at `site`.
    pub fn to_link(&self, site: &str) -> Result<String, Error> {
        link::pack(site, &serde_json::to_string(self).expect("a document has a JSON form"))
    }

    /// The recorded text after a step of the branch that the author was on, or after its last step.
    pub fn text_after(&self, step: Option<usize>) -> Result<String, Error> {
        let branch = self.branch();
        let last = branch.len() - 1;
        let Some(&step) = branch.get(step.unwrap_or(last)) else {
            return Err(Error::request(format!("there is no such step: the trace has steps 0 to {last}")));
        };
        self.text_at(Some(Place::after(step))).map(Cow::into_owned)
    }

    /// The recorded text at a place. Before the first step there is the input's text, if it is IR.
    pub(crate) fn text_at(&self, mut place: Option<Place>) -> Result<Cow<'_, str>, Error> {
        let mut parts = Vec::new();
        while let Some(Place { step, part }) = place {
            let step = &self.steps[step];
            parts.extend(step.parts[..part.map_or(step.parts.len(), |part| part + 1)].iter().rev());
            place = step.from;
        }
        let first = Cow::Borrowed(self.input.first_text(&self.steps[0].command));
        parts.iter().rev().try_fold(first, |text, part| Ok(Cow::Owned(part.patch.apply(&text)?)))
    }

    /// The steps that lead to the view, and from there the latest at each fork.
    fn branch(&self) -> Vec<usize> {
        let parent = |&step: &usize| self.steps[step].from.map(|from| from.step);
        let mut latest_child = vec![None; self.steps.len()];
        for step in 1..self.steps.len() {
            latest_child[parent(&step).expect("later steps have a parent")] = Some(step);
        }
        let tip = std::iter::successors(Some(self.view.at.step), |&step| latest_child[step]).last();
        let mut branch: Vec<usize> = std::iter::successors(tip, parent).collect();
        branch.reverse();
        branch
    }

    fn from_json(json: &[u8]) -> Result<Self, Error> {
        let header: Header = serde_json::from_slice(json).map_err(damaged)?;
        if header.format != FORMAT || header.version == 0 {
            return Err(damaged("it does not say that it is a liftlab trace"));
        }
        if header.version > VERSION {
            return Err(Error::newer("trace", header.version, VERSION));
        }
        let document: Document = serde_json::from_slice(json).map_err(damaged)?;
        if document.steps.iter().map(|step| step.parts.len()).sum::<usize>() > limits::TRACE_PARTS {
            return Err(Error::limit(format!("the trace is past the limit of {} steps", limits::TRACE_PARTS)));
        }
        document.validate().map_err(damaged)?;
        Ok(document)
    }

    /// Checks every reference and every patch, so that a damaged trace is never shown in part.
    fn validate(&self) -> Result<(), String> {
        let mut lengths: Vec<Vec<u64>> = Vec::new();
        let length_at = |lengths: &[Vec<u64>], place: Place| {
            let parts = lengths.get(place.step)?;
            place.part.map_or(parts.last(), |part| parts.get(part)).copied()
        };
        for (index, step) in self.steps.iter().enumerate() {
            let start = match step.from {
                None if index == 0 => Some(self.input.first_text(&step.command).lines().count() as u64),
                from => from.and_then(|from| length_at(&lengths, from)),
            };
            let mut length = start.ok_or(format!("step {index} does not start from an earlier one"))?;
            let mut parts = Vec::new();
            for part in &step.parts {
                length = part.patch.lines_after(length).map_err(|_| format!("a patch of step {index} does not fit"))?;
                parts.push(length);
            }
            if parts.is_empty() {
                return Err(format!("step {index} has no parts"));
            }
            lengths.push(parts);
        }
        let is_there = self.view.base.iter().chain([&self.view.at]).all(|&place| length_at(&lengths, place).is_some());
        is_there.then_some(()).ok_or_else(|| "its view is of no step".to_owned())
    }
}

impl StoredInput {
    /// What the first patch applies to.
    fn first_text(&self, first: &Action) -> &str {
        match (&self.content, first) {
            (Content::Text(text), Action::Read) => text,
            _ => "",
        }
    }
}

impl From<Misfit> for Error {
    fn from(Misfit: Misfit) -> Self {
        damaged("a patch does not fit")
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format!("this trace is damaged: {cause}"))
}
