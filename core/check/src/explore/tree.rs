//! The decisions of all walks so far. Walks that decide alike share their nodes.

use std::collections::VecDeque;
use std::rc::Rc;

use liftlab_ir::{Inst, OrderedMap, Set};
use liftlab_solver::{Model, Term, Terms};

use super::OtherSide;
use super::walk::{Decision, Kind};

/// The point after some decisions. Its children are the outcomes of the next one, and exclude each other.
pub(super) struct Node {
    parent: usize,
    /// The decision that leads here. Only the root has none.
    pub decision: Option<Decision>,
    variables: Vec<Term>,
    children: Vec<usize>,
    /// The first input that got here.
    pub input: Rc<Model>,
    /// The first path that is reported and goes through here.
    pub path: Option<usize>,
    pub others: Others,
}

/// What is known of the outcomes that are not among a node's children.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Others {
    Open,
    None,
    /// There are none while some value is held fixed.
    NoneHere,
    Undecided,
    /// There may be more than are tried.
    TooMany,
}

/// The nodes at one instruction that wait for a query, and how many it has had.
#[derive(Default)]
struct Queue {
    nodes: VecDeque<usize>,
    turns: usize,
}

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    queues: OrderedMap<Inst, Queue>,
}

/// What an input must meet to take a new way out of a node. Decisions that share no variable with it are left out.
pub(super) struct Query {
    pub conditions: Vec<Term>,
    pub variables: Vec<Term>,
    pub holds_a_value_fixed: bool,
}

impl Tree {
    pub fn new() -> Tree {
        let (decision, variables, children, input, path) = Default::default();
        let root = Node { parent: 0, decision, variables, children, input, path, others: Others::Open };
        Tree { nodes: vec![root], queues: OrderedMap::default() }
    }

    /// Adds a walk, and gives the node after each of its decisions.
    pub fn add(&mut self, terms: &Terms, decisions: &[Decision], input: &Rc<Model>) -> Vec<usize> {
        let mut parent = 0;
        let descend = |&decision: &Decision| {
            let is_it = |&child: &usize| self.decision(child).condition == decision.condition;
            let known = self.nodes[parent].children.iter().copied().find(is_it);
            parent = known.unwrap_or_else(|| self.grow(terms, parent, decision, input));
            parent
        };
        decisions.iter().map(descend).collect()
    }

    fn grow(&mut self, terms: &Terms, parent: usize, decision: Decision, input: &Rc<Model>) -> usize {
        let (index, variables) = (self.nodes.len(), terms.variables(&[decision.condition]));
        let (decision, children, input) = (Some(decision), Vec::new(), input.clone());
        self.nodes.push(Node { parent, decision, variables, children, input, path: None, others: Others::Open });
        let Decision { kind, inst, .. } = self.decision(index);
        let node = &mut self.nodes[parent];
        node.children.push(index);
        node.others = match kind {
            Kind::Branch { sides } if node.children.len() >= sides => Others::None,
            Kind::Test if node.children.len() >= 2 => Others::None,
            Kind::Pick { tries } if node.children.len() > tries => Others::TooMany,
            _ => {
                self.queues.entry(inst).or_default().nodes.push_back(parent);
                Others::Open
            }
        };
        index
    }

    pub fn decision(&self, node: usize) -> Decision {
        self.nodes[node].decision.expect("only the root has no decision")
    }

    /// The decision that is made at a node, as it first came out.
    pub fn next_decision(&self, node: usize) -> Option<Decision> {
        self.nodes[node].children.first().map(|&child| self.decision(child))
    }

    /// The node to leave next. Instructions take turns, so that no loop keeps the search to itself.
    pub fn take_open(&mut self) -> Option<usize> {
        let queue = self.queues.values_mut().filter(|queue| !queue.nodes.is_empty()).min_by_key(|queue| queue.turns)?;
        queue.turns += 1;
        queue.nodes.pop_front()
    }

    pub fn query(&self, terms: &mut Terms, node: usize) -> Query {
        let children = &self.nodes[node].children;
        let mut conditions: Vec<Term> =
            children.iter().map(|&child| terms.not(self.decision(child).condition)).collect();
        let mut variables = terms.variables(&conditions);
        let mut is_involved: Set<Term> = variables.iter().copied().collect();
        let above = std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent));
        let (mut rest, mut holds_a_value_fixed) = (above.take_while(|&node| node != 0).collect::<Vec<_>>(), false);
        loop {
            let count = variables.len();
            rest.retain(|&earlier| {
                let own = &self.nodes[earlier].variables;
                let matters = own.iter().any(|variable| is_involved.contains(variable));
                if matters {
                    conditions.push(self.decision(earlier).condition);
                    holds_a_value_fixed |= matches!(self.decision(earlier).kind, Kind::Pick { .. })
                        && self.other_side(earlier) != OtherSide::Infeasible;
                    variables.extend(own.iter().filter(|&&variable| is_involved.insert(variable)));
                }
                !matters
            });
            if variables.len() == count {
                variables.sort();
                return Query { conditions, variables, holds_a_value_fixed };
            }
        }
    }

    /// Where else the decision that leads to a node can go. The sides of a switch follow each other in a circle.
    pub fn other_side(&self, node: usize) -> OtherSide {
        let Node { children, others, .. } = &self.nodes[self.nodes[node].parent];
        let later = children.iter().cycle().skip_while(|&&child| child != node).skip(1).take(children.len() - 1);
        match (later.filter_map(|&child| self.nodes[child].path).next(), others) {
            (Some(path), _) => OtherSide::Path(path),
            (None, Others::None) if children.len() == 1 => OtherSide::Infeasible,
            (None, Others::Open | Others::TooMany) => OtherSide::NotTried,
            (None, _) => OtherSide::Undecided,
        }
    }
}
