//! Running a program, or one function of it, in the interpreter.

mod executable;
pub(crate) mod experiment;
mod sample;
mod setting;
mod system_calls;
mod values;

use liftlab_exec::{Byte, Datum, Host, Machine, Pointer, Stop, StopKind};
use liftlab_ir::meaning::Scalar;
use liftlab_ir::{Global, Module, Type, limits};

pub(crate) use self::sample::sample_input;
use self::values::{ELEMENTS, read_scalar, show};
use crate::protocol::Segment;
use crate::{Error, Input, Program};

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
}

/// The standard streams of a running program.
pub trait Console {
    fn output(&mut self, bytes: &[u8]);
    fn error(&mut self, bytes: &[u8]);
    /// Is told, when the run is over, of undefined behaviour that did not stop it.
    fn warning(&mut self, _report: &str) {}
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
    executable::run(input, options, console)
}

impl Program {
    /// Runs the IR as it is now. An error is about the options; what the program does is in the [`Ending`].
    pub fn run(&self, options: &RunOptions, console: &mut dyn Console) -> Result<Ending, Error> {
        let module = self.module();
        let name = options.function.as_deref().unwrap_or("main");
        let function = module.find_global(name).filter(|&function| module.has_body(function)).ok_or_else(|| {
            let missing =
                Error::no_function(name.trim_start_matches('@'), module.functions().map(|f| module.name_text(f)));
            if options.function.is_some() {
                missing
            } else {
                Error::request(format!("{missing}: name the function to run"))
            }
        })?;
        let arguments =
            options.function.as_ref().map(|_| read_arguments(module, function, &options.arguments)).transpose()?;
        let ending = Machine::new(module).and_then(|mut machine| {
            machine.set_fuel(options.fuel.unwrap_or(limits::RUN_FUEL));
            for segment in &options.segments {
                _ = segment.map_into(&mut machine);
            }
            let host = &mut Streams(console);
            if !options.strict_alignment {
                machine.tolerate_misalignment();
            }
            let ending = match arguments {
                Some(arguments) => call(&mut machine, function, &arguments, host),
                None => {
                    let command_line: Vec<_> =
                        ["program"].into_iter().chain(options.arguments.iter().map(String::as_str)).collect();
                    machine.run_main(&command_line, host).map(Ending::Exited)
                }
            };
            machine.misaligned_access().into_iter().for_each(|access| console.warning(&access.describe(module)));
            ending
        });
        Ok(ending.unwrap_or_else(|stop| match stop.kind {
            StopKind::Exit(status) => Ending::Exited(status),
            _ => Ending::Stopped(stop.describe(module)),
        }))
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

enum Argument {
    Value(Datum),
    Bytes(Vec<u8>),
    Array(Type, Vec<Datum>),
}

/// Enough for any vector that compiled code may expect its buffers to be aligned for.
const BUFFER_ALIGN: u64 = 64;

fn call(machine: &mut Machine, function: Global, arguments: &[Argument], host: &mut dyn Host) -> Result<Ending, Stop> {
    let module = machine.module();
    let types = &module.types;
    let places = |start: Pointer, ty| (0..).map(move |index| start.plus(index * types.alloc_size(ty)));
    machine.run_constructors(host)?;
    let (memory, mut values) = (machine.memory_mut(), Vec::new());
    for argument in arguments {
        values.push(match argument {
            Argument::Value(value) => value.clone(),
            Argument::Bytes(bytes) => {
                memory.allocate(&bytes.iter().copied().map(Byte::Value).collect::<Vec<_>>(), BUFFER_ALIGN)?.into()
            }
            &Argument::Array(ty, ref elements) => {
                let start = memory
                    .allocate(&vec![Byte::Value(0); elements.len() * types.alloc_size(ty) as usize], BUFFER_ALIGN)?;
                elements
                    .iter()
                    .zip(places(start, ty))
                    .try_for_each(|(element, place)| memory.store(types, place, ty, element))?;
                start.into()
            }
        });
    }
    let pass = |(value, &arg): (&Datum, _)| match (value, module.width_of(arg)) {
        (Datum::Pointer(pointer), Some(width)) => Datum::int(width, pointer.address),
        _ => value.clone(),
    };
    let passed: Vec<Datum> = values.iter().zip(module.args(function)).map(pass).collect();
    let (result, ty) = (machine.call(function, &passed, host)?, module.result_type(function));
    let mut arrays = Vec::new();
    for ((argument, value), &arg) in arguments.iter().zip(&values).zip(module.args(function)) {
        if let (&Argument::Array(ty, ref elements), &Datum::Pointer(start)) = (argument, value) {
            let now = places(start, ty).take(elements.len()).map(|place| machine.memory_mut().load(types, place, ty));
            let shown = now.map(|element| Ok(show(module, ty, &element?))).collect::<Result<Vec<_>, Stop>>();
            arrays.push(format!(
                "{} = {}",
                module.show(arg),
                shown.map_or("freed".into(), |shown| format!("[{}]", shown.join(", ")))
            ));
        }
    }
    Ok(Ending::Returned { result: if ty == Type::VOID { String::new() } else { show(module, ty, &result) }, arrays })
}

fn read_arguments(module: &Module, function: Global, texts: &[String]) -> Result<Vec<Argument>, Error> {
    let (args, name) = (module.args(function), module.show(function));
    if args.len() != texts.len() {
        let types: Vec<_> = args.iter().map(|&arg| module.show_type(module.type_of(arg))).collect();
        let given = if texts.len() == 1 { "1 argument is".into() } else { format!("{} arguments are", texts.len()) };
        return Err(Error::request(format!("{name} takes ({}), but {given} given", types.join(", "))));
    }
    let read = |(&arg, text): (_, &String)| {
        let ty = module.type_of(arg);
        read_argument(module, ty, text).ok_or_else(|| {
            let forms = match Scalar::of(&module.types, ty) {
                _ if module.types.is_ptr(ty) => {
                    "write `null`, `text:…`, an array such as `i32:1:2:3`, or `zeros:BYTES` within the memory limit"
                }
                Some(_) => "write a number that fits it",
                None => "only numbers and pointers can be given",
            };
            Error::request(format!(
                "`{text}` is no `{}` for {} of {name}: {forms}",
                module.show_type(ty),
                module.show(arg)
            ))
        })
    };
    args.iter().zip(texts).map(read).collect()
}

fn read_argument(module: &Module, ty: Type, text: &str) -> Option<Argument> {
    let holds_address =
        module.types.is_ptr(ty) || Scalar::of(&module.types, ty) == Some(Scalar::Int(module.layout().pointer_bits(0)));
    Some(match text.trim_start().split_once(':').filter(|_| holds_address) {
        Some(("text", text)) => Argument::Bytes([text.as_bytes(), &[0]].concat()),
        Some(("zeros", count)) => {
            Argument::Bytes(vec![0; count.parse().ok().filter(|&count| count as u64 <= limits::RUN_BYTES)?])
        }
        Some((element, list)) => {
            let element = ELEMENTS.into_iter().find(|&ty| module.show_type(ty) == element)?;
            Argument::Array(
                element,
                list.split(':').map(|text| read_scalar(module, element, text)).collect::<Option<_>>()?,
            )
        }
        None => Argument::Value(read_scalar(module, ty, text)?),
    })
}
