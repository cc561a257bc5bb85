//! Describing a workspace to a front end.

use liftlab_ir::OrderedSet;

use super::Workspace;
use crate::format::Action;
use crate::history::{PartId, Step};
use crate::protocol::{Branch, Comparison, Layout, Outcome, Outline, PartEntry, Place, Play, Remark, Reply, StepEntry};
use crate::{Error, InputKind, evidence, lab, lifting, view};

const GUESS: &str = "The same code, with the likeliest signature and frame for each function. That is assumed, and is \
                     not checked against the exact function, which Undo goes back to.";
const DECLARED: &str = "The same code, with the signatures that you have declared. They are assumed, and are not checked \
                        against the exact function, which Undo goes back to.";
const COMPILED: &str =
    "The C as IR, in the manner of `clang -O0`: each variable is an `alloca`, and nothing is optimized.";

impl Workspace {
    pub(super) fn outline(&mut self) -> Result<Reply, Error> {
        let present = self.trace.viewer().functions();
        self.renew_slice();
        let thread = self.thread();
        let shown = self.comparison()?;
        let (rows, focus, tally) = (shown.len(), shown.focus(thread.as_ref()), shown.tally());

        let followed = self.followed();
        let text = self.source_text();
        let (trace, place) = (&self.trace, self.place());
        let step = trace.history.step(place.step);
        let liftable =
            trace.lifter.binary().into_iter().flat_map(|binary| &binary.functions).map(|symbol| symbol.name.clone());
        let at =
            self.group.and_then(|group| Some((group, view::groups(&trace.history, place).nth(group)?.2.to_owned())));
        let (before, after) = match (self.group, self.trace.base) {
            (Some(group), _) => {
                let title = |edits: usize| format!("{}, {edits} of its edits", self.title(place));
                (Some(title(group)), title(group + 1))
            }
            (None, Some(base)) => (Some(self.full_title(base)), self.full_title(place)),
            (None, None) => match view::before(&trace.history, place).map(|id| self.name_of(id)) {
                Some(earlier) if self.title(earlier) == self.title(place) => {
                    (Some(self.full_title(earlier)), self.full_title(place))
                }
                earlier => (earlier.map(|earlier| self.title(earlier)), self.title(place)),
            },
        };
        let base = if let Action::Load { base, .. } = &trace.history.step(0).action { base.clone() } else { None };
        let layout = self.layout.unwrap_or_default();
        let before = before.filter(|_| layout != Layout::Result);
        Ok(Reply::Outline(Box::new(Outline {
            name: trace.history.input().file_name().to_owned(),
            functions: liftable.chain(present).collect::<OrderedSet<_>>().into_iter().collect(),
            function: self.function.clone(),
            steps: trace
                .history
                .branch()
                .filter(|&step| self.is_listed(step) || step == place.step)
                .map(|step| self.entry(step))
                .collect(),
            place,
            can_undo: trace.history.undo_target().is_some(),
            can_redo: self.redo_target().is_some(),
            can_transform: trace.history.step(place.step).is_ir(),
            has_step_hints: evidence::has_hints(&trace.history, place),
            has_hints: trace.history.branch().any(|step| evidence::has_hints(&trace.history, Place::after(step))),
            comparison: Comparison {
                before,
                after,
                layout,
                notation: self.notation,
                base: self.trace.base,
                rows,
                focus,
                tally,
            },
            remarks: self.remarks(place),
            note: step.note.clone(),
            recorded: step.recorded.clone(),
            followed,
            play: Play { groups: view::groups(&trace.history, place).count(), at },
            is_lifted: trace.lifter.binary().is_some(),
            loading: trace.lifter.binary().and_then(|binary| lifting::loading(binary, base)),
            source: trace.source.clone(),
            text,
            step_count: trace.history.steps().len(),
            lab: trace.lab.clone(),
            lab_start: lab::start(&trace.history),
            is_off_the_lab: trace.lab.is_some()
                && !lab::leads_on_from_the_start(&trace.history, place, lab::given_count(&trace.history)),
            work: trace.work.clone(),
            stored_layout: self.stored_view.layout.map(Into::into),
            stored_tab: self.stored_view.tab,
        })))
    }

    fn entry(&self, index: usize) -> StepEntry {
        let step = self.trace.history.step(index);
        // A pass's own part is the step itself, while every part of a recovery folds under it.
        let folded = step.parts.len() - usize::from(!step.action.recovers());
        let parts = step.parts[..folded].iter().enumerate().filter(|(_, part)| !part.is_idle());
        StepEntry {
            step: index,
            title: self.title(Place::after(index)),
            detail: self.detail(index),
            recorded: step.recorded.is_some(),
            lapsed: step.lapse.as_ref().map(|lapse| lapse.reason.clone()),
            parts: parts.map(|(part, entry)| PartEntry { part, title: entry.title.clone() }).collect(),
            claims: evidence::claiming_parts(&self.trace.history, index),
            branches: self.rivals(index),
            idle: self.idle_after(index),
        }
    }

    /// The other steps that were taken from the same state, as far as the list shows it.
    fn rivals(&self, index: usize) -> Vec<Branch> {
        let trace = &self.trace;
        let Some(from) = trace.history.step(index).from else { return Vec::new() };
        let listed = trace.history.lineage(from.step).find(|&step| trace.history.step(step).is_listed());
        let mut pending = trace.history.step(listed.expect("the input is listed")).children.clone();
        let mut rivals = Vec::new();
        while let Some(step) = pending.pop() {
            if !trace.history.step(step).is_listed() {
                pending.extend(&trace.history.step(step).children);
            } else if step != index {
                rivals.push(Branch { step, title: self.title(Place::after(step)), detail: self.detail(step) });
            }
        }
        rivals.sort_by_key(|rival| rival.step);
        rivals
    }

    /// The place by which a user knows the state after a part.
    fn name_of(&self, id: PartId) -> Place {
        let whole = Place::after(id.step);
        if self.is_about_others(id.step) && !self.is_listed(id.step) {
            // The chosen function is as the last step that is listed has left it.
            return self.undo_target().unwrap_or(whole);
        }
        self.trace.history.settle(if self.trace.history.resolve(whole) == id { whole } else { id.into() })
    }

    /// A remark for each pass of the branch that followed this step without effect, and so is not listed.
    fn idle_after(&self, index: usize) -> Vec<Remark> {
        let later = self.trace.history.onward(index).skip(1).map(|step| self.trace.history.step(step));
        later.take_while(|step| !step.is_listed()).map(Step::excuse).collect()
    }

    pub(super) fn remarks(&self, place: Place) -> Vec<Remark> {
        self.remarks_on(place, self.function.as_deref())
    }

    /// Those of the part that is shown, or of all the parts of a recovery, that concern a function.
    pub(super) fn remarks_on(&self, place: Place, function: Option<&str>) -> Vec<Remark> {
        let step = self.trace.history.step(place.step);
        let title = self.title(place);
        let is_guess = place.part.is_none() && self.trace.history.replaces_a_recovery(place.step);
        let lesson = match step.action {
            Action::Recover(ref beliefs) if is_guess && beliefs.exact => Some(DECLARED.to_owned()),
            _ if is_guess => Some(GUESS.to_owned()),
            Action::Read if self.trace.history.input().kind() == InputKind::C => Some(COMPILED.to_owned()),
            _ => lesson(&step.action, &title),
        };
        let lesson = lesson.map(|text| Remark::new(&title, Outcome::Applied, &text));
        let remarks = step.parts[self.trace.history.shown_parts(place)].iter().flat_map(|part| &part.remarks);
        lesson.into_iter().chain(remarks.filter_map(|remark| narrowed(remark, function))).collect()
    }
}

/// What a remark says of one function, if anything.
fn narrowed(remark: &Remark, function: Option<&str>) -> Option<Remark> {
    let Some(name) = function else { return Some(remark.clone()) };
    if remark.functions.is_empty() {
        return remark.function.as_deref().is_none_or(|own| own == name).then(|| remark.clone());
    }
    let own = remark.functions.iter().find(|&other| other == name)?;
    let (statement, _) = remark.message.split_once(": ")?;
    Some(Remark { message: format!("{statement}: @{own}"), functions: vec![own.clone()], ..remark.clone() })
}

/// What a stage is, since it has no pass to speak for it.
fn lesson(action: &Action, title: &str) -> Option<String> {
    let text = match action {
        Action::Read => "The input as it was read. Debug information is kept as provenance, and is not printed.",
        Action::Load { .. } => "The file's sections and functions. Click a byte of code to follow its instruction.",
        Action::Disassemble { .. } => "The instructions that control can reach from the function's start.",
        Action::Translate => "What each instruction does, in a small language that all guests share.",
        Action::MapState => "The micro-ops as LLVM IR, with a global for each field of the CPU struct that they use.",
        Action::Recover { .. } => match lifting::describe_recovery_step(title) {
            Some(description) => return Some(format!("{description}.")),
            None => {
                "Recovery turns state IR into an ordinary function where it can: registers into parameters and values, \
                 tests of flags into comparisons, and addresses into pointers. Its passes fold under this step."
            }
        },
        _ => return None,
    };
    Some(text.to_owned())
}
