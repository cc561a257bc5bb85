//! Carries what is read across calls: a callee's inputs to its callers, and what they want of it back to the callee.

use liftlab_machine::Registers;

use super::refusal::{Reason, Refusal};
use super::{CallSite, Summaries, reads};

impl Summaries<'_> {
    /// Says whether the function reads more than was known.
    pub(super) fn update_reads(&mut self, address: u64) -> Result<bool, Refusal> {
        let liveness = reads::solve(self, &self.code[&address], &self.found[&address]);
        let on_entry = liveness.on_entry;
        if let Err(refusal) = self.check_inputs(address, on_entry.needed).and_then(|()| self.check_calls(address)) {
            self.refused.entry(address).or_insert(refusal);
        }

        let abi = self.abi();
        let summary = self.found.get_mut(&address).expect("only summarized functions are updated");
        let mut reads_more = summary.reads.grow(on_entry.needed);
        reads_more |= summary.surely_reads.grow(on_entry.needed & on_entry.read);
        let mut wants_more = false;
        let mut demands = Vec::with_capacity(summary.sites.len());
        for (site, after) in summary.sites.values_mut().zip(liveness.after_calls) {
            wants_more |= site.live_after.grow(after.needed);
            wants_more |= site.read_after.grow(after.read);
            site.used_after |= after.read_here;
            if let Some(callee) = site.callee {
                demands.push((callee, after));
            } else if self.read_through_pointers.grow(after.needed & after.read & abi.results()) {
                self.stale.extend(&self.pointed_to);
            }
        }
        // On these guests, what a function reads and what is wanted of a call bear on where arguments go.
        if (reads_more || wants_more) && (abi.floats_take_integer_places || abi.result_address.is_some()) {
            self.stale.insert(address);
        }
        for (callee, after) in demands {
            self.demand(callee, after);
        }
        self.note_result_addresses(address);
        Ok(reads_more)
    }

    fn demand(&mut self, callee: u64, after_call: reads::Live) {
        let abi = self.abi();
        let Some(summary) = self.found.get_mut(&callee) else { return };
        let demanded = (after_call.needed & summary.writes) - abi.reserved();
        let mut is_news = summary.demanded.grow(demanded);
        is_news |= summary.surely_demanded.grow(demanded & after_call.read);
        if is_news {
            self.stale.insert(callee);
            if abi.result_address.is_some() {
                self.mark_callers_stale(callee);
            }
        }
    }

    /// Tells the callees to which a function gives an address for their result.
    fn note_result_addresses(&mut self, address: u64) {
        let abi = self.abi();
        let Some(register) = abi.result_address else { return };
        let caller = &self.found[&address];
        let gives_address =
            |site: &&CallSite| site.prepares_address(caller, register) && !site.read_after.intersects(abi.results());
        let callees: Vec<u64> = caller.sites.values().filter(gives_address).filter_map(|site| site.callee).collect();
        for callee in callees {
            if let Some(summary) = self.found.get_mut(&callee)
                && !summary.is_given_result_address
            {
                summary.is_given_result_address = true;
                self.stale.insert(callee);
            }
        }
    }

    /// A recovered function cannot know where it was called from, or what the float unit has flagged.
    fn check_inputs(&self, address: u64, needed: Registers) -> Result<(), Refusal> {
        let abi = self.abi();
        let summary = &self.found[&address];
        let mut unknowable = abi.unmodelled | abi.link_register.into();
        if let Some((register, _)) = abi.global_pointer
            && self.binary.global_pointer.is_none()
        {
            unknowable.insert(register);
        }
        if abi.floats_take_integer_places && summary.frame.variadic.is_some() {
            // Such a function takes an argument's address, and LLVM passes no float to a variadic one in a register.
            unknowable |= Registers::of(abi.float_arguments) & summary.surely_reads;
        }
        match (needed & unknowable).iter().next() {
            Some(register) => Err(Reason::UsesUnknowable(self.binary.guest.isa.state.name(register)).at(address)),
            None => Ok(()),
        }
    }

    fn check_calls(&self, address: u64) -> Result<(), Refusal> {
        let sites = &self.found[&address].sites;
        if let Some((&at, _)) = sites.iter().find(|(_, site)| self.has_own_convention_by_pointer(site)) {
            return Err(Reason::OwnConventionByPointer.at(at));
        }
        if let Some((&at, _)) = sites.iter().find(|(_, site)| self.passes_block(site)) {
            return Err(Reason::PassesLargeStruct.at(at));
        }
        Ok(())
    }

    /// The registers from which the ABI lets a function take something.
    pub(super) fn usual_inputs(&self) -> Registers {
        let abi = self.abi();
        abi.arguments() | abi.preserved | abi.reserved() | abi.upper_halves | abi.result_address.into()
    }

    /// A call through a pointer passes only what the ABI provides for.
    fn has_own_convention_by_pointer(&self, site: &CallSite) -> bool {
        let Some(callee) = self.callee(site.spilled_callee) else { return false };
        site.callee.is_none() && !(callee.surely_reads - self.usual_inputs()).is_empty()
    }

    /// Only a summary says how much of the stack a callee reads. A block whose address is passed is no argument.
    fn passes_block(&self, site: &CallSite) -> bool {
        let abi = self.abi();
        let is_variadic = self.callee(site.callee).is_some_and(|callee| callee.frame.variadic.is_some());
        let fills_registers = abi.integer_arguments.last().is_some_and(|&last| site.unread.contains(last));
        site.may_pass_block
            && (is_variadic || self.is_unknown(site))
            && !site.at_bottom.intersects(site.unread)
            && (fills_registers || !abi.has_home_area())
    }
}
