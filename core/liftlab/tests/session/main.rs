//! The protocol, as a front end uses it.

mod analyses;
mod c_view;
mod costs;
mod details;
mod graphs;
mod labs;
mod logs;
mod runs;
mod sharing;
mod trips;
mod typing;
mod views;

use liftlab::protocol::{Command, Content, Export, Line, Mark, Outline, Place, Reply, Selection, Side, Steps};
use liftlab::{Document, Session};

const SUM: &str = include_str!("../../../../static/examples/sum.ll");
const SUM_OBJECT: &[u8] = include_bytes!("../../../../static/examples/sum-riscv64.o");

/// The payload of a reply that must be of one kind.
macro_rules! ask {
    ($page:expr, $command:expr => $kind:ident) => {
        match $page.0.handle($command) {
            liftlab::protocol::Reply::$kind(payload) => payload,
            other => panic!("{other:?}"),
        }
    };
}
use ask;

fn example(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../static/examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

struct Page(Session);

impl Page {
    fn open(content: impl Into<Vec<u8>>) -> Self {
        let mut page = Page(Session::default());
        page.send(Command::Open { name: "input".into(), content: Content::Bytes(content.into()) });
        page
    }

    #[track_caller]
    fn send(&mut self, command: Command) -> Outline {
        match self.0.handle(command) {
            Reply::Outline(outline) => *outline,
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    fn apply(&mut self, pipeline: &str) -> Outline {
        self.send(Command::Apply { pipeline: pipeline.into() })
    }

    fn export(&mut self, what: Export) -> Vec<u8> {
        let Reply::File(file) = self.0.handle(Command::Export { what }) else { panic!("no file") };
        file.bytes
    }

    fn text(&mut self) -> String {
        String::from_utf8(self.export(Export::Text)).unwrap()
    }

    fn link(&mut self, selection: impl Into<Selection>) -> String {
        ask!(self, Command::Link { site: String::new(), selection: selection.into() } => Link).url
    }

    /// The row and the text of each line that passes a test.
    fn lines(&mut self, side: Side, test: impl Fn(&Line) -> bool) -> Vec<(usize, String)> {
        let Reply::Rows(window) = self.0.handle(Command::Rows { first: 0, count: 1000 }) else { panic!("no rows") };
        let lines = window.rows.iter().enumerate().filter_map(|(row, lines)| Some((row, lines.side(side)?)));
        let text = |line: &Line| line.spans.iter().map(|span| &*span.text).collect::<String>().trim().to_owned();
        lines.filter(|(_, line)| test(line)).map(|(row, line)| (row, text(line))).collect()
    }

    fn marked(&mut self, side: Side, mark: Mark) -> Vec<String> {
        self.lines(side, |line| line.mark == mark).into_iter().map(|(_, text)| text).collect()
    }

    fn follow(&mut self, side: Side, text: &str) -> Outline {
        let (row, _) = self.lines(side, |_| true).into_iter().find(|(_, line)| line.contains(text)).unwrap();
        self.send(Command::Follow { side, row, span: None })
    }

    fn count_followed(&mut self, text: &str) -> usize {
        self.lines(Side::After, |line| line.followed).iter().filter(|(_, line)| line.contains(text)).count()
    }
}

fn titles(outline: &Outline) -> Vec<&str> {
    outline.steps.iter().map(|step| &*step.title).collect()
}

#[test]
fn renumbering_is_no_change() {
    let mut page = Page::open("define i32 @f(i32 %0) {\n %2 = mul i32 %0, %0\n %3 = add i32 %0, 1\n ret i32 %3\n}");
    let tally = page.apply("dce").comparison.tally.unwrap();
    assert_eq!((tally.added, tally.removed, tally.changed, tally.moved), (0, 1, 0, 0));
    assert_eq!(page.marked(Side::Before, Mark::Removed), ["%2 = mul i32 %0, %0"]);
    assert!(page.text().contains("ret i32 %2"));
}

#[test]
fn a_changed_line_faces_itself() {
    let mut page = Page::open(
        "define i32 @f(i32 %x) {\n %p = alloca i32\n store i32 %x, ptr %p\n %v = load i32, ptr %p\n ret i32 %v\n}",
    );
    page.apply("mem2reg");
    let differs =
        |line: &Line| line.mark == Mark::Changed && line.spans.iter().filter(|span| span.differs).count() == 1;
    let (before, after) = (page.lines(Side::Before, differs), page.lines(Side::After, differs));
    assert_eq!((&*before[0].1, &*after[0].1, before[0].0), ("ret i32 %v", "ret i32 %x", after[0].0));
}

#[test]
fn a_refused_command_changes_nothing() {
    let mut page = Page::open(SUM);
    page.apply("mem2reg");
    let before = page.send(Command::Undo);
    for command in [
        Command::Apply { pipeline: "mem2reg,nonsense".into() },
        Command::Apply { pipeline: "loop-unroll<full>".into() },
        Command::Show { place: Place::after(9) },
        Command::Choose { function: Some("absent".into()) },
        Command::Open { name: "bad".into(), content: Content::Text("define".into()) },
        Command::Open { name: "empty".into(), content: Content::Text("\n".into()) },
        Command::Rerun,
    ] {
        assert!(matches!(page.0.handle(command.clone()), Reply::Problem(_) | Reply::Declined(_)), "{command:?}");
        assert_eq!(page.send(Command::Outline), before, "{command:?}");
    }
}

#[test]
fn passes_keep_to_the_chosen_function() {
    let function = |name| format!("define void @{name}() {{\n  %{name} = alloca i8\n  ret void\n}}\n");
    let mut page = Page::open(function("f") + &function("g"));
    page.send(Command::Choose { function: Some("g".into()) });
    page.apply("mem2reg");
    assert!(page.text().contains("%f = alloca") && !page.text().contains("%g = alloca"));
}

/// Wanders over a growing tree. Each place must always show the same, and so must the trace when it is reopened.
#[test]
fn any_walk_through_the_tree_keeps_every_step() {
    let pipelines = ["mem2reg", "dce", "loop-unroll<count=2>", "dce,loop-rotate", "loop-unroll<count=3>,dce", "lcssa"];
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut page = Page::open(if seed % 3 == 0 { SUM_OBJECT } else { SUM.as_bytes() });
        let mut seen: Vec<(Place, String)> = Vec::new();
        for _ in 0..20 {
            let outline = page.send(Command::Outline);
            let text = page.text();
            match seen.iter().find(|(place, _)| *place == outline.place) {
                Some((_, earlier)) => assert_eq!(*earlier, text, "seed {seed}"),
                None => seen.push((outline.place, text.clone())),
            }
            let step = &outline.steps[random.usize(..outline.steps.len())];
            page.0.handle(match random.u8(..6) {
                0 => Command::Undo,
                1 => Command::Redo,
                2 => Command::Show { place: seen[random.usize(..seen.len())].0 },
                3 => {
                    Command::Show { place: Place { step: step.step, part: random.choice(&step.parts).map(|p| p.part) } }
                }
                _ if text.len() > 8000 => Command::Undo,
                _ => Command::Apply { pipeline: pipelines[random.usize(..pipelines.len())].into() },
            });
        }
        let mut reopened = Page::open(page.link(Steps::All));
        assert_eq!(
            reopened.export(Export::Trace(Selection::default())),
            page.export(Export::Trace(Selection::default())),
            "seed {seed}"
        );
        for (place, text) in seen {
            assert_eq!(reopened.send(Command::Show { place }).recorded, None, "seed {seed}");
            assert_eq!(reopened.text(), text, "seed {seed}");
        }
    }
}

#[test]
fn work_that_was_undone_leaves_no_mark() {
    let mut direct = Page::open(SUM);
    direct.apply("loop-unroll<count=2>");

    let mut roundabout = Page::open(SUM);
    roundabout.apply("loop-unroll<count=5>");
    roundabout.send(Command::Undo);
    let outline = roundabout.apply("loop-unroll<count=2>");
    assert_eq!(outline.steps[1].branches[0].detail, "count=5");
    assert_eq!(roundabout.link(Steps::Branch), direct.link(Steps::All));
    assert_eq!(roundabout.export(Export::AllHints), direct.export(Export::AllHints));
    assert_eq!(Document::from_link(&roundabout.link(Steps::All)).unwrap().text_after(None).unwrap(), direct.text());
}

#[test]
fn steps_without_effect_are_passed_over() {
    let mut page = Page::open(SUM);
    assert_eq!(titles(&page.apply("mem2reg,mem2reg,loop-rotate,mem2reg")), ["input", "mem2reg", "loop-rotate"]);
    assert_eq!(page.send(Command::Undo).place, Place::after(1));
    assert!(!page.send(Command::Redo).can_redo);
}

#[test]
fn a_guest_instruction_is_followed_to_its_unrolled_copies() {
    let mut page = Page::open(SUM_OBJECT);
    let outline = page.apply("loop-unroll<count=3;remainder=epilog>");
    assert_eq!(titles(&outline), ["bytes", "instructions", "micro-ops", "state IR", "recover", "loop-unroll"]);
    page.send(Command::Show { place: Place::after(1) });
    assert!(page.follow(Side::After, "lw").followed.unwrap().facts[0].starts_with("guest address 0x"));
    for (step, text, count) in
        [(0, ";", 1), (2, "load.i32", 1), (3, "@newpc", 1), (4, "load i32", 1), (5, "load i32", 4)]
    {
        page.send(Command::Show { place: Place::after(step) });
        assert_eq!(page.count_followed(text), count, "step {step}");
    }
    assert!(page.follow(Side::After, "load i32").followed.unwrap().can_slice);
    assert_eq!(page.follow(Side::After, "load i32").followed, None);
}

#[test]
fn a_large_binary_is_lifted_as_functions_are_chosen() {
    let function = |index: usize| {
        let body = (0..16).map(|at| format!("{:8x}:\t00150513          \taddi\ta0,a0,1\n", 68 * index + 4 * at));
        let end = format!("{:8x}:\t00008067          \tret\n", 68 * index + 64);
        format!("\n{:016x} <f{index}>:\n{}{end}", 68 * index, body.collect::<String>())
    };
    let head = "\nbig.o:     file format elf64-littleriscv\n\n\nDisassembly of section .text:\n";
    let mut page = Page::open(head.to_owned() + &(0..300).map(function).collect::<String>());
    assert_eq!(page.send(Command::Outline).functions.len(), 300);
    assert_eq!(page.text().matches("define ").count(), 1);

    let second = page.send(Command::Choose { function: Some("f200".into()) });
    assert!(page.text().contains("@f200(") && !page.text().contains("@f0("));
    assert_eq!(page.send(Command::Choose { function: Some("f0".into()) }).place, Place::after(4));
    assert_eq!(page.send(Command::Choose { function: Some("f200".into()) }).place, second.place);
}

#[test]
fn a_record_that_differs_is_shown_and_can_be_run_afresh() {
    let mut page = Page::open(include_str!("../samples/differs-1.json"));
    let outline = page.send(Command::Outline);
    assert!(outline.recorded.is_some() && !outline.has_step_hints);
    assert_eq!(outline.note.as_deref(), Some("This `dce` stopped after one round."));
    assert_eq!(page.marked(Side::Before, Mark::Removed), ["%dead = add i32 %kept, 1"]);
    assert!(page.text().contains("%kept"));

    // The next step was replayed on the record, and the last is a command that this release does not know.
    assert_eq!(page.send(Command::Redo).recorded, None);
    assert_eq!(page.marked(Side::Before, Mark::Removed), ["%kept = mul i32 %x, %x"]);
    assert!(page.send(Command::Redo).recorded.unwrap().contains("cannot run"));
    assert!(page.text().contains("ret i32 0"));
    assert!(String::from_utf8(page.export(Export::Trace(Selection::default()))).unwrap().contains("\"levitate\""));

    page.send(Command::Show { place: Place::after(1) });
    assert_eq!(page.send(Command::Rerun).recorded, None);
    assert_eq!(page.marked(Side::Before, Mark::Removed).len(), 2);
}

#[test]
fn json_that_is_no_command_gets_a_reply() {
    let reply = Session::default().handle_json(r#"{"command": "fly"}"#);
    assert!(matches!(serde_json::from_str(&reply), Ok(Reply::Problem(problem)) if problem.message.contains("fly")));
}
