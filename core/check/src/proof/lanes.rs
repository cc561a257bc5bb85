//! A certificate's word on which lane of the target stands for a value of the source on which trip.
//!
//! These are guesses for the source to follow. It takes over a lane only once that is proved to refine its own value.

use liftlab_certificate::InLanes;
use liftlab_ir::{Block, Inst, Map};

use super::claim::Side;
use super::names::Names;
use crate::symbolic::{Program, Scalar, State, World, reduce};

#[derive(Default)]
pub(super) struct LaneOf {
    /// The target's values, whose lanes follow each other.
    pub values: Vec<Inst>,
    /// The trip that each of them starts at.
    first_trips: Vec<usize>,
    pub stride: Option<i64>,
    /// The name of an operation, and the vectors that the target had at the cut.
    reduce: Option<(String, Vec<Inst>)>,
}

impl LaneOf {
    /// By the source's instruction that each is about. `cut` is the target's block.
    pub fn resolve(names: &Names, all: &[InLanes], cut: Block) -> Map<Inst, LaneOf> {
        let mut found = Map::<Inst, LaneOf>::default();
        for stated in all {
            let Some(old) = names.inst(Side::Source, &stated.source) else { continue };
            let Some(new) = names.inst(Side::Target, &stated.target) else { continue };
            let lane = found.entry(old).or_default();
            if stated.from_trip.is_none() {
                *lane = LaneOf::default();
            }
            lane.values.push(new);
            lane.first_trips.push(stated.from_trip.unwrap_or(0) as usize);
            lane.stride = stated.stride;
            if let Some((operation, before)) = &stated.reduce {
                let is_known = |&before: &Inst| names.sides.target.is_available(before.into(), cut);
                let (_, vectors) = lane.reduce.get_or_insert((operation.clone(), Vec::new()));
                vectors.extend(names.inst(Side::Target, before).filter(is_known));
            }
        }
        found
    }

    /// `computed` has the lanes that the target has made of its values, in the run from `start`.
    pub fn on_trip(
        &self,
        world: &mut World,
        target: &Program,
        start: &State,
        computed: &[Scalar],
        trip: usize,
    ) -> Option<Scalar> {
        if let Some((operation, vectors)) = &self.reduce {
            let mut before = Vec::new();
            for &vector in vectors {
                before.extend(target.value_in(world, start, vector.into()).ok()?);
            }
            return reduce(world, operation, &[computed.get(..=trip)?, before.get(trip + 1..)?].concat());
        }
        let Some(stride) = self.stride else { return computed.get(trip).copied() };
        let piece = self.first_trips.iter().rposition(|&first| first <= trip)?;
        let (first, strides) = (*computed.get(piece)?, trip - self.first_trips[piece]);
        if strides == 0 {
            return Some(first);
        }
        // The target has no such value, so nothing is asked of it but its bits.
        let distance = world.terms.int(world.width(first.bits), i128::from(stride) * strides as i128);
        Some(Scalar { bits: world.add(first.bits, distance), poison: world.no, ..first })
    }
}
