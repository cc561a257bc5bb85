//! Steps that were made elsewhere: a compiler's log, and two texts.

use liftlab::protocol::{Command, Content, HintRowKind, Outline, Steps, Verdict};
use liftlab::{Document, Input, InputKind, Passes, Trace};

use super::{Page, ask};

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

fn titles(outline: &Outline) -> Vec<String> {
    outline.steps.iter().map(|entry| format!("{} {}", entry.title, entry.detail).trim_end().to_owned()).collect()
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
    assert_eq!(titles(&outline), ["input", "InstCombinePass", "GVNPass"]);
    assert_eq!((outline.place.step, outline.function.as_deref()), (1, Some("f")));

    let text = |name: &str, body: &str| (name.to_owned(), Content::Text(format!("int f(int x) {{ return {body}; }}")));
    page.send(Command::OpenPair { source: text("a.c", "x / 2"), target: Some(text("b.c", "x >> 1")), hint: None });
    let document = Document::from_link(&page.link(Steps::All)).unwrap();
    assert_eq!(Trace::replay(&document, Passes::default()).unwrap().check().unwrap()[0].verdict, Verdict::Refuted);
}

#[test]
fn a_log_has_the_steps_of_the_chosen_function() {
    let mut page = Page::open(guilty_log());
    let outline = page.send(Command::Redo);
    assert_eq!((outline.place.step, outline.comparison.before.as_deref()), (3, Some("InstCombinePass")));
    assert_eq!(page.send(Command::Undo).place.step, 1);

    let outline = page.send(Command::Choose { function: Some("g".to_owned()) });
    assert_eq!(titles(&outline), ["input", "IPSCCPPass"]);
    assert_eq!((outline.place.step, outline.can_redo), (2, false));
    let outline = page.send(Command::Choose { function: None });
    assert_eq!(titles(&outline), ["input", "InstCombinePass on @f", "IPSCCPPass on @g", "GVNPass on @f"]);
}

#[test]
fn a_pair_keeps_its_hint_in_a_link_and_the_hint_hides_nothing() {
    let module = |body: &str, result: &str| module(body, result).replace("internal ", "").replace("{\n", "{\nentry:\n");
    let source = module("mul i8 2, %x", "%x");
    let mut made = Trace::read(&Input::new("m.ll", &*source).unwrap(), Passes::default()).unwrap();
    made.apply("instcombine", &[]).unwrap();
    let hint = made.hints().unwrap().remove(0).hint;
    let open = |body: &str, result: &str, hint: &str| {
        let text = |name: &str, text: &str| (name.to_owned(), Content::Text(text.to_owned()));
        let target = module(body, result);
        let mut page = Page::open(source.clone());
        page.send(Command::OpenPair {
            source: text("a.ll", &source),
            target: Some(text("b.ll", &target)),
            hint: Some(text("h.json", hint)),
        });
        page.link(Steps::All)
    };
    let judge =
        |link: &str| verdicts(&mut Trace::replay(&Document::from_link(link).unwrap(), Passes::default()).unwrap());

    let link = open("shl i8 %x, 1", "%x", &hint);
    assert_eq!(judge(&link), ["edit f: proved"]);
    let proof = ask!(Page::open(link), Command::Proof => Proof).unwrap();
    let rules = proof.sheet.rows.iter().filter(|row| row.kind == HintRowKind::Rule);
    let rules = Vec::from_iter(rules.map(|row| format!("{}: {}", row.note, row.sides[0][0])));
    assert_eq!(rules, ["BopCommutative: %y ≥ mul %x, 2", "mul-power: %y ≥ shl %x, 1"]);

    assert_eq!(judge(&open("shl i8 %x, 1", "7", &hint)), ["edit f: proved", "edit g: refuted"]);
    let waived = hint.replace(r#""certificate":{"#, r#""certificate":{"waiver":"it says so","#);
    assert_eq!(judge(&open("shl i8 %x, 2", "%x", &waived))[0], "edit f: refuted");
}

#[test]
fn a_log_of_several_modules_keeps_to_one_and_says_what_it_leaves_out() {
    let other = module("mul i8 %x, 5", "%x").replace("m.ll", "other.ll");
    let text =
        log(&[("At Start", &other), ("After X86 (x86-isel) on f", "# Machine code for function f:\n")]) + &guilty_log();
    let mut kept = trace(&text).unwrap();
    assert_eq!(verdicts(&mut kept), verdicts(&mut trace(&guilty_log()).unwrap()));
    assert_eq!(
        kept.note(0),
        Some("The log has 2 modules. This is `m.ll`; for another, such as `other.ll`, compile that alone.")
    );

    let late = log(&[
        ("After SROAPass on f", &module("mul i8 %x, 2", "%x")),
        ("After GVNPass on f", &module("shl i8 %x, 1", "%x")),
    ]);
    assert!(trace(&late).unwrap().note(0).unwrap().starts_with("The log starts after `SROAPass on f`"));
    assert_eq!(trace(&guilty_log()).unwrap().note(0), None);
}

#[test]
fn a_log_of_diffs_and_a_name_that_is_mangled_get_advice() {
    let diff = "-  %y = mul i8 %x, 2\n+  %y = shl i8 %x, 1\n   ret i8 %y\n";
    let text = log(&[("At Start", &module("mul i8 %x, 2", "%x")), ("After InstCombinePass on f", diff)]);
    assert!(trace(&text).err().unwrap().contains("without `=diff`"));

    let mut mangled = trace(&guilty_log().replace("@f", "@_ZN1m4pick17h12abE")).unwrap();
    assert!(mangled.checks(Some("pick")).err().unwrap().to_string().ends_with("did you mean @_ZN1m4pick17h12abE?"));
}
