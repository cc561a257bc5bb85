//! Steps that were made elsewhere: a compiler's log, and two texts.

use liftlab::protocol::{Command, Content, Steps, Verdict};
use liftlab::{Document, Input, InputKind, Passes, Trace};

use super::Page;

/// `@f` multiplies by two with `body`, and `@g` returns `result`.
fn module(body: &str, result: &str) -> String {
    format!(
        "; ModuleID = 'm.ll'\n\ndefine i8 @f(i8 noundef %x) #0 {{\n  %y = {body}\n  ret i8 %y\n}}\n\n\
         define internal i8 @g(i8 %x) {{\n  ret i8 {result}\n}}\n\nattributes #0 = {{ nounwind \"frame-pointer\"=\"all\" }}\n"
    )
}

fn log(dumps: &[(&str, &str)]) -> String {
    dumps.iter().map(|(heading, body)| format!("*** IR Dump {heading} ***\n{body}")).collect()
}

fn trace(text: &str) -> Result<Trace, String> {
    Trace::of_log(&Input::new("m.log", text).unwrap(), Passes::default()).map_err(|error| error.to_string())
}

fn verdicts(trace: &mut Trace) -> Vec<String> {
    let line = |it: liftlab::protocol::Judgement| format!("{} {}: {}", it.step.unwrap(), it.name, it.verdict.word());
    trace.check().unwrap().into_iter().map(line).collect()
}

fn guilty_log() -> String {
    log(&[
        ("At Start", &module("mul i8 %x, 2", "%x")),
        ("After DCEPass on f omitted because no change", ""),
        ("After InstCombinePass on f", &module("shl i8 %x, 1", "%x")),
        ("After IPSCCPPass on [module]", &module("shl i8 %x, 1", "7")),
        ("After GVNPass on f", &module("shl i8 %x, 2", "7")),
        ("After X86 DAG->DAG Instruction Selection (x86-isel) on f", "# Machine code for function f:\n"),
    ])
}

#[test]
fn each_pass_is_judged_on_what_it_changed_also_from_a_link_and_however_the_log_was_saved() {
    let expected = ["InstCombinePass f: proved", "IPSCCPPass g: not-applicable", "GVNPass f: refuted"];
    let text = guilty_log();
    for saved in [text.clone(), text.replace('\n', "\r\n"), format!("\u{feff}$ opt -O2 m.ll\n{text}")] {
        assert_eq!(verdicts(&mut trace(&saved).unwrap()), expected);
    }
    let link = trace(&text).unwrap().document().unwrap().to_link("").unwrap();
    assert_eq!(
        verdicts(&mut Trace::replay(&Document::from_link(&link).unwrap(), Passes::default()).unwrap()),
        expected
    );
}

#[test]
fn a_change_between_two_dumps_before_passes_is_the_first_one_s() {
    let [old, new] = [module("mul i8 %x, 2", "%x"), module("shl i8 %x, 1", "%x")];
    let text =
        log(&[("Before DCEPass on f", &old), ("Before InstCombinePass on f", &old), ("Before GVNPass on f", &new)]);
    assert_eq!(verdicts(&mut trace(&text).unwrap()), ["InstCombinePass f: proved"]);
}

#[test]
fn a_dump_of_one_function_is_filled_in_unless_it_has_numbers_that_it_does_not_define() {
    let start = module("mul i8 %x, 2", "%x");
    let after = |inst: &str| {
        let function =
            format!("; Function Attrs: nounwind\ndefine i8 @f(i8 noundef %x) #3 {{\n  %y = {inst}\n  ret i8 %y\n}}\n");
        trace(&log(&[("At Start", &start), ("After InstCombinePass on f", &function)]))
    };
    let mut filled = after("shl i8 %x, 1").unwrap();
    assert_eq!(verdicts(&mut filled), ["InstCombinePass f: proved"]);
    assert!(filled.text().unwrap().contains("{ nounwind \"frame-pointer\"=\"all\" }"));
    for inst in ["call i8 @g(i8 %x) #0", "call i8 @g(i8 %x), !range !0", "call i8 @unheard.of(i8 %x)"] {
        assert!(after(inst).err().unwrap().contains("-print-module-scope"), "{inst}");
    }
}

#[test]
fn one_dump_is_only_ir_and_a_fault_has_its_line_in_the_log() {
    let alone = log(&[("After GVNPass on f", &module("shl i8 %x, 1", "%x"))]);
    assert_eq!(Input::new("m.log", alone).unwrap().kind(), InputKind::Ir);
    let text = guilty_log().replace("shl i8 %x, 2", "shl i8 %z, 2");
    let error = Trace::of_log(&Input::new("m.log", &*text).unwrap(), Passes::default()).err().unwrap();
    assert_eq!(text.lines().nth(error.position().unwrap().line - 1), Some("  %y = shl i8 %z, 2"));
}

#[test]
fn the_page_opens_a_log_at_its_first_step_and_two_texts_at_their_one() {
    let mut page = Page::open(guilty_log());
    let outline = page.send(Command::Outline);
    let steps: Vec<String> = outline.steps.iter().map(|entry| format!("{} {}", entry.title, entry.detail)).collect();
    assert_eq!(steps, ["input ", "InstCombinePass ", "IPSCCPPass on @g", "GVNPass "]);
    assert_eq!((outline.place.step, outline.function.as_deref()), (1, Some("f")));

    let text = |name: &str, body: &str| (name.to_owned(), Content::Text(format!("int f(int x) {{ return {body}; }}")));
    page.send(Command::OpenPair { source: text("a.c", "x / 2"), target: text("b.c", "x >> 1") });
    let document = Document::from_link(&page.link(Steps::All)).unwrap();
    assert_eq!(Trace::replay(&document, Passes::default()).unwrap().check().unwrap()[0].verdict, Verdict::Refuted);
}
