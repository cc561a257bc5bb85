//! What goes to standard error, and the exit status that goes with it.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Style};
use liftlab::Program;
use liftlab::protocol::Outcome;

pub const BAD_INPUT: u8 = 2;
const ERROR: Style = AnsiColor::Red.on_default().bold();
const REMARK: Style = AnsiColor::Yellow.on_default().bold();

/// Why a command could not finish: a report that begins with "error".
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl std::fmt::Display) -> Self {
        Failure(format!("error: {message}\n"))
    }

    pub fn of_file(verb: &str, path: &Path, error: &io::Error) -> Self {
        Failure::new(format_args!("cannot {verb} {}: {error}", path.display()))
    }

    pub fn of_standard_output(error: &io::Error) -> Self {
        Failure::new(format_args!("cannot write to standard output: {error}"))
    }

    /// Its first line, without the word "error".
    pub fn summary(&self) -> String {
        self.0.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
    }

    pub fn report(&self) -> ExitCode {
        say(ERROR, "error", self.0.strip_prefix("error").unwrap_or(&self.0));
        ExitCode::from(BAD_INPUT)
    }
}

impl From<liftlab::Error> for Failure {
    fn from(error: liftlab::Error) -> Self {
        Failure(error.report())
    }
}

/// Says something that is no failure.
pub fn remark(speaker: &str, message: &str) {
    say(REMARK, speaker, &format!(": {message}\n"));
}

/// Says what was taken for granted in reading or lifting the input.
pub fn remark_on_assumptions(program: &Program) {
    for note in program.remarks().iter().filter(|note| note.outcome == Outcome::Assumed) {
        remark("input", &note.message);
    }
}

fn say(style: Style, lead: &str, rest: &str) {
    // Messages quote the input, which may not steer the terminal.
    let rest = rest.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}");
    // If standard error is closed there is nobody to tell.
    anstream::stderr().write_all(format!("{style}{lead}{style:#}{rest}").as_bytes()).ok();
}
