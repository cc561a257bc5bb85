//! Function summaries: the registers and stack slots that each function reads, writes and preserves.
//!
//! Each question is one dataflow problem over a function's blocks:
//!
//! | Question | File | Flow |
//! |---|---|---|
//! | What is preserved, and where is the stack pointer? | [`preserved`], [`stack`] | Forward |
//! | What is written, and seemingly for what? | [`writes`] | Forward |
//! | What is read? | [`reads`] | Backward |
//!
//! An answer depends on the summaries of callees, so functions are taken callees first, and again until nothing
//! changes. That ends because what one function learns of another only grows, and a refusal is final.
//!
//! The ABI is trusted only where the other side of a call is unknown: for imports, for calls through pointers, and for
//! what an exported function returns. There [`keeping`] keeps all that the ABI allows, unless it is [`declared`] what
//! crosses, or the user has asked for [`guesses`].

mod call_graph;
mod callers;
mod declared;
mod demands;
mod doubts;
mod effects;
mod evidence;
mod format;
mod guesses;
mod keeping;
mod numbers;
mod outlined;
mod overreach;
mod pairs;
mod preserved;
mod reads;
mod refusal;
mod runs;
mod signature;
mod stack;
mod stack_words;
mod writes;

pub(crate) use doubts::{Doubt, lets_signalling_nan_win};
pub(crate) use signature::Signature;
pub(crate) use stack::{Frame, MARGIN};

use crate::Policy;
use declared::Declared;
use effects::Effects;
use evidence::Evidence;
use liftlab_ir::Map;
use liftlab_lift::flow::{Function, Instruction};
use liftlab_lift::{Lifted, imports};
use liftlab_load::{Binary, Binding, Container};
use liftlab_machine::prototype::Prototypes;
use liftlab_machine::{Abi, Register, Registers};
use refusal::Refusal;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    pub frame: Frame,
    /// By the address of each call and tail call.
    pub sites: BTreeMap<u64, CallSite>,
    /// The registers that may differ on return.
    writes: Registers,
    /// The bytes of arguments that it takes off the stack.
    popped: i64,
    /// Those whose values on entry matter.
    pub reads: Registers,
    /// Those of them that an instruction reads, as opposed to being passed on in case they are meant.
    surely_reads: Registers,
    /// The registers that are live in some caller after a call, and those that an instruction there reads.
    demanded: Registers,
    surely_demanded: Registers,
    evidence: Evidence,
    /// Something shows that it is told where to put its result, though it may only pass that on.
    is_given_result_address: bool,
    /// It stores through that address, or hands it to a callee that does.
    fills_result: bool,
    /// It jumps to a function that may read stack arguments of which this one knows nothing.
    pub forwards: bool,
}

impl Summary {
    /// Whether a caller in the file may want one of these registers.
    pub fn is_demanded(&self, registers: Registers) -> bool {
        self.demanded.intersects(registers)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CallSite {
    pub callee: Option<u64>,
    /// The function whose address was put in the stack slot that the pointer comes from. The slot may have changed
    /// since, so this only says which registers the caller may count on keeping.
    spilled_callee: Option<u64>,
    is_tail: bool,
    /// Whether an unknown callee may take and return floats.
    may_pass_floats: bool,
    /// The stack pointer's offset from where it was on entry.
    stack_pointer: i64,
    /// Or instead from where it was last put by an amount that is not constant.
    below_frame: Option<i64>,
    /// The constants in the integer argument registers, one of which may be a format's address.
    constants: Vec<Option<u64>>,
    /// The registers that may hold an argument, as opposed to what an earlier call left behind.
    offered: Registers,
    /// Those that hold a value on some path, which is all that can be said without guessing.
    possible: Registers,
    /// Those of them that an instruction of the caller has written since any call that could change them.
    own: Registers,
    /// How many words at the bottom of the frame may be arguments.
    stack_words: usize,
    /// The argument registers that hold an address in the frame, each with its offset.
    frame_addresses: Vec<(Register, i64)>,
    /// The callee is told that some float registers hold arguments.
    counts_floats: bool,
    /// Those on offer that the caller has written itself, and those that it has not read since.
    written: Registers,
    unread: Registers,
    /// Whether the register for a result's address may hold one, and whether that is an address in the frame.
    may_hold_address: bool,
    holds_frame_address: bool,
    /// Whether that register holds what it did on entry, and whether anything that is made from the stack pointer.
    holds_own_address: bool,
    holds_stack_value: bool,
    /// The upper halves that hold a part of a vector.
    packed: Registers,
    /// The registers that point at the bottom of the frame. If one is an argument, that holds an object.
    at_bottom: Registers,
    /// The bottom of the frame may have been filled with a struct that is too large to pass, or of unknown size.
    may_pass_block: bool,
    /// The registers that are live after the call, and those of them that an instruction reads.
    live_after: Registers,
    read_after: Registers,
    /// Those that an instruction of the caller itself reads.
    used_after: Registers,
}

pub(crate) struct Summaries<'a> {
    binary: &'a Binary,
    pub policy: Policy,
    /// What is declared of the functions and their callees.
    declared: Map<u64, Declared>,
    code: BTreeMap<u64, Cow<'a, Function>>,
    /// All of those, in postorder of the call graph.
    pub order: Vec<u64>,
    /// For the functions all of whose instructions have a meaning.
    effects: Map<u64, Effects>,
    answers: reads::Answers,
    /// Each callee with each of its callers.
    callers: BTreeSet<(u64, u64)>,
    /// The functions whose summaries rest on something that has changed since.
    stale: BTreeSet<u64>,
    /// A function that is refused keeps its summary if it has got one, since its callers have been judged by that.
    found: Map<u64, Summary>,
    /// The weak functions that [`Summaries::callee`] does not trust.
    replaceable: BTreeSet<u64>,
    pub refused: BTreeMap<u64, Refusal>,
    /// Functions of which every caller is known.
    private: BTreeSet<u64>,
    /// Functions whose address is taken, and the result registers that are read after some call through a pointer.
    pointed_to: BTreeSet<u64>,
    read_through_pointers: Registers,
    /// Functions that touch a float register, with all that call them and all that those call.
    near_floats: BTreeSet<u64>,
    /// Functions that may change every register which the ABI allows, by what they call.
    clobbering: BTreeSet<u64>,
    /// Functions that may index stack arguments of which nothing says how many there are.
    open_frames: BTreeSet<u64>,
    /// The constants that look like addresses, and are shown to be numbers.
    pub numbers: numbers::Numbers,
}

impl<'a> Summaries<'a> {
    pub fn of(binary: &'a Binary, lifted: &'a Lifted, policy: Policy, given: &Prototypes) -> Summaries<'a> {
        let code = lifted.functions.iter().map(|(&address, function)| (address, Cow::Borrowed(function))).collect();
        let mut all = Summaries {
            binary,
            policy,
            declared: Map::default(),
            code,
            order: Vec::new(),
            effects: Map::default(),
            answers: Default::default(),
            callers: BTreeSet::new(),
            stale: BTreeSet::new(),
            found: Map::default(),
            replaceable: BTreeSet::new(),
            refused: BTreeMap::new(),
            private: BTreeSet::new(),
            pointed_to: BTreeSet::new(),
            read_through_pointers: Registers::NONE,
            near_floats: BTreeSet::new(),
            clobbering: BTreeSet::new(),
            open_frames: BTreeSet::new(),
            numbers: Default::default(),
        };
        all.add_callees();
        all.declared = all.declarations(given);
        let order = all.callees_first(lifted);
        let mut addresses_in_code = Vec::new();
        for (&address, function) in &all.code {
            if function.symbol.binding == Binding::Weak && !function.symbol.name.starts_with("_Z") {
                all.replaceable.insert(address);
            }
            if !function.has_problem() {
                all.effects.insert(address, Effects::of(binary.guest, function));
            }
            if binary.guest.isa.holds_whole_addresses {
                addresses_in_code.extend(function.instructions().flat_map(Instruction::addresses));
            }
            let callees = function.callees().filter(|callee| all.code.contains_key(callee));
            all.callers.extend(callees.map(|callee| (callee, address)));
        }
        all.found = order.iter().map(|&address| (address, Summary::default())).collect();
        all.near_floats = all.functions_near_floats();
        all.clobbering = all.functions_that_clobber_everything();
        let calls = all.direct_calls();
        all.pointed_to = all.functions_pointed_to(&calls, addresses_in_code);
        // Only an object file shows every place where a function's address is taken.
        if lifted.is_whole && binary.container == Container::Relocatable {
            let is_local = |callee: &u64| binary.function_at(*callee).is_some_and(|it| it.binding == Binding::Local);
            all.private = calls.into_values().filter(is_local).filter(|it| !all.pointed_to.contains(it)).collect();
        }
        all.stale.extend(&order);
        all.until_stable(&order, Self::update_writes);
        all.settle_overreach();
        all.until_stable(&order, Self::update_writes);
        all.stale.extend(&order);
        all.until_stable(&order, Self::update_reads);
        all.tell_numbers_from_addresses(&order);
        all.refuse_outlined_code();
        all.refuse_callers_of_state_ir(lifted);
        all.order = order;
        // The steps need none of them.
        all.effects.clear();
        all.answers = Default::default();
        all
    }

    /// `None` for a function that stays at state IR.
    pub fn get(&self, address: u64) -> Option<&Summary> {
        if self.refused.contains_key(&address) { None } else { self.found.get(&address) }
    }

    /// Updates the stale functions. `update` says whether it has changed something that the function's callers see.
    fn until_stable(&mut self, order: &[u64], update: fn(&mut Self, u64) -> Result<bool, Refusal>) {
        while !self.stale.is_empty() {
            for &address in order {
                if !self.stale.remove(&address) || !self.found.contains_key(&address) {
                    continue;
                }
                match update(self, address) {
                    Ok(false) => continue,
                    Ok(true) => {}
                    Err(refusal) => self.refuse(address, refusal),
                }
                self.mark_callers_stale(address);
            }
        }
    }

    fn mark_callers_stale(&mut self, callee: u64) {
        self.stale.extend(call_graph::neighbours(&self.callers, callee));
    }

    fn abi(&self) -> &'static Abi {
        &self.binary.guest.abi
    }

    fn is_exact(&self) -> bool {
        self.policy == Policy::Exact
    }

    fn refuse(&mut self, address: u64, refusal: Refusal) {
        self.found.remove(&address);
        self.refused.insert(address, refusal);
    }

    /// Says whether the function writes more than was known.
    fn update_writes(&mut self, address: u64) -> Result<bool, Refusal> {
        let function = &self.code[&address];
        refusal::check_code(self.binary, function)?;
        let old = &self.found[&address];
        let (mut new, accesses) = stack::walk(self, function)?;
        new.is_given_result_address = !self.is_exact() && self.spares_result_address(address, &new);
        new.evidence = writes::solve(self, function, &mut new).merged(old.evidence);
        if self.is_exact() {
            stack_words::count(self, function, &accesses, &mut new);
            new.forwards = old.forwards;
            self.settle_tail_calls(address, &mut new)?;
            let hands_on = |site: &CallSite| self.hands_result_address_on(site);
            new.fills_result |= new.sites.values().any(hands_on);
        }
        new.writes |= old.writes;
        new.frame.take_in_case(old.frame.incoming);
        let seen_by_callers = |it: &Summary| {
            let stack = (it.frame.incoming, it.frame.overreach.is_some(), it.popped, it.forwards);
            (it.writes, it.evidence, it.fills_result, stack)
        };
        let is_news = seen_by_callers(&new) != seen_by_callers(old);
        for callee in new.sites.values().filter_map(|site| site.spilled_callee) {
            self.callers.insert((callee, address));
        }
        self.found.insert(address, new);
        Ok(is_news)
    }

    /// clang takes the register for a result's address as its first scratch register. If it begins with the next one
    /// instead, the first is in use. Realigning the stack is the exception.
    fn spares_result_address(&self, address: u64, summary: &Summary) -> bool {
        let abi = self.abi();
        let Some(register) = abi.result_address else { return false };
        let written = self.effects[&address].written;
        !written.contains(register)
            && written.contains(Register(register.0 + 1))
            && summary.frame.alignment == abi.stack_alignment
    }

    fn is_unknown(&self, site: &CallSite) -> bool {
        self.callee(site.callee).is_none()
            && self.prototype(site.callee).is_none()
            && self.declared_callee(site).is_none()
    }

    /// The summary of what a call runs, if that is certain. A weak function may be replaced by one that does more,
    /// unless C++'s rule of one definition covers it.
    fn callee(&self, callee: Option<u64>) -> Option<&Summary> {
        self.found.get(&callee.filter(|callee| !self.replaceable.contains(callee))?)
    }

    pub fn clobbers(&self, callee: Option<u64>) -> Registers {
        let abi = self.abi();
        match self.callee(callee) {
            Some(summary) => summary.writes | abi.link_register.into(),
            None if callee.is_some_and(|callee| self.may_spare(callee)) => {
                let results = abi.with_upper_halves(abi.results()) | Registers::of(abi.all_integer_results());
                (results | abi.reserved() | abi.flags | abi.unmodelled) & abi.clobbered()
            }
            None => abi.clobbered(),
        }
    }

    /// A callee that is unknown is taken to pop nothing.
    fn popped_by(&self, callee: Option<u64>) -> i64 {
        self.callee(callee).map_or(0, |summary| summary.popped)
    }

    /// A prototype with floats is of use only where they travel in float registers.
    fn prototype(&self, callee: Option<u64>) -> Option<(&'static str, &'static str)> {
        let callee = callee.filter(|&callee| !self.is_given(callee))?;
        let (result, parameters) = imports::prototype(self.binary, &self.binary.import_at(callee)?.name)?;
        let has_floats = result.contains(['f', 'd']) || parameters.contains(['f', 'd']);
        if has_floats && !self.binary.hard_float {
            return None;
        }
        Some((result, parameters))
    }
}
