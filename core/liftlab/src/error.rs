//! Why an input or a command was refused.

use std::fmt;

use liftlab_ir::{Diagnostic, closest_name};

use crate::protocol::{Position, Problem};

/// A refusal, with a message that names its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    place: Option<Box<Located>>,
    /// What to try on the command line. Only a report has it, since no other front end has those options.
    advice: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Located {
    position: Position,
    report: String,
    marks: Vec<Mark>,
}

/// One mistake in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    /// Offsets of bytes in the input's text. It is empty where something is missing.
    pub range: std::ops::Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl From<&Diagnostic> for Mark {
    fn from(diagnostic: &Diagnostic) -> Self {
        Mark { range: diagnostic.span.clone(), message: diagnostic.message.clone(), help: diagnostic.help.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not valid, or not of the kind that was expected.
    Input,
    /// A pipeline, a name or a command does not make sense here.
    Request,
    /// Something is past a limit of `docs/limits.md`.
    Limit,
    /// A link or a trace file is cut short or altered.
    Damaged,
    /// A link or a trace file comes from a later version of its format.
    Newer,
    /// A pass made invalid IR. Its step was taken back.
    Internal,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The place in the input, if that is text and the fault has one.
    pub fn position(&self) -> Option<Position> {
        self.place.as_ref().map(|place| place.position)
    }

    /// Each mistake that was found in the input, if that is text. C can have several at once.
    pub fn marks(&self) -> &[Mark] {
        self.place.as_ref().map_or(&[], |place| &place.marks)
    }

    /// The error as a terminal should show it: with `FILE:LINE:COLUMN` and a caret, if it has a place.
    pub fn report(&self) -> String {
        match (&self.place, self.advice) {
            (Some(place), _) => place.report.clone(),
            (None, Some(advice)) => format!("error: {}; {advice}\n", self.message),
            (None, None) => format!("error: {}\n", self.message),
        }
    }

    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Error { kind, message: message.to_string(), place: None, advice: None }
    }

    pub(crate) fn advising(self, advice: &'static str) -> Self {
        Error { advice: Some(advice), ..self }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Error { kind, ..self }
    }

    /// The same with the file's name, the line and the caret in its message, for where no editor shows the place.
    pub(crate) fn placed(self) -> Self {
        match self.place {
            Some(place) => Error::new(self.kind, place.report),
            None => self,
        }
    }

    /// The same for a text that is these lines, counted from 0, of the one that was read.
    pub(crate) fn within(mut self, lines: std::ops::Range<usize>) -> Self {
        self.place = self.place.filter(|place| lines.contains(&(place.position.line - 1)));
        self.place.iter_mut().for_each(|place| place.position.line -= lines.start);
        self
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Error::new(ErrorKind::Input, message)
    }

    pub(crate) fn request(message: impl fmt::Display) -> Self {
        Error::new(ErrorKind::Request, message)
    }

    pub(crate) fn limit(message: impl fmt::Display) -> Self {
        Error::new(ErrorKind::Limit, message)
    }

    pub(crate) fn damaged(message: impl fmt::Display) -> Self {
        Error::new(ErrorKind::Damaged, message)
    }

    pub(crate) fn newer(what: &str, found: u32, known: u32) -> Self {
        let message = format!(
            "this {what} is from a newer liftlab: it has version {found}, and this liftlab reads up to version {known}"
        );
        Error::new(ErrorKind::Newer, message)
    }

    pub(crate) fn no_function<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known = Vec::from_iter(known);
        let in_other_case = known.iter().copied().find(|other| other.eq_ignore_ascii_case(name));
        // A name in Rust or C++ is mangled with its length before it.
        let mangled = known.iter().copied().find(|other| other.contains(&format!("{}{name}", name.len())));
        let near = in_other_case.or(mangled).or_else(|| closest_name(name, known));
        let suggestion = near.map(|near| format!("; did you mean @{near}?")).unwrap_or_default();
        Error::request(format!("no function @{name} is defined{suggestion}"))
    }

    pub(crate) fn in_text(diagnostic: &Diagnostic, name: &str, text: &str) -> Self {
        Error::located(&[diagnostic], diagnostic.render(name, text), text)
    }

    pub(crate) fn in_c(mistakes: &[liftlab_c::Mistake], text: &str) -> Self {
        let diagnostics: Vec<&Diagnostic> = mistakes.iter().map(|mistake| &mistake.diagnostic).collect();
        let reports: Vec<&str> = mistakes.iter().map(|mistake| mistake.report.as_str()).collect();
        let kind = if mistakes.iter().any(|mistake| mistake.is_limit) { ErrorKind::Limit } else { ErrorKind::Input };
        Error::located(&diagnostics, reports.join("\n"), text).of_kind(kind)
    }

    /// The first of the diagnostics gives the message and the position.
    fn located(diagnostics: &[&Diagnostic], report: String, text: &str) -> Self {
        let first = diagnostics[0];
        let (line, column) = first.position(text);
        let help = first.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let marks = diagnostics.iter().copied().map(Mark::from).collect();
        let place = Located { position: Position { line, column }, report, marks };
        Error { place: Some(Box::new(place)), ..Error::input(format!("{}{help}", first.message)) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Problem { position: error.position(), message: error.message, text: None, guests: Vec::new() }
    }
}
