//! Two stores that share no byte may change places. Vector code makes a loop's stores in another order, and this brings the
//! source's into that order, so that the two memories can still be compared write by write.

use liftlab_solver::Term;

use crate::symbolic::{Memory, Node, World};

/// No store is moved past more than this many.
const MAX_PASSED: usize = 256;

/// The source's memory with the store at the address of the target's last one moved to the end, and a condition under which
/// that is the same memory. `None` if there is no such store, or it is the last already.
pub(super) fn with_same_last_store(world: &mut World, [source, target]: [Memory; 2]) -> Option<(Memory, Term)> {
    let Node::Store { place: wanted, .. } = *world.node(target) else { return None };
    let mut passed = Vec::new();
    let mut memory = source;
    let moved = loop {
        let Node::Store { before, place, chunk } = world.node(memory).clone() else { return None };
        memory = before;
        if place.address == wanted.address {
            break (place, chunk);
        }
        passed.push((place, chunk));
        if passed.len() > MAX_PASSED {
            return None;
        }
    };
    if passed.is_empty() {
        return None;
    }
    world.charge(passed.len());
    let conditions: Vec<Term> = passed.iter().map(|(place, _)| world.are_apart(*place, moved.0)).collect();
    for (place, chunk) in passed.into_iter().rev().chain([moved]) {
        memory = world.memory(Node::Store { before: memory, place, chunk });
    }
    Some((memory, world.all(&conditions)))
}
