//! liftlab's checker and interpreter as a WebAssembly module of their own, which the first screen need not wait for.
//! `web/js/checker.ts` runs it in a Web Worker.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Workshop(liftlab::Workshop);

#[wasm_bindgen]
impl Workshop {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a job and gives its answer, both as JSON.
    pub fn perform(&mut self, job: &str) -> String {
        self.0.perform_json(job)
    }
}
