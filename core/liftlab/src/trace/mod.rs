//! The public face of a history: it puts together the passes and the lifter, which make steps, with the views, the
//! evidence and the labs, which read them.

mod aiming;
mod edit;
mod importing;
mod pairing;
mod perform;
mod record;
mod retyping;
mod script;
mod sharing;
mod slimming;
#[cfg(test)]
mod tests;

pub(crate) use self::perform::{apply_or_decline, believe, lift_from_bytes, rerun};
use self::perform::{perform, perform_all};
pub(crate) use self::retyping::{Retyped, retype};
pub(crate) use self::script::{Replay, Script};
use crate::format::{Action, Document};
use crate::history::{History, PartId};
use crate::lab::{self, Examiner};
use crate::lifter::Lifter;
use crate::protocol::{Judgement, Lab, Place, Remark, Selection, Work};
use crate::view::{Language, Viewer, stages};
use crate::{Checks, Error, HintFiles, Input, LiftOptions, Passes, evidence, passes};

/// An input and everything that was done to it, with undo, branches and hints.
pub struct Trace {
    pub(crate) history: History,
    pub(crate) lifter: Lifter,
    pub(crate) passes: Passes,
    /// The source code that the input was compiled from.
    pub(crate) source: Option<String>,
    /// The place that the user has chosen to compare with.
    pub(crate) base: Option<Place>,
    pub(crate) lab: Option<Lab>,
    pub(crate) work: Work,
    /// The text that the lab starts with, if the input is a changed one.
    pub(crate) given_text: Option<String>,
}

impl Trace {
    /// Starts with LLVM IR or C, as step 0.
    pub fn read(input: &Input, passes: Passes) -> Result<Self, Error> {
        let mut trace = Trace::empty(input.clone(), passes);
        perform(&mut trace, None, Action::Read)?;
        Ok(trace)
    }

    /// Starts with machine code. Bytes, instructions, micro-ops, state IR and recovered IR are steps 0 to 4.
    pub fn lift(input: &Input, options: &LiftOptions, passes: Passes) -> Result<Self, Error> {
        let mut trace = Trace::load(input, options, passes)?;
        lift_from_bytes(&mut trace, options)?;
        Ok(trace)
    }

    /// Runs a stored trace's commands again. A step whose result differs from the record, or that cannot be run at
    /// all, keeps its record, and later steps go on from that.
    pub fn replay(document: &Document, passes: Passes) -> Result<Self, Error> {
        record::replay(document, passes)
    }

    /// Runs a pipeline such as `mem2reg,loop-unroll<count=4>` on the named functions, or on all if none is named.
    ///
    /// Each pass makes one step. If the current step already has a successor, they start a branch. After an error the
    /// trace is as it was.
    pub fn apply(&mut self, pipeline: &str, functions: &[String]) -> Result<(), Error> {
        passes::require_functions(self.history.module_after(self.place())?, functions)?;
        let action = |invocation: &liftlab_passes::Invocation| Action::Pass {
            pass: format!("{invocation}"),
            functions: functions.to_vec(),
            edition: Some(invocation.pass.edition()).filter(|&edition| edition > 1),
        };
        perform_all(self, self.place(), self.passes.parse(pipeline)?.iter().map(action).collect())
    }

    /// The text of one function of the current step, or of its whole module, as [`Trace::edit`] takes it back.
    pub fn editable(&mut self, function: Option<&str>) -> Result<String, Error> {
        let place = self.place();
        edit::text_of(&mut self.history, place, function)
    }

    /// Makes a step that puts `text` in the place of a function, or of the whole module.
    pub fn edit(&mut self, function: Option<&str>, text: &str) -> Result<(), Error> {
        if self.editable(function)?.split_whitespace().eq(text.split_whitespace()) {
            return Err(Error::request("the text is as it was, so there is no step to make"));
        }
        let action =
            Action::Edit { function: function.map(str::to_owned), text: text.to_owned(), by: None, hint: None };
        perform_all(self, self.place(), vec![action])
    }

    /// The step, or the part of one, that the trace is at.
    pub fn place(&self) -> Place {
        self.history.place()
    }

    /// Goes to any place, on any branch. From then on redo leads back to it.
    pub fn go_to(&mut self, place: Place) -> Result<(), Error> {
        self.history.go_to(place)
    }

    /// Goes back over one step that had an effect. Returns whether there was one.
    pub fn undo(&mut self) -> bool {
        self.history.undo_target().is_some_and(|place| self.go_to(place).is_ok())
    }

    /// Goes forward over one step that had an effect, on the branch last visited. Returns whether there was one.
    pub fn redo(&mut self) -> bool {
        self.history.redo_target().is_some_and(|place| self.go_to(place).is_ok())
    }

    /// The note on a step, in Markdown.
    pub fn note(&self, step: usize) -> Option<&str> {
        self.history.steps().get(step)?.note.as_deref()
    }

    /// Sets the note on the current step, in Markdown. An empty one is none.
    pub fn set_note(&mut self, text: &str) {
        let step = self.history.settle(self.place()).step;
        self.history.step_mut(step).note = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    }

    /// Makes the trace a lab that starts at the current step, or with `None` an ordinary trace again.
    pub fn set_lab(&mut self, lab: Option<Lab>) -> Result<(), Error> {
        let start = self.place();
        if let Some(lab) = &lab
            && let Some(fault) = lab::faults_of(&mut self.history, &self.passes, lab, start).first()
        {
            return Err(Error::request(fault));
        }
        lab::give_up_to(&mut self.history, lab.is_some().then_some(start.step));
        match (&lab, &self.lab) {
            (Some(new), Some(old)) => self.work.answers = lab::answers_for(&new.tasks, &old.tasks, &self.work.answers),
            (None, Some(_)) => self.work = Work::default(),
            (_, None) => {}
        }
        // A lab that cannot be changed starts with the text as it is.
        if !lab.as_ref().is_some_and(|lab| lab.is_editable) {
            self.given_text = None;
        }
        self.lab = lab;
        Ok(())
    }

    /// What the current step produced. IR is printed as LLVM reads it.
    pub fn text(&mut self) -> Result<String, Error> {
        let current = self.current();
        match (Language::of(self.history.step(current.step)), self.lifter.binary()) {
            (Language::Bytes, Some(binary)) => Ok(stages::bytes(binary, None).text),
            _ => self.viewer().text_at(current),
        }
    }

    /// What was assumed, done and declined on the way to the current step, in order.
    pub fn remarks(&self) -> Vec<Remark> {
        self.history.way_to(self.current()).into_iter().flat_map(|id| self.history.part(id).remarks.clone()).collect()
    }

    /// The hints of every step of the current branch, prerequisites included.
    pub fn hints(&mut self) -> Result<Vec<HintFiles>, Error> {
        evidence::hints(&mut self.history, None)
    }

    /// Judges every step of the current branch, prerequisites included, on each function that it changed.
    pub fn check(&mut self) -> Result<Vec<Judgement>, Error> {
        Ok(self.checks(None)?.judge_all())
    }

    /// The same, for one function or for all, as checks that are still to be made.
    pub fn checks(&mut self, function: Option<&str>) -> Result<Checks, Error> {
        let parts = self.history.way_to(self.history.resolve(self.history.tip()));
        if let Some(name) = function {
            let found =
                parts.iter().map(|&id| self.history.module_at(id).and_then(|it| passes::require_function(it, name)));
            if let Some(Err(missing)) = found.reduce(Result::or) {
                return Err(missing);
            }
        }
        Ok(Checks::of_claims(evidence::titled_claims(&mut self.history, parts, function)?))
    }

    /// Judges one step, or one part of it.
    pub fn check_step(&mut self, place: Place) -> Result<Vec<Judgement>, Error> {
        self.history.require(place)?;
        let parts = self.history.parts_of(place.step).filter(|id| place.part.is_none_or(|part| part == id.part));
        Ok(Checks::of_claims(evidence::titled_claims(&mut self.history, parts.collect(), None)?).judge_all())
    }

    /// The trace with all its branches, for a file or a link.
    pub fn document(&mut self) -> Result<Document, Error> {
        self.select(Selection::default(), None)
    }

    /// A part of the trace, for a file or a link. `function` is the one that is shown.
    pub fn select(&mut self, selection: Selection, function: Option<&str>) -> Result<Document, Error> {
        sharing::select(self, selection, function)
    }

    /// Makes step 0 of a binary.
    pub(crate) fn load(input: &Input, options: &LiftOptions, passes: Passes) -> Result<Self, Error> {
        let mut trace = Trace::empty(input.clone(), passes);
        let base = options.base.map(|base| format!("{base:#x}"));
        perform(&mut trace, None, Action::Load { guest: options.guest.clone(), base })?;
        Ok(trace)
    }

    pub(crate) fn viewer(&mut self) -> Viewer<'_> {
        Viewer { history: &mut self.history, lifter: &self.lifter }
    }

    pub(crate) fn examiner(&mut self) -> Examiner<'_> {
        Examiner {
            history: &mut self.history,
            work: &self.work,
            passes: &self.passes,
            binary: self.lifter.binary(),
            given_text: self.given_text.as_deref(),
        }
    }

    fn current(&self) -> PartId {
        self.history.resolve(self.place())
    }

    fn empty(input: Input, passes: Passes) -> Self {
        Trace {
            history: History::new(input),
            lifter: Lifter::default(),
            passes,
            source: None,
            base: None,
            lab: None,
            work: Work::default(),
            given_text: None,
        }
    }
}
