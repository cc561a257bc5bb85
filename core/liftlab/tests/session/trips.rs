//! The picture of a nest's trips, by its text form.

use liftlab::Workshop;
use liftlab::protocol::{Answer, Command, Job, NestReport, Side};

use super::{Page, ask, example};

fn report(page: &mut Page, refused: Option<&str>) -> NestReport {
    *ask!(page, Command::Nests { refused: refused.map(str::to_owned) } => Nests)
}

fn words(report: NestReport) -> String {
    match Workshop::default().perform(&Job::Trips { nests: report.nests, view: None }) {
        Answer::Trips(trips) => trips.picture.words.join("\n") + &trips.caveat.unwrap_or_default(),
        Answer::Problem(problem) => problem.message,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn expect(source: impl Into<Vec<u8>>, pipeline: &str, phrases: &[&str]) {
    let mut page = Page::open(source);
    page.apply(pipeline);
    let words = words(report(&mut page, None));
    assert!(phrases.iter().all(|phrase| words.contains(phrase)) && !words.contains("lacks"), "{pipeline}: {words}");
    assert_eq!(words.contains("reversed"), pipeline.contains("force"), "{pipeline}: {words}");
}

#[test]
fn each_transform_has_its_order() {
    let sheared = "After: the order begins (1, 2), (1, 3), (1, 4), (1, 5), (1, 6), (1, 7), (2, 3)";
    expect(example("smooth.c"), "loop-skew", &[sheared, "flow at the distance (1, -1): 25."]);
    expect(example("transpose.c"), "loop-tile<size=2>", &["(0, 0), (0, 1), (1, 0), (1, 1), (0, 2)", "in 9 tiles"]);
    expect(example("transpose.c"), "loop-tile", &["1296 points", "in 4 tiles"]);
    expect(example("product.c"), "loop-interchange", &["Trips of j and k", "After: the order begins (0, 0), (1, 0)"]);
    expect(example("stencil.c"), "loop-unroll-and-jam<count=2;force>", &["(1, -1): 20, 10 of them reversed"]);
    expect(
        example("prefix.c"),
        "loop-distribute",
        &["After: the order begins load sums[i-1] at 1, load sums[i] at 1, store sums[i] at 1"],
    );
}

#[test]
fn a_vector_is_each_of_its_lanes_also_beside_a_loop_that_stays() {
    expect(example("prefix.c"), "loop-distribute,loop-vectorize", &[]);
    let source = "void f(int *restrict a, int *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i]; }";
    expect(source, "loop-vectorize", &["load b[i] at 2, load b[i] at 3, store a[i] at 0"]);
}

#[test]
fn long_loops_are_drawn_by_their_first_trips_even_if_those_now_come_last() {
    let source = "void f(int *restrict a, int *restrict b) { for (int i = 0; i < 3000; i++) a[i] = b[i]; }";
    expect(source, "loop-reverse", &["After: the order begins load b[i] at 7, store a[i] at 7, load b[i] at 6"]);
    let source = "void f(double a[1024][1024], double b[1024][1024]) {
        for (int i = 0; i < 1024; i++) for (int j = 0; j < 1024; j++) a[i][j] = b[j][i]; }";
    expect(source, "loop-interchange", &["After: the order begins (0, 0), (1, 0)"]);
}

#[test]
fn trips_that_add_to_one_place_are_told_apart() {
    let source = "void f(float *restrict s, float *a, int n) { for (int i = 0; i < n; i++) *s += a[i]; }";
    expect(source, "loop-reverse<force>", &["flow from store s to load s at the distance (1): 7, 7 of them reversed"]);
}

#[test]
fn a_refusal_marks_its_arrows_and_its_two_accesses_and_makes_no_step() {
    let mut page = Page::open(example("smooth.c"));
    let found = report(&mut page, Some("loop-interchange"));
    assert!(found.objection.as_ref().unwrap().message.starts_with("refused, since what the store"));
    let places: Vec<usize> = found.culprits[1].iter().filter_map(|fact| fact.instruction).collect();
    let lines = page.lines(Side::After, |line| line.instructions.iter().any(|place| places.contains(place)));
    let texts: Vec<&str> = lines.iter().map(|(_, text)| &**text).collect();
    assert_eq!(texts, ["%5 = load i32, ptr %arrayidx5, align 4", "store i32 %div, ptr %arrayidx15, align 4"]);
    let words = words(found);
    assert!(words.contains("(0, 1): 30.") && words.contains("(1, -1): 25, 25 of them reversed."), "{words}");
    assert_eq!(page.send(Command::Outline).step_count, 1);
}

#[test]
fn each_loop_is_said_to_be_parallel_or_not() {
    let sentences = |source: &str| report(&mut Page::open(source), None).sentences.concat().join(" ");
    let product = sentences(std::str::from_utf8(&example("product.c")).unwrap());
    assert!(product.contains("`%for.cond1` is parallel"), "{product}");
    assert!(product.contains("`%for.cond4` is not parallel: it can carry the flow dependence (0, 0, +)"), "{product}");
    assert_eq!(product.matches("output").count(), 1, "{product}");
    for (body, verdict) in [
        ("n += a[i]", "is not parallel: `%n.0` hands a value from trip to trip"),
        ("a[i] = b[i]", "is not known to be parallel"),
        ("g(a)", "is not analysed"),
    ] {
        let said = sentences(&format!(
            "void g(int *); int f(int *a, int *b, int n) {{ for (int i = 0; i < 9; i++) {body}; return n; }}"
        ));
        assert!(said.contains(verdict), "{said}");
    }
}

#[test]
fn a_function_without_accesses_in_a_loop_says_so() {
    let found = report(&mut Page::open("int f(int n) { return n; }"), None);
    assert_eq!(words(found), "no loop of this function loads or stores anything on a sample input");
}

#[test]
fn a_refusal_is_drawn_however_far_in_its_arrow_is() {
    let nest = "for (int i = 1; i < n; i++) for (int j = 1; j < n - 1; j++)";
    for (array, code, pipeline, phrase) in [
        ("a[]", "for (int i = 8; i < n; i++) a[i] = a[i - 8];", "loop-reverse", "(8): 4, 4 of them reversed"),
        ("a[]", "for (int i = lo; i < n; i++) a[i] = a[i - 1];", "loop-reverse", "of them reversed"),
        (
            "a[][64]",
            "for (int i = 3; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = a[i - 3][j + 1];",
            "loop-unroll-and-jam",
            "of them reversed",
        ),
        (
            "a[][64]",
            "for (int i = 1; i < n; i++) for (int j = n - 1; j > 0; j--) a[i][j] = a[i - 1][j - 1];",
            "loop-interchange",
            "(1, -1): 16, 16 of them reversed",
        ),
        ("a[][64]", &format!("{nest} a[i][j] = 1; {nest} a[i][j] += a[i + 1][j];"), "loop-fusion", "Accesses along i"),
        (
            "a[][16][16]",
            &format!("{nest} for (int k = 0; k < n; k++) a[i][j][k] = a[i][j - 1][k + 1];"),
            "loop-tile<size=2>",
            "Trips of j and k",
        ),
        (
            "a[][64]",
            &format!("{nest} a[i][j] = a[i - 1][j + 1];"),
            "loop-tile",
            "Where tiles meet: trips of i and j (%for.cond1): 30 points",
        ),
        (
            "a[][64]",
            &format!("{nest} if (a[i][j] < 0) a[i][j] = a[i - 1][j + 1];"),
            "loop-interchange",
            "is not in this picture",
        ),
    ] {
        let mut page = Page::open(format!("void f(int lo, int n, int {array}) {{ {code} }}"));
        let words = words(report(&mut page, Some(pipeline)));
        assert!(words.contains(phrase), "{code}: {words}");
        assert_eq!(words.contains("reversed"), !code.contains("if"), "{code}: {words}");
    }
}

#[test]
fn trips_that_have_left_their_loop_are_still_found() {
    let source = "void f(int *a) { for (int i = 0; i < 4; i++) a[i + 1] = a[i]; }";
    for pipeline in ["loop-unroll<full>", "loop-peel<count=2>"] {
        expect(source, pipeline, &["After: the order begins load a[i] at 0, store a[i+1] at 0, load a[i] at 1"]);
    }
}

#[test]
fn loops_that_start_apart_are_drawn_by_their_trips() {
    let source = "void f(int *restrict a, int *restrict b) {
        for (int i = 0; i < 9; i++) a[i] = 1;
        for (int j = 5; j < 14; j++) b[j] = a[j - 5]; }";
    expect(source, "loop-fusion", &["flow from store a to load a at the distance (0): 8."]);
}

#[test]
fn two_accesses_swapped_by_hand_reverse_their_arrow() {
    let function = |first: &str, second: &str| {
        format!(
            "define void @f(ptr %a) {{\nentry:\n  br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i32 %i\n  {first}\n  {second}\n  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 8\n  br i1 %more, label %loop, label %end\nend:\n  ret void\n}}\n"
        )
    };
    for other in ["%v = load i32, ptr %p", "store i32 1, ptr %p"] {
        let mut page = Page::open(function(other, "store i32 7, ptr %p"));
        page.send(Command::Edit { text: function("store i32 7, ptr %p", other) });
        let words = words(report(&mut page, None));
        assert!(words.contains("(0): 8, 8 of them reversed"), "{words}");
    }
}

#[test]
fn a_loop_that_is_parallel_on_a_condition_says_so() {
    for (array, code, verdict) in [
        ("a[]", "a[i * m] = i;", "`%for.cond` is parallel if `%m` >= 1"),
        ("a[]", "a[(unsigned char) i] = i;", "`%for.cond` is parallel if `%n` <= 256"),
        ("a[][8]", "for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j];", "`%for.cond1` is parallel if `%n` <= 8"),
        (
            "a[][4][4]",
            "for (int j = 1; j < n; j++) for (int k = 0; k < n; k++) a[i][j][k] = a[i][j - 1][k];",
            "`%for.cond4` is parallel if `%n` <= 4",
        ),
    ] {
        let source = format!("void f(int n, int m, int {array}) {{ for (int i = 1; i < n; i++) {code} }}");
        let said = report(&mut Page::open(source), None).sentences.concat().join(" ");
        assert!(said.contains(verdict) && !said.contains("anti"), "{said}");
    }
    let source =
        "void f(int n, int a[][8]) { for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j]; }";
    expect(source, "loop-interchange", &["After: the order begins (1, 0), (2, 0)"]);
}
