//! The files that a front end can save.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Workspace;
use crate::evidence::{self, file_stem};
use crate::format::Action;
use crate::protocol::{Chapter, Claim, Export, File, Layout, Notation, Place, Selection, Steps, Verdict};
use crate::view::Viewpoint;
use crate::{Document, Error, HintFiles, decompiling, lab, passes};

/// The rows of a story are shared out among its steps.
const STORY_ROWS: usize = 20_000;

impl Workspace {
    #[inline(never)]
    pub(super) fn export(&mut self, what: Export) -> Result<File, Error> {
        let input = file_stem(self.trace.history.input().stem());
        let place = self.place();
        let step = file_stem(&self.title(place));
        let (name, bytes) = match what {
            Export::Input => {
                (self.trace.history.input().file_name().to_owned(), self.trace.history.input().bytes().to_vec())
            }
            Export::Text => {
                let extension = if self.trace.history.step(place.step).is_ir() { "ll" } else { "txt" };
                (format!("{input}.{step}.{extension}"), self.trace.text()?.into_bytes())
            }
            Export::C => (format!("{input}.{step}.c"), self.trace.to_c()?.text.into_bytes()),
            Export::StepHints => {
                (format!("{input}.{step}.hints.zip"), zip(&evidence::hints(&mut self.trace.history, Some(place))?)?)
            }
            Export::AllHints => (format!("{input}.hints.zip"), zip(&self.trace.hints()?)?),
            Export::Svg(kind) => (format!("{input}.{step}.svg"), self.drawing(&kind)?.to_svg().into_bytes()),
            Export::Dot(kind) => (format!("{input}.{step}.dot"), self.graph(&kind, true)?.to_dot().into_bytes()),
            Export::Trace(selection) => {
                (format!("{input}.trace.json"), self.document(selection)?.to_json().into_bytes())
            }
        };
        Ok(File { name, bytes })
    }

    pub(super) fn claim_of_c(&mut self) -> Result<Claim, Error> {
        let Some(name) = self.function.clone() else {
            return Ok(decompiling::settled("", Verdict::NotApplicable, "Choose a function to have its C checked."));
        };
        let module = self.trace.history.module_after(self.place())?;
        Ok(decompiling::claim(module, passes::require_function(module, &name)?))
    }

    pub(super) fn document(&mut self, selection: Selection) -> Result<Document, Error> {
        let function = self.function_for(selection.steps);
        let mut document = self.trace.select(selection, function.as_deref())?;
        document.view.layout = self.layout.map(Into::into);
        document.view.notation = Some(self.notation).filter(|&notation| notation != Notation::Ir);
        document.view.tab = selection.tab;
        Ok(document)
    }

    /// Students begin with the function of the first task, and not with the one that their teacher was last at.
    fn function_for(&mut self, steps: Steps) -> Option<String> {
        let Some(lab) = self.trace.lab.clone().filter(|_| steps == Steps::Given) else { return self.function.clone() };
        let mut names = lab.tasks.iter().map(|task| task.function.trim_start_matches('@'));
        let start = self.trace.history.module_after(lab::start(&self.trace.history)).ok();
        let first = start.and_then(|module| names.find(|name| passes::find_function(module, name).is_some()));
        first.map(str::to_owned).or(self.function.clone())
    }

    #[inline(never)]
    pub(super) fn story(&mut self, selected: Steps) -> Result<Vec<Chapter>, Error> {
        let mut steps: Vec<usize> = match selected {
            Steps::All | Steps::Branch => self.trace.history.branch().collect(),
            Steps::Given => lab::given_steps(&self.trace.history),
            Steps::Result => vec![self.place().step],
        };
        steps.retain(|&step| {
            !self.trace.history.step(step).is_idle() && (selected == Steps::Result || self.is_listed(step))
        });
        let (chosen, most_rows) = (self.function_for(selected), (STORY_ROWS / steps.len()).max(1));
        let mut chapters = Vec::new();
        for step in steps {
            let (place, function) = (Place::after(step), self.subject_of(step, chosen.as_deref()));
            let layout = if selected == Steps::Result { Layout::Result } else { Layout::Unified };
            let shown = self.trace.viewer().compare(&Viewpoint {
                place,
                function: function.clone(),
                layout,
                notation: self.notation,
                ..Default::default()
            })?;
            // What a teacher has followed may give an answer away.
            let rows = shown.window(0, most_rows, self.thread().filter(|_| selected != Steps::Given).as_ref());
            chapters.push(Chapter {
                step,
                title: self.full_title(place),
                note: self.trace.history.step(step).note.clone(),
                remarks: self.remarks_on(place, function.as_deref()),
                function,
                claims: evidence::claiming_parts(&self.trace.history, step),
                rows_left_out: shown.len() - rows.rows.len(),
                rows,
            });
        }
        Ok(chapters)
    }

    /// The chosen function, unless the step was made on another, or lacks it. `None` is the whole module.
    fn subject_of(&mut self, step: usize, chosen: Option<&str>) -> Option<String> {
        let chosen = chosen?.to_owned();
        let subject = match &self.trace.history.step(step).action {
            Action::Pass { functions, .. } if !functions.contains(&chosen) => {
                functions.first().cloned().unwrap_or(chosen)
            }
            Action::Edit { function, by: None, .. } => function.clone()?,
            _ => chosen,
        };
        match self.trace.history.module_after(Place::after(step)) {
            Ok(module) if passes::find_function(module, &subject).is_none() => None,
            _ => Some(subject),
        }
    }
}

fn zip(hints: &[HintFiles]) -> Result<Vec<u8>, Error> {
    if hints.is_empty() {
        return Err(Error::request("there are no hints: only a pass that was run here has them"));
    }
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in hints.iter().flat_map(HintFiles::files) {
            archive.start_file(name, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Deflated))?;
            archive.write_all(text.as_bytes())?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write().map_err(|error| Error::limit(format!("the hints are past a limit of the zip format: {error}")))
}
