//! Inlining: puts a copy of the callee's body in the place of a call.
//!
//! ```text
//! apply(mode, x) { return mode ? x * x : -x; }
//! r = apply(1, y);                                  →      r = y * y;
//! ```
//!
//! The copy is pruned as it is made. Its returns jump to what followed the call, its allocas join the caller's
//! ([`frame`]), and through an `invoke` its exceptions go to the caller's handler ([`unwind`]). The calls that come with
//! it are inlined in their turn.
//!
//! It is legal if the body is surely the one that is called ([`super::legality`]), and means the same under the
//! caller's attributes ([`setting`]).

mod frame;
mod setting;
mod unwind;

use liftlab_ir::{Block, Editor, Global, Inst, Map, Op, Position, Set, Value};

use self::frame::Frame;
use self::unwind::Handlers;
use super::legality::{about, callee_of, check_copy};
use super::{Agenda, calls_among, chosen_calls, require_room};
use crate::rewrite::{Body, Pruned, erase_unreachable_blocks, merge_chains};
use crate::survey::Instance;
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let calls = chosen_calls(cx).map_err(|refusal| refusal.after("not inlined: "))?;
    let (old_blocks, checkpoint): (Set<Block>, _) = (cx.edit.blocks(cx.function).collect(), cx.edit.save());
    let agenda = Agenda::new(cx.edit, cx.function);
    let mut inliner = Inliner { agenda, handlers: Handlers::default(), refused: Map::default() };
    frame::gather_allocas(cx.edit, cx.function);
    inliner.schedule(cx.edit, cx.function, &calls);
    while let Some(call) = inliner.agenda.next_call() {
        if let Err(refusal) = inliner.try_call(cx, call) {
            inliner.agenda.refuse(cx.edit, call, refusal);
        }
    }
    if inliner.agenda.done.is_empty() {
        cx.edit.revert(checkpoint);
    } else {
        cx.edit.label("join the blocks that follow one another");
        erase_unreachable_blocks(cx.edit, cx.function);
        merge_chains(cx.edit, cx.function, |block| !old_blocks.contains(&block));
        cx.edit.accept(checkpoint);
    }
    inliner.agenda.report(cx, "inlined");
    Ok(())
}

struct Inliner {
    agenda: Agenda,
    handlers: Handlers,
    /// Pruning a callee costs its size, so what it has shown for some constants is remembered.
    refused: Map<Instance, Refusal>,
}

impl Inliner {
    /// Makes each call the last thing in its block. From the end backwards, no instruction is moved twice.
    fn schedule(&mut self, edit: &mut Editor, from: Global, calls: &[Inst]) {
        edit.label("end a block at each call");
        for &call in calls.iter().rev() {
            // A pointer may turn out to be a function, once the call that returns it is inlined.
            let callee = edit.operands(call)[0];
            let may_have_body = callee.as_global().is_none_or(|known| edit.has_body(known));
            if may_have_body && let Some(next) = edit.next_inst(call) {
                edit.split_block(next, &edit.derived_name(callee, "exit"));
            }
        }
        self.agenda.enter(from, calls);
    }

    fn try_call(&mut self, cx: &mut Context, call: Inst) -> Result<(), Refusal> {
        let (callee, is_alone) = (callee_of(cx.edit, call)?, cx.options.name("call").is_some());
        if self.agenda.within.contains(&callee) {
            return Err(about(cx.edit, callee, "is called from within itself, so inlining it would never end"));
        }
        if !is_alone {
            if cx.survey.call_graph(cx.edit).is_recursive(callee) {
                let words = "is recursive, so inlining it would never end; `call=` inlines one level";
                return Err(about(cx.edit, callee, words));
            }
            require_room(cx.edit, callee, cx.survey.size_with_callees(cx.edit, callee))?;
        }
        let key = (callee, self.agenda.constant_arguments(cx.edit, call));
        if let Some(refusal) = self.refused.get(&key) {
            return Err(refusal.clone());
        }
        let pruned = Pruned::new(cx.edit, callee, &key.1);
        let legality = check_copy(cx, call, callee, &pruned)
            .and_then(|()| setting::check(cx, callee, &pruned))
            .and_then(|()| require_room(cx.edit, callee, pruned.insts.len() as u64));
        if let Err(refusal) = legality {
            self.refused.insert(key, refusal.clone());
            return Err(refusal);
        }

        let body = self.inline(cx.edit, call, callee, &pruned, &key.1);
        if !is_alone {
            let calls = calls_among(cx.edit, body.insts.into_iter().filter(|&inst| cx.edit.is_live(inst)));
            self.schedule(cx.edit, callee, &calls);
        }
        Ok(())
    }

    fn inline(
        &mut self,
        edit: &mut Editor,
        call: Inst,
        callee: Global,
        pruned: &Pruned,
        constants: &[Option<Value>],
    ) -> Body {
        let (caller, number) =
            (edit.function_of(call).expect("the call is live"), self.agenda.count(callee, Some(pruned)));
        edit.label(format!("copy what is left of {}, copy {number}", edit.show(callee)));
        setting::adopt(edit, caller, callee, pruned);
        let mut frame = Frame::default();
        let arguments = frame.pass_arguments(edit, call, callee, constants);
        let body = pruned.copy(edit, (caller, edit.next_block(edit.block_of(call))), &arguments, number);
        frame.open(edit, call, &body);
        if let Op::Invoke(_) = edit.op(call) {
            edit.label("send its exceptions to the caller's handler");
            self.handlers.receive(edit, call, &body);
        }
        edit.label("jump into the copy, and from its returns to what followed the call");
        let after = replace_call(edit, call, callee, &body);
        frame.close(edit, after);
        body
    }
}

/// Returns the block that the copy leaves to, which nothing else leads to.
fn replace_call(edit: &mut Editor, call: Inst, callee: Global, body: &Body) -> Block {
    let (block, terminator) = (edit.block_of(call), edit.terminator(edit.block_of(call)));
    let mut after = edit.successors(block).next().expect("a call is followed by a jump");
    if terminator == call {
        let normal = after;
        after = edit.add_block_before(normal, &edit.derived_name(callee, "exit"));
        edit.at_end(after).derived_from(call).br(normal);
        edit.replace_phi_predecessor(normal, block, after);
    } else {
        edit.erase(terminator);
    }
    let mut results = Vec::new();
    for ret in body.insts.iter().copied().filter(|&inst| edit.op(inst) == Op::Ret).collect::<Vec<_>>() {
        results.extend(edit.operands(ret).first().map(|&result| (result, edit.block_of(ret))));
        edit.set_operands(ret, &[after.into()]);
        edit.set_op(ret, Op::Br);
    }
    edit.at_end(block).derived_from(call).br(body.blocks[0]);
    let (ty, name, top) = (edit.type_of(call), edit.name_text(call).to_owned(), Position::start(edit, after));
    match results[..] {
        _ if !edit.is_used(call) => edit.erase(call),
        [] => {
            let poison = edit.poison(ty);
            edit.replace(call, poison);
        }
        [(only, _)] => edit.replace(call, only),
        _ => {
            let phi = edit.at(top).derived_from(call).phi(ty, &results);
            edit.replace(call, phi.into());
            edit.set_name(phi, &name);
        }
    }
    after
}
