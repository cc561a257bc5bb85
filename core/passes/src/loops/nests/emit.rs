//! Polynomials as instructions.

use liftlab_analysis::nest::{Nest, Polynomial, Variable};
use liftlab_ir::{BinaryOp, Builder, Editor, Flags, Inst, Map, Position, Type, Value};

/// Computes in one type of integer, and so modulo its width.
pub(super) struct Emitter<'a> {
    nest: &'a Nest,
    pub ty: Type,
    /// Symbols are converted to that type before this instruction.
    top: Inst,
    symbols: Map<usize, Value>,
    /// The counters of the new loops so far.
    pub counters: Vec<Value>,
}

/// The terms in the order in which they are added up: a positive one first, and the constant last.
pub(super) fn terms_in_order(polynomial: &Polynomial) -> Vec<(&[Variable], i128)> {
    let mut terms: Vec<_> = polynomial.terms().rev().collect();
    if let Some(first) = terms.iter().position(|&(_, coefficient)| coefficient > 0) {
        terms[..=first].rotate_right(1);
    }
    terms
}

impl<'a> Emitter<'a> {
    pub fn new(nest: &'a Nest, ty: Type, top: Inst) -> Self {
        Emitter { nest, ty, top, symbols: Map::default(), counters: Vec::new() }
    }

    fn variable(&mut self, edit: &mut Editor, variable: Variable) -> Value {
        match variable {
            Variable::Counter(number) => self.counters[number],
            Variable::Symbol(number) => *self.symbols.entry(number).or_insert_with(|| {
                let value = self.nest.symbols[number].value;
                let name = edit.derived_name(value, "ext");
                edit.before(self.top).named(name).resize(value, self.ty, true)
            }),
            _ => unreachable!("only symbols and counters are known where new code runs"),
        }
    }

    /// Each instruction gets `flags`, and the last gets `name`.
    pub fn emit(
        &mut self,
        edit: &mut Editor,
        before: Inst,
        polynomial: &Polynomial,
        flags: Flags,
        name: &str,
    ) -> Value {
        let (terms, part) = (terms_in_order(polynomial), format!("{name}.part"));
        let mut sum = None;
        for (position, &(factors, coefficient)) in terms.iter().enumerate() {
            let is_subtracted = coefficient < 0 && (sum.is_some() || !factors.is_empty());
            let size = if is_subtracted { -coefficient } else { coefficient };
            let mut values: Vec<Value> = factors.iter().map(|&factor| self.variable(edit, factor)).collect();
            values.extend((size != 1 || factors.is_empty()).then(|| edit.int(self.ty, size as i64)));
            sum = sum.or_else(|| is_subtracted.then(|| edit.zero(self.ty)));

            let last_name = if position + 1 == terms.len() { name } else { &part };
            let mut build = edit.at(Position::Before(before));
            let operate =
                |build: &mut Builder, name: &str, op, a, b| build.named(name).with_flags(flags).binary(op, a, b);
            let mut term = values[0];
            for (index, &factor) in values.iter().enumerate().skip(1) {
                let is_last = sum.is_none() && index + 1 == values.len();
                term = operate(&mut build, if is_last { last_name } else { &part }, BinaryOp::Mul, term, factor);
            }
            let op = if is_subtracted { BinaryOp::Sub } else { BinaryOp::Add };
            sum = Some(sum.map_or(term, |sum| operate(&mut build, last_name, op, sum, term)));
        }
        sum.unwrap_or_else(|| edit.zero(self.ty))
    }
}
