//! Extreme functions on a stack as small as WebAssembly's, where a frame for each instruction or block would not fit.

use liftlab::protocol::Verdict;
use liftlab::{Input, Passes, Trace};
use liftlab_tests::shapes::{LONG_BLOCK, SHAPES};
use liftlab_tests::{Argument, apply, editor, observe};

const STACK_BYTES: usize = 256 << 10;
const SIZE: usize = 4_000;

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap();
}

fn trace(text: &str, pipeline: &str) -> Trace {
    let mut trace = Trace::read(&Input::new("shape.ll", text).unwrap(), Passes::default()).unwrap();
    trace.apply(pipeline, &[]).unwrap();
    trace
}

#[test]
fn passes_keep_what_each_shape_computes() {
    on_a_small_stack(|| {
        let buffer = vec![1; 4 * SIZE];
        let run = |module: &_| observe(module, "f", &[Argument::Buffer(&buffer), Argument::Int(1)], 1 << 20).unwrap();
        for shape in SHAPES {
            let mut edit = editor(&shape.text(shape.size.min(SIZE)));
            let expected = run(&edit);
            for pipeline in [
                "gvn,mem2reg,instcombine,licm,flatten-cfg,simplifycfg,dce,lower-gep",
                "float-iv,loop-pipeline,loop-unroll-and-jam,loop-unroll<count=2>",
                "fix-irreducible,indvars,loop-reduce,loop-unswitch,loop-vectorize,loop-peel",
                "loop-bogus-cf,loop-extract,inline,hardware-loops",
            ] {
                apply(&mut edit, pipeline);
                assert_eq!(run(&edit), expected, "{} after {pipeline}", shape.name);
            }
        }
    });
}

#[test]
fn a_step_on_each_shape_is_checked() {
    on_a_small_stack(|| {
        for shape in SHAPES {
            let verdict = trace(&shape.text(shape.size.min(SIZE / 8)), "mem2reg").check().unwrap()[0].verdict;
            assert_eq!(verdict, Verdict::Proved, "{}", shape.name);
        }
    });
}

#[test]
fn a_hint_that_would_be_too_long_to_read_back_is_admitted() {
    let hint = trace(&LONG_BLOCK.text(25_000), "mem2reg").hints().unwrap().remove(0).hint;
    let fields: serde_json::Value = serde_json::from_str(&hint).unwrap();
    assert_eq!(fields["return_code"], "ADMITTED");
    assert_eq!(fields["description"], "Crellvm's commands for it are past the limit of 20 MiB");
    assert_eq!(fields["liftlab"]["status"], "certified");
}
