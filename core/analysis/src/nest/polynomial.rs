//! Sums of products of variables, over the true integers.

use std::collections::{BTreeMap, BTreeSet};

use num_integer::Integer;

/// An inner loop's index is greater than an outer one's, and any index than a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    Symbol(usize),
    Local(usize),
    Index(usize),
    /// The same on another trip, where two are compared.
    OtherLocal(usize),
    OtherIndex(usize),
    /// The counter of a loop that a pass is about to make.
    Counter(usize),
    /// Stands for a part that has grown too large. Nothing is known of it, not even that it is the same twice.
    Lost,
}

impl Variable {
    pub fn is_symbol(self) -> bool {
        matches!(self, Variable::Symbol(_))
    }

    pub fn is_local(self) -> bool {
        matches!(self, Variable::Local(_) | Variable::OtherLocal(_) | Variable::Lost)
    }
}

/// An array of four dimensions has offsets of this degree.
const MAX_DEGREE: usize = 4;
const MAX_TERMS: usize = 48;

/// The coefficient of each sorted list of factors. None is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(BTreeMap<Vec<Variable>, i128>);

impl Polynomial {
    pub fn constant(value: i128) -> Polynomial {
        Polynomial::monomial(Vec::new(), Some(value))
    }

    pub fn of(variable: Variable) -> Polynomial {
        Polynomial::monomial(vec![variable], Some(1))
    }

    /// Without a coefficient, that has overflowed.
    pub fn monomial(mut factors: Vec<Variable>, coefficient: Option<i128>) -> Polynomial {
        factors.sort();
        match coefficient {
            Some(0) => Polynomial::default(),
            Some(coefficient) if factors.len() <= MAX_DEGREE && coefficient.unsigned_abs() < 1 << 120 => {
                Polynomial(BTreeMap::from([(factors, coefficient)]))
            }
            _ => Polynomial::of(Variable::Lost),
        }
    }

    pub fn is_lost(&self) -> bool {
        self.mentions(|variable| variable == Variable::Lost)
    }

    pub fn plus(&self, other: &Polynomial) -> Polynomial {
        let mut sum = self.clone();
        for (factors, coefficient) in &other.0 {
            let before = sum.0.remove(factors).unwrap_or(0);
            sum.0.extend(Polynomial::monomial(factors.clone(), before.checked_add(*coefficient)).0);
        }
        let is_lost = self.is_lost() || other.is_lost() || sum.0.len() > MAX_TERMS;
        if is_lost { Polynomial::of(Variable::Lost) } else { sum }
    }

    pub fn minus(&self, other: &Polynomial) -> Polynomial {
        self.plus(&other.times(-1))
    }

    pub fn offset(&self, by: i128) -> Polynomial {
        self.plus(&Polynomial::constant(by))
    }

    pub fn times(&self, factor: i128) -> Polynomial {
        self.product(&Polynomial::constant(factor))
    }

    pub fn product(&self, other: &Polynomial) -> Polynomial {
        let mut product = Polynomial::default();
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                product = product.plus(&Polynomial::monomial([left, right].concat(), a.checked_mul(b)));
            }
        }
        product
    }

    /// The factors and the coefficient of each, the constant first.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&[Variable], i128)> {
        self.0.iter().map(|(factors, &coefficient)| (&factors[..], coefficient))
    }

    pub fn variables(&self) -> BTreeSet<Variable> {
        self.0.keys().flatten().copied().collect()
    }

    pub fn mentions(&self, is_it: impl Fn(Variable) -> bool) -> bool {
        self.0.keys().flatten().any(|&variable| is_it(variable))
    }

    pub fn is_of_symbols(&self) -> bool {
        !self.mentions(|variable| !variable.is_symbol())
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Vec::len).max().unwrap_or(0)
    }

    pub fn is_linear(&self) -> bool {
        self.degree() <= 1 && !self.is_lost()
    }

    pub fn constant_term(&self) -> i128 {
        self.0.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i128> {
        if self.degree() == 0 { Some(self.constant_term()) } else { None }
    }

    /// What a variable is multiplied by.
    pub fn coefficient(&self, variable: Variable) -> Polynomial {
        self.divided_by(&Polynomial::of(variable)).0
    }

    /// The coefficient of the variable alone, without other factors.
    pub fn slope(&self, variable: Variable) -> i128 {
        self.0.get(&vec![variable]).copied().unwrap_or(0)
    }

    /// Puts a polynomial in the place of each variable for which `image` has one.
    pub fn substitute(&self, image: impl Fn(Variable) -> Option<Polynomial>) -> Polynomial {
        let mut sum = Polynomial::default();
        for (factors, coefficient) in self.terms() {
            let mut product = Polynomial::constant(coefficient);
            for &factor in factors {
                product = product.product(&image(factor).unwrap_or_else(|| Polynomial::of(factor)));
            }
            sum = sum.plus(&product);
        }
        sum
    }

    pub fn with(&self, variable: Variable, value: &Polynomial) -> Polynomial {
        self.substitute(|other| (other == variable).then(|| value.clone()))
    }

    pub fn on_another_trip(&self) -> Polynomial {
        self.substitute(|variable| match variable {
            Variable::Local(number) => Some(Polynomial::of(Variable::OtherLocal(number))),
            Variable::Index(number) => Some(Polynomial::of(Variable::OtherIndex(number))),
            _ => None,
        })
    }

    /// The last of the terms with the most factors.
    pub fn leading(&self) -> (&[Variable], i128) {
        self.terms().max_by_key(|(factors, _)| factors.len()).unwrap_or((&[], 0))
    }

    /// The quotient of the terms that the divisor's leading term divides, and what then remains.
    pub fn divided_by(&self, divisor: &Polynomial) -> (Polynomial, Polynomial) {
        let (leading, unit) = divisor.leading();
        let mut quotient = Polynomial::default();
        for (factors, coefficient) in self.terms().filter(|(_, coefficient)| coefficient.checked_rem(unit) == Some(0)) {
            let mut rest = factors.to_vec();
            if leading.iter().all(|factor| rest.binary_search(factor).map(|at| rest.remove(at)).is_ok()) {
                quotient.0.insert(rest, coefficient / unit);
            }
        }
        let remainder = self.minus(&quotient.product(divisor));
        (quotient, remainder)
    }

    /// Divided by the greatest number that leaves whole coefficients, with the sign that makes the leading one positive.
    pub fn primitive(&self) -> Polynomial {
        let content = self.0.values().fold(0, |common: i128, coefficient| common.gcd(coefficient));
        self.divided_by(&Polynomial::constant(content * self.leading().1.signum())).0
    }

    /// `4 * %n - 1`
    pub fn show(&self, name: impl Fn(Variable) -> String) -> String {
        let mut text = String::new();
        let mut terms: Vec<_> = self.terms().rev().collect();
        terms.sort_by_key(|(_, coefficient)| *coefficient < 0);
        for (factors, coefficient) in terms {
            text += match (text.is_empty(), coefficient < 0) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            let number = (coefficient.abs() != 1 || factors.is_empty()).then(|| coefficient.abs().to_string());
            text += &Vec::from_iter(number.into_iter().chain(factors.iter().map(|&factor| name(factor)))).join(" * ");
        }
        if text.is_empty() { "0".to_owned() } else { text }
    }
}
