//! Running both functions in the interpreter: to confirm a difference, to look for one, and to make it small.

mod adapter;
mod audit;
mod choices;
mod compare;
mod doubts;
mod endless;
mod generate;
mod hidden;
mod input;
mod model;
mod observe;
mod outcomes;
mod recipe;
mod room;
mod shrink;
mod stage;
mod surroundings;
mod terms;
mod wrapping;

use liftlab_exec::ChoiceKind;
use liftlab_ir::{Block, Module, Set};

pub(crate) use self::adapter::adapt;
pub(crate) use self::compare::Difference;
use self::doubts::About;
use self::generate::Generator;
use self::input::Callees;
pub(crate) use self::input::{Input, buffer_address};
pub(crate) use self::model::{plainness, tidiness};
use self::observe::{Ending, Player};
pub use self::recipe::{Buffer, Fill, Recipe, Script};
pub(crate) use self::recipe::{buffer_name, spell_number};
use self::stage::Choices;
use self::surroundings::Surroundings;
pub use self::surroundings::callees_that_read;
pub(crate) use self::terms::Terms;
pub use self::wrapping::with_undef_argument;
pub(crate) use self::wrapping::{with_fixed_parameters, without_indirect_calls};
use crate::Counterexample;
use crate::budget::TESTING as STEPS;
use crate::symbolic::{FunctionInModule, Result, may_be_undef};

const RUNS: u32 = 400;
/// So many of the arguments that may be `undef` are tried as that, each in so many runs.
const UNDEF_ARGUMENTS: usize = 4;
const UNDEF_RUNS: u32 = 24;
/// A solver's input says nothing of choices and of what callees do, so it is tried with this many guesses at those.
const SUSPECT_RUNS: u64 = 8;
const SOURCE_FUEL: u64 = 200_000;
/// For an input that is known to need many trips. It is enough for a loop over the whole of a buffer.
const LONG_FUEL: u64 = 5_000_000;
/// A target may take this many times the source's steps, and this many at least. A slower run shows nothing by itself.
const SLOWDOWN: u64 = 50;
const LEAST_TARGET_FUEL: u64 = 200_000;

pub(crate) struct Bench<'m> {
    /// The source and the target.
    players: [Player<'m>; 2],
    surroundings: Surroundings<'m>,
    /// The position of an argument that is `undef`. Both functions have that written in the place of its uses.
    undef_argument: Option<usize>,
    /// Why a difference would prove nothing, if so.
    pub doubt: Option<String>,
    /// Whether that goes for a target that is undefined too.
    doubts_undefined: bool,
    /// The runs so far on which the source was defined and the target agreed.
    pub agreed: u32,
    /// How the latest run that disagreed did so.
    pub disagreement: Option<Difference>,
    changed: Vec<Block>,
    reached: Set<Block>,
    steps: u64,
    /// The steps of the source in the last run that agreed.
    last_length: u64,
}

impl<'m> Bench<'m> {
    pub fn new(subjects: [FunctionInModule<'m>; 2], terms: Terms<'m>) -> Result<Self> {
        let machines = [terms.machine(subjects[0].module)?, terms.machine(subjects[1].module)?];
        let doubt = doubts::find(subjects, machines.each_ref(), terms, About::AnyDifference);
        let doubts_undefined =
            doubt.is_some() && doubts::find(subjects, machines.each_ref(), terms, About::Undefined).is_some();
        let [old, new] = machines;
        let source =
            Player { subject: subjects[0], machine: old, is_source: true, is_audited: audit::is_needed(subjects[0]) };
        let target = Player { subject: subjects[1], machine: new, is_source: false, is_audited: false };
        Ok(Bench {
            players: [source, target],
            surroundings: Surroundings::new(subjects, terms),
            undef_argument: None,
            doubt,
            doubts_undefined,
            agreed: 0,
            disagreement: None,
            changed: changed_blocks(subjects),
            reached: Set::default(),
            steps: 0,
            last_length: 0,
        })
    }

    fn subjects(&self) -> [FunctionInModule<'m>; 2] {
        [self.players[0].subject, self.players[1].subject]
    }

    /// How many of the target's changed blocks the agreeing runs have reached, and how many there are.
    pub fn coverage(&self) -> (usize, usize) {
        (self.reached.len(), self.changed.len())
    }

    /// Tries the solver's input, then generated ones. The same functions always get the same ones.
    pub fn search(&mut self, suspect: Option<Input>) -> Option<Counterexample> {
        let found = suspect.and_then(|input| self.try_suspect(input));
        found.or_else(|| self.try_generated(RUNS)).or_else(|| self.try_undef_arguments())
    }

    pub fn try_suspect(&mut self, input: Input) -> Option<Counterexample> {
        // Only generated runs are counted for the verdict `tested`.
        let (agreed, reached) = (self.agreed, self.reached.clone());
        let runs = if input.is_long { 1 } else { SUSPECT_RUNS };
        let mut guesses = (0..runs).map(|seed| Input { seed, callees: Callees::in_run(seed), ..input.clone() });
        let found = guesses.find_map(|guess| self.confirm(guess));
        (self.agreed, self.reached) = (agreed, reached);
        found
    }

    fn try_generated(&mut self, runs: u32) -> Option<Counterexample> {
        let mut generator = Generator::new(self.subjects(), self.surroundings.terms).ok()?;
        for run in 0..runs {
            if self.steps > STEPS || (self.disagreement.is_some() && self.doubt.is_some()) {
                break;
            }
            if let Some(found) = self.confirm(generator.input(run)) {
                return Some(found);
            }
            generator.learn(std::mem::take(&mut self.last_length));
        }
        None
    }

    fn try_undef_arguments(&mut self) -> Option<Counterexample> {
        let [source, target] = self.subjects();
        if self.doubt.is_some() || self.surroundings.terms.is_narrowed {
            return None;
        }
        let args = source.module.args(source.function).iter().enumerate();
        for (index, _) in args.filter(|&(_, &arg)| may_be_undef(source.module, arg)).take(UNDEF_ARGUMENTS) {
            let [old, new] = [source, target].map(|subject| with_undef_argument(subject, index));
            let subjects = [FunctionInModule { module: &old, ..source }, FunctionInModule { module: &new, ..target }];
            let mut bench = Bench::new(subjects, self.surroundings.terms).ok()?;
            (bench.undef_argument, bench.steps) = (Some(index), self.steps);
            if let Some(found) = bench.try_generated(UNDEF_RUNS) {
                return Some(found);
            }
            self.steps = bench.steps;
        }
        None
    }

    /// A small counterexample, if the input is one.
    fn confirm(&mut self, input: Input) -> Option<Counterexample> {
        let mut found = self.counterexample(&input)?;
        self.steps = 0;
        shrink::shrink(input, &mut |smaller| {
            (self.steps < STEPS).then(|| self.counterexample(smaller).map(|smaller| found = smaller).is_some())
        });
        Some(found)
    }

    /// How the target behaves on an input in a way that the source cannot, whatever it chooses.
    fn counterexample(&mut self, input: &Input) -> Option<Counterexample> {
        let mut run = |side: usize, choices, fuel| {
            self.steps += input.size() / 4;
            let seen = self.players[side].observe(&self.surroundings, input, choices, fuel);
            self.steps += seen.as_ref().map_or(fuel / 16, |seen| seen.machine.steps() + seen.cost);
            seen
        };
        let fuel = if input.is_long { LONG_FUEL } else { SOURCE_FUEL };
        let source = run(0, Choices::Scripted(0), fuel).filter(|source| source.ending.is_defined())?;
        let patience = (source.machine.steps() * SLOWDOWN).max(LEAST_TARGET_FUEL);
        let target = run(1, Choices::Seeded, patience).filter(|target| target.ending != Ending::Unknown)?;
        let terms = self.surroundings.terms;
        // That is how a run ends which breaks an assumption: its index leaves its table, or its counter misses its bound.
        if terms.has_assumptions && !target.ending.is_defined() {
            return None;
        }
        let Some(difference) = compare::difference(&source, &target) else {
            if target.ending != Ending::Running {
                (self.agreed, self.last_length) = (self.agreed + 1, source.machine.steps());
                self.reached.extend(self.changed.iter().filter(|&&block| target.machine.block_count(block) > 0));
            }
            return None;
        };
        // A register or a stack slot that nobody has written holds anything at all, on either side.
        let is_unwritten = |choice: &(ChoiceKind, _)| matches!(choice.0, ChoiceKind::Uninitialized | ChoiceKind::Undef);
        if terms.is_narrowed && (target.has_guessed || target.record.choices.iter().any(is_unwritten)) {
            return None;
        }
        let difference =
            choices::difference_under_all([&source, &target], difference, &mut |choices| run(0, choices, fuel))?;
        self.disagreement = Some(difference.clone());
        let Difference { source: old, target: new, calls } = difference;
        let is_undefined = matches!(target.ending, Ending::Undefined(_)) && calls == target.record.calls.len();
        if self.doubt.is_some() && (self.doubts_undefined || !is_undefined) {
            return None;
        }
        let mut lines = input.describe(source.subject, self.undef_argument);
        lines.extend(input.describe_replies(&source, calls));
        Some(Counterexample {
            input: lines,
            recipe: input.recipe([&source, &target], self.undef_argument),
            source: old,
            target: new,
        })
    }
}

/// The blocks of the target and of its callees that the source does not have in the same form.
fn changed_blocks([source, target]: [FunctionInModule; 2]) -> Vec<Block> {
    let text =
        |module: &Module, block: Block| module.insts(block).map(|inst| module.show_inst(inst)).collect::<Vec<_>>();
    let blocks = |FunctionInModule { module, function }: FunctionInModule| -> Vec<Block> {
        let functions = liftlab_ir::referenced_globals(module, &[function]).into_iter();
        functions.filter(|&global| module.has_body(global)).flat_map(|function| module.blocks(function)).collect()
    };
    let old: Set<Vec<String>> = blocks(source).into_iter().map(|block| text(source.module, block)).collect();
    blocks(target).into_iter().filter(|&block| !old.contains(&text(target.module, block))).collect()
}
