//! What a user hands in: bytes, turned into text if they are text, and sorted by kind.

use std::borrow::Cow;
use std::ops::Range;

use liftlab_c::Setting;
use liftlab_input::{between_prompts, demangled, markdown, without_colours};
use liftlab_ir::{Diagnostic, Parsed, limits};

use crate::Error;
use crate::format::{Document, StoredInput, StoredSetting, link};
use crate::protocol::{Content, MAX_INPUT_BYTES};

const _: () = assert!(MAX_INPUT_BYTES == limits::INPUT_BYTES && MAX_INPUT_BYTES == liftlab_input::MAX_BYTES);

/// A file or a paste.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    content: Content,
    kind: InputKind,
    /// The macros and headers with which it is compiled, if it is C.
    setting: Setting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// LLVM IR, or text that is nothing else: the IR's reader says best what is wrong with that.
    Ir,
    /// C, or C++, which is refused by name.
    C,
    /// Machine code, as a file or in a pasted form.
    Binary,
    /// A trace file or a link.
    Trace,
    /// What LLVM prints with `-print-changed` or the like: the IR after each of its passes.
    Log,
}

/// What an `#include` asks for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Include<'a> {
    pub name: &'a str,
    /// If the name has quotes, the path of the file that has the directive. The header is first looked for beside that.
    pub beside: Option<&'a str>,
}

impl Input {
    /// Text is UTF-8, or UTF-16 with a byte-order mark. `name` is for messages.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let (name, bytes) = (name.into(), bytes.into());
        if bytes.len() > limits::INPUT_BYTES {
            return Err(Error::limit(format!("{name} is past the limit of {} MiB", limits::INPUT_BYTES >> 20)));
        }
        if liftlab_input::is_unsupported_text(&bytes) {
            return Err(Error::input(format!(
                "{name} is UTF-32, or UTF-16 without a byte-order mark: save it as UTF-8"
            )));
        }
        liftlab_load::refuse_bitcode(&bytes).map_err(|error| Error::input(format!("{name}: {error}")))?;
        let content = match decode(bytes) {
            Content::Text(text) if is_coloured(&text) => Content::Text(without_colours(text.into()).into_owned()),
            Content::Text(text) => Content::Text(fenced_json(&text).or_else(|| fenced_c(&text)).unwrap_or(text)),
            bytes => bytes,
        };
        let kind = match &content {
            Content::Text(text) if is_log(&name, text) => InputKind::Log,
            // Even with a stray control character, which the IR's reader can point at.
            Content::Text(text) if begins_as_ir(text) => InputKind::Ir,
            Content::Text(text) if link::is_link(text) || Document::is_file(text) => InputKind::Trace,
            Content::Text(text) if is_c(&name, text) && liftlab_c::has_function(text) => InputKind::C,
            // A C array of bytes is one of the pasted forms of machine code.
            content if liftlab_load::looks_like_binary(content.as_bytes()) => InputKind::Binary,
            Content::Text(text) if is_c(&name, text) => InputKind::C,
            Content::Text(text) if !holds_ir(text) && link::is_in_letter(text) => InputKind::Trace,
            _ => InputKind::Ir,
        };
        Ok(Input { name, content, kind, setting: Setting::default() })
    }

    /// Gives C its macros, each as `NAME` or `NAME=VALUE`, and the headers that it includes. A trace keeps both.
    ///
    /// liftlab reads no files itself. `find` is asked for each header, and gives its path and contents if it has it.
    pub fn with_headers(
        mut self,
        defines: &[String],
        mut find: impl FnMut(Include) -> Option<(String, Vec<u8>)>,
    ) -> Self {
        let mut setting = Setting { defines: defines.to_vec(), headers: Vec::new() };
        if let Some(text) = self.as_c() {
            liftlab_c::gather_headers(&self.name, text, &mut setting, |mention, includer| {
                let (path, bytes) =
                    find(Include { name: &mention.name, beside: mention.is_quoted.then_some(includer) })?;
                Some((path, liftlab_input::decode_text(&bytes).0.into_owned()))
            });
            self.setting = setting;
        }
        self
    }

    /// Another text in the place of this one, with the same macros and headers.
    pub(crate) fn with_text(&self, name: impl Into<String>, text: &str) -> Result<Self, Error> {
        Ok(Input { setting: self.setting.clone(), ..Input::new(name, text)? })
    }

    pub(crate) fn from_stored(stored: &StoredInput) -> Result<Self, Error> {
        Ok(Input { setting: stored.setting.restored(), ..Input::new(&stored.name, stored.content.as_bytes())? })
    }

    /// The text, if it can be compiled. That includes an array that could also be lifted.
    pub(crate) fn as_c(&self) -> Option<&str> {
        self.text().filter(|text| self.kind == InputKind::C || self.kind == InputKind::Binary && is_c(&self.name, text))
    }

    pub(crate) fn setting(&self) -> &Setting {
        &self.setting
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn kind(&self) -> InputKind {
        self.kind
    }

    /// The decoded text, unless the input is raw bytes.
    pub fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.content.as_bytes()
    }

    /// The name without its folders, which are nobody else's business.
    pub(crate) fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// The same without its extension.
    pub(crate) fn stem(&self) -> &str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    pub(crate) fn stored(&self, source: Option<String>) -> StoredInput {
        let setting = StoredSetting::of(&self.setting);
        StoredInput { name: self.file_name().to_owned(), content: self.content.clone(), source, setting }
    }

    pub(crate) fn not_a(&self, expected: InputKind) -> Error {
        let (name, (found, advice), expected) = (&self.name, self.kind.describe(), expected.describe().0);
        match self.text() {
            Some(text) if text.trim().is_empty() => Error::input(format!("{name} is empty")),
            Some(text) if self.kind == InputKind::Ir && !holds_ir(text) => {
                Error::input(format!("{name} is not {expected}"))
            }
            Some(_) => Error::input(format!("{name} looks like {found}, not {expected}")).advising(advice),
            None => Error::input(format!("{name} looks like {found}, not {expected}"))
                .advising("try `liftlab lift`, or if it is text, save it as UTF-8"),
        }
    }
}

impl InputKind {
    fn describe(self) -> (&'static str, &'static str) {
        match self {
            InputKind::Ir => ("LLVM IR", "try `liftlab opt`"),
            InputKind::C => ("C", "try `liftlab opt`"),
            InputKind::Binary => ("machine code", "try `liftlab lift`"),
            InputKind::Trace => ("a trace", "try `liftlab trace show`"),
            InputKind::Log => ("a compiler's log", "try `liftlab check`"),
        }
    }
}

/// Reads a text as it is, or else without what pasting has added.
pub(crate) fn read_ir(text: &str) -> Result<Parsed, Diagnostic> {
    let fault = match read_code_in(text) {
        Ok(parsed) => return Ok(parsed),
        Err(fault) => fault,
    };
    let Some(quoted) = demangled::quote_names(text) else { return Err(fault) };
    read_code_in(&quoted.text).map_err(|later| {
        let span = quoted.original_offset(later.span.start)..quoted.original_offset(later.span.end);
        if span == fault.span && later.message == fault.message && !holds_ir(text) {
            return fault;
        }
        let help = later.help.unwrap_or_else(|| "some names look demangled; copy the IR without demangling".into());
        Diagnostic::new(span, later.message).with_help(help)
    })
}

/// Reads a text, or else its first Markdown block, without a shell's prompts.
fn read_code_in(text: &str) -> Result<Parsed, Diagnostic> {
    liftlab_ir::read(text).or_else(|fault| {
        let block = markdown::first_block(text);
        let Range { start, end } = block.clone().unwrap_or(0..text.len());
        let inside = between_prompts(&text[start..end]);
        let code = start + inside.start..start + inside.end;
        if block.is_some() || holds_ir(&text[code.clone()]) { liftlab_ir::read_part(text, code) } else { Err(fault) }
    })
}

/// A terminal's escape sequence within a string is a part of the program.
fn is_coloured(text: &str) -> bool {
    let Some((before, _)) = text.split_once("\x1b[") else { return false };
    before.rsplit('\n').next().unwrap_or_default().matches('"').count() % 2 == 0
}

fn begins_as_ir(text: &str) -> bool {
    let starts = ["; ModuleID", "source_filename", "target triple", "target datalayout", "define ", "declare "];
    starts.iter().any(|start| text.trim_start().starts_with(start))
}

fn holds_ir(text: &str) -> bool {
    text.split(['\n', '\r']).any(begins_as_ir)
}

/// A trace may hold a log, and so may a comment in C.
fn is_log(name: &str, text: &str) -> bool {
    !liftlab_c::is_named_as_c(name) && liftlab_input::log::is_log(text) && !Document::is_file(text)
}

fn is_c(name: &str, text: &str) -> bool {
    liftlab_c::is_named_as_c(name) || liftlab_c::looks_like_c(text) && !holds_ir(text)
}

/// C that was copied with its Markdown fence. It keeps its line numbers too.
fn fenced_c(text: &str) -> Option<String> {
    let block = markdown::first_block(text)?;
    // A comment in C may have a fence, and so may one in IR.
    if begins_as_ir(text)
        || liftlab_c::looks_like_c(text)
        || holds_ir(text)
        || !liftlab_c::looks_like_c(&text[block.clone()])
    {
        return None;
    }
    Some("\n".repeat(text[..block.start].matches('\n').count()) + &text[block])
}

/// A trace or a hint that was copied with its Markdown fence. It keeps its line numbers, for messages.
fn fenced_json(text: &str) -> Option<String> {
    if begins_as_ir(text) {
        return None;
    }
    let mut fences = markdown::fences(text);
    let start = fences.next()?.end;
    let inside = &text[start..fences.next().map_or(text.len(), |closing| closing.start)];
    // A C array of strings begins much like an object.
    let first_key = inside.trim_start().strip_prefix('{')?.trim_start();
    let is_object = first_key.starts_with('"') && !first_key.starts_with("\"\\x");
    is_object.then(|| "\n".repeat(text[..start].matches('\n').count()) + inside)
}

/// Bytes that are not UTF-8 still count as text if the lifter disowns them: IR with a comment in Latin-1, say.
fn decode(bytes: Vec<u8>) -> Content {
    let (text, is_malformed) = liftlab_input::decode_text(&bytes);
    let is_raw =
        (is_malformed || text.contains('\0')) && !begins_as_ir(&text) && liftlab_load::looks_like_binary(&bytes);
    match text {
        _ if is_raw => Content::Bytes(bytes),
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            Content::Text(String::from_utf8(bytes).expect("the decoder found it valid"))
        }
        text => Content::Text(text.into_owned()),
    }
}
