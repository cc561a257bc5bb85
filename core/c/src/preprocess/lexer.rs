//! From the text of one file to its tokens. It never fails: what is no token becomes a stray one, which is a mistake
//! only if it reaches the parser.

use bumpalo::Bump;

use crate::sources::Span;
use crate::token::{Kind, Token};

pub(super) struct Lexer<'a> {
    /// The file, with each line that ends in a backslash joined to the next.
    text: &'a str,
    at: usize,
    base: u32,
    /// For each join, its offset in `text`, and how many bytes have been left out up to there.
    joins: Vec<(usize, u32)>,
    joins_passed: usize,
    is_at_line_start: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(file: &'a str, base: u32, arena: &'a Bump) -> Self {
        let mut lexer = Lexer::of_fragment(file);
        lexer.base = base;
        let mut joined = String::new();
        let mut copied = 0;
        for (backslash, _) in file.match_indices('\\') {
            let after = file[backslash + 1..].trim_start_matches([' ', '\t']);
            if let Some(next_line) = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(['\n', '\r'])) {
                joined.push_str(&file[copied..backslash]);
                copied = file.len() - next_line.len();
                lexer.joins.push((joined.len(), (copied - joined.len()) as u32));
            }
        }
        if copied > 0 {
            joined.push_str(&file[copied..]);
            lexer.text = arena.alloc_str(&joined);
        }
        lexer
    }

    /// For text that the preprocessor has made. Its tokens' spans mean nothing.
    pub fn of_fragment(text: &'a str) -> Self {
        Lexer { text, at: 0, base: 0, joins: Vec::new(), joins_passed: 0, is_at_line_start: true }
    }

    pub fn next(&mut self) -> Token<'a> {
        let mut follows_space = self.skip_blanks();
        while matches!(self.byte(0), b'\n' | b'\r') {
            self.at += 1;
            self.is_at_line_start = true;
            follows_space = self.skip_blanks();
        }
        self.token(follows_space)
    }

    /// The next token, unless the line has ended.
    pub fn next_in_line(&mut self) -> Option<Token<'a>> {
        let follows_space = self.skip_blanks();
        if self.at == self.text.len() || matches!(self.byte(0), b'\n' | b'\r') {
            return None;
        }
        Some(self.token(follows_space))
    }

    /// Passes over all that is no directive, and gives the `#` of the next one. `None` if the file ends first.
    pub fn next_hash(&mut self) -> Option<Token<'a>> {
        loop {
            let token = self.next();
            if token.kind == Kind::End {
                return None;
            }
            if token.starts_line && token.text == "#" {
                return Some(token);
            }
            // Only a comment can hide the end of a line, so a line without a slash need not be taken apart.
            let stop = self.rest().bytes().position(|byte| matches!(byte, b'\n' | b'\r' | b'/'));
            match stop {
                Some(length) if self.byte(length) != b'/' => self.at += length,
                _ => while self.next_in_line().is_some() {},
            }
        }
    }

    pub fn rest_of_line(&mut self) -> Vec<Token<'a>> {
        std::iter::from_fn(|| self.next_in_line()).collect()
    }

    /// The byte this far ahead, or 0 past the end.
    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    /// Skips spaces and comments, but no end of a line. Says whether there were any.
    fn skip_blanks(&mut self) -> bool {
        let start = self.at;
        loop {
            match (self.byte(0), self.byte(1)) {
                // The last is the Control-Z with which DOS ended a file.
                (b' ' | b'\t' | b'\x0b' | b'\x0c' | b'\x1a', _) => self.at += 1,
                (b'/', b'/') => self.at += self.rest().find(['\n', '\r']).unwrap_or(self.rest().len()),
                (b'/', b'*') if let Some(length) = self.rest()[2..].find("*/") => self.at += length + 4,
                // Text that is copied from the web has spaces of many kinds.
                (0x80.., _) if let Some(space) = self.rest().chars().next().filter(|&c| is_unusual_space(c)) => {
                    self.at += space.len_utf8();
                }
                _ => return self.at > start,
            }
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn token(&mut self, follows_space: bool) -> Token<'a> {
        let start = self.at;
        let (kind, length) = measure(self.rest());
        self.at += length;
        let text = match &self.text[start..self.at] {
            "<:" => "[",
            ":>" => "]",
            "<%" => "{",
            "%>" => "}",
            "%:" => "#",
            "%:%:" => "##",
            text => text,
        };
        let first = self.position(start);
        let end = if length == 0 { first } else { self.position(self.at - 1) + 1 };
        let starts_line = std::mem::take(&mut self.is_at_line_start);
        Token { kind, text, span: Span { start: first, end }, starts_line, follows_space, is_spent: false }
    }

    /// Where a byte of the joined text stands in the file. Offsets are asked for in order.
    fn position(&mut self, offset: usize) -> u32 {
        while self.joins.get(self.joins_passed).is_some_and(|join| join.0 <= offset) {
            self.joins_passed += 1;
        }
        let left_out = if self.joins_passed == 0 { 0 } else { self.joins[self.joins_passed - 1].1 };
        self.base + offset as u32 + left_out
    }
}

fn is_unusual_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

/// The kind of the token that a text begins with, and its length.
fn measure(text: &str) -> (Kind, usize) {
    match text.as_bytes() {
        [] => (Kind::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(text.as_bytes())),
        [b'"' | b'\'', ..] => literal(text, 0),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => literal(text, 1),
        [b'u', b'8', b'"', ..] => literal(text, 2),
        // A comment that ends has been skipped.
        [b'/', b'*', ..] => (Kind::Stray, text.len()),
        [b'%', b':', b'%', b':', ..] => (Kind::Punctuator, 4),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::Punctuator, 3),
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..]
        | [b'%', b':', ..] => (Kind::Punctuator, 2),
        [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'#'), second, ..] if first == second => {
            (Kind::Punctuator, 2)
        }
        [b'\\', b'u' | b'U', ..] => (Kind::Name, name_length(text)),
        [b'@' | b'`' | b'\\', ..] => (Kind::Stray, 1),
        [first, ..] if first.is_ascii_punctuation() && !matches!(first, b'_' | b'$') => (Kind::Punctuator, 1),
        _ => match name_length(text) {
            0 => (Kind::Stray, text.ceil_char_boundary(1)),
            length => (Kind::Name, length),
        },
    }
}

/// A letter of a name can also be written as `\u00e9`.
fn name_length(text: &str) -> usize {
    let plain = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    if !matches!(text.as_bytes().get(plain), Some(b'$' | b'\\' | 0x80..)) {
        return plain;
    }
    let begins_escape = |at: usize| text[at..].starts_with("\\u") || text[at..].starts_with("\\U");
    let mut characters = text.char_indices();
    let end =
        characters.find(|&(at, c)| !c.is_alphanumeric() && c != '_' && c != '$' && (c != '\\' || !begins_escape(at)));
    end.map_or(text.len(), |(at, _)| at)
}

/// To the preprocessor, a number goes on through letters, points, and the sign of an exponent.
fn number_length(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.get(length) {
        let is_sign = matches!(byte, b'+' | b'-') && matches!(text[length - 1], b'e' | b'E' | b'p' | b'P');
        if !is_sign && !byte.is_ascii_alphanumeric() && byte != b'.' && byte != b'_' {
            break;
        }
        length += 1;
    }
    length
}

/// A string or a character, whose opening quote is at this offset. One that is not closed takes the rest of its line.
fn literal(text: &str, opening: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let quote = bytes[opening];
    let mut is_escaped = false;
    for (offset, &byte) in bytes.iter().enumerate().skip(opening + 1) {
        if byte == b'\n' || byte == b'\r' {
            return (Kind::Stray, offset);
        }
        if byte == quote && !is_escaped {
            return (if quote == b'"' { Kind::String } else { Kind::Character }, offset + 1);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    (Kind::Stray, text.len())
}
