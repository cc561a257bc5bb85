//! Loop-closed SSA form: a value that a loop defines is used outside it only by phis on the loop's exit edges.
//!
//! ```text
//! loop: %next = add i32 %i, 1             loop: %next = add i32 %i, 1
//!       …                          →            …
//! exit: ret i32 %next                     exit: %next.lcssa = phi i32 [ %next, %loop ]
//!                                               ret i32 %next.lcssa
//! ```
//!
//! A pass that copies or reroutes a loop then has only those phis to mend, however far away the real uses are. The
//! control-flow graph stays as it is.

use liftlab_analysis::{Loop, LoopForest};
use liftlab_ir::{Block, DomTree, Editor, Inst, Map, Module, Op, OrderedSet, Position, Type, Use, Value};

use crate::context::counted;
use crate::rewrite::{drop_lifetime_markers, repair_ssa};
use crate::{Context, Refusal};

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let dominators = DomTree::new(cx.edit, cx.function);
    let forest = LoopForest::new(cx.edit, &dominators);
    let mut pending = super::inside_out(&forest, cx.focus);
    if let Some(is_wanted) = cx.rotates_only {
        pending.retain(|&id| is_wanted(cx.edit, &forest[id]));
    }
    let mut next = 0;
    while let Some(&id) = pending.get(next) {
        next += 1;
        let the_loop = &forest[id];
        let escaping: Vec<Inst> = escaping_values(cx.edit, the_loop).collect();
        if escaping.is_empty() {
            continue;
        }
        cx.edit.label(format!("close {}", cx.edit.show(the_loop.header)));
        let exits = the_loop.exits(cx.edit);
        escaping.iter().for_each(|&inst| drop_lifetime_markers(cx.edit, inst));
        for &inst in &escaping {
            // A new phi may land in a loop that is done already, and be used beyond it.
            for phi in close(cx.edit, &dominators, the_loop, &exits, inst) {
                let holders = forest.ancestry(forest.loop_of(cx.edit.block_of(phi)));
                pending.extend(holders.filter(|&other| !outside_uses(cx.edit, &forest[other], phi).is_empty()));
            }
        }
        cx.applied(Some(the_loop.header), format!("led {} out through phis", counted(escaping.len(), "value")));
    }
    Ok(())
}

/// The instructions of a loop that are used outside it, other than on its exit edges.
pub(super) fn escaping_values(module: &Module, the_loop: &Loop) -> impl Iterator<Item = Inst> {
    the_loop
        .insts(module)
        .filter(|&inst| module.type_of(inst) != Type::TOKEN && !outside_uses(module, the_loop, inst).is_empty())
}

fn outside_uses(module: &Module, the_loop: &Loop, inst: Inst) -> Vec<Use> {
    module.uses(inst).filter(|&at| !the_loop.contains(module.block_of_use(at))).collect()
}

/// Leads one value out of its loop, and returns the new phis.
fn close(edit: &mut Editor, dominators: &DomTree, the_loop: &Loop, exits: &OrderedSet<Block>, inst: Inst) -> Vec<Inst> {
    let (home, ty, name) = (edit.block_of(inst), edit.type_of(inst), edit.derived_name(inst, "lcssa"));
    let uses = outside_uses(edit, the_loop, inst);
    let is_defined_at = |edit: &Editor, exit: Block| match edit.op(inst) {
        Op::Invoke(_) => {
            edit.successors(home).next().is_some_and(|normal| dominators.edge_dominates(edit, (home, normal), exit))
        }
        _ => dominators.dominates(home, exit),
    };
    // Usually a dedicated exit dominates a use. It is then the only one that leads there, however far away the use is.
    let sole_exit = |edit: &Editor, at: Use| {
        let block = Some(edit.block_of_use(at)).filter(|&block| dominators.is_reachable(block))?;
        let is_dedicated = |exit| edit.predecessors(exit).all(|from| the_loop.contains(from));
        exits
            .iter()
            .copied()
            .find(|&exit| dominators.dominates(exit, block) && is_defined_at(edit, exit) && is_dedicated(exit))
    };
    let mut wanted: OrderedSet<Block> = uses.iter().filter_map(|&at| sole_exit(edit, at)).collect();
    let scattered: Vec<Use> = uses.into_iter().filter(|&at| sole_exit(edit, at).is_none()).collect();
    wanted.extend(exits_towards(edit, the_loop, exits, &scattered));
    let mut phis = Vec::new();
    let mut definitions: Map<Block, Value> = Map::default();
    for exit in wanted {
        if is_defined_at(edit, exit) {
            let entries: Vec<(Value, Block)> = edit.predecessors(exit).map(|from| (inst.into(), from)).collect();
            let position = Position::after_phis(edit, exit);
            phis.push(edit.at(position).derived_from(inst).named(&name).phi(ty, &entries));
            definitions.insert(exit, phis[phis.len() - 1].into());
        }
    }
    // An exit that is not dedicated has just got more uses outside the loop.
    let mut distant = Vec::new();
    for at in outside_uses(edit, the_loop, inst) {
        match definitions.get(&sole_exit(edit, at).unwrap_or(edit.block_of_use(at))) {
            Some(&phi) => edit.set_use(at, phi),
            None => distant.push(at),
        }
    }
    phis.extend(repair_ssa(edit, inst, &definitions, &distant, &name));
    phis
}

/// The exits from which some of the uses can be reached without entering the loop again.
fn exits_towards(module: &Module, the_loop: &Loop, exits: &OrderedSet<Block>, uses: &[Use]) -> Vec<Block> {
    let mut before: OrderedSet<Block> = uses.iter().map(|&at| module.block_of_use(at)).collect();
    let mut next = 0;
    while let Some(&block) = before.get_index(next) {
        next += 1;
        before.extend(module.predecessors(block).filter(|&from| !the_loop.contains(from)));
    }
    exits.iter().copied().filter(|exit| before.contains(exit)).collect()
}
