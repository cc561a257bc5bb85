//! The binding of `liftlab::Session`, which `web/npm` has too.

use wasm_bindgen::prelude::*;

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
