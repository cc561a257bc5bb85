//! Bit-blasting: each bit of each term becomes a literal of one circuit, which is kept from query to query.
//!
//! Functions, products and divisions start as fresh inputs. `refine` constrains them as solutions show the need.

mod refine;
mod words;

use batsat::Lit;
use rustc_hash::{FxHashMap, FxHashSet};

use self::words::{Word, signed_digits};
use crate::circuit::Circuit;
use crate::term::{Node, Op};
use crate::{BitVec, Budget, Exhausted, Term, Terms};

#[derive(Default)]
pub(crate) struct Blaster {
    circuit: Circuit,
    words: FxHashMap<Term, Word>,
    /// The products and divisions that have their real circuit.
    exact: FxHashSet<Term>,
}

fn starts_abstract(op: &Op) -> bool {
    matches!(op, Op::Apply(_) | Op::Product | Op::Udiv | Op::Urem)
}

impl Blaster {
    /// Gives a word to each of these terms, which come after their operands.
    fn blast(&mut self, terms: &Terms, cone: &[Term], budget: &Budget) -> Result<(), Exhausted> {
        for &term in cone {
            if self.words.contains_key(&term) {
                continue;
            }
            let node = terms.node(term);
            let word = if terms.is_var(term) || starts_abstract(&node.op) {
                self.reserve(node.width.into(), budget)?;
                self.inputs(terms.possible_ones(term))
            } else {
                self.encode(terms, node, budget)?
            };
            self.words.insert(term, word);
            self.add_cheap_lemmas(node, term);
        }
        Ok(())
    }

    fn inputs(&mut self, possible: &BitVec) -> Word {
        let zero = self.circuit.constant(false);
        (0..possible.width()).map(|index| if possible.bit(index) { self.circuit.input() } else { zero }).collect()
    }

    fn reserve(&self, gates: u64, budget: &Budget) -> Result<(), Exhausted> {
        if self.circuit.size().saturating_add(gates) > budget.gates { Err(Exhausted::Gates) } else { Ok(()) }
    }

    /// The exact circuit of one operation.
    fn encode(&mut self, terms: &Terms, node: &Node, budget: &Budget) -> Result<Word, Exhausted> {
        self.reserve(estimate_gates(terms, node), budget)?;
        let circuit = &mut self.circuit;
        let x: Vec<&[Lit]> = node.operands.iter().map(|operand| &self.words[operand][..]).collect();
        let width = node.width as usize;
        let mut bitwise = |gate: fn(&mut Circuit, Lit, Lit) -> Lit| {
            x[1..].iter().fold(x[0].to_vec(), |left, right| circuit.zip(&left, right, gate))
        };
        Ok(match &node.op {
            Op::Var(_) | Op::Apply(_) => unreachable!("these have no circuit"),
            Op::And => bitwise(Circuit::and),
            Op::Or => bitwise(Circuit::or),
            Op::Xor => bitwise(Circuit::xor),
            Op::Const(value) => circuit.word(value),
            Op::Sum { constant, coefficients } => circuit.weighted_sum(&x, coefficients, constant),
            Op::Product => x[1..].iter().fold(x[0].to_vec(), |left, right| circuit.multiply(&left, right)),
            Op::Udiv => circuit.divide(x[0], x[1]).0,
            Op::Urem => circuit.divide(x[0], x[1]).1,
            Op::Shl => circuit.shift_left(x[0], x[1]),
            Op::Lshr => circuit.shift_right(x[0], x[1], circuit.constant(false)),
            Op::Ashr => circuit.shift_right(x[0], x[1], x[0][width - 1]),
            Op::Extract { low } => x[0][*low as usize..][..width].to_vec(),
            Op::Concat => x.iter().rev().flat_map(|part| part.iter().copied()).collect(),
            Op::Sext => (0..width).map(|index| x[0][index.min(x[0].len() - 1)]).collect(),
            Op::Ite => circuit.select(x[0][0], x[1], x[2]),
            Op::Eq => vec![circuit.equal(x[0], x[1])],
            Op::Ult => vec![circuit.unsigned_less(x[0], x[1])],
            Op::Slt => vec![circuit.signed_less(x[0], x[1])],
        })
    }

    /// The value of a term in the last solution.
    fn value(&self, term: Term) -> BitVec {
        BitVec::from_bits(self.words[&term].iter().map(|&bit| self.circuit.value(bit)))
    }
}

/// About the most gates that an operation takes, so that one which is too large is refused before it is begun.
fn estimate_gates(terms: &Terms, node: &Node) -> u64 {
    let width = node.operands.last().map_or(node.width, |&operand| terms.width(operand));
    let (bits, count) = (u64::from(width), node.operands.len() as u64);
    let per_bit = match &node.op {
        Op::Const(_) | Op::Extract { .. } | Op::Concat | Op::Sext => 0,
        Op::Sum { coefficients, .. } => coefficients.iter().map(|factor| 3 * signed_digits(factor).len() as u64).sum(),
        Op::Product => 2 * bits * (count - 1),
        Op::Udiv | Op::Urem => {
            4 * u64::from(terms.as_constant(node.operands[1]).map_or(width, BitVec::significant_bits) + 1)
        }
        Op::Shl | Op::Lshr | Op::Ashr => u64::from(width.ilog2()) + 3,
        _ => count,
    };
    bits.saturating_mul(per_bit)
}
