//! Turns a jump through a table into a switch on the table's index.
//!
//! In state IR such a jump is a switch on the target's guest address, which would not survive a new link.

use crate::claims;
use crate::plan::{Recoverable, Recovery, remark_at};
use crate::rules::simplify;
use crate::shapes::{cast_of, constant, guest_address, with_constant};
use liftlab_analysis::known_bits;
use liftlab_certificate::{Assumption, Table, name_of};
use liftlab_ir::{
    BinaryOp, Block, CastOp, Editor, Global, Inst, IntPredicate, Map, Module, Op, OrderedSet, Position, Value,
};
use liftlab_lift::flow::{JumpTable, Target};
use liftlab_lift::state::Hook;
use liftlab_passes::rewrite::erase_unreachable_blocks;
use liftlab_passes::{Context, Outcome};

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    let hook = recovery.lifted.hooks.get(&Hook::Address).copied();
    let mut read = Vec::new();
    for function in recovery.functions() {
        // An address that was kept in the frame is a constant by now, and one in the file is not yet a global.
        super::volatile::mark_devices(cx, recovery, function.global);
        let found = tables(cx.edit, function);
        cx.certify(|module, _| {
            read.extend(found.iter().flat_map(|(_, jumps)| jumps).map(|jump| Table {
                function: name_of(module, function.global),
                load: name_of(module, jump.load),
                address: jump.table.address,
                entries: jump.table.targets.len() as u64,
            }));
        });
        for (switch, jumps) in &found {
            let (switch, table) = (*switch, jumps[0].table);
            cx.edit.label(format!("switch on the index into the table at {:#x}", table.address));
            let index = merged_index(cx.edit, hook, switch, jumps);
            rewrite(cx.edit, switch, index, table);
            let message = format!("the table at {:#x} became a switch of {} cases", table.address, table.targets.len());
            cx.say(remark_at(Outcome::Applied, function.code, table.load, &message));
        }
        if !found.is_empty() {
            erase_unreachable_blocks(cx.edit, function.global);
            simplify(cx.edit, function.global);
        }
    }
    claims::refinement_through(cx, recovery, |_, interface| interface.tables = read);
    cx.premises(&[Assumption::IndexStaysInTable]);
}

/// A jump through a table: the block that it ends, and the load of its entry.
struct Jump<'a> {
    block: Block,
    load: Inst,
    table: &'a JumpTable,
}

/// Each switch that stands for a table, with its own jump, or with all those of which it is the dispatcher.
fn tables<'a>(module: &Module, function: Recoverable<'a>) -> Vec<(Inst, Vec<Jump<'a>>)> {
    if !function.code.targets.values().any(|target| matches!(target, Target::Table(_))) {
        return Vec::new();
    }
    let switches: Vec<Inst> = module.body(function.global).filter(|&inst| module.op(inst) == Op::Switch).collect();
    let loads = module.body(function.global).filter(|&inst| matches!(module.op(inst), Op::Load(_)));
    let loads: Map<Option<u64>, Inst> = loads.map(|load| (guest_address(module, load), load)).collect();
    let jump_of = |block: Block| match function.code.targets.get(&guest_address(module, module.terminator(block))?)? {
        Target::Table(table) => Some(Jump { block, load: *loads.get(&Some(table.load))?, table }),
        _ => None,
    };
    let describe = |&switch: &Inst| {
        let block = module.block_of(switch);
        let jumps = match function.code.dispatchers.of_jump(guest_address(module, switch)?) {
            Some(_) => module.predecessors(block).map(jump_of).collect::<Option<_>>()?,
            None => vec![jump_of(block)?],
        };
        Some((switch, jumps))
    };
    switches.iter().filter_map(describe).collect()
}

/// The index of a switch's own jump, or a phi of those of its jumps.
fn merged_index(edit: &mut Editor, hook: Option<Global>, switch: Inst, jumps: &[Jump]) -> Value {
    let indices: Vec<Value> = jumps.iter().map(|jump| index_of(edit, hook, jump.load, jump.table)).collect();
    let block = edit.block_of(switch);
    if jumps[0].block == block {
        return indices[0];
    }
    let widest = indices.iter().max_by_key(|&&index| edit.width_of(index)).expect("a dispatcher has jumps");
    let ty = edit.type_of(*widest);
    let mut entries = Vec::new();
    for (jump, index) in jumps.iter().zip(indices) {
        let end = edit.terminator(jump.block);
        entries.push((edit.before(end).resize(index, ty, false), jump.block));
    }
    let start = Position::start(edit, block);
    edit.at(start).derived_from(switch).phi(ty, &entries).into()
}

/// A sum's constant part, guest addresses included, and its other terms.
fn split_sum(module: &Module, hook: Option<Global>, sum: Value) -> (u64, Vec<Value>) {
    // Sums share their terms, so without a bound there could be exponentially many.
    const MOST_TERMS: usize = 8;
    let mut fixed = 0u64;
    let mut terms = Vec::new();
    let mut pending = vec![sum];
    while let Some(value) = pending.pop() {
        let call = value.as_inst().and_then(|inst| module.as_call(inst));
        let address = call.filter(|call| hook.is_some() && call.function() == hook).map(|call| call.arguments[0]);
        match (constant(module, address.unwrap_or(value)), module.as_operation(value)) {
            (Some(number), _) => fixed = fixed.wrapping_add_signed(number),
            (_, Some((Op::Binary(BinaryOp::Add), _, operands))) if terms.len() + pending.len() < MOST_TERMS => {
                pending.extend(operands);
            }
            _ => terms.push(value),
        }
    }
    (fixed, terms)
}

/// The index, if an entry's address is plainly the table's plus that index shifted by `scale`.
fn plain_index(module: &Module, hook: Option<Global>, pointer: Value, table: u64, scale: i64) -> Option<Value> {
    let (fixed, terms) = split_sum(module, hook, cast_of(module, pointer, CastOp::IntToPtr)?);
    let [offset] = terms[..] else { return None };
    let (index, count) = if scale == 0 { (offset, 0) } else { with_constant(module, offset, BinaryOp::Shl)? };
    if fixed != table || count != scale {
        return None;
    }
    Some(cast_of(module, index, CastOp::ZExt).unwrap_or(index))
}

/// Where the index is not plain to see, it is worked out from the entry's address.
fn index_of(edit: &mut Editor, hook: Option<Global>, load: Inst, table: &JumpTable) -> Value {
    let pointer = edit.operands(load)[0];
    let scale = i64::from(table.entry_bytes.trailing_zeros());
    if let Some(index) = plain_index(edit, hook, pointer, table.address, scale) {
        return index;
    }
    let word = edit.int_type(edit.layout().pointer_bits(0));
    let start = edit.int(word, table.address as i64);
    let mut build = edit.before(load);
    let start = hook.map_or(start, |hook| build.call(hook, &[start]).into());
    let address = build.cast(CastOp::PtrToInt, pointer, word);
    let offset = build.sub(address, start);
    build.binary_with(BinaryOp::LShr, offset, scale)
}

/// The largest index that can reach a block, by the index's own bits or by the branch that leads there.
fn upper_bound(module: &Module, block: Block, index: Value) -> Option<u64> {
    let by_bits = known_bits(module, index).and_then(|known| known.zeros.not().to_u64());
    by_bits.into_iter().chain(bound_by_branch(module, block, index)).min()
}

fn bound_by_branch(module: &Module, block: Block, index: Value) -> Option<u64> {
    let (condition, yes, _) = module.conditional_branch(module.single_predecessor(block)?)?;
    let (Op::ICmp(predicate), _, &[a, b]) = module.as_operation(condition)? else { return None };
    let holds = if yes == block { predicate } else { predicate.negated() };
    let (holds, tested, limit) = if a.is_constant() { (holds.swapped(), b, a) } else { (holds, a, b) };
    let limit = module.as_int(limit)?.to_u64()?;
    match holds {
        IntPredicate::Ule if tested == index => Some(limit),
        IntPredicate::Ult if tested == index => limit.checked_sub(1),
        _ => None,
    }
}

fn rewrite(edit: &mut Editor, switch: Inst, index: Value, table: &JumpTable) {
    let block = edit.block_of(switch);
    let ty = edit.type_of(index);
    let mut default = edit.operands(switch)[1].as_block().expect("a switch has a default");
    let by_address: Map<u64, Block> =
        edit.cases(switch).filter_map(|(at, to)| Some((edit.as_int(at)?.to_u64()?, to))).collect();
    let mut targets: Vec<Block> =
        table.targets.iter().map(|at| by_address.get(at).copied().unwrap_or(default)).collect();

    // Where no index can miss the table, its commonest target serves as the default, in place of the trap.
    if let Some(bound) = upper_bound(edit, block, index).filter(|&bound| bound < targets.len() as u64) {
        targets.truncate(bound as usize + 1);
        let mut counts: Map<Block, usize> = Map::default();
        targets.iter().for_each(|&target| *counts.entry(target).or_default() += 1);
        default = *targets.iter().max_by_key(|target| counts[target]).expect("a table has an entry");
    }
    let cases = targets.iter().zip(0..).filter(|(target, _)| **target != default);
    let cases: Vec<(Value, Block)> = cases.map(|(&target, number)| (edit.int(ty, number), target)).collect();

    // A phi has one entry for each edge.
    let mut edge_counts: Map<Block, usize> = Map::from_iter([(default, 1)]);
    cases.iter().for_each(|&(_, target)| *edge_counts.entry(target).or_default() += 1);
    for successor in edit.successors(block).collect::<OrderedSet<Block>>() {
        let edges = edge_counts.get(&successor).copied().unwrap_or(0);
        for phi in edit.phis(successor).collect::<Vec<_>>() {
            let value = edit.incoming_from(phi, block).expect("a phi has an entry for each predecessor");
            edit.retain_incoming(phi, |_, from| from != block);
            (0..edges).for_each(|_| edit.add_incoming(phi, value, block));
        }
    }
    edit.before(switch).derived_from(switch).switch(index, default, &cases);
    edit.erase(switch);
}
