//! From bit-vector terms to constraints on integers.
//!
//! Each term of width `w` gets an expression that is *congruent* to it modulo `2^w`. Sums, truncations and sign
//! extensions need nothing more. Where the value itself matters, it is the remainder of that expression, with a new
//! unknown for the quotient: the number of times that it wrapped. Divisions by constants and slices are quotients and
//! remainders as well. Any other operation is an unknown of its own.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Case;
use super::form::{Form, Point, Unknown};
use super::system::{Contradiction, Range, Reasons, Row, System};
use crate::term::{Node, Op};
use crate::{BitVec, Term, Terms};

/// `form + constant`, which lies in `least..=most` whatever the premises.
#[derive(Clone)]
struct Expr {
    form: Form,
    constant: BigInt,
    least: BigInt,
    most: BigInt,
}

impl Expr {
    fn constant(value: BigInt) -> Self {
        Self { form: Form::default(), least: value.clone(), most: value.clone(), constant: value }
    }

    /// `self + factor·other`
    fn plus(self, factor: &BigInt, other: &Self) -> Self {
        let (least, most) =
            if factor.is_negative() { (&other.most, &other.least) } else { (&other.least, &other.most) };
        Self {
            form: self.form.plus(factor, &other.form),
            constant: self.constant + factor * &other.constant,
            least: self.least + factor * least,
            most: self.most + factor * most,
        }
    }

    fn minus(self, other: &Self) -> Self {
        self.plus(&-BigInt::one(), other)
    }

    fn offset(self, by: BigInt) -> Self {
        self.plus(&BigInt::one(), &Self::constant(by))
    }
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

/// Leads from the unknowns back to the terms.
pub(super) struct Meaning(FxHashMap<Term, Expr>);

impl Meaning {
    pub fn value(&self, term: Term, width: u32, point: &Point) -> BitVec {
        let expr = &self.0[&term];
        let value = (expr.form.at(point) + &expr.constant).mod_floor(&power_of_two(width));
        BitVec::from_le_bytes(width, &value.to_bytes_le().1)
    }
}

/// The constraints that hold in a case. The reasons of each are the indices of the premises that it comes from.
pub(super) fn translate(terms: &Terms, case: &Case) -> Result<(System, Meaning), Contradiction> {
    let is_signed = |term: &&Term| matches!(terms.op(**term), Op::Slt | Op::Sext);
    let mut translator = Translator {
        terms,
        case,
        read_as_signed: case.terms.iter().filter(is_signed).flat_map(|&term| terms.operands(term)).copied().collect(),
        congruent: FxHashMap::default(),
        quotients: FxHashMap::default(),
        unknowns: 0,
        rows: Vec::new(),
    };
    for &term in &case.terms {
        if terms.width(term) == 1 {
            translator.assume(term);
        } else {
            let expr = translator.word(term);
            translator.congruent.insert(term, expr);
        }
    }
    let mut system = System::default();
    translator.rows.into_iter().try_for_each(|(form, range)| system.add(form, range))?;
    Ok((system, Meaning(translator.congruent)))
}

struct Translator<'a> {
    terms: &'a Terms,
    case: &'a Case,
    /// An unknown for one of these stands for the signed value, which saves a quotient.
    read_as_signed: FxHashSet<Term>,
    congruent: FxHashMap<Term, Expr>,
    /// By the form and constant of the dividend, and the divisor.
    quotients: FxHashMap<(Form, BigInt, BigInt), Expr>,
    unknowns: Unknown,
    rows: Vec<Row>,
}

impl Translator<'_> {
    fn require(&mut self, expr: &Expr, least: Option<BigInt>, most: Option<BigInt>, reasons: Reasons) {
        let [low, high] = [least, most].map(|bound| bound.map(|bound| bound - &expr.constant));
        self.rows.push((expr.form.clone(), Range::new(low, high, reasons)));
    }

    fn require_equal(&mut self, expr: &Expr, value: BigInt, reasons: Reasons) {
        self.require(expr, Some(value.clone()), Some(value), reasons);
    }

    /// Requires `a < b` if `holds`, and otherwise its negation.
    fn require_less(&mut self, a: Expr, b: &Expr, holds: bool, reasons: Reasons) {
        self.require(&a.minus(b), (!holds).then(BigInt::zero), holds.then(|| -BigInt::one()), reasons);
    }

    fn unknown(&mut self, least: BigInt, most: BigInt) -> Expr {
        if least == most {
            return Expr::constant(least);
        }
        self.unknowns += 1;
        let expr = Expr { form: Form::of(self.unknowns), constant: BigInt::zero(), least, most };
        self.require(&expr, Some(expr.least.clone()), Some(expr.most.clone()), Reasons::default());
        expr
    }

    /// The quotient, rounded down, and the remainder.
    fn divide(&mut self, dividend: Expr, divisor: &BigInt) -> (Expr, Expr) {
        let key = (dividend.form.clone(), dividend.constant.clone(), divisor.clone());
        let quotient = match self.quotients.get(&key) {
            Some(known) => known.clone(),
            None => self.unknown(dividend.least.div_floor(divisor), dividend.most.div_floor(divisor)),
        };
        let mut remainder = dividend.plus(&-divisor, &quotient);
        if self.quotients.insert(key, quotient.clone()).is_none() && !quotient.form.0.is_empty() {
            self.require(&remainder, Some(BigInt::zero()), Some(divisor - 1), Reasons::default());
        }
        remainder.least = remainder.least.max(BigInt::zero());
        remainder.most = remainder.most.min(divisor - 1);
        (quotient, remainder)
    }

    fn wrap(&mut self, expr: Expr, width: u32) -> Expr {
        self.divide(expr, &power_of_two(width)).1
    }

    fn congruent(&mut self, term: Term) -> Expr {
        if let Some(expr) = self.congruent.get(&term) {
            return expr.clone();
        }
        // A condition that is used as a number has the value that the case gives it.
        let (holds, reasons) = self.case.premise(term);
        let bit = self.unknown(BigInt::zero(), BigInt::one());
        self.require_equal(&bit, holds.into(), reasons);
        self.congruent.insert(term, bit.clone());
        bit
    }

    fn unsigned(&mut self, term: Term) -> Expr {
        let expr = self.congruent(term);
        self.wrap(expr, self.terms.width(term))
    }

    fn signed(&mut self, term: Term) -> Expr {
        let width = self.terms.width(term);
        let half = power_of_two(width - 1);
        let biased = self.congruent(term).offset(half.clone());
        self.wrap(biased, width).offset(-half)
    }

    /// Congruent to the bits of `term` from `low` upwards.
    fn slice(&mut self, term: Term, low: u32) -> Expr {
        if low == 0 {
            return self.congruent(term);
        }
        let whole = if self.read_as_signed.contains(&term) { self.signed(term) } else { self.unsigned(term) };
        self.divide(whole, &power_of_two(low)).0
    }

    /// Says what the value of a condition means for its operands. Connectives mean nothing more than their operands.
    fn assume(&mut self, condition: Term) {
        let (holds, reasons) = self.case.premise(condition);
        match (self.terms.op(condition), self.terms.operands(condition)) {
            (Op::Eq, &[a, b]) => {
                let difference = self.congruent(a).minus(&self.congruent(b));
                let wrapped = self.wrap(difference, self.terms.width(a));
                self.require_less(Expr::constant(BigInt::zero()), &wrapped, !holds, reasons);
            }
            (Op::Ult, &[a, b]) => {
                let (a, b) = (self.unsigned(a), self.unsigned(b));
                self.require_less(a, &b, holds, reasons);
            }
            (Op::Slt, &[a, b]) => {
                let (a, b) = (self.signed(a), self.signed(b));
                self.require_less(a, &b, holds, reasons);
            }
            (&Op::Extract { low }, &[whole]) => {
                let slice = self.slice(whole, low);
                let bit = self.wrap(slice, 1);
                self.require_equal(&bit, holds.into(), reasons);
            }
            _ => {}
        }
    }

    /// An expression congruent to a term of more than one bit.
    fn word(&mut self, term: Term) -> Expr {
        let terms = self.terms;
        let Node { op, operands: x, .. } = terms.node(term);
        match op {
            Op::Const(value) => Expr::constant(value.to_signed()),
            Op::Sum { constant, coefficients } => {
                let start = Expr::constant(constant.to_signed());
                x.iter()
                    .zip(coefficients)
                    .fold(start, |sum, (&x, factor)| sum.plus(&factor.to_signed(), &self.congruent(x)))
            }
            Op::Extract { low } => self.slice(x[0], *low),
            Op::Sext => self.signed(x[0]),
            Op::Concat => x[1..].iter().fold(self.congruent(x[0]), |high, &low| {
                self.unsigned(low).plus(&power_of_two(terms.width(low)), &high)
            }),
            Op::Udiv | Op::Urem if let Some(divisor) = terms.as_constant(x[1]) => {
                let dividend = self.unsigned(x[0]);
                let (quotient, remainder) = self.divide(dividend, &divisor.to_unsigned());
                if *op == Op::Udiv { quotient } else { remainder }
            }
            Op::Ite => {
                let (holds, reasons) = self.case.premise(x[0]);
                let (result, arm) = (self.opaque(term), x[if holds { 1 } else { 2 }]);
                let arm = if result.least.is_negative() { self.signed(arm) } else { self.unsigned(arm) };
                self.require_equal(&result.clone().minus(&arm), BigInt::zero(), reasons);
                result
            }
            _ => self.opaque(term),
        }
    }

    /// An unknown for the signed or unsigned value of a term.
    fn opaque(&mut self, term: Term) -> Expr {
        let possible = self.terms.possible_ones(term);
        if possible.is_negative() && self.read_as_signed.contains(&term) {
            let half = power_of_two(possible.width() - 1);
            return self.unknown(-&half, half - 1);
        }
        self.unknown(BigInt::zero(), possible.to_unsigned())
    }
}

/// The operands of a term, other than a choice or a connective, whose values the translation reads.
pub(super) fn interpreted_operands(terms: &Terms, term: Term) -> &[Term] {
    let operands = terms.operands(term);
    match terms.op(term) {
        Op::Sum { .. } | Op::Extract { .. } | Op::Sext | Op::Concat | Op::Eq | Op::Ult | Op::Slt => operands,
        Op::Udiv | Op::Urem if terms.as_constant(operands[1]).is_some() => &operands[..1],
        _ => &[],
    }
}
