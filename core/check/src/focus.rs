//! The few premises that bear on one question.
//!
//! A long segment has a premise for each access of the source: that it is valid. Each is a page of arithmetic once the solver
//! looks inside, and a question about one address needs only those of its neighbours. Leaving premises out can only make a
//! proof fail, so this is a guess, by the terms that the two have in common.

use liftlab_ir::{Map, OrderedSet};
use liftlab_solver::Term;

use crate::symbolic::World;

/// Of the summarized premises so many are kept, and so many of the other large ones.
const KEPT: usize = 8;
/// So many of the latest are kept whatever they say, since the last access or branch is often the one in question.
const LATEST: usize = 2;
/// A condition is known by so many of the terms at its top. Those of an access reach down to its base and its index.
const TOP_TERMS: usize = 96;

#[derive(Default)]
pub(crate) struct Focus {
    tops: Map<Term, Top>,
}

struct Top {
    terms: OrderedSet<Term>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Its top is all of it.
    Small,
    Large,
    Summarized,
}

impl Focus {
    /// `None` if that is all of them.
    pub fn premises(&mut self, world: &mut World, premises: &[Term], goal: Term) -> Option<Vec<Term>> {
        let distinct: OrderedSet<Term> = premises.iter().copied().filter(|&premise| premise != world.yes).collect();
        if distinct.len() <= 2 * KEPT {
            return None;
        }
        world.charge(distinct.len());
        for &premise in &distinct {
            self.tops.entry(premise).or_insert_with(|| Top::of(world, premise));
        }
        let of_kind = |kind| Vec::from_iter(distinct.iter().copied().filter(|premise| self.tops[premise].kind == kind));
        let goal = Top::of(world, goal);
        let mut kept = [of_kind(Kind::Small), self.nearest_to(&goal, of_kind(Kind::Large))].concat();
        if goal.kind != Kind::Small {
            kept.extend(self.nearest_to(&goal, of_kind(Kind::Summarized)));
        }
        kept.extend(distinct.iter().rev().take(LATEST));
        if kept.len() < distinct.len() { Some(kept) } else { None }
    }

    /// A term that a premise shares with the goal counts for more, the fewer premises have it.
    fn nearest_to(&self, goal: &Top, mut premises: Vec<Term>) -> Vec<Term> {
        let mut scores = Map::<Term, usize>::default();
        for term in &goal.terms {
            let has_it = |premise: &&Term| self.tops[*premise].terms.contains(term);
            let holders: Vec<Term> = premises.iter().filter(has_it).copied().collect();
            for &premise in &holders {
                *scores.entry(premise).or_default() += premises.len() * KEPT / holders.len();
            }
        }
        premises.retain(|premise| scores.contains_key(premise));
        // Among equals, the latest win.
        premises.sort_by_key(|premise| scores[premise]);
        premises.split_off(premises.len().saturating_sub(KEPT))
    }
}

impl Top {
    /// The path to an access is shared by all that follow, so wherever there is a summary, only that is looked into.
    fn of(world: &World, condition: Term) -> Top {
        let outline = nearest(world, &[condition]);
        let inside: Vec<Term> = outline.iter().filter_map(|&term| world.summarized_by(term)).collect();
        if inside.is_empty() {
            return Top { kind: if outline.len() < TOP_TERMS { Kind::Small } else { Kind::Large }, terms: outline };
        }
        Top { terms: nearest(world, &inside), kind: Kind::Summarized }
    }
}

fn nearest(world: &World, roots: &[Term]) -> OrderedSet<Term> {
    let mut terms: OrderedSet<Term> = roots.iter().copied().collect();
    let mut next = 0;
    while let Some(&term) = terms.get_index(next).filter(|_| terms.len() < TOP_TERMS) {
        next += 1;
        terms.extend(world.operands(term).iter().filter(|&&operand| world.as_constant(operand).is_none()));
    }
    terms
}
