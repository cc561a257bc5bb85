//! `explore` on C functions, compiled and lifted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use liftlab::protocol::{Exploration, ExploreOptions, OtherSide, PathEnding, Unwinding};
use liftlab::{Console, Ending, Input, LiftOptions, Passes, Program, RunOptions};
use liftlab_test_tools::Tool;

const SOURCE: &str = include_str!("../explore/functions.c");

fn in_tests(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each function of `functions.c`, with the words of its comment.
fn functions() -> impl Iterator<Item = (&'static str, BTreeSet<&'static str>)> {
    let comments = SOURCE.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(": "));
    comments.filter(|(name, _)| !name.contains(' ')).map(|(name, words)| (name, words.split(' ').collect()))
}

fn assert_finds(found: &Exploration, due: &BTreeSet<&str>, context: &str) {
    let ending = |ending| serde_json::to_value(ending).unwrap().as_str().unwrap().to_owned();
    let mut seen: BTreeSet<String> =
        found.paths.iter().map(|path| path.result.clone().unwrap_or_else(|| ending(path.ending))).collect();
    seen.extend(found.complete.then(|| "complete".to_owned()));
    // Only `divides` has results without number.
    seen.retain(|word| found.function != "divides" || word.parse::<i64>().is_err());
    let due: BTreeSet<String> = due.iter().filter(|&&word| word != "lifted").map(|&word| word.to_owned()).collect();
    assert_eq!(seen, due, "{} {context}: {:?}", found.function, found.gaps);
    for path in &found.paths {
        for fork in &path.branches {
            let OtherSide::Path(other) = fork.other else { continue };
            let (other, before) = (&found.paths[other], ..=fork.position);
            assert_eq!(other.blocks.get(before), path.blocks.get(before), "{} {context}", found.function);
            assert_ne!(other, path);
        }
    }
}

struct Silent;

impl Console for Silent {
    fn output(&mut self, _: &[u8]) {}
    fn error(&mut self, _: &[u8]) {}
}

#[test]
fn compiled_functions_end_in_every_way_that_they_can() {
    let Some(clang) = Tool::llvm("clang") else { return };
    for level in ["-O0", "-O1"] {
        let text = clang.emit_ir(&in_tests("explore/functions.c"), &[level]);
        let program = Program::read(&Input::new("functions.ll", text).unwrap(), Passes::default()).unwrap();
        for (name, due) in functions().filter(|function| level == "-O0" || function.0 != "never_ends") {
            let found = program.explore(name, &ExploreOptions::default()).unwrap();
            assert_finds(&found, &due, level);
            for path in found.paths.iter().filter(|path| path.result.is_some() && path.run.results.is_empty()) {
                let mut options = RunOptions::default();
                (options.function, options.arguments) = (Some(name.to_owned()), path.args.clone());
                let ending = program.run(&options, &mut Silent).unwrap();
                let agrees = matches!(&ending, Ending::Returned { result, .. } if Some(result) == path.result.as_ref());
                assert!(agrees, "{name} {level} {:?}: {ending:?}", path.args);
            }
        }
    }
}

fn explore_binary(bytes: &[u8], function: Option<&str>) -> Exploration {
    let (input, mut lifting, mut options) =
        (Input::new("binary", bytes).unwrap(), LiftOptions::default(), ExploreOptions::default());
    lifting.functions.extend(function.map(str::to_owned));
    options.segments = liftlab::segments(&input, &lifting).unwrap();
    let (program, name) = Program::lift_with_callees(&input, &lifting, Passes::default()).unwrap();
    liftlab::explore(&program.text(), name.as_deref().unwrap_or("_start"), &options).unwrap()
}

#[test]
fn so_do_lifted_ones() {
    let folder = tempfile::TempDir::new().unwrap();
    for machine in ["x86_64", "aarch64", "riscv64", "mips"] {
        let Some(gcc) = Tool::find(&format!("{machine}-linux-gnu-gcc")) else { continue };
        let (source, object) = (in_tests("explore/functions.c"), folder.path().join("functions.o"));
        gcc.bytes(&["-c", "-w", "-O1", source.to_str().unwrap(), "-o", object.to_str().unwrap()], &[]);
        let bytes = std::fs::read(&object).unwrap();
        for (name, due) in functions().filter(|function| function.1.contains("lifted")) {
            assert_finds(&explore_binary(&bytes, Some(name)), &due, machine);
        }
    }
}

#[test]
fn the_password_is_found_in_each_stripped_example() {
    for guest in ["x86_64", "aarch64", "riscv64", "riscv32", "mips"] {
        let bytes = std::fs::read(in_tests(&format!("../static/examples/password-{guest}.elf"))).unwrap();
        let found = explore_binary(&bytes, None);
        let accepted: Vec<_> = found.paths.iter().filter(|path| path.result.as_deref() == Some("1")).collect();
        assert_eq!(accepted.iter().map(|path| &*path.args[0]).collect::<Vec<_>>(), ["text:liftoff"], "{guest}");
        assert_eq!(accepted[0].run.buffers[0].contents, "text: liftoff");
        assert!(found.complete, "{guest}: {:?}", found.gaps);
    }
}

const COUNT_DOWN: &str = "
declare i8 @elsewhere(i8)
define i8 @f(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %next, %loop ]
  %next = add i8 %i, -1
  %more = icmp ne i8 %i, 0
  br i1 %more, label %loop, label %end
end:
  ret i8 %n
}
define i8 @through_an_integer(i64 %index, i64 %address) {
  %offset = and i64 %index, 3
  %scaled = shl i64 %offset, 1
  %sum = add i64 %address, %scaled
  %pointer = inttoptr i64 %sum to ptr
  %value = load i16, ptr %pointer
  %is_it = icmp eq i16 %value, 1000
  %result = zext i1 %is_it to i8
  ret i8 %result
}";

fn count_down(change: impl FnOnce(&mut ExploreOptions)) -> Exploration {
    let mut options = ExploreOptions::default();
    change(&mut options);
    liftlab::explore(COUNT_DOWN, "f", &options).unwrap()
}

#[test]
fn each_bound_says_what_it_has_cut_off() {
    let found = count_down(|options| options.unwind = 3);
    let results: BTreeSet<_> = found.paths.iter().map(|path| path.result.as_deref()).collect();
    assert_eq!(results, BTreeSet::from([None, Some("0"), Some("1"), Some("2"), Some("3")]));
    assert_eq!((found.unwinding, found.complete), (Unwinding::Fails, false));

    let found = count_down(|options| options.depth = 2);
    assert_eq!(found.paths.iter().filter(|path| path.ending == PathEnding::Cut).count(), 1);
    assert_eq!((found.paths.len(), found.unwinding), (3, Unwinding::Unknown));
    assert!(found.gaps[0].contains("bound on depth"), "{:?}", found.gaps);

    let found = count_down(|options| options.paths = 1);
    assert_eq!((found.paths.len(), found.paths[0].branches[0].other), (1, OtherSide::NotTried));
    assert!(found.gaps[0].contains("bound on paths"), "{:?}", found.gaps);
}

#[test]
fn an_integer_that_is_an_address_gets_a_buffer() {
    let found = liftlab::explore(COUNT_DOWN, "through_an_integer", &ExploreOptions::default()).unwrap();
    let (index, buffer) = (found.paths[1].args[0].parse::<usize>().unwrap() % 4, &found.paths[1].args[1]);
    assert!(buffer.starts_with("i16:") && buffer.split(':').nth(1 + index) == Some("1000"), "{buffer}");
    assert_eq!((found.paths.len(), found.complete), (2, true));

    let (program, mut options) =
        (Program::read(&Input::new("f.ll", COUNT_DOWN).unwrap(), Passes::default()), RunOptions::default());
    (options.function, options.arguments) = (Some(found.function), found.paths[1].args.clone());
    let ending = program.unwrap().run(&options, &mut Silent).unwrap();
    assert!(matches!(&ending, Ending::Returned { result, .. } if result == "1"), "{ending:?}");
}

#[test]
fn what_is_no_input_is_stated() {
    let text = "@mode = global i32 0\ndeclare i32 @getchar()
        define i32 @f() {\n%a = load i32, ptr @mode\n%b = call i32 @getchar()\nret i32 %b\n}";
    let found = liftlab::explore(text, "f", &ExploreOptions::default()).unwrap();
    assert_eq!(found.paths[0].result.as_deref(), Some("-1"));
    assert!(found.assumptions[0].contains("@mode") && found.assumptions[1].contains("@getchar"), "{found:?}");
}

#[test]
fn a_bad_request_names_its_fault() {
    let refusal = |name, buffer| {
        let mut options = ExploreOptions::default();
        options.buffer = buffer;
        liftlab::explore(COUNT_DOWN, name, &options).unwrap_err().to_string()
    };
    assert!(refusal("elsewhere", 1).contains("has no body"));
    assert!(refusal("through_an_intger", 1).contains("through_an_integer"));
    assert!(refusal("f", 1 << 20).contains("limit"));
}
