//! Everything that a user can do. Components reach it through [`use_playground`].

mod opening;
mod sending;
mod sharing;
mod viewport;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::future::join;
use gloo_timers::callback::Timeout;
use liftlab::protocol::{Command, Layout, Reply, RunInput};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub use self::viewport::Viewport;
use crate::browser;
use crate::checking::Checking;
use crate::drafts::Slot;
use crate::engine::Engine;
use crate::jobs::Jobs;
use crate::state::{DialogKind, Event, Mode, Notice, Scene, State, Tab};

/// Below this width in pixels, two panes beside the steps and the inspector are too narrow for IR.
const SIDE_BY_SIDE_WIDTH: i32 = 1400;

#[derive(Clone)]
pub struct Playground(Rc<Inner>);

pub struct Inner {
    engine: Rc<Engine>,
    checking: Rc<Checking>,
    /// Does what the user waits for, so it never queues behind a verdict.
    runner: Jobs,
    marker: Jobs,
    under_way: Cell<isize>,
    has_passes: Cell<bool>,
    state: UseReducerDispatcher<State>,
    scene: RefCell<Option<Scene>>,
    /// The layout that a new input is shown in.
    layout: Cell<Layout>,
    pub viewport: Cell<Viewport>,
    mode: Cell<Mode>,
    /// Runs out when the user has paused after a change.
    record_timer: Cell<Option<Timeout>>,
    prepare_timer: Cell<Option<Timeout>>,
}

impl std::ops::Deref for Playground {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl PartialEq for Playground {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[hook]
pub fn use_playground() -> Playground {
    use_context().expect("the app provides the playground")
}

impl Playground {
    pub fn new(state: UseReducerDispatcher<State>) -> Self {
        let dispatcher = state.clone();
        let on_unsaved = Callback::from(move |is_so| dispatcher.dispatch(Event::Unsaved(is_so)));
        // A frame shares its storage with the tab, and with every other frame in it.
        let engine = Rc::new(Engine::new((!browser::has_flag("embed")).then_some(on_unsaved)));
        let layout = Cell::new(first_layout(Mode::Work));
        let (checking, (runner, marker, under_way, has_passes, scene, viewport, mode, record_timer, prepare_timer)) =
            (Checking::new(engine.clone(), state.clone()), Default::default());
        Playground(Rc::new(Inner {
            engine,
            checking,
            runner,
            marker,
            under_way,
            has_passes,
            state,
            scene,
            layout,
            viewport,
            mode,
            record_timer,
            prepare_timer,
        }))
    }

    /// A callback that does `action`, whatever event it is given.
    pub fn callback<E>(&self, action: impl Fn(&Playground) + 'static) -> Callback<E> {
        let playground = self.clone();
        Callback::from(move |_| action(&playground))
    }

    /// A callback that performs `command`, whatever event it is given.
    pub fn command<E>(&self, command: Command) -> Callback<E> {
        self.callback(move |playground| playground.perform(command.clone()))
    }

    /// A callback that opens a dialog, whatever event it is given.
    pub fn dialog<E>(&self, dialog: DialogKind) -> Callback<E> {
        self.callback(move |playground| playground.show_dialog(Some(dialog.clone())))
    }

    pub fn perform(&self, command: Command) {
        self.perform_all(vec![command]);
    }

    /// Sends commands that answer with an outline, and shows each, until one is refused.
    pub fn perform_all(&self, commands: Vec<Command>) {
        use Command::{Apply, Choose, Edit, Follow, Note, SetLab, SetWork, Slice, Unfollow};
        self.spawn(async |playground| {
            let mut closes = false;
            for command in commands {
                let is_work =
                    matches!(command, Apply { .. } | Edit { .. } | Note { .. } | SetLab { .. } | SetWork { .. });
                let scrolls =
                    !matches!(command, Follow { .. } | Slice { .. } | Unfollow | Note { .. } | SetWork { .. });
                let (is_history, sets_lab) = (command.is_history(), matches!(command, SetLab { .. }));
                closes = matches!(command, Apply { .. } | Edit { .. } | Choose { .. } | Note { .. } | SetLab { .. });
                let draft = match command {
                    Edit { .. } => Some(Slot::Edit),
                    Note { .. } => Some(Slot::Note),
                    SetLab { .. } => Some(Slot::Lab),
                    _ => None,
                };
                // Most steps are shown where the panes already are, so those rows are asked for in the same breath.
                let (reply, rows) =
                    join(playground.ask(command), playground.rows(playground.viewport.get().tight_window())).await;
                let Some(Reply::Outline(outline)) = reply else { return };
                draft.into_iter().for_each(Slot::discard);
                if is_history {
                    browser::forget_link();
                }
                if is_work {
                    playground.engine.value_as(&outline.name);
                }
                if sets_lab {
                    playground.show_tab(Some(Tab::Lab));
                }
                playground.show(outline, scrolls, rows).await;
            }
            // The dialog that the last command came from has done its job.
            playground.state.dispatch(if closes { Event::Dialog(None) } else { Event::Notice(None) });
        });
    }

    /// Runs a pipeline on one function, which from then on is the chosen one.
    pub fn apply_to(&self, function: &str, pipeline: &str) {
        let is_other =
            self.scene.borrow().as_ref().is_some_and(|scene| scene.topic.function.as_deref() != Some(function));
        let choose = is_other.then(|| Command::Choose { function: Some(function.to_owned()) });
        self.perform_all(choose.into_iter().chain([Command::Apply { pipeline: pipeline.to_owned() }]).collect());
    }

    /// Goes to the next or the previous group of edits. Past either end is the whole step.
    pub fn play_by(&self, by: isize) {
        let Some(play) = self.scene.borrow().as_ref().map(|scene| scene.outline.play.clone()) else { return };
        let group = match play.at {
            Some((group, _)) => group.checked_add_signed(by),
            None if by > 0 => Some(0),
            None => play.groups.checked_sub(1),
        };
        self.perform(Command::Play { group });
    }

    /// Scrolls to the first of these rows that is below the view, or else to the first of all.
    pub fn reveal_next(&self, rows: &[usize]) {
        let Viewport { top, rows: height, .. } = self.viewport.get();
        if let Some(&row) = rows.iter().find(|&&row| row >= top + height).or(rows.first()) {
            self.state.dispatch(Event::Reveal(row));
        }
    }

    /// A counterexample is about the step by itself, whatever that is being compared with.
    pub fn run_counterexample(&self, input: RunInput) {
        self.perform(Command::Compare { with: None });
        self.run(input);
    }

    pub fn run(&self, input: RunInput) {
        self.state.dispatch(Event::Run(input));
        self.show_tab(Some(Tab::Run));
    }

    /// Selects a block in the graph, and scrolls to it in the code.
    pub fn select_block(&self, block: String) {
        self.state.dispatch(Event::Select(block.as_str().into()));
        self.spawn(async |playground| {
            if let Some(Reply::Row(Some(row))) = playground.inquire(Command::Find { block }).await {
                playground.state.dispatch(Event::Reveal(row));
            }
        });
    }

    pub fn mode(&self) -> Mode {
        self.mode.get()
    }

    pub fn set_mode(&self, mode: Mode) {
        self.mode.set(mode);
        let class = match mode {
            Mode::Work => "",
            Mode::Embed => "compact",
            Mode::Present => "compact present",
        };
        browser::document().body().iter().for_each(|body| body.set_class_name(class));
        self.state.dispatch(Event::Mode(mode));
        self.show_dialog(None);
        // Large type leaves room for one column.
        if self.scene.borrow().is_some() {
            self.perform(Command::Layout { layout: first_layout(mode) });
        } else {
            self.layout.set(first_layout(mode));
        }
    }

    /// In pixels. The style sheet takes it from here.
    pub fn row_height(&self) -> usize {
        if self.mode() == Mode::Present { 30 } else { 20 }
    }

    pub fn show_dialog(&self, dialog: Option<DialogKind>) {
        self.state.dispatch(Event::Dialog(dialog));
    }

    pub fn show_tab(&self, tab: Option<Tab>) {
        self.state.dispatch(Event::Tab(tab));
    }

    pub fn dismiss_notice(&self) {
        self.state.dispatch(Event::Notice(None));
    }

    fn spawn(&self, task: impl AsyncFnOnce(Playground) + 'static) {
        let playground = self.clone();
        self.count_work(1);
        spawn_local(async move {
            task(playground.clone()).await;
            playground.count_work(-1);
        });
    }

    fn notify(&self, notice: Notice) {
        self.state.dispatch(Event::Notice(Some(notice)));
    }
}

fn first_layout(mode: Mode) -> Layout {
    if mode == Mode::Present || browser::width() < SIDE_BY_SIDE_WIDTH { Layout::Unified } else { Layout::SideBySide }
}
