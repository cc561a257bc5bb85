//! When a target's value, memory or call refines the source's: it is the same, except that poison may become anything.
//!
//! Each function gives a condition that implies refinement. In all of them the source comes first.

use liftlab_ir::{Align, Map, OrderedSet};
use liftlab_solver::Term;

use super::{Sides, commuting};
use crate::symbolic::{Chunk, Effects, Event, Extent, Home, Mark, Memory, Node, Result, Scalar, World};

/// How memories are compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// Write by write. This needs no reasoning about addresses, and sees no more than that the writes are alike.
    History,
    /// The same, but stores that share no byte may have changed places.
    Commuted,
    /// At each place that either has stored to, which sees through a change of order. It probes if there is more to
    /// them than stores.
    Assignment,
    /// At an address of the solver's choice.
    Probe,
}

/// Which memory can be seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visible {
    /// The function has ended, and its allocas with it.
    ToCaller,
    ToCallee,
    /// All of one private alloca.
    Private(Term),
}

pub(super) fn have_one_shape(world: &World, source: &[Scalar], target: &[Scalar]) -> bool {
    source.len() == target.len() && source.iter().zip(target).all(|(a, b)| world.width(a.bits) == world.width(b.bits))
}

pub(super) fn values(world: &mut World, source: &[Scalar], target: &[Scalar]) -> Term {
    if !have_one_shape(world, source, target) {
        return world.no;
    }
    let mut each = Vec::new();
    for (old, new) in source.iter().zip(target).filter(|(old, new)| old != new) {
        let is_same = same_contents(world, [old.bits, new.bits], [old.provenance, new.provenance]);
        let is_kept = world.unless(is_same, new.poison);
        each.push(world.or(old.poison, is_kept));
        if world.features.is_exact {
            each.push(world.eq(old.poison, new.poison));
        }
    }
    world.all(&each)
}

/// `null` is the same whether it was written as such or made from a zero.
fn same_contents(world: &mut World, bits: [Term; 2], provenances: [Term; 2]) -> Term {
    let mut same_object = world.eq(provenances[0], provenances[1]);
    if same_object != world.yes {
        let mut are_null = vec![world.equals(bits[0], 0)];
        for provenance in provenances {
            let either = [world.is_exposed(provenance), world.terms.eq(provenance, world.nowhere)];
            are_null.push(world.any(&either));
        }
        let are_null = world.all(&are_null);
        same_object = world.or(same_object, are_null);
    }
    let same_bits = world.eq(bits[0], bits[1]);
    world.and(same_bits, same_object)
}

/// Uninitialized bytes may become anything but poison.
pub(super) fn chunks(world: &mut World, source: &Chunk, target: &Chunk) -> Term {
    if source == target || source.marks.len() != target.marks.len() {
        return world.bool(source == target);
    }
    let marks: Vec<(Mark, Mark)> = source.marks.iter().copied().zip(target.marks.iter().copied()).collect();
    let mut each = Vec::new();
    let mut low = 0;
    // Bytes with the same marks are compared together.
    for run in marks.chunk_by(|a, b| a == b) {
        let (old, new) = run[0];
        let width = 8 * run.len() as u32;
        let bits = [source.bits, target.bits].map(|bits| world.extract(bits, low, width));
        let is_same = same_contents(world, bits, [old.provenance, new.provenance]);
        let is_same = world.unless(is_same, new.uninitialized);
        let is_allowed = world.or(old.uninitialized, is_same);
        let is_kept = world.unless(is_allowed, new.poison);
        each.push(world.or(old.poison, is_kept));
        if world.features.is_exact {
            each.extend([world.eq(old.poison, new.poison), world.eq(old.uninitialized, new.uninitialized)]);
        }
        low += width;
    }
    world.all(&each)
}

pub(super) fn memories(
    world: &mut World,
    sides: &Sides,
    pair: [Memory; 2],
    visible: Visible,
    method: Method,
) -> Result<Term> {
    if matches!(method, Method::History | Method::Commuted) || pair[0] == pair[1] {
        return histories(world, pair, method);
    }
    let provenance_bits = world.width(world.exposed);
    let probed = if let Visible::Private(own) = visible { own } else { world.var("probed", provenance_bits) };
    let is_by_places = method == Method::Assignment && !matches!(visible, Visible::Private(_));
    let stored = if is_by_places { stored_places(world, pair)? } else { None };
    let Some(places) = stored else {
        let address = world.terms.var("probe", world.pointer_bits);
        let place = Extent { provenance: probed, ..world.place(world.number(address), 1, Align::ONE) };
        return refines_at(world, sides, pair, visible, place);
    };
    let mut each = Vec::new();
    for place in places {
        // A pointer that was made from an integer may have stored into any allocation.
        let provenance = if world.is_exposed(place.provenance) == world.no { place.provenance } else { probed };
        each.push(refines_at(world, sides, pair, visible, Extent { provenance, ..place })?);
    }
    Ok(world.all(&each))
}

/// Where two memories have been stored to, if that is all that sets them apart from one common memory.
fn stored_places(world: &mut World, pair: [Memory; 2]) -> Result<Option<OrderedSet<Extent>>> {
    let mut places = OrderedSet::default();
    let mut starts = 0;
    let mut seen = OrderedSet::from_iter(pair);
    let mut next = 0;
    while let Some(&memory) = seen.get_index(next) {
        next += 1;
        world.spend(1)?;
        match *world.node(memory) {
            Node::Store { before, place, .. } => {
                places.insert(place);
                seen.insert(before);
            }
            Node::Merge { then, otherwise, .. } => seen.extend([then, otherwise]),
            _ => starts += 1,
        }
    }
    Ok(if starts == 1 { Some(places) } else { None })
}

/// The place cannot be seen, or the target's bytes there refine the source's.
fn refines_at(world: &mut World, sides: &Sides, pair: [Memory; 2], visible: Visible, place: Extent) -> Result<Term> {
    let Extent { provenance, address, .. } = place;
    let mut hidden = vec![world.is_exposed(provenance)];
    match visible {
        Visible::ToCaller => hidden.push(world.is_local(provenance)),
        // A pointer to an alloca of one side only cannot have been handed out, since the other has none like it.
        Visible::ToCallee => {
            let locals = sides.source.locals.values().chain(sides.target.locals.values());
            let unseen = locals.filter(|local| local.home == Home::Shared && !local.is_paired);
            hidden.extend(unseen.map(|local| world.eq(provenance, local.pointer.provenance)));
        }
        Visible::Private(_) => {
            let extent = world.extent(provenance);
            let offset = world.sub(address, extent.base);
            hidden.push(world.ule(extent.size, offset));
        }
    }
    let (source, target) = (world.read(pair[0], place)?, world.read(pair[1], place)?);
    hidden.push(chunks(world, &source, &target));
    Ok(world.any(&hidden))
}

/// Compares the last writes, and then what came before them. A history can be long, so the pairs that wait for an earlier
/// pair are on a stack of their own.
fn histories(world: &mut World, pair: [Memory; 2], method: Method) -> Result<Term> {
    let mut known = Map::default();
    let mut waiting = vec![pair];
    while let Some(&pair) = waiting.last() {
        world.spend(4)?;
        let recall = |pair| known.get(&pair).copied().ok_or(pair);
        let is_commuted = method == Method::Commuted && pair[0] != pair[1];
        let commuted = if is_commuted { commuting::refines(world, pair) } else { None };
        match commuted.map_or_else(|| last_writes(world, pair, &recall), Ok) {
            Ok(condition) => {
                known.insert(pair, condition);
                waiting.pop();
            }
            Err(needed) => waiting.push(needed),
        }
    }
    Ok(known[&pair])
}

/// A condition, or the pair whose condition it has to wait for.
type Attempt = std::result::Result<Term, [Memory; 2]>;

fn last_writes(world: &mut World, [source, target]: [Memory; 2], known: &dyn Fn([Memory; 2]) -> Attempt) -> Attempt {
    if source == target {
        return Ok(world.yes);
    }
    let (old, new) = (world.node(source).clone(), world.node(target).clone());
    let conditions = match (&old, &new) {
        (&Node::Merge { condition, .. }, _) | (_, &Node::Merge { condition, .. }) => {
            let [old_then, old_otherwise] = arms(&old, source, condition);
            let [new_then, new_otherwise] = arms(&new, target, condition);
            return Ok(world.ite(condition, known([old_then, new_then])?, known([old_otherwise, new_otherwise])?));
        }
        (Node::Store { before: a, place: p, chunk: x }, Node::Store { before: b, place: q, chunk: y }) => {
            vec![
                known([*a, *b])?,
                world.eq(p.address, q.address),
                world.eq(p.provenance, q.provenance),
                chunks(world, x, y),
            ]
        }
        (
            Node::Copy { before: a, span: p, from: x, origin: o },
            Node::Copy { before: b, span: q, from: y, origin: r },
        ) => {
            let pairs =
                [(p.address, q.address), (p.provenance, q.provenance), (p.length, q.length), (o.0, r.0), (o.1, r.1)];
            let earlier = [known([*a, *b])?, known([*x, *y])?];
            pairs.into_iter().map(|(old, new)| world.eq(old, new)).chain(earlier).collect()
        }
        (
            Node::Clobber { before: a, provenances: p, after: x },
            Node::Clobber { before: b, provenances: q, after: y },
        ) if p == q => {
            vec![known([*a, *b])?, known([*x, *y])?]
        }
        (Node::Unknown { name: a, index: i, .. }, Node::Unknown { name: b, index: j, .. }) if a == b => {
            vec![world.eq(*i, *j)]
        }
        (Node::Uniform(x), Node::Uniform(y)) => vec![chunks(world, x, y)],
        _ => vec![world.no],
    };
    Ok(world.all(&conditions))
}

/// What a memory is if a condition holds, and what it is if not.
fn arms(node: &Node, memory: Memory, condition: Term) -> [Memory; 2] {
    match *node {
        Node::Merge { condition: own, then, otherwise } if own == condition => [then, otherwise],
        _ => [memory, memory],
    }
}

/// Both have made as many calls, and leave the same to be seen.
pub(super) fn effects(
    world: &mut World,
    sides: &Sides,
    [source, target]: [&Effects; 2],
    visible: Visible,
    method: Method,
) -> Result<Term> {
    let mut all = vec![
        world.eq(source.calls, target.calls),
        memories(world, sides, [source.shared, target.shared], visible, method)?,
    ];
    // While the function runs, an alloca may be outside its lifetime in the target only if it is in the source.
    if visible != Visible::ToCaller {
        for (local, &is_dormant) in sides.target.locals.values().zip(&target.dormant) {
            let partner = sides.source.locals.values().position(|old| old.pointer == local.pointer);
            if let Some(index) = partner
                && local.is_marked
            {
                all.push(world.implies(is_dormant, source.dormant[index]));
            }
        }
    }
    Ok(world.all(&all))
}

/// Wherever the target makes a call, the source makes the same as its next.
pub(super) fn event(
    world: &mut World,
    sides: &Sides,
    sources: &[Event],
    target: &Event,
    method: Method,
) -> Result<Term> {
    world.spend(sources.len() / 8)?;
    let keeps_promises =
        |source: &Event| target.own_promises.iter().all(|promise| source.all_promises.contains(promise));
    let mut candidates: Vec<&Event> =
        sources.iter().filter(|source| source.kind == target.kind && keeps_promises(source)).collect();
    let is_twin =
        |source: &&Event| source.is_reached == target.is_reached && source.effects.calls == target.effects.calls;
    if candidates.iter().any(is_twin) {
        candidates.retain(is_twin);
    }
    let mut options = vec![world.not(target.is_reached)];
    for source in candidates {
        let alike = [
            source.is_reached,
            world.eq(source.effects.calls, target.effects.calls),
            values(world, &source.operands, &target.operands),
        ];
        let alike = world.all(&alike);
        if alike != world.no {
            let same_effects = effects(world, sides, [&source.effects, &target.effects], Visible::ToCallee, method)?;
            options.push(world.and(alike, same_effects));
        }
    }
    Ok(world.any(&options))
}
