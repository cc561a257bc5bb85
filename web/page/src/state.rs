//! Everything that the page draws.

use std::ops::Deref;
use std::rc::Rc;

use liftlab::protocol::{Outline, PassInfo, Place, Position, Rows, RunInput, Steps};
use yew::Reducible;

use crate::verdicts::Verdicts;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// `None` until an input has been opened.
    pub scene: Option<Scene>,
    pub verdicts: Rc<Verdicts>,
    pub passes: Rc<[PassInfo]>,
    pub dialog: Option<DialogKind>,
    pub draft: Draft,
    /// What went wrong last. An open dialog shows it in place of the banner.
    pub notice: Option<Notice>,
    /// Whether the browser has refused to store the work on this input.
    pub is_unsaved: bool,
    /// What has been under way for a while, oldest first.
    pub busy: Vec<&'static str>,
    /// The name of the input that the user last worked on, if another has been opened since.
    pub set_aside: Option<Rc<str>>,
    pub mode: Mode,
    pub tab: Tab,
    pub is_inspector_closed: bool,
    /// The input that the function was last run on. It is run again at each step.
    pub run_input: Option<Rc<RunInput>>,
    pub selected_block: Option<Rc<str>>,
    /// A row to scroll to. Each request is a new allocation, so asking twice scrolls twice.
    pub reveal: Option<Same<usize>>,
}

/// A shared value that equals only itself.
#[derive(Debug)]
pub struct Same<T>(Rc<T>);

/// A reply to a command: the outline, and the rows in view.
pub type Scene = Same<SceneData>;

pub struct SceneData {
    pub outline: Rc<Outline>,
    pub topic: Topic,
    pub rows: Rc<Rows>,
    /// The row to put at the top, unless the panes are to stay where they are.
    pub top: Option<usize>,
}

/// Which code is shown, however it is laid out or marked.
#[derive(Clone, Default, PartialEq)]
pub struct Topic {
    /// Tells one trace from the next, even if their inputs have the same name.
    pub input: usize,
    pub function: Option<String>,
    pub place: Place,
    pub base: Option<Place>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum DialogKind {
    Open,
    Functions,
    Transform,
    Loop { function: String, header: String },
    Edit,
    Check,
    Note,
    Lab,
    Share(Steps),
    Keys,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Work,
    /// Compact, in another page's frame.
    Embed,
    /// Large, with the notes first.
    Present,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    Lab,
    #[default]
    Graph,
    Run,
    Proof,
    Paths,
    Cpu,
    Source,
}

/// The text that was last pasted or typed, which no failure takes away.
#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub name: Option<Rc<str>>,
    pub text: Rc<str>,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub title: String,
    pub details: Vec<String>,
    /// The place of the fault in the text that is being edited.
    pub position: Option<Position>,
}

impl Notice {
    pub fn new(title: impl Into<String>, detail: impl Into<String>) -> Self {
        Notice { title: title.into(), details: vec![detail.into()], position: None }
    }
}

impl<T> Same<T> {
    pub fn new(value: T) -> Self {
        Same(Rc::new(value))
    }
}

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Same(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub enum Event {
    Started(&'static str),
    Finished(&'static str),
    Passes(Vec<PassInfo>),
    Scene(Scene),
    Verdicts(Verdicts),
    Dialog(Option<DialogKind>),
    Draft(Draft),
    Notice(Option<Notice>),
    Unsaved(bool),
    SetAside(Option<Rc<str>>),
    Mode(Mode),
    /// `None` closes the inspector.
    Tab(Option<Tab>),
    Run(RunInput),
    Select(Rc<str>),
    Reveal(usize),
}

impl Reducible for State {
    type Action = Event;

    fn reduce(self: Rc<Self>, event: Event) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        match event {
            Event::Started(work) => state.busy.push(work),
            Event::Finished(work) => {
                let index = state.busy.iter().position(|&other| other == work);
                index.into_iter().for_each(|index| _ = state.busy.remove(index));
            }
            Event::Passes(passes) => state.passes = passes.into(),
            Event::Scene(scene) => {
                let subject = |scene: &Scene| (scene.topic.input, scene.topic.function.clone());
                if state.scene.as_ref().map(subject) != Some(subject(&scene)) {
                    (state.run_input, state.selected_block) = (None, None);
                }
                state.scene = Some(scene);
            }
            Event::Verdicts(verdicts) => state.verdicts = verdicts.into(),
            Event::Dialog(dialog) => (state.dialog, state.notice) = (dialog, None),
            Event::Draft(draft) => state.draft = draft,
            Event::Notice(notice) => state.notice = notice,
            Event::Unsaved(is_unsaved) => state.is_unsaved = is_unsaved,
            Event::SetAside(name) => state.set_aside = name,
            Event::Mode(mode) => (state.mode, state.is_inspector_closed) = (mode, mode != Mode::Work),
            Event::Tab(tab) => (state.tab, state.is_inspector_closed) = (tab.unwrap_or(state.tab), tab.is_none()),
            Event::Run(input) => state.run_input = Some(input.into()),
            Event::Select(block) => state.selected_block = Some(block),
            Event::Reveal(row) => state.reveal = Some(Same::new(row)),
        }
        Rc::new(state)
    }
}
