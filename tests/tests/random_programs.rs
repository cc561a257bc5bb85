//! Any order of passes keeps what a random program does, and undoing them gives it back.
//!
//! `SEEDS=1000..5000` tries other programs.

use std::ops::Range;

use fastrand::Rng;
use liftlab_ir::{Module, Numbering, Printer, Set, Value, print};
use liftlab_passes::PASSES;
use liftlab_tests::generator::{BUFFER_BYTES, pipeline, program};
use liftlab_tests::{Argument, Observation, apply, editor, observe, undo};

fn seeds(default: Range<u64>) -> Range<u64> {
    let chosen = std::env::var("SEEDS").ok();
    chosen
        .as_ref()
        .and_then(|text| text.split_once(".."))
        .map_or(default, |(a, b)| a.parse().unwrap()..b.parse().unwrap())
}

fn stable_text(module: &Module) -> String {
    Printer::new(module, Numbering::Stable).module().text
}

#[test]
fn any_order_of_passes_keeps_the_result() {
    let (mut compared, mut effective) = (0, Set::default());
    let seeds = seeds(0..300);
    for seed in seeds.clone() {
        let mut rng = Rng::with_seed(seed);
        let (text, pipeline) = (program(&mut rng), pipeline(&mut rng));
        let mut edit = editor(&text);
        let source = edit.module().clone();
        let mut steps = apply(&mut edit, &pipeline);
        effective.extend(steps.iter().filter(|step| !step.changed.is_empty()).map(|step| step.invocation.pass.name));
        let target = editor(&print(&edit));
        // A slice keeps the result, and nothing else.
        let is_sliced = steps.iter().any(|step| step.invocation.pass.name == "slice" && !step.changed.is_empty());
        let kept =
            |seen: Observation| if is_sliced { Observation { buffers: vec![], output: vec![], ..seen } } else { seen };
        for _ in 0..6 {
            let memory: Vec<u8> = (0..BUFFER_BYTES).map(|_| rng.u8(..) >> rng.u32(..8)).collect();
            let arguments = [Argument::Buffer(&memory), Argument::Int(rng.i64(-2..12)), Argument::Int(rng.i64(..))];
            if let Some(expected) = observe(&source, "f", &arguments, 50_000).ok().filter(|seen| seen.is_binding()) {
                // A pipelined loop can take more than ten times the steps.
                assert_eq!(
                    observe(&target, "f", &arguments, 5_000_000).ok().map(kept),
                    Some(kept(expected)),
                    "seed {seed}: {pipeline}\n{text}"
                );
                compared += 1;
            }
        }
        undo(&mut edit, &mut steps);
        assert_eq!(stable_text(&edit), stable_text(&source), "seed {seed}: {pipeline}");
    }
    assert!(compared > 3 * seeds.count(), "only {compared} runs were defined");
    assert_eq!(effective.len(), PASSES.len(), "some pass never changed anything");
}

#[test]
fn a_step_gives_the_same_bytes_after_unrelated_work_was_undone() {
    for seed in seeds(0..60) {
        let mut rng = Rng::with_seed(seed);
        let (text, wanted, unrelated) = (program(&mut rng), pipeline(&mut rng), pipeline(&mut rng));
        let (mut fresh, mut used) = (editor(&text), editor(&text));
        let mut detour = apply(&mut used, &unrelated);
        undo(&mut used, &mut detour);
        let [first, second] = [&mut fresh, &mut used].map(|edit| {
            let steps = apply(edit, &wanted);
            let named = |(function, certificate)| (edit.show(Value::Global(function)), certificate);
            let said =
                steps.into_iter().map(|step| (step.remarks, Vec::from_iter(step.certificates.into_iter().map(named))));
            (said.collect::<Vec<_>>(), stable_text(edit))
        });
        assert_eq!(first, second, "seed {seed}: {wanted} after {unrelated}");
    }
}
