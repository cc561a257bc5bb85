//! What works anywhere on the page: keys, pasting, dropping, and the Back button.

use gloo_events::{EventListener, EventListenerOptions};
use liftlab::protocol::Command;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Event, KeyboardEvent};

use crate::browser;
use crate::playground::{Playground, Slot};
use crate::state::{DialogKind, Mode};

/// Where keys and pasted text belong to what has the focus.
const TYPING: &str = "dialog, input, select, textarea, liftlab-source";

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
        on("visibilitychange", |playground, _| {
            if browser::document().hidden() {
                playground.keep_record();
            }
        }),
        on("popstate", |playground, _| playground.navigate()),
        // The browser has kept the page as it was left, and a later visit may have gone on with its work.
        on("pageshow", |_, event| {
            if js_sys::Reflect::get(event, &"persisted".into()).is_ok_and(|persisted| persisted.is_truthy()) {
                browser::window().location().reload().ok();
            }
        }),
    ]
}

fn press(playground: &Playground, event: &KeyboardEvent) {
    // A presenter's remote has only these two keys, and they mean nothing in a field of one line.
    let is_remote =
        playground.mode() == Mode::Present && event.key().starts_with("Page") && !is_inside(event, "dialog");
    // In the source every other key is the editor's, so this one leads out.
    if event.key() == "Escape" && !event.default_prevented() && is_inside(event, "liftlab-source") {
        return browser::find("[aria-current=step]").iter().for_each(browser::focus);
    }
    if event.alt_key() || event.default_prevented() || (is_inside(event, TYPING) && !is_remote) {
        return;
    }
    let (control, shift) = (event.ctrl_key() || event.meta_key(), event.shift_key());
    let vertical = !shift && !is_inside(event, "[data-scrolls]");
    let show = |dialog| playground.show_dialog(Some(dialog));
    match (event.key().to_lowercase().as_str(), control) {
        ("z", true) if shift => playground.perform(Command::Redo),
        ("z", true) => playground.perform(Command::Undo),
        ("y", true) => playground.perform(Command::Redo),
        (_, true) => return,
        ("arrowleft", _) if !shift => playground.perform(Command::Undo),
        ("arrowright", _) if !shift => playground.perform(Command::Redo),
        ("arrowup", _) if vertical => playground.perform(Command::Undo),
        ("arrowdown", _) if vertical => playground.perform(Command::Redo),
        ("[", _) => playground.play_by(-1),
        ("]", _) => playground.play_by(1),
        ("pagedown", _) if playground.mode() == Mode::Present => playground.perform(Command::Redo),
        (" ", _) if playground.mode() == Mode::Present && !is_inside(event, "button:not(.step-button), summary") => {
            playground.perform(Command::Redo)
        }
        ("pageup", _) if playground.mode() == Mode::Present => playground.perform(Command::Undo),
        ("escape", _) if playground.mode() == Mode::Present => playground.set_mode(Mode::Work),
        ("escape", _) => playground.perform(Command::Unfollow),
        ("s", _) => browser::find("liftlab-source").iter().for_each(browser::focus),
        ("t", _) => show(DialogKind::Transform),
        ("o", _) => show(DialogKind::Open),
        ("r", _) if playground.mode() != Mode::Embed => show(DialogKind::Recent),
        ("f", _) => show(DialogKind::Functions),
        ("c", _) => playground.switch_notation(),
        ("e", _) => show(DialogKind::Edit),
        ("n", _) => show(DialogKind::Note),
        ("p", _) if playground.mode() == Mode::Work => playground.set_mode(Mode::Present),
        ("?", _) => show(DialogKind::Keys),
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

/// A file is opened wherever it lands, unless a dialog is asking for files. Text is, unless it lands in a field.
fn receive(playground: &Playground, event: &Event, data: &DataTransfer) {
    let text = data.get_data("text/plain").unwrap_or_default();
    let files: Vec<web_sys::File> = (0..).map_while(|index| data.files()?.get(index)).collect();
    if !files.is_empty() && browser::find("dialog.pair").is_some() {
        let label = browser::closest(event, "[data-slot]").and_then(|slot| slot.get_attribute("data-slot"));
        playground.give_to_pair(files, Slot::ALL.into_iter().find(|slot| Some(slot.label()) == label.as_deref()));
    } else if let Some(file) = files.into_iter().next() {
        playground.open_file(file);
    } else if !text.is_empty() && !is_inside(event, TYPING) {
        playground.open_pasted(&text);
    } else {
        return;
    }
    event.prevent_default();
}

fn is_inside(event: &Event, selector: &str) -> bool {
    browser::closest(event, selector).is_some()
}
