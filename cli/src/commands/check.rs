use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use liftlab::protocol::{Judgement, Verdict};
use liftlab::{Document, InputKind, Passes, Trace};

use crate::failure::Failure;
use crate::files;

const REFUTED: u8 = 1;
const NOT_ALL_PROVED: u8 = 3;
const HINT_ENDING: &str = ".hint.json";

const EXAMPLES: &str = "\
Examples:
  liftlab check before.ll after.ll
  liftlab check pair.ll                 compares @src with @tgt
  liftlab opt sum.ll -p loop-unroll --hints hints -o out.ll && liftlab check hints

The exit status is 0 if everything is proved, 1 if something is refuted, and 3 otherwise.";

/// Proves that a target refines its source, or shows an input on which it does not
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// IR, a folder of hints, a trace file or a link, or `-` for standard input
    source: PathBuf,
    /// The IR after the change
    target: Option<PathBuf>,
    /// A hint that says why the target is right
    #[arg(long, value_name = "FILE")]
    hints: Option<PathBuf>,
    /// Prints the verdicts as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let judgements = judge(arguments)?;
    match arguments.json {
        true => files::print(format!("{:#}\n", serde_json::json!({ "functions": judgements })))?,
        false => files::print_report(&report(&judgements))?,
    }
    let any = |test: fn(Verdict) -> bool| judgements.iter().any(|judgement| test(judgement.verdict));
    Ok(match () {
        () if any(|verdict| verdict == Verdict::Refuted) => REFUTED.into(),
        () if any(|verdict| !matches!(verdict, Verdict::Proved | Verdict::NotApplicable)) => NOT_ALL_PROVED.into(),
        () => ExitCode::SUCCESS,
    })
}

fn judge(Arguments { source, target, hints, .. }: &Arguments) -> Result<Vec<Judgement>, Failure> {
    let require_alone = |name: &str, kind: &str| match target.is_some() || hints.is_some() {
        true => Err(Failure::new(format_args!("{name} is {kind}, which has its own targets and hints"))),
        false => Ok(()),
    };
    if source.is_dir() {
        require_alone(&source.to_string_lossy(), "a folder")?;
        return judge_folder(source);
    }
    if let Some(link) = files::as_link(source) {
        require_alone("the link", "a trace")?;
        return judge_trace(&Document::from_link(link)?);
    }
    let input = files::read(source)?;
    if input.kind() == InputKind::Trace {
        require_alone(&source.to_string_lossy(), "a trace")?;
        return judge_trace(&Document::read(&input)?);
    }
    let [target, hint] = [target, hints].map(|path| path.as_deref().map(files::read).transpose());
    Ok(liftlab::check(&input, target?.as_ref(), hint?.as_ref())?)
}

fn judge_trace(document: &Document) -> Result<Vec<Judgement>, Failure> {
    Ok(Trace::replay(document, Passes::default())?.check()?)
}

fn judge_folder(folder: &Path) -> Result<Vec<Judgement>, Failure> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| Failure::of_file("read", folder, &error))?;
    let names = entries.iter().map(fs::DirEntry::file_name).filter(|name| !files::is_hidden(name));
    let mut stems: Vec<String> =
        names.filter_map(|name| Some(name.to_string_lossy().strip_suffix(HINT_ENDING)?.to_owned())).collect();
    if stems.is_empty() {
        return Err(Failure::new(format_args!("{} has no file that ends in {HINT_ENDING}", folder.display())));
    }
    stems.sort();
    let mut all = Vec::new();
    for stem in stems {
        let [source, target, hint] =
            [".src.ll", ".tgt.ll", HINT_ENDING].map(|ending| files::read(&folder.join(format!("{stem}{ending}"))));
        for mut judgement in liftlab::check(&source?, Some(&target?), Some(&hint?))? {
            judgement.step = Some(stem.clone());
            all.push(judgement);
        }
    }
    Ok(all)
}

fn report(judgements: &[Judgement]) -> String {
    let mut text = if judgements.is_empty() { "No step changes anything.\n".to_owned() } else { String::new() };
    for Judgement { name, step, verdict, summary, obstacle, counterexample, .. } in judgements {
        let subject: Vec<String> = step.iter().cloned().chain((!name.is_empty()).then(|| format!("@{name}"))).collect();
        _ = writeln!(text, "{}: {}", subject.join(" "), verdict.word());
        let mut lines: Vec<String> =
            (*verdict != Verdict::Proved).then_some(summary).into_iter().chain(obstacle).cloned().collect();
        if let Some(found) = counterexample {
            lines.extend(found.input.iter().map(|line| format!("  {line}")));
            lines.extend([format!("The source {}.", found.source), format!("The target {}.", found.target)]);
        }
        lines.iter().for_each(|line| _ = writeln!(text, "  {line}"));
    }
    text
}
