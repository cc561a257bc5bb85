//! A certificate's word on which lane of the target stands for a value of the source on which trip.
//!
//! These are guesses for the source to follow. It takes over a lane only once that is proved to refine its own value.

use liftlab_certificate::InLanes;
use liftlab_ir::{Block, Inst};

use super::claim::Side;
use super::names::Names;
use crate::symbolic::{Program, Scalar, State, World, reduce};

pub(super) struct LaneOf {
    pub value: Inst,
    pub stride: Option<i64>,
    /// The name of an operation, and the vector that the target had at the cut.
    reduce: Option<(String, Inst)>,
}

impl LaneOf {
    /// With the source's instruction that it is about. `cut` is the target's block.
    pub fn resolve(names: &Names, stated: &InLanes, cut: Block) -> Option<(Inst, LaneOf)> {
        let mut lane = LaneOf { value: names.inst(Side::Target, &stated.target)?, stride: stated.stride, reduce: None };
        if let Some((operation, before)) = &stated.reduce {
            let is_known = |&before: &Inst| names.sides.target.is_available(before.into(), cut);
            lane.reduce = Some((operation.clone(), names.inst(Side::Target, before).filter(is_known)?));
        }
        Some((names.inst(Side::Source, &stated.source)?, lane))
    }

    /// `computed` is what the target has made of its value, in the run from `start`.
    pub fn on_trip(
        &self,
        world: &mut World,
        target: &Program,
        start: &State,
        computed: &[Scalar],
        trip: usize,
    ) -> Option<Scalar> {
        if let Some((operation, before)) = &self.reduce {
            let before = target.value_in(world, start, (*before).into()).ok()?;
            return reduce(world, operation, &[computed.get(..=trip)?, before.get(trip + 1..)?].concat());
        }
        let Some(stride) = self.stride else { return computed.get(trip).copied() };
        let first = *computed.first()?;
        let distance = world.terms.int(world.width(first.bits), i128::from(stride) * trip as i128);
        Some(Scalar { bits: world.add(first.bits, distance), ..first })
    }
}
