//! Everything that the page draws, but for what is on the [`Desk`].

use std::ops::Deref;
use std::rc::Rc;

pub use liftlab::protocol::Tab;
use liftlab::protocol::{Mistake, Outline, PassInfo, Place, Position, Rows};
use yew::Reducible;

use crate::store::{Desk, Summary, family};
use crate::verdicts::Verdicts;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// `None` until an input has been opened.
    pub scene: Option<Scene>,
    pub verdicts: Rc<Verdicts>,
    /// `None` if the session has taken the last text that it was given.
    pub lag: Option<Same<Lag>>,
    pub passes: Rc<[PassInfo]>,
    pub dialog: Option<DialogKind>,
    /// How often the text of the Open dialog has been replaced, other than by typing.
    pub texts_given: usize,
    /// What went wrong last. An open dialog shows it in place of the banner.
    pub notice: Option<Notice>,
    /// Whether the browser has refused to store the work on this input.
    pub is_unsaved: bool,
    /// What has been under way for a while, oldest first.
    pub busy: Vec<&'static str>,
    /// The work that the user has last left.
    pub set_aside: Option<Summary>,
    pub mode: Mode,
    /// `None` if the inspector is closed.
    pub tab: Option<Tab>,
    pub selected_block: Option<Rc<str>>,
    /// A pipeline that was refused at the step that is shown, whose reason the user has asked to see.
    pub refused: Option<String>,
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
    pub desk: Desk,
    pub rows: Rc<Rows>,
    /// The row to put at the top, unless the panes are to stay where they are.
    pub top: Option<usize>,
}

/// A text in the source's editor that the steps are not of.
pub struct Lag {
    /// That of the work which it belongs to.
    pub desk: Desk,
    pub text: String,
    /// None, if the session was stopped before it had read the text.
    pub mistakes: Vec<Mistake>,
}

/// Which code is shown, however it is laid out or marked.
#[derive(Clone, Default, PartialEq)]
pub struct Topic {
    /// Tells one trace from the next, even if their inputs have the same name.
    pub input: usize,
    /// Tells one text of that trace from the next.
    pub checksum: Option<u32>,
    pub function: Option<String>,
    pub place: Place,
    pub base: Option<Place>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum DialogKind {
    Open,
    Functions,
    Transform,
    Loop {
        function: String,
        header: String,
    },
    Edit,
    Pair,
    Note,
    Lab,
    Share,
    HandIn,
    GiveOut,
    Recent,
    /// Asks which of these guests an input is for, which was refused for want of one.
    Guest(Vec<String>),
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

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub title: String,
    pub details: Vec<String>,
    /// The place of the fault in the text that is being edited.
    pub position: Option<Position>,
    /// What can be done about it, as the text of a button and its action.
    pub offer: Option<(&'static str, yew::Callback<()>)>,
}

pub fn checksum_of(outline: &Outline) -> Option<u32> {
    outline.text.as_ref().map(|text| text.checksum)
}

impl Notice {
    pub fn new(title: impl Into<String>, detail: impl Into<String>) -> Self {
        Notice { title: title.into(), details: vec![detail.into()], position: None, offer: None }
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
    Lag(Option<Same<Lag>>),
    Dialog(Option<DialogKind>),
    TextGiven,
    Notice(Option<Notice>),
    Unsaved(bool),
    SetAside(Option<Summary>),
    /// The work with this key is open, so there is no going back to it.
    Opened(String),
    Mode(Mode),
    /// `None` closes the inspector.
    Tab(Option<Tab>),
    Select(Rc<str>),
    Refused(Option<String>),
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
                let subject = |scene: &Scene| (scene.topic.input, scene.topic.checksum, scene.topic.function.clone());
                if state.scene.as_ref().map(subject) != Some(subject(&scene)) {
                    state.selected_block = None;
                }
                if state.scene.as_ref().is_none_or(|old| old.topic != scene.topic) {
                    state.refused = None;
                }
                state.lag.take_if(|lag| lag.desk != scene.desk);
                state.scene = Some(scene);
            }
            Event::Verdicts(verdicts) => state.verdicts = verdicts.into(),
            Event::Lag(lag) => state.lag = lag,
            Event::Dialog(dialog) => (state.dialog, state.notice) = (dialog, None),
            Event::TextGiven => state.texts_given += 1,
            Event::Notice(notice) => state.notice = notice,
            Event::Unsaved(is_unsaved) => state.is_unsaved = is_unsaved,
            Event::SetAside(work) => state.set_aside = work,
            Event::Opened(key) => _ = state.set_aside.take_if(|work| family(&work.key) == family(&key)),
            Event::Mode(mode) => state.mode = mode,
            Event::Tab(tab) => state.tab = tab,
            Event::Select(block) => state.selected_block = Some(block),
            Event::Refused(pipeline) => state.refused = pipeline,
            Event::Reveal(row) => state.reveal = Some(Same::new(row)),
        }
        Rc::new(state)
    }
}
