//! Decides where each piece is written, and where each loop's `break` leads.

use cranelift_entity::SecondaryMap;
use liftlab_ir::OrderedSet;

use super::{Exit, Flow};
use crate::graph::{BlockId, Shape};
use crate::syntax::Expr;

#[derive(Clone, Copy, Default)]
pub(super) struct LoopPlan {
    /// Whether the header's branch is the loop's test.
    pub is_tested_first: bool,
    /// The piece with its steps, or with its test if that comes last.
    pub end: Option<BlockId>,
    pub exit: Option<BlockId>,
}

#[derive(Default)]
pub(super) struct Layout {
    /// Whether a piece is written in place of the one jump to it.
    pub is_inline: SecondaryMap<BlockId, bool>,
    /// What is written after a piece's own statement, and what after the loop that it heads, in order.
    pub after_piece: SecondaryMap<BlockId, Vec<BlockId>>,
    pub after_loop: SecondaryMap<BlockId, Vec<BlockId>>,
    pub loops: SecondaryMap<BlockId, LoopPlan>,
}

/// The test of a header that does nothing but decide whether to leave, and where it leaves to.
pub(super) fn first_test<'f>(flow: &'f Flow, shape: &Shape, header: BlockId) -> Option<(&'f Expr, BlockId)> {
    let Exit::Branch(test) = &flow[header].exit else { return None };
    let exit = flow[header].successors.iter().find(|&&next| !shape.contains(header, next))?;
    flow[header].statements.is_empty().then_some((test, *exit))
}

struct Planner<'a> {
    flow: &'a Flow,
    shape: &'a Shape,
    has_one_way_in: SecondaryMap<BlockId, bool>,
    /// The first piece that is reached from those which a piece dominates, and is not among them. Short returns do not count.
    leads_to: SecondaryMap<BlockId, Option<BlockId>>,
    exits: SecondaryMap<BlockId, Vec<BlockId>>,
}

impl Layout {
    pub fn new(flow: &Flow, shape: &Shape, ends: &SecondaryMap<BlockId, Option<BlockId>>) -> Self {
        let planner = Planner::new(flow, shape, ends);
        let mut layout = Layout::default();
        for header in shape.headers() {
            layout.loops[header] = planner.plan(header, ends[header]);
        }
        for &block in &shape.order {
            let Some(idom) = shape.idom(block) else { continue };
            let is_single = planner.has_one_way_in[block];
            let own_exit = shape.loop_of(idom).filter(|&header| layout.loops[header].exit == Some(block));
            let followed_loop = if is_single { own_exit } else { shape.loops_left(idom, block).last() };
            match followed_loop {
                _ if shape.loop_of(block).is_some_and(|header| ends[header] == Some(block)) => {}
                Some(header) => layout.after_loop[header].push(block),
                None if is_single => layout.is_inline[block] = true,
                None => layout.after_piece[idom].push(block),
            }
        }
        layout
    }
}

impl<'a> Planner<'a> {
    fn new(flow: &'a Flow, shape: &'a Shape, ends: &SecondaryMap<BlockId, Option<BlockId>>) -> Self {
        let mut planner = Planner {
            flow,
            shape,
            has_one_way_in: SecondaryMap::new(),
            leads_to: SecondaryMap::new(),
            exits: SecondaryMap::new(),
        };
        let mut last_marked: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
        for &block in &shape.order {
            let forward: Vec<BlockId> =
                shape.predecessors(block).iter().copied().filter(|&from| !shape.dominates(block, from)).collect();
            // The end of a loop has its own place, so it is outside of all that is written in the loop's body.
            let ended = shape.loop_of(block).filter(|&header| ends[header] == Some(block));
            let is_outside = |piece: BlockId| ended.map_or(!shape.dominates(piece, block), |header| piece != header);
            // Several cases of a switch are one way in.
            planner.has_one_way_in[block] = match forward[..] {
                _ if ended.is_some() => false,
                [] | [_] => true,
                [first, ..] => {
                    matches!(flow[first].exit, Exit::Switch(..)) && forward.iter().all(|&other| other == first)
                }
            };
            for &from in shape.predecessors(block) {
                for header in shape.loops_left(from, block) {
                    planner.exits[header].push(block);
                }
                let mut above = Some(from).filter(|_| !flow[block].is_short_return() && ends[block] != Some(from));
                while let Some(piece) = above.filter(|&piece| is_outside(piece) && last_marked[piece] != Some(block)) {
                    last_marked[piece] = Some(block);
                    planner.leads_to[piece].get_or_insert(block);
                    above = shape.idom(piece);
                }
            }
        }
        planner
    }

    /// Where a `break` must lead for an exit, which is written inside the loop if it has no other way in.
    fn needed_by(&self, exit: BlockId) -> Option<BlockId> {
        match self.has_one_way_in[exit] {
            true => self.leads_to[exit],
            false => Some(exit).filter(|&exit| !self.flow[exit].is_short_return()),
        }
    }

    fn plan(&self, header: BlockId, end: Option<BlockId>) -> LoopPlan {
        let (flow, shape) = (self.flow, self.shape);
        let first = first_test(flow, shape, header).map(|(_, exit)| exit);
        let last = end.and_then(|end| flow[end].successors.iter().copied().find(|&next| next != header));
        let tested = first.or(last);
        let others = self.exits[header].iter().filter(|&&exit| Some(exit) != tested);
        let needed: OrderedSet<BlockId> = others.filter_map(|&exit| self.needed_by(exit)).collect();
        let Some(tested) = tested else {
            let own = |exit: &BlockId| shape.idom(*exit).is_some_and(|idom| shape.loop_of(idom) == Some(header));
            let longest = self.exits[header]
                .iter()
                .copied()
                .filter(own)
                .max_by_key(|&exit| (shape.dominated(exit), flow[exit].statements.len()));
            let is_only_exit = |exit: &BlockId| self.exits[header].iter().all(|other| other == exit);
            let exit =
                longest.filter(is_only_exit).or(needed.into_iter().min_by_key(|&exit| shape.rank(exit))).or(longest);
            return LoopPlan { is_tested_first: false, end, exit };
        };
        // If the test's exit has something to do before it meets the others, that is written inside the loop too.
        let meeting = self.needed_by(tested).filter(|meeting| needed.contains(meeting) && !needed.contains(&tested));
        match meeting {
            Some(meeting) if first.is_some() => LoopPlan { is_tested_first: false, end, exit: Some(meeting) },
            _ => LoopPlan { is_tested_first: first.is_some(), end, exit: Some(tested) },
        }
    }
}
