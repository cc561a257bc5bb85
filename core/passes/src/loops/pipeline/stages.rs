//! Making the stages: each is a copy of the loop without what the others do, in a function of its own.

use liftlab_ir::{Block, Editor, Global, Inst, Map, Module, Op, OrderedSet, Position, Set};

use super::batches::Batched;
use super::partition::Partition;
use super::queues::Queues;
use crate::rewrite::{
    Copy, CopyOptions, clone_blocks, erase_unreachable_blocks, jump_to, merge_into_predecessor, outline,
};

pub(super) fn split(edit: &mut Editor, function: Global, batched: &Batched, partition: &Partition) -> Vec<Global> {
    let region: OrderedSet<Block> = batched.blocks.iter().copied().chain([batched.end]).collect();
    let insts: Vec<Inst> = region.iter().flat_map(|&block| edit.insts(block)).collect();
    let roles = Roles::new(edit, batched, partition, &insts);
    let (mut copies, mut previous) = (Vec::new(), batched.round);
    for stage in 0..partition.count {
        edit.label(format!("copy the loop for stage {}", stage + 1));
        let options = CopyOptions { suffix: &format!("s{}", stage + 1), number: 0, after: previous };
        let copy = clone_blocks(edit, &region, Copy::default(), &options);
        let header = copy.block(batched.header);
        edit.set_operand(edit.terminator(previous), 0, header);
        edit.replace_phi_predecessor(header, batched.round, previous);
        previous = copy.block(batched.end);
        copies.push(copy);
    }
    for phi in edit.phis(batched.end).collect::<Vec<_>>() {
        edit.replace_uses(phi, copies[roles.stage(phi) as usize].value(phi.into()));
    }

    join_by_queues(edit, &roles, &copies, &insts);

    for (stage, copy) in (0..).zip(&copies) {
        edit.label(format!("keep only the work of stage {}", stage + 1));
        let others: Vec<Inst> =
            insts.iter().filter(|&&inst| !roles.keeps(edit, stage, inst)).map(|&inst| copy.inst(inst)).collect();
        prune(edit, &others);
    }
    region.iter().for_each(|&block| edit.erase_block(block));
    let name = format!("{}.stage", edit.name_text(function));
    let mut move_out = |(copy, number): (&Copy, u32)| {
        let blocks = batched.blocks.iter().map(|&block| copy.block(block)).collect();
        let callee = outline(edit, batched.round, &blocks, &format!("{name}{number}"));
        tidy(edit, callee);
        merge_into_predecessor(edit, copy.block(batched.end)).expect("the call is all that leads there");
        callee
    };
    let functions = copies.iter().zip(1..).map(&mut move_out).collect();
    merge_into_predecessor(edit, batched.resume);
    functions
}

/// Sends each value from its own stage to every later one that uses it.
fn join_by_queues(edit: &mut Editor, roles: &Roles, copies: &[Copy], insts: &[Inst]) {
    edit.label("join the stages by queues");
    let mut queues = Queues::new(edit);
    for (stage, copy) in (0..).zip(copies) {
        for &value in insts {
            let is_missing = roles.stage(value) < stage && !roles.keeps(edit, stage, value);
            if is_missing && edit.users(value).any(|user| roles.keeps(edit, stage, user)) {
                let (sent, wanted) = (copies[roles.stage(value) as usize].inst(value), copy.inst(value));
                let received = queues.send(edit, sent, place_after(edit, sent), place_after(edit, wanted));
                edit.replace_uses(wanted, received);
            }
        }
    }
    queues.finish(edit);
}

/// Which stages have each instruction of the batched loop.
struct Roles {
    stages: Map<Inst, u32>,
    in_all: Set<Inst>,
}

impl Roles {
    fn new(module: &Module, batched: &Batched, partition: &Partition, insts: &[Inst]) -> Roles {
        // The last stage hands the loop's results on.
        let mut stages: Map<Inst, u32> = insts.iter().map(|&inst| (inst, partition.count - 1)).collect();
        stages.extend(partition.stages.iter().map(|(&inst, &stage)| (inst, stage)));
        stages.extend(batched.saved.iter().map(|(phi, saved)| (*saved, partition.stages[phi])));
        let jumps = insts.iter().filter(|&&inst| module.op(inst) == Op::Br);
        Roles { stages, in_all: batched.counting.iter().chain(jumps).copied().collect() }
    }

    fn stage(&self, inst: Inst) -> u32 {
        self.stages[&inst]
    }

    /// A stage repeats the branches of those before it, to know which of their values to expect.
    fn keeps(&self, module: &Module, stage: u32, inst: Inst) -> bool {
        let Some(&own) = self.stages.get(&inst) else { return false };
        own == stage || (own < stage && module.op(inst).is_terminator()) || self.in_all.contains(&inst)
    }
}

fn place_after(module: &Module, inst: Inst) -> Position {
    match module.op(inst) {
        Op::Phi => Position::after_phis(module, module.block_of(inst)),
        _ => Position::after(module, inst),
    }
}

/// Erases what belongs to other stages. Nothing that stays depends on which way their branches go.
fn prune(edit: &mut Editor, others: &[Inst]) {
    let (branches, rest): (Vec<Inst>, Vec<Inst>) = others.iter().partition(|&&inst| edit.op(inst).is_terminator());
    for inst in rest {
        edit.erase(inst);
    }
    for branch in branches {
        let block = edit.block_of(branch);
        let any = edit.successors(block).next_back().expect("a branch has a successor");
        jump_to(edit, block, any);
    }
}

fn tidy(edit: &mut Editor, stage: Global) {
    erase_unreachable_blocks(edit, stage);
    for block in edit.blocks(stage).collect::<Vec<_>>() {
        merge_into_predecessor(edit, block);
    }
}
