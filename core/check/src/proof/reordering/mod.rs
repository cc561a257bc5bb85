//! Proof by reordering: the target does what the source does, instruction for instruction, in another order.
//!
//! The two functions are the same but for some *regions*: loops and branches, with no call that anyone could see. Each
//! trip of a loop has an index, so a *run* of an instruction is known by the indices of the loops around it. What a run
//! of the source loads, or computes in floating point, is an unknown function of those. All else is arithmetic on them.
//!
//! | Module | Proves |
//! |---|---|
//! | `region`, `uninitialized` | That the regions have that form, and that the rest is the same |
//! | `walk` | By induction, that each loop makes the trips that the certificate says, and that its counters have closed forms |
//! | `matching` | That the map between runs is a bijection, and that matched runs do the same to the same operands |
//! | `accumulators` | That a variable such as a sum takes each update once |
//! | `order` | That no two runs whose order has changed touch one byte, unless both read it |
//!
//! `polynomial` and `addresses` have the arithmetic. The argument that this is a refinement is in `docs/proofs.md`.

mod accumulators;
mod addresses;
mod matching;
mod order;
mod polynomial;
mod region;
mod uninitialized;
mod walk;

use liftlab_certificate::Reordering;
use liftlab_ir::{Block, Inst, Map};
use liftlab_solver::Term;

use self::accumulators::Accumulators;
use self::matching::Statement;
use self::polynomial::Products;
use self::region::Region;
use super::claim::Side::{Source, Target};
use super::{Sides, cut, prepare};
use crate::budget::Allowance;
use crate::prover::{Effort, Prover};
use crate::symbolic::{Effects, Execution, FunctionInModule, State, Unguided, Unmodelled, World};
use crate::testing::Input;

/// Why there is no proof.
pub(crate) enum Flaw {
    /// No certificate would help.
    Limit(String),
    /// This one does not. If two runs that depend on each other may have changed places, it has an input that makes them.
    Gap(String, Option<Box<Input>>),
}

impl From<Unmodelled> for Flaw {
    fn from(Unmodelled(why): Unmodelled) -> Self {
        Flaw::Limit(why)
    }
}

type Result<T> = std::result::Result<T, Flaw>;

fn gap<T>(why: impl Into<String>) -> Result<T> {
    Err(Flaw::Gap(why.into(), None))
}

/// Both functions have been read from text, so all their values have names.
pub(crate) fn prove(subjects: [FunctionInModule; 2], claims: &[Reordering], allowance: &mut Allowance) -> Result<()> {
    let (mut world, sides) = prepare(subjects, allowance.steps)?;
    let mut prover = Prover::new(allowance.conflicts);
    let outcome = prove_regions(&mut world, &mut prover, &sides, claims);
    allowance.conflicts = prover.conflicts_left();
    allowance.steps = allowance.steps.saturating_sub(world.spent());
    outcome
}

fn prove_regions(world: &mut World, prover: &mut Prover, sides: &Sides, claims: &[Reordering]) -> Result<()> {
    let mut regions = Vec::new();
    for claim in claims {
        regions.push([Region::new(world, &sides.source, claim)?, Region::new(world, &sides.target, claim)?]);
    }
    region::require_same_outside(&regions)?;
    for (regions, claim) in regions.iter().zip(claims) {
        let mut proof = Proof::new(world, prover, regions, claim)?;
        for own in regions[Source as usize].loops_and_top() {
            proof.check_source_loop(own)?;
        }
        for own in regions[Target as usize].loops_and_top() {
            proof.check_target_loop(own)?;
        }
        proof.check_nothing_is_lost()?;
        proof.check_order()?;
    }
    Ok(())
}

/// The proof for one region.
struct Proof<'a> {
    world: &'a mut World,
    prover: &'a mut Prover,
    claim: &'a Reordering,
    /// The source's and the target's.
    regions: &'a [Region<'a>; 2],
    statements: Vec<Statement<'a>>,
    /// For each matched instruction of the target, its statement and the source's instruction.
    origins: Map<Inst, (usize, Inst)>,
    accumulators: Accumulators,
    /// Any state in which the source can enter the region, and what is known of it.
    outside: State,
    premises: Vec<Term>,
    products: Products,
}

impl<'a> Proof<'a> {
    fn new(
        world: &'a mut World,
        prover: &'a mut Prover,
        regions: &'a [Region<'a>; 2],
        claim: &'a Reordering,
    ) -> Result<Self> {
        let accumulators = Accumulators::new(world, regions, claim)?;
        let statements = matching::statements(regions, &accumulators, claim)?;
        let mut origins = Map::default();
        for (index, statement) in statements.iter().enumerate() {
            origins.extend(statement.matches.iter().map(|&[old, new]| (new, (index, old))));
        }

        let Region { program, entry, exit, .. } = regions[Source as usize];
        let (state, mut guide) = (State::new(Effects::initial(world, program)), Unguided);
        let mut execution = Execution::new(world, program, &mut guide, state, false)?;
        execution.restore(exit, &mut |world, inst, is_needed| {
            if is_needed { cut::in_any_run(world, program, inst).map(Some) } else { Ok(None) }
        })?;
        execution.assume_branches_to(entry)?;
        let (outside, premises) = (execution.state, execution.run.assumptions);
        let products = Products::default();
        Ok(Proof { world, prover, claim, regions, statements, origins, accumulators, outside, premises, products })
    }

    fn proves(&mut self, facts: &[Term], goal: Term) -> bool {
        goal == self.world.yes || self.prover.proves(self.world, &[&self.premises, facts].concat(), goal, Effort::Full)
    }

    /// `failure` says what may happen if the goal does not hold.
    fn require(&mut self, facts: &[Term], goal: Term, failure: impl FnOnce() -> String) -> Result<()> {
        if self.proves(facts, goal) {
            return Ok(());
        }
        let proviso = if self.prover.has_given_up { ", as far as the solver's budget can tell" } else { "" };
        gap(failure() + proviso)
    }

    fn check_source_loop(&mut self, own: Option<Block>) -> Result<()> {
        let walk = self.walk(Source, own, None)?;
        self.require_duties(&walk, &[])
    }
}
