//! Both sides unrolled from their entries, with no invariant. This proves loops of few trips, and finds inputs.

use liftlab_hints::Certificate;
use liftlab_solver::{Answer, Term};

use super::claim::Names;
use super::guides::{Follower, Leader, Schedule};
use super::prover::{Effort, Prover};
use super::refinement::Method;
use super::segment::Segment;
use super::{Sides, prepare};
use crate::symbolic::{Effects, Execution, Result, Run, State, Subject, Way, World};
use crate::testing::{Input, tidiness};

/// How often each loop may go back to its header. A greater bound is tried only if a lesser says too little.
const BOUNDS: [u32; 4] = [3, 9, 17, 33];

/// What the solver may spend on all bounds together.
const CONFLICTS: u64 = 20_000;

pub(crate) enum Bounded {
    /// No run is longer than the bound, so there is no difference at all.
    Complete,
    /// There is none among the runs in which no loop goes round more often than this.
    Within(u32),
    /// They may differ on this input.
    Suspect(Box<Input>),
    /// The budget or the model does not suffice, or the bound would say too little.
    Undecided,
}

pub(crate) fn unroll(subjects: [Subject; 2], certificate: &Certificate) -> Bounded {
    let search = || -> Result<Bounded> {
        let (mut world, sides) = prepare(subjects)?;
        let (names, mut prover) = (Names::new(&sides, certificate), Prover::new(CONFLICTS));
        for bound in BOUNDS {
            if let Some(outcome) = unroll_to(bound, &mut world, &sides, &names, &mut prover)? {
                return Ok(outcome);
            }
        }
        Ok(Bounded::Undecided)
    };
    search().unwrap_or(Bounded::Undecided)
}

fn unroll_to(
    bound: u32,
    world: &mut World,
    sides: &Sides,
    names: &Names,
    prover: &mut Prover,
) -> Result<Option<Bounded>> {
    let (source, target) = (&sides.source, &sides.target);
    let [source_start, target_start] = [source, target].map(|program| State::new(Effects::initial(world, program)));
    let mut leader = Leader::new(Default::default(), bound);
    let target_run =
        Execution::new(world, target, &mut leader, target_start.clone(), true)?.run_from(target.flow.order[0])?;
    let (schedule, start) =
        (Schedule { usual_laps: bound, ..Schedule::default() }, (target.flow.order[0], &target_start));
    let mut follower = Follower {
        sides,
        names,
        leader: &leader,
        schedule,
        start,
        prover: None,
        assumptions: &[],
        progress: Default::default(),
    };
    let source_run =
        Execution::new(world, source, &mut follower, source_start, true)?.run_from(source.flow.order[0])?;

    let mut segment = Segment::new(world, source_run, target_run, Vec::new());
    let overruns = [overruns(world, &segment.source), overruns(world, &segment.target)];
    let (is_cut_short, whole_premises) = (world.any(&overruns), segment.premises.clone());
    segment.premises.push(world.not(is_cut_short));
    let goals: Vec<Term> = segment
        .obligations(world, sides, &|_| None, Method::Probe)?
        .iter()
        .map(|obligation| obligation.holds)
        .collect();
    let agree = world.all(&goals);
    let differ = world.not(agree);
    match prover.find(world, &segment.premises, differ, Effort::Full) {
        Answer::Unsat => {}
        Answer::Unknown(_) => return Ok(Some(Bounded::Undecided)),
        Answer::Sat(model) => {
            let is_tidy = tidiness(world, source);
            let tidily = world.and(differ, is_tidy);
            let model = if let Answer::Sat(tidy) = prover.find(world, &segment.premises, tidily, Effort::Full) {
                tidy
            } else {
                model
            };
            return Ok(Some(Bounded::Suspect(Box::new(Input::from_model(
                world,
                source,
                &segment.source.events,
                &model,
            )?))));
        }
    }
    if prover.find(world, &whole_premises, is_cut_short, Effort::Slight) == Answer::Unsat {
        return Ok(Some(Bounded::Complete));
    }
    // The bound means something only if, within it, each loop can finish its body twice and the function can end.
    for header in target.flow.headers() {
        let latches = target.module.predecessors(header).filter(|&from| {
            target.flow.dominators.is_reachable(from) && target.flow.position(from) >= target.flow.position(header)
        });
        let visits: Vec<Term> =
            latches.flat_map(|latch| leader.visits.get(&latch)).flatten().map(|path| world.all(path)).collect();
        let (mut once, mut twice) = (world.no, world.no);
        for visit in visits {
            let again = world.and(once, visit);
            (once, twice) = (world.or(once, visit), world.or(twice, again));
        }
        if !matches!(prover.find(world, &segment.premises, twice, Effort::Full), Answer::Sat(_)) {
            return Ok(None);
        }
    }
    let ends = matches!(prover.find(world, &segment.premises, world.yes, Effort::Full), Answer::Sat(_));
    Ok(ends.then_some(Bounded::Within(bound)))
}

fn overruns(world: &mut World, run: &Run) -> Term {
    let exits = run.exits.iter().filter(|exit| matches!(exit.way, Way::Overrun(_)));
    let each: Vec<Term> = exits.map(|exit| exit.state.is_reached(world)).collect();
    world.any(&each)
}
