//! Gives each function the signature that its summary calls for.
//!
//! Its registers become allocas, which the parameters initialize, and its stack becomes one array. A call passes what
//! the callee reads, and writes what it returns back into the caller's registers.

mod calls;
mod declaring;
mod doubts;
mod growth;
mod interface;
mod rewriter;
mod storage;
mod unusual;
mod varargs;
mod whole_vectors;

use self::calls::Declared;
pub(super) use self::interface::describe_frame;
use self::rewriter::Rewriter;
use self::storage::Storage;
use self::whole_vectors::WholeVectors;
use crate::claims;
use crate::plan::{Recoverable, Recovery, remark_at};
use crate::summary::Signature;
use liftlab_certificate::Assumption;
use liftlab_cpu_state::StateMap;
use liftlab_ir::{Editor, Inst, Map, Op};
use liftlab_lift::Function;
use liftlab_passes::{Context, Outcome};
use std::collections::BTreeMap;

/// The names by which later steps find a function's stack, and the start of its variadic arguments.
pub(super) const STACK: &str = "stack";
pub(super) const VARARGS: &str = "varargs";

pub(super) fn run(cx: &mut Context, recovery: &Recovery) {
    claims::refinement_through(cx, recovery, |module, interface| interface::describe(recovery, module, interface));
    let mut step = Signatures::declare(cx.edit, recovery);
    for function in recovery.functions() {
        step.pass_registers(cx, function);
    }
    for code in recovery.refused() {
        step.adapt_calls(cx.edit, code);
    }
    step.finish(cx);
}

/// The size of a function's stack. A return address that was pushed lies just above the frame, and returning reads it.
fn stack_bytes(recovery: &Recovery, function: Recoverable) -> u64 {
    let (guest, frame) = (recovery.binary.guest, &function.summary.frame);
    frame.size + frame.incoming.max(if guest.abi.link_register.is_none() { guest.word_bytes() } else { 0 })
}

/// What the step carries from one function to the next.
pub(super) struct Signatures<'a> {
    recovery: &'a Recovery<'a>,
    declared: Declared,
    state: StateMap,
}

impl<'a> Signatures<'a> {
    pub fn declare(edit: &mut Editor, recovery: &'a Recovery<'a>) -> Self {
        edit.label("declare the signatures");
        let mut declared = Map::default();
        for (&address, &global) in &recovery.lifted.globals {
            if recovery.summaries.get(address).is_some() {
                declaring::define(recovery, edit, global, address);
                declared.insert(global, global);
            }
        }
        Signatures { recovery, declared, state: recovery.lifted.state.clone() }
    }

    pub fn pass_registers(&mut self, cx: &mut Context, function: Recoverable) {
        let recovery = self.recovery;
        cx.edit.label(format!("pass the registers of @{}", function.code.symbol.name));
        let boundary = Boundary::of(recovery, function);
        // The rest needs no change.
        let may_change = |&inst: &Inst| matches!(cx.edit.op(inst), Op::Load(_) | Op::Store(_) | Op::Ret | Op::Call(_));
        let body: Vec<Inst> = cx.edit.body(function.global).filter(may_change).collect();
        let registers = Storage::Local {
            entry: cx.edit.entry(function.global),
            allocas: vec![None; recovery.binary.guest.isa.state.count()],
            vectors: WholeVectors::find(recovery, cx.edit, &body, &boundary),
        };
        let mut rewriter = Rewriter { recovery, edit: cx.edit, registers };
        let remarks = rewriter.recover(function, body, &boundary, &mut self.declared);
        remarks.into_iter().for_each(|remark| cx.say(remark));
        if function.summary.sites.values().any(|site| recovery.stays_at_state_ir(site.callee)) {
            claims::waive(cx, function.global, "the function calls one that stays at state IR");
        } else if !recovery.guesses() && boundary.signatures().any(unusual::has_fillers_or_assembly) {
            claims::waive(cx, function.global, "it keeps registers in a way that only LLVM's back end gives a meaning");
        }
    }

    /// For a function that stays at state IR.
    pub fn adapt_calls(&mut self, edit: &mut Editor, code: &Function) {
        let registers = Storage::Global(&mut self.state);
        Rewriter { recovery: self.recovery, edit, registers }.call_recovered_functions(code);
    }

    pub fn finish(self, cx: &mut Context) {
        let recovery = self.recovery;
        doubts::report(cx, recovery);
        doubts::report_ignored_prototypes(cx, recovery);
        for code in recovery.refused() {
            let refusal = &recovery.summaries.refused[&code.symbol.address];
            let message = format!("{}, so the function stays at state IR", refusal.reason);
            cx.say(remark_at(Outcome::Declined, code, refusal.address, &message));
        }
        self.drop_state(cx.edit);
        state_premises(cx, recovery);
    }

    /// Only the functions that stay at state IR still need any of it.
    fn drop_state(&self, edit: &mut Editor) {
        let lifted = self.recovery.lifted;
        let used = self.recovery.used_at_state_ir(edit);
        let hooks = lifted.hooks.iter().filter(|(hook, _)| !hook.outlasts_state()).map(|(_, &hook)| hook);
        let variables = self.state.variables().map(|(_, variable)| variable);
        edit.label("drop the CPU state");
        for global in hooks.chain(lifted.set_register).chain(variables) {
            if !used.contains(&global) {
                edit.erase_global(global);
            }
        }
    }
}

/// The signatures of a function and of its calls.
struct Boundary {
    own: Signature,
    /// By the address of the call.
    calls: BTreeMap<u64, Signature>,
}

impl Boundary {
    fn of(recovery: &Recovery, function: Recoverable) -> Boundary {
        let address = function.code.symbol.address;
        let mut calls = BTreeMap::new();
        for (&at, site) in &function.summary.sites {
            calls.insert(at, recovery.summaries.signature_at(address, function.summary, site));
        }
        Boundary { own: recovery.summaries.signature(address), calls }
    }

    fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.calls.values().chain([&self.own])
    }
}

fn state_premises(cx: &mut Context, recovery: &Recovery) {
    if recovery.guesses() {
        let guesses = [Assumption::SecondResultShows, Assumption::VectorsShow, Assumption::FloatsShow];
        cx.premises(&[&[Assumption::CodeIsConstant, Assumption::AbiIsKept][..], &guesses].concat());
    } else {
        cx.premises(&[Assumption::CodeIsConstant, Assumption::AbiIsKept]);
    }
}
