//! IR as the C that a person would write. This crate is internal: use `liftlab`.
//!
//! A function goes through these stages, each a folder:
//!
//! 1. `import` copies it into a `graph` of scalars, or refuses it.
//! 2. `simplify` moves loops' tests to their starts, and gathers operations into expressions.
//! 3. `variables` finds which values share a variable, its type, and whether C may rely on a value's flags.
//! 4. `translate` makes C's expressions and statements (`syntax`), with the casts that keep the IR's meaning.
//! 5. `structure` arranges those as `if`, `for` and `switch`, and declares the variables.
//! 6. `print` writes lines that know their instructions.
//!
//! ```
//! use liftlab_decompile::{Extent, decompile};
//!
//! let module = liftlab_ir::read("define i32 @half(i32 %x) {\n  %y = sdiv i32 %x, 2\n  ret i32 %y\n}").unwrap().module;
//! let half = module.find_global("half").unwrap();
//! assert_eq!(decompile(&module, Extent::Body(half)).text(), "int half(int x) {\n  return x / 2;\n}\n");
//! ```

mod dialect;
mod graph;
mod import;
pub mod limits;
mod names;
mod print;
mod refusal;
mod simplify;
mod structure;
mod syntax;
mod translate;
mod unit;
mod variables;

use liftlab_ir::{Block, Global, Inst, Linkage, Module, Span};

pub use self::refusal::Reason;

/// How much of a module is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// A file with all of it.
    Module,
    /// A file with one function, the variables that it mentions, and declarations of other functions.
    Alone(Global),
    /// Only that function's lines of such a file.
    Body(Global),
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub text: String,
    /// With offsets into the line's own text. A variable stands for the value that it is named after.
    pub spans: Vec<Span>,
    /// The instructions that it stands for, the main one first. Each instruction of a function is on some line.
    pub insts: Vec<Inst>,
    /// The block of its main instruction, or the header of its loop.
    pub block: Option<Block>,
    /// If it begins a loop, the loop's header.
    pub header: Option<Block>,
    /// The function or the variable that it helps to define.
    pub global: Option<Global>,
}

/// Something that is left out of the C, where a comment says so.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// `None` for what belongs to the module itself.
    pub global: Option<Global>,
    pub reason: Reason,
}

#[derive(Clone, Debug)]
pub struct Decompiled {
    pub lines: Vec<Line>,
    pub refusals: Vec<Refusal>,
    /// The local globals whose names C cannot spell, with the names that they have instead.
    pub renamed: Vec<(Global, String)>,
}

impl Decompiled {
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }
}

/// The module must be valid.
pub fn decompile(module: &Module, extent: Extent) -> Decompiled {
    let functions: Vec<Global> = match extent {
        Extent::Module => module
            .functions()
            .filter(|&function| module.global(function).linkage != Linkage::AvailableExternally)
            .collect(),
        Extent::Alone(function) | Extent::Body(function) => {
            module.has_body(function).then_some(function).into_iter().collect()
        }
    };
    let mut unit = unit::Unit::new(module);
    let prepared: Vec<_> = functions.into_iter().map(|function| (function, unit.prepare(function))).collect();
    let mut returning = variables::Returning::default();
    let mut translated = prepared.into_iter().map(|(function, prepared)| {
        (function, prepared.map(|prepared| translate::translate(&unit, &prepared, &mut returning)))
    });
    print::print(&unit, &mut translated, extent)
}
