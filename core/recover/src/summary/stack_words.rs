//! How many words of its caller's frame a call may pass, if nothing says how many the callee reads.
//!
//! Arguments lie at the bottom of the frame, below all else in it. So they end where something begins that can be no
//! argument: a saved register, an object whose address is handed out, or a slot that is read after the call. The last is
//! none because a callee may overwrite its arguments. Which slots those are is liveness, a backward dataflow problem.

use std::collections::{BTreeMap, BTreeSet};

use liftlab_analysis::dataflow::{Flow, Problem, Solver};
use liftlab_lift::flow::Function;

use smallvec::SmallVec;

use super::effects::Effects;
use super::{CallSite, Summaries, Summary};

/// Only padding and members that were never set leave holes among arguments, and an alignment is at most this.
const WIDEST_HOLE: i64 = 64;
/// Compilers call these to fill the arguments themselves.
const COPIERS: [&str; 5] = ["memcpy", "memmove", "memset", "__memcpy_chk", "bzero"];

/// What an instruction does with the word at an offset of the frame, or the address of a call.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Load(i64),
    Store(i64),
    Call(u64),
}

/// For each block, in order.
pub(super) type Accesses = Vec<Vec<Access>>;

pub(super) fn count(all: &Summaries, function: &Function, accesses: &Accesses, summary: &mut Summary) {
    let is_open = |site: &CallSite| {
        let may_overreach = all.callee(site.callee).is_some_and(|callee| callee.frame.overreach.is_some());
        let is_unbounded = may_overreach || all.may_read_more(site);
        !site.is_tail && site.below_frame.is_none() && is_unbounded && all.may_use_stack(site)
    };
    if summary.frame.stored.is_empty() || !summary.sites.values().any(is_open) {
        return;
    }
    let abi = all.abi();
    let word = all.binary.guest.word_bytes() as i64;
    let frame = &summary.frame;
    let bottoms = summary.sites.iter().map(|(&at, site)| (at, site.stack_pointer + abi.stack_arguments)).collect();
    let effects = &all.effects[&function.symbol.address];
    let mut liveness = LiveSlots { accesses, effects, bottoms, lowest: BTreeMap::new() };
    let mut solver = Solver::new(accesses.len());
    for block in 0..accesses.len() {
        solver.send(block, &Slots::new());
    }
    solver.solve(&mut liveness);

    let mut others: BTreeSet<i64> = frame.private.difference(&frame.outgoing).copied().collect();
    for site in summary.sites.values().filter(|site| !is_copier(all, site)) {
        let prepared = site.frame_addresses.iter().filter(|(register, _)| site.unread.contains(*register));
        others.extend(prepared.map(|&(_, offset)| offset));
    }
    for (at, site) in summary.sites.iter_mut().filter(|(_, site)| is_open(site)) {
        let bottom = liveness.bottoms[at];
        let first_other = others.range(bottom..).next().copied().unwrap_or(0);
        let bound = first_other.min(liveness.lowest.get(at).copied().unwrap_or(0)).max(bottom);
        let mut end = bottom;
        for &stored in frame.stored.range(bottom..bound) {
            if stored - end >= WIDEST_HOLE {
                break;
            }
            end = (stored & -word) + word;
        }
        site.stack_words = ((end - bottom) / word) as usize;
    }
}

fn is_copier(all: &Summaries, site: &CallSite) -> bool {
    let names = site.callee.map_or(&[][..], |callee| all.binary.symbols_at(callee));
    names.iter().any(|symbol| COPIERS.contains(&symbol.name.as_str()))
}

struct LiveSlots<'a> {
    accesses: &'a Accesses,
    effects: &'a Effects,
    /// For each call, where its arguments begin, and the lowest slot from there on that is live after it.
    bottoms: BTreeMap<u64, i64>,
    lowest: BTreeMap<u64, i64>,
}

/// Offsets in the frame, in rising order.
type Slots = SmallVec<[i64; 8]>;

impl Problem for LiveSlots<'_> {
    type Fact = Slots;
    const FLOW: Flow = Flow::Backward;

    fn join(known: &mut Slots, arriving: &Slots) -> bool {
        if known == arriving {
            return false;
        }
        let before = known.len();
        known.extend_from_slice(arriving);
        known.sort();
        known.dedup();
        known.len() != before
    }

    fn transfer(&mut self, block: usize, mut live: Slots, solver: &mut Solver<Self>) {
        for &access in self.accesses[block].iter().rev() {
            match access {
                Access::Load(slot) if let Err(place) = live.binary_search(&slot) => live.insert(place, slot),
                Access::Store(slot) if let Ok(place) = live.binary_search(&slot) => _ = live.remove(place),
                Access::Load(_) | Access::Store(_) => {}
                Access::Call(at) => {
                    let bottom = self.bottoms[&at];
                    if let Some(&slot) = live.get(live.partition_point(|&slot| slot < bottom)) {
                        self.lowest.insert(at, slot);
                    }
                }
            }
        }
        for &predecessor in &self.effects.predecessors[block] {
            solver.send(predecessor, &live);
        }
    }
}
