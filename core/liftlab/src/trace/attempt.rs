//! A lab's tasks against a trace: which steps could meet them, and what is left for a checker to decide.

use liftlab_ir::{Map, Numbering, Printer, limits};

use super::{PartId, Trace, excerpt};
use crate::explore::segments_for_jobs;
use crate::format::Action;
use crate::protocol::{Attempt, Candidate, Claim, Goal, Lab, Place, Subject, Task, TaskMark, Trial};
use crate::{Error, passes};

const EDIT: &str = "edit";

impl Trace {
    /// Makes the trace a lab that starts at the current step, or with `None` an ordinary trace again.
    pub fn set_lab(&mut self, lab: Option<Lab>) -> Result<(), Error> {
        for (task, number) in lab.iter().flat_map(|lab| &lab.tasks).zip(1..) {
            self.validate(task).map_err(|why| Error::request(format!("task {number}: {why}")))?;
        }
        self.steps.iter_mut().for_each(|step| step.is_given = false);
        for id in Vec::from_iter(self.ancestry(self.resolve(self.place))) {
            self.steps[id.step].is_given = lab.is_some();
        }
        self.lab = lab;
        Ok(())
    }

    fn validate(&mut self, task: &Task) -> Result<(), Error> {
        if task.goals.is_empty() {
            return Err(Error::request("it has no goal, so there is nothing to check"));
        }
        for goal in &task.goals {
            let fault = match goal {
                Goal::Uses { pass } if pass != EDIT && self.passes.parse(pass)?.len() != 1 => {
                    "name one pass for each goal"
                }
                Goal::Runs { count, .. } if !Goal::COUNTS.contains(&&**count) => "that cannot be counted",
                Goal::Contains { text } | Goal::Lacks { text } if text.trim().is_empty() => {
                    "a goal has no text to look for"
                }
                Goal::Answer { accepted } if accepted.iter().all(|text| text.trim().is_empty()) => {
                    "no answer is accepted"
                }
                _ => continue,
            };
            return Err(Error::request(fault));
        }
        if task.goals.iter().any(|goal| !matches!(goal, Goal::Answer { .. })) {
            passes::find_functions(self.module_at(self.resolve(self.place))?, std::slice::from_ref(&task.function))?;
        }
        Ok(())
    }

    /// Steps that are shown from a record count for nothing: only what was run here does. Nor do those that
    /// go round the `given` steps that the lab starts with.
    pub(crate) fn attempt(&mut self, given: usize) -> Result<Attempt, Error> {
        let tasks = self.lab.clone().ok_or_else(|| Error::request("this trace is no lab"))?.tasks;
        let is_live = |step: usize| {
            self.lineage(step).all(|earlier| self.steps[earlier].recorded.is_none() || !self.is_own(earlier))
        };
        let is_from_the_start = |step: usize| {
            let mut starts = self.lineage(step).filter_map(|earlier| self.steps[earlier].from);
            let start = starts.find(|from| self.steps[from.step].is_given);
            start.is_some_and(|start| start.part.is_none() && self.lineage(start.step).count() == given)
        };
        let own =
            (0..self.steps.len()).rev().filter(|&step| self.is_own(step) && is_live(step) && is_from_the_start(step));
        let own: Vec<usize> = own.take(limits::LAB_STEPS).collect();
        let (mut attempt, mut claimed) = (Attempt::default(), Map::default());
        for (index, task) in tasks.iter().enumerate() {
            let trial = self.trial(task, index, &own, &mut attempt.claims, &mut claimed)?;
            attempt.trials.push(trial);
        }
        Ok(attempt)
    }

    /// Whether a step is one that the student made, and that changed something.
    fn is_own(&self, step: usize) -> bool {
        let step = &self.steps[step];
        matches!(step.action, Action::Pass { .. } | Action::Edit { .. } | Action::Unknown(_))
            && !step.is_given
            && !step.is_idle()
    }

    /// A step and those that led to it.
    pub(crate) fn lineage(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |&step| self.steps[step].from.map(|from| from.step))
    }

    /// `claimed` has the index among `claims` of each step that is there already.
    fn trial(
        &mut self,
        task: &Task,
        index: usize,
        own: &[usize],
        claims: &mut Vec<Vec<Claim>>,
        claimed: &mut Map<usize, usize>,
    ) -> Result<Trial, Error> {
        let undone =
            |step, comment: &str| Ok(Trial::Decided(TaskMark { is_done: false, step, comment: comment.to_owned() }));
        let (mut steps, mut goals) = (own.to_vec(), Vec::new());
        for goal in &task.goals {
            let nearest = steps.first().copied();
            let comment = match goal {
                Goal::Answer { accepted } => {
                    match self.work.answers.get(index).map(|typed| plain(typed)).unwrap_or_default() {
                        typed if typed.is_empty() => return undone(None, ""),
                        typed if accepted.iter().any(|answer| plain(answer) == typed) => continue,
                        _ => return undone(None, "That is not the answer."),
                    }
                }
                Goal::Unknown => return undone(None, "This task needs a newer liftlab."),
                Goal::Uses { pass } => {
                    steps.retain(|&step| self.lineage(step).any(|earlier| self.uses(earlier, pass, &task.function)));
                    if steps.is_empty() {
                        return undone(None, &format!("No step has used `{pass}` on @{} yet.", task.function));
                    }
                    continue;
                }
                Goal::Contains { text } | Goal::Lacks { text } => {
                    let is_wanted = matches!(goal, Goal::Contains { .. });
                    steps.retain(|&step| {
                        self.function_text(step, &task.function).is_some_and(|own| own.contains(text) == is_wanted)
                    });
                    format!("@{} {} `{text}`.", task.function, if is_wanted { "has no" } else { "still has" })
                }
                Goal::Verdict { .. } | Goal::Runs { .. } => {
                    goals.push(goal.clone());
                    String::new()
                }
            };
            if steps.is_empty() {
                return undone(nearest, if nearest.is_some() { &comment } else { "" });
            }
        }
        if goals.is_empty() {
            let needs_a_step = task.goals.iter().any(|goal| !matches!(goal, Goal::Answer { .. }));
            let step = steps.last().copied().filter(|_| needs_a_step);
            return Ok(Trial::Decided(TaskMark { is_done: true, step, comment: String::new() }));
        }

        let mut candidates = Vec::new();
        for step in steps {
            let mut candidate = Candidate { step, claims: Vec::new(), subject: None };
            if goals.iter().any(|goal| matches!(goal, Goal::Verdict { .. })) {
                for earlier in Vec::from_iter(self.lineage(step).filter(|&earlier| self.is_own(earlier))) {
                    if !claimed.contains_key(&earlier) {
                        claims.push(self.claims_of_step(earlier)?);
                    }
                    candidate.claims.push(*claimed.entry(earlier).or_insert(claims.len() - 1));
                }
            }
            if goals.iter().any(|goal| matches!(goal, Goal::Runs { .. })) {
                let (segments, function) = (segments_for_jobs(self.binary()), task.function.clone());
                let module = excerpt(self.module_at(self.resolve(Place::after(step)))?, &function);
                candidate.subject = module.ok().map(|module| Subject { module, function, segments });
            }
            candidates.push(candidate);
        }
        Ok(Trial::Open { function: task.function.clone(), goals, candidates })
    }

    /// On every function that it changed, since a task's function may call them.
    fn claims_of_step(&mut self, step: usize) -> Result<Vec<Claim>, Error> {
        let edited = if let Action::Edit { function, .. } = &self.steps[step].action { function.clone() } else { None };
        let parts = (0..self.steps[step].parts.len())
            .map(|part| self.claims(PartId { step, part }, edited.as_deref(), 0..usize::MAX));
        Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn uses(&self, step: usize, wanted: &str, function: &str) -> bool {
        let words = |pass: &str| {
            Vec::from_iter(
                pass.split(['<', ';', '>']).map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()),
            )
        };
        // As the pass was run, or would be: with each option once, and in one spelling.
        let settings = |pass: &str| Some(words(&self.passes.parse(pass).ok()?.pop()?.to_string()));
        let key = |word: &str| word.split('=').next().unwrap_or_default().trim().to_owned();
        self.is_own(step)
            && match &self.steps[step].action {
                Action::Edit { function: edited, .. } => {
                    wanted == EDIT && edited.as_deref().is_none_or(|edited| edited == function)
                }
                Action::Pass { pass, functions } => {
                    let Some((used, asked)) = settings(pass).zip(settings(wanted)) else { return false };
                    let setting =
                        |all: &[String], word: &str| all.iter().find(|other| key(other) == key(word)).cloned();
                    let is_on_it = functions.is_empty() || functions.iter().any(|name| name == function);
                    is_on_it
                        && used[0] == asked[0]
                        && words(wanted).iter().all(|word| setting(&used, word) == setting(&asked, word))
                }
                _ => false,
            }
    }

    fn function_text(&mut self, step: usize, function: &str) -> Option<String> {
        let module = self.module_at(self.resolve(Place::after(step))).ok()?;
        Some(Printer::new(module, Numbering::Stable).global(passes::find_function(module, function)?).text)
    }
}

fn plain(answer: &str) -> String {
    answer.split_whitespace().collect::<String>().to_lowercase()
}
