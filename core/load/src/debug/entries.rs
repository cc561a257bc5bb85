//! The entries of each unit of DWARF as a plain table, with only the attributes that are of use.

use std::collections::BTreeMap;
use std::ops::Range;

use gimli::{AttributeValue, DebuggingInformationEntry, DwAte, DwLang, DwTag, Dwarf, Expression, Operation, Unit};

use super::{Bytes, FrameBase};

/// An entry is known by its offset in its unit.
pub(super) type Offset = usize;
/// Stands for a reference into another unit, and is the offset of no entry.
const ELSEWHERE: Offset = usize::MAX;

/// The entries in order, so the first is the unit itself.
pub(super) type Entries = BTreeMap<Offset, Entry>;

pub(super) struct Entry {
    pub tag: DwTag,
    pub children: Vec<Offset>,
    pub name: Option<String>,
    pub linkage_name: Option<String>,
    pub ty: Option<Offset>,
    /// The abstract instance or the declaration, which has the attributes that this one leaves out.
    pub origin: Option<Offset>,
    pub is_concrete: bool,
    pub bytes: Option<u64>,
    pub encoding: Option<DwAte>,
    pub language: Option<DwLang>,
    pub address: Option<u64>,
    /// Of a variable that has a fixed place in the data.
    pub static_address: Option<u64>,
    /// For a function its frame base, and for a variable its place.
    pub location: Option<Location>,
    /// For a variable that moves, each stretch of code in which it has a place, and that place if it is a simple one.
    pub locations: Vec<(Range<u64>, Option<Location>)>,
    pub has_one_location: bool,
    /// Of a member, and of a dimension of an array.
    pub offset: Option<u64>,
    pub length: Option<u64>,
    /// It is a bit-field or a vector, or has an alignment of its own.
    pub has_own_layout: bool,
    pub is_prototyped: bool,
    pub is_external: bool,
    pub is_declaration: bool,
    pub is_artificial: bool,
    pub convention: Option<gimli::DwCc>,
}

#[derive(Clone, Copy)]
pub(super) enum Location {
    At(FrameBase, i64),
    /// In the register with this number.
    In(u16),
    FromFrameBase(i64),
}

pub(super) fn for_each_unit(dwarf: &Dwarf<Bytes>, mut visit: impl FnMut(&Entries)) {
    let mut headers = dwarf.units();
    while let Ok(Some(header)) = headers.next() {
        if let Ok(entries) = dwarf.unit(header).and_then(|unit| read_unit(dwarf, &unit)) {
            visit(&entries);
        }
    }
}

fn read_unit(dwarf: &Dwarf<Bytes>, unit: &Unit<Bytes>) -> gimli::Result<Entries> {
    let mut entries = Entries::new();
    let mut ancestors: Vec<Offset> = Vec::new();
    let mut cursor = unit.entries();
    while let Some(raw) = cursor.next_dfs()? {
        let offset = raw.offset().0;
        ancestors.truncate(raw.depth().max(0) as usize);
        if let Some(parent) = ancestors.last().and_then(|parent| entries.get_mut(parent)) {
            parent.children.push(offset);
        }
        ancestors.push(offset);
        entries.insert(offset, read_entry(dwarf, unit, raw)?);
    }
    Ok(entries)
}

fn read_entry<'a>(
    dwarf: &Dwarf<Bytes<'a>>,
    unit: &Unit<Bytes<'a>>,
    raw: &DebuggingInformationEntry<Bytes<'a>>,
) -> gimli::Result<Entry> {
    let text = |name| {
        let bytes = dwarf.attr_string(unit, raw.attr_value(name)?).ok()?;
        Some(bytes.to_string_lossy().into_owned())
    };
    let reference = |name| match raw.attr_value(name)? {
        AttributeValue::UnitRef(offset) => Some(offset.0),
        _ => Some(ELSEWHERE),
    };
    let flag = |name| raw.attr_value(name) == Some(AttributeValue::Flag(true));
    let address = match raw.attr_value(gimli::DW_AT_low_pc) {
        Some(value) => dwarf.attr_address(unit, value)?,
        None => None,
    };
    let expression = raw.attr_value(gimli::DW_AT_frame_base).or(raw.attr_value(gimli::DW_AT_location));
    let number = |name| raw.attr_value(name)?.udata_value();
    let of_layout = [gimli::DW_AT_bit_size, gimli::DW_AT_GNU_vector, gimli::DW_AT_alignment];
    Ok(Entry {
        tag: raw.tag(),
        children: Vec::new(),
        name: text(gimli::DW_AT_name),
        linkage_name: text(gimli::DW_AT_linkage_name),
        ty: reference(gimli::DW_AT_type),
        origin: reference(gimli::DW_AT_abstract_origin).or(reference(gimli::DW_AT_specification)),
        is_concrete: reference(gimli::DW_AT_abstract_origin).is_some(),
        bytes: number(gimli::DW_AT_byte_size),
        encoding: match raw.attr_value(gimli::DW_AT_encoding) {
            Some(AttributeValue::Encoding(encoding)) => Some(encoding),
            _ => None,
        },
        language: match raw.attr_value(gimli::DW_AT_language) {
            Some(AttributeValue::Language(language)) => Some(language),
            _ => None,
        },
        address,
        static_address: expression.and_then(|value| read_address(dwarf, unit, value.exprloc_value()?)),
        location: expression.and_then(|value| read_location(unit, value.exprloc_value()?)),
        locations: expression.map_or(Vec::new(), |value| read_locations(dwarf, unit, value)),
        has_one_location: expression.is_some_and(|value| value.exprloc_value().is_some()),
        offset: number(gimli::DW_AT_data_member_location),
        length: number(gimli::DW_AT_count).or_else(|| number(gimli::DW_AT_upper_bound)?.checked_add(1)),
        has_own_layout: of_layout.into_iter().any(|name| raw.attr_value(name).is_some()),
        is_prototyped: flag(gimli::DW_AT_prototyped),
        is_external: flag(gimli::DW_AT_external),
        is_declaration: flag(gimli::DW_AT_declaration),
        is_artificial: flag(gimli::DW_AT_artificial),
        convention: match raw.attr_value(gimli::DW_AT_calling_convention) {
            Some(AttributeValue::CallingConvention(convention)) => Some(convention),
            _ => None,
        },
    })
}

fn read_locations<'a>(
    dwarf: &Dwarf<Bytes<'a>>,
    unit: &Unit<Bytes<'a>>,
    value: AttributeValue<Bytes<'a>>,
) -> Vec<(Range<u64>, Option<Location>)> {
    /// Many variables of a damaged file could name one long list.
    const LONGEST_LIST: usize = 256;
    let mut found = Vec::new();
    let Ok(Some(mut list)) = dwarf.attr_locations(unit, value) else { return found };
    while found.len() < LONGEST_LIST
        && let Ok(Some(entry)) = list.next()
    {
        found.push((entry.range.begin..entry.range.end, read_location(unit, entry.data)));
    }
    found
}

fn read_address<'a>(
    dwarf: &Dwarf<Bytes<'a>>,
    unit: &Unit<Bytes<'a>>,
    expression: Expression<Bytes<'a>>,
) -> Option<u64> {
    let mut operations = expression.operations(unit.encoding());
    let address = match operations.next().ok()?? {
        Operation::Address { address } => address,
        Operation::AddressIndex { index } => dwarf.address(unit, index).ok()?,
        _ => return None,
    };
    // clang merges small variables, and counts each from the first.
    match operations.next().ok()? {
        None => Some(address),
        Some(Operation::PlusConstant { value }) => address.checked_add(value),
        Some(_) => None,
    }
}

/// Only an expression of one operation is a fixed place.
fn read_location(unit: &Unit<Bytes>, expression: Expression<Bytes>) -> Option<Location> {
    let mut operations = expression.operations(unit.encoding());
    let (Ok(Some(only)), Ok(None)) = (operations.next(), operations.next()) else { return None };
    match only {
        Operation::CallFrameCFA => Some(Location::At(FrameBase::Call, 0)),
        Operation::Register { register } => Some(Location::In(register.0)),
        Operation::RegisterOffset { register, offset, .. } => {
            Some(Location::At(FrameBase::Register(register.0), offset))
        }
        Operation::FrameOffset { offset } => Some(Location::FromFrameBase(offset)),
        _ => None,
    }
}
