//! What C's types are on the machine that a module is for.

use std::cell::RefCell;
use std::rc::Rc;

use liftlab_ir::{AttributeSet, AttributeValue, Attributes, FloatKind, Map, Module, Type, TypeData};

use crate::graph::Sort;
use crate::refusal::{Reason, Result};
use crate::syntax::{CType, Integer, Signature};

pub(crate) struct Dialect<'m> {
    pub module: &'m Module,
    pub pointer_bits: u32,
    /// Whether `long` has 64 bits. If not, `long long` has.
    pub is_long_wide: bool,
    pub is_char_signed: bool,
    /// Whether a struct of two words is returned in two registers, as the IR returns one.
    returns_pairs: bool,
    plain_structs: RefCell<Map<Type, bool>>,
}

/// The narrowest of C's widths that holds an integer.
pub(crate) fn container(width: u32) -> u32 {
    if width == 1 { 1 } else { width.next_power_of_two().max(8) }
}

impl<'m> Dialect<'m> {
    pub fn new(module: &'m Module) -> Self {
        let triple = module.triple().unwrap_or("x86_64");
        let pointer_bits = module.layout().pointer_bits(0);
        let is_x86 = ["x86", "i386", "i486", "i586", "i686"].iter().any(|start| triple.starts_with(start));
        let is_windows = triple.contains("windows");
        Dialect {
            module,
            pointer_bits,
            is_long_wide: pointer_bits == 64 && !is_windows,
            is_char_signed: is_x86,
            returns_pairs: pointer_bits == 64 && !is_windows,
            plain_structs: RefCell::default(),
        }
    }

    pub fn no_type(&self, ty: Type) -> Reason {
        Reason::Type(self.module.show_type(ty))
    }

    /// The integer that is as wide as a pointer.
    pub fn word(&self, is_signed: bool) -> Integer {
        Integer { bits: self.pointer_bits, is_signed }
    }

    pub fn sort(&self, ty: Type) -> Result<Sort> {
        match self.module.types[ty] {
            TypeData::Void => Ok(Sort::Void),
            TypeData::Int(width) if width <= 128 => Ok(Sort::Int(container(width))),
            TypeData::Float(kind @ (FloatKind::Float | FloatKind::Double | FloatKind::X86Fp80)) => {
                Ok(Sort::Float(kind))
            }
            TypeData::Ptr(0) => Ok(Sort::Pointer),
            _ => Err(self.no_type(ty)),
        }
    }

    /// The type of an object that C lays out as the IR does. The sign is that of its integers, outside of structs.
    pub fn object_type(&self, ty: Type, is_signed: bool) -> Option<CType> {
        let types = &self.module.types;
        match types[ty] {
            TypeData::Int(width) if width <= 128 => {
                let bits = container(width).max(8);
                let is_misplaced = types.layout().is_big_endian() && types.store_size(ty) * 8 != u64::from(bits);
                let is_alike = types.alloc_size(ty) * 8 == u64::from(bits) && !is_misplaced;
                is_alike.then_some(CType::Int(Integer { bits, is_signed }))
            }
            TypeData::Array { element, length } => Some(self.object_type(element, is_signed)?.array(length)),
            TypeData::Vector { element, length, scalable: false } => {
                let array = self.object_type(element, is_signed)?.array(length.into());
                let is_alike = types.bit_size(ty) == Some(8 * self.size(&array));
                (is_alike && types.alloc_size(ty) == self.size(&array)).then_some(array)
            }
            TypeData::Struct { .. } | TypeData::Named(_) => self.is_plain_struct(ty).then_some(CType::Struct(ty)),
            TypeData::Void => None,
            _ => self.sort(ty).ok().map(|sort| CType::of(sort, is_signed)),
        }
    }

    fn is_plain_struct(&self, ty: Type) -> bool {
        if let Some(&known) = self.plain_structs.borrow().get(&ty) {
            return known;
        }
        let types = &self.module.types;
        let is_plain = |&field: &Type| match self.object_type(field, true) {
            Some(in_c) => self.is_packed(ty) || self.alignment(&in_c) == types.align(field).bytes(),
            None => false,
        };
        let found = types.fields(ty).is_some_and(|fields| fields.iter().all(is_plain));
        self.plain_structs.borrow_mut().insert(ty, found);
        found
    }

    pub fn is_packed(&self, ty: Type) -> bool {
        let types = &self.module.types;
        matches!(types[types.resolve(ty)], TypeData::Struct { packed: true, .. })
    }

    pub fn size(&self, ty: &CType) -> u64 {
        match ty {
            CType::Void | CType::Function(_) | CType::ArgumentList => 0,
            CType::Bool => 1,
            CType::Int(integer) => u64::from(integer.bits / 8),
            CType::Float(FloatKind::X86Fp80) if self.pointer_bits == 32 => 12,
            CType::Float(kind) => u64::from(kind.bits().next_power_of_two() / 8),
            CType::Pointer(_) => u64::from(self.pointer_bits / 8),
            CType::Array(element, length) => self.size(element).saturating_mul(*length),
            CType::Struct(ty) => self.module.types.alloc_size(*ty),
            CType::Unaligned(inner) | CType::Volatile(inner) => self.size(inner),
        }
    }

    pub fn alignment(&self, ty: &CType) -> u64 {
        match ty {
            CType::Array(inner, _) | CType::Volatile(inner) => self.alignment(inner),
            CType::Struct(ty) => self.module.types.align(*ty).bytes(),
            CType::Unaligned(_) => 1,
            // 32-bit x86 aligns nothing to more than a word.
            _ if self.pointer_bits == 32 && self.is_char_signed => self.size(ty).clamp(1, 4),
            _ => self.size(ty).max(1),
        }
    }

    /// The struct that a pointer stands for, if it is marked `byval` or `sret`.
    pub fn passed_struct(&self, set: AttributeSet, attribute: &str) -> Option<Type> {
        match self.module.attribute(set, attribute) {
            Some(&AttributeValue::Type(ty)) => Some(ty),
            _ => None,
        }
    }

    /// The type of a function, as far as the IR says it. One that no other file can call may be passed in any way.
    pub fn signature(&self, ty: Type, attributes: &Attributes, is_private: bool) -> Result<Signature> {
        let module = self.module;
        let (result, parameters, is_variadic) = module.types.signature(ty).expect("a function has a function type");
        let scalar = |ty: Type, set: AttributeSet| {
            let is_odd = module.types.int_width(ty).is_some_and(|width| width > 64 && container(width) != width);
            match self.sort(ty) {
                Ok(sort) if is_private || !is_odd => Ok(CType::of(sort, !module.has_attribute(set, "zeroext"))),
                _ => Err(Reason::Passing(module.show_type(ty))),
            }
        };
        let result = match module.types.fields(result) {
            Some(fields) if self.is_returned_alike(result, fields, is_private) => CType::Struct(result),
            _ => scalar(result, attributes.result)?,
        };
        let mut signature = Signature { result, parameters: Vec::new(), is_variadic, returns_in_memory: false };
        for (index, (&parameter, &set)) in parameters.iter().zip(&attributes.params).enumerate() {
            let special = ["inreg", "inalloca", "preallocated", "nest", "swiftself", "swiftasync", "swifterror"];
            if special.iter().any(|name| module.has_attribute(set, name)) {
                return Err(Reason::Feature("that an argument has a place of its own"));
            }
            if let Some(ty) = self.passed_struct(set, "sret") {
                if index > 0 {
                    return Err(Reason::Passing(module.show_type(ty)));
                }
                signature.result = self.struct_in_memory(ty, is_private)?;
                signature.returns_in_memory = true;
            } else if let Some(ty) = self.passed_struct(set, "byval") {
                signature.parameters.push(self.struct_in_memory(ty, is_private)?);
            } else {
                signature.parameters.push(scalar(parameter, set)?);
            }
        }
        Ok(signature)
    }

    fn is_returned_alike(&self, ty: Type, fields: &[Type], is_private: bool) -> bool {
        let types = &self.module.types;
        let are_scalars = fields.iter().all(|&field| self.sort(field).is_ok() && types.alloc_size(field) <= 8);
        let is_pair = self.returns_pairs && fields.len() == 2 && types.member_offset(ty, 1) == Some(8);
        are_scalars && !fields.is_empty() && self.is_plain_struct(ty) && (is_private || is_pair)
    }

    /// C would pass a struct of up to two words in registers.
    pub fn struct_in_memory(&self, ty: Type, is_private: bool) -> Result<CType> {
        let is_large = self.module.types.alloc_size(ty) > 16 || self.pointer_bits == 32;
        match self.object_type(ty, true) {
            Some(in_c @ CType::Struct(_)) if is_private || is_large => Ok(in_c),
            _ => Err(Reason::Passing(self.module.show_type(ty))),
        }
    }

    /// The type of a pointer to a function.
    pub fn function_pointer(signature: Signature) -> CType {
        CType::Function(Rc::new(signature)).pointer()
    }
}
