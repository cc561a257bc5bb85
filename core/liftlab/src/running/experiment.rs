//! Running one function on a [`RunInput`], and reporting all that it did.

use liftlab_exec::{Byte, Datum, Extent, ExternalCall, Geometry, Machine, Owner, Pointer, Stop, StopKind, Stream};
use liftlab_ir::{Global, GlobalKind, Module, Type};

use super::accesses::{Accesses, Probes};
use super::costs::{self, Counts};
use super::setting::{Region, Setting, with_offset};
use super::sizing;
use super::surroundings::{Manner, Sight, Surroundings};
use super::values::{Results, returns_registers, show};
use crate::limits;
use crate::protocol::{Moment, RunInput, RunReport, Subject};
use crate::{Error, passes};

/// A report is cut to this many characters of output, and this many calls, values or elements of each buffer.
const SHOWN_OUTPUT: usize = 20_000;
const SHOWN_ITEMS: usize = 200;
/// A square of 64 by 64. Filling a larger buffer would take longer than the few trips that are probed.
const USUAL_ELEMENTS: usize = 1 << 12;
/// Dozens of rows of a thousand elements.
const PLENTY_OF_ELEMENTS: usize = 1 << 16;

/// A run that has ended or is paused, with all that it did.
pub(super) struct Run<'m> {
    pub machine: Machine<'m>,
    pub setting: Setting<'m>,
    pub function: Global,
    /// `None` if it is paused.
    pub outcome: Option<Result<Datum, Stop>>,
    /// The buffers and the variables, each with what it held at first.
    pub watched: Vec<(Region, Vec<Byte>)>,
    pub sights: Vec<Sight>,
    /// Empty, unless its manner was to record them.
    pub accesses: Accesses,
    /// Whether arithmetic has made a NaN, which might have been another.
    pub has_made_nan: bool,
}

pub(crate) fn run(subject: &Subject, input: &RunInput, steps: Option<u64>) -> Result<RunReport, Error> {
    let module = &read(subject, input)?;
    let cache = costs::read_cache(&input.cache)?.unwrap_or_else(costs::usual_cache);
    let input = sizing::fit(module, subject, input)?.input;
    Ok(observe(module, subject, &input, steps, &Manner::recording(Probes::default()))?.report(cache))
}

/// The accesses of a run on buffers that have room to spare, and the name of each array. It may have stopped early.
pub(crate) fn probe(
    module: &Module,
    subject: &Subject,
    input: &RunInput,
    probes: Probes,
) -> Result<(Accesses, Vec<String>), Error> {
    let manner = Manner { spreads_buffers: true, ..Manner::recording(probes) };
    let mut run = observe(module, subject, &sizing::with_size(input, USUAL_ELEMENTS), None, &manner)?;
    if run.stop_kind() == Some(StopKind::Undefined) {
        run = observe(module, subject, &sizing::with_size(input, PLENTY_OF_ELEMENTS), None, &manner)?;
    }
    let names = run.array_names(input);
    Ok((run.accesses, names))
}

/// An argument that is `undef` is written in the place of its uses, so that each makes a choice of its own.
pub(super) fn read(subject: &Subject, input: &RunInput) -> Result<Module, Error> {
    let mut module = crate::input::read_ir(&subject.module).map_err(Error::input)?.module;
    let function = passes::require_function(&module, &subject.function)?;
    for (index, text) in input.arguments.iter().enumerate().take(module.args(function).len()) {
        if text.trim() == "undef" {
            module = liftlab_check::with_undef_argument(
                liftlab_check::FunctionInModule { module: &module, function },
                index,
            );
        }
    }
    Ok(module)
}

/// `module` is the subject's, and each buffer of the input is written out.
pub(super) fn observe<'m>(
    module: &'m Module,
    subject: &Subject,
    input: &RunInput,
    steps: Option<u64>,
    manner: &Manner,
) -> Result<Run<'m>, Error> {
    let function = passes::require_function(module, &subject.function)?;
    let mut machine = Machine::new(module).map_err(Error::input)?;
    for segment in &subject.segments {
        _ = segment.map_into(&mut machine);
    }
    if manner.probes.is_some() {
        machine.watch();
    }
    let mut setting = Setting::install(&mut machine, &input.buffers, manner.spreads_buffers)?;
    setting.guess_elements(function, &input.arguments);
    let arguments = setting.arguments(function, &input.arguments)?;
    let watched = watch(&machine, &setting);

    let mut surroundings = Surroundings::new(&setting, input, manner);
    machine.set_fuel(limits::EXPERIMENT_FUEL);
    machine.start(function, &arguments).map_err(Error::request)?;
    let outcome = machine.advance(steps.unwrap_or(u64::MAX), &mut surroundings);
    let Surroundings { sights, accesses, has_made_nan, misfit, .. } = surroundings;
    if let Some(error) = misfit {
        return Err(error);
    }
    Ok(Run { machine, setting, function, outcome: outcome.transpose(), watched, sights, accesses, has_made_nan })
}

impl Run<'_> {
    pub fn stop_kind(&self) -> Option<StopKind> {
        Some(self.outcome.as_ref()?.as_ref().err()?.kind)
    }

    pub fn output(&self) -> Vec<u8> {
        [Stream::Output, Stream::Error].map(|stream| self.machine.output(stream)).concat()
    }

    /// For each array that was accessed, a name that it has on both sides of a step. A buffer has that of its parameter.
    pub fn array_names(&self, input: &RunInput) -> Vec<String> {
        let module = self.setting.module;
        let (mut names, mut heap_blocks) = (Vec::new(), 0);
        for array in self.accesses.arrays() {
            let start = array.extent.start;
            names.push(match array.extent.owner {
                Owner::Global(global) => module.show(global),
                Owner::Stack(Some(alloca)) => module.show(alloca),
                Owner::Heap => {
                    heap_blocks += 1;
                    format!("heap block {heap_blocks}")
                }
                _ => match self.setting.regions.iter().find(|region| region.start.address == start.address) {
                    Some(buffer) => match input.arguments.iter().position(|text| text.trim() == buffer.name) {
                        Some(index) => module.show(module.args(self.function)[index]),
                        None => buffer.name.clone(),
                    },
                    None => format!("{:#x}", start.address),
                },
            });
        }
        names
    }

    /// It must have recorded its accesses.
    pub fn report(&mut self, cache: Geometry) -> RunReport {
        let has_returned = matches!(self.outcome, Some(Ok(_)));
        let module = self.setting.module;
        let entries = |block| (module.show(block), self.machine.block_count(block));
        let (total, misses) = costs::misses_of(module, self.function, &self.accesses, cache);
        let counts = Counts::of(&self.machine, cache, total).by_kind().map(|(kind, count)| (kind.to_owned(), count));
        RunReport {
            is_complete: has_returned || matches!(self.stop_kind(), Some(StopKind::Exit(_))),
            is_out_of_fuel: self.stop_kind() == Some(StopKind::Fuel),
            ending: self.ending(),
            all_results: self.results().and_then(|results| results.all),
            output: cut(&String::from_utf8_lossy(&self.output())),
            calls: self.calls(),
            steps: self.machine.steps(),
            counts: if has_returned { counts.to_vec() } else { Vec::new() },
            misses,
            blocks: module.blocks(self.function).map(entries).collect(),
            choices: self.machine.choices(),
            moment: moment(self),
            memory: (0..self.watched.len()).filter_map(|index| self.change(index)).collect(),
        }
    }

    fn results(&self) -> Option<Results> {
        let (module, result) = (self.setting.module, self.outcome.as_ref()?.as_ref().ok()?);
        let ty = module.result_type(self.function);
        let whole = match (result, module.types.fields(ty)) {
            // Each register may hold an address.
            (Datum::Aggregate(registers), Some(types)) if returns_registers(module, self.function) => {
                let shown: Vec<String> = registers.iter().zip(types).map(|(value, &ty)| self.show(value, ty)).collect();
                format!("{{{}}}", shown.join(", "))
            }
            _ => self.show(result, ty),
        };
        Some(Results::of(module, self.function, whole))
    }

    /// The ending with every result, since two runs may differ in any.
    pub fn whole_ending(&self) -> Option<String> {
        match self.results().and_then(|results| results.all) {
            Some(all) => Some(format!("returns {all}")),
            None => self.ending(),
        }
    }

    fn ending(&self) -> Option<String> {
        let (module, ty) = (self.setting.module, self.setting.module.result_type(self.function));
        Some(match self.outcome.as_ref()? {
            Ok(_) if ty == Type::VOID => "returns".to_owned(),
            Ok(_) => format!("returns {}", self.results()?.explained),
            Err(Stop { kind: StopKind::Exit(status), .. }) => format!("exits with status {status}"),
            Err(stop) => format!("stops: {}", stop.describe(module)),
        })
    }

    fn calls(&self) -> Vec<String> {
        let all = self.machine.calls();
        let mut shown: Vec<String> = all.iter().take(SHOWN_ITEMS).map(|call| self.show_call(call)).collect();
        if all.len() > SHOWN_ITEMS {
            shown.push(format!("and {} more", all.len() - SHOWN_ITEMS));
        }
        shown
    }

    pub fn show_call(&self, call: &ExternalCall) -> String {
        let module = self.setting.module;
        let types =
            module.args(call.function).iter().map(|&arg| module.type_of(arg)).chain(std::iter::repeat(Type::VOID));
        let arguments = call.arguments.iter().zip(types).map(|(value, ty)| self.show(value, ty));
        format!("{}({})", module.show(call.function), arguments.collect::<Vec<_>>().join(", "))
    }

    /// The elements of a watched region that differ from how they began, in runs: `[2] = 5, 6; [9] = 1`.
    fn change(&mut self, index: usize) -> Option<(String, String)> {
        let (region, before) = (self.watched[index].0.clone(), &self.watched[index].1);
        let Ok(now) = self.machine.memory().read(region.start, region.size) else {
            return Some((region.name, "freed".to_owned()));
        };
        let size = self.setting.module.types.alloc_size(region.element) as usize;
        let pairs = before.chunks_exact(size).zip(now.chunks_exact(size)).enumerate();
        let changed: Vec<usize> = pairs.filter(|(_, (old, new))| old != new).map(|(index, _)| index).collect();
        let text = self.show_elements(&region, &changed, SHOWN_ITEMS);
        (!changed.is_empty()).then_some((region.name, text))
    }

    /// The first `most` of some elements, whose indices are in order.
    pub fn show_elements(&mut self, region: &Region, indices: &[usize], most: usize) -> String {
        let types = &self.setting.module.types;
        let mut element = |&index: &usize| {
            let at: Pointer = region.start.plus(index as u64 * types.alloc_size(region.element));
            let value = self.machine.memory_mut().load(types, at, region.element);
            value.map_or("?".to_owned(), |value| self.show(&value, region.element))
        };
        let mut runs = Vec::new();
        for run in indices[..indices.len().min(most)].chunk_by(|a, b| a + 1 == *b) {
            runs.push(format!("[{}] = {}", run[0], run.iter().map(&mut element).collect::<Vec<_>>().join(", ")));
        }
        if indices.len() > most {
            runs.push(format!("and {} more", indices.len() - most));
        }
        runs.join("; ")
    }

    /// A pointer into a buffer or a global is shown as it would be typed. A number is always shown as one, and what else
    /// it may mean follows in brackets.
    fn show(&self, value: &Datum, ty: Type) -> String {
        let module = self.setting.module;
        let plain = || show(module, ty, value);
        match value {
            Datum::Pointer(pointer) => self.name_of(*pointer).unwrap_or_else(plain),
            Datum::Bits(bits) if self.setting.has_addresses_in_integers && !module.types.is_float(ty) => {
                let address = bits.to_u64().filter(|_| bits.width() == module.layout().pointer_bits(0));
                let name = address.and_then(|address| self.setting.name_of(address));
                name.map_or_else(plain, |name| format!("{} ({name})", plain()))
            }
            _ => plain(),
        }
    }

    /// Globals may lie elsewhere on the two sides of a step, so only this name says whether two pointers are the same.
    pub fn name_of(&self, pointer: Pointer) -> Option<String> {
        // The end of one buffer may be the start of the next.
        let home = self.setting.regions.iter().find(|region| region.start.provenance == pointer.provenance);
        if let Some(region) = home.filter(|_| pointer != Pointer::from_address(pointer.address)) {
            return Some(with_offset(&region.name, pointer.address.wrapping_sub(region.start.address)));
        }
        self.setting.name_of(pointer.address).or_else(|| {
            let Extent { owner: Owner::Global(global), start, .. } = self.machine.memory().extent(pointer)? else {
                return None;
            };
            Some(with_offset(&self.setting.module.show(global), pointer.address.wrapping_sub(start.address)))
        })
    }
}

fn cut(output: &str) -> String {
    match output.char_indices().nth(SHOWN_OUTPUT) {
        Some((end, _)) => format!("{}… and {} more bytes", &output[..end], output.len() - end),
        None => output.to_owned(),
    }
}

/// The buffers and the variables, each with what it holds now. What a pass keeps for itself is no part of a behaviour.
fn watch(machine: &Machine, setting: &Setting) -> Vec<(Region, Vec<Byte>)> {
    let module = machine.module();
    let is_variable = |&global: &Global| {
        let is_of_a_pass = module.name_text(global).starts_with("liftlab.");
        matches!(module.global(global).kind, GlobalKind::Variable { constant: false, .. }) && !is_of_a_pass
    };
    let variables =
        module.globals().iter().copied().filter(is_variable).map(|global| Region::of_global(machine, global));
    let buffers = setting.regions.iter().filter(|region| !region.name.starts_with('@')).cloned();
    let with_bytes =
        |region: Region| machine.memory().read(region.start, region.size).ok().map(|bytes| (region, bytes));
    buffers.chain(variables).filter_map(with_bytes).collect()
}

fn moment(run: &Run) -> Option<Moment> {
    let machine = &run.machine;
    let (module, inst) = (machine.module(), *machine.backtrace().first()?);
    let locals = machine.locals(0);
    let latest = &locals[locals.len().saturating_sub(SHOWN_ITEMS)..];
    Some(Moment {
        function: passes::function_name(module, module.function_of(inst)?),
        block: module.show(module.block_of(inst)),
        instruction: module.show_inst(inst),
        values: latest
            .iter()
            .map(|(value, datum)| (module.show(*value), run.show(datum, module.type_of(*value))))
            .collect(),
    })
}
