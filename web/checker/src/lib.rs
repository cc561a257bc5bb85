//! liftlab's checker and interpreter as a WebAssembly module of their own, which the first screen need not wait for.
//! `web/js/checker.ts` runs it in a Web Worker.

pub mod workshop;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}
