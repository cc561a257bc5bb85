//! Which callers of a function that stays at state IR have to stay there too.
//!
//! Most functions are refused for something that their callers cannot see, such as an unsupported instruction or an
//! array of variable length. Recovered code calls the machine code of such a function: by its summary if it has one, and
//! else by the ABI. So a refusal spreads only where that call would be wrong.

use std::collections::{BTreeMap, BTreeSet};

use liftlab_analysis::dataflow::{Flow, Problem, Solver};
use liftlab_lift::flow::{Block, Function, Instruction, Target};
use liftlab_lift::{Lifted, imports};
use liftlab_load::Binding;
use liftlab_machine::arguments::registers;
use liftlab_machine::micro::Op;
use liftlab_machine::{Guest, Registers};

use super::call_graph::reachable;
use super::refusal::{Breach, Reason, Refusal, returns_twice};
use super::{CallSite, Summaries, Summary, effects, stack};

/// What a function that stays at state IR means for those that call it. The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It changes a register that it should preserve, and so do all that reach it.
    Contagious,
    /// It takes something in a register that the ABI has no use for, and so does a local caller that passes that on.
    OwnConvention,
    /// Its callers stay too, and one that jumps to it is no better.
    Uncallable,
    Callable,
}

impl Summaries<'_> {
    pub(super) fn refuse_callers_of_state_ir(&mut self, lifted: &Lifted) {
        let mut callers: BTreeMap<u64, Vec<(u64, u64)>> = BTreeMap::new();
        for (&caller, function) in &lifted.functions {
            for (at, callee) in function.targets.keys().filter_map(|&at| Some((at, function.callee_at(at)?))) {
                callers.entry(callee).or_default().push((caller, at));
            }
        }
        let refused = self.refused.keys().filter(|it| callers.contains_key(it));
        let mut pending: BTreeSet<(Standing, u64)> = refused.map(|&it| (self.standing(lifted, it), it)).collect();
        let mut standings: BTreeMap<u64, Standing> = pending.iter().map(|&(standing, it)| (it, standing)).collect();
        let mut passed_on: BTreeMap<u64, Registers> = BTreeMap::new();
        while let Some((standing, callee)) = pending.pop_first() {
            let function = &self.code[&callee];
            let name = function.symbol.name.clone();
            // Only of a function without a summary is it in doubt what it leaves in the registers.
            let exits = if self.callee(Some(callee)).is_none() { Some(self.exits(function)) } else { None };
            let mut unusual = Registers::NONE;
            if standing == Standing::OwnConvention {
                unusual = self.unusual_inputs(function) | passed_on.get(&callee).copied().unwrap_or_default();
            }
            for &(caller, address) in callers.get(&callee).into_iter().flatten() {
                let Some(summary) = self.found.get(&caller) else { continue };
                let site = &summary.sites[&address];
                let gets_all = |exits| self.gets_all_it_expects(caller, summary, site, exits);
                if standing == Standing::Callable && exits.is_none_or(gets_all) {
                    continue;
                }
                let passes_on = standing == Standing::OwnConvention
                    && self.may_have_own_convention(caller)
                    && !(unusual - site.offered).is_empty();
                let mut own = self.standing(lifted, caller);
                if standing == Standing::Contagious || passes_on || site.is_tail {
                    own = own.min(standing);
                }
                let mut is_news = passes_on && passed_on.entry(caller).or_default().grow(unusual - site.offered);
                is_news |= standings.get(&caller).is_none_or(|&known| own < known);
                if is_news {
                    standings.entry(caller).and_modify(|known| *known = own.min(*known)).or_insert(own);
                    pending.insert((own, caller));
                }
                self.refused.entry(caller).or_insert_with(|| Reason::CallsRefused(name.clone()).at(address));
            }
        }
    }

    /// Whether no other file can call it, as far as can be seen. A stripped file has no names for such functions.
    pub(super) fn may_have_own_convention(&self, address: u64) -> bool {
        self.code[&address].symbol.binding == Binding::Local || self.binary.symbols_at(address).is_empty()
    }

    fn standing(&self, lifted: &Lifted, address: u64) -> Standing {
        let abi = self.abi();
        let function = &*self.code[&address];
        let reason = self.refused.get(&address).map(|refusal| &refusal.reason);
        let inputs = inputs(self.binary.guest, function);
        let unusual_inputs = inputs - self.callable_inputs();
        if reason == Some(&Reason::Outlined) || self.may_return_twice(function, inputs, reason) {
            return Standing::Uncallable;
        }
        if let Some(summary) = self.found.get(&address) {
            let results = self.signature(address).results;
            let usual = abi.with_upper_halves(abi.results()) | Registers::of(abi.all_integer_results());
            let returns_more = results.len() > abi.most_results || !(registers(&results) - usual).is_empty();
            // LLVM passes no float to a variadic function where floats take the places of integers.
            let lacks_floats = abi.floats_take_integer_places
                && summary.frame.variadic.is_some()
                && summary.surely_reads.intersects(Registers::of(abi.float_arguments));
            // A system call seems to read every register that any may take.
            let for_system = Registers::of(self.binary.guest.system.calls.inputs) - unusual_inputs;
            return if !(summary.surely_reads - self.callable_inputs() - for_system).is_empty() {
                Standing::OwnConvention
            } else if (returns_more && self.private.contains(&address)) || summary.popped != 0 || lacks_floats {
                Standing::Uncallable
            } else {
                Standing::Callable
            };
        }
        // It may take or change any of its caller's registers, which that caller has saved.
        if self.may_be_outlined(function) && matches!(reason, Some(Reason::Breaks(_) | Reason::TakesCallersAddress)) {
            return Standing::Uncallable;
        }
        // One that is not lifted has been decoded in part, and without knowing which of its calls never return.
        if !lifted.functions.contains_key(&address) {
            let is_unusual = self.may_have_own_convention(address) && !unusual_inputs.is_empty();
            return if is_unusual { Standing::OwnConvention } else { Standing::Callable };
        }
        // A jump that does not leave as a call would is one within the function, whose targets were not found.
        let reason_of = |refusal: Refusal| match function.targets.get(&refusal.address) {
            Some(Target::Pointer) => Reason::UnknownTargets,
            _ => refusal.reason,
        };
        match stack::walk(self, function).map_err(reason_of) {
            Err(Reason::Breaks(Breach::NotRestored(_))) => Standing::Contagious,
            _ if !unusual_inputs.is_empty() => Standing::OwnConvention,
            // A call by the ABI would not expect its arguments to be gone. A caller whose own stack comes out even
            // has made up for that, as for any other way of leaving the stack pointer moved.
            Ok((summary, _)) if summary.popped != 0 => Standing::Uncallable,
            Err(Reason::Breaks(Breach::MovedStack) | Reason::ReturnsElsewhere) => Standing::Uncallable,
            _ if function.blocks.iter().any(|block| function.side_exits(block).next().is_some()) => {
                Standing::Uncallable
            }
            _ => Standing::Callable,
        }
    }

    /// Most functions that use their return address only note who called them. To come back there again, one must also
    /// take the preserved registers, as `setjmp` does, or ask the system, as `vfork` does.
    fn may_return_twice(&self, function: &Function, inputs: Registers, reason: Option<&Reason>) -> bool {
        let abi = self.abi();
        let jumps_to_setjmp = |block: &Block| {
            !block.last().calls() && returns_twice(self.binary, function.targets.get(&block.last().address))
        };
        if imports::returns_twice(&function.symbol.name) || function.blocks.iter().any(jumps_to_setjmp) {
            return true;
        }
        let asks_system = || function.instructions().any(|it| it.ops.iter().any(|op| matches!(op, Op::SystemCall)));
        (inputs.intersects(abi.link_register.into()) || reason == Some(&Reason::UsesReturnAddress))
            && (inputs.intersects(abi.preserved - abi.reserved()) || asks_system())
    }

    fn callable_inputs(&self) -> Registers {
        let abi = self.abi();
        // Code that asks for the state of the float unit also gets its conditions, which mean nothing on entry.
        let state = &self.binary.guest.isa.state;
        let conditions = state.registers().filter(|&it| state.bits(it) <= 8).collect::<Registers>() - abi.flags;
        self.usual_inputs() | conditions | abi.unmodelled | abi.quirks.float_count.into() | abi.link_register.into()
    }

    fn unusual_inputs(&self, function: &Function) -> Registers {
        inputs(self.binary.guest, function) - self.callable_inputs()
    }

    /// Those that reach code which no compiler could have seen. gcc keeps values in the registers that it knows any
    /// other callee to spare.
    pub(super) fn functions_that_clobber_everything(&self) -> BTreeSet<u64> {
        let is_unseen = |target: &Target| match *target {
            Target::Function(callee) => !self.binary.has_body(callee),
            _ => *target == Target::Pointer,
        };
        let first = self.code.iter().filter(|(_, function)| function.targets.values().any(is_unseen));
        reachable(&self.callers, first.map(|(&address, _)| address).collect())
    }

    /// Whether a caller may count on a callee without a summary to spare registers. Those that can be no result then keep
    /// their values over the call: the callee either spares them, or leaves in them what nothing reads.
    pub(super) fn may_spare(&self, callee: u64) -> bool {
        let is_weak = self.code.get(&callee).is_some_and(|function| function.symbol.binding == Binding::Weak);
        self.binary.has_body(callee) && !is_weak && !self.clobbering.contains(&callee)
    }

    fn gets_all_it_expects(&self, caller: u64, summary: &Summary, site: &CallSite, exits: Exits) -> bool {
        let abi = self.abi();
        // clang returns values from local functions in more registers than the ABI has for that.
        let usual = abi.results() | abi.upper_halves | abi.reserved() | abi.unmodelled;
        let expected = site.live_after & site.used_after & abi.clobbered();
        if !((expected & exits.meant) - usual).is_empty() {
            return false;
        }
        // A register for results may be spared instead. It then comes back as it was only if it is passed as well.
        let signature = self.signature_at(caller, summary, site);
        let passed = registers(&signature.parameters) - signature.idle;
        let in_doubt = (site.live_after & site.possible & abi.results()) - exits.written - passed;
        in_doubt.is_empty() || !site.callee.is_some_and(|callee| self.may_spare(callee))
    }

    fn exits(&self, function: &Function) -> Exits {
        let guest = self.binary.guest;
        let is_local = self.may_have_own_convention(function.symbol.address);
        let mut exits = Exits::default();
        follow_registers(function, Registers::NONE, |instruction, mut meant| {
            let mut written = Registers::NONE;
            let mut is_control = false;
            for op in &instruction.ops {
                written |= effects::writes(guest, op);
                is_control |= op.is_control();
            }
            exits.written |= written;
            meant |= written;
            if !is_control {
                return meant;
            }
            if is_local && instruction.ops.iter().any(|op| matches!(op, Op::Unsupported)) {
                meant = Registers::ALL;
            }
            let is_function = effects::leaves(function, instruction);
            let callee = function.callee_at(instruction.address);
            if let Some(summary) = self.callee(callee) {
                exits.written |= summary.writes;
                meant |= summary.surely_demanded;
            } else if is_function && !callee.is_some_and(|callee| self.may_spare(callee)) {
                meant = meant - guest.abi.clobbered();
            }
            let has = |test: fn(&Op) -> bool| instruction.ops.iter().any(test);
            let is_tail_call = is_function && !has(|op| matches!(op, Op::Call { .. }));
            if is_tail_call || has(|op| matches!(op, Op::Return { .. })) {
                exits.meant |= meant;
            }
            meant
        });
        exits
    }
}

/// What the instructions of a function without a summary show.
#[derive(Clone, Copy, Default)]
struct Exits {
    /// The registers that it is sure to write somewhere, so that no caller counts on them.
    written: Registers,
    /// Those of them that may mean something on return: all but those that an import spoils on each path.
    meant: Registers,
}

/// The registers that an instruction may read before anything has written them, other than to save them or to return.
fn inputs(guest: &Guest, function: &Function) -> Registers {
    let mut found = Registers::NONE;
    follow_registers(function, Registers::ALL, |instruction, mut untouched| {
        let excused = if saves_or_returns(guest, instruction) { guest.abi.saved() } else { Registers::NONE };
        for op in &instruction.ops {
            if !matches!(op, Op::SystemCall) {
                found |= (effects::reads(guest, op) & untouched) - excused;
            }
            let written = match op {
                Op::Call { .. } => guest.abi.clobbered(),
                Op::Unsupported => guest.abi.flags,
                _ => effects::writes(guest, op),
            };
            untouched = untouched - written;
        }
        untouched
    });
    found
}

/// Carries a set of registers, from the entry on, through `step` until it grows no more where paths join.
fn follow_registers(function: &Function, on_entry: Registers, step: impl FnMut(&Instruction, Registers) -> Registers) {
    let mut solver = Solver::new(function.blocks.len());
    solver.send(0, &on_entry);
    solver.solve(&mut OnSomePath { function, step });
}

struct OnSomePath<'a, Step> {
    function: &'a Function,
    step: Step,
}

impl<Step: FnMut(&Instruction, Registers) -> Registers> Problem for OnSomePath<'_, Step> {
    type Fact = Registers;
    const FLOW: Flow = Flow::Forward;

    fn join(known: &mut Registers, arriving: &Registers) -> bool {
        known.grow(*arriving)
    }

    fn transfer(&mut self, index: usize, mut registers: Registers, solver: &mut Solver<Self>) {
        let block = &self.function.blocks[index];
        for instruction in &block.instructions {
            registers = (self.step)(instruction, registers);
        }
        for next in block.successor_indices() {
            solver.send(next, &registers);
        }
    }
}

fn saves_or_returns(guest: &Guest, instruction: &Instruction) -> bool {
    let has = |test: &dyn Fn(&Op) -> bool| instruction.ops.iter().any(test);
    has(&|op| matches!(op, Op::Return { .. }))
        || (has(&|op| matches!(op, Op::Store { .. }))
            && has(&|op| op.register_operands().contains(guest.abi.stack_pointer)))
}
