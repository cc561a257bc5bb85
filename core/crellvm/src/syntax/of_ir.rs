//! The types, operands and instructions of the IR as those of a hint. Whatever differs there differs here.

use std::sync::Arc;

use liftlab_ir::{self as ir, ConstData, Flags, Inst, Module, Op, TypeData, Value};

use super::{Atom, Code, Constant, Operation, Register, Tag, Type};

impl Type {
    pub fn of(module: &Module, ty: ir::Type) -> Type {
        let list = |types: &[ir::Type]| types.iter().map(|&member| Type::of(module, member)).collect();
        match &module.types[ty] {
            TypeData::Void => Type::Void,
            TypeData::Int(bits) => Type::Int(*bits),
            TypeData::Float(kind) => Type::Float(*kind),
            TypeData::Ptr(0) => Type::Pointer,
            TypeData::Named(_) => Type::Named(module.show_type(ty)[1..].into()),
            TypeData::Array { element, length } => Type::Array(*length, Arc::new(Type::of(module, *element))),
            TypeData::Struct { fields, packed: false } => Type::Struct(list(fields)),
            TypeData::Function { result, params, variadic } => {
                Type::Function(Arc::new(Type::of(module, *result)), list(params), *variadic)
            }
            _ => Type::Other(module.show_type(ty).into()),
        }
    }
}

impl Register {
    pub fn of(module: &Module, value: impl Into<Value>) -> Register {
        Register::new(Tag::Physical, &module.show(value))
    }
}

impl Atom {
    pub fn of(module: &Module, value: impl Into<Value>) -> Atom {
        let value = value.into();
        if value.is_constant() {
            Atom::Constant(constant(module, value))
        } else {
            Atom::Register(Register::of(module, value))
        }
    }
}

fn constant(module: &Module, value: Value) -> Constant {
    if let Value::Global(global) = value {
        return Constant::Global(module.show(global).into(), Type::of(module, module.global(global).ty));
    }
    let ty = module.type_of(value);
    match module.as_constant(value) {
        Some(ConstData::Int(int)) => Constant::Int(int.clone()),
        Some(ConstData::Float(bits)) if ty == ir::Type::FLOAT || ty == ir::Type::DOUBLE => {
            Constant::Float(bits.clone())
        }
        Some(ConstData::Zero) => Constant::Zero(Type::of(module, ty)),
        Some(ConstData::Undef) => Constant::Undef(Type::of(module, ty)),
        Some(ConstData::Expr(expr)) if expr.in_range.is_none() => {
            Constant::Operation(Arc::new(operation(module, expr.op, expr.flags, &expr.operands, ty)))
        }
        _ => Constant::Other(format!("{} {}", module.show_type(ty), module.show(value)).into()),
    }
}

impl Operation {
    /// `None` unless the instruction only computes, or is a load that is neither volatile nor atomic.
    pub fn of(module: &Module, inst: Inst) -> Option<Operation> {
        let op = module.op(inst);
        let is_plain_load = matches!(op, Op::Load(_)) && module.is_simple_access(inst);
        if !op.is_pure() && !is_plain_load {
            return None;
        }
        Some(operation(module, op, module.flags(inst), module.operands(inst), module.type_of(inst)))
    }
}

fn operation(module: &Module, op: Op, flags: Flags, operands: &[Value], result: ir::Type) -> Operation {
    let indices = |from: usize| operands[from..].iter().filter_map(|&index| module.as_int(index)?.to_u64()).collect();
    let code = match op {
        Op::Binary(op) => Code::Binary(op),
        Op::Float(op) => Code::Float(op),
        Op::ICmp(predicate) => Code::ICmp(predicate),
        Op::FCmp(predicate) => Code::FCmp(predicate),
        Op::Cast(op) => Code::Cast(op),
        Op::Select => Code::Select,
        Op::Load(_) => Code::Load,
        Op::Gep(element) => {
            Code::Gep { element: Type::of(module, element), in_bounds: flags.contains(Flags::INBOUNDS) }
        }
        Op::ExtractValue => Code::Extract(indices(1)),
        Op::InsertValue => Code::Insert(indices(2)),
        other => Code::Other(other.keyword()),
    };
    let values = match code {
        Code::Extract(_) => &operands[..1],
        Code::Insert(_) => &operands[..2],
        _ => operands,
    };
    let typed = |&value: &Value| (Type::of(module, module.type_of(value)), Atom::of(module, value));
    let operands = values.iter().map(typed).collect();
    Operation { code, flags: flags - Flags::INBOUNDS, operands, result: Type::of(module, result) }
}
