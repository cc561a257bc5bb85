//! The ways in which a trace begins: a link, an example, a text or a file. None replaces the work that was open: that
//! stays in its folder.

use gloo_timers::callback::Timeout;
use liftlab::protocol::{Command, Content, Export, MAX_INPUT_BYTES, Outline, Problem, Reply, Work};

use super::Playground;
use crate::address::{self, Entry};
use crate::examples::{self, Example};
use crate::state::{DialogKind, Mode, Notice, Tab};
use crate::store::{self, Role, fingerprint};
use crate::{browser, labs, services};

/// The site is fetched for use offline this long after the start.
const OFFLINE_DELAY_MS: u32 = 10_000;

/// What the user has asked to open.
#[derive(Clone)]
pub(super) enum Source {
    Example(&'static Example),
    Lab(&'static Example),
    Link(String),
}

impl Source {
    /// What tells the folders that began with it from the others.
    fn origin(&self) -> String {
        match self {
            Source::Example(_) => String::new(),
            Source::Lab(lab) => format!("lab {}", labs::name_of(lab)),
            Source::Link(link) => format!("link {}", fingerprint(link)),
        }
    }
}

impl Playground {
    pub fn start(&self) {
        let is_embedded = address::has_flag("embed");
        if is_embedded {
            self.set_mode(Mode::Embed);
        } else {
            Timeout::new(OFFLINE_DELAY_MS, services::keep_offline).forget();
        }
        self.spawn(async move |playground| {
            if !is_embedded {
                store::prepare().await;
                playground.take_up_text(Role::Text.key().await).await;
            }
            playground.show_first(0).await;
        });
    }

    /// Shows the work that the address names, or else its link, or else the tab's last work, or else the first example.
    /// It gives way to an input that the user has opened since `turn`, while the storage was being read.
    async fn show_first(&self, turn: usize) {
        let last = if self.mode() == Mode::Embed { None } else { Role::Work.key().await };
        if self.openings.get() != turn {
            return;
        }
        if self.follow_address().await {
            return self.set_aside(last).await;
        }
        if let Some(key) = last
            && self.resume(&key, Entry::Same).await
        {
            return;
        }
        self.open_afresh(Source::Example(examples::first()), Entry::Same).await;
    }

    /// The user has gone back or forward, or to a link within the page.
    pub fn navigate(&self) {
        self.spawn(async |playground| {
            if !playground.follow_address().await {
                address::name_folder(Entry::Same, &playground.engine.desk().folder().key());
            }
        });
    }

    /// Shows what the address stands for, and says whether there is such a thing.
    async fn follow_address(&self) -> bool {
        if self.mode() != Mode::Embed {
            self.set_mode(if address::has_flag("present") { Mode::Present } else { Mode::Work });
            if let Some(key) = address::folder_key()
                && self.resume(&key, Entry::Same).await
            {
                return true;
            }
        }
        let source = match (address::lab_name(), address::link()) {
            (Some(name), _) => labs::named(&name).map(Source::Lab).or_else(|| {
                self.notify(Notice::new("This cannot be opened", format!("The site has no lab `{name}`.")));
                None
            }),
            (None, link) => link.map(Source::Link),
        };
        let is_shown = match source {
            Some(source) => self.visit(source, Entry::Same).await,
            None => false,
        };
        if !is_shown {
            address::forget_link();
        }
        is_shown
    }

    pub fn open_example(&self, example: &'static Example) {
        self.show_dialog(None);
        let source = if example.lab.is_empty() { Source::Example(example) } else { Source::Lab(example) };
        self.spawn(async |playground| _ = playground.visit(source, Entry::New).await);
    }

    /// A lab that the user has worked on goes on where it was left. Anything else shows what its author saw.
    async fn visit(&self, source: Source, entry: Entry) -> bool {
        let origin = source.origin();
        let mut earlier = if origin.is_empty() || self.mode() == Mode::Embed { Vec::new() } else { store::all().await };
        earlier.retain(|work| work.origin == origin);
        if let Some(work) = earlier.iter().find(|work| work.is_lab && work.is_made)
            && self.resume(&work.key, entry).await
        {
            address::forget_link();
            let afresh = self.callback(move |playground| {
                let source = source.clone();
                playground.dismiss_notice();
                playground.spawn(async |playground| _ = playground.open_afresh(source, Entry::New).await);
            });
            let detail =
                format!("You last worked on it on {}. If you start afresh, that work stays under Recent.", work.when);
            self.notify(Notice {
                offer: Some(("Start afresh", afresh)),
                ..Notice::new("This is your work on this lab", detail)
            });
            return true;
        }
        self.open_afresh(source, entry).await
    }

    async fn open_afresh(&self, source: Source, entry: Entry) -> bool {
        let turn = self.take_a_turn();
        let (commands, tab) = match &source {
            Source::Link(link) => {
                (Some(vec![Command::Open { name: "link".to_owned(), content: Content::Text(link.clone()) }]), None)
            }
            Source::Example(example) | Source::Lab(example) => (example.commands().await, Some(example.tab)),
        };
        let Some(commands) = commands else {
            let detail = "Its files could not be loaded. Check the connection, and try again.";
            self.notify(Notice::new("This cannot be opened", detail));
            return false;
        };
        let (left, mut last) = (self.leave().await, None);
        for command in commands {
            // The rest of the commands would be run on the input that has overtaken this one.
            if self.openings.get() != turn {
                return true;
            }
            let Some(Reply::Outline(outline)) = self.ask(command).await else { break };
            last = Some(outline);
        }
        let Some(outline) = last else { return false };
        // What a student has handed in is to be shown as it was, each time.
        let is_blank_lab = outline.lab.is_some() && outline.work == Work::default();
        self.engine.desk().folder().set_origin(&source.origin(), is_blank_lab);
        self.begin(outline, tab, entry, left).await;
        true
    }

    pub fn open_file(&self, file: web_sys::File) {
        self.spawn(async move |playground| {
            if let Some(content) = playground.read(&file).await {
                playground.open(file.name(), content).await;
            }
        });
    }

    /// A file that cannot be read gets a notice.
    pub(super) async fn read(&self, file: &web_sys::File) -> Option<Content> {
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

    /// Opens an input of the user's own. If it is refused, its text goes to the editor with the fault marked.
    pub(super) async fn open(&self, name: String, content: Content) -> bool {
        let was_typed = matches!(content, Content::Text(_));
        let problem = match self.open_own(Command::Open { name: name.clone(), content: content.clone() }).await {
            Err(Some(problem)) => problem,
            outcome => return outcome.is_ok(),
        };
        let Problem { message, position, text, guests, .. } = problem;
        let title = if was_typed { "This cannot be opened".to_owned() } else { format!("{name} cannot be opened") };
        if !guests.is_empty() {
            self.guestless.replace(Some((name, content)));
            self.show_dialog(Some(DialogKind::Guest(guests)));
            return false;
        }
        if was_typed || text.is_some() {
            self.show_dialog(Some(DialogKind::Open));
        }
        if let Some(text) = text {
            self.give_text(Some(&name), &text);
        }
        self.notify(Notice { position, ..Notice::new(title, message) });
        false
    }

    /// Lifts the input that was refused for want of a guest, or else the one that is open, as the user says.
    pub fn lift_as(&self, was_refused: bool, guest: Option<String>, base: Option<String>) {
        self.spawn(async move |playground| {
            let refused = playground.guestless.borrow().clone().filter(|_| was_refused);
            let (name, content) = match refused {
                Some(input) => input,
                None => match playground.ask(Command::Export { what: Export::Input }).await {
                    Some(Reply::File(file)) => (file.name, Content::Bytes(file.bytes)),
                    _ => return,
                },
            };
            if let Err(Some(problem)) = playground.open_own(Command::Lift { name, content, guest, base }).await {
                playground.notify(Notice::new("This cannot be lifted", problem.message));
            }
        });
    }

    /// The error is `None` if the worker has stopped, which the user has been told.
    pub(super) async fn open_own(&self, command: Command) -> Result<(), Option<Problem>> {
        let turn = self.take_a_turn();
        let left = self.leave().await;
        match self.send(command).await {
            Some(Reply::Outline(outline)) => {
                self.engine.desk().folder().set_made(true);
                self.begin(outline, None, Entry::New, left).await;
                Ok(())
            }
            Some(Reply::Problem(problem)) => {
                // It came while the page was starting, and has overtaken what that was to show.
                if self.scene.borrow().is_none() && self.openings.get() == turn {
                    self.show_first(turn).await;
                }
                Err(Some(problem))
            }
            _ => Err(None),
        }
    }

    pub(super) fn take_a_turn(&self) -> usize {
        self.openings.update(|count| count + 1);
        self.openings.get()
    }

    /// Shows a new trace as its author had it, or else as the last one was. `left` is the key of that one's folder.
    async fn begin(&self, mut outline: Box<Outline>, tab: Option<Tab>, entry: Entry, left: Option<String>) {
        let layout = self.fitting(self.first_layout(&outline));
        if outline.comparison.layout != layout
            && let Some(Reply::Outline(laid_out)) = self.ask(Command::Layout { layout }).await
        {
            outline = laid_out;
        }
        let own = outline.stored_tab.or(outline.lab.as_ref().map(|_| Tab::Lab)).or(tab);
        // A small frame and large type have room for the inspector only where the author has asked for it.
        let asked = outline.stored_tab.filter(|tab| !matches!(tab, Tab::Graph | Tab::Lab));
        self.tab.set(own.or(self.tab.get()));
        let tab = if self.mode() == Mode::Work { self.tab.get() } else { asked };
        self.arrive(outline, tab, entry, left).await;
    }
}
