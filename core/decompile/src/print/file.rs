//! A whole file: what it needs from the compiler, then structs, declarations, variables and functions.

use liftlab_ir::{Global, GlobalKind, Linkage, Map, OrderedSet, Set, Token, Type};

use super::Printer;
use crate::refusal::{Reason, Result};
use crate::syntax::CType;
use crate::translate::Function;
use crate::unit::Unit;
use crate::{Decompiled, Extent, Line, Refusal};

const FLAGS: &str = "As in the IR, memory has no types and addresses are numbers: -fno-strict-aliasing -fwrapv-pointer";

/// What the file defines for itself if it is used.
const HELPERS: &[(&str, &[&str])] = &[
    ("MIN", &["#define MIN(a, b) ((a) < (b) ? (a) : (b))"]),
    ("MAX", &["#define MAX(a, b) ((a) > (b) ? (a) : (b))"]),
    (
        "copy_volatile",
        &[
            "static void copy_volatile(void *to, const void *from, unsigned long long count) {",
            "  for (unsigned long long i = 0; i < count; i++)",
            "    ((volatile char *)to)[i] = ((const volatile char *)from)[i];",
            "}",
        ],
    ),
    (
        "fill_volatile",
        &[
            "static void fill_volatile(void *to, char byte, unsigned long long count) {",
            "  for (unsigned long long i = 0; i < count; i++)",
            "    ((volatile char *)to)[i] = byte;",
            "}",
        ],
    ),
];

/// The lines that define a global, and the globals that they mention.
struct Definition {
    lines: Vec<Line>,
    mentions: OrderedSet<Global>,
}

struct File<'u, 'm> {
    printer: Printer<'u, 'm>,
    definitions: Map<Global, Definition>,
    mentioned: OrderedSet<Global>,
    refusals: Vec<Refusal>,
}

/// `functions` are translated as they are asked for, so that only one tree is in memory at a time.
pub(crate) fn print(
    unit: &Unit,
    functions: &mut dyn Iterator<Item = (Global, Result<Function>)>,
    extent: Extent,
) -> Decompiled {
    let module = unit.module;
    let mut file = File {
        printer: Printer::new(unit),
        definitions: Map::default(),
        mentioned: OrderedSet::default(),
        refusals: Vec::new(),
    };
    for (global, function) in functions {
        file.define(global, |printer| function.map(|function| printer.function(function)));
    }
    if let Extent::Body(function) = extent {
        let lines = file.definitions.remove(&function).map_or_else(Vec::new, |definition| definition.lines);
        return Decompiled { lines, refusals: file.refusals, renamed: Vec::new() };
    }
    if extent == Extent::Module {
        // A private string is written where it is used, and the lists of constructors as attributes.
        let is_own =
            |&&global: &&Global| unit.as_string(global).is_none() && !module.name_text(global).starts_with("llvm.");
        let is_defined = |&&global: &&Global| {
            module.global(global).initializer().is_some()
                || matches!(module.global(global).kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_))
        };
        file.mentioned.extend(module.globals().iter().filter(is_own).filter(is_defined));
        if !module.assembly().is_empty() {
            file.refusals.push(Refusal { global: None, reason: Reason::Feature("the module's own assembly") });
        }
    }
    file.define_variables(extent);
    file.assemble(extent)
}

impl<'u, 'm> File<'u, 'm> {
    fn define(&mut self, global: Global, write: impl FnOnce(&mut Printer<'u, 'm>) -> Result<()>) {
        let printer = &mut self.printer;
        printer.owner = Some(global);
        if let Err(reason) = write(printer) {
            let name = printer.global_name(global);
            printer.comment(&format!("{name} is left out: {reason}."));
            printer.end_line();
            self.refusals.push(Refusal { global: Some(global), reason });
        }
        printer.owner = None;
        let mentions = std::mem::take(&mut printer.needs.globals);
        self.mentioned.extend(&mentions);
        self.definitions.insert(global, Definition { lines: std::mem::take(&mut printer.lines), mentions });
    }

    /// Each initializer may mention more variables.
    fn define_variables(&mut self, extent: Extent) {
        let module = self.printer.module;
        let mut next = 0;
        while let Some(&global) = self.mentioned.get_index(next) {
            next += 1;
            let data = module.global(global);
            match (&data.kind, data.initializer()) {
                _ if data.linkage == Linkage::AvailableExternally => {}
                (_, Some(initializer)) => self.define(global, |printer| printer.global_variable(global, initializer)),
                (&GlobalKind::Alias(target), _) if extent == Extent::Module => {
                    self.define(global, |printer| printer.alias(global, target))
                }
                (GlobalKind::IFunc(_), _) => self.define(global, |_| Err(Reason::Feature("an `ifunc`"))),
                _ => {}
            }
        }
    }

    fn assemble(mut self, extent: Extent) -> Decompiled {
        let module = self.printer.module;
        let is_function = |global: &Global| module.global(*global).as_function().is_some();
        let (functions, variables): (Vec<Global>, Vec<Global>) = module
            .globals()
            .iter()
            .copied()
            .filter(|global| self.definitions.contains_key(global))
            .partition(is_function);
        let refused: Set<Global> = self.refusals.iter().filter_map(|refusal| refusal.global).collect();
        // What is mentioned before it is defined is announced first. So is a function whose symbol C cannot spell.
        let mut defined: Set<Global> = Set::default();
        let mut early: Set<Global> = Set::default();
        for &global in variables.iter().chain(&functions) {
            let needs_symbol = is_function(&global) && self.printer.needs_symbol(global);
            if !refused.contains(&global) && !needs_symbol {
                defined.insert(global);
            }
            early.extend(self.definitions[&global].mentions.iter().filter(|mentioned| !defined.contains(mentioned)));
        }
        for &global in module.globals().iter().filter(|global| early.contains(global)) {
            // A local one that is left out stays `static`, so that no other file's can take its place.
            self.printer.announce(
                global,
                self.definitions.contains_key(&global) && (extent == Extent::Module || !refused.contains(&global)),
            );
        }
        let announcements = std::mem::take(&mut self.printer.lines);
        let mut lines_of =
            |global: &Global| self.definitions.remove(global).map_or_else(Vec::new, |definition| definition.lines);
        let variables: Vec<Line> = variables.iter().flat_map(&mut lines_of).collect();
        let functions: Vec<Vec<Line>> = functions.iter().map(lines_of).collect();
        let structs = self.printer.structs();
        let mut paragraphs = vec![self.printer.preamble()];
        paragraphs.extend(structs.into_iter().chain([announcements, variables]).chain(functions));
        let mut lines = Vec::new();
        for paragraph in paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()) {
            lines.extend((!lines.is_empty()).then(Line::default));
            lines.extend(paragraph);
        }
        let mut renamed = Vec::new();
        for &global in self.mentioned.iter().filter(|&&global| module.global(global).linkage.is_local()) {
            let name = self.printer.global_name(global);
            if name != module.name_text(global) {
                renamed.push((global, name));
            }
        }
        Decompiled { lines, refusals: self.refusals, renamed }
    }
}

impl Printer<'_, '_> {
    /// Each after those that it holds.
    fn structs(&mut self) -> Vec<Vec<Line>> {
        let mut written: Set<Type> = Set::default();
        let mut paragraphs = Vec::new();
        let mut pending: Vec<Type> = self.needs.structs.keys().rev().copied().collect();
        while let Some(&ty) = pending.last() {
            let fields: Vec<CType> = (0..self.module.types.member_count(ty).unwrap_or(0))
                .map(|index| self.unit.field_type(ty, index as u32))
                .collect();
            let count = pending.len();
            for field in &fields {
                match *field.innermost() {
                    CType::Struct(inner) if !written.contains(&inner) => pending.push(inner),
                    _ => {}
                }
            }
            if pending.len() == count {
                pending.pop();
                if written.insert(ty) {
                    paragraphs.push(self.struct_definition(ty, &fields));
                }
            }
        }
        paragraphs
    }

    fn struct_definition(&mut self, ty: Type, fields: &[CType]) -> Vec<Line> {
        self.type_name(&CType::Struct(ty));
        self.text(" {");
        self.end_line();
        for (field, index) in fields.iter().zip(0..) {
            self.text(super::INDENT);
            self.declaration(field, &mut |printer| printer.field(ty, index));
            self.text(";");
            self.end_line();
        }
        self.text(if self.unit.dialect.is_packed(ty) { "} __attribute__((packed));" } else { "};" });
        self.end_line();
        std::mem::take(&mut self.lines)
    }

    fn preamble(&mut self) -> Vec<Line> {
        self.comment(FLAGS);
        self.end_line();
        if self.needs.has_float_product {
            self.token(Token::Keyword, "#pragma STDC FP_CONTRACT OFF ");
            self.comment("gcc takes it as -ffp-contract=off");
            self.end_line();
        }
        if self.needs.has_bool {
            self.token(Token::Keyword, "#include <stdbool.h>");
            self.end_line();
        }
        for (_, lines) in HELPERS.iter().filter(|helper| self.needs.helpers.contains(helper.0)).collect::<Vec<_>>() {
            for line in *lines {
                self.text(line);
                self.end_line();
            }
        }
        for ty in std::mem::take(&mut self.needs.unaligned) {
            let name = self.unaligned_name(&ty);
            self.keyword("typedef");
            self.declaration(&ty, &mut |printer| printer.token(Token::Type, &name));
            self.text(" __attribute__((aligned(1)));");
            self.end_line();
        }
        std::mem::take(&mut self.lines)
    }
}
