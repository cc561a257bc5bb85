//! Running a program, or one function of it, in the interpreter.

pub(crate) mod accesses;
mod call;
pub(crate) mod comparing;
mod costs;
mod executable;
pub(crate) mod experiment;
mod grids;
mod sample;
mod setting;
mod sizing;
mod surroundings;
mod system_calls;
mod values;

use liftlab_exec::{Cache, Host, Machine, StopKind, Touch};
use liftlab_ir::limits;

pub(crate) use self::call::passes_through;
use self::call::{call, read_arguments};
pub use self::costs::Counts;
pub(crate) use self::sample::{accessed_type, depth, input_with, sample_input, zero_text};
pub(crate) use self::values::{Results, returns_registers};
use crate::protocol::Segment;
use crate::{Error, Input, Program, passes};

/// What to run. The default is the whole program, from `main`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// A function to call instead of `main`, after the global constructors.
    pub function: Option<String>,
    /// The command line of `main` after the program's name, or else one value for each parameter of the function:
    /// a number, `true`, `false` or `poison`, and for a pointer `null`, `text:…`, `zeros:BYTES` or an array such as
    /// `i32:1:2:3`. An integer as wide as a pointer can be given the address of those too.
    pub arguments: Vec<String>,
    /// The most instructions to run, if not the default of `docs/limits.md`.
    pub fuel: Option<u64>,
    /// Whether a misaligned access stops the run like any other undefined behaviour. Otherwise it is a warning.
    pub strict_alignment: bool,
    /// What lifted code expects to find at fixed addresses: see [`segments`](crate::segments()).
    pub segments: Vec<Segment>,
    /// A cache to simulate, as `BYTES,WAYS,LINE`. With one, the run ends by giving [`Console::counts`].
    pub cache: Option<String>,
}

impl RunOptions {
    /// What `main` is given as `argv`.
    fn command_line(&self) -> Vec<&str> {
        ["program"].into_iter().chain(self.arguments.iter().map(String::as_str)).collect()
    }
}

/// The standard streams of a running program.
pub trait Console {
    fn output(&mut self, bytes: &[u8]);
    fn error(&mut self, bytes: &[u8]);
    /// Is told, when the run is over, of undefined behaviour that did not stop it.
    fn warning(&mut self, _report: &str) {}
    /// Is told of all the registers that a lifted function has returned, of which the first is given as its result.
    fn registers(&mut self, _values: &str) {}
    /// Is told what a run with a cache has done, however it ended.
    fn counts(&mut self, _counts: &Counts) {}
    /// More input, or nothing at its end.
    fn input(&mut self) -> Vec<u8> {
        Vec::new()
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    Exited(i32),
    /// The function returned. The result is empty if it has none. Each array among the arguments is shown as it is now.
    Returned {
        result: String,
        arrays: Vec<String>,
    },
    /// The interpreter stopped the program at undefined behaviour, a trap, a limit or the end of its fuel. The text
    /// says why and where.
    Stopped(String),
}

/// Runs a Linux executable of any guest from its entry point, lifting each function when it is first called.
///
/// To call one function of a binary, lift it with [`Program::lift`] and use [`Program::run`].
pub fn run_executable(input: &Input, options: &RunOptions, console: &mut dyn Console) -> Result<Ending, Error> {
    if options.function.is_some() {
        return Err(Error::request("an executable runs from its entry point; lift it to call one function"));
    }
    if options.cache.is_some() {
        let reason = "counts are of recovered IR, and an executable runs as state IR; name one of its functions";
        return Err(Error::request(reason));
    }
    executable::run(input, options, console)
}

impl Program {
    /// Runs the IR as it is now. An error is about the options; what the program does is in the [`Ending`].
    pub fn run(&self, options: &RunOptions, console: &mut dyn Console) -> Result<Ending, Error> {
        let module = self.module();
        let function = match &options.function {
            Some(name) => passes::require_function(module, name)?,
            None => passes::require_function(module, "main")
                .map_err(|missing| Error::request(format!("{missing}: name the function to run")))?,
        };
        let arguments =
            options.function.as_ref().map(|_| read_arguments(module, function, &options.arguments)).transpose()?;
        let geometry = options.cache.as_deref().map(costs::require_cache).transpose()?;
        let ending = Machine::new(module).and_then(|mut machine| {
            machine.set_fuel(options.fuel.unwrap_or(limits::RUN_FUEL));
            for segment in &options.segments {
                _ = segment.map_into(&mut machine);
            }
            let mut host = Metered { streams: Streams(console), cache: geometry.map(Cache::new), misses: 0 };
            if geometry.is_some() {
                machine.watch();
            }
            if !options.strict_alignment {
                machine.tolerate_misalignment();
            }
            let ending = match arguments {
                Some(arguments) => {
                    let line = geometry.map_or(1, |geometry| geometry.line());
                    call(&mut machine, function, &arguments, line, &mut host)
                }
                None => machine.run_main(&options.command_line(), &mut host).map(Ending::Exited),
            };
            let misses = host.misses;
            if let Some(geometry) = geometry {
                console.counts(&Counts::of(&machine, geometry, misses));
            }
            machine.misaligned_access().into_iter().for_each(|access| console.warning(&access.describe(module)));
            ending
        });
        Ok(match ending {
            Ok(Ending::Returned { result, arrays }) => {
                let Results { first, all, .. } = Results::of(module, function, result);
                if let Some(all) = all {
                    console.registers(&all);
                }
                Ending::Returned { result: first, arrays }
            }
            Ok(ending) => ending,
            Err(stop) => match stop.kind {
                StopKind::Exit(status) => Ending::Exited(status),
                _ => Ending::Stopped(stop.describe(module)),
            },
        })
    }
}

struct Streams<'a>(&'a mut dyn Console);

impl Host for Streams<'_> {
    fn write(&mut self, stream: liftlab_exec::Stream, bytes: &[u8]) -> bool {
        match stream {
            liftlab_exec::Stream::Output => self.0.output(bytes),
            liftlab_exec::Stream::Error => self.0.error(bytes),
        }
        true
    }

    fn read(&mut self) -> Vec<u8> {
        self.0.input()
    }
}

/// The streams, and the cache if there is one.
struct Metered<'a> {
    streams: Streams<'a>,
    cache: Option<Cache>,
    misses: u64,
}

impl Host for Metered<'_> {
    fn write(&mut self, stream: liftlab_exec::Stream, bytes: &[u8]) -> bool {
        self.streams.write(stream, bytes)
    }

    fn read(&mut self) -> Vec<u8> {
        self.streams.read()
    }

    fn touch(&mut self, touch: &Touch) {
        if let Some(cache) = &mut self.cache {
            self.misses += cache.access(touch.address, touch.bytes);
        }
    }
}
