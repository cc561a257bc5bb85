//! Blocks from `malloc` that nobody else sees.
//!
//! An allocation may succeed, and is not itself a behaviour. So a source that only accesses a block, tests it for `null`
//! and frees it may as well have it on its stack.

use liftlab_ir::{
    Align, ConstData, Editor, Global, Inst, IntPredicate, Module, Op, OrderedSet, Position, Type, TypeData,
};

use super::calls::call_intrinsic;
use super::{Reserved, calls_of};
use crate::following::{is_in_cycle, only_stored};
use crate::symbolic::is_plain_transfer;

/// A larger block is left where it is, since it might take up addresses that others need.
const MAX_BYTES: u64 = 1 << 12;
/// As much as any type of C needs.
const ALIGNMENT: u64 = 16;

pub(super) fn move_to_stack(edit: &mut Editor, function: Global, reserved: &Reserved) {
    let bodies = OrderedSet::from_iter([function]);
    let find = |name| {
        let mut calls = calls_of(edit, &bodies, name);
        calls.retain(|&inst| {
            let callee = edit.as_call(inst).and_then(|call| call.function()).expect("it is a direct call");
            reserved.facts(edit, callee).is_some_and(|facts| facts.say_all_of(edit, inst))
        });
        calls
    };
    let (plain, zeroed, frees) = (find("malloc"), find("calloc"), find("free"));
    for &call in plain.iter().chain(&zeroed) {
        let mut factors = edit.operands(call)[1..].iter().map(|&factor| edit.as_int(factor)?.to_u64());
        let size = factors.try_fold(1u64, |product, factor| product.checked_mul(factor?));
        let Some(length) = size.filter(|size| (1..=MAX_BYTES).contains(size)) else { continue };
        let Some(own_frees) = frees_if_unseen(edit, call, &frees) else { continue };
        if is_in_cycle(edit, edit.block_of(call)) {
            continue;
        }
        let ty = edit.make_type(TypeData::Array { element: Type::I8, length });
        let top = Position::start(edit, edit.entry(function));
        let block = edit.at(top).named("block").alloca(ty, Align::new(ALIGNMENT).expect("it is a power of two"));
        if zeroed.contains(&call) {
            let word = edit.type_of(edit.operands(call)[1]);
            let arguments = [block.into(), edit.int(Type::I8, 0), edit.int(word, length as i64), edit.bool(false)];
            call_intrinsic(edit, "memset", &arguments, call);
        }
        own_frees.into_iter().for_each(|free| edit.erase(free));
        edit.replace(call, block.into());
    }
}

/// The calls that free a block, unless its address may be seen. It may be kept in a variable that holds nothing else.
fn frees_if_unseen(module: &Module, block: Inst, frees: &[Inst]) -> Option<OrderedSet<Inst>> {
    let mut pointers = OrderedSet::from_iter([block]);
    let mut found = OrderedSet::default();
    let mut next = 0;
    while let Some(&pointer) = pointers.get_index(next) {
        next += 1;
        for at in module.uses(pointer) {
            let operands = module.operands(at.user);
            match module.op(at.user) {
                Op::Gep(_) if module.type_of(at.user) == Type::PTR => _ = pointers.insert(at.user),
                Op::Load(_) if module.is_simple_access(at.user) => {}
                Op::Store(_) if module.is_simple_access(at.user) && at.index == 1 => {}
                Op::Store(_) if only_stored(module, operands[1]) == Some(pointer.into()) => {
                    pointers.extend(module.users(operands[1]).filter(|&user| matches!(module.op(user), Op::Load(_))));
                }
                Op::ICmp(IntPredicate::Eq | IntPredicate::Ne)
                    if module.as_constant(operands[1]) == Some(&ConstData::Zero) => {}
                _ if frees.contains(&at.user) => _ = found.insert(at.user),
                _ if module.as_call(at.user).is_some_and(|call| is_plain_transfer(module, &call)) => {}
                _ => return None,
            }
        }
    }
    Some(found)
}
