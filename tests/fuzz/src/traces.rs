//! Trace files and links.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use liftlab::{Document, Grader, Input, Passes, Trace};

use crate::{accepted, samples};

const SAMPLES: &str = "core/liftlab/tests/samples";

/// A trace that opens can be replayed, walked, graded and saved, and what is saved opens as itself.
pub fn open(bytes: &[u8]) {
    let Some(document) = accepted(Input::new("input", bytes).and_then(|input| Document::read(&input))) else { return };
    accepted(document.text_after(None));
    let Some(mut trace) = accepted(Trace::replay(&document, Passes::default())) else { return };
    accepted(trace.hints());
    while trace.undo() {
        accepted(trace.text());
    }
    if let Some(saved) = accepted(trace.document()) {
        assert_eq!(Document::from_link(&saved.to_link("").unwrap()).unwrap().to_json(), saved.to_json());
    }
    if let Some(mut grader) = accepted(Grader::new(document.clone(), Passes::default())) {
        accepted(grader.grade(&document));
    }
}

/// The input is taken as a link, and also as a link's payload, since no fuzzer guesses a checksum.
pub fn follow(bytes: &[u8]) {
    let fields = format!("1.{}", URL_SAFE_NO_PAD.encode(bytes));
    let sealed = format!("#trace{fields}.{:08x}", zlib_rs::crc32::crc32(0, fields.as_bytes()));
    for link in [&*String::from_utf8_lossy(bytes), &sealed] {
        if let Some(document) = accepted(Document::from_link(link)) {
            accepted(document.text_after(None));
        }
    }
}

pub fn files() -> Vec<Vec<u8>> {
    let dense =
        |file: Vec<u8>| String::from_utf8_lossy(&file).lines().flat_map(|line| line.trim_start().bytes()).collect();
    samples::under(SAMPLES, &[".json"]).into_iter().map(dense).collect()
}

pub fn links() -> Vec<Vec<u8>> {
    let payload = |link: &[u8]| URL_SAFE_NO_PAD.decode(link.rsplit(|&byte| byte == b'.').nth(1).unwrap()).unwrap();
    samples::under(SAMPLES, &[".link"]).into_iter().flat_map(|link| [payload(&link), link]).collect()
}
