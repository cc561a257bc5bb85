//! What works anywhere on the page: keys, pasting, dropping, and a new link in the address bar.

use gloo_events::{EventListener, EventListenerOptions};
use liftlab::protocol::Command;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, KeyboardEvent};

use crate::browser;
use crate::playground::Playground;
use crate::state::{DialogKind, Draft};

/// The gestures work for as long as the listeners are kept.
pub fn listen(playground: &Playground) -> Vec<EventListener> {
    let on = |name: &'static str, handler: fn(&Playground, &Event)| {
        let playground = playground.clone();
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&browser::window(), name, options, move |event| handler(&playground, event))
    };
    vec![
        on("keydown", |playground, event| event.dyn_ref().into_iter().for_each(|event| press(playground, event))),
        on("paste", |playground, event| paste(playground, event.unchecked_ref())),
        on("dragover", |_, event| event.prevent_default()),
        on("drop", |playground, event| drop_on(playground, event.unchecked_ref())),
        on("hashchange", |playground, _| playground.open_link()),
    ]
}

fn press(playground: &Playground, event: &KeyboardEvent) {
    if event.alt_key() || is_inside(event, "dialog") {
        return;
    }
    let (control, shift) = (event.ctrl_key() || event.meta_key(), event.shift_key());
    let plain = !control && !shift && !is_inside(event, "select");
    let vertical = plain && !is_inside(event, "[data-scrolls]");
    match event.key().to_lowercase().as_str() {
        "z" if control && shift => playground.perform(Command::Redo),
        "z" if control => playground.perform(Command::Undo),
        "y" if control => playground.perform(Command::Redo),
        "arrowleft" if plain => playground.perform(Command::Undo),
        "arrowright" if plain => playground.perform(Command::Redo),
        "arrowup" if vertical => playground.perform(Command::Undo),
        "arrowdown" if vertical => playground.perform(Command::Redo),
        "t" if plain => playground.show_dialog(Some(DialogKind::Transform)),
        "o" if plain => playground.show_dialog(Some(DialogKind::Open)),
        _ => return,
    }
    event.prevent_default();
}

fn paste(playground: &Playground, event: &ClipboardEvent) {
    if let Some(data) = event.clipboard_data() {
        receive(playground, event, &data);
    }
}

fn drop_on(playground: &Playground, event: &DragEvent) {
    if let Some(data) = event.data_transfer() {
        receive(playground, event, &data);
    }
}

/// A file is opened wherever it lands. Text is, unless a dialog has a field for it.
fn receive(playground: &Playground, event: &Event, data: &DataTransfer) {
    let text = data.get_data("text/plain").unwrap_or_default();
    if let Some(file) = data.files().and_then(|files| files.get(0)) {
        playground.open_file(file);
    } else if !text.is_empty() && !is_inside(event, "dialog") {
        playground.open_draft(Draft { name: None, text: text.into() });
    } else {
        return;
    }
    event.prevent_default();
}

fn is_inside(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}
