//! How long the C of one function takes, and how that grows with ten times the function.

use std::time::Instant;

use liftlab_decompile::{Extent, decompile};
use liftlab_tests::shapes::SHAPES;
use liftlab_tests::{apply, editor};

const RUNS: usize = 5;

/// The instructions of the function `@f` after `mem2reg`, and the least time of its C in milliseconds.
fn measure(text: &str) -> (usize, f64) {
    let mut edit = editor(text);
    apply(&mut edit, "mem2reg");
    let function = edit.find_global("f").expect("each shape has it");
    let time = |_| {
        let start = Instant::now();
        assert!(decompile(&edit, Extent::Body(function)).refusals.is_empty());
        start.elapsed().as_secs_f64() * 1000.0
    };
    (edit.body(function).count(), (0..RUNS).map(time).fold(f64::MAX, f64::min))
}

fn main() {
    println!("| Shape | Instructions | Time | Instructions | Time |\n|---|---|---|---|---|");
    for shape in &SHAPES {
        // The deepest nest that is decompiled has 48 loops.
        let size = if shape.size < 100 { 40 } else { shape.size / 10 };
        let [small, large] = [size / 10, size].map(|size| measure(&shape.text(size)));
        println!("| {} | {} | {:.1} ms | {} | {:.1} ms |", shape.name, small.0, small.1, large.0, large.1);
    }
}
