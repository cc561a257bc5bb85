//! C's types, and its rules for integers.

use std::rc::Rc;

use liftlab_ir::{FloatKind, Type};

use super::Interval;
use crate::graph::{Sort, mask};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    pub const INT: Integer = Integer { bits: 32, is_signed: true };

    pub fn new(bits: u32, is_signed: bool) -> Self {
        Integer { bits, is_signed }
    }

    /// An interval cannot hold the greatest numbers of 128 bits. Its own greatest stands for them all, so the signed
    /// type stops one short of that.
    pub fn range(self) -> Interval {
        match (self.bits, self.is_signed) {
            (128, true) => Interval::new(i128::MIN, i128::MAX - 1),
            (128, false) => Interval::new(0, i128::MAX),
            (bits, true) => Interval::new(-1 << (bits - 1), (1 << (bits - 1)) - 1),
            (bits, false) => Interval::new(0, mask(bits) as i128),
        }
    }

    pub fn holds(self, values: Interval) -> bool {
        self.range().covers(values)
    }

    /// The type in which C computes with it.
    pub fn promoted(self) -> Integer {
        if self.bits < 32 { Integer::INT } else { self }
    }

    /// The type in which C computes with both: the wider, or of two that are as wide the unsigned.
    pub fn common(self, other: Integer) -> Integer {
        let (a, b) = (self.promoted(), other.promoted());
        if a.bits > b.bits || (a.bits == b.bits && !a.is_signed) { a } else { b }
    }

    /// What some values may be once they are converted to this type.
    pub fn converted(self, values: Interval) -> Interval {
        if self.holds(values) { values } else { self.range() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CType {
    Void,
    Bool,
    Int(Integer),
    Float(FloatKind),
    Pointer(Rc<CType>),
    Array(Rc<CType>, u64),
    Struct(Type),
    Function(Rc<Signature>),
    /// A scalar at any address.
    Unaligned(Rc<CType>),
    Volatile(Rc<CType>),
    /// `va_list`
    ArgumentList,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub result: CType,
    pub parameters: Vec<CType>,
    pub is_variadic: bool,
    /// Whether the IR has one more parameter, before these, which points to the result.
    pub returns_in_memory: bool,
}

impl CType {
    pub const CHAR: CType = CType::Int(Integer { bits: 8, is_signed: true });

    pub fn of(sort: Sort, is_signed: bool) -> CType {
        match sort {
            Sort::Void => CType::Void,
            Sort::Int(1) => CType::Bool,
            Sort::Int(bits) => CType::Int(Integer { bits, is_signed }),
            Sort::Float(kind) => CType::Float(kind),
            Sort::Pointer => CType::Void.pointer(),
            Sort::Record(ty) => CType::Struct(ty),
        }
    }

    pub fn pointer(self) -> CType {
        CType::Pointer(Rc::new(self))
    }

    pub fn array(self, length: u64) -> CType {
        CType::Array(Rc::new(self), length)
    }

    pub fn unaligned(self) -> CType {
        CType::Unaligned(Rc::new(self))
    }

    /// The type of the value that an object of this type has.
    pub fn bare(&self) -> &CType {
        match self {
            CType::Unaligned(inner) | CType::Volatile(inner) => inner.bare(),
            _ => self,
        }
    }

    pub fn integer(&self) -> Option<Integer> {
        match self.bare() {
            CType::Bool => Some(Integer::new(1, false)),
            CType::Int(integer) => Some(*integer),
            _ => None,
        }
    }

    pub fn pointee(&self) -> Option<&CType> {
        if let CType::Pointer(pointee) = self.bare() { Some(pointee) } else { None }
    }

    /// What is left of an array of arrays, or else the type itself.
    pub fn innermost(&self) -> &CType {
        if let CType::Array(element, _) = self { element.innermost() } else { self.bare() }
    }

    /// Whether two types differ at most in signs, alignments, and what pointers point to.
    pub fn is_like(&self, other: &CType) -> bool {
        match (self.bare(), other.bare()) {
            (CType::Int(a), CType::Int(b)) => a.bits == b.bits,
            (CType::Pointer(_), CType::Pointer(_)) => true,
            (CType::Array(a, a_length), CType::Array(b, b_length)) => a_length == b_length && a.is_like(b),
            (a, b) => a == b,
        }
    }

    /// The same type with integers of another sign, outside of structs.
    pub fn with_sign(&self, is_signed: bool) -> CType {
        match self {
            CType::Int(integer) => CType::Int(Integer { is_signed, ..*integer }),
            CType::Array(element, length) => element.with_sign(is_signed).array(*length),
            CType::Unaligned(inner) => inner.with_sign(is_signed).unaligned(),
            _ => self.clone(),
        }
    }
}
