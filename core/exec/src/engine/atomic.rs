//! Atomic updates. There is one thread, so orderings mean nothing, and a weak `cmpxchg` never fails by chance.

use liftlab_ir::meaning::{self, Scalar};
use liftlab_ir::{AtomicOp, Inst};

use super::Engine;
use crate::datum::lane_width;
use crate::pure::each_lane;
use crate::{Datum, Pointer, Result, Stop};

impl Engine<'_> {
    /// `atomicrmw`
    pub(super) fn update(&mut self, inst: Inst, op: AtomicOp, place: Pointer, operand: &Datum) -> Result<Datum> {
        let (types, ty) = (&self.module.types, self.module.type_of(inst));
        let old = self.load(inst, place, ty)?;
        let new = each_lane(types, ty, |lane| {
            Ok(match (op, old.lane(lane), operand.lane(lane), Scalar::of(types, types.scalar(ty))) {
                (AtomicOp::Xchg, _, new, _) => new.clone(),
                (_, Datum::Bits(old), Datum::Bits(operand), Some(scalar)) => {
                    meaning::atomic_update(op, scalar, old, operand).map_or(Datum::Poison, Datum::Bits)
                }
                _ => Datum::Poison,
            })
        })?;
        self.state.memory.store_checked(types, place, ty, &new).map(|()| old)
    }

    /// `cmpxchg`
    pub(super) fn exchange(&mut self, inst: Inst, place: Pointer, expected: &Datum, new: &Datum) -> Result<Datum> {
        let (types, ty) = (&self.module.types, self.module.type_of(self.module.operands(inst)[1]));
        let (old, width) = (self.load(inst, place, ty)?, lane_width(types, ty));
        let compared = old.to_bits(width).zip(expected.to_bits(width));
        let (found, expected) = compared.ok_or_else(|| Stop::undefined("`cmpxchg` compares poison"))?;
        if found == expected {
            self.state.memory.store_checked(types, place, ty, new)?;
        }
        Ok(Datum::Aggregate(vec![old, Datum::int(1, (found == expected).into())]))
    }
}
