//! Loop-invariant code motion: moves what is the same on every trip into the preheader.
//!
//! ```text
//! for (i = 0; i < n; i++)             t = x * y;
//!     a[i] = x * y;            →      for (i = 0; i < n; i++)
//!                                         a[i] = t;
//! ```
//!
//! An instruction can move if its operands come from outside the loop, nothing in the loop changes what it reads, and
//! running it early does no harm: either it cannot fail, or the loop would have run it first thing anyway. A
//! location that every trip stores to is kept in a register, as [`promotion`] says. The control-flow graph stays as it is.

mod promotion;

use liftlab_analysis::{AliasAnalysis, Location, Loop, LoopForest};
use liftlab_ir::{Block, DomTree, Editor, Inst, ModRef, Module, Op, Position};

pub(crate) use self::promotion::needs_rotation;
use crate::context::counted;
use crate::rewrite::{leave_alias_scopes, prepare_to_speculate};
use crate::{Context, Refusal};

/// In a loop with more instructions that write memory, no load is moved.
const WRITERS: usize = 250;

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    move_out_of_loops(cx, true);
    Ok(())
}

/// The pass as its first edition had it.
pub(crate) fn only_hoist(cx: &mut Context) -> Result<(), Refusal> {
    move_out_of_loops(cx, false);
    Ok(())
}

fn move_out_of_loops(cx: &mut Context, promotes: bool) {
    let dominators = DomTree::new(cx.edit, cx.function);
    let forest = LoopForest::new(cx.edit, &dominators);
    let aliases = AliasAnalysis::default();
    for id in super::inside_out(&forest, cx.focus) {
        let the_loop = &forest[id];
        let header = Some(the_loop.header);
        // Addresses are compared by how the loop computes them, so before they are hoisted.
        let cells = if promotes { promotion::cells(cx.edit, the_loop) } else { Vec::new() };
        cx.edit.label(format!("hoist out of {}", cx.edit.show(the_loop.header)));
        let moved = hoist(cx, &aliases, the_loop);
        if moved > 0 {
            cx.applied(header, format!("hoisted {}", counted(moved, "instruction")));
        } else if cells.is_empty() {
            cx.declined(header, Refusal::new("nothing in it is both invariant and safe to run early"));
        }
        promotion::promote_all(cx, &aliases, &dominators, the_loop, cells);
    }
}

fn hoist(cx: &mut Context, aliases: &AliasAnalysis, the_loop: &Loop) -> usize {
    let Some(preheader) = the_loop.preheader(cx.edit) else { return 0 };
    let insts: Vec<Inst> = the_loop.insts(cx.edit).collect();
    let writers: Vec<Inst> =
        insts.iter().copied().filter(|&inst| cx.edit.memory_access(inst).contains(ModRef::WRITE)).collect();
    // The header comes first, and its instructions surely run until one that may not return.
    let (mut surely_runs, mut moved) = (true, 0);
    for inst in insts {
        let edit = &mut *cx.edit;
        surely_runs &= edit.block_of(inst) == the_loop.header;
        let is_load = matches!(edit.op(inst), Op::Load(_)) && edit.is_simple_access(inst);
        let is_invariant = (is_load || edit.op(inst).is_pure() || edit.is_speculatable(inst))
            && !edit.operands(inst).iter().any(|&operand| the_loop.defines(edit, operand));
        if is_invariant {
            let obstacle = obstacle(edit, aliases, &writers, inst, surely_runs);
            if obstacle.is_none() || cx.options.flag("force") {
                if let Some(reason) = obstacle {
                    let refusal = Refusal::new(format!("`{}` {reason}", edit.show(inst))).blaming(edit, inst);
                    cx.forced(Some(the_loop.header), refusal);
                }
                move_before(cx.edit, inst, preheader, surely_runs);
                moved += 1;
            }
        }
        surely_runs &= cx.edit.always_continues(inst);
    }
    moved
}

/// Why an instruction with invariant operands may not run early, if there is a reason.
fn obstacle(
    module: &Module,
    aliases: &AliasAnalysis,
    writers: &[Inst],
    inst: Inst,
    surely_runs: bool,
) -> Option<&'static str> {
    let cannot_fail = match (module.op(inst), Location::of(module, inst)) {
        (Op::Load(access), Some(location)) => {
            if writers.len() > WRITERS || writers.iter().any(|&writer| aliases.may_write(module, writer, location)) {
                return Some("reads what the loop may write");
            }
            surely_runs || AliasAnalysis::can_load_anywhere(module, inst, location, access.align)
        }
        _ => surely_runs || module.is_speculatable(inst),
    };
    (!cannot_fail).then_some("can fail, and the loop may never have run it")
}

fn move_before(edit: &mut Editor, inst: Inst, preheader: Block, surely_runs: bool) {
    if !surely_runs {
        prepare_to_speculate(edit, inst);
    }
    // A scope may be declared inside the loop, and hold for one trip only.
    leave_alias_scopes(edit, inst);
    edit.move_inst(inst, Position::Before(edit.terminator(preheader)));
}
