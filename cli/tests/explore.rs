//! `liftlab explore` as a shell sees it.

use std::process::Command;

fn on_the_example(command: &str, arguments: &[&str]) -> (Option<i32>, String, String) {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../static/examples/password-mips.elf");
    let output = Command::new(env!("CARGO_BIN_EXE_liftlab")).args([command, file]).args(arguments).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), out, error)
}

#[test]
fn a_binary_is_lifted_and_explored() {
    let (status, report, _) = on_the_example("explore", &[]);
    assert_eq!(status, Some(0));
    assert!(report.contains("returns 1\n  ptr %a0 = \"liftoff\"\n"), "{report}");
    assert!(report.contains("9 paths. There are no others. The unwinding assertion holds."), "{report}");

    let found: serde_json::Value =
        serde_json::from_str(&on_the_example("explore", &["-f", "_start", "--json", "--unwind", "2"]).1).unwrap();
    assert_eq!((&found["unwinding"], &found["paths"][0]["result"]), (&"fails".into(), &"0".into()));
    assert_eq!(found["paths"][0]["blocks"][0], "entry");

    let (status, _, error) = on_the_example("explore", &["-f", "_strat"]);
    assert!(status == Some(2) && error.contains("_start"), "{error}");
}

#[test]
fn what_it_finds_can_be_run() {
    for (guess, result) in [("text:liftoff", "1\n"), ("text:liftof", "0\n")] {
        assert_eq!(on_the_example("run", &["-f", "_start", "--args", guess]).1, result);
    }
}
