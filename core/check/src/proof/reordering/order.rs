//! Runs that depend on each other keep their order.
//!
//! For each two accesses of which one writes, the solver is asked for two runs that touch one byte, and that come in one
//! order in the source and in the other in the target. An answer is a dependence that the step has reversed.

use liftlab_ir::{Inst, Map, Op, Value};
use liftlab_solver::{Answer, Term};

use super::addresses::Numbers;
use super::polynomial::Polynomial;
use super::walk::Walk;
use super::{Flaw, Proof, Result, gap};
use crate::proof::claim::Side::{self, Source, Target};
use crate::prover::Effort;
use crate::testing::Input;

/// Any run of a statement in the source.
struct Run {
    walk: Walk,
    numbers: Numbers,
    /// Where it is on each side.
    indices: [Vec<Polynomial>; 2],
}

/// Whether each condition can hold. A load and a store of one place ask the same.
type Answers = Map<Term, Option<bool>>;

/// An input is looked for among arguments of so many bits, the smallest first.
const ARGUMENT_BITS: [u32; 8] = [3, 5, 7, 9, 11, 13, 15, 17];

impl Proof<'_> {
    pub(super) fn check_order(&mut self) -> Result<()> {
        let module = self.region(Source).module;
        let (mut effects, mut earlier, mut later) = (Vec::new(), Vec::new(), Vec::new());
        for statement in 0..self.statements.len() {
            let has_effect = |pair: &&[Inst; 2]| {
                module.is_simple_access(pair[0]) || self.accumulators.updated_by(Source, pair[0]).is_some()
            };
            let own: Vec<[Inst; 2]> = self.statements[statement].matches.iter().filter(has_effect).copied().collect();
            if !own.is_empty() {
                effects.extend(own.into_iter().map(|pair| (pair, earlier.len())));
                earlier.push(self.any_run(statement)?);
                later.push(self.any_run(statement)?);
            }
        }
        if !self.claim.rows.is_empty() {
            let products = self.products_outside()?;
            self.premises.extend(products);
        }
        let mut answers = Answers::default();
        for &(a, first) in &effects {
            for &(b, second) in &effects {
                self.world.spend(1)?;
                self.check_pair([(a, &mut earlier[first]), (b, &mut later[second])], &mut answers)?;
            }
        }
        Ok(())
    }

    /// If a run of `a` comes before one of `b` in the source and they clash, it does so in the target too.
    fn check_pair(
        &mut self,
        [(a, first), (b, second)]: [([Inst; 2], &mut Run); 2],
        answers: &mut Answers,
    ) -> Result<()> {
        let module = self.region(Source).module;
        let may_clash = self.may_clash([(a[0], first), (b[0], second)])?;
        if may_clash == self.world.no {
            return Ok(());
        }
        let both_run =
            self.world.and(first.walk.reached[&module.block_of(a[0])], second.walk.reached[&module.block_of(b[0])]);
        let orders = [
            self.precedes(Source, [(a[0], first), (b[0], second)])?,
            self.precedes(Target, [(b[1], second), (a[1], first)])?,
        ];
        let are_swapped = self.world.all(&[both_run, orders[0], orders[1]]);
        // Many pairs keep their order whatever they touch, which is a much smaller question.
        if self.ask(&[], are_swapped, Effort::Slight, answers) == Some(false) {
            return Ok(());
        }
        if !module.is_simple_access(a[0]) {
            return gap(format!("the updates `{}` may come in another order", module.show(a[0])));
        }

        let (overlap, [one, other]) = self.overlap([(a[0], &mut *first), (b[0], &mut *second)])?;
        // Two arrays that a test has shown to be apart are so in any order, which is a smaller question too.
        let can_meet = self.world.all(&[both_run, overlap]);
        if may_clash != self.world.yes {
            let bounds = [self.premises.clone(), self.lemmas(&[&one])?, self.lemmas(&[&other])?].concat();
            if self.ask(&bounds, can_meet, Effort::Full, answers) == Some(false) {
                return Ok(());
            }
        }
        let premises = [self.premises.clone(), self.lemmas(&[&one, &other])?].concat();
        let is_reversed = self.world.all(&[are_swapped, may_clash, overlap]);
        let (proviso, input) = match self.ask(&premises, is_reversed, Effort::Full, answers) {
            Some(false) => return Ok(()),
            Some(true) => ("", self.input(&premises, is_reversed, a[0], first)?),
            None => (", as far as the solver's budget can tell", None),
        };
        let (one, other) = (module.show_inst(a[0]), module.show_inst(b[0]));
        let why = format!("`{one}` and `{other}` may touch one byte, and have changed places{proviso}");
        Err(Flaw::Gap(why, input.map(Box::new)))
    }

    /// Whether a condition can hold, if the solver can tell.
    fn ask(&mut self, premises: &[Term], condition: Term, effort: Effort, answers: &mut Answers) -> Option<bool> {
        *answers.entry(condition).or_insert_with(|| match self.prover.find(self.world, premises, condition, effort) {
            Answer::Sat(_) => Some(true),
            Answer::Unsat => Some(false),
            Answer::Unknown(_) => None,
        })
    }

    fn any_run(&mut self, statement: usize) -> Result<Run> {
        let own = self.statements[statement].loops[Source as usize];
        let walk = self.walk(Source, own, None)?;
        let indices = [self.indices_at(&walk, own), self.mapped(&walk, statement)?];
        Ok(Run { walk, numbers: Numbers::default(), indices })
    }

    fn pointer(&self, access: Inst) -> Value {
        self.region(Source).module.accessed_pointer(access).expect("it is a load or a store")
    }

    /// Whether two runs work on one allocation and one writes, or update one accumulator whose order matters.
    fn may_clash(&mut self, [(a, first), (b, second)]: [(Inst, &Run); 2]) -> Result<Term> {
        let module = self.region(Source).module;
        match [a, b].map(|inst| self.accumulators.updated_by(Source, inst)) {
            [Some(one), Some(other)] => {
                Ok(self.world.bool(one.accumulator == other.accumulator && !self.accumulators.commutes(one)))
            }
            [None, None] if [a, b].iter().any(|&inst| matches!(module.op(inst), Op::Store(_))) => {
                let (one, other) =
                    (self.value(&first.walk, self.pointer(a))?, self.value(&second.walk, self.pointer(b))?);
                Ok(self.world.may_alias(one[0].provenance, other[0].provenance))
            }
            _ => Ok(self.world.no),
        }
    }

    /// The outermost loop around both in which their indices differ decides, or else the order of the instructions.
    fn precedes(&mut self, side: Side, [(a, first), (b, second)]: [(Inst, &Run); 2]) -> Result<Term> {
        let region = self.region(side);
        let module = region.module;
        let [around_a, around_b] = [a, b].map(|inst| region.loops_around(Some(module.block_of(inst))));
        let shared = around_a.iter().zip(&around_b).take_while(|(one, other)| one == other).count();
        let place = |inst| (region.program.flow.position(module.block_of(inst)), region.program.slot(inst));
        let mut precedes = self.world.bool(place(a) < place(b));
        for (one, other) in first.indices[side as usize].iter().zip(&second.indices[side as usize]).take(shared).rev() {
            let is_no_later = self.products.is_below(self.world, one, 0, other)?;
            let either = [self.products.is_below(self.world, one, 1, other)?, self.world.and(is_no_later, precedes)];
            precedes = self.world.any(&either);
        }
        Ok(precedes)
    }

    /// Whether two accesses have a byte in common, and their addresses. An access is undefined if its
    /// address is poison, so the polynomials hold.
    fn overlap(&mut self, accesses: [(Inst, &mut Run); 2]) -> Result<(Term, [Polynomial; 2])> {
        let module = self.region(Source).module;
        let (mut addresses, mut sizes, mut are_exact) = (Vec::new(), Vec::new(), true);
        for (access, run) in accesses {
            let number = self.number(&run.walk, &mut run.numbers, self.pointer(access))?;
            let moved = if let [stored, _] = *module.operands(access) { stored } else { access.into() };
            sizes.push(i128::from(module.types.store_size(module.type_of(moved))));
            are_exact &= number.is_exact;
            addresses.push(number.polynomial);
        }
        let unwrapped = [addresses[0].clone(), addresses[1].clone()];
        if !are_exact {
            let width =
                addresses[0].plus(-1, &addresses[1])?.width(self.world).saturating_sub(self.world.pointer_bits) + 2;
            let wraps = self.world.var("wraps", width);
            addresses[0] = addresses[0].plus(1 << self.world.pointer_bits, &Polynomial::signed(self.world, wraps))?;
        }
        let both = [
            self.products.is_below(self.world, &addresses[0], 1, &addresses[1].offset(sizes[1])?)?,
            self.products.is_below(self.world, &addresses[1], 1, &addresses[0].offset(sizes[0])?)?,
        ];
        Ok((self.world.all(&both), unwrapped))
    }

    /// An input with small numbers on which a dependence is reversed. It is only a suspect, until it has been run.
    fn input(&mut self, premises: &[Term], is_reversed: Term, access: Inst, run: &Run) -> Result<Option<Input>> {
        let program = self.region(Source).program;
        let allocation = self.value(&run.walk, self.pointer(access))?[0].provenance;
        for bits in ARGUMENT_BITS {
            let mut wishes = vec![is_reversed];
            for argument in program.arguments.iter().flatten() {
                let width = self.world.width(argument.bits);
                if argument.provenance != self.world.exposed {
                    wishes.push(self.world.is_aligned(argument.bits, 8));
                } else if width > bits {
                    let limit = self.world.int(width, 1 << bits);
                    wishes.push(self.world.ult(argument.bits, limit));
                }
            }
            let wished = self.world.all(&wishes);
            if let Answer::Sat(model) = self.prover.find(self.world, premises, wished, Effort::Slight) {
                return Ok(Some(Input::with_room(self.world, program, &model, allocation)?));
            }
        }
        Ok(None)
    }
}
