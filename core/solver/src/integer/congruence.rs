//! Equal arguments give equal results: all that the integers learn about functions, products and quotients of unknowns.

use rustc_hash::FxHashMap;

use crate::term::Op;
use crate::{BitVec, Model, Term, Terms};

/// For each two of the `proposed` terms that apply one operation to arguments of equal value in `model`, but were
/// proposed different results, the condition that forbids this.
pub(super) fn violated(terms: &mut Terms, proposed: &[(Term, BitVec)], model: &Model) -> Vec<Term> {
    let is_opaque = |term| matches!(terms.op(term), Op::Apply(_) | Op::Product | Op::Udiv | Op::Urem);
    let opaque: Vec<_> = proposed.iter().filter(|(term, _)| is_opaque(*term)).collect();
    let arguments: Vec<Term> = opaque.iter().flat_map(|(term, _)| terms.operands(*term)).copied().collect();
    let values: FxHashMap<Term, BitVec> = arguments.iter().copied().zip(model.eval_all(terms, &arguments)).collect();
    let mut first_at = FxHashMap::default();
    let mut lemmas = Vec::new();
    for (term, result) in opaque {
        let (op, mut arguments) = (terms.op(*term).clone(), terms.operands(*term).to_vec());
        if op == Op::Product {
            arguments.sort_by_key(|factor| &values[factor]);
        }
        let point: Vec<&BitVec> = arguments.iter().map(|argument| &values[argument]).collect();
        let (first, first_arguments, first_result) =
            first_at.entry((op, point)).or_insert_with(|| (*term, arguments.clone(), result));
        if *first_result != result {
            let mut lemma: Vec<Term> = arguments.iter().zip(first_arguments).map(|(a, b)| terms.ne(*a, *b)).collect();
            lemma.push(terms.eq(*first, *term));
            lemmas.push(terms.any(&lemma));
        }
    }
    lemmas
}
