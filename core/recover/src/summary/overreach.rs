//! How far the stack arguments reach, for a function that may read them from an address in its own frame.
//!
//! `s.a[i - 3]` in a struct on the stack has the same code as `t[i]` in a local array. A caller decides between them,
//! since it shows how many words there are: they then become parameters, in one array with the frame. Without a caller
//! the frame is *open*, and `steps/overreach` makes the recovered function decide as it runs.

use super::call_graph::neighbours;
use super::refusal::{Reason, Refusal};
use super::stack::{MOST_STACK_ARGUMENTS, Overreach};
use super::{CallSite, Summaries};

impl Summaries<'_> {
    /// Leaves stale the callers that have to pass more.
    pub(super) fn settle_overreach(&mut self) {
        let mut doubts: Vec<(u64, Overreach)> = Vec::new();
        for &address in self.code.keys() {
            let overreach = self.found.get(&address).and_then(|summary| summary.frame.overreach);
            doubts.extend(overreach.map(|overreach| (address, overreach)));
        }
        for (address, overreach) in doubts {
            match self.bound_or_open(address, overreach) {
                Ok(false) => continue,
                Ok(true) => {}
                Err(refusal) => self.refuse(address, refusal),
            }
            self.mark_callers_stale(address);
        }
    }

    /// Says whether the function takes more than was known.
    fn bound_or_open(&mut self, address: u64, overreach: Overreach) -> Result<bool, Refusal> {
        if self.most_argument_bytes(address) == Some(0) {
            return Ok(false);
        }
        let calls = self.calls_of(address);
        let end = calls.iter().filter_map(|&(caller, site)| self.end_of_arguments(caller, site)).min();
        let is_called = calls.iter().any(|(_, site)| !site.is_tail);

        let none = self.abi().stack_arguments as u64;
        let summary = self.found.get_mut(&address).expect("it has a doubt");
        if end.is_some_and(|end| end <= summary.frame.incoming.max(none)) {
            return Ok(false);
        }
        // Its callers pass such a function all that they have.
        let takes_any = summary.forwards || summary.frame.variadic.is_some();
        if let Some(end) = end
            && !takes_any
        {
            summary.frame.take_in_case(end);
            return Ok(true);
        }
        if let Some(at) = overreach.unclear {
            return Err(Reason::MayIndexArguments.at(at));
        }
        if is_called && !takes_any {
            return Err(Reason::MayIndexArguments.at(overreach.address));
        }
        self.open_frames.insert(address);
        Ok(true)
    }

    /// Each call and jump that leads to a function, with the function that it is in.
    fn calls_of(&self, callee: u64) -> Vec<(u64, &CallSite)> {
        let mut calls = Vec::new();
        for caller in neighbours(&self.callers, callee) {
            let Some(summary) = self.found.get(&caller) else { continue };
            calls.extend(summary.sites.values().filter(|site| site.callee == Some(callee)).map(|site| (caller, site)));
        }
        calls
    }

    /// The offset from the callee's stack pointer at which a call's arguments end at the latest.
    fn end_of_arguments(&self, caller: u64, site: &CallSite) -> Option<u64> {
        let bytes = if !self.may_use_stack(site) {
            0
        } else if site.is_tail {
            // A jump has no more room for arguments than its function was given.
            if let Some(end) = self.declared_end(caller, &self.found[&caller]) {
                return Some(end);
            }
            self.most_argument_bytes(caller)?
        } else if site.may_pass_block {
            return None;
        } else {
            site.stack_words as u64 * self.binary.guest.word_bytes()
        };
        if bytes < MOST_STACK_ARGUMENTS as u64 { Some(self.abi().stack_arguments as u64 + bytes) } else { None }
    }

    fn most_argument_bytes(&self, address: u64) -> Option<u64> {
        self.declared.get(&address)?.most_bytes
    }

    pub fn has_open_frame(&self, address: u64) -> bool {
        self.open_frames.contains(&address)
    }
}
