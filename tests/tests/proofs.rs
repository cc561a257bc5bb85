//! The passes' steps are proved, and spoilt ones never are.

use fastrand::Rng;
use liftlab::protocol::{Judgement, Verdict};
use liftlab::{HintFiles, Input, Passes, Trace};
use liftlab_passes::INSTCOMBINE_RULES;
use liftlab_test_tools::{Tool, kernels};
use liftlab_tests::{Argument, editor, observe};
use serde_json::{Value as Json, json};

const SCALAR: &str = "mem2reg,instcombine,gvn,licm,simplifycfg,dce";
const EPILOG: &str = "loop-unroll<count=4;remainder=epilog>";
const SUM: &str = include_str!("../../static/examples/sum.ll");

fn hints(text: &str, pipeline: &str) -> Vec<HintFiles> {
    let mut trace = Trace::read(&Input::new("input.ll", text).unwrap(), Passes::default()).unwrap();
    trace.apply(pipeline, &[]).unwrap();
    trace.hints().unwrap()
}

/// Every `stride`-th kernel that expects a transform, with the steps of a pipeline on it.
fn steps_on_kernels(transform: Option<&str>, stride: usize, pipeline: &str) -> Vec<(String, Vec<HintFiles>)> {
    let Some(clang) = Tool::llvm("clang") else { return Vec::new() };
    let mut chosen = kernels();
    chosen.retain(|kernel| transform.is_none_or(|transform| kernel.expects(transform)));
    assert!(!chosen.is_empty(), "no kernel expects {transform:?}");
    chosen
        .into_iter()
        .step_by(stride)
        .map(|kernel| (kernel.name, hints(&clang.emit_ir(&kernel.path, &["-O0"]), pipeline)))
        .collect()
}

fn assert_proved(name: &str, steps: &[HintFiles]) {
    assert!(!steps.is_empty(), "nothing changes {name}");
    for step in steps {
        let judgement = step.check().unwrap();
        assert_eq!(judgement.verdict, Verdict::Proved, "{name}: {judgement:?}\n{}\n{}", step.source, step.target);
    }
}

#[test]
fn scalar_steps_on_the_kernels_are_proved() {
    steps_on_kernels(None, 1, SCALAR).iter().for_each(|(name, steps)| assert_proved(name, steps));
}

#[test]
fn unrolling_the_kernels_is_proved() {
    let shapes = [
        ("runtime", EPILOG),
        ("runtime", "loop-unroll<count=3>"),
        ("runtime", "loop-unroll<count=4;remainder=prolog>"),
        ("runtime", "loop-unroll<count=2;remainder=prolog>"),
        ("partial", "loop-unroll<count=3;remainder=none>"),
        ("full", "loop-unroll<full>"),
    ];
    for (transform, pipeline) in shapes {
        let stride = if pipeline == EPILOG || transform == "full" { 1 } else { 4 };
        steps_on_kernels(Some(transform), stride, pipeline)
            .iter()
            .for_each(|(name, steps)| assert_proved(&format!("{name} {pipeline}"), steps));
    }
}

#[test]
fn unrolling_an_outer_loop_is_proved() {
    let Some(clang) = Tool::llvm("clang") else { return };
    for name in ["row-sums", "insertion-sort"] {
        let kernel = kernels().into_iter().find(|kernel| kernel.name == name).unwrap();
        let steps = hints(&clang.emit_ir(&kernel.path, &["-O0"]), "loop-unroll<count=4;loop=%for.cond>");
        assert!(steps.iter().any(|step| step.stem.contains("loop-unroll")), "{}", kernel.name);
        assert_proved(&kernel.name, &steps);
    }
}

#[test]
fn crellvms_facts_alone_carry_a_proof() {
    for mut step in hints(SUM, SCALAR) {
        let mut hint: Json = serde_json::from_str(&step.hint).unwrap();
        assert!(hint.as_object_mut().unwrap().remove("liftlab").is_some());
        step.hint = hint.to_string();
        assert_proved("sum", &[step]);
    }
}

#[test]
fn every_rule_of_instcombine_is_proved() {
    let (mut random, mut faults) = (Rng::with_seed(2), Vec::new());
    for rule in INSTCOMBINE_RULES.rules() {
        for text in random.choose_multiple(INSTCOMBINE_RULES.examples(rule), 4) {
            let step = hints(&text, "instcombine").remove(0);
            let judgement = step.check().unwrap();
            if judgement.verdict != Verdict::Proved {
                faults.push(format!("{}: {judgement:?}\n{text}", rule.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A constant, a predicate, an operation, a flag, a start, or a counter that stands still.
const SLIPS: &[(&str, &str)] = &[
    (", 1\n", ", 2\n"),
    (", 1\n", ", 0\n"),
    (", 4\n", ", 3\n"),
    (" slt ", " sle "),
    (" ult ", " ule "),
    (" ne ", " eq "),
    ("= add ", "= sub "),
    ("= add i32", "= add nsw i32"),
    ("= mul i32", "= mul nuw i32"),
    ("[ 0,", "[ 1,"),
    ("  store ", "  ; store "),
];

/// Whether the interpreter, on inputs of this test's own, sees the target do what the source does not.
fn misbehaves(source: &str, target: &str) -> bool {
    let (source, target, mut random) = (editor(source), editor(target), Rng::with_seed(3));
    let buffers = [(); 2].map(|()| std::iter::repeat_with(|| random.u8(..)).take(32768).collect::<Vec<u8>>());
    [0, 1, 2, 3, 4, 5, 8, 11].into_iter().any(|count| {
        let arguments = [Argument::Buffer(&buffers[0]), Argument::Buffer(&buffers[1]), Argument::Int(count)];
        let expected = observe(&source, "kernel", &arguments, 100_000).ok().filter(|seen| seen.is_binding());
        expected.is_some_and(|expected| observe(&target, "kernel", &arguments, 200_000).ok() != Some(expected))
    })
}

/// Replaces the facts of a certificate: by none, by a false one, or by ones about other values.
fn spoil_hint(hint: &str, random: &mut Rng) -> String {
    let mut hint: Json = serde_json::from_str(hint).unwrap();
    for pair in hint["liftlab"]["certificate"]["pairs"].as_array_mut().unwrap() {
        let facts = pair["facts"].as_array_mut().unwrap();
        match random.u8(..5) {
            0 => facts.push(json!({"holds": {"constant": "i1 false"}})),
            1 => facts.truncate(facts.len() / 2),
            2 => facts.push(json!({"refines": [{"source": "%n"}, {"constant": "i64 0"}]})),
            3 => pair["source_trips"] = random.u8(..6).into(),
            _ => {}
        }
    }
    hint.to_string()
}

#[test]
fn no_spoilt_step_is_proved() {
    let (mut random, mut tried, mut refuted) = (Rng::with_seed(5), 0, 0);
    for (name, mut steps) in steps_on_kernels(Some("runtime"), 2, EPILOG) {
        steps.retain(|step| step.stem.ends_with(".kernel"));
        for step in [&steps[random.usize(..steps.len())], &steps[steps.len() - 1]] {
            let start = step.target.find("@kernel(").unwrap();
            let places = SLIPS.iter().flat_map(|slip| step.target.match_indices(slip.0).map(move |(at, _)| (at, slip)));
            for (at, (right, wrong)) in random.choose_multiple(places.filter(|place| place.0 > start), 2) {
                let target = [&step.target[..at], wrong, &step.target[at + right.len()..]].concat();
                if liftlab_ir::read(&target).is_ok() && misbehaves(&step.source, &target) {
                    let spoilt =
                        HintFiles::new(name.clone(), step.source.clone(), target, spoil_hint(&step.hint, &mut random));
                    let verdict = spoilt.check().unwrap().verdict;
                    assert_ne!(verdict, Verdict::Proved, "{name}\n{}\n{}", spoilt.target, spoilt.hint);
                    (tried, refuted) = (tried + 1, refuted + usize::from(verdict == Verdict::Refuted));
                }
            }
        }
    }
    assert!(Tool::llvm("clang").is_none() || (tried > 20 && refuted * 10 >= tried * 9), "{refuted} of {tried}");
}

fn check_with(change: impl FnOnce(&mut Json)) -> Result<Judgement, liftlab::Error> {
    let mut step = hints(SUM, EPILOG).pop().unwrap();
    let mut hint: Json = serde_json::from_str(&step.hint).unwrap();
    change(&mut hint);
    step.hint = hint.to_string();
    step.check()
}

#[test]
fn a_hint_that_falls_short_is_told_from_a_wrong_transform() {
    let mut step = hints(SUM, "loop-unroll<count=2;remainder=none>").pop().unwrap();
    step.hint = step.hint.replace("\"source_trips\":2", "\"source_trips\":1");
    let judgement = step.check().unwrap();
    assert_eq!((judgement.verdict, judgement.hint_falls_short), (Verdict::Bounded, true), "{judgement:?}");

    step.target = step.target.replace(" slt ", " sle ");
    let judgement = step.check().unwrap();
    assert_eq!((judgement.verdict, judgement.hint_falls_short), (Verdict::Refuted, false), "{judgement:?}");
}

#[test]
fn a_false_or_senseless_fact_is_dropped() {
    let facts = [
        json!({"holds": {"constant": "i1 false"}}),
        json!({"holds": {"binary": ["add", {"constant": "i8 1"}, {"constant": "i9 1"}]}}),
        json!({"refines": [{"source": "%nowhere"}, "count_register"]}),
        json!({"holds": {"binary": ["nand", {"constant": "i1 true"}, {"constant": "i1 true"}]}}),
        json!({"holds_unless_poison": {"cast": ["zext", {"constant": "i1 true"}, 4_000_000_000u32]}}),
    ];
    let add =
        |hint: &mut Json| hint["liftlab"]["certificate"]["pairs"][0]["facts"].as_array_mut().unwrap().extend(facts);
    let judgement = check_with(add).unwrap();
    assert_eq!(judgement.verdict, Verdict::Proved);
    for line in [
        "  dropped  false: not proved on arrival from the entry",
        "  dropped  old(%nowhere) = the count register: it has a name or an operator that is not known",
        "  dropped  nand(…): it has a name or an operator that is not known",
    ] {
        assert!(judgement.explanation.iter().any(|own| own == line), "{line}\n{:#?}", judgement.explanation);
    }
}

#[test]
fn a_malformed_hint_is_an_error_with_its_path() {
    let fault = |change: fn(&mut Json)| check_with(change).unwrap_err().to_string();
    type Change = fn(&mut Json);
    let cases: [(Change, &str); 4] = [
        (
            |hint| hint["commands"] = json!([[["Propagate", {"propagate_range": 3}], {}]]),
            "$.commands[0][0][1].propagate_range:",
        ),
        (|hint| hint["return_code"] = json!("MAYBE"), "$.return_code: expected one of ACTUAL"),
        (
            |hint| hint["liftlab"]["certificate"]["pairs"][0]["source_trips"] = json!(-1),
            "$.liftlab.certificate.pairs[0].source_trips:",
        ),
        (|hint| hint["liftlab"]["version"] = json!(2), "from a newer liftlab"),
    ];
    for (change, words) in cases {
        assert!(fault(change).contains(words), "{}", fault(change));
    }
}

#[test]
fn a_trace_gets_a_verdict_for_each_step() {
    let mut trace = Trace::read(&Input::new("sum.ll", SUM).unwrap(), Passes::default()).unwrap();
    trace.apply(EPILOG, &[]).unwrap();
    let judgements = trace.check_step(trace.place()).unwrap();
    assert_eq!(judgements, trace.check().unwrap());
    assert_eq!(judgements.last().and_then(|last| last.step.as_deref()), Some("loop-unroll"));
    assert!(judgements.iter().all(|judgement| judgement.verdict == Verdict::Proved), "{judgements:?}");
}

#[test]
fn the_other_transforms_get_the_verdicts_that_are_due() {
    let due = [
        ("float-iv", 1, "float-iv", Verdict::Proved),
        ("hardware", 3, "hardware-loops", Verdict::Proved),
        ("bogus", 3, "loop-bogus-cf<seed=7>", Verdict::Proved),
        ("extract", 3, "loop-extract", Verdict::Proved),
        ("jam", 1, "loop-unroll-and-jam<count=2>", Verdict::Proved),
        ("pipeline", 2, "loop-pipeline", Verdict::Tested),
        ("inline", 1, "inline", Verdict::Proved),
        ("specialize", 1, "specialize", Verdict::Proved),
        ("flatten", 1, "flatten-cfg", Verdict::Proved),
        ("const-loads", 1, "fold-const-loads", Verdict::Proved),
        ("lower-gep", 1, "lower-gep", Verdict::Proved),
        ("slice", 1, "slice", Verdict::NotApplicable),
    ];
    for (transform, stride, pipeline, verdict) in due {
        for (name, steps) in steps_on_kernels(Some(transform), stride, pipeline) {
            let judgement = steps.iter().rfind(|step| step.stem.ends_with(".kernel")).unwrap().check().unwrap();
            assert_eq!(judgement.verdict, verdict, "{name} {pipeline}: {judgement:?}");
        }
    }
}

#[test]
fn inlining_through_an_invoke_is_proved_only_if_the_handler_is_kept() {
    let mut steps = hints(include_str!("../files/inline/invoke.ll"), "inline");
    assert_proved("invoke", &steps);
    let right = steps[0].target.clone();
    for (old, new) in [("cleanup\n          catch ptr @type", "cleanup"), ("[ 20, %cleanup ]", "[ 10, %cleanup ]")] {
        assert!(right.contains(old), "{right}");
        steps[0].target = right.replace(old, new);
        assert_ne!(steps[0].check().unwrap().verdict, Verdict::Proved, "{new}");
    }
}

#[test]
fn a_loop_that_pruning_leaves_is_paired_with_its_original() {
    for pass in ["inline", "specialize"] {
        assert_proved(pass, &hints(include_str!("../files/specialize/loops.ll"), pass));
    }
}

#[test]
fn a_call_through_a_pointer_is_followed_only_if_the_pointer_is_constant() {
    let class = include_str!("../files/const-loads/class.ll");
    assert_proved("class", &hints(class, "fold-const-loads"));
    let forced = hints(&class.replace("@root = constant", "@root = global"), "fold-const-loads<force>").pop().unwrap();
    assert_ne!(forced.check().unwrap().verdict, Verdict::Proved);
}

#[test]
fn an_unrolling_without_its_certificate_is_proved_by_a_guess() {
    let judgement = check_with(|hint| hint["liftlab"]["certificate"] = json!({})).unwrap();
    assert_eq!(judgement.verdict, Verdict::Proved, "{judgement:?}");
}
