//! Reading inputs, and writing outputs so that a failure overwrites nothing. The path `-` is the standard stream.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use liftlab::protocol::MAX_INPUT_BYTES;
use liftlab::{Document, Input};
use tempfile::TempPath;

use crate::failure::Failure;

pub fn read(path: &Path) -> Result<Input, Failure> {
    // One byte past the limit is enough for the refusal.
    let most = MAX_INPUT_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    let (name, outcome) = if is_standard(path) {
        ("stdin".into(), io::stdin().take(most).read_to_end(&mut bytes))
    } else {
        let outcome = File::open(path).and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(most) as usize);
            file.take(most).read_to_end(&mut bytes)
        });
        (path.to_string_lossy(), outcome)
    };
    outcome.map_err(|error| Failure::of_file("read", path, &error))?;
    Ok(Input::new(name, bytes)?)
}

/// A trace file, a file that holds a link, or the link itself.
pub fn read_trace(source: &Path) -> Result<Document, Failure> {
    match as_link(source) {
        Some(link) => Ok(Document::from_link(link)?),
        None => Ok(Document::read(&read(source)?)?),
    }
}

/// The argument as a link, if it looks like one and is no file's name.
pub fn as_link(argument: &Path) -> Option<&str> {
    argument.to_str().filter(|text| (text.contains("://") || text.contains("#trace")) && !argument.exists())
}

/// Whether a file in a folder is passed over, like the `._NAME` that macOS puts beside each file that it copies.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    let outcome = out.write_all(bytes.as_ref()).and_then(|()| out.flush());
    unless_reader_left(outcome).map_err(|error| Failure::of_standard_output(&error))
}

/// A reader that has gone away, like `head`, is no failure.
fn unless_reader_left(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Prints a report. Its names and reasons quote the input, which may not steer the terminal.
pub fn print_report(text: &str) -> Result<(), Failure> {
    print(text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"))
}

/// The files of one command. Each is written beside its place, and all take their places at the end.
#[derive(Default)]
pub struct Outputs {
    staged: BTreeMap<PathBuf, TempPath>,
    /// Standard output, devices and pipes, which cannot be replaced.
    streams: Vec<(PathBuf, Vec<String>)>,
}

impl Outputs {
    pub fn add(&mut self, path: &Path, text: String) -> Result<(), Failure> {
        self.add_pieces(path, |write| write(text))
    }

    /// Adds a file whose text `make` hands over in pieces.
    pub fn add_pieces(&mut self, path: &Path, make: impl FnOnce(&mut dyn FnMut(String))) -> Result<(), Failure> {
        // Standard output may lead to a file, which is the shell's and must not be replaced.
        let path = if path == Path::new("/dev/stdout") { Path::new("-") } else { path };
        let existing = fs::metadata(path).ok();
        if !is_standard(path) && existing.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(Failure::of_file("write", path, &ErrorKind::IsADirectory.into()));
        }
        if is_standard(path) || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            let mut pieces = Vec::new();
            make(&mut |piece| pieces.push(piece));
            self.streams.push((path.to_owned(), pieces));
            return Ok(());
        }
        // Resolving links means that the file is replaced, and not the link to it.
        let place = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if self.staged.contains_key(&place) {
            return Err(Failure::new(format_args!("{} is named for two outputs", path.display())));
        }
        let staged = stage(&place, existing, make).map_err(|error| Failure::of_file("write", path, &error))?;
        self.staged.insert(place, staged);
        Ok(())
    }

    pub fn commit(self) -> Result<(), Failure> {
        for (place, staged) in self.staged {
            staged.persist(&place).map_err(|failure| Failure::of_file("write", &place, &failure.error))?;
        }
        for (path, pieces) in self.streams {
            match is_standard(&path) {
                true => pieces.iter().try_for_each(print)?,
                false => File::create(&path)
                    .and_then(|file| unless_reader_left(write_all(&file, pieces)))
                    .map_err(|error| Failure::of_file("write", &path, &error))?,
            }
        }
        Ok(())
    }
}

fn stage(
    place: &Path,
    existing: Option<fs::Metadata>,
    make: impl FnOnce(&mut dyn FnMut(String)),
) -> io::Result<TempPath> {
    let folder = place.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any new file, so that it gets the usual permissions and not those of a temporary one.
    let file = tempfile::Builder::new().prefix(".liftlab").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    // Another thread writes each piece while this one makes the next.
    let (sender, pieces) = mpsc::sync_channel(16);
    thread::scope(|scope| {
        let writer = thread::Builder::new().spawn_scoped(scope, || write_all(file.as_file(), pieces))?;
        // Sending fails only after the writer has, whose error is the one to report.
        make(&mut move |piece| drop(sender.send(piece)));
        writer.join().expect("writing does not panic")
    })?;
    Ok(file.into_temp_path())
}

fn write_all(mut file: &File, pieces: impl IntoIterator<Item = String>) -> io::Result<()> {
    pieces.into_iter().try_for_each(|piece| file.write_all(piece.as_bytes()))
}

fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}
