//! Values for variables and functions, and the evaluation of terms under them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::term::{Node, Op};
use crate::{BitVec, Function, Term, Terms};

/// A value for each variable and a table for each function. Whatever it does not list is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    variables: BTreeMap<Term, BitVec>,
    tables: BTreeMap<Function, BTreeMap<Vec<BitVec>, BitVec>>,
}

impl Model {
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a variable a value, which must be of its width.
    pub fn set(&mut self, variable: Term, value: BitVec) {
        self.variables.insert(variable, value);
    }

    /// Gives a function its result at one point.
    pub fn define(&mut self, function: Function, arguments: Vec<BitVec>, result: BitVec) {
        self.tables.entry(function).or_default().insert(arguments, result);
    }

    /// The points at which `function` is listed, in ascending order, each with its result.
    pub fn table(&self, function: Function) -> impl Iterator<Item = (&[BitVec], &BitVec)> {
        self.tables.get(&function).into_iter().flatten().map(|(arguments, result)| (&arguments[..], result))
    }

    pub fn eval(&self, terms: &Terms, term: Term) -> BitVec {
        self.eval_all(terms, &[term]).swap_remove(0)
    }

    /// Evaluates several terms, and what they share only once.
    pub fn eval_all(&self, terms: &Terms, roots: &[Term]) -> Vec<BitVec> {
        evaluate(terms, roots, &mut Values::default(), |term, arguments| self.look_up(terms, term, arguments))
    }

    fn look_up(&self, terms: &Terms, term: Term, arguments: &[BitVec]) -> Option<BitVec> {
        match terms.op(term) {
            Op::Apply(function) => self.tables.get(function)?.get(arguments).cloned(),
            _ => self.variables.get(&term).cloned(),
        }
    }

    /// The model that gives the variables and applications in `roots` the values proposed for them, as far as that is
    /// possible: of applications to equal arguments, the first decides.
    pub(crate) fn proposed(terms: &Terms, roots: &[Term], propose: impl Fn(Term) -> Option<BitVec>) -> Self {
        let mut model = Self::new();
        evaluate(terms, roots, &mut Values::default(), |term, arguments| {
            let value = propose(term).unwrap_or_else(|| BitVec::zero(terms.width(term)));
            let kept = match *terms.op(term) {
                Op::Apply(function) => {
                    model.tables.entry(function).or_default().entry(arguments.to_vec()).or_insert(value)
                }
                _ => model.variables.entry(term).or_insert(value),
            };
            Some(kept.clone())
        });
        model
    }

    /// Whether every one of these conditions is true.
    pub fn satisfies(&self, terms: &Terms, conditions: &[Term]) -> bool {
        self.eval_all(terms, conditions).iter().all(BitVec::is_one)
    }
}

type Values = FxHashMap<Term, BitVec>;

/// Evaluates many terms under one model, and none of their parts twice.
pub struct Evaluation<'a> {
    model: &'a Model,
    values: Values,
}

impl<'a> Evaluation<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, values: Values::default() }
    }

    pub fn eval(&mut self, terms: &Terms, term: Term) -> BitVec {
        let free = |term, arguments: &[BitVec]| self.model.look_up(terms, term, arguments);
        evaluate(terms, &[term], &mut self.values, free).swap_remove(0)
    }
}

/// `free` gives the value of a variable, or of an application to these arguments. `None` stands for zero.
fn evaluate(
    terms: &Terms,
    roots: &[Term],
    values: &mut Values,
    mut free: impl FnMut(Term, &[BitVec]) -> Option<BitVec>,
) -> Vec<BitVec> {
    for term in terms.cone_until(roots, |term| values.contains_key(&term)) {
        let node = terms.node(term);
        let operands: Vec<BitVec> = node.operands.iter().map(|operand| values[operand].clone()).collect();
        let value = match node.op {
            Op::Var(_) | Op::Apply(_) => free(term, &operands).unwrap_or_else(|| BitVec::zero(node.width)),
            _ => compute(node, &operands),
        };
        values.insert(term, value);
    }
    roots.iter().map(|root| values[root].clone()).collect()
}

/// The meaning of each interpreted operation.
pub(crate) fn compute(node: &Node, x: &[BitVec]) -> BitVec {
    let fold = |op: fn(&BitVec, &BitVec) -> BitVec| x[1..].iter().fold(x[0].clone(), |left, right| op(&left, right));
    match &node.op {
        Op::Var(_) | Op::Apply(_) => unreachable!("only a model gives these a value"),
        Op::Const(value) => value.clone(),
        Op::Sum { constant, coefficients } => {
            x.iter().zip(coefficients).fold(constant.clone(), |sum, (value, factor)| sum.add(&value.mul(factor)))
        }
        Op::Product => fold(BitVec::mul),
        Op::Udiv => fold(BitVec::udiv),
        Op::Urem => fold(BitVec::urem),
        Op::And => fold(BitVec::and),
        Op::Or => fold(BitVec::or),
        Op::Xor => fold(BitVec::xor),
        Op::Concat => fold(BitVec::concat),
        Op::Shl => x[0].shl(x[1].distance()),
        Op::Lshr => x[0].lshr(x[1].distance()),
        Op::Ashr => x[0].ashr(x[1].distance()),
        Op::Extract { low } => x[0].extract(*low, node.width),
        Op::Sext => x[0].sext(node.width),
        Op::Ite => x[if x[0].is_one() { 1 } else { 2 }].clone(),
        Op::Eq => (x[0] == x[1]).into(),
        Op::Ult => (x[0] < x[1]).into(),
        Op::Slt => x[0].slt(&x[1]).into(),
    }
}
