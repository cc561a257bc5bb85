//! How a workspace begins: with IR, machine code or a stored trace.

use liftlab_ir::OrderedMap;

use super::{Session, Workspace};
use crate::format::View;
use crate::lifter::{lifted_names, read_base};
use crate::lifting::{self, HAS_LIFTER};
use crate::protocol::{Content, Place, Problem, Reply};
use crate::trace::lift_from_bytes;
use crate::{Document, Error, Input, InputKind, LiftOptions, Passes, Trace, passes};

/// A binary with more code than this is lifted a function at a time, as they are chosen.
const EAGER_CODE_BYTES: u64 = 16 << 10;
const MAIN: &str = "main";

/// A text or a file, with its name.
type Named = (String, Content);

impl Session {
    pub(super) fn open(&mut self, name: String, content: Content) -> Reply {
        let came_as_bytes = matches!(content, Content::Bytes(_));
        let input = match read(name, content) {
            Ok(input) => input,
            Err(error) => return Reply::Problem(error.into()),
        };
        if !HAS_LIFTER && needs_lifter(&input) {
            return Reply::NeedsLifter;
        }
        let opened = Workspace::open(&input, self.passes.clone()).and_then(|workspace| self.take_up(workspace));
        opened.unwrap_or_else(|error| {
            let text = input.text().filter(|_| came_as_bytes && error.position().is_some());
            let guests = if lifting::lacks_a_guest(&input) { lifting::guest_names() } else { Vec::new() };
            Reply::Problem(Problem { text: text.map(str::to_owned), guests, ..error.into() })
        })
    }

    pub(super) fn open_pair(&mut self, source: Named, target: Option<Named>, hint: Option<Named>) -> Reply {
        let trace = trace_of_pair(source, target, hint, self.passes.clone());
        let opened = trace.and_then(|trace| self.take_up(Workspace::of_pair(trace)?));
        opened.unwrap_or_else(|error| Reply::Problem(error.placed().into()))
    }

    pub(super) fn lift(
        &mut self,
        name: String,
        content: Content,
        guest: Option<String>,
        base: Option<String>,
    ) -> Reply {
        if !HAS_LIFTER {
            return Reply::NeedsLifter;
        }
        let lifted = read_base(base.as_deref()).and_then(|base| {
            let options = LiftOptions { guest, base, ..LiftOptions::default() };
            self.take_up(Workspace::of_binary(&read(name, content)?, &options, self.passes.clone())?)
        });
        lifted.unwrap_or_else(|error| Reply::Problem(error.into()))
    }

    /// The old workspace stays unless the new one can be shown.
    fn take_up(&mut self, mut workspace: Workspace) -> Result<Reply, Error> {
        let outline = workspace.outline()?;
        self.workspace = Some(workspace);
        Ok(outline)
    }
}

impl Workspace {
    fn open(input: &Input, passes: Passes) -> Result<Self, Error> {
        match input.kind() {
            InputKind::C | InputKind::Ir => Ok(Workspace::at_its_start(Trace::read(input, passes)?)),
            InputKind::Log => Workspace::of_log(input, passes),
            InputKind::Binary => Workspace::of_binary(input, &LiftOptions::default(), passes),
            InputKind::Trace => Workspace::of_document(Document::read(input)?, passes),
        }
    }

    /// A binary's `main` is chosen, or else the first function.
    fn at_its_start(mut trace: Trace) -> Self {
        let functions = trace.viewer().functions();
        let is_program = trace.lifter.binary().is_some() && functions.iter().any(|name| name == MAIN);
        Workspace {
            function: if is_program { Some(MAIN.to_owned()) } else { functions.into_iter().next() },
            trace,
            layout: None,
            notation: Default::default(),
            stored_view: View::default(),
            group: None,
            following: None,
            shown: Vec::new(),
            look: None,
            guessed: None,
            surveyed: None,
            checksum: None,
            starts: None,
        }
    }

    /// It opens on the first function that differs.
    fn of_pair(mut trace: Trace) -> Result<Self, Error> {
        let history = &mut trace.history;
        let timelines =
            [history.seek(history.resolve(Place::after(0)))?.id, history.seek(history.resolve(Place::after(1)))?.id];
        let [before, after] = timelines.map(|id| history.timeline(id).editor.module());
        let changed = passes::changed_functions(before, after).into_iter().next();
        let mut workspace = Workspace::at_its_start(trace);
        workspace.function = changed.or(workspace.function);
        Ok(workspace)
    }

    /// It opens on the function that most steps change, at the first of them.
    fn of_log(input: &Input, passes: Passes) -> Result<Self, Error> {
        let mut trace = Trace::of_log(input, passes)?;
        let mut changes: OrderedMap<String, usize> = OrderedMap::default();
        for function in trace.remarks().into_iter().filter_map(|remark| remark.function) {
            *changes.entry(function).or_default() += 1;
        }
        trace.go_to(Place::after(0))?;
        let mut workspace = Workspace::at_its_start(trace);
        workspace.function = changes.into_iter().rev().max_by_key(|&(_, count)| count).map(|(name, _)| name);
        workspace.go_to_a_listed_step()?;
        workspace.keep_to_a_function(&[]);
        Ok(workspace)
    }

    fn of_binary(input: &Input, options: &LiftOptions, passes: Passes) -> Result<Self, Error> {
        if !HAS_LIFTER {
            return Err(lifting::no_lifter());
        }
        let mut workspace = Workspace::at_its_start(lift_a_start(input, options, passes)?);
        let history = &workspace.trace.history;
        let is_in_part = !lifted_names(history, history.place().step).is_empty();
        if is_in_part {
            workspace.look = Some(1..history.steps().len());
        }
        Ok(workspace)
    }

    fn of_document(document: Document, passes: Passes) -> Result<Self, Error> {
        let mut workspace = Workspace::at_its_start(Trace::replay(&document, passes)?);
        // The graph, the run and the paths need a function, and with only one there is no choice to make.
        if document.view.function.is_some() || workspace.trace.viewer().functions().len() != 1 {
            workspace.function = document.view.function.clone();
        }
        workspace.keep_to_a_function(&[]);
        workspace.layout = document.view.layout.map(Into::into);
        workspace.notation = document.view.notation.unwrap_or_default();
        workspace.stored_view = document.view;
        Ok(workspace)
    }
}

fn read(name: String, content: Content) -> Result<Input, Error> {
    let input = match content {
        Content::Text(text) => Input::new(name, text)?,
        Content::Bytes(bytes) => Input::new(name, bytes)?,
    };
    // An empty text is a valid module, but nobody means to give up their trace for one.
    if input.bytes().trim_ascii().is_empty() {
        return Err(Error::input("the input is empty"));
    }
    Ok(input)
}

fn trace_of_pair(source: Named, target: Option<Named>, hint: Option<Named>, passes: Passes) -> Result<Trace, Error> {
    let source = read(source.0, source.1)?;
    let target = target.map(|(name, content)| read(name, content)).transpose()?;
    let hint = hint.map(|(name, content)| read(name, content)).transpose()?;
    Trace::of_pair(&source, target.as_ref(), hint.as_ref(), passes)
}

fn needs_lifter(input: &Input) -> bool {
    match input.kind() {
        InputKind::C | InputKind::Ir | InputKind::Log => false,
        InputKind::Binary => true,
        InputKind::Trace => Document::read(input).is_ok_and(|document| document.begins_with_bytes()),
    }
}

/// Lifts all of a small binary, and of a large one `main` or the first function.
fn lift_a_start(input: &Input, options: &LiftOptions, passes: Passes) -> Result<Trace, Error> {
    let mut trace = Trace::load(input, options, passes)?;
    let symbols = trace.lifter.binary().map_or(&[][..], |binary| &binary.functions);
    let is_large = symbols.iter().fold(0, |sum: u64, symbol| sum.saturating_add(symbol.size)) > EAGER_CODE_BYTES;
    let start = symbols.iter().find(|symbol| symbol.name == MAIN).or(symbols.first());
    let functions = start.filter(|_| is_large).map(|symbol| symbol.name.clone());
    lift_from_bytes(&mut trace, &LiftOptions { functions: Vec::from_iter(functions), ..LiftOptions::default() })?;
    Ok(trace)
}
