//! The CPU-state mapper, after rev.ng's `VariableManager`. This crate is internal: use `liftlab`.
//!
//! An emulator keeps its registers in one struct and reaches them by offset, which hides them from every analysis. A
//! [`StateMap`] gives each integer field of that struct a global of its own, and turns accesses at constant offsets
//! into accesses of those globals. It knows no guest. The byte order is the module's.

mod access;
mod env;
mod layout;

pub use env::offset_from;
pub use layout::{Field, Piece, Unmapped, field_at, pieces};

use liftlab_ir::{Editor, Global, GlobalData, Int, Linkage, Type};
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct StateMap {
    state: Type,
    names: BTreeMap<u64, String>,
    image: Vec<u8>,
    /// By the offset of their fields.
    variables: BTreeMap<u64, Global>,
}

impl StateMap {
    /// A map of a struct of nested structs and arrays, all of it zero at first.
    pub fn new(state: Type) -> StateMap {
        StateMap { state, names: BTreeMap::new(), image: Vec::new(), variables: BTreeMap::new() }
    }

    /// Names the registers at these offsets.
    pub fn with_names(self, names: impl IntoIterator<Item = (u64, String)>) -> StateMap {
        StateMap { names: names.into_iter().collect(), ..self }
    }

    /// Gives the struct's initial bytes. Those past the end of the image are zero.
    pub fn with_image(self, image: Vec<u8>) -> StateMap {
        StateMap { image, ..self }
    }

    /// The fields that have become globals, by offset.
    pub fn variables(&self) -> impl Iterator<Item = (u64, Global)> {
        self.variables.iter().map(|(&offset, &global)| (offset, global))
    }

    /// A field's global, which is made on first use and placed among the others in order of offset.
    pub fn variable(&mut self, edit: &mut Editor, field: Field) -> Global {
        if let Some(&known) = self.variables.get(&field.offset) {
            return known;
        }
        let name = match self.names.get(&field.offset) {
            Some(register) => format!("_{register}"),
            None => format!("_state_{:#x}", field.offset),
        };
        let initial = self.initial_value(field, edit.layout().is_big_endian());
        let (ty, initial) = (edit.int_type(initial.width()), edit.make_int(initial));
        let data = GlobalData { linkage: Linkage::Internal, ..GlobalData::variable(ty, Some(initial), false) };
        let global = edit.add_global(&name, data);
        if let Some((_, &next)) = self.variables.range(field.offset..).next() {
            edit.move_global(global, Some(next));
        }
        self.variables.insert(field.offset, global);
        global
    }

    fn initial_value(&self, field: Field, big_endian: bool) -> Int {
        let byte = |offset: u64| usize::try_from(offset).ok().and_then(|at| self.image.get(at)).copied().unwrap_or(0);
        let mut bytes: Vec<u8> = (field.offset..field.end()).map(byte).collect();
        if big_endian {
            bytes.reverse();
        }
        Int::from_le_bytes(8 * field.size as u32, &bytes)
    }
}
