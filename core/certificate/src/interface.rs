//! What a step that changes signatures or globals means by them.
//!
//! Unlike the rest of a certificate, this changes what is claimed. So a proof that rests on it is `conditional`, and
//! never `proved`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Interface {
    /// The functions and the calls whose signatures have changed.
    pub functions: Vec<Convention>,
    /// Variables of the target, each with the place in the source that it stands for.
    pub variables: Vec<(String, Location)>,
    /// Variables of the source that are not compared, and functions whose calls mean nothing.
    pub unobserved: Vec<String>,
    /// Functions of the source. Nothing is claimed of a run that calls one.
    pub excluded: Vec<String>,
    /// The source's variable that points into a stack when the function is called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_pointer: Option<String>,
    /// The source's variables that hold a fixed number then.
    pub presets: Vec<(String, u64)>,
    /// Memory that both sides may reach by its address.
    pub segments: Vec<Segment>,
    /// What fills the upper half of a wider place that holds a `float`. An integer is extended with its sign.
    pub single_upper_half: u32,
    /// The source's variable that holds what `llvm.thread.pointer` gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread_pointer: Option<String>,
    /// The source's function that calls the code at the address in its argument.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub indirect_call: Option<String>,
    /// The target's globals and functions that stand for addresses of the source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<Symbol>,
    /// The source's function that tells an address from a number. With it, the segments may be loaded anywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address_marker: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Frame>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<Bound>,
}

/// What a function's arguments and the members of its result in the target stand for in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Convention {
    pub function: String,
    /// With it, this speaks of one call: the n-th such convention of the n-th call there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    pub arguments: Vec<Location>,
    pub results: Vec<Location>,
    /// The registers that hold on return what they held on entry. A register is a variable of the source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub preserved: Vec<String>,
    /// The registers among the arguments that the function does not look at. A call passes zero for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub idle: Vec<String>,
    /// The registers that hold nothing on entry, not even for a callee.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vacant: Vec<String>,
    /// The registers that hold a fixed number on entry, besides those of the whole interface.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub presets: Vec<(String, u64)>,
    /// How many bytes the function takes off the stack, its return address among them.
    #[serde(default)]
    pub popped: i64,
    /// Whether the call is a jump, which also hands on whatever arguments its caller has on the stack.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_jump: bool,
}

/// The part of the stack that one function uses. Offsets count from its lowest byte.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    pub size: u64,
    /// Where the stack pointer points on entry.
    pub stack_pointer: u64,
    /// The bytes that only loads and stores at constant offsets reach, even if an address of the frame is handed out.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub offset: u64,
    pub size: u64,
    /// What the names of the target's values for it begin with, if it has any.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    /// Zero for a function.
    pub size: u64,
    /// If it has padding that nothing reaches, the address and the size of each of its other parts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<(u64, u64)>,
}

/// A load that is meant to read an entry of a table in a constant segment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub function: String,
    pub load: String,
    pub address: u64,
    pub entries: u64,
}

/// A 64-bit value of the source, which a comparison holds against a 32-bit counter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bound {
    pub function: String,
    pub comparison: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    /// The source's own argument or result in that position, which has another type.
    Own,
    /// A variable of the source, from this offset on.
    Global(String, u64),
    /// At this offset from the stack pointer.
    Stack(i64),
    /// At this address in a segment.
    Address(u64),
    /// The low half of the bits in one place, and the high half in another.
    Halves(Box<[Location; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub address: u64,
    pub size: u64,
    /// The bytes at its start, two hexadecimal digits for each. The rest is zero.
    pub bytes: String,
    /// Whether nothing writes to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_constant: bool,
    /// The addresses of its words that hold an address, and so change with where the segments are loaded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pointers: Vec<u64>,
}

impl Interface {
    /// Whether it claims less than plain refinement. Segments alone do not: they are one of the possible inputs.
    pub fn narrows(&self) -> bool {
        let lists = [self.functions.len(), self.variables.len(), self.unobserved.len(), self.excluded.len()];
        lists != [0; 4] || !self.presets.is_empty() || self.stack_pointer.is_some()
    }

    /// Without the functions and variables that a hint's files do not have.
    pub fn restricted_to(&self, is_present: impl Fn(&str) -> bool) -> Interface {
        let mut kept = self.clone();
        kept.functions.retain(|convention| is_present(convention.caller.as_ref().unwrap_or(&convention.function)));
        kept.variables.retain(|(name, _)| is_present(name));
        kept.unobserved.retain(|name| is_present(name));
        kept.excluded.retain(|name| is_present(name));
        kept.symbols.retain(|symbol| is_present(&symbol.name));
        let is_needed =
            |it: &Segment| it.size <= Segment::SMALL || kept.symbols.iter().any(|symbol| symbol.overlaps(it));
        kept.segments.retain(is_needed);
        kept.frames.retain(|frame| is_present(&frame.function));
        kept.tables.retain(|table| is_present(&table.function));
        kept.bounds.retain(|bound| is_present(&bound.function));
        kept
    }
}

impl Symbol {
    /// The addresses that it stands for.
    pub fn ranges(&self) -> Vec<Range<u64>> {
        let end = self.address.saturating_add(self.size);
        let parts = if self.parts.is_empty() { &[(self.address, self.size)] } else { &self.parts[..] };
        let ranges = parts.iter().map(|&(start, size)| start.max(self.address)..start.saturating_add(size).min(end));
        ranges.filter(|range| !range.is_empty()).collect()
    }

    pub fn overlaps(&self, segment: &Segment) -> bool {
        let end = segment.address.saturating_add(segment.size);
        self.ranges().iter().any(|range| range.start < end && segment.address < range.end)
    }
}

impl Segment {
    /// A hint has a larger one only if one of its symbols lies there.
    pub const SMALL: u64 = 1 << 16;

    pub fn new(address: u64, size: u64, bytes: &[u8]) -> Segment {
        let used = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let bytes = bytes[..used].iter().map(|byte| format!("{byte:02x}")).collect();
        Segment { address, size, bytes, is_constant: false, pointers: Vec::new() }
    }

    /// All its bytes, unless the digits are malformed.
    pub fn contents(&self) -> Option<Vec<u8>> {
        let byte = |digits| u8::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok();
        let mut contents: Vec<u8> = self.bytes.as_bytes().chunks(2).map(byte).collect::<Option<_>>()?;
        contents.resize(usize::try_from(self.size).ok()?, 0);
        Some(contents)
    }
}
