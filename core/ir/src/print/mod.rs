//! The printer. One traversal serves files and the page: it writes text, and can note what each piece of it is.

mod globals;
mod instructions;
mod references;
mod values;

use std::ops::Range;

use cranelift_entity::SecondaryMap;

pub use self::references::{Reach, referenced_globals};
use crate::{AttributeSet, Block, Global, Inst, Map, Module, Name, Node, OrderedSet, Set, Type, Value};

/// How values without a name are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// Numbered in order, as LLVM requires.
    Consecutive,
    /// With the numbers that they have had all along, so that a diff shows only what changed.
    Stable,
    /// As `%arg0`, `bb3` and `%tmp5`, after their stable numbers. Hints need this.
    Named,
}

/// What a piece of text is. Spaces and punctuation are no tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Opcode,
    Keyword,
    Type,
    /// A number, or a constant such as `null`.
    Literal,
    String,
    Metadata,
    Definition(Value),
    Use(Value),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// Byte offsets into the listing's text.
    pub range: Range<usize>,
    pub token: Token,
}

/// What a line shows. An instruction such as `switch` has several lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineContent {
    /// A variable, an alias, or the first line of a function.
    Global(Global),
    /// The closing brace of a function.
    End(Global),
    Block(Block),
    Inst(Inst),
    /// An empty line, or one about the module: its target, a type, attributes or metadata.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Byte offsets into the listing's text, without the line break.
    pub range: Range<usize>,
    /// Indices into the listing's spans.
    pub spans: Range<usize>,
    pub subject: LineContent,
}

/// Printed IR. The lines and spans are empty unless they were asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub text: String,
    pub lines: Vec<Line>,
    pub spans: Vec<Span>,
}

/// A module as LLVM reads it.
pub fn print(module: &Module) -> String {
    Printer::new(module, Numbering::Consecutive).module().text
}

/// Prints a module or a part of one.
pub struct Printer<'a> {
    module: &'a Module,
    numbering: Numbering,
    with_tokens: bool,
    /// The functions whose bodies are left out.
    declared: Set<Global>,
    out: Listing,
    /// For consecutive numbering: the numbers that differ from the stable ones.
    renumbered: Map<Value, u32>,
    /// The spelling of each type that has been written, and an empty one for the others.
    spelt_types: SecondaryMap<Type, Box<str>>,
    /// What has been mentioned, and so must be defined at the end.
    groups: OrderedSet<AttributeSet>,
    nodes: OrderedSet<Node>,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, numbering: Numbering) -> Self {
        let (out, renumbered, spelt_types, groups, nodes) = Default::default();
        Self {
            module,
            numbering,
            with_tokens: false,
            declared: Set::default(),
            out,
            renumbered,
            spelt_types,
            groups,
            nodes,
        }
    }

    /// Fills in the lines and spans of the listing too.
    pub fn with_tokens(self) -> Self {
        Self { with_tokens: true, ..self }
    }

    /// Writes some functions as if they were defined elsewhere.
    pub fn declaring(self, declared: Set<Global>) -> Self {
        Self { declared, ..self }
    }

    pub fn module(self) -> Listing {
        let globals = self.module.globals();
        self.excerpt(globals)
    }

    /// A module with only these globals. It is valid if they include all their [`referenced_globals`].
    pub fn excerpt(mut self, globals: &[Global]) -> Listing {
        self.write_module(globals, |_| {});
        self.out
    }

    /// A valid module with one function and what that refers to, in which no other function has a body.
    pub fn function_alone(self, function: Global) -> Listing {
        let globals = referenced_globals(self.module, &[function]);
        let others = globals.iter().copied().filter(|&global| global != function).collect();
        self.declaring(others).excerpt(&globals)
    }

    /// The whole module, a piece at a time, so that its text is never all in memory.
    pub fn module_in_pieces(mut self, mut take: impl FnMut(&str)) {
        const PIECE: usize = 1 << 16;
        self.with_tokens = false;
        self.write_module(self.module.globals(), |text| {
            if text.len() > PIECE {
                // The last line breaks stay, since they tell whether a paragraph has ended.
                let end = text.floor_char_boundary(text.len() - 2);
                take(&text[..end]);
                text.drain(..end);
            }
        });
        take(&self.out.text);
    }

    /// One function or variable, without what it refers to.
    pub fn global(mut self, global: Global) -> Listing {
        self.write_global(global);
        self.out
    }

    /// A value as an operand, without its type.
    pub fn value(mut self, value: Value) -> String {
        self.renumber_around(value);
        self.write_value(value);
        self.out.text
    }

    /// An instruction on one line, without its attachments.
    pub fn inst(mut self, inst: Inst) -> String {
        self.renumber_around(inst.into());
        self.write_inst(inst);
        self.out.text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// Stable numbers need nothing of the function, which the reader may not have finished yet.
    fn renumber_around(&mut self, value: Value) {
        if let Some(function) = self.module.function_of(value).filter(|_| self.numbering == Numbering::Consecutive) {
            self.renumber(self.module.locals(function));
        }
    }

    fn renumber(&mut self, values: impl Iterator<Item = Value>) {
        if self.numbering == Numbering::Consecutive {
            let module = self.module;
            let unnamed = values.filter_map(|value| match module.name(value)? {
                Name::Number(stable) => Some((value, stable)),
                Name::Text(_) => None,
            });
            let moved = unnamed.zip(0..).filter(|&((_, stable), number)| stable != number);
            self.renumbered.extend(moved.map(|((value, _), number)| (value, number)));
        }
    }

    #[inline(always)]
    fn text(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    fn number(&mut self, number: impl itoa::Integer) {
        match itoa::Buffer::new().format(number) {
            // Most numbers have one digit, which is not worth a call to copy.
            digit if digit.len() == 1 => self.out.text.push(char::from(digit.as_bytes()[0] & 0x7f)),
            digits => self.text(digits),
        }
    }

    #[inline(always)]
    fn token(&mut self, token: Token, write: impl FnOnce(&mut Self)) {
        let start = self.out.text.len();
        write(self);
        if self.with_tokens {
            self.out.spans.push(Span { range: start..self.out.text.len(), token });
        }
    }

    #[inline(always)]
    fn word(&mut self, token: Token, word: &str) {
        self.token(token, |printer| printer.text(word));
    }

    /// A keyword, after a space.
    #[inline(always)]
    fn keyword(&mut self, word: &str) {
        self.text(" ");
        self.word(Token::Keyword, word);
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    fn end_line(&mut self, subject: LineContent) {
        if self.with_tokens {
            let (start, first_span) = self.out.lines.last().map_or((0, 0), |last| (last.range.end + 1, last.spans.end));
            let (range, spans) = (start..self.out.text.len(), first_span..self.out.spans.len());
            self.out.lines.push(Line { range, spans, subject });
        }
        self.text("\n");
    }

    /// Ends a paragraph, unless one has just ended.
    fn blank_line(&mut self) {
        if !self.out.text.is_empty() && !self.out.text.ends_with("\n\n") {
            self.end_line(LineContent::Other);
        }
    }
}

/// Short forms for messages, with stable numbers.
impl Module {
    /// `%sum`, `@kernel` or `42`.
    pub fn show(&self, value: impl Into<Value>) -> String {
        Printer::new(self, Numbering::Stable).value(value.into())
    }

    /// `%next = add nsw i64 %i, 1`.
    pub fn show_inst(&self, inst: Inst) -> String {
        Printer::new(self, Numbering::Stable).inst(inst)
    }

    pub fn show_type(&self, ty: Type) -> String {
        let mut printer = Printer::new(self, Numbering::Stable);
        printer.write_type(ty);
        printer.out.text
    }
}
