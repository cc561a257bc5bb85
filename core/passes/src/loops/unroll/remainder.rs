//! The left-over trips of a loop whose count is known only at run time.
//!
//! ```text
//!  with an epilog                      with a prolog
//!
//!  trips < N? ───────────┐             left-over = 0? ────────┐
//!      ↓                 │                 ↓                  │
//!  unrolled loop         │             left-over trips ─→ exit, if they were all
//!      ↓                 ↓                 ↓                  │
//!  left-over ≠ 0? ─→ left-over trips   unrolled loop ←────────┘
//!      ↓                 ↓                 ↓
//!    exit  ←─────────────┘               exit
//! ```
//!
//! Either way the remainder is a copy of the loop, with the loop's own exits.

use liftlab_analysis::Expr;
use liftlab_ir::{BinaryOp, Block, Editor, Inst, Int, IntPredicate, Module, Position, Value};

use super::copies::{Chain, Region};
use super::plan::{Plan, Shape};
use crate::loops::count;
use crate::loops::region::{branch_from_preheader, enter_through};
use crate::rewrite::{Copy, CopyOptions, Expander, clone_blocks, erase_if_dead};

pub(super) struct Remainder {
    pub copy: Copy,
    pub region: Region,
    /// The number of left-over trips.
    pub left_over: Value,
    /// A phi that counts down the trips of the unrolled loop before an epilog, or those of a prolog.
    pub countdown: Inst,
    /// The block that enters the second of the two loops, with a phi for each that its header has.
    join: Block,
}

/// What the preheader computes.
struct Counts {
    back_edges: Expr,
    left_over: Value,
    expander: Expander,
}

impl Counts {
    fn compute(edit: &mut Editor, plan: &Plan) -> Counts {
        edit.label(format!("compute the trip count of {}", edit.show(plan.the_loop.header)));
        let mut expander = Expander::new(Position::Before(edit.terminator(plan.preheader)));
        let back_edges = count::defined(edit, plan.the_loop, plan.widened(&plan.count().back_edges), &mut expander);
        let factor = Int::new(back_edges.width(), plan.copies.into());
        let left_over = match factor.exact_log2() {
            Some(_) => back_edges.offset(1).modulo(&factor),
            // The number of trips may wrap to zero, which only a power of two divides in the same way.
            None => back_edges.modulo(&factor).offset(1).modulo(&factor),
        };
        if factor.exact_log2().is_some() {
            expander.expand(edit, &back_edges.offset(1), "trips");
        }
        Counts { left_over: expander.expand(edit, &left_over, "left.over"), back_edges, expander }
    }
}

/// Copies the loop, whole, after the block `after`. The copy's phis still name the old preheader.
fn clone_loop(edit: &mut Editor, plan: &Plan, suffix: &str, after: Block) -> (Copy, Region) {
    let region = plan.region();
    let copy = clone_blocks(edit, &region.blocks, Copy::default(), &CopyOptions { suffix, number: 0, after });
    let region = region.in_copy(&copy);
    edit.retain_attachments(edit.terminator(region.latch), |kind| kind != "llvm.loop");
    (copy, region)
}

fn add_countdown(edit: &mut Editor, plan: &Plan, header: Block, start: Value, name: &str) -> Inst {
    let (position, ty) = (Position::after_phis(edit, header), edit.type_of(start));
    edit.at(position).named(name).phi(ty, &[(start, plan.preheader)])
}

pub(super) fn split_off_epilog(edit: &mut Editor, plan: &Plan) -> Remainder {
    let (header, mut counts) = (plan.the_loop.header, Counts::compute(edit, plan));
    let trips = counts.expander.expand(edit, &counts.back_edges.offset(1), "trips");
    let last_short = Expr::constant(Int::new(counts.back_edges.width(), u64::from(plan.copies) - 1));
    counts.expander.expand(edit, &counts.back_edges, "back.edges");
    let too_few = counts.expander.expand(edit, &counts.back_edges.compare(IntPredicate::Ult, &last_short), "too.few");
    let unrolled_trips =
        edit.before(edit.terminator(plan.preheader)).named("unrolled.trips").sub(trips, counts.left_over);

    edit.label("clone the loop as an epilog");
    let join = edit.add_block_after(plan.region().last_block(edit), "epil.preheader");
    let (copy, region) = clone_loop(edit, plan, "epil", join);
    enter_through(edit, plan.preheader, join, region.header);
    branch_from_preheader(edit, plan.preheader, too_few, join, header);
    let countdown = add_countdown(edit, plan, header, unrolled_trips, "to.go");
    Remainder { copy, region, left_over: counts.left_over, countdown, join }
}

pub(super) fn split_off_prolog(edit: &mut Editor, plan: &Plan) -> Remainder {
    let left_over = Counts::compute(edit, plan).left_over;
    let has_left_over =
        edit.before(edit.terminator(plan.preheader)).named("any.left.over").icmp_with(IntPredicate::Ne, left_over, 0);

    edit.label("clone the loop as a prolog");
    let (copy, region) = clone_loop(edit, plan, "prol", plan.preheader);
    let last = region.blocks[region.blocks.len() - 1];
    let join = edit.add_block_after(last, "unrolled.preheader");
    enter_through(edit, plan.preheader, join, plan.the_loop.header);
    branch_from_preheader(edit, plan.preheader, has_left_over, region.header, join);
    let countdown = add_countdown(edit, plan, region.header, left_over, "prol.to.go");
    Remainder { copy, region, left_over, countdown, join }
}

impl Remainder {
    /// Leads the first of the two loops into the second, and writes out the left-over trips if the plan says so.
    pub fn connect(&self, edit: &mut Editor, plan: &Plan, chain: &Chain) {
        if plan.shape == Shape::Epilog {
            edit.label("count the unrolled trips, then go on to the epilog");
            let (done, condition) =
                self.count_down(edit, chain.region.header, chain.latch(), plan.copies, "unrolled.exit");
            if plan.count().is_exact {
                self.test_left_over(edit, done);
                chain.erase_if_dead(edit, condition);
            }
        } else {
            edit.label("count the prolog's trips, then go on to the unrolled loop");
            self.count_down(edit, self.region.header, self.region.latch, 1, "prol.exit");
        }
        if plan.unrolls_remainder {
            self.write_out(edit, plan);
        }
    }

    /// Makes the first loop end when its countdown does. Its old test moves into a new block after it, where it
    /// chooses between the exit and the second loop. Returns that block and the test's condition.
    fn count_down(&self, edit: &mut Editor, header: Block, latch: Block, step: u32, name: &str) -> (Block, Value) {
        let test = edit.terminator(latch);
        let (condition, identity) = (edit.operands(test)[0], edit.attachments(test).to_vec());
        let done = edit.add_block_before(self.join, name);
        edit.move_tail(test, done);
        edit.replace_phi_predecessor(header, done, latch);
        edit.replace_successor(done, header, self.join);
        edit.set_attachments(test, &[]);
        for (start, phi) in edit.phis(self.join).zip(edit.phis(header)).collect::<Vec<_>>() {
            let next = edit.incoming_from(phi, latch).expect("a phi has an entry for each edge");
            edit.add_incoming(start, next, done);
        }
        let names = ["next", "more"].map(|suffix| edit.derived_name(self.countdown, suffix));
        let mut build = edit.at_end(latch);
        let next =
            build.derived_from(test).named(&names[0]).binary_with(BinaryOp::Sub, self.countdown.into(), step.into());
        let more = build.named(&names[1]).icmp_with(IntPredicate::Ne, next, 0);
        let branch = build.cond_br(more, header, done);
        edit.set_attachments(branch, &identity);
        edit.add_incoming(self.countdown, next, latch);
        (done, condition)
    }

    /// With an exact count, the epilog is needed just when there are trips left over.
    fn test_left_over(&self, edit: &mut Editor, done: Block) {
        let test = edit.terminator(done);
        let predicate = if edit.operands(test)[1] == self.join.into() { IntPredicate::Ne } else { IntPredicate::Eq };
        let name = if predicate == IntPredicate::Ne { "any.left.over" } else { "none.left.over" };
        let condition = edit.before(test).named(name).icmp_with(predicate, self.left_over, 0);
        edit.set_operand(test, 0, condition);
    }

    /// Unrolls the remainder fully: it makes at most one trip fewer than the factor.
    fn write_out(&self, edit: &mut Editor, plan: &Plan) {
        if plan.shape == Shape::Prolog {
            self.close_prolog(edit);
        }
        let chain = Chain::copy_body(edit, &self.region, plan.copies - 1);
        chain.decide(edit, chain.latch(), true);
        let unused = chain.last().value(self.countdown.into());
        chain.tidy(edit);
        erase_if_dead(edit, unused, |_, _| plan.shape == Shape::Prolog);
    }

    /// Makes the prolog's values leave it through phis, as copying it requires.
    fn close_prolog(&self, edit: &mut Editor) {
        let done = self.region.successor(edit, self.region.latch, true);
        let insts: Vec<Inst> = self.region.blocks.iter().flat_map(|&block| edit.insts(block)).collect();
        for inst in insts {
            let is_outside = |module: &Module, at| !self.region.blocks.contains(&module.block_of_use(at));
            if edit.uses(inst).any(|at| is_outside(edit, at)) {
                let (position, ty, name) =
                    (Position::after_phis(edit, done), edit.type_of(inst), edit.derived_name(inst, "lcssa"));
                let phi = edit.at(position).derived_from(inst).named(name).phi(ty, &[(inst.into(), self.region.latch)]);
                edit.replace_uses_if(inst, phi.into(), is_outside);
            }
        }
    }
}
