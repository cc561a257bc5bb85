//! Everything that a user can do. Components reach it through [`use_playground`].

mod drafting;
mod notation;
mod opening;
mod pairs;
mod performing;
mod recent;
mod sending;
mod sharing;
mod teaching;
mod typing;
mod viewport;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use liftlab::protocol::{Answer, Command, Content, Job, Layout, Outline, Place, Reply, RunInput};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub use self::pairs::{Slot, SlotContent};
pub use self::sharing::{Page, StoryProps};
pub use self::teaching::{ANSWERS, AUTHOR, LAB_DRAFT};
pub use self::typing::SOURCE_DRAFT;
pub use self::viewport::Viewport;
use crate::checking::Checking;
use crate::engine::Engine;
use crate::inputs::Inputs;
use crate::jobs::Jobs;
use crate::state::{DialogKind, Event, Mode, Notice, Same, Scene, State, Tab};
use crate::store::Folder;
use crate::{address, browser};

/// Below these widths in pixels, a page starts with one column, since two leave little room for each.
const SIDE_BY_SIDE_WIDTH: i32 = 1400;
const SIDE_BY_SIDE_WIDTH_WITH_SOURCE: i32 = 1700;

#[derive(Clone)]
pub struct Playground(Rc<Inner>);

pub struct Inner {
    engine: Rc<Engine>,
    checking: Rc<Checking>,
    /// Does what the user waits for, so it never queues behind a verdict.
    runner: Jobs,
    marker: Jobs,
    /// Judges the C that is shown, so that neither a run nor a step's verdict waits for that.
    c_checker: Jobs,
    /// The latest searches for paths, which take too long to be made again at each return to their step.
    searches: RefCell<Vec<(Job, Same<Answer>)>>,
    under_way: Cell<isize>,
    /// Whether a command is under way that adds to the trace.
    is_making: Cell<bool>,
    /// Whether a changed source is under way, and the pause that the next one waits for.
    is_retyping: Cell<bool>,
    typing_timer: Cell<Option<Timeout>>,
    /// How many inputs have been asked for. One that has been overtaken by the next is not shown.
    openings: Cell<usize>,
    /// How many outlines have come. One that waits for its rows is not shown if the next has come meanwhile.
    showings: Cell<usize>,
    has_passes: Cell<bool>,
    state: UseReducerDispatcher<State>,
    scene: RefCell<Option<Scene>>,
    /// That of the text in the Open dialog.
    text: RefCell<Option<Folder>>,
    /// The input that was last refused for want of a guest, with its name.
    guestless: RefCell<Option<(String, Content)>>,
    /// The layout and the tab that a new input is shown with, and that presenting goes back to.
    layout: Cell<Layout>,
    tab: Cell<Option<Tab>>,
    /// Whether that layout is the user's choice. If not, a new input gets the one that there is room for.
    has_chosen_layout: Cell<bool>,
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
        // A frame shares its storage with the tab, and with every other frame in it.
        let engine = Rc::new(Engine::new(!address::has_flag("embed")));
        Playground(Rc::new(Inner {
            checking: Checking::new(engine.clone(), state.clone()),
            engine,
            runner: Jobs::default(),
            marker: Jobs::default(),
            c_checker: Jobs::default(),
            searches: RefCell::default(),
            under_way: Cell::new(0),
            is_making: Cell::new(false),
            is_retyping: Cell::new(false),
            typing_timer: Cell::default(),
            openings: Cell::new(0),
            showings: Cell::new(0),
            has_passes: Cell::new(false),
            state,
            scene: RefCell::default(),
            text: RefCell::default(),
            guestless: RefCell::default(),
            layout: Cell::default(),
            has_chosen_layout: Cell::new(false),
            tab: Cell::new(Some(Tab::Graph)),
            viewport: Cell::default(),
            mode: Cell::default(),
            record_timer: Cell::default(),
            prepare_timer: Cell::default(),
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

    /// Scrolls to the first of these rows that is below the view, or else to the first of all.
    pub fn reveal_next(&self, rows: &[usize]) {
        let Viewport { top, seen, .. } = self.viewport.get();
        if let Some(&row) = rows.iter().find(|&&row| row >= top + seen).or(rows.first()) {
            self.state.dispatch(Event::Reveal(row));
        }
    }

    /// A counterexample is about one function and the step by itself, whatever is shown and compared.
    pub fn run_counterexample(&self, place: Place, function: &str, input: RunInput) {
        let show = [Command::Compare { with: None }, Command::Show { place }];
        self.perform_all(show.into_iter().chain(self.choice_of(function)).collect());
        self.run(function, "Counterexample", input);
    }

    /// Runs a function on an input that comes from elsewhere. Those that the user has typed stay.
    pub fn run(&self, function: &str, title: &str, input: RunInput) {
        let (desk, name) = (self.engine.desk(), Inputs::name(function));
        let mut inputs: Inputs = desk.get(&name);
        inputs.lend(title, input.clone());
        inputs.run(input);
        desk.note(&name, &inputs);
        self.show_tab(Some(Tab::Run));
    }

    /// Draws what stands in the way of a pipeline on a function, or with `None` the step again.
    pub fn show_refusal(&self, function: Option<&str>, pipeline: Option<String>) {
        let choice = function.and_then(|function| self.choice_of(function));
        self.spawn(async |playground| {
            if playground.perform_in_turn(choice.into_iter().collect(), None).await {
                playground.show_dialog(None);
                playground.state.dispatch(Event::Refused(pipeline));
                playground.show_tab(Some(Tab::Trips));
            }
        });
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
        if self.mode.replace(mode) == mode {
            return;
        }
        let class = match mode {
            Mode::Work => "",
            Mode::Embed => "compact",
            Mode::Present => "compact present",
        };
        browser::document().body().iter().for_each(|body| body.set_class_name(class));
        address::set_flag("present", mode == Mode::Present);
        self.state.dispatch(Event::Mode(mode));
        self.state.dispatch(Event::Tab(self.tab.get().filter(|_| mode == Mode::Work)));
        self.show_dialog(None);
        let shown = self.scene.borrow().as_ref().map(|scene| scene.outline.comparison.layout);
        if shown.is_some_and(|layout| layout != Layout::Result) {
            self.perform(Command::Layout { layout: self.fitting(self.layout.get()) });
        }
    }

    pub fn choose_layout(&self, layout: Layout) {
        self.has_chosen_layout.set(true);
        self.perform(Command::Layout { layout });
    }

    fn first_layout(&self, outline: &Outline) -> Layout {
        let has_source = outline.text.is_some() && self.mode() == Mode::Work;
        let needed = if has_source { SIDE_BY_SIDE_WIDTH_WITH_SOURCE } else { SIDE_BY_SIDE_WIDTH };
        match outline.stored_layout {
            Some(layout) => layout,
            None if self.has_chosen_layout.get() => self.layout.get(),
            None if browser::width() < needed => Layout::Unified,
            None => Layout::SideBySide,
        }
    }

    /// Large type and a small window leave room for one column.
    fn fitting(&self, layout: Layout) -> Layout {
        const NARROWEST_FOR_TWO: i32 = 1000;
        let has_room = self.mode() != Mode::Present && browser::width() >= NARROWEST_FOR_TWO;
        if layout == Layout::SideBySide && !has_room { Layout::Unified } else { layout }
    }

    /// In pixels. The style sheet takes it from here.
    pub fn row_height(&self) -> usize {
        if self.mode() == Mode::Present { 30 } else { 20 }
    }

    /// The width of a character of code, in pixels: three fifths of `--text-code`.
    pub fn column_width(&self) -> f64 {
        if self.mode() == Mode::Present { 11.4 } else { 7.2 }
    }

    pub fn show_dialog(&self, dialog: Option<DialogKind>) {
        if dialog.is_some() {
            self.commit_answers();
        }
        self.state.dispatch(Event::Dialog(dialog));
    }

    /// `None` closes the inspector.
    pub fn show_tab(&self, tab: Option<Tab>) {
        if self.mode() == Mode::Work {
            self.tab.set(tab);
        }
        self.engine.desk().note("tab", &tab);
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
