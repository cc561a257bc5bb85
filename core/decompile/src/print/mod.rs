//! The printer. It writes lines of tokens, which serve a file and the page alike.

mod expressions;
mod file;
mod functions;
mod globals;
mod literals;
mod statements;
mod types;

use cranelift_entity::SecondaryMap;
use liftlab_ir::{Global, Inst, Map, Module, OrderedMap, OrderedSet, Set, Span, Token, Type};

pub(crate) use self::file::print;
use crate::graph::BlockId;
use crate::syntax::{CType, VariableId, Variables};
use crate::unit::Unit;
use crate::{Line, names};

const INDENT: &str = "  ";

/// What has been mentioned, and so must be defined further up.
#[derive(Default)]
struct Needs {
    globals: OrderedSet<Global>,
    structs: OrderedMap<Type, String>,
    unaligned: OrderedSet<CType>,
    helpers: OrderedSet<String>,
    has_bool: bool,
    /// Whether floats are multiplied, which a compiler may fuse with an addition.
    has_float_product: bool,
}

/// The names of the function at hand. No variable hides another, or a global that the function mentions.
#[derive(Default)]
struct Locals {
    variables: Variables,
    names: SecondaryMap<VariableId, String>,
    taken: Set<String>,
    /// Those in scope, the latest last.
    declared: Vec<VariableId>,
    /// For each name that was wanted, the number from which to look for a free one.
    numbers: Map<String, usize>,
    labels: Map<BlockId, usize>,
}

struct Printer<'u, 'm> {
    module: &'m Module,
    unit: &'u Unit<'m>,
    lines: Vec<Line>,
    line: Line,
    depth: usize,
    /// The global that is being defined.
    owner: Option<Global>,
    needs: Needs,
    locals: Locals,
    global_names: Map<Global, String>,
    field_names: Map<Type, Vec<String>>,
    /// The names that were made up for globals and structs.
    invented: Set<String>,
}

impl<'u, 'm> Printer<'u, 'm> {
    fn new(unit: &'u Unit<'m>) -> Self {
        Printer {
            module: unit.module,
            unit,
            lines: Vec::new(),
            line: Line::default(),
            depth: 0,
            owner: None,
            needs: Needs::default(),
            locals: Locals::default(),
            global_names: Map::default(),
            field_names: Map::default(),
            invented: Set::default(),
        }
    }

    fn text(&mut self, text: &str) {
        if self.line.text.is_empty() {
            self.line.text = INDENT.repeat(self.depth);
        }
        self.line.text.push_str(text);
    }

    fn token(&mut self, token: Token, text: &str) {
        self.text(text);
        let end = self.line.text.len();
        self.line.spans.push(Span { range: end - text.len()..end, token });
    }

    /// A word that steers control.
    fn control(&mut self, word: &str) {
        self.token(Token::Opcode, word);
    }

    /// Any other keyword, with the space after it.
    fn keyword(&mut self, word: &str) {
        self.token(Token::Keyword, word);
        self.text(" ");
    }

    /// Only printable ASCII goes into a comment, and nothing that could end it or carry it on to the next line.
    fn comment(&mut self, text: &str) {
        let safe: String =
            text.chars().map(|c| if matches!(c, ' '..='~') && !matches!(c, '\\' | '?') { c } else { '_' }).collect();
        self.token(Token::Metadata, &format!("// {safe}"));
    }

    fn serve(&mut self, insts: &[Inst]) {
        self.line.insts.extend(insts);
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        self.lines.push(Line { global: self.owner, ..line });
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    /// A name like the wanted one that nothing in the file has.
    fn invent(&mut self, wanted: &str, prefix: &str) -> String {
        let is_free = |name: &String| {
            !self.invented.contains(&format!("{prefix}{name}"))
                && (!prefix.is_empty() || self.module.find_global(name).is_none())
        };
        let numbered = (self.invented.len()..).map(|number| format!("{wanted}_{number}"));
        let name = [wanted.to_owned()].into_iter().chain(numbered).find(is_free).expect("there are endless numbers");
        self.invented.insert(format!("{prefix}{name}"));
        name
    }

    fn global_name(&mut self, global: Global) -> String {
        if let Some(known) = self.global_names.get(&global) {
            return known.clone();
        }
        let own = self.module.name_text(global);
        let name = if self.unit.impostors.contains(&global) {
            self.invent(&format!("own_{own}"), "")
        } else if names::is_identifier(own) {
            own.to_owned()
        } else {
            self.invent(&names::identifier(own, "unnamed"), "")
        };
        self.global_names.insert(global, name.clone());
        name
    }

    fn global(&mut self, global: Global, token: Token) {
        self.needs.globals.insert(global);
        let name = self.global_name(global);
        self.token(token, &name);
    }
}
