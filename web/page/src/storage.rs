//! Keeps a session's commands for a reload.
//!
//! They go into the tab's own storage, so two tabs do not overwrite each other. That storage is small and is written
//! on the main thread, so a long command goes to a shelf in IndexedDB, once, and only its key stays here.

use js_sys::{Date, Math};
use wasm_bindgen::prelude::*;
use web_sys::Storage;

use crate::browser;

const HISTORY_KEY: &str = "liftlab-history";
const LONG_BYTES: usize = 100 << 10;
/// What a line begins with that is a key. A command begins with a brace.
const SHELVED: &str = "shelved:";

#[wasm_bindgen(raw_module = "liftlab-shelf")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn shelve(key: &str, text: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch)]
    async fn unshelve(key: &str) -> Result<JsValue, JsValue>;
}

/// A command in its JSON form, which has no line breaks.
#[derive(Clone)]
pub struct Entry {
    pub json: std::rc::Rc<str>,
    key: Option<String>,
}

/// The browser's storage is full or switched off.
pub struct Unavailable;

impl Entry {
    pub fn new(json: String) -> Self {
        let key = (json.len() > LONG_BYTES)
            .then(|| format!("{SHELVED}{}-{}", Date::now() as u64, (Math::random() * 1e9) as u32));
        Entry { json: json.into(), key }
    }

    pub async fn shelve_if_long(&self) -> Result<(), Unavailable> {
        let Some(key) = &self.key else { return Ok(()) };
        shelve(key, &self.json).await.map(drop).map_err(|_| Unavailable)
    }
}

fn storage() -> Option<Storage> {
    browser::window().session_storage().ok().flatten()
}

/// An error means that there was a history, and a part of it is gone.
pub async fn load() -> Result<Vec<Entry>, Unavailable> {
    let lines = storage().and_then(|storage| storage.get_item(HISTORY_KEY).ok().flatten()).unwrap_or_default();
    let mut history = Vec::new();
    for line in lines.lines() {
        history.push(match line.starts_with(SHELVED) {
            true => {
                let json = unshelve(line).await.ok().and_then(|text| text.as_string()).ok_or(Unavailable)?;
                Entry { json: json.into(), key: Some(line.to_owned()) }
            }
            false => Entry { json: line.into(), key: None },
        });
    }
    Ok(history)
}

/// If the history does not fit, none is kept rather than an old one.
pub fn store(history: &[Entry]) -> Result<(), Unavailable> {
    let storage = storage().ok_or(Unavailable)?;
    let lines: Vec<&str> = history.iter().map(|entry| entry.key.as_deref().unwrap_or(&entry.json)).collect();
    storage.set_item(HISTORY_KEY, &lines.join("\n")).map_err(|_| {
        storage.remove_item(HISTORY_KEY).ok();
        Unavailable
    })
}
