//! Which bytes of the struct cannot become variables, and what the others hold at first.

use std::ops::Range;

use liftlab_analysis::Location;
use liftlab_cpu_state::field_at;
use liftlab_ir::{ConstData, Global, Module, Op, Type, Value, limits};

use super::pointers::Access;
use crate::Refusal;

/// How many fields of one array become variables, and over how many offsets one access is dispatched.
const MOST: u64 = 256;

/// The parts of the struct that stay in it.
pub(super) struct InMemory {
    state: Type,
    pub size: u64,
    /// In order, and apart.
    ranges: Vec<Range<u64>>,
}

/// The struct's first bytes, and the fields that are no integers or have no number to start with.
pub(super) fn survey(module: &Module, state: Global) -> Result<(Vec<u8>, InMemory), Refusal> {
    let data = module.global(state);
    let mut in_memory = InMemory { state: data.ty, size: module.types.alloc_size(data.ty), ranges: Vec::new() };
    let mut image = Vec::new();
    let mut pending = vec![(data.ty, 0, data.initializer())];
    let mut members = 0;
    while let Some((ty, offset, value)) = pending.pop() {
        let (types, constant) = (&module.types, value.and_then(|value| module.as_constant(value)));
        let size = types.store_size(ty);
        let bytes = match constant {
            _ if types.fields(ty).is_none() && !is_mappable(module, ty) => None,
            Some(ConstData::Int(number)) => {
                let mut bytes = number.resize(8 * size as u32).to_le_bytes();
                if module.layout().is_big_endian() {
                    bytes.reverse();
                }
                Some(bytes)
            }
            Some(ConstData::Bytes(bytes)) => Some(bytes.to_vec()),
            _ if types.is_int(ty) => value.is_none_or(|value| module.is_undef_or_poison(value)).then(Vec::new),
            _ => {
                let parts: &[Value] = constant.map_or(&[], ConstData::parts);
                let member = |index: u64| {
                    Some((
                        types.member(ty, index)?,
                        offset + types.member_offset(ty, index)?,
                        parts.get(index as usize).copied(),
                    ))
                };
                let count = types.member_count(ty).unwrap_or(0);
                members += count;
                if members > limits::STATE_MEMBERS {
                    let (name, limit) = (module.show(state), limits::STATE_MEMBERS);
                    return Err(Refusal::new(format!("`{name}` is past the limit of {limit} members")));
                }
                pending.extend((0..count).filter_map(member));
                continue;
            }
        };
        match bytes {
            Some(bytes) if bytes.iter().all(|&byte| byte == 0) => {}
            Some(bytes) if offset + size <= limits::INPUT_BYTES as u64 => {
                let place = offset as usize..offset as usize + bytes.len();
                image.resize(image.len().max(place.end), 0);
                image[place].copy_from_slice(&bytes);
            }
            _ => {
                in_memory.add(offset..offset + size);
            }
        }
    }
    Ok((image, in_memory))
}

/// Whether this is an integer, or an array that is not so long as to be a memory.
fn is_mappable(module: &Module, ty: Type) -> bool {
    fn leaves(module: &Module, ty: Type) -> u64 {
        match (module.types.fields(ty), module.types.member_count(ty).zip(module.types.member(ty, 0))) {
            (Some(fields), _) => fields
                .iter()
                .fold(0, |sum, &field| if sum > MOST { sum } else { sum.saturating_add(leaves(module, field)) }),
            (_, Some((count, element))) => count.saturating_mul(leaves(module, element).max(1)),
            _ => 1,
        }
    }
    let is_array = module.types.member_count(ty).is_some() && module.types.lanes(ty).is_none();
    module.types.is_int(ty) || (is_array && leaves(module, ty) <= MOST)
}

impl InMemory {
    pub fn touches(&self, range: &Range<u64>) -> bool {
        self.variable_parts(range) != [range.clone()]
    }

    /// The parts of a range that do become variables.
    pub fn variable_parts(&self, range: &Range<u64>) -> Vec<Range<u64>> {
        let (mut parts, mut start) = (Vec::new(), range.start);
        for kept in self.ranges.iter().filter(|kept| kept.start < range.end && range.start < kept.end) {
            parts.push(start..kept.start);
            start = kept.end;
        }
        parts.push(start..range.end);
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// Says whether any of the range is new.
    fn add(&mut self, range: Range<u64>) -> bool {
        let new = self.variable_parts(&range);
        self.ranges.extend(new.iter().cloned());
        self.ranges.sort_by_key(|range| range.start);
        !new.is_empty()
    }

    /// Keeps in memory the fields of every access that cannot be rewritten, and says why.
    pub fn settle(&mut self, module: &Module, accesses: &[Access]) -> Vec<Refusal> {
        let mut reasons = Vec::new();
        loop {
            let before = reasons.len();
            for access in accesses {
                for (range, why) in self.obstacles(module, access) {
                    let field = |offset: u64| field_at(&module.types, self.state, offset as i64).ok().flatten();
                    let start = field(range.start).map_or(range.start, |field| field.offset);
                    let end = field(range.end - 1).map_or(range.end, |field| field.end());
                    if self.add(start..end) {
                        let reason = format!("bytes {start:#x} to {:#x} stay in memory, since this {why}", end - 1);
                        reasons.push(Refusal::new(reason).blaming(module, access.inst));
                    }
                }
            }
            if reasons.len() == before {
                return reasons;
            }
        }
    }

    fn obstacles(&self, module: &Module, access: &Access) -> Vec<(Range<u64>, &'static str)> {
        let size = access.size.or_else(|| Location::of(module, access.inst)?.size);
        let (is_block, sides) = (matches!(module.op(access.inst), Op::Call(_)), [access.written, access.read]);
        let places = sides.into_iter().flatten().map(|offsets| offsets.inside(size.unwrap_or(1), self.size));
        let end = |offset: u64| size.map_or(self.size, |size| offset + size);
        let ends =
            sides.into_iter().flatten().filter_map(|offsets| offsets.first_and_last(size.unwrap_or(1), self.size));
        let hulls: Vec<Range<u64>> =
            ends.map(|(first, last)| first..end(last)).filter(|hull| !hull.is_empty()).collect();
        let is_variable = sides.into_iter().flatten().any(|offsets| offsets.constant().is_none());
        let why = match () {
            () if access.size.is_none() => "is no plain access of a constant number of bytes that hold numbers",
            () if is_variable && (is_block || places.clone().any(|offsets| offsets.size_hint().0 as u64 > MOST)) => {
                "can have too many offsets to tell apart"
            }
            () if is_block && (hulls.len() < 2 || !hulls.iter().any(|hull| self.touches(hull))) => return Vec::new(),
            () if is_block => "copies them together with others that do",
            () => {
                let ranges = places.flatten().map(|offset| offset..end(offset)).filter(|range| self.touches(range));
                return ranges.map(|range| (range, "accesses them together with others that do")).collect();
            }
        };
        hulls.into_iter().map(|hull| (hull, why)).collect()
    }
}
