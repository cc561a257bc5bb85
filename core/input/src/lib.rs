//! Text as it is saved and pasted, and the bytes that it spells. This crate is internal: use `liftlab`.
//!
//! It knows neither the IR nor any guest.

pub mod demangled;
pub mod dump;
mod encoding;
mod escapes;
pub mod listing;
pub mod log;
pub mod markdown;
mod pasted;
mod records;

pub use encoding::{decode_text, is_unsupported_text};
pub use pasted::{between_prompts, without_colours};

/// The most bytes of one input, and of what a text may spell.
pub const MAX_BYTES: usize = 64 << 20;

/// Why a text spells no bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    TooLarge,
    /// Lines and columns count from one.
    At {
        line: usize,
        column: usize,
        message: String,
    },
}

impl Unreadable {
    /// A fault at the start of `part`, which is a slice of `text`.
    pub fn at(text: &str, part: &str, message: String) -> Unreadable {
        let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Unreadable::At { line: before.matches('\n').count() + 1, column, message }
    }
}
