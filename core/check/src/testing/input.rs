//! Everything that a run is given, in a form that does not depend on where a machine puts things.

use std::collections::BTreeMap;

use liftlab_exec::{Byte, Datum, Machine, Pointer};
use liftlab_ir::meaning::Scalar as Kind;
use liftlab_ir::{FloatKind, Int, Module, Type};

use super::compare::show_result;
use super::observe::Observation;
use super::stage::Start;
use super::terms::Terms;
use crate::symbolic::{FunctionInModule, Leaf, leaves};

/// Buffers start at multiples of this, plus their skew, and end by the next one.
pub(super) const SPACING: u64 = 1 << 20;
/// The first multiple is clear of where programs are loaded, and the sum of two addresses is in no buffer.
const FIRST_BUFFER: u64 = 0x110;

pub(crate) fn buffer_address(number: usize) -> u64 {
    (FIRST_BUFFER + number as u64) * SPACING
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Input {
    /// The scalars of all arguments.
    pub(super) arguments: Vec<Item>,
    pub(super) regions: Vec<Region>,
    /// The scalars that some calls return, by their number. The seed decides the rest, and the target's choices.
    pub(super) results: BTreeMap<usize, Vec<Item>>,
    pub(super) seed: u64,
    pub(super) callees: Callees,
    /// Whether it was made to reach a distant trip, so that its runs may take long.
    pub(super) is_long: bool,
}

/// What the functions without a body do to the memory that they may reach.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Callees {
    /// Whether the results of those whose calls are not compared depend on it.
    pub read: bool,
    /// How many bytes they overwrite, from each place on that is not spared.
    pub written_bytes: u64,
    pub spared: Vec<Start>,
}

impl Callees {
    /// In most runs they write nothing, since a pointer or a count that is overwritten often makes the source undefined.
    pub fn in_run(run: u64) -> Callees {
        let written_bytes = match run % 16 {
            2 | 7 | 11 => SPACING,
            3 | 14 | 15 => 1,
            _ => 0,
        };
        Callees { read: run % 8 >= 4, written_bytes, spared: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
    Poison,
    Bits(Int),
    /// The address of this offset in the region with this index.
    Within(usize, u64),
}

/// A buffer of the caller's, or a global variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Region {
    pub global: Option<String>,
    pub skew: u64,
    /// For a global, those at its start.
    pub bytes: Vec<Byte>,
    /// Pointers that are stored over the bytes: the offset of each, and the region and offset that it points to.
    pub pointers: Vec<(u64, usize, u64)>,
}

impl Region {
    pub fn touches_next(&self) -> bool {
        self.skew + self.bytes.len() as u64 == SPACING
    }
}

impl Input {
    pub(super) fn size(&self) -> u64 {
        self.regions.iter().map(|region| region.bytes.len() as u64).sum()
    }

    /// The last region, if it is a buffer that the function is not given. Callees may return pointers into it.
    pub(super) fn spare_buffer(&self) -> Option<usize> {
        let last = self.regions.len().checked_sub(1)?;
        let is_argument = self.arguments.iter().any(|item| matches!(item, Item::Within(to, _) if *to == last));
        if is_argument || self.regions[last].global.is_some() { None } else { Some(last) }
    }

    /// Puts the regions into a machine, and gives their addresses. A global that it lacks is at null.
    pub(super) fn install(&self, machine: &mut Machine, terms: Terms, is_source: bool) -> Option<Vec<Pointer>> {
        let (module, mut starts) = (machine.module(), Vec::new());
        for (number, region) in self.regions.iter().enumerate() {
            let global = region.global.as_ref();
            starts.push(match global {
                None => machine.memory_mut().allocate_at(buffer_address(number) + region.skew, &region.bytes).ok()?,
                Some(name) => terms.address_of(machine, name, is_source),
            });
            if let Some(&start) = starts.last().filter(|start| global.is_some() && !start.is_null()) {
                machine.memory_mut().write(start, &region.bytes).ok()?;
            }
        }
        for (region, start) in self.regions.iter().zip(&starts).filter(|(_, start)| !start.is_null()) {
            for &(at, to, offset) in &region.pointers {
                let pointer = address(module, starts[to], offset);
                machine.memory_mut().store(&module.types, start.plus(at), Type::PTR, &pointer.into()).ok()?;
            }
        }
        Some(starts)
    }

    /// A line for each argument and each region that matters.
    pub(super) fn describe(
        &self,
        FunctionInModule { module, function }: FunctionInModule,
        undef: Option<usize>,
    ) -> Vec<String> {
        let (mut lines, mut items) = (Vec::new(), self.arguments.iter());
        for (index, &arg) in module.args(function).iter().enumerate() {
            let leaves = leaves(module, module.type_of(arg)).unwrap_or_default();
            let each: Vec<String> = leaves.iter().zip(&mut items).map(|(&leaf, item)| self.show(item, leaf)).collect();
            let value = if let [only] = &each[..] { only.clone() } else { format!("{{{}}}", each.join(", ")) };
            let value = if undef == Some(index) { "undef".to_owned() } else { value };
            lines.push(format!("{} {} = {value}", module.show_type(module.type_of(arg)), module.show(arg)));
        }
        for (index, region) in self.regions.iter().enumerate() {
            let is_argument = self.arguments.iter().any(|item| matches!(item, Item::Within(to, _) if *to == index));
            let is_pointed_to = self.regions.iter().flat_map(|other| &other.pointers).any(|pointer| pointer.1 == index);
            if !region.bytes.is_empty() || (region.global.is_none() && (is_argument || is_pointed_to)) {
                lines.push(format!("{}: {}", self.name(index), self.contents(region)));
            }
        }
        lines
    }

    /// A line for what each function without a body has done, up to the observable call with this index.
    pub(super) fn describe_replies(&self, seen: &Observation, until: usize) -> Vec<String> {
        const SHOWN: usize = 8;
        let end = seen.record.calls.get(until).map_or(seen.record.replies.len(), |call| call.replies_before);
        let mut lines = Vec::new();
        for (reply, number) in seen.record.replies[..end].iter().zip(1..) {
            let mut deeds = Vec::new();
            for fill in &reply.fills {
                let bytes = if fill.count == 1 { "the first byte".to_owned() } else { format!("{} bytes", fill.count) };
                let place = match fill.start {
                    Start::Region(region) => self.name(region),
                    Start::Argument(index) => format!("what its argument {} points to", index + 1),
                };
                deeds.push(format!("sets {bytes} of {place} to {:#04x}", fill.byte));
            }
            if reply.result.1 != Type::VOID {
                deeds.push(format!("returns {}", show_result(seen, &reply.result)));
            }
            if !deeds.is_empty() && lines.len() < SHOWN {
                lines.push(format!("call {number}, of {}, {}", reply.callee, deeds.join(" and ")));
            }
        }
        lines
    }

    pub(super) fn name(&self, region: usize) -> String {
        let number = || self.regions[..region].iter().filter(|earlier| earlier.global.is_none()).count();
        self.regions[region].global.clone().unwrap_or_else(|| format!("buffer {}", super::buffer_name(number())))
    }

    fn show(&self, item: &Item, leaf: Leaf) -> String {
        match *item {
            Item::Poison => "poison".to_owned(),
            Item::Bits(ref bits) => show_bits(bits, leaf),
            Item::Within(region, offset) => show_address(&self.name(region), offset),
        }
    }

    fn contents(&self, region: &Region) -> String {
        const SHOWN: usize = 24;
        let mut parts = vec![format!("{} byte{}", region.bytes.len(), if region.bytes.len() == 1 { "" } else { "s" })];
        if region.touches_next() {
            parts.push("ending where the next buffer starts".to_owned());
        } else if region.skew > 0 {
            parts.push(format!("at {} past an aligned address", region.skew));
        }
        let notable: Vec<(usize, &Byte)> =
            region.bytes.iter().enumerate().filter(|(_, byte)| **byte != Byte::Value(0)).collect();
        for run in notable[..notable.len().min(SHOWN)].chunk_by(|a, b| a.0 + 1 == b.0) {
            let bytes: Vec<String> = run.iter().map(|(_, byte)| show_byte(**byte)).collect();
            parts.push(format!("[{}] = {}", run[0].0, bytes.join(" ")));
        }
        parts.extend(
            region
                .pointers
                .iter()
                .take(SHOWN)
                .map(|&(at, to, offset)| format!("[{at}] = {}", show_address(&self.name(to), offset))),
        );
        parts.push(match (notable.len() + region.pointers.len(), notable.len().checked_sub(SHOWN)) {
            (0, _) => "all zero".to_owned(),
            (_, Some(more @ 1..)) => format!("and {more} more that are not zero"),
            _ => "the rest zero".to_owned(),
        });
        parts.join(", ")
    }
}

fn address(module: &Module, start: Pointer, offset: u64) -> Pointer {
    Pointer {
        address: Int::new(module.layout().pointer_bits(0), start.address.wrapping_add(offset)).low_u64(),
        ..start
    }
}

/// A value of a type, from as many items as it has scalars. The reader limits how deep types nest.
pub(super) fn assemble(module: &Module, ty: Type, starts: &[Pointer], items: &mut dyn Iterator<Item = Item>) -> Datum {
    let types = &module.types;
    let Some(kind) = Kind::of(types, ty) else {
        let members = (0..types.member_count(ty).unwrap_or(0)).filter_map(|index| types.member(ty, index));
        return Datum::Aggregate(members.map(|member| assemble(module, member, starts, items)).collect());
    };
    match (items.next(), types.is_ptr(ty)) {
        (Some(Item::Within(region, offset)), true) => address(module, starts[region], offset).into(),
        (Some(Item::Within(region, offset)), false) => Datum::int(kind.width(), starts[region].plus(offset).address),
        (Some(Item::Bits(bits)), true) => address(module, Pointer::NULL, bits.low_u64()).into(),
        (Some(Item::Bits(bits)), false) => bits.resize(kind.width()).into(),
        (Some(Item::Poison) | None, _) => Datum::Poison,
    }
}

pub(super) fn show_bits(bits: &Int, leaf: Leaf) -> String {
    match leaf.kind {
        _ if leaf.is_pointer && bits.is_zero() => "null".to_owned(),
        _ if leaf.is_pointer => format!("the address {:#x}", bits.low_u64()),
        Kind::Int(1) => bits.is_one().to_string(),
        Kind::Int(_) => bits.to_string(),
        Kind::Float(FloatKind::Float) if !f32::from_bits(bits.low_u64() as u32).is_nan() => {
            format!("{:?}", f32::from_bits(bits.low_u64() as u32))
        }
        Kind::Float(FloatKind::Double) if !f64::from_bits(bits.low_u64()).is_nan() => {
            format!("{:?}", f64::from_bits(bits.low_u64()))
        }
        Kind::Float(kind) if liftlab_ir::meaning::is_nan(kind, bits) => format!("NaN ({:#x})", bits.low_u128()),
        Kind::Float(_) => format!("the float with the bits {:#x}", bits.low_u128()),
    }
}

pub(super) fn show_address(region: &str, offset: u64) -> String {
    match offset as i64 {
        0 => format!("the start of {region}"),
        offset => format!("offset {offset} in {region}"),
    }
}

pub(super) fn show_byte(byte: Byte) -> String {
    match byte {
        Byte::Value(value) => format!("{value:#04x}"),
        Byte::Poison => "poison".to_owned(),
        Byte::Uninitialized => "uninitialized".to_owned(),
    }
}
