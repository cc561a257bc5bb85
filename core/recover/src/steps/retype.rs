//! Carries the types that a function's body has found into its signature, and from there to its callers.
//!
//! Every change keeps a value in the same register with the same bits, so callers in other files cannot tell.

use crate::convert::{reinterpret, upper_half};
use crate::plan::Recovery;
use crate::rules::ASSUMING_OBJECTS;
use crate::shapes::{as_insertion, cast_of, fits, is_shown, is_vector, with_constant};
use crate::{claims, twins};
use liftlab_certificate::{Convention, Location, name_of};
use liftlab_ir::{Arg, Attribute, BinaryOp, CastOp, Editor, Global, Inst, Map, Module, Op, Set, Type, Value};
use liftlab_lift::state::lanes_of;
use liftlab_machine::Abi;
use liftlab_passes::Context;

/// Callees come first, so only recursion takes more than one round. Past this many, types stay as they are.
const ROUNDS: usize = 4;

/// Lets `improve` work on each function, and again on those to which a changed signature has given something new.
/// `is_news` says whether a parameter or result that gets this type does.
pub(super) fn to_fixed_point(
    cx: &mut Context,
    recovery: &Recovery,
    verb: &str,
    improve: impl Fn(&mut Editor, Global),
    is_news: fn(Type) -> bool,
) {
    let abi = &recovery.binary.guest.abi;
    let edit = &mut *cx.edit;
    let originals: Vec<(Global, Type)> = recovery.callees_first().map(|it| (it, edit.global(it).ty)).collect();
    let mut calls = Calls { abi, is_news, of_function: Map::default(), former_types: Set::default() };
    for round in 0..ROUNDS {
        let changes = calls.former_types.len();
        for function in recovery.callees_first() {
            if is_shown(edit) {
                edit.label(format!("{verb} {}", edit.show(function)));
            }
            let adapted = calls.adapt(edit, function);
            if round == 0 || adapted == Adapted::WithNews {
                improve(edit, function);
            } else if adapted == Adapted::Nothing {
                continue;
            }
            let old = edit.global(function).ty;
            ASSUMING_OBJECTS.rewrite_after(edit, |edit| change_signature(edit, abi, function));
            if edit.global(function).ty != old {
                calls.former_types.insert((function, old));
            }
        }
        if calls.former_types.len() == changes {
            break;
        }
    }
    for function in edit.functions().collect::<Vec<_>>() {
        calls.adapt(edit, function);
    }
    claims::refinement_through(cx, recovery, |module, interface| {
        let changed = originals.into_iter().filter(|&(function, ty)| module.global(function).ty != ty);
        interface.functions.extend(changed.map(|(function, _)| in_own_places(module, function)));
    });
}

/// Says that each argument and result stands for the old one in its position.
fn in_own_places(module: &Module, function: Global) -> Convention {
    let result = module.result_type(function);
    let results = match module.types.fields(result) {
        Some(fields) => fields.len(),
        None => usize::from(result != Type::VOID),
    };
    Convention {
        function: name_of(module, function),
        arguments: vec![Location::Own; module.args(function).len()],
        results: vec![Location::Own; results],
        ..Convention::default()
    }
}

/// What adapting the calls in a function came to, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Adapted {
    Nothing,
    WithoutNews,
    WithNews,
}

/// Keeps calls in step with the signatures of their callees.
struct Calls<'a> {
    abi: &'a Abi,
    is_news: fn(Type) -> bool,
    of_function: Map<Global, Vec<Inst>>,
    former_types: Set<(Global, Type)>,
}

impl Calls<'_> {
    /// Adapts the outdated calls in a function.
    fn adapt(&mut self, edit: &mut Editor, caller: Global) -> Adapted {
        let mut adapted = Adapted::Nothing;
        ASSUMING_OBJECTS.rewrite_after(edit, |edit| {
            for inst in self.of_function.entry(caller).or_insert_with(|| direct_calls(edit, caller)) {
                let Some(call) = edit.as_call(*inst) else { continue };
                let Some(callee) = call.callee.as_global() else { continue };
                let old = call.site.signature;
                let new = edit.global(callee).ty;
                if old != new && self.former_types.contains(&(callee, old)) {
                    let has_news = new_parts(edit, old, new).any(self.is_news);
                    adapted = adapted.max(if has_news { Adapted::WithNews } else { Adapted::WithoutNews });
                    *inst = adapt_call(edit, self.abi, *inst);
                }
            }
        });
        adapted
    }
}

fn direct_calls(module: &Module, function: Global) -> Vec<Inst> {
    let is_direct = |&inst: &Inst| module.as_call(inst).is_some_and(|call| call.callee.as_global().is_some());
    module.body(function).filter(is_direct).collect()
}

/// The types of the result and the parameters of a new signature, where the old one has others.
fn new_parts(module: &Module, old: Type, new: Type) -> impl Iterator<Item = Type> {
    let parts = |signature| {
        let (result, params, _) = module.types.signature(signature).expect("it is a function's type");
        std::iter::once(result).chain(params.iter().copied())
    };
    parts(old).zip(parts(new)).filter(|(old, new)| old != new).map(|(_, new)| new)
}

/// The type that a value is cast to in this way by all of its users.
fn only_cast(module: &Module, value: Value, op: CastOp) -> Option<Type> {
    let to = module.type_of(module.users(value).next()?);
    let all_agree = module.users(value).all(|user| module.op(user) == Op::Cast(op) && module.type_of(user) == to);
    if all_agree { Some(to) } else { None }
}

/// `pair` is the type of two singles, where those share a register.
fn parameter_type(module: &Module, arg: Arg, pair: Option<Type>) -> Type {
    let is_low_half = |value: Value| only_cast(module, value, CastOp::Trunc) == Some(Type::I32);
    let reads_single = |bits: Inst| {
        let mut halves = module.users(bits).filter(|&half| module.type_of(half) == Type::I32);
        halves.any(|half| module.users(half).any(|user| module.type_of(user) == Type::FLOAT))
    };
    match (module.type_of(arg), only_cast(module, arg.into(), CastOp::BitCast)) {
        (Type::DOUBLE, Some(Type::I64)) if module.users(arg).all(|bits| is_low_half(bits.into())) => Type::FLOAT,
        (Type::DOUBLE, Some(Type::I64)) if module.users(arg).any(reads_single) => pair.unwrap_or(Type::DOUBLE),
        (_, Some(vector)) if module.types.lanes(vector).is_some() && module.type_of(arg) != Type::I64 => vector,
        (Type::I64, _) if is_low_half(arg.into()) => Type::I32,
        _ if module.users(arg).any(|user| module.op(user) == Op::Cast(CastOp::IntToPtr)) => Type::PTR,
        (same, _) => same,
    }
}

/// The type that a returned value was converted from. Where two singles share a register, one that is alone in it
/// cannot be told from the first of two.
fn source_type(module: &Module, abi: &Abi, value: Value, pair: Option<Type>) -> Option<Type> {
    let (Op::Cast(op), _, &[source]) = module.as_operation(value)? else { return None };
    let from = module.type_of(source);
    let to = module.type_of(value);
    match op {
        CastOp::SExt if abi.extends_ints && from == Type::I32 => Some(from),
        CastOp::PtrToInt => Some(from),
        CastOp::BitCast if is_vector(module, source) && to != Type::I64 => Some(from),
        CastOp::BitCast if to == Type::DOUBLE && holds_single(module, abi, source) => Some(pair.unwrap_or(Type::FLOAT)),
        _ => None,
    }
}

/// Whether a float register's bits were made by putting 32 in its low half, boxed if the guest does that.
fn holds_single(module: &Module, abi: &Abi, bits: Value) -> bool {
    let unboxed = match with_constant(module, bits, BinaryOp::Or) {
        Some((wide, mask)) if mask == upper_half(abi) => wide,
        _ if upper_half(abi) == 0 => bits,
        _ => return false,
    };
    let low = cast_of(module, unboxed, CastOp::ZExt).or(as_insertion(module, unboxed).map(|(_, low)| low));
    low.is_some_and(|low| module.type_of(low) == Type::I32)
}

fn result_type(module: &Module, abi: &Abi, function: Global, returns: &[Inst], pair: Option<Type>) -> Type {
    let values = || returns.iter().flat_map(|&ret| module.operands(ret).iter().copied());
    let agrees = |ty: Type, value: Value| match (module.as_bits(value), ty) {
        _ if module.types.lanes(ty).is_some() => true,
        (Some(number), Type::I32) => fits(number, 32, true),
        (Some(number), Type::PTR) => number.is_zero(),
        (Some(bits), Type::FLOAT) => bits.low_u64() >> 32 == u64::from(abi.single_upper_half),
        _ => source_type(module, abi, value, pair) == Some(ty),
    };
    let proposed = values().find_map(|value| source_type(module, abi, value, pair));
    proposed.filter(|&ty| values().all(|value| agrees(ty, value))).unwrap_or(module.result_type(function))
}

fn change_signature(edit: &mut Editor, abi: &Abi, function: Global) {
    let old = edit.global(function).ty;
    let old_args = edit.args(function).to_vec();
    let pair = if abi.quirks.pairs_singles { Some(lanes_of(edit, 2, Type::FLOAT)) } else { None };
    let returns: Vec<Inst> =
        edit.blocks(function).map(|block| edit.terminator(block)).filter(|&last| edit.op(last) == Op::Ret).collect();
    // Where floats take the places of integers, a narrower one would move the integers after it.
    let is_float = |&arg: &Arg| matches!(edit.type_of(arg), Type::FLOAT | Type::DOUBLE);
    let floats_are_fixed = abi.floats_take_integer_places && !old_args.iter().all(is_float);
    let new_type = |arg: &Arg| {
        // Only a parameter that was declared as an `int` is extended.
        let is_int = edit.has_attribute(edit.arg_attributes(*arg), "signext");
        if is_int || (floats_are_fixed && is_float(arg)) {
            edit.type_of(*arg)
        } else {
            parameter_type(edit, *arg, pair)
        }
    };
    let params: Vec<Type> = old_args.iter().map(new_type).collect();
    let returns_int = edit.has_attribute(edit.function(function).attributes.result, "signext");
    let result = if returns_int { Type::I32 } else { result_type(edit, abi, function, &returns, pair) };
    let new = edit.function_type(result, &params);
    if new == old || edit.types.signature(old).is_some_and(|(_, _, variadic)| variadic) {
        return;
    }
    let names: Vec<String> = old_args.iter().map(|&arg| edit.name_text(arg).to_owned()).collect();
    let attributes = edit.function(function).attributes.params.clone();
    let args = edit.set_signature(function, new, &names.iter().map(String::as_str).collect::<Vec<_>>());
    edit.update_global(function, |data| data.as_function_mut().expect("it is one").attributes.params = attributes);
    for (old, new) in old_args.into_iter().zip(args) {
        let ty = edit.type_of(old);
        let start = twins::after_definition(edit, function, new.into());
        let restored = reinterpret(&mut edit.at(start), abi, new.into(), ty);
        edit.replace_uses(old, restored);
    }
    for ret in returns {
        let &[value] = edit.operands(ret) else { continue };
        let converted = reinterpret(&mut edit.before(ret), abi, value, result);
        edit.set_operand(ret, 0, converted);
    }
    if returns_int || (result == Type::I32 && edit.layout().pointer_bits(0) == 64) {
        let extended = edit.make_attributes(&[Attribute::flag("signext")]);
        edit.update_global(function, |data| data.as_function_mut().expect("it is one").attributes.result = extended);
    }
}

/// Gives the call that takes its place.
fn adapt_call(edit: &mut Editor, abi: &Abi, call: Inst) -> Inst {
    let operands = edit.operands(call).to_vec();
    let function = operands[0].as_global().expect("only direct calls are adapted");
    let types: Vec<Type> = edit.args(function).iter().map(|&arg| edit.type_of(arg)).collect();
    let old_result = edit.type_of(call);
    let mut build = edit.before(call);
    let build = build.derived_from(call);
    let arguments: Vec<Value> =
        operands[1..].iter().zip(types).map(|(&value, ty)| reinterpret(build, abi, value, ty)).collect();
    let new = build.call(function, &arguments);
    let result = reinterpret(build, abi, new.into(), old_result);
    edit.replace(call, result);
    new
}
