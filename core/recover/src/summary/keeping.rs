//! What crosses a boundary whose other side is unknown, without a guess: all that the ABI allows and the code leaves open.
//!
//! A register is left out only if it holds nothing on any path, or by one of two rules that compilers keep to. They
//! read no result that a callee does not return, and they compute no value that nothing reads.

use liftlab_lift::flow::Target;
use liftlab_machine::arguments::{Kind, Location, Slot, in_order, of_both_kinds, registers, widen};
use liftlab_machine::{BothKinds, Register, Registers, Varargs};

use super::refusal::{Reason, Refusal};
use super::stack::{MOST_STACK_ARGUMENTS, Variadic};
use super::{CallSite, Signature, Summaries, Summary};

/// The convention assigns registers in order. So arguments end at the first register that holds nothing, unless the
/// caller has written a later one: a member that was never set leaves a hole.
fn leading(order: &'static [Register], site: &CallSite) -> &'static [Register] {
    let unbroken = order.iter().take_while(|&&register| site.possible.contains(register)).count();
    let last_written = order.iter().rposition(|&register| site.own.contains(register));
    &order[..unbroken.max(last_written.map_or(0, |index| index + 1))]
}

impl Summaries<'_> {
    /// Whether floats are among a function's parameters and results. If not, it is marked to leave them alone.
    pub fn names_floats(&self, address: u64) -> bool {
        if !self.is_exact() {
            return self.near_floats.contains(&address);
        }
        if !self.abi().keeping.spares_floats {
            return self.binary.hard_float;
        }
        let leaves = |target: &Target| matches!(target, Target::Function(_) | Target::Pointer);
        let is_leaf = !self.code[&address].targets.values().any(leaves);
        self.near_floats.contains(&address) && (!is_leaf || self.uses_floats(address))
    }

    /// Whether it relies on that mark, which it need not if its prototype and those of its callees are known.
    pub fn spares_floats(&self, address: u64) -> bool {
        let summary = &self.found[&address];
        let is_declared = self.declared_parameters(address, summary).is_some();
        let is_open = summary.sites.values().any(|site| self.is_unknown(site) || self.callee(site.callee).is_some());
        self.is_exact() && self.binary.hard_float && !self.names_floats(address) && (!is_declared || is_open)
    }

    /// The registers that may hold an argument on entry.
    pub(super) fn possible_on_entry(&self, address: u64, summary: &Summary) -> Registers {
        let abi = self.abi();
        if let Some(declared) = self.declared_parameters(address, summary) {
            return registers(&declared.slots) - declared.fillers();
        }
        let mut possible = Registers::of(abi.integer_arguments);
        if self.code[&address].symbol.name == "main" {
            return possible;
        }
        if self.names_floats(address) {
            possible |= abi.with_upper_halves(Registers::of(abi.float_arguments));
        }
        if self.declared_results(address, summary).is_none() {
            possible |= abi.result_address.into();
        }
        possible & self.argument_bound(address).unwrap_or(Registers::ALL)
    }

    /// Those of the registers that the ABI lets be results. A later one is a result only with the one before it.
    pub(super) fn possible_results(&self, holding: Registers) -> Registers {
        let abi = self.abi();
        let mut results = Registers::NONE;
        for order in [abi.all_integer_results(), abi.float_results] {
            results |= order.iter().copied().take_while(|&register| holding.contains(register)).collect();
        }
        abi.with_upper_halves(results) & holding
    }

    /// The slots of these results, and the registers among them that LLVM has no room for. `sure` ones are known to be
    /// results, and `likely` ones come first.
    pub(super) fn fit_results(&self, all: Registers, sure: Registers, likely: Registers) -> (Vec<Slot>, Registers) {
        let abi = self.abi();
        let (integers, floats) = (abi.all_integer_results(), abi.float_results);
        let mut slots = in_order(abi, integers, floats, all | abi.lower_halves(all));
        widen(abi, &mut slots, all);
        let mut beside = Registers::NONE;
        if slots.len() > abi.most_results && !abi.keeping.float_results.is_empty() {
            // The ABI returns two registers too: two integers, two floats, or one of each.
            let is_float = sure.intersects(Registers::of(floats)) && !sure.contains(integers[1]);
            let returned = match is_float {
                false => Registers::of(integers),
                true if sure.contains(floats[1]) && !sure.contains(integers[0]) => Registers::of(floats),
                true => Registers::of(&[floats[0], integers[0]]),
            };
            beside = (all & Registers::of(floats)) - returned;
            slots = in_order(abi, integers, floats, returned & registers(&slots));
        }
        let is_only_float = |known: Registers| known.contains(floats[0]) && !known.contains(integers[0]);
        let floats_lead = is_only_float(sure) || is_only_float(likely | sure);
        slots.sort_by_key(|slot| (slot.kind == Kind::Word) == floats_lead);
        (slots, beside)
    }

    /// Whether a callee may read more arguments than anything says.
    pub(super) fn may_read_more(&self, site: &CallSite) -> bool {
        if let Some(callee) = self.callee(site.callee) {
            let is_open = site.callee.is_some_and(|address| self.has_open_frame(address));
            return is_open || callee.forwards || callee.frame.variadic.is_some();
        }
        if let Some((_, letters)) = self.prototype(site.callee) {
            return letters.ends_with('.') || (letters.ends_with('%') && self.formatted(site, letters).is_none());
        }
        match self.declared_callee(site) {
            Some((parameters, _)) => parameters.is_variadic,
            None => self.bound_at(site).is_none(),
        }
    }

    /// The registers that hold all arguments of a call, by its callee's name.
    fn bound_at(&self, site: &CallSite) -> Option<Registers> {
        self.argument_bound(site.callee?)
    }

    /// Some conventions use the stack only once the registers are full, but for one that alignment skips.
    pub(super) fn may_use_stack(&self, site: &CallSite) -> bool {
        let abi = self.abi();
        let mut last: Registers = abi.integer_arguments.iter().rev().take(2).copied().collect();
        if abi.floats_take_integer_places || abi.quirks.positional {
            last |= abi.float_arguments.last().copied().into();
        }
        abi.varargs != Varargs::Contiguous || !abi.keeping.spares_floats || site.possible.intersects(last)
    }

    /// A jump leaves the function's stack arguments to its target. Either it is known how many there are, or the
    /// function forwards them all.
    pub(super) fn settle_tail_calls(&self, address: u64, summary: &mut Summary) -> Result<(), Refusal> {
        let abi = self.abi();
        if self.declared_parameters(address, summary).is_some() {
            return Ok(());
        }
        let mut open = summary.sites.iter().filter(|(_, site)| self.is_open_jump(site)).peekable();
        let Some(&(&first, _)) = open.peek() else { return Ok(()) };
        let most_bytes = self.declared.get(&address).and_then(|declared| declared.most_bytes);
        if most_bytes == Some(0) {
            return Ok(());
        }
        // Its stack arguments are then reached through `va_start`, and no call can hand on all of those.
        if summary.frame.variadic.is_some() {
            return Err(Reason::CannotForward.at(first));
        }
        // `musttail` leaves the count of floats as the function's own caller has set it.
        let counts_floats = open.any(|(_, site)| site.counts_floats);
        // Where each position has a register of either kind, a variadic call has only one value for both.
        let has_both_kinds = abi.quirks.positional && self.names_floats(address);
        // LLVM jumps with no result's address but the function's own. One in the frame is gone by then, and so not meant.
        let has_other_address = |site: &CallSite| {
            site.unread.intersects(abi.result_address.into()) && !site.holds_own_address && !site.holds_stack_value
        };
        let redirects_result = summary.sites.values().any(|site| self.is_open_jump(site) && has_other_address(site));
        if abi.keeping.has_musttail && !counts_floats && !has_both_kinds && !redirects_result {
            summary.forwards = true;
            // LLVM for RISC-V cannot have named stack arguments in such a call, so they are reached as unnamed ones.
            if abi.varargs == Varargs::Contiguous && !abi.has_home_area() && summary.frame.incoming > 0 {
                summary.frame.variadic = Some(Variadic { start: 0, named: abi.integer_arguments.len() });
                summary.frame.incoming = 0;
            }
            return Ok(());
        }
        match most_bytes {
            Some(bytes) if bytes < MOST_STACK_ARGUMENTS as u64 => {
                let start = if abi.has_home_area() { 0 } else { abi.stack_arguments as u64 };
                summary.frame.take_in_case(start + bytes);
                Ok(())
            }
            _ => Err(Reason::CannotForward.at(first)),
        }
    }

    pub(super) fn is_open_jump(&self, site: &CallSite) -> bool {
        site.is_tail && self.may_read_more(site) && self.may_use_stack(site)
    }

    pub(super) fn hands_result_address_on(&self, site: &CallSite) -> bool {
        let Some(register) = self.abi().result_address else { return false };
        let is_untouched = site.possible.contains(register) && !site.written.contains(register);
        let is_declared = self.declared_callee(site).is_some_and(|(it, _)| registers(&it.slots).contains(register));
        is_untouched && (is_declared || self.callee(site.callee).is_some_and(|callee| callee.fills_result))
    }

    /// Whether a callee that is unknown may be told where to put its result.
    pub(super) fn may_pass_result_address(&self, site: &CallSite) -> Option<Slot> {
        let abi = self.abi();
        let register = abi.result_address?;
        if !site.possible.contains(register) || site.read_after.intersects(abi.results()) {
            return None;
        }
        Some(Slot { location: Location::Register(register), kind: Kind::ResultAddress })
    }

    /// The integer arguments from the `first` on.
    pub(super) fn kept_integers(&self, caller: &Summary, site: &CallSite, first: usize) -> Vec<Slot> {
        let abi = self.abi();
        let own_words =
            caller.frame.incoming.saturating_sub(abi.stack_arguments as u64) / self.binary.guest.word_bytes();
        let words = if self.is_open_jump(site) { own_words as usize } else { site.stack_words };
        let mut end = leading(abi.integer_arguments, site).len();
        if words > 0 {
            end = abi.integer_arguments.len() + words;
        }
        (first..end).map(|index| self.word_slot(index)).collect()
    }

    /// The float arguments from the `first` on.
    pub(super) fn kept_floats(&self, site: &CallSite, first: usize) -> Vec<Slot> {
        let abi = self.abi();
        let floats = leading(abi.float_arguments, site).iter().skip(first);
        let mut slots: Vec<Slot> = floats.map(|&register| Slot::of(abi, register)).collect();
        widen(abi, &mut slots, site.possible);
        slots
    }

    /// What a call of an unknown callee passes and receives.
    pub(super) fn keep(&self, caller: &Summary, site: &CallSite) -> Signature {
        let abi = self.abi();
        let mut signature = Signature { is_guess: true, ..Signature::default() };
        signature.parameters = self.kept_integers(caller, site, 0);
        if let Some(convention) = self.needs_both_kinds(site) {
            signature.parameters = of_both_kinds(abi, convention, &signature.parameters);
            signature.convention = Some(convention.name);
        } else if abi.keeping.both_kinds.is_none() {
            signature.parameters.extend(self.kept_floats(site, 0));
        }
        if let Some(slot) = self.may_pass_result_address(site) {
            signature.parameters.insert(0, slot);
        }
        if let Some(bound) = self.bound_at(site) {
            signature.parameters.retain(|slot| slot.register().is_some_and(|register| bound.contains(register)));
            signature.parameters.iter_mut().filter(|it| it.kind == Kind::Vector).for_each(|it| it.kind = Kind::Double);
        } else if site.own.intersects(abi.quirks.float_count.into()) && site.possible.contains(abi.float_arguments[0]) {
            // Called as variadic, it is told how many floats there are, as the caller may have done.
            signature.named = Some(signature.parameters.len());
        }

        let (possible, _) = self.returned_by(site);
        let wanted = site.live_after & possible & self.clobbers(site.spilled_callee);
        (signature.results, signature.beside) = self.fit_results(wanted, wanted & site.read_after, Registers::NONE);
        signature
    }

    /// Where floats take the places of integers, a first integer that was made for the call shows that no float leads.
    fn needs_both_kinds(&self, site: &CallSite) -> Option<BothKinds> {
        let abi = self.abi();
        if self.bound_at(site).is_some() {
            return None;
        }
        if abi.quirks.positional {
            return abi.keeping.both_kinds.filter(|_| site.possible.intersects(Registers::of(abi.float_arguments)));
        }
        // The integer may be meant for another path, if a first float was made for the call too.
        let integer_leads =
            site.unread.contains(abi.integer_arguments[0]) && !site.unread.contains(abi.float_arguments[0]);
        if !site.possible.contains(abi.float_arguments[0]) || integer_leads {
            return None;
        }
        abi.keeping.both_kinds
    }

    /// Whether a call and its callee may differ in their conventions, which LLVM must then not get to see.
    pub fn may_mix_conventions(&self) -> bool {
        self.is_exact() && self.abi().keeping.both_kinds.is_some() && !self.near_floats.is_empty()
    }
}
