//! The page is a `header` over a `workspace`: the `source`, the `steps`, the `code` with its `footer`, and the `inspector`.

mod app;
mod banners;
mod code;
mod compact_header;
mod dialog_frame;
mod dialogs;
mod footer;
mod header;
mod inspector;
mod source;
mod steps;
mod story;
mod widgets;
mod workspace;

pub use app::App;
