//! liftlab's checker and interpreter as a WebAssembly module of their own, which the first screen need not wait for.
//! `web/js/checker.ts` runs it in a Web Worker.

use liftlab::protocol::Job;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}

/// Takes a job and gives its answer, both as JSON. It keeps nothing between calls.
#[wasm_bindgen]
pub fn perform(job: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&serde_json::from_str::<Job>(job)?.perform())?)
}
