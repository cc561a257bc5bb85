//! The passes that change the order of trips, on nests as people write them, and what the checker makes of wrong ones.

use liftlab::protocol::{Judgement, Verdict};
use liftlab::{HintFiles, Input, Passes, Trace};
use serde_json::{Value, json};

const NESTS: &str = include_str!("../loops/nests.c");
const SMOOTH: &str = include_str!("../../static/examples/smooth.c");
const COLUMNS: &str = include_str!("../../static/examples/columns.c");

fn last_step(code: &str, pipeline: &str, functions: &[String]) -> HintFiles {
    let mut trace = Trace::read(&Input::new("nest.c", code).unwrap(), Passes::default()).unwrap();
    trace.apply(pipeline, functions).unwrap();
    let pass = pipeline.rsplit(',').next().unwrap().split('<').next().unwrap();
    let step = trace.hints().unwrap().pop().filter(|step| step.stem.contains(pass));
    step.unwrap_or_else(|| panic!("{pipeline} left {functions:?} alone"))
}

fn proved_step(code: &str, pipeline: &str) -> HintFiles {
    let step = last_step(code, pipeline, &[]);
    let judgement = step.check().unwrap();
    assert_eq!(judgement.verdict, Verdict::Proved, "{:?}", judgement.obstacle);
    step
}

fn judge(source: &str, target: &str, hint: &str) -> Judgement {
    HintFiles::new("spoilt".to_owned(), source.to_owned(), target.to_owned(), hint.to_owned()).check().unwrap()
}

/// The verdict with the right hint, once the last `old` in the target is `new`.
fn spoilt(step: &HintFiles, old: &str, new: &str) -> Verdict {
    let (before, after) = step.target.rsplit_once(old).unwrap_or_else(|| panic!("{old}\n{}", step.target));
    judge(&step.source, &[before, new, after].concat(), &step.hint).verdict
}

#[test]
fn each_pipeline_applies_where_it_is_named_and_is_proved() {
    let lines: Vec<&str> = NESTS.lines().skip(1).collect();
    let mut steps = 0;
    for pair in lines.windows(2) {
        let Some(pipelines) = pair[1].strip_prefix("// ") else { continue };
        let function = [pair[0].split('(').next().unwrap().rsplit(' ').next().unwrap().to_owned()];
        for pipeline in pipelines.split(' ') {
            let judgement = last_step(NESTS, pipeline, &function).check().unwrap();
            assert_eq!(judgement.verdict, Verdict::Proved, "{function:?} {pipeline}: {:?}", judgement.obstacle);
            steps += 1;
        }
    }
    assert!(steps >= 90);
}

#[test]
fn a_forced_step_that_reverses_a_dependence_is_refuted() {
    let chain = "void f(unsigned *x, int n) { for (int i = 1; i < n; i++) x[i] += x[i - 1]; }";
    let ahead = "void f(int *restrict x, int *restrict y, int n) {
                   for (int i = 0; i < n; i++) x[i] = i;
                   for (int i = 0; i < n; i++) y[i] = x[i + 1];
                 }";
    let cycle = "void f(unsigned *restrict x, unsigned *restrict y, int n) {
                   for (int i = 1; i < n; i++) { x[i] = y[i - 1] + 1; y[i] = x[i] * 3; }
                 }";
    let overlap = "void f(int *x, int *y, int n) { for (int i = 0; i < n; i++) y[i] = x[i]; }";
    for (code, pipeline) in [
        (SMOOTH, "loop-interchange<force>"),
        (SMOOTH, "loop-tile<size=4;force>"),
        (SMOOTH, "loop-unroll-and-jam<count=2;force>"),
        (chain, "loop-reverse<force>"),
        (overlap, "loop-reverse<force>"),
        (ahead, "loop-fusion<force>"),
        (cycle, "loop-distribute<force>"),
    ] {
        assert_eq!(last_step(code, pipeline, &[]).check().unwrap().verdict, Verdict::Refuted, "{pipeline}\n{code}");
    }
}

#[test]
fn a_dependence_that_takes_thousands_of_trips_is_found() {
    let code = "void f(unsigned *x, int n) { for (int i = 0; i < n; i++) x[i + 3000] = x[i] + 1; }";
    let judgement = last_step(code, "loop-reverse<force>", &[]).check().unwrap();
    assert_eq!(judgement.verdict, Verdict::Refuted);
    proved_step(code, "loop-reverse");
}

#[test]
fn a_forced_step_that_happens_to_be_right_is_proved() {
    proved_step(COLUMNS, "loop-interchange<force>");
}

#[test]
fn a_target_that_does_other_work_is_not_proved() {
    let step = proved_step(COLUMNS, "loop-interchange");
    for (old, new) in [
        (", 64\n", ", 63\n"),
        (", 64\n", ", 65\n"),
        ("[ 0, ", "[ 1, "),
        (", 1\n", ", 2\n"),
        (", %amount", ", 1"),
        ("  store ", "  ; store "),
        ("align 4", "align 8"),
        ("  ret void", "  store i32 0, ptr %image\n  ret void"),
    ] {
        let verdict = spoilt(&step, old, new);
        assert!(matches!(verdict, Verdict::Refuted | Verdict::Unknown), "{old} as {new}: {verdict:?}");
    }
    // No run shows this one.
    assert_ne!(spoilt(&step, "  store ", "  store volatile "), Verdict::Proved);
}

#[test]
fn a_sum_in_another_order_may_not_keep_its_promise_not_to_wrap() {
    let code = "int f(int *x, int n) { int s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }";
    assert_ne!(spoilt(&proved_step(code, "loop-reverse"), "%add = add i32", "%add = add nsw i32"), Verdict::Proved);
}

#[test]
fn floats_are_regrouped_only_under_reassoc() {
    let code = "float f(float *x, int n) { float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }";
    let step = proved_step(code, "assume<reassoc>,loop-reverse");
    let [source, target] = [&step.source, &step.target].map(|text| text.replace(" reassoc", ""));
    assert_ne!(judge(&source, &target, &step.hint).verdict, Verdict::Proved);
}

/// Each number in a value, by its JSON pointer.
fn numbers(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Number(_) => vec![path.to_owned()],
        Value::Array(all) => all.iter().zip(0..).flat_map(|(one, at)| numbers(one, &format!("{path}/{at}"))).collect(),
        Value::Object(all) => all.iter().flat_map(|(key, one)| numbers(one, &format!("{path}/{key}"))).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn no_change_to_a_certificate_gets_a_wrong_step_proved() {
    let code = "void f(unsigned x[9]) { for (int i = 1; i < 9; i++) x[i] += x[i - 1]; }";
    let step = last_step(code, "loop-reverse<force>", &[]);
    let hint: Value = serde_json::from_str(&step.hint).unwrap();
    let claim = "/liftlab/certificate/reordered/0";
    let mut changes: Vec<(String, Value)> = Vec::new();
    for path in numbers(hint.pointer(claim).unwrap(), claim) {
        let number = hint.pointer(&path).unwrap().as_i64().unwrap();
        changes.extend([(path.clone(), json!(number + 1)), (path, json!(0))]);
    }
    for list in ["statements", "source_loops", "target_loops"] {
        changes.push((format!("{claim}/{list}"), json!([])));
    }
    assert!(changes.len() > 20);
    for (path, value) in changes {
        let mut changed = hint.clone();
        *changed.pointer_mut(&path).unwrap() = value;
        assert_eq!(judge(&step.source, &step.target, &changed.to_string()).verdict, Verdict::Refuted, "{path}");
    }
}

#[test]
fn a_stage_is_trusted_no_more_than_the_target() {
    let code = "void f(int *x, int *y, int n) { for (int i = 0; i < n; i++) y[i] = x[i] + 77; }";
    let step = proved_step(code, "loop-reverse");
    assert!(step.hint.contains(", 77"));
    let [target, hint] = [&step.target, &step.hint].map(|text| text.replace(", 77", ", 78"));
    assert_eq!(judge(&step.source, &target, &hint).verdict, Verdict::Refuted);
    assert_eq!(judge(&step.source, &target, &step.hint).verdict, Verdict::Refuted);
}

#[test]
fn an_update_before_a_loops_test_is_not_lost() {
    let nest = "unsigned f(int n, int m) {
                  unsigned s = 0;
                  for (int i = 0; i < n; i++) for (int j = 0;; j++) { s += i + j; if (j >= m) break; }
                  return s;
                }";
    for pass in ["loop-interchange", "loop-skew", "loop-tile", "loop-reverse"] {
        let mut trace = Trace::read(&Input::new("nest.c", nest).unwrap(), Passes::default()).unwrap();
        trace.apply(pass, &[]).unwrap();
        assert!(trace.hints().unwrap().is_empty(), "{pass}");
    }
}

/// Pairs that are no refinements, each with a certificate that says otherwise.
#[test]
fn a_false_certificate_proves_nothing() {
    let any_hint: Value = serde_json::from_str(&proved_step(COLUMNS, "loop-interchange").hint).unwrap();
    for case in include_str!("../loops/false-certificates.txt").split("\n== ").skip(1) {
        let [name, source, target, certificate] = case.split("\n--\n").collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let mut hint = any_hint.clone();
        hint["function_id"] = json!("@f");
        hint["liftlab"]["certificate"] = serde_json::from_str(certificate).unwrap();
        let judgement = judge(source, target, &hint.to_string());
        assert_ne!(judgement.verdict, Verdict::Proved, "{name}");
    }
}
