//! What `__attribute__`, `_Alignas` and `asm("name")` say about a declaration.

use liftlab_ir::Align;

use crate::token::Token;

#[derive(Clone, Default)]
pub(crate) struct Attributes<'a> {
    pub align: Option<Align>,
    pub flags: Marks,
    /// Most declarations have none of these.
    pub rare: Option<Box<Rare<'a>>>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Marks: u16 {
        const PACKED = 1;
        const WEAK = 1 << 1;
        const USED = 1 << 2;
        const NO_INLINE = 1 << 3;
        const ALWAYS_INLINE = 1 << 4;
        const NO_RETURN = 1 << 5;
        const RETURNS_TWICE = 1 << 6;
        const GNU_INLINE = 1 << 7;
        const HIDDEN = 1 << 8;
    }
}

#[derive(Clone, Default)]
pub(crate) struct Rare<'a> {
    /// The name for the linker.
    pub symbol: Option<String>,
    pub alias: Option<String>,
    pub section: Option<String>,
    pub cleanup: Option<Token<'a>>,
    /// These two are priorities.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
}

impl<'a> Attributes<'a> {
    pub fn rare_mut(&mut self) -> &mut Rare<'a> {
        self.rare.get_or_insert_default()
    }

    pub fn symbol(&self) -> Option<&str> {
        self.rare.as_ref()?.symbol.as_deref()
    }

    pub fn alias(&self) -> Option<&str> {
        self.rare.as_ref()?.alias.as_deref()
    }

    pub fn add(&mut self, other: &Attributes<'a>) {
        self.align = self.align.max(other.align);
        self.flags |= other.flags;
        let Some(more) = other.rare.clone() else { return };
        let rare = self.rare_mut();
        rare.symbol = more.symbol.or(rare.symbol.take());
        rare.alias = more.alias.or(rare.alias.take());
        rare.section = more.section.or(rare.section.take());
        rare.cleanup = more.cleanup.or(rare.cleanup);
        rare.constructor = more.constructor.or(rare.constructor);
        rare.destructor = more.destructor.or(rare.destructor);
    }
}

pub(crate) const MARKS: [(&str, Marks); 8] = [
    ("packed", Marks::PACKED),
    ("weak", Marks::WEAK),
    ("used", Marks::USED),
    ("noinline", Marks::NO_INLINE),
    ("always_inline", Marks::ALWAYS_INLINE),
    ("noreturn", Marks::NO_RETURN),
    ("returns_twice", Marks::RETURNS_TWICE),
    ("gnu_inline", Marks::GNU_INLINE),
];

pub(crate) const WITH_ARGUMENTS: [&str; 7] =
    ["aligned", "alias", "section", "cleanup", "constructor", "destructor", "visibility"];

/// A program means the same without these: they are advice, promises, or conventions that x86-64 does not tell apart.
pub(crate) const INERT: &[&str] = &[
    "access",
    "alloc_align",
    "alloc_size",
    "artificial",
    "assume_aligned",
    "cdecl",
    "cold",
    "const",
    "counted_by",
    "deprecated",
    "designated_init",
    "externally_visible",
    "fallthrough",
    "fastcall",
    "flatten",
    "format",
    "format_arg",
    "hot",
    "leaf",
    "malloc",
    "may_alias",
    "minsize",
    "no_builtin",
    "no_icf",
    "no_instrument_function",
    "no_sanitize",
    "no_sanitize_address",
    "no_stack_protector",
    "noclone",
    "nocommon",
    "nodebug",
    "noescape",
    "noipa",
    "nonnull",
    "nonstring",
    "noplt",
    "nothrow",
    "optimize",
    "optnone",
    "pure",
    "regparm",
    "returns_nonnull",
    "sentinel",
    "stdcall",
    "sysv_abi",
    "target",
    "tls_model",
    "unused",
    "warn_unused_result",
    "warning",
];

/// Any attribute may be written as `__name__`.
pub(crate) fn plain_name(name: &str) -> &str {
    name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(name)
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    MARKS.iter().map(|mark| mark.0).chain(WITH_ARGUMENTS).chain(INERT.iter().copied())
}

pub(crate) fn is_known(name: &str) -> bool {
    names().any(|known| known == plain_name(name))
}
