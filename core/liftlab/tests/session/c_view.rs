//! A step as C.

use liftlab::protocol::{Claim, Command, Export, Mark, Notation, Side, Steps, Verdict};

use super::{Page, SUM_OBJECT, ask};

const GRID: &str = "void scale(unsigned grid[][64], long n) {
  for (long j = 0; j < 64; j++)
    for (long i = 0; i < n; i++) grid[i][j] *= 5;
}";

fn in_c(input: impl Into<Vec<u8>>, pipeline: &str) -> Page {
    let mut page = Page::open(input);
    if !pipeline.is_empty() {
        page.apply(pipeline);
    }
    assert_eq!(page.send(Command::Notation { notation: Notation::C }).comparison.notation, Notation::C);
    page
}

fn texts(lines: Vec<(usize, String)>) -> Vec<String> {
    lines.into_iter().map(|(_, text)| text).collect()
}

fn claim(page: &mut Page) -> Claim {
    ask!(page, Command::ClaimOfC => Claim).unwrap()
}

#[test]
fn a_tiling_adds_loops_around_a_body_that_faces_itself() {
    let mut page = in_c(GRID, "loop-tile<size=8>");
    let added = page.marked(Side::After, Mark::Added);
    assert!(added.contains(&"for (long j_tile = 0; j_tile < 64; j_tile += 8)".to_owned()), "{added:#?}");
    let body = |page: &mut Page, side| {
        page.lines(side, |line| line.mark == Mark::Same).into_iter().find(|line| line.1 == "grid[i][j] *= 5;")
    };
    let before = body(&mut page, Side::Before);
    assert!(before.is_some());
    assert_eq!(before, body(&mut page, Side::After));
    assert_eq!(claim(&mut page).judge()[0].verdict, Verdict::Proved);
}

#[test]
fn c_that_differs_from_the_ir_would_be_refuted() {
    let Claim::Bare { source, target, function } = claim(&mut in_c(GRID, "mem2reg")) else { panic!("it is settled") };
    assert!(target.contains(", 5\n"));
    let wrong = Claim::Bare { source, target: target.replace(", 5\n", ", 6\n"), function };
    assert_eq!(wrong.judge()[0].verdict, Verdict::Refuted);
}

#[test]
fn mem2reg_changes_no_line_and_each_for_has_its_loop() {
    let mut page = in_c(GRID, "mem2reg");
    assert_eq!(page.lines(Side::After, |line| line.mark != Mark::Same), []);
    let loops = texts(page.lines(Side::After, |line| line.loop_of.as_deref() == Some("scale")));
    assert_eq!(loops, ["for (long j = 0; j < 64; j++)", "for (long i = 0; i < n; i++)"]);
    assert_eq!(texts(page.lines(Side::After, |line| line.block.as_deref() == Some("%for.cond1"))), loops[1..]);
}

#[test]
fn copies_are_marked_and_followed() {
    let mut page = in_c(GRID, "loop-unroll<count=2;remainder=none>");
    assert!(
        texts(page.lines(Side::After, |line| line.copy.as_deref() == Some("copy 1")))
            .contains(&"grid[i + 1][j] *= 5;".to_owned())
    );
    page.follow(Side::Before, "*= 5");
    assert_eq!(page.count_followed("*= 5"), 2);
    page.send(Command::Notation { notation: Notation::Ir });
    assert_eq!(page.count_followed("store i32"), 2);
}

#[test]
fn an_instruction_inside_an_expression_marks_its_line() {
    let mut page = Page::open(GRID);
    page.apply("mem2reg");
    page.follow(Side::After, "mul i32");
    page.send(Command::Notation { notation: Notation::C });
    assert_eq!(texts(page.lines(Side::After, |line| line.followed)), ["grid[i][j] *= 5;"]);
}

#[test]
fn a_variable_is_defined_where_it_is_declared() {
    let mut page = in_c(GRID, "mem2reg");
    let rows = ask!(page, Command::Rows { first: 0, count: 9 } => Rows).rows;
    let span = rows[3].after.as_ref().unwrap().spans.iter().position(|span| span.text == "j").unwrap();
    let mentions = ask!(page, Command::Mentions { side: Side::After, row: 3, span } => Mentions).unwrap();
    assert_eq!((mentions.definition_row, mentions.use_rows), (Some(1), vec![1, 3]));
}

#[test]
fn a_link_keeps_the_notation_and_a_trace_in_ir_says_nothing_of_it() {
    let mut page = in_c(GRID, "mem2reg");
    let link = page.link(Steps::All);
    assert_eq!(Page::open(link).send(Command::Outline).comparison.notation, Notation::C);
    page.send(Command::Notation { notation: Notation::Ir });
    assert!(!String::from_utf8(page.export(Export::Trace(Steps::All.into()))).unwrap().contains("notation"));
}

#[test]
fn a_binary_is_decompiled_beside_its_instructions() {
    let mut page = in_c(SUM_OBJECT, "");
    assert!(texts(page.lines(Side::After, |_| true)).iter().any(|line| line == "total += *cursor;"));
    page.follow(Side::Before, "lw");
    assert_eq!(page.count_followed("+="), 1);
    assert!(String::from_utf8(page.export(Export::C)).unwrap().contains(" sum("));
}

#[test]
fn a_refusal_stands_in_place_of_the_code() {
    let mut page = in_c("define void @wait() {\n  fence seq_cst\n  ret void\n}", "");
    assert_eq!(texts(page.lines(Side::After, |_| true)), ["// wait is left out: plain C has no `fence`."]);
    assert_eq!(claim(&mut page).judge()[0].verdict, Verdict::NotApplicable);
}
