//! True integers: sums of products of terms, each of which is read as a signed number.
//!
//! The solver sees a product as a variable of its own, wide enough for any value that the product can have. All that it
//! learns beyond that comes from [`Products::sign_lemma`].

use std::collections::BTreeMap;

use liftlab_ir::Map;
use liftlab_solver::Term;
use num_integer::Integer;

use super::{Result, gap};
use crate::symbolic::World;

/// The width of a polynomial's term. Three factors of 64 bits and a coefficient fit.
const WIDTH: u32 = 256;
/// A stencil in three dimensions has about twenty.
const MAX_MONOMIALS: usize = 64;

/// The coefficient of each sorted list of factors. None is zero.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Polynomial(BTreeMap<Vec<Term>, i128>);

impl Polynomial {
    pub fn constant(value: i128) -> Self {
        Polynomial((value != 0).then(|| (Vec::new(), value)).into_iter().collect())
    }

    pub fn signed(world: &World, term: Term) -> Self {
        match world.as_constant(term).and_then(|value| value.to_i128()) {
            Some(value) => Polynomial::constant(value),
            None => Polynomial(BTreeMap::from([(vec![term], 1)])),
        }
    }

    pub fn unsigned(world: &mut World, term: Term) -> Self {
        let widened = world.terms.zext(term, world.terms.width(term) + 1);
        Polynomial::signed(world, widened)
    }

    fn add(&mut self, factors: Vec<Term>, more: Option<i128>) -> Result<()> {
        let before = self.0.remove(&factors).unwrap_or(0);
        match more.and_then(|more| before.checked_add(more)) {
            Some(0) => {}
            Some(sum) if self.0.len() < MAX_MONOMIALS => _ = self.0.insert(factors, sum),
            _ => return too_large(),
        }
        Ok(())
    }

    /// `self + factor·other`
    pub fn plus(&self, factor: i128, other: &Self) -> Result<Self> {
        let mut sum = self.clone();
        for (factors, coefficient) in &other.0 {
            sum.add(factors.clone(), coefficient.checked_mul(factor))?;
        }
        Ok(sum)
    }

    pub fn offset(&self, by: i128) -> Result<Self> {
        self.plus(by, &Polynomial::constant(1))
    }

    pub fn times(&self, other: &Self) -> Result<Self> {
        let mut product = Polynomial::default();
        for (left, a) in &self.0 {
            for (right, &b) in &other.0 {
                let mut factors = [&left[..], right].concat();
                factors.sort();
                product.add(factors, a.checked_mul(b))?;
            }
        }
        // Each factor has a bit at least, so this only stops what could not become a term anyway.
        if product.degree() > WIDTH as usize { too_large() } else { Ok(product) }
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// A width in which each value that it can have is a signed number.
    pub fn width(&self, world: &World) -> u32 {
        let mut widest = 0;
        for (factors, coefficient) in &self.0 {
            let of_factors: u32 = factors.iter().map(|&factor| world.width(factor)).sum();
            widest = widest.max(of_factors + coefficient.unsigned_abs().ilog2() + 1);
        }
        widest + self.0.len().max(1).ilog2() + 2
    }

    /// Its lowest bits, as the IR would compute them.
    pub fn bits(&self, world: &mut World, width: u32) -> Term {
        let mut sum = world.int(width, 0);
        for (factors, &coefficient) in &self.0 {
            let mut product = world.int(width, coefficient);
            for &factor in factors {
                let factor = world.resize(factor, width, true);
                product = world.mul(product, factor);
            }
            sum = world.add(sum, product);
        }
        sum
    }

    /// A linear `x` for which `x·length` is likely to be a part of this. A wrong one only makes a useless lemma.
    pub fn multiple_of(&self, length: &Self) -> Self {
        let mut quotient = Polynomial::default();
        let Some((leading, divisor)) = length.0.iter().max_by_key(|(factors, _)| factors.len()) else {
            return quotient;
        };
        for (factors, coefficient) in
            self.0.iter().filter(|(_, coefficient)| coefficient.checked_rem(*divisor) == Some(0))
        {
            let mut rest = factors.clone();
            let divides = leading.iter().all(|factor| rest.binary_search(factor).map(|at| rest.remove(at)).is_ok());
            if divides && rest.len() <= 1 {
                quotient.0.insert(rest, coefficient / divisor);
            }
        }
        quotient
    }

    /// Divided by the greatest number that divides all its coefficients.
    pub fn in_its_units(&self) -> Self {
        let unit = self.0.values().fold(0, |common: u128, coefficient| common.gcd(&coefficient.unsigned_abs()));
        let unit = i128::try_from(unit).unwrap_or(1);
        Polynomial(self.0.iter().map(|(factors, coefficient)| (factors.clone(), coefficient / unit)).collect())
    }
}

fn too_large<T>() -> Result<T> {
    gap("an index or a bound has too large a formula")
}

/// The variable that stands for each product of several factors.
#[derive(Default)]
pub(super) struct Products(Map<Vec<Term>, Term>);

impl Products {
    /// The number itself, in so many bits that nothing wraps.
    pub fn term(&mut self, world: &mut World, polynomial: &Polynomial) -> Result<Term> {
        if polynomial.width(world) > WIDTH {
            return too_large();
        }
        let mut sum = world.int(WIDTH, 0);
        for (factors, &coefficient) in &polynomial.0 {
            let narrow = match factors[..] {
                [] => world.int(2, 1),
                [only] => only,
                _ => {
                    let width = factors.iter().map(|&factor| world.width(factor)).sum();
                    *self.0.entry(factors.clone()).or_insert_with(|| world.var("product", width))
                }
            };
            let (wide, coefficient) = (world.sext(narrow, WIDTH), world.int(WIDTH, coefficient));
            let monomial = world.mul(wide, coefficient);
            sum = world.add(sum, monomial);
        }
        Ok(sum)
    }

    /// `a + gap <= b`
    pub fn is_below(&mut self, world: &mut World, a: &Polynomial, gap: i128, b: &Polynomial) -> Result<Term> {
        let room = self.term(world, &b.plus(-1, a)?.offset(-gap)?)?;
        let is_short = world.is_negative(room);
        Ok(world.not(is_short))
    }

    pub fn are_equal(&mut self, world: &mut World, a: &Polynomial, b: &Polynomial) -> Result<Term> {
        let both = [self.is_below(world, a, 0, b)?, self.is_below(world, b, 0, a)?];
        Ok(world.all(&both))
    }

    /// Whether a number is one of those that so many bits can spell.
    pub fn fits(&mut self, world: &mut World, number: &Polynomial, width: u32, is_signed: bool) -> Result<Term> {
        let Some(count) = 2i128.checked_pow(width) else { return too_large() };
        let least = if is_signed { -count / 2 } else { 0 };
        let both = [
            self.is_below(world, &Polynomial::constant(least), 0, number)?,
            self.is_below(world, number, 1, &Polynomial::constant(least + count))?,
        ];
        Ok(world.all(&both))
    }

    /// The dividend is first made positive, by adding a multiple of the divisor.
    pub fn quotient(&mut self, world: &mut World, dividend: &Polynomial, divisor: u32) -> Result<Polynomial> {
        let width = dividend.width(world);
        let Some(bias) = 2i128.checked_pow(width).filter(|_| divisor > 0) else { return too_large() };
        let positive = self.term(world, &dividend.plus(divisor.into(), &Polynomial::constant(bias))?)?;
        let divisor = world.int(WIDTH, divisor.into());
        let quotient = world.udiv(positive, divisor);
        // It is at most `bias + dividend`, and so less than twice the bias.
        let quotient = world.trunc(quotient, width + 2);
        Polynomial::signed(world, quotient).offset(-bias)
    }

    pub fn greater(&mut self, world: &mut World, a: &Polynomial, b: &Polynomial) -> Result<Polynomial> {
        let (is_less, width) = (self.is_below(world, a, 1, b)?, a.width(world).max(b.width(world)));
        let [a, b] = [self.term(world, a)?, self.term(world, b)?].map(|term| world.trunc(term, width));
        let greater = world.ite(is_less, b, a);
        Ok(Polynomial::signed(world, greater))
    }

    /// If neither factor is negative, nor is their product. With `k - i - 1` and `m`, that is `i < k ⇒ i·m + m <= k·m`.
    pub fn sign_lemma(&mut self, world: &mut World, a: &Polynomial, b: &Polynomial) -> Result<Term> {
        let zero = Polynomial::default();
        let both = [self.is_below(world, &zero, 0, a)?, self.is_below(world, &zero, 0, b)?];
        let (premise, conclusion) = (world.all(&both), self.is_below(world, &zero, 0, &a.times(b)?)?);
        Ok(world.implies(premise, conclusion))
    }
}
