//! A session that outlives its worker.
//!
//! The core is deterministic, so the commands that succeeded since the input was opened are the whole session. A new
//! worker takes over by running them again, after a crash, a cancellation or a reload.

use std::cell::{Cell, RefCell};

use liftlab::protocol::{Command, Reply};

use crate::browser;
use crate::worker::{Stopped, Worker};

pub struct Engine {
    worker: RefCell<Option<Worker<Reply>>>,
    /// Commands in their JSON form, which has no line breaks.
    history: RefCell<Vec<String>>,
    inputs_opened: Cell<usize>,
}

impl Engine {
    /// Takes up what this tab was doing before it was reloaded, if anything.
    pub fn resume() -> Self {
        let history = browser::load_history().lines().map(str::to_owned).collect();
        Engine { worker: RefCell::default(), history: RefCell::new(history), inputs_opened: Cell::new(0) }
    }

    pub fn has_history(&self) -> bool {
        !self.history.borrow().is_empty()
    }

    /// Tells one trace from the next, even if their inputs have the same name.
    pub fn inputs_opened(&self) -> usize {
        self.inputs_opened.get()
    }

    pub async fn send(&self, command: Command) -> Result<Reply, Stopped> {
        let json = serde_json::to_string(&command).expect("a command has a JSON form");
        let reply = self.post(&json)?.await?;
        if command.is_history() && matches!(reply, Reply::Outline(_)) {
            let mut history = self.history.borrow_mut();
            if matches!(command, Command::Open { .. }) {
                history.clear();
                self.inputs_opened.update(|count| count + 1);
            }
            history.push(json);
            browser::store_history(&history);
        }
        Ok(reply)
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
        let worker = Worker::start(&browser::script_url("worker"))?;
        for command in self.history.borrow().iter() {
            drop(worker.post(command));
        }
        Ok(worker)
    }
}
