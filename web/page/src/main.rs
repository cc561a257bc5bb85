//! The playground's page. It is a view: it sends commands to a worker, and draws the replies.
//!
//! - `worker` and `engine` carry commands, and replace a worker that is lost; `storage` keeps them, and `drafts`,
//!   for a reload.
//! - `jobs` are done by other workers: `checking` collects `verdicts` from one, and an `experiment` uses another.
//! - `state` is all that is drawn, `playground` all that a user can do to it, and `questions` how a pane asks for more.
//! - `components` draw, one to a file.

mod browser;
mod checking;
mod components;
mod drafts;
mod engine;
mod examples;
mod experiment;
mod forms;
mod gestures;
mod jobs;
mod labs;
mod playground;
mod questions;
mod services;
mod state;
mod storage;
mod verdicts;
mod worker;

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<components::App>::new().render();
}
