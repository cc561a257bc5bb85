//! Which runs of two accesses touch one byte, and how many trips apart they are.
//!
//! The two runs are points of two domains, and that their addresses meet is one more pair of constraints. The solutions
//! are sorted by whether the second run is in an earlier, the same or a later trip of each loop. What is left of each
//! sort is a [`Dependence`], with its vector of distances.

use std::fmt;

use liftlab_ir::{Op, Value};

use super::tests::strides;
use super::{Access, Examiner, Gap, Polynomial, Reason, Tests, Variable, system};
use crate::{AliasAnalysis, Interval, UNBOUNDED};

/// For one loop, the trips of the first access and of the second. Usually both are its index.
pub type Level = [Polynomial; 2];

#[derive(Clone, PartialEq)]
pub struct Dependence {
    /// Positions among the nest's accesses. The first runs first.
    pub from: usize,
    pub to: usize,
    /// For each level, how many trips later the second runs. No interval has numbers of both signs, or zero and others.
    pub distance: Vec<Interval>,
    pub doubt: Option<Doubt>,
}

/// Why a dependence can be neither shown nor ruled out.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// The accesses go through these pointers, which may point into one allocation.
    Aliasing(Value, Value),
    /// A subscript is no arithmetic on the counters, or may wrap.
    Subscripts,
}

impl Dependence {
    /// For each level a number, or else `+`, `-` or `*`.
    pub fn entries(&self) -> Vec<Result<i128, char>> {
        let entry = |distance: &Interval| match distance.low {
            _ if self.doubt.is_some() => Err('*'),
            only if distance.is_single() => Ok(only),
            1.. => Err('+'),
            _ => Err('-'),
        };
        self.distance.iter().map(entry).collect()
    }
}

/// `(1, -1)`, `(0, +)`
impl fmt::Display for Dependence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let entries =
            self.entries().into_iter().map(|entry| entry.map_or_else(String::from, |number| number.to_string()));
        write!(f, "({})", Vec::from_iter(entries).join(", "))
    }
}

impl Examiner<'_> {
    /// The loops around both of two accesses.
    pub fn common_levels(&self, pair: [usize; 2]) -> Vec<Level> {
        let [one, other] = pair.map(|access| self.nest.ancestry(self.nest.loop_of(self.nest.accesses[access].block)));
        let common = one.into_iter().zip(other).take_while(|(a, b)| a == b);
        common.map(|(number, _)| [0, 1].map(|_| Polynomial::of(Variable::Index(number)))).collect()
    }

    /// Each two accesses, in their order, of which one writes and that may be to one allocation.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let (accesses, mut pairs) = (&self.nest.accesses, Vec::new());
        for (second, b) in accesses.iter().enumerate() {
            for (first, a) in accesses[..=second].iter().enumerate() {
                if (a.is_store || b.is_store) && self.may_share(a, b) {
                    pairs.push([first, second]);
                }
            }
        }
        pairs
    }

    fn pointer(&self, access: &Access) -> Value {
        match access.base {
            Variable::Symbol(number) => self.nest.symbols[number].value,
            Variable::Local(number) => self.nest.locals[number],
            _ => unreachable!("a base is a symbol or a local"),
        }
    }

    /// Only arguments, globals and allocas are told apart, since a proof knows no more of what lies before the nest.
    fn may_share(&self, a: &Access, b: &Access) -> bool {
        let module = self.module;
        let [one, other] = [a, b].map(|access| match module.as_operation(self.pointer(access)) {
            Some((Op::Freeze, _, &[frozen])) => frozen,
            _ => self.pointer(access),
        });
        let is_named =
            |pointer: Value| pointer.as_inst().is_none_or(|inst| matches!(module.op(inst), Op::Alloca { .. }));
        !is_named(one) || !is_named(other) || AliasAnalysis::default().may_share(module, one, other)
    }

    /// Makes sure that two accesses have no dependence of which `is_reversed` holds. If it cannot, gives one.
    pub fn keep_order(
        &mut self,
        pair: [usize; 2],
        levels: &[Level],
        is_reversed: &dyn Fn(&Dependence) -> bool,
    ) -> Result<(), Dependence> {
        let find = |examiner: &Self, meeting: &[Polynomial]| {
            let mut found = None;
            examiner.search(pair, levels, meeting, &mut |dependence| {
                found = Some(dependence).filter(is_reversed);
                found.is_some()
            });
            found
        };
        let Some(mut culprit) = find(self, &[]) else { return Ok(()) };
        culprit.doubt = Some(self.doubt(pair));
        for in_rows in [false, true] {
            let is_settled = self.attempt(|trial| {
                let (meeting, is_sure) = trial.meeting(pair, in_rows)?;
                let Some(found) = find(trial, &meeting) else { return Some(()) };
                if is_sure {
                    culprit = found;
                }
                None
            });
            if is_settled.is_some() {
                return Ok(());
            }
        }
        self.attempt(|trial| trial.keep_apart(pair)).ok_or(culprit)
    }

    /// The dependences of two accesses, and what they suppose: that no counter wraps and no index leaves its row.
    pub fn dependences(&self, pair: [usize; 2], levels: &[Level]) -> (Vec<Dependence>, Tests) {
        for in_rows in [true, false] {
            let mut trial = self.clone();
            if let Some((meeting, true)) = trial.meeting(pair, in_rows) {
                let mut found = Vec::new();
                trial.search(pair, levels, &meeting, &mut |dependence| {
                    found.push(dependence);
                    false
                });
                return (found, trial.tests);
            }
        }
        let (distance, doubt) = (vec![Interval::new(-UNBOUNDED, UNBOUNDED); levels.len()], Some(self.doubt(pair)));
        let mut found = vec![Dependence { from: pair[0], to: pair[1], distance, doubt }];
        if pair[0] != pair[1] && !levels.is_empty() {
            found.push(Dependence { from: pair[1], to: pair[0], ..found[0].clone() });
        }
        (found, self.tests.clone())
    }

    fn doubt(&self, pair: [usize; 2]) -> Doubt {
        let [a, b] = pair.map(|access| &self.nest.accesses[access]);
        if a.base == b.base { Doubt::Subscripts } else { Doubt::Aliasing(self.pointer(a), self.pointer(b)) }
    }

    fn domains(&self, pair: [usize; 2]) -> Vec<Polynomial> {
        let [a, b] = pair.map(|access| self.nest.domain(self.nest.accesses[access].block));
        a.iter().cloned().chain(b.iter().map(Polynomial::on_another_trip)).collect()
    }

    /// Gives `visit` each dependence that the meeting allows, until it says that it has seen enough.
    fn search(
        &self,
        pair: [usize; 2],
        levels: &[Level],
        meeting: &[Polynomial],
        visit: &mut dyn FnMut(Dependence) -> bool,
    ) {
        let gaps: Vec<Polynomial> =
            levels.iter().map(|[first, second]| second.on_another_trip().minus(first)).collect();
        // Each entry has constraints that fix the signs of so many levels.
        let mut pending = vec![(self.with_facts(&[&self.domains(pair), meeting].concat()), 0)];
        while let Some((constraints, fixed)) = pending.pop() {
            if let Some(gap) = gaps.get(fixed) {
                let Some(range) = system::range(&constraints, gap) else { continue };
                let signs = [
                    (range.low < 0, vec![gap.times(-1).offset(-1)]),
                    (range.low <= 0 && 0 <= range.high, vec![gap.clone(), gap.times(-1)]),
                    (range.high > 0, vec![gap.offset(-1)]),
                ];
                pending.extend(
                    signs
                        .into_iter()
                        .filter(|sign| sign.0)
                        .map(|(_, more)| ([&constraints[..], &more].concat(), fixed + 1)),
                );
                continue;
            }
            let ranges: Option<Vec<Interval>> = gaps.iter().map(|gap| system::range(&constraints, gap)).collect();
            let Some(distance) = ranges.filter(|_| !gaps.is_empty() || system::may_hold(&constraints)) else {
                continue;
            };
            let dependence = match distance.iter().find(|range| **range != Interval::only(0)) {
                None if pair[0] == pair[1] && levels.len() == self.common_levels(pair).len() => continue,
                Some(range) if range.high < 0 => {
                    let distance = distance.iter().map(|range| range.times(-1)).collect();
                    Dependence { from: pair[1], to: pair[0], distance, doubt: None }
                }
                _ => Dependence { from: pair[0], to: pair[1], distance, doubt: None },
            };
            if visit(dependence) {
                return;
            }
        }
    }

    /// Makes sure that an access's offset is the very number of bytes from its base.
    fn require_offset(&mut self, access: &Access) -> Option<()> {
        self.require_all(&access.offset.needs)?;
        if access.offset.is_exact {
            return Some(());
        }
        // Two offsets within an eighth of all addresses cannot meet by wrapping round.
        let limit = 1 << (self.module.layout().pointer_bits(0) - 3);
        self.require_within(&access.offset.polynomial, Interval::new(-limit, limit), self.nest.domain(access.block))
    }

    /// Constraints that hold if two runs touch one byte, and whether that is all there is to it.
    ///
    /// With `in_rows`, an offset such as `n·i + j` is taken apart. If `j` stays in its row, two such offsets are equal
    /// only if both their parts are, which is a question without products.
    fn meeting(&mut self, pair: [usize; 2], in_rows: bool) -> Option<(Vec<Polynomial>, bool)> {
        let [a, b] = pair.map(|access| &self.nest.accesses[access]);
        if a.base != b.base || !a.base.is_symbol() {
            return None;
        }
        self.require_offset(a)?;
        self.require_offset(b)?;
        let mut rests = [a.offset.polynomial.clone(), b.offset.polynomial.clone()];
        let mut constraints = Vec::new();
        for stride in if in_rows { self.row_strides(&rests) } else { Vec::new() } {
            let [(row, rest), (other_row, other_rest)] =
                [&rests[0], &rests[1]].map(|rest| self.in_rows_of(rest, &stride));
            let is_last = stride.degree() == 0 && rest.is_of_symbols() && other_rest.is_of_symbols();
            if is_last || (row.is_of_symbols() && other_row.is_of_symbols()) {
                continue;
            }
            let (shift, rest) = self.keep_in_row(pair, &stride, [&rest, &other_rest])?;
            let rows_apart = row.offset(shift).minus(&other_row.on_another_trip());
            constraints.extend([rows_apart.times(-1), rows_apart]);
            rests = [rest, other_rest];
            if stride.degree() > 0 {
                self.note_row(stride.primitive());
            }
        }
        let gap = rests[0].minus(&rests[1].on_another_trip());
        constraints.extend([gap.offset(a.size - 1), gap.times(-1).offset(b.size - 1)]);
        let is_sure =
            constraints.iter().all(|constraint| constraint.is_linear() && !constraint.mentions(Variable::is_local));
        Some((constraints, is_sure))
    }

    /// The loops that start further on with each outer trip, and make as many trips: those that have been skewed.
    fn skewed_loops(&self) -> impl DoubleEndedIterator<Item = usize> {
        let nest = self.nest;
        (0..nest.loops.len())
            .filter(|&number| !nest.loops[number].first.is_of_symbols() && nest.span(number).is_of_symbols())
    }

    /// After a skew, `64·i + j` reads `63·i + k`. Its rows still have 64 elements, which shows once the skew is taken out.
    fn row_strides(&self, offsets: &[Polynomial; 2]) -> Vec<Polynomial> {
        let [one, other] = offsets.clone().map(|offset| {
            self.skewed_loops().rfold(offset, |offset, number| {
                let index = Variable::Index(number);
                offset.with(index, &Polynomial::of(index).plus(&self.nest.loops[number].first))
            })
        });
        strides(&[&one, &other])
    }

    /// An offset as a number of rows, and a place in the row. Any such pair is right, but few lead anywhere.
    fn in_rows_of(&self, offset: &Polynomial, stride: &Polynomial) -> (Polynomial, Polynomial) {
        let Some(length) = stride.as_constant().filter(|_| self.skewed_loops().next().is_some()) else {
            return offset.divided_by(stride);
        };
        let mut rows = Polynomial::default();
        for (factors, coefficient) in offset.terms().filter(|(factors, _)| !factors.is_empty()) {
            let nearest = (coefficient.abs() + (length - 1) / 2) / length * coefficient.signum();
            rows = rows.plus(&Polynomial::monomial(factors.to_vec(), Some(nearest)));
        }
        (rows.clone(), offset.minus(&rows.times(length)))
    }

    /// Makes sure that two places in a row are less than a stride apart, once the first has given so many whole rows to
    /// its subscript. Gives that number, and what is left of the first.
    fn keep_in_row(
        &mut self,
        pair: [usize; 2],
        stride: &Polynomial,
        [rest, other]: [&Polynomial; 2],
    ) -> Option<(i128, Polynomial)> {
        let (nest, domains) = (self.nest, self.domains(pair));
        let [a, b] = pair.map(|access| &nest.accesses[access]);
        let on_first_trips = |rest: &Polynomial| {
            (0..nest.loops.len())
                .rfold(rest.clone(), |rest, number| rest.with(Variable::Index(number), &nest.loops[number].first))
        };
        let apart = on_first_trips(rest).minus(&on_first_trips(other)).constant_term();
        let nearest = stride.as_constant().map_or(0, |stride| (apart + stride / 2).div_euclid(stride));
        for (may_test, shift) in
            [false, true].into_iter().flat_map(|may_test| [0, -1, 1].map(|more| (may_test, nearest + more)))
        {
            let moved = stride.times(shift);
            let fits = |trial: &mut Self, sign: i128, size: i128| {
                let room = |first: &Polynomial, second: &Polynomial| {
                    stride.minus(&first.minus(&moved).minus(second).times(sign)).offset(-size)
                };
                if trial.knows(&room(rest, &other.on_another_trip()), &domains) {
                    return Some(());
                }
                let ends = [
                    trial.extreme(rest, -sign, nest.domain(a.block))?,
                    trial.extreme(other, sign, nest.domain(b.block))?,
                ];
                let room = room(&ends[0], &ends[1]);
                if may_test {
                    trial.expect_rows_of(stride);
                    trial.require(&room, &domains, Reason::Rows)
                } else {
                    trial.knows(&room, &domains).then_some(())
                }
            };
            if self.attempt(|trial| fits(trial, 1, a.size).and_then(|()| fits(trial, -1, b.size))).is_some() {
                return Some((shift, rest.minus(&moved)));
            }
        }
        None
    }

    /// Makes sure that all the bytes of one access lie apart from all those of another.
    fn keep_apart(&mut self, pair: [usize; 2]) -> Option<()> {
        let (nest, domains) = (self.nest, self.domains(pair));
        let mut accesses = pair.map(|access| &nest.accesses[access]);
        accesses.sort_by_key(|access| access.base);
        let [Variable::Symbol(one), Variable::Symbol(other)] = accesses.map(|access| access.base) else { return None };
        let mut extents = Vec::new();
        for access in accesses {
            self.require_all(&access.offset.needs)?;
            let (offset, domain) = (&access.offset.polynomial, nest.domain(access.block));
            extents.push((self.extreme(offset, 1, domain)?, self.extreme(offset, -1, domain)?.offset(access.size - 1)));
        }
        // The two meet if the second base less the first is a byte of the first less one of the second.
        let (low, high) = (extents[0].0.minus(&extents[1].1), extents[0].1.minus(&extents[1].0));
        if one == other {
            let orders = [low.offset(-1), high.times(-1).offset(-1)];
            let can_hold = |order: &&Polynomial| self.clone().require(order, &domains, Reason::Overlap).is_some();
            match Vec::from_iter(orders.iter().filter(can_hold))[..] {
                [only] if only.is_linear() => {
                    self.require_offset(accesses[0])?;
                    self.require_offset(accesses[1])?;
                    return self.require(only, &domains, Reason::Overlap);
                }
                // Both can hold only if some symbol moves one access against the other, as `k` does in `a[i + k]`.
                [_, _] if is_shifted(&low, &high) => {}
                _ => return None,
            }
        }
        // The test is made modulo the addresses' width, which is right while the two are no longer than that together.
        let half = 1 << (self.module.layout().pointer_bits(0) - 1);
        self.require(&low.minus(&high).offset(half), &domains, Reason::Wrapping)?;
        self.add_gap(Gap { pointers: [one, other], low, high });
        Some(())
    }

    /// Two gaps between the same pointers that differ by a few elements, as a stencil's do, become one.
    fn add_gap(&mut self, new: Gap) {
        /// Widening a gap by so many bytes seldom makes a test fail that would have passed.
        const NEAR: i128 = 1 << 12;
        self.tests.reasons.insert(Reason::Overlap);
        for known in self
            .tests
            .gaps
            .iter_mut()
            .filter(|known| known.pointers == new.pointers && new.pointers[0] != new.pointers[1])
        {
            if let (Some(lower), Some(higher)) =
                (known.low.minus(&new.low).as_constant(), new.high.minus(&known.high).as_constant())
                && lower.abs().max(higher.abs()) <= NEAR
            {
                (known.low, known.high) = (known.low.offset(-lower.max(0)), known.high.offset(higher.max(0)));
                return;
            }
        }
        self.tests.gaps.push(new);
    }
}

/// Whether the middle of a gap depends on a symbol that its length does not.
fn is_shifted(low: &Polynomial, high: &Polynomial) -> bool {
    !high.plus(low).variables().is_subset(&high.minus(low).variables())
}
