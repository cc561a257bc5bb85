//! The playground's page. It is a view: it sends commands to a worker, and draws the replies.
//!
//! - `worker` and `engine` carry commands, and replace a worker that is lost.
//! - `checking` takes each step's claims to the `checker`, a second worker, and collects the `verdicts`.
//! - `state` is all that is drawn, and `playground` all that a user can do to it.
//! - `components` draw, one to a file.

mod browser;
mod checker;
mod checking;
mod components;
mod engine;
mod examples;
mod gestures;
mod playground;
mod state;
mod verdicts;
mod worker;

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<components::App>::new().render();
}
