//! Addresses and subscripts as affine functions of the numbers of trips that the loops of a nest have made.
//!
//! `&a[i][j + 1]`, in rows of `n` words, is `a + 4 + 4·n·I + 4·J`. Such a form always equals its value modulo the
//! value's width. It is *exact* if it equals the signed value itself, which is what lets it be extended and compared.

use liftlab_ir::{BinaryOp, CastOp, Flags, Inst, Int, IntPredicate, Map, Module, Op, Value};

use crate::induction::Induction;
use crate::{Expr, LoopForest, LoopId, TripCount};

/// How many instructions one form may look through. This bounds both recursion and the form's size.
const LOOK_THROUGH: u32 = 160;
/// Stands for a bound that is not known. Sums of many such bounds still fit.
pub(crate) const UNBOUNDED: i128 = 1 << 100;

/// A product of values that the nest leaves alone, and perhaps of one loop's trip number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Monomial {
    pub symbols: Vec<Expr>,
    pub trip: Option<LoopId>,
}

impl PartialEq for Monomial {
    fn eq(&self, other: &Self) -> bool {
        let count = |symbols: &[Expr], symbol| symbols.iter().filter(|&other| other == symbol).count();
        let same_symbols = self.symbols.iter().all(|s| count(&self.symbols, s) == count(&other.symbols, s));
        self.trip == other.trip && self.symbols.len() == other.symbols.len() && same_symbols
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Affine {
    pub terms: Vec<(i128, Monomial)>,
    pub is_exact: bool,
}

impl Affine {
    fn term(factor: i128, monomial: Monomial) -> Affine {
        Affine { terms: Vec::from_iter((factor != 0).then_some((factor, monomial))), is_exact: true }
    }

    fn constant(value: impl Into<i128>) -> Affine {
        Affine::term(value.into(), Monomial::default())
    }

    fn symbol(expr: Expr) -> Affine {
        Affine::term(1, Monomial { symbols: vec![expr], trip: None })
    }

    pub fn factor_of(&self, monomial: &Monomial) -> i128 {
        self.terms.iter().find(|term| term.1 == *monomial).map_or(0, |term| term.0)
    }

    fn plus(mut self, other: Affine) -> Affine {
        for (factor, monomial) in other.terms {
            match self.terms.iter_mut().find(|term| term.1 == monomial) {
                Some(term) => term.0 += factor,
                None => self.terms.push((factor, monomial)),
            }
        }
        self.terms.retain(|term| term.0 != 0);
        self.exact_if(other.is_exact)
    }

    fn minus(self, mut other: Affine) -> Affine {
        other.terms.iter_mut().for_each(|term| term.0 = -term.0);
        self.plus(other)
    }

    /// `None` if the product is not affine, or grows large.
    fn times(&self, other: &Affine) -> Option<Affine> {
        let mut product = Affine::constant(0).exact_if(self.is_exact && other.is_exact);
        for ((a, left), (b, right)) in self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| (a, b))) {
            let factor = a.checked_mul(*b).filter(|&factor| i64::try_from(factor).is_ok())?;
            let symbols = [&left.symbols[..], &right.symbols].concat();
            if left.trip.and(right.trip).is_some() || symbols.len() > 4 || product.terms.len() > 16 {
                return None;
            }
            product = product.plus(Affine::term(factor, Monomial { symbols, trip: left.trip.or(right.trip) }));
        }
        Some(product)
    }

    fn exact_if(mut self, condition: bool) -> Affine {
        self.is_exact &= condition;
        self
    }
}

/// The integers from one to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval(pub i128, pub i128);

impl Interval {
    pub fn times(self, factor: i128) -> Interval {
        let scale = |end: i128| end.saturating_mul(factor).clamp(-UNBOUNDED, UNBOUNDED);
        Interval(scale(self.0).min(scale(self.1)), scale(self.0).max(scale(self.1)))
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval(self.0 + other.0, self.1 + other.1)
    }

    /// Whether all of it can be a signed number of this width.
    pub fn fits(self, width: u32) -> bool {
        width <= 64 && -(1 << (width - 1)) <= self.0 && self.1 < 1 << (width - 1)
    }
}

/// A loop with those inside it.
pub(crate) struct Nest<'a> {
    module: &'a Module,
    forest: &'a LoopForest,
    outer: LoopId,
    /// The greatest trip number, counting from zero, of the loops that have one.
    last_trips: Map<LoopId, i128>,
}

impl<'a> Nest<'a> {
    pub fn new(module: &'a Module, forest: &'a LoopForest, outer: LoopId) -> Self {
        let mut nest = Nest { module, forest, outer, last_trips: Map::default() };
        let mut pending = vec![outer];
        while let Some(id) = pending.pop() {
            nest.last_trips.extend(nest.last_trip(id).map(|last| (id, last)));
            pending.extend(&forest[id].children);
        }
        nest
    }

    /// The numbers that a trip of a loop can have.
    pub fn trips(&self, id: LoopId) -> Interval {
        Interval(0, self.last_trips.get(&id).copied().unwrap_or(UNBOUNDED))
    }

    pub fn form(&self, value: Value) -> Option<Affine> {
        Reading { nest: self, open_phis: Vec::new(), budget: LOOK_THROUGH }.read(value)
    }

    /// A form that no trip number but the first exceeds: `n - 1` for `for (j = 0; j < n; j++)`.
    pub fn symbolic_last_trip(&self, id: LoopId) -> Option<Affine> {
        let (predicate, counter, bound) = self.latch_test(id)?;
        let trip = Affine::term(1, Monomial { symbols: Vec::new(), trip: Some(id) });
        let last = self.form(bound)?.minus(self.form(counter)?).plus(trip);
        let is_fixed = last.is_exact && last.terms.iter().all(|term| term.1.trip.is_none());
        let is_only_exit = self.forest[id].blocks.iter().filter(|&&b| self.forest[id].is_exiting(self.module, b));
        let stops = predicate == IntPredicate::Slt || (predicate == IntPredicate::Ne && is_only_exit.count() == 1);
        (is_fixed && stops).then_some(last)
    }

    /// The loop goes on while `counter predicate bound`.
    fn latch_test(&self, id: LoopId) -> Option<(IntPredicate, Value, Value)> {
        let the_loop = &self.forest[id];
        let (condition, yes, no) = self.module.conditional_branch(the_loop.latch(self.module)?)?;
        let (Op::ICmp(predicate), _, &[a, b]) = self.module.as_operation(condition)? else { return None };
        let predicate = if yes == the_loop.header { predicate } else { predicate.negated() };
        let test = if the_loop.defines(self.module, a) { (predicate, a, b) } else { (predicate.swapped(), b, a) };
        (the_loop.contains(yes) != the_loop.contains(no)).then_some(test)
    }

    fn last_trip(&self, id: LoopId) -> Option<i128> {
        let (module, the_loop) = (self.module, &self.forest[id]);
        let count = TripCount::of_exit(module, the_loop, the_loop.latch(module)?).ok()?;
        if let Some(most) = count.at_most {
            return Some(most.into());
        }
        // A counter that goes up by one while it is less than something never reaches the greatest number.
        let (predicate, counter, _) = self.latch_test(id)?;
        let induction = Induction::of(module, the_loop)?;
        let counter = induction.expr(counter).filter(|expr| induction.step(expr).is_some_and(|step| step.is_one()))?;
        let first = induction.on_entry(&counter).as_constant()?.to_i64().filter(|&first| first >= 0)?;
        let bits = match predicate {
            IntPredicate::Slt => counter.width() - 1,
            IntPredicate::Ult => counter.width(),
            _ => return None,
        };
        (bits < 64).then(|| (1 << bits) - 1 - i128::from(first))
    }

    /// What a form without symbols can come to.
    fn range(&self, form: &Affine) -> Option<Interval> {
        form.terms.iter().try_fold(Interval(0, 0), |sum, (factor, monomial)| {
            let values = monomial.trip.map_or(Interval(1, 1), |id| self.trips(id));
            monomial.symbols.is_empty().then(|| sum.plus(values.times(*factor)))
        })
    }
}

/// Turns instructions into a form.
struct Reading<'a> {
    nest: &'a Nest<'a>,
    /// The phis whose steps are being worked out. Each stands for itself meanwhile.
    open_phis: Vec<Value>,
    budget: u32,
}

impl Reading<'_> {
    fn read(&mut self, value: Value) -> Option<Affine> {
        let Nest { module, forest, outer, .. } = *self.nest;
        let closed = Expr::value(module, value)?;
        if let Some(constant) = closed.as_constant() {
            return constant.to_i64().map(Affine::constant);
        }
        self.budget = self.budget.checked_sub(1)?;
        if self.open_phis.contains(&value) {
            return Some(Affine::symbol(closed));
        }
        match self.open(value, closed.width()) {
            Some(mut form) => {
                form.is_exact |= self.nest.range(&form).is_some_and(|range| range.fits(closed.width()));
                Some(form)
            }
            None => {
                let induction = Induction::of(module, &forest[outer])?;
                induction.expr(value).filter(|expr| induction.is_invariant(expr)).map(Affine::symbol)
            }
        }
    }

    fn open(&mut self, value: Value, width: u32) -> Option<Affine> {
        let module = self.nest.module;
        let (op, flags, operands) = module.as_operation(value)?;
        let form = match (op, operands) {
            (Op::Binary(BinaryOp::Or), &[a, b]) if flags.contains(Flags::DISJOINT) => {
                return Some(self.read(a)?.plus(self.read(b)?));
            }
            (Op::Binary(BinaryOp::Add), &[a, b]) => self.read(a)?.plus(self.read(b)?),
            (Op::Binary(BinaryOp::Sub), &[a, b]) => self.read(a)?.minus(self.read(b)?),
            (Op::Binary(BinaryOp::Mul), &[a, b]) => self.read(a)?.times(&self.read(b)?)?,
            (Op::Binary(BinaryOp::Shl), &[a, b]) => {
                let amount = module.as_int(b).and_then(Int::to_u64).filter(|&amount| amount < 62)?;
                self.read(a)?.times(&Affine::constant(1i64 << amount))?
            }
            (Op::Cast(CastOp::Trunc), &[a]) => self.read(a)?,
            (Op::Cast(CastOp::SExt), &[a]) => return self.read(a).filter(|form| form.is_exact),
            (Op::Cast(CastOp::ZExt), &[a]) => return self.zero_extended(a, flags),
            (Op::Gep(_), _) => return self.address(value, width),
            (Op::Phi, _) => return self.counter(value.as_inst()?),
            _ => return None,
        };
        Some(form.exact_if(flags.contains(Flags::NSW)))
    }

    fn zero_extended(&mut self, narrow: Value, flags: Flags) -> Option<Affine> {
        let (form, width) = (self.read(narrow)?, self.nest.module.width_of(narrow)?);
        let is_in_range = self.nest.range(&form).is_some_and(|range| range.0 >= 0 && range.fits(width + 1));
        (is_in_range || (form.is_exact && flags.contains(Flags::NNEG))).then_some(Affine { is_exact: true, ..form })
    }

    fn address(&mut self, value: Value, width: u32) -> Option<Affine> {
        let module = self.nest.module;
        let (Op::Gep(source), flags, [base, indices @ ..]) = module.as_operation(value)? else { return None };
        let space = module.types.address_space(module.type_of(value))?;
        let (constant, scaled) =
            module.gep_offset(source, indices).filter(|_| module.layout().index_bits(space) == width)?;
        let mut form = self.read(*base)?.plus(Affine::constant(constant));
        for (index, stride) in scaled {
            let index_width = module.width_of(index)?;
            let index = self.read(index).filter(|index| index.is_exact || index_width >= width)?;
            form = form.plus(index.times(&Affine::constant(stride))?);
        }
        Some(form.exact_if(flags.intersects(Flags::INBOUNDS | Flags::NUSW)))
    }

    /// A phi of a header in the nest that changes by the same amount on every trip.
    fn counter(&mut self, phi: Inst) -> Option<Affine> {
        let Nest { module, forest, outer, .. } = *self.nest;
        let id = forest.with_header(module.block_of(phi)).filter(|&id| forest[outer].contains(forest[id].header))?;
        let Induction { preheader, latch, .. } = Induction::of(module, &forest[id])?;
        self.open_phis.push(phi.into());
        let next = module.incoming_from(phi, latch).and_then(|next| self.read(next));
        let step = next.zip(self.read(phi.into())).map(|(next, itself)| next.minus(itself));
        self.open_phis.pop();
        let varies = |symbol: &Expr| symbol.any_value(&|value| forest[outer].defines(module, value));
        let step = step.filter(|step| !step.terms.iter().any(|term| term.1.symbols.iter().any(varies)))?;
        let trip = Affine::term(1, Monomial { symbols: Vec::new(), trip: Some(id) });
        Some(self.read(module.incoming_from(phi, preheader)?)?.plus(step.times(&trip)?))
    }
}
