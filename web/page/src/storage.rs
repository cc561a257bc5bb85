//! Keeps a session's commands for a reload.
//!
//! They go into the tab's own storage, so two tabs do not overwrite each other. That storage is small and is written
//! on the main thread, so a long command goes to a shelf in IndexedDB, once, and only its key stays here.
//!
//! The commands give the same steps only in the release that ran them. So the trace file is kept too, and a later
//! release opens that.

use js_sys::{Date, Math};
use web_sys::Storage;

use crate::browser;
use crate::services::{shelve, unshelve};

const HISTORY_KEY: &str = "liftlab-history";
const RECORD_KEY: &str = "liftlab-record";
const RELEASE_KEY: &str = "liftlab-release";
const LONG_BYTES: usize = 100 << 10;
/// What a line begins with that is a key. A command begins with a brace.
const SHELVED: &str = "shelved:";

/// A command in its JSON form, which has no line breaks.
#[derive(Clone)]
pub struct Entry {
    pub json: std::rc::Rc<str>,
    key: Option<String>,
}

/// The browser's storage is full or switched off.
pub struct Unavailable;

thread_local! {
    /// Tells this page's places on the shelf from those of other tabs.
    static VISIT: String = stamp();
}

fn stamp() -> String {
    format!("{}-{}", Date::now() as u64, (Math::random() * 1e9) as u32)
}

impl Entry {
    pub fn new(json: String) -> Self {
        Entry { key: (json.len() > LONG_BYTES).then(|| format!("{SHELVED}command/{}", stamp())), json: json.into() }
    }

    fn line(&self) -> &str {
        self.key.as_deref().unwrap_or(&self.json)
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
    let keys = if item(RELEASE_KEY) == Some(release()) { [HISTORY_KEY, RECORD_KEY] } else { [RECORD_KEY, HISTORY_KEY] };
    let mut outcome = Ok(Vec::new());
    for lines in keys.into_iter().filter_map(item) {
        outcome = read(&lines).await;
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

fn item(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

async fn read(lines: &str) -> Result<Vec<Entry>, Unavailable> {
    let mut history = Vec::new();
    for line in lines.lines() {
        history.push(match line.starts_with(SHELVED) {
            true => Entry { json: from_shelf(line).await?.into(), key: Some(line.to_owned()) },
            false => Entry { json: line.into(), key: None },
        });
    }
    Ok(history)
}

async fn from_shelf(key: &str) -> Result<String, Unavailable> {
    unshelve(key).await.ok().and_then(|text| text.as_string()).ok_or(Unavailable)
}

/// If the history does not fit, none is kept rather than an old one.
pub fn store(history: &[Entry]) -> Result<(), Unavailable> {
    put(RELEASE_KEY, &release()).and(put(HISTORY_KEY, &Vec::from_iter(history.iter().map(Entry::line)).join("\n")))
}

pub fn has_record() -> bool {
    item(RECORD_KEY).is_some() && item(RELEASE_KEY) == Some(release())
}

pub fn forget_record() {
    forget(RECORD_KEY);
}

/// Keeps the command that opens the trace's file.
pub async fn store_record(json: &str) -> Result<(), Unavailable> {
    keep(RECORD_KEY, json).await
}

/// Keeps a text of any length, in place of the one that this page kept under the key before.
pub async fn keep(key: &str, text: &str) -> Result<(), Unavailable> {
    if text.len() <= LONG_BYTES {
        return put(key, text);
    }
    let place = VISIT.with(|visit| format!("{SHELVED}{}/{visit}", key.trim_start_matches("liftlab-")));
    put(key, &place)?;
    shelve(&place, text).await.map(drop).map_err(|_| Unavailable)
}

pub async fn fetch(key: &str) -> Result<Option<String>, Unavailable> {
    match item(key) {
        Some(place) if place.starts_with(SHELVED) => from_shelf(&place).await.map(Some),
        text => Ok(text),
    }
}

pub fn forget(key: &str) {
    storage().map(|storage| storage.remove_item(key));
}

fn put(key: &str, text: &str) -> Result<(), Unavailable> {
    let storage = storage().ok_or(Unavailable)?;
    storage.set_item(key, text).map_err(|_| {
        storage.remove_item(key).ok();
        Unavailable
    })
}

/// The folder of a release is named for its contents.
fn release() -> String {
    browser::release_file("worker.js")
}
