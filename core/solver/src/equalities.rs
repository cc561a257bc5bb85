//! Solves the equalities at the top of a query for a variable each, and substitutes the solutions.

use rustc_hash::FxHashSet;

use crate::term::Op;
use crate::{BitVec, Model, Term, Terms};

/// A chain of definitions halves in each round, so this is reached only by contrived queries.
const MAX_ROUNDS: usize = 32;

/// Conditions that can be satisfied exactly if the original ones can.
pub(crate) struct Reduced {
    /// None is a conjunction or true.
    pub conditions: Vec<Term>,
    /// The variables that each round eliminated, with their definitions by the variables that it left.
    rounds: Vec<Vec<(Term, Term)>>,
}

impl Reduced {
    pub fn new(terms: &mut Terms, conditions: &[Term]) -> Self {
        let mut conditions = conjuncts(terms, conditions);
        let mut rounds = Vec::new();
        while rounds.len() < MAX_ROUNDS {
            let definitions = independent_definitions(terms, &conditions);
            if definitions.is_empty() {
                break;
            }
            let substituted = terms.substitute(&conditions, &definitions);
            conditions = conjuncts(terms, &substituted);
            rounds.push(definitions);
        }
        Self { conditions, rounds }
    }

    /// Extends a model of the reduced conditions to the eliminated variables.
    pub fn complete(&self, terms: &Terms, model: &mut Model) {
        for round in self.rounds.iter().rev() {
            let (variables, definitions): (Vec<Term>, Vec<Term>) = round.iter().copied().unzip();
            for (variable, value) in variables.into_iter().zip(model.eval_all(terms, &definitions)) {
                model.set(variable, value);
            }
        }
    }
}

/// Splits conjunctions and negated disjunctions.
fn conjuncts(terms: &mut Terms, conditions: &[Term]) -> Vec<Term> {
    let mut stack = conditions.to_vec();
    let mut seen = FxHashSet::default();
    let mut conjuncts = Vec::new();
    while let Some(condition) = stack.pop() {
        if !seen.insert(condition) {
            continue;
        }
        match (terms.as_bool(condition), terms.as_not(condition)) {
            (Some(true), _) => {}
            (Some(false), _) => return vec![condition],
            _ if *terms.op(condition) == Op::And => stack.extend(terms.operands(condition)),
            (_, Some(negated)) if *terms.op(negated) == Op::Or => {
                let alternatives = terms.operands(negated).to_vec();
                stack.extend(alternatives.into_iter().map(|alternative| terms.not(alternative)));
            }
            _ => conjuncts.push(condition),
        }
    }
    conjuncts.sort_unstable();
    conjuncts
}

/// Definitions of distinct variables, none of which occurs in any of the definitions.
fn independent_definitions(terms: &mut Terms, conditions: &[Term]) -> Vec<(Term, Term)> {
    let mut definitions = Vec::new();
    let mut defined = FxHashSet::default();
    let mut used = FxHashSet::default();
    for &condition in conditions {
        let (left, right) = match (terms.op(condition), terms.operands(condition)) {
            (Op::Eq, &[left, right]) => (left, right),
            _ => (condition, terms.bool(true)),
        };
        // Other odd coefficients could be inverted too, but their inverses make large multipliers.
        let is_unit = |coefficient: &BitVec| coefficient.is_one() || coefficient.is_ones();
        let difference = terms.difference(left, right);
        let summands: Vec<Term> = difference.summands.iter().map(|&(term, _)| term).collect();
        let (variables, others): (Vec<Term>, Vec<Term>) = summands.iter().partition(|&&term| terms.is_var(term));
        if variables.is_empty() {
            continue;
        }
        let nested = terms.cone_until(&others, |term| used.contains(&term));
        if nested.iter().chain(&variables).any(|term| defined.contains(term)) {
            continue;
        }
        let is_free = |term: &Term| terms.is_var(*term) && !used.contains(term) && nested.binary_search(term).is_err();
        let Some(index) = difference.summands.iter().rposition(|(term, factor)| is_free(term) && is_unit(factor))
        else {
            continue;
        };
        let mut rest = difference;
        let (variable, sign) = rest.summands.remove(index);
        rest.scale(&sign.neg());
        definitions.push((variable, terms.sum(rest)));
        defined.insert(variable);
        used.extend(nested.into_iter().chain(variables).filter(|&term| term != variable));
    }
    definitions
}
