//! Proof by simulation, for any number of trips.
//!
//! From the entry and from each cut, the target runs to its next cuts and the source to their partners. Each side
//! moves on every time, so if one runs for ever the other does too. Candidates that some arrival does not establish are
//! dropped, and whatever assumed them is done again, as in Houdini. What is left at the end is inductive.
//!
//! The loop in [`Simulation::prove`] keeps this true: **a start that is not open has been run under its cut's present
//! invariant, and has established the present invariant of each cut that it reaches.** It ends, since a start is opened
//! again only when a candidate is dropped. Only then is each segment asked whether the target refines the source in it.

mod weakening;

use std::collections::{BTreeMap, BTreeSet};

use liftlab_certificate::Certificate;
use liftlab_ir::{Block, Map};
use liftlab_solver::{Answer, Term};

use super::claim::Side;
use super::cut::{Cut, MAX_TRIPS};
use super::failure::{Failure, Gap};
use super::guides::{Follower, Leader, Schedule};
use super::names::Names;
use super::progress::Exempt;
use super::refinement::Method;
use super::segment::{Obligation, Segment};
use super::{Sides, bounds, candidates, foresight, pairing, progress, report};
use crate::Explanation;
use crate::prover::{Effort, Prover};
use crate::symbolic::{Effects, Execution, Result, Run, State, Way, World};

/// A source loop whose cut is not at its header passes that once more.
const USUAL_LAPS: u32 = 2;

/// Where a segment begins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    Entry,
    /// The cut with this index.
    Cut(usize),
}

pub(super) struct Simulation<'a> {
    world: &'a mut World,
    prover: &'a mut Prover,
    sides: &'a Sides<'a>,
    names: &'a Names<'a>,
    exempt: Exempt<'a>,
    cuts: Vec<Cut>,
    /// The trips that the certificate says were written out, by the source's header.
    unrolled: Map<Block, u32>,
    /// The starts from which the work is still to be done.
    open: BTreeSet<Start>,
    /// For each cut, the starts from which it has been reached.
    reached_from: Vec<BTreeSet<Start>>,
}

impl<'a> Simulation<'a> {
    pub fn new(
        world: &'a mut World,
        prover: &'a mut Prover,
        names: &'a Names<'a>,
        exempt: Exempt<'a>,
        certificate: &Certificate,
    ) -> std::result::Result<Self, Failure> {
        let mut cuts = candidates::cuts(names, &pairing::pair_loops(names, certificate)?, certificate);
        for cut in &mut cuts {
            progress::is_matched(names.sides, exempt, cut)?;
            for claim in std::mem::take(&mut cut.foreseen) {
                if foresight::is_foreseen(world, prover, names.sides, exempt, cut, &claim)? {
                    cut.foreseen.push(claim);
                }
            }
        }
        world.features.has_lanes = cuts.iter().any(|cut| !cut.lanes.is_empty());
        let mut unrolled = Map::default();
        for stated in &certificate.unrolled {
            if let Some(header) = names.block(Side::Source, &stated.header) {
                unrolled.insert(header, stated.trips.min(MAX_TRIPS));
            }
        }
        Ok(Simulation {
            world,
            prover,
            sides: names.sides,
            names,
            exempt,
            reached_from: vec![BTreeSet::new(); cuts.len()],
            cuts,
            unrolled,
            open: BTreeSet::from([Start::Entry]),
        })
    }

    pub fn prove(mut self, explanation: &mut Explanation) -> std::result::Result<(), Failure> {
        // Only the last run from a start counts, since the earlier ones assumed what has been dropped.
        let mut segments = BTreeMap::new();
        while let Some(start) = self.open.pop_first() {
            let mut segment = self.run(start)?;
            self.weaken(start, &mut segment)?;
            segment.separations.collect(self.world);
            segments.insert(start, segment);
        }
        let mut gap = None;
        for (start, mut segment) in segments {
            if let Some(obligation) = self.first_unmet(start, &mut segment)? {
                gap = Some(self.gap(start, &segment, obligation));
                break;
            }
        }
        *explanation =
            Explanation::Simulation(self.cuts.into_iter().map(|cut| report::of_cut(self.sides, cut)).collect());
        match gap {
            Some(gap) => Err(Failure::Gap(Gap { is_short_of_budget: self.prover.has_given_up, ..gap })),
            None => Ok(()),
        }
    }

    /// Each obligation has a quick form, which compares memories write by write, and a thorough one. Either will do.
    fn first_unmet(&mut self, start: Start, segment: &mut Segment) -> Result<Option<Obligation>> {
        let partners: Map<Block, Block> = self.cuts.iter().map(|cut| (cut.target, cut.source)).collect();
        // Lanes make the source's stores in another order.
        let has_lanes = matches!(start, Start::Cut(index) if !self.cuts[index].lanes.is_empty());
        // The source's memory then starts with a store that it does not make, so like histories are not like writes.
        let is_behind = matches!(start, Start::Cut(index) if !self.cuts[index].deferred.is_empty());
        let [by_writes, by_contents] =
            if has_lanes { [Method::Commuted, Method::Assignment] } else { [Method::History, Method::Probe] };
        let quick = segment.obligations(self.world, self.sides, &partners, by_writes)?;
        let all_at_once = Obligation::all(self.world, &quick);
        let all_at_once = segment.separations.simplify(self.world, self.prover, &segment.premises, all_at_once);
        if !is_behind && self.prover.proves(self.world, &segment.premises, all_at_once, Effort::Slight) {
            return Ok(None);
        }
        let thorough = segment.obligations(self.world, self.sides, &partners, by_contents)?;
        let mut has_same_writes = !is_behind;
        for (quick, thorough) in quick.into_iter().zip(thorough) {
            if self.proves(segment, &[], quick.holds)? {
                continue;
            }
            if thorough.holds == quick.holds || !self.proves(segment, &[], thorough.holds)? {
                return Ok(Some(thorough));
            }
            has_same_writes = false;
        }
        if !has_same_writes {
            for obligation in segment.write_obligations(self.world, self.sides)? {
                if !self.proves(segment, &[], obligation.holds)? {
                    return Ok(Some(obligation));
                }
            }
        }
        Ok(None)
    }

    fn gap(&mut self, start: Start, segment: &Segment, unmet: Obligation) -> Gap {
        let mut gap = Gap::new(unmet.risk);
        let fails = self.world.not(unmet.holds);
        match start {
            // A model of a failure past a cut is a state that may never be reached, and no input.
            Start::Cut(index) => gap.after = Some(self.cuts[index].target),
            Start::Entry => {
                if let Answer::Sat(model) = self.prover.find(self.world, &segment.premises, fails, Effort::Slight) {
                    gap.suspect = segment.input(self.world, self.sides, self.prover, fails, model).ok().map(Box::new);
                }
            }
        }
        gap
    }

    /// Runs the target from a start to its next cuts, and then the source after it.
    fn run(&mut self, start: Start) -> Result<Segment> {
        let sides = self.sides;
        let is_entry = start == Start::Entry;
        let (source_block, target_block) = match start {
            Start::Entry => (sides.source.flow.order[0], sides.target.flow.order[0]),
            Start::Cut(index) => (self.cuts[index].source, self.cuts[index].target),
        };
        let mut leader = Leader::new(self.cuts.iter().map(|cut| cut.target).collect(), 1);
        let ([source, target], assumptions) = self.states_at(start, &mut leader)?;

        self.world.separations.clear();
        leader.begin_run();
        let mut target_run =
            Execution::new(self.world, &sides.target, &mut leader, target.clone(), is_entry)?.run_from(target_block)?;
        let schedule = self.schedule(start, &target_run);
        let bounds = bounds::unknowns_for_bounds(self.world, &sides.target, &target, target_block);
        let mut follower = Follower::new(self.names, &leader, schedule, &target);
        follower.target_block = target_block;
        follower.prover = Some(&mut *self.prover);
        follower.assumptions = &assumptions;
        follower.bounds = &bounds;
        if let Start::Cut(index) = start {
            follower.cut = Some(&self.cuts[index]);
        }
        let source_run =
            Execution::new(self.world, &sides.source, &mut follower, source, is_entry)?.run_from(source_block)?;

        let separations = follower.separations;
        let lemmas = follower.lemmas;
        let mut passes = follower.headers_passed;
        for exit in &source_run.exits {
            if let Way::Stop(block) = exit.way {
                passes.push((block, exit.state.path.clone()));
            }
        }
        for cut in self.cuts.iter().filter(|cut| sides.target.flow.is_within(target_block, cut.target)) {
            let endless = progress::hazards(self.world, sides, self.exempt, cut, &target_run, &passes);
            target_run.hazards.extend(endless);
        }
        self.catch_up(&source_run, &mut target_run)?;
        Ok(Segment {
            separations,
            bounds,
            ..Segment::new(self.world, source_run, target_run, [assumptions, lemmas].concat())
        })
    }

    /// Where the target stops at a cut with deferred stores, it is given the source's bytes for them.
    fn catch_up(&mut self, source: &Run, target: &mut Run) -> Result<()> {
        for cut in self.cuts.iter().filter(|cut| !cut.deferred.is_empty()) {
            let Some(partner) = source.exits.iter().find(|exit| exit.way == Way::Stop(cut.source)) else { continue };
            for exit in target.exits.iter_mut().filter(|exit| exit.way == Way::Stop(cut.target)) {
                exit.state.effects = cut.caught_up(self.world, self.sides, &exit.state, &partner.state.effects)?;
            }
        }
        Ok(())
    }

    /// Any two states that the invariant relates, and what is known of them.
    fn states_at(&mut self, start: Start, leader: &mut Leader) -> Result<([State; 2], Vec<Term>)> {
        let world = &mut *self.world;
        let sides = self.sides;
        let Start::Cut(index) = start else {
            let states = [&sides.source, &sides.target].map(|program| State::new(Effects::initial(world, program)));
            return Ok((states, Vec::new()));
        };
        let cut = &self.cuts[index];
        let target = cut.target_state(world, sides, leader)?;
        let source = cut.source_state(world, sides, &target.state, None)?;
        let mut assumptions = [target.assumptions, source.assumptions].concat();
        for claim in cut.claims.iter().chain(&cut.foreseen) {
            assumptions.push(claim.evaluate(world, sides, [&source.state, &target.state])?);
        }
        Ok(([source.state, target.state], assumptions))
    }

    /// Where the source is to stop, now that the target has run.
    fn schedule(&mut self, start: Start, target: &Run) -> Schedule {
        let mut schedule = Schedule { usual_laps: USUAL_LAPS, laps: self.unrolled.clone(), ..Schedule::default() };
        for cut in &self.cuts {
            let halt = schedule.halts.entry(cut.source).or_default();
            let innermost = self.sides.source.flow.headers_around(cut.source).last();
            halt.may_pass = self.unrolled.contains_key(&innermost.unwrap_or(cut.source));
            for exit in target.exits.iter().filter(|exit| exit.way == Way::Stop(cut.target)) {
                let states = [&exit.state; 2];
                let trips = cut.entry_trips.as_ref().and_then(|trips| trips.evaluate(self.world, self.sides, states));
                let trips = trips.and_then(|lanes| Some(lanes.first()?.bits));
                halt.meetings.push((exit.state.is_reached(self.world), trips));
            }
        }
        if let Start::Cut(index) = start {
            let cut = &self.cuts[index];
            schedule.trips_due.insert(cut.source, cut.source_trips);
            let header = self.sides.source.flow.headers_around(cut.source).last().unwrap_or(cut.source);
            *schedule.laps.entry(header).or_insert(1) += cut.source_trips;
            for (header, trips) in self.trips_around(cut) {
                schedule.trips_due.entry(header).or_insert(trips);
                *schedule.laps.entry(header).or_insert(1) += trips;
            }
        }
        schedule
    }

    /// For each unrolled loop around a cut, its header in the source and the copies of the body that are still to be
    /// finished. Each of those has a cut for the same source block.
    fn trips_around(&self, inner: &Cut) -> Vec<(Block, u32)> {
        let flow = &self.sides.target.flow;
        let here = flow.position(inner.target);
        let mut found = Vec::new();
        for outer in self.cuts.iter().filter(|outer| outer.source_trips > 1 && outer.source != inner.source) {
            let Some(body) = flow.component(outer.target) else { continue };
            if body.contains(&here) {
                let is_ahead =
                    |cut: &&Cut| cut.source == inner.source && (here..body.end).contains(&flow.position(cut.target));
                found.push((outer.source, self.cuts.iter().filter(is_ahead).count() as u32));
            }
        }
        found
    }

    fn proves(&mut self, segment: &mut Segment, path: &[Term], goal: Term) -> Result<bool> {
        let goal = segment.separations.simplify(self.world, self.prover, &segment.premises, goal);
        let premises = [&segment.premises, path].concat();
        if goal == self.world.yes
            || segment.proves_in_focus(self.world, self.prover, path, goal)
            || self.prover.proves(self.world, &premises, goal, Effort::Full)
        {
            return Ok(true);
        }
        if segment.has_looked_ahead || !self.look_ahead(segment)? {
            return Ok(false);
        }
        self.proves(segment, path, goal)
    }

    /// A source that is bound to be undefined in its next stretch excuses the target already: this is what allows a
    /// load to be hoisted out of a loop. Returns whether that adds any premise.
    fn look_ahead(&mut self, segment: &mut Segment) -> Result<bool> {
        segment.has_looked_ahead = true;
        let before = segment.premises.len();
        for exit in &segment.source.exits {
            let Way::Stop(block) = exit.way else { continue };
            let halts = self.cuts.iter().map(|cut| (cut.source, Default::default())).collect();
            let mut schedule = Schedule { usual_laps: 1, halts, ..Schedule::default() };
            let run = Execution::new(self.world, &self.sides.source, &mut schedule, exit.state.clone(), false)?
                .run_from(block)?;
            segment.premises.extend(run.hazards.iter().map(|hazard| self.world.not(hazard.happens)));
        }
        Ok(segment.premises.len() > before)
    }
}
