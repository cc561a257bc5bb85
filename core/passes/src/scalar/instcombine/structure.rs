//! The rules that no pattern over integers can state.

use liftlab_analysis::{is_never_poison, known_bits, sign_bits};
use liftlab_ir::{
    BinaryOp, CastOp, ConstData, ConstExpr, Editor, Flags, Inst, Int, Module, Op, OrderedSet, Type, Value,
};

use crate::rules::Rule;

pub(super) static RULES: &[Rule] = crate::rule_table! {
    "fold-constants": "bitcast, any of constant" => fold_constants ["define i8 @f() { %r = mul i8 6, 7  ret i8 %r }"],
    "constant-to-the-right": "add mul and or xor icmp fcmp of constant" => constant_to_the_right
        ["define i1 @f(i8 %x) { %r = icmp slt i8 3, %x  ret i1 %r }"],
    "all-bits-known": "and or lshr trunc" => all_bits_known
        ["define i8 @f(i8 %x) { %s = shl i8 %x, 4  %r = and i8 %s, 3  ret i8 %r }"],
    "extend-truncated": "zext sext of trunc" => extend_truncated
        ["define i16 @f(i16 %x) { %t = trunc i16 %x to i8  %r = zext i8 %t to i16  ret i16 %r }"],
    "address-of-integer": "ptrtoint of inttoptr" => address_of_integer
        ["define i64 @f(i64 %x) { %p = inttoptr i64 %x to ptr  %r = ptrtoint ptr %p to i64  ret i64 %r }"],
    "needless-freeze": "freeze" => needless_freeze ["define i8 @f(i8 noundef %x) { %r = freeze i8 %x  ret i8 %r }"],
    "extract-inserted": "extractvalue" => extract_inserted
        ["define i8 @f(i8 %x) {
           %b = insertvalue [2 x i8] zeroinitializer, i8 %x, 1  %r = extractvalue [2 x i8] %b, 1  ret i8 %r }"],
    "phi-of-one-value": "phi" => phi_of_one_value
        ["define i8 @f(i8 %x) { a: br label %b  b: %r = phi i8 [ %x, %a ]  ret i8 %r }"],
    "branch-on-not": "br of xor" => branch_on_not
        ["define i8 @f(i1 %c) { %n = xor i1 %c, true  br i1 %n, label %a, label %b  a: ret i8 1  b: ret i8 2 }"],
    "zero-offset": "getelementptr" => zero_offset
        ["define ptr @f(ptr %p) { %r = getelementptr [2 x i8], ptr %p, i64 0, i64 0  ret ptr %r }"],
    "constant-address": "getelementptr of constant" => constant_address
        ["@g = global [4 x i8] zeroinitializer  define ptr @f() { %r = getelementptr i8, ptr @g, i64 2  ret ptr %r }"],
    "merge-offsets": "getelementptr of getelementptr" => merge_offsets
        ["define ptr @f(ptr %p) { %q = getelementptr i32, ptr %p, i64 1  %r = getelementptr i8, ptr %q, i64 2  ret ptr %r }"],
    "load-constant": "load of constant getelementptr" => load_constant
        ["@g = constant i8 7  define i8 @f() { %r = load i8, ptr @g  ret i8 %r }"],
    "never-read": "alloca" => never_read
        ["define void @f(i8 %x) { %p = alloca i8  store i8 %x, ptr %p  ret void }"],
    "overwritten-store": "store" => overwritten_store
        ["define void @f(ptr %p) { store i8 1, ptr %p  store i8 2, ptr %p  ret void }"],
};

/// How many users of an alloca, or instructions after a store, are looked at.
const REACH: usize = 64;

fn fold_constants(edit: &mut Editor, inst: Inst) -> Option<Value> {
    edit.fold_inst(inst)
}

fn constant_to_the_right(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let &[a, b] = edit.operands(inst) else { return None };
    let swapped = match edit.op(inst) {
        _ if !a.is_constant() || b.is_constant() => return None,
        Op::Binary(op) if op.is_commutative() => Op::Binary(op),
        Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
        Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
        _ => return None,
    };
    edit.swap_operands(inst, 0, 1);
    edit.set_op(inst, swapped);
    Some(inst.into())
}

fn all_bits_known(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let known = known_bits(edit, inst.into())?;
    Some(edit.make_int(known.as_constant()?.clone()))
}

/// Cutting a value and extending it again keeps it if it fits, and otherwise masks it.
fn extend_truncated(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[narrow]) = (edit.op(inst), edit.operands(inst)) else {
        return None;
    };
    let (Op::Cast(CastOp::Trunc), _, &[wide]) = edit.as_operation(narrow)? else { return None };
    let (ty, kept, width) = (edit.type_of(inst), edit.width_of(narrow)?, edit.width_of(wide)?);
    let fits = if op == CastOp::SExt {
        sign_bits(edit, wide) > width - kept
    } else {
        known_bits(edit, wide)?.significant_bits() <= kept
    };
    if fits {
        return Some(edit.before(inst).derived_from(inst).resize(wide, ty, op == CastOp::SExt));
    }
    let mask = (op == CastOp::ZExt && edit.type_of(wide) == ty && edit.has_one_use(narrow))
        .then(|| Int::low_mask(width, kept))?;
    let mask = edit.make_int(mask);
    Some(edit.before(inst).derived_from(inst).and(wide, mask))
}

/// The other way round is no identity: an integer does not say which allocation a pointer may reach.
fn address_of_integer(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::Cast(CastOp::PtrToInt), &[pointer]) = (edit.op(inst), edit.operands(inst)) else { return None };
    let (Op::Cast(CastOp::IntToPtr), _, &[address]) = edit.as_operation(pointer)? else { return None };
    let (ty, types) = (edit.type_of(inst), &edit.types);
    (edit.type_of(address) == ty && types.bit_size(ty) <= types.bit_size(edit.type_of(pointer))).then_some(address)
}

fn needless_freeze(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::Freeze, &[value]) = (edit.op(inst), edit.operands(inst)) else { return None };
    is_never_poison(edit, value).then_some(value)
}

fn extract_inserted(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::ExtractValue, [aggregate, wanted @ ..]) = (edit.op(inst), edit.operands(inst)) else { return None };
    let (Op::InsertValue, _, &[older, member, ref written @ ..]) = edit.as_operation(*aggregate)? else { return None };
    if wanted == written {
        return Some(member);
    }
    wanted.iter().zip(written).find(|(a, b)| a != b)?;
    edit.set_operand(inst, 0, older);
    Some(inst.into())
}

fn phi_of_one_value(edit: &mut Editor, inst: Inst) -> Option<Value> {
    crate::rewrite::only_value_of_phi(edit, inst)
}

fn branch_on_not(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::CondBr, &[condition, yes, no]) = (edit.op(inst), edit.operands(inst)) else { return None };
    let (Op::Binary(BinaryOp::Xor), _, &[inner, mask]) = edit.as_operation(condition)? else { return None };
    edit.as_int(mask).filter(|mask| mask.is_one())?;
    edit.set_operands(inst, &[inner, no, yes]);
    edit.retain_attachments(inst, |kind| kind != "prof");
    Some(inst.into())
}

/// The base, flags and bytes of a `getelementptr` whose indices are all constant.
#[inline]
fn constant_offset(module: &Module, pointer: Value) -> Option<(Value, Flags, i64)> {
    let (Op::Gep(source), flags, [base, indices @ ..]) = module.as_operation(pointer)? else { return None };
    if module.type_of(*base) != Type::PTR || !indices.iter().all(|index| index.is_constant()) {
        return None;
    }
    let (offset, scaled) = module.gep_offset(source, indices)?;
    scaled.is_empty().then_some((*base, flags, offset))
}

fn zero_offset(edit: &mut Editor, inst: Inst) -> Option<Value> {
    // This is nearly every one in lifted code.
    if let (Op::Gep(Type::I8), &[_, bytes]) = (edit.op(inst), edit.operands(inst))
        && edit.as_int(bytes).is_none_or(|bytes| bytes.low_u64() != 0)
    {
        return None;
    }
    constant_offset(edit, inst.into()).filter(|found| found.2 == 0).map(|found| found.0)
}

fn constant_address(edit: &mut Editor, inst: Inst) -> Option<Value> {
    edit.operands(inst).first()?.as_global()?;
    let (_, flags, _) = constant_offset(edit, inst.into())?;
    let expr = ConstExpr { op: edit.op(inst), flags, operands: edit.operands(inst).into(), in_range: None };
    Some(edit.make_constant(Type::PTR, ConstData::Expr(Box::new(expr))))
}

fn merge_offsets(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::Gep(_), &[middle, ..]) = (edit.op(inst), edit.operands(inst)) else { return None };
    let (base, inner_flags, inner) = constant_offset(edit, middle)?;
    let (_, outer_flags, outer) = constant_offset(edit, inst.into())?;
    let index_type = edit.int_type(edit.layout().index_bits(0));
    let offset = edit.int(index_type, inner.wrapping_add(outer));
    let flags = inner_flags & outer_flags & Flags::INBOUNDS;
    Some(edit.before(inst).derived_from(inst).with_flags(flags).gep(Type::I8, base, &[offset]))
}

/// A load of exactly one member of a constant global.
fn load_constant(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::Load(_), &[pointer], true) = (edit.op(inst), edit.operands(inst), edit.is_simple_access(inst)) else {
        return None;
    };
    let may_be_global = pointer.is_constant() || edit.as_operation(pointer)?.2.first()?.is_constant();
    let (base, _, offset) =
        may_be_global.then(|| constant_offset(edit, pointer))?.unwrap_or((pointer, Flags::empty(), 0));
    let (mut contents, mut offset) = (edit.global(base.as_global()?).constant_contents()?, u64::try_from(offset).ok()?);
    while offset != 0 || edit.type_of(contents) != edit.type_of(inst) {
        let (types, ty) = (&edit.types, edit.type_of(contents));
        let index = match types.fields(ty) {
            Some(fields) => (0..fields.len() as u64).rfind(|&index| types.member_offset(ty, index) <= Some(offset))?,
            None => offset.checked_div(types.alloc_size(types.member(ty, 0).filter(|_| types.lanes(ty).is_none())?))?,
        };
        offset -= types.member_offset(ty, index)?;
        contents = edit.constant_member(contents, index)?;
    }
    Some(contents)
}

/// An alloca that is only ever written goes, with all that writes it.
fn never_read(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let Op::Alloca { .. } = edit.op(inst) else { return None };
    let (mut doomed, mut next) = (OrderedSet::from_iter([inst]), 0);
    while let Some(&pointer) = doomed.get_index(next).filter(|_| doomed.len() <= REACH) {
        next += 1;
        for at in edit.uses(pointer) {
            let only_writes = match (edit.op(at.user), edit.as_call(at.user)) {
                (Op::Store(_), _) => at.index == 1 && edit.is_simple_access(at.user),
                (Op::Call(_), Some(call)) if call.is_intrinsic("lifetime") => true,
                (Op::Call(_), Some(call))
                    if ["memset", "memcpy", "memmove"].iter().any(|name| call.is_intrinsic(name)) =>
                {
                    at.index == 1
                        && call.arguments.last().and_then(|&volatile| edit.as_int(volatile)).is_some_and(Int::is_zero)
                }
                (op, _) => matches!(op, Op::Gep(_) | Op::Cast(CastOp::BitCast)),
            };
            doomed.insert(only_writes.then_some(at.user)?);
        }
    }
    if next < doomed.len() {
        return None;
    }
    for user in doomed.into_iter().rev() {
        edit.erase(user);
    }
    Some(inst.into())
}

/// A store goes if the next instruction that touches memory stores as much to the same address.
fn overwritten_store(edit: &mut Editor, inst: Inst) -> Option<Value> {
    let (Op::Store(_), &[value, pointer], true) = (edit.op(inst), edit.operands(inst), edit.is_simple_access(inst))
    else {
        return None;
    };
    let mut later = std::iter::successors(edit.next_inst(inst), |&inst| edit.next_inst(inst)).take(REACH);
    let next = later.find(|&later| !edit.op(later).is_pure()).filter(|&next| edit.is_simple_access(next))?;
    let overwrites = matches!(*edit.operands(next), [new, address] if address == pointer && edit.type_of(new) == edit.type_of(value));
    if !overwrites {
        return None;
    }
    edit.erase(inst);
    Some(inst.into())
}
