//! The constant folder. What an operation computes is defined in [`meaning`]; this only finds its operands.

use smallvec::SmallVec;

use crate::meaning::{self, Abnormal, FloatClass, Intrinsic, Scalar};
use crate::{CastOp, ConstData, Editor, Flags, Inst, Int, Module, Op, Type, TypeData, Value};

impl Editor {
    /// The value of an operation, if constant operands decide it. Undefined behaviour is never folded, and neither is
    /// `undef`, which is no single value.
    #[inline]
    pub fn fold(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Cast(_), &[value]) if self.type_of(value) == ty => Some(value),
            (_, [first, ..]) if !first.is_constant() => None,
            _ => self.fold_constants(op, flags, ty, operands),
        }
    }

    fn fold_constants(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Select, &[condition, yes, no]) => Some(if self.as_int(condition)?.is_zero() { no } else { yes }),
            (Op::Freeze, &[value]) => self.as_bits(value).map(|_| value),
            (Op::Cast(CastOp::IntToPtr), &[value]) => self.as_int(value)?.is_zero().then(|| self.zero(ty)),
            (Op::Cast(CastOp::PtrToInt), &[value]) => {
                (self.as_constant(value) == Some(&ConstData::Zero)).then(|| self.zero(ty))
            }
            (Op::ExtractValue | Op::ExtractElement, [aggregate, indices @ ..]) => indices
                .iter()
                .try_fold(*aggregate, |whole, &index| self.constant_member(whole, self.as_int(index)?.to_u64()?)),
            _ => {
                let bits: SmallVec<[Int; 2]> =
                    operands.iter().map(|&a| self.as_bits(a).cloned()).collect::<Option<_>>()?;
                let outcome = self.evaluate_operation(op, flags, self.type_of(*operands.first()?), ty, &bits)?;
                self.outcome_as_constant(ty, outcome)
            }
        }
    }

    /// The value of an instruction or of a call to a pure intrinsic, if constant operands decide it.
    #[inline]
    pub fn fold_inst(&mut self, inst: Inst) -> Option<Value> {
        match (self.op(inst), self.operands(inst)) {
            (Op::Cast(_), &[value]) if self.type_of(value) == self.type_of(inst) => Some(value),
            (Op::Load(_) | Op::Store(_) | Op::Phi, _) => None,
            (Op::Call(_), [_, first, ..]) | (_, [first, ..]) if !first.is_constant() => None,
            _ => self.fold_constant_inst(inst),
        }
    }

    fn fold_constant_inst(&mut self, inst: Inst) -> Option<Value> {
        let ty = self.type_of(inst);
        if let Some(call) = self.as_call(inst) {
            let intrinsic = Intrinsic::of(&call).filter(|_| !self.op(inst).is_terminator())?;
            let arguments: Vec<Int> =
                call.arguments.iter().map(|&a| self.as_bits(a).cloned()).collect::<Option<_>>()?;
            let from = Scalar::of(&self.types, self.type_of(*call.arguments.first()?))?;
            let to = Scalar::of(&self.types, ty)?;
            let outcome = without_subnormals(from, &arguments, to, intrinsic.evaluate(from, to, &arguments)?)?;
            return self.outcome_as_constant(ty, outcome);
        }
        let operands: SmallVec<[Value; 4]> = SmallVec::from_slice(self.operands(inst));
        self.fold(self.op(inst), self.flags(inst), ty, &operands)
    }

    /// A member of a constant struct, array or vector.
    pub fn constant_member(&mut self, aggregate: Value, index: u64) -> Option<Value> {
        let whole = self.type_of(aggregate);
        let ty = self.types.member(whole, index).filter(|_| Some(index) < self.types.member_count(whole))?;
        match self.as_constant(aggregate)? {
            ConstData::Aggregate(members) => Some(members[index as usize]),
            ConstData::Splat(member) => Some(*member),
            ConstData::Bytes(bytes) => Some(self.int(ty, bytes[index as usize].into())),
            uniform @ (ConstData::Zero | ConstData::Undef | ConstData::Poison) => {
                Some(self.make_constant(ty, uniform.clone()))
            }
            _ => None,
        }
    }

    fn outcome_as_constant(&mut self, ty: Type, outcome: Result<Int, Abnormal>) -> Option<Value> {
        match (outcome, &self.types[ty]) {
            (Ok(bits), TypeData::Int(_)) => Some(self.make_constant(ty, ConstData::Int(bits))),
            (Ok(bits), TypeData::Float(_)) => Some(self.make_constant(ty, ConstData::Float(bits))),
            (Err(Abnormal::Poison), _) => Some(self.poison(ty)),
            _ => None,
        }
    }
}

impl Module {
    /// What a scalar instruction gives for operands with these bits. `None` for any other instruction.
    pub fn evaluate(&self, inst: Inst, operands: &[Int]) -> Option<Result<Int, Abnormal>> {
        let from = self.type_of(*self.operands(inst).first()?);
        self.evaluate_operation(self.op(inst), self.flags(inst), from, self.type_of(inst), operands)
    }

    fn evaluate_operation(
        &self,
        op: Op,
        flags: Flags,
        from: Type,
        to: Type,
        operands: &[Int],
    ) -> Option<Result<Int, Abnormal>> {
        let (from, to) = (Scalar::of(&self.types, from)?, Scalar::of(&self.types, to)?);
        let outcome = match (op, from, operands) {
            (Op::Binary(op), _, [a, b]) => meaning::binary(op, flags, a, b),
            (Op::ICmp(predicate), _, [a, b]) => meaning::icmp(predicate, flags, a, b).map(Int::from_bool),
            (Op::Cast(op), from, [a]) => meaning::cast(op, flags, from, to, a),
            (Op::Float(op), Scalar::Float(kind), [a, b]) => meaning::float_binary(op, flags, kind, a, b),
            (Op::FNeg, Scalar::Float(kind), [a]) => meaning::fneg(flags, kind, a),
            (Op::FCmp(predicate), Scalar::Float(kind), [a, b]) => {
                meaning::fcmp(predicate, flags, kind, a, b).map(Int::from_bool)
            }
            _ => return None,
        };
        if matches!(op, Op::Cast(CastOp::BitCast) | Op::FNeg) {
            Some(outcome)
        } else {
            without_subnormals(from, operands, to, outcome)
        }
    }
}

type Outcome = Result<Int, Abnormal>;

/// A function may be compiled to flush subnormal floats to zero, so arithmetic on them is left to run.
fn without_subnormals(from: Scalar, operands: &[Int], to: Scalar, outcome: Outcome) -> Option<Outcome> {
    let subnormal = FloatClass::NEGATIVE_SUBNORMAL | FloatClass::POSITIVE_SUBNORMAL;
    let is_subnormal = |scalar, bits: &Int| matches!(scalar, Scalar::Float(kind) if meaning::classify(kind, bits).intersects(subnormal));
    let involves_one = operands.iter().any(|bits| is_subnormal(from, bits))
        || outcome.as_ref().is_ok_and(|bits| is_subnormal(to, bits));
    (!involves_one).then_some(outcome)
}
