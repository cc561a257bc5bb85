//! The preprocessor: from files to the tokens that the parser sees.
//!
//! Tokens come from a stack of pending ones, and when that is empty from the innermost open file, whose directives are
//! obeyed on the way. A macro is expanded by pushing its replacement on the stack, where it is read again.

mod condition;
mod directives;
mod expansion;
mod including;
mod lexer;
mod macros;
mod pragmas;

use std::rc::Rc;

use bumpalo::Bump;
use liftlab_ir::{Map, Set};

pub(crate) use self::including::{FoundHeader, HeaderFinder};
use self::lexer::Lexer;
use self::macros::Macro;
use crate::fault::{Fault, Findings, Result};
use crate::sources::{Sources, Span};
use crate::token::{Kind, Token, keyword};
use crate::{headers, limits, literals};

/// What the parser is given.
#[derive(Default)]
pub(crate) struct Preprocessed<'a> {
    /// The last is the end.
    pub tokens: Vec<Token<'a>>,
    /// Each change that `#pragma pack` makes: the index of the next token, and the greatest alignment from there on.
    pub packings: Vec<(usize, Option<u64>)>,
}

impl<'a> Preprocessed<'a> {
    /// The same, with other tokens before it.
    pub fn after(mut self, mut prelude: Preprocessed<'a>) -> Self {
        prelude.tokens.pop();
        self.packings.iter_mut().for_each(|change| change.0 += prelude.tokens.len());
        self.tokens.splice(..0, prelude.tokens);
        self
    }
}

pub(crate) struct Preprocessor<'a, 'b> {
    arena: &'a Bump,
    sources: &'b mut Sources<'a>,
    findings: &'b mut Findings,
    finder: &'b mut HeaderFinder<'b>,
    output: Preprocessed<'a>,

    /// The innermost is last.
    files: Vec<OpenFile<'a>>,
    /// The paths of the files that have said `#pragma once`.
    once: Set<&'a str>,
    macros: Map<&'a str, Rc<Macro<'a>>>,
    /// The next is last.
    pending: Vec<Token<'a>>,
    /// The macros whose replacements are being read. Each has an `EndOfMacro` among the pending tokens.
    active: Vec<Rc<Macro<'a>>>,
    /// Arguments that are being expanded, one inside another.
    nesting: usize,
    /// What [`limits::EXPANDED_TOKENS`] bounds.
    expanded: usize,
    is_in_condition: bool,
    counter: u32,
    pushed_macros: Vec<(String, Option<Rc<Macro<'a>>>)>,
    pushed_packings: Vec<Option<u64>>,
}

struct OpenFile<'a> {
    lexer: Lexer<'a>,
    path: &'a str,
    /// Its index among the user's headers.
    header: Option<usize>,
    /// The `#if`s that have not met their `#endif`.
    conditionals: Vec<directives::Conditional>,
    /// What `__FILE__` gives, and what `#line` has added to `__LINE__`.
    name: &'a str,
    line_shift: i64,
}

impl<'a, 'b> Preprocessor<'a, 'b> {
    pub fn new(
        arena: &'a Bump,
        sources: &'b mut Sources<'a>,
        findings: &'b mut Findings,
        finder: &'b mut HeaderFinder<'b>,
    ) -> Self {
        Preprocessor {
            arena,
            sources,
            findings,
            finder,
            output: Preprocessed::default(),
            files: Vec::new(),
            once: Set::default(),
            macros: macros::computed(),
            pending: Vec::new(),
            active: Vec::new(),
            nesting: 0,
            expanded: 0,
            is_in_condition: false,
            counter: 0,
            pushed_macros: Vec::new(),
            pushed_packings: Vec::new(),
        }
    }

    /// `definitions` are directives that come before the file.
    pub fn run(mut self, path: &'a str, text: &'a str, definitions: &str) -> Result<Preprocessed<'a>> {
        self.begin(path, text, definitions);
        // Ordinary code has a token for about every four bytes.
        self.output.tokens.reserve((text.len() / 4).min(limits::TOKENS));
        loop {
            let token = self.next_expanded()?;
            self.hand_on(token)?;
            if token.kind == Kind::End {
                return Ok(self.output);
            }
        }
    }

    /// Obeys the directives and passes over the rest, which is enough to meet every `#include`.
    pub fn run_directives(mut self, path: &'a str, text: &'a str, definitions: &str) -> Result<()> {
        self.begin(path, text, definitions);
        while let Some(file) = self.files.last_mut() {
            match file.lexer.next_hash() {
                Some(hash) => self.directive(hash)?,
                None => drop(self.files.pop()),
            }
        }
        Ok(())
    }

    fn begin(&mut self, path: &'a str, text: &'a str, definitions: &str) {
        self.open(path, text, None, None);
        self.open("-D", self.arena.alloc_str(definitions), None, None);
        self.open("<predefined.h>", headers::PREDEFINED, None, None);
    }

    fn open(&mut self, path: &'a str, text: &'a str, header: Option<usize>, included_at: Option<Span>) {
        let file = self.sources.add(path, text, included_at);
        let lexer = Lexer::new(text, file.base, self.arena);
        self.files.push(OpenFile { lexer, path, header, conditionals: Vec::new(), name: file.name(), line_shift: 0 });
    }

    fn file(&mut self) -> &mut OpenFile<'a> {
        self.files.last_mut().expect("the main file is never closed")
    }

    fn hand_on(&mut self, mut token: Token<'a>) -> Result<()> {
        if self.output.tokens.len() == limits::TOKENS {
            return Err(Fault::limit(token.span, "with its macros expanded, the program is", limits::TOKENS, "tokens"));
        }
        match token.kind {
            Kind::Stray => return self.findings.report(stray(token)),
            Kind::Name if let Some(text) = keyword(token.text) => token = Token { kind: Kind::Keyword, text, ..token },
            Kind::Name if token.text.contains('\\') => {
                let quoted = format!("\"{}\"", token.text);
                token.text = self.arena.alloc_str(&literals::text(Token { text: &quoted, ..token })?);
            }
            _ => {}
        }
        self.output.tokens.push(token);
        Ok(())
    }

    /// The next token, without looking at whether it is a macro.
    fn next_raw(&mut self) -> Result<Token<'a>> {
        // A replacement that ends in nothing hands the space before that on.
        let mut owes_space = false;
        while let Some(mut token) = self.pending.pop() {
            token.follows_space |= owes_space;
            if token.kind != Kind::EndOfMacro {
                return Ok(token);
            }
            owes_space = token.follows_space;
            self.active.pop().expect("each end has its macro").is_active.set(false);
        }
        loop {
            let token = self.file().lexer.next();
            if token.starts_line && token.text == "#" {
                self.directive(token)?;
            } else if token.kind != Kind::End {
                return Ok(Token { follows_space: token.follows_space || owes_space, ..token });
            } else if let Some(open) = self.file().conditionals.last() {
                return Err(open.unclosed());
            } else if self.files.len() == 1 {
                return Ok(token);
            } else {
                self.files.pop();
            }
        }
    }
}

fn stray(token: Token) -> Fault {
    if token.text.starts_with("/*") {
        let opening = Span { start: token.span.start, end: token.span.end.min(token.span.start + 2) };
        return Fault::new(opening, "this comment is never closed with `*/`");
    }
    if let Some(quote) = token.text.chars().find(|c| matches!(c, '"' | '\'')) {
        return Fault::new(token.span, format!("the closing `{quote}` is missing in this line"));
    }
    let character = token.text.chars().next().unwrap_or_default();
    let name =
        if character.is_control() { format!("U+{:04X}", u32::from(character)) } else { format!("`{character}`") };
    let fault = Fault::new(token.span, format!("the character {name} has no meaning in C"));
    // Word processors and slides put these in.
    match character {
        '“' | '”' | '„' => fault.help("write a plain `\"`"),
        '‘' | '’' => fault.help("write a plain `'`"),
        '−' | '–' | '—' => fault.help("write a plain `-`"),
        _ => fault,
    }
}

/// The tokens of a text that has no directives.
pub(crate) fn plain_tokens<'a>(text: &'a str, span: Span) -> Vec<Token<'a>> {
    let mut lexer = Lexer::of_fragment(text);
    let mut tokens = Vec::new();
    loop {
        let token = lexer.next();
        if token.kind == Kind::End {
            return tokens;
        }
        tokens.push(Token { span, ..token });
    }
}
