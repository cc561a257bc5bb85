//! What the new signatures stand for in state IR: the register that each argument and result travels in.

use std::collections::BTreeMap;

use liftlab_certificate::{self as certificate, Convention, Frame, Interface, Location, name_of};
use liftlab_ir::{Global, Module};
use liftlab_lift::state::Hook;
use liftlab_machine::arguments::{self, Slot};
use liftlab_machine::{Register, Registers};

use super::stack_bytes;
use crate::plan::{Recoverable, Recovery};
use crate::shapes::guest_address;
use crate::summary::Signature;

/// Describes each recovered function, and each call that does not go by the description of its callee. The module is
/// still at state IR.
pub(super) fn describe(recovery: &Recovery, module: &Module, interface: &mut Interface) {
    let (lifted, abi) = (recovery.lifted, &recovery.binary.guest.abi);
    let variables: Vec<Global> = lifted.state.variables().map(|(_, variable)| variable).collect();
    let named = |variable: &Global| Some((*lifted.registers.get(variable)?, name_of(module, *variable)));
    let state = State { recovery, module, names: variables.iter().filter_map(named).collect() };
    for function in recovery.functions() {
        interface.functions.push(state.own_convention(function));
        interface.functions.extend(state.conventions_of_calls(function));
        interface.frames.push(describe_frame(recovery, module, function));
    }
    interface.unobserved.extend(variables.iter().map(|&variable| name_of(module, variable)));
    for (hook, &function) in &lifted.hooks {
        match hook {
            Hook::NewPc => interface.unobserved.push(name_of(module, function)),
            Hook::Address => {}
            _ => interface.excluded.push(name_of(module, function)),
        }
    }
    interface.indirect_call = lifted.hooks.get(&Hook::Call).map(|&hook| name_of(module, hook));
    interface.stack_pointer = Some(state.name(abi.stack_pointer));
    interface.thread_pointer = state.names.get(&abi.thread_pointer).cloned();
    if let (Some((register, _)), Some(value)) = (abi.global_pointer, recovery.binary.global_pointer) {
        interface.presets.push((state.name(register), value));
    }
}

/// A function's stack, with the slots that belong to no variable.
pub(in crate::steps) fn describe_frame(recovery: &Recovery, module: &Module, function: Recoverable) -> Frame {
    let (frame, word) = (&function.summary.frame, recovery.binary.guest.word_bytes());
    let slot = |&offset: &i64| {
        Some(certificate::Slot { offset: frame.size.checked_add_signed(offset)?, size: word, name: String::new() })
    };
    // An argument may be filled through a pointer, and both sides store the same there anyway.
    let slots = frame.private.difference(&frame.outgoing).filter_map(slot).collect();
    let size = stack_bytes(recovery, function);
    Frame { function: name_of(module, function.global), size, stack_pointer: frame.size, slots }
}

struct State<'a> {
    recovery: &'a Recovery<'a>,
    module: &'a Module,
    /// Of the registers that have a variable.
    names: BTreeMap<Register, String>,
}

impl State<'_> {
    fn name(&self, register: Register) -> String {
        let own = || format!("@_{}", self.recovery.binary.guest.isa.state.name(register));
        self.names.get(&register).cloned().unwrap_or_else(own)
    }

    fn location(&self, slot: &Slot) -> Location {
        match slot.location {
            arguments::Location::Register(low) => match slot.registers().nth(1) {
                Some(high) => Location::Halves([low, high].map(|half| Location::Global(self.name(half), 0)).into()),
                None => Location::Global(self.name(low), 0),
            },
            arguments::Location::Stack(offset) => Location::Stack(offset),
            arguments::Location::Nowhere => Location::Own,
        }
    }

    /// Of some registers, those that have a variable, and those that a signature may name without one.
    fn list(&self, chosen: Registers, signature: &Signature) -> Vec<String> {
        let abi = &self.recovery.binary.guest.abi;
        let passed = arguments::registers(&signature.parameters)
            | arguments::registers(&signature.results)
            | abi.with_upper_halves(abi.arguments() | abi.results());
        let known = self.names.keys().copied().collect::<Registers>() | passed;
        let stack_pointer = Registers::of(&[abi.stack_pointer]);
        ((chosen & known) - stack_pointer).iter().map(|register| self.name(register)).collect()
    }

    fn convention(&self, function: Global, callee: Option<u64>, signature: &Signature) -> Convention {
        let (guest, summaries) = (self.recovery.binary.guest, &self.recovery.summaries);
        // A result that the callee leaves alone holds whatever its argument did.
        let changed = summaries.clobbers(callee) | (arguments::registers(&signature.results) - signature.untouched);
        // A summary does not count the global pointer among what a function writes.
        let changed = changed | (guest.abi.reserved() & guest.abi.clobbered());
        Convention {
            function: name_of(self.module, function),
            arguments: signature.parameters.iter().map(|slot| self.location(slot)).collect(),
            results: signature.results.iter().map(|slot| self.location(slot)).collect(),
            preserved: self.list(Registers::ALL - changed, signature),
            idle: self.list(signature.idle, signature),
            popped: guest.pushed_by_call() + signature.popped,
            is_jump: signature.is_jump,
            ..Convention::default()
        }
    }

    /// As every caller of a function with a fixed number of parameters sees it.
    fn usual_signature(&self, function: Recoverable) -> Signature {
        let (summaries, address) = (&self.recovery.summaries, function.code.symbol.address);
        let mut signature = summaries.signature(address);
        signature.idle = summaries.idle_parameters(address, function.summary, &signature);
        signature.untouched = summaries.passes_through(address, function.summary);
        signature
    }

    fn own_convention(&self, function: Recoverable) -> Convention {
        let (address, signature) = (function.code.symbol.address, self.usual_signature(function));
        let vacant = self.recovery.summaries.vacant(address, function.summary);
        let entry_address = self.recovery.binary.guest.abi.entry_address;
        Convention {
            vacant: self.list(vacant, &signature),
            presets: entry_address.iter().map(|&register| (self.name(register), address)).collect(),
            ..self.convention(function.global, Some(address), &signature)
        }
    }

    /// If one call of a function needs a convention of its own, all get one, since they are told apart by their order.
    fn conventions_of_calls(&self, function: Recoverable) -> Vec<Convention> {
        let (recovery, module) = (self.recovery, self.module);
        let is_hook = |callee| recovery.lifted.hooks.iter().any(|(&hook, &it)| it == callee && hook != Hook::Call);
        let mut conventions = Vec::new();
        let mut unusual = Vec::new();
        for inst in module.body(function.global) {
            let Some(call) = module.as_call(inst).filter(|call| call.intrinsic().is_none()) else { continue };
            let Some(callee) = call.function().filter(|&callee| !is_hook(callee)) else { continue };
            let Some(site) = guest_address(module, inst).and_then(|at| function.summary.sites.get(&at)) else {
                continue;
            };
            let signature = recovery.summaries.signature_at(function.code.symbol.address, function.summary, site);
            let convention = self.convention(callee, site.callee, &signature);
            let recovered = site.callee.and_then(|address| recovery.function(address)).filter(|it| it.global == callee);
            if recovered.is_none_or(|it| convention != self.convention(callee, site.callee, &self.usual_signature(it)))
            {
                unusual.push(convention.function.clone());
            }
            conventions.push(Convention { caller: Some(name_of(module, function.global)), ..convention });
        }
        conventions.retain(|convention| unusual.contains(&convention.function));
        conventions
    }
}
