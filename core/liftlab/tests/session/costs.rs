//! What a step gains in a cache, and the pictures of that.

use liftlab::Workshop;
use liftlab::protocol::{Answer, Command, Job, Lab, Reply, RunReport, Runs, Side};

use super::{Page, ask, example};

fn compare(page: &mut Page, cache: &str) -> Result<Runs, String> {
    let subjects = ask!(page, Command::Subjects => Subjects);
    let mut input = subjects.sample;
    input.cache = cache.to_owned();
    match Workshop::default().perform(&Job::Compare { before: subjects.before, after: subjects.after, input }) {
        Answer::Runs(runs) => Ok(*runs),
        Answer::Problem(problem) => Err(problem.message),
        other => panic!("{other:?}"),
    }
}

fn after(source: impl Into<Vec<u8>>, pipeline: &str) -> Page {
    let mut page = Page::open(source);
    page.apply(pipeline);
    page
}

fn count(report: &RunReport, kind: &str) -> u64 {
    report.counts.iter().find(|(own, _)| own == kind).unwrap().1
}

fn misses(runs: &Runs) -> [u64; 2] {
    [runs.before.as_ref().unwrap(), &runs.after].map(|report| count(report, "misses"))
}

#[test]
fn an_interchange_misses_once_a_line_where_it_missed_once_an_element() {
    let mut page = after(example("columns.c"), "loop-interchange");
    let runs = compare(&mut page, "").unwrap();
    assert_eq!((misses(&runs), &*runs.input.cache), ([64 * 64, 64 * 64 / 8], "1024,32,32"));
    assert_eq!(count(&runs.after, "cycles"), runs.after.steps + 40 * 512);
    let [load, store] = &runs.after.misses[..] else { panic!("{:?}", runs.after.misses) };
    assert_eq!((&*load.text, &*store.text), ("512 misses", "0 misses"));
    let lines = page.lines(Side::After, |line| line.instructions == [load.instruction.unwrap()]);
    assert!(lines[0].1.contains("= load i32"), "{lines:?}");
    assert_eq!(
        runs.pictures[0].words,
        ["`%image` (64 × 64). Before: 4096 misses in 8192 accesses, first to [0][0], [1][0], [2][0], [3][0]. \
          After: 512 misses in 8192 accesses, first to [0][0], [0][1], [0][2], [0][3]."]
    );
    assert_eq!(misses(&compare(&mut page, "16384, 4, 64").unwrap()), [256, 256]);
}

#[test]
fn the_sample_shows_the_gain_of_a_tiling_of_any_usual_size() {
    for (file, pipeline) in [
        ("transpose.c", "loop-tile<size=4>"),
        ("transpose.c", "loop-tile"),
        ("product.c", "loop-tile<size=8>"),
        ("product.c", "loop-tile"),
    ] {
        let [before, after] = misses(&compare(&mut after(example(file), pipeline), "").unwrap());
        assert!(2 * after <= before, "{file}, {pipeline}: {before} to {after}");
    }
}

#[test]
fn an_array_has_its_shape_however_it_is_indexed() {
    for (source, shape) in [
        (
            "void f(int *a, int n) { for (int i = 0; i < 9; i++) for (int j = 0; j < n; j++) a[i * n + j] = 0; }",
            "9 × 64",
        ),
        ("short a[300][20]; void f(void) { for (int i = 2; i < 9; i++) a[i][3] = 1; }", "7 × 20, from row 2"),
        ("char a[256][256]; void f(void) { for (int i = 0; i < 256; i++) a[i][i] = 1; }", "256 × 256; a cell is 4 × 4"),
        ("void f(long *a) { for (int i = 0; i < 200; i++) a[i] = 0; }", "wrapped at 16"),
    ] {
        let runs = compare(&mut Page::open(source), "").unwrap();
        assert!(runs.pictures[0].words[0].contains(&format!("({shape})")), "{:?}", runs.pictures[0].words);
    }
}

#[test]
fn scattered_accesses_get_fewer_frames_and_not_a_larger_picture() {
    let source =
        "int a[4096]; void f(void) { for (unsigned i = 0, x = 1; i < 100000; i++) a[(x = x * 69069 + 1) >> 20] = 1; }";
    let runs = compare(&mut after(source, "mem2reg"), "").unwrap();
    assert!(runs.pictures.iter().all(|picture| picture.file.len() < 250_000));
    assert!(runs.pictures[1].frames < 64);
}

#[test]
fn names_stay_text_in_a_picture() {
    let source = "@\"<img>&\" = global [8 x i32] zeroinitializer
        define void @f() {
          call void @llvm.memset.p0.i64(ptr @\"<img>&\", i8 1, i64 32, i1 false)
          ret void
        }
        declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)";
    for picture in compare(&mut Page::open(source), "").unwrap().pictures {
        for svg in [picture.file, picture.panels.concat()] {
            assert!(svg.contains("&lt;img&gt;&amp;") && !svg.contains("<img"));
        }
    }
}

#[test]
fn a_cache_that_is_none_is_named_and_a_lab_must_have_one() {
    let mut page = Page::open(example("product.c"));
    assert_eq!(
        compare(&mut page, "100,2,16").unwrap_err(),
        "`100,2,16` is no cache: 100 bytes are not one or more whole sets, each of 2 lines of 16 bytes"
    );
    let json = include_str!("../../../../static/labs/locality.json").replace("1024,32,32", "");
    let lab: Lab = serde_json::from_str(&json).unwrap();
    let Reply::Problem(problem) = page.0.handle(Command::SetLab { lab: Some(lab) }) else { panic!("it is saved") };
    assert!(problem.message.contains("to count misses, its input needs a cache"), "{}", problem.message);
}

#[test]
fn the_sample_input_stays_in_the_rows_and_makes_the_loops_run() {
    for (parameters, start, end, arguments) in [
        ("int n, float a[][50]", "0", "n", "50 A"),
        ("int lo, int hi, float a[][64]", "lo", "hi", "2 64 A"),
        ("int n, int k, float a[][64]", "0", "n - k", "64 2 A"),
        ("int n, double a[1000][1100]", "0", "n", "64 A"),
    ] {
        let header = |counter: &str| format!("for (int {counter} = {start}; {counter} < {end}; {counter}++)");
        let source = format!("void f({parameters}) {{ {} {} a[i][j] += 1; }}", header("j"), header("i"));
        let mut page = after(source, "loop-interchange");
        assert_eq!(ask!(page, Command::Subjects => Subjects).sample.arguments.join(" "), arguments);
        let [before, after] = misses(&compare(&mut page, "").unwrap());
        assert!(before > 3 * after, "{parameters}: {before} against {after}");
    }
}
