//! The values that a loop's counter may have. They spare most casts: `i++` cannot overflow after `i < n`.

use liftlab_ir::{CastOp, Flags, IntPredicate};

use super::Translator;
use crate::graph::{BlockId, Kind, NodeId};
use crate::syntax::{Integer, Interval, numbers};

pub(super) struct Counter {
    pub header: BlockId,
    /// Once the header's test has been passed.
    pub in_body: Interval,
    /// Whether it goes up from a natural number in small steps, and so could not reach 2 to the 63 in years.
    pub stays_natural: bool,
}

impl Translator<'_, '_> {
    /// 0 for a phi that is no counter, 2 for the one that the header tests, and 1 for any other.
    pub(super) fn rank_as_counter(&self, block: BlockId, phi: NodeId) -> u8 {
        let graph = self.graph;
        let Some((_, back_edge)) = graph.loop_edges(self.shape, block) else { return 0 };
        let mut is_tested = false;
        graph.walk(graph[block].exit, &mut |operand, _| is_tested |= operand == phi);
        if graph.step_of(phi, back_edge).is_none() { 0 } else { 1 + u8::from(is_tested) }
    }

    pub(super) fn find_counters(&mut self, header: BlockId) {
        let graph = self.graph;
        let Some((entry_edge, back_edge)) = graph.loop_edges(self.shape, header) else { return };
        for &phi in &graph[header].phis {
            let (Some(step), 8..=64) = (graph.step_of(phi, back_edge), graph[phi].width()) else { continue };
            let ty = self.target(phi).integer();
            let all = ty.range();
            let start = numbers::exact(self.value(graph[phi].operands[entry_edge], self.is_observed[phi]), ty).range;
            let passing = self.passing_values(header, phi, ty).unwrap_or(all);
            // A counter that does not wrap stays on one side of its start.
            let after_step = Interval::new(passing.low + step, passing.high + step);
            let is_promised = ty.is_signed
                && self.is_observed[phi]
                && graph[graph[phi].operands[back_edge]].flags.contains(Flags::NSW);
            let range = match step {
                1.. if is_promised || after_step.high <= all.high => {
                    Interval::new(start.low, start.high.max(after_step.high))
                }
                ..=-1 if is_promised || after_step.low >= all.low => {
                    Interval::new(start.low.min(after_step.low), start.high)
                }
                _ => all,
            };
            let range = range.within(all);
            self.ranges[phi] = Some(range);
            let stays_natural = ty.bits == 64 && (1..=16).contains(&step) && Integer::new(32, false).holds(start);
            self.counters.insert(phi, Counter { header, in_body: passing.within(range), stays_natural });
        }
    }

    /// The values of a phi with which the header's test stays in the loop.
    fn passing_values(&mut self, header: BlockId, phi: NodeId, ty: Integer) -> Option<Interval> {
        use IntPredicate::*;
        let graph = self.graph;
        let (mut test, if_true, if_false) = graph.branch(header)?;
        let stays_if_true = self.shape.contains(header, if_true);
        if stays_if_true == self.shape.contains(header, if_false) {
            return None;
        }
        while stays_if_true && graph[test].kind == Kind::Select && graph.as_integer(graph[test].operands[2]) == Some(0)
        {
            test = graph[test].operands[0];
        }
        let Kind::Compare(predicate) = graph[test].kind else { return None };
        let predicate = if stays_if_true { predicate } else { predicate.negated() };
        let extension = Kind::Cast(if ty.is_signed { CastOp::SExt } else { CastOp::ZExt });
        let is_counter =
            |node: NodeId| node == phi || (graph[node].kind == extension && graph[node].operands[0] == phi);
        let (predicate, bound) = match graph[test].operands[..] {
            [left, right] if is_counter(left) => (predicate, right),
            [left, right] if is_counter(right) => (predicate.swapped(), left),
            _ => return None,
        };
        if predicate.is_signed() != ty.is_signed || graph[bound].width() > 64 {
            return None;
        }
        let reading = Integer::new(graph[bound].width(), ty.is_signed);
        let bound = numbers::exact(self.value(bound, false), reading).range;
        let all = ty.range();
        let passing = match predicate {
            Slt | Ult => Interval::new(all.low, bound.high - 1),
            Sle | Ule => Interval::new(all.low, bound.high),
            Sgt | Ugt => Interval::new(bound.low + 1, all.high),
            Sge | Uge => Interval::new(bound.low, all.high),
            Eq | Ne => all,
        };
        Some(passing.within(all))
    }

    /// What the variable that holds a node may be in the block at hand.
    pub(super) fn range_here(&self, node: NodeId) -> Option<Interval> {
        match self.counters.get(&node) {
            Some(counter) if self.block != counter.header && self.shape.contains(counter.header, self.block) => {
                Some(counter.in_body)
            }
            _ => self.ranges[node],
        }
    }
}
