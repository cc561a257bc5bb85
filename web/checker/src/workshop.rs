//! The binding of `liftlab::Workshop`, which `web/npm` has too.

use wasm_bindgen::prelude::*;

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
