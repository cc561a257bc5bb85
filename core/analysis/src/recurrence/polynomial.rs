//! Sums of products of symbols, over the true integers. A symbol stands for its signed value.

use liftlab_ir::Module;

use super::{Expr, ExprKind};

/// An array of five dimensions has strides of four symbols, and the limits keep products from growing without end.
const MAX_SYMBOLS: usize = 4;
const MAX_TERMS: usize = 16;

/// `factor` times each of the symbols.
#[derive(Clone, Debug)]
pub(crate) struct Monomial {
    pub factor: i128,
    pub symbols: Vec<Expr>,
}

/// No term has the factor zero, and no two have the same symbols.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polynomial {
    pub terms: Vec<Monomial>,
}

impl Monomial {
    /// Symbols have no order, so it counts them.
    fn has_symbols(&self, symbols: &[Expr]) -> bool {
        let count = |among: &[Expr], symbol: &Expr| among.iter().filter(|&other| other == symbol).count();
        self.symbols.len() == symbols.len()
            && symbols.iter().all(|symbol| count(&self.symbols, symbol) == count(symbols, symbol))
    }
}

impl Polynomial {
    pub fn constant(factor: i128) -> Polynomial {
        let mut constant = Polynomial::default();
        constant.add(Monomial { factor, symbols: Vec::new() });
        constant
    }

    pub fn symbol(symbol: Expr) -> Polynomial {
        Polynomial { terms: vec![Monomial { factor: 1, symbols: vec![symbol] }] }
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn as_constant(&self) -> Option<i128> {
        match &self.terms[..] {
            [] => Some(0),
            [only] if only.symbols.is_empty() => Some(only.factor),
            _ => None,
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Expr> {
        self.terms.iter().flat_map(|term| &term.symbols)
    }

    /// `%a + 4 × %n - 4`
    pub fn show(&self, module: &Module) -> String {
        let symbol = |expr: &Expr| match expr.kind() {
            ExprKind::Value(_) | ExprKind::Cast(..) => expr.show(module),
            _ => format!("({})", expr.show(module)),
        };
        let mut terms: Vec<&Monomial> = self.terms.iter().collect();
        terms.sort_by_key(|term| (term.symbols.is_empty(), term.factor < 0));
        let mut text = String::new();
        for Monomial { factor, symbols } in terms {
            text += match (text.is_empty(), *factor < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            let mut factors: Vec<String> = symbols.iter().map(symbol).collect();
            if factor.abs() != 1 || factors.is_empty() {
                factors.insert(0, factor.abs().to_string());
            }
            text += &factors.join(" × ");
        }
        if text.is_empty() { "0".to_owned() } else { text }
    }

    fn add(&mut self, new: Monomial) {
        match self.terms.iter_mut().find(|term| term.has_symbols(&new.symbols)) {
            Some(term) => term.factor += new.factor,
            None => self.terms.push(new),
        }
        self.terms.retain(|term| term.factor != 0);
    }

    pub fn plus(&self, other: &Polynomial) -> Polynomial {
        let mut sum = self.clone();
        for term in &other.terms {
            sum.add(term.clone());
        }
        sum
    }

    pub fn negated(&self) -> Polynomial {
        let negate = |term: &Monomial| Monomial { factor: -term.factor, symbols: term.symbols.clone() };
        Polynomial { terms: self.terms.iter().map(negate).collect() }
    }

    pub fn minus(&self, other: &Polynomial) -> Polynomial {
        self.plus(&other.negated())
    }

    /// `None` if the product grows large. Each factor of a product fits 64 bits, so sums of them cannot overflow.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut product = Polynomial::default();
        for left in &self.terms {
            for right in &other.terms {
                let factor = left.factor.checked_mul(right.factor)?;
                let symbols = [&left.symbols[..], &right.symbols].concat();
                if i64::try_from(factor).is_err() || symbols.len() > MAX_SYMBOLS || product.terms.len() > MAX_TERMS {
                    return None;
                }
                product.add(Monomial { factor, symbols });
            }
        }
        Some(product)
    }
}
