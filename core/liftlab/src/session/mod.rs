//! A trace and a view of it, driven by commands. This is all that a front end needs.

mod export;
mod outline;

use crate::lifting::HAS_LIFTER;
use crate::protocol::{Command, Content, Place, Problem, Reply, Side};
use crate::trace::PartId;
use crate::view::{Comparison, Thread};
use crate::{Document, Error, Input, InputKind, LiftOptions, Passes, Stage, Trace};

/// A binary with more code than this is lifted a function at a time, as they are chosen.
const EAGER_CODE_BYTES: u64 = 16 << 10;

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
    result_only: bool,
    followed: Option<Followed>,
    /// The comparison that was last asked for, and what it is of.
    shown: Option<(Place, Option<String>, Comparison)>,
}

struct Followed {
    thread: Thread,
    facts: Vec<String>,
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
        let mut workspace = Workspace { trace, function: None, result_only: false, followed: None, shown: None };
        workspace.function = function.unwrap_or_else(|| workspace.trace.functions().into_iter().next());
        Ok(workspace)
    }

    fn handle(&mut self, command: Command) -> Result<Reply, Error> {
        match command {
            Command::Apply { pipeline } => {
                let functions = Vec::from_iter(self.function.clone());
                if let Some(remarks) = self.trace.apply_or_decline(&pipeline, &functions)? {
                    return Ok(Reply::Declined(remarks));
                }
            }
            Command::Rerun => self.trace.rerun()?,
            Command::Undo => _ = self.trace.undo(),
            Command::Redo => _ = self.trace.redo(),
            Command::Show { place } => self.trace.go_to(place)?,
            Command::Choose { function } => self.choose(function)?,
            Command::Layout { result_only } => (self.result_only, self.shown) = (result_only, None),
            Command::Follow { side, row } => self.follow(side, row)?,
            Command::Rows { first, count } => {
                let thread = self.thread();
                return Ok(Reply::Rows(self.comparison()?.window(first, count, thread.as_ref())));
            }
            Command::Claim { step, part, function, index } => {
                return self.trace.claim_at(PartId { step, part }, function.as_deref(), index).map(Reply::Claim);
            }
            Command::Export { what } => return self.export(what).map(Reply::File),
            Command::Link { site, other_branches } => {
                return self.trace.document_of(other_branches, self.function.clone())?.to_link(&site).map(Reply::Link);
            }
            Command::Outline | Command::Passes | Command::Open { .. } => {}
        }
        self.outline()
    }

    /// The place that is shown: steps without effect are passed over.
    fn place(&self) -> Place {
        self.trace.settle(self.trace.place())
    }

    fn thread(&self) -> Option<Thread> {
        self.followed.as_ref().map(|followed| followed.thread.clone())
    }

    fn comparison(&mut self) -> Result<&Comparison, Error> {
        let (place, function) = (self.place(), self.function.clone());
        let comparison = match self.shown.take() {
            Some((at, of, comparison)) if (at, &of) == (place, &function) => comparison,
            _ => self.trace.compare(place, function.as_deref(), self.result_only)?,
        };
        Ok(&self.shown.insert((place, function, comparison)).2)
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

    fn follow(&mut self, side: Side, row: usize) -> Result<(), Error> {
        let current = self.thread();
        let line = self.comparison()?.line(side, row);
        let line = line.filter(|(listing, line)| !current.is_some_and(|thread| thread.holds(listing, line)));
        let found =
            line.and_then(|(listing, line)| Some((Thread::of(listing, line)?, listing.module.zip(line.inst()))));
        self.followed = found.map(|(thread, inst)| {
            let mut facts = Vec::new();
            if let Thread::Guest(addresses) = &thread {
                facts.push(format!("guest address {:#x}", addresses.start));
            }
            facts.extend(inst.into_iter().flat_map(|(timeline, inst)| self.trace.describe(timeline, inst)));
            if facts.is_empty() {
                facts.push("from the input".to_owned());
            }
            Followed { thread, facts }
        });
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
