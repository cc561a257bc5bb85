//! One run in the interpreter, with made-up surroundings, and all that can be seen of it.

use fastrand::Rng;
use liftlab_exec::{Datum, Machine, Pointer, Stop, StopKind};
use liftlab_ir::Op;

use super::input::{Input, assemble};
use super::stage::{Choices, Record, SNAPSHOTS, Stage};
use super::surroundings::Surroundings;
use super::terms::Terms;
use super::{audit, endless};
use crate::symbolic::{FunctionInModule, promise};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    Returned(Datum),
    Undefined(String),
    /// A trap, an exit, an exception or a call that does not return, in words.
    Stopped(String),
    /// It has come back to a state that it was in.
    Endless,
    /// It is out of fuel, and may or may not end.
    Running,
    /// The interpreter cannot tell.
    Unknown,
}

impl Ending {
    pub fn is_defined(&self) -> bool {
        matches!(self, Ending::Returned(_) | Ending::Stopped(_))
    }
}

pub(super) struct Observation<'a> {
    pub machine: Machine<'a>,
    pub subject: FunctionInModule<'a>,
    pub input: &'a Input,
    pub terms: Terms<'a>,
    pub starts: Vec<Pointer>,
    pub arguments: Vec<Datum>,
    pub ending: Ending,
    pub record: Record,
    /// Whether the C library has taken uninitialized bytes for zero, which is a choice that the host did not make.
    pub has_guessed: bool,
    /// The work that is not counted in the machine's steps.
    pub cost: u64,
}

/// One side, as it is before any run.
pub(super) struct Player<'m> {
    pub subject: FunctionInModule<'m>,
    pub machine: Machine<'m>,
    pub is_source: bool,
    /// Whether its runs are held against promises that the interpreter does not check.
    pub is_audited: bool,
}

impl<'m> Player<'m> {
    pub fn observe<'a>(
        &self,
        surroundings: &Surroundings<'a>,
        input: &'a Input,
        choices: Choices,
        fuel: u64,
    ) -> Option<Observation<'a>>
    where
        'm: 'a,
    {
        let (subject, terms) = (self.subject, surroundings.terms);
        let FunctionInModule { module, function } = subject;
        let mut machine: Machine<'a> = self.machine.clone();
        let starts = input.install(&mut machine, terms, self.is_source)?;
        let mut items = input.arguments.iter().cloned();
        let types = module.args(function).iter().map(|&arg| module.type_of(arg));
        let arguments: Vec<Datum> = types.map(|ty| assemble(module, ty, &starts, &mut items)).collect();
        let random = Rng::with_seed(input.seed);
        let mut stage =
            Stage { module, surroundings, input, starts: &starts, choices, random, record: Record::default() };

        machine.set_fuel(fuel);
        machine.start(function, &arguments).ok()?;
        let outcome =
            if self.is_audited { audit::finish(&mut machine, &mut stage)? } else { machine.finish(&mut stage) };
        let mut ending = outcome.map_or_else(|stop| ending_of(&stop, subject), Ending::Returned);
        if ending == Ending::Running && !self.is_source && endless::is_shown(&mut machine, &mut stage) {
            ending = Ending::Endless;
        }

        if matches!(ending, Ending::Returned(_)) && !self.is_source && !terms.is_narrowed {
            ending = broken_promise(&machine, subject).unwrap_or(ending);
        }

        let record = stage.record;
        let statics: u64 =
            module.globals().iter().map(|&global| module.types.alloc_size(module.global(global).ty)).sum();
        let copies = 1 + record.calls.len().min(SNAPSHOTS) as u64;
        let filled: u64 = record.replies.iter().flat_map(|reply| &reply.fills).map(|fill| fill.count).sum();
        let mut cost = 64 * machine.calls().len() as u64 + filled / 32;
        cost += copies * (statics + terms.segment_bytes() + input.size()) / 32;
        if self.is_audited {
            cost += audit::SLOWDOWN * machine.steps();
        }
        let has_guessed = machine.choices() > record.asked;
        Some(Observation { machine, subject, input, terms, starts, arguments, ending, record, has_guessed, cost })
    }
}

/// The interpreter does not hold accesses against attributes. A run that has returned has finished each block that it began.
fn broken_promise(machine: &Machine, FunctionInModule { module, function }: FunctionInModule) -> Option<Ending> {
    let blocks = module.blocks(function).filter(|&block| machine.block_count(block) > 0);
    blocks.flat_map(|block| module.insts(block)).find_map(|inst| {
        let promise = promise::broken_by(module, function, inst)?;
        Some(Ending::Undefined(format!(
            "has undefined behaviour at `{}`: it breaks `{promise}`",
            module.show_inst(inst)
        )))
    })
}

fn ending_of(stop: &Stop, FunctionInModule { module, function }: FunctionInModule) -> Ending {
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
