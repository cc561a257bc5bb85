//! The commands that make a session, as a folder keeps them.
//!
//! The core is deterministic, so the commands that succeeded are the whole session. They give the same steps only in
//! the release that ran them, so the trace file is kept too, and a later release starts from that.
//!
//! | Name | Holds |
//! |---|---|
//! | `command/NUMBER/KIND` | A command as JSON. Its kind says what makes it needless |
//! | `release` | The release that ran the commands |
//! | `record`, `record-before` | The trace file, and the number of the first command that it lacks |

use liftlab::protocol::{Command, Content, Outline};

use super::Folder;
use crate::browser;

const OPEN: &str = "open";
/// It changes the trace.
const MAKE: &str = "make";
/// It changes the source, and holds all of that.
const TYPE: &str = "type";
const ANSWER: &str = "answer";
const VIEW: &str = "view";
/// It moves along the branch.
const MOVE: &str = "move";
const PLAY: &str = "play";
const FOLLOW: &str = "follow";

/// A reload makes every step again for each text, so this many are replaced by the trace file that they led to.
const MANY_TEXTS: usize = 10;

pub struct History {
    folder: Folder,
    /// The number and the kind of each command, in order.
    entries: Vec<(u64, String)>,
    next: u64,
}

impl History {
    pub fn of(folder: Folder) -> Self {
        let read = |name: &String| {
            let (number, kind) = name.strip_prefix("command/")?.split_once('/')?;
            Some((number.parse().ok()?, kind.to_owned()))
        };
        let entries: Vec<(u64, String)> = folder.names("command/").iter().filter_map(read).collect();
        let mut history = History { next: entries.last().map_or(0, |(number, _)| number + 1), folder, entries };
        history.next = history.next.max(history.record_before());
        history
    }

    /// Notes a command that has been answered with this outline. `json` is its JSON form.
    pub fn remember(&mut self, command: &Command, json: &str, outline: &Outline) {
        match command {
            _ if command.is_opening() => {
                self.folder.set("release", Some(&release()));
                self.push(OPEN, json);
            }
            Command::Undo | Command::Redo => self.replace_last(MOVE, &to_json(&Command::Show { place: outline.place })),
            Command::Play { .. } => self.replace_last(PLAY, json),
            Command::SetWork { .. } => self.replace_last(ANSWER, json),
            Command::Retype { .. } => {
                self.forget(|kind| kind == FOLLOW);
                self.push(TYPE, json);
            }
            Command::Follow { .. } | Command::FollowSource { .. } | Command::Unfollow => {
                self.forget(|kind| kind == FOLLOW);
                if outline.followed.is_some() {
                    self.push(FOLLOW, json);
                }
            }
            Command::FollowGuest { .. } | Command::Slice { .. } => self.push(FOLLOW, json),
            Command::Show { .. } | Command::Choose { .. } | Command::Layout { .. } | Command::Compare { .. } => {
                self.push(VIEW, json);
            }
            _ if command.is_history() => self.push(MAKE, json),
            _ => {}
        }
    }

    /// What a new session must be told, as JSON.
    pub fn commands(&self) -> Vec<String> {
        let is_current = self.is_of_this_release();
        let record = self.folder.get("record").filter(|_| !is_current);
        let first = if record.is_some() { self.record_before() } else { 0 };
        // A line is followed by its row, which in another release may be another line's.
        let is_needed = |(number, kind): &&(u64, String)| *number >= first && (is_current || kind != FOLLOW);
        let later =
            self.entries.iter().filter(is_needed).filter_map(|(number, kind)| self.folder.get(&name(*number, kind)));
        record.map(opening).into_iter().chain(later).collect()
    }

    pub fn is_of_this_release(&self) -> bool {
        self.folder.get("release") == Some(release())
    }

    /// This release has run the [`commands`](Self::commands), which from now on are the whole history.
    pub fn adopt(&mut self) {
        let commands = self.commands();
        self.forget(|_| true);
        for (index, json) in commands.iter().enumerate() {
            self.push(if index == 0 { OPEN } else { MAKE }, json);
        }
        self.folder.set("record", None);
        self.folder.set("record-before", None);
        self.folder.set("release", Some(&release()));
    }

    /// Whether something was made that the trace file lacks. An input alone is its own record.
    pub fn needs_record(&self) -> bool {
        let first = self.record_before();
        self.entries.iter().any(|(number, kind)| *number >= first && [MAKE, TYPE, ANSWER].contains(&&**kind))
    }

    /// The file has all that was remembered so far.
    pub fn keep_record(&mut self, trace_file: &str) {
        if self.has_many_texts() {
            self.forget(|_| true);
            self.push(OPEN, &opening(trace_file.to_owned()));
        }
        self.folder.set("record", Some(trace_file));
        self.folder.set("record-before", Some(&self.next.to_string()));
    }

    pub fn has_many_texts(&self) -> bool {
        self.entries.iter().filter(|(_, kind)| kind == TYPE).count() >= MANY_TEXTS
    }

    fn record_before(&self) -> u64 {
        self.folder.get("record-before").and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    fn push(&mut self, kind: &str, json: &str) {
        self.folder.set(&name(self.next, kind), Some(json));
        self.entries.push((self.next, kind.to_owned()));
        self.next += 1;
    }

    /// Of several such commands in a row only the last matters, so stepping for an hour does not slow a reload.
    fn replace_last(&mut self, kind: &str, json: &str) {
        if let Some((number, kind)) = self.entries.pop_if(|(_, last)| last == kind) {
            self.folder.set(&name(number, &kind), None);
        }
        self.push(kind, json);
    }

    fn forget(&mut self, is_needless: fn(&str) -> bool) {
        for (number, kind) in self.entries.extract_if(.., |(_, kind)| is_needless(kind)) {
            self.folder.set(&name(number, &kind), None);
        }
    }
}

/// With leading zeros, so that the names sort as the numbers do.
fn name(number: u64, kind: &str) -> String {
    format!("command/{number:09}/{kind}")
}

fn opening(trace_file: String) -> String {
    to_json(&Command::Open { name: "trace".to_owned(), content: Content::Text(trace_file) })
}

fn to_json(command: &Command) -> String {
    serde_json::to_string(command).expect("a command has a JSON form")
}

/// The folder of a release is named for its contents.
fn release() -> String {
    browser::release_file("")
}
