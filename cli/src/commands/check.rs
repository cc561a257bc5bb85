use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use liftlab::protocol::{Judgement, Verdict};
use liftlab::{Checks, Document, InputKind, Passes, Trace};

use crate::compiling;
use crate::failure::{self, Failure};
use crate::files;
use crate::outputs::{Kind, Outputs};
use crate::threads;

const REFUTED: u8 = 1;
const NOT_ALL_PROVED: u8 = 3;
/// At this, a check may take an hour and gigabytes.
const MOST_BUDGET: i64 = 1000;
const HINT_ENDING: &str = ".hint.json";

const EXAMPLES: &str = "\
Examples:
  liftlab check before.ll after.ll
  liftlab check before.c after.c
  liftlab check pair.ll                 compares @src with @tgt, @src2 with @tgt2, and so on
  liftlab opt sum.ll -p loop-unroll --hints hints -o out.ll && liftlab check hints
  liftlab check hints --crellvm --explain
  opt -O2 -print-changed -print-module-scope f.ll -o /dev/null 2>f.log && liftlab check f.log -f f --trace f.json

The exit status is 0 if everything is proved, 1 if something is refuted, and 3 otherwise.";

/// Proves that a target refines its source, or shows an input on which it does not
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// C, IR, a compiler's log, a folder of hints, a trace file or a link, or `-` for standard input
    source: PathBuf,
    /// The C or IR after the change
    target: Option<PathBuf>,
    /// A hint that says why the target is right
    #[arg(long, value_name = "FILE")]
    hints: Option<PathBuf>,
    /// Judges only this function
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
    /// Multiplies what each proof may spend
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=MOST_BUDGET))]
    budget: u32,
    /// Writes the files or the log as a trace, which the playground opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Prints the verdicts as JSON
    #[arg(long)]
    json: bool,
    /// Prints each proof's cuts, the invariants that were kept, and those that were dropped with the reason
    #[arg(long)]
    explain: bool,
    /// Judges by the hint's rules alone, as Crellvm's validator does, without the solver
    #[arg(long)]
    crellvm: bool,
    #[command(flatten)]
    c: compiling::Arguments,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let groups = gather(arguments)?;
    let tasks: Vec<(&Group, usize)> =
        groups.iter().flat_map(|group| (0..group.checks.count()).map(move |index| (group, index))).collect();
    let judge = |&(group, index): &(&Group, usize)| {
        let mut found = if arguments.crellvm {
            group.checks.judge_by_rules(index, arguments.budget)
        } else {
            group.checks.judge(index, arguments.budget)
        };
        found.iter_mut().filter(|_| group.step.is_some()).for_each(|judgement| judgement.step = group.step.clone());
        found
    };
    let mut judgements = Vec::new();
    threads::map_in_order(&tasks, judge, |found| {
        if !arguments.json {
            files::print_report(&report(&found, arguments.explain))?;
        }
        judgements.extend(found);
        Ok(())
    })?;
    if arguments.json {
        let mut all = serde_json::json!({ "functions": judgements });
        if arguments.explain {
            for (index, judgement) in judgements.iter().enumerate() {
                all["functions"][index]["explanation"] = judgement.explanation.clone().into();
            }
        }
        files::print(format!("{all:#}\n"))?;
    } else if judgements.is_empty() {
        files::print_report("No step changes anything.\n")?;
    }
    let verdicts = || judgements.iter().map(|judgement| judgement.verdict);
    Ok(if verdicts().any(|verdict| verdict == Verdict::Refuted) {
        REFUTED.into()
    } else if verdicts().all(|verdict| matches!(verdict, Verdict::Proved | Verdict::NotApplicable)) {
        ExitCode::SUCCESS
    } else {
        NOT_ALL_PROVED.into()
    })
}

/// The checks of one input, or of one hint in a folder, whose name is then their step's.
struct Group {
    step: Option<String>,
    checks: Checks,
}

fn gather(arguments: &Arguments) -> Result<Vec<Group>, Failure> {
    let Arguments { source, target, hints, c, .. } = arguments;
    let function = arguments.function.as_deref();
    let require_alone = |name: &str, kind: &str| match target.is_some() || hints.is_some() {
        true => Err(Failure::new(format_args!("{name} is {kind}, which has its own targets and hints"))),
        false => Ok(()),
    };
    let require_no_trace = || match arguments.trace {
        Some(_) => Err(Failure::new("--trace takes a source and a target, or a compiler's log")),
        None => Ok(()),
    };
    let replay = |document: Document| Trace::replay(&document, Passes::default())?.checks(function);
    if source.is_dir() {
        require_alone(&source.to_string_lossy(), "a folder").and_then(|()| require_no_trace())?;
        return gather_folder(source, function);
    }
    if let Some(link) = files::as_link(source) {
        require_alone("the link", "a trace").and_then(|()| require_no_trace())?;
        return Ok(vec![Group { step: None, checks: replay(Document::from_link(link)?)? }]);
    }
    let mut read_files = Vec::from_iter(target.iter().chain(hints).cloned());
    let input = c.add_headers(files::read(source)?, &mut read_files)?;
    let checks = match input.kind() {
        InputKind::Trace => {
            require_alone(&source.to_string_lossy(), "a trace").and_then(|()| require_no_trace())?;
            replay(Document::read(&input)?)?
        }
        InputKind::Log => {
            require_alone(&source.to_string_lossy(), "a log")?;
            let mut trace = Trace::of_log(&input, Passes::default())?;
            if let Some(note) = trace.note(0) {
                failure::remark("log", note);
            }
            let checks = trace.checks(function)?;
            write_trace(&mut trace, arguments, &read_files)?;
            checks
        }
        _ => {
            let mut read = |path: &Path| c.add_headers(files::read(path)?, &mut read_files);
            let [target, hint] = [target, hints].map(|path| path.as_deref().map(&mut read).transpose());
            let (target, hint) = (target?, hint?);
            let checks = Checks::of_files(&input, target.as_ref(), hint.as_ref(), function)?;
            if arguments.crellvm && hint.is_none() {
                return Err(Failure::new("--crellvm judges by a hint; give --hints, a folder of hints, or a trace"));
            }
            if arguments.trace.is_some() {
                let mut trace = Trace::of_pair(&input, target.as_ref(), hint.as_ref(), Passes::default())?;
                write_trace(&mut trace, arguments, &read_files)?;
            }
            checks
        }
    };
    Ok(vec![Group { step: None, checks }])
}

/// It comes before the checks, which may be long, and never takes the place of a file that was read.
fn write_trace(trace: &mut Trace, arguments: &Arguments, read_files: &[PathBuf]) -> Result<(), Failure> {
    let Some(path) = &arguments.trace else { return Ok(()) };
    let mut outputs = Outputs::new(&arguments.source, Kind::Other);
    read_files.iter().for_each(|file| outputs.protect(file, Kind::Other));
    let function = arguments.function.as_deref().map(|name| name.trim_start_matches('@'));
    outputs.add(path, Kind::Other, trace.select(Default::default(), function)?.to_json())?;
    outputs.commit()
}

fn gather_folder(folder: &Path, function: Option<&str>) -> Result<Vec<Group>, Failure> {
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
        let checks = Checks::of_files(&source?, Some(&target?), Some(&hint?), None)?;
        if function.is_none_or(|name| checks.is_hinted_for(name)) {
            all.push(Group { step: Some(stem), checks });
        }
    }
    match function {
        Some(name) if all.is_empty() => Err(Failure::new(format_args!("{} has no hint for {name}", folder.display()))),
        _ => Ok(all),
    }
}

fn report(judgements: &[Judgement], explain: bool) -> String {
    let mut text = String::new();
    for judgement in judgements {
        let function = (!judgement.name.is_empty()).then(|| format!("@{}", judgement.name));
        let subject: Vec<String> = judgement.step.iter().cloned().chain(function).collect();
        _ = writeln!(text, "{}: {}", subject.join(" "), judgement.verdict.word());
        let mut lines = reasons(judgement);
        if explain {
            lines.extend(judgement.explanation.iter().cloned());
        }
        for line in lines {
            _ = writeln!(text, "  {line}");
        }
    }
    text
}

fn reasons(judgement: &Judgement) -> Vec<String> {
    let mut lines = Vec::new();
    if judgement.verdict != Verdict::Proved {
        lines.push(judgement.summary.clone());
    }
    if judgement.verdict == Verdict::Conditional {
        lines.extend(judgement.rests_on.iter().map(|condition| format!("- {condition}")));
    }
    lines.extend(judgement.obstacle.clone());
    if let Some(found) = &judgement.counterexample {
        lines.extend(found.input.iter().map(|line| format!("  {line}")));
        lines.extend([format!("The source {}.", found.source), format!("The target {}.", found.target)]);
    }
    lines
}
