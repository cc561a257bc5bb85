//! The passes that the simulation rule proves, on loops as people write them, and what the checker makes of wrong ones.

use liftlab::protocol::{Command, Content, Reply, Verdict};
use liftlab::{HintFiles, Input, Passes, Session, Trace};

const ORDINARY: &str = include_str!("../loops/ordinary.c");
const TALLY: &str = include_str!("../../static/examples/tally.c");
const PAIRS: &str = include_str!("../../static/examples/pairs.c");

fn trace(code: &str, pipeline: &str, functions: &[String]) -> Trace {
    let mut trace = Trace::read(&Input::new("loops.c", code).unwrap(), Passes::default()).unwrap();
    trace.apply(pipeline, functions).unwrap();
    trace
}

/// The functions that a pass is named after.
fn marked_for(pass: &str) -> Vec<String> {
    let lines: Vec<&str> = ORDINARY.lines().collect();
    let marked =
        lines.windows(2).filter(|pair| pair[1].starts_with("// ") && pair[1].split(' ').any(|word| word == pass));
    marked.map(|pair| pair[0].split('(').next().unwrap().rsplit(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn each_pass_applies_where_it_is_named_and_is_proved() {
    for pass in ["loop-vectorize", "licm", "loop-unswitch", "loop-reduce", "indvars", "loop-peel", "fix-irreducible"] {
        let functions = marked_for(pass);
        let mut steps = trace(ORDINARY, pass, &functions).hints().unwrap();
        steps.retain(|step| step.stem.contains(pass));
        assert!(
            functions.len() >= 2 && steps.len() == functions.len(),
            "{pass} changed {} of {functions:?}",
            steps.len()
        );
        for step in steps {
            let judgement = step.check().unwrap();
            assert_eq!(judgement.verdict, Verdict::Proved, "{}: {:?}", step.stem, judgement.obstacle);
        }
    }
}

fn last_step(code: &str, pipeline: &str) -> HintFiles {
    let step = trace(code, pipeline, &[]).hints().unwrap().pop().unwrap();
    assert_eq!(step.check().unwrap().verdict, Verdict::Proved);
    step
}

/// The verdict with the right hint, once the first `old` in the target is `new`.
fn spoilt(step: &HintFiles, old: &str, new: &str) -> Verdict {
    assert!(step.target.contains(old), "{old}\n{}", step.target);
    HintFiles::new("spoilt".to_owned(), step.source.clone(), step.target.replacen(old, new, 1), step.hint.clone())
        .check()
        .unwrap()
        .verdict
}

#[test]
fn a_deferred_store_must_be_made_in_the_end() {
    let step = last_step(TALLY, "licm");
    assert_eq!(spoilt(&step, "  store i64 %add,", "  ; store i64 %add,"), Verdict::Refuted);
    assert_eq!(spoilt(&step, "store i64 %add,", "store i64 %total.kept,"), Verdict::Refuted);
}

#[test]
fn a_store_cannot_be_deferred_past_what_may_see_it() {
    let step = last_step(TALLY, "licm");
    let with = |change: &dyn Fn(&str) -> String| {
        let [source, target] = [&step.source, &step.target].map(|text| change(text));
        assert_ne!(source, step.source);
        HintFiles::new("changed".to_owned(), source, target, step.hint.clone()).check().unwrap().verdict
    };
    assert_ne!(with(&|text| text.replace(" noalias", "")), Verdict::Proved);
    let calling =
        |text: &str| text.replace("  %inc =", "  call void @look(ptr %total)\n  %inc =") + "declare void @look(ptr)";
    assert_ne!(with(&calling), Verdict::Proved);
}

#[test]
fn a_deferred_store_must_be_one_that_the_source_makes() {
    // Only the target stores, and what it stores is there already.
    let function = |phi: &str, after: &str| {
        format!(
            "@g = global i8 0
             define void @f(i8 noundef %n) {{
             entry:
               %first = load i8, ptr @g, !noundef !0
               br label %loop
             loop:
               %i = phi i8 [ 0, %entry ], [ %next, %body ]
               {phi}
               %more = icmp ult i8 %i, %n
               br i1 %more, label %body, label %end
             body:
               %next = add i8 %i, 1
               br label %loop
             end:
               {after}
               ret void
             }}
             !0 = !{{}}"
        )
    };
    let source = function("", "");
    let target = function("%kept = phi i8 [ %first, %entry ], [ %kept, %body ]", "store i8 %kept, ptr @g");
    let mut hint: serde_json::Value = serde_json::from_str(&last_step(TALLY, "licm").hint).unwrap();
    hint["function_id"] = "@f".into();
    hint["liftlab"]["certificate"] = serde_json::json!({"pairs": [{
        "source": "%loop", "target": "%loop", "source_trips": 1, "deferred": [[{"constant": "ptr @g"}, 1]],
        "facts": [{"refines": [{"loaded": {"constant": "ptr @g"}}, {"target": "%kept"}]}],
    }]});
    let judgement = HintFiles::new("late".to_owned(), source, target, hint.to_string()).check().unwrap();
    assert_ne!(judgement.verdict, Verdict::Proved);
    assert!(judgement.explanation.iter().any(|line| line == "  kept     old(*@g) = %kept"), "{judgement:?}");
}

#[test]
fn a_test_for_overlap_may_not_be_one_element_short() {
    let one_store = "void f(int *x, int *y, long n) { for (long i = 0; i < n; i++) y[i] = x[i] + 1; }";
    assert_ne!(spoilt(&last_step(one_store, "loop-vectorize"), ", 15\n", ", 11\n"), Verdict::Proved);
    let two_stores = "void f(int *x, int *y, long n) { for (long i = 0; i < n; i++) { x[i] = 1; y[i] = 2; } }";
    assert_ne!(spoilt(&last_step(two_stores, "loop-vectorize"), ", 15\n", ", 11\n"), Verdict::Proved);
}

#[test]
fn a_vector_may_not_reach_past_the_elements_that_the_source_does() {
    let step = last_step(
        "int f(int *x, long n) { int s = 0; for (long i = 0; i < n; i++) s += x[i]; return s; }",
        "loop-vectorize",
    );
    for access in ["load <5 x i32>, ptr %arrayidx.lane0, align 4", "load <4 x i32>, ptr %arrayidx.lane0, align 16"] {
        assert_ne!(spoilt(&step, "  %to.go.next =", &format!("  %more = {access}\n  %to.go.next =")), Verdict::Proved);
    }
}

#[test]
fn a_maximum_of_lanes_is_no_minimum() {
    let code = "int f(int *x, long n) { int m = 0; for (long i = 0; i < n; i++) if (x[i] > m) m = x[i]; return m; }";
    let mut step = last_step(code, "loop-vectorize");
    step.target = step.target.replace("llvm.smax", "llvm.smin");
    assert_eq!(step.check().unwrap().verdict, Verdict::Refuted);
}

#[test]
fn a_pointer_that_may_come_from_either_array_keeps_neither_ones_provenance() {
    let code = "void f(int *restrict x, int *restrict y, long n, int c) {
                  int *p = c ? x + 1 : y;
                  for (long i = 0; i < n; i++) *p++ = x[i] + 1;
                }";
    let forced = trace(code, "loop-vectorize<force>", &[]).hints().unwrap().pop().unwrap();
    assert_eq!(forced.check().unwrap().verdict, Verdict::Refuted);
    last_step(code, "loop-vectorize");
}

#[test]
fn an_overlap_test_takes_back_the_promise_to_capture_nothing() {
    let code = "void f(int *x, int *y, long n) { for (long i = 0; i < n; i++) y[i] = x[i]; }";
    let text = trace(code, "mem2reg", &[]).text().unwrap().replace("ptr noundef", "ptr noundef captures(none)");
    let mut trace = Trace::read(&Input::new("f.ll", &*text).unwrap(), Passes::default()).unwrap();
    trace.apply("loop-vectorize", &[]).unwrap();
    assert!(text.contains("captures") && !trace.text().unwrap().contains("captures"));
    assert!(trace.check().unwrap().iter().all(|judgement| judgement.verdict == Verdict::Proved));
}

#[test]
fn a_stored_step_without_an_edition_does_what_the_pass_first_did() {
    let json_of = |code, pipeline: &str| -> serde_json::Value {
        serde_json::from_str(&trace(code, pipeline, &[]).document().unwrap().to_json()).unwrap()
    };
    // Whether each step, run again, gives what is recorded.
    let replays = |json: &serde_json::Value| {
        let (name, content) = ("trace.json".into(), Content::Bytes(json.to_string().into_bytes()));
        let Reply::Outline(outline) = Session::default().handle(Command::Open { name, content }) else {
            panic!("it opens")
        };
        !outline.steps.iter().any(|step| step.recorded)
    };
    for (code, pass) in [(TALLY, "licm"), (PAIRS, "loop-unroll<count=2>")] {
        let mut json = json_of(code, &format!("mem2reg,{pass}"));
        assert_eq!(json["steps"][2]["command"]["edition"], 2);
        assert!(replays(&json));

        // The first edition of neither pass had anything to do here.
        json["steps"][2]["parts"] = serde_json::json!([{"title": pass.split('<').next(), "patch": []}]);
        json["view"]["at"] = serde_json::json!({"step": 2});
        assert!(!replays(&json));
        json["steps"][2]["command"].as_object_mut().unwrap().remove("edition");
        assert!(replays(&json));
    }
}
