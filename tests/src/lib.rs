//! What the tests of whole pipelines share: running passes, observing runs, and making random programs.

pub mod generator;
pub mod shapes;

use liftlab_exec::{Byte, Datum, Machine, NoHost, Stop, Stream};
use liftlab_ir::{Editor, Module};
use liftlab_passes::{PASSES, Settings, Step, parse_pipeline};

/// Reads IR that must be valid.
pub fn editor(text: &str) -> Editor {
    let parsed = liftlab_ir::read(text).unwrap_or_else(|error| panic!("{}", error.render("input", text)));
    Editor::new(parsed.module)
}

/// Runs a pipeline with history, certificates and the verifier.
pub fn apply(edit: &mut Editor, pipeline: &str) -> Vec<Step> {
    let settings = Settings { history: true, certify: true, verify: true, ..Settings::default() };
    let invocations = parse_pipeline(pipeline, PASSES).unwrap_or_else(|error| panic!("{pipeline}: {error}"));
    let run = |invocation| {
        liftlab_passes::run(edit, invocation, &settings).unwrap_or_else(|error| panic!("{pipeline}: {error}"))
    };
    invocations.iter().flat_map(run).collect()
}

pub fn undo(edit: &mut Editor, steps: &mut [Step]) {
    steps.iter_mut().rev().for_each(|step| edit.undo(&mut step.patch));
}

pub enum Argument<'a> {
    Int(i64),
    /// A pointer to a copy of these bytes.
    Buffer(&'a [u8]),
}

/// What a caller can see of a run.
#[derive(Debug, PartialEq)]
pub struct Observation {
    pub result: Datum,
    pub buffers: Vec<Byte>,
    pub output: Vec<u8>,
}

impl Observation {
    /// Whether a transformed program must show exactly this. Poison may become anything.
    pub fn is_binding(&self) -> bool {
        !self.result.has_poison() && self.buffers.iter().all(|byte| matches!(byte, Byte::Value(_)))
    }
}

pub fn observe(module: &Module, function: &str, arguments: &[Argument], fuel: u64) -> Result<Observation, Stop> {
    let function = module.find_global(function).expect("the function exists");
    let mut machine = Machine::new(module)?;
    machine.set_fuel(fuel);
    let (mut data, mut buffers) = (Vec::new(), Vec::new());
    for (argument, &arg) in arguments.iter().zip(module.args(function)) {
        data.push(match *argument {
            Argument::Int(value) => {
                Datum::int(module.width_of(arg).expect("the parameter is an integer"), value as u64)
            }
            Argument::Buffer(bytes) => {
                let pointer =
                    machine.memory_mut().allocate(&Vec::from_iter(bytes.iter().copied().map(Byte::Value)), 16)?;
                buffers.push((pointer, bytes.len() as u64));
                pointer.into()
            }
        });
    }
    let result = machine.call(function, &data, &mut NoHost)?;
    let contents: Result<Vec<_>, _> =
        buffers.into_iter().map(|(pointer, size)| machine.memory().read(pointer, size)).collect();
    Ok(Observation { result, buffers: contents?.concat(), output: machine.output(Stream::Output).to_vec() })
}
