//! What a user has typed or chosen around a trace. A pane keeps it here by name, in place of state of its own.
//!
//! | Name | Holds |
//! |---|---|
//! | `edit/FINGERPRINT`, `note/FINGERPRINT` | A draft as plain text, by the [`fingerprint`] of what it began as |
//! | `source`, `source-is-open` | The source as plain text, while the session has another; whether it is shown |
//! | `lab`, `answers`, `pipeline` | A lab that is being written, answers that are being typed, and the palette's text |
//! | `prototypes` | The declarations that are typed beside a guess |
//! | `run/FUNCTION` | The inputs of runs |
//! | `bounds`, `paths/STEP/FUNCTION` | The bounds of a search as they are typed, and each search that was made |
//! | `check/SLOT` | The texts and files of "Before and after" |
//! | `lift/FIELD`, `refused/FIELD` | The guest and the base to lift with: for this input, and for bytes that were refused |
//! | `tab`, `graph`, `author` | The inspector's tab, the kind of graph, and whether the user has written this lab |
//!
//! Later releases read these, so a value may gain fields with defaults and nothing else.

use std::cell::RefCell;
use std::hash::Hasher;
use std::rc::{Rc, Weak};

use serde::Serialize;
use serde::de::DeserializeOwned;
use siphasher::sip::SipHasher13;
use yew::prelude::*;

use super::Folder;
use crate::browser;

#[derive(Clone)]
pub struct Desk(Rc<Inner>);

struct Inner {
    folder: Folder,
    watchers: RefCell<Vec<Weak<Watcher>>>,
}

/// A component that is drawn again when the value with this name changes.
struct Watcher {
    name: Rc<str>,
    redraw: UseForceUpdateHandle,
}

impl PartialEq for Desk {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Desk {
    pub fn new(folder: Folder) -> Self {
        Desk(Rc::new(Inner { folder, watchers: RefCell::default() }))
    }

    pub fn folder(&self) -> &Folder {
        &self.0.folder
    }

    pub fn get<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        self.folder().get(name).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    /// Keeps a choice of view, which is no reason to list the work as recent.
    pub fn note<T: Serialize>(&self, name: &str, value: &T) {
        self.put(name, Some(&serde_json::to_string(value).expect("what is kept has a JSON form")));
    }

    /// Keeps something that the user has made.
    pub fn keep<T: Serialize>(&self, name: &str, value: &T) {
        self.folder().set_made(true);
        self.note(name, value);
    }

    pub fn keep_draft(&self, name: &str, text: &str) {
        self.folder().set_made(true);
        self.put(name, Some(text));
    }

    pub fn discard(&self, name: &str) {
        self.put(name, None);
    }

    fn put(&self, name: &str, text: Option<&str>) {
        self.folder().set(name, text);
        self.0.watchers.borrow_mut().retain(|watcher| watcher.strong_count() > 0);
        let watchers: Vec<Rc<Watcher>> = self.0.watchers.borrow().iter().filter_map(Weak::upgrade).collect();
        for watcher in watchers.iter().filter(|watcher| *watcher.name == *name) {
            watcher.redraw.force_update();
        }
    }
}

/// Tells a text from any other. It is stored, so it must be the same in every release.
pub fn fingerprint(text: &str) -> u64 {
    let mut hasher = SipHasher13::new();
    hasher.write(text.as_bytes());
    hasher.write_u8(0xff);
    hasher.finish()
}

/// The desk of the work that is shown.
#[hook]
pub fn use_desk() -> Desk {
    use_context().expect("the app provides the desk")
}

/// A value on the desk, as it was when the component was drawn.
#[derive(Clone, PartialEq)]
pub struct Kept<T> {
    value: T,
    desk: Desk,
    name: Rc<str>,
}

#[hook]
pub fn use_kept<T: DeserializeOwned + Default>(name: &str) -> Kept<T> {
    let (desk, name) = use_watch(name);
    Kept { value: desk.get(&name), desk, name }
}

/// A draft, which is plain text.
#[hook]
pub fn use_draft(name: &str) -> Option<String> {
    let (desk, name) = use_watch(name);
    desk.folder().get(&name)
}

#[hook]
fn use_watch(name: &str) -> (Desk, Rc<str>) {
    let (desk, redraw) = (use_desk(), use_force_update());
    let watcher = use_memo((desk.clone(), Rc::<str>::from(name)), |(desk, name)| {
        let watcher = Rc::new(Watcher { name: name.clone(), redraw });
        desk.0.watchers.borrow_mut().push(Rc::downgrade(&watcher));
        watcher
    });
    (desk, watcher.name.clone())
}

impl<T> std::ops::Deref for Kept<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Serialize + DeserializeOwned + Default + 'static> Kept<T> {
    /// A callback that changes the value with what it is given. Keys can come faster than the page is drawn, so it
    /// starts from the value as it is by then.
    pub fn change<E>(&self, apply: impl Fn(&mut T, E) + 'static) -> Callback<E> {
        self.callback(apply, Desk::keep)
    }

    /// The same for a choice of view.
    pub fn choose<E>(&self, apply: impl Fn(&mut T, E) + 'static) -> Callback<E> {
        self.callback(apply, Desk::note)
    }

    /// A listener that changes the value with what its field holds.
    pub fn typing(&self, apply: impl Fn(&mut T, String) + 'static) -> Callback<InputEvent> {
        self.change(move |value, event: InputEvent| apply(value, browser::value_of(&event)))
    }

    fn callback<E>(&self, apply: impl Fn(&mut T, E) + 'static, store: fn(&Desk, &str, &T)) -> Callback<E> {
        let (desk, name) = (self.desk.clone(), self.name.clone());
        Callback::from(move |given| {
            let mut value = desk.get(&name);
            apply(&mut value, given);
            store(&desk, &name, &value);
        })
    }
}
