//! Unrolling counters of four bits, where every way of wrapping can be tried.

use fastrand::Rng;
use liftlab_exec::StopKind;
use liftlab_ir::{IntPredicate, print};
use liftlab_tests::{Argument, apply, editor, observe};

/// A loop from `%start` towards `%bound` that hashes each value of its counter.
fn counting_loop(rng: &mut Rng) -> String {
    let mut pick = |options: &[&str]| options[rng.usize(..options.len())].to_owned();
    let predicate =
        pick(&IntPredicate::ALL.iter().map(|predicate| predicate.keyword()).chain(["ne"; 2]).collect::<Vec<_>>());
    let (op, step) = (
        pick(&["add", "add", "add nsw", "add nuw", "sub nuw", "sub nsw"]),
        pick(&["1", "1", "-1", "2", "-2", "3", "-3", "6", "-8"]),
    );
    let start = pick(&["%start", "%start", "0", "-3", "7"]);
    let (tested, cast) = (pick(&["%i", "%next"]), pick(&["", "", "zext", "sext"]));
    let (ty, counter) = if cast.is_empty() {
        ("i4", format!("bitcast i4 {tested} to i4"))
    } else {
        ("i5", format!("{cast} i4 {tested} to i5"))
    };
    let bound = pick(&["%limit", "%limit", "%masked", "%even", "0", "5", "7", "-1"]);
    let compared = if cast.is_empty() { tested } else { "%counter".to_owned() };
    let narrow = if cast.is_empty() { "trunc i5 %bound to i4" } else { "bitcast i5 %bound to i5" };
    let (test_first, test) = (
        pick(&["top", "bottom"]) == "top",
        format!("%counter = {counter}\n%more = icmp {predicate} {ty} {compared}, {bound}"),
    );
    let branches = if test_first {
        ["br i1 %more, label %latch, label %end", "br label %loop"]
    } else {
        ["br label %latch", "br i1 %more, label %loop, label %end"]
    };
    format!(
        "define i32 @f(i4 %start, i5 %bound) {{
         entry:
           %limit = {narrow}  %masked = and {ty} %limit, 3  %even = shl {ty} %limit, 1
           br label %loop
         loop:
           %i = phi i4 [ {start}, %entry ], [ %next, %latch ]
           %hash = phi i32 [ 1, %entry ], [ %mixed, %latch ]
           %wide = zext i4 %i to i32  %scaled = mul i32 %hash, 17  %mixed = add i32 %scaled, %wide
           %next = {op} i4 %i, {step}
           {test}
           {}
         latch:
           {}
         end:
           ret i32 %mixed
         }}",
        branches[0], branches[1]
    )
}

#[test]
fn unrolling_keeps_the_trips_of_any_counter() {
    let shapes = [
        "full",
        "count=2",
        "count=3;remainder=none",
        "count=3;remainder=prolog",
        "count=4;remainder=prolog",
        "count=4;remainder=epilog",
        "count=5;remainder=epilog;unroll-remainder",
        "count=16",
    ];
    let mut applied = vec![0; shapes.len()];
    for seed in 0..800 {
        let (text, shape) = (counting_loop(&mut Rng::with_seed(seed)), seed as usize % shapes.len());
        let (source, mut target) = (editor(&text), editor(&text));
        if apply(&mut target, &format!("loop-unroll<{}>", shapes[shape])).last().unwrap().changed.is_empty() {
            continue;
        }
        applied[shape] += 1;
        let starts = if text.contains("[ %start") { 0..16 } else { 0..1 };
        for (start, bound) in starts.flat_map(|start| (0..32).map(move |bound| (start, bound))) {
            let run = |module, fuel| {
                observe(module, "f", &[Argument::Int(start), Argument::Int(bound)], fuel).map_err(|stop| stop.kind)
            };
            // A counter of four bits that has not stopped after 17 trips never will.
            let expected = run(&source, 300);
            if expected.as_ref().map_or_else(|&stop| stop == StopKind::Fuel, |seen| seen.is_binding()) {
                assert_eq!(
                    run(&target, 600),
                    expected,
                    "{} from {start} to {bound}\n{text}\n{}",
                    shapes[shape],
                    print(&target)
                );
            }
        }
    }
    assert!(applied.iter().all(|&count| count >= 7), "too few loops were unrolled: {applied:?}");
}
