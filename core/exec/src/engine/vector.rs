//! The intrinsics that work across the lanes of vectors, or access memory under a mask.

use liftlab_ir::meaning::{self, Scalar};
use liftlab_ir::{Flags, Inst, Int};

use super::Engine;
use super::general::{pointer_of, size_of};
use super::intrinsics::wrong_types;
use crate::builtin::{Reduction, VectorOp};
use crate::datum::lane_width;
use crate::pure::{each_lane, settle};
use crate::{Datum, Pointer, Result};

impl Engine<'_> {
    pub(super) fn vector_intrinsic(&mut self, op: VectorOp, inst: Inst, arguments: &[Datum]) -> Result<Datum> {
        let (types, ty) = (&self.module.types, self.module.type_of(inst));
        // Before LLVM 22, masked accesses have their alignment as an argument in the middle.
        match (op, arguments) {
            (VectorOp::Reduce(reduction), _) => self.reduce(reduction, inst, arguments),
            (VectorOp::MaskedLoad, [from, .., mask, fallback]) => {
                each_lane(types, ty, |lane| match active_place(from, mask, lane, lane_width(types, ty))? {
                    Some(place) => {
                        self.touch(inst, place, types.store_size(types.scalar(ty)), false);
                        self.load(inst, place, types.scalar(ty))
                    }
                    None => Ok(fallback.lane(lane).clone()),
                })
            }
            (VectorOp::MaskedStore, [value, to, .., mask]) => {
                let element = types.scalar(self.first_type(inst));
                for (lane, value) in value.lanes().iter().enumerate() {
                    if let Some(place) = active_place(to, mask, lane, lane_width(types, element))? {
                        self.touch(inst, place, types.store_size(element), true);
                        self.state.memory.store_checked(types, place, element, value)?;
                    }
                }
                Ok(Datum::VOID)
            }
            (VectorOp::Reverse, [vector]) => Ok(Datum::Aggregate(vector.lanes().iter().rev().cloned().collect())),
            (VectorOp::Steps, []) => each_lane(types, ty, |lane| Ok(Datum::int(lane_width(types, ty), lane as u64))),
            (VectorOp::ActiveLanes, [Datum::Bits(base), Datum::Bits(count)]) => each_lane(types, ty, |lane| {
                Ok(Datum::int(1, (base.low_u128() + (lane as u128) < count.low_u128()).into()))
            }),
            (VectorOp::Extract, [vector, Datum::Bits(start)]) => {
                each_lane(types, ty, |lane| Ok(vector.lane(lane.saturating_add(start.low_u64() as usize)).clone()))
            }
            (VectorOp::Insert, [vector, part, Datum::Bits(start)]) => each_lane(types, ty, |lane| {
                Ok(part.lanes().get(lane.wrapping_sub(start.low_u64() as usize)).unwrap_or(vector.lane(lane)).clone())
            }),
            _ => Err(wrong_types()),
        }
    }

    /// Combines the start value, if there is one, and the lanes, in order.
    fn reduce(&mut self, reduction: Reduction, inst: Inst, arguments: &[Datum]) -> Result<Datum> {
        let (scalar, flags) = (Scalar::of(&self.module.types, self.module.type_of(inst)), self.module.flags(inst));
        let lanes: Option<Vec<&Int>> = arguments.iter().flat_map(Datum::lanes).map(Datum::as_bits).collect();
        let Some((scalar, [first, rest @ ..])) = scalar.zip(lanes.as_deref()) else { return Ok(Datum::Poison) };
        let mut total = (*first).clone();
        for &lane in rest {
            let outcome = match (reduction, scalar) {
                _ if lane.width() != scalar.width() || total.width() != scalar.width() => None,
                (Reduction::Integer(op), Scalar::Int(_)) => Some(meaning::binary(op, Flags::empty(), &total, lane)),
                (Reduction::Float(op), Scalar::Float(kind)) => {
                    Some(meaning::float_binary(op, flags, kind, &total, lane))
                }
                (Reduction::Extreme(intrinsic), _) => {
                    intrinsic.evaluate_with(flags, scalar, scalar, &[total, lane.clone()])
                }
                _ => None,
            };
            let Some(next) = settle(outcome.ok_or_else(wrong_types)?)? else { return Ok(Datum::Poison) };
            total = next;
        }
        Ok(self.choose_nans(inst, total.into()))
    }
}

/// The address of a lane, if the mask selects it.
fn active_place(pointers: &Datum, mask: &Datum, lane: usize, width: u32) -> Result<Option<Pointer>> {
    if !width.is_multiple_of(8) {
        return Err(wrong_types());
    }
    if size_of(mask.lane(lane), "a lane of the mask")? == 0 {
        return Ok(None);
    }
    let offset = if let Datum::Aggregate(_) = pointers { 0 } else { lane as u64 * u64::from(width / 8) };
    Ok(Some(pointer_of(pointers.lane(lane))?.plus(offset)))
}
