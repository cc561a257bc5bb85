//! How far from an address its uses lie.
//!
//! A compiler folds the constant of `t[i - 1000]` into the address of `t`. In a linked file nothing shows that, so an
//! address tells which object is meant only as far as the offsets that are added to it are known.

use liftlab_ir::{BinaryOp, CastOp, Inst, Map, Module, Op, Set, Use};

use crate::shapes::is_in_frame;
use crate::steps::bounds::{Bounds, Range, is_counter};

/// The offsets that arrive at a merge grow a few times at most, unless a loop adds to them.
const MOST_VISITS: u32 = 4;

#[derive(Default)]
pub(super) struct Reach {
    /// The least and the greatest offset among the uses for which that is known.
    pub offsets: Option<Range>,
    /// There is a use for which it is not.
    pub is_open: bool,
    /// One of those reads or writes memory.
    pub is_open_access: bool,
    /// It is put in the frame, and may be indexed when it is loaded again.
    pub is_spilled: bool,
    /// The comparisons and differences that it takes part in.
    pub comparisons: Vec<Inst>,
}

/// The uses of `address`, but for those by the instructions that `is_apart` picks.
pub(super) fn find(module: &Module, bounds: &Bounds, address: Inst, is_apart: impl Fn(Inst) -> bool) -> Reach {
    let mut reach = Reach::default();
    // A merge may hold other addresses too, so the offsets after it count from it. Each has those that arrive there.
    let mut merges: Map<Inst, (Option<Range>, u32)> = Map::default();
    let mut pending = vec![(address, Some((0, 0)))];
    while let Some((start, arriving)) = pending.pop() {
        for usage in last_uses(module, start, |user| start == address && is_apart(user)) {
            let user = usage.user;
            let offsets = sum(arriving, bounds.offsets(module, start, usage));
            match module.op(user) {
                Op::Phi | Op::Select => {
                    let (known, visits) = merges.entry(user).or_insert((offsets, 0));
                    let wider = if *visits < MOST_VISITS { union(*known, offsets) } else { None };
                    if *visits == 0 || wider != *known {
                        *known = wider;
                        *visits += 1;
                        pending.push((user, wider));
                    }
                }
                Op::ICmp(_) | Op::Binary(BinaryOp::Sub) => reach.comparisons.push(user),
                op => {
                    reach.is_spilled |= matches!(op, Op::Store(_)) && is_in_frame(module, module.operands(user)[1]);
                    if offsets.is_some() {
                        reach.offsets = union(reach.offsets.or(offsets), offsets);
                    } else {
                        reach.is_open = true;
                        reach.is_open_access |= op == Op::Cast(CastOp::IntToPtr);
                    }
                }
            }
        }
    }
    reach
}

/// The uses of a value and of the sums and cursors that are made of it, where they make no further one.
fn last_uses(module: &Module, start: Inst, is_apart: impl Fn(Inst) -> bool) -> Vec<Use> {
    let mut found = Vec::new();
    let mut cursors = vec![start];
    let mut seen = Set::default();
    while let Some(inst) = cursors.pop() {
        for usage in module.uses(inst).filter(|usage| inst != start || !is_apart(usage.user)) {
            let goes_on = match module.op(usage.user) {
                Op::Binary(BinaryOp::Add) => true,
                Op::Binary(BinaryOp::Sub) => usage.index == 0 && !is_only_compared(module, usage.user),
                Op::Phi => usage.user != start && is_counter(module, usage.user),
                _ => false,
            };
            if !goes_on {
                found.push(usage);
            } else if seen.insert(usage.user) {
                cursors.push(usage.user);
            }
        }
    }
    found
}

/// A difference that is compared or scaled down is a distance, and no address.
fn is_only_compared(module: &Module, difference: Inst) -> bool {
    module.users(difference).all(|user| matches!(module.op(user), Op::ICmp(_) | Op::Binary(BinaryOp::AShr)))
}

/// `None` stands for any offset, here and below.
fn sum(a: Option<Range>, b: Option<Range>) -> Option<Range> {
    let (a, b) = (a?, b?);
    Some((a.0.checked_add(b.0)?, a.1.checked_add(b.1)?))
}

fn union(a: Option<Range>, b: Option<Range>) -> Option<Range> {
    let (a, b) = (a?, b?);
    Some((a.0.min(b.0), a.1.max(b.1)))
}
