//! Reductions: a variable that each trip combines with something else, by one operation whose order does not matter.

use liftlab_ir::meaning::Intrinsic;
use liftlab_ir::{
    BinaryOp, Block, CastOp, ConstData, Editor, Flags, FloatOp, Inst, Int, IntPredicate, Module, Op, OrderedSet, Type,
    Value,
};

use super::body::Body;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Integer(BinaryOp),
    /// `smax`, `smin`, `umax` or `umin`.
    Extreme(Intrinsic),
    Float(FloatOp),
}

pub(super) struct Reduction {
    pub operation: Operation,
    /// The phi, and all that the loop computes from it. A lane has only a part of each, so their flags do not hold there.
    pub chain: OrderedSet<Inst>,
    /// Of an extreme that is written as `if (x > m) m = x`: the choice, and `x`.
    pub pick: Option<(Inst, Value)>,
}

impl Reduction {
    pub fn of(module: &Module, body: &Body, phi: Inst) -> Option<Reduction> {
        let next = body.next(module, phi).as_inst()?;
        let mut chain = OrderedSet::from_iter([phi]);
        let mut done = 0;
        while let Some(&member) = chain.get_index(done) {
            done += 1;
            for user in module.users(member) {
                if body.insts.contains(&user) {
                    chain.insert(user);
                } else if member != next {
                    return None;
                }
            }
        }
        if !chain.contains(&next) {
            return None;
        }
        if let Some((extreme, candidate)) = compared_and_picked(module, body, phi, next) {
            return Some(Reduction {
                operation: Operation::Extreme(extreme),
                chain: OrderedSet::from_iter([phi, next]),
                pick: Some((next, candidate)),
            });
        }
        let mut operations = Vec::new();
        for &member in chain.iter().skip(1) {
            if !passes_on(module, body, &chain, member) {
                operations.push(operation(module, &chain, member)?);
            }
        }
        let operation = *operations.first()?;
        // The lower bits of a sum depend on the lower bits alone, but those of a maximum do not.
        let changes_width = chain.iter().any(|&member| module.type_of(member) != module.type_of(phi));
        if operations.iter().any(|&other| other != operation)
            || (changes_width && !matches!(operation, Operation::Integer(_)))
        {
            return None;
        }
        Some(Reduction { operation, chain, pick: None })
    }

    /// An operation on floats that may not be regrouped.
    pub fn strict_member(&self, module: &Module) -> Option<Inst> {
        let is_strict = |&member: &Inst| {
            matches!(module.op(member), Op::Float(_) | Op::Call(_)) && !module.flags(member).contains(Flags::REASSOC)
        };
        if let Operation::Float(_) = self.operation { self.chain.iter().copied().find(is_strict) } else { None }
    }
}

/// Whether an instruction only chooses among members of the chain, or changes the width of one and loses none of the
/// phi's bits.
fn passes_on(module: &Module, body: &Body, chain: &OrderedSet<Inst>, inst: Inst) -> bool {
    let is_member = |value: &Value| value.as_inst().is_some_and(|inst| chain.contains(&inst));
    match (module.op(inst), module.operands(inst)) {
        (Op::Phi, _) => !body.is_header_phi(module, inst) && module.incoming(inst).all(|entry| is_member(&entry.0)),
        (Op::Select, [condition, yes, no]) => !is_member(condition) && is_member(yes) && is_member(no),
        (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), _) => {
            module.width_of(inst) >= module.width_of(chain[0])
        }
        _ => false,
    }
}

/// How an instruction combines one member of the chain with something else.
fn operation(module: &Module, chain: &OrderedSet<Inst>, inst: Inst) -> Option<Operation> {
    let call = module.as_call(inst);
    let operands = call.as_ref().map_or(module.operands(inst), |call| call.arguments);
    let is_member = |&index: &usize| operands[index].as_inst().is_some_and(|inst| chain.contains(&inst));
    let [index] = (0..operands.len()).filter(is_member).collect::<Vec<_>>()[..] else { return None };
    match (module.op(inst), call.as_ref().and_then(Intrinsic::of), index) {
        (Op::Binary(op), ..) if op.is_commutative() => Some(Operation::Integer(op)),
        (Op::Binary(BinaryOp::Sub), _, 0) => Some(Operation::Integer(BinaryOp::Add)),
        (Op::Float(op @ (FloatOp::Add | FloatOp::Mul)), ..) => Some(Operation::Float(op)),
        (Op::Float(FloatOp::Sub), _, 0) | (_, Some(Intrinsic::FMulAdd | Intrinsic::Fma), 2) => {
            Some(Operation::Float(FloatOp::Add))
        }
        (_, Some(extreme @ (Intrinsic::SMax | Intrinsic::SMin | Intrinsic::UMax | Intrinsic::UMin)), _) => {
            Some(Operation::Extreme(extreme))
        }
        _ => None,
    }
}

/// The extreme that `if (x > m) m = x` finds, and its `x`. It may be written with a branch or a select, and with any order.
fn compared_and_picked(module: &Module, body: &Body, phi: Inst, next: Inst) -> Option<(Intrinsic, Value)> {
    let (condition, yes, no) = as_choice(module, body, next)?;
    let (Op::ICmp(predicate), _, &[a, b]) = module.as_operation(condition)? else { return None };
    let old = Value::Inst(phi);
    let (compared, predicate) = if b == old { (a, predicate) } else { (b, predicate.swapped()) };
    let (picked, predicate) = if no == old { (yes, predicate) } else { (no, predicate.negated()) };
    // The phi's two uses are then the comparison and the choice, and nothing else in the loop sees a lane's own extreme.
    let is_alone = module.uses(phi).count() == 2
        && module.has_one_use(condition)
        && module.users(next).all(|user| user == phi || !body.insts.contains(&user));
    let has_both = (a == old || b == old) && (yes == old || no == old);
    if !is_alone || !has_both || module.width_of(phi).is_none() || !body.are_equal(module, compared, picked) {
        return None;
    }
    match predicate {
        IntPredicate::Sgt | IntPredicate::Sge => Some((Intrinsic::SMax, compared)),
        IntPredicate::Slt | IntPredicate::Sle => Some((Intrinsic::SMin, compared)),
        IntPredicate::Ugt | IntPredicate::Uge => Some((Intrinsic::UMax, compared)),
        IntPredicate::Ult | IntPredicate::Ule => Some((Intrinsic::UMin, compared)),
        IntPredicate::Eq | IntPredicate::Ne => None,
    }
}

/// A select, or the only phi after an `if` that does nothing else: its condition, and its values for true and for false.
fn as_choice(module: &Module, body: &Body, inst: Inst) -> Option<(Value, Value, Value)> {
    if let (Op::Select, &[condition, yes, no]) = (module.op(inst), module.operands(inst)) {
        return Some((condition, yes, no));
    }
    let join = module.block_of(inst);
    if !module.phis(join).eq([inst]) || body.is_header_phi(module, inst) {
        return None;
    }
    let head = body.dominators.idom(join)?;
    let (condition, yes, no) = module.conditional_branch(head)?;
    // An arm may load again what the head has loaded.
    let is_harmless = |inst: Inst| {
        let repeats = |earlier: Inst| body.are_equal(module, earlier.into(), inst.into());
        module.op(inst) == Op::Br || module.is_speculatable(inst) || module.insts(head).any(repeats)
    };
    let value_by = |arm: Block| match module.single_predecessor(arm) {
        _ if arm == join => module.incoming_from(inst, head),
        Some(_) if module.insts(arm).all(is_harmless) => module.incoming_from(inst, arm),
        _ => None,
    };
    Some((condition, value_by(yes)?, value_by(no)?))
}

impl Operation {
    pub fn keyword(self) -> &'static str {
        match self {
            Operation::Integer(op) => op.keyword(),
            Operation::Extreme(extreme) => extreme.keyword(),
            Operation::Float(op) => op.keyword(),
        }
    }

    /// What changes nothing when it is combined with a value.
    pub fn identity(self, edit: &mut Editor, ty: Type) -> Value {
        let width = edit.types.bit_size(ty).expect("a reduction is of scalars") as u32;
        let bits = match self {
            Operation::Integer(BinaryOp::Mul) => Int::one(width),
            Operation::Integer(BinaryOp::And) | Operation::Extreme(Intrinsic::UMin) => Int::all_ones(width),
            Operation::Extreme(Intrinsic::SMax) => Int::signed_min(width),
            Operation::Extreme(Intrinsic::SMin) => Int::signed_max(width),
            Operation::Integer(_) | Operation::Extreme(_) => Int::zero(width),
            // Adding +0 would turn -0 into +0.
            Operation::Float(FloatOp::Add) => {
                let zero = edit.zero(ty);
                return edit.fold(Op::FNeg, Flags::empty(), ty, &[zero]).expect("it is a constant");
            }
            Operation::Float(_) => {
                let one = edit.int(Type::I32, 1);
                return edit.fold(Op::Cast(CastOp::SiToFp), Flags::empty(), ty, &[one]).expect("it is a constant");
            }
        };
        edit.make_constant(ty, ConstData::Int(bits))
    }
}
