//! The headers of functions, variables and aliases.

use crate::{Align, Arg, Attachments, AttributeSet, Attributes, Symbol, Type, Value};

keywords! {
    Linkage {
        External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }

    /// Whether the linker may pick another definition, with another meaning.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::LinkOnce | Linkage::Weak | Linkage::Common | Linkage::ExternWeak)
    }
}

/// Everything about a global but its name and its blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct GlobalData {
    pub kind: GlobalKind,
    /// The type of a variable's contents, or a function's signature.
    pub ty: Type,
    /// The type of the global as an operand: a pointer into its address space.
    pub pointer: Type,
    pub linkage: Linkage,
    /// The words after the linkage, as written: `dso_local`, `hidden`, `thread_local(initialexec)`.
    pub qualifiers: Vec<Symbol>,
    /// `unnamed_addr` or `local_unnamed_addr`.
    pub unnamed_addr: Option<&'static str>,
    pub align: Option<Align>,
    pub comdat: Option<Symbol>,
    /// Other properties, with their strings if they have any: `section ".text"`, `gc "shadow"`, `sanitize_memtag`.
    pub properties: Vec<(&'static str, Option<Symbol>)>,
    pub attachments: Attachments,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlobalKind {
    Variable {
        constant: bool,
        externally_initialized: bool,
        initializer: Option<Value>,
        attributes: AttributeSet,
    },
    Function(FunctionData),
    Alias(Value),
    /// The value is the resolver.
    IFunc(Value),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FunctionData {
    pub args: Vec<Arg>,
    /// As written; `None` for the C convention.
    pub convention: Option<Symbol>,
    pub attributes: Attributes,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
    pub personality: Option<Value>,
}

impl GlobalData {
    /// An external global with no further properties.
    pub fn new(ty: Type, kind: GlobalKind) -> Self {
        Self {
            kind,
            ty,
            pointer: Type::PTR,
            linkage: Linkage::External,
            qualifiers: Vec::new(),
            unnamed_addr: None,
            align: None,
            comdat: None,
            properties: Vec::new(),
            attachments: Attachments::NONE,
        }
    }

    /// A variable, which is only declared if it has no initializer.
    pub fn variable(ty: Type, initializer: Option<Value>, constant: bool) -> Self {
        let attributes = AttributeSet::EMPTY;
        Self::new(ty, GlobalKind::Variable { constant, externally_initialized: false, initializer, attributes })
    }

    pub fn as_function(&self) -> Option<&FunctionData> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn as_function_mut(&mut self) -> Option<&mut FunctionData> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    pub fn initializer(&self) -> Option<Value> {
        if let GlobalKind::Variable { initializer, .. } = self.kind { initializer } else { None }
    }

    /// The contents of a variable that holds the same in every run, at all times.
    pub fn constant_contents(&self) -> Option<Value> {
        let fixed = matches!(self.kind, GlobalKind::Variable { constant: true, externally_initialized: false, .. });
        self.initializer().filter(|_| fixed && !self.linkage.is_interposable())
    }

    /// The constants that the header mentions.
    pub fn constants(&self) -> impl Iterator<Item = Value> {
        let constants = match self.kind {
            GlobalKind::Variable { initializer, .. } => [initializer, None, None],
            GlobalKind::Function(ref function) => [function.prefix, function.prologue, function.personality],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        constants.into_iter().flatten()
    }
}
