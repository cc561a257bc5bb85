//! Whether a constant is a number or an address, where no relocation says.
//!
//! In an executable at fixed addresses, the colour `0x404040` may fall in the data. In an excerpt of an object file, a
//! zero may be the room for an address. Only what becomes of such a constant can tell:
//!
//! | It is | If it is |
//! |---|---|
//! | An address | Read or written through, called, compared with an address, or passed or returned as a pointer |
//! | A number | Cut to less than a word, multiplied or shifted, added to an address, or passed or returned as an integer |
//!
//! [`tracing`] follows each through its function, callees first, and [`boundary`] across calls and returns. [`data`] does
//! the same for the words in an executable's data. A function with one that stays open stays at state IR, and so
//! does one with one of the [`strays`].

mod boundary;
mod data;
mod findings;
mod operations;
mod strays;
mod tracing;

use std::collections::{BTreeMap, BTreeSet};

use liftlab_lift::flow::Function;
use liftlab_load::Container;

use super::Summaries;
use super::refusal::{Reason, Refusal};
use data::Words;
use findings::{Findings, Origin, Uses};

#[derive(Default)]
pub(crate) struct Numbers {
    /// The address of the instruction, and the constant in it.
    pub in_code: BTreeSet<(u64, u64)>,
    /// The places of words.
    pub in_data: BTreeSet<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Nature {
    Address,
    Number,
    Open,
}

/// What all functions together show.
#[derive(Default)]
struct Survey {
    by_function: BTreeMap<u64, Findings>,
    /// The functions whose results are used as addresses.
    address_results: BTreeSet<u64>,
    /// The same for the words at fixed places.
    pointer_variables: BTreeSet<u64>,
}

impl Summaries<'_> {
    pub(super) fn tell_numbers_from_addresses(&mut self, callees_first: &[u64]) {
        let binary = self.binary;
        let has_zero =
            |function: &Function| function.instructions().any(|it| tracing::with_zeros_marked(binary, it).is_some());
        let has_doubts = binary.container == Container::Executable
            || binary.has_shared_ends()
            || (binary.may_hide_relocations && self.code.values().any(|function| has_zero(function)));
        if !has_doubts || !self.is_exact() {
            return;
        }
        let survey = Survey::of(self, callees_first);
        let mut words = Words::new(binary, &survey);
        for (&address, findings) in &survey.by_function {
            if let Err(refusal) = self.settle_constants(&survey, address).and_then(|()| words.check(address, findings))
            {
                self.refused.entry(address).or_insert(refusal);
            }
        }
        self.numbers.in_data = words.numbers;
    }

    fn settle_constants(&mut self, survey: &Survey, function: u64) -> Result<(), Refusal> {
        let is_executable = self.binary.container == Container::Executable;
        let findings = &survey.by_function[&function];
        if let Some(stray) = findings.stray_base {
            return Err(Reason::StrayBase(stray.base).at(stray.at));
        }
        if let Some((at, address)) = findings.unclear_end(|address| self.binary.is_shared_end(address)) {
            return Err(Reason::EndOrVariable(self.binary.copies[&address].name.clone()).at(at));
        }
        // Its relocations leave no doubt about the rest.
        if self.binary.container == Container::PositionIndependent {
            return Ok(());
        }
        for &origin in findings.uses.keys() {
            let Origin::Constant { at, value } = origin else { continue };
            match survey.nature(function, origin) {
                Nature::Number => _ = self.numbers.in_code.insert((at, value)),
                Nature::Address if is_executable => {}
                Nature::Open if is_executable => {
                    let whole = findings.targets_of(origin).next().unwrap_or(value);
                    return Err(Reason::NumberOrAddress(whole).at(at));
                }
                _ => return Err(Reason::ZeroOrAddress.at(at)),
            }
        }
        Ok(())
    }
}

impl Survey {
    fn of(all: &Summaries, callees_first: &[u64]) -> Survey {
        let mut survey = Survey::default();
        for &address in callees_first.iter().filter(|address| all.found.contains_key(address)) {
            let findings = tracing::trace(all, address, &survey.by_function);
            survey.by_function.insert(address, findings);
        }
        // Callers come first here, so that a result which is only handed on is known by then.
        for &address in callees_first.iter().rev() {
            let Some(findings) = survey.by_function.get(&address) else { continue };
            let origins = findings.uses.keys().copied();
            let addresses: Vec<Origin> = origins.filter(|&it| survey.nature(address, it) == Nature::Address).collect();
            for origin in addresses {
                match origin {
                    Origin::Result { callee } => _ = survey.address_results.insert(callee),
                    Origin::Load { at } => {
                        let load = findings.loads.get(&at).filter(|load| load.is_direct);
                        survey.pointer_variables.extend(load.map(|load| load.start));
                    }
                    _ => {}
                }
            }
        }
        survey
    }

    fn nature(&self, function: u64, origin: Origin) -> Nature {
        let findings = &self.by_function[&function];
        let uses = findings.uses_of(origin);
        let is_returned_as_address = uses.contains(Uses::RETURNED) && self.address_results.contains(&function);
        let is_stored_as_address = findings.variables_of(origin).any(|place| self.pointer_variables.contains(&place));
        if uses.show_address() || is_returned_as_address || is_stored_as_address {
            Nature::Address
        } else if uses.intersects(Uses::UNSEEN | Uses::LEFT_OVER | Uses::SHARED_ADDRESS)
            || (uses.contains(Uses::EITHER) && !uses.contains(Uses::NUMBER))
        {
            Nature::Open
        } else {
            // Also one without any use, such as the count of floats for `printf`.
            Nature::Number
        }
    }
}
