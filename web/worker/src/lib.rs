//! liftlab's core as a WebAssembly module. `web/js/worker.ts` runs it in a Web Worker.
//!
//! It is built twice: here without the lifter, and in `web/lifter` with it.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}

/// One trace and a view of it.
#[wasm_bindgen]
#[derive(Default)]
pub struct Session(liftlab::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a command and gives its reply, both as JSON.
    pub fn handle(&mut self, command: &str) -> String {
        self.0.handle_json(command)
    }
}
