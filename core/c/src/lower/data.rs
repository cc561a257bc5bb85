//! Constants: the contents of static variables, and strings.
//!
//! An initializer is first spread into scalars by offset. Those are then gathered in the shape of the variable's type.
//! If they do not fit that, as in a union, they are listed as they lie.

use std::collections::BTreeMap;

use liftlab_ir::{
    self as ir, Align, CastOp, ConstData, ConstExpr, Flags, Global, GlobalData, GlobalKind, Int, Linkage, Op, TypeData,
    Value,
};

use super::Unit;
use crate::tree::{Constant, Entry, ExprId, ExprKind, Initial};
use crate::types::{BitField, EntityId, Type};

/// An array is not written out if it is longer than this, and has fewer than one value in [`SPARSE`] elements.
const LONG_ARRAY: u64 = 256;
const SPARSE: u64 = 8;

/// The scalars that are not zero, by their offsets.
type Scalars = BTreeMap<u64, Value>;

impl<'a> Unit<'a> {
    pub(super) fn define_variable(&mut self, id: EntityId) {
        let entity = &self.tree.entities[id];
        let contents = self.contents(entity.ty, entity.initializer.as_deref().unwrap_or_default());
        let (global, ty) = (self.global(id), self.edit.type_of(contents));
        self.edit.update_global(global, |data| {
            data.ty = ty;
            if let GlobalKind::Variable { initializer, .. } = &mut data.kind {
                *initializer = Some(contents);
            }
        });
    }

    /// The entries must all be constant.
    pub(super) fn contents(&mut self, ty: Type, entries: &[Entry]) -> Value {
        let mut scalars = Scalars::new();
        let mut size = self.types.size(ty).unwrap_or(0);
        for entry in entries {
            self.spread(entry, &mut scalars);
            if entry.bits.is_none() {
                size = size.max(entry.offset + self.types.size(entry.ty).unwrap_or(0));
            }
        }
        scalars.retain(|_, &mut value| !self.is_zero(value));

        let shape = self.memory_type(ty);
        let (in_order, mut used) = (Vec::from_iter(scalars.iter().map(|(&at, &value)| (at, value))), 0);
        match self.gather(shape, 0, &in_order, &mut used) {
            Some(value) if used == scalars.len() && size == self.edit.types.alloc_size(shape) => value,
            _ => self.as_they_lie(&scalars, size),
        }
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        self.edit.as_constant(value) == Some(&ConstData::Zero) || self.edit.as_bits(value).is_some_and(Int::is_zero)
    }

    fn spread(&mut self, entry: &Entry, scalars: &mut Scalars) {
        if let (Some(bits), Initial::Constant(Constant::Number(number))) = (entry.bits, &entry.value) {
            return self.spread_bits(entry.offset, bits, number, scalars);
        }
        let end = entry.offset + self.types.size(entry.ty).unwrap_or(0);
        // Most entries come in order, and replace nothing.
        let goes_back = scalars.last_key_value().is_some_and(|(&last, _)| last >= entry.offset);
        while goes_back && let Some((&replaced, _)) = scalars.range(entry.offset..end).next() {
            scalars.remove(&replaced);
        }
        match &entry.value {
            &Initial::Constant(Constant::Characters(string)) => {
                let (element, _) = self.types.array(entry.ty).expect("characters are for an array");
                let ty = self.memory_type(element);
                let offsets = (entry.offset..end).step_by(self.edit.types.alloc_size(ty) as usize);
                for (offset, &unit) in offsets.zip(self.units(string)) {
                    scalars.insert(offset, self.edit.int(ty, unit.into()));
                }
            }
            Initial::Constant(constant) => {
                let ty = self.memory_type(entry.ty);
                scalars.insert(entry.offset, self.scalar(constant, ty));
            }
            Initial::Zero | Initial::Computed(_) => {}
        }
    }

    /// Bit-fields are kept as single bytes, which they can share.
    fn spread_bits(&mut self, offset: u64, bits: BitField, number: &Int, scalars: &mut Scalars) {
        let width = 8 * bits.bytes();
        let mask = Int::low_mask(width, bits.width).shl(bits.shift);
        let placed = number.resize(width).shl(bits.shift).and(&mask);
        for (at, (mask, new)) in (offset..).zip(mask.to_le_bytes().into_iter().zip(placed.to_le_bytes())) {
            let old = scalars.get(&at).and_then(|&old| self.edit.as_int(old)).map_or(0, |old| old.low_u64() as u8);
            scalars.insert(at, self.edit.int(ir::Type::I8, (old & !mask | new).into()));
        }
    }

    pub(super) fn scalar(&mut self, constant: &Constant, ty: ir::Type) -> Value {
        match constant {
            Constant::Number(bits) => self.number(bits, ty),
            &Constant::Address(base, offset) => {
                let mut address = self.static_address(base);
                if offset != 0 {
                    let offset = self.edit.int(ir::Type::I64, offset);
                    address = self.expression(Op::Gep(ir::Type::I8), &[address, offset], ir::Type::PTR);
                }
                if ty == ir::Type::PTR { address } else { self.expression(Op::Cast(CastOp::PtrToInt), &[address], ty) }
            }
            Constant::Characters(_) => unreachable!("characters are no scalar"),
        }
    }

    pub(super) fn number(&mut self, bits: &Int, ty: ir::Type) -> Value {
        match self.edit.types[ty] {
            TypeData::Int(width) => self.edit.make_constant(ty, ConstData::Int(bits.resize(width))),
            TypeData::Float(_) => self.edit.make_constant(ty, ConstData::Float(bits.clone())),
            _ if bits.is_zero() => self.edit.zero(ty),
            _ => {
                let address = self.edit.make_int(bits.clone());
                self.expression(Op::Cast(CastOp::IntToPtr), &[address], ty)
            }
        }
    }

    fn expression(&mut self, op: Op, operands: &[Value], ty: ir::Type) -> Value {
        let expression = ConstExpr { op, flags: Flags::empty(), operands: operands.into(), in_range: None };
        self.edit.make_constant(ty, ConstData::Expr(Box::new(expression)))
    }

    /// That of a static entity, a string or a label.
    pub(super) fn static_address(&mut self, base: ExprId) -> Value {
        match self.tree.exprs[base].kind {
            ExprKind::Entity(entity) => self.global(entity).into(),
            ExprKind::LabelAddress(label) => self.edit.block_address(self.labels[&label]),
            _ => self.string(base).into(),
        }
    }

    fn units(&self, string: ExprId) -> &'a [u32] {
        let ExprKind::String(units) = &self.tree.exprs[string].kind else { unreachable!("it is a string") };
        units
    }

    /// Equal strings share a global.
    fn string(&mut self, string: ExprId) -> Global {
        let ty = self.tree.exprs[string].ty;
        let key = (self.units(string), self.memory_type(ty));
        if let Some(&known) = self.strings.get(&key) {
            return known;
        }
        let element = self.edit.types.member(key.1, 0).expect("a string is an array");
        let elements = key.0.iter().map(|&unit| self.edit.int(element, unit.into())).collect();
        let contents = self.aggregate(key.1, elements);
        let global = self.private_constant(".str", contents, self.types.align(ty));
        self.strings.insert(key, global);
        global
    }

    pub(super) fn private_constant(&mut self, name: &str, contents: Value, align: Align) -> Global {
        let mut data = GlobalData::variable(self.edit.type_of(contents), Some(contents), true);
        data.linkage = Linkage::Private;
        data.unnamed_addr = Some("unnamed_addr");
        data.align = Some(align);
        self.edit.add_global(name, data)
    }

    /// The constant of type `ty` that lies at `offset`. It adds to `used` the number of scalars in it.
    fn gather(&mut self, ty: ir::Type, offset: u64, scalars: &[(u64, Value)], used: &mut usize) -> Option<Value> {
        let (end, rest) =
            (offset + self.edit.types.alloc_size(ty), &scalars[scalars.partition_point(|it| it.0 < offset)..]);
        let inside = &rest[..rest.partition_point(|it| it.0 < end)];
        let Some(&(first_offset, first)) = inside.first() else { return Some(self.edit.zero(ty)) };
        let Some(count) = self.edit.types.member_count(ty) else {
            *used += 1;
            return (first_offset == offset && self.edit.type_of(first) == ty).then_some(first);
        };
        if count > LONG_ARRAY && (inside.len() as u64) < count / SPARSE {
            return None;
        }
        let mut members = Vec::with_capacity(count as usize);
        for index in 0..count {
            let (member, at) = (self.edit.types.member(ty, index)?, self.edit.types.member_offset(ty, index)?);
            members.push(self.gather(member, offset + at, inside, used)?);
        }
        Some(self.aggregate(ty, members))
    }

    fn aggregate(&mut self, ty: ir::Type, members: Vec<Value>) -> Value {
        let is_text = matches!(self.edit.types[ty], TypeData::Array { element: ir::Type::I8, .. });
        let byte = |&member: &Value| self.edit.as_int(member).map_or(0, |byte| byte.low_u64() as u8);
        let data = if is_text {
            ConstData::Bytes(members.iter().map(byte).collect())
        } else {
            ConstData::Aggregate(members.into())
        };
        self.edit.make_constant(ty, data)
    }

    /// A packed struct, with zeros in the gaps.
    fn as_they_lie(&mut self, scalars: &Scalars, size: u64) -> Value {
        let mut members = Vec::new();
        let mut end = 0;
        for (offset, scalar) in scalars.iter().map(|(&offset, &scalar)| (offset, Some(scalar))).chain([(size, None)]) {
            if offset > end {
                let gap = self.filler(offset - end);
                members.push(self.edit.zero(gap));
            }
            if let Some(scalar) = scalar {
                members.push(scalar);
                end = offset + self.edit.types.alloc_size(self.edit.type_of(scalar));
            }
        }
        let types: Vec<ir::Type> = members.iter().map(|&member| self.edit.type_of(member)).collect();
        let ty = self.struct_type(&types, true);
        self.aggregate(ty, members)
    }
}
