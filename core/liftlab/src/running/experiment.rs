//! Running one function on a [`RunInput`], and reporting all that it did.

use liftlab_exec::{Answer, Byte, Datum, ExternalCall, Host, Machine, Memory, Pointer, Stop, StopKind, Stream};
use liftlab_ir::{Global, GlobalKind, Module, Op, OrderedMap, Type, limits};

use super::setting::{Place, Setting};
use super::values::show;
use crate::protocol::{Moment, RunInput, RunReport, Subject};
use crate::{Error, passes};

/// A report is cut to this many characters of output, and this many calls, values or elements of each buffer.
const SHOWN_OUTPUT: usize = 20_000;
const SHOWN_ITEMS: usize = 200;

pub(crate) fn run(subject: &Subject, input: &RunInput, steps: Option<u64>) -> Result<RunReport, Error> {
    let module = &liftlab_ir::read(&subject.module).map_err(Error::input)?.module;
    let function = passes::require_function(module, &subject.function)?;
    let mut machine = Machine::new(module).map_err(Error::input)?;
    for segment in &subject.segments {
        _ = segment.map_into(&mut machine);
    }
    let mut setting = Setting::install(&mut machine, &input.buffers)?;
    setting.guess_elements(function, &input.arguments);
    let arguments = setting.arguments(function, &input.arguments)?;
    let watched = watch(&machine, &setting);

    let mut world = World { setting: &setting, module, results: input.results.iter(), misfit: None };
    machine.set_fuel(limits::EXPERIMENT_FUEL);
    machine.start(function, &arguments).map_err(Error::request)?;
    let outcome = machine.advance(steps.unwrap_or(u64::MAX), &mut world);
    if let Some(error) = world.misfit {
        return Err(error);
    }

    let has_returned = matches!(outcome, Ok(Some(_)));
    let output = [Stream::Output, Stream::Error].map(|stream| machine.output(stream)).concat();
    let call = |call: &ExternalCall| {
        let types =
            module.args(call.function).iter().map(|&arg| module.type_of(arg)).chain(std::iter::repeat(Type::VOID));
        let arguments = call.arguments.iter().zip(types).map(|(value, ty)| setting.show(value, ty));
        format!("{}({})", module.show(call.function), arguments.collect::<Vec<_>>().join(", "))
    };
    Ok(RunReport {
        is_complete: has_returned || matches!(outcome, Err(Stop { kind: StopKind::Exit(_), .. })),
        ending: outcome.transpose().map(|outcome| ending(&setting, function, outcome)),
        output: String::from_utf8_lossy(&output).chars().take(SHOWN_OUTPUT).collect(),
        calls: machine.calls().iter().take(SHOWN_ITEMS).map(call).collect(),
        steps: machine.steps(),
        counts: if has_returned { count_kinds(&machine) } else { Vec::new() },
        blocks: module.blocks(function).map(|block| (module.show(block), machine.block_count(block))).collect(),
        choices: machine.choices(),
        moment: moment(&machine, &setting),
        memory: watched.iter().filter_map(|(place, before)| change(&mut machine, &setting, place, before)).collect(),
    })
}

/// Answers the calls of functions that have no body.
struct World<'a> {
    setting: &'a Setting<'a>,
    module: &'a Module,
    results: std::slice::Iter<'a, String>,
    misfit: Option<Error>,
}

impl Host for World<'_> {
    fn call(&mut self, call: &ExternalCall, _: &mut Memory) -> Answer {
        let Some(inst) = call.inst else { return Answer::Unknown };
        let ty = self.module.type_of(inst);
        match self.results.next().filter(|text| ty != Type::VOID && !text.trim().is_empty()) {
            _ if self.module.as_call(inst).is_some_and(|call| call.has_attribute("noreturn")) => Answer::Diverge,
            None => Answer::Return(Datum::build(&self.module.types, ty, &mut |kind| {
                Some(liftlab_ir::Int::zero(kind.width()))
            })),
            Some(text) => {
                let what = format!("the result of {}", self.module.show(call.function));
                self.setting
                    .value(ty, text, &what)
                    .map_err(|error| self.misfit = Some(error))
                    .map_or(Answer::Unknown, Answer::Return)
            }
        }
    }
}

fn ending(setting: &Setting, function: Global, outcome: Result<Datum, Stop>) -> String {
    let (module, ty) = (setting.module, setting.module.result_type(function));
    match outcome {
        Ok(_) if ty == Type::VOID => "returns".to_owned(),
        Ok(result) => format!("returns {}", setting.show(&result, ty)),
        Err(Stop { kind: StopKind::Exit(status), .. }) => format!("exits with status {status}"),
        Err(stop) => format!("stops: {}", stop.describe(module)),
    }
}

/// The buffers and the variables, each with what it holds now.
fn watch(machine: &Machine, setting: &Setting) -> Vec<(Place, Vec<Byte>)> {
    let module = machine.module();
    let is_variable =
        |&global: &Global| matches!(module.global(global).kind, GlobalKind::Variable { constant: false, .. });
    let variables =
        module.globals().iter().copied().filter(is_variable).map(|global| Place::of_global(machine, global));
    let buffers = setting.places.iter().filter(|place| !place.name.starts_with('@')).cloned();
    let with_bytes = |place: Place| machine.memory().read(place.start, place.size).ok().map(|bytes| (place, bytes));
    buffers.chain(variables).filter_map(with_bytes).collect()
}

/// The elements that differ, in runs: `[2] = 5, 6; [9] = 1`.
fn change(machine: &mut Machine, setting: &Setting, place: &Place, before: &[Byte]) -> Option<(String, String)> {
    let types = &machine.module().types;
    let Ok(now) = machine.memory().read(place.start, place.size) else {
        return Some((place.name.clone(), "freed".to_owned()));
    };
    let size = types.alloc_size(place.element) as usize;
    let pairs = before.chunks_exact(size).zip(now.chunks_exact(size)).enumerate();
    let changed: Vec<usize> = pairs.filter(|(_, (old, new))| old != new).map(|(index, _)| index).collect();
    let mut element = |&index: &usize| {
        let at: Pointer = place.start.plus((index * size) as u64);
        machine
            .memory_mut()
            .load(types, at, place.element)
            .map_or("?".to_owned(), |value| setting.show(&value, place.element))
    };
    let mut runs = Vec::new();
    for run in changed[..changed.len().min(SHOWN_ITEMS)].chunk_by(|a, b| a + 1 == *b) {
        runs.push(format!("[{}] = {}", run[0], run.iter().map(&mut element).collect::<Vec<_>>().join(", ")));
    }
    runs.extend(changed.len().checked_sub(SHOWN_ITEMS).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    (!runs.is_empty()).then(|| (place.name.clone(), runs.join("; ")))
}

fn count_kinds(machine: &Machine) -> Vec<(String, u64)> {
    let module = machine.module();
    let mut counts: OrderedMap<&str, u64> =
        ["branches", "loads", "stores", "calls"].map(|kind| (kind, 0)).into_iter().collect();
    for inst in module.functions().flat_map(|function| module.body(function)) {
        let kind = match module.op(inst) {
            Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr => "branches",
            Op::Load(_) => "loads",
            Op::Store(_) => "stores",
            op if op.call_site().is_some() => "calls",
            _ => continue,
        };
        counts[kind] += machine.block_count(module.block_of(inst));
    }
    counts.into_iter().map(|(kind, count)| (kind.to_owned(), count)).collect()
}

fn moment(machine: &Machine, setting: &Setting) -> Option<Moment> {
    let (module, inst) = (machine.module(), *machine.backtrace().first()?);
    let locals = machine.locals(0);
    let latest = &locals[locals.len().saturating_sub(SHOWN_ITEMS)..];
    Some(Moment {
        function: passes::function_name(module, module.function_of(inst)?),
        block: module.show(module.block_of(inst)),
        instruction: module.show_inst(inst),
        values: latest
            .iter()
            .map(|(value, datum)| (module.show(*value), setting.show(datum, module.type_of(*value))))
            .collect(),
    })
}

impl Setting<'_> {
    /// An address within a buffer is shown as it would be typed.
    fn show(&self, value: &Datum, ty: Type) -> String {
        let address = value.as_pointer().map(|pointer| pointer.address).or_else(|| value.as_bits()?.to_u64());
        let within = |place: &Place| {
            let offset = address?.checked_sub(place.start.address).filter(|&offset| offset <= place.size)?;
            Some(if offset == 0 { place.name.clone() } else { format!("{}+{offset}", place.name) })
        };
        let named = self.places.iter().find_map(within).filter(|_| !self.module.types.is_float(ty));
        named.unwrap_or_else(|| show(self.module, ty, value))
    }
}
