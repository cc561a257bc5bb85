//! An input to start from, guessed from how a function uses its parameters.

use liftlab_analysis::{LoopForest, array_levels, comes_from, counter_of, exit_tests, tile_size};
use liftlab_ir::meaning::Scalar;
use liftlab_ir::{Arg, BinaryOp, CastOp, DomTree, Global, Map, Module, Op, OrderedSet, Type, Value};

use super::call::passes_through;
use super::values::ELEMENTS;
use crate::Error;
use crate::analyzing::scratch::Scratch;
use crate::protocol::{Buffer, RunInput};

/// Every number is this, unless there is a nest. Buffers have no size of their own: a run makes them as large as it needs.
const NUMBER: usize = 5;
/// What an integer is if the loops get shorter as it grows, as with `lo` in `for (i = lo; i < hi; i++)`.
const SMALL_NUMBER: usize = 2;
/// A shorter array, such as a pixel's three colours, is seldom what a bound runs along.
const SHORTEST_ROW: u64 = 8;

/// Past this many members of aggregates, the rest are left for the user to fill in.
const MOST_MEMBERS: usize = 1000;

pub(crate) fn sample_input(module: &Module, name: &str) -> Result<RunInput, Error> {
    let mut scratch = Scratch::of(module, name)?;
    scratch.simplify();
    let (module, function) = (scratch.editor.module(), scratch.function);
    // A nest's arrays must outgrow a small cache and a tile of 32, and its trips must stay under a hundred thousand.
    let integer = match depth(module, function) {
        2 => 64,
        3 => 40,
        4 => 16,
        _ => NUMBER,
    };
    Ok(input_with(module, function, integer))
}

/// How deep a function's loops nest. Those over tiles do not count, since they add no trips.
pub(crate) fn depth(module: &Module, function: Global) -> usize {
    let forest = LoopForest::new(module, &DomTree::new(module, function));
    let mut depths = Map::default();
    let mut deepest = 0;
    for id in forest.ids() {
        let outer = forest[id].parent.map_or(0, |parent| depths[&parent]);
        let own = outer + usize::from(tile_size(module, &forest, id).is_none());
        depths.insert(id, own);
        deepest = deepest.max(own);
    }
    deepest
}

/// The length of the shortest row that the function indexes an array of.
fn shortest_row(module: &Module, function: Global) -> Option<usize> {
    let mut lengths = Vec::new();
    for inst in module.body(function) {
        if let Op::Gep(source) = module.op(inst) {
            lengths.extend(array_levels(module, source).filter_map(|row| module.types.member_count(row)));
        }
    }
    lengths.into_iter().filter(|&length| length >= SHORTEST_ROW).min().and_then(|length| length.try_into().ok())
}

/// The arguments that are at the low end of a loop or are taken from its bound, and are at the high end of none.
fn shortening_arguments(module: &Module, function: Global) -> Vec<Arg> {
    let forest = LoopForest::new(module, &DomTree::new(module, function));
    let (mut lows, mut highs) = (Vec::new(), Vec::new());
    for the_loop in forest.ids().map(|id| &forest[id]) {
        let Some((counter, step)) = counter_of(module, the_loop) else { continue };
        let start = the_loop.preheader(module).and_then(|preheader| module.incoming_from(counter, preheader));
        let (starts, ends) = if step > 0 { (&mut lows, &mut highs) } else { (&mut highs, &mut lows) };
        starts.extend(start);
        ends.extend(exit_tests(module, the_loop));
    }
    let is_taken_away = |arg: Arg| {
        let mut differences = module.body(function).filter(|&inst| module.op(inst) == Op::Binary(BinaryOp::Sub));
        differences.any(|inst| {
            let [whole, part] = [0, 1].map(|index| module.operands(inst)[index]);
            let is_of_another = |&other: &Arg| other != arg && comes_from(module, whole, other);
            let is_in_a_bound = highs.iter().any(|&high| comes_from(module, high, inst));
            is_in_a_bound && comes_from(module, part, arg) && module.args(function).iter().any(is_of_another)
        })
    };
    let is_in = |values: &[Value], arg: Arg| values.iter().any(|&value| comes_from(module, value, arg));
    let integers = module.args(function).iter().copied().filter(|&arg| module.types.is_int(module.type_of(arg)));
    integers.filter(|&arg| is_taken_away(arg) || (is_in(&lows, arg) && !is_in(&highs, arg))).collect()
}

/// An input in which a loop up to an argument makes about so many trips. The function's loops must be simplified.
pub(crate) fn input_with(module: &Module, function: Global, trips: usize) -> RunInput {
    let (mut input, mut room) = (RunInput::default(), MOST_MEMBERS);
    let large = trips.min(shortest_row(module, function).unwrap_or(trips));
    let shortening = shortening_arguments(module, function);
    for &arg in module.args(function) {
        let ty = module.type_of(arg);
        if passes_through(module, arg) {
            input.arguments.push(zero_text(module, ty));
            continue;
        }
        let element = accessed_type(module, arg).or(module.types.is_ptr(ty).then_some(Type::I32));
        let Some(element) = element else {
            let is_wide = module.types.int_width(ty).is_some_and(|width| width >= 8);
            let integer = if shortening.contains(&arg) { SMALL_NUMBER } else { large };
            input.arguments.push(number(module, ty, if is_wide { integer } else { NUMBER }, &mut room));
            continue;
        };
        let name = match u8::try_from(input.buffers.len()) {
            Ok(index @ ..26) => char::from(b'A' + index).to_string(),
            _ => format!("B{}", input.buffers.len()),
        };
        let contents = match element {
            Type::I8 => "text...: the quick brown fox jumps over the lazy dog".to_owned(),
            _ => format!("{}: 1, 2, 3, ...", module.show_type(element)),
        };
        input.arguments.push(name.clone());
        input.buffers.push(Buffer { name, contents, skew: 0 });
    }
    input
}

/// Zero, as an argument of this type is spelt.
pub(crate) fn zero_text(module: &Module, ty: Type) -> String {
    number(module, ty, 0, &mut { MOST_MEMBERS })
}

fn number(module: &Module, ty: Type, value: usize, room: &mut usize) -> String {
    match Scalar::of(&module.types, ty) {
        _ if module.types.is_ptr(ty) => "null".to_owned(),
        Some(Scalar::Int(..=2)) => value.min(1).to_string(),
        Some(Scalar::Float(_)) if value == 0 => "0.0".to_owned(),
        Some(_) => value.to_string(),
        None => {
            let (count, mut members) = (module.types.member_count(ty).unwrap_or(0), Vec::new());
            for member in (0..count).map_while(|index| module.types.member(ty, index)) {
                let Some(left) = room.checked_sub(1) else { break };
                *room = left;
                members.push(number(module, member, value, room));
            }
            format!("{{{}}}", members.join(", "))
        }
    }
}

/// What is loaded or stored through an argument, also by way of a local variable, or of an integer as in lifted code.
pub(crate) fn accessed_type(module: &Module, arg: Arg) -> Option<Type> {
    let mut addresses: OrderedSet<Value> = [arg.into()].into_iter().collect();
    let mut next = 0;
    while let Some(&address) = addresses.get_index(next) {
        next += 1;
        for user in module.users(address) {
            let operands = module.operands(user);
            match module.op(user) {
                Op::Load(_) => return element(module.type_of(user)),
                Op::Store(_) if operands[1] == address => return element(module.type_of(operands[0])),
                Op::Store(_) => {
                    let loads = module.users(operands[1]).filter(|&other| matches!(module.op(other), Op::Load(_)));
                    addresses.extend(loads.map(Value::from));
                }
                Op::Gep(_) if operands[0] == address => _ = addresses.insert(user.into()),
                // An index is scaled as a rule, so what is added as it is, to what is no argument, is the base.
                Op::Binary(BinaryOp::Add)
                    if !operands.iter().all(|operand| operand.as_arg().is_some()) || operands[0] == address =>
                {
                    addresses.insert(user.into());
                }
                Op::Phi | Op::Freeze | Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt) => {
                    _ = addresses.insert(user.into())
                }
                _ => {}
            }
        }
    }
    None
}

fn element(ty: Type) -> Option<Type> {
    Some(if ELEMENTS.contains(&ty) { ty } else { Type::I32 })
}
