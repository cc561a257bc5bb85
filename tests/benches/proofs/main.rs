//! How long the checker takes for each step on the kernels, reading its three files included, and for the
//! hardest pairs that we know: `./x bench`. An argument chooses among the hard pairs alone.

mod hard;

use std::time::Instant;

use liftlab::protocol::{Claim, Verdict};
use liftlab::{Input, Passes, Trace};
use liftlab_test_tools::{Tool, kernels};

const PIPELINES: &[&str] = &[
    "mem2reg,instcombine,gvn,licm,simplifycfg,dce",
    "loop-unroll<count=4;remainder=epilog>",
    "loop-unroll<count=3>",
    "loop-extract",
    "loop-unroll-and-jam<count=4>",
    "loop-interchange,loop-tile<size=8>",
    "loop-distribute,loop-fusion,loop-reverse",
    "loop-vectorize<width=4>",
];

fn main() {
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for (name, module) in
        hard::SHAPES.iter().filter(|shape| chosen.as_ref().is_none_or(|words| shape.0.contains(words)))
    {
        let [source, target] = [false, true].map(module);
        let claim = Claim::Bare { source, target, function: Some("f".to_owned()) };
        let start = Instant::now();
        let verdict = claim.judge()[0].verdict;
        println!("{name}: {} in {:.1} s", verdict.word(), start.elapsed().as_secs_f64());
    }
    if chosen.is_none() {
        steps_on_the_kernels();
    }
}

fn steps_on_the_kernels() {
    let Some(clang) = Tool::llvm("clang") else { return };
    let modules: Vec<String> = kernels().iter().map(|kernel| clang.emit_ir(&kernel.path, &["-O0"])).collect();
    for pipeline in PIPELINES {
        let (mut times, mut proved) = (Vec::new(), 0);
        for module in &modules {
            let mut trace = Trace::read(&Input::new("kernel.ll", module.as_str()).unwrap(), Passes::default()).unwrap();
            trace.apply(pipeline, &[]).unwrap();
            for step in trace.hints().unwrap() {
                let start = Instant::now();
                proved += usize::from(step.check().unwrap().verdict == Verdict::Proved);
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        times.sort_by(f64::total_cmp);
        let (count, median, longest) = (times.len(), times[times.len() / 2], times[times.len() - 1]);
        println!("{pipeline}: {proved} of {count} steps proved; median {median:.1} ms, longest {longest:.0} ms");
    }
}
