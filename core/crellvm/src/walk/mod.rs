//! Crellvm's walk: it goes through both functions in step, and checks each step alone against the hint's assertions.
//!
//! It uses no solver, and shares nothing with `core/check`. A mistake here or in [`crate::rules`] can make a proof false.
//!
//! # The model
//!
//! A register holds a set of values, which has several if it comes from `undef`, or it holds poison. It is poison
//! until it is first defined. `a ≥ b` says that `a` is poison, or has each value of `b`. An expression that is
//! ill-typed, divides by zero or loads from nowhere is poison, and so is an operand of the wrong type. All that is not
//! in maydiff is `≥` its namesake in the target, and so is all memory that is not private.
//!
//! Crellvm's model has no poison, and so no flags. Here an operation carries its flags, and is `≥` itself with fewer.
//! [`likeness`] compares everything else that Crellvm does not look at.

pub(crate) mod general;
mod layout;
mod likeness;
mod sheet;
mod state;
mod steps;

use std::cell::Cell;
use std::fmt;

use liftlab_ir::{Inst, Map, Module};

use self::layout::{Layout, Step};
pub(crate) use self::likeness::{comparable_functions, same_operation};
pub use self::sheet::{Application, Assertion, Sheet, SheetBlock, SheetLine};
pub(crate) use self::state::State;
pub(crate) use self::steps::condition_of_edge;
use crate::Hint;
use crate::syntax::{Fact, Outline};

/// How many facts a walk may look at, which takes it a few seconds.
pub(crate) const WORK: u64 = 400_000_000;

/// Why the walk does not accept a hint. Each has words that can follow "because".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// The hint does not claim that its rules carry it.
    Admitted(String),
    /// No hint could do: the graph changes, say.
    Beyond(String),
    /// A step is not justified, or the commands do not fit the functions.
    Gap(String),
    OverBudget,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Admitted(why) | Self::Beyond(why) | Self::Gap(why) => f.write_str(why),
            Self::OverBudget => f.write_str("the walk is past its limit of work"),
        }
    }
}

/// The work that a walk has left.
pub(crate) struct Budget(Cell<u64>);

impl Budget {
    fn spend(&self, work: usize) {
        self.0.set(self.0.get().saturating_sub(work as u64));
    }

    fn check(&self) -> Result<(), Rejection> {
        if self.0.get() == 0 { Err(Rejection::OverBudget) } else { Ok(()) }
    }
}

impl Hint {
    /// Whether its rules prove that its function in the target refines that in the source, with so many times the
    /// usual work.
    pub fn walk(&self, source: &Module, target: &Module, budget: u32) -> Result<(), Rejection> {
        self.require_argument()?;
        walk([source, target], &self.function, &self.outline, WORK * u64::from(budget))
    }

    /// The two functions side by side, up to so many lines. The error says why they cannot be aligned.
    pub fn sheet(&self, source: &Module, target: &Module, most_lines: usize) -> Result<Sheet, Rejection> {
        self.require_argument()?;
        sheet::draw([source, target], &self.function, &self.outline, most_lines)
    }

    fn require_argument(&self) -> Result<(), Rejection> {
        if self.is_argued {
            return Ok(());
        }
        let reason = self.description.lines().last().map(|line| format!(": {line}")).unwrap_or_default();
        Err(Rejection::Admitted(format!("the hint is {}{reason}", self.return_code)))
    }
}

pub(crate) fn walk(modules: [&Module; 2], function: &str, outline: &Outline, work: u64) -> Result<(), Rejection> {
    let budget = Budget(Cell::new(work));
    let layout = Layout::new(modules, function, outline, &budget)?;
    Walk { layout: &layout, budget: &budget, log: None }.run().map_err(|(_, rejection)| rejection)
}

struct Walk<'a> {
    layout: &'a Layout<'a>,
    budget: &'a Budget,
    /// If it is wanted: for each step, what each of its rules has concluded.
    log: Option<Map<Step, Vec<Vec<Fact>>>>,
}

impl<'a> Walk<'a> {
    fn run(&mut self) -> Result<(), (Step, Rejection)> {
        let layout = self.layout;
        // Nothing is known at the entry, and both sides get the same arguments.
        let entry = Step::Edge { from: 0, to: 0 };
        self.finish(entry, State::new(layout, &[], self.budget), &layout.rows[0].points[0])?;
        for (index, row) in layout.rows.iter().enumerate().filter(|(_, row)| row.is_reachable) {
            for (slot, &pair) in row.slots.iter().enumerate() {
                self.slot(Step::Slot { row: index, slot }, pair, &row.points[slot], row.points.get(slot + 1))?;
            }
            for &to in &row.successors {
                let mut state = State::new(layout, &row.points[row.points.len() - 1], self.budget);
                steps::take_edge(&mut state, layout.modules, row.blocks, layout.rows[to].blocks);
                self.finish(Step::Edge { from: index, to }, state, &layout.rows[to].points[0])?;
            }
        }
        Ok(())
    }

    /// A pair of terminators has no point after it: its edges are steps of their own.
    fn slot(
        &mut self,
        step: Step,
        pair: [Option<Inst>; 2],
        before: &[usize],
        after: Option<&Vec<usize>>,
    ) -> Result<(), (Step, Rejection)> {
        let mut state = State::new(self.layout, before, self.budget);
        if state.is_false() {
            return Ok(());
        }
        steps::run_pair(&mut state, self.layout.modules, pair).map_err(|why| self.gap(step, &why))?;
        match after {
            Some(after) => self.finish(step, state, after),
            None => Ok(()),
        }
    }

    /// Applies the step's rules, after which the next assertion must follow.
    fn finish(&mut self, step: Step, mut state: State<'a>, next: &[usize]) -> Result<(), (Step, Rejection)> {
        let over_budget = |rejection| (step, rejection);
        let mut unknown_rule = None;
        state.reduce(next);
        for rule in self.layout.rules.get(&step).into_iter().flatten() {
            self.budget.check().map_err(over_budget)?;
            if general::apply(rule, &mut state, self.layout.modules[0]).is_err() {
                unknown_rule = Some(&rule.name);
            }
            let concluded = state.take_news();
            if let Some(log) = &mut self.log {
                log.entry(step).or_default().push(concluded);
            }
        }
        state.reduce(next);
        let shortfall = if state.is_false() { None } else { state.shortfall(next) };
        self.budget.check().map_err(over_budget)?;
        match (shortfall, unknown_rule) {
            (None, _) => Ok(()),
            (Some(missing), None) => Err(self.gap(step, &missing)),
            (Some(missing), Some(name)) => {
                Err(self.gap(step, &format!("{missing}, and liftlab does not know the rule `{name}`")))
            }
        }
    }

    fn gap(&self, step: Step, why: &str) -> (Step, Rejection) {
        (step, Rejection::Gap(format!("{}, {why}", self.layout.describe(step))))
    }
}
