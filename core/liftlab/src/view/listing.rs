//! Lines of text, each with what is needed to colour it, align it and follow it.

use std::fmt::{Display, Write};
use std::ops::Range;

use liftlab_ir::{self as ir, Global, Inst, Module, Numbering, Printer, Subject, Token, Value};

use super::colour::colour;
use crate::protocol::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Bytes,
    Instructions,
    MicroOps,
    Ir,
}

/// What a line of IR shows, and which of that thing's lines it is.
pub(super) type Identity = (Subject, u32);

pub(crate) struct Listing {
    pub language: Language,
    pub text: String,
    pub(super) lines: Vec<Line>,
    /// Which of the trace's modules it was printed from. Handles mean something only within one.
    pub module: Option<usize>,
    tokens: Vec<ir::Span>,
}

#[derive(Default)]
pub(crate) struct Line {
    pub(super) text: Range<usize>,
    tokens: Range<usize>,
    pub(super) identity: Option<Identity>,
    /// The guest addresses that it stands for or serves.
    pub addresses: Range<u64>,
    /// The earliest instruction that this one descends from.
    pub(super) root: Option<Inst>,
    pub(super) copy: u32,
}

impl Listing {
    pub(crate) fn new(language: Language) -> Self {
        Listing { language, text: String::new(), lines: Vec::new(), module: None, tokens: Vec::new() }
    }

    /// One function of a module, or all of the module, with the numbers that values keep from step to step.
    pub(crate) fn of_module(module: &Module, id: usize, function: Option<Global>) -> Self {
        let printer = Printer::new(module, Numbering::Stable).with_tokens();
        let printed = match function {
            Some(function) => printer.global(function),
            None => printer.module(),
        };
        let mut lines: Vec<Line> = Vec::with_capacity(printed.lines.len());
        for line in printed.lines {
            let repeated = lines.last().and_then(|last| last.identity).filter(|last| last.0 == line.subject);
            let identity =
                (line.subject != Subject::Other).then(|| (line.subject, repeated.map_or(0, |last| last.1 + 1)));
            let provenance =
                if let Subject::Inst(inst) = line.subject { provenance(module, inst) } else { Line::default() };
            lines.push(Line { text: line.range, tokens: line.spans, identity, ..provenance });
        }
        Listing { language: Language::Ir, text: printed.text, lines, module: Some(id), tokens: printed.spans }
    }

    /// A recorded text. Of IR, only the definition of `function` is kept, if it can be found.
    pub(crate) fn of_text(text: &str, language: Language, function: Option<&str>) -> Self {
        let starts = function.map(|name| [format!(" @{name}("), format!(" @\"{name}\"(")]);
        let is_start =
            |line: &str| line.starts_with("define ") && starts.iter().flatten().any(|start| line.contains(start));
        let first = text.lines().position(is_start);
        let mut listing = Listing::new(language);
        for line in text.lines().skip(first.unwrap_or(0)) {
            listing.push(line);
            if first.is_some() && line == "}" {
                break;
            }
        }
        listing
    }

    pub(super) fn push(&mut self, text: impl Display) {
        self.push_at(0..0, text);
    }

    pub(super) fn push_at(&mut self, addresses: Range<u64>, text: impl Display) {
        let start = self.text.len();
        write!(self.text, "{text}").expect("a string takes any text");
        self.lines.push(Line { text: start..self.text.len(), addresses, ..Line::default() });
        self.text.push('\n');
    }

    pub(super) fn text_of(&self, line: &Line) -> &str {
        &self.text[line.text.clone()]
    }

    /// The whole of a line, in pieces of one style.
    pub(super) fn spans_of(&self, line: &Line) -> Vec<(Style, &str)> {
        if self.module.is_none() {
            return colour(self.text_of(line), self.language);
        }
        let mut spans = Vec::new();
        let mut done = line.text.start;
        for token in &self.tokens[line.tokens.clone()] {
            if token.range.start >= done {
                spans.push((Style::Plain, &self.text[done..token.range.start]));
                spans.push((style(token.token), &self.text[token.range.clone()]));
                done = token.range.end;
            }
        }
        spans.push((Style::Plain, &self.text[done..line.text.end]));
        spans.retain(|(_, text)| !text.is_empty());
        spans
    }
}

impl Line {
    pub(crate) fn inst(&self) -> Option<Inst> {
        if let Some((Subject::Inst(inst), _)) = self.identity { Some(inst) } else { None }
    }
}

fn provenance(module: &Module, inst: Inst) -> Line {
    let origin = module.origin(inst);
    let addresses =
        if let ir::Place::Guest(address) = origin.place { address..address.saturating_add(1) } else { 0..0 };
    let root = std::iter::successors(Some(inst), |&inst| module.origin(inst).parent).last();
    Line { addresses, root, copy: origin.copy, ..Line::default() }
}

fn style(token: Token) -> Style {
    match token {
        Token::Opcode => Style::Opcode,
        Token::Keyword => Style::Keyword,
        Token::Type => Style::Type,
        Token::Literal | Token::String => Style::Literal,
        Token::Metadata => Style::Aside,
        Token::Definition(value) | Token::Use(value) => match value {
            Value::Block(_) => Style::Label,
            Value::Global(_) => Style::Global,
            Value::Const(_) => Style::Literal,
            Value::Inst(_) | Value::Arg(_) => Style::Value,
        },
    }
}
