//! A vector register that the target keeps whole, where the source has its two halves.
//!
//! The target is given halves too. Each is poison if one of its lanes is, and more poison in the target is safe.

use liftlab_ir::{Align, BinaryOp, Builder, CastOp, Inst, Int, Module, Op, Type, TypeData, Value};

use super::side::{Side, concat, is_bare_access, moved_type};

pub(super) const HALF: u32 = 64;

/// Whether values of a type fill a vector register.
pub(super) fn is_whole(module: &Module, ty: Type) -> bool {
    let element = module.types.scalar(ty);
    let is_number = module.types.is_int(element) || module.types.is_float(element);
    is_number && !module.types.is_scalable(ty) && module.types.bit_size(ty) == Some(2 * u64::from(HALF))
}

fn pair_type(build: &mut Builder) -> Type {
    build.edit.make_type(TypeData::Vector { element: Type::I64, length: 2, scalable: false })
}

/// In the order in which they lie in memory.
pub(super) fn halves(build: &mut Builder, whole: Value) -> [Value; 2] {
    let ty = pair_type(build);
    let pair = build.cast(CastOp::BitCast, whole, ty);
    [0, 1].map(|lane| {
        let lane = build.edit.int(Type::I32, lane);
        build.value(Op::ExtractElement, Type::I64, &[pair, lane])
    })
}

/// The inverse, for halves of any one integer type.
pub(super) fn join(build: &mut Builder, halves: [Value; 2], to: Type) -> Value {
    let element = build.edit.type_of(halves[0]);
    let ty = build.edit.make_type(TypeData::Vector { element, length: 2, scalable: false });
    let mut pair = build.edit.zero(ty);
    for (half, lane) in halves.into_iter().zip(0..) {
        let lane = build.edit.int(Type::I32, lane);
        pair = build.value(Op::InsertElement, ty, &[pair, half, lane]);
    }
    build.cast(CastOp::BitCast, pair, to)
}

/// Lifted code joins halves as `zext(low) | zext(high) << 64`. That means the same as a pair of lanes, in which the solver
/// finds the halves again.
pub(super) fn respell_joins(side: &mut Side) {
    for inst in side.body() {
        let edit = &mut side.edit;
        let operands = |value: Value, wanted: Op| match edit.as_operation(value) {
            Some((op, flags, operands)) if op == wanted && flags.is_empty() => Some(operands),
            _ => None,
        };
        let half =
            |value| operands(value, Op::Cast(CastOp::ZExt)).map(|it| it[0]).filter(|&it| edit.type_of(it) == Type::I64);
        let Some(&[low, raised]) = operands(inst.into(), Op::Binary(BinaryOp::Or)) else { continue };
        let Some(&[high, count]) = operands(raised, Op::Binary(BinaryOp::Shl)) else { continue };
        let is_join =
            edit.width_of(inst) == Some(2 * HALF) && edit.as_int(count).and_then(Int::to_u64) == Some(HALF.into());
        if let (Some(low), Some(high), true) = (half(low), half(high), is_join && edit.attachments(inst).is_empty()) {
            let whole = concat(&mut edit.before(inst), high, low);
            edit.replace(inst, whole);
        }
    }
}

/// A vector can be accessed if its halves can, since allocations do not touch.
pub(super) fn split_accesses([source, target]: &mut [Side; 2]) {
    if !whole_accesses(source).is_empty() {
        return;
    }
    for access in whole_accesses(target) {
        let (edit, word) = (&mut target.edit, target.word);
        let (operands, ty, op) = (edit.operands(access).to_vec(), edit.type_of(access), edit.op(access));
        let (first, distance) = (operands[operands.len() - 1], edit.int(word, i64::from(HALF / 8)));
        let build = &mut edit.before(access);
        let pointers = [first, build.gep(Type::I8, first, &[distance])];
        if let Op::Load(_) = op {
            let loaded = pointers.map(|pointer| build.load(Type::I64, pointer, Align::ONE));
            let whole = join(build, loaded, ty);
            edit.replace(access, whole);
        } else {
            for (half, pointer) in halves(build, operands[0]).into_iter().zip(pointers) {
                build.store(half, pointer, Align::ONE);
            }
            edit.erase(access);
        }
    }
}

fn whole_accesses(side: &Side) -> Vec<Inst> {
    let module = side.edit.module();
    let is_it = |&inst: &Inst| {
        is_bare_access(module, inst)
            && is_whole(module, moved_type(module, inst))
            && module.types.lanes(moved_type(module, inst)).is_some()
    };
    module.body(side.function).filter(is_it).collect()
}
