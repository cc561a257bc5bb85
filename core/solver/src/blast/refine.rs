//! Abstraction and refinement: solve, evaluate the query under the solution, and constrain what the solution got wrong.
//!
//! Every clause that is added here is true of the operations themselves, so it holds for later queries as well.

use std::collections::hash_map::Entry;

use batsat::Lit;
use rustc_hash::FxHashMap;

use super::{Blaster, starts_abstract};
use crate::model::compute;
use crate::term::{Node, Op, Operands};
use crate::{Answer, BitVec, Budget, Exhausted, Model, Term, Terms};

/// A round of refinement costs a conflict for each so many gates, since it assigns them all even if nothing conflicts.
const GATES_PER_CONFLICT: u64 = 500;

/// Making so many gates takes about as long as a conflict does.
const NEW_GATES_PER_CONFLICT: u64 = 32;

/// The bits that a variable may use in a small solution.
const SMALL_WIDTH: usize = 8;

impl Blaster {
    /// Decides whether all the conditions can be true.
    pub fn decide(&mut self, terms: &Terms, conditions: &[Term], budget: &mut Budget) -> Answer {
        match self.solve(terms, conditions, budget) {
            Ok(model) => model.map_or(Answer::Unsat, Answer::Sat),
            Err(exhausted) => Answer::Unknown(exhausted),
        }
    }

    /// A model of all the conditions, or `None` if there is none.
    pub fn solve(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        budget: &mut Budget,
    ) -> Result<Option<Model>, Exhausted> {
        let cone = terms.cone(conditions);
        // The SAT solver assigns every gate, also those of earlier queries. Start anew when they are most of them.
        let reused = cone.iter().filter(|term| self.words.contains_key(term)).count();
        if 2 * reused < self.words.len() || (reused < self.words.len() && self.circuit.size() > budget.gates / 2) {
            *self = Self::default();
        }
        let (size, blasted) = (self.circuit.size(), self.blast(terms, &cone, budget));
        budget.charge((self.circuit.size() - size) / NEW_GATES_PER_CONFLICT);
        blasted?;
        let assumptions: Vec<Lit> = conditions.iter().map(|condition| self.words[condition][0]).collect();
        let abstracted: Vec<Term> = cone.iter().copied().filter(|&term| starts_abstract(terms.op(term))).collect();
        while self.has_small_solution(terms, &cone, &assumptions, budget) || self.circuit.solve(&assumptions, budget)? {
            let model = Model::proposed(terms, conditions, |term| Some(self.value(term)));
            if model.satisfies(terms, conditions) {
                return Ok(Some(model));
            }
            budget.spend(1 + self.circuit.size() / GATES_PER_CONFLICT)?;
            let size = self.circuit.size();
            let refined = self
                .add_congruences(terms, &abstracted, budget)
                .and_then(|done| Ok(done || self.make_exact(terms, &abstracted, budget)?));
            budget.charge((self.circuit.size() - size) / NEW_GATES_PER_CONFLICT);
            assert!(refined?, "a solution that respects every operation satisfies the query");
        }
        Ok(None)
    }

    /// Multipliers and dividers are hard to search in full, but most queries that have a model have a small one.
    fn has_small_solution(&mut self, terms: &Terms, cone: &[Term], assumptions: &[Lit], budget: &mut Budget) -> bool {
        if !cone.iter().any(|term| self.exact.contains(term)) {
            return false;
        }
        let variables = cone.iter().filter(|&&term| terms.is_var(term));
        let high_bits = variables.flat_map(|term| self.words[term].iter().skip(SMALL_WIDTH));
        let assumptions: Vec<Lit> = high_bits.map(|&bit| !bit).chain(assumptions.iter().copied()).collect();
        budget.lend(budget.conflicts / 8, |share| self.circuit.solve(&assumptions, share)) == Ok(true)
    }

    fn values(&self, terms: &[Term]) -> Vec<BitVec> {
        terms.iter().map(|&term| self.value(term)).collect()
    }

    /// Says that equal arguments give equal results, wherever the solution has it otherwise.
    fn add_congruences(&mut self, terms: &Terms, abstracted: &[Term], budget: &Budget) -> Result<bool, Exhausted> {
        let mut first_at: FxHashMap<(&Op, Vec<BitVec>), (Term, Operands)> = FxHashMap::default();
        let mut clashes = Vec::new();
        for &term in abstracted {
            let Node { op, operands, .. } = terms.node(term);
            let mut arguments = operands.clone();
            if *op == Op::Product {
                arguments.sort_by_cached_key(|&factor| self.value(factor));
            }
            match first_at.entry((op, self.values(&arguments))) {
                Entry::Vacant(slot) => drop(slot.insert((term, arguments))),
                Entry::Occupied(first) if self.value(first.get().0) == self.value(term) => {}
                Entry::Occupied(first) => clashes.push((first.get().clone(), (term, arguments))),
            }
        }
        for ((a, of_a), (b, of_b)) in &clashes {
            self.reserve(of_a.iter().chain([a]).map(|&term| 2 * u64::from(terms.width(term))).sum(), budget)?;
            let mut equal = |a: &Term, b: &Term| self.circuit.equal(&self.words[a], &self.words[b]);
            let mut clause: Vec<Lit> = of_a.iter().zip(of_b).map(|(x, y)| !equal(x, y)).collect();
            clause.push(equal(a, b));
            self.circuit.clause(&clause);
        }
        Ok(!clashes.is_empty())
    }

    /// Gives their circuits to the products and divisions whose value in the solution is wrong.
    fn make_exact(&mut self, terms: &Terms, abstracted: &[Term], budget: &Budget) -> Result<bool, Exhausted> {
        let is_wrong = |&term: &Term| {
            let node = terms.node(term);
            !matches!(node.op, Op::Apply(_)) && compute(node, &self.values(&node.operands)) != self.value(term)
        };
        let wrong: Vec<Term> = abstracted.iter().copied().filter(is_wrong).collect();
        for &term in &wrong {
            let exact = self.encode(terms, terms.node(term), budget)?;
            assert!(self.exact.insert(term), "a circuit computes its operation");
            for (&bit, &input) in exact.iter().zip(&self.words[&term]) {
                self.circuit.clause(&[!bit, input]);
                self.circuit.clause(&[bit, !input]);
            }
        }
        Ok(!wrong.is_empty())
    }

    /// Facts about a product or a division whose circuits are linear in the width.
    pub(super) fn add_cheap_lemmas(&mut self, node: &Node, term: Term) {
        if !matches!(node.op, Op::Product | Op::Udiv | Op::Urem) {
            return;
        }
        let circuit = &mut self.circuit;
        let result = &self.words[&term];
        let x: Vec<&[Lit]> = node.operands.iter().map(|operand| &self.words[operand][..]).collect();
        let zero = circuit.word(&BitVec::zero(node.width));
        if node.op == Op::Product {
            let result_is_zero = circuit.equal(result, &zero);
            let mut all_odd = circuit.constant(true);
            for factor in x {
                let is_zero = circuit.equal(factor, &zero);
                circuit.clause(&[!is_zero, result_is_zero]);
                all_odd = circuit.and(all_odd, factor[0]);
            }
            let wrong_parity = circuit.xor(all_odd, result[0]);
            circuit.clause(&[!wrong_parity]);
            return;
        }
        let by_zero = circuit.equal(x[1], &zero);
        let grows = circuit.unsigned_less(x[0], result);
        if node.op == Op::Udiv {
            circuit.clause(&[by_zero, !grows]);
        } else {
            let below_divisor = circuit.unsigned_less(result, x[1]);
            circuit.clause(&[by_zero, below_divisor]);
            circuit.clause(&[!grows]);
        }
    }
}
