//! Running a pass over a module, with its prerequisites, as steps that can be undone.
//!
//! Each function goes through the whole chain before the next, so that the prerequisites can be taken back from just
//! the functions that the pass declines. Edits to different functions commute, so the patches are then sorted by pass.

mod choice;
mod informed;
mod part;

pub use self::informed::run_informed;

use liftlab_certificate::Certificate;
use liftlab_ir::{Block, Editor, Global, Module, Patch, Set, StepId, referenced_globals, verify_function};

use self::choice::{check_globals, chosen_functions};
use self::part::{Part, run_part};
use crate::pass::{Scope, Transform};
use crate::rewrite::forget_memory_promises;
use crate::survey::Survey;
use crate::{Invocation, Pass, Remark};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The functions to work on; all of them if this is empty.
    pub functions: Vec<Global>,
    /// Whether steps keep their patches. Without them nothing can be undone.
    pub history: bool,
    pub certify: bool,
    /// Whether to run the verifier after each pass.
    pub verify: bool,
}

/// What one pass did to the module.
#[derive(Clone)]
pub struct Step<Run = Transform> {
    pub invocation: Invocation<Run>,
    /// What the origins of its instructions call it.
    pub id: StepId,
    /// Whether it ran only because the step after it needed it.
    pub is_prerequisite: bool,
    /// The functions that it changed.
    pub changed: Vec<Global>,
    pub patch: Patch,
    pub remarks: Vec<Remark>,
    /// One for each function that it changed, if they were asked for.
    pub certificates: Vec<(Global, Certificate)>,
}

/// Why a pass could not be run. The module is as it was, unless it was run without history.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PassError {
    #[error("there is no loop with the header `{name}`; {}", known_headers(headers))]
    NoSuchLoop { name: String, headers: Vec<String> },
    #[error("there is no global `{name}`{advice}")]
    NoSuchGlobal { name: String, advice: String },
    #[error("`{0}` is needed first, and there is no such pass")]
    NoSuchPrerequisite(&'static str),
    #[error("`{pass}` made invalid IR, which is a fault in that pass: {fault}")]
    InvalidResult { pass: &'static str, fault: String },
}

fn known_headers(headers: &[String]) -> String {
    match headers {
        [] => "there are no loops".to_owned(),
        _ => format!("the headers are {}", headers[..headers.len().min(12)].join(", ")),
    }
}

/// Runs a pass. The last step is its own; any before it are the prerequisites that had an effect.
pub fn run(edit: &mut Editor, invocation: &Invocation, settings: &Settings) -> Result<Vec<Step>, PassError> {
    let mut steps = Vec::new();
    for &name in invocation.pass.prerequisites {
        let pass = Pass::named(name).ok_or(PassError::NoSuchPrerequisite(name))?;
        steps.push(Step::begin(edit, Pass { rotates_only: invocation.pass.rotates_only, ..pass }.into(), true));
    }
    steps.push(Step::begin(edit, invocation.clone(), false));
    check_globals(edit, invocation)?;
    let outcome = match invocation.pass.scope {
        Scope::Function => run_on_functions(edit, &mut steps, chosen_functions(edit, invocation, settings)?, settings),
        Scope::Callees => run_with_callees(edit, &mut steps, chosen_functions(edit, invocation, settings)?, settings),
        Scope::Module => run_on_module(edit, &mut steps, settings),
    };
    if outcome.is_err() {
        steps.iter_mut().rev().for_each(|step| edit.undo(&mut step.patch));
    }
    steps.retain(|step| !step.is_prerequisite || !step.changed.is_empty());
    outcome.map(|()| steps)
}

fn run_on_functions(
    edit: &mut Editor,
    steps: &mut [Step],
    functions: Vec<(Global, Option<Block>)>,
    settings: &Settings,
) -> Result<(), PassError> {
    let mut use_more_memory = Vec::new();
    let survey = &mut Survey::of(functions.iter().map(|entry| entry.0).collect());
    for (function, focus) in functions {
        if run_chain(edit, steps, function, focus, survey, settings)? {
            use_more_memory.push(function);
        }
    }
    if let Some(own) = steps.last_mut().filter(|_| !use_more_memory.is_empty()) {
        // This reaches into callers, so it has to come after every function's prerequisites.
        let checkpoint = edit.save();
        edit.label("take back what attributes promised of memory");
        forget_memory_promises(edit, &use_more_memory);
        let patch = edit.commit(checkpoint);
        if settings.history {
            own.patch.append(patch);
        }
    }
    Ok(())
}

/// The prerequisites take all that the functions may call. They stay only where the pass changed or copied something.
fn run_with_callees(
    edit: &mut Editor,
    steps: &mut [Step],
    functions: Vec<(Global, Option<Block>)>,
    settings: &Settings,
) -> Result<(), PassError> {
    let Some((own, prerequisites)) = steps.split_last_mut() else { return Ok(()) };
    let functions: Vec<Global> = functions.into_iter().map(|entry| entry.0).collect();
    let survey = &mut Survey::of(functions.clone());
    let mut in_reach = referenced_globals(edit, &functions);
    in_reach.retain(|&global| edit.has_body(global));
    let (mut prepared, mut outcome) = (Vec::new(), Ok(()));
    for function in in_reach {
        for (index, step) in prerequisites.iter().enumerate() {
            let part = run_part(edit, step, function, &mut None, survey, settings.certify);
            outcome = outcome.and_then(|()| verify_patch(edit, step, &part.patch, settings));
            prepared.push((index, function, part));
        }
    }
    let (chosen, order) = (Set::from_iter(functions), survey.call_graph(edit).bottom_up().to_vec());
    for function in order.into_iter().filter(|function| chosen.contains(function)) {
        if outcome.is_ok() {
            let part = run_part(edit, own, function, &mut None, survey, settings.certify);
            outcome = verify_patch(edit, own, &part.patch, settings);
            own.record(function, part, settings);
        }
    }
    survey.relied_on.extend(&own.changed);
    let (kept, needless): (Vec<_>, Vec<_>) =
        prepared.into_iter().partition(|entry| survey.relied_on.contains(&entry.1));
    for (_, _, mut part) in needless.into_iter().rev() {
        edit.undo(&mut part.patch);
    }
    for (index, function, part) in kept {
        prerequisites[index].record(function, part, settings);
    }
    outcome
}

/// The prerequisites take every function, and then the pass runs once.
fn run_on_module(edit: &mut Editor, steps: &mut [Step], settings: &Settings) -> Result<(), PassError> {
    let functions: Vec<Global> = edit.functions().collect();
    let (Some((own, prerequisites)), Some(&first)) = (steps.split_last_mut(), functions.first()) else { return Ok(()) };
    let undoable = Settings { history: true, ..settings.clone() };
    for step in prerequisites.chunks_mut(1) {
        run_on_functions(edit, step, functions.iter().map(|&function| (function, None)).collect(), &undoable)?;
    }
    let Part { patch, remarks, certificate, .. } =
        run_part(edit, own, first, &mut None, &mut Survey::default(), settings.certify);
    let touched: Set<Global> = patch.touched().into_iter().collect();
    (own.patch, own.remarks) = (patch, remarks);
    own.remarks.iter_mut().for_each(|remark| remark.function.clear());
    own.changed = functions.into_iter().filter(|function| touched.contains(function)).collect();
    own.certificates.extend(own.changed.iter().filter_map(|&function| Some((function, certificate.clone()?))));
    if own.patch.is_empty() {
        for step in prerequisites.iter_mut().rev() {
            edit.undo(&mut step.patch);
            step.changed.clear();
        }
    }
    verify_patch(edit, own, &own.patch, settings)
}

fn verify_patch<Run>(module: &Module, step: &Step<Run>, patch: &Patch, settings: &Settings) -> Result<(), PassError> {
    let touched = if settings.verify { patch.touched() } else { Vec::new() };
    let verified = touched
        .into_iter()
        .filter(|&global| module.is_live(global))
        .try_for_each(|global| verify_function(module, global));
    verified.map_err(|fault| PassError::InvalidResult { pass: step.invocation.pass.name, fault: fault.report(module) })
}

impl<Run> Step<Run> {
    fn begin(edit: &mut Editor, invocation: Invocation<Run>, is_prerequisite: bool) -> Self {
        Self::begin_as(edit.begin_step(), invocation, is_prerequisite)
    }

    fn record(&mut self, function: Global, part: Part, settings: &Settings) {
        self.remarks.extend(part.remarks);
        if !part.patch.is_empty() {
            self.changed.push(function);
            self.certificates.extend(part.certificate.map(|certificate| (function, certificate)));
            if settings.history {
                self.patch.append(part.patch);
            }
        }
    }

    fn begin_as(id: StepId, invocation: Invocation<Run>, is_prerequisite: bool) -> Self {
        let (changed, patch, remarks, certificates) = Default::default();
        Self { invocation, id, is_prerequisite, changed, patch, remarks, certificates }
    }
}

/// Takes one function through every step. Says whether it now uses more memory than it may have promised.
fn run_chain(
    edit: &mut Editor,
    steps: &mut [Step],
    function: Global,
    mut focus: Option<Block>,
    survey: &mut Survey,
    settings: &Settings,
) -> Result<bool, PassError> {
    let mut parts = Vec::new();
    let mut result = Ok(false);
    for step in steps.iter() {
        let part = run_part(edit, step, function, &mut focus, survey, settings.certify);
        result = verify_patch(edit, step, &part.patch, settings).map(|()| false);
        parts.push(part);
        if result.is_err() {
            break;
        }
    }
    if result.is_err() || parts.last().is_some_and(|own| own.patch.is_empty()) {
        parts.iter_mut().rev().for_each(|part| edit.undo(&mut part.patch));
        if let Some((step, own)) = steps.last_mut().zip(parts.pop()) {
            step.remarks.extend(own.remarks);
        }
        return result;
    }
    let uses_more_memory = parts.iter().any(|part| part.uses_more_memory);
    for (step, part) in steps.iter_mut().zip(parts).filter(|(_, part)| !part.patch.is_empty()) {
        step.record(function, part, settings);
    }
    Ok(uses_more_memory)
}
