//! Marking an attempt, with the checker and the interpreter. Nothing here may reach the lifter or the passes.

use liftlab_ir::{Map, Set};

use crate::limits;
use crate::protocol::{Attempt, Candidate, Claim, Goal, TaskMark, Trial, Verdict};
use crate::running::experiment;

/// Past this many remembered verdicts, all are forgotten.
const REMEMBERED: usize = 4096;

/// Remembers the verdicts that it has reached, since a class makes the same steps over and over.
#[derive(Default)]
pub(crate) struct Marker {
    /// For the JSON of a claim, each function's verdict.
    known: Map<String, Vec<(String, Verdict)>>,
    /// The claims of this attempt that had no proof. Those are the ones that take long.
    unproved: Set<String>,
}

impl Marker {
    pub fn mark(&mut self, attempt: &Attempt) -> Vec<TaskMark> {
        self.unproved.clear();
        let mark = |trial: &Trial| match trial {
            Trial::Decided(mark) => mark.clone(),
            Trial::Open { function, goals, candidates } => self.best(attempt, function, goals, candidates),
        };
        attempt.trials.iter().map(mark).collect()
    }

    /// The first candidate that meets all the goals, or else what the first of all lacks.
    fn best(&mut self, attempt: &Attempt, function: &str, goals: &[Goal], candidates: &[Candidate]) -> TaskMark {
        let mut nearest = None;
        for candidate in candidates {
            let step = Some(candidate.step);
            if self.unproved.len() >= limits::LAB_UNPROVED {
                let comment = format!("The work is past the limit of {} steps without a proof.", limits::LAB_UNPROVED);
                return TaskMark { is_done: false, step, comment };
            }
            match goals.iter().find_map(|goal| self.shortfall(attempt, function, goal, candidate)) {
                None => return TaskMark { is_done: true, step, comment: String::new() },
                Some(comment) => nearest = nearest.or(Some(TaskMark { is_done: false, step, comment })),
            }
        }
        nearest.unwrap_or(TaskMark { is_done: false, step: None, comment: String::new() })
    }

    fn shortfall(&mut self, attempt: &Attempt, function: &str, goal: &Goal, candidate: &Candidate) -> Option<String> {
        let claims =
            |steps: usize| candidate.claims.iter().take(steps).filter_map(|&index| attempt.claims.get(index)).flatten();
        match goal {
            Goal::Verdict { verdict: Verdict::Refuted } => {
                let is_refuted =
                    claims(1).any(|claim| self.verdicts(claim).contains(&(function.to_owned(), Verdict::Refuted)));
                (!is_refuted).then(|| format!("The step is not refuted on @{function}."))
            }
            Goal::Verdict { verdict: wanted } => {
                let weak = claims(usize::MAX)
                    .flat_map(|claim| self.verdicts(claim))
                    .map(|(_, found)| found)
                    .find(|&found| rank(found) < rank(*wanted).max(1));
                weak.map(|found| {
                    format!("A step on the way is {}, not {}.", found.word().replace('-', " "), wanted.word())
                })
            }
            Goal::Keeps { verdict: wanted } => {
                let verdicts = self.verdicts(attempt.rewrite.as_ref()?);
                let (name, found) = verdicts.into_iter().find(|&(_, found)| rank(found) < rank(*wanted).max(1))?;
                let found = found.word().replace('-', " ");
                Some(format!("Against the lab's source, your @{name} is {found}, not {}.", wanted.word()))
            }
            Goal::Runs { input, count, most } => {
                let Some(subject) = &candidate.subject else { return Some("The function is gone.".to_owned()) };
                let report = match experiment::run(subject, input, None) {
                    Ok(report) => report,
                    Err(error) => return Some(format!("It cannot be run on the task's input: {error}.")),
                };
                let counted =
                    report.counts.iter().find(|(kind, _)| kind == count).map_or(report.steps, |&(_, counted)| counted);
                match report.counts.is_empty() {
                    true => {
                        Some(format!("It {}.", report.ending.unwrap_or_default().lines().next().unwrap_or_default()))
                    }
                    false => {
                        let (does, to_do) = if count == "misses" { ("has", "have") } else { ("runs", "run") };
                        (counted > *most).then(|| format!("It {does} {counted} {count}, and may {to_do} {most}."))
                    }
                }
            }
            _ => Some("This task needs a newer liftlab.".to_owned()),
        }
    }

    fn verdicts(&mut self, claim: &Claim) -> Vec<(String, Verdict)> {
        if self.known.len() >= REMEMBERED {
            self.known.clear();
        }
        let key = serde_json::to_string(claim).expect("a claim has a JSON form");
        let judge = || claim.judge().into_iter().map(|judgement| (judgement.name, judgement.verdict)).collect();
        let verdicts = self.known.entry(key.clone()).or_insert_with(judge).clone();
        if verdicts.iter().any(|(_, verdict)| *verdict != Verdict::Proved) {
            self.unproved.insert(key);
        }
        verdicts
    }
}

fn rank(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Proved => 4,
        Verdict::Conditional => 3,
        Verdict::Bounded => 2,
        Verdict::Tested => 1,
        _ => 0,
    }
}
