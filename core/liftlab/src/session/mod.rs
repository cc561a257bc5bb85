//! A trace and a view of it, driven by commands. This is all that a front end needs.

mod choosing;
mod cpu;
mod export;
mod follow;
mod functions;
mod guessing;
mod inspect;
mod listing;
mod opening;
mod outline;
mod titles;
mod typing;

use std::ops::Range;

use liftlab_ir::{Editor, Inst};

use self::follow::Following;
use crate::format::{Beliefs, View};
use crate::history::PartId;
use crate::lifting::HAS_LIFTER;
use crate::protocol::{Change, Command, FunctionEntry, Layout, Link, Notation, Opening, Place, Query, Reply, Request};
use crate::trace::{apply_or_decline, rerun};
use crate::view::{self, Comparison, Viewpoint};
use crate::{Error, Passes, Trace, evidence, lab, offers};

/// The comparison that is shown and its neighbours are kept, unless they have more rows than this.
const KEPT_COMPARISONS: usize = 4;
const PREPARED_ROWS: usize = 10_000;

/// Answers each [`Command`] with a [`Reply`].
#[derive(Default)]
pub struct Session {
    passes: Passes,
    workspace: Option<Workspace>,
}

/// What a session has once an input is open.
struct Workspace {
    trace: Trace,
    function: Option<String>,
    /// `None` until one is chosen.
    layout: Option<Layout>,
    notation: Notation,
    /// What the author was looking at, if the input was a trace.
    stored_view: View,
    group: Option<usize>,
    following: Option<Following>,
    /// The comparisons that were last asked for, the latest last.
    shown: Vec<(Viewpoint, Comparison)>,
    /// The steps that were last made just to show a function of a large binary.
    look: Option<Range<usize>>,
    /// What guessing would give after a step.
    guessed: Option<(usize, Editor)>,
    /// The functions of the binary, once they have been asked for.
    surveyed: Option<Vec<FunctionEntry>>,
    /// That of the input's text, and where each instruction begins in that if it is IR, once they have been needed.
    checksum: Option<u32>,
    starts: Option<Vec<(Inst, u32)>>,
}

impl Session {
    /// A session with passes of your own.
    pub fn with_passes(passes: Passes) -> Self {
        Session { passes, workspace: None }
    }

    pub fn handle(&mut self, command: Command) -> Reply {
        let outcome = match (Request::from(command), &mut self.workspace) {
            (Request::Opening(Opening::Open { name, content }), _) => return self.open(name, content),
            (Request::Opening(Opening::Lift { name, content, guest, base }), _) => {
                return self.lift(name, content, guest, base);
            }
            (Request::Opening(Opening::OpenPair { source, target, hint }), _) => {
                return self.open_pair(source, target, hint);
            }
            (Request::Change(change), Some(workspace)) => workspace.change(change),
            (Request::Query(query), Some(workspace)) => workspace.answer(query),
            (Request::Query(Query::Passes), None) => Ok(Reply::Passes(self.passes.describe())),
            (Request::Change(_) | Request::Query(_), None) => Err(Error::request("no input is open")),
        };
        outcome.unwrap_or_else(|error| Reply::Problem(error.into()))
    }

    /// The same, with both in their JSON form.
    pub fn handle_json(&mut self, command: &str) -> String {
        let reply = match serde_json::from_str(command) {
            Ok(command) => self.handle(command),
            Err(error) => Reply::Problem(Error::request(format!("this is no command: {error}")).into()),
        };
        serde_json::to_string(&reply).expect("a reply has a JSON form")
    }
}

impl Workspace {
    fn change(&mut self, change: Change) -> Result<Reply, Error> {
        let (place, function) = (self.place(), self.function.clone());
        let mut before_an_edit = Vec::new();
        match change {
            Change::Attach { source } => self.trace.source = Some(source),
            Change::Retype { text } => return self.retype(&text),
            Change::Apply { pipeline } => {
                if let Some(remarks) = apply_or_decline(&mut self.trace, &pipeline, &Vec::from_iter(function.clone()))?
                {
                    return Ok(Reply::Declined(remarks));
                }
                self.trace.base = None;
            }
            Change::Edit { text } => {
                before_an_edit = self.trace.viewer().functions();
                self.trace.edit(function.as_deref(), &text)?;
                self.trace.base = None;
            }
            Change::Note { text } => self.trace.set_note(&text),
            Change::SetLab { lab } => self.trace.set_lab(lab)?,
            Change::SetWork { work } => self.trace.work = work,
            Change::Rerun => rerun(&mut self.trace)?,
            Change::Guess => self.believe(Beliefs::guesses())?,
            Change::Declare { prototypes } => {
                self.believe(Beliefs { prototypes: Some(prototypes), ..Beliefs::none() })?
            }
            Change::Undo => self.undo_target().map_or(Ok(()), |place| self.trace.go_to(place))?,
            Change::Redo => self.redo_target().map_or(Ok(()), |place| self.trace.go_to(place))?,
            Change::Show { place } => self.trace.go_to(place)?,
            Change::Choose { function } => self.choose(function)?,
            Change::Layout { layout } => self.layout = Some(layout),
            Change::Notation { notation } => self.notation = notation,
            Change::Compare { with } => {
                with.map(|place| self.trace.history.require(place)).transpose()?;
                (self.trace.base, self.group) = (with, None);
            }
            Change::Play { group } => {
                self.group = group.filter(|&group| group < view::groups(&self.trace.history, place).count())
            }
            Change::Follow { side, row, span } => self.follow(side, row, span)?,
            Change::FollowSource { at } => self.follow_source(at),
            Change::FollowGuest { .. } if !HAS_LIFTER => return Err(cpu::no_machine_code()),
            Change::FollowGuest { by } => self.follow_guest(by)?,
            Change::Slice { forward } => self.slice(forward)?,
            Change::Unfollow => self.following = None,
        }
        if (self.place(), &self.function) != (place, &function) {
            self.group = None;
        }
        self.keep_to_a_function(&before_an_edit);
        self.outline()
    }

    fn answer(&mut self, query: Query) -> Result<Reply, Error> {
        let (place, chosen, thread) = (self.place(), self.function.clone(), self.thread());
        Ok(match query {
            Query::Outline => self.outline()?,
            Query::Passes => Reply::Passes(self.trace.passes.describe()),
            Query::Functions => Reply::Functions(self.functions()),
            Query::Prototype => Reply::Prototype(self.prototype()?),
            Query::Rows { first, count } => Reply::Rows(self.comparison()?.window(first, count, thread.as_ref())),
            Query::Mentions { side, row, span } => Reply::Mentions(self.comparison()?.mentions(side, row, span)),
            Query::Find { block } => Reply::Row(self.comparison()?.row_of_block(&block)),
            Query::Editable => Reply::Text(self.trace.editable(chosen.as_deref())?),
            Query::Loop { function, header } => {
                let module = self.trace.history.module_after(self.trace.place())?;
                Reply::Loop(offers::survey_loop(module, &function, &header)?)
            }
            Query::Graph { kind } => Reply::Graph(self.drawing(&kind)?),
            Query::Analyze { analysis, round } => Reply::Findings(self.findings(analysis, round)?),
            Query::Nests { refused } => Reply::Nests(Box::new(self.nests(refused.as_deref())?)),
            Query::Cpu if !HAS_LIFTER => return Err(cpu::no_machine_code()),
            Query::Cpu => Reply::Cpu(self.cpu()?),
            Query::Proof => Reply::Proof(evidence::proof(&mut self.trace.history, place, chosen.as_deref())?),
            Query::Subjects => Reply::Subjects(self.subjects()?),
            Query::Subject { place, function } => Reply::Subject(evidence::subject_at(
                &mut self.trace.history,
                self.trace.lifter.binary(),
                place,
                &function,
            )?),
            Query::Reword { step, part, judgement } => Reply::Judgement(Box::new(evidence::reword(
                &mut self.trace.history,
                PartId { step, part },
                *judgement,
            )?)),
            Query::Claim { step, part, function, index } => Reply::Claim(evidence::claim_at(
                &mut self.trace.history,
                PartId { step, part },
                function.as_deref(),
                index,
            )?),
            Query::ClaimOfC => Reply::Claim(Some(self.claim_of_c()?)),
            Query::Export { what } => Reply::File(self.export(what)?),
            Query::Link { site, selection } => {
                let document = self.document(selection)?;
                Reply::Link(Link { url: document.to_link(&site)?, holds: document.contents() })
            }
            Query::Prepare => self.prepare().map(|()| Reply::Done)?,
            Query::Story { steps } => Reply::Story(self.story(steps)?),
            Query::Attempt => {
                let lab = self.trace.lab.clone().ok_or_else(|| Error::request("this trace is no lab"))?;
                let given = lab::given_count(&self.trace.history);
                Reply::Attempt(self.trace.examiner().attempt(&lab, given)?)
            }
        })
    }

    /// The place that is shown: steps without effect are passed over.
    fn place(&self) -> Place {
        self.trace.history.settle(self.trace.place())
    }

    fn comparison(&mut self) -> Result<&Comparison, Error> {
        self.comparison_at(self.place(), self.group)
    }

    fn comparison_at(&mut self, place: Place, group: Option<usize>) -> Result<&Comparison, Error> {
        let (function, layout, base) = (self.function.clone(), self.layout.unwrap_or_default(), self.trace.base);
        let view = Viewpoint { place, function, layout, notation: self.notation, base, group };
        let comparison = match self.shown.iter().position(|(known, _)| *known == view) {
            Some(index) => self.shown.remove(index).1,
            None => self.trace.viewer().compare(&view)?,
        };
        self.shown.drain(..self.shown.len().saturating_sub(KEPT_COMPARISONS - 1));
        self.shown.retain(|(_, other)| other.len() <= PREPARED_ROWS);
        self.shown.push((view, comparison));
        Ok(&self.shown[self.shown.len() - 1].1)
    }

    fn prepare(&mut self) -> Result<(), Error> {
        if self.comparison()?.len() <= PREPARED_ROWS {
            for place in [self.undo_target(), self.redo_target()].into_iter().flatten() {
                self.comparison_at(place, None)?;
            }
        }
        Ok(())
    }

    /// If the step lacks the chosen function, another takes its place: rather one that is not among the `earlier` ones,
    /// since an edit may have renamed it.
    fn keep_to_a_function(&mut self, earlier: &[String]) {
        let present = self.trace.viewer().functions();
        if self.function.as_ref().is_some_and(|name| !present.contains(name)) {
            self.function = present.iter().find(|&name| !earlier.contains(name)).or(present.first()).cloned();
        }
    }
}
