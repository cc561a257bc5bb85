//! Types, and how the data layout places them in memory.

use std::ops::Index;
use std::sync::OnceLock;

use cranelift_entity::SecondaryMap;

use crate::intern::Interner;
use crate::{Align, DataLayout, Name, OrderedMap, Symbol, Type};

keywords! {
    /// A floating-point format.
    FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X86Fp80 => 80,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    Void,
    Label,
    Metadata,
    Token,
    Int(u32),
    Float(FloatKind),
    /// A pointer into this address space.
    Ptr(u32),
    Array {
        element: Type,
        length: u64,
    },
    Vector {
        element: Type,
        length: u32,
        scalable: bool,
    },
    Struct {
        fields: Box<[Type]>,
        packed: bool,
    },
    /// A struct with a name. [`Types::fields`] sees through it.
    Named(Name),
    Function {
        result: Type,
        params: Box<[Type]>,
        variadic: bool,
    },
    /// A type that only some back end understands, as written: `x86_amx`, `target("…")`.
    Target(Symbol),
}

macro_rules! predefined {
    ($($index:literal $name:ident = $data:expr;)*) => {
        impl Type {
            $(pub const $name: Type = Type($index);)*
        }
        const PREDEFINED: &[TypeData] = &[$($data),*];
    };
}

predefined! {
    0 VOID = TypeData::Void;
    1 LABEL = TypeData::Label;
    2 METADATA = TypeData::Metadata;
    3 TOKEN = TypeData::Token;
    4 PTR = TypeData::Ptr(0);
    5 I1 = TypeData::Int(1);
    6 I8 = TypeData::Int(8);
    7 I16 = TypeData::Int(16);
    8 I32 = TypeData::Int(32);
    9 I64 = TypeData::Int(64);
    10 I128 = TypeData::Int(128);
    11 FLOAT = TypeData::Float(FloatKind::Float);
    12 DOUBLE = TypeData::Float(FloatKind::Double);
}

/// Sizes saturate here, so that sums and roundings of them cannot overflow.
const HUGE: u64 = 1 << 62;

#[derive(Clone)]
struct Footprint {
    /// The bytes that a store writes.
    stored: u64,
    align: Align,
    offsets: Box<[u64]>,
}

impl Footprint {
    fn stride(&self) -> u64 {
        self.stored.next_multiple_of(self.align.bytes())
    }
}

/// The types of a module.
#[derive(Clone)]
pub struct Types {
    interned: Interner<Type, TypeData>,
    /// Named structs in order of definition, each with its literal struct unless it is opaque.
    pub(crate) bodies: OrderedMap<Type, Option<Type>>,
    layout: DataLayout,
    footprints: SecondaryMap<Type, OnceLock<Option<Footprint>>>,
}

impl Index<Type> for Types {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        &self.interned[ty]
    }
}

impl Types {
    pub(crate) fn new() -> Self {
        let mut types = Self {
            interned: Interner::default(),
            bodies: OrderedMap::default(),
            layout: DataLayout::default(),
            footprints: SecondaryMap::new(),
        };
        for data in PREDEFINED {
            types.intern(data.clone());
        }
        types
    }

    pub(crate) fn intern(&mut self, data: TypeData) -> Type {
        let ty = self.interned.intern(data);
        // Indexing mutably gives the type a cell of its own, in place of the shared default.
        let _ = &mut self.footprints[ty];
        ty
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Type> {
        self.interned.iter().map(|(ty, _)| ty)
    }

    pub(crate) fn set_layout(&mut self, layout: DataLayout) {
        self.layout = layout;
        self.forget_footprints();
    }

    /// Needed whenever the layout or the body of a struct changes.
    pub(crate) fn forget_footprints(&mut self) {
        self.footprints.values_mut().for_each(|cell| *cell = OnceLock::new());
    }

    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// The width of a scalar integer type.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if let TypeData::Int(bits) = self[ty] { Some(bits) } else { None }
    }

    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeData::Float(kind) = self[ty] { Some(kind) } else { None }
    }

    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeData::Ptr(space) = self[ty] { Some(space) } else { None }
    }

    #[inline]
    pub fn is_int(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Int(_))
    }

    #[inline]
    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Float(_))
    }

    pub fn is_ptr(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Ptr(_))
    }

    /// The length of a vector type, and whether that is multiplied by `vscale`.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<(u32, bool)> {
        if let TypeData::Vector { length, scalable, .. } = self[ty] { Some((length, scalable)) } else { None }
    }

    /// The element of a vector type, or else the type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        if let TypeData::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// `element`, or a vector of it if `shape` is a vector.
    pub(crate) fn shaped_like(&mut self, shape: Type, element: Type) -> Type {
        match self.lanes(shape) {
            Some((length, scalable)) => self.intern(TypeData::Vector { element, length, scalable }),
            None => element,
        }
    }

    /// The literal struct behind a named one, or else the type itself.
    pub fn resolve(&self, ty: Type) -> Type {
        match self[ty] {
            TypeData::Named(_) => self.bodies.get(&ty).copied().flatten().unwrap_or(ty),
            _ => ty,
        }
    }

    /// The fields of a struct, named or not.
    pub fn fields(&self, ty: Type) -> Option<&[Type]> {
        if let TypeData::Struct { fields, .. } = &self[self.resolve(ty)] { Some(fields) } else { None }
    }

    /// How many members a struct, array or vector has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeData::Array { length, .. } => Some(length),
            TypeData::Vector { length, .. } => Some(length.into()),
            _ => self.fields(ty).map(|fields| fields.len() as u64),
        }
    }

    /// The type of a member of a struct, array or vector. Only a struct's index must be in range.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => Some(element),
            _ => self.fields(ty)?.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The result, the parameters, and whether more arguments may follow.
    pub fn signature(&self, ty: Type) -> Option<(Type, &[Type], bool)> {
        match &self[ty] {
            TypeData::Function { result, params, variadic } => Some((*result, params, *variadic)),
            _ => None,
        }
    }

    /// The types that this one is directly made of.
    pub(crate) fn parts(&self, ty: Type) -> Vec<Type> {
        match &self[self.resolve(ty)] {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => vec![*element],
            TypeData::Struct { fields, .. } => fields.to_vec(),
            TypeData::Function { result, params, .. } => params.iter().copied().chain([*result]).collect(),
            _ => Vec::new(),
        }
    }

    /// The bits of an integer, float, pointer or vector (at `vscale` 1).
    #[inline]
    pub fn bit_size(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeData::Int(bits) => Some(bits.into()),
            TypeData::Float(kind) => Some(kind.bits().into()),
            TypeData::Ptr(space) => Some(self.layout.pointer_bits(space).into()),
            TypeData::Vector { element, length, .. } => Some(self.bit_size(element)? * u64::from(length)),
            _ => None,
        }
    }

    /// Whether values of this type can be kept in memory.
    pub fn is_sized(&self, ty: Type) -> bool {
        self.footprint(ty).is_some()
    }

    /// Whether the size of this type is known only on the machine that runs the code.
    pub fn is_scalable(&self, ty: Type) -> bool {
        match self[self.resolve(ty)] {
            TypeData::Vector { scalable, .. } => scalable,
            TypeData::Target(_) => true,
            TypeData::Array { element, .. } => self.is_scalable(element),
            // LLVM allows scalable fields only where all fields are alike.
            TypeData::Struct { ref fields, .. } => fields.first().is_some_and(|&first| self.is_scalable(first)),
            _ => false,
        }
    }

    /// The bytes that a load or store touches; 0 for a type without a size.
    pub fn store_size(&self, ty: Type) -> u64 {
        self.footprint(ty).map_or(0, |footprint| footprint.stored)
    }

    /// The bytes from one array element to the next; 0 for a type without a size.
    pub fn alloc_size(&self, ty: Type) -> u64 {
        self.footprint(ty).map_or(0, Footprint::stride)
    }

    /// The alignment that the ABI asks for.
    pub fn align(&self, ty: Type) -> Align {
        self.footprint(ty).map_or(Align::ONE, |footprint| footprint.align)
    }

    /// The bytes from one element of an array or a vector to the next. A vector has no padding between whole bytes.
    pub fn element_stride(&self, ty: Type) -> u64 {
        match self[ty] {
            TypeData::Vector { element, .. } => self.store_size(element),
            TypeData::Array { element, .. } => self.alloc_size(element),
            _ => 0,
        }
    }

    /// The byte offset of a member of a struct, array or vector.
    pub fn member_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match self[ty] {
            TypeData::Array { .. } | TypeData::Vector { .. } => Some(self.element_stride(ty).wrapping_mul(index)),
            _ => self.footprint(ty)?.offsets.get(usize::try_from(index).ok()?).copied(),
        }
    }

    fn footprint(&self, ty: Type) -> Option<&Footprint> {
        self.footprints[ty].get_or_init(|| self.measure(ty)).as_ref()
    }

    fn measure(&self, ty: Type) -> Option<Footprint> {
        let plain = |stored, align| Some(Footprint { stored, align, offsets: Box::default() });
        let bits = self.bit_size(ty).unwrap_or(0);
        match self[self.resolve(ty)] {
            TypeData::Int(_) => plain(bits.div_ceil(8), self.layout.integer_align(bits)),
            TypeData::Float(_) => plain(bits.div_ceil(8), self.layout.float_align(bits)),
            TypeData::Ptr(space) => plain(bits.div_ceil(8), self.layout.pointer_align(space)),
            TypeData::Vector { .. } => plain(bits.div_ceil(8), self.layout.vector_align(bits)),
            TypeData::Target(_) => plain(0, Align::ONE),
            TypeData::Array { element, length } => {
                let element = self.footprint(element)?;
                plain(element.stride().saturating_mul(length).min(HUGE), element.align)
            }
            TypeData::Struct { ref fields, packed } => self.measure_struct(fields, packed),
            _ => None,
        }
    }

    fn measure_struct(&self, fields: &[Type], packed: bool) -> Option<Footprint> {
        let mut offsets = Vec::with_capacity(fields.len());
        let (mut end, mut align) = (0u64, Align::ONE);
        for &field in fields {
            let field = self.footprint(field)?;
            if !packed {
                end = end.next_multiple_of(field.align.bytes());
                align = align.max(field.align);
            }
            offsets.push(end);
            end = (end + field.stride()).min(HUGE);
        }
        let stored = end.next_multiple_of(align.bytes());
        if !packed {
            align = align.max(self.layout.aggregate_align());
        }
        Some(Footprint { stored, align, offsets: offsets.into() })
    }
}
