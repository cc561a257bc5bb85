//! Lines of text, each with what is needed to colour it, align it and follow it.

use std::fmt::{Display, Write};
use std::ops::Range;

use liftlab_analysis::LoopForest;
use liftlab_ir::{self as ir, DomTree, Global, Inst, LineContent, Map, Module, Numbering, Printer, Token, Value};

use super::colour::colour;
use crate::format::Action;
use crate::history::{Heritage, Step, Timeline};
use crate::protocol::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Bytes,
    Instructions,
    MicroOps,
    Ir,
    /// IR that is shown as C.
    C,
}

impl Language {
    pub(crate) fn of(step: &Step) -> Self {
        match step.action {
            Action::Load { .. } => Language::Bytes,
            Action::Disassemble { .. } => Language::Instructions,
            Action::Translate => Language::MicroOps,
            _ => Language::Ir,
        }
    }
}

/// What a line of IR shows, and which of that thing's lines it is.
pub(super) type Identity = (LineContent, u32);

pub(crate) struct Listing {
    pub language: Language,
    pub text: String,
    pub(super) lines: Vec<Line>,
    /// Which of the trace's modules it was printed from. Handles mean something only within one.
    pub module: Option<usize>,
    pub(super) tokens: Vec<ir::Span>,
    pub(super) blocks: Vec<Section>,
    /// The place of each instruction in the function, if facts can be laid over the listing.
    pub(super) positions: Map<Inst, usize>,
}

/// The lines of one block.
pub(super) struct Section {
    pub name: String,
    pub first_line: usize,
    /// Its function, if it heads a loop.
    pub loop_of: Option<String>,
    /// The block itself, if its first line is where a loop's menu would go.
    pub block: Option<ir::Block>,
}

impl Section {
    pub(super) fn new(name: String, first_line: usize) -> Self {
        Section { name, first_line, loop_of: None, block: None }
    }
}

/// A part of a line in one style.
pub(super) struct Piece<'a> {
    pub style: Style,
    pub text: &'a str,
    pub value: Option<Value>,
}

#[derive(Default)]
pub(crate) struct Line {
    pub(super) text: Range<usize>,
    pub(super) tokens: Range<usize>,
    pub(super) identity: Option<Identity>,
    /// The guest addresses that it stands for or serves.
    pub addresses: Range<u64>,
    /// The bytes of C that it serves.
    pub(super) source: Range<u32>,
    /// The earliest instruction that this one descends from, with its module.
    pub(super) root: Option<(usize, Inst)>,
    pub(super) copy: u32,
    /// An index into the listing's blocks.
    pub(super) block: Option<u32>,
    /// Of a line of C, a line without text for each instruction that it stands for.
    pub(super) parts: Vec<Line>,
}

impl Listing {
    pub(crate) fn new(language: Language) -> Self {
        let (text, lines, module, tokens, blocks) = Default::default();
        Listing { language, text, lines, module, tokens, blocks, positions: Map::default() }
    }

    /// One function of a module, or all of the module, with the numbers that values keep from step to step.
    pub(crate) fn of_timeline(timeline: &Timeline, function: Option<&str>) -> Self {
        let module: &Module = &timeline.editor;
        let printer = Printer::new(module, Numbering::Stable).with_tokens();
        let printed = match function.map(|name| crate::passes::find_function(module, name)) {
            Some(Some(function)) => printer.global(function),
            Some(None) => return Listing::new(Language::Ir),
            None => printer.module(),
        };
        let (mut lines, mut blocks) = (Vec::<Line>::with_capacity(printed.lines.len()), Vec::new());
        for line in printed.lines {
            let repeated = lines.last().and_then(|last| last.identity).filter(|last| last.0 == line.subject);
            let identity =
                (line.subject != LineContent::Other).then(|| (line.subject, repeated.map_or(0, |last| last.1 + 1)));
            let mut entry = Line::default();
            match line.subject {
                LineContent::Block(block) => {
                    blocks.push(Section { block: Some(block), ..Section::new(module.show(block), lines.len()) });
                }
                LineContent::Inst(inst) => entry = Line::of_inst(timeline, inst),
                _ => {}
            }
            let entry = Line { text: line.range, tokens: line.spans, identity, ..entry };
            let is_in_block = matches!(line.subject, LineContent::Block(_) | LineContent::Inst(_));
            lines.push(Line { block: (blocks.len() as u32).checked_sub(1).filter(|_| is_in_block), ..entry });
        }
        Listing {
            language: Language::Ir,
            text: printed.text,
            lines,
            module: Some(timeline.id),
            tokens: printed.spans,
            blocks,
            positions: Map::default(),
        }
    }

    /// Notes the place of each instruction of the function that was listed.
    pub(crate) fn number_instructions(&mut self, module: &Module, function: Option<&str>) {
        if let Some(function) = function.and_then(|name| crate::passes::find_function(module, name)) {
            self.positions = module.body(function).zip(0..).collect();
        }
    }

    /// Notes which blocks head a loop. The module is the one that was listed, and is valid.
    pub(crate) fn find_loops(&mut self, module: &Module) {
        let mut known: Option<(Global, LoopForest)> = None;
        for section in &mut self.blocks {
            let Some(block) = section.block else { continue };
            let Some(function) = module.function_of(block) else { continue };
            known.take_if(|known| known.0 != function);
            let find = || (function, LoopForest::new(module, &DomTree::new(module, function)));
            let (_, forest) = known.get_or_insert_with(find);
            section.loop_of = forest.with_header(block).map(|_| crate::passes::function_name(module, function));
        }
    }

    /// A recorded text. Of IR, only the definition of `function` is kept, if it can be found.
    pub(crate) fn of_text(text: &str, language: Language, function: Option<&str>) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let range = function.and_then(|name| definition(&lines, name)).unwrap_or(0..lines.len());
        let mut listing = Listing::new(language);
        lines[range].iter().for_each(|line| listing.push(line));
        listing
    }

    pub(super) fn push(&mut self, text: impl Display) {
        self.push_at(0..0, text);
    }

    pub(super) fn push_at(&mut self, addresses: Range<u64>, text: impl Display) {
        let start = self.text.len();
        write!(self.text, "{text}").expect("a string takes any text");
        let block = (self.blocks.len() as u32).checked_sub(1).filter(|_| !addresses.is_empty());
        self.lines.push(Line { text: start..self.text.len(), addresses, block, ..Line::default() });
        self.text.push('\n');
    }

    pub(super) fn text_of(&self, line: &Line) -> &str {
        &self.text[line.text.clone()]
    }

    /// What counts when lines are compared. A line of C that is only indented anew has not changed.
    pub(super) fn code_of(&self, line: &Line) -> &str {
        if self.language == Language::C { self.text_of(line).trim_start() } else { self.text_of(line) }
    }

    /// Begins a block of machine code with the next line.
    pub(super) fn begin_block(&mut self, name: String) {
        self.blocks.push(Section::new(name, self.lines.len()));
    }

    /// The whole of a line.
    pub(super) fn pieces(&self, line: &Line) -> Vec<Piece<'_>> {
        let piece = |style, text| Piece { style, text, value: None };
        if self.module.is_none() {
            return colour(self.text_of(line), self.language)
                .into_iter()
                .map(|(style, text)| piece(style, text))
                .collect();
        }
        let mut pieces: Vec<Piece> = Vec::new();
        let mut done = line.text.start;
        for token in &self.tokens[line.tokens.clone()] {
            if token.range.start >= done {
                let value =
                    if let Token::Definition(value) | Token::Use(value) = token.token { Some(value) } else { None };
                let between = &self.text[done..token.range.start];
                // Each piece costs the browser time, so a space goes with the word before it, unless that is a value.
                match pieces.last_mut() {
                    Some(last)
                        if between == " " && matches!(last.style, Style::Opcode | Style::Keyword | Style::Type) =>
                    {
                        last.text = &self.text[done - last.text.len()..token.range.start];
                    }
                    _ => pieces.push(piece(Style::Plain, between)),
                }
                pieces.push(Piece { value, ..piece(style(token.token), &self.text[token.range.clone()]) });
                done = token.range.end;
            }
        }
        pieces.push(piece(Style::Plain, &self.text[done..line.text.end]));
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }

    pub(super) fn has_token(&self, line: &Line, token: Token) -> bool {
        self.tokens[line.tokens.clone()].iter().any(|span| span.token == token)
    }

    /// The argument or the instruction that a span names.
    pub(crate) fn value_at(&self, line: &Line, span: usize) -> Option<Value> {
        self.pieces(line).get(span)?.value.filter(|value| matches!(value, Value::Arg(_) | Value::Inst(_)))
    }

    pub(crate) fn users(&self, value: Value) -> impl Iterator<Item = Inst> {
        self.lines.iter().filter(move |line| self.has_token(line, Token::Use(value))).flat_map(Line::insts)
    }

    pub(crate) fn line_of(&self, inst: Inst) -> Option<&Line> {
        self.lines.iter().flat_map(Line::parts_or_self).find(|line| line.inst() == Some(inst))
    }

    /// For each piece of a line, the address of the byte that it is, if it is one.
    pub(crate) fn byte_addresses(&self, line: &Line) -> Vec<Option<u64>> {
        let mut addresses = line.addresses.clone().filter(|_| self.language == Language::Bytes);
        let is_byte =
            |piece: &Piece| piece.style == Style::Plain && piece.text.starts_with(|c: char| c.is_ascii_hexdigit());
        self.pieces(line).iter().map(|piece| if is_byte(piece) { addresses.next() } else { None }).collect()
    }
}

impl Line {
    /// What is known of an instruction, without any text.
    pub(super) fn of_inst(timeline: &Timeline, inst: Inst) -> Self {
        let Heritage { root, place } = timeline.heritage(inst);
        let copy = timeline.editor.origin(inst).copy;
        let mut line = Line { identity: Some((LineContent::Inst(inst), 0)), root: Some(root), copy, ..Line::default() };
        match place {
            ir::InputLocation::Guest(address) => line.addresses = address..address.saturating_add(1),
            ir::InputLocation::Compiled { start, end, .. } => line.source = start..end,
            ir::InputLocation::Source { .. } | ir::InputLocation::Unknown => {}
        }
        line
    }

    /// The parts of a line of C, or else the line itself.
    pub(super) fn parts_or_self(&self) -> &[Line] {
        if self.parts.is_empty() { std::slice::from_ref(self) } else { &self.parts }
    }

    /// All the instructions that it stands for, the main one first.
    pub(crate) fn insts(&self) -> impl Iterator<Item = Inst> {
        self.parts_or_self().iter().filter_map(Line::inst)
    }

    /// Its main instruction.
    pub(crate) fn inst(&self) -> Option<Inst> {
        if let Some((LineContent::Inst(inst), _)) = self.identity { Some(inst) } else { None }
    }
}

/// The lines that define a function. A record comes from a link, and could hide a decoy in a string or a comment, to be
/// shown beside the real function's verdict. So a text is cut only if each of its lines stands for itself.
fn definition(lines: &[&str], name: &str) -> Option<Range<usize>> {
    let code = |line: &&str| -> Option<String> {
        let (mut is_quoted, mut code) = (false, String::new());
        for character in line.chars() {
            match character {
                '"' => is_quoted = !is_quoted,
                ';' if !is_quoted => break,
                _ if !is_quoted => code.push(character),
                _ => {}
            }
        }
        (!is_quoted && !code.contains("/*") && !line.contains('\r')).then_some(code)
    };
    let code: Vec<String> = lines.iter().map(code).collect::<Option<_>>()?;
    let names_it = |line: &&str| {
        let (head, rest) = line.split_once('@').unwrap_or_default();
        let is_first = head.starts_with("define ") && !head.contains(['"', ';']);
        is_first && (rest.starts_with(&format!("{name}(")) || rest.starts_with(&format!("\"{name}\"(")))
    };
    let (first, mut depth) = (lines.iter().position(names_it)?, 0);
    let closes = |index: &usize| {
        depth += code[*index].matches('{').count() as isize - code[*index].matches('}').count() as isize;
        depth <= 0 && lines[*index] == "}"
    };
    Some(first..(first..lines.len()).find(closes)? + 1)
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
