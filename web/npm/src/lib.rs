//! The page's two bindings in one module. `index.ts` wraps them, so that they take and give plain objects.

#[path = "../../worker/src/session.rs"]
pub mod session;
#[path = "../../checker/src/workshop.rs"]
pub mod workshop;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}
