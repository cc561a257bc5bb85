//! Describing a workspace to a front end.

use liftlab_ir::OrderedSet;

use super::Workspace;
use crate::Error;
use crate::format::Action;
use crate::protocol::{Branch, Comparison, Layout, Outcome, Outline, PartEntry, Place, Play, Remark, Reply, StepEntry};
use crate::trace::{PartId, Step};

impl Workspace {
    pub(super) fn outline(&mut self) -> Result<Reply, Error> {
        let present = self.trace.functions();
        if self.function.as_ref().is_some_and(|name| !present.contains(name)) {
            self.function = present.first().cloned();
        }
        let thread = self.thread();
        let shown = self.comparison()?;
        let (rows, focus, tally) = (shown.len(), shown.focus(thread.as_ref()), shown.tally());

        let followed = self.followed();
        let (trace, place) = (&self.trace, self.place());
        let step = trace.step(place.step);
        let liftable =
            trace.binary().into_iter().flat_map(|binary| &binary.functions).map(|symbol| symbol.name.clone());
        let at = self.group.and_then(|group| Some((group, trace.groups(place).nth(group)?.2.to_owned())));
        let (before, after) = match (self.group, self.trace.base) {
            (Some(group), _) => {
                let title = |edits: usize| format!("{}, {edits} of its edits", self.title(place));
                (Some(title(group)), title(group + 1))
            }
            (None, Some(base)) => (Some(self.full_title(base)), self.full_title(place)),
            (None, None) => (trace.before(place).map(|id| self.title(self.name_of(id))), self.title(place)),
        };
        let before = before.filter(|_| self.layout != Layout::Result);
        Ok(Reply::Outline(Box::new(Outline {
            name: trace.input().file_name().to_owned(),
            functions: liftable.chain(present).collect::<OrderedSet<_>>().into_iter().collect(),
            function: self.function.clone(),
            steps: trace.branch().filter(|&step| !trace.step(step).is_idle()).map(|step| self.entry(step)).collect(),
            place,
            can_undo: trace.undo_target().is_some(),
            can_redo: trace.redo_target().is_some(),
            can_transform: trace.is_ir(place.step),
            has_step_hints: trace.has_hints(place),
            has_hints: trace.branch().any(|step| trace.has_hints(Place::after(step))),
            comparison: Comparison { before, after, layout: self.layout, base: self.trace.base, rows, focus, tally },
            remarks: self.remarks(place),
            note: step.note.clone(),
            recorded: step.recorded.clone(),
            followed,
            play: Play { groups: trace.groups(place).count(), at },
            is_lifted: trace.binary().is_some(),
            source: trace.source.clone(),
            step_count: trace.step_count(),
            lab: trace.lab.clone(),
            lab_start: trace.lab_start(),
            work: trace.work.clone(),
        })))
    }

    fn entry(&self, index: usize) -> StepEntry {
        let step = self.trace.step(index);
        // A pass's own part is the step itself, while every part of a recovery folds under it.
        let folded = step.parts.len() - usize::from(step.action != Action::Recover);
        let parts = step.parts[..folded].iter().enumerate().filter(|(_, part)| !part.is_idle());
        StepEntry {
            step: index,
            title: self.title(Place::after(index)),
            detail: self.detail(step),
            recorded: step.recorded.is_some(),
            parts: parts.map(|(part, entry)| PartEntry { part, title: entry.title.clone() }).collect(),
            claims: (0..step.parts.len()).filter(|&part| self.trace.changes_ir(PartId { step: index, part })).collect(),
            branches: self.rivals(index),
        }
    }

    /// The other steps that were taken from the same state, as far as the list shows it.
    fn rivals(&self, index: usize) -> Vec<Branch> {
        let trace = &self.trace;
        let Some(from) = trace.step(index).from else { return Vec::new() };
        let mut pending = trace.step(trace.settle(from).step).children.clone();
        let mut rivals = Vec::new();
        while let Some(step) = pending.pop() {
            if trace.step(step).is_idle() {
                pending.extend(&trace.step(step).children);
            } else if step != index {
                rivals.push(Branch {
                    step,
                    title: self.title(Place::after(step)),
                    detail: self.detail(trace.step(step)),
                });
            }
        }
        rivals.sort_by_key(|rival| rival.step);
        rivals
    }

    /// The place by which a user knows the state after a part.
    fn name_of(&self, id: PartId) -> Place {
        let whole = Place::after(id.step);
        self.trace.settle(if self.trace.resolve(whole) == id { whole } else { id.into() })
    }

    pub(super) fn title(&self, place: Place) -> String {
        match (&self.trace.step(place.step).action, place.part) {
            (Action::Recover, None) => "recover".to_owned(),
            _ => self.trace.part(self.trace.resolve(place)).title.clone(),
        }
    }

    /// With the step's options, which tell it from its namesake on another branch.
    pub(super) fn full_title(&self, place: Place) -> String {
        let detail = if place.part.is_none() { self.detail(self.trace.step(place.step)) } else { String::new() };
        format!("{} {detail}", self.title(place)).trim_end().to_owned()
    }

    fn detail(&self, step: &Step) -> String {
        let mut words = match &step.action {
            Action::Load { guest, .. } => Vec::from_iter(guest.clone()),
            Action::Disassemble { functions } => functions.iter().map(|name| format!("@{name}")).collect(),
            Action::Edit { function, .. } => {
                function.iter().filter(|_| *function != self.function).map(|name| format!("on @{name}")).collect()
            }
            Action::Pass { pass, functions } => {
                let others = functions.iter().filter(|&name| Some(name) != self.function.as_ref());
                self.trace
                    .passes()
                    .notable_options(pass)
                    .into_iter()
                    .chain(others.map(|name| format!("on @{name}")))
                    .collect()
            }
            _ => Vec::new(),
        };
        if let Some(from @ Place { part: Some(_), .. }) = step.from {
            words.push(format!("after {}", self.title(from)));
        }
        words.join(", ")
    }

    /// Those of the part that is shown, or of all the parts of a recovery, that concern the chosen function.
    pub(super) fn remarks(&self, place: Place) -> Vec<Remark> {
        let step = self.trace.step(place.step);
        let concerns =
            |remark: &&Remark| self.function.is_none() || remark.function.is_none() || remark.function == self.function;
        let lesson = lesson(&step.action).map(|text| Remark::new(&step.parts[0].title, Outcome::Applied, text));
        let remarks =
            step.parts[self.trace.shown_parts(place)].iter().flat_map(|part| &part.remarks).filter(concerns).cloned();
        lesson.into_iter().chain(remarks).collect()
    }
}

/// What a stage is, since it has no pass to speak for it.
fn lesson(action: &Action) -> Option<&'static str> {
    Some(match action {
        Action::Read => "The input as it was read. Debug information is kept as provenance, and is not printed.",
        Action::Load { .. } => "The file's sections and functions. Click a byte of code to follow its instruction.",
        Action::Disassemble { .. } => "The instructions that control can reach from the function's start.",
        Action::Translate => "What each instruction does, in a small language that all guests share.",
        Action::MapState => "The micro-ops as LLVM IR, with a global for each field of the CPU struct that they use.",
        _ => return None,
    })
}
