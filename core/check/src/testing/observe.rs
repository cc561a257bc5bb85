//! One run in the interpreter, with made-up surroundings, and all that can be seen of it.

use fastrand::Rng;
use liftlab_exec::{
    Answer, Byte, Choice, ChoiceKind, Datum, ExternalCall, Host, Machine, Memory, Owner, Pointer, StopKind,
};
use liftlab_ir::{Attributes, GlobalKind, Int, ModRef, Module, Op, Set, Type};

use super::generate::number;
use super::input::{Input, Item, assemble};
use super::terms::Terms;
use crate::symbolic::{Subject, Unchecked, leaves};

/// Memory is compared at no more calls than this.
const SNAPSHOTS: usize = 8;
const MAX_CALLS: usize = 10_000;

/// What the functions that are only declared may do. Both sides get the same, whatever their own attributes say.
pub(super) struct Surroundings<'a> {
    pub terms: Terms<'a>,
    /// Those whose calls could be dropped, merged or reordered. What they return depends on their arguments alone.
    quiet: Set<String>,
    /// Those that may not read and write all that they can reach.
    restricted: Set<String>,
    /// Whether the function itself makes no promise about memory.
    is_open: bool,
}

impl<'a> Surroundings<'a> {
    pub fn new(subjects: [Subject; 2], terms: Terms<'a>) -> Self {
        let quiet = terms.interface.unobserved.iter().cloned().collect();
        let mut surroundings = Surroundings { terms, quiet, restricted: Set::default(), is_open: !terms.is_narrowed };
        let is_about_memory = |promise: &String| {
            ["`memory", "`read", "`write", "`noalias", "`dead", "`byval", "`nosync"]
                .iter()
                .any(|name| promise.starts_with(name))
        };
        let restricts = |module, attributes: &[&Attributes]| {
            let mut unchecked = Unchecked::default();
            attributes.iter().for_each(|attributes| unchecked.add(module, attributes));
            unchecked.promises.iter().chain(&unchecked.conventions).any(is_about_memory)
        };
        for Subject { module, function } in subjects {
            for function in liftlab_ir::referenced_globals(module, &[function])
                .into_iter()
                .filter(|&global| module.has_body(global))
            {
                surroundings.is_open &= !restricts(module, &[&module.function(function).attributes]);
                for call in module.body(function).filter_map(|inst| module.as_call(inst)) {
                    let Some(callee) = call.function() else { continue };
                    surroundings
                        .quiet
                        .extend((!call.memory_effects().other.contains(ModRef::WRITE)).then(|| module.show(callee)));
                    let is_restricted =
                        restricts(module, &[&call.site.attributes, &module.function(callee).attributes]);
                    surroundings.restricted.extend(is_restricted.then(|| module.show(callee)));
                }
            }
        }
        surroundings
    }
}

#[derive(Clone, Copy)]
pub(super) enum Choices {
    /// The bits of this number, from the lowest, one choice after the other.
    Scripted(u64),
    Seeded,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    Returned(Datum),
    Undefined(String),
    /// A trap, an exit, an exception or a call that does not return, in words.
    Stopped(String),
    Running,
    /// The interpreter cannot tell.
    Unknown,
}

impl Ending {
    pub fn is_defined(&self) -> bool {
        matches!(self, Ending::Returned(_) | Ending::Stopped(_))
    }
}

pub(super) struct SeenCall {
    pub callee: String,
    pub arguments: Vec<(Datum, Type)>,
    pub result: (Datum, Type),
    /// As the callee found it, if it may read it.
    pub memory: Option<Memory>,
}

pub(super) struct Observation<'a> {
    pub machine: Machine<'a>,
    pub subject: Subject<'a>,
    pub input: &'a Input,
    pub terms: Terms<'a>,
    pub starts: Vec<Pointer>,
    pub ending: Ending,
    pub calls: Vec<SeenCall>,
    /// What every call of a function without a body returned, observable or not.
    pub answers: Vec<(Datum, Type)>,
    pub chosen_bits: u32,
    /// The work that is not counted in the machine's steps.
    pub cost: u64,
}

pub(super) fn observe<'a>(
    mut machine: Machine<'a>,
    (subject, is_source): (Subject<'a>, bool),
    surroundings: &Surroundings<'a>,
    input: &'a Input,
    choices: Choices,
    fuel: u64,
) -> Option<Observation<'a>> {
    let (Subject { module, function }, terms) = (subject, surroundings.terms);
    let starts = input.install(&mut machine, terms, is_source)?;
    let mut items = input.arguments.iter().cloned();
    let arguments: Vec<Datum> =
        module.args(function).iter().map(|&arg| assemble(module, module.type_of(arg), &starts, &mut items)).collect();
    let random = Rng::with_seed(input.seed);
    let mut host = Stage {
        module,
        surroundings,
        input,
        starts: &starts,
        choices,
        random,
        asked: 0,
        chosen_bits: 0,
        calls: Vec::new(),
        answers: Vec::new(),
    };
    machine.set_fuel(fuel);
    let ending = match machine.call(function, &arguments, &mut host) {
        Ok(result) => Ending::Returned(result),
        Err(stop) => ending_of(&stop, subject),
    };
    // The C library may have guessed at uninitialized bytes.
    let chosen_bits = if machine.choices() > host.asked { u32::MAX } else { host.chosen_bits };
    let (calls, answers, statics) = (
        host.calls,
        host.answers,
        module.globals().iter().map(|&global| module.types.alloc_size(module.global(global).ty)).sum::<u64>(),
    );
    let cost = 64 * machine.calls().len() as u64
        + (1 + calls.len().min(SNAPSHOTS) as u64) * (statics + terms.segment_bytes() + input.size()) / 32;
    Some(Observation { machine, subject, input, terms, starts, ending, calls, answers, chosen_bits, cost })
}

fn ending_of(stop: &liftlab_exec::Stop, Subject { module, function }: Subject) -> Ending {
    let promises = |name| {
        let by_callee =
            stop.backtrace.iter().filter_map(|&inst| module.as_call(inst)).any(|call| call.has_attribute(name));
        by_callee || module.has_attribute(module.function(function).attributes.function, name)
    };
    match stop.kind {
        // Whether a load outside a lifetime is undefined or gives poison is not settled.
        StopKind::Undefined
            if stop.reason.contains("lifetime")
                && stop.inst().is_some_and(|inst| matches!(module.op(inst), Op::Load(_))) =>
        {
            Ending::Unknown
        }
        StopKind::Undefined if stop.reason.contains("null") && promises("null_pointer_is_valid") => Ending::Unknown,
        StopKind::Undefined => {
            let place = stop.inst().map(|inst| format!(" at `{}`", module.show_inst(inst))).unwrap_or_default();
            Ending::Undefined(format!("has undefined behaviour{place}: {}", stop.reason))
        }
        StopKind::Trap | StopKind::Exit(_) | StopKind::Diverged if promises("willreturn") => Ending::Unknown,
        StopKind::Unwound if promises("nounwind") => Ending::Unknown,
        StopKind::Trap => Ending::Stopped("traps".to_owned()),
        StopKind::Exit(status) => Ending::Stopped(format!("exits with the status {status}")),
        StopKind::Unwound => Ending::Stopped("throws an exception".to_owned()),
        StopKind::Diverged => Ending::Stopped("makes a call that does not return".to_owned()),
        StopKind::Fuel => Ending::Running,
        StopKind::Limit | StopKind::Unsupported | StopKind::Misuse | StopKind::Suspended => Ending::Unknown,
    }
}

/// The host of one run.
struct Stage<'a> {
    module: &'a Module,
    surroundings: &'a Surroundings<'a>,
    input: &'a Input,
    starts: &'a [Pointer],
    choices: Choices,
    random: Rng,
    asked: u64,
    chosen_bits: u32,
    calls: Vec<SeenCall>,
    answers: Vec<(Datum, Type)>,
}

impl Host for Stage<'_> {
    fn choose(&mut self, Choice { width, kind, .. }: Choice) -> Int {
        // An uninitialized byte may also be read as poison, which no list of choices covers.
        let used = if kind == ChoiceKind::Uninitialized { u32::MAX } else { self.chosen_bits };
        (self.asked, self.chosen_bits) = (self.asked + 1, used.saturating_add(width));
        match self.choices {
            Choices::Scripted(script) => Int::new(width, script.checked_shr(used).unwrap_or(0)),
            Choices::Seeded => {
                number(&mut self.random, liftlab_ir::meaning::Scalar::Int(width), true, &Default::default())
            }
        }
    }

    fn call(&mut self, call: &ExternalCall, memory: &mut Memory) -> Answer {
        let (module, callee) = (self.module, self.module.show(call.function));
        let Some((inst, site)) = call.inst.and_then(|inst| Some((inst, module.as_call(inst)?))) else {
            return Answer::Unknown;
        };
        let (ty, is_quiet) = (module.type_of(inst), self.surroundings.quiet.contains(&callee));
        let Ok(leaves) = leaves(module, ty) else { return Answer::Unknown };
        let is_excluded = self.surroundings.terms.interface.excluded.contains(&callee);
        let is_unsure = is_excluded || site.function().is_none() || self.calls.len() >= MAX_CALLS;
        if is_unsure || (is_quiet && !leaves.is_empty() && call.arguments.iter().any(Datum::has_poison)) {
            return Answer::Unknown;
        }
        let numbers = call.arguments.iter().filter_map(Datum::as_bits).flat_map(Int::to_le_bytes);
        let key: Vec<u8> = if is_quiet {
            callee.bytes().chain(numbers).collect()
        } else {
            (self.calls.len() as u32).to_le_bytes().into()
        };
        let mut random = Rng::with_seed(
            key.iter().fold(self.input.seed, |seed, &byte| Rng::with_seed(seed).u64(..) ^ u64::from(byte)),
        );
        let made_up = leaves.iter().map(|leaf| match random.u8(..16) {
            0 if !is_quiet && self.input.seed % 2 == 1 => Item::Poison,
            _ if leaf.is_pointer => Item::Bits(Int::zero(leaf.width())),
            roll => Item::Bits(number(&mut random, leaf.kind, roll < 10, &Default::default())),
        });
        let given = self.input.results.get(&self.calls.len()).filter(|_| !is_quiet).cloned();
        let result = assemble(module, ty, self.starts, &mut given.unwrap_or_else(|| made_up.collect()).into_iter());
        self.answers.extend((self.answers.len() < MAX_CALLS).then(|| (result.clone(), ty)));
        if !is_quiet {
            let is_free = self.surroundings.is_open && !self.surroundings.restricted.contains(&callee);
            let arguments = call
                .arguments
                .iter()
                .cloned()
                .zip(site.arguments.iter().map(|&argument| module.type_of(argument)))
                .collect();
            let snapshot = (is_free && self.calls.len() < SNAPSHOTS).then(|| memory.clone());
            self.calls.push(SeenCall { callee, arguments, result: (result.clone(), ty), memory: snapshot });
            if is_free && self.input.seed % 4 == 3 {
                self.scribble(call, memory, random.u8(1..));
            }
        }
        if site.has_attribute("noreturn") { Answer::Diverge } else { Answer::Return(result) }
    }
}

impl Stage<'_> {
    /// Changes the first byte of each variable, and of what each argument points to.
    fn scribble(&self, call: &ExternalCall, memory: &mut Memory, byte: u8) {
        let variables = self
            .input
            .regions
            .iter()
            .zip(self.starts)
            .filter(|(region, _)| region.global.is_some())
            .map(|(_, &start)| start);
        let is_variable = |pointer: &Pointer| {
            memory.extent(*pointer).is_none_or(|extent| match extent.owner {
                Owner::Global(global) => {
                    matches!(self.module.global(global).kind, GlobalKind::Variable { constant: false, .. })
                }
                owner => owner != Owner::Library,
            })
        };
        let targets: Vec<Pointer> =
            variables.chain(call.arguments.iter().filter_map(Datum::as_pointer)).filter(is_variable).collect();
        for pointer in targets {
            // A pointer to nothing is left alone.
            memory.write(pointer, &[Byte::Value(byte)]).ok();
        }
    }
}
