//! Objects, addresses, loads and stores.

use liftlab_ir::{Align, BinaryOp, Flags, Global, GlobalKind, Inst, Module, Op, Type, TypeData, Value};

use super::Importer;
use crate::dialect::container;
use crate::graph::{ENTRY, Kind, NodeId, Sort};
use crate::refusal::{Reason, Result};
use crate::syntax::CType;

/// What `alloca` in C is aligned to.
const STACK_ALIGNMENT: u64 = 16;

/// Whether an `alloca` holds one scalar that is only loaded and stored, as a whole.
fn is_plain(module: &Module, alloca: Inst, ty: Type) -> bool {
    let is_scalar = match module.types[ty] {
        TypeData::Int(width) => width > 1 && width <= 128 && container(width) == width,
        _ => ty == Type::PTR || ty == Type::FLOAT || ty == Type::DOUBLE,
    };
    is_scalar
        && module.uses(alloca).all(|at| match module.op(at.user) {
            Op::Load(_) => module.is_simple_access(at.user) && module.type_of(at.user) == ty,
            Op::Store(_) => {
                module.is_simple_access(at.user) && at.index == 1 && module.type_of(module.operands(at.user)[0]) == ty
            }
            _ => module.as_call(at.user).is_some_and(|call| call.is_intrinsic("lifetime")),
        })
}

/// A part of a scalar in memory that C can load or store at once.
struct Piece {
    offset: u64,
    sort: Sort,
    /// Of an integer: how many of its bits are below this piece, and how many are in it.
    shift: u32,
    width: u32,
}

impl Importer<'_, '_> {
    pub(super) fn global(&mut self, global: Global) -> Result<NodeId> {
        let data = self.module.global(global);
        self.dialect.sort(data.pointer)?;
        if matches!(data.kind, GlobalKind::IFunc(_)) {
            return Err(Reason::Feature("an `ifunc`"));
        }
        Ok(self.graph.leaf(Kind::Global(global), Sort::Pointer))
    }

    /// An `alloca` gets its node when it is first used, unless it has turned out to be a parameter's home by then.
    pub(super) fn local_parts(&mut self, value: Value) -> Result<Vec<NodeId>> {
        if let Some((inst, ty)) = self.unused_alloca(value) {
            let local = Kind::Local { value, ty, is_plain: is_plain(self.module, inst, ty) };
            let node = self.graph.leaf(local, Sort::Pointer);
            self.parts.insert(value, vec![node]);
        }
        self.parts.get(&value).cloned().ok_or_else(|| self.dialect.no_type(self.module.type_of(value)))
    }

    fn unused_alloca(&self, value: Value) -> Option<(Inst, Type)> {
        let inst = value.as_inst()?;
        let Op::Alloca { allocated, .. } = self.module.op(inst) else { return None };
        self.parts.get(&value)?.is_empty().then_some((inst, allocated))
    }

    pub(super) fn alloca(&mut self, inst: Inst, allocated: Type, alignment: u64) -> Result<Vec<NodeId>> {
        let module = self.module;
        self.dialect.sort(module.type_of(inst))?;
        if module.types.is_scalable(allocated) {
            return Err(self.dialect.no_type(allocated));
        }
        let count = module.operands(inst).first().copied();
        let is_single = count.is_none_or(|count| module.as_int(count).is_some_and(|count| count.is_one()));
        if is_single && self.block == ENTRY {
            return Ok(Vec::new());
        }
        if alignment > STACK_ALIGNMENT {
            return Err(Reason::Feature("the alignment of an `alloca` that is made as the function runs"));
        }
        let word = self.dialect.pointer_bits;
        let mut bytes = self.number(word, module.types.alloc_size(allocated).into());
        if let Some(count) = count {
            let narrow = self.scalar(count)?;
            let wide = self.resize(narrow, self.width(module.type_of(count)), word, false);
            bytes = self.binary(BinaryOp::Mul, word, wide, bytes);
        }
        self.allocating.push(self.block);
        Ok(vec![self.emit(Kind::Library("__builtin_alloca"), Sort::Pointer, &[bytes])])
    }

    /// One lane of a `getelementptr`.
    pub(super) fn address(&mut self, ty: Type, flags: Flags, operands: &[Value], lane: &[NodeId]) -> Result<NodeId> {
        let types = &self.module.types;
        if types.is_scalable(ty) {
            return Err(self.dialect.no_type(ty));
        }
        let word = self.dialect.pointer_bits;
        let mut address = lane[0];
        let mut ty = ty;
        for position in 1..lane.len() {
            let width = self.width(types.scalar(self.module.type_of(operands[position])));
            let index = self.resize(lane[position], width, word, true);
            if position == 1 {
                address = self.offset(address, index, types.alloc_size(ty), flags);
                continue;
            }
            let known = self.graph.as_integer(index);
            let in_c = self.dialect.object_type(ty, true);
            let number = known.unwrap_or(0) as u64;
            address = match (in_c, types.fields(ty)) {
                (Some(_), Some(_)) => self.emit_with(Kind::Field(ty, number as u32), Sort::Pointer, &[address], flags),
                (None, Some(_)) => self.bytes_on(address, types.member_offset(ty, number).unwrap_or(0), flags),
                // An array of no or one element usually stands for a longer one.
                (Some(CType::Array(_, length)), None) if length > 1 && number < length && known != Some(0) => {
                    self.emit_with(Kind::Element(ty), Sort::Pointer, &[address, index], flags)
                }
                (_, None) => self.offset(address, index, types.element_stride(ty), flags),
            };
            ty = types.member(ty, number).ok_or_else(|| self.dialect.no_type(ty))?;
        }
        Ok(address)
    }

    /// A number of bytes that is a constant multiple of something counts in that constant.
    fn offset(&mut self, address: NodeId, index: NodeId, stride: u64, flags: Flags) -> NodeId {
        if stride == 0 || self.graph.as_integer(index) == Some(0) {
            return address;
        }
        let product = &self.graph[index];
        let constant = product.operands.get(1).and_then(|&second| self.graph.as_integer(second));
        let factor = match (product.kind, constant) {
            (Kind::Binary(BinaryOp::Shl), Some(amount @ 1..=20)) => 1 << amount,
            (Kind::Binary(BinaryOp::Mul), Some(factor @ 2..=0x10_0000)) => factor as u64,
            _ => 1,
        };
        if stride == 1 && factor > 1 && !flags.contains(Flags::INBOUNDS) {
            let count = product.operands[0];
            return self.emit(Kind::Offset(factor), Sort::Pointer, &[address, count]);
        }
        self.emit_with(Kind::Offset(stride), Sort::Pointer, &[address, index], flags)
    }

    fn bytes_on(&mut self, address: NodeId, bytes: u64, flags: Flags) -> NodeId {
        let index = self.number(self.dialect.pointer_bits, bytes.into());
        self.offset(address, index, 1, flags)
    }

    /// The address of a later lane. If the first lane is `a[i][j]`, the second is `a[i][j + 1]`.
    fn lane_address(&mut self, address: NodeId, bytes: u64, size: u64) -> NodeId {
        let first = self.graph[address].clone();
        if let Kind::Element(array) = first.kind
            && bytes > 0
            && self.lane.is_some()
            && self.module.types.element_stride(array) == size
            && self.graph.as_integer(first.operands[1]).is_none()
        {
            let word = self.dialect.pointer_bits;
            let distance = self.number(word, (bytes / size).into());
            let index = self.flagged(BinaryOp::Add, word, first.operands[1], distance, Flags::NSW);
            return self.emit_with(first.kind, Sort::Pointer, &[first.operands[0], index], first.flags);
        }
        self.bytes_on(address, bytes, Flags::INBOUNDS)
    }

    /// Those of the part of a value that is at an offset.
    fn pieces(&self, whole: Type, ty: Type, start: u64) -> Result<Vec<Piece>> {
        let types = &self.module.types;
        if !types.is_int(ty) {
            return Ok(vec![Piece { offset: 0, sort: self.dialect.sort(ty)?, shift: 0, width: 0 }]);
        }
        // The last word of a wide integer may have fewer bytes.
        let size = types.store_size(ty).min(types.store_size(whole) - start);
        let mut pieces = Vec::new();
        let mut offset = 0;
        while offset < size {
            let bytes = 1 << (size - offset).ilog2();
            let below = if types.layout().is_big_endian() { size - offset - bytes } else { offset };
            let width = 8 * bytes as u32;
            pieces.push(Piece { offset, sort: Sort::Int(width), shift: 8 * below as u32, width });
            offset += bytes;
        }
        Ok(pieces)
    }

    fn stored_layout(&self, ty: Type) -> Result<Vec<(Type, u64)>> {
        let layout = self.layout(ty)?;
        let types = &self.module.types;
        let is_vector_or_holds_one = types.member_count(ty).is_some();
        if is_vector_or_holds_one && layout.iter().any(|&(part, _)| !self.width(part).is_multiple_of(8)) {
            return Err(Reason::Feature("lanes in memory that are no whole bytes"));
        }
        // Its words would be in another order, and its last byte might have bits to clear.
        if self.wide_width(ty).is_some_and(|width| types.layout().is_big_endian() || !width.is_multiple_of(8)) {
            return Err(self.dialect.no_type(ty));
        }
        Ok(layout)
    }

    /// The address of a piece, and whether it is aligned as C expects.
    fn reach(&mut self, address: NodeId, align: Align, offset: u64, piece: &Piece) -> (NodeId, bool) {
        let in_c = CType::of(piece.sort, true);
        let distance = offset + piece.offset;
        let is_aligned = align.at_offset(distance).bytes() >= self.dialect.alignment(&in_c);
        (self.lane_address(address, distance, self.dialect.size(&in_c)), is_aligned)
    }

    pub(super) fn load(&mut self, inst: Inst, align: Align) -> Result<Vec<NodeId>> {
        let module = self.module;
        let ty = module.type_of(inst);
        let start = self.scalar(module.operands(inst)[0])?;
        let mut parts = Vec::new();
        for (index, (part, offset)) in self.stored_layout(ty)?.into_iter().enumerate() {
            self.lane = module.types.lanes(ty).map(|_| index as u32);
            let width = self.width(part);
            let mut joined: Option<NodeId> = None;
            for piece in self.pieces(ty, part, offset)? {
                let (address, is_aligned) = self.reach(start, align, offset, &piece);
                let mut loaded = self.emit_with(Kind::Load { is_aligned }, piece.sort, &[address], module.flags(inst));
                if module.types.is_int(part) {
                    let resized = self.resize(loaded, piece.width, width, false);
                    loaded = self.shifted(BinaryOp::Shl, width, resized, piece.shift);
                }
                joined = Some(joined.map_or(loaded, |other| self.binary(BinaryOp::Or, width, other, loaded)));
            }
            parts.extend(joined);
        }
        Ok(parts)
    }

    pub(super) fn store(&mut self, inst: Inst, align: Align) -> Result<Vec<NodeId>> {
        let module = self.module;
        let (value, pointer) = (module.operands(inst)[0], module.operands(inst)[1]);
        if self.gives_parameter_a_home(value, pointer) {
            return Ok(Vec::new());
        }
        let ty = module.type_of(value);
        let start = self.scalar(pointer)?;
        let parts = self.parts_of(value)?;
        for (index, (part, offset)) in self.stored_layout(ty)?.into_iter().enumerate() {
            self.lane = module.types.lanes(ty).map(|_| index as u32);
            for piece in self.pieces(ty, part, offset)? {
                let mut stored = parts[index];
                if let Some(width) = module.types.int_width(part) {
                    let lowered = self.shifted(BinaryOp::LShr, width, stored, piece.shift);
                    stored = self.resize(lowered, width, piece.width, false);
                }
                let (address, is_aligned) = self.reach(start, align, offset, &piece);
                self.emit_with(Kind::Store { is_aligned }, Sort::Void, &[address, stored], module.flags(inst));
            }
        }
        Ok(Vec::new())
    }

    /// A compiler begins by storing each argument in an `alloca`. That is the parameter itself, and no assignment.
    fn gives_parameter_a_home(&mut self, value: Value, pointer: Value) -> bool {
        let module = self.module;
        let Some((alloca, ty)) = self.unused_alloca(pointer) else { return false };
        let is_its_node =
            |&node: &NodeId| value.as_arg().is_some_and(|arg| self.graph[node].kind == Kind::Argument(arg));
        let Some(position) = self.graph.parameters.iter().position(is_its_node) else { return false };
        if self.block != ENTRY || !module.has_one_use(value) || !is_plain(module, alloca, ty) {
            return false;
        }
        let home = self.graph.leaf(Kind::Local { value, ty, is_plain: true }, Sort::Pointer);
        self.graph.parameters[position] = home;
        self.parts.insert(pointer, vec![home]);
        true
    }
}
