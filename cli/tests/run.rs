//! `liftlab run` as a shell sees it.

use std::process::Command;

const MODULE: &str = r#"
@text = constant [3 x i8] c"hi\00"
declare i32 @puts(ptr)
define i32 @main(i32 %argc) {
  call i32 @puts(ptr @text)
  %status = udiv i32 6, %argc
  ret i32 %status
}
define i8 @divide(i8 %a, i8 %b) {
  %quotient = sdiv i8 %a, %b
  ret i8 %quotient
}
define double @exchange(ptr %p, double %new) {
  %old = load double, ptr %p
  store double %new, ptr %p
  ret double %old
}
define i16 @misaligned(ptr %p) {
  %q = getelementptr i8, ptr %p, i32 1
  %value = load i16, ptr %q
  ret i16 %value
}"#;

#[test]
fn statuses_output_and_messages() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("module.ll");
    std::fs::write(&file, MODULE).unwrap();
    let cases = [
        ("", 6, "hi\n", ""),
        ("--args a,b", 2, "hi\n", ""),
        ("--fuel 2", 125, "hi\n", "out of fuel"),
        ("-f divide --args -100,0x7", 0, "-14\n", ""),
        ("-f divide --args 255,poison", 125, "", "undefined behaviour: division by poison\n  in @divide"),
        ("-f exchange --args double:1.5:2,-1e3", 0, "1.5\n%p = [-1000.0, 2.0]\n", ""),
        ("-f exchange --args zeros:7,0", 125, "", "out of bounds"),
        ("-f misaligned --args text:ab", 0, "98\n", "warning: undefined behaviour: misaligned"),
        ("-f misaligned --args text:ab --strict-alignment", 125, "", "misaligned"),
        ("-f divide --args 256,1", 2, "", "`256` is no `i8` for %a of @divide"),
        ("-f divide --args 1", 2, "", "@divide takes (i8, i8), but 1 argument is given"),
        ("-f divid", 2, "", "did you mean @divide?"),
    ];
    for (options, status, out, mention) in cases {
        let mut command = Command::new(env!("CARGO_BIN_EXE_liftlab"));
        let output = command.arg("run").arg(&file).args(options.split_whitespace()).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stdout)),
            (Some(status), out),
            "{options}: {message}"
        );
        assert!(message.contains(mention) && message.is_empty() == mention.is_empty(), "{options}: {message}");
    }
}

#[test]
fn counts_are_exact_however_the_run_ends_and_never_replace_the_input() {
    let folder = tempfile::TempDir::new().unwrap();
    let [file, counts] = ["module.ll", "counts.json"].map(|name| folder.path().join(name));
    std::fs::write(&file, MODULE).unwrap();
    let run = |options: &str, out: &std::path::Path| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_liftlab"));
        command.arg("run").arg(&file).args(options.split_whitespace()).arg("--counts").arg(out);
        command.output().unwrap().status.code()
    };
    let counted = |kinds: [&str; 4]| {
        let all: serde_json::Value = serde_json::from_slice(&std::fs::read(&counts).unwrap()).unwrap();
        kinds.map(|kind| all[kind].as_u64().unwrap())
    };
    assert_eq!(run("-f exchange --args double:1.5,2 --cache 8,2,4", &counts), Some(0));
    assert_eq!(counted(["loads", "stores", "misses", "cycles"]), [1, 1, 2, 83]);
    assert_eq!(run("-f exchange --args double:1.5,2 --cache 4,1,4", &counts), Some(0));
    assert_eq!(counted(["loads", "stores", "misses", "cycles"]), [1, 1, 4, 163]);
    assert_eq!(run("-f exchange --args double:1.5,2 --fuel 1", &counts), Some(125));
    assert_eq!(counted(["instructions", "loads", "stores", "misses"]), [1, 1, 0, 1]);
    assert_eq!(run("--cache 64,3,16", &counts), Some(2));
    assert_eq!(run("", &file), Some(2));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), MODULE);
}
