//! What must be tested before a nest, since only a run can tell.
//!
//! An [`Examiner`] is asked to make something sure. If that follows from what is known, nothing happens. Otherwise it adds
//! a test of the symbols that implies it, unless that would fail whenever the loops make a fair number of trips.

use liftlab_ir::{Block, Module, OrderedMap, OrderedSet};

use super::{Need, Nest, Polynomial, Variable, system};
use crate::{Interval, UNBOUNDED};

/// A test is worth making if it can pass while each loop makes so many trips.
const FAIR_TRIPS: i128 = 16;
/// That an index stays in a row which its array declares is worth testing, however short the row.
const FAIR_TRIPS_IN_A_ROW: i128 = 2;
/// A bound above this only keeps something from wrapping, so it is rounded to a power of two.
const LARGE: i128 = 1 << 14;
/// The powers of two that symbols are held below, the most generous first. None less would leave room for real work.
const LIMITS: [u32; 13] = [62, 60, 56, 48, 40, 30, 28, 24, 20, 18, 15, 12, 9];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    Wrapping,
    Rows,
    Overlap,
}

#[derive(Clone, Default)]
pub struct Tests {
    /// The range that a symbol must be in.
    pub limits: OrderedMap<usize, Interval>,
    /// Polynomials of symbols that must not be negative. Within the limits, they fit 64 bits.
    pub signs: Vec<Polynomial>,
    pub gaps: Vec<Gap>,
    pub reasons: OrderedSet<Reason>,
    /// The longest come first.
    pub rows: Vec<Row>,
    /// Pairs of factors of which the tests rely on neither being negative.
    pub factors: Vec<(Polynomial, Polynomial)>,
}

/// A length that an index is multiplied by, with the bounds of that index which the tests rely on.
#[derive(Clone)]
pub struct Row {
    pub length: Polynomial,
    pub least: Vec<Polynomial>,
    pub most: Vec<Polynomial>,
}

/// The second pointer less the first must not be between `low` and `high`.
#[derive(Clone)]
pub struct Gap {
    pub pointers: [usize; 2],
    pub low: Polynomial,
    pub high: Polynomial,
}

impl Tests {
    pub fn is_empty(&self) -> bool {
        self.limits.is_empty() && self.signs.is_empty() && self.gaps.is_empty()
    }

    pub fn polynomials(&self) -> Vec<Polynomial> {
        let symbols = self.limits.keys().chain(self.gaps.iter().flat_map(|gap| &gap.pointers));
        let ends = self.gaps.iter().flat_map(|gap| [&gap.low, &gap.high]);
        symbols
            .map(|&symbol| Polynomial::of(Variable::Symbol(symbol)))
            .chain(ends.chain(&self.signs).cloned())
            .collect()
    }
}

#[derive(Clone)]
pub struct Examiner<'a> {
    pub(super) module: &'a Module,
    pub nest: &'a Nest,
    pub tests: Tests,
    fair_trips: i128,
}

impl<'a> Examiner<'a> {
    pub fn new(module: &'a Module, nest: &'a Nest) -> Self {
        Examiner { module, nest, tests: Tests::default(), fair_trips: FAIR_TRIPS }
    }

    /// Says that indices are about to be kept in rows of so many bytes.
    pub(super) fn expect_rows_of(&mut self, stride: &Polynomial) {
        if stride.as_constant().is_some_and(|bytes| self.nest.declared_rows.contains(&bytes)) {
            self.fair_trips = FAIR_TRIPS_IN_A_ROW;
        }
    }

    /// Keeps the tests that `work` adds only if it succeeds.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = self.clone();
        let result = work(&mut trial)?;
        *self = trial;
        Some(result)
    }

    fn range_of(&self, symbol: usize) -> Interval {
        let (possible, tested) = (self.nest.symbols[symbol].range, self.tests.limits.get(&symbol));
        tested.map_or(possible, |tested| Interval::new(possible.low.max(tested.low), possible.high.min(tested.high)))
    }

    /// Some constraints, with what is known of the symbols.
    pub(super) fn with_facts(&self, constraints: &[Polynomial]) -> Vec<Polynomial> {
        let mut all = [constraints, &self.nest.facts, &self.tests.signs].concat();
        let variables: std::collections::BTreeSet<Variable> = all.iter().flat_map(Polynomial::variables).collect();
        for variable in variables {
            if let Variable::Symbol(symbol) = variable {
                let (range, value) = (self.range_of(symbol), Polynomial::of(variable));
                all.extend([value.offset(-range.low), value.times(-1).offset(range.high)]);
            }
        }
        all
    }

    pub fn may_hold(&self, constraints: &[Polynomial]) -> bool {
        system::may_hold(&self.with_facts(constraints))
    }

    /// Whether a constraint follows from a domain.
    pub fn knows(&self, constraint: &Polynomial, domain: &[Polynomial]) -> bool {
        constraint.as_constant().is_some_and(|constant| constant >= 0)
            || !self.may_hold(&[domain, &[constraint.times(-1).offset(-1)]].concat())
    }

    /// Makes sure that the nest's loops make the trips that the model says. If it cannot, gives one that may not.
    pub fn require_counts(&mut self) -> Result<(), usize> {
        for (number, the_loop) in self.nest.loops.iter().enumerate() {
            self.require_all(&the_loop.needs).ok_or(number)?;
        }
        Ok(())
    }

    pub fn require_all(&mut self, needs: &[Need]) -> Option<()> {
        for Need { polynomial, range, block } in needs {
            for (polynomial, block) in self.cases(polynomial, *block) {
                self.require_within(&polynomial, *range, self.nest.domain(block))?;
            }
        }
        Some(())
    }

    /// A block before a loop's test has no bound on the index. It runs at the first, and at the one after each trip.
    fn cases(&self, polynomial: &Polynomial, block: Block) -> Vec<(Polynomial, Block)> {
        let Some(number) = self.nest.loop_of(block) else { return vec![(polynomial.clone(), block)] };
        let (the_loop, index) = (&self.nest.loops[number], Variable::Index(number));
        let position = |block| self.nest.blocks.get_index_of(&block);
        if the_loop.tests_last() || position(block) > position(the_loop.exiting) {
            return vec![(polynomial.clone(), block)];
        }
        let next = Polynomial::of(index).offset(1);
        vec![
            (polynomial.with(index, &the_loop.first), the_loop.entering),
            (polynomial.with(index, &next), the_loop.stay),
        ]
    }

    /// Makes sure that a polynomial stays in a range, so that it does not wrap.
    pub fn require_within(&mut self, polynomial: &Polynomial, range: Interval, domain: &[Polynomial]) -> Option<()> {
        for (sign, limit) in [(1, range.low), (-1, range.high)] {
            if limit.abs() < UNBOUNDED && !self.knows(&polynomial.offset(-limit).times(sign), domain) {
                let extreme = self.extreme(polynomial, sign, domain)?;
                self.require(&extreme.offset(-limit).times(sign), domain, Reason::Wrapping)?;
            }
        }
        Some(())
    }

    /// Makes sure of a constraint on the symbols, wherever the domain has a point.
    pub fn require(&mut self, constraint: &Polynomial, domain: &[Polynomial], reason: Reason) -> Option<()> {
        if self.knows(constraint, domain) {
            return Some(());
        }
        let can_test = |variable: &Variable| matches!(*variable, Variable::Symbol(symbol) if !self.nest.symbols[symbol].is_pointer);
        let variables = constraint.variables();
        if variables.is_empty() || !variables.iter().all(can_test) {
            return None;
        }
        self.attempt(|trial| {
            let is_about_size = constraint.constant_term() > LARGE || !constraint.is_linear();
            match variables.first() {
                Some(&Variable::Symbol(symbol)) if variables.len() == 1 && constraint.is_linear() => {
                    trial.limit(symbol, constraint, reason)
                }
                _ if is_about_size && trial.require_by_size(constraint, domain, reason).is_some() => return Some(()),
                _ => {
                    // It becomes a fact for every domain, so its test must be right even where this one is empty.
                    for sign in [1, -1] {
                        trial.require_by_size(
                            &constraint.times(sign).offset(i64::MAX.into()),
                            &[],
                            Reason::Wrapping,
                        )?;
                    }
                    trial.tests.signs.push(constraint.clone());
                }
            }
            trial.tests.reasons.insert(reason);
            trial.is_fair(domain).then_some(())
        })
    }

    /// Adds the test `a·symbol + b >= 0`.
    fn limit(&mut self, symbol: usize, constraint: &Polynomial, reason: Reason) {
        let slope = constraint.slope(Variable::Symbol(symbol));
        let mut room = constraint.constant_term().div_euclid(slope.abs());
        if room > LARGE && reason == Reason::Wrapping {
            room = 1 << room.ilog2();
        }
        let range = self.tests.limits.entry(symbol).or_insert(Interval::new(-UNBOUNDED, UNBOUNDED));
        if slope > 0 {
            range.low = range.low.max(-room);
        } else {
            range.high = range.high.min(room);
        }
    }

    /// Makes a constraint hold by keeping its symbols small, and those in products not negative.
    fn require_by_size(&mut self, constraint: &Polynomial, domain: &[Polynomial], reason: Reason) -> Option<()> {
        let in_products: Vec<Variable> =
            constraint.terms().filter(|(factors, _)| factors.len() > 1).flat_map(|term| term.0).copied().collect();
        let range = |examiner: &Self, variable: Variable, limit: i128| {
            let Variable::Symbol(symbol) = variable else { return None };
            let known = examiner.range_of(symbol);
            Some(Interval::new(
                known.low.max(if in_products.contains(&variable) { 0 } else { -limit }),
                known.high.min(limit),
            ))
        };
        let least = |limit: i128| {
            let mut sum = 0i128;
            for (factors, mut term) in constraint.terms() {
                let is_positive = term > 0;
                for &factor in factors {
                    let range = range(self, factor, limit)?;
                    term = term.checked_mul(if !is_positive {
                        range.high
                    } else if factors.len() > 1 {
                        0
                    } else {
                        range.low
                    })?;
                }
                sum = sum.checked_add(term)?;
            }
            Some(sum)
        };
        let limit =
            LIMITS.map(|bits| 1 << bits).into_iter().find(|&limit| least(limit).is_some_and(|least| least >= 0))?;
        for (factors, coefficient) in constraint.terms() {
            for (position, &factor) in factors.iter().enumerate() {
                let (range, value) = (range(self, factor, limit)?, Polynomial::of(factor));
                let mut margins = Vec::new();
                margins.extend((coefficient < 0).then(|| value.times(-1).offset(range.high)));
                margins.extend(
                    (coefficient > 0 || factors.len() > 1)
                        .then(|| value.offset(if factors.len() > 1 { 0 } else { -range.low })),
                );
                for margin in margins {
                    self.require(&margin, domain, reason)?;
                    let pair = (margin, Polynomial::monomial(factors[position + 1..].to_vec(), Some(1)));
                    if pair.1.degree() > 0 && !self.tests.factors.contains(&pair) {
                        self.tests.factors.push(pair);
                    }
                }
            }
        }
        Some(())
    }

    /// Whether the tests can pass, and some more constraints hold, while the loops of a domain make many trips.
    pub(super) fn is_fair(&self, domain: &[Polynomial]) -> bool {
        let untested = Examiner::new(self.module, self.nest);
        let mut constraints = domain.to_vec();
        for number in 0..self.nest.loops.len() {
            constraints.push(self.nest.trip(number).offset(1 - self.fair_trips));
            if self.nest.span(number).as_constant().is_some() || !untested.may_hold(&constraints) {
                constraints.pop();
            }
        }
        self.may_hold(&constraints)
    }

    /// A polynomial of symbols that is at most (`sign` 1) or at least (`sign` -1) any value of this one in the domain.
    pub fn extreme(&mut self, polynomial: &Polynomial, sign: i128, domain: &[Polynomial]) -> Option<Polynomial> {
        let (mut total, mut rest) = (Polynomial::default(), polynomial.clone());
        for length in lengths(&[polynomial]) {
            self.require(&length, domain, Reason::Rows)?;
            let (count, remainder) = rest.divided_by(&length);
            let end = least(&count.times(sign), domain)?.times(sign);
            (total, rest) = (total.plus(&end.product(&length)), remainder);
            let row = self.note_row(length);
            let ends = if sign > 0 { &mut row.least } else { &mut row.most };
            if !ends.contains(&end) {
                ends.push(end);
            }
        }
        Some(total.plus(&least(&rest.times(sign), domain)?.times(sign))).filter(Polynomial::is_of_symbols)
    }

    pub(super) fn note_row(&mut self, length: Polynomial) -> &mut Row {
        let rows = &mut self.tests.rows;
        if !rows.iter().any(|row| row.length == length) {
            rows.push(Row { length: length.clone(), least: Vec::new(), most: Vec::new() });
            rows.sort_by_key(|row| std::cmp::Reverse(row.length.degree()));
        }
        rows.iter_mut().find(|row| row.length == length).expect("it has been added")
    }
}

/// What the indices of some polynomials are multiplied by, without a sign, the greatest first.
pub(super) fn strides(polynomials: &[&Polynomial]) -> Vec<Polynomial> {
    let mut strides = Vec::new();
    for polynomial in polynomials {
        for index in polynomial.variables().into_iter().filter(|variable| !variable.is_symbol()) {
            let stride = polynomial.coefficient(index);
            let stride = stride.times(stride.leading().1.signum());
            if stride.is_of_symbols() && !strides.contains(&stride) {
                strides.push(stride);
            }
        }
    }
    strides.sort_by_key(|stride| std::cmp::Reverse((stride.degree(), stride.leading().1)));
    strides
}

/// The strides that are not constant, as the `n` of `4·n`.
fn lengths(polynomials: &[&Polynomial]) -> Vec<Polynomial> {
    let mut lengths: Vec<Polynomial> =
        strides(polynomials).iter().filter(|stride| stride.degree() > 0).map(Polynomial::primitive).collect();
    lengths.dedup();
    lengths
}

/// A lower bound of a polynomial that is linear in the indices. They are replaced by their bounds, from the inside out.
fn least(polynomial: &Polynomial, domain: &[Polynomial]) -> Option<Polynomial> {
    let mut rest = polynomial.clone();
    while let Some(index) = rest.variables().pop_last().filter(|variable| !variable.is_symbol()) {
        let slope = rest.coefficient(index).as_constant().filter(|_| !index.is_local())?;
        let is_bound = |constraint: &&Polynomial| {
            let is_innermost =
                constraint.variables().last() == Some(&index) && !constraint.mentions(Variable::is_local);
            // A step too far is made up for by a lower bound. That one has to be exact, or this would not end.
            let own = constraint.slope(index);
            is_innermost && constraint.is_linear() && own.signum() == slope.signum() && (slope < 0 || slope % own == 0)
        };
        let indices =
            |constraint: &&Polynomial| constraint.variables().iter().filter(|variable| !variable.is_symbol()).count();
        let bound = domain.iter().filter(is_bound).min_by_key(indices)?;
        // The bound is not negative, so taking it away makes nothing greater.
        let times = slope.unsigned_abs().div_ceil(bound.slope(index).unsigned_abs());
        rest = rest.minus(&bound.times(times as i128));
    }
    Some(rest)
}
