//! The IR of liftlab: ours in memory, LLVM's as text. This crate is internal: use `liftlab`.
//!
//! [`read`] makes a [`Module`], which can only be looked at. An [`Editor`] owns one and is the only way to change it,
//! so every change is journalled. [`print`] and [`Printer`] write it back, and [`verify`] says whether it is valid.
//!
//! Instructions, blocks, types and so on are small handles into the module. Their numeric values depend on what was
//! undone, so handles have no order, and nothing may be printed, sorted or stored by them.

#[macro_use]
mod keywords;

pub mod annotations;
mod attributes;
mod constant;
mod data_layout;
mod diagnostic;
mod dominators;
mod edit;
mod effects;
mod entities;
mod global;
mod int;
mod intern;
pub mod limits;
pub mod meaning;
mod metadata;
mod module;
mod op;
mod print;
mod provenance;
mod read;
mod survivors;
mod symbols;
mod table;
mod types;
mod verify;

pub use attributes::{Attribute, AttributeValue, Attributes, CallSiteData, MemoryEffects, ModRef};
pub use constant::{ConstData, ConstExpr};
pub use data_layout::{Align, DataLayout};
pub use diagnostic::{Diagnostic, closest_name};
pub use dominators::{Direction, DomTree};
pub use edit::{Affected, Builder, Checkpoint, Cursor, Editor, Mark, Patch, Position};
pub use entities::{Arg, Attachments, AttributeSet, Block, CallSite, Const, Global, Inst, Node, Symbol, Type, Value};
pub use global::{FunctionData, GlobalData, GlobalKind, Linkage};
pub use int::Int;
pub use metadata::{Metadata, NodeData};
pub use module::{Call, Module, Name, Use};
pub use op::{Access, AtomicOp, BinaryOp, CastOp, Flags, FloatOp, FloatPredicate, IntPredicate, Op, Ordering};
pub use print::{Line, LineContent, Listing, Numbering, Printer, Reach, Span, Token, print, referenced_globals};
pub use provenance::{InputLocation, Origin, StepId};
pub use read::{Parsed, read, read_part};
pub use table::Table;
pub use types::{FloatKind, TypeData, Types};
pub use verify::{Fault, Offender, VerifyError, verify, verify_function};

/// A hash map for look-ups. Never iterate over one: use [`OrderedMap`].
pub type Map<K, V> = rustc_hash::FxHashMap<K, V>;
/// A hash set for look-ups. Never iterate over one: use [`OrderedSet`].
pub type Set<T> = rustc_hash::FxHashSet<T>;
/// A map that iterates in order of insertion.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A set that iterates in order of insertion.
pub type OrderedSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// Ends the name of a lifted parameter that is only kept in case it is meant. Nobody is asked for its value.
pub const THROUGH: &str = ".through";
