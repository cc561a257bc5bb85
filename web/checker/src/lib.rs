//! liftlab's checker as a WebAssembly module of its own, which the first screen need not wait for.
//! `web/js/checker.ts` runs it in a Web Worker.

use liftlab::protocol::Claim;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}

/// Takes a list of claims and gives the list of their judgements, both as JSON. It keeps nothing between calls.
#[wasm_bindgen]
pub fn judge(claims: &str) -> Result<String, JsError> {
    let claims: Vec<Claim> = serde_json::from_str(claims)?;
    Ok(serde_json::to_string(&claims.iter().flat_map(Claim::judge).collect::<Vec<_>>())?)
}
