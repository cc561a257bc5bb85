//! How the time of a pass grows with ten times the input, reading and printing included.

use std::time::Instant;

use liftlab_passes::{PASSES, Settings, parse_pipeline};

const RUNS: usize = 5;
const SIZES: [usize; 2] = [1_000, 10_000];

const CALLEES: &str = "
@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@object = constant { ptr, ptr } { ptr @table, ptr @rest }
declare void @work(i32)
declare i32 @personality(...)
define void @rest() { ret void }
define i32 @apply(i32 %mode, i32 %x) {
  entry: %odd = trunc i32 %mode to i1  br i1 %odd, label %scale, label %test
  scale: %scaled = mul i32 %x, %mode  ret i32 %scaled
  test: %big = icmp sgt i32 %x, %mode  br i1 %big, label %clamp, label %same
  clamp: ret i32 %mode
  same: ret i32 %x
}
define void @guarded(i32 %x) personality ptr @personality {
  entry: call void @work(i32 %x)  invoke void @work(i32 0) to label %done unwind label %pad
  pad: %e = landingpad { ptr, i32 } cleanup  resume { ptr, i32 } %e
  done: ret void
}";

/// A piece of code goes from `%x#` to `%x+`, where `#` is its number and `+` the next.
const CASES: &[(&str, &str, &str)] = &[
    ("inline", "calls in one block", "%x+ = call i32 @apply(i32 #, i32 %x#)"),
    (
        "inline",
        "invokes with one handler",
        "invoke void @guarded(i32 %x#) to label %b# unwind label %pad  b#: %x+ = add i32 %x#, 1",
    ),
    ("specialize", "calls with other constants", "%x+ = call i32 @apply(i32 #, i32 %x#)"),
    (
        "flatten-cfg",
        "tests in one chain",
        "%x+ = mul i32 %x#, 3  %c# = icmp eq i32 %x+, #  br i1 %c#, label %out, label %b#  b#:",
    ),
    (
        "flatten-cfg",
        "adjacent regions",
        "%x+ = mul i32 %x#, 3  %c# = icmp eq i32 %x+, #  br i1 %c#, label %t#, label %b#
         t#: store i32 1, ptr %p  br label %b#  b#:",
    ),
    (
        "fold-const-loads",
        "loads and calls",
        "%t# = load ptr, ptr @object  %v# = load i32, ptr %t#  %x+ = add i32 %x#, %v#
         %s# = getelementptr ptr, ptr @object, i32 1  %f# = load ptr, ptr %s#  call void %f#()",
    ),
    ("lower-gep", "addresses", "%a# = getelementptr [8 x i32], ptr %p, i32 %x#, i32 %x#  %x+ = load i32, ptr %a#"),
    ("slice", "guarded stores and loads", SLICED),
    ("slice<on=%x0;forward>", "guarded stores and loads", SLICED),
];

const SLICED: &str = "%a# = getelementptr i32, ptr %p, i32 #  %v# = load i32, ptr %a#  %x+ = add i32 %x#, %v#
    %c# = icmp eq i32 %x+, 0  br i1 %c#, label %t#, label %b#
    t#: %q# = udiv i32 %x#, 3  store i32 %q#, ptr %a#  br label %b#  b#:";

fn module(piece: &str, count: usize) -> String {
    let pieces = (0..count).map(|k| piece.replace('#', &k.to_string()).replace('+', &(k + 1).to_string()) + "\n");
    format!(
        "{CALLEES} define i32 @f(i32 %x0, ptr %p) personality ptr @personality {{ entry: {} ret i32 %x{count}
           out: ret i32 0
           pad: %e = landingpad {{ ptr, i32 }} catch ptr null  ret i32 1 }}",
        pieces.collect::<String>()
    )
}

fn milliseconds(text: &str, pass: &str) -> f64 {
    let invocation = &parse_pipeline(pass, PASSES).unwrap()[0];
    let once = |_| {
        let start = Instant::now();
        let mut edit = liftlab_tests::editor(text);
        let steps = liftlab_passes::run(&mut edit, invocation, &Settings::default()).unwrap();
        std::hint::black_box(liftlab_ir::print(&edit));
        assert!(steps.last().unwrap().remarks.iter().any(|remark| remark.outcome == liftlab_passes::Outcome::Applied));
        1e3 * start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(once).fold(f64::MAX, f64::min)
}

fn main() {
    println!("| Pass | Input | 1,000 | 10,000 | Growth |\n|---|---|---|---|---|");
    for (pass, input, piece) in CASES {
        let [small, large] = SIZES.map(|count| milliseconds(&module(piece, count), pass));
        println!("| `{pass}` | {input} | {small:.1} ms | {large:.0} ms | {:.1}× |", large / small);
    }
}
