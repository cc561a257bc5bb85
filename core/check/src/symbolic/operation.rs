//! The value of one instruction or constant expression.

use liftlab_ir::meaning::Scalar as Kind;
use liftlab_ir::{CastOp, ConstData, Flags, Inst, Module, Op, Type, Value};

use super::arithmetic::{self, binary, compare};
use super::contract::Contract;
use super::float::Arithmetic;
use super::value::{Leaf, lane_count};
use super::{Execution, Lanes, Result, Scalar, float, leaves, unmodelled};

/// An operation for which [`Op::is_pure`] holds.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub operands: &'a [Value],
}

/// Whether an instruction's value depends on nothing but its operands and its choices.
pub(crate) fn is_repeatable(module: &Module, inst: Inst) -> bool {
    match module.op(inst) {
        Op::Call(_) => module.as_call(inst).is_some_and(|call| super::intrinsic::is_pure(&call)),
        op => op.is_pure() || matches!(op, Op::Freeze | Op::Alloca { .. }),
    }
}

impl Execution<'_> {
    /// Runs anything but a phi or a terminator.
    pub fn evaluate(&mut self, inst: Inst) -> Result<Lanes> {
        let module = self.module;
        let (op, ty, operands) = (module.op(inst), module.type_of(inst), module.operands(inst));
        if op.is_pure() || matches!(op, Op::Freeze | Op::Alloca { .. } | Op::LandingPad) {
            self.demand_metadata_of_operation(inst)?;
        }
        match op {
            _ if op.is_pure() => {
                let flags = self.flags_in_force(inst);
                let mut value = self.operate(Operation { op, flags, ty, operands })?;
                self.mix_operands(inst, &mut value)?;
                if op == Op::Cast(CastOp::IntToPtr) {
                    self.hold_to(&Contract::of_metadata(module, inst), ty, &mut value)?;
                }
                Ok(value)
            }
            Op::Freeze => self.freeze(operands[0]),
            Op::Alloca { .. } => self.allocate(inst),
            Op::Load(access) if module.is_simple_access(inst) => self.load(inst, access.align),
            Op::Store(access) if module.is_simple_access(inst) => self.store(inst, access.align).map(|()| Lanes::new()),
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) | Op::VaArg => {
                self.signal(inst)
            }
            Op::Call(_) => self.call(inst),
            Op::LandingPad => {
                Ok(self.world.determined_by("exception", &[self.state.effects.calls], &leaves(module, ty)?))
            }
            _ => unmodelled(format_args!("`{}`", op.keyword())),
        }
    }

    /// An instruction's flags, with those that its function's attributes give to every float operation. A `select` and a
    /// cast of bits only copy.
    pub(super) fn flags_in_force(&self, inst: Inst) -> Flags {
        let computes = match self.module.op(inst) {
            Op::Cast(op) => matches!(
                op,
                CastOp::FpTrunc | CastOp::FpExt | CastOp::FpToSi | CastOp::FpToUi | CastOp::SiToFp | CastOp::UiToFp
            ),
            op => matches!(op, Op::Float(_) | Op::FNeg | Op::FCmp(_) | Op::Call(_)),
        };
        self.module.flags(inst) | if computes { self.program.licences } else { Flags::empty() }
    }

    fn freeze(&mut self, operand: Value) -> Result<Lanes> {
        let leaves = leaves(self.module, self.module.type_of(operand))?;
        // Both may be frozen to anything at all.
        let mut value = match self.module.is_undef_or_poison(operand) {
            true => leaves.iter().map(|leaf| self.world.poison(leaf.width())).collect(),
            false => self.value(operand)?,
        };
        self.pick(&mut value);
        for (lane, (scalar, leaf)) in value.iter_mut().zip(leaves).enumerate() {
            if scalar.poison != self.world.no {
                let bits = self.choose("freeze", &[scalar.bits], leaf.width(), Some(lane)).unwrap_or(scalar.bits);
                // A pointer that is made up cannot access anything.
                let provenance = if leaf.is_pointer { self.world.nowhere } else { self.world.exposed };
                let kept = Scalar { poison: self.world.no, ..*scalar };
                *scalar = self.world.choose_scalar(scalar.poison, Scalar { bits, provenance, ..kept }, kept);
            }
        }
        Ok(value)
    }

    pub(super) fn operate(&mut self, operation: Operation) -> Result<Lanes> {
        let (module, Operation { op, flags, ty, operands }) = (self.module, operation);
        if op == Op::ShuffleVector {
            return self.shuffle(operands);
        }
        let inputs: Vec<Lanes> = operands.iter().map(|&operand| self.value(operand)).collect::<Result<_>>()?;
        Ok(match (op, &inputs[..]) {
            (Op::ExtractElement, [vector, index]) => self.extract_element(vector, index[0]),
            (Op::InsertElement, [vector, element, index]) => self.insert_element(vector, element[0], index[0]),
            (Op::ExtractValue, [whole, ..]) => {
                whole[self.first_leaf(operands[0], &operands[1..])?..][..leaves(module, ty)?.len()].into()
            }
            (Op::InsertValue, [whole, part, ..]) => {
                let mut whole = whole.clone();
                whole[self.first_leaf(operands[0], &operands[2..])?..][..part.len()].copy_from_slice(part);
                whole
            }
            (Op::Select, [condition, then, otherwise]) => {
                let lane = |lane: usize| {
                    let condition = condition[lane % condition.len()];
                    let chosen = self.world.choose_scalar(condition.bits, then[lane], otherwise[lane]);
                    self.world.poisoned_if(chosen, condition.poison)
                };
                let chosen = (0..then.len()).map(lane).collect();
                self.keep_float_promises(flags, ty, chosen)?
            }
            (Op::Cast(CastOp::BitCast), [value]) => match Leaf::of(module, ty)? {
                Leaf { is_pointer: true, .. } => value.clone(),
                leaf => self.world.regroup(value, leaf.width()),
            },
            _ => {
                let lane = |lane: usize| {
                    let scalars: Lanes = inputs.iter().map(|input| input[lane % input.len()]).collect();
                    self.operate_on_lane(operation, &scalars)
                };
                (0..lane_count(module, ty)).map(lane).collect::<Result<_>>()?
            }
        })
    }

    fn extract_element(&mut self, vector: &[Scalar], index: Scalar) -> Lanes {
        let mut found = self.world.poison(self.world.width(vector[0].bits));
        for (lane, &element) in vector.iter().enumerate() {
            let is_it = self.is_lane(index, lane);
            found = self.world.choose_scalar(is_it, element, found);
        }
        Lanes::from_elem(self.world.poisoned_if(found, index.poison), 1)
    }

    fn insert_element(&mut self, vector: &[Scalar], element: Scalar, index: Scalar) -> Lanes {
        let hits: Vec<_> = (0..vector.len()).map(|lane| self.is_lane(index, lane)).collect();
        let is_inside = self.world.any(&hits);
        let is_spoilt = self.world.implies(is_inside, index.poison);
        let lane = |(&old, is_it)| {
            let new = self.world.choose_scalar(is_it, element, old);
            self.world.poisoned_if(new, is_spoilt)
        };
        vector.iter().zip(hits).map(lane).collect()
    }

    fn operate_on_lane(&mut self, operation: Operation, x: &[Scalar]) -> Result<Scalar> {
        let (module, Operation { op, flags, ty, operands }) = (self.module, operation);
        let kinds = [Leaf::of(module, module.type_of(operands[0]))?.kind, Leaf::of(module, ty)?.kind];
        Ok(match (op, kinds) {
            (Op::Binary(op), _) => {
                if op.is_division() {
                    let fails = arithmetic::division_fails(self.world, op, x[0], x[1]);
                    self.undefined_if(fails);
                }
                binary(self.world, op, flags, x[0], x[1])
            }
            (Op::ICmp(predicate), _) => {
                self.tell_from_local(x[0], x[1]);
                self.tell_from_local(x[1], x[0]);
                compare(self.world, predicate, flags, x[0], x[1])
            }
            (Op::Gep(source), _) => self.element_pointer(source, flags, x)?,
            (Op::Cast(op), [Kind::Int(_), Kind::Int(width)]) => arithmetic::cast(self.world, op, flags, x[0], width),
            (Op::Cast(op), _) => self.float_arithmetic(Arithmetic::Cast(op), flags, kinds, x),
            (Op::Float(op), _) => self.float_arithmetic(Arithmetic::Binary(op), flags, kinds, x),
            (Op::FNeg, [Kind::Float(kind), _]) => self.negate(flags, kind, x[0]),
            (Op::FCmp(predicate), [Kind::Float(kind), _]) => {
                float::float_compare(self.world, predicate, flags, kind, [x[0], x[1]])
            }
            _ => return unmodelled(format_args!("`{}` on this type", op.keyword())),
        })
    }

    fn is_lane(&mut self, index: Scalar, lane: usize) -> liftlab_solver::Term {
        let fits = lane.checked_shr(self.world.width(index.bits)).unwrap_or(0) == 0;
        if fits { self.world.equals(index.bits, lane as i128) } else { self.world.no }
    }

    fn shuffle(&mut self, operands: &[Value]) -> Result<Lanes> {
        let (module, mask) = (self.module, operands[2]);
        let both = [&self.value(operands[0])?[..], &self.value(operands[1])?].concat();
        let poison = self.world.poison(self.world.width(both[0].bits));
        let pick = |lane: usize| {
            let index = match module.as_constant(mask) {
                Some(ConstData::Aggregate(indices)) => module.as_int(indices[lane])?.to_u64()?,
                Some(&ConstData::Splat(index)) => module.as_int(index)?.to_u64()?,
                Some(ConstData::Zero) => 0,
                _ => return None,
            };
            both.get(index as usize).copied()
        };
        Ok((0..leaves(module, module.type_of(mask))?.len()).map(|lane| pick(lane).unwrap_or(poison)).collect())
    }

    /// Where a member's scalars start among those of its aggregate.
    fn first_leaf(&self, whole: Value, path: &[Value]) -> Result<usize> {
        let (module, mut ty, mut first) = (self.module, self.module.type_of(whole), 0);
        for index in path.iter().filter_map(|&index| module.as_int(index)?.to_u64()) {
            for earlier in (0..index).filter_map(|earlier| module.types.member(ty, earlier)) {
                first += leaves(module, earlier)?.len();
            }
            ty = module.types.member(ty, index).unwrap_or(ty);
        }
        Ok(first)
    }
}
