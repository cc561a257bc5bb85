//! Which functions are summarized, in what order, and who may call them.

use super::{Summaries, effects};
use liftlab_lift::Lifted;
use liftlab_lift::flow::{Function, Target};
use liftlab_load::Section;
use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Once the callees that are not lifted come to so many bytes, only plain chains of calls are followed further.
const MOST_CALLEE_BYTES: u64 = 8192;

impl Summaries<'_> {
    /// Decodes the callees that were not lifted, nearest first. Further off than those that are called directly, one
    /// that calls anything unknown may change every register anyway. Its callees are left unknown too, which keeps one
    /// function of a large library from drawing in the rest.
    pub(super) fn add_callees(&mut self) {
        let binary = self.binary;
        let mut decoded = 0;
        let mut pending: VecDeque<(u64, u32)> = self.code.keys().map(|&address| (address, 0)).collect();
        while let Some((address, distance)) = pending.pop_front() {
            let function = &self.code[&address];
            let callees: Vec<u64> = function.callees().collect();
            let is_unknown =
                |&callee: &u64| !binary.has_body(callee) || binary.section_at(callee).is_some_and(Section::holds_stubs);
            let calls_unknown =
                function.targets.values().any(|target| *target == Target::Pointer) || callees.iter().any(is_unknown);
            if distance > 1 && (calls_unknown || (decoded > MOST_CALLEE_BYTES && callees.len() > 1)) {
                continue;
            }
            for symbol in callees.iter().filter(|&&to| binary.has_body(to)).filter_map(|&to| binary.function_from(to)) {
                if let Entry::Vacant(place) = self.code.entry(symbol.address) {
                    place.insert(Cow::Owned(Function::discover_until_problem(binary, &symbol)));
                    pending.push_back((symbol.address, distance + 1));
                    decoded += symbol.size;
                }
            }
        }
    }

    /// All functions in postorder of the call graph.
    pub(super) fn callees_first(&self, lifted: &Lifted) -> Vec<u64> {
        let mut order = Vec::new();
        let mut seen = BTreeSet::new();
        let mut pending: Vec<(u64, bool)> = lifted.functions.keys().rev().map(|&address| (address, false)).collect();
        while let Some((address, is_finished)) = pending.pop() {
            if is_finished {
                order.push(address);
            } else if let Some(function) = self.code.get(&address)
                && seen.insert(address)
            {
                pending.push((address, true));
                pending.extend(function.callees().map(|callee| (callee, false)));
            }
        }
        order
    }

    pub(super) fn functions_near_floats(&self) -> BTreeSet<u64> {
        let down = self.callers.iter().map(|&(callee, caller)| (caller, callee)).collect();
        let users = self.code.keys().copied().filter(|&address| self.uses_floats(address));
        reachable(&down, reachable(&self.callers, users.collect()))
    }

    /// In its code, or by its prototype or that of a callee.
    pub(super) fn uses_floats(&self, address: u64) -> bool {
        let function = &self.code[&address];
        let declares_float = |address| self.declared.get(&address).is_some_and(|it| it.has_floats(self.abi()));
        effects::uses_floats(self.binary, function, self.effects.get(&address))
            || function.callees().chain([address]).any(declares_float)
    }

    /// The target of each direct call, by its address.
    pub(super) fn direct_calls(&self) -> BTreeMap<u64, u64> {
        let calls = self.code.values().flat_map(|function| function.targets.keys().map(move |&at| (at, function)));
        calls.filter_map(|(at, function)| Some((at, function.callee_at(at)?))).collect()
    }

    /// The functions whose addresses are seen to be taken for something else than a direct call.
    /// `addresses` are those that instructions hold whole.
    pub(super) fn functions_pointed_to(&self, calls: &BTreeMap<u64, u64>, mut addresses: Vec<u64>) -> BTreeSet<u64> {
        addresses.extend(self.binary.data_relocations.values().map(|word| word.to.target));
        for (&place, reference) in &self.binary.references {
            // A call in two instructions makes its target's address in the first.
            if calls.get(&(place + 4)) != Some(&reference.target) {
                addresses.push(reference.target);
            }
        }
        addresses.into_iter().filter(|address| self.code.contains_key(address)).collect()
    }
}

/// These functions, and all that the edges lead to from them.
pub(super) fn reachable(edges: &BTreeSet<(u64, u64)>, mut found: BTreeSet<u64>) -> BTreeSet<u64> {
    let mut pending: Vec<u64> = found.iter().copied().collect();
    while let Some(from) = pending.pop() {
        pending.extend(neighbours(edges, from).filter(|&to| found.insert(to)));
    }
    found
}

pub(super) fn neighbours(edges: &BTreeSet<(u64, u64)>, from: u64) -> impl Iterator<Item = u64> {
    edges.range((from, 0)..=(from, u64::MAX)).map(|&(_, to)| to)
}
