//! Passes that copy a callee for its call: into the caller, or into a function of its own.

pub mod inline;
mod legality;
pub mod specialize;

use liftlab_ir::{ConstData, DomTree, Editor, Global, Inst, Module, OrderedMap, OrderedSet, Value, limits};

use crate::context::counted;
use crate::options::FORCE;
use crate::rewrite::{Branches, Known, Pruned, Trust, propagate};
use crate::{Context, OptionKind, OptionSpec, Refusal, culprits};

pub const OPTIONS: &[OptionSpec] = &[
    OptionSpec { name: "call", kind: OptionKind::Value, help: "Only the call with the result %v, or the calls of @f" },
    FORCE,
];

/// The calls that the user asks for, each after those whose results it may use.
fn chosen_calls(cx: &Context) -> Result<Vec<Inst>, Refusal> {
    let (module, dominators) = (cx.edit.module(), DomTree::new(cx.edit, cx.function));
    let mut calls = calls_among(module, dominators.reverse_postorder().iter().flat_map(|&block| module.insts(block)));
    match cx.options.name("call") {
        None => {}
        Some(name) if name.starts_with('@') => {
            calls.retain(|&call| module.find_global(name).map(Value::Global) == Some(module.operands(call)[0]));
        }
        Some(name) => {
            let value = culprits::find_value(module, cx.function, name)?;
            calls.retain(|&call| value == call.into());
            if calls.is_empty() {
                return Err(Refusal::new(format!("`{name}` is no call of a function, or is never reached")));
            }
        }
    }
    Ok(calls)
}

/// Intrinsics and inline assembly are no functions.
fn calls_among(module: &Module, insts: impl IntoIterator<Item = Inst>) -> Vec<Inst> {
    let is_asm = |callee| matches!(module.as_constant(callee), Some(ConstData::Asm { .. }));
    let is_call =
        |&inst: &Inst| module.as_call(inst).is_some_and(|call| call.intrinsic().is_none() && !is_asm(call.callee));
    insts.into_iter().filter(is_call).collect()
}

/// What both passes keep track of in one function. A copy's own calls are taken right after it, so the callees that
/// are being copied form a stack.
struct Agenda {
    tasks: Vec<Task>,
    /// The function, and the callees that the next call came with.
    within: OrderedSet<Global>,
    known: Known,
    done: OrderedMap<Global, Tally>,
    /// By their messages, so that each is given once.
    refusals: OrderedMap<String, Refusal>,
}

enum Task {
    Call(Inst),
    Leave,
}

#[derive(Default)]
struct Tally {
    calls: u32,
    folded: usize,
    dead_blocks: usize,
}

impl Agenda {
    fn new(edit: &mut Editor, function: Global) -> Self {
        let known = propagate(edit, function, &[], Branches::Open, Trust::Constants);
        let (tasks, within, done, refusals) = Default::default();
        Agenda { tasks, within, known, done, refusals }
    }

    /// Puts first some calls that are, or came from, those of `function`.
    fn enter(&mut self, function: Global, calls: &[Inst]) {
        self.tasks.extend(self.within.insert(function).then_some(Task::Leave));
        self.tasks.extend(calls.iter().rev().map(|&call| Task::Call(call)));
    }

    fn next_call(&mut self) -> Option<Inst> {
        loop {
            match self.tasks.pop()? {
                Task::Call(call) => return Some(call),
                Task::Leave => drop(self.within.pop()),
            }
        }
    }

    /// For each argument, the constant that the callee's parameter is, if any.
    fn constant_arguments(&self, module: &Module, call: Inst) -> Vec<Option<Value>> {
        let call = module.as_call(call).expect("it is a call");
        let constant = |(index, &argument): (usize, &Value)| {
            let is_plain = ["byval", "byref", "sret"].iter().all(|name| call.argument_attribute(index, name).is_none());
            self.known
                .replacement(module, argument)
                .filter(|&constant| is_plain && !module.is_undef_or_poison(constant))
        };
        call.arguments.iter().enumerate().map(constant).collect()
    }

    /// Counts a call, and gives its number among those of its callee.
    fn count(&mut self, callee: Global, pruned: Option<&Pruned>) -> u32 {
        let tally = self.done.entry(callee).or_default();
        tally.calls += 1;
        tally.folded += pruned.map_or(0, |pruned| pruned.folded);
        tally.dead_blocks += pruned.map_or(0, |pruned| pruned.dead_blocks);
        tally.calls
    }

    fn refuse(&mut self, module: &Module, call: Inst, refusal: Refusal) {
        self.refusals.entry(refusal.message.clone()).or_insert_with(|| refusal.blaming(module, call));
    }

    /// `verb` is "inlined" or "specialized".
    fn report(self, cx: &mut Context, verb: &str) {
        if self.done.is_empty() && self.refusals.is_empty() {
            cx.found_nothing(format!("not {verb}: it has no such call"));
        }
        for (callee, Tally { calls, folded, dead_blocks }) in self.done {
            cx.survey.relied_on.insert(callee);
            let pruning = match (folded, dead_blocks) {
                (0, 0) => String::new(),
                (_, 0) => format!(", folding {}", counted(folded, "instruction")),
                (0, _) => format!(", leaving out {}", counted(dead_blocks, "block")),
                _ => format!(
                    ", folding {} and leaving out {}",
                    counted(folded, "instruction"),
                    counted(dead_blocks, "block")
                ),
            };
            cx.applied(None, format!("{verb} {} of `{}`{pruning}", counted(calls, "call"), cx.edit.show(callee)));
        }
        self.refusals.into_values().for_each(|refusal| cx.declined(None, refusal.after(&format!("not {verb}: "))));
    }
}

/// Requires that the step may still make `size` instructions.
fn require_room(edit: &Editor, callee: Global, size: u64) -> Result<(), Refusal> {
    if size <= limits::STEP_INSTRUCTIONS.saturating_sub(edit.made_in_step()) {
        return Ok(());
    }
    let (name, limit) = (edit.show(callee), limits::STEP_INSTRUCTIONS);
    Err(Refusal::new(format!("`{name}` would take the step past the limit of {limit} new instructions")))
}
