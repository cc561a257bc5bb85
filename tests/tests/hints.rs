//! The hints that we write: where they say that their rules carry a step, the walk accepts them, and it accepts no
//! target that the checker refutes.

use fastrand::Rng;
use liftlab::protocol::{Judgement, Verdict};
use liftlab::{Checks, HintFiles, Input, Passes, Trace};
use liftlab_ir::{Map, OrderedSet};
use liftlab_passes::INSTCOMBINE_RULES;
use liftlab_test_tools::{Tool, kernels};
use liftlab_tests::generator;
use serde_json::{Value as Json, json};

fn hints(text: &str, pipeline: &str) -> Vec<(HintFiles, Json)> {
    let mut trace = Trace::read(&Input::new("input.ll", text).unwrap(), Passes::default()).unwrap();
    trace.apply(pipeline, &[]).unwrap();
    let with_json = |files: HintFiles| (files.clone(), serde_json::from_str(&files.hint).unwrap());
    trace.hints().unwrap().into_iter().map(with_json).collect()
}

/// `None` if a file is not valid.
fn by_rules(files: &HintFiles) -> Option<Judgement> {
    let [source, target, hint] = files.files().map(|(name, text)| Input::new(name, text).unwrap());
    Some(Checks::of_files(&source, Some(&target), Some(&hint), None).ok()?.judge_by_rules(0, 1).remove(0))
}

fn is_proved(files: &HintFiles) -> bool {
    by_rules(files).unwrap().verdict == Verdict::Proved
}

/// The hints that say that their rules carry them, after it has been seen that they do.
fn argued_hints(text: &str, pipeline: &str) -> Vec<(HintFiles, Json)> {
    let mut argued = Vec::new();
    for (files, hint) in hints(text, pipeline) {
        let is_actual = hint["return_code"] == "ACTUAL";
        let has_own_rules = hint["liftlab"]["rules"].is_array();
        assert_eq!(is_actual, hint["description"] == "");
        assert!(!(is_actual && has_own_rules));
        let judgement = by_rules(&files).unwrap();
        let context = format!("{judgement:?}\n{}\n{}", files.source, files.target);
        assert_eq!(judgement.verdict == Verdict::Proved, is_actual || has_own_rules, "{context}");
        if is_actual || has_own_rules {
            argued.push((files, hint));
        }
    }
    argued
}

/// Functions that a pass changes in each way that Crellvm's own rules can follow.
const SAMPLES: &[(&str, &str)] = &[
    ("mem2reg", "define i8 @f(i8 %n) {
        entry: %x = alloca i8  %y = alloca i8  store i8 %n, ptr %x  br label %loop
        loop: %a = load i8, ptr %x  %b = load i8, ptr %y  %c = add i8 %a, %b  store i8 %c, ptr %x  store i8 %a, ptr %y
          %more = icmp ult i8 %c, 9  br i1 %more, label %loop, label %end
        end: ret i8 %a }"),
    ("gvn", "define i8 @f(i8 %x, i8 %y, ptr %p) {
        entry: %a = add nsw i8 %x, %y  %q = getelementptr inbounds i8, ptr %p, i8 %a  %l = icmp slt i8 %x, %y
          store i8 %x, ptr %q  br label %next
        next: %same = phi i8 [ %y, %entry ]  %b = add i8 %same, %x  %r = getelementptr i8, ptr %p, i8 %b
          %g = icmp sgt i8 %y, %x  %v = load i8, ptr %r  %s = select i1 %g, i8 %v, i8 %b  ret i8 %s }"),
    // What a branch has shown.
    ("gvn", "declare void @g(i1, i8)  define i8 @f(i8 %x, i8 %y) {
        entry: %c = icmp ne i8 %x, 4  br i1 %c, label %other, label %four
        four: call void @g(i1 %c, i8 %x)  %s = add i8 %y, %x  ret i8 %s
        other: ret i8 0 }"),
    // A load after a join, and after a store to another global.
    ("gvn", "@a = global i8 0  @b = global i8 0  define i8 @f(i1 %c, i8 %x) {
        entry: br i1 %c, label %yes, label %no
        yes: store i8 %x, ptr @a  br label %end
        no: %old = load i8, ptr @a  store i8 1, ptr @b  br label %end
        end: store i8 2, ptr @b  %v = load i8, ptr @a  %s = add i8 %v, 1  ret i8 %s }"),
    // A load round a loop.
    ("gvn", "define i8 @f(ptr %p) {
        entry: store i8 0, ptr %p  br label %loop
        loop: %v = load i8, ptr %p  %n = add i8 %v, 1  store i8 %n, ptr %p  %c = icmp eq i8 %n, 9  br i1 %c, label %end, label %loop
        end: ret i8 %v }"),
    // A load of a variable after a store to something else.
    ("gvn", "define i8 @f(ptr %p, i8 %x) {
        %a = alloca i8  store i8 %x, ptr %a  store i8 7, ptr %p  %v = load i8, ptr %a  %s = add i8 %v, 1  ret i8 %s }"),
    ("gvn", "define float @f(float %x, i8 %n) {
        %a = fadd float %x, 1.0  %b = fadd float %x, 1.0  %m = add i8 %n, 1  %c = sitofp i8 %m to float
        %d = fmul float %a, %b  %e = fmul float %d, %c  ret float %e }"),
    ("licm", "define i8 @f(i8 %n) {
        entry: br label %loop
        loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]  %a = mul i8 %n, %n  %b = udiv i8 %a, 3  %next = add i8 %i, %b
          %more = icmp ult i8 %next, %a  br i1 %more, label %loop, label %end
        end: ret i8 %b }"),
    ("instcombine", "define i1 @f(i8 %x, ptr %p) {
        %a = add i8 %x, 1  %b = add i8 %a, 2  %c = mul i8 3, %b  %q = getelementptr i8, ptr %p, i64 0  store i8 %c, ptr %q
        %d = icmp slt i8 5, %c  ret i1 %d }"),
    ("instcombine", "define i32 @f(i8 %x, i8 %y) {
        %a = sub nsw i8 %x, 1  %b = or i8 %a, 0  %c = zext i8 %b to i16  %d = sext i16 %c to i32  ret i32 %d }"),
    ("dce", "define i8 @f(i8 %x, ptr %p) { %dead = load i8, ptr %p  %a = add i8 %x, 1  %b = mul i8 %a, %a  ret i8 %a }"),
];

#[test]
fn each_scalar_pass_is_argued_in_crellvms_vocabulary_and_needs_that_argument() {
    for (pass, text) in SAMPLES {
        let (files, hint) = hints(text, pass).pop().unwrap();
        assert_eq!(hint["description"], "", "{text}");
        assert!(is_proved(&files), "{text}");

        let spoilt = HintFiles::new(
            files.stem.clone(),
            files.source.clone(),
            files.target.replacen("= add ", "= mul ", 1),
            files.hint.clone(),
        );
        assert!(spoilt.target != files.target && !is_proved(&spoilt), "{text}");
        for kept in ["Propagate", "Infrule"].into_iter().filter(|&kept| *pass != "dce" || kept == "Infrule") {
            let mut bare = hint.clone();
            bare["commands"].as_array_mut().unwrap().retain(|command| command[0][0] == kept);
            assert!(
                !is_proved(&HintFiles::new(
                    files.stem.clone(),
                    files.source.clone(),
                    files.target.clone(),
                    bare.to_string()
                )),
                "{text}"
            );
        }
    }
}

#[test]
fn a_rule_that_crellvm_lacks_is_kept_apart_and_the_hint_is_admitted() {
    let (files, mut hint) = hints("define i8 @f(i8 %x) { %y = mul nsw i8 2, %x  ret i8 %y }", "instcombine").remove(0);
    assert_eq!(hint["return_code"], "ADMITTED");
    assert_eq!(hint["description"], "it needs rules of liftlab's that Crellvm lacks: mul-power");
    let names = Vec::from_iter(hint["liftlab"]["rules"].as_array().unwrap().iter().map(|rule| &rule[1][0]));
    assert_eq!(names, ["BopCommutative", "mul-power"]);
    assert!(!hint["commands"].to_string().contains("mul-power") && is_proved(&files));

    hint["liftlab"]["rules"] = json!([]);
    assert!(!is_proved(&HintFiles::new(files.stem, files.source, files.target, hint.to_string())));
}

#[test]
fn each_rule_of_instcombine_is_argued_but_for_those_that_the_manual_lists() {
    let mut random = Rng::with_seed(2);
    let mut unargued = OrderedSet::default();
    for rule in INSTCOMBINE_RULES.rules() {
        for text in random.choose_multiple(INSTCOMBINE_RULES.examples(rule), 4) {
            if argued_hints(&text, "instcombine").is_empty() {
                unargued.insert(rule.name);
            }
        }
    }
    let manual = include_str!("../../docs/hints.md");
    let paragraph = manual.split("\n\n").find(|paragraph| paragraph.contains("have no counterpart")).unwrap();
    let listed = Vec::from_iter(paragraph.split('`').skip(1).step_by(2).filter(|&name| name != "instcombine"));
    assert_eq!(Vec::from_iter(unargued), listed);
}

#[test]
fn a_step_that_the_walk_cannot_follow_is_admitted_with_the_reason() {
    let cases = [
        ("simplifycfg", "define void @f() { br label %a  a: ret void }", "the control-flow graph changes"),
        (
            "instcombine",
            "@g = constant i8 7  define i8 @f() { %y = load i8, ptr @g  ret i8 %y }",
            "`%y = load i8, ptr @g, align 1` is known from further off than Crellvm's facts about memory reach",
        ),
        (
            "dce",
            "declare i8 @g() memory(none) nounwind willreturn  define void @f() { %x = call i8 @g()  ret void }",
            "`%x = call i8 @g()` is deleted or moved",
        ),
        (
            "licm",
            "define void @f(ptr %p) { br label %a  a: %c = load i1, ptr %p  br i1 %c, label %a, label %b  b: ret void }",
            "`%c = load i1, ptr %p, align 1` is new or hoisted, and might fail",
        ),
    ];
    for (pass, text, reason) in cases {
        let (_, hint) = hints(text, pass).pop().unwrap();
        assert_eq!((&hint["return_code"], &hint["description"]), (&json!("ADMITTED"), &json!(reason)));
    }
}

#[test]
fn a_hint_changes_one_function_even_if_its_callee_changes_too() {
    let text = "define void @g() { %x = add i8 1, 2  ret void }  define void @f() { %y = add i8 1, 2  call void @g()  ret void }";
    let (files, _) = argued_hints(text, "dce").remove(1);
    assert!(files.source.contains("%y") && !files.source.contains("%x") && files.target.contains("define void @g()"));
}

/// Each function calls the one before it.
fn chain(length: usize) -> String {
    let link = |n: usize| {
        format!(
            "define internal i8 @f{}(i8 %x) {{ %dead = add i8 %x, 1  %r = call i8 @f{n}(i8 %x)  ret i8 %r }}\n",
            n + 1
        )
    };
    format!("declare i8 @f0(i8)\n{}", String::from_iter((0..length).map(link)))
}

#[test]
fn far_callees_are_only_declared_unless_something_needs_their_bodies() {
    let definitions = |text: &str| text.matches("define ").count();
    let (files, _) = hints(&chain(40), "dce").pop().unwrap();
    assert_eq!((definitions(&files.source), definitions(&files.target)), (17, 17));
    assert!(files.target.contains("declare i8 @f23(i8)") && is_proved(&files));
    assert_eq!(files.check().unwrap().verdict, Verdict::Proved);

    // An alias of a declaration would not be valid.
    let aliased = chain(40).replace("call i8 @f23(", "call i8 @other(") + "@other = alias i8 (i8), ptr @f23";
    let (files, _) = hints(&aliased, "dce").pop().unwrap();
    assert!(files.source.contains("define internal i8 @f23(") && files.source.contains("declare i8 @f22("));

    let large = format!("define i8 @large(i8 %x) {{ {} ret i8 %x }}", "store volatile i8 %x, ptr null\n".repeat(2_500));
    let caller = "define i8 @f(i8 %x) { %dead = add i8 %x, 1  %r = call i8 @large(i8 %x) alwaysinline  ret i8 %r }";
    assert_eq!(definitions(&hints(&format!("{large}\n{caller}"), "dce").pop().unwrap().0.source), 1);
    assert_eq!(definitions(&hints(&format!("{large}\n{caller}"), "inline").pop().unwrap().0.source), 2);
}

#[test]
fn the_walk_accepts_the_hints_for_kernels() {
    let Some(clang) = Tool::llvm("clang") else { return };
    let mut counts: Map<String, usize> = Map::default();
    for kernel in kernels() {
        for (_, hint) in argued_hints(&clang.emit_ir(&kernel.path, &["-O0"]), "mem2reg,gvn,licm,dce,instcombine") {
            *counts.entry(hint["opt_name"].as_str().unwrap().to_owned()).or_default() += 1;
        }
    }
    assert!(counts["mem2reg"] >= kernels().len() && counts["gvn"] >= 10 && counts["licm"] >= 8, "{counts:?}");
    assert!(counts["instcombine"] >= 10, "{counts:?}");
}

/// One small change to a line of the target.
fn spoil(target: &str, random: &mut Rng) -> String {
    const SLIPS: &[(&str, &str)] = &[
        ("= add i", "= add nsw i"),
        ("= add ", "= sub "),
        ("= mul i", "= mul nuw i"),
        ("= xor ", "= or "),
        ("= or i", "= or disjoint i"),
        ("= lshr ", "= ashr "),
        ("= zext ", "= sext "),
        ("= zext i", "= zext nneg i"),
        ("lt ", "le "),
        (" eq ", " ne "),
        (", 1", ", 2"),
        ("[ 0,", "[ 1,"),
        ("[ 0,", "[ poison,"),
        ("  store ", "  ; store "),
        ("getelementptr i", "getelementptr inbounds i"),
    ];
    let mut places = Vec::new();
    for &(old, new) in SLIPS {
        places.extend(target.match_indices(old).map(|(at, _)| (at..at + old.len(), new)));
    }
    let mut spoilt = target.to_owned();
    if let Some((range, new)) = random.choice(places) {
        spoilt.replace_range(range, new);
    }
    spoilt
}

#[test]
fn on_random_programs_the_walk_accepts_our_hints_and_no_target_that_is_refuted() {
    let (mut argued, mut rejected) = (0, 0);
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let text = generator::program(&mut random);
        for (mut files, _) in argued_hints(&text, "mem2reg,instcombine,gvn,licm,dce") {
            argued += 1;
            files.target = spoil(&files.target, &mut random);
            match by_rules(&files).map(|judgement| judgement.verdict) {
                Some(Verdict::Proved) => {
                    assert_ne!(files.check().unwrap().verdict, Verdict::Refuted, "{}\n{}", files.source, files.target)
                }
                Some(_) => rejected += 1,
                None => {}
            }
        }
    }
    assert!(argued > 100 && rejected > 80, "{argued} hints were argued, and {rejected} spoilt ones rejected");
}
