//! The page is a `header` over a `workspace`: the `steps`, the `code` with its `footer`, and the `inspector`.

mod app;
mod code;
mod dialogs;
mod footer;
mod header;
mod inspector;
mod steps;
mod widgets;
mod workspace;

pub use app::App;
