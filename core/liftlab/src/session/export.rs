//! The files that a front end can save.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Workspace;
use crate::protocol::{Chapter, Export, File, Layout, Place};
use crate::trace::{Viewpoint, file_stem};
use crate::{Error, HintFiles};

/// The rows of a story are shared out among its steps.
const STORY_ROWS: usize = 20_000;

impl Workspace {
    pub(super) fn export(&mut self, what: Export) -> Result<File, Error> {
        let input = file_stem(self.trace.input().stem());
        let place = self.place();
        let step = file_stem(&self.title(place));
        let (name, bytes) = match what {
            Export::Text => {
                let extension = if self.trace.is_ir(place.step) { "ll" } else { "txt" };
                (format!("{input}.{step}.{extension}"), self.trace.text()?.into_bytes())
            }
            Export::StepHints => (format!("{input}.{step}.hints.zip"), zip(&self.trace.hints_of(Some(place))?)?),
            Export::AllHints => (format!("{input}.hints.zip"), zip(&self.trace.hints()?)?),
            Export::Svg(kind) => (format!("{input}.{step}.svg"), self.drawing(&kind)?.to_svg().into_bytes()),
            Export::Dot(kind) => (format!("{input}.{step}.dot"), self.graph(&kind, true)?.to_dot().into_bytes()),
            Export::Trace(selection) => {
                let document = self.trace.select(selection, self.function.as_deref())?;
                (format!("{input}.trace.json"), document.to_json().into_bytes())
            }
        };
        Ok(File { name, bytes })
    }

    pub(super) fn story(&mut self) -> Result<Vec<Chapter>, Error> {
        let steps: Vec<usize> = self.trace.branch().filter(|&step| !self.trace.step(step).is_idle()).collect();
        let chapter = |step: usize| {
            let (place, function) = (Place::after(step), self.function.clone());
            let shown =
                self.trace.compare(&Viewpoint { place, function, layout: Layout::Unified, base: None, group: None })?;
            let rows = shown.window(0, (STORY_ROWS / steps.len()).max(1), self.thread().as_ref());
            let (title, note) = (self.full_title(place), self.trace.step(step).note.clone());
            Ok(Chapter {
                step,
                title,
                note,
                remarks: self.remarks(place),
                rows_left_out: shown.len() - rows.rows.len(),
                rows,
            })
        };
        steps.iter().copied().map(chapter).collect()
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
