//! Everything that the page draws.

use std::rc::Rc;

use liftlab::protocol::{Outline, PassInfo, Position};
use yew::Reducible;

use crate::verdicts::Verdicts;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// `None` until an input has been opened.
    pub outline: Option<Rc<Outline>>,
    pub verdicts: Rc<Verdicts>,
    pub passes: Rc<[PassInfo]>,
    pub dialog: Option<DialogKind>,
    pub draft: Draft,
    /// What went wrong last. An open dialog shows it in place of the banner.
    pub notice: Option<Notice>,
    /// How many commands are under way.
    pub busy: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DialogKind {
    Open,
    Transform,
    Share,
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
    /// The place of the fault in the draft.
    pub position: Option<Position>,
}

impl Notice {
    pub fn new(title: impl Into<String>, detail: impl Into<String>) -> Self {
        Notice { title: title.into(), details: vec![detail.into()], position: None }
    }
}

pub enum Event {
    Started,
    Finished,
    Passes(Vec<PassInfo>),
    Outline(Box<Outline>),
    Verdicts(Verdicts),
    Dialog(Option<DialogKind>),
    Draft(Draft),
    Notice(Option<Notice>),
}

impl Reducible for State {
    type Action = Event;

    fn reduce(self: Rc<Self>, event: Event) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        match event {
            Event::Started => state.busy += 1,
            Event::Finished => state.busy -= 1,
            Event::Passes(passes) => state.passes = passes.into(),
            Event::Outline(outline) => state.outline = Some(outline.into()),
            Event::Verdicts(verdicts) => state.verdicts = verdicts.into(),
            Event::Dialog(dialog) => (state.dialog, state.notice) = (dialog, None),
            Event::Draft(draft) => state.draft = draft,
            Event::Notice(notice) => state.notice = notice,
        }
        Rc::new(state)
    }
}
