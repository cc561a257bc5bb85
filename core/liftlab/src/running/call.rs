//! Calling one function with arguments as they are typed on a command line.

use liftlab_exec::{Byte, Datum, Host, Machine, Pointer, Stop};
use liftlab_ir::meaning::Scalar;
use liftlab_ir::{Arg, Global, Int, Module, THROUGH, Type, limits};

use super::Ending;
use super::values::{ELEMENTS, read_scalar, show};
use crate::Error;

/// Enough for any vector that compiled code may expect its buffers to be aligned for.
const BUFFER_ALIGN: u64 = 64;

pub(super) enum Argument {
    Value(Datum),
    Bytes(Vec<u8>),
    Array(Type, Vec<Datum>),
}

/// Each buffer starts on a line of `line` bytes.
pub(super) fn call(
    machine: &mut Machine,
    function: Global,
    arguments: &[Argument],
    line: u64,
    host: &mut dyn Host,
) -> Result<Ending, Stop> {
    let module = machine.module();
    machine.run_constructors(host)?;
    let align = BUFFER_ALIGN.max(line);
    let values: Vec<Datum> =
        arguments.iter().map(|argument| install(machine, argument, align)).collect::<Result<_, _>>()?;
    // Lifted code takes an address as an integer.
    let pass = |(value, &arg): (&Datum, _)| match (value, module.width_of(arg)) {
        (Datum::Pointer(pointer), Some(width)) => Datum::int(width, pointer.address),
        _ => value.clone(),
    };
    let passed: Vec<Datum> = values.iter().zip(module.args(function)).map(pass).collect();
    let (result, ty) = (machine.call(function, &passed, host)?, module.result_type(function));

    let mut arrays = Vec::new();
    for ((argument, value), &arg) in arguments.iter().zip(&values).zip(module.args(function)) {
        if let (Argument::Array(ty, elements), &Datum::Pointer(start)) = (argument, value) {
            arrays.push(format!("{} = {}", module.show(arg), show_array(machine, start, *ty, elements.len())));
        }
    }
    Ok(Ending::Returned { result: if ty == Type::VOID { String::new() } else { show(module, ty, &result) }, arrays })
}

/// The argument's value, with what it points to put in memory.
fn install(machine: &mut Machine, argument: &Argument, align: u64) -> Result<Datum, Stop> {
    let (types, memory) = (&machine.module().types, machine.memory_mut());
    Ok(match argument {
        Argument::Value(value) => value.clone(),
        Argument::Bytes(bytes) => {
            let contents: Vec<Byte> = bytes.iter().copied().map(Byte::Value).collect();
            memory.allocate(&contents, align)?.into()
        }
        Argument::Array(ty, elements) => {
            let size = types.alloc_size(*ty);
            let start = memory.allocate(&vec![Byte::Value(0); elements.len() * size as usize], align)?;
            for (element, index) in elements.iter().zip(0..) {
                memory.store(types, start.plus(index * size), *ty, element)?;
            }
            start.into()
        }
    })
}

fn show_array(machine: &mut Machine, start: Pointer, ty: Type, count: usize) -> String {
    let (module, memory) = (machine.module(), machine.memory_mut());
    let element = |index: u64| {
        let value = memory.load(&module.types, start.plus(index * module.types.alloc_size(ty)), ty).ok()?;
        Some(show(module, ty, &value))
    };
    let shown: Option<Vec<String>> = (0..count as u64).map(element).collect();
    shown.map_or("freed".to_owned(), |shown| format!("[{}]", shown.join(", ")))
}

pub(super) fn read_arguments(module: &Module, function: Global, texts: &[String]) -> Result<Vec<Argument>, Error> {
    let (args, name) = (module.args(function), module.show(function));
    let is_asked = |&&arg: &&Arg| texts.len() == args.len() || !passes_through(module, arg);
    if args.iter().filter(is_asked).count() != texts.len() {
        let types: Vec<_> = args.iter().filter(is_asked).map(|&arg| module.show_type(module.type_of(arg))).collect();
        let given = if texts.len() == 1 { "1 argument is".into() } else { format!("{} arguments are", texts.len()) };
        return Err(Error::request(format!("{name} takes ({}), but {given} given", types.join(", "))));
    }
    let mut given = texts.iter();
    let read = |arg: &Arg| {
        let ty = module.type_of(*arg);
        if !is_asked(&arg) {
            return Ok(Argument::Value(zero(module, ty)));
        }
        let text = given.next().expect("they have been counted");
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
                module.show(*arg)
            ))
        })
    };
    args.iter().map(read).collect()
}

/// Whether a lifted function has the parameter only in case it is meant.
pub(crate) fn passes_through(module: &Module, arg: Arg) -> bool {
    module.name_text(arg).ends_with(THROUGH)
}

fn zero(module: &Module, ty: Type) -> Datum {
    Datum::build(&module.types, ty, &mut |scalar| Some(Int::new(scalar.width(), 0)))
}

fn read_argument(module: &Module, ty: Type, text: &str) -> Option<Argument> {
    // Lifted code takes a float as the first lane of its register.
    if let Some((lanes, _)) = module.types.lanes(ty) {
        let lane = module.types.scalar(ty);
        let others = (1..lanes).map(|_| zero(module, lane));
        return Some(Argument::Value(Datum::Aggregate(
            [read_scalar(module, lane, text)?].into_iter().chain(others).collect(),
        )));
    }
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
