//! Places in memory that the target keeps in a register: it has loaded them early, or will store them late.

use liftlab_certificate::{Fact, Term};
use liftlab_ir::{Inst, Op, Set, Value};

use crate::alignment::Meeting;
use crate::equalities::totals;
use crate::linear::explain_pointer;
use crate::recording::Number;
use crate::samples::{Kind, Samples, Which};
use crate::side::Variable;

/// For each load that the source is about to make of a value that the target has already, that memory holds it.
pub(crate) fn values_in_registers(samples: &Samples) -> Vec<Fact> {
    let source = &samples.sides.source;
    let target = &samples.sides.target;
    let needed = target.needed(samples.header);
    let terms: Vec<Term> = needed.iter().map(|&value| target.term(Variable::Value(value))).collect();
    let mut facts = Vec::new();
    for load in accesses(samples).filter(|&inst| matches!(source.module.op(inst), Op::Load(_))) {
        let loaded = samples.next_result(Which::Source, load, source.module.type_of(load));
        if loaded.constant().is_some() && samples.meetings.len() > 1 && !is_of_global(samples, load) {
            continue;
        }
        let carried = needed.iter().zip(&terms).filter(|(value, _)| !target.is_computed(**value));
        let mut holders = carried.map(|(_, term)| term.clone()).chain(totals(samples, loaded.width));
        let Some(holder) = holders.find(|term| samples.column(term).is_some_and(|it| loaded.is_refined_by(&it))) else {
            continue;
        };
        let pointer = source.module.operands(load)[0];
        let Some(place) = place(samples, pointer, &terms) else { continue };
        let fact = Fact::Refines(Term::Loaded(place.into()), holder);
        if !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    facts
}

/// The places that the source had stored something to at a meeting, and the target had not.
pub(crate) fn deferred_stores(samples: &Samples) -> Vec<(Term, u32)> {
    let target = &samples.sides.target;
    let is_pointer = |&value: &Value| target.module.types.is_ptr(target.module.type_of(value));
    let mut candidates = Vec::new();
    for pointer in target.available(samples.header).into_iter().filter(is_pointer) {
        let addresses = samples.of(Which::Target, Variable::Value(pointer)).values;
        let mut places = Vec::new();
        let mut size = 0;
        for (at, address) in addresses.into_iter().enumerate() {
            if let Some(store) = address.and_then(|address| store_not_made(samples, &samples.meetings[at], address)) {
                let module = samples.sides.source.module;
                size = module.types.store_size(module.type_of(module.operands(store)[0])) as u32;
                places.push((at, address));
            }
        }
        candidates.push((pointer, size, places));
    }

    // The start of an array names such a place only while the loop is at its first element.
    candidates.sort_by_key(|(_, _, places)| std::cmp::Reverse(places.len()));
    let mut named = Set::default();
    let mut found = Vec::new();
    for (pointer, size, places) in candidates {
        if places.iter().any(|place| !named.contains(place)) {
            found.push((target.term(Variable::Value(pointer)), size));
            named.extend(places);
        }
    }
    found
}

/// The source's last store to an address, if the target's last has left something else there.
fn store_not_made(samples: &Samples, meeting: &Meeting, address: Number) -> Option<Inst> {
    let [old, new] = [Which::Source, Which::Target].map(|which| {
        let (recording, span) = samples.trip(which, meeting);
        recording.last_stored(address, span.start)
    });
    let old = old?;
    if new.is_some_and(|new| new.value == old.value) { None } else { Some(old.inst) }
}

/// The loads and stores of the source's loop, but for those of its variables.
fn accesses(samples: &Samples) -> impl Iterator<Item = Inst> {
    let source = &samples.sides.source;
    let is_access =
        |&inst: &Inst| source.module.accessed_pointer(inst).is_some_and(|at| !source.places.contains_key(&at));
    samples.the_loop(Which::Source).insts(source.module).filter(is_access)
}

/// The inputs leave globals as they are, so one that is only read never has another value.
fn is_of_global(samples: &Samples, load: Inst) -> bool {
    samples.sides.source.module.operands(load)[0].is_constant()
}

/// A pointer of the source's coming trip, in terms of the target's values.
fn place(samples: &Samples, pointer: Value, values: &[Term]) -> Option<Term> {
    let source = &samples.sides.source;
    if source.is_available(pointer, samples.partner.block) {
        return Some(source.term(Variable::Value(pointer)));
    }
    let addresses = samples.next_result(Which::Source, pointer.as_inst()?, source.module.type_of(pointer));
    if addresses.kind != Kind::Pointer {
        return None;
    }
    explain_pointer(samples, &addresses, None, values)
}
