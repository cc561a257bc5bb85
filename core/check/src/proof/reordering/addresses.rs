//! An address as a polynomial in the indices, so that the solver need not multiply bits.

use liftlab_ir::{BinaryOp, CastOp, Flags, Inst, Map, Op, Value};
use liftlab_solver::Term;

use super::polynomial::Polynomial;
use super::walk::Walk;
use super::{Proof, Result, gap};
use crate::proof::claim::Side::Source;
use crate::prover::Effort;

/// Unless the value is poison, its bits are the lowest bits of the polynomial.
#[derive(Clone)]
pub(super) struct Number {
    pub polynomial: Polynomial,
    /// Whether the polynomial is then the very value: a signed one for an integer, and an unsigned one for a pointer.
    pub is_exact: bool,
}

/// Of the values of one walk of the source.
pub(super) type Numbers = Map<Value, Number>;

impl Proof<'_> {
    pub(super) fn number(&mut self, walk: &Walk, numbers: &mut Numbers, root: Value) -> Result<Number> {
        let mut waiting = vec![root];
        while let Some(&value) = waiting.last() {
            self.world.spend(1)?;
            let parts = self.parts(value);
            if let Some(&unknown) = parts.iter().find(|part| !numbers.contains_key(*part)) {
                waiting.push(unknown);
                continue;
            }
            if !numbers.contains_key(&value) {
                let parts: Vec<(Value, Number)> =
                    parts.into_iter().map(|part| (part, numbers[&part].clone())).collect();
                let number = match value {
                    Value::Inst(inst) if !parts.is_empty() => self.combine(walk, inst, &parts)?,
                    _ => self.opaque(walk, value)?,
                };
                numbers.insert(value, number);
            }
            waiting.pop();
        }
        Ok(numbers[&root].clone())
    }

    /// What a value is made from, if it is made by arithmetic that polynomials have.
    fn parts(&self, value: Value) -> Vec<Value> {
        let region = self.region(Source);
        let (module, Value::Inst(inst)) = (region.module, value) else { return Vec::new() };
        let is_shift_by_constant = || {
            module.as_int(module.operands(inst)[1]).is_some_and(|amount| amount.to_u64().is_some_and(|bits| bits < 64))
        };
        let is_arithmetic = match module.op(inst) {
            Op::Phi => {
                let own =
                    region.loops.get(&module.block_of(inst)).filter(|the_loop| the_loop.counters.contains_key(&inst));
                return Vec::from_iter(own.and_then(|the_loop| module.incoming_from(inst, the_loop.entering)));
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) | Op::Gep(_) => true,
            Op::Cast(CastOp::SExt | CastOp::ZExt | CastOp::Trunc) => true,
            Op::Binary(BinaryOp::Or) => module.flags(inst).contains(Flags::DISJOINT),
            Op::Binary(BinaryOp::Shl) => is_shift_by_constant(),
            _ => false,
        };
        if is_arithmetic { module.operands(inst).to_vec() } else { Vec::new() }
    }

    fn bits_of(&mut self, walk: &Walk, value: Value) -> Result<Term> {
        match self.value(walk, value)?[..] {
            [only] => Ok(only.bits),
            _ => gap("an address is made from a vector"),
        }
    }

    fn opaque(&mut self, walk: &Walk, value: Value) -> Result<Number> {
        let bits = self.bits_of(walk, value)?;
        let polynomial = match self.region(Source).module.width_of(value) {
            Some(_) => Polynomial::signed(self.world, bits),
            None => Polynomial::unsigned(self.world, bits),
        };
        Ok(Number { polynomial, is_exact: true })
    }

    /// A flag such as `nsw` makes the value poison unless it is exact.
    fn combine(&mut self, walk: &Walk, inst: Inst, parts: &[(Value, Number)]) -> Result<Number> {
        let region = self.region(Source);
        let (module, flags) = (region.module, region.module.flags(inst));
        let (first, last) = (&parts[0].1.polynomial, &parts[parts.len() - 1].1.polynomial);
        let mut is_exact = flags.intersects(Flags::NSW | Flags::DISJOINT) && parts.iter().all(|part| part.1.is_exact);
        let polynomial = match module.op(inst) {
            Op::Binary(BinaryOp::Add | BinaryOp::Or) => first.plus(1, last)?,
            Op::Binary(BinaryOp::Sub) => first.plus(-1, last)?,
            Op::Binary(BinaryOp::Mul) => first.times(last)?,
            Op::Binary(_) => {
                let amount = module.as_int(parts[1].0).expect("a shift is by a constant").low_u64();
                first.times(&Polynomial::constant(1 << amount))?
            }
            Op::Cast(CastOp::Trunc) => first.clone(),
            Op::Cast(op) => {
                let is_signed = op == CastOp::SExt || flags.contains(Flags::NNEG);
                let Some(polynomial) = self.read(walk, inst, &parts[0], is_signed)? else {
                    return if is_signed { self.opaque(walk, parts[0].0) } else { self.opaque(walk, inst.into()) };
                };
                is_exact = true;
                polynomial
            }
            Op::Gep(_) => return self.element_address(walk, inst, parts),
            _ => {
                let header = module.block_of(inst);
                let counter = region.loops[&header].counters[&inst];
                is_exact = counter.is_exact && parts[0].1.is_exact;
                let trip = &walk.trips[&header];
                first.plus(1, &trip.steps[&inst].times(&trip.number)?)?
            }
        };
        Ok(Number { polynomial, is_exact })
    }

    fn element_address(&mut self, walk: &Walk, gep: Inst, parts: &[(Value, Number)]) -> Result<Number> {
        let module = self.region(Source).module;
        let Op::Gep(source) = module.op(gep) else { unreachable!("the caller has looked") };
        // The constant comes wrapped to 64 bits. Small indices in small types have not wrapped it.
        let is_small = |&index: &Value| {
            module.as_int(index).is_none_or(|index| index.to_i64().is_some_and(|index| index.unsigned_abs() < 1 << 28))
        };
        let indices = &module.operands(gep)[1..];
        let is_plain = indices.len() <= 8 && indices.iter().all(is_small) && module.types.alloc_size(source) < 1 << 31;
        let Some((constant, scaled)) = module.gep_offset(source, indices) else { return self.opaque(walk, gep.into()) };

        let mut address = parts[0].1.polynomial.offset(constant.into())?;
        let mut is_exact =
            is_plain && parts[0].1.is_exact && module.flags(gep).intersects(Flags::INBOUNDS | Flags::NUSW);
        for (index, stride) in scaled {
            let part = parts.iter().find(|part| part.0 == index).expect("an index is an operand");
            let is_extended = module.width_of(index) < Some(self.world.pointer_bits);
            let polynomial = match is_exact || is_extended {
                false => part.1.polynomial.clone(),
                true if let Some(polynomial) = self.read(walk, gep, part, true)? => polynomial,
                true => self.opaque(walk, index)?.polynomial,
            };
            is_exact &= stride < 1 << (self.world.pointer_bits - 1);
            address = address.plus(stride.into(), &polynomial)?;
        }
        Ok(Number { polynomial: address, is_exact })
    }

    /// An operand's polynomial, if that is its very value, with a sign or without, wherever its user runs.
    fn read(
        &mut self,
        walk: &Walk,
        user: Inst,
        (value, number): &(Value, Number),
        is_signed: bool,
    ) -> Result<Option<Polynomial>> {
        let module = self.region(Source).module;
        if number.is_exact && is_signed {
            return Ok(Some(number.polynomial.clone()));
        }
        let (Some(width @ ..=64), true) = (module.width_of(*value), self.region(Source).holds(user)) else {
            return Ok(None);
        };
        let mut premises = [self.premises.clone(), self.lemmas(&[&number.polynomial])?].concat();
        premises.push(walk.reached[&module.block_of(user)]);
        if number.is_exact {
            premises.push(self.products.fits(self.world, &number.polynomial, width, true)?);
        }
        let fits = self.products.fits(self.world, &number.polynomial, width, is_signed)?;
        Ok(self.prover.proves(self.world, &premises, fits, Effort::Slight).then(|| number.polynomial.clone()))
    }

    /// What helps to compare some polynomials that have products, or to bound one.
    pub(super) fn lemmas(&mut self, polynomials: &[&Polynomial]) -> Result<Vec<Term>> {
        if polynomials.iter().all(|polynomial| polynomial.degree() <= 1) {
            return Ok(Vec::new());
        }
        let outside = Walk::new(Source, None);
        let mut pairs = Vec::new();
        for (a, b) in &self.claim.factors {
            pairs.push((self.formula(&outside, a)?, self.formula(&outside, b)?));
        }
        // The longest rows come first. What they leave of an address is a sum of the shorter ones.
        let mut rests: Vec<Polynomial> = polynomials.iter().map(|&polynomial| polynomial.clone()).collect();
        for row in &self.claim.rows {
            let length = self.formula(&outside, &row.length)?;
            let counts: Vec<Polynomial> = rests.iter().map(|rest| rest.multiple_of(&length)).collect();
            for (rest, count) in rests.iter_mut().zip(&counts) {
                for least in &row.least {
                    pairs.push((count.plus(-1, &self.formula(&outside, least)?)?, length.clone()));
                }
                for most in &row.most {
                    pairs.push((self.formula(&outside, most)?.plus(-1, count)?, length.clone()));
                }
                if length.degree() > 1 {
                    *rest = rest.plus(-1, &count.times(&length)?)?;
                }
            }
            if let [a, b] = &counts[..]
                && a != b
            {
                // Two places in different rows are a row apart, or two if they are counted from different ends.
                let apart = a.plus(-1, b)?.in_its_units();
                for (sign, rows) in [1, -1].into_iter().flat_map(|sign| (-1..=2).map(move |rows| (sign, rows))) {
                    pairs.push((Polynomial::constant(-rows).plus(sign, &apart)?, length.clone()));
                }
            }
        }
        pairs.iter().map(|(a, b)| self.products.sign_lemma(self.world, a, b)).collect()
    }

    /// The tests before the region multiply bits. This says that they get the lowest bits of the true products.
    pub(super) fn products_outside(&mut self) -> Result<Vec<Term>> {
        let region = self.region(Source);
        let (module, outside) = (region.module, Walk::new(Source, None));
        let (mut numbers, mut facts) = (Numbers::default(), Vec::new());
        for inst in region.program.flow.dominators_of(region.entry).into_iter().flat_map(|block| module.insts(block)) {
            let is_product = module.op(inst) == Op::Binary(BinaryOp::Mul)
                && !module.operands(inst).iter().any(|factor| factor.is_constant());
            let (Some(width @ ..=64), true) = (module.width_of(inst), is_product) else { continue };
            // One that is too large for a polynomial is none that a test needs.
            let Ok(number) = self.number(&outside, &mut numbers, inst.into()) else { continue };
            let Ok(product) = self.products.term(self.world, &number.polynomial) else { continue };
            let (value, lowest) = (self.value(&outside, inst.into())?[0], self.world.trunc(product, width));
            let is_same = self.world.eq(value.bits, lowest);
            facts.push(self.world.or(value.poison, is_same));
        }
        Ok(facts)
    }
}
