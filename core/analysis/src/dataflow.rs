//! The solver of dataflow problems.
//!
//! A problem has a fact at each node of a graph. A node turns its fact into one for each of its edges, and facts that
//! meet at a node are joined. The solver repeats this until no fact changes. That ends if joining only moves a fact
//! one way through a lattice of finite height: a node is visited again only after its fact has moved.
//!
//! Nodes are numbers, so they can be blocks of IR or of machine code. A node that nothing reaches has no fact, which
//! spares each problem a least element.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// From a node's start to its successors.
    Forward,
    /// From a node's end to its predecessors.
    Backward,
}

pub trait Problem {
    type Fact: Clone;
    const FLOW: Flow;

    /// Makes `known` hold for the paths of `arriving` too, and says whether that has changed it.
    fn join(known: &mut Self::Fact, arriving: &Self::Fact) -> bool;

    /// Carries a fact through a node, and sends the outcome along the node's edges. A node's last visit has its final
    /// fact, so what a problem notes on the way is final too, if each visit overwrites or adds to the one before.
    fn transfer(&mut self, node: usize, fact: Self::Fact, solver: &mut Solver<Self>);
}

pub struct Solver<P: Problem + ?Sized> {
    facts: Vec<Option<P::Fact>>,
    is_pending: Vec<bool>,
    pending_count: usize,
}

impl<P: Problem> Solver<P> {
    /// No node has a fact yet. Send the first ones, and then solve.
    pub fn new(nodes: usize) -> Self {
        Self { facts: vec![None; nodes], is_pending: vec![false; nodes], pending_count: 0 }
    }

    pub fn send(&mut self, node: usize, fact: &P::Fact) {
        let has_changed = match &mut self.facts[node] {
            Some(known) => P::join(known, fact),
            unreached => {
                *unreached = Some(fact.clone());
                true
            }
        };
        if has_changed && !self.is_pending[node] {
            self.is_pending[node] = true;
            self.pending_count += 1;
        }
    }

    /// Gives the fact with which the flow enters each node.
    pub fn solve(mut self, problem: &mut P) -> Vec<Option<P::Fact>> {
        while !self.is_settled() {
            self.sweep(problem);
        }
        self.facts
    }

    /// Whether the facts are a fixed point.
    pub fn is_settled(&self) -> bool {
        self.pending_count == 0
    }

    /// One round: it goes over the nodes in the direction of the flow, so that all the back edges of a loop are taken
    /// together. Few rounds are needed if most edges lead to a higher number.
    pub fn sweep(&mut self, problem: &mut P) {
        let nodes = self.facts.len();
        for position in 0..nodes {
            let node = if P::FLOW == Flow::Forward { position } else { nodes - 1 - position };
            if !self.is_pending[node] {
                continue;
            }
            self.is_pending[node] = false;
            self.pending_count -= 1;
            let fact = self.facts[node].clone().expect("a pending node has been sent a fact");
            problem.transfer(node, fact, self);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A bit for each node that lies on some path to a node.
    struct Passed(&'static [&'static [usize]]);

    impl Problem for Passed {
        type Fact = u8;
        const FLOW: Flow = Flow::Forward;

        fn join(known: &mut u8, arriving: &u8) -> bool {
            let before = *known;
            *known |= arriving;
            *known != before
        }

        fn transfer(&mut self, node: usize, fact: u8, solver: &mut Solver<Self>) {
            for &next in self.0[node] {
                solver.send(next, &(fact | 1 << node));
            }
        }
    }

    #[test]
    fn facts_go_round_a_loop_and_never_reach_a_stray_node() {
        let mut solver = Solver::new(5);
        solver.send(0, &0);
        let facts = solver.solve(&mut Passed(&[&[1], &[2, 3], &[1], &[], &[3]]));
        assert_eq!(facts, [Some(0), Some(0b111), Some(0b111), Some(0b111), None]);
    }
}
