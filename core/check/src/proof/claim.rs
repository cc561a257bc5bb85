//! What may be claimed at a cut, and what that means in the states of the two sides.

use liftlab_ir::{BinaryOp, CastOp, Flags, FloatKind, Inst, Int, IntPredicate, Op, OrderedSet, Set, Value};
use liftlab_solver::Term;

use super::{Sides, refinement};
use crate::symbolic::{
    Choice, Execution, Guide, Lanes, Program, Result, Scalar, State, World, binary, compare, promise, reduce, whole,
};

/// Enough to get from the total of a vector loop, or of its remainder, to the load that it starts with.
const NEAREST_OPERANDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Source,
    Target,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    Value(Side, Value),
    Int(Int),
    /// The target's count register.
    Counter,
    Binary(BinaryOp, Box<[Expr; 2]>),
    Compare(IntPredicate, Box<[Expr; 2]>),
    /// To an integer of this width. Only `sext` keeps the sign.
    Resize(CastOp, Box<Expr>, u32),
    Select(Box<[Expr; 3]>),
    /// From a signed integer.
    ToFloat(Box<Expr>, FloatKind),
    /// Of a vector's lanes, by the operation of this name.
    Reduce(String, Box<Expr>),
    Lane(Box<Expr>, u32),
}

/// Something that may hold at a pair of points.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Claim {
    Refines(Expr, Expr),
    /// The second pointer refines the first, or has its address and was made from an integer.
    StandsFor(Expr, Expr),
    Holds {
        condition: Expr,
        unless_poison: bool,
    },
    /// The value refines what the source's memory holds so many bytes from the pointer.
    InMemory {
        pointer: Expr,
        offset: u32,
        value: Expr,
    },
}

impl Sides<'_> {
    pub(super) fn program(&self, side: Side) -> &Program<'_> {
        if side == Side::Source { &self.source } else { &self.target }
    }
}

/// The states of the source and of the target.
pub(super) type States<'a> = [&'a State; 2];

impl Expr {
    fn parts(&self) -> &[Expr] {
        match self {
            Expr::Binary(_, parts) | Expr::Compare(_, parts) => &parts[..],
            Expr::Select(parts) => &parts[..],
            Expr::Resize(_, part, _) | Expr::ToFloat(part, _) | Expr::Reduce(_, part) | Expr::Lane(part, _) => {
                std::slice::from_ref(part)
            }
            Expr::Value(..) | Expr::Int(_) | Expr::Counter => &[],
        }
    }

    /// Whether every value that it mentions passes a test.
    pub fn all_values(&self, test: &dyn Fn(Side, Value) -> bool) -> bool {
        match *self {
            Expr::Value(side, value) => test(side, value),
            _ => self.parts().iter().all(|part| part.all_values(test)),
        }
    }

    /// The same, and it does not mention the count register.
    pub fn is_made_of(&self, test: &dyn Fn(Side, Value) -> bool) -> bool {
        match *self {
            Expr::Value(side, value) => test(side, value),
            Expr::Counter => false,
            _ => self.parts().iter().all(|part| part.is_made_of(test)),
        }
    }

    pub fn is_of_target(&self) -> bool {
        self.all_values(&|side, value| side == Side::Target || value.is_constant())
    }

    /// The text decides this and the next. Terms fold in other ways on an arrival than at the next start, and a claim
    /// must mean the same at both.
    fn is_pointer(&self, sides: &Sides) -> bool {
        if let Expr::Binary(BinaryOp::Add, parts) = self {
            return parts[0].is_pointer(sides);
        }
        let Expr::Value(side, value) = *self else { return false };
        let module = sides.program(side).module;
        module.types.is_ptr(module.type_of(value))
    }

    /// The earliest of the target's loads that it is made from, among its nearest operands.
    fn first_load(&self, Program { module, flow, .. }: &Program) -> Option<Inst> {
        let mut expr = self;
        while let Some(part) = expr.parts().first() {
            expr = part;
        }
        let Expr::Value(Side::Target, Value::Inst(first)) = *expr else { return None };
        let is_load = |inst: &Inst| matches!(module.op(*inst), Op::Load(_));
        let mut insts = OrderedSet::from_iter([first]);
        for next in 0..NEAREST_OPERANDS {
            if let Some(&inst) = insts.get_index(next).filter(|inst| !is_load(inst)) {
                insts.extend(module.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            }
        }
        let loads =
            insts.into_iter().filter(|inst| is_load(inst) && flow.dominators.is_reachable(module.block_of(*inst)));
        loads.min_by_key(|&load| flow.position(module.block_of(load)))
    }

    /// The alloca or the global that it is an offset from.
    pub fn object(&self, world: &mut World, sides: &Sides, states: States) -> Option<Scalar> {
        if let Expr::Binary(BinaryOp::Add, parts) = self {
            return parts[0].object(world, sides, states);
        }
        let Expr::Value(side, mut value) = *self else { return None };
        let (program, mut seen) = (sides.program(side), Set::default());
        while let Some((Op::Gep(_) | Op::Cast(CastOp::BitCast), _, operands)) = program.module.as_operation(value)
            && seen.insert(value)
        {
            value = operands[0];
        }
        match value {
            Value::Inst(alloca) => program.locals.get(&alloca).map(|local| local.pointer),
            Value::Global(_) => program.value_in(world, states[side as usize], value).ok()?.first().copied(),
            _ => None,
        }
    }

    /// `None` if its types do not fit, or a value is not modelled.
    pub fn evaluate(&self, world: &mut World, sides: &Sides, states: States) -> Option<Lanes> {
        if let Expr::Value(side, value) = *self {
            return sides.program(side).value_in(world, states[side as usize], value).ok();
        }
        if let Expr::Reduce(name, vector) = self {
            let lanes = vector.evaluate(world, sides, states)?;
            return Some(Lanes::from_elem(reduce(world, name, &lanes)?, 1));
        }
        if let Expr::Lane(vector, index) = self {
            return Some(Lanes::from_elem(*vector.evaluate(world, sides, states)?.get(*index as usize)?, 1));
        }
        let mut operands = Vec::new();
        for part in self.parts() {
            let [only] = part.evaluate(world, sides, states)?[..] else { return None };
            operands.push(only);
        }
        let are_alike = |a: Scalar, b: Scalar| world.width(a.bits) == world.width(b.bits);
        let scalar = match (self, &operands[..]) {
            (Expr::Int(value), _) => {
                let bits = world.integer(value);
                world.number(bits)
            }
            (Expr::Counter, _) => states[1].effects.counter,
            // A pointer that is moved by some bytes stays with its allocation.
            (&Expr::Binary(op, _), &[a, b]) if are_alike(a, b) && self.is_pointer(sides) => {
                Scalar { provenance: a.provenance, ..binary(world, op, Flags::empty(), a, b) }
            }
            (&Expr::Binary(op, _), &[a, b]) if are_alike(a, b) => binary(world, op, Flags::empty(), a, b),
            (&Expr::Compare(predicate, _), &[a, b]) if are_alike(a, b) => {
                compare(world, predicate, Flags::empty(), a, b)
            }
            (&Expr::Resize(op, _, width), &[a]) => Scalar {
                bits: world.resize(a.bits, width, op == CastOp::SExt),
                poison: a.poison,
                provenance: world.exposed,
            },
            (&Expr::ToFloat(_, kind), &[a]) if world.width(a.bits) <= 64 => Scalar {
                bits: whole::float_from_signed(world, kind, a.bits),
                poison: a.poison,
                provenance: world.exposed,
            },
            (Expr::Select(_), &[condition, a, b]) if are_alike(a, b) && world.width(condition.bits) == 1 => {
                let chosen = world.choose_scalar(condition.bits, a, b);
                world.poisoned_if(chosen, condition.poison)
            }
            _ => return None,
        };
        Some(Lanes::from_elem(scalar, 1))
    }
}

impl Claim {
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Claim::Refines(a, b) | Claim::StandsFor(a, b) | Claim::InMemory { pointer: a, value: b, .. } => vec![a, b],
            Claim::Holds { condition, .. } => vec![condition],
        }
    }

    /// A claim that makes no sense is false.
    pub fn evaluate(&self, world: &mut World, sides: &Sides, states: States) -> Result<Term> {
        let mut values = Vec::new();
        for expr in self.exprs() {
            let Some(value) = expr.evaluate(world, sides, states) else { return Ok(world.no) };
            values.push(value);
        }
        let values: Vec<&[Scalar]> = values.iter().map(|lanes| &lanes[..]).collect();
        Ok(match (self, &values[..]) {
            (Claim::Refines(..), &[old, new]) => refinement::values(world, old, new),
            (Claim::StandsFor(..), &[&[old], &[new]]) => stands_for(world, old, new),
            (&Claim::Holds { unless_poison, .. }, &[&[value]]) if world.width(value.bits) == 1 => {
                if unless_poison {
                    world.or(value.bits, value.poison)
                } else {
                    world.unless(value.bits, value.poison)
                }
            }
            (Claim::InMemory { pointer: written, value: loaded, offset }, &[&[pointer], &[value]])
                if world.width(pointer.bits) == world.pointer_bits =>
            {
                let pointer = further(world, pointer, *offset);
                let mut guide = Imitator(value.bits);
                let state = State::new(states[0].effects.clone());
                let (object, leaf) =
                    (written.object(world, sides, states), (world.width(value.bits), loaded.is_pointer(sides)));
                let mut execution = Execution::new(world, &sides.source, &mut guide, state, false)?;
                if object.is_some_and(|object| !execution.has_memory_at(object)) {
                    return Ok(world.no);
                }
                let (found, is_within) = execution.peek(pointer, object, leaf)?;
                // One that was made from an integer has no allocation of its own to be outside of.
                let may_be_read = [is_within, world.is_exposed(pointer.provenance)];
                let may_be_read = world.any(&may_be_read);
                let is_outside = world.not(may_be_read);
                let holds = refinement::values(world, &[found], &[value]);
                // A hoisted load keeps its tags, and is spoilt wherever the source's will be.
                let is_spoilt = match loaded.first_load(&sides.target) {
                    Some(load) => promise::spoils(world, &sides.target, load, pointer.bits),
                    None => world.no,
                };
                world.any(&[holds, is_spoilt, pointer.poison, is_outside])
            }
            _ => world.no,
        })
    }
}

pub(super) fn further(world: &mut World, pointer: Scalar, bytes: u32) -> Scalar {
    let bytes = world.terms.int(world.pointer_bits, bytes.into());
    Scalar { bits: world.terms.add(pointer.bits, bytes), ..pointer }
}

fn stands_for(world: &mut World, old: Scalar, new: Scalar) -> Term {
    let same_address = refinement::values(world, &[Scalar { provenance: new.provenance, ..old }], &[new]);
    let either = [old.poison, world.eq(old.provenance, new.provenance), world.is_exposed(new.provenance)];
    let reaches_as_much = world.any(&either);
    world.and(same_address, reaches_as_much)
}

/// Reads these bits wherever memory is uninitialized.
struct Imitator(Term);

impl Guide for Imitator {
    fn choose(&mut self, world: &mut World, choice: Choice) -> Option<Term> {
        Some(world.resize(self.0, choice.width, false))
    }
}
