//! Reading a nest's control: the order of its blocks, the counters of each loop, and when it ends.

use liftlab_ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Map, Module, Op, OrderedSet, Value};

use super::values::{Reader, add_needs, numbers_of};
use super::{CountedLoop, Counter, Form, MAX_DEPTH, Need, Obstacle, Polynomial, Relation, Variable};
use crate::{Interval, Loop, LoopForest, UNBOUNDED};

/// An unrolled loop adds to its counter once in each copy. Past so many, it is no counter.
const MAX_INCREMENTS: usize = 256;

/// The blocks between two, so that only back edges go backwards, and a loop's exit comes after its latch.
pub(super) fn blocks_in_order(
    module: &Module,
    forest: &LoopForest,
    entry: Block,
    exit: Block,
) -> Result<OrderedSet<Block>, Obstacle> {
    let forwards = |from: Block| -> Vec<Block> {
        let mut targets = Vec::new();
        for to in module.successors(from) {
            match forest.with_header(to).filter(|&id| forest[id].contains(from)) {
                Some(id) => targets.extend(forest[id].exits(module)),
                None => targets.push(to),
            }
        }
        targets
    };
    let mut waiting_for: Map<Block, usize> = Map::default();
    let (mut found, mut next) = (OrderedSet::from_iter([entry]), 0);
    while let Some(&block) = found.get_index(next) {
        next += 1;
        let tangled = Obstacle::Tangled(module.terminator(block));
        if block == exit {
            continue;
        }
        let goes_out = module
            .successors(block)
            .any(|to| to == entry || forest.with_header(to).is_some_and(|id| forest[id].contains(entry)));
        if goes_out || !matches!(module.op(module.terminator(block)), Op::Br | Op::CondBr | Op::Switch) {
            return Err(tangled);
        }
        for to in forwards(block) {
            found.insert(to);
            *waiting_for.entry(to).or_default() += 1;
        }
    }
    for &block in &found[1..] {
        if let Some(from) = module.predecessors(block).find(|from| !found.contains(from) || *from == exit) {
            return Err(Obstacle::Tangled(module.terminator(from)));
        }
    }

    let (mut order, mut ready) = (OrderedSet::default(), vec![entry]);
    while let Some(block) = ready.pop().filter(|&block| block != exit) {
        order.insert(block);
        for to in forwards(block).into_iter().rev() {
            let count = waiting_for.get_mut(&to).expect("each edge has been counted");
            *count -= 1;
            if *count == 0 {
                ready.push(to);
            }
        }
    }
    if let Some(&stuck) = found.iter().find(|&&block| block != exit && !order.contains(&block)) {
        return Err(Obstacle::Tangled(module.terminator(stuck)));
    }
    order.shift_remove(&entry);
    Ok(order)
}

/// A loop goes round while `divisor·index < end`.
struct Bound {
    end: Polynomial,
    divisor: i128,
    needs: Vec<Need>,
}

impl Reader<'_> {
    /// Works out a block's domain: that of its dominator, with what the branch there says.
    pub fn enter(&mut self, block: Block) -> Result<(), Obstacle> {
        let (module, above) = (self.module, self.dominators.idom(block).expect("the entry dominates it"));
        let innermost = self.forest.loop_of(block).map(|id| self.forest[id].header);
        let own = self.nest.loops.iter().position(|the_loop| Some(the_loop.header) == innermost);
        let tested = self.nest.loops.iter().position(|the_loop| the_loop.exiting == above);
        let mut domain = self.nest.domain(above).to_vec();
        match (tested, module.conditional_branch(above), self.nest.comparisons.get(&above)) {
            (Some(number), ..) if Some(number) == own || self.nest.loops[number].stay == block => {
                domain.extend(self.limit(number, false))
            }
            (Some(number), ..) => domain = self.nest.domain(self.nest.loops[number].entering).to_vec(),
            (None, Some((_, yes, no)), Some(comparison))
                if yes != no && module.single_predecessor(block) == Some(above) =>
            {
                domain.extend(self.constraints(&if block == yes { comparison.clone() } else { comparison.negated() }));
            }
            _ => {}
        }
        self.nest.innermost.extend(own.map(|own| (block, own)));
        if let Some(id) = self.forest.with_header(block) {
            let number = self.add_loop(&self.forest[id])?;
            self.nest.innermost.insert(block, number);
            domain.extend(self.without_extremes(&self.nest.trip(number)));
            if self.nest.loops[number].tests_last() {
                domain.extend(self.limit(number, true));
            }
        }
        self.nest.domains.insert(block, domain);
        Ok(())
    }

    /// That a loop goes round at its index, or with `is_last_too`, that it did so at the one before.
    fn limit(&self, number: usize, is_last_too: bool) -> Vec<Polynomial> {
        let CountedLoop { end, divisor, .. } = &self.nest.loops[number];
        let index = Polynomial::of(Variable::Index(number)).offset(-i128::from(is_last_too));
        self.without_extremes(&end.minus(&index.times(*divisor)).offset(-1))
    }

    fn add_loop(&mut self, the_loop: &Loop) -> Result<usize, Obstacle> {
        let (module, header, number) = (self.module, the_loop.header, self.nest.loops.len());
        let entries: Vec<Block> = module.predecessors(header).filter(|&from| !the_loop.contains(from)).collect();
        let (&[entering], Some(latch)) = (&entries[..], the_loop.latch(module)) else {
            return Err(Obstacle::Tangled(module.terminator(entries[0])));
        };
        let exits: Vec<Block> =
            the_loop.blocks.iter().copied().filter(|&block| the_loop.is_exiting(module, block)).collect();
        let is_own = |block: Block| self.forest.loop_of(block) == self.forest.loop_of(header);
        let (exiting, (condition, yes, no)) = match exits[..] {
            [only]
                if is_own(only)
                    && is_own(latch)
                    && self.dominators.dominates(only, latch)
                    && let Some(branch) = module.conditional_branch(only) =>
            {
                (only, branch)
            }
            _ => {
                return Err(Obstacle::EarlyExit(
                    module.terminator(exits.iter().copied().find(|&block| block != header).unwrap_or(latch)),
                ));
            }
        };
        let parent = the_loop.parent.and_then(|outer| self.nest.loop_of(self.forest[outer].header));
        if self.nest.ancestry(parent).len() == MAX_DEPTH {
            return Err(Obstacle::TooDeep);
        }

        let (first, counters) = self.counters(the_loop, [entering, latch], condition, Variable::Index(number));
        let (stay, exit) = if the_loop.contains(yes) { (yes, no) } else { (no, yes) };
        let bound =
            self.bound(the_loop, (condition, stay == yes), exiting, (&first, &counters), Variable::Index(number));
        let Some(Bound { end, divisor, mut needs }) = bound else {
            let is_loaded = |inst: &Inst| {
                matches!(module.op(*inst), Op::Load(_)) && module.block_of(*inst) == exiting && exiting != latch
            };
            return Err(the_loop
                .insts(module)
                .find(is_loaded)
                .map_or(Obstacle::Uncounted(module.terminator(exiting)), Obstacle::LoadedBound));
        };
        if exiting == latch {
            // Its first trip is made whatever the test says. That fits the domain only if the test would have allowed it.
            let room = end.minus(&first.times(divisor)).offset(divisor - 1);
            let at_least_one = self.without_extremes(&room).into_iter().map(|polynomial| Need {
                polynomial,
                range: Interval::new(0, UNBOUNDED),
                block: entering,
            });
            needs.extend(at_least_one);
        }
        self.nest.loops.push(CountedLoop {
            header,
            entering,
            latch,
            exiting,
            stay,
            exit,
            parent,
            first,
            end,
            divisor,
            counters,
            needs,
        });
        Ok(number)
    }

    /// The loop's first index, and its counters.
    fn counters(
        &mut self,
        the_loop: &Loop,
        [entering, latch]: [Block; 2],
        test: Value,
        index: Variable,
    ) -> (Polynomial, Vec<Counter>) {
        let module = self.module;
        let mut counters = Vec::new();
        for phi in module.phis(the_loop.header) {
            let [start, next] = [entering, latch]
                .map(|from| module.incoming_from(phi, from).expect("a phi has an entry for each edge"));
            if let Some((step, never_wraps)) = self.step(the_loop, phi, next) {
                counters.push(Counter { phi, step, never_wraps, form: self.form(start, entering) });
            }
        }
        let is_index = |counter: &&Counter| {
            let is_integer = module.width_of(counter.phi).is_some();
            is_integer
                && counter.step.as_constant() == Some(1)
                && counter.form.polynomial.is_linear()
                && leads_to(module, counter.phi, test)
        };
        let first = counters.iter().find(is_index).map(|counter| counter.form.polynomial.clone()).unwrap_or_default();
        for counter in &mut counters {
            counter.form.polynomial =
                counter.form.polynomial.plus(&Polynomial::of(index).minus(&first).product(&counter.step));
            counter.form.is_exact &= counter.never_wraps;
        }
        counters.retain(|counter| !counter.form.polynomial.is_lost());
        self.forms.extend(counters.iter().map(|counter| (counter.phi.into(), counter.form.clone())));
        (first, counters)
    }

    /// What leads from a phi to its next value, if that only adds symbols. And whether that is poison if it wraps.
    fn step(&mut self, the_loop: &Loop, phi: Inst, mut next: Value) -> Option<(Polynomial, bool)> {
        let (module, width) = (self.module, self.width(phi.into())?);
        let (mut step, mut never_wraps) = (Polynomial::default(), true);
        for _ in 0..MAX_INCREMENTS {
            if next == phi.into() {
                return Some((step.clone(), never_wraps && step.as_constant().is_some()));
            }
            let (op, flags, operands) = module.as_operation(next).filter(|_| the_loop.defines(module, next))?;
            let (before, added) = match (op, operands) {
                (Op::Binary(BinaryOp::Add), &[a, b]) if self.is_invariant(a) => (b, vec![(a, 1)]),
                (Op::Binary(BinaryOp::Add), &[a, b]) => (a, vec![(b, 1)]),
                (Op::Binary(BinaryOp::Sub), &[a, b]) => (a, vec![(b, -1)]),
                (Op::Gep(source), [base, indices @ ..]) => {
                    let (constant, scaled) = module.gep_offset(source, indices)?;
                    step = step.offset(constant.into());
                    (*base, scaled.into_iter().map(|(index, stride)| (index, stride.into())).collect())
                }
                _ => return None,
            };
            for (value, factor) in added {
                if !self.is_invariant(value) {
                    return None;
                }
                let is_extended = self.width(value)? < width;
                let form = if is_extended {
                    self.very_value(value, true, self.nest.entry)
                } else {
                    self.form(value, self.nest.entry)
                };
                if !form.needs.is_empty() {
                    return None;
                }
                never_wraps &= form.is_exact;
                step = step.plus(&form.polynomial.times(factor));
            }
            never_wraps &= flags.intersects(Flags::NSW | Flags::INBOUNDS | Flags::NUSW);
            next = before;
        }
        None
    }

    fn bound(
        &mut self,
        the_loop: &Loop,
        (condition, stays): (Value, bool),
        exiting: Block,
        counting: (&Polynomial, &[Counter]),
        index: Variable,
    ) -> Option<Bound> {
        let module = self.module;
        let (Op::ICmp(predicate), _, &[mut a, mut b]) = module.as_operation(condition)? else { return None };
        self.width(a)?;
        let mut predicate = if stays { predicate } else { predicate.negated() };
        if predicate == IntPredicate::Ugt {
            (predicate, a, b) = (IntPredicate::Ult, b, a);
        }
        let (left, right) = (self.form(a, exiting), self.form(b, exiting));
        let excess = left.polynomial.minus(&right.polynomial);
        let mut bound = match predicate {
            IntPredicate::Ne => {
                self.until_zero(Form { polynomial: excess, ..left }, right.needs, a, counting, (index, exiting))?
            }
            // Without a sign, `x - 1 < x` unless `x` is zero.
            IntPredicate::Ult if excess.as_constant() == Some(-1) => {
                self.until_zero(right, left.needs, b, counting, (index, exiting))?
            }
            _ => {
                if !excess.is_linear() {
                    // A bound such as `n * n` does better as a symbol of its own.
                    for side in [a, b] {
                        if self.is_invariant(side) {
                            let symbol = self.opaque(side);
                            self.forms.insert(side, symbol);
                        }
                    }
                }
                let comparison =
                    self.comparison(condition, exiting).filter(|it| it.relation == Relation::AtLeastZero)?;
                let room = if stays { comparison } else { comparison.negated() };
                let end = room.polynomial.with(index, &Polynomial::default()).offset(1);
                Bound { end, divisor: -room.polynomial.coefficient(index).as_constant()?, needs: room.needs }
            }
        };
        let varies =
            |variable| matches!(variable, Variable::Local(local) if the_loop.defines(module, self.nest.locals[local]));
        if !(1..1 << 31).contains(&bound.divisor) || !bound.end.is_linear() || bound.end.mentions(varies) {
            return None;
        }
        // `4·i < 4·n + 1` says `i < n + 1`.
        let (whole, rest) = bound.end.divided_by(&Polynomial::constant(bound.divisor));
        if let Some(rest) = rest.as_constant() {
            (bound.end, bound.divisor) = (whole.offset((rest + bound.divisor - 1).div_euclid(bound.divisor)), 1);
        }
        Some(bound)
    }

    /// For a loop that ends when the lowest bits of a difference are zero. `like` is as wide as that.
    fn until_zero(
        &mut self,
        difference: Form,
        mut needs: Vec<Need>,
        like: Value,
        (first, counters): (&Polynomial, &[Counter]),
        (index, exiting): (Variable, Block),
    ) -> Option<Bound> {
        let (module, width) = (self.module, self.width(like)?);
        add_needs(&mut needs, difference.needs);
        let slope = difference.polynomial.coefficient(index).as_constant().filter(|&slope| slope != 0)?;
        let end = difference.polynomial.with(index, &Polynomial::default()).times(-slope.signum());
        let (header, divisor) = (module.block_of(counters.first()?.phi), slope.abs());
        let entering =
            module.predecessors(header).find(|&from| self.nest.domains.contains_key(&from) && from != exiting)?;
        if end.divided_by(&Polynomial::constant(divisor)).1.as_constant() == Some(0) {
            // It must get to zero without going past it, or all the way round.
            needs.push(Need {
                polynomial: end.minus(&first.times(divisor)),
                range: numbers_of(width, false),
                block: entering,
            });
            return Some(Bound { end, divisor, needs });
        }
        // The countdown of an unrolled loop. Nothing here shows that its steps meet zero, which no test can make up for.
        let is_countdown =
            |counter: &&Counter| difference.polynomial.minus(&counter.form.polynomial).as_constant() == Some(slope);
        let start = module.incoming_from(counters.iter().find(is_countdown).filter(|_| slope < 0)?.phi, entering)?;
        needs.push(Need { polynomial: Polynomial::of(Variable::Lost), range: Interval::only(0), block: entering });
        self.nest.unsigned.insert(start);
        Some(Bound { end: self.opaque(start).polynomial.plus(&first.offset(-1).times(divisor)), divisor, needs })
    }
}

/// Whether a test is computed from a phi by a few steps of arithmetic.
fn leads_to(module: &Module, phi: Inst, test: Value) -> bool {
    let (mut seen, mut next) = (OrderedSet::from_iter([test]), 0);
    while let Some(&value) = seen.get_index(next).filter(|_| next < MAX_INCREMENTS) {
        next += 1;
        if let Some((Op::ICmp(_) | Op::Binary(_) | Op::Cast(_), _, operands)) = module.as_operation(value) {
            seen.extend(operands);
        }
    }
    seen.contains(&Value::Inst(phi))
}
