//! Which fields an access to the struct touches.

use liftlab_ir::{Type, Types};

/// An integer somewhere in the struct. Offsets and sizes count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u64,
    pub size: u64,
}

/// The bytes of one field that an access covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub field: Field,
    /// From the start of the struct.
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unmapped {
    #[error("offset {0} lies outside the state")]
    Outside(i64),
    #[error("the field at offset {0:#x} is no integer, so it has no variable")]
    NoInteger(u64),
}

impl Field {
    pub fn end(self) -> u64 {
        self.offset + self.size
    }
}

impl Piece {
    /// How many bits lie below the piece, in an integer that occupies `size` bytes from `start`.
    pub fn shift_within(self, start: u64, size: u64, big_endian: bool) -> u64 {
        let remainder = self.offset - start;
        8 * if big_endian { size - self.size - remainder } else { remainder }
    }
}

/// The field that contains an offset, or `None` if it lies in padding.
pub fn field_at(types: &Types, state: Type, offset: i64) -> Result<Option<Field>, Unmapped> {
    let inside = u64::try_from(offset).ok().filter(|&offset| offset < types.alloc_size(state));
    let offset = inside.ok_or(Unmapped::Outside(offset))?;
    let (mut ty, mut start) = (state, 0);
    while types.lanes(ty).is_none() && types.member_count(ty).is_some() {
        let Some((member, at)) = member_containing(types, ty, offset - start) else { return Ok(None) };
        (ty, start) = (member, start + at);
    }
    let field = Field { offset: start, size: types.store_size(ty) };
    match offset < field.end() {
        true if types.is_int(ty) => Ok(Some(field)),
        true => Err(Unmapped::NoInteger(start)),
        false => Ok(None),
    }
}

fn member_containing(types: &Types, aggregate: Type, offset: u64) -> Option<(Type, u64)> {
    let member = |index: u64| Some((types.member(aggregate, index)?, types.member_offset(aggregate, index)?));
    let contains = |&(ty, start): &(Type, u64)| (start..start + types.alloc_size(ty)).contains(&offset);
    match types.fields(aggregate) {
        Some(fields) => (0..fields.len() as u64).filter_map(member).find(contains),
        None => member(offset.checked_div(types.alloc_size(types.member(aggregate, 0)?))?),
    }
}

/// Splits an access over the fields that it covers, in order of offset. Padding is skipped.
pub fn pieces(types: &Types, state: Type, offset: i64, size: u64) -> Result<Vec<Piece>, Unmapped> {
    let end = offset.saturating_add_unsigned(size);
    let (mut pieces, mut at) = (Vec::new(), offset);
    while at < end {
        let Some(field) = field_at(types, state, at)? else {
            at += 1;
            continue;
        };
        let size = field.end().min(end as u64) - at as u64;
        pieces.push(Piece { field, offset: at as u64, size });
        at += size as i64;
    }
    Ok(pieces)
}
