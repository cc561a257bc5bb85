//! A target differs from its source only if no choice of the source would do the same.

use liftlab_exec::{ChoiceKind, Datum};
use liftlab_ir::{ConstData, Inst, Int, Module, Op, Value, referenced_globals};

use super::compare::{self, Difference};
use super::observe::{Ending, Observation};
use super::outcomes::may_return;
use super::stage::Choices;
use crate::following::is_in_cycle;
use crate::symbolic::{FunctionInModule, Openness, has_undef};

/// If the source chooses no more bits than this, all its choices are tried.
const CHOICE_BITS: u32 = 8;

/// `first` is a run of the source that differs from the target's in the way that is `found`. `run` makes another.
pub(super) fn difference_under_all<'a>(
    [first, target]: [&Observation<'a>; 2],
    found: Difference,
    run: &mut dyn FnMut(Choices) -> Option<Observation<'a>>,
) -> Option<Difference> {
    if first.has_guessed {
        return None;
    }
    if first.record.asked == 0 {
        return Some(found);
    }
    // Poison in the place of each choice can do all that they can.
    let open = run(Choices::Open).filter(|open| open.ending.is_defined() && !open.has_guessed);
    if let Some(found) = open.as_ref().and_then(|open| compare::difference(open, target)) {
        return Some(found);
    }
    if let Some(found) = open.and_then(|open| lost_freeze(&open, target)) {
        return Some(found);
    }
    let has_undef = first.record.choices.iter().any(|choice| choice.0 == ChoiceKind::Undef);
    if (has_undef || first.record.chosen_bits <= CHOICE_BITS) && !uses_each_undef_once(first.subject) {
        return None;
    }
    (differs_under_each(first, target, run) || differs_by_solver(first, target)).then_some(found)
}

/// Whatever a `freeze` chooses, it is one value, and neither poison nor `undef` refines that.
fn lost_freeze(source: &Observation, target: &Observation) -> Option<Difference> {
    let (Ending::Returned(_), Ending::Returned(result)) = (&source.ending, &target.ending) else { return None };
    let FunctionInModule { module, function } = source.subject;
    let is_frozen = |value: Value| value.as_inst().is_some_and(|inst| module.op(inst) == Op::Freeze);
    // An attribute of the result could make poison of it again.
    if !returned(source).all(is_frozen) || !module.attributes(module.function(function).attributes.result).is_empty() {
        return None;
    }
    let is_undef = |value: Value| target.subject.module.as_constant(value) == Some(&ConstData::Undef);
    let ty = target.subject.module.result_type(target.subject.function);
    let has_bits = target.subject.module.types.bit_size(ty).is_some_and(|bits| bits > 0);
    let words = match result.has_poison() {
        true => compare::show_result(target, &(result.clone(), ty)),
        false if has_bits && returned(target).all(is_undef) => "undef".to_owned(),
        false => return None,
    };
    let frozen = "returns one value, which it has frozen".to_owned();
    Some(Difference { source: frozen, target: format!("returns {words}"), calls: source.record.calls.len() })
}

/// The operand of each `ret` that a run has come to.
fn returned<'a>(seen: &'a Observation) -> impl Iterator<Item = Value> + 'a {
    let FunctionInModule { module, function } = seen.subject;
    let reached = module.blocks(function).filter(|&block| seen.machine.block_count(block) > 0);
    let returns = reached.map(|block| module.terminator(block)).filter(|&inst| module.op(inst) == Op::Ret);
    returns.flat_map(|inst| module.operands(inst)).copied()
}

fn differs_under_each<'a>(
    first: &Observation<'a>,
    target: &Observation<'a>,
    run: &mut dyn FnMut(Choices) -> Option<Observation<'a>>,
) -> bool {
    let mut bits = first.record.chosen_bits;
    let mut script = 1;
    while bits <= CHOICE_BITS && script >> bits == 0 {
        let Some(other) = run(Choices::Scripted(script)) else { return false };
        if !other.ending.is_defined() || other.has_guessed || compare::difference(&other, target).is_none() {
            return false;
        }
        bits = bits.max(other.record.chosen_bits);
        script += 1;
    }
    bits <= CHOICE_BITS
}

/// For a source that only computes numbers, the solver can look through all choices at once.
fn differs_by_solver(source: &Observation, target: &Observation) -> bool {
    let FunctionInModule { module, function } = source.subject;
    let only_computes = |inst: Inst| {
        let is_intrinsic = module.as_call(inst).is_some_and(|call| liftlab_ir::meaning::Intrinsic::of(&call).is_some());
        let op = module.op(inst);
        is_intrinsic || op.is_pure() || matches!(op, Op::Freeze | Op::Phi | Op::Ret | Op::Br | Op::CondBr | Op::Switch)
    };
    let result = match &target.ending {
        Ending::Returned(result) if target.record.calls.is_empty() => numbers(std::slice::from_ref(result)).map(Some),
        Ending::Running | Ending::Unknown => None,
        _ => Some(None),
    };
    let Some((arguments, result)) = numbers(&source.arguments).zip(result) else { return false };
    module.body(function).all(only_computes)
        && uses_each_undef_once(source.subject)
        && may_return(source.subject, &arguments, result.as_deref()) == Ok(false)
}

/// The scalars of some values, with `None` for poison, unless one is a pointer.
fn numbers(values: &[Datum]) -> Option<Vec<Option<Int>>> {
    let mut found = Vec::new();
    let mut pending: Vec<&Datum> = values.iter().rev().collect();
    while let Some(value) = pending.pop() {
        match value {
            Datum::Poison => found.push(None),
            Datum::Bits(bits) => found.push(Some(bits.clone())),
            Datum::Aggregate(members) => pending.extend(members.iter().rev()),
            Datum::Pointer(_) => return None,
        }
    }
    Some(found)
}

/// The interpreter chooses an `undef` once, where LLVM chooses again at each use of what is computed from it, and lets
/// nothing branch on that. The two agree if such a value only goes on, once, to a `freeze` or to the result.
fn uses_each_undef_once(subject @ FunctionInModule { module, function }: FunctionInModule) -> bool {
    let mentions_undef = |inst| module.operands(inst).iter().any(|&operand| has_undef(module, operand));
    let callees = referenced_globals(module, &[function]).into_iter().filter(|&other| other != function);
    if callees.flat_map(|callee| module.body(callee)).any(mentions_undef) {
        return false;
    }
    let open = Openness::of(subject, std::iter::empty()).values;
    let is_open = |operand: &Value| open.contains(operand) || has_undef(module, *operand);
    let mut users = module.body(function).filter(|&inst| module.operands(inst).iter().any(is_open));
    open.iter().all(|&value| module.uses(value).nth(1).is_none())
        && users.all(|user| only_passes_on(module, user) && !is_in_cycle(module, module.block_of(user)))
}

fn only_passes_on(module: &Module, inst: Inst) -> bool {
    match module.op(inst) {
        Op::Ret => {
            let function = module.function_of(inst).expect("the instruction is in a function");
            module.attributes(module.function(function).attributes.result).is_empty()
        }
        // It may copy one lane to several.
        Op::ShuffleVector => false,
        op => op.is_pure() || matches!(op, Op::Freeze | Op::Phi),
    }
}
