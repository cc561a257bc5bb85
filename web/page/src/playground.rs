//! Everything that a user can do. Components reach it through [`use_playground`].

use std::rc::Rc;

use liftlab::protocol::{Command, Content, Export, MAX_INPUT_BYTES, Outline, Problem, Remark, Reply, Rows};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser;
use crate::checking::Checking;
use crate::engine::Engine;
use crate::examples::{EXAMPLES, Example};
use crate::state::{DialogKind, Draft, Event, Notice, State};
use crate::worker::Stopped;

#[derive(Clone)]
pub struct Playground {
    engine: Rc<Engine>,
    checking: Rc<Checking>,
    state: UseReducerDispatcher<State>,
}

impl PartialEq for Playground {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.engine, &other.engine)
    }
}

#[hook]
pub fn use_playground() -> Playground {
    use_context().expect("the app provides the playground")
}

impl Playground {
    pub fn new(state: UseReducerDispatcher<State>) -> Self {
        let engine = Rc::new(Engine::resume());
        Playground { checking: Checking::new(engine.clone(), state.clone()), engine, state }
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

    /// Shows the link in the address bar, or else what the tab showed before a reload, or else the first example.
    pub fn start(&self) {
        self.spawn(async |playground| {
            let Some(Reply::Passes(passes)) = playground.ask(Command::Passes).await else { return };
            playground.state.dispatch(Event::Passes(passes));
            let opened_link = playground.try_link().await;
            if !opened_link && !playground.try_resume().await {
                playground.play(&EXAMPLES[0]).await;
            }
        });
    }

    pub fn open_link(&self) {
        self.spawn(async |playground| _ = playground.try_link().await);
    }

    pub fn open_example(&self, example: &'static Example) {
        browser::forget_link();
        self.show_dialog(None);
        self.spawn(async |playground| playground.play(example).await);
    }

    pub fn open_draft(&self, draft: Draft) {
        let name = draft.name.as_deref().unwrap_or("pasted").to_owned();
        let content = Content::Text(draft.text.to_string());
        self.keep_draft(draft);
        self.spawn(async |playground| playground.open(name, content).await);
    }

    pub fn open_file(&self, file: web_sys::File) {
        self.spawn(async move |playground| {
            let title = format!("{} cannot be opened", file.name());
            if file.size() > MAX_INPUT_BYTES as f64 {
                let detail = format!("It is past the limit of {} MiB for an input.", MAX_INPUT_BYTES >> 20);
                return playground.notify(Notice::new(title, detail));
            }
            match browser::read(&file).await {
                Ok(bytes) => playground.open(file.name(), Content::Bytes(bytes)).await,
                Err(_) => playground.notify(Notice::new(title, "The browser could not read it. Is it a folder?")),
            }
        });
    }

    pub fn keep_draft(&self, draft: Draft) {
        self.state.dispatch(Event::Draft(draft));
    }

    /// Sends a command that answers with an outline, and shows that.
    pub fn perform(&self, command: Command) {
        self.spawn(async |playground| {
            let (is_history, is_transform) = (command.is_history(), matches!(command, Command::Apply { .. }));
            if playground.update(command).await {
                playground.state.dispatch(if is_transform { Event::Dialog(None) } else { Event::Notice(None) });
                if is_history {
                    browser::forget_link();
                }
            }
        });
    }

    pub fn download(&self, what: Export) {
        self.spawn(async move |playground| {
            if let Some(Reply::File(file)) = playground.ask(Command::Export { what }).await
                && browser::download(&file).is_err()
            {
                playground.notify(Notice::new("Nothing was saved", "The browser refused the download."));
            }
        });
    }

    pub async fn link(&self, other_branches: bool) -> Option<String> {
        match self.ask(Command::Link { site: browser::site(), other_branches }).await? {
            Reply::Link(link) => Some(link),
            _ => None,
        }
    }

    /// A window of the comparison. A failure is not reported here: the command that caused it reports it.
    pub async fn rows(&self, first: usize, count: usize) -> Option<Rows> {
        let Ok(Reply::Rows(rows)) = self.engine.send(Command::Rows { first, count }).await else { return None };
        self.checking.begin_after_paint();
        Some(rows)
    }

    pub fn show_dialog(&self, dialog: Option<DialogKind>) {
        self.state.dispatch(Event::Dialog(dialog));
    }

    pub fn dismiss_notice(&self) {
        self.state.dispatch(Event::Notice(None));
    }

    pub fn cancel(&self) {
        self.engine.cancel();
    }

    fn spawn(&self, task: impl AsyncFnOnce(Playground) + 'static) {
        spawn_local(task(self.clone()));
    }

    fn show(&self, outline: Box<Outline>) {
        self.checking.attend(&outline);
        self.state.dispatch(Event::Outline(outline));
    }

    fn notify(&self, notice: Notice) {
        self.state.dispatch(Event::Notice(Some(notice)));
    }

    async fn try_link(&self) -> bool {
        let Some(link) = browser::link() else { return false };
        self.update(Command::Open { name: "link".to_owned(), content: Content::Text(link) }).await
    }

    async fn try_resume(&self) -> bool {
        self.engine.has_history() && self.update(Command::Outline).await
    }

    async fn play(&self, example: &Example) {
        for command in example.commands() {
            if !self.update(command).await {
                break;
            }
        }
    }

    /// Opens an input. If it is refused, its text goes to the editor with the fault marked.
    async fn open(&self, name: String, content: Content) {
        let was_typed = matches!(content, Content::Text(_));
        match self.send(Command::Open { name: name.clone(), content }).await {
            Some(Reply::Outline(outline)) => {
                browser::forget_link();
                self.show_dialog(None);
                self.show(outline);
            }
            Some(Reply::Problem(Problem { message, position, text, .. })) => {
                let title =
                    if was_typed { "This cannot be opened".to_owned() } else { format!("{name} cannot be opened") };
                if was_typed || text.is_some() {
                    self.show_dialog(Some(DialogKind::Open));
                }
                if let Some(text) = text {
                    self.keep_draft(Draft { name: Some(name.into()), text: text.into() });
                }
                self.notify(Notice { position, ..Notice::new(title, message) });
            }
            _ => {}
        }
    }

    /// Whether the command gave a new outline.
    async fn update(&self, command: Command) -> bool {
        let Some(Reply::Outline(outline)) = self.ask(command).await else { return false };
        self.show(outline);
        true
    }

    /// Sends a command, and turns any refusal into a notice.
    async fn ask(&self, command: Command) -> Option<Reply> {
        let title =
            if matches!(command, Command::Open { .. }) { "This cannot be opened" } else { "This cannot be done" };
        match self.send(command).await? {
            Reply::Problem(problem) => self.notify(Notice::new(title, problem.message)),
            Reply::Declined(remarks) => self.notify(declined(&remarks)),
            reply => return Some(reply),
        }
        None
    }

    async fn send(&self, command: Command) -> Option<Reply> {
        self.state.dispatch(Event::Started);
        let answer = self.engine.send(command).await;
        self.state.dispatch(Event::Finished);
        answer.map_err(|why| self.notify(stopped(why))).ok()
    }
}

fn declined(remarks: &[Remark]) -> Notice {
    let mut details: Vec<String> = remarks.iter().map(Remark::to_string).collect();
    if details.is_empty() {
        details.push("It found nothing to do here.".to_owned());
    }
    Notice { title: "Nothing changed".to_owned(), details, position: None }
}

fn stopped(why: Stopped) -> Notice {
    match why {
        Stopped::Cancelled => Notice::new("Cancelled", "The steps so far are kept."),
        Stopped::Crashed => Notice::new(
            "The compiler stopped",
            "It ran out of memory, or met a fault of its own. The steps so far are kept, and you can go on.",
        ),
        Stopped::NeverStarted => {
            Notice::new("The compiler did not start", "Its files could not be loaded. Reload the page to try again.")
        }
    }
}
