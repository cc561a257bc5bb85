//! The verdicts that have arrived, and what they add up to for a step.

use std::collections::BTreeMap;
use std::rc::Rc;

use liftlab::protocol::{Judgement, StepEntry, Verdict};

/// A step and one of its parts.
pub type PartKey = (usize, usize);

/// The judgements on each part whose check has ended, for one input and one choice of function.
#[derive(Clone, Default, PartialEq)]
pub struct Verdicts(BTreeMap<PartKey, Rc<[Judgement]>>);

/// What can be said of a step or a part that claims something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Pending,
    Judged(Verdict),
}

impl Verdicts {
    pub fn insert(&mut self, part: PartKey, judgements: Vec<Judgement>) {
        self.0.insert(part, judgements.into());
    }

    pub fn has(&self, part: PartKey) -> bool {
        self.0.contains_key(&part)
    }

    /// The judgements on a step, or on one part of it, weakest first and then latest first. `None` until all are in.
    pub fn on(&self, entry: &StepEntry, only: Option<usize>) -> Option<Vec<(usize, &Judgement)>> {
        let parts: Vec<usize> =
            entry.claims.iter().copied().filter(|&part| only.is_none_or(|only| only == part)).collect();
        self.on_parts(entry.step, &parts)
    }

    pub fn on_parts(&self, step: usize, parts: &[usize]) -> Option<Vec<(usize, &Judgement)>> {
        let mut all = Vec::new();
        for &part in parts.iter().rev() {
            all.extend(self.0.get(&(step, part))?.iter().map(|judgement| (part, judgement)));
        }
        all.sort_by_key(|(_, judgement)| strength(judgement.verdict));
        Some(all)
    }

    /// `None` if no refinement is claimed.
    pub fn standing(&self, entry: &StepEntry, only: Option<usize>) -> Option<Standing> {
        let Some(all) = self.on(entry, only) else { return Some(Standing::Pending) };
        let weakest = all.first()?.1.verdict;
        (weakest != Verdict::NotApplicable).then_some(Standing::Judged(weakest))
    }
}

/// A step that claims nothing must not look proved for the sake of its prerequisites, so that ranks below a proof.
fn strength(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Refuted => 0,
        Verdict::Tested => 2,
        Verdict::Bounded => 3,
        Verdict::NotApplicable => 4,
        Verdict::Conditional => 5,
        Verdict::Proved => 6,
        _ => 1,
    }
}
