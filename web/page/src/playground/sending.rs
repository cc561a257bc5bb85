//! Sending commands and jobs, and saying so while they are under way or when they fail.

use std::cell::Cell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use liftlab::protocol::{Answer, Command, Job, Layout, Outline, Remark, Reply, Rows};

use wasm_bindgen_futures::spawn_local;

use super::Playground;
use crate::browser;
use crate::state::{Event, Mode, Notice, Same, SceneData, Topic, checksum_of};
use crate::worker::Stopped;

/// The trace's file is stored once nothing has changed for this long.
const RECORD_PAUSE_MS: u32 = 700;
/// A trace with more steps times lines than this takes long to write, so it is stored only when the tab is hidden.
const RECORD_LINES: usize = 50_000;
/// The neighbouring steps are prepared once this one has had the time to be painted.
const PREPARE_PAUSE_MS: u32 = 40;
/// Work is announced once it has taken this long.
const QUICK_MS: u32 = 400;
/// Each holds a module and its paths. An older search is made again when it is wanted.
const KEPT_SEARCHES: usize = 8;

impl Playground {
    /// Stops all that the user is waiting for.
    pub fn cancel(&self) {
        self.engine.cancel();
        self.runner.cancel();
    }

    /// Asks what a pane wants to know. A refusal is the pane's to show.
    pub async fn inquire(&self, command: Command) -> Option<Reply> {
        match command {
            Command::Rows { .. } | Command::Mentions { .. } => self.engine.send(command).await.ok(),
            _ => self.send(command).await,
        }
    }

    pub async fn rows(&self, (first, count): (usize, usize)) -> Option<Rc<Rows>> {
        if let Reply::Rows(rows) = self.inquire(Command::Rows { first, count }).await? {
            Some(rows.into())
        } else {
            None
        }
    }

    pub async fn work(&self, job: &Job) -> Option<Same<Answer>> {
        if let Job::Mark(_) = job {
            // Only the latest marks are wanted, and nobody waits for them.
            self.marker.cancel();
            return self.marker.perform(job).await.ok().map(Same::new);
        }
        if let Some((_, known)) = self.searches.borrow().iter().find(|(done, _)| done == job) {
            return Some(known.clone());
        }
        let doing = match job {
            Job::Run { .. } | Job::Compare { .. } => "Running",
            Job::Trips { .. } => "Drawing",
            Job::Explore { .. } => "Exploring",
            _ => "Checking",
        };
        let answer = Same::new(self.watch(doing, self.runner.perform(job)).await?);
        if let Job::Explore { .. } = job {
            let mut searches = self.searches.borrow_mut();
            searches.insert(0, (job.clone(), answer.clone()));
            searches.truncate(KEPT_SEARCHES);
        }
        Some(answer)
    }

    /// Fetches the rows that will be in view first, unless they are `at_hand`, so that they are painted together with the outline.
    pub(super) async fn show(&self, outline: Box<Outline>, scrolls: bool, at_hand: Option<Rc<Rows>>) {
        let (comparison, viewport) = (&outline.comparison, self.viewport.get());
        let viewport = if scrolls { viewport.showing(comparison.focus) } else { viewport };
        let (function, place, base) = (outline.function.clone(), outline.place, comparison.base);
        let topic =
            Topic { input: self.engine.inputs_opened(), checksum: checksum_of(&outline), function, place, base };
        if comparison.layout != Layout::Result && self.mode() == Mode::Work {
            self.layout.set(comparison.layout);
        }
        let (desk, window) = (self.engine.desk(), viewport.within(comparison.rows).tight_window());
        self.describe(&outline);
        self.showings.update(|count| count + 1);
        let turn = self.showings.get();
        let rows = match at_hand.filter(|rows| rows.first == window.0) {
            Some(rows) => rows,
            None => self.rows(window).await.unwrap_or_default(),
        };
        if self.showings.get() != turn {
            return;
        }
        self.checking.attend(&outline);
        self.fetch_passes();
        let scene =
            Same::new(SceneData { outline: outline.into(), topic, desk, rows, top: scrolls.then_some(viewport.top) });
        let engine = self.engine.clone();
        let prepare = move || spawn_local(async move { _ = engine.send(Command::Prepare).await });
        self.prepare_timer.set(Some(Timeout::new(PREPARE_PAUSE_MS, prepare)));
        self.scene.replace(Some(scene.clone()));
        let (playground, outline) = (self.clone(), &scene.outline);
        let is_small = outline.step_count * outline.comparison.rows <= RECORD_LINES;
        self.record_timer.set(is_small.then(|| Timeout::new(RECORD_PAUSE_MS, move || playground.keep_record())));
        self.state.dispatch(Event::Scene(scene));
    }

    fn fetch_passes(&self) {
        if !self.has_passes.replace(true) {
            self.spawn(async |playground| match playground.engine.send(Command::Passes).await {
                Ok(Reply::Passes(passes)) => playground.state.dispatch(Event::Passes(passes)),
                _ => playground.has_passes.set(false),
            });
        }
    }

    pub fn keep_record(&self) {
        self.spawn(async |playground| playground.engine.keep_record().await);
    }

    /// Sends a command, and turns any refusal into a notice.
    pub(super) async fn ask(&self, command: Command) -> Option<Reply> {
        let title = match command {
            Command::Open { .. } => "This cannot be opened",
            Command::Edit { .. } => "This edit cannot be made",
            Command::Declare { .. } => "This prototype cannot be taken",
            Command::SetLab { .. } => "This lab cannot be saved",
            _ => "This cannot be done",
        };
        let has_editor = matches!(command, Command::Edit { .. } | Command::Declare { .. });
        let pipeline = if let Command::Apply { pipeline } = &command { Some(pipeline.clone()) } else { None };
        match self.send(command).await? {
            Reply::Problem(problem) => {
                let position = problem.position.filter(|_| has_editor);
                self.notify(Notice { position, ..Notice::new(title, problem.message) });
            }
            Reply::Declined(remarks) => {
                let offer = remarks.iter().find(|remark| remark.names_a_dependence()).map(|remark| {
                    let function = remark.function.clone();
                    let show =
                        move |playground: &Playground| playground.show_refusal(function.as_deref(), pipeline.clone());
                    ("See why", self.callback(show))
                });
                self.notify(Notice { offer, ..declined(&remarks) });
            }
            reply => return Some(reply),
        }
        None
    }

    pub(super) async fn send(&self, command: Command) -> Option<Reply> {
        if command.is_history() {
            // The trace may be large by the time that this is answered.
            self.record_timer.take();
        }
        let doing = match command {
            _ if command.is_opening() => "Opening",
            Command::Choose { .. } => "Fetching the function",
            Command::Apply { .. } | Command::Rerun | Command::Guess | Command::Declare { .. } => "Transforming",
            Command::Retype { .. } => "Following the source",
            Command::Functions => "Counting loops",
            Command::Prototype => "Guessing the signature",
            Command::Loop { .. } => "Trying each transform",
            Command::Graph { .. } => "Laying out the graph",
            Command::Export { .. } | Command::Link { .. } | Command::Story { .. } => "Packing",
            _ => "Working",
        };
        self.watch(doing, self.engine.send(command)).await
    }

    pub(super) fn count_work(&self, change: isize) {
        self.under_way.update(|count| count + change);
        let main = browser::find("main");
        main.map(|main| main.set_attribute("aria-busy", if self.under_way.get() > 0 { "true" } else { "false" }));
    }

    pub(super) async fn watch<T>(
        &self,
        doing: &'static str,
        work: impl Future<Output = Result<T, Stopped>>,
    ) -> Option<T> {
        self.count_work(1);
        // Work that is quick costs the page no drawing.
        let (state, is_shown) = (self.state.clone(), Rc::new(Cell::new(false)));
        let timer = Timeout::new(QUICK_MS, {
            let is_shown = is_shown.clone();
            move || {
                is_shown.set(true);
                state.dispatch(Event::Started(doing));
            }
        });
        let answer = work.await;
        drop(timer);
        if is_shown.get() {
            self.state.dispatch(Event::Finished(doing));
        }
        self.count_work(-1);
        // What was asked about work that has since been left is given up, and the user need not hear of that.
        answer.map_err(|why| (why != Stopped::Replaced).then(|| self.notify(stopped(why)))).ok()
    }
}

fn declined(remarks: &[Remark]) -> Notice {
    let mut details: Vec<String> = remarks.iter().map(Remark::to_string).collect();
    if details.is_empty() {
        details.push("It found nothing to do here.".to_owned());
    }
    Notice { details, ..Notice::new("Nothing changed", "") }
}

fn stopped(why: Stopped) -> Notice {
    match why {
        Stopped::Cancelled | Stopped::Replaced => Notice::new("Cancelled", "The steps so far are kept."),
        Stopped::Crashed => Notice::new(
            "The compiler stopped",
            "It ran out of memory, or met a fault of its own. The steps so far are kept, and you can go on.",
        ),
        Stopped::NeverStarted => {
            Notice::new("The compiler did not start", "Its files could not be loaded. Reload the page to try again.")
        }
    }
}
