//! The order, the dominators and the natural loops of any graph of blocks. A loop is known by its header.

use cranelift_entity::SecondaryMap;

use super::{BlockId, ENTRY};

#[derive(Clone, Default)]
struct Facts {
    /// Its place in the order, from 1. Zero if it cannot be reached.
    rank: usize,
    /// One for each edge.
    predecessors: Vec<BlockId>,
    idom: BlockId,
    /// The blocks that it dominates have the numbers from `number` up to `number + dominated`.
    number: usize,
    dominated: usize,
    innermost_loop: Option<BlockId>,
    /// Of a header: the loop around its own, and how many loops it is in.
    outer_loop: Option<BlockId>,
    depth: usize,
}

pub(crate) struct Shape {
    /// The reachable blocks in reverse postorder.
    pub order: Vec<BlockId>,
    pub deepest: usize,
    facts: SecondaryMap<BlockId, Facts>,
}

impl Shape {
    pub fn new<'a>(count: usize, successors: impl Fn(BlockId) -> &'a Vec<BlockId>) -> Self {
        let mut shape = Shape { order: Vec::new(), deepest: 0, facts: SecondaryMap::with_capacity(count) };
        shape.put_in_order(&successors);
        shape.find_dominators();
        shape.find_loops();
        shape
    }

    fn put_in_order<'a>(&mut self, successors: &dyn Fn(BlockId) -> &'a Vec<BlockId>) {
        let mut is_seen: SecondaryMap<BlockId, bool> = SecondaryMap::new();
        is_seen[ENTRY] = true;
        // The last successor is searched first, so that the first comes first in the order.
        let mut path = vec![(ENTRY, successors(ENTRY).iter().rev())];
        while let Some((block, rest)) = path.last_mut() {
            match rest.next() {
                Some(&next) if !is_seen[next] => {
                    is_seen[next] = true;
                    path.push((next, successors(next).iter().rev()));
                }
                Some(_) => {}
                None => {
                    self.order.push(*block);
                    path.pop();
                }
            }
        }
        self.order.reverse();
        for (index, &block) in self.order.iter().enumerate() {
            self.facts[block].rank = index + 1;
            for &successor in successors(block) {
                self.facts[successor].predecessors.push(block);
            }
        }
    }

    /// Each block's dominator is where those of its predecessors meet, which is repeated until none changes.
    fn find_dominators(&mut self) {
        let mut is_known: SecondaryMap<BlockId, bool> = SecondaryMap::new();
        is_known[ENTRY] = true;
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for &block in &self.order[1..] {
                // From the latest back, a chain of early exits takes one step for each.
                let known = self.facts[block].predecessors.iter().rev().copied().filter(|&other| is_known[other]);
                let idom = known.reduce(|a, b| self.meet(a, b)).expect("a predecessor comes earlier in the order");
                has_changed |= !is_known[block] || self.facts[block].idom != idom;
                self.facts[block].idom = idom;
                is_known[block] = true;
            }
        }
        for &block in self.order.iter().rev() {
            self.facts[block].dominated += 1;
            if block != ENTRY {
                let Facts { idom, dominated, .. } = self.facts[block];
                self.facts[idom].dominated += dominated;
            }
        }
        let mut handed_out: SecondaryMap<BlockId, usize> = SecondaryMap::new();
        for &block in &self.order[1..] {
            let idom = self.facts[block].idom;
            self.facts[block].number = self.facts[idom].number + 1 + handed_out[idom];
            handed_out[idom] += self.facts[block].dominated;
        }
    }

    fn meet(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            if self.rank(a) > self.rank(b) {
                a = self.facts[a].idom;
            } else {
                b = self.facts[b].idom;
            }
        }
        a
    }

    /// Inner loops first: each takes the blocks from which its latches are reached without passing its header.
    fn find_loops(&mut self) {
        for index in (0..self.order.len()).rev() {
            let header = self.order[index];
            let mut pending: Vec<BlockId> = self.latches(header).collect();
            if !pending.is_empty() {
                self.facts[header].innermost_loop = Some(header);
            }
            while let Some(block) = pending.pop() {
                match self.loops_around(block).last() {
                    Some(known) if known == header => {}
                    Some(inner) => {
                        self.facts[inner].outer_loop = Some(header);
                        pending.extend(self.predecessors(inner).iter().filter(|&&other| !self.dominates(inner, other)));
                    }
                    None => {
                        self.facts[block].innermost_loop = Some(header);
                        pending.extend(self.predecessors(block));
                    }
                }
            }
        }
        for &block in &self.order {
            if self.facts[block].innermost_loop == Some(block) {
                let outer_depth = self.facts[block].outer_loop.map_or(0, |outer| self.facts[outer].depth);
                self.facts[block].depth = outer_depth + 1;
                self.deepest = self.deepest.max(outer_depth + 1);
            }
        }
    }

    pub fn rank(&self, block: BlockId) -> usize {
        self.facts[block].rank
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.facts[block].predecessors
    }

    pub fn idom(&self, block: BlockId) -> Option<BlockId> {
        (self.rank(block) > 1).then_some(self.facts[block].idom)
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let Facts { number, dominated, .. } = self.facts[a];
        self.rank(b) > 0 && (number..number + dominated).contains(&self.facts[b].number)
    }

    /// How many blocks it dominates, itself among them.
    pub fn dominated(&self, block: BlockId) -> usize {
        self.facts[block].dominated
    }

    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors(header).iter().copied().filter(move |&other| self.dominates(header, other))
    }

    pub fn loop_of(&self, block: BlockId) -> Option<BlockId> {
        self.facts[block].innermost_loop
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.loop_of(block) == Some(block)
    }

    pub fn headers(&self) -> impl Iterator<Item = BlockId> {
        self.order.iter().copied().filter(|&block| self.is_header(block))
    }

    /// How many loops a header is in, its own among them.
    pub fn depth(&self, header: BlockId) -> usize {
        self.facts[header].depth
    }

    /// From the innermost outwards.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.loop_of(block), |&header| self.facts[header].outer_loop)
    }

    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.loops_around(block).any(|other| other == header)
    }

    /// The loops that hold one block and not another, from the innermost outwards.
    pub fn loops_left(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = BlockId> {
        self.loops_around(from).take_while(move |&header| !self.contains(header, to))
    }
}
