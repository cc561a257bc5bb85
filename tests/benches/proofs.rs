//! How long the checker takes for each step on the kernels, reading its three files included: `./x bench`.

use std::time::Instant;

use liftlab::protocol::Verdict;
use liftlab::{Input, Passes, Trace};
use liftlab_test_tools::{Tool, kernels};

const PIPELINES: &[&str] =
    &["mem2reg,instcombine,gvn,licm,simplifycfg,dce", "loop-unroll<count=4;remainder=epilog>", "loop-unroll<count=3>"];

fn main() {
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
