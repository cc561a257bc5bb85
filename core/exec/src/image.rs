//! A module as it lies in memory: where its globals are, and how its values are laid out and passed.
//!
//! It has no code and no run, so this is all that the decoder and the library need to know of a program.

use std::cell::{Cell, RefCell};

use cranelift_entity::SecondaryMap;
use liftlab_ir::meaning::Scalar;
use liftlab_ir::{AttributeSet, AttributeValue, Attributes, Global, Map, Module, Type, TypeData, limits};

use crate::contract::Contract;
use crate::interface::{Interface, Param};
use crate::variadic::Convention;
use crate::{Pointer, Result, Stop};

pub(crate) struct Image<'m> {
    pub module: &'m Module,
    pub addresses: SecondaryMap<Global, Pointer>,
    /// The addresses of the library's functions that no module names, such as those in its virtual tables.
    pub hidden: Vec<Pointer>,
    pub convention: Convention,
    /// Whether its functions are decoded with the operations that count and report.
    pub is_watched: Cell<bool>,
    word_counts: RefCell<Map<Type, u64>>,
}

impl<'m> Image<'m> {
    pub fn new(module: &'m Module, addresses: SecondaryMap<Global, Pointer>, hidden: Vec<Pointer>) -> Self {
        let convention = Convention::of(module);
        Image { module, addresses, hidden, convention, is_watched: Cell::new(false), word_counts: RefCell::default() }
    }

    pub fn interface(
        &self,
        signature: Type,
        result: Type,
        params: &[Type],
        attributes: &Attributes,
    ) -> Result<Interface> {
        let has = |name| self.module.has_attribute(attributes.function, name);
        Ok(Interface {
            signature,
            params: params
                .iter()
                .zip(&attributes.params)
                .map(|(&ty, &set)| self.param(ty, set))
                .collect::<Result<_>>()?,
            result: self.param(result, attributes.result)?,
            is_variadic: self.module.types.signature(signature).is_some_and(|(.., variadic)| variadic),
            never_returns: has("noreturn"),
            never_unwinds: has("nounwind"),
        })
    }

    fn param(&self, ty: Type, set: AttributeSet) -> Result<Param> {
        let module = self.module;
        let mut contract = Contract::of_attributes(module, set, ty);
        let by_value = match (module.attribute(set, "byval"), module.attribute(set, "align")) {
            (Some(&AttributeValue::Type(copied)), align) => {
                // The alignment is the copy's, and says nothing of the original.
                contract = Contract::default();
                contract.noundef = true;
                let align = if let Some(&AttributeValue::Number(align)) = align {
                    align
                } else {
                    module.types.align(copied).bytes()
                };
                Some((module.types.alloc_size(copied), align))
            }
            _ => None,
        };
        Ok(Param { ty, words: self.words(ty)? as usize, contract, by_value })
    }

    /// How many words a value of a type takes.
    pub fn words(&self, ty: Type) -> Result<u32> {
        let count = u32::try_from(self.count_words(ty)).ok().filter(|&count| count <= limits::FRAME_WORDS);
        count.ok_or_else(too_many_words)
    }

    fn count_words(&self, ty: Type) -> u64 {
        let types = &self.module.types;
        if let Some(scalar) = Scalar::of(types, ty) {
            return scalar.width().div_ceil(64).into();
        }
        if let Some(&known) = self.word_counts.borrow().get(&ty) {
            return known;
        }
        let count = match types[ty] {
            TypeData::Array { element, length } => self.count_words(element).saturating_mul(length),
            TypeData::Vector { element, length, .. } => self.count_words(element) * u64::from(length),
            _ => types
                .fields(ty)
                .unwrap_or_default()
                .iter()
                .map(|&field| self.count_words(field))
                .fold(0, u64::saturating_add),
        };
        self.word_counts.borrow_mut().insert(ty, count.max(1));
        count.max(1)
    }
}

pub(crate) fn too_many_words() -> Stop {
    Stop::limit(format!("the values of a function are past the limit of {} words", limits::FRAME_WORDS))
}
