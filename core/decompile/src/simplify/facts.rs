//! What the branches on the way to a block say about integers. It is a small prover, which says "no" when in doubt.

use liftlab_ir::{BinaryOp, CastOp, Flags, IntPredicate};

use crate::graph::{BlockId, Graph, Kind, NodeId, Shape, Sort};
use crate::syntax::{Integer, Interval};

/// How many dominators are asked, and how many operations deep a question is followed.
const DOMINATORS: usize = 24;
const DEPTH: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub predicate: IntPredicate,
    pub left: NodeId,
    pub right: NodeId,
}

impl Fact {
    pub fn new(predicate: IntPredicate, left: NodeId, right: NodeId) -> Self {
        Fact { predicate, left, right }
    }

    /// What it means that a comparison holds, or does not.
    pub fn of(graph: &Graph, condition: NodeId, holds: bool) -> Option<Fact> {
        let Kind::Compare(predicate) = graph[condition].kind else { return None };
        let operands = &graph[condition].operands;
        Some(Fact::new(if holds { predicate } else { predicate.negated() }, operands[0], operands[1]))
    }

    pub fn swapped(self) -> Fact {
        Fact::new(self.predicate.swapped(), self.right, self.left)
    }
}

pub(super) struct Facts<'g, 'm> {
    graph: &'g Graph<'m>,
    /// Each both ways round.
    known: Vec<Fact>,
}

impl<'g, 'm> Facts<'g, 'm> {
    /// What holds throughout a block.
    pub fn at(graph: &'g Graph<'m>, shape: &Shape, block: BlockId) -> Self {
        let mut facts = Facts { graph, known: Vec::new() };
        for dominator in std::iter::successors(Some(block), |&block| shape.idom(block)).take(DOMINATORS) {
            let predecessors = &graph[dominator].predecessors;
            if let [only] = predecessors[..] {
                facts.take_edge(only, dominator);
            } else if let Some((entry_edge, _)) = graph.loop_edges(shape, dominator) {
                facts.take_edge(predecessors[entry_edge], dominator);
            }
        }
        facts
    }

    pub fn take_edge(&mut self, from: BlockId, to: BlockId) {
        if let Some((condition, if_true, _)) = self.graph.branch(from) {
            self.take_condition(condition, if_true == to, DEPTH);
        }
    }

    pub fn take(&mut self, fact: Fact) {
        self.known.extend([fact, fact.swapped()]);
    }

    fn take_condition(&mut self, condition: NodeId, holds: bool, depth: u32) {
        let graph = self.graph;
        if let Some(fact) = Fact::of(graph, condition, holds) {
            return self.take(fact);
        }
        // Both sides of an `&&` that holds do, and neither side of an `||` that does not.
        let parts = match (graph[condition].kind, &graph[condition].operands[..]) {
            _ if depth == 0 => return,
            (Kind::Not, &[inner]) => return self.take_condition(inner, !holds, depth - 1),
            (Kind::Select, &[a, b, no]) if holds && graph.as_integer(no) == Some(0) => [a, b],
            (Kind::Select, &[a, yes, b]) if !holds && graph.as_integer(yes) == Some(-1) => [a, b],
            _ => return,
        };
        for part in parts {
            self.take_condition(part, holds, depth - 1);
        }
    }

    /// Whether two nodes are the same computation.
    fn are_same(&self, a: NodeId, b: NodeId, depth: u32) -> bool {
        let (first, second) = (&self.graph[a], &self.graph[b]);
        let is_pure = matches!(first.kind, Kind::Cast(_) | Kind::Binary(_));
        let is_alike = is_pure && first.kind == second.kind && first.sort == second.sort && first.flags == second.flags;
        let mut operands = first.operands.iter().zip(&second.operands);
        a == b || (depth > 0 && is_alike && operands.all(|(&a, &b)| self.are_same(a, b, depth - 1)))
    }

    pub fn imply(&self, fact: Fact) -> bool {
        self.imply_within(fact, DEPTH)
    }

    fn imply_within(&self, fact: Fact, depth: u32) -> bool {
        use IntPredicate::*;
        let is_stated = self.known.iter().any(|known| {
            let is_stronger = known.predicate == fact.predicate
                || matches!((known.predicate, fact.predicate), (Slt | Sgt | Ult | Ugt, Ne))
                || matches!((known.predicate, fact.predicate), (Slt, Sle) | (Sgt, Sge) | (Ult, Ule) | (Ugt, Uge));
            is_stronger && self.are_same(known.left, fact.left, DEPTH) && self.are_same(known.right, fact.right, DEPTH)
        });
        if is_stated || depth == 0 {
            return is_stated;
        }
        if fact.predicate == Ne && (self.differ(fact, depth) || self.differ(fact.swapped(), depth)) {
            return true;
        }
        let (Some(a), Some(b)) = (self.range(fact.left, DEPTH), self.range(fact.right, DEPTH)) else { return false };
        let has_no_sign = a.low >= 0 && b.low >= 0;
        match fact.predicate {
            Ne => a.high < b.low || b.high < a.low,
            Eq => false,
            Ult | Ule | Ugt | Uge if !has_no_sign => false,
            Slt | Ult => a.high < b.low,
            Sle | Ule => a.high <= b.low,
            Sgt | Ugt => a.low > b.high,
            Sge | Uge => a.low >= b.high,
        }
    }

    /// Whether the left side of an inequality is made so that it differs from the right.
    fn differ(&self, fact: Fact, depth: u32) -> bool {
        let graph = self.graph;
        let node = &graph[fact.left];
        let [a, b] = node.operands[..] else { return false };
        match node.kind {
            // `p + n` is not `p`, if `n` is positive and the distance does not wrap.
            Kind::Offset(stride) if a == fact.right => self.range(b, DEPTH).is_some_and(|count| {
                let distances = Integer::new(graph[b].width(), false).range();
                let cannot_wrap =
                    node.flags.contains(Flags::INBOUNDS) || distances.has(count.high * i128::from(stride));
                count.low > 0 && stride < 1 << 32 && cannot_wrap
            }),
            Kind::Binary(BinaryOp::Sub) if graph.as_integer(fact.right) == Some(0) => {
                self.imply_within(Fact::new(IntPredicate::Ne, a, b), depth - 1)
                    || self.exceeds_its_remainder(a, b, depth)
            }
            _ => false,
        }
    }

    /// Whether a count is more than what is left of it after whole groups, as that of an unrolled loop is.
    fn exceeds_its_remainder(&self, count: NodeId, remainder: NodeId, depth: u32) -> bool {
        let graph = self.graph;
        let [divided, constant] = graph[remainder].operands[..] else { return false };
        let greatest = match (graph[remainder].kind, graph.as_integer(constant)) {
            (Kind::Binary(BinaryOp::And), Some(bits @ 0..)) if divided == count => bits,
            (Kind::Binary(BinaryOp::URem), Some(divisor @ 1..)) if divided == count => divisor - 1,
            _ => return false,
        };
        // If `count - 1` is at least the greatest remainder, then `count` is greater, unless it has wrapped to zero.
        let is_one_less = |node: NodeId| self.is_one_less(node, count);
        let is_bounded = self.known.iter().any(|known| {
            let least = graph.as_integer(known.right).filter(|&least| least >= 0);
            let least = match known.predicate {
                IntPredicate::Uge => least,
                IntPredicate::Ugt => least.and_then(|least| least.checked_add(1)),
                _ => None,
            };
            least.is_some_and(|least| least >= greatest) && is_one_less(known.left)
        });
        is_bounded && self.is_nonzero(count, depth)
    }

    fn is_one_less(&self, node: NodeId, other: NodeId) -> bool {
        let split = |node: NodeId| self.graph.as_step(node).unwrap_or((node, 0));
        let ((base, offset), (other_base, other_offset)) = (split(node), split(other));
        (self.are_same(base, other_base, DEPTH) && offset.checked_add(1) == Some(other_offset))
            || (base == other && offset == -1)
            || (other_base == node && other_offset == 1)
    }

    fn is_nonzero(&self, node: NodeId, depth: u32) -> bool {
        let is_difference = self.graph[node].kind == Kind::Binary(BinaryOp::Sub);
        let operands = &self.graph[node].operands;
        self.range(node, DEPTH).is_some_and(|range| !range.has(0))
            || (is_difference && self.imply_within(Fact::new(IntPredicate::Ne, operands[0], operands[1]), depth - 1))
    }

    /// The signed values of an integer of at most 64 bits.
    fn range(&self, node: NodeId, depth: u32) -> Option<Interval> {
        use IntPredicate::*;
        let graph = self.graph;
        let Sort::Int(width @ 8..=64) = graph[node].sort else { return None };
        if let Some(value) = graph.as_integer(node) {
            return Some(Interval::point(value));
        }
        let all = Integer::new(width, true).range();
        if depth == 0 {
            return Some(all);
        }
        let mut range = self.computed_range(node, depth - 1).filter(|&range| all.covers(range)).unwrap_or(all);
        for known in self.known.iter().filter(|known| self.are_same(known.left, node, DEPTH)) {
            let other = self.range(known.right, 0)?;
            let limit = match known.predicate {
                Eq => other,
                Slt => Interval::new(all.low, other.high - 1),
                Sle => Interval::new(all.low, other.high),
                Sgt => Interval::new(other.low + 1, all.high),
                Sge => Interval::new(other.low, all.high),
                Ult if other.low >= 0 => Interval::new(0, other.high - 1),
                Ule if other.low >= 0 => Interval::new(0, other.high),
                Ugt if other.low >= 0 && range.low >= 0 => Interval::new(other.low + 1, all.high),
                Uge if other.low >= 0 && range.low >= 0 => Interval::new(other.low, all.high),
                Ne if other == Interval::point(range.low) => Interval::new(range.low + 1, all.high),
                _ => all,
            };
            range = range.within(limit).within(all);
        }
        Some(range)
    }

    fn computed_range(&self, node: NodeId, depth: u32) -> Option<Interval> {
        let operands = &self.graph[node].operands;
        let operand = |index: usize| self.range(operands[index], depth);
        match self.graph[node].kind {
            Kind::Cast(CastOp::SExt | CastOp::Trunc) => operand(0),
            Kind::Cast(CastOp::ZExt) => {
                Some(Integer::new(self.graph[operands[0]].width(), false).converted(operand(0)?))
            }
            Kind::Select => Some(operand(1)?.union(operand(2)?)),
            Kind::Extreme(predicate) if predicate.is_signed() => {
                let pick = if predicate.accepts(std::cmp::Ordering::Less) { i128::min } else { i128::max };
                let (a, b) = (operand(0)?, operand(1)?);
                Some(Interval::new(pick(a.low, b.low), pick(a.high, b.high)))
            }
            Kind::Extreme(_) => Some(operand(0)?.union(operand(1)?)),
            Kind::Binary(BinaryOp::Add) => operand(0)?.combine(operand(1)?, i128::checked_add),
            Kind::Binary(BinaryOp::Sub) => operand(0)?.combine(operand(1)?, i128::checked_sub),
            Kind::Binary(BinaryOp::And) => {
                let (value, bits) = (operand(0)?, operand(1)?);
                if bits.low >= 0 {
                    return Some(Interval::new(0, bits.high));
                }
                // Clearing the lowest bits rounds down.
                let clears_lowest = bits.low == bits.high && (-bits.low).count_ones() == 1;
                clears_lowest.then(|| Interval::new(value.low & bits.low, value.high & bits.low))
            }
            _ => None,
        }
    }
}
