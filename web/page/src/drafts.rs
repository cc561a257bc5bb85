//! What was typed into a dialog and not yet used. It outlives the dialog, and a reload.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use crate::{browser, storage};

/// A dialog has one draft, the latest.
#[derive(Clone, Copy)]
pub enum Slot {
    Input,
    Edit,
    Note,
    Lab,
}

const KEYS: [&str; 4] = ["liftlab-input", "liftlab-edit", "liftlab-note", "liftlab-lab"];

thread_local! {
    /// Each has a first line that says what it is a draft of.
    static DRAFTS: RefCell<[Option<Rc<str>>; 4]> = RefCell::default();
}

/// Takes up the drafts from before a reload. A frame shares its storage with the tab, so it has none.
pub async fn restore() {
    for (slot, key) in KEYS.into_iter().enumerate().filter(|_| !browser::has_flag("embed")) {
        if let Ok(Some(draft)) = storage::fetch(key).await {
            DRAFTS.with_borrow_mut(|drafts| _ = drafts[slot].get_or_insert(draft.into()));
        }
    }
}

impl Slot {
    /// `original` is what the text began as, or whatever else tells it from a draft of something else.
    pub fn keep(self, original: &str, text: &str) {
        let draft: Rc<str> = (heading(original) + text).into();
        DRAFTS.with_borrow_mut(|drafts| drafts[self as usize] = Some(draft.clone()));
        if !browser::has_flag("embed") {
            // If there is no storage, the banner about the trace says so.
            spawn_local(async move { _ = storage::keep(KEYS[self as usize], &draft).await });
        }
    }

    pub fn find(self, original: &str) -> Option<Rc<str>> {
        DRAFTS.with_borrow(|drafts| drafts[self as usize].as_ref()?.strip_prefix(&heading(original)).map(Rc::from))
    }

    pub fn discard(self) {
        if DRAFTS.with_borrow_mut(|drafts| drafts[self as usize].take()).is_some() && !browser::has_flag("embed") {
            storage::forget(KEYS[self as usize]);
        }
    }
}

fn heading(original: &str) -> String {
    let mut hasher = DefaultHasher::new();
    original.hash(&mut hasher);
    format!("{}\n", hasher.finish())
}
