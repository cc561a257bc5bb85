//! Cutting text into tokens. What pasting adds (no-break spaces, titles of dumps) counts as white space.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
#[logos(skip(r"(;|\*\*\* IR )[^\n\r]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub(super) enum Kind {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")]
    Word,
    /// With its colon.
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    #[regex(r#"%([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*")"#)]
    Global,
    #[regex(r#"\$([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Comdat,
    #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetadataName,
    #[regex(r"![0-9]+")]
    MetadataNumber,
    #[regex(r"#[0-9]+")]
    Group,
    #[regex(r"#dbg_[a-z_]+")]
    DebugRecord,
    /// An entry of a ThinLTO summary.
    #[regex(r"\^[0-9]+")]
    Summary,
    #[regex(r"-?[0-9]+")]
    Integer,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9a-fA-F]+")]
    Float,
    #[regex(r#""[^"]*""#)]
    String,
    #[token("...")]
    Ellipsis,
    #[regex(r"[=,*\[\]{}<>()!|:]")]
    Punctuation,
    Invalid,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Lexeme<'_> {
    pub fn span(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.text.len()
    }
}

#[inline]
pub(super) fn next<'a>(lexer: &mut logos::Lexer<'a, Kind>) -> Lexeme<'a> {
    let kind = lexer.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Invalid));
    Lexeme { kind, text: lexer.slice(), start: lexer.span().start }
}

/// The bytes that the inside of a quoted string stands for.
pub(crate) fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
