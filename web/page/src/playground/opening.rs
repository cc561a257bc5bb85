//! The ways in which a trace begins: a link, a reload, an example, a text or a file.

use gloo_timers::callback::Timeout;
use liftlab::protocol::{Command, Content, MAX_INPUT_BYTES, Outline, Problem, Reply};

use super::Playground;
use crate::drafts::{self, Slot};
use crate::examples::{self, Example};
use crate::state::{DialogKind, Draft, Event, Mode, Notice, Tab};
use crate::{browser, labs, services};

/// What the first picture does without is fetched this long after the start, unless the user has called for it by then.
const REST_DELAY_MS: u32 = 10_000;

impl Playground {
    /// Shows the link in the address bar, or else what the tab showed before a reload, or else the first example.
    pub fn start(&self) {
        let flagged =
            [("embed", Mode::Embed), ("present", Mode::Present)].into_iter().find(|(flag, _)| browser::has_flag(flag));
        flagged.into_iter().for_each(|(_, mode)| self.set_mode(mode));
        if self.mode() != Mode::Embed {
            Timeout::new(REST_DELAY_MS, services::keep_offline).forget();
        }
        let checking = self.checking.clone();
        Timeout::new(REST_DELAY_MS, move || checking.begin()).forget();
        self.spawn(async |playground| {
            let resumed = playground.engine.resume().await;
            drafts::restore().await;
            if let Some(text) = Slot::Input.find("") {
                playground.keep_draft(Draft { name: None, text });
            }
            if playground.try_link().await {
                return;
            }
            if matches!(resumed, Ok(true)) {
                return playground.take_up().await;
            }
            playground.play(examples::first()).await;
            if resumed.is_err() {
                let detail = "The browser has cleared its copy of the input. Open the file again.";
                playground.notify(Notice::new("This tab's work could not be restored", detail));
            }
        });
    }

    /// Someone is at the page, so verdicts are wanted.
    pub fn greet(&self) {
        self.checking.begin();
    }

    pub fn go_back(&self) {
        self.engine.go_back();
        self.spawn(async |playground| playground.take_up().await);
    }

    /// Shows a session that a new worker has replayed. If that fails, nothing takes its place in the storage.
    async fn take_up(&self) {
        match self.send(Command::Outline).await {
            Some(Reply::Outline(outline)) => {
                self.engine.value_as(&outline.name);
                self.introduce(&outline);
                self.show(outline, true, None).await;
            }
            Some(_) => {
                let detail = "It is still stored. Check the connection, and reload the page.";
                self.notify(Notice::new("This tab's work could not be restored", detail));
            }
            None => {}
        }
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

    pub fn keep_draft(&self, draft: Draft) {
        self.state.dispatch(Event::Draft(draft));
    }

    pub fn open_file(&self, file: web_sys::File) {
        self.spawn(async move |playground| {
            if let Some(content) = playground.read(&file).await {
                playground.open(file.name(), content).await;
            }
        });
    }

    /// A file that cannot be read gets a notice.
    pub async fn read(&self, file: &web_sys::File) -> Option<Content> {
        let detail = match file.size() > MAX_INPUT_BYTES as f64 {
            true => format!("It is past the limit of {} MiB for an input.", MAX_INPUT_BYTES >> 20),
            false => match browser::read(file).await {
                Ok(bytes) => return Some(Content::Bytes(bytes)),
                Err(_) => "The browser could not read it. Is it a folder?".to_owned(),
            },
        };
        self.notify(Notice::new(format!("{} cannot be opened", file.name()), detail));
        None
    }

    async fn try_link(&self) -> bool {
        if let Some(name) = browser::lab_name() {
            browser::forget_link();
            match labs::named(&name) {
                Some(lab) => self.play(lab).await,
                None => self.notify(Notice::new("This cannot be opened", format!("The site has no lab `{name}`."))),
            }
            return labs::named(&name).is_some();
        }
        let Some(link) = browser::link() else { return false };
        let command = Command::Open { name: "link".to_owned(), content: Content::Text(link) };
        let Some(Reply::Outline(outline)) = self.ask(command).await else { return false };
        self.begin(outline).await;
        true
    }

    async fn play(&self, example: &Example) {
        let Some(commands) = example.commands().await else {
            let detail = "Its files could not be loaded. Check the connection, and try again.";
            return self.notify(Notice::new("This cannot be opened", detail));
        };
        let mut last = None;
        for command in commands {
            let Some(Reply::Outline(outline)) = self.ask(command).await else { break };
            last = Some(outline);
        }
        if let Some(outline) = last {
            if self.mode() == Mode::Work {
                self.show_tab(Some(example.tab));
            }
            self.begin(outline).await;
        }
    }

    /// Opens an input. If it is refused, its text goes to the editor with the fault marked.
    async fn open(&self, name: String, content: Content) {
        let was_typed = matches!(content, Content::Text(_));
        match self.send(Command::Open { name: name.clone(), content }).await {
            Some(Reply::Outline(outline)) => {
                browser::forget_link();
                self.begin(outline).await;
                self.show_dialog(None);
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

    /// Shows a new trace in the layout that the last one had.
    async fn begin(&self, mut outline: Box<Outline>) {
        let layout = self.layout.get();
        if outline.comparison.layout != layout
            && let Some(Reply::Outline(laid_out)) = self.ask(Command::Layout { layout }).await
        {
            outline = laid_out;
        }
        self.introduce(&outline);
        self.show(outline, true, None).await;
    }

    fn introduce(&self, outline: &Outline) {
        self.state.dispatch(Event::SetAside(self.engine.set_aside()));
        if outline.lab.is_some() && self.mode() == Mode::Work {
            self.show_tab(Some(Tab::Lab));
        }
    }
}
