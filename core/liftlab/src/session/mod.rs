//! A trace and a view of it, driven by commands. This is all that a front end needs.

mod cpu;
mod export;
mod follow;
mod inspect;
mod outline;

use self::follow::Following;
use crate::lifting::HAS_LIFTER;
use crate::protocol::{Command, Content, Layout, Link, Place, Problem, Reply};
use crate::trace::{PartId, Viewpoint};
use crate::view::Comparison;
use crate::{Document, Error, Input, InputKind, LiftOptions, Passes, Stage, Trace};

/// A binary with more code than this is lifted a function at a time, as they are chosen.
const EAGER_CODE_BYTES: u64 = 16 << 10;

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
    layout: Layout,
    group: Option<usize>,
    following: Option<Following>,
    /// The comparisons that were last asked for, the latest last.
    shown: Vec<(Viewpoint, Comparison)>,
}

impl Session {
    /// A session with passes of your own.
    pub fn with_passes(passes: Passes) -> Self {
        Session { passes, workspace: None }
    }

    pub fn handle(&mut self, command: Command) -> Reply {
        let outcome = match (command, &mut self.workspace) {
            (Command::Passes, _) => Ok(Reply::Passes(self.passes.describe())),
            (Command::Open { name, content }, _) => return self.open(name, content),
            (command, Some(workspace)) => workspace.handle(command),
            (_, None) => Err(Error::request("no input is open")),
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

    fn open(&mut self, name: String, content: Content) -> Reply {
        let (came_as_bytes, bytes) = match content {
            Content::Text(text) => (false, text.into_bytes()),
            Content::Bytes(bytes) => (true, bytes),
        };
        let input = match Input::new(name, bytes) {
            Ok(input) => input,
            Err(error) => return Reply::Problem(error.into()),
        };
        if !HAS_LIFTER && needs_lifter(&input) {
            return Reply::NeedsLifter;
        }
        let opened = Workspace::open(&input, self.passes.clone()).and_then(|mut workspace| {
            let outline = workspace.outline()?;
            self.workspace = Some(workspace);
            Ok(outline)
        });
        opened.unwrap_or_else(|error| {
            let text = input.text().filter(|_| came_as_bytes && error.position().is_some());
            Reply::Problem(Problem { text: text.map(str::to_owned), ..error.into() })
        })
    }
}

impl Workspace {
    fn open(input: &Input, passes: Passes) -> Result<Self, Error> {
        // An empty text is a valid module, but nobody means to give up their trace for one.
        if input.bytes().trim_ascii().is_empty() {
            return Err(Error::input("the input is empty"));
        }
        let (trace, function) = match input.kind() {
            InputKind::Ir => (Trace::read(input, passes)?, None),
            InputKind::Binary => (lift_a_start(input, passes)?, None),
            InputKind::Trace => {
                let document = Document::read(input)?;
                (Trace::replay(&document, passes)?, Some(document.view.function))
            }
        };
        let (layout, group, following, shown) = Default::default();
        let mut workspace = Workspace { trace, function: None, layout, group, following, shown };
        workspace.function = function.unwrap_or_else(|| workspace.trace.functions().into_iter().next());
        Ok(workspace)
    }

    fn handle(&mut self, command: Command) -> Result<Reply, Error> {
        let (place, function) = (self.place(), self.function.clone());
        match command {
            Command::Attach { source } => self.trace.source = Some(source),
            Command::Apply { pipeline } => {
                if let Some(remarks) = self.trace.apply_or_decline(&pipeline, &Vec::from_iter(function.clone()))? {
                    return Ok(Reply::Declined(remarks));
                }
                self.trace.base = None;
            }
            Command::Edit { text } => {
                self.trace.edit(function.as_deref(), &text)?;
                self.trace.base = None;
            }
            Command::Note { text } => self.trace.set_note(&text),
            Command::SetLab { lab } => self.trace.set_lab(lab)?,
            Command::SetWork { work } => self.trace.work = work,
            Command::Rerun => self.trace.rerun()?,
            Command::Undo => _ = self.trace.undo(),
            Command::Redo => _ = self.trace.redo(),
            Command::Show { place } => self.trace.go_to(place)?,
            Command::Choose { function } => self.choose(function)?,
            Command::Layout { layout } => self.layout = layout,
            Command::Compare { with } => {
                with.map(|place| self.trace.require(place)).transpose()?;
                (self.trace.base, self.group) = (with, None);
            }
            Command::Play { group } => self.group = group.filter(|&group| group < self.trace.groups(place).count()),
            Command::Follow { side, row, span } => self.follow(side, row, span)?,
            Command::FollowGuest { by } => self.follow_guest(by)?,
            Command::Slice { forward } => self.slice(forward)?,
            Command::Unfollow => self.following = None,
            Command::Outline => {}
            question => return self.answer(question),
        }
        if (self.place(), &self.function) != (place, &function) {
            self.group = None;
        }
        self.outline()
    }

    /// The commands that change nothing.
    fn answer(&mut self, question: Command) -> Result<Reply, Error> {
        let (place, chosen, thread) = (self.place(), self.function.clone(), self.thread());
        Ok(match question {
            Command::Rows { first, count } => Reply::Rows(self.comparison()?.window(first, count, thread.as_ref())),
            Command::Mentions { side, row, span } => Reply::Mentions(self.comparison()?.mentions(side, row, span)),
            Command::Find { block } => Reply::Row(self.comparison()?.row_of_block(&block)),
            Command::Editable => Reply::Text(self.trace.editable(chosen.as_deref())?),
            Command::Loop { function, header } => Reply::Loop(self.trace.survey_loop(&function, &header)?),
            Command::Graph { kind } => Reply::Graph(self.drawing(&kind)?),
            Command::Cpu => Reply::Cpu(self.cpu()?),
            Command::Proof => Reply::Proof(self.trace.proof(place, chosen.as_deref())?),
            Command::Subjects => Reply::Subjects(self.subjects()?),
            Command::Claim { step, part, function, index } => {
                Reply::Claim(self.trace.claim_at(PartId { step, part }, function.as_deref(), index)?)
            }
            Command::Export { what } => Reply::File(self.export(what)?),
            Command::Link { site, selection } => {
                let document = self.trace.select(selection, chosen.as_deref())?;
                Reply::Link(Link { url: document.to_link(&site)?, holds: document.contents() })
            }
            Command::Prepare => self.prepare().map(|()| Reply::Done)?,
            Command::Story => Reply::Story(self.story()?),
            Command::Attempt => {
                Reply::Attempt(self.trace.attempt(self.trace.lineage(self.trace.lab_start().step).count())?)
            }
            _ => unreachable!("every other command is handled before"),
        })
    }

    /// The place that is shown: steps without effect are passed over.
    fn place(&self) -> Place {
        self.trace.settle(self.trace.place())
    }

    fn comparison(&mut self) -> Result<&Comparison, Error> {
        self.comparison_at(self.place(), self.group)
    }

    fn comparison_at(&mut self, place: Place, group: Option<usize>) -> Result<&Comparison, Error> {
        let (function, layout, base) = (self.function.clone(), self.layout, self.trace.base);
        let view = Viewpoint { place, function, layout, base, group };
        let comparison = match self.shown.iter().position(|(known, _)| *known == view) {
            Some(index) => self.shown.remove(index).1,
            None => self.trace.compare(&view)?,
        };
        self.shown.drain(..self.shown.len().saturating_sub(KEPT_COMPARISONS - 1));
        self.shown.retain(|(_, other)| other.len() <= PREPARED_ROWS);
        self.shown.push((view, comparison));
        Ok(&self.shown[self.shown.len() - 1].1)
    }

    fn prepare(&mut self) -> Result<(), Error> {
        if self.comparison()?.len() <= PREPARED_ROWS {
            for place in [self.trace.undo_target(), self.trace.redo_target()].into_iter().flatten() {
                self.comparison_at(place, None)?;
            }
        }
        Ok(())
    }

    /// A function of a binary that this branch has not lifted is found on another, or else lifted on a new one.
    fn choose(&mut self, function: Option<String>) -> Result<(), Error> {
        if let Some(name) = function.as_ref().filter(|&name| !self.trace.functions().contains(name)) {
            let Some(binary) = self.trace.binary() else {
                return Err(Error::no_function(name, self.trace.functions().iter().map(String::as_str)));
            };
            crate::lifting::find_function(binary, name)?;
            let lifts_it = |&step: &usize| self.trace.step(step).lifts(name);
            match self.trace.step(0).children.iter().copied().find(lifts_it) {
                Some(step) => self.trace.go_to(Place::after(self.trace.onward(step).last().unwrap_or(step)))?,
                None => self.trace.lift_from_bytes(vec![name.clone()], Stage::Recovered)?,
            }
        }
        self.function = function;
        Ok(())
    }
}

fn needs_lifter(input: &Input) -> bool {
    match input.kind() {
        InputKind::Ir => false,
        InputKind::Binary => true,
        InputKind::Trace => Document::read(input).is_ok_and(|document| document.begins_with_bytes()),
    }
}

/// Lifts all of a small binary, and of a large one `main` or the first function.
fn lift_a_start(input: &Input, passes: Passes) -> Result<Trace, Error> {
    let mut trace = Trace::load(input, &LiftOptions::default(), passes)?;
    let symbols = trace.binary().map_or(&[][..], |binary| &binary.functions);
    let is_large = symbols.iter().fold(0, |sum: u64, symbol| sum.saturating_add(symbol.size)) > EAGER_CODE_BYTES;
    let start = symbols.iter().find(|symbol| symbol.name == "main").or(symbols.first());
    let functions = start.filter(|_| is_large).map(|symbol| symbol.name.clone());
    trace.lift_from_bytes(Vec::from_iter(functions), Stage::Recovered)?;
    Ok(trace)
}
