//! Narrows arithmetic on parts of registers to its own width.
//!
//! A value is narrow if nothing looks at its upper bits, which is found backwards, or if they only extend its lower
//! ones, which is found forwards. Both searches are optimistic, so that they see through the phis of a loop.

mod parts;

use super::retype;
use crate::claims;
use crate::convert::{box_single, upper_half};
use crate::plan::Recovery;
use crate::rules::{RULES, simplify};
use crate::shapes::{cast_of, constant, extension, fits, in_order, with_constant};
use crate::twins::{self, resize};
use liftlab_analysis::{LoopForest, known_bits, sign_bits};
use liftlab_certificate::{Assumption, Bound, name_of};
use liftlab_ir::{BinaryOp, Builder, CastOp, Editor, Global, Inst, IntPredicate, Module, Op, OrderedSet, Set};
use liftlab_ir::{Block, DomTree, Map, Table, Type, Value};
use liftlab_machine::Abi;
use liftlab_passes::Context;
use std::cell::RefCell;

/// The widths that parts of registers have.
const PARTS: [u32; 3] = [8, 16, 32];
/// Narrowing in one direction can open the way for the other. What two rounds leave wide is still right.
const ROUNDS: usize = 2;

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    let abi = &recovery.binary.guest.abi;
    let mut comparisons = Map::default();
    cx.certify(|module, _| comparisons = bounds_in(module));
    let narrowed = RefCell::new(Vec::new());
    let narrow = |edit: &mut Editor, function| {
        drop_box_checks(edit, abi, function);
        RULES.rewrite_after(edit, |edit| parts::split_phis(edit, function));
        for _ in 0..ROUNDS {
            let made = edit.made_in_step();
            narrow_undemanded(edit, function);
            narrow_extended(edit, abi, function);
            if abi.extends_ints {
                RULES.rewrite_after(edit, |edit| {
                    narrow_bounds(edit, function, !recovery.guesses(), &mut narrowed.borrow_mut());
                });
            }
            if edit.made_in_step() == made {
                break;
            }
        }
    };
    // A pointer is as wide as the word that it replaces.
    retype::to_fixed_point(cx, recovery, "narrow", narrow, |ty| ty != Type::PTR);
    cx.premises(&[Assumption::SinglesAreBoxed, Assumption::CountedLoopsEnd]);
    // A parameter that is only used as a pointer becomes one already.
    claims::assume(cx, Assumption::SumStaysInObject);
    claims::describe(cx, |_, interface| {
        interface.bounds.extend(narrowed.take().into_iter().filter_map(|operand| comparisons.remove(&operand)));
    });
}

/// Each operand of a test for equality, as a certificate would name it if it were a loop's bound.
fn bounds_in(module: &Module) -> Map<(Inst, usize), Bound> {
    let mut bounds = Map::default();
    for function in module.functions() {
        for test in module.body(function).filter(|&it| matches!(module.op(it), Op::ICmp(order) if order.is_equality()))
        {
            for (index, &value) in module.operands(test).iter().enumerate().filter(|(_, it)| !it.is_constant()) {
                let [function, comparison, value] = [function.into(), test.into(), value].map(|it| name_of(module, it));
                bounds.insert((test, index), Bound { function, comparison, value });
            }
        }
    }
    bounds
}

/// How many low bits of an operand decide the `wanted` low bits of the result.
fn demand_on_operand(module: &Module, inst: Inst, index: usize, wanted: u32) -> u32 {
    use BinaryOp::*;
    let second = || module.operands(inst).get(1).and_then(|&operand| constant(module, operand));
    let count = || second().and_then(|count| u32::try_from(count).ok());
    match (module.op(inst), index) {
        // What a mask clears is not looked at.
        (Op::Binary(And), 0) => {
            second().map_or(wanted, |mask| wanted.min(if mask < 0 { u32::MAX } else { 64 - mask.leading_zeros() }))
        }
        (Op::Binary(Shl), 0) => wanted.saturating_sub(count().unwrap_or(0)).max(1),
        (Op::Binary(LShr | AShr), 0) => wanted.saturating_add(count().unwrap_or(u32::MAX)),
        // Carries go only upwards.
        (Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Phi | Op::Select, _) => wanted,
        (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), _) => wanted,
        _ => u32::MAX,
    }
}

/// How many low bits of each integer matter. A demand only rises, and no higher than its width, so this ends.
fn demanded_bits(module: &Module, order: &[Inst]) -> Table<Inst, u32> {
    let mut demanded = Table::of_insts(order);
    let mut pending = Vec::with_capacity(order.len());
    for &inst in order {
        if module.width_of(inst).is_none() || module.has_side_effects(inst) {
            demanded[inst] = u32::MAX;
            pending.push(inst);
        }
    }
    while let Some(inst) = pending.pop() {
        let wanted = demanded[inst];
        for (index, operand) in module.operands(inst).iter().enumerate() {
            let Some(source) = operand.as_inst() else { continue };
            let known = &mut demanded[source];
            if *known == u32::MAX {
                continue;
            }
            let Some(width) = module.width_of(source) else { continue };
            let bits = demand_on_operand(module, inst, index, wanted).clamp(1, width);
            if *known < bits {
                *known = bits;
                pending.push(source);
            }
        }
    }
    demanded
}

fn narrow_undemanded(edit: &mut Editor, function: Global) {
    use BinaryOp::*;
    let order = in_order(edit, function);
    let demanded = demanded_bits(edit, &order);
    let can_be_half = |inst: Inst, wanted: u32| match edit.op(inst) {
        Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Phi | Op::Select => true,
        Op::Binary(Shl) => with_constant(edit, inst.into(), Shl).is_some_and(|(_, count)| (0..32).contains(&count)),
        Op::Binary(LShr | AShr) => demand_on_operand(edit, inst, 0, wanted) <= 32,
        _ => false,
    };
    let is_narrow = |inst: &Inst| {
        edit.type_of(*inst) == Type::I64 && (1..=32).contains(&demanded[*inst]) && can_be_half(*inst, demanded[*inst])
    };
    let narrow: Vec<Inst> = order.iter().copied().filter(is_narrow).collect();
    RULES.rewrite_after(edit, |edit| {
        narrow.iter().for_each(|&inst| twins::retype(edit, inst, Type::I32, &resize, &resize));
    });
}

/// What fills a value above its low bits.
#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Zeros,
    Sign,
    /// What surrounds a single in a float register.
    Box,
}

/// Whether a value was made by just this extension of `width` bits.
fn is_extension(module: &Module, abi: &Abi, value: Value, width: u32, filling: Filling) -> bool {
    if filling == Filling::Box {
        return with_constant(module, value, BinaryOp::Or).is_some_and(|(_, mask)| is_box(abi, mask) && mask < 0);
    }
    let Some((narrow, signed)) = extension(module, value) else { return false };
    signed == (filling == Filling::Sign) && module.width_of(narrow) == Some(width)
}

fn is_box(abi: &Abi, number: i64) -> bool {
    number & (-1 << 32) == upper_half(abi)
}

/// Whether a value is so filled above `width` bits, however it was made.
fn is_filled(module: &Module, abi: &Abi, value: Value, width: u32, filling: Filling) -> bool {
    if is_extension(module, abi, value, width, filling) {
        return true;
    }
    match (filling, module.as_int(value)) {
        (Filling::Box, _) => constant(module, value).is_some_and(|number| is_box(abi, number)),
        (_, Some(number)) => fits(number, width, filling == Filling::Sign),
        // The highest of the `width` bits is the sign itself, so it must be among the copies.
        (Filling::Sign, None) => module.width_of(value).is_some_and(|bits| bits - sign_bits(module, value) < width),
        (Filling::Zeros, None) => known_bits(module, value).is_some_and(|known| known.significant_bits() <= width),
    }
}

/// Whether an operation is a merge, whose result has a filling if its inputs have.
fn passes_on(op: Op, filling: Filling) -> bool {
    let is_logic = matches!(op, Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor));
    matches!(op, Op::Phi | Op::Select) || (is_logic && filling != Filling::Box)
}

/// The inputs of a merge.
fn merged_inputs(module: &Module, inst: Inst, filling: Filling) -> Option<impl Iterator<Item = Value>> {
    let op = module.op(inst);
    if !passes_on(op, filling) {
        return None;
    }
    // The first operand of a select is its condition.
    let operands = &module.operands(inst)[usize::from(matches!(op, Op::Select))..];
    Some(operands.iter().copied().filter(|operand| operand.as_block().is_none()))
}

/// The largest web of merges that only takes in values which `accept` lets through.
fn closed_web(
    module: &Module,
    mut web: OrderedSet<Inst>,
    filling: Filling,
    accept: impl Fn(Value) -> bool,
) -> OrderedSet<Inst> {
    let mut pending: Vec<Inst> = web.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        let is_good = |input: Value| input.as_inst().is_some_and(|input| web.contains(&input)) || accept(input);
        if web.contains(&inst) && !merged_inputs(module, inst, filling).is_some_and(|mut inputs| inputs.all(is_good)) {
            web.swap_remove(&inst);
            pending.extend(module.users(inst));
        }
    }
    web
}

/// The width that each extension starts from which a merge takes in, and whether it is signed.
fn merged_extensions(module: &Module, function: Global) -> Set<(u32, bool)> {
    let is_merge = |user| passes_on(module.op(user), Filling::Zeros);
    let mut found = Set::default();
    for inst in module.body(function) {
        if matches!(module.op(inst), Op::Cast(CastOp::SExt | CastOp::ZExt))
            && let Some((narrow, signed)) = extension(module, inst.into())
            && let Some(width) = module.width_of(narrow)
            && module.users(inst).any(is_merge)
        {
            found.insert((width, signed));
        }
    }
    found
}

fn narrow_extended(edit: &mut Editor, abi: &Abi, function: Global) {
    let mut kinds = Vec::new();
    if !abi.flags.is_empty() {
        kinds.push((1, Filling::Zeros));
    }
    for width in PARTS {
        kinds.extend([(width, Filling::Sign), (width, Filling::Zeros)]);
    }
    if abi.single_upper_half != 0 {
        kinds.push((32, Filling::Box));
    }
    let mut extensions = merged_extensions(edit, function);
    let mut all_merges: Option<Vec<Inst>> = None;
    for (width, filling) in kinds {
        if filling != Filling::Box && !extensions.contains(&(width, filling == Filling::Sign)) {
            continue;
        }
        // A flag is kept in a byte, and anything else in a register.
        let widest = if width == 1 { 8 } else { 64 };
        let is_wider = |inst: &Inst| edit.width_of(*inst).is_some_and(|bits| bits > width && bits <= widest);
        let all = all_merges.get_or_insert_with(|| {
            edit.body(function).filter(|&inst| passes_on(edit.op(inst), Filling::Zeros)).collect()
        });
        let merges = all.iter().copied().filter(|&inst| passes_on(edit.op(inst), filling)).filter(is_wider).collect();
        let web = closed_web(edit, merges, filling, |value| is_filled(edit, abi, value, width, filling));

        // Only what a real extension flows into is narrowed: a choice between small constants keeps its type.
        let is_exact = |input: Value| is_extension(edit, abi, input, width, filling);
        let takes_extension =
            |inst: &Inst| merged_inputs(edit, *inst, filling).is_some_and(|mut all| all.any(is_exact));
        let is_seed = |inst: &Inst| (width == 32 || edit.op(*inst) == Op::Phi) && takes_extension(inst);
        let mut chosen: OrderedSet<Inst> = web.iter().copied().filter(is_seed).collect();
        let mut next = 0;
        while let Some(&inst) = chosen.get_index(next) {
            chosen.extend(edit.users(inst).filter(|user| web.contains(user)));
            next += 1;
        }
        let back = |build: &mut Builder, value, to| match filling {
            Filling::Box => box_single(build, abi, value),
            _ => build.resize(value, to, filling == Filling::Sign),
        };
        let narrow = edit.int_type(width);
        let retype_chosen = |edit: &mut Editor| {
            for &inst in &chosen {
                twins::retype(edit, inst, narrow, &resize, &back);
            }
        };
        if RULES.rewrite_after(edit, retype_chosen) {
            extensions = merged_extensions(edit, function);
            all_merges = None;
        }
    }
}

/// An `int` argument arrives sign-extended, and compilers compare a counter with all of its register. A bound that
/// did not fit the counter would never be met. Each test that is narrowed is noted, with the position of its bound.
fn narrow_bounds(edit: &mut Editor, function: Global, is_exact: bool, narrowed: &mut Vec<(Inst, usize)>) {
    let loops = LoopForest::new(edit, &DomTree::new(edit, function));
    for id in loops.ids() {
        let the_loop = &loops[id];
        let exiting: Vec<Block> =
            the_loop.blocks.iter().copied().filter(|&block| the_loop.is_exiting(edit, block)).collect();
        let &[only] = &exiting[..] else { continue };
        // A loop that never meets its bound may still end the program in a call.
        let calls = |inst| edit.as_call(inst).is_some_and(|call| call.intrinsic().is_none());
        if is_exact && the_loop.blocks.iter().any(|&block| edit.insts(block).any(calls)) {
            continue;
        }
        let Some((Value::Inst(test), yes, _)) = edit.conditional_branch(only) else { continue };
        let leaves_if_equal = if the_loop.contains(yes) { IntPredicate::Ne } else { IntPredicate::Eq };
        if edit.op(test) != Op::ICmp(leaves_if_equal) || !edit.has_one_use(test) {
            continue;
        }
        let sides = [edit.operands(test)[0], edit.operands(test)[1]];
        for position in [1, 0] {
            let (counter, bound) = (sides[1 - position], sides[position]);
            let Some(narrow) = cast_of(edit, counter, CastOp::SExt) else { continue };
            if edit.type_of(narrow) == Type::I32 && !bound.is_constant() && !the_loop.defines(edit, bound) {
                let bound = twins::convert(edit, test, bound, Type::I32, &resize);
                edit.set_operands(test, &[narrow, bound]);
                narrowed.push((test, position));
            }
        }
    }
}

/// Reading a single checks that its register holds one. That is certain for what the function boxed itself, and the
/// ABI promises it of arguments and results.
fn drop_box_checks(edit: &mut Editor, abi: &Abi, function: Global) {
    if abi.single_upper_half == 0 {
        return;
    }
    let is_check = |&inst: &Inst| {
        edit.op(inst) == Op::ICmp(IntPredicate::Uge) && constant(edit, edit.operands(inst)[1]) == Some(upper_half(abi))
    };
    let checks: Vec<Inst> = edit.body(function).filter(is_check).collect();
    if checks.is_empty() {
        return;
    }
    let is_passed = |float: Value| match edit.as_operation(float) {
        Some((Op::Call(_), ..)) => float.as_inst().and_then(|call| edit.as_call(call)?.intrinsic()).is_none(),
        Some((op, ..)) => op == Op::ExtractValue,
        None => float.as_arg().is_some(),
    };
    let is_single = |value| {
        is_filled(edit, abi, value, 32, Filling::Box) || cast_of(edit, value, CastOp::BitCast).is_some_and(is_passed)
    };
    let merges = edit.body(function).filter(|&inst| edit.type_of(inst) == Type::I64).collect();
    let web: Set<Inst> = closed_web(edit, merges, Filling::Box, is_single).into_iter().collect();
    let holds = |&check: &Inst| {
        let register = edit.operands(check)[0];
        let unboxes = |user| edit.op(user) == Op::Select && edit.type_of(user) == Type::I32;
        edit.users(check).all(unboxes)
            && (is_single(register) || register.as_inst().is_some_and(|inst| web.contains(&inst)))
    };
    for check in checks.into_iter().filter(holds).collect::<Vec<_>>() {
        let yes = edit.bool(true);
        edit.replace(check, yes);
    }
    simplify(edit, function);
}
