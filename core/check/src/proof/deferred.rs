//! Bytes in which the two memories may differ at a cut, because the target keeps them in a register.
//!
//! The invariant of such a cut is weaker: *for some contents of these bytes*, the target's memory with those contents
//! refines the source's. To establish that, any contents will do as the witness, and the source's own are taken. To use
//! it, the contents are unknown. So naming a wrong place loses knowledge and gains none. Calls and returns are no cuts, and
//! compare all of memory as ever. So is each store of the target held against those of the source in its own segment.

use liftlab_ir::Align;

use super::Sides;
use super::claim::Expr;
use crate::symbolic::{Effects, Home, Node, Result, State, World};

/// No scalar of C is larger, and a large place is slow to read.
const MAX_BYTES: u32 = 16;

pub(super) struct Deferred {
    /// One value of the target, so that an arrival and the next start mean the same place.
    pointer: Expr,
    size: u32,
}

impl Deferred {
    pub fn new(pointer: Expr, size: u32) -> Option<Deferred> {
        let is_value = matches!(pointer, Expr::Value(..)) && pointer.is_of_target();
        if is_value && (1..=MAX_BYTES).contains(&size) { Some(Deferred { pointer, size }) } else { None }
    }

    /// Copies the bytes between two effects. A term that is no pointer names none.
    pub fn copy(
        &self,
        world: &mut World,
        sides: &Sides,
        target: &State,
        from: &Effects,
        to: &mut Effects,
    ) -> Result<()> {
        let Some(&[pointer]) = self.pointer.evaluate(world, sides, [target, target]).as_deref() else { return Ok(()) };
        if world.width(pointer.bits) != world.pointer_bits {
            return Ok(());
        }
        let object = self.pointer.object(world, sides, [target, target]);
        let alloca = sides.target.locals.values().find(|local| Some(local.pointer) == object);
        let (from, to) = match alloca.map(|local| local.home) {
            Some(Home::Private(index)) if index >= from.private.len() => return Ok(()),
            Some(Home::Private(index)) => (from.private[index], &mut to.private[index]),
            _ => (from.shared, &mut to.shared),
        };
        let place = world.place(pointer, self.size, Align::ONE);
        let chunk = world.read(from, place)?;
        *to = world.memory(Node::Store { before: *to, place, chunk });
        Ok(())
    }
}
