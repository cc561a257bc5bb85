//! Facts and expressions for people to read. Types are left out where the operands tell them.

use std::fmt::{Display, Formatter, Result};

use super::{Atom, Code, Constant, Expr, Fact, Operation, Register, Tag, Type};

fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.tag {
            Tag::Physical => write!(f, "{}", self.name),
            Tag::Previous => write!(f, "{}′", self.name),
            Tag::Ghost => write!(f, "ghost({})", self.name),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Type::Void => write!(f, "void"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float(kind) => write!(f, "{}", kind.keyword()),
            Type::Pointer => write!(f, "ptr"),
            Type::Named(name) => write!(f, "%{name}"),
            Type::Array(length, element) => write!(f, "[{length} x {element}]"),
            Type::Struct(fields) => write!(f, "{{ {} }}", listed(fields.iter())),
            Type::Function(result, parameters, _) => write!(f, "{result} ({})", listed(parameters.iter())),
            Type::Other(text) => write!(f, "{text}"),
        }
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Constant::Int(value) if value.width() == 1 => write!(f, "{}", value.is_one()),
            Constant::Int(value) => write!(f, "{value}"),
            Constant::Float(bits) if bits.width() == 32 => write!(f, "{:?}", f32::from_bits(bits.low_u64() as u32)),
            Constant::Float(bits) => write!(f, "{:?}", f64::from_bits(bits.low_u64())),
            Constant::Undef(_) => write!(f, "undef"),
            Constant::Zero(Type::Pointer) => write!(f, "null"),
            Constant::Zero(_) => write!(f, "zeroinitializer"),
            Constant::Global(text, _) | Constant::Other(text) => write!(f, "{text}"),
            Constant::Operation(operation) => write!(f, "({operation})"),
        }
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Atom::Register(register) => register.fmt(f),
            Atom::Constant(constant) => constant.fmt(f),
        }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (keyword, detail) = match &self.code {
            Code::Binary(op) => (op.keyword(), ""),
            Code::Float(op) => (op.keyword(), ""),
            Code::ICmp(predicate) => ("icmp", predicate.keyword()),
            Code::FCmp(predicate) => ("fcmp", predicate.keyword()),
            Code::Cast(op) => (op.keyword(), ""),
            Code::Select => ("select", ""),
            Code::Load => ("load", ""),
            Code::Gep { in_bounds, .. } => ("gep", if *in_bounds { "inbounds" } else { "" }),
            Code::Extract(_) => ("extractvalue", ""),
            Code::Insert(_) => ("insertvalue", ""),
            Code::Other(keyword) => (*keyword, ""),
        };
        for word in [keyword, detail].into_iter().chain(self.flags.keywords()).filter(|word| !word.is_empty()) {
            write!(f, "{word} ")?;
        }
        write!(f, "{}", listed(self.operands.iter().map(|(_, atom)| atom)))?;
        match &self.code {
            Code::Cast(_) => write!(f, " to {}", self.result),
            Code::Extract(indices) | Code::Insert(indices) => write!(f, ", {}", listed(indices)),
            _ => Ok(()),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Expr::Atom(atom) => atom.fmt(f),
            Expr::Operation(operation) => operation.fmt(f),
            Expr::Definition(name, _) => write!(f, "the definition of {name}"),
        }
    }
}

impl Display for Fact {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Fact::Lessdef(_, a, b) => write!(f, "{a} ≥ {b}"),
            Fact::Defined(_, _, register) => write!(f, "{register} is defined"),
            Fact::Diffblock(_, a, b) => write!(f, "{a} and {b} are apart"),
            Fact::Unique(_, register) => write!(f, "{register} is unique"),
            Fact::Private(_, register) => write!(f, "{register} is private"),
            Fact::Maydiff(register) => write!(f, "{register} may differ"),
        }
    }
}
