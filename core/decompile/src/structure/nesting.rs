//! Writes pieces out in their places. It recurses only as deep as the statements are nested.

use cranelift_entity::SecondaryMap;
use liftlab_ir::{Map, OrderedMap};

use super::layout::Layout;
use super::{Exit, Flow, polish};
use crate::graph::{BlockId, ENTRY, Shape};
use crate::limits::NESTING;
use crate::syntax::{Case, Expr, Loop, Statement, StatementKind, Variables};

/// Where control goes without a `goto`.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    next: Option<BlockId>,
    on_break: Option<BlockId>,
    on_continue: Option<BlockId>,
    depth: usize,
}

impl Surroundings {
    fn deeper(self) -> Self {
        Surroundings { depth: self.depth + 1, ..self }
    }
}

/// A list of statements that is being written.
#[derive(Default)]
struct Sequence {
    statements: Vec<Statement>,
    /// The pieces that are still to come in it, the next one last.
    pending: Vec<BlockId>,
}

impl Sequence {
    fn push(&mut self, kind: StatementKind) {
        self.statements.push(Statement::bare(kind));
    }

    fn around_next(&self, outer: Surroundings) -> Surroundings {
        Surroundings { next: self.pending.last().copied().or(outer.next), ..outer }
    }
}

struct Writer<'a> {
    flow: &'a Flow,
    shape: &'a Shape,
    layout: &'a Layout,
    variables: &'a Variables,
    /// Whether anything leads to a piece where it is written. Each jump to a short return may have had its own copy.
    is_reached: SecondaryMap<BlockId, bool>,
}

pub(super) fn write(flow: &Flow, shape: &Shape, layout: &Layout, variables: &Variables) -> Vec<Statement> {
    let mut writer = Writer { flow, shape, layout, variables, is_reached: SecondaryMap::new() };
    writer.starting_at(ENTRY, Surroundings::default())
}

impl Writer<'_> {
    fn starting_at(&mut self, block: BlockId, around: Surroundings) -> Vec<Statement> {
        self.is_reached[block] = true;
        self.finish(Sequence { statements: Vec::new(), pending: vec![block] }, around)
    }

    fn finish(&mut self, mut sequence: Sequence, around: Surroundings) -> Vec<Statement> {
        while let Some(block) = sequence.pending.pop() {
            if self.flow[block].is_short_return() && !self.is_reached[block] {
                continue;
            }
            sequence.push(StatementKind::Label(block));
            if self.shape.is_header(block) {
                self.write_loop(block, &mut sequence, around);
            } else {
                self.write_piece(block, &mut sequence, around);
            }
        }
        sequence.statements
    }

    /// What it takes to get to a piece that is written somewhere else.
    fn jump(&mut self, target: BlockId, around: Surroundings) -> Vec<Statement> {
        let kind = match Some(target) {
            wanted if wanted == around.next => None,
            wanted if wanted == around.on_break => Some(StatementKind::Break),
            wanted if wanted == around.on_continue => Some(StatementKind::Continue),
            _ if self.flow[target].is_short_return() => return self.flow[target].statements.clone(),
            _ => Some(StatementKind::Goto(target)),
        };
        self.is_reached[target] = true;
        kind.map(Statement::bare).into_iter().collect()
    }

    /// Whether an edge is the one that a piece is written at. A back edge to it is not.
    fn owns(&self, from: BlockId, to: BlockId) -> bool {
        self.layout.is_inline[to] && self.shape.idom(to) == Some(from)
    }

    fn go_on(&mut self, from: BlockId, to: BlockId, sequence: &mut Sequence, around: Surroundings) {
        if self.owns(from, to) {
            self.is_reached[to] = true;
            sequence.pending.push(to);
        } else {
            let jump = self.jump(to, sequence.around_next(around));
            sequence.statements.extend(jump);
        }
    }

    fn arm(&mut self, from: BlockId, to: BlockId, around: Surroundings) -> Vec<Statement> {
        if self.owns(from, to) { self.starting_at(to, around.deeper()) } else { self.jump(to, around) }
    }

    fn write_piece(&mut self, block: BlockId, sequence: &mut Sequence, around: Surroundings) {
        let piece = &self.flow[block];
        sequence.statements.extend(piece.statements.iter().cloned());
        match &piece.exit {
            Exit::End => {}
            Exit::Switch(value, labels) => self.write_switch(block, value, labels, sequence, around),
            Exit::Jump => {
                sequence.pending.extend(self.layout.after_piece[block].iter().rev());
                self.go_on(block, piece.successors[0], sequence, around);
            }
            Exit::Branch(test) => {
                sequence.pending.extend(self.layout.after_piece[block].iter().rev());
                self.write_if(block, test.clone(), sequence, around);
            }
        }
    }

    fn write_if(&mut self, block: BlockId, test: Expr, sequence: &mut Sequence, outer: Surroundings) {
        let piece = &self.flow[block];
        let insts = piece.insts.clone();
        let around = sequence.around_next(outer);
        let size = |to: BlockId| {
            if self.owns(block, to) { (self.shape.dominated(to), self.flow[to].statements.len()) } else { (0, 0) }
        };
        let is_true_shorter = size(piece.successors[0]) <= size(piece.successors[1]);
        let (shorter, longer) =
            (piece.successors[usize::from(!is_true_shorter)], piece.successors[usize::from(is_true_shorter)]);
        let to_shorter = if is_true_shorter { test.clone() } else { test.clone().negated() };
        if outer.depth >= NESTING {
            sequence.pending.extend(Some(shorter).filter(|&shorter| self.owns(block, shorter)));
            let jump = self.jump(shorter, Surroundings { next: None, ..around });
            sequence.statements.push(Statement::branch(to_shorter, jump, Vec::new(), insts));
            return self.go_on(block, longer, sequence, outer);
        }
        let first = self.arm(block, shorter, around);
        // An arm that leaves needs no `else`, so a long row of such tests is not nested.
        if first.last().is_some_and(|last| last.is_abrupt() && !matches!(last.kind, StatementKind::Goto(_))) {
            sequence.statements.push(Statement::branch(to_shorter, first, Vec::new(), insts));
            return self.go_on(block, longer, sequence, outer);
        }
        let second = self.arm(block, longer, around);
        let (mut then, mut otherwise) = if is_true_shorter { (first, second) } else { (second, first) };
        sequence.statements.extend(polish::take_common_start(&test, &mut then, &mut otherwise, self.variables));
        sequence.statements.push(Statement::new(StatementKind::If { test, then, otherwise }, insts));
    }

    fn write_loop(&mut self, header: BlockId, sequence: &mut Sequence, outer: Surroundings) {
        let flow = self.flow;
        let plan = self.layout.loops[header];
        sequence.pending.extend(self.layout.after_loop[header].iter().rev());
        let again = Some(plan.end.unwrap_or(header));
        let inside = Surroundings { next: again, on_break: plan.exit, on_continue: again, depth: outer.depth + 1 };
        let tester = if plan.is_tested_first { Some(header) } else { plan.end };
        // The condition on which it goes round again, and where that leads.
        let test = tester.and_then(|tester| match (&flow[tester].exit, &flow[tester].successors[..]) {
            (Exit::Branch(test), &[stay, _]) if self.shape.contains(header, stay) => Some((test.clone(), stay)),
            (Exit::Branch(test), &[_, stay]) => Some((test.clone().negated(), stay)),
            _ => None,
        });
        let mut body = Sequence::default();
        match test {
            Some((_, first)) if plan.is_tested_first => {
                body.pending.extend(self.layout.after_piece[header].iter().rev());
                self.go_on(header, first, &mut body, inside);
            }
            _ => self.write_piece(header, &mut body, inside),
        }
        let mut body = self.finish(body, inside);
        body.extend(plan.end.map(|end| Statement::bare(StatementKind::Label(end))));
        let the_loop = Loop {
            header: flow[header].source,
            start: Vec::new(),
            is_tested_last: test.is_some() && !plan.is_tested_first,
            test: test.map(|(test, _)| test),
            steps: plan.end.map_or_else(Vec::new, |end| flow[end].statements.clone()),
            body,
        };
        let insts = tester.map_or_else(Vec::new, |tester| flow[tester].insts.clone());
        sequence.statements.push(Statement::new(StatementKind::Loop(Box::new(the_loop)), insts));
        if let Some(exit) = plan.exit {
            let jump = self.jump(exit, sequence.around_next(outer));
            sequence.statements.extend(jump);
        }
    }

    fn write_switch(
        &mut self,
        block: BlockId,
        value: &Expr,
        labels: &[Expr],
        sequence: &mut Sequence,
        outer: Surroundings,
    ) {
        let piece = &self.flow[block];
        let mut targets: OrderedMap<BlockId, Vec<Option<Expr>>> = OrderedMap::default();
        for (&target, label) in piece.successors[1..].iter().zip(labels) {
            targets.entry(target).or_default().push(Some(label.clone()));
        }
        targets.entry(piece.successors[0]).or_default().push(None);
        // A case that others fall into stays among the cases. The last piece at which ways meet comes after them.
        let meetings = &self.layout.after_piece[block];
        let is_flat = outer.depth >= NESTING;
        let is_fallen_into = |case: &BlockId| {
            let other_ways = self.shape.predecessors(*case).iter().filter(|&&from| from != block).count();
            let is_after = meetings.last() == Some(case) && (*case == piece.successors[0] || other_ways > 1);
            !is_flat && targets.contains_key(case) && !is_after
        };
        let (fallen_into, after): (Vec<BlockId>, Vec<BlockId>) = meetings.iter().copied().partition(is_fallen_into);
        sequence.pending.extend(after.iter().rev());
        let around = sequence.around_next(outer);
        let mut inside = Surroundings { next: None, on_break: around.next, ..around.deeper() };
        let mut is_here: SecondaryMap<BlockId, bool> = SecondaryMap::new();
        for &target in targets.keys().filter(|&&target| self.owns(block, target)).chain(&fallen_into) {
            if is_flat {
                sequence.pending.push(target);
                inside.on_break = None;
            } else {
                is_here[target] = true;
            }
        }
        let order = self.order_of_cases(block, targets.keys().copied().collect(), &fallen_into);
        let mut cases = Vec::new();
        for (index, &target) in order.iter().enumerate() {
            let next = order.get(index + 1).copied().filter(|&next| is_here[next]);
            let body = if is_here[target] {
                self.starting_at(target, Surroundings { next, ..inside })
            } else {
                self.jump(target, inside)
            };
            let is_idle_default = target == piece.successors[0] && Some(target) == inside.on_break;
            if !is_idle_default {
                cases.push(Case { labels: targets[&target].clone(), body });
            }
        }
        sequence
            .statements
            .push(Statement::new(StatementKind::Switch { value: value.clone(), cases }, piece.insts.clone()));
    }

    /// As they are listed, but a case that falls into another is followed by that.
    fn order_of_cases(&self, switch: BlockId, listed: Vec<BlockId>, fallen_into: &[BlockId]) -> Vec<BlockId> {
        let mut followers: Map<BlockId, BlockId> = Map::default();
        let mut follows: SecondaryMap<BlockId, bool> = SecondaryMap::new();
        for &case in fallen_into {
            let earlier = self
                .shape
                .predecessors(case)
                .iter()
                .filter(|&&from| from != switch && self.shape.rank(from) < self.shape.rank(case));
            let top = |&from: &BlockId| {
                std::iter::successors(Some(from), |&piece| self.shape.idom(piece))
                    .take_while(|&piece| piece != switch)
                    .last()
            };
            let is_free_case =
                |leader: &BlockId| self.flow[switch].successors.contains(leader) && !followers.contains_key(leader);
            if let Some(leader) = earlier.filter_map(top).find(is_free_case) {
                followers.insert(leader, case);
                follows[case] = true;
            }
        }
        let leaders = listed.into_iter().filter(|&case| !follows[case]);
        leaders.flat_map(|leader| std::iter::successors(Some(leader), |case| followers.get(case).copied())).collect()
    }
}
