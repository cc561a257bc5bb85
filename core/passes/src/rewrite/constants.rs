//! Evaluating instructions on constants, where those may be addresses in globals or the contents of globals.

use liftlab_ir::meaning::{Intrinsic, Scalar};
use liftlab_ir::{
    BinaryOp, CastOp, ConstData, ConstExpr, Editor, Flags, FloatKind, Global, GlobalKind, Inst, Int, IntPredicate,
    Linkage, Module, Op, Type, TypeData, Value,
};

/// A load of more bytes than this is folded only if the initializer has a member of its very type.
const PIECED_BYTES: u64 = 64;

/// Which globals are taken to hold their initializers for ever.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Constants,
    AllVariables,
}

/// The constant that an instruction gives for these operands, of which some may be no constants.
pub fn evaluate(edit: &mut Editor, inst: Inst, operands: &[Value], trust: Trust) -> Option<Value> {
    let (op, ty) = (edit.op(inst), edit.type_of(inst));
    let absorbs = |operand: &Value| match (op, edit.as_int(*operand)) {
        (Op::Binary(BinaryOp::And | BinaryOp::Mul), Some(int)) => int.is_zero(),
        (Op::Binary(BinaryOp::Or), Some(int)) => int.is_all_ones(),
        _ => false,
    };
    match (op, operands) {
        _ if operands.iter().any(absorbs) => operands.iter().copied().find(absorbs),
        (Op::Load(_), &[pointer]) if edit.is_simple_access(inst) => load(edit, pointer, ty, trust),
        (Op::ICmp(predicate), &[a, b]) if predicate.is_equality() && edit.types.is_ptr(edit.type_of(a)) => {
            let equal = are_equal(edit, a, b)?;
            Some(edit.bool(equal == (predicate == IntPredicate::Eq)))
        }
        (Op::Call(_), [_, arguments @ ..]) => {
            let intrinsic = Intrinsic::of(&edit.as_call(inst)?)?;
            let ints: Vec<Int> = arguments.iter().map(|&a| edit.as_int(a).cloned()).collect::<Option<_>>()?;
            let result = intrinsic.evaluate(Scalar::Int(ints[0].width()), Scalar::Int(edit.width_of(inst)?), &ints)?;
            result.ok().map(|int| edit.make_int(int))
        }
        _ if !op.is_pure() && op != Op::Freeze => None,
        _ => match edit.fold(op, edit.flags(inst), ty, operands) {
            Some(value) => value.is_constant().then_some(value),
            None => address_from(edit, op, ty, operands).map(|address| address.as_constant(edit, ty)),
        },
    }
}

/// A place in a global, as a pointer or as an integer.
#[derive(Clone, Copy, PartialEq)]
pub struct Address {
    pub global: Global,
    pub offset: i64,
}

impl Address {
    pub fn of(module: &Module, constant: Value) -> Option<Address> {
        match (constant, module.as_constant(constant)) {
            (Value::Global(global), _) => Some(Address { global, offset: 0 }),
            (_, Some(ConstData::Expr(expr))) => address_from(module, expr.op, module.type_of(constant), &expr.operands),
            _ => None,
        }
    }

    /// Offsets stay within 32 bits, so that they mean the same for pointers of any width.
    fn moved(self, bytes: i64) -> Option<Address> {
        let offset = i32::try_from(self.offset.checked_add(bytes)?).ok()?.into();
        Some(Address { offset, ..self })
    }

    fn as_constant(self, edit: &mut Editor, ty: Type) -> Value {
        let (base, offset) = (Value::Global(self.global), edit.int(Type::I32, self.offset));
        let pointer = match self.offset {
            0 => base,
            _ => expression(edit, Op::Gep(Type::I8), edit.type_of(base), &[base, offset]),
        };
        if edit.types.is_ptr(ty) { pointer } else { expression(edit, Op::Cast(CastOp::PtrToInt), ty, &[pointer]) }
    }
}

fn expression(edit: &mut Editor, op: Op, ty: Type, operands: &[Value]) -> Value {
    let expr = ConstExpr { op, flags: Flags::empty(), operands: operands.into(), in_range: None };
    edit.make_constant(ty, ConstData::Expr(expr.into()))
}

fn is_address_type(module: &Module, ty: Type) -> bool {
    let bits = module.layout().pointer_bits(0);
    bits >= 32 && (ty == Type::PTR || module.types.int_width(ty) == Some(bits))
}

fn address_from(module: &Module, op: Op, ty: Type, operands: &[Value]) -> Option<Address> {
    let number = |value| module.as_int(value)?.to_i64();
    match (op, operands) {
        _ if !is_address_type(module, ty) => None,
        (Op::Gep(source), [base, indices @ ..]) => {
            let (base, (bytes, scaled)) = (Address::of(module, *base)?, module.gep_offset(source, indices)?);
            base.moved(bytes).filter(|_| scaled.is_empty())
        }
        (Op::Binary(BinaryOp::Add), &[a, b]) if number(a).is_some() => Address::of(module, b)?.moved(number(a)?),
        (Op::Binary(BinaryOp::Add), &[a, b]) => Address::of(module, a)?.moved(number(b)?),
        (Op::Binary(BinaryOp::Sub), &[a, b]) => Address::of(module, a)?.moved(number(b)?.checked_neg()?),
        (Op::Cast(CastOp::PtrToInt), &[pointer]) if module.type_of(pointer) == Type::PTR => {
            Address::of(module, pointer)
        }
        // An integer outside the global may be the address of anything else.
        (Op::Cast(CastOp::IntToPtr), &[int]) => Address::of(module, int).filter(|address| {
            let data = module.global(address.global);
            let size = if data.as_function().is_some() { 1 } else { module.types.alloc_size(data.ty) };
            u64::try_from(address.offset).is_ok_and(|offset| offset < size)
        }),
        _ => None,
    }
}

fn are_equal(module: &Module, a: Value, b: Value) -> Option<bool> {
    let is_null = |value| module.as_constant(value) == Some(&ConstData::Zero);
    let is_not_null = |value: Value| {
        let data = value.as_global().map(|global| module.global(global));
        let is_placed = |kind: &GlobalKind| matches!(kind, GlobalKind::Variable { .. } | GlobalKind::Function(_));
        data.is_some_and(|data| {
            data.linkage != Linkage::ExternWeak && data.pointer == Type::PTR && is_placed(&data.kind)
        })
    };
    match (Address::of(module, a), Address::of(module, b)) {
        (Some(a), Some(b)) => (a.global == b.global).then_some(a == b),
        _ if is_null(a) && is_null(b) => Some(true),
        _ => ((is_null(a) && is_not_null(b)) || (is_null(b) && is_not_null(a))).then_some(false),
    }
}

fn load(edit: &mut Editor, pointer: Value, ty: Type, trust: Trust) -> Option<Value> {
    let Address { global, offset } = Address::of(edit, pointer).filter(|_| !edit.types.is_scalable(ty))?;
    let data = edit.global(global);
    let contents = if trust == Trust::Constants { data.constant_contents() } else { data.initializer() };
    read(edit, contents?, u64::try_from(offset).ok()?, ty)
}

/// What a load of a type finds so many bytes into a constant.
fn read(edit: &mut Editor, whole: Value, offset: u64, ty: Type) -> Option<Value> {
    let size = edit.types.store_size(ty);
    let (part, offset) = narrow(edit, whole, offset, size, Some(ty))?;
    if edit.type_of(part) == ty {
        return Some(part).filter(|&part| !edit.is_undef_or_poison(part));
    }
    if let Some(address) = Address::of(edit, part).filter(|_| edit.type_of(part) == Type::PTR) {
        return is_address_type(edit, ty).then(|| address.as_constant(edit, ty));
    }
    if size > PIECED_BYTES {
        return None;
    }
    if let TypeData::Vector { element, length, .. } = edit.types[ty] {
        let stride = whole_bytes(edit, element)?;
        let lanes = (0..u64::from(length)).map(|lane| read(edit, part, offset + lane * stride, element));
        let lanes = lanes.collect::<Option<_>>()?;
        return Some(edit.make_constant(ty, ConstData::Aggregate(lanes)));
    }
    let mut bytes: Vec<u8> = (offset..offset + size).map(|at| read_byte(edit, part, at)).collect::<Option<_>>()?;
    if edit.layout().is_big_endian() {
        bytes.reverse();
    }
    let bits = Int::from_le_bytes(8 * size.max(1) as u32, &bytes);
    match edit.types[ty] {
        TypeData::Ptr(0) => bits.is_zero().then(|| edit.zero(ty)),
        TypeData::Int(_) => whole_bytes(edit, ty).map(|_| edit.make_int(bits)),
        TypeData::Float(_) => whole_bytes(edit, ty).map(|_| edit.make_constant(ty, ConstData::Float(bits))),
        _ => None,
    }
}

/// The size of a number whose bits are just its bytes.
fn whole_bytes(module: &Module, ty: Type) -> Option<u64> {
    let bits = module.types.bit_size(ty).filter(|_| module.types.float_kind(ty) != Some(FloatKind::PpcFp128))?;
    bits.is_multiple_of(8).then_some(bits / 8)
}

/// `None` for padding, and for a part of an address.
fn read_byte(edit: &mut Editor, whole: Value, offset: u64) -> Option<u8> {
    let (part, offset) = narrow(edit, whole, offset, 1, None)?;
    if edit.type_of(part) == Type::PTR && edit.as_constant(part) == Some(&ConstData::Zero) {
        return Some(0);
    }
    let (bytes, size) = (edit.as_bits(part)?.to_le_bytes(), whole_bytes(edit, edit.type_of(part))?);
    bytes.get(if edit.layout().is_big_endian() { size - 1 - offset } else { offset } as usize).copied()
}

/// The innermost member that holds some bytes, or the first of a wanted type, with their offset in that.
fn narrow(edit: &mut Editor, whole: Value, offset: u64, size: u64, wanted: Option<Type>) -> Option<(Value, u64)> {
    let ty = edit.type_of(whole);
    if offset.checked_add(size)? > edit.types.store_size(ty) {
        return None;
    }
    let member = |edit: &mut Editor| {
        let index = member_at(edit, ty, offset).filter(|_| Some(ty) != wanted)?;
        let (member, start) = (edit.constant_member(whole, index)?, edit.types.member_offset(ty, index)?);
        narrow(edit, member, offset - start, size, wanted)
    };
    member(edit).or(Some((whole, offset)))
}

/// The last member that begins at or before an offset.
fn member_at(module: &Module, ty: Type, offset: u64) -> Option<u64> {
    let types = &module.types;
    if types.lanes(ty).is_some() {
        whole_bytes(module, types.scalar(ty)).filter(|&bytes| bytes == types.element_stride(ty))?;
    }
    let (mut low, mut high) = (0, types.member_count(ty)?);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if types.member_offset(ty, middle)? <= offset {
            low = middle;
        } else {
            high = middle;
        }
    }
    Some(low)
}
