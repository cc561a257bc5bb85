//! Trace files and links are kept for good. The samples here are never regenerated: a new version adds its own.

use liftlab::{Document, Error, ErrorKind, Input, Passes, Trace};

const DIFFERS: &str = include_str!("samples/differs-1.json");

/// A trace file, its link, and the text after its last step.
const SAMPLES: [(&str, &str, &str); 2] = [
    (include_str!("samples/ir-1.json"), include_str!("samples/ir-1.link"), include_str!("samples/ir-1.ll")),
    (include_str!("samples/binary-1.json"), include_str!("samples/binary-1.link"), include_str!("samples/binary-1.ll")),
];

fn read(text: &str) -> Result<Document, Error> {
    Document::read(&Input::new("sample", text)?)
}

#[test]
fn samples_show_what_their_author_saw() {
    for (file, link, last) in SAMPLES {
        let document = read(file).unwrap();
        assert_eq!(read(link).unwrap(), document);
        assert_eq!(document.text_after(None).unwrap(), last);

        let mut trace = Trace::replay(&document, Passes::default()).unwrap();
        assert_eq!(trace.text().unwrap(), last);
        assert_eq!(trace.document().unwrap().text_after(None).unwrap(), last);
    }
}

#[test]
fn the_manuals_example_is_a_trace() {
    let manual = include_str!("../../../docs/formats.md");
    let example = manual.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let text = read(example).unwrap().text_after(None).unwrap();
    assert_eq!(text, "define i32 @f(i32 %x) {\nentry:\n  ret i32 %x\n}\n");
}

#[test]
fn a_damaged_file_is_refused_whole() {
    for (old, new, cause) in [
        ("[3, -1]", "[9, -1]", "step 1 does not fit"),
        (r#""from": { "step": 0 }"#, r#""from": { "step": 1 }"#, "step 1 does not start"),
        (r#""from": { "step": 0 }"#, r#""from": { "step": 0, "part": 1 }"#, "step 1 does not start"),
        (r#""from": { "step": 0 },"#, "", "step 1 does not start"),
        (r#"[{ "title": "input", "patch": [] }]"#, "[]", "no parts"),
        (r#""at": { "step": 1 }"#, r#""at": { "step": 4 }"#, "view"),
        ("\"function\": \"f\" }\n}", "", "line"),
    ] {
        let error = read(&DIFFERS.replace(old, new)).unwrap_err();
        assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains(cause), "{new}: {error}");
    }
}

#[test]
fn a_newer_file_says_so() {
    let error = read(r#"{"format": "liftlab-trace", "version": 2, "steps": "anything"}"#).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Newer);
}

#[test]
fn a_first_example_fits_a_chat_message() {
    let source = include_str!("../../../static/examples/sum.ll");
    let without_debug_information = Trace::read(&Input::new("sum.ll", source).unwrap(), Passes::default());
    for text in [source.to_owned(), without_debug_information.unwrap().text().unwrap()] {
        let mut trace = Trace::read(&Input::new("sum.ll", text).unwrap(), Passes::default()).unwrap();
        trace.apply("mem2reg,loop-unroll<count=4>,dce", &[]).unwrap();
        let link = trace.document().unwrap().to_link("https://example.org/lab/").unwrap();
        assert!(link.len() < 2000, "{} characters", link.len());
    }
}

#[test]
fn a_lab_and_a_submission_of_version_1_are_graded() {
    let (lab, submission) =
        (read(include_str!("samples/lab-1.json")).unwrap(), read(include_str!("samples/submission-1.link")).unwrap());
    let grade = liftlab::Grader::new(lab, Passes::default()).unwrap().grade(&submission).unwrap();
    assert_eq!(grade.name, "A student");
    assert_eq!(Vec::from_iter(grade.marks.iter().map(|mark| mark.is_done)), [true, true, true, false]);

    let kept = Trace::replay(&submission, Passes::default()).unwrap().document().unwrap().to_json();
    for words in
        ["A note on the *start*.", "unsigned sum(", "\"do\": \"edit\"", "\"given\": true", "\"goal\": \"runs\""]
    {
        assert!(kept.contains(words), "{words}");
    }
}
