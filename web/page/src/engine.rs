//! A session that outlives its worker. A new worker takes over by running the [`History`] again, after a crash, a
//! cancellation or a reload.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use liftlab::protocol::{Command, Export, Outline, Reply, Selection};

use crate::browser;
use crate::store::{Desk, Folder, History};
use crate::worker::{Stopped, Worker};

pub struct Engine {
    worker: RefCell<Option<Rc<Worker<Reply>>>>,
    /// The one that is running a folder's commands, and is to take over.
    successor: RefCell<Option<Rc<Worker<Reply>>>>,
    history: RefCell<History>,
    desk: RefCell<Desk>,
    inputs_opened: Cell<usize>,
    /// How many inputs the worker has been given and has not answered for.
    inputs_under_way: Cell<usize>,
    /// Whether new folders go to the browser's storage.
    is_kept: bool,
}

/// A folder that has been taken up again.
pub struct Resumed {
    pub outline: Box<Outline>,
    /// Whether each of its commands could be run.
    pub is_whole: bool,
}

impl Engine {
    pub fn new(is_kept: bool) -> Self {
        let folder = Folder::new(false);
        Engine {
            worker: RefCell::default(),
            successor: RefCell::default(),
            history: RefCell::new(History::of(folder.clone())),
            desk: RefCell::new(Desk::new(folder)),
            inputs_opened: Cell::new(0),
            inputs_under_way: Cell::new(0),
            is_kept,
        }
    }

    /// Tells one trace from the next, even if their inputs have the same name.
    pub fn inputs_opened(&self) -> usize {
        self.inputs_opened.get()
    }

    /// That of the session's trace. Each input that is opened gets a folder of its own, so none replaces another.
    pub fn desk(&self) -> Desk {
        self.desk.borrow().clone()
    }

    pub async fn send(&self, command: Command) -> Result<Reply, Stopped> {
        let opens = command.is_opening();
        // It would replace the text of the input that is about to take this one's place.
        if matches!(command, Command::Retype { .. }) && self.inputs_under_way.get() > 0 {
            return Err(Stopped::Replaced);
        }
        if opens {
            // The last thing that was asked for is the one to show.
            self.successor.take().iter().for_each(|overtaken| overtaken.replace());
        }
        let json = serde_json::to_string(&command).expect("a command has a JSON form");
        let reply = self.post(&json)?;
        self.inputs_under_way.update(|count| count + usize::from(opens));
        let reply = reply.await;
        self.inputs_under_way.update(|count| count - usize::from(opens));
        let reply = reply?;
        if let Reply::Outline(outline) = &reply {
            if opens {
                self.turn_to(Folder::new(self.is_kept));
            }
            self.history.borrow_mut().remember(&command, &json, outline);
        }
        Ok(reply)
    }

    /// Runs a folder's commands in a worker of its own. If its input cannot be opened, the session stays as it is.
    pub async fn resume(&self, folder: Folder) -> Result<Option<Resumed>, Stopped> {
        let worker = Rc::new(Worker::start(&browser::release_file("worker.js"))?);
        self.successor.replace(Some(worker.clone())).iter().for_each(|earlier| earlier.replace());
        let mut history = History::of(folder.clone());
        let replies: Vec<_> = history.commands().iter().map(|json| worker.post(json)).collect();
        let (mut last, mut is_whole) = (None, true);
        for reply in replies {
            match reply.await? {
                Reply::Outline(outline) => last = Some(outline),
                _ => is_whole = false,
            }
        }
        self.successor.take();
        let Some(outline) = last else { return Ok(None) };
        if !history.is_of_this_release() {
            if !is_whole {
                // A later release may be able to run what this one cannot.
                folder.copy();
            }
            history.adopt();
        }
        self.worker.replace(Some(worker));
        self.turn_to(folder);
        Ok(Some(Resumed { outline, is_whole }))
    }

    fn turn_to(&self, folder: Folder) {
        self.history.replace(History::of(folder.clone()));
        self.desk.replace(Desk::new(folder));
        self.inputs_opened.update(|count| count + 1);
    }

    /// Stores the trace's file beside the commands. If that fails, they still serve this release.
    pub async fn keep_record(&self) {
        if !(self.is_kept || self.has_many_texts()) || !self.history.borrow().needs_record() {
            return;
        }
        let (ask, input) = (Command::Export { what: Export::Trace(Selection::default()) }, self.inputs_opened());
        if let Ok(Reply::File(file)) = self.send(ask).await
            && let Ok(text) = String::from_utf8(file.bytes)
            && input == self.inputs_opened()
        {
            self.history.borrow_mut().keep_record(&text);
        }
    }

    /// Whether it is time for the trace's file to take the place of the texts that were typed on the way to it.
    pub fn has_many_texts(&self) -> bool {
        self.history.borrow().has_many_texts()
    }

    /// Gives up the commands that are under way.
    pub fn cancel(&self) {
        for slot in [&self.worker, &self.successor] {
            slot.borrow().iter().for_each(|worker| worker.cancel());
        }
    }

    fn post(&self, json: &str) -> Result<impl Future<Output = Result<Reply, Stopped>> + use<>, Stopped> {
        let mut slot = self.worker.borrow_mut();
        let worker = match slot.take().filter(|worker| !worker.is_stopped()) {
            Some(worker) => worker,
            None => Rc::new(self.take_over()?),
        };
        Ok(slot.insert(worker).post(json))
    }

    fn take_over(&self) -> Result<Worker<Reply>, Stopped> {
        let worker = Worker::start(&browser::release_file("worker.js"))?;
        for json in self.history.borrow().commands() {
            drop(worker.post(&json));
        }
        Ok(worker)
    }
}
