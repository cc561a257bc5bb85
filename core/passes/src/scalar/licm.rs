//! Loop-invariant code motion: moves what is the same on every trip into the preheader.
//!
//! An instruction can move if its operands come from outside the loop, nothing in the loop changes what it reads, and
//! running it early does no harm: either it cannot fail, or the loop would have run it first thing anyway. The
//! control-flow graph stays as it is.

use liftlab_analysis::{AliasAnalysis, Location, Loop, LoopForest};
use liftlab_ir::{DomTree, Editor, Inst, ModRef, Module, Op, Position};

use crate::context::counted;
use crate::{Context, Refusal};

/// In a loop with more instructions that write memory, no load is moved.
const WRITERS: usize = 250;

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let forest = LoopForest::new(cx.edit, &DomTree::new(cx.edit, cx.function));
    let aliases = AliasAnalysis::default();
    for id in crate::loops::inside_out(&forest, cx.focus) {
        let the_loop = &forest[id];
        cx.edit.label(format!("hoist out of {}", cx.edit.show(the_loop.header)));
        match hoist(cx.edit, &aliases, the_loop) {
            0 => cx
                .declined(Some(the_loop.header), Refusal::new("nothing in it is both invariant and safe to run early")),
            moved => cx.applied(Some(the_loop.header), format!("hoisted {}", counted(moved, "instruction"))),
        }
    }
    Ok(())
}

fn hoist(edit: &mut Editor, aliases: &AliasAnalysis, the_loop: &Loop) -> usize {
    let Some(preheader) = the_loop.preheader(edit) else { return 0 };
    let insts: Vec<Inst> = the_loop.blocks.iter().flat_map(|&block| edit.insts(block)).collect();
    let writers: Vec<Inst> =
        insts.iter().copied().filter(|&inst| edit.memory_access(inst).contains(ModRef::WRITE)).collect();
    let reads_the_same = |module: &Module, location| {
        writers.len() <= WRITERS && !writers.iter().any(|&writer| aliases.may_write(module, writer, location))
    };
    // The header comes first, and its instructions surely run until one that may not return.
    let (mut surely_runs, mut moved) = (true, 0);
    for inst in insts {
        surely_runs &= edit.block_of(inst) == the_loop.header;
        let is_invariant = !edit.operands(inst).iter().any(|&operand| the_loop.defines(edit, operand));
        let can_move = is_invariant
            && match (edit.op(inst), Location::of(edit, inst)) {
                (Op::Load(access), Some(location)) if edit.is_simple_access(inst) => {
                    reads_the_same(edit, location)
                        && (surely_runs || AliasAnalysis::is_dereferenceable(edit, location, access.align))
                }
                (op, _) => edit.is_speculatable(inst) || (op.is_pure() && surely_runs),
            };
        if can_move {
            if !surely_runs {
                crate::rewrite::prepare_to_speculate(edit, inst);
            }
            // A scope may be declared inside the loop, and hold for one trip only.
            edit.retain_attachments(inst, |kind| kind != "noalias" && kind != "alias.scope");
            edit.move_inst(inst, Position::Before(edit.terminator(preheader)));
            moved += 1;
        }
        surely_runs &= edit.always_continues(inst);
    }
    moved
}
