//! Claims that rest on an interface or on assumptions.
//!
//! Such a claim is *restated*: copies of both functions are edited until plain refinement between the copies says what
//! the claim does. The ordinary simulation then judges the copies. An edit either keeps a function's meaning, or keeps
//! it under a [`Condition`], which it adds to the verdict. So the list in a verdict is made by the code that relies on
//! it, and a hint can only give leave for an edit. The list is never empty, so no plain `proved` rests on this module.
//!
//! | Module | Edits both sides so that |
//! |---|---|
//! | `data`, `image` | A global is its address, and a constant table is its entries |
//! | `boundary`, `calls` | Arguments and results cross entries, returns and calls as the same `pieces` |
//! | `registers` | The source's registers are its own variables, in which those lie |
//! | `callees` | A callee that has changed too is an unknown function |
//! | `frame` | A frame is a set of variables, and a piece of memory at one address |
//! | `fields` | A variable that stands for a field of a struct is that field |
//! | `pointers` | A pointer is only an address |
//! | `bounds` | A loop's bound fits its counter |
//! | `vectors`, `phis` | Accesses and phis correspond one to one. |
//!
//! `side`, `variables` and `offsets` are what those share. All of this is trusted, but for the guesses in `phis`.

mod boundary;
mod bounds;
mod callees;
mod calls;
mod condition;
mod data;
mod fields;
mod frame;
mod image;
mod offsets;
mod phis;
mod pieces;
mod pointers;
mod registers;
mod side;
mod variables;
mod vectors;

use liftlab_certificate::{Assumption, Certificate, Interface};
use liftlab_ir::{OrderedMap, OrderedSet};

pub use self::condition::{Condition, Passing};
use self::side::Side;
use crate::symbolic::{FunctionInModule, Result, Unmodelled, refuse};

/// The copies are made before any budget counts, so a larger function is refused.
const MAX_INSTRUCTIONS: usize = 50_000;
/// Likewise for the registers, slots, bounds and entries of tables that an interface lists for one function.
const MAX_LISTED: usize = 4096;

/// Two functions, of which the target refines the source just if the claim holds.
pub(crate) struct Restated {
    sides: [Side; 2],
    /// Guesses at which of their values correspond.
    pub certificate: Certificate,
    pub conditions: Vec<Condition>,
}

impl Restated {
    pub fn subjects(&self) -> [FunctionInModule<'_>; 2] {
        [self.sides[0].subject(), self.sides[1].subject()]
    }
}

/// Whether an index into a table is to be proved within it, or is assumed to be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Indices {
    Proved,
    Assumed,
}

/// What a hint states, and what has been relied on so far.
struct Terms<'a> {
    interface: &'a Interface,
    assumptions: &'a [Assumption],
    /// The source's name, by which the interface knows the function.
    function: String,
    conditions: OrderedSet<Condition>,
    /// The functions that are judged apart, which become one condition in the end.
    callees: OrderedSet<String>,
    /// For each list of registers, the functions without a body that are taken to preserve them. Likewise.
    preserving: OrderedMap<Vec<String>, Vec<String>>,
}

impl Terms<'_> {
    fn allows(&self, assumption: &Assumption) -> bool {
        self.assumptions.contains(assumption)
    }

    fn rely_on(&mut self, condition: Condition) {
        self.conditions.insert(condition);
    }

    /// Relies on a condition for which one of some assumptions must give leave.
    fn assume(&mut self, leaves: &[Assumption], condition: Condition) -> Result<()> {
        if !leaves.iter().any(|assumption| self.allows(assumption)) {
            return refuse(format!("the hint does not assume that {condition}"));
        }
        self.rely_on(condition);
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<Condition>> {
        for (registers, callees) in std::mem::take(&mut self.preserving) {
            self.rely_on(Condition::Preserved { callees, registers });
        }
        // Its own calls need no condition: they match, so a first difference would have to show outside them.
        self.callees.shift_remove(&self.function);
        if !self.callees.is_empty() {
            let callees = self.callees.iter().cloned().collect();
            self.assume(&[Assumption::CalleesAreRight], Condition::Callees(callees))?;
        }
        // Most edits cut values apart or join them, and with that move poison and `undef` between their bits.
        self.rely_on(Condition::NoPoison);
        Ok(self.conditions.iter().cloned().collect())
    }
}

pub(crate) fn restate(subjects: [FunctionInModule; 2], stated: &Certificate, indices: Indices) -> Result<Restated> {
    if subjects.iter().any(|subject| subject.module.body(subject.function).nth(MAX_INSTRUCTIONS).is_some()) {
        return Err(Unmodelled(format!("the function is past the limit of {MAX_INSTRUCTIONS} instructions")));
    }
    let nothing = Interface::default();
    let terms = &mut Terms {
        interface: stated.interface.as_deref().unwrap_or(&nothing),
        assumptions: &stated.assumptions,
        function: subjects[0].module.show(subjects[0].function),
        conditions: OrderedSet::default(),
        callees: OrderedSet::default(),
        preserving: OrderedMap::default(),
    };
    if !is_within_limits(terms.interface, &terms.function) {
        return Err(Unmodelled(format!("a list of the interface is past the limit of {MAX_LISTED} entries")));
    }
    let mut sides = [Side::new(subjects[0])?, Side::new(subjects[1])?];

    data::read_tables(&mut sides, terms, indices)?;
    bounds::assume(&mut sides[0], terms)?;
    data::place(&mut sides, terms)?;
    fields::join(&mut sides, terms)?;
    let registers = boundary::adapt(&mut sides, terms)?;
    callees::set_apart(&mut sides, terms);
    for side in &mut sides {
        variables::promote_allocas(side);
    }
    frame::split(&mut sides, terms, registers.is_some())?;
    if let Some(registers) = registers {
        registers.finish(&mut sides[0])?;
    }
    pointers::flatten(&mut sides, terms)?;
    sides.iter_mut().for_each(vectors::respell_joins);
    vectors::split_accesses(&mut sides);
    let certificate = phis::align(&mut sides, terms.interface);
    side::finish(&mut sides)?;
    Ok(Restated { sides, certificate, conditions: terms.finish()? })
}

fn is_within_limits(interface: &Interface, function: &str) -> bool {
    let mut lengths = vec![interface.unobserved.len(), interface.excluded.len(), interface.presets.len()];
    for it in &interface.functions {
        lengths.extend([it.preserved.len(), it.idle.len(), it.vacant.len(), it.presets.len()]);
    }
    lengths.extend(interface.frames.iter().filter(|it| it.function == function).map(|frame| frame.slots.len()));
    lengths.push(interface.bounds.iter().filter(|it| it.function == function).count());
    let tables = interface.tables.iter().filter(|it| it.function == function);
    let entries = tables.fold(0u64, |sum, table| sum.saturating_add(table.entries));
    entries <= MAX_LISTED as u64 && lengths.into_iter().all(|length| length <= MAX_LISTED)
}

fn misfit<T>(subject: &str) -> Result<T> {
    Err(Unmodelled(format!("what the interface says of {subject} does not fit the two modules")))
}
