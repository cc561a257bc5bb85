//! Vectors and structs in registers, as lists of scalars.

use liftlab_ir::{BinaryOp, CastOp, ConstData, FloatKind, IntPredicate, Op, Type, TypeData, Value};

use super::Importer;
use super::wide::WORD;
use crate::graph::{Kind, NodeId, Sort};
use crate::limits::{LANES, WORDS};
use crate::refusal::{Reason, Result};

/// Makes one lane of a result from the same lane of each operand.
type LaneMaker<'a, 'd, 'm> = &'a mut dyn FnMut(&mut Importer<'d, 'm>, &[NodeId]) -> Result<NodeId>;

impl<'d, 'm> Importer<'d, 'm> {
    /// The scalars of a type, each with its offset in memory.
    pub(super) fn layout(&self, ty: Type) -> Result<Vec<(Type, u64)>> {
        let types = &self.module.types;
        if let Some(width) = self.wide_width(ty) {
            let words = u64::from(width.div_ceil(WORD));
            return if words > WORDS {
                Err(self.dialect.no_type(ty))
            } else {
                Ok((0..words).map(|index| (Type::I64, 8 * index)).collect())
            };
        }
        let mut parts = Vec::new();
        let mut pending = vec![(ty, 0)];
        let mut members = 0;
        while let Some((ty, offset)) = pending.pop() {
            let Some(count) = types.member_count(ty).filter(|_| !types.is_scalable(ty)) else {
                self.dialect.sort(ty)?;
                parts.push((ty, offset));
                continue;
            };
            members = count.saturating_add(members);
            if members > LANES as u64 {
                return Err(Reason::TooManyLanes);
            }
            for index in (0..count).rev() {
                let member = types.member(ty, index).zip(types.member_offset(ty, index));
                let (member, distance) = member.ok_or_else(|| self.dialect.no_type(ty))?;
                pending.push((member, offset + distance));
            }
        }
        Ok(parts)
    }

    /// A scalar operand serves every lane.
    pub(super) fn each_lane(
        &mut self,
        ty: Type,
        operands: &[Value],
        make: LaneMaker<'_, 'd, 'm>,
    ) -> Result<Vec<NodeId>> {
        let count = self.layout(ty)?.len();
        let operands = operands.iter().map(|&operand| self.parts_of(operand)).collect::<Result<Vec<_>>>()?;
        let mut lanes = Vec::with_capacity(count);
        for index in 0..count {
            let lane: Vec<NodeId> = operands.iter().map(|parts| parts[index.min(parts.len() - 1)]).collect();
            self.lane = self.module.types.lanes(ty).map(|_| index as u32);
            lanes.push(make(self, &lane)?);
        }
        Ok(lanes)
    }

    /// `extractelement` or `insertelement`. An index that is not constant is compared with each lane's.
    pub(super) fn choose_lane(&mut self, operands: &[Value]) -> Result<Vec<NodeId>> {
        let mut lanes = self.parts_of(operands[0])?;
        let inserted = if let [_, element, _] = *operands { Some(self.scalar(element)?) } else { None };
        let index_value = operands[operands.len() - 1];
        let known = self.module.as_int(index_value).map(|index| index.to_u64());
        let index = self.scalar(index_value)?;
        let width = self.width(self.module.type_of(index_value));
        let mut chosen = lanes[0];
        for (number, lane) in lanes.iter_mut().enumerate().take(1 << width.min(16)) {
            let new = inserted.unwrap_or(*lane);
            let old = if inserted.is_some() { lane } else { &mut chosen };
            match known {
                Some(known) if known == Some(number as u64) => *old = new,
                Some(_) => {}
                None => {
                    let is_chosen = self.compare_with(IntPredicate::Eq, width, index, number as i128);
                    *old = self.select(is_chosen, new, *old);
                }
            }
        }
        Ok(if inserted.is_some() { lanes } else { vec![chosen] })
    }

    pub(super) fn shuffle(&mut self, ty: Type, operands: &[Value]) -> Result<Vec<NodeId>> {
        let mut both = self.parts_of(operands[0])?;
        both.extend(self.parts_of(operands[1])?);
        let zero = self.graph.zero(self.graph[both[0]].sort);
        let mut lanes = Vec::new();
        for (number, choice) in self.parts_of(operands[2])?.into_iter().enumerate().take(self.layout(ty)?.len()) {
            // A lane that is left open must not keep the computation of another alive.
            let is_open = match self.module.as_constant(operands[2]) {
                Some(ConstData::Aggregate(members)) => self.module.is_undef_or_poison(members[number]),
                _ => false,
            };
            let chosen = self.graph.as_integer(choice).and_then(|index| both.get(usize::try_from(index).ok()?));
            lanes.push(if is_open { zero } else { chosen.copied().unwrap_or(zero) });
        }
        Ok(lanes)
    }

    /// `extractvalue` or `insertvalue`.
    pub(super) fn member(&mut self, op: Op, operands: &[Value]) -> Result<Vec<NodeId>> {
        let types = &self.module.types;
        let mut parts = self.parts_of(operands[0])?;
        let mut ty = self.module.type_of(operands[0]);
        let mut start = 0;
        for &index in &operands[if op == Op::InsertValue { 2 } else { 1 }..] {
            let index = self.module.as_int(index).expect("a member's index is constant").low_u64();
            let member = |index| types.member(ty, index).expect("a member's index is in range");
            for earlier in 0..index {
                start += self.layout(member(earlier))?.len();
            }
            ty = member(index);
        }
        let range = start..start + self.layout(ty)?.len();
        if op == Op::ExtractValue {
            return Ok(parts[range].to_vec());
        }
        parts[range].copy_from_slice(&self.parts_of(operands[1])?);
        Ok(parts)
    }

    /// Each lane of the result is put together from the lanes that share bits with it.
    pub(super) fn bitcast(&mut self, value: Value, ty: Type) -> Result<Vec<NodeId>> {
        let types = &self.module.types;
        let (from, to) = (types.scalar(self.module.type_of(value)), types.scalar(ty));
        let mut old_lanes = self.parts_of(value)?;
        let count = self.layout(ty)?.len() as u32;
        if from == to {
            return Ok(old_lanes);
        }
        if [from, to].iter().any(|&lane| types[lane] == TypeData::Float(FloatKind::X86Fp80)) {
            return Err(Reason::Feature("the bits of a `long double`"));
        }
        let (old, new) = (self.width(from), self.width(to));
        if types.is_float(from) {
            for lane in &mut old_lanes {
                *lane = self.reinterpret(*lane, Sort::Int(old));
            }
        }
        // The first lane has the lowest bits, unless the target is big-endian.
        let is_big_endian = types.layout().is_big_endian();
        if is_big_endian {
            old_lanes.reverse();
        }
        let mut new_lanes = Vec::new();
        for start in (0..count).map(|index| index * new) {
            let mut joined: Option<NodeId> = None;
            for index in start / old..(start + new).div_ceil(old) {
                let lowered =
                    self.shifted(BinaryOp::LShr, old, old_lanes[index as usize], start.saturating_sub(index * old));
                let resized = self.resize(lowered, old, new, false);
                let piece = self.shifted(BinaryOp::Shl, new, resized, (index * old).saturating_sub(start));
                joined = Some(joined.map_or(piece, |lower| self.binary(BinaryOp::Or, new, lower, piece)));
            }
            let bits = joined.expect("a lane has bits");
            new_lanes.push(if types.is_float(to) { self.reinterpret(bits, self.dialect.sort(to)?) } else { bits });
        }
        if is_big_endian {
            new_lanes.reverse();
        }
        Ok(new_lanes)
    }

    fn reinterpret(&mut self, x: NodeId, sort: Sort) -> NodeId {
        self.emit(Kind::Cast(CastOp::BitCast), sort, &[x])
    }

    pub(super) fn shifted(&mut self, op: BinaryOp, width: u32, x: NodeId, amount: u32) -> NodeId {
        if amount == 0 { x } else { self.with_constant(op, width, x, amount.into()) }
    }
}
