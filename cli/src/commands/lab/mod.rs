mod sheet;

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use liftlab::{Document, Grade, Grader, Passes};

use self::sheet::Row;
use crate::failure::{Failure, remark};
use crate::files;

const EXAMPLES: &str = "\
Examples:
  liftlab lab check unrolling.trace.json handed-in/
  liftlab lab check unrolling.trace.json ada.txt 'https://example.org/lab/#trace1.…' --csv > marks.csv

A submission that cannot be read gets a row that says why, and the exit status is still 0.";

/// Grades a class's work on a lab
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Runs each submission's commands on the lab's own input, and checks the lab's own tasks
    #[command(after_help = EXAMPLES)]
    Check {
        /// The teacher's trace file or link
        lab: PathBuf,
        /// Links, files that hold a link or a trace, or folders of such files
        #[arg(value_name = "SUBMISSION", required = true)]
        submissions: Vec<PathBuf>,
        /// Prints the marks as JSON, with what each task lacks
        #[arg(long, conflicts_with = "csv")]
        json: bool,
        /// Prints the marks as CSV that is safe to open in a spreadsheet
        #[arg(long)]
        csv: bool,
    },
}

pub fn run(Arguments { command: Command::Check { lab, submissions, json, csv } }: &Arguments) -> Result<(), Failure> {
    let document = files::read_trace(lab)?;
    let grader = Grader::new(document.clone(), Passes::default())?;
    grader.faults().iter().for_each(|fault| remark("warning", fault));
    let lab = grader.lab();
    let rows = grade_all(&document, &list(submissions));
    files::print(match (json, csv) {
        (true, _) => sheet::as_json(lab, &rows),
        (_, true) => sheet::as_csv(lab, &rows),
        _ => sheet::as_table(lab, &rows),
    })
}

/// The files in and under each folder, in order of name, but for hidden ones.
fn list(submissions: &[PathBuf]) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for submission in submissions {
        if !submission.is_dir() {
            all.push(submission.clone());
            continue;
        }
        let is_shown = |entry: &walkdir::DirEntry| entry.depth() == 0 || !files::is_hidden(entry.file_name());
        for entry in walkdir::WalkDir::new(submission).sort_by_file_name().into_iter().filter_entry(is_shown) {
            // What cannot be read gets its row when reading it fails.
            let path = entry.as_ref().map_or_else(|error| error.path().unwrap_or(submission), |entry| entry.path());
            all.extend((entry.is_err() || !path.is_dir()).then(|| path.to_owned()));
        }
    }
    all
}

/// Each thread takes the next submission that is left.
fn grade_all(lab: &Document, submissions: &[PathBuf]) -> Vec<Row> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut grader = Grader::new(lab.clone(), Passes::default()).expect("it was a lab a moment ago");
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < submissions.len());
        std::iter::from_fn(take).map(|index| (index, grade(&mut grader, &submissions[index]))).collect::<Vec<_>>()
    };
    let mut graded: Vec<_> = thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, NonZero::get).min(submissions.len());
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a panic is caught for each submission")).collect()
    });
    graded.sort_by_key(|&(index, _)| index);
    let name = |index: usize| match submissions[index].to_string_lossy() {
        link if link.contains("#trace") => format!("link {}", index + 1),
        path => path.into_owned(),
    };
    graded.into_iter().map(|(index, grade)| (name(index), grade)).collect()
}

fn grade(grader: &mut Grader, submission: &Path) -> Result<Grade, String> {
    let attempt = AssertUnwindSafe(|| Ok(grader.grade(&files::read_trace(submission)?)?));
    let outcome: Result<Grade, Failure> = catch_unwind(attempt).map_err(|_| "liftlab met a fault of its own")?;
    outcome.map_err(|failure| failure.summary())
}
