//! liftlab's core as a WebAssembly module. `web/js/worker.ts` runs it in a Web Worker.
//!
//! It is built twice: here without the lifter, and in `web/lifter` with it.

pub mod session;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}
