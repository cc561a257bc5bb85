//! Crellvm's JSON for what a hint is made of. It has no opaque pointer, so `ptr` is spelt as `i8*`.

use std::fmt::Display;

use liftlab_ir::{CastOp, Flags, FloatKind, Inst, Int, Module, Op};

use super::Obstacle;
use crate::syntax::{Atom, Code, Constant, Expr, Fact, Field, Operation, Place, Position, Range, Register, Rule, Type};
use crate::vocabulary::{CASTS, FLOAT_TYPES};

type Spelt = Result<String, Obstacle>;

const BYTE: &str = r#"["IntValueType",["IntType",8]]"#;

fn unspeakable<T>(what: impl Display) -> Result<T, Obstacle> {
    Err(format!("Crellvm has no spelling for `{what}`"))
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("a string has a JSON form")
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

fn record(fields: &[(&str, String)]) -> String {
    format!("{{{}}}", Vec::from_iter(fields.iter().map(|(key, value)| format!("\"{key}\":{value}"))).join(","))
}

fn variant(tag: &str, payload: impl Display) -> String {
    format!("[\"{tag}\",{payload}]")
}

/// A variant without a payload, such as a scope or a tag, whose name in Rust is Crellvm's.
fn bare(name: impl std::fmt::Debug) -> String {
    format!("\"{name:?}\"")
}

pub(super) fn position(at: &Position) -> String {
    let index = match &at.place {
        Place::Phis { from } => variant("Phinode", record(&[("prev_block_name", quoted(from))])),
        Place::Command { index, result } => {
            variant("Command", record(&[("index", index.to_string()), ("register_name", quoted(result))]))
        }
    };
    record(&[("scope", bare(at.scope)), ("block_name", quoted(&at.block)), ("instr_index", index)])
}

pub(super) fn propagation(claim: &Fact, range: &Range) -> Spelt {
    let range = match range {
        Range::Global => quoted("Global"),
        Range::Bounds(from, ends) => match &ends[..] {
            [end] => variant("Bounds", list([position(from), position(end)])),
            _ => variant("BoundSet", list([position(from), list(ends.iter().map(position))])),
        },
    };
    Ok(record(&[("propagate", fact(claim)?), ("propagate_range", range)]))
}

fn fact(claim: &Fact) -> Spelt {
    let (tag, scope, mut fields) = match claim {
        Fact::Maydiff(own) => return Ok(variant("Maydiff", register(own))),
        Fact::Defined(scope, of, own) => {
            let undef = Atom::Constant(Constant::Undef(of.clone()));
            return fact(&Fact::Lessdef(*scope, undef.expr(), Atom::Register(own.clone()).expr()));
        }
        Fact::Lessdef(scope, a, b) => ("Lessdef", scope, vec![("lhs", expression(a)?), ("rhs", expression(b)?)]),
        Fact::Diffblock(scope, a, b) => ("Diffblock", scope, vec![("lhs", value(a)?), ("rhs", value(b)?)]),
        Fact::Unique(scope, own) => ("Unique", scope, vec![("register_name", quoted(&own.name))]),
        Fact::Private(scope, own) => ("Private", scope, vec![("p", register(own))]),
    };
    fields.push(("scope", bare(scope)));
    Ok(variant(tag, record(&fields)))
}

pub(super) fn placed_rule(at: &Position, rule: &Rule) -> Spelt {
    let mut fields = Vec::new();
    for (key, content) in &rule.fields {
        fields.push((&**key, field(content)?));
    }
    Ok(list([position(at), variant(&rule.name, record(&fields))]))
}

fn field(content: &Field) -> Spelt {
    match content {
        Field::Expr(expr) => expression(expr),
        Field::Value(atom) => value(atom),
        Field::Register(own) => Ok(register(own)),
        Field::Constant(known) => constant(known),
        Field::Literal(number) => literal(number),
        Field::Type(of) => ty(of),
        Field::Size(bits) => Ok(variant("Size", bits)),
        Field::Word(word) => Ok(quoted(word)),
    }
}

fn register(own: &Register) -> String {
    record(&[("name", quoted(&own.name)), ("tag", bare(own.tag))])
}

fn value(atom: &Atom) -> Spelt {
    Ok(match atom {
        Atom::Register(own) => variant("Id", register(own)),
        Atom::Constant(known) => variant("ConstVal", constant(known)?),
    })
}

fn expression(expr: &Expr) -> Spelt {
    Ok(match expr {
        Expr::Atom(Atom::Register(own)) => variant("Var", register(own)),
        Expr::Atom(Atom::Constant(known)) => variant("Const", constant(known)?),
        Expr::Operation(operation) => variant("Insn", instruction(operation)?),
        Expr::Definition(..) => unreachable!("only the reader makes an abbreviation"),
    })
}

/// `half` is among Crellvm's words, and yet stops its validator.
fn float_type(kind: FloatKind) -> Spelt {
    match FLOAT_TYPES.iter().find(|(known, _)| *known == kind && kind != FloatKind::Half) {
        Some((_, word)) => Ok(quoted(word)),
        None => unspeakable(kind.keyword()),
    }
}

fn ty(of: &Type) -> Spelt {
    let types =
        |members: &[Type]| Ok::<_, Obstacle>(list([list(members.iter().map(ty).collect::<Result<Vec<_>, _>>()?)]));
    Ok(match of {
        Type::Void => quoted("VoidType"),
        Type::Int(bits) => variant("IntValueType", variant("IntType", bits)),
        Type::Float(kind) => variant("FloatValueType", float_type(*kind)?),
        Type::Pointer => variant("PtrType", format!("[0,{BYTE}]")),
        Type::Named(name) => variant("NamedType", quoted(name)),
        // Crellvm reads a length into 63 bits.
        Type::Array(length, element) if *length < 1 << 62 => {
            variant("ArrayType", list([length.to_string(), ty(element)?]))
        }
        Type::Struct(fields) => variant("StructType", types(fields)?),
        Type::Function(result, parameters, is_variadic) => variant(
            "FunctionType",
            list([ty(result)?, types(parameters)?, is_variadic.to_string(), parameters.len().to_string()]),
        ),
        _ => return unspeakable(of),
    })
}

fn literal(number: &Int) -> Spelt {
    let Some(digits) = number.to_i64() else { return unspeakable(format!("{number:?}")) };
    Ok(record(&[("int_value", quoted(&digits.to_string())), ("int_type", variant("IntType", number.width()))]))
}

fn constant(known: &Constant) -> Spelt {
    Ok(match known {
        Constant::Int(number) => variant("ConstInt", literal(number)?),
        Constant::Float(bits) => {
            let (kind, number) = match bits.width() {
                32 => (FloatKind::Float, f32::from_bits(bits.low_u64() as u32).into()),
                _ => (FloatKind::Double, f64::from_bits(bits.low_u64())),
            };
            if !number.is_finite() {
                return unspeakable(known);
            }
            variant(
                "ConstFloat",
                record(&[("float_value", format!("\"{number:e}\"")), ("float_type", float_type(kind)?)]),
            )
        }
        Constant::Undef(of) => variant("ConstUndef", ty(of)?),
        Constant::Zero(Type::Pointer) => variant("ConstNull", format!("[0,{BYTE}]")),
        Constant::Zero(of) => variant("ConstZeroInitializer", ty(of)?),
        Constant::Global(name, of) => {
            variant("ConstGlobalVarAddr", record(&[("var_id", quoted(name)), ("var_type", ty(of)?)]))
        }
        Constant::Operation(operation) => variant("ConstExpr", constant_expression(operation)?),
        Constant::Other(text) => return unspeakable(text),
    })
}

fn constant_expression(operation: &Operation) -> Spelt {
    let mut parts = Vec::new();
    for (_, atom) in &operation.operands {
        let Atom::Constant(part) = atom else { unreachable!("a constant is made of constants") };
        parts.push(constant(part)?);
    }
    let first = parts.remove(0);
    let result = ("dstty", ty(&operation.result)?);
    let (tag, mut fields) = match &operation.code {
        Code::Cast(CastOp::IntToPtr) => ("ConstExprInttoptr", vec![("v", first), result]),
        Code::Cast(CastOp::PtrToInt) => ("ConstExprPtrtoint", vec![("v", first), result]),
        Code::Binary(op) => {
            let opcode = field(&Field::word("Bop", op.keyword()))?;
            ("ConstExprBinaryOp", vec![("opcode", opcode), ("v1", first), ("v2", parts.remove(0))])
        }
        Code::Gep { element, in_bounds } => {
            let in_bounds = ("is_inbounds", in_bounds.to_string());
            (
                "ConstExprGetElementPtr",
                vec![("srcelemty", ty(element)?), result, ("v", first), ("idxlist", list(parts)), in_bounds],
            )
        }
        _ => return unspeakable(operation),
    };
    if !operation.flags.is_empty() {
        fields.push(flags(operation.flags));
    }
    Ok(variant(tag, record(&fields)))
}

/// A field of our own, which Crellvm skips.
fn flags(all: Flags) -> (&'static str, String) {
    ("flags", quoted(&Vec::from_iter(all.keywords()).join(" ")))
}

fn instruction(operation: &Operation) -> Spelt {
    let at = |index: usize| value(operation.operand(index));
    let type_at = |index: usize| ty(&operation.operands[index].0);
    let of_two = |key: &'static str, word: String| {
        Ok::<_, Obstacle>(vec![(key, word), ("operandtype", type_at(0)?), ("operand1", at(0)?), ("operand2", at(1)?)])
    };
    let word = |prefix: &str, keyword: &str| field(&Field::word(prefix, keyword));
    let numbers = |indices: &[u64]| ("idx", list(indices.iter().map(u64::to_string)));
    let result = ty(&operation.result)?;
    let (tag, mut fields) = match &operation.code {
        Code::Binary(op) => ("BinaryOp", of_two("opcode", word("Bop", op.keyword())?)?),
        Code::Float(op) => ("FloatBinaryOp", of_two("opcode", word("Bop", op.keyword())?)?),
        Code::ICmp(predicate) => ("ICmpInst", of_two("predicate", word("Cond", predicate.keyword())?)?),
        Code::FCmp(predicate) => ("FCmpInst", of_two("predicate", format!("\"CondF{}\"", predicate.keyword()))?),
        Code::Select => {
            ("SelectInst", vec![("cond", at(0)?), ("valty", result), ("trueval", at(1)?), ("falseval", at(2)?)])
        }
        // The walk has each fact about a load with this alignment too.
        Code::Load => {
            let fields =
                [("pointertype", type_at(0)?), ("valtype", result), ("ptrvalue", at(0)?), ("align", "1".to_owned())];
            return Ok(variant("LoadInst", record(&fields)));
        }
        Code::Gep { element, in_bounds } => {
            let mut indexes = Vec::new();
            for (of, index) in &operation.operands[1..] {
                let Type::Int(bits) = of else { return unspeakable(of) };
                indexes.push(list([variant("Size", bits), value(index)?]));
            }
            let mut fields = vec![("ty", ty(element)?), ("retty", BYTE.to_owned()), ("ptr", at(0)?)];
            fields.extend([("indexes", list(indexes)), ("is_inbounds", in_bounds.to_string())]);
            ("GetElementPtrInst", fields)
        }
        Code::Extract(indices) => {
            ("ExtractValueInst", vec![("aggrty", type_at(0)?), ("aggrv", at(0)?), numbers(indices), ("retty", result)])
        }
        Code::Insert(indices) => {
            let fields =
                vec![("aggrty", result), ("aggrv", at(0)?), ("argty", type_at(1)?), ("argv", at(1)?), numbers(indices)];
            ("InsertValueInst", fields)
        }
        Code::Cast(op) => match CASTS.iter().find(|(known, _)| known == op) {
            Some(&(_, tag)) => (tag, vec![("fromty", type_at(0)?), ("v", at(0)?), ("toty", result)]),
            None => return unspeakable(op.keyword()),
        },
        Code::Other(keyword) => return unspeakable(keyword),
    };
    fields.push(flags(operation.flags));
    Ok(variant(tag, record(&fields)))
}

/// Refuses an instruction that Crellvm's validator does not know, or that has a type which would stop it.
pub(super) fn check_known(module: &Module, inst: Inst) -> Result<(), Obstacle> {
    let values = module.operands(inst).iter().copied().filter(|operand| operand.as_block().is_none());
    for value in values.chain([inst.into()]) {
        ty(&Type::of(module, module.type_of(value)))?;
    }
    match module.op(inst) {
        Op::Load(access) | Op::Store(access) if access.ordering.is_some() => unspeakable("atomic"),
        op @ (Op::Cast(CastOp::PtrToAddr | CastOp::AddrSpaceCast) | Op::FNeg) => unspeakable(op.keyword()),
        Op::Phi | Op::Alloca { .. } | Op::Load(_) | Op::Store(_) | Op::Call(_) => Ok(()),
        Op::Br | Op::CondBr | Op::Switch | Op::Ret | Op::Unreachable => Ok(()),
        op if op.is_pure() => Ok(()),
        op => unspeakable(op.keyword()),
    }
}
