//! Making steps. Every step comes from an [`Action`], whether a user asked for it just now or a record did.

use liftlab_ir::{Patch, StepId};
use liftlab_passes::Invocation;

use super::{Trace, edit};
use crate::format::{Action, Beliefs, Lapse};
use crate::history::{Edit, History, Part, State, Step};
use crate::lifter::lifted_names;
use crate::lifting::{HAS_LIFTER, no_lifter};
use crate::protocol::{Place, Remark};
use crate::{Error, LiftOptions, Passes, Stage, limits, passes, program};

const UNKNOWN: &str = "the command is not known";

/// Adds one step and goes to it.
pub(super) fn perform(trace: &mut Trace, from: Option<Place>, mut action: Action) -> Result<(), Error> {
    let Trace { history, lifter, passes, .. } = trace;
    let parts = match (&mut action, from) {
        (Action::Read, None) => {
            let (module, remarks) = program::read_module(history.input())?;
            vec![Part::new(program::INPUT, remarks, State::Module { timeline: history.begin_timeline(module) })]
        }
        (Action::Pass { pass, functions, edition }, Some(from)) => {
            run_pass(history, from, &invocation_of(passes, pass, *edition)?, functions)?
        }
        (Action::Edit { function, text, by, .. }, Some(from)) => {
            let part = edit::read(history, from, function.as_deref(), text)?;
            vec![if let Some(heading) = by { edit::credit(history, from, part, heading)? } else { part }]
        }
        (Action::Load { .. }, None) if !HAS_LIFTER => return Err(no_lifter()),
        _ if !HAS_LIFTER => return Err(Error::request(UNKNOWN)),
        (Action::Load { guest, base }, None) => vec![lifter.load(history, guest, base.as_deref())?],
        (Action::Disassemble { functions }, Some(_)) => vec![lifter.disassemble(history, functions)?],
        (Action::Translate, Some(from)) if lifter.code(history, from.step).is_some() => {
            vec![Part::new("micro-ops", Vec::new(), State::Stage)]
        }
        (Action::MapState, Some(from)) => vec![lifter.map_state(history, from)?],
        (Action::Recover(beliefs), Some(from)) if history.step(from.step).action.recovers() => {
            lifter.recover_anew(history, from, beliefs)?
        }
        (Action::Recover(beliefs), Some(from)) => lifter.recover(history, from, beliefs)?,
        _ => return Err(Error::request(UNKNOWN)),
    };
    history.push(Step::new(from, action, parts));
    Ok(())
}

/// Adds a step that does not apply, and so changes nothing.
pub(super) fn lapse(history: &mut History, from: Place, action: Action, lapse: Lapse) -> Result<(), Error> {
    let title = match &action {
        Action::Pass { pass, .. } => pass.split('<').next().unwrap_or_default(),
        Action::Edit { by: Some(heading), .. } => liftlab_input::log::pass_of(heading),
        Action::Edit { .. } => "edit",
        _ => "unknown step",
    };
    let timeline = history.seek(history.resolve(from))?.id;
    let nothing = Edit { timeline, patch: Patch::default(), made_by: StepId::INPUT, certificates: Vec::new() };
    let part = Part::new(title, Vec::new(), State::Edit(nothing));
    let mut step = Step::new(Some(from), action, vec![part]);
    step.lapse = Some(lapse);
    history.push(step);
    Ok(())
}

/// Makes a step as it is written down. One that had lapsed is not tried: its names are those of an earlier text.
pub(super) fn repeat(
    trace: &mut Trace,
    from: Option<Place>,
    action: &Action,
    lapsed: Option<&Lapse>,
) -> Result<(), Error> {
    match from.zip(lapsed) {
        Some((from, lapsed)) => lapse(&mut trace.history, from, action.clone(), lapsed.clone()),
        None => perform(trace, from, action.clone()),
    }
}

/// Performs actions one after another, or else none of them.
pub(super) fn perform_all(trace: &mut Trace, mut from: Place, actions: Vec<Action>) -> Result<(), Error> {
    let before = Savepoint::of(&trace.history);
    for action in actions {
        perform(trace, Some(from), action).inspect_err(|_| before.restore(trace))?;
        from = trace.place();
    }
    if trace.history.steps().iter().map(|step| step.parts.len()).sum::<usize>() > limits::TRACE_PARTS {
        before.restore(trace);
        return Err(Error::limit(format!("the trace would be past the limit of {} steps", limits::TRACE_PARTS)));
    }
    Ok(())
}

/// Starts a branch at the bytes.
pub(crate) fn lift_from_bytes(trace: &mut Trace, options: &LiftOptions) -> Result<(), Error> {
    let functions = options.functions.clone();
    let mut actions = vec![Action::Disassemble { functions }, Action::Translate, Action::MapState];
    if options.stage == Stage::Recovered {
        actions.push(Action::Recover(options.beliefs()));
    }
    perform_all(trace, Place::after(0), actions)
}

/// Recovers with other beliefs in place of the exact recovery that is the step `exact`. If that was done before, it goes
/// there.
pub(crate) fn believe(trace: &mut Trace, exact: usize, beliefs: Beliefs) -> Result<(), Error> {
    let (history, action) = (&trace.history, Action::Recover(beliefs));
    match history.step(exact).children.iter().copied().find(|&child| history.step(child).action == action) {
        Some(child) => trace.go_to(Place::after(child)),
        None => perform_all(trace, Place::after(exact), vec![action]),
    }
}

/// Like [`Trace::apply`], but a pipeline that changes nothing leaves no steps, and its remarks are returned.
pub(crate) fn apply_or_decline(
    trace: &mut Trace,
    pipeline: &str,
    functions: &[String],
) -> Result<Option<Vec<Remark>>, Error> {
    let before = Savepoint::of(&trace.history);
    trace.apply(pipeline, functions)?;
    let made = &trace.history.steps()[before.step_count..];
    if !made.iter().all(Step::is_idle) {
        return Ok(None);
    }
    let remarks = made.iter().flat_map(|step| &step.parts).flat_map(|part| part.remarks.clone()).collect();
    before.restore(trace);
    Ok(Some(remarks))
}

/// Runs the command of the current step, which is a record, beside it.
pub(crate) fn rerun(trace: &mut Trace) -> Result<(), Error> {
    let index = trace.history.settle(trace.place()).step;
    match trace.history.step(index) {
        Step { recorded: None, .. } => Err(Error::request("this step is already what running it gives")),
        Step { from: None, .. } => Err(Error::request("to read the input afresh, open it again")),
        // The stages of a lifting hand each other more than their text, so they are run together.
        Step {
            action:
                action @ (Action::Disassemble { .. } | Action::Translate | Action::MapState | Action::Recover { .. }),
            ..
        } => {
            let beliefs = if let Action::Recover(beliefs) = action { beliefs.clone() } else { Beliefs::none() };
            let functions = lifted_names(&trace.history, index).to_vec();
            lift_from_bytes(trace, &LiftOptions { functions, ..LiftOptions::default() }.believing(&beliefs))
        }
        &Step { from: Some(from), ref action, .. } => perform_all(trace, from, vec![action.clone()]),
    }
}

fn invocation_of(table: &Passes, spelling: &str, edition: Option<u32>) -> Result<Invocation, Error> {
    let [latest] = &table.parse(spelling)?[..] else { return Err(Error::request("a step is one pass")) };
    let pass = latest.pass.in_edition(edition.unwrap_or(1)).ok_or_else(|| Error::request(UNKNOWN))?;
    Ok(Invocation { pass, options: latest.options.clone() })
}

fn run_pass(
    history: &mut History,
    from: Place,
    invocation: &Invocation,
    functions: &[String],
) -> Result<Vec<Part>, Error> {
    let timeline = history.seek(history.resolve(from))?;
    let steps = passes::run(&mut timeline.editor, invocation, functions, true)?;
    let part = |step: liftlab_passes::Step| {
        let remarks = passes::remarks_of(&step).collect();
        let edit = Edit { timeline: timeline.id, patch: step.patch, made_by: step.id, certificates: step.certificates };
        Part::new(step.invocation.pass.name, remarks, State::Edit(edit))
    };
    Ok(steps.into_iter().map(part).collect())
}

/// What it takes to put a trace back as it was before some steps were made.
struct Savepoint {
    step_count: usize,
    tip: Place,
    place: Place,
}

impl Savepoint {
    fn of(history: &History) -> Self {
        Savepoint { step_count: history.steps().len(), tip: history.tip(), place: history.place() }
    }

    fn restore(&self, trace: &mut Trace) {
        trace.history.truncate(self.step_count);
        trace.lifter.truncate(self.step_count);
        // By way of the tip, so that redo leads where it did.
        trace.go_to(self.tip).and_then(|()| trace.go_to(self.place)).expect("both were there before");
    }
}
