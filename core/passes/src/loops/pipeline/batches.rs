//! Making a loop pause after each batch of trips, so that its stages can take turns.
//!
//! ```text
//! round ─→ header ⋯ latch ─→ pause? ─→ batch.end ─→ resume ─→ round, or the exit that was taken
//!            ↑  └─ exits ───────┼───────────↗
//!            └──────────────────┘
//! ```

use liftlab_analysis::Loop;
use liftlab_ir::{BinaryOp, Block, Editor, Inst, IntPredicate, OrderedSet, Position, Type, Value};

use super::queues::BATCH;
use crate::rewrite::split_off_phis;

pub(super) struct Batched {
    /// The header of the loop over batches.
    pub round: Block,
    pub header: Block,
    /// The loop, with the blocks that lead from it to `end`.
    pub blocks: OrderedSet<Block>,
    pub end: Block,
    /// The block after `end`, which decides whether there is another batch.
    pub resume: Block,
    /// What counts a batch's trips. Every stage needs it.
    pub counting: Vec<Inst>,
    /// Each phi of the header, with the phi of `end` that saves it for the next batch.
    pub saved: Vec<(Inst, Inst)>,
}

pub(super) fn batch(edit: &mut Editor, the_loop: &Loop) -> Batched {
    let header = the_loop.header;
    edit.label(format!("let {} pause after {BATCH} trips", edit.show(header)));
    let (preheader, latch) = the_loop.preheader(edit).zip(the_loop.latch(edit)).expect("the loop is simplified");
    let (exits, carried) = (the_loop.exits(edit), edit.phis(header).collect::<Vec<_>>());
    let leaves: Vec<Block> = exits.iter().map(|&exit| split_off_phis(edit, exit, "taken")).collect();
    let round = edit.add_block_before(header, "round");
    let pause = edit.add_block_after(latch, "pause");
    let end = edit.add_block_after(pause, "batch.end");
    let resume = edit.add_block_after(end, "resume");
    for (from, old, new) in [(preheader, header, round), (latch, header, pause)] {
        edit.replace_successor(from, old, new);
        edit.replace_phi_predecessor(header, from, new);
    }
    edit.retain_attachments(edit.terminator(latch), |kind| kind != "llvm.loop");

    // A phi of `end` has a value only if the batch ended in one way.
    let ways: Vec<Block> = std::iter::once(pause).chain(leaves.iter().copied()).collect();
    let merge = |edit: &mut Editor, like: Inst, suffix: &str, value: Value, way: Block| {
        let (ty, name) = (edit.type_of(like), edit.derived_name(like, suffix));
        let nothing = edit.poison(ty);
        let entries = Vec::from_iter(ways.iter().map(|&from| (if from == way { value } else { nothing }, from)));
        edit.at_end(end).derived_from(like).named(name).phi(ty, &entries)
    };
    let mut saved = Vec::new();
    for phi in carried {
        let [first, next] = [round, pause].map(|from| edit.incoming_from(phi, from).expect("a phi has an entry"));
        let (kept, ty, name) =
            (merge(edit, phi, "saved", next, pause), edit.type_of(phi), edit.derived_name(phi, "start"));
        let start =
            edit.at_end(round).derived_from(phi).named(name).phi(ty, &[(first, preheader), (kept.into(), resume)]);
        edit.set_incoming(phi, round, start.into());
        saved.push((phi, kept));
    }
    for (leave, output) in
        leaves.iter().flat_map(|&leave| edit.phis(leave).map(move |phi| (leave, phi))).collect::<Vec<_>>()
    {
        let last = merge(edit, output, "last", output.into(), leave);
        edit.replace_uses_if(output, last.into(), |_, at| at.user != last);
    }
    let numbered: Vec<(Value, Block)> =
        ways.iter().zip(0..).map(|(&way, number)| (edit.int(Type::I32, number), way)).collect();
    let way = edit.at_end(end).named("exit").phi(Type::I32, &numbered);
    let cases = Vec::from_iter(numbered[1..].iter().zip(&exits).map(|(entry, &exit)| (entry.0, exit)));
    edit.at_end(resume).switch(way.into(), round, &cases);
    for (from, to) in leaves.iter().map(|&leave| (leave, end)).chain([(round, header), (end, resume)]) {
        edit.at_end(from).br(to);
    }
    let counting = count_trips(edit, round, header, pause, end);
    let blocks = the_loop.blocks.iter().copied().chain(ways).collect();
    Batched { round, header, blocks, end, resume, counting, saved }
}

fn count_trips(edit: &mut Editor, round: Block, header: Block, pause: Block, end: Block) -> Vec<Inst> {
    let (position, batch) = (Position::after_phis(edit, header), edit.int(Type::I32, BATCH));
    let room = edit.at(position).named("room").phi(Type::I32, &[(batch, round)]);
    let mut build = edit.at_end(pause);
    let left = build.named("room.left").binary_with(BinaryOp::Sub, room.into(), 1);
    let has_room = build.named("has.room").icmp_with(IntPredicate::Ne, left, 0);
    build.cond_br(has_room, header, end);
    edit.add_incoming(room, left, pause);
    edit.insts(pause).chain([room]).collect()
}
