//! The browser's services: the address, the tab's storage, files and the clipboard.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Promise, Uint8Array};
use liftlab::protocol::File;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Document, HtmlAnchorElement, Storage, Url, Window};

const HISTORY_KEY: &str = "liftlab-history";
/// Storage is written after every step, on the main thread, and browsers allow it about five megabytes.
const MAX_STORED_BYTES: usize = 2 << 20;

pub fn window() -> Window {
    web_sys::window().expect("the page runs in a window")
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

/// A worker's script of this very release, which `index.html` names.
pub fn script_url(worker: &str) -> String {
    let tag = document().query_selector(&format!("meta[name=liftlab-{worker}]")).ok().flatten();
    tag.and_then(|tag| tag.get_attribute("content")).expect("index.html names the worker")
}

/// Waits until the next frame has been painted, and then for so many milliseconds.
pub async fn after_paint(delay: i32) {
    let frame = Promise::new(&mut |resolve, _| drop(window().request_animation_frame(&resolve)));
    JsFuture::from(frame).await.ok();
    let pause = Promise::new(&mut |resolve, _| {
        window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, delay).ok();
    });
    JsFuture::from(pause).await.ok();
}

/// The page's address without its query and fragment.
pub fn site() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split(['?', '#']).next().unwrap_or_default().to_owned()
}

/// The link in the address bar, if it holds one.
pub fn link() -> Option<String> {
    window().location().hash().ok().filter(|fragment| fragment.starts_with("#trace"))
}

/// Takes the link out of the address bar, once the page no longer shows what it says.
pub fn forget_link() {
    if let (Some(_), Ok(history)) = (link(), window().history()) {
        history.replace_state_with_url(&JsValue::NULL, "", Some(&site())).ok();
    }
}

/// Each tab has a storage of its own, so two tabs do not overwrite each other.
fn storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

pub fn load_history() -> String {
    storage().and_then(|storage| storage.get_item(HISTORY_KEY).ok().flatten()).unwrap_or_default()
}

/// Keeps the history for a reload if it fits, and otherwise keeps none rather than an old one.
pub fn store_history(commands: &[String]) {
    let Some(storage) = storage() else { return };
    let fits = commands.iter().map(String::len).sum::<usize>() <= MAX_STORED_BYTES;
    if !fits || storage.set_item(HISTORY_KEY, &commands.join("\n")).is_err() {
        storage.remove_item(HISTORY_KEY).ok();
    }
}

pub async fn read(file: &web_sys::File) -> Result<Vec<u8>, JsValue> {
    Ok(Uint8Array::new(&JsFuture::from(file.array_buffer()).await?).to_vec())
}

pub fn download(file: &File) -> Result<(), JsValue> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(file.bytes.as_slice())))?;
    let url = Url::create_object_url_with_blob(&blob)?;
    let anchor: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(&file.name);
    anchor.click();
    // The download reads the blob some time after the click.
    Timeout::new(60_000, move || drop(Url::revoke_object_url(&url))).forget();
    Ok(())
}

/// Whether the text reached the clipboard. Pages that are served without TLS have none.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

/// Whether some text is selected, in which case a click was the end of a drag.
pub fn has_selection() -> bool {
    window().get_selection().ok().flatten().is_some_and(|selection| !selection.is_collapsed())
}
