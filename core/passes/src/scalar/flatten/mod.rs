//! Flattens the control-flow graph: two branches become one, on the `and` or the `or` of their conditions.
//!
//! ```text
//! if (a) if (b) S;              →      if (a & b) S;        a chain
//! if (a) S; else if (b) S;      →      if (a | b) S;        a chain with twin bodies
//! if (a) S; if (b) S;           →      if (a | b) S;        adjacent regions
//! ```
//!
//! In a chain the second test now runs where it did not, so it must be harmless ([`chains`]). Of adjacent regions, the
//! second test runs before the body, and the body once where it ran twice ([`regions`]).

mod chains;
mod regions;
mod twins;

use liftlab_analysis::cycle_headers;
use liftlab_ir::{BinaryOp, Block, DomTree, Editor, Inst, Module, Op, OrderedMap, Position, Value};

use super::simplifycfg::straighten;
use crate::context::counted;
use crate::{Context, Refusal};

/// Merges the branch that ends a block with a later one, and says whether there was one.
type Merge = fn(&mut Context, Block) -> Result<bool, Refusal>;

pub fn run(cx: &mut Context) -> Result<(), Refusal> {
    let (checkpoint, mut refusals) = (cx.edit.save(), OrderedMap::default());
    straighten(cx.edit, cx.function);
    let [chains, regions] = [chains::merge as Merge, regions::merge].map(|merge| sweep(cx, merge, &mut refusals));
    if chains + regions == 0 {
        cx.edit.revert(checkpoint);
        if refusals.is_empty() {
            cx.found_nothing("not flattened: no two branches share a target or have the same body");
        }
    } else {
        straighten(cx.edit, cx.function);
        cx.edit.accept(checkpoint);
        cx.applied(
            None,
            format!("merged {} and {}", counted(chains, "chained test"), counted(regions, "adjacent region")),
        );
    }
    refusals.into_values().flatten().for_each(|refusal| cx.declined(None, refusal.after("not flattened: ")));
    Ok(())
}

fn sweep(cx: &mut Context, merge: Merge, refusals: &mut OrderedMap<Block, Option<Refusal>>) -> usize {
    let dominators = DomTree::new(cx.edit, cx.function);
    let (mut pending, mut merged): (Vec<Block>, _) =
        (dominators.reverse_postorder().iter().rev().copied().collect(), 0);
    let headers = cycle_headers(cx.edit, &dominators);
    while let Some(head) = pending.pop() {
        if !cx.edit.is_live(head) {
            continue;
        }
        match merge(cx, head) {
            Ok(false) => {}
            Ok(true) => {
                merged += 1;
                refusals.insert(head, None);
                // What is said of one loop must not come to be said of the one around it.
                if cx.edit.successors(head).all(|target| headers.contains(&target)) {
                    cx.edit.retain_attachments(cx.edit.terminator(head), |kind| kind != "llvm.loop");
                }
                pending.extend(cx.edit.single_predecessor(head).into_iter().chain([head]));
            }
            Err(refusal) => drop(refusals.insert(head, Some(refusal))),
        }
    }
    merged
}

/// A conditional branch, seen from one of its two different targets.
#[derive(Clone, Copy)]
struct Test {
    block: Block,
    /// The value of the condition for which it goes to `target`.
    when: bool,
    target: Block,
    other: Block,
}

impl Test {
    fn both_ways(module: &Module, block: Block) -> impl Iterator<Item = Test> + use<> {
        // A hardware loop's branch must stay on its count alone.
        let counts = |inst| module.as_call(inst).is_some_and(|call| call.is_intrinsic("loop.decrement"));
        let branch =
            module.conditional_branch(block).filter(|&(on, yes, no)| yes != no && !on.as_inst().is_some_and(counts));
        branch.into_iter().flat_map(move |(_, yes, no)| {
            [Test { block, when: true, target: yes, other: no }, Test { block, when: false, target: no, other: yes }]
        })
    }

    fn condition(&self, module: &Module) -> Value {
        module.operands(module.terminator(self.block))[0]
    }
}

/// The instructions of a block other than its phis and its terminator.
fn work_of(module: &Module, block: Block) -> impl Iterator<Item = Inst> + Clone {
    module.insts(block).filter(|&inst| module.op(inst) != Op::Phi && !module.op(inst).is_terminator())
}

/// Appends the second test's block to the first's, to go to the second's target if either test would go to its own.
/// No phi may name the first block any more, nor be left in the second.
fn join(edit: &mut Editor, first: Test, second: Test) {
    let (old, branch) = (edit.terminator(first.block), edit.terminator(second.block));
    let (mut early, late) = (first.condition(edit), second.condition(edit));
    let negation = edit.derived_name(early, "not");
    let (op, combination) = if second.when { (BinaryOp::Or, "either") } else { (BinaryOp::And, "both") };
    let build = &mut edit.at(Position::Before(branch));
    build.derived_from(old);
    if first.when != second.when {
        early = build.named(negation).binary_with(BinaryOp::Xor, early, -1);
    }
    let condition = build.named(combination).binary(op, early, late);
    edit.set_operand(branch, 0, condition);
    edit.retain_attachments(branch, |kind| kind != "prof");
    edit.erase(old);
    let top = edit.insts(second.block).next().expect("it has its branch");
    edit.move_tail(top, first.block);
    edit.erase_block(second.block);
}
