//! Where the two sides meet at a cut, each candidate of its invariant is proved or dropped.

use liftlab_certificate::name_of;
use liftlab_ir::Inst;
use liftlab_solver::{Answer, Term};

use super::{Simulation, Start};
use crate::proof::binding::home;
use crate::proof::claim::{Claim, States};
use crate::proof::refinement::{self, Method, Visible};
use crate::proof::segment::Segment;
use crate::proof::{bounds, candidates, report};
use crate::prover::Effort;
use crate::symbolic::{Result, State, Way};
use crate::{Dropped, Reason};

/// Both sides have stopped at a cut.
struct Meeting {
    from: Start,
    cut: usize,
    source: State,
    target: State,
    /// The conditions under which they have.
    path: Vec<Term>,
}

impl Meeting {
    fn states(&self) -> States<'_> {
        [&self.source, &self.target]
    }
}

impl Simulation<'_> {
    /// Weakens each cut that a segment reaches, until the segment establishes it.
    pub(super) fn weaken(&mut self, start: Start, segment: &mut Segment) -> Result<()> {
        for meeting in self.meetings(start, segment) {
            self.reached_from[meeting.cut].insert(start);
            self.establish(segment, &meeting)?;
        }
        Ok(())
    }

    fn meetings(&self, from: Start, segment: &Segment) -> Vec<Meeting> {
        let mut found = Vec::new();
        for (index, cut) in self.cuts.iter().enumerate() {
            for target in segment.target.exits.iter().filter(|exit| exit.way == Way::Stop(cut.target)) {
                for source in segment.source.exits.iter().filter(|exit| exit.way == Way::Stop(cut.source)) {
                    let path = [&source.state.path[..], &target.state.path].concat();
                    found.push(Meeting {
                        from,
                        cut: index,
                        source: source.state.clone(),
                        target: target.state.clone(),
                        path,
                    });
                }
            }
        }
        found
    }

    /// Drops the candidates of a cut that are not proved to hold when the two sides meet there.
    fn establish(&mut self, segment: &mut Segment, meeting: &Meeting) -> Result<()> {
        let sides = self.sides;
        let index = meeting.cut;
        if !self.cuts[index].is_reached {
            self.cuts[index].is_reached = true;
            candidates::guess(&mut self.cuts[index], self.world, sides, meeting.states())?;
            self.open.insert(Start::Cut(index));
        }
        for at in 0..self.cuts[index].bindings.len() {
            if self.binding_holds(segment, meeting, at)? {
                continue;
            }
            let binding = &mut self.cuts[index].bindings[at];
            let dropped = report::of_binding(sides, binding.slot, &binding.candidates.remove(0));
            let has_another = !binding.candidates.is_empty();
            self.drop_binding(meeting, dropped);
            // This run may have assumed the wrong guess, so it is no fair test of the other candidates.
            if has_another {
                return Ok(());
            }
        }
        for alloca in std::mem::take(&mut self.cuts[index].same_allocas) {
            if self.is_same_alloca(segment, meeting, alloca)? {
                self.cuts[index].same_allocas.push(alloca);
            } else {
                self.drop_binding(meeting, Dropped::Alloca(name_of(sides.source.module, alloca)));
            }
        }
        if self.cuts[index].claims.is_empty() {
            return Ok(());
        }
        // The claims will be assumed of a source that has its bindings substituted, so that is what they must hold of.
        let source = self.cuts[index].source_state(self.world, sides, &meeting.target, Some(&meeting.source))?.state;
        let mut goals = Vec::new();
        for claim in std::mem::take(&mut self.cuts[index].claims) {
            let holds = claim.evaluate(self.world, sides, [&source, &meeting.target])?;
            goals.push((claim, holds));
        }
        self.establish_claims(segment, meeting, goals)
    }

    /// Most claims hold, so all are asked for at once. A counterexample to that drops each one that it breaks.
    fn establish_claims(
        &mut self,
        segment: &mut Segment,
        meeting: &Meeting,
        mut goals: Vec<(Claim, Term)>,
    ) -> Result<()> {
        while goals.len() > 1 {
            let each: Vec<Term> = goals.iter().map(|goal| goal.1).collect();
            let all = self.world.all(&each);
            let fails = self.world.not(all);
            let premises = [&segment.premises[..], &meeting.path].concat();
            let is_easy = segment.proves_in_focus(self.world, self.prover, &meeting.path, all);
            let answer =
                if is_easy { Answer::Unsat } else { self.prover.find(self.world, &premises, fails, Effort::Slight) };
            let model = match answer {
                Answer::Unsat => {
                    self.cuts[meeting.cut].claims = goals.into_iter().map(|goal| goal.0).collect();
                    return Ok(());
                }
                Answer::Sat(_) if !segment.has_looked_ahead && self.look_ahead(segment)? => continue,
                Answer::Sat(model) => model,
                Answer::Unknown(_) => break,
            };
            let truths = model.eval_all(&self.world.terms, &each);
            for (goal, truth) in std::mem::take(&mut goals).into_iter().zip(truths) {
                if truth.is_one() {
                    goals.push(goal);
                } else {
                    self.drop_claim(meeting, &goal.0);
                }
            }
        }
        let known = [&segment.premises[..segment.known], &meeting.path].concat();
        for (claim, holds) in goals {
            if bounds::proves_for_any_bounds(self.world, self.prover, &segment.bounds, &known, holds)
                || self.proves(segment, &meeting.path, holds)?
            {
                self.cuts[meeting.cut].claims.push(claim);
            } else {
                self.drop_claim(meeting, &claim);
            }
        }
        Ok(())
    }

    /// The other arrivals have established all that is left.
    fn drop_claim(&mut self, meeting: &Meeting, claim: &Claim) {
        self.note_drop(meeting, Dropped::Fact(report::of_claim(self.sides, claim)));
    }

    /// Each arrival is to be done again: the next candidate has not been established, and the claims speak of the source
    /// with its bindings substituted.
    fn drop_binding(&mut self, meeting: &Meeting, dropped: Dropped) {
        self.open.extend(&self.reached_from[meeting.cut]);
        self.note_drop(meeting, dropped);
    }

    /// What assumed the cut's invariant is to be done again.
    fn note_drop(&mut self, meeting: &Meeting, dropped: Dropped) {
        self.open.insert(Start::Cut(meeting.cut));
        let reason = match meeting.from {
            Start::Entry => Reason::NotFromEntry,
            Start::Cut(index) => Reason::NotFromCut(name_of(self.sides.target.module, self.cuts[index].target)),
        };
        self.cuts[meeting.cut].dropped.push((dropped, reason));
    }

    fn binding_holds(&mut self, segment: &mut Segment, meeting: &Meeting, at: usize) -> Result<bool> {
        let binding = &self.cuts[meeting.cut].bindings[at];
        if binding.candidates.is_empty() {
            return Ok(true);
        }
        match binding.holds(self.world, self.sides, meeting.states())? {
            Some(holds) => self.proves(segment, &meeting.path, holds),
            None => Ok(false),
        }
    }

    fn is_same_alloca(&mut self, segment: &mut Segment, meeting: &Meeting, alloca: Inst) -> Result<bool> {
        let source = &self.sides.source;
        let memories = meeting.states().map(|state| state.effects.private[home(source, alloca)]);
        let visible = Visible::Private(source.locals[&alloca].pointer.provenance);
        for method in [Method::History, Method::Probe] {
            let holds = refinement::memories(self.world, self.sides, memories, visible, method)?;
            if self.proves(segment, &meeting.path, holds)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
