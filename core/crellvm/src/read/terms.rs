//! Types, constants and expressions from Crellvm's JSON. Every pointer type is read as `ptr`.

use std::sync::Arc;

use liftlab_ir::{BinaryOp, CastOp, Flags, FloatKind, FloatOp, FloatPredicate, Int, IntPredicate, limits};

use super::Result;
use super::json::At;
use crate::syntax::{Atom, Code, Constant, Expr, Operation, Register, Scope, Tag, Type, UNSTATED};
use crate::vocabulary::{CASTS, FLOAT_TYPES};

pub(super) const TYPES: &[&str] = &[
    "IntValueType",
    "FloatValueType",
    "NamedType",
    "PtrType",
    "ArrayType",
    "VectorType",
    "StructType",
    "FunctionType",
];
pub(super) const CONSTANTS: &[&str] = &[
    "ConstInt",
    "ConstFloat",
    "ConstUndef",
    "ConstZeroInitializer",
    "ConstNull",
    "ConstGlobalVarAddr",
    "ConstDataVector",
    "ConstExpr",
];
pub(super) const EXPRESSIONS: &[&str] = &["Var", "Const", "Insn", "Rhs"];
pub(super) const VALUES: &[&str] = &["Id", "ConstVal"];

impl At<'_> {
    pub fn scope(&self) -> Result<Scope> {
        Ok(if self.one_of(&["Source", "Target"])? == "Source" { Scope::Source } else { Scope::Target })
    }

    pub fn register(&self) -> Result<Register> {
        let name = self.field("name")?.text()?;
        let tag = match self.field("tag")?.one_of(&["Physical", "Previous", "Ghost"])? {
            "Physical" => Tag::Physical,
            "Previous" => Tag::Previous,
            _ => Tag::Ghost,
        };
        Ok(Register::new(tag, name))
    }

    pub fn count(&self) -> Result<u64> {
        u64::try_from(self.integer()?).or_else(|_| self.expected("a number that is not negative"))
    }

    /// `["IntType", 8]` or `["Size", 8]`.
    pub fn width(&self, tag: &str) -> Result<u32> {
        let bits = self.variant(&[tag])?.1;
        match u32::try_from(bits.integer()?) {
            Ok(width @ 1..=limits::INTEGER_BITS) => Ok(width),
            _ => bits.expected("the width of an integer"),
        }
    }

    pub fn literal(&self) -> Result<Int> {
        Ok(Int::signed(self.field("int_type")?.width("IntType")?, self.field("int_value")?.integer()?))
    }

    fn float_kind(&self) -> Result<FloatKind> {
        let known = FLOAT_TYPES.iter().find(|(_, word)| self.json == word);
        known.map_or_else(|| self.expected("a type of floats"), |&(kind, _)| Ok(kind))
    }

    pub fn ty(&self) -> Result<Type> {
        if self.json == "VoidType" {
            return Ok(Type::Void);
        }
        let list = |types: At| types.item(0)?.items()?.iter().map(At::ty).collect::<Result<Arc<[Type]>>>();
        let (tag, payload) = self.variant(TYPES)?;
        Ok(match tag {
            "IntValueType" => Type::Int(payload.width("IntType")?),
            "FloatValueType" => Type::Float(payload.float_kind()?),
            "NamedType" => Type::Named(payload.text()?.into()),
            "PtrType" if payload.item(0)?.integer()? == 0 => Type::Pointer,
            "ArrayType" => Type::Array(payload.item(0)?.count()?, Arc::new(payload.item(1)?.ty()?)),
            "StructType" => Type::Struct(list(payload)?),
            "FunctionType" => {
                let is_variadic = payload.item(2)?.json == true;
                Type::Function(Arc::new(payload.item(0)?.ty()?), list(payload.item(1)?)?, is_variadic)
            }
            _ => Type::Other(self.json.to_string().into()),
        })
    }

    pub fn constant(&self) -> Result<Constant> {
        let (tag, payload) = self.variant(CONSTANTS)?;
        let other = || Constant::Other(self.json.to_string().into());
        Ok(match tag {
            "ConstInt" => Constant::Int(payload.literal()?),
            "ConstFloat" => {
                let number = payload.field("float_value")?.text()?.parse::<f64>();
                match (payload.field("float_type")?.float_kind()?, number) {
                    (FloatKind::Float, Ok(number)) => Constant::Float(Int::new(32, (number as f32).to_bits().into())),
                    (FloatKind::Double, Ok(number)) => Constant::Float(Int::new(64, number.to_bits())),
                    _ => other(),
                }
            }
            "ConstUndef" => Constant::Undef(payload.ty()?),
            "ConstZeroInitializer" => Constant::Zero(payload.ty()?),
            "ConstNull" => Constant::Zero(Type::Pointer),
            "ConstGlobalVarAddr" => {
                Constant::Global(payload.field("var_id")?.text()?.into(), payload.field("var_type")?.ty()?)
            }
            "ConstExpr" => Constant::Operation(Arc::new(payload.constant_expression()?)),
            _ => other(),
        })
    }

    fn constant_expression(&self) -> Result<Operation> {
        let (tag, fields) = self.variant(&[
            "ConstExprBitcast",
            "ConstExprInttoptr",
            "ConstExprPtrtoint",
            "ConstExprBinaryOp",
            "ConstExprGetElementPtr",
        ])?;
        let mut parts = Vec::new();
        for key in if tag == "ConstExprBinaryOp" { &["v1", "v2"][..] } else { &["v"] } {
            parts.push(fields.field(key)?.constant()?);
        }
        let (code, result) = match tag {
            "ConstExprBinaryOp" => {
                (Code::Binary(fields.field("opcode")?.word("Bop", BinaryOp::from_keyword)?), type_of(&parts[0]))
            }
            "ConstExprGetElementPtr" => {
                for index in fields.field("idxlist")?.items()? {
                    parts.push(index.constant()?);
                }
                let in_bounds = fields.field("is_inbounds")?.json == true;
                (Code::Gep { element: fields.field("srcelemty")?.ty()?, in_bounds }, Type::Pointer)
            }
            "ConstExprInttoptr" => (Code::Cast(CastOp::IntToPtr), Type::Pointer),
            "ConstExprPtrtoint" => (Code::Cast(CastOp::PtrToInt), fields.field("dstty")?.ty()?),
            _ => (Code::Cast(CastOp::BitCast), fields.field("dstty")?.ty()?),
        };
        let operands = parts.into_iter().map(|part| (type_of(&part), Atom::Constant(part))).collect();
        Ok(Operation { code, flags: fields.flags()?.unwrap_or_default(), operands, result })
    }

    pub fn value(&self) -> Result<Atom> {
        match self.variant(VALUES)? {
            ("Id", register) => register.register().map(Atom::Register),
            (_, constant) => constant.constant().map(Atom::Constant),
        }
    }

    pub fn expression(&self) -> Result<Expr> {
        Ok(match self.variant(EXPRESSIONS)? {
            ("Var", register) => Expr::Atom(Atom::Register(register.register()?)),
            ("Const", constant) => Expr::Atom(Atom::Constant(constant.constant()?)),
            ("Insn", instruction) => Expr::Operation(Arc::new(instruction.instruction()?)),
            (_, pair) => Expr::Definition(pair.item(0)?.register()?.name, pair.item(1)?.scope()?),
        })
    }

    /// An opcode or a predicate, as in `BopAdd`.
    fn word<T>(&self, prefix: &str, from_keyword: fn(&str) -> Option<T>) -> Result<T> {
        let known = self.text()?.strip_prefix(prefix).and_then(|word| from_keyword(&word.to_lowercase()));
        known.map_or_else(|| self.expected(&format!("a known word that begins with {prefix}")), Ok)
    }

    /// Our own field of an operation, which Crellvm skips.
    fn flags(&self) -> Result<Option<Flags>> {
        let Some(field) = self.optional("flags") else { return Ok(None) };
        let flags: Option<Flags> = field.text()?.split_whitespace().map(Flags::from_keyword).collect();
        flags.map_or_else(|| field.expected("flags, such as \"nuw nsw\""), |flags| Ok(Some(flags)))
    }

    fn instruction(&self) -> Result<Operation> {
        let tag = self.item(0)?;
        let fields = self.item(1)?;
        let ty = |key: &str| fields.field(key)?.ty();
        let value = |key: &str| fields.field(key)?.value();
        let of_two =
            |code: Code| Ok(Operation::of_two(code, ty("operandtype")?, value("operand1")?, value("operand2")?));
        let indices = || fields.field("idx")?.items()?.iter().map(At::count).collect::<Result<Vec<u64>>>();
        let plain = |code, operands, result| Operation { code, flags: Flags::empty(), operands, result };
        let operation = match tag.text()? {
            "BinaryOp" => of_two(Code::Binary(fields.field("opcode")?.word("Bop", BinaryOp::from_keyword)?))?,
            "FloatBinaryOp" => of_two(Code::Float(fields.field("opcode")?.word("Bop", FloatOp::from_keyword)?))?,
            "ICmpInst" => of_two(Code::ICmp(fields.field("predicate")?.word("Cond", IntPredicate::from_keyword)?))?,
            "FCmpInst" => of_two(Code::FCmp(fields.field("predicate")?.word("CondF", FloatPredicate::from_keyword)?))?,
            "LoadInst" => return Ok(Operation::load(ty("valtype")?, value("ptrvalue")?)),
            "SelectInst" => {
                let condition = (Type::Int(1), value("cond")?);
                let operands = vec![condition, (ty("valty")?, value("trueval")?), (ty("valty")?, value("falseval")?)];
                plain(Code::Select, operands, ty("valty")?)
            }
            "GetElementPtrInst" => {
                let mut operands = vec![(Type::Pointer, value("ptr")?)];
                for index in fields.field("indexes")?.items()? {
                    operands.push((Type::Int(index.item(0)?.width("Size")?), index.item(1)?.value()?));
                }
                let in_bounds = fields.field("is_inbounds")?.json == true;
                plain(Code::Gep { element: ty("ty")?, in_bounds }, operands, Type::Pointer)
            }
            "ExtractValueInst" => {
                plain(Code::Extract(indices()?), vec![(ty("aggrty")?, value("aggrv")?)], ty("retty")?)
            }
            "InsertValueInst" => {
                let operands = vec![(ty("aggrty")?, value("aggrv")?), (ty("argty")?, value("argv")?)];
                plain(Code::Insert(indices()?), operands, ty("aggrty")?)
            }
            other => match CASTS.iter().find(|(_, word)| *word == other) {
                Some(&(cast, _)) => plain(Code::Cast(cast), vec![(ty("fromty")?, value("v")?)], ty("toty")?),
                None => return tag.expected("a kind of instruction, such as BinaryOp"),
            },
        };
        Ok(Operation { flags: fields.flags()?.unwrap_or(UNSTATED), ..operation })
    }
}

fn type_of(constant: &Constant) -> Type {
    match constant {
        Constant::Int(value) => Type::Int(value.width()),
        Constant::Float(bits) => Type::Float(if bits.width() == 32 { FloatKind::Float } else { FloatKind::Double }),
        Constant::Undef(ty) | Constant::Zero(ty) => ty.clone(),
        Constant::Global(..) => Type::Pointer,
        Constant::Operation(operation) => operation.result.clone(),
        Constant::Other(text) => Type::Other(text.clone()),
    }
}
