//! The project's own files, as seeds.

use std::fs;
use std::path::Path;

/// The files under a folder of the repository whose names end in one of these ways, in order of their paths.
pub fn under(folder: &str, endings: &[&str]) -> Vec<Vec<u8>> {
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder)];
    let mut files = Vec::new();
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) if endings.iter().any(|ending| path.to_string_lossy().ends_with(ending)) => files.push(path),
            Err(_) => {}
        }
    }
    assert!(!files.is_empty(), "{folder} has no file that ends in {endings:?}");
    files.sort();
    files.iter().map(|path| fs::read(path).unwrap()).collect()
}
