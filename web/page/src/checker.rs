//! The second worker, which judges claims. It holds no state, so one that is lost is simply replaced.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use liftlab::protocol::{Claim, Judgement};

use crate::browser;
use crate::worker::{Stopped, Worker};

/// The checker's own budget ends a check far sooner, but a worker that the browser kills sends no word of it.
const PATIENCE_MS: u32 = 60_000;

#[derive(Default)]
pub struct Checker {
    worker: RefCell<Option<Rc<Worker<Vec<Judgement>>>>>,
    is_busy: Cell<bool>,
}

impl Checker {
    /// Takes one claim at a time. An error is a sentence on why there is no answer.
    pub async fn judge(&self, claim: Claim) -> Result<Vec<Judgement>, &'static str> {
        let worker = self.worker().map_err(explain)?;
        let _watchdog = Timeout::new(PATIENCE_MS, {
            let worker = worker.clone();
            move || worker.cancel()
        });
        self.is_busy.set(true);
        let answer = worker.post(&serde_json::to_string(&[claim]).expect("a claim has a JSON form")).await;
        self.is_busy.set(false);
        answer.map_err(explain)
    }

    /// Gives up the claim that is being judged, if there is one.
    pub fn abandon(&self) {
        if let Some(worker) = self.worker.borrow().as_ref().filter(|_| self.is_busy.get()) {
            worker.cancel();
        }
    }

    fn worker(&self) -> Result<Rc<Worker<Vec<Judgement>>>, Stopped> {
        if let Some(worker) = self.worker.borrow().clone().filter(|worker| !worker.is_stopped()) {
            return Ok(worker);
        }
        let worker = Rc::new(Worker::start(&browser::script_url("checker"))?);
        // The answer to an empty list tells a worker that dies of its first claim from one that never loaded.
        drop(worker.post("[]"));
        self.worker.replace(Some(worker.clone()));
        Ok(worker)
    }
}

fn explain(why: Stopped) -> &'static str {
    match why {
        Stopped::Cancelled => "The checker gave no answer within a minute.",
        Stopped::Crashed => "The checker stopped on this step: it ran out of memory, or met a fault of its own.",
        Stopped::NeverStarted => "The checker's files could not be loaded. Reload the page to try again.",
    }
}
