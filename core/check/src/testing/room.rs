//! An input for a dependence that the solver has found between two distant trips.
//!
//! The model says nothing of the trips between them, nor of the data. So the buffers are large, and hold no pattern.

use fastrand::Rng;
use liftlab_exec::Byte;
use liftlab_ir::meaning::Scalar as Kind;
use liftlab_ir::{GlobalKind, Int, referenced_globals};
use liftlab_solver::{Model, Term};

use super::hidden::never_changes;
use super::input::{Input, Item, Region, SPACING};
use crate::symbolic::{Program, Result, World, leaves};

/// A buffer's size, and where in it a pointer starts, which leaves some room for negative indices.
const ROOM: u64 = SPACING * 3 / 4;
const START: u64 = ROOM / 16;

impl Input {
    /// The pointers into `allocation` are as far apart as in the model. Each other one gets a buffer of its own.
    pub(crate) fn with_room(world: &World, program: &Program, model: &Model, allocation: Term) -> Result<Input> {
        let (module, mut random) = (program.module, Rng::with_seed(1));
        let value = |term: Term| Int::from_le_bytes(world.width(term), &model.eval(world, term).to_le_bytes());
        // No byte has a top bit set, or all of the rest, so no float is a NaN.
        let mut bytes = |size: u64| Vec::from_iter((0..size.min(ROOM)).map(|_| Byte::Value(random.u8(0x30..0x48))));
        let mut input = Input { is_long: true, ..Input::default() };
        // The region of the allocation, and the address in the model of the first pointer into it.
        let mut shared: Option<(usize, u64)> = None;
        for (&arg, lanes) in module.args(program.function).iter().zip(&program.arguments) {
            for (leaf, scalar) in leaves(module, module.type_of(arg))?.into_iter().zip(lanes) {
                let (bits, is_shared) = (value(scalar.bits), value(scalar.provenance) == value(allocation));
                let item = match (leaf.kind, shared) {
                    // With only the bit below the sign it is 2, where a 0 would hide what it multiplies.
                    (Kind::Float(_), _) => Item::Bits(Int::one(bits.width()).shl(bits.width() - 2)),
                    _ if !leaf.is_pointer => Item::Bits(bits),
                    (_, Some((region, first))) if is_shared => {
                        Item::Within(region, START.wrapping_add(bits.low_u64().wrapping_sub(first)))
                    }
                    _ => {
                        if is_shared {
                            shared = Some((input.regions.len(), bits.low_u64()));
                        }
                        input.regions.push(Region { bytes: bytes(ROOM), ..Region::default() });
                        Item::Within(input.regions.len() - 1, START)
                    }
                };
                input.arguments.push(item);
            }
        }
        for global in referenced_globals(module, &[program.function]) {
            let data = module.global(global);
            let is_array = module.types.member_count(data.ty).is_some();
            if is_array
                && matches!(data.kind, GlobalKind::Variable { constant: false, .. })
                && !never_changes(module, global)
            {
                let bytes = bytes(module.types.alloc_size(data.ty));
                input.regions.push(Region { global: Some(module.show(global)), bytes, ..Region::default() });
            }
        }
        Ok(input)
    }
}
