//! Running both functions in the interpreter: to confirm a difference, to look for one, and to make it small.

mod adapter;
mod compare;
mod doubts;
mod generate;
mod input;
mod model;
mod observe;
mod recipe;
mod shrink;
mod terms;
mod wrapping;

use liftlab_exec::Machine;
use liftlab_ir::{Block, Module, Set};

pub(crate) use self::adapter::adapt;
use self::compare::Difference;
use self::generate::Generator;
pub(crate) use self::input::{Input, buffer_address};
pub(crate) use self::model::tidiness;
use self::observe::{Choices, Ending, Surroundings, observe};
pub use self::recipe::{Buffer, Recipe};
pub(crate) use self::recipe::{buffer_name, spell_number};
pub(crate) use self::terms::Terms;
pub(crate) use self::wrapping::{with_fixed_parameters, without_indirect_calls};
use crate::Counterexample;
use crate::budget::TESTING as STEPS;
use crate::symbolic::{Result, Subject};

const RUNS: u32 = 400;
const SOURCE_FUEL: u64 = 200_000;
/// A target is taken not to end after this many times the source's steps, and this many at least.
const SLOWDOWN: u64 = 1_000;
const LEAST_TARGET_FUEL: u64 = 1_000_000;
/// If the source chooses no more bits than this, all its choices are tried.
const CHOICE_BITS: u32 = 8;

pub(crate) struct Bench<'m> {
    subjects: [Subject<'m>; 2],
    /// As they are before any run.
    machines: [Machine<'m>; 2],
    surroundings: Surroundings<'m>,
    /// Why a difference would prove nothing, if so.
    pub doubt: Option<String>,
    /// The runs so far on which the source was defined and the target agreed.
    pub agreed: u32,
    /// Whether any run has disagreed.
    pub has_disagreed: bool,
    changed: Vec<Block>,
    reached: Set<Block>,
    steps: u64,
    /// The steps of the source in the last run that agreed.
    last_length: u64,
}

impl<'m> Bench<'m> {
    pub fn new(subjects: [Subject<'m>; 2], terms: Terms<'m>) -> Result<Self> {
        let machines = [terms.machine(subjects[0].module)?, terms.machine(subjects[1].module)?];
        let doubt = doubts::find(subjects, &machines, terms.is_narrowed);
        let surroundings = Surroundings::new(subjects, terms);
        let (changed, reached) = (changed_blocks(subjects), Set::default());
        Ok(Bench {
            subjects,
            machines,
            surroundings,
            doubt,
            agreed: 0,
            has_disagreed: false,
            changed,
            reached,
            steps: 0,
            last_length: 0,
        })
    }

    /// How many of the target's changed blocks the agreeing runs have reached, and how many there are.
    pub fn coverage(&self) -> (usize, usize) {
        (self.reached.len(), self.changed.len())
    }

    /// Tries generated inputs. The same functions always get the same ones.
    pub fn search(&mut self) -> Option<Counterexample> {
        let terms = self.surroundings.terms;
        let mut generator = Generator::new(self.subjects, terms).ok()?;
        for run in 0..RUNS {
            if self.steps > STEPS || (self.has_disagreed && self.doubt.is_some()) {
                break;
            }
            if let Some(found) = self.confirm(generator.input(if terms.is_narrowed { 2 * run } else { run })) {
                return Some(found);
            }
            generator.learn(std::mem::take(&mut self.last_length));
        }
        None
    }

    /// A small counterexample, if the input is one.
    pub fn confirm(&mut self, input: Input) -> Option<Counterexample> {
        let mut difference = self.difference(&input).filter(|_| self.doubt.is_none())?;
        self.steps = 0;
        let small = shrink::shrink(input, &mut |smaller| {
            (self.steps < STEPS).then(|| self.difference(smaller).map(|found| difference = found).is_some())
        });
        let source = (self.subjects[0], true);
        let seen =
            observe(self.machines[0].clone(), source, &self.surroundings, &small, Choices::Scripted(0), SOURCE_FUEL)?;
        Some(Counterexample {
            recipe: small.recipe(self.subjects[0], &seen.starts, &seen.answers),
            input: small.describe(self.subjects[0], &difference.calls),
            source: difference.source,
            target: difference.target,
        })
    }

    /// How the target behaves in a way that the source cannot, whatever it chooses.
    fn difference(&mut self, input: &Input) -> Option<Difference> {
        let mut run = |side: usize, choices, fuel| {
            self.steps += input.size() / 4;
            let seen = observe(
                self.machines[side].clone(),
                (self.subjects[side], side == 0),
                &self.surroundings,
                input,
                choices,
                fuel,
            )?;
            self.steps += seen.machine.steps() + seen.cost;
            Some(seen)
        };
        let source = run(0, Choices::Scripted(0), SOURCE_FUEL).filter(|source| source.ending.is_defined())?;
        let patience = (source.machine.steps() * SLOWDOWN).max(LEAST_TARGET_FUEL);
        let target = run(1, Choices::Seeded, patience.min(STEPS / 2))?;
        if target.ending == Ending::Unknown || (target.ending == Ending::Running && patience > STEPS / 2) {
            return None;
        }
        let Some(difference) = compare::difference(&source, &target) else {
            (self.agreed, self.last_length) = (self.agreed + 1, source.machine.steps());
            self.reached.extend(self.changed.iter().filter(|&&block| target.machine.block_count(block) > 0));
            return None;
        };
        // A register or a stack slot that nobody has written holds anything at all, on either side.
        if self.surroundings.terms.is_narrowed && target.chosen_bits == u32::MAX {
            return None;
        }
        let (mut script, mut bits) = (1, source.chosen_bits);
        while bits <= CHOICE_BITS && script >> bits == 0 {
            let other = run(0, Choices::Scripted(script), SOURCE_FUEL).filter(|other| other.ending.is_defined())?;
            compare::difference(&other, &target)?;
            (script, bits) = (script + 1, bits.max(other.chosen_bits));
        }
        self.has_disagreed |= bits <= CHOICE_BITS;
        (bits <= CHOICE_BITS).then_some(difference)
    }
}

/// The blocks of the target and of its callees that the source does not have in the same form.
fn changed_blocks([source, target]: [Subject; 2]) -> Vec<Block> {
    let text =
        |module: &Module, block: Block| module.insts(block).map(|inst| module.show_inst(inst)).collect::<Vec<_>>();
    let blocks = |Subject { module, function }: Subject| -> Vec<Block> {
        let functions = liftlab_ir::referenced_globals(module, &[function]).into_iter();
        functions.filter(|&global| module.has_body(global)).flat_map(|function| module.blocks(function)).collect()
    };
    let old: Set<Vec<String>> = blocks(source).into_iter().map(|block| text(source.module, block)).collect();
    blocks(target).into_iter().filter(|&block| !old.contains(&text(target.module, block))).collect()
}
