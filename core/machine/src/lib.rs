//! Micro-ops, and the types that describe a guest. This crate is internal: use `liftlab`.
//!
//! A [`Guest`] is a description and no pipeline. Whatever loads, lifts or recovers its code reads that description, and
//! never asks which guest it has.
//!
//! | Part | Says |
//! |---|---|
//! | [`InstructionSet`] | Which registers there are, and what each instruction does, in [`micro`]-ops |
//! | [`Abi`] | How functions call each other |
//! | [`ObjectRules`] | What the relocations of its files mean |
//! | [`System`] | How its programs call Linux |

mod abi;
pub mod arguments;
mod guest;
mod instruction_set;
pub mod micro;
mod objects;
pub mod prototype;
mod registers;
mod relocation;
mod system;

pub use abi::{Abi, BothKinds, EntryPointer, Keeping, Quirks, Records, Varargs};
pub use guest::{Guest, Platform};
pub use instruction_set::{Decoded, Identify, InstructionSet, Lowered, Refine};
pub use objects::{
    CoffRules, ElfRules, FileFormat, Image, Implicit, Loaded, MachOFixup, MachORules, ObjectRules, PastedRules,
    ThreadRules, ThreadSlot, ThreadUse,
};
pub use registers::{Bank, Register, Registers, State};
pub use relocation::{Fixup, Linker, Unrelocated};
pub use system::{System, SystemCall, SystemCalls, ThreadLocals};
