//! Dependences through memory: whether one access of a loop nest can touch what another touches some trips later.
//!
//! Both addresses are affine forms, so their difference is a sum of multiples of trip numbers. The accesses overlap if
//! it can be smaller than their sizes. That is ruled out if the sum's range misses that window (Banerjee's test), or if
//! no multiple of its factors' common divisor lies in it (the GCD test).

use std::ops::RangeInclusive;

use liftlab_ir::{DomTree, Inst, Module, Value};
use num_integer::Integer;

use crate::affine::{Affine, Interval, Monomial, Nest, UNBOUNDED};
use crate::{AliasAnalysis, Expr, Location, LoopForest, LoopId};

/// Distances up to this one are tested one by one, which is more precise than testing them together.
const SINGLE_DISTANCES: u64 = 64;

/// The direction of a dependence in the loops inside the outer one, where it is always forward.
#[derive(Clone, Copy, Debug)]
pub enum Direction {
    /// `(<, *)`
    Any,
    /// `(<, >)`: the second access is in an earlier trip of this loop, which holds both.
    BackwardIn(LoopId),
}

/// Why two accesses may touch the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// Their subscripts can meet, this many outer trips apart if that is known.
    Subscripts(Option<u64>),
    /// They go through these pointers, which may point into one allocation.
    Aliasing(Value, Value),
    /// An address is not affine, or the two differ by something unknown.
    Unknown,
}

/// A load or store in the nest.
pub struct Reference {
    pub inst: Inst,
    location: Location,
    address: Option<Affine>,
    /// Whether it runs on every trip of its loop.
    is_unconditional: bool,
}

pub struct Dependences<'a> {
    module: &'a Module,
    forest: &'a LoopForest,
    dominators: &'a DomTree,
    outer: LoopId,
    nest: Nest<'a>,
    aliases: AliasAnalysis,
}

impl<'a> Dependences<'a> {
    pub fn new(module: &'a Module, forest: &'a LoopForest, dominators: &'a DomTree, outer: LoopId) -> Self {
        let (nest, aliases) = (Nest::new(module, forest, outer), AliasAnalysis::default());
        Self { module, forest, dominators, outer, nest, aliases }
    }

    /// `None` unless the instruction is a plain load or store.
    pub fn reference(&self, inst: Inst) -> Option<Reference> {
        let (module, block) = (self.module, self.module.block_of(inst));
        let location = Location::of(module, inst).filter(|_| module.is_simple_access(inst))?;
        let latch = self.forest.loop_of(block).and_then(|id| self.forest[id].latch(module));
        let is_unconditional = latch.is_some_and(|latch| self.dominators.dominates(block, latch));
        Some(Reference { inst, location, address: self.nest.form(location.pointer), is_unconditional })
    }

    /// Whether `second` can touch what `first` touched a number of outer trips before.
    pub fn between(
        &self,
        first: &Reference,
        second: &Reference,
        distances: RangeInclusive<u64>,
        direction: Direction,
    ) -> Option<Dependence> {
        let (one, other) =
            self.aliases.shared_allocation(self.module, first.location.pointer, second.location.pointer)?;
        let (nearest, farthest) = (*distances.start(), self.nest.trips(self.outer).1.min((*distances.end()).into()));
        let singly = (nearest..=SINGLE_DISTANCES).map(|distance| Interval(distance.into(), distance.into()));
        let together = Interval(nearest.max(SINGLE_DISTANCES + 1).into(), farthest);
        singly.chain([together]).take_while(|distance| distance.0 <= farthest).find_map(|distance| {
            match self.can_overlap(first, second, distance, direction) {
                Some(false) => None,
                Some(true) => Some(Dependence::Subscripts((distance.0 == distance.1).then_some(distance.0 as u64))),
                None if one != other => Some(Dependence::Aliasing(one, other)),
                None => Some(Dependence::Unknown),
            }
        })
    }

    /// `None` if the tests do not apply.
    fn can_overlap(
        &self,
        first: &Reference,
        second: &Reference,
        outer: Interval,
        direction: Direction,
    ) -> Option<bool> {
        let (a, b) = (first.address.as_ref()?, second.address.as_ref()?);
        let window = Interval(1 - i128::from(first.location.size?), i128::from(second.location.size?) - 1);
        let mut gap = self.gap(a, b, outer, direction)?;
        let is_exact = a.is_exact && b.is_exact;
        let Direction::BackwardIn(inner) = direction else {
            return self.reaches(first, second, &gap.variables, window).filter(|_| gap.symbol.is_none());
        };
        let back = Interval(1, self.nest.trips(inner).1);
        let Some((factor, symbol)) = gap.symbol else {
            gap.variables.push((gap.per_trip_back, back));
            return if back.1 < 1 { Some(false) } else { self.reaches(first, second, &gap.variables, window) };
        };
        // Rows of `n` elements: the second access is from 1 to `n + offset` trips back. Each end gives one test.
        let mut last = self.nest.symbolic_last_trip(inner).filter(|_| is_exact)?;
        let offset = last.factor_of(&Monomial::default());
        last.terms.retain(|term| !term.1.symbols.is_empty());
        (last.terms == [(1, Monomial { symbols: vec![symbol], trip: None })]).then_some(())?;
        let (n, step) = (Interval(1 - offset, UNBOUNDED), gap.per_trip_back);
        let from_near_end = [(factor, n), (step, back)];
        let from_far_end = [(factor + step, n), (step, Interval(offset, offset)), (-step, Interval(0, UNBOUNDED))];
        let reaches = |more: &[(i128, Interval)]| Sum::of(&[&gap.variables, more].concat()).reaches(window);
        Some(reaches(&from_near_end) && reaches(&from_far_end))
    }

    /// The first address less the second, which is `outer` trips later.
    fn gap(&self, a: &Affine, b: &Affine, outer: Interval, direction: Direction) -> Option<Gap> {
        let mut gap = Gap::default();
        let only_in_b = b.terms.iter().filter(|term| a.factor_of(&term.1) == 0);
        for (_, monomial) in a.terms.iter().chain(only_in_b) {
            let (x, y, symbols) = (a.factor_of(monomial), b.factor_of(monomial), &monomial.symbols[..]);
            let Some(id) = monomial.trip else {
                gap.add(x - y, symbols, Interval(1, 1))?;
                continue;
            };
            let trips = self.nest.trips(id);
            match direction {
                _ if id == self.outer => gap.add(x - y, symbols, trips).and(gap.add(-y, symbols, outer))?,
                Direction::BackwardIn(inner) if id == inner && symbols.is_empty() => {
                    gap.per_trip_back = x;
                    gap.add(x - y, symbols, trips)?;
                }
                _ => gap.add(x, symbols, trips).and(gap.add(-y, symbols, trips))?,
            }
        }
        Some(gap)
    }

    /// Whether a difference of addresses can fall in a window, if wrapping can be ruled out.
    fn reaches(&self, a: &Reference, b: &Reference, terms: &[(i128, Interval)], window: Interval) -> Option<bool> {
        let width = Expr::value(self.module, a.location.pointer)?.width();
        let is_exact = |reference: &Reference| reference.address.as_ref().is_some_and(|form| form.is_exact);
        // What is accessed on every trip stays inside its allocation, which is less than half of all memory.
        let has_true_strides = terms.iter().all(|term| Interval(term.0, term.0).fits(width));
        let stays_inside = a.is_unconditional && b.is_unconditional && has_true_strides;
        let sum = Sum::of(terms);
        ((is_exact(a) && is_exact(b)) || stays_inside || sum.range.fits(width)).then(|| sum.reaches(window))
    }
}

/// The difference of two addresses.
#[derive(Default)]
struct Gap {
    /// Factors of unknowns, with the values that each unknown can have.
    variables: Vec<(i128, Interval)>,
    /// A multiple of one value that the nest leaves alone.
    symbol: Option<(i128, Expr)>,
    /// What each trip adds by which the second access is behind in the inner loop.
    per_trip_back: i128,
}

impl Gap {
    /// `None` if the term is beyond the tests.
    fn add(&mut self, factor: i128, symbols: &[Expr], values: Interval) -> Option<()> {
        match symbols {
            _ if factor == 0 => {}
            [] => self.variables.push((factor, values)),
            [symbol] if values.0 == values.1 && self.symbol.as_ref().is_none_or(|known| known.1 == *symbol) => {
                let total = self.symbol.take().map_or(0, |known| known.0) + factor.checked_mul(values.0)?;
                self.symbol = (total != 0).then(|| (total, symbol.clone()));
            }
            _ => return None,
        }
        Some(())
    }
}

/// What a sum of multiples can come to: the numbers of `range` that are `constant` plus a multiple of `divisor`.
struct Sum {
    range: Interval,
    constant: i128,
    divisor: i128,
}

impl Sum {
    fn of(terms: &[(i128, Interval)]) -> Sum {
        let mut sum = Sum { range: Interval(0, 0), constant: 0, divisor: 0 };
        for &(factor, values) in terms {
            sum.range = sum.range.plus(values.times(factor));
            match values.times(factor) {
                Interval(low, high) if low == high && low.abs() < UNBOUNDED => sum.constant += low,
                _ => sum.divisor = sum.divisor.gcd(&factor),
            }
        }
        sum
    }

    fn reaches(&self, window: Interval) -> bool {
        let (low, high) = (self.range.0.max(window.0), self.range.1.min(window.1));
        low <= high && (self.divisor == 0 || (self.constant - low).rem_euclid(self.divisor) <= high - low)
    }
}
