//! The options of `liftlab check`, as a shell sees them.

use std::path::Path;
use std::process::Command;

fn liftlab(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_liftlab"));
    let output = command.current_dir(folder).args(arguments.split_whitespace()).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn verdicts_come_in_order_for_all_functions_or_for_one_and_as_a_trace() {
    let folder = tempfile::TempDir::new().unwrap();
    let functions = |body: &dyn Fn(u32) -> String| -> String {
        (0..20).map(|n| format!("define i8 @f{n}(i8 noundef %x) {{\n  %y = {}\n  ret i8 %y\n}}\n", body(n))).collect()
    };
    let target = functions(&|n| format!("mul i8 {}, %x", if n == 7 { 8 } else { n }));
    std::fs::write(folder.path().join("a.ll"), functions(&|n| format!("mul i8 %x, {n}"))).unwrap();
    std::fs::write(folder.path().join("b.ll"), &target).unwrap();
    let run = |arguments| liftlab(folder.path(), arguments);

    let (status, report) = run("check a.ll b.ll --trace pair.json");
    let verdicts: Vec<&str> = report.lines().filter(|line| line.starts_with('@')).collect();
    let expected: Vec<String> =
        (0..20).map(|n| format!("@f{n}: {}", if n == 7 { "refuted" } else { "proved" })).collect();
    assert!(status == Some(1) && verdicts == expected, "{report}");
    assert_eq!(run("trace show pair.json"), run("opt -S -passes=function(verify) b.ll"));
    assert_eq!(run("check a.ll b.ll -f f3 --budget 2"), (Some(0), "@f3: proved\n".to_owned()));
    assert_eq!(run("check pair.json -f f3"), (Some(0), "edit @f3: proved\n".to_owned()));
    for mistake in
        ["check a.ll b.ll -f g", "check pair.json -f g", "check a.ll b.ll --budget 0", "check a.ll b.ll --trace b.ll"]
    {
        assert_eq!(run(mistake).0, Some(2), "{mistake}");
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("b.ll")).unwrap(), target);
}

#[test]
fn a_target_may_keep_in_memory_what_its_source_has_in_registers() {
    let folder = tempfile::TempDir::new().unwrap();
    let source = "void sort(int *a, long n) {
        for (long i = 1, j; i < n; i++) {
            int t = a[i];
            for (j = i; j > 0 && a[j - 1] > t; j--) a[j] = a[j - 1];
            a[j] = t; } }";
    std::fs::write(folder.path().join("sort.c"), source).unwrap();
    assert_eq!(liftlab(folder.path(), "opt sort.c -p mem2reg -o sort.ll").0, Some(0));
    let (status, report) = liftlab(folder.path(), "check sort.ll sort.c");
    assert!(status == Some(3) && report.starts_with("@sort: bounded"), "{report}");
}

#[test]
fn crellvms_rules_judge_files_folders_and_traces_and_a_pair_keeps_its_hint() {
    let folder = tempfile::TempDir::new().unwrap();
    let run = |arguments: &str| liftlab(folder.path(), arguments);
    let source = "int f(int n) { int s = 0; for (int i = 0; i < n; i++) s += i; return s; }";
    std::fs::write(folder.path().join("f.c"), source).unwrap();
    assert_eq!(run("opt f.c -p loop-unroll<count=4> --hints hints --trace all.json -o out.ll").0, Some(0));

    for (input, first) in [("hints", "001.mem2reg.f @f: proved\n"), ("all.json", "mem2reg @f: proved\n")] {
        let (status, report) = run(&format!("check {input} --crellvm"));
        assert!(status == Some(3) && report.starts_with(first), "{report}");
        assert!(report.ends_with("because the hint is ADMITTED: the control-flow graph changes.\n"), "{report}");
    }
    let files = |stem: &str| format!("check hints/{stem}.f.src.ll hints/{stem}.f.tgt.ll");
    let hinted = |stem: &str| format!("{} --hints hints/{stem}.f.hint.json", files(stem));
    let (status, report) = run(&format!("{} --crellvm --explain", hinted("001.mem2reg")));
    assert!(status == Some(0) && report.contains("by IntroGhost: 0 ≥ ghost(%s)"), "{report}");
    assert_eq!(run(&format!("{} --crellvm", files("001.mem2reg"))).0, Some(2));

    assert_eq!(run(&format!("{} --trace pair.json", hinted("001.mem2reg"))).0, Some(0));
    assert_eq!(run("check pair.json --crellvm"), (Some(0), "edit @f: proved\n".to_owned()));
}

#[test]
fn one_file_with_src_and_tgt_makes_a_trace_too() {
    let folder = tempfile::TempDir::new().unwrap();
    let function =
        |name: &str, inst: &str| format!("define i8 @{name}(i8 noundef %x) {{\n  %y = {inst}\n  ret i8 %y\n}}\n");
    let pairs =
        [("src", "mul i8 %x, 2"), ("tgt", "shl i8 %x, 1"), ("src2", "sdiv i8 %x, 2"), ("tgt2", "ashr i8 %x, 1")];
    std::fs::write(folder.path().join("pair.ll"), pairs.map(|(name, inst)| function(name, inst)).concat()).unwrap();
    assert_eq!(liftlab(folder.path(), "check pair.ll --trace pair.json").0, Some(1));
    let (status, report) = liftlab(folder.path(), "check pair.json");
    assert!(status == Some(1) && report.starts_with("edit @src: proved\nedit @src2: refuted\n"), "{report}");
}
