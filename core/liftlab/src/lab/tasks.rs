//! What can be wrong with a lab's tasks.

use liftlab_exec::Geometry;

use super::answers::is_same_answer;
use crate::history::History;
use crate::protocol::{Goal, Lab, Place, Task, Verdict};
use crate::{Error, Passes, passes};

/// What a goal calls an edit by hand, in the place of a pass.
pub(super) const EDIT: &str = "edit";

/// The passes that are meant to change what a function does, and say so in their certificates.
const CLAIMLESS: [&str; 2] = ["slice", "assume"];

/// What is wrong with each task that a lab should not have. A stored lab is opened in spite of these.
pub(crate) fn faults_of(history: &mut History, passes: &Passes, lab: &Lab, start: Place) -> Vec<String> {
    let fault =
        |(task, number)| validate(history, passes, task, start).err().map(|why| format!("task {number}: {why}"));
    lab.tasks.iter().zip(1usize..).filter_map(fault).collect()
}

fn validate(history: &mut History, passes: &Passes, task: &Task, start: Place) -> Result<(), Error> {
    if task.goals.is_empty() {
        return Err(Error::request("it has no goal, so there is nothing to check"));
    }
    for goal in &task.goals {
        let fault = match goal {
            Goal::Uses { pass } if pass != EDIT && passes.parse(pass)?.len() != 1 => "name one pass for each goal",
            Goal::Runs { count, .. } if !Goal::COUNTS.contains(&&**count) => "that cannot be counted",
            Goal::Contains { text } | Goal::Lacks { text } if text.trim().is_empty() => {
                "a goal has no text to look for"
            }
            Goal::Answer { accepted } if accepted.iter().all(|text| text.trim().is_empty()) => "no answer is accepted",
            _ => continue,
        };
        return Err(Error::request(fault));
    }
    for goal in &task.goals {
        if let Some(why) = task.goals.iter().find_map(|other| contradiction(goal, other)) {
            return Err(Error::request(format!("no step can meet all its goals: {why}")));
        }
    }
    if needs_a_step(task) {
        validate_runs(history, task, start)?;
    }
    Ok(())
}

fn validate_runs(history: &mut History, task: &Task, start: Place) -> Result<(), Error> {
    let module = history.module_after(start)?;
    let function = passes::require_function(module, &task.function)?;
    let (name, wanted) = (module.show(function), module.args(function).len());
    for goal in &task.goals {
        let Goal::Runs { input, count, most } = goal else { continue };
        if input.arguments.len() != wanted {
            let given = input.arguments.len();
            return Err(Error::request(format!("its input has {given} arguments, and {name} takes {wanted}")));
        }
        if count == "misses" || count == "cycles" {
            let advice = |why| Error::request(format!("to count {count}, its input needs a cache: in Run, {why}"));
            Geometry::read(&input.cache).map_err(advice)?;
        }
        if count == "instructions" && *most == 0 {
            return Err(Error::request("every run has one instruction at least"));
        }
    }
    Ok(())
}

/// Why no step can meet both of two goals.
fn contradiction(goal: &Goal, other: &Goal) -> Option<String> {
    match (goal, other) {
        (Goal::Contains { text }, Goal::Lacks { text: part }) if text.contains(part) => {
            Some(format!("a function that has `{text}` does not lack `{part}`"))
        }
        (Goal::Verdict { verdict: Verdict::Refuted }, Goal::Verdict { verdict }) if *verdict != Verdict::Refuted => {
            Some(format!("one that is refuted is not {}", verdict.word()))
        }
        (Goal::Uses { pass }, Goal::Verdict { verdict }) if *verdict != Verdict::Refuted => {
            let name = pass.split('<').next().unwrap_or_default().trim();
            CLAIMLESS
                .contains(&name)
                .then(|| format!("`{name}` claims no refinement, so it is never {}", verdict.word()))
        }
        (Goal::Answer { accepted }, Goal::Answer { accepted: others }) => {
            let is_shared = accepted.iter().any(|answer| others.iter().any(|other| is_same_answer(answer, other)));
            (!is_shared).then(|| "a task has one answer, and its two goals accept none in common".to_owned())
        }
        _ => None,
    }
}

/// Whether a task is about its function, and not only about a typed answer.
pub(super) fn needs_a_step(task: &Task) -> bool {
    task.goals.iter().any(|goal| !matches!(goal, Goal::Answer { .. }))
}
