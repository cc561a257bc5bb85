//! `liftlab analyze` as a shell sees it.

use std::process::Command;

use serde_json::{Value, json};

fn analyze(example: &str, arguments: &[&str]) -> (Option<i32>, String, String) {
    let file = format!("{}/../static/examples/{example}", env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_liftlab"));
    let output = command.args(["analyze", &file, "--show", "dependences"]).args(arguments).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), out, error)
}

#[test]
fn a_stencil_has_its_two_distances() {
    let found: Value = serde_json::from_str(&analyze("smooth.c", &["--json"]).1).unwrap();
    let all = found["dependences"].as_array().unwrap();
    let listed: Vec<Value> = all.iter().map(|one| json!([one["kind"], one["distance"]])).collect();
    assert_eq!(listed, [json!(["flow", [1, -1]]), json!(["flow", [0, 1]])]);
}

#[test]
fn one_of_several_functions_must_be_named() {
    let (status, _, error) = analyze("vectors.c", &[]);
    assert!(status == Some(2) && error.contains("-f"), "{error}");
    let (status, report, _) = analyze("vectors.c", &["-f", "running_total"]);
    assert!(status == Some(0) && report.contains("at the distance (1)"), "{report}");
}
