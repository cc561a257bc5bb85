//! Comparing two memories that have had the same stores in another order, as vector code makes them.
//!
//! Each memory is read as a list of stores to one earlier memory, each under the condition on which it is made. Stores at
//! the same address are paired. The target's memory refines the source's if partners are made on the same condition and store
//! alike, and any two that have changed places share no byte, or are never both made.

use liftlab_ir::Map;
use liftlab_solver::Term;

use super::refinement::chunks;
use crate::symbolic::{Chunk, Extent, Memory, Node, World};

/// No longer history is read. This also bounds the recursion.
const MAX_DEPTH: u32 = 256;

#[derive(Clone, PartialEq)]
struct Store {
    is_made: Term,
    place: Extent,
    chunk: Chunk,
}

#[derive(Clone)]
struct History {
    start: Memory,
    stores: Vec<Store>,
}

/// A condition under which the target's memory refines the source's. `None` if their stores cannot be paired.
pub(super) fn refines(world: &mut World, pair: [Memory; 2]) -> Option<Term> {
    let known = &mut Map::default();
    let (source, target) = (history(world, pair[0], MAX_DEPTH, known)?, history(world, pair[1], MAX_DEPTH, known)?);
    if source.start != target.start || source.stores.len() != target.stores.len() {
        return None;
    }
    let (mut unpaired, mut conditions) = (source.stores, Vec::new());
    for new in &target.stores {
        let index = unpaired
            .iter()
            .position(|old| (old.place.address, old.place.size) == (new.place.address, new.place.size))?;
        let old = unpaired.remove(index);
        world.charge(index);
        for passed in &unpaired[..index] {
            let (are_both_made, are_apart) =
                (world.and(passed.is_made, old.is_made), world.are_apart(passed.place, old.place));
            conditions.push(world.implies(are_both_made, are_apart));
        }
        let alike = [world.eq(old.place.provenance, new.place.provenance), chunks(world, &old.chunk, &new.chunk)];
        let alike = world.all(&alike);
        conditions.extend([world.eq(old.is_made, new.is_made), world.implies(old.is_made, alike)]);
    }
    Some(world.all(&conditions))
}

fn history(world: &mut World, memory: Memory, depth: u32, known: &mut Map<Memory, History>) -> Option<History> {
    if let Some(found) = known.get(&memory) {
        return Some(found.clone());
    }
    let found = match world.node(memory).clone() {
        Node::Store { before, place, chunk } => {
            let mut found = history(world, before, depth.checked_sub(1)?, known)?;
            found.stores.push(Store { is_made: world.yes, place, chunk });
            found
        }
        Node::Merge { condition, then, otherwise } => {
            let then = history(world, then, depth.checked_sub(1)?, known)?;
            let otherwise = history(world, otherwise, depth - 1, known)?;
            merged(world, condition, then, otherwise)?
        }
        _ => History { start: memory, stores: Vec::new() },
    };
    world.charge(found.stores.len() / 4);
    known.insert(memory, found.clone());
    Some(found)
}

/// The stores that both ways begin with, and then the others of each under its condition.
fn merged(world: &mut World, condition: Term, then: History, otherwise: History) -> Option<History> {
    if then.start != otherwise.start || then.stores.len() + otherwise.stores.len() > 2 * MAX_DEPTH as usize {
        return None;
    }
    let shared = then.stores.iter().zip(&otherwise.stores).take_while(|(a, b)| a == b).count();
    let mut stores = then.stores[..shared].to_vec();
    for (way, is_taken) in [(&then, condition), (&otherwise, world.not(condition))] {
        for store in &way.stores[shared..] {
            stores.push(Store { is_made: world.and(is_taken, store.is_made), ..store.clone() });
        }
    }
    Some(History { start: then.start, stores })
}
