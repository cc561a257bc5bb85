//! The playground's page. It is a view: it sends commands to a worker, and draws the replies.
//!
//! - `worker` and `engine` carry commands, and replace a worker that is lost.
//! - The `store` keeps those commands and all else that a user makes, and the `address` names the work that is shown.
//! - `jobs` are done by other workers: `checking` collects `verdicts` from one, and an `experiment` on `inputs` and a
//!   `search` for paths use another.
//! - `state` is all that is drawn, `playground` all that a user can do to it, and `questions` how a pane asks for more.
//! - `components` draw, one to a file.

mod address;
mod browser;
mod checking;
mod components;
mod engine;
mod examples;
mod experiment;
mod gestures;
mod inputs;
mod jobs;
mod labs;
mod playground;
mod questions;
mod search;
mod services;
mod state;
mod store;
mod studies;
mod verdicts;
mod worker;

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<components::App>::new().render();
}
