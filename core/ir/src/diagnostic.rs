//! Errors in a text, and how they are shown.

use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

/// A longer line is not quoted under the message.
const QUOTED_LINE_BYTES: usize = 400;

/// What is wrong with a text, where, and what to try.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    /// Byte offsets into the text.
    pub span: Range<usize>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, help: None }
    }

    pub fn with_help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// The line and the column, in characters, at which the error begins. Both count from 1.
    pub fn position(&self, text: &str) -> (usize, usize) {
        let before = &text[..text.floor_char_boundary(self.span.start)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }

    /// The message with its place as `FILE:LINE:COLUMN`, and the line with a caret.
    pub fn render(&self, file_name: &str, text: &str) -> String {
        let (line, column) = self.position(text);
        let help = self.help.iter().map(|help| format!("help: {help}"));
        if text.lines().nth(line - 1).is_none_or(|line| line.len() <= QUOTED_LINE_BYTES) {
            let label = Label::primary((), self.span.clone());
            let report = Report::error().with_message(&self.message).with_label(label).with_notes_iter(help.clone());
            let file = SimpleFile::new(file_name, text);
            if let Ok(rendered) = term::emit_into_string(&term::Config::default(), &file, &report) {
                return format!("{}\n", rendered.trim_end());
            }
        }
        let help: String = help.map(|help| format!("  = {help}\n")).collect();
        format!("error: {}\n  ┌─ {file_name}:{line}:{column}\n{help}", self.message)
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn closest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (name.len() / 3).clamp(1, 4);
    let near = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed);
    let scored = near.filter(|_| name.len() <= 200).map(|candidate| (strsim::osa_distance(name, candidate), candidate));
    scored.filter(|&(distance, _)| distance <= allowed).min().map(|(_, candidate)| candidate)
}
