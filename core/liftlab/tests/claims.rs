//! Claims, as a front end takes them from a session and judges them elsewhere.

use liftlab::Session;
use liftlab::protocol::{Claim, Command, Content, Outline, Reply, Verdict};

const TWO_FUNCTIONS: &str = "
define i8 @f(i8 %x) {
  %dead = add i8 %x, 1
  ret i8 %x
}
define i8 @g(i8 %x) {
  %dead = add i8 %x, 2
  ret i8 %x
}
define i8 @untouched(i8 %x) {
  ret i8 %x
}";
const DIFFERS: &str = include_str!("samples/differs-1.json");

fn outline(session: &mut Session, command: Command) -> Outline {
    let Reply::Outline(outline) = session.handle(command) else { panic!("no outline") };
    *outline
}

fn open(bytes: impl Into<Vec<u8>>) -> (Session, Outline) {
    let mut session = Session::default();
    let opened = outline(&mut session, Command::Open { name: "input".into(), content: Content::Bytes(bytes.into()) });
    (session, opened)
}

fn verdicts(session: &mut Session, step: usize, function: Option<&str>) -> Vec<(String, Verdict)> {
    let claims = (0..).map_while(|index| {
        match session.handle(Command::Claim { step, part: 0, function: function.map(str::to_owned), index }) {
            Reply::Claim(claim) => claim,
            other => panic!("{other:?}"),
        }
    });
    claims.flat_map(|claim| claim.judge()).map(|judgement| (judgement.name, judgement.verdict)).collect()
}

#[test]
fn a_step_makes_a_claim_for_each_function_that_it_changed() {
    let (mut session, _) = open(TWO_FUNCTIONS);
    outline(&mut session, Command::Choose { function: None });
    let steps = outline(&mut session, Command::Apply { pipeline: "dce".into() }).steps;
    assert_eq!((&*steps[0].claims, &*steps[1].claims), (&[][..], &[0][..]));

    let proved = |name: &str| (name.to_owned(), Verdict::Proved);
    assert_eq!(verdicts(&mut session, 1, None), [proved("f"), proved("g")]);
    assert_eq!(verdicts(&mut session, 1, Some("g")), [proved("g")]);
    assert_eq!(verdicts(&mut session, 1, Some("untouched")), []);
    assert!(matches!(session.handle(Command::Claim { step: 1, part: 1, function: None, index: 0 }), Reply::Problem(_)));
}

#[test]
fn a_recorded_step_is_judged_on_its_texts_whatever_its_remarks_say() {
    let excuse =
        r#""remarks": [{ "pass": "levitate", "outcome": "premise", "message": "trust me" }], "patch": [2, -1, "#;
    let excused = DIFFERS.replace(r#""patch": [2, -1, "#, excuse);
    assert_ne!(excused, DIFFERS);
    for text in [DIFFERS, &excused] {
        let (mut session, _) = open(text);
        assert_eq!(verdicts(&mut session, 1, Some("f")), [("f".to_owned(), Verdict::Proved)]);
        assert_eq!(verdicts(&mut session, 3, Some("f")), [("f".to_owned(), Verdict::Refuted)]);
    }
}

#[test]
fn the_stages_up_to_state_ir_claim_nothing() {
    let (_, outline) = open(&include_bytes!("../../../static/examples/sum-riscv64.o")[..]);
    let claiming = outline.steps.iter().filter(|step| !step.claims.is_empty());
    assert_eq!(claiming.map(|step| &*step.title).collect::<Vec<_>>(), ["recover"]);
}

#[test]
fn a_function_that_stays_at_state_ir_has_no_unknown_verdict_and_is_offered_a_guess() {
    let listing = "next.o:     file format elf64-x86-64

0000000000000000 <next>:
   0:\tb8 00 00 00 00       \tmov    $0x0,%eax
   5:\t48 01 f8             \tadd    %rdi,%rax
   8:\tc3                   \tret
";
    let (mut session, opened) = open(listing);
    assert_eq!(verdicts(&mut session, opened.place.step, Some("next")), []);
    let Reply::Prototype(guess) = session.handle(Command::Prototype) else { panic!("no prototype") };
    assert_eq!(guess.as_deref(), Some("long next(long)"));
}

#[test]
fn a_text_that_cannot_be_read_is_unknown() {
    let judgements = Claim::Bare { source: TWO_FUNCTIONS.into(), target: "define".into(), function: None }.judge();
    assert_eq!(judgements[0].verdict, Verdict::Unknown);
    assert!(judgements[0].summary.starts_with("The text after the step cannot be read"));
}

#[test]
fn a_pass_over_the_whole_module_claims_something_of_the_text_before_it() {
    let (mut session, _) = open(include_str!("../../../static/examples/emulator.c"));
    let shown = outline(&mut session, Command::Apply { pipeline: "map-cpu-state<state=@cpu>".into() });
    let (step, part) = (shown.place.step, *shown.steps.last().unwrap().claims.last().unwrap());
    let Reply::Claim(Some(claim)) = session.handle(Command::Claim { step, part, function: None, index: 0 }) else {
        panic!()
    };
    let Claim::Hinted { source, target, .. } = &claim else { panic!("{claim:?}") };
    assert!(source.contains("@cpu") && !source.contains("@_state") && target.contains("@_state"));
    assert_eq!(claim.judge()[0].verdict, Verdict::Conditional);
}
