//! From summaries to signatures: where each parameter and result travels, and as what.

use super::{CallSite, Summaries, Summary, format};
use liftlab_machine::arguments::{
    Assignment, Kind, Location, Slot, in_order, integer_slot, of_both_kinds, registers, up_to_last, widen,
};
use liftlab_machine::{Abi, Registers};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Signature {
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    /// How many parameters are named, if it is variadic.
    pub named: Option<usize>,
    /// LLVM's name for its convention, unless that is C's.
    pub convention: Option<&'static str>,
    /// Float results that LLVM has no room for. They are left in their registers by inline assembly.
    pub beside: Registers,
    /// At one call, the registers that hold nothing for the callee, and those that it gives back as they were.
    pub idle: Registers,
    pub untouched: Registers,
    /// The call is a jump that hands on all of its caller's arguments, and has its caller's type.
    pub is_jump: bool,
    /// Nothing is known of the callee, so it gets everything that might be meant for it.
    pub is_guess: bool,
    /// The bytes of arguments that the callee takes off the stack.
    pub popped: i64,
}

/// The letters are those of [`liftlab_lift::imports::prototype`].
fn kind_of(letter: char) -> Kind {
    match letter {
        'i' => Kind::Int,
        'p' | '%' => Kind::Pointer,
        'f' => Kind::Single,
        'd' => Kind::Double,
        _ => Kind::Word,
    }
}

pub(super) fn result_of(abi: &Abi, letter: &str) -> Vec<Slot> {
    let registers = if letter.contains(['f', 'd']) { abi.float_results } else { abi.integer_results };
    let slot = |letter| Slot { location: Location::Register(registers[0]), kind: kind_of(letter) };
    letter.chars().filter(|letter| !"v!".contains(*letter)).map(slot).collect()
}

impl Summaries<'_> {
    pub(super) fn word_slot(&self, index: usize) -> Slot {
        integer_slot(self.binary.guest, index, Kind::Word)
    }

    /// The registers that a function returns, by its own evidence and by what its callers read.
    pub(super) fn results(&self, address: u64, summary: &Summary) -> Registers {
        let abi = self.abi();
        if let Some(declared) = self.declared_results(address, summary) {
            return registers(declared);
        }
        if self.is_exact() {
            return self.exact_results(address, summary);
        }
        let mut evidence = summary.evidence;
        if self.pointed_to.contains(&address) {
            evidence.forwarded |= self.read_through_pointers;
        }
        let likely = evidence.results(abi, summary.surely_demanded);
        let upper_halves = abi.float_results.iter().filter_map(|&register| abi.upper_half_of(register)).collect();
        let likely = likely | (summary.demanded & upper_halves);
        if self.result_address(address, summary).is_some() {
            Registers::NONE
        } else if self.private.contains(&address) {
            let plausible =
                likely | Registers::of(abi.integer_results) | abi.float_results.iter().copied().take(1).collect();
            // Copying a register reads its upper half, whether or not that matters.
            (summary.surely_demanded - abi.upper_halves) | (summary.demanded & (plausible | abi.upper_halves))
        } else if summary.writes.is_empty() && !self.code[&address].returns() {
            Registers::NONE
        } else if !likely.intersects(abi.float_registers) {
            likely | (summary.demanded & Registers::of(abi.integer_results))
        } else {
            likely
        }
    }

    fn exact_results(&self, address: u64, summary: &Summary) -> Registers {
        if self.result_address(address, summary).is_some_and(|slot| slot.kind == Kind::ResultAddress) {
            return Registers::NONE;
        }
        let possible = self.possible_results(summary.evidence.possible);
        if self.private.contains(&address) {
            // Copying a register reads its upper half, whether or not that matters.
            let upper_halves = self.abi().upper_halves;
            (summary.surely_demanded - upper_halves) | (summary.demanded & (possible | upper_halves))
        } else {
            possible
        }
    }

    /// The results that are only kept in case they are meant, and that the function gives back as they came.
    pub fn passes_through(&self, address: u64, summary: &Summary) -> Registers {
        if !self.is_exact() || self.declared_results(address, summary).is_some() {
            return Registers::NONE;
        }
        let unwritten = self.results(address, summary) - summary.writes;
        if unwritten.is_empty() {
            return unwritten;
        }
        unwritten - summary.evidence.results(self.abi(), summary.surely_demanded)
    }

    /// LLVM lets a function that takes one as `sret` return nothing.
    fn result_address(&self, address: u64, summary: &Summary) -> Option<Slot> {
        let register = self.abi().result_address?;
        let slot = |kind| Some(Slot { location: Location::Register(register), kind });
        // A jump has the type of the function that makes it.
        let prepares =
            |site: &CallSite| self.is_open_jump(site) && site.unread.contains(register) && site.holds_own_address;
        if summary.forwards && summary.sites.values().any(prepares) {
            return slot(Kind::ResultAddress);
        }
        if !summary.reads.contains(register) || !summary.surely_demanded.is_empty() {
            return None;
        }
        if !self.is_exact() {
            return slot(Kind::ResultAddress);
        }
        if self.declared_results(address, summary).is_some() {
            None
        } else if summary.fills_result || summary.is_given_result_address {
            slot(Kind::ResultAddress)
        } else if self.private.contains(&address) {
            // It becomes an ordinary parameter, since all callers can be told.
            None
        } else {
            slot(Kind::PossibleResultAddress)
        }
    }

    /// The signature of a function that has a summary.
    pub fn signature(&self, address: u64) -> Signature {
        self.signature_of(address, &self.found[&address])
    }

    fn signature_of(&self, address: u64, summary: &Summary) -> Signature {
        let mut signature = self.signature_without_results(address, summary);
        self.add_results(&mut signature, address, summary);
        signature
    }

    fn signature_without_results(&self, address: u64, summary: &Summary) -> Signature {
        let abi = self.abi();
        let mut signature = Signature { popped: summary.popped, ..Signature::default() };
        match self.declared_parameters(address, summary) {
            Some(declared) => signature.parameters.clone_from(&declared.slots),
            None => (signature.parameters, signature.convention) = self.parameters_by_abi(address, summary),
        }
        let is_variadic = summary.frame.variadic.is_some() || summary.forwards;
        // A compiler may give a function that no other file sees a convention of its own.
        if self.may_have_own_convention(address) && !is_variadic {
            let others = summary.reads - abi.arguments() - registers(&signature.parameters);
            let is_declared = self.declared_parameters(address, summary).is_some();
            // A declaration leaves out only the link to an enclosing function's frame.
            let is_unnamed = self.binary.symbols_at(address).is_empty();
            let others = if is_unnamed && !is_declared {
                (others & summary.surely_reads) - abi.upper_halves
            } else if is_declared {
                (others & summary.surely_reads) - abi.float_registers - abi.upper_halves
            } else {
                others
            };
            signature.parameters.extend(self.beyond_abi(others));
            signature.parameters.extend(self.arguments_in_home_area(summary));
        }
        if is_variadic {
            signature.named = Some(signature.parameters.len());
        }
        signature
    }

    fn add_results(&self, signature: &mut Signature, address: u64, summary: &Summary) {
        let abi = self.abi();
        let returned = self.results(address, summary);
        if let Some(declared) = self.declared_results(address, summary) {
            signature.results = declared.to_vec();
        } else if self.is_exact() && !self.private.contains(&address) {
            let sure = summary.surely_demanded | (summary.evidence.in_vain & abi.float_registers);
            let likely = summary.evidence.results(abi, summary.surely_demanded);
            (signature.results, signature.beside) = self.fit_results(returned, sure, likely);
        } else {
            let mut results =
                in_order(abi, abi.integer_results, abi.float_results, returned | abi.lower_halves(returned));
            widen(abi, &mut results, returned);
            results.extend(self.beyond_abi(returned - registers(&results)));
            signature.results = results;
        }
    }

    /// The name of each parameter in the source, or else an empty one, and whether it is only kept in case it is meant.
    pub fn parameter_roles(&self, address: u64, signature: &Signature) -> Vec<(String, bool)> {
        let abi = self.abi();
        let summary = &self.found[&address];
        let mut roles = vec![(String::new(), false); signature.parameters.len()];
        if let Some(declared) = self.declared_parameters(address, summary) {
            for (role, name) in roles.iter_mut().zip(&declared.names) {
                *role = (name.clone().unwrap_or_default(), name.is_none());
            }
        } else if self.is_exact() {
            let likely = summary.evidence.results(abi, summary.surely_demanded);
            let mut meant = summary.surely_reads | ((likely & summary.reads) - summary.evidence.always);
            if summary.frame.incoming > abi.stack_arguments as u64 || summary.frame.variadic.is_some() {
                meant |= Registers::of(abi.integer_arguments);
            }
            meant = meant
                | Registers::of(up_to_last(abi.integer_arguments, meant))
                | Registers::of(up_to_last(abi.float_arguments, meant));
            for (role, slot) in roles.iter_mut().zip(&signature.parameters) {
                role.1 = match slot.location {
                    Location::Register(register) => !meant.contains(register) && slot.kind != Kind::ResultAddress,
                    Location::Stack(_) => false,
                    Location::Nowhere => true,
                };
            }
        }
        roles
    }

    /// With the convention that passes them, unless that is C's.
    fn parameters_by_abi(&self, address: u64, summary: &Summary) -> (Vec<Slot>, Option<&'static str>) {
        let abi = self.abi();
        let stack_bytes = summary.frame.incoming.saturating_sub(abi.stack_arguments as u64);
        let on_stack = (stack_bytes / self.binary.guest.word_bytes()) as usize;
        let mut used = summary.reads | self.passes_through(address, summary);
        if summary.forwards {
            used |= self.possible_on_entry(address, summary) | Registers::of(abi.integer_arguments);
        }
        used |= abi.lower_halves(used);
        let needed = used & abi.arguments();
        if let Some(variadic) = summary.frame.variadic {
            let named: Registers = abi.integer_arguments.iter().copied().take(variadic.named).collect();
            used = (used - Registers::of(abi.integer_arguments)) | named;
        } else if on_stack > 0 {
            // LLVM puts an argument on the stack only once the registers are full.
            used |= Registers::of(abi.integer_arguments);
        }
        let mut parameters = self.register_parameters(summary, used);
        let is_variadic = summary.frame.variadic.is_some();
        if (!is_variadic || self.is_exact()) && !abi.quirks.positional {
            widen(abi, &mut parameters, used);
        }
        for index in 0..on_stack {
            parameters.push(self.word_slot(abi.integer_arguments.len() + index));
        }
        if let Some(convention) = abi.keeping.both_kinds
            && self.is_exact()
            && !is_variadic
            && !(needed - registers(&parameters)).is_empty()
            && (abi.quirks.positional || !summary.surely_reads.contains(abi.integer_arguments[0]))
        {
            return (of_both_kinds(abi, convention, &parameters), Some(convention.name));
        }
        if let Some(result_address) = self.result_address(address, summary) {
            parameters.insert(0, result_address);
        }
        (parameters, None)
    }

    /// A slot for each of the registers that has no role in the ABI.
    fn beyond_abi(&self, registers: Registers) -> Vec<Slot> {
        let abi = self.abi();
        let free = registers - abi.preserved - abi.reserved() - abi.unmodelled;
        free.iter().map(|register| Slot::of(abi, register)).collect()
    }

    /// Between local functions, clang passes arguments where the ABI leaves room for the callee's own use.
    fn arguments_in_home_area(&self, summary: &Summary) -> impl Iterator<Item = Slot> {
        let guest = self.binary.guest;
        let frame = &summary.frame;
        let word = guest.word_bytes() as i64;
        let is_read_only = move |&offset: &i64| {
            frame.loaded.range(offset..offset + word).next().is_some()
                && frame.stored.range(offset..offset + word).next().is_none()
                && !frame.private.contains(&offset)
        };
        let offsets = (guest.pushed_by_call()..guest.abi.stack_arguments).step_by(word as usize);
        offsets.filter(is_read_only).map(|offset| Slot { location: Location::Stack(offset), kind: Kind::Word })
    }

    fn register_parameters(&self, summary: &Summary, used: Registers) -> Vec<Slot> {
        let abi = self.abi();
        let surely = summary.surely_reads;
        let Abi { integer_arguments: integers, float_arguments: floats, .. } = *abi;
        if abi.quirks.positional {
            let count = up_to_last(integers, used).len().max(up_to_last(floats, used).len());
            let count = summary.frame.variadic.map_or(count, |variadic| count.min(variadic.named));
            // The caller of a variadic function puts a float in both registers.
            let wanted = if summary.frame.variadic.is_some() && self.is_exact() { surely } else { used };
            let is_float = |integer, float| wanted.contains(float) && !surely.contains(integer);
            return Assignment::by_position(self.binary.guest, count, is_float).slots;
        }
        if !abi.floats_take_integer_places {
            return in_order(abi, integers, floats, used);
        }
        if up_to_last(floats, used).is_empty() || surely.contains(integers[0]) || summary.frame.variadic.is_some() {
            return in_order(abi, integers, &[], used);
        }
        let has_second =
            surely.contains(floats[1]) || (used.contains(floats[1]) && up_to_last(integers, surely).is_empty());
        let mut places = Assignment::leading_floats(self.binary.guest, has_second, surely);
        places.slots.extend(in_order(abi, &integers[places.integers..], &[], used));
        places.slots
    }

    /// The same for a caller without a summary, which gives a variadic function every argument register.
    pub fn signature_with_all_registers(&self, address: u64) -> Signature {
        let mut signature = self.signature(address);
        if let Some(variadic) = self.found[&address].frame.variadic {
            let rest = variadic.named..self.abi().integer_arguments.len();
            signature.parameters.extend(rest.map(|index| self.word_slot(index)));
        }
        signature
    }

    /// What one call in the function at `address` passes and receives.
    pub fn signature_at(&self, address: u64, caller: &Summary, site: &CallSite) -> Signature {
        let mut signature = self.parameters_at(address, caller, site);
        if let Some(callee) = self.callee(site.callee).filter(|_| !signature.is_jump) {
            let address = site.callee.expect("a summarized callee is known");
            self.add_results(&mut signature, address, callee);
            if self.is_exact() {
                signature.untouched = self.passes_through(address, callee);
                signature.beside = signature.beside & callee.writes & site.live_after;
            }
        }
        signature
    }

    /// The same, except that the results of a callee with a summary are left out.
    fn parameters_at(&self, address: u64, caller: &Summary, site: &CallSite) -> Signature {
        let mut signature = if caller.forwards && self.is_open_jump(site) {
            Signature { is_jump: true, beside: Registers::NONE, ..self.signature_of(address, caller) }
        } else if let Some(callee) = self.callee(site.callee) {
            self.known_parameters(caller, site, callee)
        } else if let Some((result, parameters)) = self.prototype(site.callee) {
            self.import_signature(caller, site, result, parameters)
        } else if let Some((parameters, results)) = self.declared_callee(site) {
            let mut signature = Signature { results: results.to_vec(), ..Signature::default() };
            signature.parameters.clone_from(&parameters.slots);
            signature.idle = parameters.fillers();
            if parameters.is_variadic {
                self.add_unnamed(&mut signature, caller, site, parameters.integers);
            }
            signature
        } else if self.is_exact() {
            self.keep(caller, site)
        } else {
            self.guess(caller, site)
        };
        if self.is_exact() && (signature.is_guess || signature.named.is_some()) {
            let own_convention = self.callee(site.callee).map_or(Registers::NONE, |callee| callee.surely_reads);
            signature.idle |= registers(&signature.parameters) - site.possible - own_convention;
        }
        signature
    }

    /// The registers among a function's parameters for which a caller need not pass anything.
    pub fn idle_parameters(&self, address: u64, summary: &Summary, signature: &Signature) -> Registers {
        match self.declared_parameters(address, summary) {
            _ if !self.is_exact() => Registers::NONE,
            Some(declared) => declared.fillers(),
            None => registers(&signature.parameters) - summary.reads,
        }
    }

    /// The registers in which a caller is taken to pass nothing. Without a declaration or a guess, any that the ABI has
    /// for arguments may hold one.
    pub fn vacant(&self, address: u64, summary: &Summary) -> Registers {
        let is_open = self.is_exact() && self.declared_parameters(address, summary).is_none();
        if is_open { Registers::ALL - self.abi().arguments() } else { Registers::ALL }
    }

    fn known_parameters(&self, caller: &Summary, site: &CallSite, callee: &Summary) -> Signature {
        let address = site.callee.expect("a summarized callee is known");
        let mut signature = self.signature_without_results(address, callee);
        signature.idle = self.idle_parameters(address, callee, &signature);
        if let Some(variadic) = callee.frame.variadic {
            signature.parameters.extend(self.unnamed_integers(caller, site, variadic.named));
        } else if callee.forwards {
            let is_integer = |slot: &&Slot| slot.kind == Kind::Word;
            let named = signature.parameters.iter().filter(is_integer).count();
            signature.parameters.extend(self.unnamed_integers(caller, site, named));
        }
        // Both kinds of callee find a result's address in its own register, where only `sret` puts it.
        let first = signature.parameters.first().map(|slot| slot.kind);
        let looks_there =
            first == Some(Kind::PossibleResultAddress) || (callee.forwards && first != Some(Kind::ResultAddress));
        if looks_there && let Some(slot) = self.may_pass_result_address(site) {
            signature.parameters.insert(0, slot);
            signature.named = signature.named.map(|named| named + 1);
            signature.idle = signature.idle - registers(&[slot]);
        }
        signature
    }

    /// The callee, if every call of it passes the same registers.
    pub(super) fn uniform_callee(&self, caller: &Summary, site: &CallSite) -> Option<u64> {
        let callee = self.callee(site.callee)?;
        let depends_on_call = callee.frame.variadic.is_some()
            || callee.forwards
            || caller.forwards
            || self.abi().result_address.is_some();
        if depends_on_call { None } else { site.callee }
    }

    /// The registers that a call may read, and those that it is known to.
    pub(super) fn passed(&self, address: u64, caller: &Summary, site: &CallSite) -> (Registers, Registers) {
        let signature = self.parameters_at(address, caller, site);
        let all = registers(&signature.parameters) - signature.idle;
        let named = signature.named.map_or(all, |named| registers(&signature.parameters[..named]) & all);
        match self.callee(site.callee) {
            Some(callee) if self.is_exact() || site.callee.is_some_and(|callee| self.is_given(callee)) => {
                (all, named & callee.surely_reads)
            }
            Some(callee) => ((named & callee.reads) | (all - named), named & callee.surely_reads),
            None if signature.is_guess || signature.is_jump => (all, Registers::NONE),
            None => (all, named),
        }
    }

    fn unnamed_integers(&self, caller: &Summary, site: &CallSite, first: usize) -> Vec<Slot> {
        if self.is_exact() { self.kept_integers(caller, site, first) } else { self.guess_integers(caller, site, first) }
    }

    /// Adds what may stand in the place of `...`, after so many places of integers.
    fn add_unnamed(&self, signature: &mut Signature, caller: &Summary, site: &CallSite, integers: usize) {
        let abi = self.abi();
        signature.named = Some(signature.parameters.len());
        let mut places = Assignment::new(self.binary.guest);
        places.integers = integers;
        places.begin_unnamed();
        let floats = (registers(&signature.parameters) & abi.float_registers).count();
        signature.parameters.extend(self.unnamed_integers(caller, site, places.integers));
        if places.unnamed_use_float_registers() && self.is_exact() {
            signature.parameters.extend(self.kept_floats(site, floats));
        } else if places.unnamed_use_float_registers() {
            signature.parameters.extend(self.guess_floats(site));
        }
    }

    /// The arguments that a constant format calls for. The format is the last of the `letters`.
    pub(super) fn formatted(&self, site: &CallSite, letters: &str) -> Option<Vec<Kind>> {
        if !letters.ends_with('%') {
            return None;
        }
        format::arguments(self.binary, (*site.constants.get(letters.len() - 1)?)?)
    }

    pub(super) fn import_signature(&self, caller: &Summary, site: &CallSite, result: &str, letters: &str) -> Signature {
        let mut places = Assignment::new(self.binary.guest);
        for letter in letters.trim_end_matches('.').chars() {
            places.named(kind_of(letter));
        }
        let mut signature = Signature { results: result_of(self.abi(), result), ..Signature::default() };
        if let Some(kinds) = self.formatted(site, letters) {
            signature.named = Some(places.slots.len());
            kinds.into_iter().for_each(|kind| places.unnamed(kind));
            signature.parameters = places.slots;
        } else {
            signature.parameters = places.slots;
            if letters.ends_with(['.', '%']) {
                self.add_unnamed(&mut signature, caller, site, places.integers);
            }
        }
        signature
    }
}
