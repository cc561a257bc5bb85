//! Verdicts on whole files: every pair in one, all that two modules export, and recovery on its own terms.

use liftlab::protocol::Verdict::{self, Proved, Refuted, Unknown};
use liftlab::{Input, LiftOptions, Passes, Trace};

const F: &str = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n";

fn verdicts(source: &str, target: Option<&str>) -> Vec<(String, Verdict)> {
    let input = |text| Input::new("input.ll", text).unwrap();
    let judgements = liftlab::check(&input(source), target.map(input).as_ref(), None).unwrap();
    judgements.into_iter().map(|judgement| (judgement.name, judgement.verdict)).collect()
}

fn named(verdicts: &[(&str, Verdict)]) -> Vec<(String, Verdict)> {
    verdicts.iter().map(|&(name, verdict)| (name.to_owned(), verdict)).collect()
}

#[test]
fn every_numbered_pair_is_judged() {
    let returning = |name: &str, number: u8| format!("define i8 @{name}() {{\n  ret i8 {number}\n}}\n");
    let text = [returning("src", 1), returning("tgt", 1), returning("src2", 1), returning("tgt2", 2)].concat();
    assert_eq!(verdicts(&text, None), named(&[("src", Proved), ("src2", Refuted)]));

    let lonely = Input::new("input.ll", &*(text + &returning("src3", 1))).unwrap();
    assert!(liftlab::check(&lonely, None, None).unwrap_err().to_string().contains("tgt3"));
}

#[test]
fn an_export_that_changes_has_an_entry_of_its_own() {
    let source = format!("@g = global i32 1\n{F}");
    for other in
        ["", "@g = global i32 2", "@g = internal global i32 1", "@g = weak global i32 1", "@g = constant i32 1"]
    {
        let found = verdicts(&source, Some(&format!("{other}\n{F}")));
        assert_eq!(found, named(&[("f", Proved), ("g", Unknown)]), "{other}");
    }
    assert_eq!(verdicts(&source, Some(&source)), named(&[("f", Proved)]));
    assert_eq!(verdicts(&format!("@g = internal global i32 1\n{F}"), Some(F)), named(&[("f", Proved)]));
}

#[test]
fn a_function_must_stay_exported() {
    let hidden = verdicts(F, Some(&F.replace("define", "define internal")));
    assert!(hidden.iter().any(|(name, verdict)| name == "f" && *verdict != Proved), "{hidden:?}");
    assert_eq!(verdicts(F, Some("declare i32 @f(i32)")), named(&[("f", Unknown)]));
}

#[test]
fn a_promise_on_what_only_the_target_has_counts_for_nothing() {
    let declaration = "declare void @abort() speculatable nounwind willreturn memory(none)";
    let target = F.replace("  ret", "  call void @abort()\n  ret") + declaration;
    assert_ne!(verdicts(F, Some(&target))[0].1, Proved);
}

#[test]
fn the_recovery_of_a_call_that_only_passes_registers_on_is_proved() {
    let Some(clang) = liftlab_test_tools::Tool::llvm("clang") else { return };
    let folder = tempfile::TempDir::new().unwrap();
    let (source, object) = (folder.path().join("f.c"), folder.path().join("f.o"));
    let functions = "long g(long); void free(void *);
        long forward(long x) { return g(x); }
        void release(void *p) { free(p); }
        const char *name(long i) { static const char *const names[] = { \"a\", \"b\" }; return names[i]; }";
    std::fs::write(&source, functions).unwrap();
    let mut compile = clang.command();
    compile.args(["--target=x86_64-linux-gnu", "-O2", "-c", "-o"]).args([&object, &source]);
    assert!(compile.status().unwrap().success());

    let input = Input::new("f.o", std::fs::read(object).unwrap()).unwrap();
    for step in Trace::lift(&input, &LiftOptions::default(), Passes::default()).unwrap().hints().unwrap() {
        let judgement = step.check().unwrap();
        assert_ne!(judgement.verdict, Refuted, "{judgement:?}");
        if step.stem.contains("recover-signatures") && !step.stem.ends_with(".name") {
            assert_eq!(judgement.verdict, Verdict::Conditional, "{judgement:?}");
        }
    }
}

#[test]
fn what_the_linker_is_told_must_stay() {
    let taken = "@p = global ptr @g\ndefine internal void @g() align 16 {\n  ret void\n}\n";
    let grouped = "$g = comdat largest\ndefine linkonce_odr void @g() comdat {\n  ret void\n}\n";
    let flagged = "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"PIC Level\", i32 2}\n";
    for (source, old, new) in [
        (taken, "@g() align", "@g() unnamed_addr align"),
        (taken, " align 16", ""),
        (taken, "internal", "available_externally"),
        (grouped, "largest", "any"),
        (flagged, "i32 2", "i32 1"),
    ] {
        let source = format!("{source}{F}");
        let all_proved = |target: &str| verdicts(&source, Some(target)).iter().all(|entry| entry.1 == Proved);
        assert!(all_proved(&source), "{source}");
        assert!(!all_proved(&source.replace(old, new)), "{old} became {new}");
    }
}

#[test]
fn an_internal_variable_may_be_renamed() {
    let source = "@count = internal global i32 0
        define i32 @next() {
          %old = load i32, ptr @count
          %new = add i32 %old, 1
          store i32 %new, ptr @count
          ret i32 %new
        }";
    assert_eq!(verdicts(source, Some(&source.replace("@count", "@n"))), named(&[("next", Unknown)]));
}
