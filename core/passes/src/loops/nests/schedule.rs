//! A schedule: the new loops that visit a band's domain, and the old indices in terms of their counters.
//!
//! The bounds come from the domain. The innermost loop takes the constraints that mention its counter. The loops around
//! it must visit every point at which it has a trip, which is where each of its lower bounds is at most each upper one.
//!
//! ```text
//! 0 <= i < n,  0 <= j <= i       with i inside:   j <= i < n      and so outside:   0 <= j < n
//! ```

use liftlab_analysis::Interval;
use liftlab_analysis::nest::{Examiner, Polynomial, Variable};
use liftlab_ir::Module;

use super::band::Band;
use super::emit::terms_in_order;
use crate::Refusal;

/// `numerator / divisor`, rounded down.
#[derive(Clone)]
pub(super) struct Limit {
    pub numerator: Polynomial,
    pub divisor: i128,
}

/// Upwards, `for (c = max(starts); c < min(stops); c += step)`. Downwards, `for (c = start; c > max(stops); c--)`.
#[derive(Clone)]
pub(super) struct NewLoop {
    /// The old loop that it is named after, and what is added to the names.
    pub namesake: usize,
    pub suffix: &'static str,
    pub starts: Vec<Limit>,
    pub stops: Vec<Limit>,
    pub step: i128,
    /// In terms of the old indices, where on this loop's axis a trip lies. It runs when the counter has last come to that.
    pub place: Polynomial,
}

#[derive(Clone)]
pub(super) struct Schedule {
    pub loops: Vec<NewLoop>,
    pub old_indices: Vec<Polynomial>,
    /// Whether any two trips change places.
    pub reorders: bool,
    /// Of the new counters.
    pub width: u32,
}

pub(super) fn counter(number: usize) -> Polynomial {
    Polynomial::of(Variable::Counter(number))
}

pub(super) fn index(number: usize) -> Polynomial {
    Polynomial::of(Variable::Index(number))
}

/// The constraints on a variable, and what they and the others say of the rest.
pub(super) fn project(constraints: &[Polynomial], variable: Variable) -> (Vec<Polynomial>, Vec<Polynomial>) {
    let (own, mut rest): (Vec<_>, Vec<_>) =
        constraints.iter().cloned().partition(|constraint| constraint.slope(variable) != 0);
    for lower in own.iter().filter(|constraint| constraint.slope(variable) > 0) {
        for upper in own.iter().filter(|constraint| constraint.slope(variable) < 0) {
            let combined = lower.times(-upper.slope(variable)).plus(&upper.times(lower.slope(variable)));
            if !combined.is_of_symbols() && !rest.contains(&combined) {
                rest.push(combined);
            }
        }
    }
    (own, rest)
}

/// Without the constraints that the others and the context imply. Those that were derived last go first.
pub(super) fn needed(
    examiner: &Examiner,
    mut constraints: Vec<Polynomial>,
    context: &[Polynomial],
    variable: Variable,
) -> Vec<Polynomial> {
    for position in (0..constraints.len()).rev() {
        let constraint = constraints.remove(position);
        // What is known of a symbol's range is no bound that a loop could count to.
        let has_another =
            constraints.iter().any(|other| other.slope(variable).signum() == constraint.slope(variable).signum());
        if !has_another || !examiner.knows(&constraint, &[context, &constraints].concat()) {
            constraints.insert(position, constraint);
        }
    }
    constraints
}

impl NewLoop {
    /// A loop that goes up by one, and so far has no bounds.
    pub fn new(namesake: usize, place: Polynomial) -> NewLoop {
        NewLoop { namesake, suffix: "", starts: Vec::new(), stops: Vec::new(), step: 1, place }
    }

    /// Takes its bounds from constraints on its counter.
    pub fn bound_by(&mut self, constraints: &[Polynomial], counter: Variable) -> Result<(), Refusal> {
        for constraint in constraints {
            let (slope, rest) = (constraint.slope(counter), constraint.with(counter, &Polynomial::default()));
            // `slope·c + rest >= 0` says `c >= ⌈-rest / slope⌉`, or with a negative slope `c < ⌊rest / -slope⌋ + 1`.
            let numerator = if slope > 0 { rest.times(-1).offset(slope - 1) } else { rest.offset(-slope) };
            let (whole, remainder) = numerator.divided_by(&Polynomial::constant(slope.abs()));
            let limit = match remainder.as_constant() {
                Some(remainder) => Limit { numerator: whole.offset(remainder.div_euclid(slope.abs())), divisor: 1 },
                None => Limit { numerator, divisor: slope.abs() },
            };
            if slope > 0 { &mut self.starts } else { &mut self.stops }.push(limit);
        }
        let is_plain = |limit: &Limit| limit.numerator.is_linear() && limit.divisor < 1 << 31;
        if self.starts.is_empty() || self.stops.is_empty() || !self.starts.iter().chain(&self.stops).all(is_plain) {
            return Err(Refusal::new("the bounds of the new loops cannot be worked out"));
        }
        Ok(())
    }

    /// What holds in its body.
    pub fn constraints(&self, number: usize) -> Vec<Polynomial> {
        // `⌊n / d⌋ <= c` is `n < d·(c + 1)`.
        let is_at_most =
            |limit: &Limit, value: &Polynomial| value.offset(1).times(limit.divisor).minus(&limit.numerator).offset(-1);
        let is_at_least = |limit: &Limit, value: &Polynomial| limit.numerator.minus(&value.times(limit.divisor));
        let counter = counter(number);
        let (lows, highs, low, high) = match self.step > 0 {
            true => (&self.starts, &self.stops, counter.clone(), counter.offset(1)),
            false => (&self.stops, &self.starts, counter.offset(-1), counter),
        };
        lows.iter()
            .map(|limit| is_at_most(limit, &low))
            .chain(highs.iter().map(|limit| is_at_least(limit, &high)))
            .collect()
    }
}

impl Schedule {
    /// Bounds those of the loops that have no bounds yet, which are the inner ones. `more` adds to the domain.
    pub fn new(
        examiner: &Examiner,
        band: &Band,
        mut loops: Vec<NewLoop>,
        old_indices: Vec<Polynomial>,
        more: Vec<Polynomial>,
    ) -> Result<Schedule, Refusal> {
        let mut constraints = more;
        constraints.extend(band.domain.iter().map(|constraint| in_counters(constraint, &old_indices)));
        let bounded = loops.iter().take_while(|the_loop| !the_loop.starts.is_empty()).count();
        let mut owns = Vec::new();
        for number in (bounded..loops.len()).rev() {
            let own;
            (own, constraints) = project(&constraints, Variable::Counter(number));
            owns.push(own);
        }
        let mut context = Vec::new();
        for (number, the_loop) in loops.iter_mut().enumerate() {
            if number >= bounded {
                let (own, counter) = (owns.pop().expect("each has been projected"), Variable::Counter(number));
                the_loop.bound_by(&needed(examiner, own, &context, counter), counter)?;
            }
            context.extend(the_loop.constraints(number));
        }
        Ok(Schedule { loops, old_indices, reorders: true, width: 64 })
    }

    pub fn polynomials(&self) -> Vec<Polynomial> {
        let limits = self.loops.iter().flat_map(|the_loop| the_loop.starts.iter().chain(&the_loop.stops));
        limits.map(|limit| limit.numerator.clone()).collect()
    }

    /// The new counters are as wide as the old ones, if that takes no test.
    pub fn choose_width(&mut self, module: &Module, examiner: &Examiner, band: &Band) {
        let nest = examiner.nest;
        let mut widths =
            nest.loops[..band.depth].iter().flat_map(|the_loop| &the_loop.counters).map(|it| module.width_of(it.phi));
        let Some(Some(width @ 2..64)) = widths.next().filter(|&first| widths.all(|other| other == first)) else {
            return;
        };
        let is_wider = |variable| matches!(variable, Variable::Symbol(number) if module.width_of(nest.symbols[number].value) > Some(width));
        let (narrow, mut trial) = (Schedule { width, ..self.clone() }, examiner.clone());
        if !self.polynomials().iter().any(|limit| limit.mentions(is_wider))
            && narrow.require_no_wrap(&mut trial).is_some()
            && trial.tests.is_empty()
        {
            self.width = width;
        }
    }

    /// Makes sure that each bound fits the counters' type, and each sum and product on the way to it.
    pub fn require_no_wrap(&self, examiner: &mut Examiner) -> Option<()> {
        let greatest = (1 << (self.width - 1)) - 1;
        let fits = Interval::new(-greatest - 1, greatest);
        let mut domain = Vec::new();
        for (number, the_loop) in self.loops.iter().enumerate() {
            for limit in the_loop.starts.iter().chain(&the_loop.stops) {
                let mut sum = Polynomial::default();
                for (factors, coefficient) in terms_in_order(&limit.numerator) {
                    let size = Polynomial::monomial(factors.to_vec(), Some(coefficient.abs()));
                    sum = sum.plus(&size.times(coefficient.signum()));
                    for part in [&Polynomial::constant(coefficient.abs()), &size, &sum] {
                        examiner.require_within(part, fits, &domain)?;
                    }
                }
                examiner.require_within(&Polynomial::constant(limit.divisor), fits, &domain)?;
            }
            domain.extend(the_loop.constraints(number));
            examiner.require_within(&counter(number).offset(the_loop.step), fits, &domain)?;
        }
        Some(())
    }
}

pub(super) fn in_counters(polynomial: &Polynomial, old_indices: &[Polynomial]) -> Polynomial {
    polynomial.substitute(
        |variable| if let Variable::Index(number) = variable { old_indices.get(number).cloned() } else { None },
    )
}
