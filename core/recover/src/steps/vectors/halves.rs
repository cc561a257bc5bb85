//! Fuses what was done to both halves of a vector register into one operation on 128 bits.

use crate::convert::{HALF, join_halves, split_halves};
use crate::shapes::{base_and_offset, cast_of, guest_address, in_order, with_constant};
use liftlab_ir::{Align, BinaryOp, CastOp, Editor, Global, Inst, Module, Op, Position, Set, Type, Value};

/// The two halves of one guest instruction lie this close together.
const NEAR: usize = 12;

/// The 128 bits that a value is a half of, and whether it is the upper one.
pub(super) fn as_half(module: &Module, value: Value) -> Option<(Value, bool)> {
    if module.type_of(value) != Type::I64 {
        return None;
    }
    let source = cast_of(module, value, CastOp::Trunc)?;
    if module.width_of(source) != Some(128) {
        return None;
    }
    match with_constant(module, source, BinaryOp::LShr) {
        Some((whole, HALF)) => Some((whole, true)),
        _ => Some((source, false)),
    }
}

/// The halves that 128 bits were joined from. Either may be narrower, or a constant.
pub(super) fn as_join(edit: &mut Editor, value: Value) -> Option<[Value; 2]> {
    if edit.width_of(value) != Some(128) {
        return None;
    }
    let terms = match edit.as_operation(value)? {
        (Op::Binary(BinaryOp::Or), _, &[a, b]) => vec![a, b],
        (Op::Binary(BinaryOp::Shl) | Op::Cast(CastOp::ZExt), ..) => vec![value],
        _ => return None,
    };
    let zero = edit.zero(Type::I64);
    let mut halves = [zero; 2];
    for term in terms {
        let (index, half) = as_placed_half(edit, term)?;
        if halves[index] != zero {
            return None;
        }
        halves[index] = half;
    }
    Some(halves)
}

/// If 128 bits are zero but for one half: 0 for the lower or 1 for the upper, and what that holds.
fn as_placed_half(edit: &mut Editor, term: Value) -> Option<(usize, Value)> {
    if let Some(number) = edit.as_int(term) {
        let (index, half) = if number.low_u64() == 0 { (1, number.lshr(64).low_u64()) } else { (0, number.to_u64()?) };
        return Some((index, edit.int(Type::I64, half as i64)));
    }
    let (index, wide) = match with_constant(edit, term, BinaryOp::Shl) {
        Some((wide, HALF)) => (1, wide),
        _ => (0, term),
    };
    let half = cast_of(edit, wide, CastOp::ZExt)?;
    if edit.width_of(half)? <= 64 { Some((index, half)) } else { None }
}

fn is_logic(op: Op) -> bool {
    matches!(op, Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
}

/// The base and the constant offset of what a load or store accesses.
fn address(module: &Module, access: Inst) -> Option<(Value, i64)> {
    let address = cast_of(module, module.accessed_pointer(access)?, CastOp::IntToPtr)?;
    Some(base_and_offset(module, address))
}

/// The next instructions, as far as they belong to the same guest instruction.
fn neighbours(module: &Module, inst: Inst) -> impl Iterator<Item = Inst> {
    let later = std::iter::successors(module.next_inst(inst), |&inst| module.next_inst(inst));
    later.take(NEAR).take_while(move |&later| guest_address(module, later) == guest_address(module, inst))
}

/// The access of the same kind to the next eight bytes, with nothing in between that could tell the two apart.
fn next_access(module: &Module, access: Inst) -> Option<Inst> {
    let is_half = |access: Inst| {
        let value = if module.type_of(access) == Type::VOID { module.operands(access)[0] } else { access.into() };
        module.is_simple_access(access) && module.type_of(value) == Type::I64
    };
    if !matches!(module.op(access), Op::Load(_) | Op::Store(_)) || !is_half(access) {
        return None;
    }
    let next = neighbours(module, access).find(|&inst| !module.op(inst).is_pure())?;
    let (base, offset) = address(module, access)?;
    let follows = module.op(next) == module.op(access) && address(module, next) == Some((base, offset.wrapping_add(8)));
    if follows && is_half(next) { Some(next) } else { None }
}

/// These values, and all that logic and phis make of them.
fn spread(module: &Module, mut pending: Vec<Inst>) -> Set<Inst> {
    let mut reached: Set<Inst> = pending.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        let passes_on = |&user: &Inst| is_logic(module.op(user)) || module.op(user) == Op::Phi;
        pending.extend(module.users(inst).filter(passes_on).filter(|&user| reached.insert(user)));
    }
    reached
}

struct Fuser<'a> {
    edit: &'a mut Editor,
    /// Values that come from vectors, as opposed to scalars that happen to be packed into one.
    halves: Set<Inst>,
    /// The joins that have yet to be pushed further up.
    joins: Vec<Value>,
}

pub(super) fn fuse(edit: &mut Editor, function: Global) {
    // Each join extends a half, and each split cuts one off.
    let joins_or_splits = |inst: Inst| match edit.op(inst) {
        Op::Cast(CastOp::ZExt) => edit.width_of(inst) == Some(128),
        Op::Cast(CastOp::Trunc) => edit.width_of(edit.operands(inst)[0]) == Some(128),
        _ => false,
    };
    if !edit.body(function).any(joins_or_splits) {
        return;
    }
    let order = in_order(edit, function);
    let is_split = |inst: &Inst| {
        let vector = as_half(edit, (*inst).into()).and_then(|(whole, _)| cast_of(edit, whole, CastOp::BitCast));
        vector.is_some()
    };
    let splits: Vec<Inst> = order.iter().copied().filter(is_split).collect();
    let pairs = order.iter().filter_map(|&inst| Some([inst, next_access(edit, inst)?]));
    let (stores, loads): (Vec<[Inst; 2]>, _) = pairs.partition(|pair| edit.type_of(pair[0]) == Type::VOID);
    let computed = spread(edit, splits.clone());
    let halves = spread(edit, splits.into_iter().chain(loads.into_iter().flatten()).collect());
    let joins = order.iter().rev().filter_map(|&inst| cast_of(edit, inst.into(), CastOp::BitCast)).collect();

    let mut fuser = Fuser { edit, halves, joins };
    for pair in stores {
        let is_computed =
            |&store: &Inst| fuser.edit.operands(store)[0].as_inst().is_some_and(|v| computed.contains(&v));
        if pair.iter().all(|&store| fuser.edit.is_live(store)) && pair.iter().any(is_computed) {
            fuser.fuse_stores(pair);
        }
    }
    while let Some(join) = fuser.joins.pop() {
        let Some(inst) = join.as_inst().filter(|&inst| fuser.edit.is_live(inst)) else { continue };
        if let Some(whole) = as_join(fuser.edit, join).and_then(|halves| fuser.whole(halves)) {
            fuser.edit.replace(inst, whole);
        }
    }
}

impl Fuser<'_> {
    /// Joins two halves, and notes that as work to do.
    fn join(&mut self, before: Inst, halves: [Value; 2]) -> Value {
        let joined = join_halves(&mut self.edit.before(before), halves);
        self.joins.push(joined);
        joined
    }

    fn fuse_stores(&mut self, [first, second]: [Inst; 2]) {
        let whole = self.join(second, [first, second].map(|store| self.edit.operands(store)[0]));
        let pointer = self.edit.operands(first)[1];
        let flags = self.edit.flags(first);
        self.edit.before(second).derived_from(first).with_flags(flags).store(whole, pointer, Align::ONE);
        self.edit.erase(first);
        self.edit.erase(second);
    }

    /// The 128 bits that two halves are, if they can be had without joining them. It may fuse what makes them.
    fn whole(&mut self, [low, high]: [Value; 2]) -> Option<Value> {
        if let (Some((whole, false)), Some((other, true))) = (as_half(self.edit, low), as_half(self.edit, high)) {
            return if whole == other { Some(whole) } else { None };
        }
        let [low, high] = [low, high].map(|half| half.as_inst().filter(|half| self.halves.contains(half)));
        let low = low?;
        let high = high?;
        let wide = self.edit.int_type(128);
        let op = self.edit.op(low);
        let block = self.edit.block_of(low);
        if low == high || op != self.edit.op(high) || block != self.edit.block_of(high) {
            return None;
        }
        // The whole takes the place of the upper half, so nothing may need the lower one before that.
        let uses_low = |inst: &Inst| self.edit.operands(*inst).contains(&low.into());
        let is_adjacent = neighbours(self.edit, low).take_while(|inst| !uses_low(inst)).any(|inst| inst == high);
        let (whole, position) = match op {
            Op::Phi => (self.fuse_phis(low, high, wide), Position::after_phis(self.edit, block)),
            Op::Load(_) if is_adjacent && next_access(self.edit, low) == Some(high) => {
                let pointer = self.edit.operands(low)[0];
                let flags = self.edit.flags(low);
                let whole = self.edit.before(high).derived_from(low).with_flags(flags).load(wide, pointer, Align::ONE);
                (whole, Position::Before(high))
            }
            _ if is_adjacent && is_logic(op) => {
                let operands = [0, 1].map(|at| self.join(high, [low, high].map(|half| self.edit.operands(half)[at])));
                (self.edit.before(high).derived_from(low).value(op, wide, &operands), Position::Before(high))
            }
            _ => return None,
        };
        let [new_low, new_high] = split_halves(self.edit.at(position).derived_from(low), whole);
        self.edit.replace(low, new_low);
        self.edit.replace(high, new_high);
        Some(whole)
    }

    fn fuse_phis(&mut self, low: Inst, high: Inst, wide: Type) -> Value {
        let phi = self.edit.before(low).derived_from(low).phi(wide, &[]);
        for (first, from) in self.edit.incoming(low).collect::<Vec<_>>() {
            let second = self.edit.incoming_from(high, from).expect("phis of one block have the same edges");
            let known = self.edit.incoming_from(phi, from);
            let whole = known.unwrap_or_else(|| self.join(self.edit.terminator(from), [first, second]));
            self.edit.add_incoming(phi, whole, from);
        }
        phi.into()
    }
}
