//! A certificate's names and terms, resolved in the two functions. What does not resolve is left out.

use liftlab_certificate::{Certificate, Fact, MAX_WIDTH, Term as Written, name_of};
use liftlab_ir::{Block, CastOp, FloatKind, Inst, Map, Op, Set, Value};

use super::Sides;
use super::claim::{Claim, Expr, Side};
use crate::symbolic::Program;

/// A callee that is followed in many places gives a value as many copies. Each costs a query, so only these are tried.
const MAX_RELATED: usize = 8;

pub(super) struct Names<'a> {
    pub sides: &'a Sides<'a>,
    /// The arguments, instructions and blocks of each side.
    locals: [Map<String, Value>; 2],
    /// The constants other than integers that either function uses, as certificates write them.
    constants: Map<String, (Side, Value)>,
    /// For a source instruction, what stands for it in the target, the likeliest first.
    counterparts: Map<Inst, Vec<Expr>>,
}

/// An instruction, with the name that it had before any call was followed.
struct FirstName {
    inst: Inst,
    name: String,
    is_copy: bool,
}

impl<'a> Names<'a> {
    pub fn new(sides: &'a Sides<'a>, certificate: &Certificate) -> Self {
        let mut names =
            Names { sides, locals: Default::default(), constants: Map::default(), counterparts: Map::default() };
        names.read(Side::Source);
        names.read(Side::Target);
        for (old, new) in &certificate.replaced {
            if let Some(Value::Inst(old)) = names.value(Side::Source, old)
                && let Some(new) = names.expr(new)
            {
                names.counterparts.entry(old).or_default().push(new);
            }
        }
        names.relate_namesakes();
        names.relate_followed();
        names
    }

    fn read(&mut self, side: Side) {
        let Program { module, function, .. } = *self.sides.program(side);
        for value in module.locals(function).filter(|&value| module.name(value).is_some()) {
            self.locals[side as usize].insert(name_of(module, value), value);
        }
        let mut seen = Set::default();
        for &operand in module.body(function).flat_map(|inst| module.operands(inst)) {
            if operand.is_constant()
                && seen.insert(operand)
                && let Written::Constant(text) = Written::source(module, operand)
            {
                self.constants.insert(text, (side, operand));
            }
        }
    }

    fn relate_namesakes(&mut self) {
        let Program { module, function, .. } = self.sides.source;
        for old in module.body(function).filter(|&inst| module.name(inst).is_some()) {
            if let Some(new) = self.local(Side::Target, &name_of(module, old)) {
                self.counterparts.entry(old).or_default().push(new);
            }
        }
    }

    /// A value that came with a followed call may have had to give up its name. It still answers to it.
    fn relate_followed(&mut self) {
        let mut targets = Map::<String, Vec<FirstName>>::default();
        for new in first_names(&self.sides.target) {
            targets.entry(new.name.clone()).or_default().push(new);
        }
        for old in first_names(&self.sides.source) {
            let Some(namesakes) = targets.get(&old.name) else { continue };
            for new in namesakes.iter().filter(|new| old.is_copy || new.is_copy).take(MAX_RELATED) {
                let new = Expr::Value(Side::Target, new.inst.into());
                let known = self.counterparts.entry(old.inst).or_default();
                if !known.contains(&new) {
                    known.push(new);
                }
            }
        }
    }

    fn value(&self, side: Side, name: &str) -> Option<Value> {
        self.locals[side as usize].get(name).copied()
    }

    /// An argument or an instruction.
    fn local(&self, side: Side, name: &str) -> Option<Expr> {
        match self.value(side, name)? {
            Value::Block(_) => None,
            value => Some(Expr::Value(side, value)),
        }
    }

    pub fn inst(&self, side: Side, name: &str) -> Option<Inst> {
        self.value(side, name)?.as_inst()
    }

    /// A block that can be reached.
    pub fn block(&self, side: Side, name: &str) -> Option<Block> {
        let block = self.value(side, name)?.as_block()?;
        if self.sides.program(side).flow.dominators.is_reachable(block) { Some(block) } else { None }
    }

    /// The source's block with the name of one of the target's.
    pub fn namesake(&self, target: Block) -> Option<Block> {
        self.block(Side::Source, &name_of(self.sides.target.module, target))
    }

    pub fn counterparts(&self, source: Inst) -> &[Expr] {
        self.counterparts.get(&source).map_or(&[], Vec::as_slice)
    }

    /// JSON's reader limits how deep terms nest.
    pub fn expr(&self, term: &Written) -> Option<Expr> {
        match term {
            Written::Source(name) => self.local(Side::Source, name),
            Written::Target(name) => self.local(Side::Target, name),
            Written::Int(int) => Some(Expr::Int(int.clone())),
            Written::Constant(text) => self.constants.get(text).map(|&(side, value)| Expr::Value(side, value)),
            Written::CountRegister => Some(Expr::Counter),
            Written::Binary(op, a, b) => Some(Expr::Binary(*op, Box::new([self.expr(a)?, self.expr(b)?]))),
            Written::Compare(predicate, a, b) => {
                Some(Expr::Compare(*predicate, Box::new([self.expr(a)?, self.expr(b)?])))
            }
            Written::Cast(op, inner, width) => cast(*op, self.expr(inner)?, *width),
            Written::Select(condition, yes, no) => {
                Some(Expr::Select(Box::new([self.expr(condition)?, self.expr(yes)?, self.expr(no)?])))
            }
            Written::Reduce(name, vector) => Some(Expr::Reduce(name.clone(), Box::new(self.expr(vector)?))),
            Written::Lane(vector, index) => Some(Expr::Lane(Box::new(self.expr(vector)?), *index)),
            Written::Stored(..) | Written::StoredAt(..) | Written::Loaded(_) | Written::Unknown(_) => None,
        }
    }

    fn in_alloca(&self, name: &str, offset: u32, value: &Written) -> Option<Claim> {
        let alloca = self.value(Side::Source, name)?.as_inst()?;
        if !matches!(self.sides.source.module.op(alloca), Op::Alloca { .. }) {
            return None;
        }
        Some(Claim::InMemory { pointer: Expr::Value(Side::Source, alloca.into()), offset, value: self.expr(value)? })
    }

    pub fn claim(&self, fact: &Fact) -> Option<Claim> {
        Some(match fact {
            Fact::Refines(Written::Stored(name, _), new) => self.in_alloca(name, 0, new)?,
            Fact::Refines(Written::StoredAt(name, offset), new) => self.in_alloca(name, *offset, new)?,
            Fact::Refines(Written::Loaded(pointer), new) => {
                Claim::InMemory { pointer: self.expr(pointer)?, offset: 0, value: self.expr(new)? }
            }
            Fact::Refines(old, new) => Claim::Refines(self.expr(old)?, self.expr(new)?),
            Fact::Holds(condition) => Claim::Holds { condition: self.expr(condition)?, unless_poison: false },
            Fact::HoldsUnlessPoison(condition) => {
                Claim::Holds { condition: self.expr(condition)?, unless_poison: true }
            }
        })
    }
}

fn first_names(Program { module, function, .. }: &Program) -> Vec<FirstName> {
    let mut found = Vec::new();
    for inst in module.body(*function).filter(|&inst| module.name(inst).is_some()) {
        let original = module.origin(inst).parent;
        found.push(FirstName { inst, name: name_of(module, original.unwrap_or(inst)), is_copy: original.is_some() });
    }
    found
}

fn cast(op: CastOp, inner: Expr, width: u32) -> Option<Expr> {
    if !(1..=MAX_WIDTH).contains(&width) {
        return None;
    }
    match op {
        CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt => {
            Some(Expr::Resize(op, Box::new(inner), width))
        }
        CastOp::SiToFp => {
            let kinds = [FloatKind::Half, FloatKind::Float, FloatKind::Double, FloatKind::Fp128];
            Some(Expr::ToFloat(Box::new(inner), kinds.into_iter().find(|kind| kind.bits() == width)?))
        }
        _ => None,
    }
}
