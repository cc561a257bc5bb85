//! Linear integer arithmetic, which is tried before bit-blasting.
//!
//! Reasoning about counters is easy on numbers and hard on bits: the work here hardly depends on the width, and
//! dividing by three is no harder than dividing by four. The SAT solver sees only the query's Boolean skeleton, and
//! proposes a [`Case`]. If its constraints contradict each other, the premises at fault are ruled out together, until
//! no case is left. The solution of a case that stands is a model, unless it is wrong about an operation that is not
//! linear. If it only gave unequal results to equal arguments, a lemma forbids that, and the search goes on.

mod congruence;
mod form;
mod intervals;
mod search;
mod system;
mod translate;

use batsat::Lit;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::system::{Contradiction, Reasons};
use crate::circuit::Circuit;
use crate::term::Op;
use crate::{Answer, BitVec, Budget, Model, Term, Terms};

/// Making so many rows takes about as long as a conflict does.
const ROWS_PER_CONFLICT: u64 = 16;

/// `Sat` or `Unsat`, or `None` if the question is left to the bits.
pub(crate) fn decide(terms: &mut Terms, conditions: &[Term], budget: &mut Budget) -> Option<Answer> {
    let mut skeleton = Skeleton::default();
    skeleton.assert(terms, conditions);
    while skeleton.circuit.solve(&[], budget).ok()? {
        let case = Case::new(terms, &skeleton);
        budget.spend(1 + case.terms.len() as u64 / ROWS_PER_CONFLICT).ok()?;
        match case.solve(terms, budget) {
            Err(Contradiction(reasons)) => skeleton.exclude(&case, reasons),
            Ok(values) => {
                let values = values?;
                let value = |term| Some(values[values.binary_search_by_key(&term, |entry| entry.0).ok()?].1.clone());
                let model = Model::proposed(terms, conditions, value);
                if model.satisfies(terms, conditions) {
                    return Some(Answer::Sat(model));
                }
                budget.spend(skeleton.cone_size / ROWS_PER_CONFLICT).ok()?;
                let lemmas = congruence::violated(terms, &values, &model);
                if !skeleton.assert(terms, &lemmas) {
                    return None;
                }
            }
        }
    }
    Some(Answer::Unsat)
}

/// The connectives of a query. Every other one-bit term is a free input.
#[derive(Default)]
struct Skeleton {
    circuit: Circuit,
    literals: FxHashMap<Term, Lit>,
    asserted: IndexSet<Term, FxBuildHasher>,
    /// How many terms the query has, which is what evaluating it costs.
    cone_size: u64,
}

impl Skeleton {
    /// Returns whether any of the conditions is new.
    fn assert(&mut self, terms: &Terms, conditions: &[Term]) -> bool {
        let Self { circuit, literals, asserted, cone_size } = self;
        let cone = terms.cone_until(conditions, |term| literals.contains_key(&term));
        *cone_size = (cone.len() as u64).max(*cone_size);
        for term in cone.into_iter().filter(|&term| terms.width(term) == 1) {
            let operands = terms.operands(term);
            let mut fold = |start: bool, gate: fn(&mut Circuit, Lit, Lit) -> Lit| {
                operands.iter().fold(circuit.constant(start), |left, right| gate(circuit, left, literals[right]))
            };
            let literal = match terms.op(term) {
                Op::And => fold(true, Circuit::and),
                Op::Or => fold(false, Circuit::or),
                Op::Sum { constant, .. } => fold(constant.is_one(), Circuit::xor),
                Op::Const(value) => circuit.constant(value.is_one()),
                Op::Ite => circuit.mux(literals[&operands[0]], literals[&operands[1]], literals[&operands[2]]),
                _ => circuit.input(),
            };
            literals.insert(term, literal);
        }
        conditions.iter().for_each(|condition| circuit.clause(&[literals[condition]]));
        let before = asserted.len();
        asserted.extend(conditions);
        asserted.len() > before
    }

    /// Rules out that the premises at fault hold together.
    fn exclude(&mut self, case: &Case, reasons: Reasons) {
        let at_fault = case.premises.iter().enumerate().filter(|(index, _)| reasons.has_premise(*index));
        let clause: Vec<Lit> = at_fault.map(|(_, (term, holds))| self.literal(*term, !holds)).collect();
        self.circuit.clause(&clause);
    }

    /// The literal which says that `condition` has this value.
    fn literal(&self, condition: Term, value: bool) -> Lit {
        if value { self.literals[&condition] } else { !self.literals[&condition] }
    }

    fn holds(&self, condition: Term) -> bool {
        self.circuit.value(self.literals[&condition])
    }
}

/// As much of a solution of the skeleton as is needed to make the query true.
struct Case {
    /// The terms that matter, operands before their users.
    terms: Vec<Term>,
    /// The values of those that have one bit.
    premises: IndexMap<Term, bool, FxBuildHasher>,
}

impl Case {
    fn new(terms: &Terms, skeleton: &Skeleton) -> Self {
        let mut case = Self { terms: Vec::new(), premises: IndexMap::default() };
        let mut seen = FxHashSet::default();
        let mut stack: Vec<Term> = skeleton.asserted.iter().copied().collect();
        while let Some(term) = stack.pop() {
            if !seen.insert(term) {
                continue;
            }
            case.terms.push(term);
            let value = (terms.width(term) == 1).then(|| skeleton.holds(term));
            case.premises.extend(value.map(|value| (term, value)));
            let x = terms.operands(term);
            match (terms.op(term), value) {
                (Op::And, Some(true)) | (Op::Or, Some(false)) => stack.extend(x),
                (Op::And | Op::Or, Some(value)) => stack.extend(x.iter().find(|&&x| skeleton.holds(x) == value)),
                (Op::Ite, _) => stack.extend([x[0], x[if skeleton.holds(x[0]) { 1 } else { 2 }]]),
                _ => stack.extend(translate::interpreted_operands(terms, term)),
            }
        }
        case.terms.sort_unstable();
        case
    }

    /// Likely values for the terms that matter, in their order, if the budget suffices.
    fn solve(&self, terms: &Terms, budget: &mut Budget) -> Result<Option<Vec<(Term, BitVec)>>, Contradiction> {
        let (system, meaning) = translate::translate(terms, self)?;
        let mut fuel = budget.conflicts.saturating_mul(ROWS_PER_CONFLICT);
        let outcome = search::search(system, 0, &mut fuel);
        budget.conflicts = fuel / ROWS_PER_CONFLICT;
        let Some(point) = outcome? else { return Ok(None) };
        let value = |term| match self.premises.get(&term) {
            Some(&holds) => holds.into(),
            None => meaning.value(term, terms.width(term), &point),
        };
        Ok(Some(self.terms.iter().map(|&term| (term, value(term))).collect()))
    }

    /// The value of a condition, and the reason to give for whatever follows from it.
    fn premise(&self, condition: Term) -> (bool, Reasons) {
        let (index, _, &holds) = self.premises.get_full(&condition).expect("the condition matters to the case");
        (holds, Reasons::premise(index))
    }
}
