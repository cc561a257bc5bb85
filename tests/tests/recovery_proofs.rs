//! The steps of recovery are proved, given what they list, and spoilt ones never are.

use fastrand::Rng;
use liftlab::protocol::Verdict::{self, Conditional, NotApplicable, Proved, Refuted};
use liftlab::{HintFiles, Input, Passes, Trace, check};
use liftlab_test_tools::Tool;
use serde_json::{Value as Json, json};

fn steps_of(name: &str, bytes: &[u8]) -> Vec<HintFiles> {
    let binary = Input::new(name, bytes).unwrap();
    Trace::lift(&binary, &Default::default(), Passes::default()).unwrap().hints().unwrap()
}

fn sum() -> Vec<HintFiles> {
    steps_of("sum.o", include_bytes!("../../static/examples/sum-riscv64.o"))
}

/// Empty without clang.
fn library(target: &str, level: &str) -> Vec<HintFiles> {
    let Some(clang) = Tool::llvm("clang") else { return Vec::new() };
    let folder = tempfile::TempDir::new().unwrap();
    let (source, object) = (folder.path().join("library.c"), folder.path().join("library.o"));
    std::fs::write(&source, include_str!("../recovery/library.c")).unwrap();
    let mut compile = clang.command();
    compile.args([&format!("--target={target}-linux-gnu"), level, "-c", "-o"]).args([&object, &source]);
    assert!(compile.status().unwrap().success());
    steps_of("library.o", &std::fs::read(object).unwrap())
}

fn step(steps: &[HintFiles], ending: &str) -> HintFiles {
    steps.iter().find(|step| step.stem.ends_with(ending)).unwrap_or_else(|| panic!("no step {ending}")).clone()
}

fn verdict(step: &HintFiles) -> Verdict {
    step.check().unwrap().verdict
}

fn with_certificate(mut step: HintFiles, change: impl FnOnce(&mut Json)) -> HintFiles {
    let mut hint: Json = serde_json::from_str(&step.hint).unwrap();
    change(&mut hint["liftlab"]["certificate"]);
    step.hint = hint.to_string();
    step
}

fn with_target(mut step: HintFiles, old: &str, new: &str) -> HintFiles {
    assert!(step.target.contains(old), "{old} is not in {}", step.target);
    step.target = step.target.replace(old, new);
    step
}

#[test]
fn a_step_lists_what_its_proof_rests_on_and_nothing_else() {
    let steps = sum();
    let verdicts: Vec<(&str, Verdict)> =
        steps.iter().map(|it| (it.stem.split('.').nth(1).unwrap(), verdict(it))).collect();
    let due = [
        ("recover-signatures", Conditional),
        ("recover-registers", Proved),
        ("recover-widths", Proved),
        ("recover-types", Conditional),
        ("recover-tidy", Proved),
        ("recover-names", Proved),
    ];
    assert_eq!(verdicts, due);
    let signatures = step(&steps, "recover-signatures.sum").check().unwrap();
    assert!(signatures.summary.starts_with("Proved, given"), "{signatures:?}");
    assert!(signatures.rests_on.iter().any(|it| it.contains("`@sum` takes `ptr` in `@_a0`")), "{signatures:?}");
    assert_eq!(step(&steps, "recover-registers.sum").check().unwrap().rests_on, [""; 0]);

    let boast = |certificate: &mut Json| certificate["assumptions"].as_array_mut().unwrap().push(json!("All is well."));
    assert_eq!(with_certificate(step(&steps, "recover-signatures.sum"), boast).check().unwrap(), signatures);
    let silent = with_certificate(step(&steps, "recover-types.sum"), |it| it["assumptions"] = json!([]));
    assert_eq!(verdict(&silent), Verdict::Tested);
}

#[test]
fn a_wrong_step_is_refuted_unless_a_run_may_break_what_it_assumes() {
    let wrong = with_target(step(&sum(), "recover-signatures.sum"), "store i64 %n, ", "store i64 3, ");
    let doubted = wrong.check().unwrap();
    assert_eq!(doubted.verdict, Verdict::Unknown);
    assert!(doubted.obstacle.unwrap().contains("it may break what the step assumes"));
    assert_eq!(verdict(&with_certificate(wrong, |it| it["assumptions"] = json!([]))), Refuted);
}

#[test]
fn calls_frames_and_globals_are_proved() {
    for (target, level) in [("x86_64", "-O2"), ("aarch64", "-O0"), ("riscv64", "-O1"), ("mips", "-O2")] {
        for step in library(target, level) {
            let judgement = step.check().unwrap();
            assert!(matches!(judgement.verdict, Proved | Conditional | NotApplicable), "{target}: {judgement:?}");
        }
    }
}

#[test]
fn the_usual_mistakes_of_a_lifter_are_not_proved() {
    let steps = library("x86_64", "-O2");
    if steps.is_empty() {
        return;
    }
    let frame = step(&steps, "recover-frame.weigh");
    let types = step(&steps, "recover-types.weigh");
    let line_with =
        |step: &HintFiles, words: &str| step.target.lines().find(|it| it.contains(words)).unwrap().to_owned();
    let data = step(&steps, "recover-data.bump");
    let symbols = &serde_json::from_str::<Json>(&data.hint).unwrap()["liftlab"]["certificate"]["interface"]["symbols"];
    let section = symbols.as_array().unwrap().iter().find(|symbol| symbol["name"] == "@section.data").unwrap();
    let as_number = format!("add i64 0, {}", section["address"]);
    let mistakes = [
        (step(&steps, "recover-signatures.forward"), "musttail call", "call"),
        (step(&steps, "recover-signatures.twice"), "@twice(i64 noundef", "@twice(i64 range(i64 0, 9) noundef"),
        (step(&steps, "recover-signatures.push"), "declare ptr @malloc(", "declare nonnull ptr @malloc("),
        (types.clone(), &line_with(&types, "call void @llvm.memset"), ""),
        (frame, "x i8], align 16", "x i8], align 4"),
        (data.clone(), "ptrtoint ptr @section.data to i64", &as_number),
        (data.clone(), "ptrtoint ptr @section.data", "ptrtoint ptr @bump"),
        (data.clone(), "c\"\\01", "c\"\\02"),
        (data.clone(), "internal global", "internal constant"),
        (step(&steps, "recover-data.greet"), "two", "too"),
        (step(&steps, "recover-types.bump"), "getelementptr i8", "getelementptr i16"),
    ];
    for (step, old, new) in mistakes {
        assert!(matches!(verdict(&step), Proved | Conditional), "{}", step.stem);
        let judgement = with_target(step, old, new).check().unwrap();
        assert!(!matches!(judgement.verdict, Proved | Conditional), "{old} became {new}: {judgement:?}");
    }
}

/// A target with another number in one instruction, if that is valid and runs show it to differ from the right one.
fn mutant(step: &HintFiles, rng: &mut Rng) -> Option<HintFiles> {
    let function = step.stem.rsplit('.').next().unwrap();
    let mut lines: Vec<String> = step.target.lines().map(str::to_owned).collect();
    let start = lines.iter().position(|line| line.starts_with("define") && line.contains(&format!("@{function}(")))?;
    let length = lines[start..].iter().position(|line| line == "}")?;
    let line = &mut lines[start + rng.usize(..length)];
    let (head, number) = line.rsplit_once(", ")?;
    *line = format!("{head}, {}", number.parse::<i64>().ok()? + 4);
    let target = lines.join("\n");
    let [right, wrong] = [&step.target, &target].map(|text| Input::new("target.ll", text.clone()).unwrap());
    let judgements = check(&right, Some(&wrong), None).ok()?;
    // Where only poison or an address of the frame tells them apart, the conditions may well excuse it.
    let found = judgements.iter().find(|judgement| judgement.name == function)?.counterexample.as_ref()?;
    let is_plain = !found.input.iter().any(|line| line.contains("poison"));
    is_plain.then(|| HintFiles::new(step.stem.clone(), step.source.clone(), target, step.hint.clone()))
}

#[test]
fn no_mutant_that_a_run_shows_up_is_proved() {
    let mut steps = sum();
    steps.extend(steps_of("machine.o", include_bytes!("../../static/examples/machine-mips.o")));
    steps.extend(library("aarch64", "-O1"));
    steps.retain(|step| !step.stem.contains("names") && !step.stem.contains("tidy"));
    let mut rng = Rng::with_seed(22);
    let mutants = (0..2000).filter_map(|_| mutant(&steps[rng.usize(..steps.len())], &mut rng));
    let mutants: Vec<HintFiles> = mutants.take(20).collect();
    assert_eq!(mutants.len(), 20);
    for mutant in mutants {
        assert!(!matches!(verdict(&mutant), Proved | Conditional), "{}\n{}", mutant.stem, mutant.target);
    }
}

#[test]
fn a_field_of_the_cpu_is_a_variable_or_a_part_of_the_struct_and_never_both() {
    let source = "@cpu = global { i32, i32, ptr } { i32 1, i32 2, ptr null }
        define void @f(i8 noundef %x) {
          store i8 %x, ptr getelementptr (i8, ptr @cpu, i64 5)
          store ptr null, ptr getelementptr (i8, ptr @cpu, i64 8)
          ret void
        }";
    let mut trace = Trace::read(&Input::new("cpu.ll", source).unwrap(), Passes::default()).unwrap();
    trace.apply("map-cpu-state", &[]).unwrap();
    let right = step(&trace.hints().unwrap(), "map-cpu-state.f");
    assert_eq!(verdict(&right), Conditional);
    let mistakes = [
        ("ptr @_state_0x4, align 4\n  store ptr", "ptr getelementptr (i8, ptr @cpu, i64 4), align 4\n  store ptr"),
        ("@_state_0x4 = internal global i32 2", "@_state_0x4 = internal global i32 3"),
        ("-65281", "-256"),
    ];
    for (old, new) in mistakes {
        assert!(!matches!(verdict(&with_target(right.clone(), old, new)), Proved | Conditional), "{new}");
    }
}

#[test]
fn an_interface_with_absurd_numbers_is_no_proof() {
    let signatures = step(&sum(), "recover-signatures.sum");
    let table = |entries: u64| json!([{"function": "@sum", "load": "%tmp0", "address": u64::MAX, "entries": entries}]);
    let changes = [
        ("/frames/0/size", json!(u64::MAX)),
        ("/functions/0/popped", json!(i64::MIN)),
        ("/functions/0/arguments/0", json!({"stack": i64::MAX})),
        ("/functions/0/results/0", json!({"halves": ["own", {"address": 0}]})),
        ("/unobserved", json!(vec!["@_a0"; 5000])),
        ("/tables", table(2)),
        ("/tables", table(u64::MAX)),
    ];
    for (path, value) in changes {
        let spoilt = with_certificate(signatures.clone(), |certificate| {
            certificate["interface"]["tables"] = json!([]);
            *certificate["interface"].pointer_mut(path).unwrap() = value;
        });
        assert!(!matches!(verdict(&spoilt), Proved | Conditional), "{path}");
    }
}
