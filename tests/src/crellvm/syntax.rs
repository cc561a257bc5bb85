//! The expressions and facts that Crellvm reasons with, from a hint's JSON and from the IR.

use std::collections::BTreeSet;

use liftlab_ir::{ConstData, Flags, Inst, Module, Op, Value};
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    Physical,
    Previous,
    Ghost,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expr {
    Register(Tag, String),
    /// In a spelling that is the same from JSON as from the IR.
    Constant(String),
    /// An operation such as `add i32` or `load i8 align 1`, and its operands.
    Apply(String, Vec<Expr>),
}

impl Expr {
    pub fn mentions(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        match self {
            Expr::Apply(_, operands) => operands.iter().any(test),
            _ => test(self),
        }
    }

    pub fn map(&self, change: &impl Fn(&Expr) -> Expr) -> Expr {
        match self {
            Expr::Apply(head, operands) => Expr::Apply(head.clone(), operands.iter().map(change).collect()),
            _ => change(self),
        }
    }

    pub fn previous(&self) -> Expr {
        self.map(&|atom| match atom {
            Expr::Register(Tag::Physical, name) => Expr::Register(Tag::Previous, name.clone()),
            other => other.clone(),
        })
    }

    pub fn loaded_pointer(&self) -> Option<&Expr> {
        if let Expr::Apply(head, operands) = self { head.starts_with("load").then(|| &operands[0]) } else { None }
    }

    pub fn load(ty: &str, align: u64, pointer: Expr) -> Expr {
        Expr::Apply(format!("load {ty} align {align}"), vec![pointer])
    }

    pub fn undef(ty: &str) -> Expr {
        Expr::Constant(format!("{ty} undef"))
    }

    pub fn of_value(module: &Module, value: Value) -> Expr {
        let ty = module.show_type(module.type_of(value));
        Expr::Constant(match module.as_constant(value) {
            None if value.is_constant() => module.show(value),
            None => return Expr::Register(Tag::Physical, module.show(value)),
            Some(ConstData::Int(int)) => format!("{int:?}"),
            Some(ConstData::Float(bits)) if bits.width() == 32 => {
                format!("float {:?}", f64::from(f32::from_bits(bits.low_u64() as u32)))
            }
            Some(ConstData::Float(bits)) if bits.width() == 64 => {
                format!("double {:?}", f64::from_bits(bits.low_u64()))
            }
            Some(ConstData::Zero) => format!("{ty} zero"),
            Some(ConstData::Expr(expr)) => {
                format!(
                    "{} {:?}",
                    expr.op.keyword(),
                    Vec::from_iter(expr.operands.iter().map(|&part| Expr::of_value(module, part)))
                )
            }
            Some(_) => format!("{ty} {}", module.show(value)),
        })
    }

    /// `None` for a call, an alloca, a store or a terminator.
    pub fn of_inst(module: &Module, inst: Inst) -> Option<Expr> {
        let operands: Vec<Expr> =
            module.operands(inst).iter().map(|&operand| Expr::of_value(module, operand)).collect();
        let (op, ty) = (module.op(inst), module.show_type(module.type_of(inst)));
        let first = module.show_type(module.type_of(*module.operands(inst).first()?));
        let head = match op {
            Op::Load(access) => return Some(Expr::load(&ty, access.align.bytes(), operands[0].clone())),
            Op::ICmp(predicate) => format!("icmp {} {first}", predicate.keyword()),
            Op::FCmp(predicate) => format!("fcmp f{} {first}", predicate.keyword()),
            Op::Cast(_) => format!("{} {first} to {ty}", op.keyword()),
            Op::Gep(source) => {
                format!("gep {} {}", module.flags(inst).contains(Flags::INBOUNDS), module.show_type(source))
            }
            _ if op.is_pure() => format!("{} {ty}", op.keyword()),
            _ => return None,
        };
        Some(Expr::Apply(head, operands))
    }

    /// An expression, a value or a register.
    pub fn of_json(json: &Json) -> Expr {
        match (json[0].as_str(), &json[1]) {
            (Some("Var" | "Id"), register) => Expr::of_json(register),
            (Some("Const" | "ConstVal"), constant) => constant_of_json(constant),
            (Some("Insn"), inst) => inst_of_json(text(&inst[0]), &inst[1]),
            (Some(other), _) => panic!("the walk does not know `{other}`"),
            (None, _) => {
                let tags = [("Physical", Tag::Physical), ("Previous", Tag::Previous), ("Ghost", Tag::Ghost)];
                Expr::Register(
                    tags.into_iter().find(|tag| json["tag"] == tag.0).expect("a register has a tag").1,
                    text(&json["name"]).into(),
                )
            }
        }
    }
}

pub fn text(json: &Json) -> &str {
    json.as_str().expect("a string is due here")
}

pub fn list(json: &Json) -> &[Json] {
    json.as_array().expect("a list is due here")
}

/// `BopAdd` as `add`.
pub fn keyword(json: &Json) -> String {
    text(json).trim_start_matches("Bop").trim_start_matches("Cond").to_lowercase()
}

pub fn type_of_json(json: &Json) -> String {
    let payload = &json[1];
    match text(&json[0]) {
        "IntValueType" => format!("i{}", payload[1]),
        "FloatValueType" => text(payload).trim_end_matches("Type").to_lowercase(),
        "PtrType" => "ptr".into(),
        "NamedType" => format!("%{}", text(payload)),
        "ArrayType" => format!("[{} x {}]", payload[0], type_of_json(&payload[1])),
        "StructType" => format!("{{ {} }}", Vec::from_iter(list(&payload[0]).iter().map(type_of_json)).join(", ")),
        other => panic!("the walk does not know `{other}`"),
    }
}

pub fn int_of_json(literal: &Json) -> Expr {
    Expr::Constant(format!("i{} {}", literal["int_type"][1], text(&literal["int_value"])))
}

fn constant_of_json(json: &Json) -> Expr {
    let payload = &json[1];
    Expr::Constant(match text(&json[0]) {
        "ConstInt" => return int_of_json(payload),
        "ConstUndef" => return Expr::undef(&type_of_json(payload)),
        "ConstFloat" => {
            let number: f64 = text(&payload["float_value"]).parse().expect("a float is decimal");
            format!("{} {number:?}", text(&payload["float_type"]).trim_end_matches("Type").to_lowercase())
        }
        "ConstNull" => "ptr zero".into(),
        "ConstZeroInitializer" => format!("{} zero", type_of_json(payload)),
        "ConstGlobalVarAddr" => text(&payload["var_id"]).into(),
        "ConstExpr" if payload[0] == "ConstExprGetElementPtr" => {
            let parts = [&payload[1]["v"]].into_iter().chain(list(&payload[1]["idxlist"]));
            format!("getelementptr {:?}", Vec::from_iter(parts.map(constant_of_json)))
        }
        other => panic!("the walk does not know `{other}`"),
    })
}

fn inst_of_json(tag: &str, fields: &Json) -> Expr {
    let (ty, value) = (|key: &str| type_of_json(&fields[key]), |key: &str| Expr::of_json(&fields[key]));
    let pair = || vec![value("operand1"), value("operand2")];
    let (head, operands) = match tag {
        "BinaryOp" | "FloatBinaryOp" => (format!("{} {}", keyword(&fields["opcode"]), ty("operandtype")), pair()),
        "ICmpInst" | "FCmpInst" => {
            (format!("{} {} {}", tag[..4].to_lowercase(), keyword(&fields["predicate"]), ty("operandtype")), pair())
        }
        "SelectInst" => (format!("select {}", ty("valty")), vec![value("cond"), value("trueval"), value("falseval")]),
        "LoadInst" => {
            return Expr::load(&ty("valtype"), fields["align"].as_u64().expect("it is a number"), value("ptrvalue"));
        }
        "GetElementPtrInst" => {
            let indices = list(&fields["indexes"]).iter().map(|index| Expr::of_json(&index[1]));
            (format!("gep {} {}", fields["is_inbounds"], ty("ty")), [value("ptr")].into_iter().chain(indices).collect())
        }
        "ExtractValueInst" | "InsertValueInst" => {
            let inserts = tag == "InsertValueInst";
            let indices = list(&fields["idx"]).iter().map(|index| Expr::Constant(format!("i32 {index}")));
            let operands = [value("aggrv")].into_iter().chain(inserts.then(|| value("argv"))).chain(indices).collect();
            (
                format!(
                    "{} {}",
                    tag.trim_end_matches("Inst").to_lowercase(),
                    ty(if inserts { "aggrty" } else { "retty" })
                ),
                operands,
            )
        }
        _ => (
            format!("{} {} to {}", tag.trim_end_matches("Inst").to_lowercase(), ty("fromty"), ty("toty")),
            vec![value("v")],
        ),
    };
    Expr::Apply(head, operands)
}

pub const SOURCE: usize = 0;
pub const TARGET: usize = 1;

/// What is known at a point.
#[derive(Clone, Debug, Default)]
pub struct Invariant {
    /// For each side, the pairs `a ≥ b`.
    pub lessdef: [BTreeSet<(Expr, Expr)>; 2],
    pub unique: BTreeSet<Expr>,
    pub private: BTreeSet<Expr>,
    pub maydiff: BTreeSet<Expr>,
}

impl Invariant {
    pub fn is_shared(&self, expr: &Expr) -> bool {
        !expr.mentions(&|atom| self.maydiff.contains(atom))
    }

    pub fn has(&self, side: usize, a: &Expr, b: &Expr) -> bool {
        self.lessdef[side].contains(&(a.clone(), b.clone()))
    }

    pub fn add_equal(&mut self, side: usize, a: Expr, b: Expr) {
        self.lessdef[side].extend([(a.clone(), b.clone()), (b, a)]);
    }

    pub fn drop_facts(&mut self, side: usize, doomed: impl Fn(&Expr) -> bool) {
        self.lessdef[side].retain(|(a, b)| !doomed(a) && !doomed(b));
    }

    fn is_bridged(&self, a: &Expr, b: &Expr) -> bool {
        let mut from_a = self.lessdef[SOURCE].iter().filter(|fact| fact.0 == *a);
        from_a.any(|(_, middle)| self.is_shared(middle) && self.has(TARGET, middle, b))
    }

    pub fn matches(&self, a: &Expr, b: &Expr) -> bool {
        (self.is_shared(b) && (a == b || self.has(SOURCE, a, b)))
            || (self.is_shared(a) && self.has(TARGET, a, b))
            || self.is_bridged(a, b)
    }

    pub fn reduce(&mut self) {
        let defined: BTreeSet<&Expr> = self.lessdef[SOURCE].iter().map(|fact| &fact.0).collect();
        let equal: Vec<Expr> =
            defined.into_iter().filter(|x| self.maydiff.contains(x) && self.is_bridged(x, x)).cloned().collect();
        equal.iter().for_each(|register| _ = self.maydiff.remove(register));
    }

    /// Something that `next` claims and this does not give.
    pub fn shortfall(&self, next: &Invariant) -> Option<String> {
        let lessdef = |side: usize| {
            next.lessdef[side].difference(&self.lessdef[side]).next().map(|fact| format!("{fact:?} on side {side}"))
        };
        let unique = || next.unique.difference(&self.unique).chain(next.private.difference(&self.private)).next();
        (lessdef(SOURCE).or_else(|| lessdef(TARGET)))
            .or_else(|| unique().map(|register| format!("that {register:?} is unique and private")))
            .or_else(|| {
                self.maydiff.difference(&next.maydiff).next().map(|register| format!("that {register:?} is shared"))
            })
    }
}
