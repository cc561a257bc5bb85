//! Which access after a step is which access before it.
//!
//! Two are the same if their instructions are of one family and they are to one place. Where a run has several such, as
//! `c[i][j] += …` has, the other places that the trip accesses tell them apart. Only if the step has changed what a trip
//! is, as unrolling does, they are taken in turn. An instruction that was moved by hand has lost its family, and goes by
//! what it stores.

use std::hash::{BuildHasher, Hash};

use liftlab_ir::{Map, OrderedSet, Set};

use super::recording::{Event, Recording};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity<'a> {
    Family(usize),
    Load,
    Store(&'a str),
}

/// The instruction, the array by a number that both sides share, and the offset.
type Place<'a> = (Identity<'a>, usize, u32);

#[derive(Clone, Copy)]
pub(super) struct Counterpart {
    /// Its index among the events after the step.
    pub time: usize,
    /// How many events before the step it was one of. The fewer, the surer it is.
    pub rivals: usize,
}

/// One for each event before the step. `None` if the other run has none, as when a load is gone.
pub(super) fn counterparts(before: &Recording, after: &Recording) -> Vec<Option<Counterpart>> {
    let mut names = OrderedSet::default();
    let families = [before, after].map(|side| side.sites.iter().filter_map(|site| site.family).collect::<Set<_>>());
    let [old, new] = [before, after].map(|side| {
        let mut identities = Vec::new();
        for site in &side.sites {
            identities.push(match (site.family, &site.stored) {
                (Some(family), _) if families.iter().all(|own| own.contains(&family)) => Identity::Family(family),
                (_, Some(value)) => Identity::Store(value),
                (_, None) => Identity::Load,
            });
        }
        let arrays: Vec<usize> = side.arrays.iter().map(|name| names.insert_full(name.as_str()).0).collect();
        let place = |event: &Event| (identities[event.site], arrays[event.array], event.offset);
        side.events.iter().map(place).collect::<Vec<Place>>()
    });
    let by_trip = pair_up(before, &with_trips(before, &old), &with_trips(after, &new));
    let in_turn = pair_up(before, &old, &new);
    by_trip.into_iter().zip(in_turn).map(|(by_trip, in_turn)| by_trip.or(in_turn)).collect()
}

/// Each place with a digest of all the places of its trip.
fn with_trips<'a>(side: &Recording, places: &[Place<'a>]) -> Vec<(Place<'a>, u64)> {
    let hasher = *Map::<(), ()>::default().hasher();
    let is_one_trip =
        |&a: &Event, &b: &Event| side.chain(a) == side.chain(b) && side.coordinates(a) == side.coordinates(b);
    let mut keys = Vec::new();
    for trip in side.events.chunk_by(is_one_trip) {
        let own = &places[keys.len()..][..trip.len()];
        let digest = hasher.hash_one(own);
        keys.extend(own.iter().map(|&place| (place, digest)));
    }
    keys
}

/// The first with each key goes with the first, the second with the second, and so on.
fn pair_up<Key: Hash + Eq>(before: &Recording, old: &[Key], new: &[Key]) -> Vec<Option<Counterpart>> {
    #[derive(Default)]
    struct Group {
        rivals: usize,
        times: Vec<usize>,
        taken: usize,
    }
    let mut groups: Map<&Key, Group> = Map::default();
    for key in old {
        groups.entry(key).or_default().rivals += 1;
    }
    for (time, key) in new.iter().enumerate() {
        if let Some(group) = groups.get_mut(key) {
            group.times.push(time);
        }
    }
    let mut counterparts = Vec::new();
    for (key, event) in old.iter().zip(&before.events) {
        let group = groups.get_mut(key).expect("each key has been entered");
        // If loads have been merged, there is no telling which are left.
        let is_sure = group.times.len() >= group.rivals || before.sites[event.site].is_write();
        let time = group.times.get(group.taken).filter(|_| is_sure);
        counterparts.push(time.map(|&time| Counterpart { time, rivals: group.rivals }));
        group.taken += 1;
    }
    counterparts
}
