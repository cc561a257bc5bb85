//! A session that outlives its worker.
//!
//! The core is deterministic, so the commands that succeeded since the input was opened are the whole session. A new
//! worker takes over by running them again, after a crash, a cancellation or a reload.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use liftlab::protocol::{Command, Content, Export, Reply, Selection};
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::browser;
use crate::storage::{self, Entry, Unavailable};
use crate::worker::{Stopped, Worker};

pub struct Engine {
    worker: RefCell<Option<Worker<Reply>>>,
    history: RefCell<Vec<Entry>>,
    /// The name of the input, once the user has worked on it.
    valued: RefCell<Option<Rc<str>>>,
    /// The last history that had work in it, so that opening something else by a slip loses nothing.
    set_aside: RefCell<Option<(Rc<str>, Vec<Entry>)>>,
    inputs_opened: Cell<usize>,
    /// Is told `true` when the history cannot be kept for a reload, and `false` when a new one begins.
    on_unsaved: Option<Callback<bool>>,
}

impl Engine {
    /// Without a callback nothing is stored.
    pub fn new(on_unsaved: Option<Callback<bool>>) -> Self {
        let (worker, history, valued, set_aside, inputs_opened) = Default::default();
        Engine { worker, history, valued, set_aside, inputs_opened, on_unsaved }
    }

    /// Takes up what this tab was doing before it was reloaded, and says whether there was anything. It must come
    /// before the first command.
    pub async fn resume(&self) -> Result<bool, Unavailable> {
        if self.on_unsaved.is_some() {
            self.history.replace(storage::load().await?);
        }
        Ok(!self.history.borrow().is_empty())
    }

    /// Tells one trace from the next, even if their inputs have the same name.
    pub fn inputs_opened(&self) -> usize {
        self.inputs_opened.get()
    }

    pub async fn send(&self, command: Command) -> Result<Reply, Stopped> {
        let json = serde_json::to_string(&command).expect("a command has a JSON form");
        let reply = self.post(&json)?.await?;
        if command.is_history() && matches!(reply, Reply::Outline(_)) {
            self.remember(Entry::new(json), matches!(command, Command::Open { .. }));
        }
        Ok(reply)
    }

    fn remember(&self, entry: Entry, is_first: bool) {
        let mut history = self.history.borrow_mut();
        if is_first {
            let old = std::mem::take(&mut *history);
            self.valued.take().map(|name| self.set_aside.replace(Some((name, old))));
            self.inputs_opened.update(|count| count + 1);
        }
        history.push(entry.clone());
        let Some(on_unsaved) = self.on_unsaved.clone() else { return };
        if is_first {
            on_unsaved.emit(false);
        }
        let stored = storage::store(&history);
        spawn_local(async move {
            if stored.and(entry.shelve_if_long().await).is_err() {
                on_unsaved.emit(true);
            }
        });
    }

    pub fn value_as(&self, name: &str) {
        self.valued.replace(Some(name.into()));
    }

    pub fn set_aside(&self) -> Option<Rc<str>> {
        self.set_aside.borrow().as_ref().map(|(name, _)| name.clone())
    }

    /// Exchanges the session for the one that was set aside.
    pub fn go_back(&self) {
        let Some((name, history)) = self.set_aside.take() else { return };
        self.worker.take().inspect(Worker::cancel);
        for (index, entry) in history.into_iter().enumerate() {
            self.remember(entry, index == 0);
        }
        self.valued.replace(Some(name));
    }

    /// The stored file is out of date.
    pub fn forget_record(&self) {
        if self.on_unsaved.is_some() {
            storage::forget_record();
        }
    }

    /// Stores the trace's file beside the commands. If that fails, they still serve this release.
    pub async fn keep_record(&self) {
        let (ask, input) = (Command::Export { what: Export::Trace(Selection::default()) }, self.inputs_opened());
        if self.on_unsaved.is_some()
            && !storage::has_record()
            && let Ok(Reply::File(file)) = self.send(ask).await
            && let Ok(text) = String::from_utf8(file.bytes)
            && input == self.inputs_opened()
        {
            let open = Command::Open { name: file.name, content: Content::Text(text) };
            storage::store_record(&serde_json::to_string(&open).expect("a command has a JSON form")).await.ok();
        }
    }

    /// Gives up the commands that are under way.
    pub fn cancel(&self) {
        if let Some(worker) = &*self.worker.borrow() {
            worker.cancel();
        }
    }

    fn post(&self, json: &str) -> Result<impl Future<Output = Result<Reply, Stopped>> + use<>, Stopped> {
        let mut slot = self.worker.borrow_mut();
        let worker = match slot.take().filter(|worker| !worker.is_stopped()) {
            Some(worker) => worker,
            None => self.take_over()?,
        };
        Ok(slot.insert(worker).post(json))
    }

    fn take_over(&self) -> Result<Worker<Reply>, Stopped> {
        let worker = Worker::start(&browser::release_file("worker.js"))?;
        for entry in self.history.borrow().iter() {
            drop(worker.post(&entry.json));
        }
        Ok(worker)
    }
}
