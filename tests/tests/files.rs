//! File tests: each `.ll` file under `tests/files` is one test, which its comments describe.
//!
//! | Comment | Says |
//! |---|---|
//! | `; passes: PIPELINE` | what to run |
//! | `; remark: TEXT` | some remark contains this |
//! | `; note: TEXT` | some note of the reader contains this |
//! | `; run: @f(1, 2) = 3` | the result, both before and after the passes |
//! | `; verdict: WORD` | the checker's verdict on the last step; those before it are proved, unless they claim nothing |
//! | `; error: LINE:COLUMN: TEXT` | reading fails there, with a message (and `; help`) that contains this |
//! | `; unchanged` | the passes leave the module as it was |
//! | `; same-as-llvm` | LLVM sees the same module in the file and in what we print |
//! | `; becomes:` | the rest of the file is the output, as comments; `UPDATE=1 ./x test-rust --test files` rewrites it |
//!
//! Every result must also pass our verifier and LLVM's, print stably, and turn back into the input when undone.

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use liftlab::protocol::Verdict;
use liftlab::{Input, Passes, Trace};
use liftlab_ir::{Module, print};
use liftlab_test_tools::Tool;
use liftlab_tests::{Argument, apply, editor, observe, undo};

const BECOMES: &str = "; becomes:\n";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("files");
    let entries = |folder: &Path| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = entries(&root).flat_map(|folder| entries(&folder)).collect();
    paths.sort();
    let opt = Tool::llvm("opt");
    let trials = paths.into_iter().map(|path| {
        let (name, opt) = (path.strip_prefix(&root).unwrap().display().to_string(), opt.clone());
        Trial::test(name, move || {
            check(&path, opt.as_ref());
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn check(path: &Path, opt: Option<&Tool>) {
    let file = std::fs::read_to_string(path).unwrap();
    let (text, expected) = file.split_once(BECOMES).map_or((&*file, None), |(text, expected)| (text, Some(expected)));
    let said = |key: &'static str| {
        text.lines().filter_map(move |line| line.strip_prefix("; ")?.strip_prefix(key)).map(str::trim)
    };
    if let Some(wanted) = said("error:").next() {
        let error = liftlab_ir::read(text).err().expect("the file should be refused");
        let (line, column) = error.position(text);
        let actual = format!("{line}:{column}: {}; {}", error.message, error.help.unwrap_or_default());
        return assert!(actual.starts_with(wanted), "the error is {actual}");
    }
    let has_outcome = expected.is_some() || said("unchanged").chain(said("same-as-llvm")).count() > 0;
    assert!(has_outcome, "the file does not say what must come out");

    let mut edit = editor(text);
    let (notes, input) = (liftlab_ir::read(text).unwrap().notes, print(&edit));
    said("note:").for_each(|wanted| assert!(notes.iter().any(|note| note.contains(wanted)), "the notes are {notes:?}"));
    said("run:").for_each(|run| check_run(&edit, run));
    let mut steps: Vec<_> = said("passes:").flat_map(|pipeline| apply(&mut edit, pipeline)).collect();
    said("run:").for_each(|run| check_run(&edit, run));
    let remarks: Vec<&str> = steps.iter().flat_map(|step| &step.remarks).map(|remark| &*remark.message).collect();
    said("remark:")
        .for_each(|wanted| assert!(remarks.iter().any(|r| r.contains(wanted)), "the remarks are {remarks:?}"));

    said("verdict:").for_each(|wanted| check_verdicts(text, &said("passes:").collect::<Vec<_>>().join(","), wanted));

    let output = print(&edit);
    assert_eq!(print(&editor(&output)), output, "printing is not stable");
    assert!(said("unchanged").next().is_none() || output == input, "it became\n{output}");
    if let Some(opt) = opt {
        let seen_by_llvm = |text| {
            opt.text(&["-S"], text)
                .lines()
                .map(|line| format!("{}\n", line.split(';').next().unwrap()))
                .collect::<String>()
        };
        let ours = seen_by_llvm(&output);
        said("same-as-llvm").for_each(|_| assert_eq!(ours, seen_by_llvm(text)));
    }
    if let Some(expected) = expected {
        let actual: String = output.lines().map(|line| format!("{}\n", format!("; {line}").trim_end())).collect();
        match std::env::var_os("UPDATE") {
            Some(_) => std::fs::write(path, [text, BECOMES, &actual].concat()).unwrap(),
            None => assert!(actual == expected, "it became\n{actual}"),
        }
    }
    undo(&mut edit, &mut steps);
    assert_eq!(print(&edit), input, "undoing did not give back the input");
}

fn check_verdicts(text: &str, pipeline: &str, wanted: &str) {
    let mut trace = Trace::read(&Input::new("input.ll", text).unwrap(), Passes::default()).unwrap();
    trace.apply(pipeline, &[]).unwrap();
    let mut judgements = trace.check().unwrap();
    let last = judgements.pop().expect("some step changes something");
    assert_eq!(serde_json::to_value(last.verdict).unwrap(), wanted, "{last:?}");
    for judgement in judgements {
        assert!(matches!(judgement.verdict, Verdict::Proved | Verdict::NotApplicable), "{judgement:?}");
    }
}

fn check_run(module: &Module, run: &str) {
    let (call, wanted) = run.split_once(") = ").unwrap();
    let (function, arguments) = call.split_once('(').unwrap();
    let arguments: Vec<_> =
        arguments.split_terminator(',').map(|text| Argument::Int(text.trim().parse().unwrap())).collect();
    let result = observe(module, function, &arguments, 1_000_000).unwrap().result;
    let bits = result.as_bits().expect("the result is an integer");
    assert_eq!(*bits, liftlab_ir::Int::signed(bits.width(), wanted.parse().unwrap()), "{run}");
}
