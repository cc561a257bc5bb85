//! IR as text, and the pipelines that are run on it.

use liftlab::protocol::{Outcome, Verdict};
use liftlab::{Console, Input, Passes, Program, RunOptions, Trace};

use crate::{accepted, read_back, samples};

/// An input names its pipeline as a file test does.
const PIPELINE: &str = "; passes: ";
const FUEL: u64 = 2_000;

struct Silence;

impl Console for Silence {
    fn output(&mut self, _: &[u8]) {}
    fn error(&mut self, _: &[u8]) {}
}

/// What is read can be printed, reads back as itself, and can be run.
pub fn read_and_run(bytes: &[u8]) {
    let read = Input::new("input", bytes).and_then(|input| Program::read(&input, Passes::default()));
    let Some(program) = accepted(read) else { return };
    let printed = program.text();
    assert_eq!(liftlab_ir::print(&read_back(&printed)), printed);

    let module = program.module();
    for function in module.functions().take(4) {
        let mut options = RunOptions::default();
        options.function = Some(module.show(function).trim_start_matches('@').to_owned());
        let argument = |&arg| if module.width_of(arg).is_some() { "1" } else { "zeros:64" };
        options.arguments = module.args(function).iter().map(|arg| argument(arg).to_owned()).collect();
        options.fuel = Some(FUEL);
        accepted(program.run(&options, &mut Silence));
    }
}

/// Passes give valid IR and hints, and undoing them gives the input.
pub fn transform(bytes: &[u8]) {
    let Some((mut trace, before)) = transformed(bytes) else { return };
    read_back(&trace.text().unwrap());
    accepted(trace.hints());
    while trace.undo() {}
    assert_eq!(trace.text().unwrap(), before);
}

/// The checker refutes no step, unless the pipeline forced it or assumed something.
pub fn prove(bytes: &[u8]) {
    let Some((mut trace, _)) = transformed(bytes) else { return };
    let may_be_wrong =
        trace.remarks().iter().any(|remark| matches!(remark.outcome, Outcome::Forced | Outcome::Assumed));
    for judgement in accepted(trace.check()).unwrap_or_default() {
        assert!(may_be_wrong || judgement.verdict != Verdict::Refuted, "{judgement:#?}");
    }
}

/// The trace after the input's pipeline, and the text before it.
fn transformed(bytes: &[u8]) -> Option<(Trace, String)> {
    let input = accepted(Input::new("input", bytes))?;
    let pipeline = input.text()?.lines().find_map(|line| line.strip_prefix(PIPELINE))?;
    let mut trace = accepted(Trace::read(&input, Passes::default()))?;
    let before = trace.text().unwrap();
    accepted(trace.apply(pipeline, &[]))?;
    Some((trace, before))
}

pub fn modules() -> Vec<Vec<u8>> {
    ["tests/files", "static/examples"].iter().flat_map(|folder| samples::under(folder, &[".ll"])).collect()
}

/// Each file test without its comments, under its own pipeline and under two other passes.
pub fn pipelines() -> Vec<Vec<u8>> {
    let passes = Passes::default().describe();
    let mut others = passes.iter().map(|pass| pass.name.as_str()).cycle();
    let mut seeds = Vec::new();
    for file in samples::under("tests/files", &[".ll"]) {
        let text = String::from_utf8_lossy(&file);
        let code: String = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(';')).collect();
        let own = text.lines().find_map(|line| line.strip_prefix(PIPELINE));
        for pipeline in [own, others.next(), others.next()].into_iter().flatten() {
            seeds.push(format!("{PIPELINE}{pipeline}\n{code}").into_bytes());
        }
    }
    seeds
}
